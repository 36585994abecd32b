//! Where a frame's water is, and how its waves stand.

use crate::assets::absorption;
use crate::frame::{Frame, PlacedWater};
use crate::view::{Camera, View};
use bloss_bundle::Bounds;
use bloss_bundle::components::Water;
use bloss_bundle::switches::Effect;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use std::f64::consts::TAU;

const WAVES: usize = 16;
/// The length and the height of each wave, as shares of those of the one before.
const SHORTER: f32 = 0.77;
const LOWER: f32 = 0.72;
/// The most cells along a side of the grid, and how many the longest wave should span.
const MOST_CELLS: f32 = 160.0;
const CELLS_PER_WAVE: f32 = 12.0;
/// How many levels of water get a picture to mirror.
pub const MOST_MIRRORS: usize = 4;

/// `Pool` in water.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PoolUniform {
    center: [f32; 3],
    pub cells: u32,
    across: [f32; 3],
    refraction: f32,
    along: [f32; 3],
    roughness: f32,
    color: [f32; 3],
    foam: f32,
    absorption: [f32; 3],
    has_mirror: u32,
    waves: [[f32; 4]; WAVES],
    side: [f32; 4],
}

pub struct Pool<'a> {
    settings: &'a Water,
    center: Vec3,
    /// From the centre to two edges.
    axes: [Vec3; 2],
    is_seen_from_above: bool,
    pub holds_eye: bool,
    /// An index into the frame's mirrors.
    pub mirror: Option<usize>,
}

/// The pools that a view shows, nearest first, and the mirrors' views.
pub fn in_view<'a>(frame: &'a Frame, view: &View) -> (Vec<Pool<'a>>, Vec<View>) {
    let all = frame.waters.iter().filter(|_| frame.has(Effect::Water)).map(|water| Pool::new(water, &view.camera));
    let mut pools: Vec<Pool> = all
        .filter(|pool| pool.bounds().is_valid() && (pool.holds_eye || view.frustum.touches(&pool.bounds())))
        .collect();
    let distance = |pool: &Pool| pool.bounds().distance_to(view.camera.eye);
    pools.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let (mut levels, mut mirrors) = (Vec::<f32>::new(), Vec::new());
    let reflects = |pool: &&mut Pool| pool.is_seen_from_above && pool.settings.reflection > 0.0;
    for pool in pools.iter_mut().filter(|_| frame.has(Effect::Reflections)).filter(reflects) {
        let level = pool.center.y;
        pool.mirror = levels.iter().position(|other| (other - level).abs() < 1e-3);
        if pool.mirror.is_none() && levels.len() < MOST_MIRRORS {
            let size = view.size.map(|side| (side as f32 * pool.settings.reflection).ceil().max(1.0) as u32);
            pool.mirror = Some(levels.len());
            levels.push(level);
            // Troughs lay bare what stands a little below the level.
            mirrors.push(view.mirrored(level, level - pool.settings.wave_height / 2.0, size));
        }
    }
    (pools, mirrors)
}

impl<'a> Pool<'a> {
    fn new(PlacedWater { settings, placement }: &'a PlacedWater, camera: &Camera) -> Self {
        let heading = (placement.rotation * Vec3::X).with_y(0.0).normalize_or(Vec3::X);
        let half = Vec2::from(settings.half_size) * Vec2::new(placement.scale.x, placement.scale.z).abs();
        let (center, axes) = (placement.position, [heading * half.x, heading.cross(Vec3::Y) * half.y]);
        let is_seen_from_above =
            if camera.height.is_some() { camera.forward.y < 0.0 } else { camera.eye.y >= center.y };
        let pool = Self { settings, center, axes, is_seen_from_above, holds_eye: false, mirror: None };
        Self { holds_eye: camera.eye.y < center.y && pool.spans(camera.eye), ..pool }
    }

    fn bounds(&self) -> Bounds {
        let crests = self.settings.wave_height / 2.0 / (1.0 - LOWER);
        Bounds::centered(self.center, self.axes[0].abs() + self.axes[1].abs() + Vec3::Y * crests)
    }

    fn spans(&self, point: Vec3) -> bool {
        self.axes.iter().all(|axis| (point - self.center).dot(*axis).abs() <= axis.length_squared())
    }

    /// Whether the surface lies between the camera and `point`.
    pub fn hides(&self, point: Vec3, camera: &Camera) -> bool {
        let origin = camera.origin_of(point);
        let share = (self.center.y - origin.y) / (point.y - origin.y);
        (0.0..1.0).contains(&share) && self.spans(origin.lerp(point, share))
    }

    pub fn uniform(&self, seconds: f64) -> PoolUniform {
        let &Water { color, tint, depth, wave_height, wave_length, refraction, roughness, foam, .. } = self.settings;
        let wanted = 2.0 * self.axes[0].length().max(self.axes[1].length()) / wave_length * CELLS_PER_WAVE;
        // A grid that is too coarse for every wave may as well be one square.
        let is_flat = wave_height == 0.0 || wanted > MOST_CELLS * CELLS_PER_WAVE / 3.0;
        PoolUniform {
            center: self.center.into(),
            cells: if is_flat { 1 } else { wanted.clamp(1.0, MOST_CELLS) as u32 },
            across: self.axes[0].into(),
            refraction,
            along: self.axes[1].into(),
            roughness,
            color,
            foam,
            absorption: absorption(tint, depth),
            has_mirror: self.mirror.is_some().into(),
            waves: std::array::from_fn(|index| wave(self.settings, index as i32, seconds)),
            side: [if self.is_seen_from_above { 1.0 } else { -1.0 }; 4],
        }
    }
}

/// Its wave vector, amplitude and phase. The phase is reduced here, where there is precision for long runs.
fn wave(water: &Water, index: i32, seconds: f64) -> [f32; 4] {
    let number = TAU / f64::from(water.wave_length * SHORTER.powi(index));
    // Golden-ratio steps spread the headings evenly over 150°.
    let spread = ((index as f32 * 0.618_034 + 0.5).fract() - 0.5) * 150.0;
    let vector = Vec2::from_angle((water.wave_heading + spread).to_radians()) * number as f32;
    let phase = f64::from(index * index) - (9.81 * number).sqrt() * f64::from(water.wave_speed) * seconds;
    [vector.x, vector.y, water.wave_height / 2.0 * LOWER.powi(index), phase.rem_euclid(TAU) as f32]
}

#[test]
fn the_uniform_matches_the_shader() {
    crate::bindings::assert_size_matches::<PoolUniform>(bloss_shaders::WATER, "Pool");
}
