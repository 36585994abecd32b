//! The box that a reflection probe's picture is projected on, fitted to the walls that the probe sees.

use crate::trace::sampling::spiral;
use crate::trace::{Ray, World};
use glam::{Vec2, Vec3};
use std::sync::LazyLock;

/// In metres: where a side with no wall is.
const FAR: f32 = 1e6;

static LOOKED: LazyLock<Vec<Vec3>> = LazyLock::new(|| spiral(256));

#[derive(Clone, Copy)]
pub struct Room {
    pub position: Vec3,
    /// The part that it stands in, and does not see.
    pub part: Option<u32>,
    /// The cosine and the sine of the turn about +Y that takes the world to the box.
    pub turn: Vec2,
    /// The box's corners, from the position.
    pub low: Vec3,
    pub high: Vec3,
    /// It has all six sides.
    pub is_closed: bool,
}

/// What a ray met.
struct Wall {
    part: u32,
    offset: Vec3,
    /// Of its front.
    normal: Vec3,
}

fn look(world: &World, from: Vec3, left_out: Option<u32>) -> Vec<Option<Wall>> {
    let wall = |&direction: &Vec3| {
        let (hit, contact) = world.first_wall_past(Ray::endless(from, direction), left_out)?;
        Some(Wall { part: hit.part, offset: direction * hit.distance, normal: contact.normal })
    };
    LOOKED.iter().map(wall).collect()
}

fn turned(Vec2 { x: cos, y: sin }: Vec2, vector: Vec3) -> Vec3 {
    Vec3::new(cos * vector.x - sin * vector.z, vector.y, sin * vector.x + cos * vector.z)
}

impl Room {
    /// `None` if the part is itself a room, or its middle is inside something else.
    pub fn in_part(world: &World, part: u32) -> Option<Self> {
        let position = world.part_bounds(part).center();
        let share = |left_out, counts: &dyn Fn(&Wall) -> bool| {
            look(world, position, left_out).iter().flatten().filter(|wall| counts(wall)).count() as f32
                / LOOKED.len() as f32
        };
        let is_back = |wall: &Wall| wall.normal.dot(wall.offset) > 0.0;
        let is_solid = share(None, &|wall| wall.part == part && is_back(wall)) > 0.3 || share(None, &|_| true) < 0.9;
        (is_solid && share(Some(part), &is_back) < 0.2).then(|| Self::around(world, position, Some(part)))
    }

    /// It moves from `start` until what it sees, up to `reach` away, is as much on one side as on the other.
    pub fn in_the_middle(world: &World, start: Vec3, reach: f32) -> Self {
        let position = (0..4).fold(start, |position, _| {
            let ends = look(world, position, None).into_iter().zip(LOOKED.iter());
            let ends = ends
                .map(|(wall, &direction)| wall.map_or(direction * reach, |wall| wall.offset.clamp_length_max(reach)));
            let (direction, length) = (ends.sum::<Vec3>() * 1.5 / LOOKED.len() as f32).normalize_and_length();
            let wall = world.first_wall(Ray { origin: position, direction, reach: 2.0 * length });
            position + direction * wall.map_or(length, |(hit, _)| hit.distance / 2.0)
        });
        let room = Self::around(world, position, None);
        let (direction, reach) =
            turned(room.turn * Vec2::new(1.0, -1.0), (room.low + room.high) / 2.0).normalize_and_length();
        let can_center =
            room.is_closed && world.first_wall(Ray { origin: position, direction, reach: 1.2 * reach }).is_none();
        if can_center { Self::around(world, position + direction * reach, None) } else { room }
    }

    fn around(world: &World, position: Vec3, part: Option<u32>) -> Self {
        let walls = look(world, position, part);
        // Walls at right angles agree on four times their angle.
        let squared = |turn: Vec2| turn.rotate(turn);
        let fourfold: Vec2 =
            walls.iter().flatten().map(|wall| squared(squared(Vec2::new(wall.normal.x, -wall.normal.z)))).sum();
        let has_walls = fourfold.length() > 0.05 * LOOKED.len() as f32;
        let (sin, cos) = libm::sincosf(if has_walls { libm::atan2f(fourfold.y, fourfold.x) / 4.0 } else { 0.0 });
        let turn = Vec2::new(cos, sin);
        let side = |outwards: Vec3| {
            let along = |vector: Vec3| turned(turn, vector).dot(outwards);
            let ahead = walls.iter().zip(LOOKED.iter()).filter(|(_, direction)| along(**direction) > 0.6);
            let is_open =
                part.is_none() && 2 * ahead.clone().filter(|(wall, _)| wall.is_none()).count() > ahead.count();
            let facing =
                walls.iter().flatten().filter(|wall| along(wall.normal).abs() > 0.6 && along(wall.offset) > 0.0);
            let mut distances: Vec<f32> = facing.map(|wall| along(wall.offset)).collect();
            distances.sort_by(f32::total_cmp);
            if is_open || distances.len() < 3 { FAR } else { distances[distances.len() * 3 / 5] }
        };
        let [low, high] = [-1.0, 1.0].map(|sign| Vec3::from(Vec3::AXES.map(|axis| side(axis * sign))) * sign);
        Self { position, part, turn, low, high, is_closed: (high - low).max_element() < FAR }
    }

    /// From its box.
    pub fn distance_to(&self, point: Vec3) -> f32 {
        let offset = turned(self.turn, point - self.position);
        offset.distance(offset.max(self.low).min(self.high))
    }
}
