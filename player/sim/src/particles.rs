//! `particle_system`. A particle is stored as it was born, and the rest follows from its age.

use crate::clock::{Clock, as_written};
use crate::components::Pose;
use crate::entities::Echoing;
use crate::random::Random;
use bloss_bundle::components::{EmitterKind, ParticleSystem};
use bloss_bundle::drawn;
use glam::{FloatExt, Quat, Vec2, Vec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shipyard::{Component, IntoIter, UniqueView, View, ViewMut};
use std::collections::VecDeque;
use std::f32::consts::TAU;
use std::sync::Arc;

/// What a scene leaves out is as in Bloss1.
const USUAL_VELOCITY: [f32; 3] = [0.25, 1.0, 0.25];
const USUAL_SIZE: f32 = 0.65;
const USUAL_SIZE_SPREAD: f32 = 0.15;
const USUAL_COLORS: [[f32; 3]; 2] = [[0.9, 0.9, 0.3], [0.3, 0.9, 0.9]];

/// As a radius, it marks a particle that is not to be shown.
const DEAD: f32 = f32::MIN;
/// Fewer than this are not worth handing to another thread.
pub const FEWEST_PARTICLES: usize = 2048;
/// Of all emitters together. They take about 1 GB, and more to draw.
const MOST_PARTICLES: usize = 20_000_000;

impl Random {
    fn in_cube(&mut self) -> Vec3 {
        Vec3::new(self.either_way(), self.either_way(), self.either_way())
    }

    /// A point spread evenly over the emitter's surface, and the way out there.
    fn on_surface(&mut self, settings: &ParticleSystem) -> (Vec3, Vec3) {
        if settings.kind == EmitterKind::Sphere {
            let height = self.either_way();
            let outward = (Vec2::from_angle(self.unit() * TAU) * (1.0 - height * height).sqrt()).extend(height);
            return (outward * settings.radius, outward);
        }
        let half = Vec3::from(settings.half_extents);
        let areas = Vec3::new(half.y * half.z, half.z * half.x, half.x * half.y) + 1e-12;
        let (pick, mut point) = (self.unit() * areas.element_sum(), self.in_cube());
        let axis = usize::from(pick >= areas.x) + usize::from(pick >= areas.x + areas.y);
        point[axis] = point[axis].signum();
        (point * half, Vec3::AXES[axis] * point[axis])
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Particle {
    born_at: u64,
    life: f32,
    position: Vec3,
    velocity: Vec3,
    size: f32,
    roll: f32,
}

#[derive(Component)]
pub struct Emitter {
    pub settings: Arc<ParticleSystem>,
    pub texture: Option<u32>,
    interval: f64,
    pub progress: Progress,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Progress {
    /// The tick of the first burst.
    started_at: u64,
    bursts: u64,
    random: Random,
    /// Oldest first. It never holds more than the scene's `pool`, and its room is used again.
    pool: VecDeque<Particle>,
    /// Follows from every particle so far.
    digest: u64,
    /// Where the last burst of a `trail` was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    trail_end: Option<Vec3>,
}

impl Particle {
    fn is_alive(&self, clock: Clock) -> bool {
        clock.tick - self.born_at < clock.ticks_for(self.life.into()).max(1)
    }

    /// Its position and velocity at an age, from dv/dt = gravity − drag · v.
    fn motion(&self, age: f32, gravity: Vec3, drag: f32) -> (Vec3, Vec3) {
        // The other form divides by the drag, which loses its digits where that does next to nothing.
        if drag * age < 1e-3 {
            return (self.position + (self.velocity + gravity * age / 2.0) * age, self.velocity + gravity * age);
        }
        let (terminal, lost) = (gravity / drag, -libm::expm1f(-drag * age));
        let excess = self.velocity - terminal;
        (self.position + terminal * age + excess * lost / drag, self.velocity - excess * lost)
    }
}

impl Emitter {
    pub fn new(settings: ParticleSystem, texture: Option<u32>, random: Random, started_at: u64) -> Self {
        let progress = Progress { started_at, bursts: 0, random, pool: VecDeque::new(), digest: 0, trail_end: None };
        Self { interval: as_written(settings.interval), settings: Arc::new(settings), texture, progress }
    }

    /// Counts its bursts from now.
    pub fn restart(&mut self, clock: Clock) {
        (self.progress.started_at, self.progress.bursts) = (clock.tick, 0);
    }

    /// Whether it has particles to show after its entity has gone.
    pub fn lingers(&self, clock: Clock) -> bool {
        self.settings.lingers && self.progress.pool.iter().any(|particle| particle.is_alive(clock))
    }

    fn step(&mut self, pose: &Pose, clock: Clock) {
        let Progress { started_at, bursts, pool, .. } = &mut self.progress;
        while pool.pop_front_if(|oldest| !oldest.is_alive(clock)).is_some() {}
        let has_more = self.settings.bursts.is_none_or(|most| *bursts < most.into());
        if has_more && clock.tick - *started_at >= clock.ticks_for(*bursts as f64 * self.interval) {
            *bursts += 1;
            self.burst(self.settings.count, pose, clock);
        }
    }

    pub fn burst(&mut self, count: u32, pose: &Pose, clock: Clock) {
        let (count, room) = (count.min(self.settings.pool) as usize, self.settings.pool as usize);
        if self.progress.pool.len() + count > room && self.settings.life_spread > 0.0 {
            self.progress.pool.retain(|particle| particle.is_alive(clock));
        }
        self.progress.pool.drain(..(self.progress.pool.len() + count).saturating_sub(room));
        let place = self.settings.center.map_or(pose.position, Vec3::from);
        let trail_start = self.progress.trail_end.filter(|_| self.settings.trail);
        self.progress.trail_end = self.settings.trail.then_some(place);
        for index in 0..count {
            let mut particle = self.new_particle(pose, clock);
            if let Some(start) = trail_start {
                particle.position += (start - place) * (count - 1 - index) as f32 / count as f32;
            }
            let numbers =
                [particle.position, particle.velocity, Vec3::new(particle.life, particle.size, particle.roll)];
            let bits = numbers.iter().flat_map(Vec3::to_array).map(f32::to_bits);
            self.progress.digest = bits
                .fold(self.progress.digest, |digest, bits| (digest ^ u64::from(bits)).wrapping_mul(0x100_0000_01B3));
            self.progress.pool.push_back(particle);
        }
    }

    fn new_particle(&mut self, pose: &Pose, clock: Clock) -> Particle {
        let Self { settings, progress: Progress { random, .. }, .. } = self;
        let (center, turn) =
            settings.center.map_or((pose.position, pose.rotation), |fixed| (fixed.into(), Quat::IDENTITY));
        let (offset, outward) = random.on_surface(settings);
        let spread = settings.velocity_spread.unwrap_or(settings.velocity.map_or(USUAL_VELOCITY, |_| [0.0; 3]));
        let velocity = Vec3::from(settings.velocity.unwrap_or(USUAL_VELOCITY)) + Vec3::from(spread) * random.in_cube();
        let size_spread = settings.size_spread.unwrap_or(settings.size.map_or(USUAL_SIZE_SPREAD, |_| 0.0));
        Particle {
            born_at: clock.tick,
            life: settings.life + settings.life_spread * random.either_way(),
            position: center + turn * offset,
            velocity: turn * (velocity + outward * settings.outward_speed),
            size: (settings.size.unwrap_or(USUAL_SIZE) + size_spread * random.either_way()).max(0.0),
            roll: random.unit() * TAU,
        }
    }

    pub fn living(&self, clock: Clock) -> u32 {
        self.progress.pool.iter().filter(|particle| particle.is_alive(clock)).count() as u32
    }

    pub fn pool_length(&self) -> usize {
        self.progress.pool.len()
    }

    /// `shown` comes with room for each particle of the pool, or for none, and is left with those that live.
    pub fn show(&self, clock: Clock, blend: f32, shown: &mut Vec<drawn::Particle>) {
        let ParticleSystem { color, end_color, alpha, end_alpha, gravity, drag, stretch, end_size, .. } =
            *self.settings;
        let first = Vec3::from(color.unwrap_or(USUAL_COLORS[0])).extend(alpha);
        let last = Vec3::from(end_color.or(color).unwrap_or(USUAL_COLORS[1])).extend(end_alpha.unwrap_or(alpha));
        shown.par_iter_mut().enumerate().with_min_len(FEWEST_PARTICLES).for_each(|(index, shown)| {
            let particle = &self.progress.pool[index];
            let age =
                (((clock.tick - particle.born_at) as f64 - f64::from(1.0 - blend)).max(0.0) * clock.timestep) as f32;
            let share = (age / particle.life).clamp(0.0, 1.0);
            let (position, velocity) = particle.motion(age, gravity.into(), drag);
            *shown = drawn::Particle {
                position: position.into(),
                stretch: (velocity * stretch).into(),
                radius: if particle.is_alive(clock) { particle.size.lerp(end_size, share) } else { DEAD },
                color: first.lerp(last, share).into(),
                roll: particle.roll,
            };
        });
        shown.retain(|each| each.radius != DEAD);
    }

    pub fn add_to_hash(&self, bytes: &mut Vec<u8>) {
        bytes.extend([self.progress.digest, self.progress.pool.len() as u64].map(u64::to_le_bytes).concat());
    }
}

pub fn step(
    clock: UniqueView<Clock>,
    mut emitters: ViewMut<Emitter>,
    poses: View<Pose>,
    left_over: View<Echoing>,
) -> Result<(), String> {
    let mut total = 0;
    for (emitter, pose, ()) in (&mut emitters, &poses, !&left_over).iter() {
        emitter.step(pose, *clock);
        total += emitter.pool_length();
        if total > MOST_PARTICLES {
            return Err(format!("the stage has more than {MOST_PARTICLES} particles; lower each emitter's `pool`"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec4;

    fn shown(emitter: &Emitter, tick: u64) -> Vec<drawn::Particle> {
        let mut shown = vec![Default::default(); emitter.pool_length()];
        emitter.show(Clock { tick, ..Clock::new(0.01) }, 1.0, &mut shown);
        shown
    }

    fn after(ticks: u64, settings: ParticleSystem) -> Vec<drawn::Particle> {
        let (mut emitter, pose) = (Emitter::new(settings, None, Random(7), 0), Pose::of(&Default::default(), None));
        (0..=ticks).for_each(|tick| emitter.step(&pose, Clock { tick, ..Clock::new(0.01) }));
        shown(&emitter, ticks)
    }

    fn one_burst() -> ParticleSystem {
        ParticleSystem { count: 6000, bursts: Some(1), ..ParticleSystem::default() }
    }

    #[test]
    fn particles_start_evenly_over_the_surface() {
        let sphere = after(0, ParticleSystem { radius: 2.0, center: Some([5.0, 0.0, 0.0]), ..one_burst() });
        assert!(sphere.iter().all(|each| (each.center().distance(Vec3::X * 5.0) - 2.0).abs() < 1e-5));
        // Archimedes: a cap of a quarter of the height has a quarter of the area.
        assert!(sphere.iter().filter(|each| each.center().y > 1.0).count().abs_diff(1500) < 100);

        let block = after(0, ParticleSystem { kind: EmitterKind::Box, half_extents: [1.0, 2.0, 3.0], ..one_burst() });
        let on_faces =
            [0, 1, 2].map(|axis| block.iter().filter(|each| each.center()[axis].abs() == axis as f32 + 1.0).count());
        assert_eq!(on_faces.iter().sum::<usize>(), 6000);
        assert!(
            on_faces.iter().zip([6, 3, 2]).all(|(count, area)| count.abs_diff(6000 * area / 11) < 120),
            "{on_faces:?}"
        );
    }

    #[test]
    fn what_is_left_out_has_the_ranges_of_bloss1() {
        let halfway = after(500, ParticleSystem { radius: 0.0, ..one_burst() });
        let reach = bloss_bundle::Bounds::around(halfway.iter().map(|each| each.center() / 5.0)).unwrap();
        assert!(reach.min().abs_diff_eq(Vec3::ZERO, 0.01) && reach.max().abs_diff_eq(Vec3::new(0.5, 2.0, 0.5), 0.01));
        assert!(halfway.iter().all(|each| (0.255..=0.405).contains(&each.radius)));
        assert!(Vec4::from(halfway[0].color).abs_diff_eq(Vec4::new(0.6, 0.9, 0.6, 1.0), 1e-6));
    }

    #[test]
    fn a_particle_follows_a_parabola() {
        let thrown =
            ParticleSystem { radius: 0.0, velocity: Some([1.0, 4.0, 0.0]), gravity: [0.0, -10.0, 0.0], ..one_burst() };
        assert!(after(200, thrown).iter().all(|each| each.center().abs_diff_eq(Vec3::new(2.0, -12.0, 0.0), 1e-5)));
    }

    #[test]
    fn drag_agrees_with_small_steps() {
        for drag in [0.0004, 0.3, 40.0] {
            let (mut position, mut velocity) = (glam::DVec3::ZERO, glam::DVec3::new(1.0, 4.0, 0.0));
            for _ in 0..200_000 {
                velocity += (glam::DVec3::Y * -10.0 - velocity * f64::from(drag)) * 1e-5;
                position += velocity * 1e-5;
            }
            let thrown = ParticleSystem { radius: 0.0, velocity: Some([1.0, 4.0, 0.0]), count: 1, ..one_burst() };
            let found = after(200, ParticleSystem { drag, stretch: 0.5, gravity: [0.0, -10.0, 0.0], ..thrown })[0];
            assert!(found.center().abs_diff_eq(position.as_vec3(), 0.01), "{found:?}, not {position}");
            assert!(Vec3::from(found.stretch).abs_diff_eq(velocity.as_vec3() / 2.0, 0.01), "{found:?}, not {velocity}");
        }
    }

    #[test]
    fn a_trail_has_no_gaps() {
        let still = ParticleSystem { radius: 0.0, velocity: Some([0.0; 3]), interval: 0.0, ..Default::default() };
        let mut emitter = Emitter::new(ParticleSystem { count: 4, trail: true, ..still }, None, Random(7), 0);
        let clock = |tick| Clock { tick, ..Clock::new(0.01) };
        for tick in 0..3 {
            let position = Vec3::X * 8.0 * tick as f32;
            emitter.step(&Pose { position, ..Pose::of(&Default::default(), None) }, clock(tick));
        }
        let along: Vec<f32> = shown(&emitter, 2).iter().map(|each| each.center().x).collect();
        assert_eq!(along[3..], [0.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 14.0, 16.0]);
    }

    #[test]
    fn bursts_keep_their_interval_and_the_pool_its_size() {
        let steady = ParticleSystem { count: 10, interval: 0.1, life: 0.35, ..ParticleSystem::default() };
        assert_eq!([0, 9, 10, 34, 35, 1000].map(|tick| after(tick, steady.clone()).len()), [10, 10, 20, 40, 30, 40]);
        assert_eq!(after(4, ParticleSystem { interval: 0.0, ..steady.clone() }).len(), 50);
        assert_eq!(after(1000, ParticleSystem { pool: 25, ..steady }).len(), 25);
    }
}
