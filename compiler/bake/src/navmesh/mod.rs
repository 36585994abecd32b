//! Finds the ground that a walker of some size can reach, with Recast's method (Mononen 2009).

mod tidy;

use crate::blob::Digest;
use crate::cache::Key;
use crate::collision::{BakedCollision, CollisionStep, MOST_TRIANGLES};
use crate::jobs::{Bulky, Step};
use bloss_bundle::cbor::encode;
use bloss_bundle::configs::Navigation;
use bloss_bundle::mesh::CollisionMesh;
use bloss_bundle::volume::Volume;
use bloss_scene::{Code, Problem};
use glam::{Quat, UVec3, Vec3, Vec3A, Vec3Swizzles};
use rapier3d::parry::math::Pose;
use rapier3d::parry::shape::{Ball, Capsule, Cuboid, SharedShape};
use rerecast::{AreaType, BuildContoursFlags, DetailNavmesh, HeightfieldBuilder, TriMesh};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// In the grid, when its size is left to the compiler, and at most.
const USUAL_CELLS: f32 = 2e6;
const MOST_CELLS: f32 = 2e7;
/// The cells that the triangles cover, each counted for every triangle above it.
const MOST_COVERED_CELLS: f64 = 5e8;
/// In metres, when it is left to the compiler.
const FINEST_CELLS: f32 = 0.05;
/// Heights are counted in 16 bits.
const MOST_LEVELS: f32 = 30_000.0;
const ROUND_STEPS: u32 = 16;

type Triangles = (Vec<Vec3>, Vec<[u32; 3]>);

#[derive(Serialize)]
pub struct Obstacle {
    pub volume: Volume,
    /// A collision step and its scale, in place of the volume.
    pub mesh: Option<(u32, Vec3)>,
    pub position: Vec3,
    pub rotation: Quat,
}

#[derive(Serialize)]
pub struct Settings {
    radius: f32,
    height: f32,
    step_height: f32,
    max_slope: f32,
    cell_size: Option<f32>,
}

impl Settings {
    pub fn of(&Navigation { radius, height, step_height, max_slope, cell_size, .. }: &Navigation) -> Self {
        Self { radius, height, step_height, max_slope, cell_size }
    }

    fn cell_size(&self, stage: Vec3) -> f32 {
        let affordable = (stage.x * stage.z / USUAL_CELLS).sqrt().max(stage.x.max(stage.z) / 20_000.0);
        self.cell_size.unwrap_or((self.radius / 3.0).max(FINEST_CELLS).max(affordable))
    }
}

pub struct NavmeshStep {
    pub obstacles: Vec<Obstacle>,
    pub meshes: BTreeMap<u32, CollisionStep>,
    pub settings: Settings,
}

#[derive(Serialize, Deserialize)]
pub struct BakedNavmesh {
    pub mesh: BakedCollision,
    /// The size of its cells, if the stage's extent has made them wider than a walker's radius.
    coarse_cells: Option<f32>,
}

impl Bulky for BakedNavmesh {
    fn bulk(&mut self) -> Vec<&mut Vec<u8>> {
        vec![&mut self.mesh.bytes]
    }
}

fn failure(cause: impl std::fmt::Display) -> Problem {
    Problem::new(
        Code::UnsupportedAsset,
        format!("it cannot be made: {cause}"),
        "try another `cell_size` in `<navigation>`",
    )
}

/// Roughly, from each triangle's area and outline as they are seen from above.
fn covered_cells(ground: &TriMesh, cell_size: f32) -> f64 {
    let covered = |triangle: &UVec3| {
        let [a, b, c] =
            triangle.to_array().map(|corner| ground.vertices[corner as usize].xz().as_dvec2() / f64::from(cell_size));
        ((b - a).perp_dot(c - a).abs() + a.distance(b) + b.distance(c) + c.distance(a)) / 2.0
    };
    ground.indices.iter().map(covered).sum()
}

impl NavmeshStep {
    /// All that is static as triangles that face outwards, and the convex shapes among it.
    fn gather(&self) -> Result<(TriMesh, Vec<(Pose, SharedShape)>), Problem> {
        let read = |(&index, step): (&u32, &CollisionStep)| {
            let BakedCollision { point_count, triangle_count, grid, bytes } = step.run()?;
            Ok((index, CollisionMesh { point_count, triangle_count, grid, section: 0 }.read(&bytes)))
        };
        let meshes: BTreeMap<u32, _> = self.meshes.iter().map(read).collect::<Result<_, Problem>>()?;
        let triangle_count = |obstacle: &Obstacle| match (obstacle.mesh, obstacle.volume) {
            (Some((index, _)), _) => meshes[&index].1.len() as u64,
            (None, Volume::Box(_)) => 12,
            (None, _) => u64::from(2 * ROUND_STEPS * ROUND_STEPS),
        };
        if self.obstacles.iter().map(triangle_count).sum::<u64>() > MOST_TRIANGLES {
            let message = format!("the static colliders have more than {MOST_TRIANGLES} triangles");
            return Err(Problem::new(Code::TooLarge, message, "simplify them, or give some `navigation = false`"));
        }
        let (mut all, mut solids) = (TriMesh::default(), Vec::new());
        for &Obstacle { volume, mesh, position, rotation } in &self.obstacles {
            let ((points, triangles), solid): (Triangles, _) = match (mesh, volume) {
                (Some((index, scale)), _) => {
                    let (points, triangles) = &meshes[&index];
                    let points: Vec<Vec3> = points.iter().map(|&point| Vec3::from(point) * scale).collect();
                    let facing =
                        |&[a, b, c]: &[u32; 3]| if scale.element_product() < 0.0 { [a, c, b] } else { [a, b, c] };
                    let solid = self.meshes[&index].is_convex.then(|| SharedShape::convex_hull(&points)).flatten();
                    ((points, triangles.iter().map(facing).collect()), solid)
                }
                (None, Volume::Box(half)) => {
                    (Cuboid::new(half).to_trimesh(), Some(SharedShape::new(Cuboid::new(half))))
                }
                (None, Volume::Sphere(radius)) => {
                    (Ball::new(radius).to_trimesh(ROUND_STEPS, ROUND_STEPS), Some(SharedShape::ball(radius)))
                }
                (None, Volume::Capsule { half_height, radius }) => (
                    Capsule::new_y(half_height, radius).to_trimesh(ROUND_STEPS, ROUND_STEPS),
                    Some(SharedShape::capsule_y(half_height, radius)),
                ),
            };
            let first = all.vertices.len() as u32;
            all.vertices.extend(points.into_iter().map(|point| Vec3A::from(position + rotation * point)));
            all.indices.extend(triangles.into_iter().map(|triangle| UVec3::from(triangle) + first));
            solids.extend(solid.map(|solid| (Pose::from_parts(position, rotation), solid)));
        }
        all.area_types = vec![AreaType::NOT_WALKABLE; all.indices.len()];
        all.mark_walkable_triangles(self.settings.max_slope.to_radians() + 1e-4);
        Ok((all, solids))
    }

    fn surface(&self, ground: &TriMesh) -> Result<Triangles, Problem> {
        let Settings { radius, height, step_height, max_slope, .. } = self.settings;
        let Some(mut aabb) = ground.compute_aabb() else { return Ok(Triangles::default()) };
        let size = aabb.max - aabb.min;
        let cell_size = self.settings.cell_size(size);
        if size.x * size.z / (cell_size * cell_size) > MOST_CELLS || size.x.max(size.z) / cell_size > 30_000.0 {
            let message = format!("{:.0} m by {:.0} m is too much for cells of {cell_size} m", size.x, size.z);
            return Err(Problem::new(Code::TooLarge, message, "raise `cell_size`, or leave it out"));
        }
        if covered_cells(ground, cell_size) > MOST_COVERED_CELLS {
            let message = format!("too many colliders lie above each other for cells of {cell_size} m");
            return Err(Problem::new(Code::TooLarge, message, "raise `cell_size`, or give some `navigation = false`"));
        }
        let cell_height = (cell_size / 3.0).min((step_height / 4.0).max(0.02)).max((size.y + height) / MOST_LEVELS);
        (aabb.min.y, aabb.max.y) = (aabb.min.y - cell_height, aabb.max.y + height);
        // A slope rises from cell to cell too, and the test for ledges looks across two of them.
        let climb = step_height.max(2.0 * cell_size * libm::tanf(max_slope.to_radians()).min(2.0));
        let levels = |metres: f32| (metres / cell_height - 1e-3).ceil().clamp(0.0, MOST_LEVELS) as u16;
        let (headroom, climb, ledge) = (levels(height).max(3), levels(step_height.max(climb / 2.0)), levels(climb) + 1);

        let mut field = HeightfieldBuilder { aabb, cell_size, cell_height }.build().map_err(failure)?;
        field.rasterize_triangles(ground, climb).map_err(failure)?;
        field.filter_low_hanging_walkable_obstacles(climb);
        field.filter_ledge_spans(headroom, ledge);
        field.filter_walkable_low_height_spans(headroom);
        let mut compact = field.into_compact(headroom, climb).map_err(failure)?;
        compact.erode_walkable_area((radius / cell_size - 1e-3).ceil().min(100.0) as u16);
        compact.build_distance_field();
        compact.build_regions(0, 4, 400).map_err(failure)?;
        let outlines =
            compact.build_contours(1.1, 64, BuildContoursFlags::default()).into_polygon_mesh(6).map_err(failure)?;
        let detail = DetailNavmesh::new(&outlines, &compact, 6.0 * cell_size, 2.0 * cell_height).map_err(failure)?;
        let triangles = detail.meshes.iter().flat_map(|part| {
            let own = &detail.triangles[part.base_triangle_index as usize..][..part.triangle_count as usize];
            own.iter().map(|triangle| triangle.map(|corner| part.base_vertex_index + u32::from(corner)))
        });
        // Recast rounds the ground up to a cell, and then lifts the result by another.
        Ok((detail.vertices.iter().map(|&point| point - Vec3::Y * 1.5 * cell_height).collect(), triangles.collect()))
    }
}

impl Step for NavmeshStep {
    type Output = BakedNavmesh;

    fn key(&self) -> Key {
        let obstacles = Digest::of(&encode(&(&self.obstacles, Vec::from_iter(self.meshes.keys()))));
        Key::new("navmesh 2", &self.settings, self.meshes.values().map(|step| step.key().digest).chain([obstacles]))
    }

    fn run(&self) -> Result<BakedNavmesh, Problem> {
        let (ground, solids) = self.gather()?;
        let surface = bloss_bundle::catch_quietly(|| self.surface(&ground))
            .map_err(|_| failure("its ground is too intricate"))??;
        let (points, triangles) = tidy::tidied(surface, &solids, self.settings.height);
        let points: Vec<[f32; 3]> = points.into_iter().map(Into::into).collect();
        let cells = ground.compute_aabb().map(|aabb| self.settings.cell_size(aabb.max - aabb.min));
        let is_coarse =
            |&cells: &f32| self.settings.cell_size.is_none() && cells > self.settings.radius.max(FINEST_CELLS);
        Ok(BakedNavmesh { mesh: BakedCollision::of(&points, &triangles), coarse_cells: cells.filter(is_coarse) })
    }

    fn verify(&self) -> Result<Vec<Problem>, Problem> {
        self.run().map(|baked| Self::warnings(&baked))
    }

    fn warnings(baked: &BakedNavmesh) -> Vec<Problem> {
        let help = "it needs static colliders with room to stand on; see `<navigation>`, or set `flies = true`";
        let empty = (baked.mesh.triangle_count == 0).then(|| ("it is empty, so walkers go straight".to_owned(), help));
        let help = "give what is far off `navigation = false`, or set `cell_size` in `<navigation>`";
        let coarse = baked
            .coarse_cells
            .map(|size| (format!("the stage is so wide that cells of {size:.2} m may close its doorways"), help));
        coarse.into_iter().chain(empty).map(|(message, help)| Problem::new(Code::Suspicious, message, help)).collect()
    }
}
