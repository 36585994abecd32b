//! Slides a character along what is in its way, up steps and down onto the ground. Rapier's own controller counts
//! any contact as ground, cancels a jump beside a kinematic wall, and now and then stops dead on level ground.

use super::Walker;
use super::probe::{Probe, SKIN, Stop};
use crate::physics::touches::Meeting;
use bloss_bundle::components::Character;
use glam::Vec3;
use rapier3d::parry::query::Contact;
use rapier3d::prelude::{Collider, ColliderHandle, Ray};

/// How far it backs off from what it bumps into, so that the next cast does not meet that at once.
const NUDGE: f32 = 2e-4;
const VEER: f32 = 2e-4;
const MOST_SLIDES: usize = 10;
/// That it can lean on at once, as in a corner.
const MOST_WALLS: usize = 3;

pub struct Bump {
    pub handle: ColliderHandle,
    /// Out of that collider.
    pub normal: Vec3,
}

/// One character's collider among the others.
pub struct Mover<'a> {
    pub probe: Probe<'a>,
    pub settings: &'a Character,
    pub timestep: f32,
    pub is_character: &'a dyn Fn(ColliderHandle) -> bool,
    /// A level way that few other characters have.
    pub own_side: Vec3,
    /// It has just been made, and so starts on the ground if that is a step below.
    pub is_new: bool,
}

impl Mover<'_> {
    /// Lifts it onto ground that passes through its lower part. A mesh has no inside to tell the way out by.
    fn surfaced(&self, center: Vec3) -> Vec3 {
        let (feet, start) = (self.feet(center), center + Vec3::Y * self.probe.shape.compute_local_aabb().maxs.y / 2.0);
        let below =
            self.probe.queries.cast_ray_and_get_normal(&Ray::new(start, Vec3::NEG_Y), start.y - feet - SKIN, true);
        let ground = below
            .filter(|(handle, hit)| hit.time_of_impact > 0.0 && !self.yields(*handle) && !(self.is_character)(*handle));
        ground.map_or(center, |(_, hit)| center + Vec3::Y * (start.y - hit.time_of_impact - feet + SKIN))
    }

    /// A dynamic body gets out of a character's way by itself.
    fn yields(&self, handle: ColliderHandle) -> bool {
        self.probe.queries.colliders[handle].parent().is_some_and(|body| self.probe.queries.bodies[body].is_dynamic())
    }

    /// Out of whatever it is in, by at most a quarter of its height in a tick.
    fn free(&self, from: Vec3) -> Vec3 {
        let (start, most) = (self.surfaced(from), self.probe.shape.compute_local_aabb().extents().y / 4.0);
        // Characters that are in one and the same place have no way out of each other to find.
        let is_twin = |(handle, other): (_, &Collider)| {
            let gap = other.translation() - start;
            gap.with_y(0.0).length() < SKIN && gap.y.abs() < most && (self.is_character)(handle)
        };
        if self.probe.near(start, 0.0).any(is_twin) {
            return self.slide(start + self.own_side * 2.0 * SKIN, self.own_side * most, &mut Vec::new());
        }
        let mut center = start;
        for _ in 0..=MOST_WALLS {
            let overlaps =
                self.probe.contacts(center, 0.0).filter(|(handle, each)| each.dist < 0.0 && !self.yields(*handle));
            let Some((_, deepest)) = overlaps.min_by(|a, b| a.1.dist.total_cmp(&b.1.dist)) else { break };
            center += deepest.normal2 * (SKIN - deepest.dist).min(most);
        }
        start + (center - start).clamp_length_max(most)
    }

    /// What is left of a way that runs into a surface.
    fn along(&self, way: Vec3, normal: Vec3) -> Vec3 {
        let cut = |way: Vec3, normal: Vec3| way - normal * way.dot(normal).min(0.0);
        let level = way.with_y(0.0);
        if self.is_walkable(normal) {
            // It keeps its heading and its speed, and its weight does not pull it downhill.
            level.with_y(-level.dot(normal) / normal.y).normalize_or_zero() * level.length()
        } else if normal.y > 0.0 {
            // Pushing against a steep face must not lift it.
            cut(cut(way, normal.with_y(0.0).normalize_or_zero()), normal)
        } else {
            cut(way, normal)
        }
    }

    fn slide(&self, mut place: Vec3, mut way: Vec3, hits: &mut Vec<Bump>) -> Vec3 {
        let (wanted, mut earlier) = (way, None::<Vec3>);
        for round in 0..MOST_SLIDES {
            let Some((direction, length)) = Some(way.normalize_and_length()).filter(|(_, length)| *length > 1e-6)
            else {
                break;
            };
            let Some(Stop { handle, distance, normal, .. }) = self.probe.cast(place, direction, length) else {
                return place + way;
            };
            let left = direction * (length - distance);
            place += direction * distance + normal * NUDGE;
            hits.push(Bump { handle, normal });
            way = self.along(left, normal);
            // Between two faces, only the line that they share is open.
            let crease = earlier.filter(|earlier| way.dot(*earlier) < 0.0).map(|earlier| earlier.cross(normal));
            if let Some(crease) = crease.filter(|crease| crease.length() > 0.1) {
                way = way.project_onto(crease);
            }
            if way.dot(wanted) <= 0.0 {
                break;
            }
            // Rounding could otherwise make a way along the face count as one into it, again and again.
            way += normal * way.length() * VEER * (1 << round) as f32;
            earlier = Some(normal);
        }
        place
    }

    fn is_walkable(&self, normal: Vec3) -> bool {
        normal.y >= libm::cosf(self.settings.max_slope.to_radians())
    }

    fn feet(&self, center: Vec3) -> f32 {
        center.y + self.probe.shape.compute_local_aabb().mins.y
    }

    /// What it would stand on within `reach` below, how far down that is, and the height that it touches it at.
    fn footing(&self, mut center: Vec3, reach: f32) -> Option<(ColliderHandle, f32, f32)> {
        for _ in 0..=MOST_WALLS {
            let hit = self.probe.cast(center, Vec3::NEG_Y, reach)?;
            if self.is_walkable(hit.normal) || self.is_on_edge(center, &hit) {
                return Some((hit.handle, hit.distance, hit.point.y));
            }
            // A wall that it leans on can hide the floor, so it looks again from a little farther off.
            center += hit.normal.with_y(0.0).normalize_or_zero() * SKIN / 2.0;
        }
        None
    }

    /// A round foot meets an edge at a slant, so there the surface just past the edge decides.
    fn is_on_edge(&self, center: Vec3, hit: &Stop) -> bool {
        let past = hit.point - hit.normal.with_y(0.0).normalize_or_zero() * SKIN + Vec3::Y * 4.0 * SKIN;
        let surface = || self.probe.queries.cast_ray_and_get_normal(&Ray::new(past, Vec3::NEG_Y), 8.0 * SKIN, true);
        hit.point.y - (self.feet(center) - hit.distance) <= self.settings.step_height + 2.0 * SKIN
            && surface().is_some_and(|(_, top)| top.time_of_impact > 0.0 && self.is_walkable(top.normal.abs()))
    }

    /// Goes up, along and down again. `floor` is the height that it stands at.
    fn step_up(&self, from: Vec3, way: Vec3, floor: f32) -> Option<Vec3> {
        let most = self.settings.step_height;
        let rise = self.probe.cast(from, Vec3::Y, most).map_or(most, |hit| hit.distance);
        let above = self.slide(from + Vec3::Y * rise, way, &mut Vec::new());
        let (_, drop, height) = self.footing(above, rise + 2.0 * SKIN)?;
        (height - floor <= most + SKIN).then_some(above - Vec3::Y * drop)
    }

    /// Returns where its centre comes to be.
    pub fn go(&self, walker: &mut Walker, start: Vec3, way: Vec3, hits: &mut Vec<Bump>) -> Vec3 {
        let freed = self.free(start);
        let mut end = self.slide(freed, way.with_y(0.0), hits);
        let progress = |end: Vec3| (end - freed).dot(way.with_y(0.0));
        let is_step = |bump: &Bump| !self.is_walkable(bump.normal) && !(self.is_character)(bump.handle);
        if walker.is_grounded() && self.settings.step_height > 0.0 && hits.iter().any(is_step) {
            let floor = self.footing(freed, 3.0 * SKIN).map_or(self.feet(freed), |(.., height)| height);
            if let Some(stepped) = self.step_up(freed, way, floor).filter(|&stepped| progress(stepped) > progress(end))
            {
                end = stepped;
                hits.clear();
            }
        }
        // Apart from the level move, so that pushing against something neither holds it up nor holds it down.
        let (height, earlier) = (end.y, hits.len());
        end = self.slide(end, Vec3::Y * way.y, hits);
        let upright_hits = &hits[earlier..];
        if walker.intent.y > 0.0 && upright_hits.iter().any(|each| each.normal.y < -0.5) {
            walker.intent.y = 0.0;
        }
        // On the ground it keeps to it, down slopes and steps.
        let slope = way.length() * libm::tanf(self.settings.max_slope.to_radians());
        let reach = SKIN + if walker.is_grounded() || self.is_new { self.settings.step_height.max(slope) } else { 0.0 };
        let footing = (walker.intent.y <= 0.0).then(|| self.footing(end, reach)).flatten();
        // Between two steep faces it can fall no farther.
        let is_held = way.y < -2.0 * SKIN && end.y - height > way.y * 0.01 && upright_hits.len() > 1;
        let wedged_on = upright_hits.last().filter(|_| is_held).map(|each| each.handle);
        walker.ground = footing.map(|(handle, ..)| handle).or(wedged_on);
        walker.moved = (end - freed).with_y(0.0) / self.timestep;
        end - Vec3::Y * footing.map_or(0.0, |(_, drop, _)| drop)
    }

    pub fn brushes(&self, own: ColliderHandle, center: Vec3) -> Vec<([ColliderHandle; 2], Meeting)> {
        let meeting = |found: Contact| Meeting { point: found.point2, normal: found.normal2, impulse: 0.0 };
        self.probe.contacts(center, 3.0 * SKIN).map(|(handle, found)| ([own, handle], meeting(found))).collect()
    }
}
