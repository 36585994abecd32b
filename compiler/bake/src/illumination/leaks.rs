//! Checks a region against the walls. Its planes come from the few points that its probe saw, so a corner of
//! it may reach into another room, which then gets a plane of its own.

use super::regions::{Corner, MOST_PLANES, Plane, Region, STANDOFF, Wall};
use crate::trace::Ray;
use crate::trace::sampling::spiral;
use glam::{Mat3, Vec3, Vec4, Vec4Swizzles};
use std::cell::OnceCell;
use std::sync::LazyLock;

/// How far a region keeps off another room, in metres and in cells. `region_weight` leaves nothing at either.
const CLEARANCE: f32 = 0.12;
const CLEARANCE_IN_CELLS: f32 = 0.48;
/// A plane is not added where the region has this share of its clearance already.
const ENOUGH: f32 = 0.7;
/// In cells: how far a probe's weight reaches, and how far light is followed round an obstacle.
const SUPPORT: f32 = 0.98;
const DETOUR: f32 = 2.0;
/// In metres. The planes of a larger cell may be sunk through a whole wall.
const COARSE: f32 = 0.4;

static SWEPT: LazyLock<Vec<Vec3>> = LazyLock::new(|| spiral(256));
static DETOURS: LazyLock<Vec<Vec3>> = LazyLock::new(|| spiral(24));

pub struct Inspection<'a> {
    corner: &'a Corner<'a>,
    /// Of the probe.
    position: Vec3,
    /// What it sees.
    walls: &'a [Wall],
    clearance: f32,
    /// Points that the probe sees.
    waypoints: OnceCell<Vec<Vec3>>,
}

/// The corners of the body where `plane · (point, 1)` is positive for all the planes.
fn vertices(planes: &[Vec4]) -> Vec<Vec3> {
    let triples = (0..planes.len()).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
    let meeting = |triple: [usize; 3]| {
        let [a, b, c] = triple.map(|index| planes[index]);
        let normals = Mat3::from_cols(a.xyz(), b.xyz(), c.xyz()).transpose();
        (normals.determinant().abs() > 1e-3).then(|| normals.inverse() * -Vec3::new(a.w, b.w, c.w))
    };
    triples
        .filter_map(meeting)
        .filter(|point| planes.iter().all(|plane| plane.dot(point.extend(1.0)) > -1e-3))
        .collect()
}

impl<'a> Inspection<'a> {
    pub fn new(corner: &'a Corner<'a>, position: Vec3, walls: &'a [Wall]) -> Self {
        let clearance = CLEARANCE.min(CLEARANCE_IN_CELLS * corner.side);
        Self { corner, position, walls, clearance, waypoints: OnceCell::new() }
    }

    /// The planes around what the probe lights, in cells from the corner, and wider by so many clearances.
    fn outline(&self, region: &Region, widening: f32) -> Vec<Vec4> {
        let fringe = widening * self.clearance / self.corner.side;
        let sides = Vec3::AXES.into_iter().flat_map(|axis| [axis.extend(SUPPORT), (-axis).extend(SUPPORT)]);
        sides.chain(region.firm_planes().map(|plane| plane.normal.extend(plane.depth + fringe))).collect()
    }

    /// Whether the point is in air that light from the probe cannot reach with one turn.
    fn is_in_another_room(&self, exit: &Wall) -> bool {
        let (corner, way) = (self.corner, -exit.normal);
        let ahead = corner.wall(Ray::endless(exit.contact.start(way), way));
        if corner.is_joint(exit) || ahead.is_some_and(|ahead| corner.is_solid_up_to(&ahead)) {
            return false;
        }
        let gap = ahead.map_or(f32::MAX, |ahead| ahead.distance / 2.0);
        let origin = exit.contact.position + way * gap.min(STANDOFF * corner.side);
        let waypoint = |&direction: &Vec3| {
            let reach = DETOUR * corner.side;
            let wall = corner.wall(Ray { origin: self.position, direction, reach });
            self.position + direction * wall.map_or(reach, |wall| 0.9 * wall.distance)
        };
        self.waypoints.get_or_init(|| DETOURS.iter().map(waypoint).collect()).iter().all(|&point| {
            let (direction, reach) = (point - origin).normalize_and_length();
            direction.dot(way) < -0.5 || corner.wall(Ray { origin, direction, reach }).is_some()
        })
    }

    /// A plane inside the solid that a ray enters and leaves there, if the region needs one.
    fn patch(&self, region: &Region, entry: &Wall, exit: &Wall) -> Option<Plane> {
        let (corner, point) = (self.corner, exit.contact.position);
        let back = Ray { origin: exit.contact.start(exit.normal), direction: exit.normal, reach: 2.0 * self.clearance };
        let thicknesses = [
            (exit.normal, corner.wall(back).map_or(f32::MAX, |other| other.distance)),
            (entry.normal, (entry.contact.position - point).dot(entry.normal)),
        ];
        let [along_exit, along_entry] = thicknesses.map(|(normal, thickness)| {
            // The plane must stay behind the probe, and behind the surfaces that it lights.
            let alike = self.walls.iter().filter(|wall| wall.normal.dot(normal) > 0.8);
            let heights = alike.map(|wall| (wall.contact.position - point).dot(normal));
            let room = heights.filter(|&height| height > -0.1 * self.clearance).fold(thickness, f32::min);
            (normal, self.clearance.min(0.6 * room.min((self.position - point).dot(normal))))
        });
        let (normal, clearance) = if along_entry.1 > 1.01 * along_exit.1 { along_entry } else { along_exit };
        let is_near = region.firm_depth(corner.offset(point)) * corner.side > -ENOUGH * clearance;
        (is_near && clearance > 0.05 * self.clearance && self.is_in_another_room(exit))
            .then(|| Plane::through(corner.offset(point + normal * clearance), normal))
    }

    /// Follows a ray through the solids in the region.
    fn patch_along(&self, region: &Region, direction: Vec3) -> Option<Plane> {
        let start = self.corner.offset(self.position).extend(1.0);
        let leaving = |plane: &Vec4| {
            Some(plane.xyz().dot(direction)).filter(|&rate| rate < 0.0).map(|rate| plane.dot(start) / -rate)
        };
        let end = self.outline(region, ENOUGH).iter().filter_map(leaving).reduce(f32::min)? * self.corner.side;
        let from = |origin: Vec3| {
            let reach = end - origin.distance(self.position);
            (reach > 0.0).then(|| self.corner.wall(Ray { origin, direction, reach }))?
        };
        let mut walls = std::iter::successors(from(self.position), |wall| from(wall.contact.start(direction))).take(12);
        let mut entry = walls.next()?;
        walls.find_map(|wall| {
            entry = if wall.is_back { entry } else { wall };
            wall.is_back.then(|| self.patch(region, &entry, &wall))?
        })
    }

    /// The ways to the region's corners, some to the walls that the probe saw, and in a coarse cell all round.
    fn directions(&self, region: &Region) -> Vec<Vec3> {
        let start = self.corner.offset(self.position);
        // The true corners lie inside walls, and a ray may stay in those all the way.
        let corners = [ENOUGH, -ENOUGH].into_iter().flat_map(|widening| vertices(&self.outline(region, widening)));
        let mut directions = Vec::from_iter(corners.filter_map(|point| (point - start).try_normalize()));
        directions.extend(self.walls.iter().step_by(3).map(|wall| wall.direction));
        directions.extend(SWEPT.iter().filter(|_| self.corner.side > COARSE));
        directions
    }

    pub fn finds_leak(&self, region: &Region) -> bool {
        !self.walls.is_empty()
            && self.directions(region).into_iter().any(|direction| self.patch_along(region, direction).is_some())
    }

    pub fn seal(&self, region: &mut Region) {
        for _ in 0..3 {
            let before = region.planes.len();
            for direction in self.directions(region) {
                let patch = self.patch_along(region, direction).filter(|_| region.planes.len() < MOST_PLANES);
                region.planes.extend(patch);
            }
            if region.planes.len() == before {
                return;
            }
        }
    }
}
