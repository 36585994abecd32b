//! `transform_animation`. The pose is a function of the time, so it never overshoots or drifts.

use crate::clock::{Clock, as_written};
use crate::components::{Body, Data, Heading, Local, Pose, PreviousPose};
use crate::physics::Physics;
use bloss_bundle::components::{Camera, NUMBERS_PER_KEY, Transform, TransformAnimation};
use bloss_bundle::orientation::Look;
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use shipyard::{Component, Get, IntoIter, UniqueView, UniqueViewMut, View, ViewMut};

/// Position, rotation and scale.
type Key = [Vec3; 3];

#[derive(Clone, Component, Serialize, Deserialize)]
pub struct Keyed {
    /// Where the first lap starts. Later ones start at the last key.
    start: Key,
    /// Each with the time into a lap at which it is reached.
    keys: Vec<(f64, Key)>,
    /// The times into a lap of the keys of 0 seconds.
    jumps: Vec<f64>,
    is_looping: bool,
    head_start: f64,
}

impl Keyed {
    /// At the time `now`, it is `timer` seconds along.
    pub fn new(animation: &TransformAnimation, start: &Transform, timer: f32, now: f64) -> Self {
        let keys = animation.keys.as_chunks::<NUMBERS_PER_KEY>().0.iter().scan(0.0, |elapsed, key| {
            *elapsed += as_written(key[NUMBERS_PER_KEY - 1]).max(0.0);
            Some((*elapsed, [0, 3, 6].map(|first| Vec3::from_slice(&key[first..]))))
        });
        let keys: Vec<_> = keys.collect();
        let ends = || keys.iter().map(|(reached, _)| *reached);
        let jumps = [0.0].into_iter().chain(ends()).zip(ends()).filter(|(begin, end)| begin == end).map(|(at, _)| at);
        let start = [start.position, start.rotation, start.scale].map(Vec3::from);
        Self { start, jumps: jumps.collect(), keys, is_looping: animation.looping, head_start: as_written(timer) - now }
    }

    pub fn rewind(&mut self, timer: f32, now: f64) {
        self.head_start = as_written(timer) - now;
    }

    /// How many keys of 0 seconds have been passed.
    fn jumps_by(&self, seconds: f64) -> f64 {
        let (seconds, lap) = ((seconds + self.head_start).max(0.0), self.keys.last().map_or(0.0, |(lap, _)| *lap));
        let until = |time: f64| self.jumps.partition_point(|&jump| jump <= time) as f64;
        if self.is_looping { (seconds / lap).floor() * until(lap) + until(seconds % lap) } else { until(seconds) }
    }

    /// Whether the tick that has just begun passes one.
    pub fn jumps_at(&self, clock: Clock) -> bool {
        self.jumps_by(clock.seconds()) > self.jumps_by(Clock { tick: clock.tick.saturating_sub(1), ..clock }.seconds())
    }

    pub fn at(&self, seconds: f64) -> Transform {
        let [position, rotation, scale] = self.key_at(seconds).map(Into::into);
        Transform { position, rotation, scale }
    }

    fn key_at(&self, seconds: f64) -> Key {
        let Some((lap, last)) = self.keys.last() else { return self.start };
        let seconds = (seconds + self.head_start).max(0.0);
        let is_later_lap = self.is_looping && seconds >= *lap;
        let time = if is_later_lap { seconds % lap } else { seconds };
        let next = self.keys.partition_point(|(reached, _)| *reached <= time);
        let Some((end, to)) = self.keys.get(next) else { return *last };
        let (begin, from) = match next.checked_sub(1) {
            Some(before) => (self.keys[before].0, &self.keys[before].1),
            None => (0.0, if is_later_lap { last } else { &self.start }),
        };
        let share = ((time - begin) / (end - begin)) as f32;
        [0, 1, 2].map(|part| from[part] + (to[part] - from[part]) * share)
    }
}

pub fn advance(
    clock: UniqueView<Clock>,
    keyed: View<Keyed>,
    cameras: View<Data<Camera>>,
    mut headings: ViewMut<Heading>,
    (mut poses, mut previous, mut locals): (ViewMut<Pose>, ViewMut<PreviousPose>, ViewMut<Local>),
    bodies: View<Body>,
    mut physics: UniqueViewMut<Physics>,
) {
    for (id, (keyed, pose, previous)) in (&keyed, &mut poses, &mut previous).iter().with_id() {
        let (transform, camera) = (keyed.at(clock.seconds()), cameras.get(id).ok().map(|camera| &camera.0));
        if let (Some(camera), Ok(mut heading)) = (camera, (&mut headings).get(id)) {
            heading.look = Look::of(&transform, camera).near(heading.look);
            heading.roll = Quat::from_rotation_z(transform.rotation[2].to_radians());
        }
        if let Ok(mut local) = (&mut locals).get(id) {
            local.0 = Pose::of(&transform, camera);
            continue;
        }
        *pose = Pose::of(&transform, camera);
        let has_jumped = keyed.jumps_at(*clock);
        if has_jumped {
            previous.0 = *pose;
        }
        match bodies.get(id) {
            Ok(body) if has_jumped => physics.place(body, pose),
            Ok(body) => physics.carry(body, pose),
            Err(_) => {}
        }
    }
}
