//! What a view or a shadow map asks for, and the runs of instances that it gets.

use crate::assets::Assets;
use crate::item::{Drawing, Item};
use crate::lights::clusters::Ball;
use crate::view::{Camera, Frustum, View};
use bloss_bundle::Bounds;
use bloss_bundle::surface::feature;
use glam::Vec3;
use std::cmp::Ordering;

/// Instances that lie together in the draw list, and are drawn alike.
#[derive(Clone, Copy)]
pub struct Run {
    pub drawing: Drawing,
    pub first: u32,
    pub count: u32,
    pub center: Vec3,
    /// From the camera.
    distance: f32,
    /// The entity and the part of the first, which settle a tie the same way wherever it is listed.
    place: (u64, u32),
}

impl Run {
    pub fn has(&self, features: u32) -> bool {
        self.drawing.variant.has(features)
    }

    /// Grows by the run that follows it, if that is drawn alike.
    pub fn takes_in(&mut self, next: &Self) -> bool {
        let fits = self.first + self.count == next.first && self.drawing == next.drawing;
        self.count += if fits { next.count } else { 0 };
        fits
    }

    /// By drawing, and then from near to far.
    pub fn order(&self, other: &Self) -> Ordering {
        let by_distance = || self.distance.total_cmp(&other.distance).then(self.place.cmp(&other.place));
        self.drawing.cmp(&other.drawing).then_with(by_distance)
    }
}

#[derive(Clone, Copy)]
pub struct Region {
    pub frustum: Frustum,
    /// Only what casts is wanted.
    pub is_shadow: bool,
    /// Of a lamp: how far it shines, and its own entity, which casts no shadow from it.
    pub reach: Option<Ball>,
    pub owner: Option<u64>,
}

impl Region {
    pub fn seen_from(view: &View) -> Self {
        Self { frustum: view.frustum, is_shadow: false, reach: None, owner: None }
    }

    pub fn touches(&self, bounds: &Bounds) -> bool {
        self.reach.is_none_or(|ball| bounds.distance_to(ball.center) <= ball.radius) && self.frustum.touches(bounds)
    }

    pub fn encloses(&self, bounds: &Bounds) -> bool {
        let farthest = |from: Vec3| ((bounds.center() - from).abs() + bounds.half_extents()).length();
        self.reach.is_none_or(|ball| farthest(ball.center) <= ball.radius) && self.frustum.encloses(bounds)
    }

    pub fn wants(&self, item: &Item) -> bool {
        (item.casts_shadows || !self.is_shadow) && self.owner != Some(item.entity) && self.touches(&item.bounds)
    }
}

/// Chooses LODs. The camera's own view decides them for mirrors and shadows too.
#[derive(Clone, Copy)]
pub struct Detail<'a> {
    assets: &'a Assets,
    pub camera: Camera,
    /// The height of a pixel at the eye, and what each metre of distance adds to it.
    pixel: [f32; 2],
    /// In pixels.
    lod_error: f32,
}

impl<'a> Detail<'a> {
    pub fn new(assets: &'a Assets, View { camera, size, .. }: &View, lod_error: f32) -> Self {
        let [at_eye, ahead] = [0.0, 1.0].map(|depth| 2.0 * camera.half_view(1.0, depth).y / size[1] as f32);
        Self { assets, camera: *camera, pixel: [at_eye, ahead - at_eye], lod_error }
    }

    pub fn lod(&self, drawing: &Drawing, distance: f32, magnification: f32) -> usize {
        let allowed_error = self.lod_error * (self.pixel[0] + self.pixel[1] * distance);
        // A displacement needs the vertices that look idle at rest.
        let is_enough = |error: f32| error * magnification < allowed_error && !drawing.variant.has(feature::DISPLACED);
        self.assets.mesh(drawing.mesh).layout.lods.iter().rposition(|lod| is_enough(lod.error)).unwrap_or(0)
    }

    /// `item` stands for all of the run, which has the LOD that the nearest and largest in it needs.
    pub fn run(&self, item: &Item, first: u32, count: u32) -> Run {
        let (lod, center) = (
            self.lod(&item.drawing, item.bounds.distance_to(self.camera.eye), item.magnification),
            item.bounds.center(),
        );
        let (distance, place) = (self.camera.distance_to(center), (item.entity, item.part));
        Run { drawing: Drawing { lod, ..item.drawing }, first, count, center, distance, place }
    }
}
