//! Between points of the world and points of the window.

use bloss_sim::Viewpoint;
use egui::{Pos2, Rect, vec2};
use glam::Vec3;

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

impl Ray {
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }
}

#[derive(Clone, Copy)]
pub struct Sight {
    pub view: Viewpoint,
    pub rect: Rect,
}

impl Sight {
    pub fn right(&self) -> Vec3 {
        self.view.forward.cross(self.view.up)
    }

    pub fn depth_of(&self, point: Vec3) -> f32 {
        (point - self.view.eye).dot(self.view.forward)
    }

    /// Whether it is far enough ahead for a symbol. The camera that is looked through is not.
    pub fn is_well_ahead(&self, point: Vec3) -> bool {
        self.depth_of(point) > self.view.near * 4.0
    }

    /// How many metres a point of the window spans at a depth.
    pub fn grain(&self, depth: f32) -> f32 {
        self.view.height.unwrap_or(2.0 * depth * (self.view.fov.to_radians() / 2.0).tan()) / self.rect.height()
    }

    pub fn grain_at(&self, point: Vec3) -> f32 {
        self.grain(self.depth_of(point).max(self.view.near))
    }

    /// `None` behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let (offset, depth) = (point - self.view.eye, self.depth_of(point));
        let across = vec2(offset.dot(self.right()), -offset.dot(self.view.up));
        (depth > self.view.near).then(|| self.rect.center() + across / self.grain(depth))
    }

    pub fn ray(&self, point: Pos2) -> Ray {
        let (Viewpoint { eye, forward, up, height, .. }, offset) =
            (self.view, (point - self.rect.center()) * self.grain(1.0));
        let across = self.right() * offset.x - up * offset.y;
        match height {
            Some(_) => Ray { origin: eye + across, direction: forward },
            None => Ray { origin: eye, direction: (forward + across).normalize() },
        }
    }
}
