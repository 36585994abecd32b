//! The editor's own camera, and how the mouse and the keys steer it.

use bloss_bundle::Bounds;
use bloss_bundle::orientation::Look;
use bloss_sim::Viewpoint;
use egui::{Key, PointerButton, Response, Ui};
use glam::{Vec2, Vec3};
use std::time::Instant;

const DEGREES_PER_POINT: f32 = 0.3;
const ZOOM_PER_POINT: f32 = 0.003;
const DISTANCES: std::ops::RangeInclusive<f32> = 1e-3..=1e6;
const FLYING_KEYS: [(Key, Vec3); 6] = [
    (Key::W, Vec3::Z),
    (Key::S, Vec3::NEG_Z),
    (Key::A, Vec3::NEG_X),
    (Key::D, Vec3::X),
    (Key::E, Vec3::Y),
    (Key::Q, Vec3::NEG_Y),
];

/// It looks at a point from a distance, and turns about that point.
#[derive(Clone, Copy)]
pub struct Eye {
    pub target: Vec3,
    pub look: Look,
    pub distance: f32,
    pub is_orthographic: bool,
    fov: f32,
    /// When it last moved in flight.
    flown: Option<Instant>,
}

impl Eye {
    /// Where a camera stands, with what it looks at `distance` away.
    pub fn at(view: &Viewpoint, distance: f32) -> Self {
        let fov = view.fov.clamp(30.0, 70.0);
        let target = view.eye + view.forward * distance;
        let distance = view.height.map_or(distance, |height| height / 2.0 / (fov.to_radians() / 2.0).tan());
        Self {
            target,
            look: Look::along(view.forward),
            distance,
            is_orthographic: view.height.is_some(),
            fov,
            flown: None,
        }
    }

    /// Right, up and forward.
    fn axes(&self) -> [Vec3; 3] {
        [Vec3::NEG_X, Vec3::Y, Vec3::Z].map(|axis| self.look.rotation() * axis)
    }

    /// Of the view, at the target.
    fn height(&self) -> f32 {
        2.0 * self.distance * (self.fov.to_radians() / 2.0).tan()
    }

    /// Fog follows the far plane, so that is the game's for as long as it can be.
    pub fn viewpoint(&self, game: &Viewpoint) -> Viewpoint {
        let [_, up, forward] = self.axes();
        // Without perspective, coming closer must not cut into things.
        let back = if self.is_orthographic { self.distance * 2.0 + 20.0 } else { self.distance };
        let mut view = Viewpoint::new(self.target - forward * back, forward, up);
        (view.near, view.far) = (game.near.min(self.distance / 50.0), game.far.max(back * 3.0));
        (view.fov, view.height) = (self.fov, self.is_orthographic.then(|| self.height()));
        view
    }

    pub fn frame(&mut self, bounds: Bounds, aspect: f32) {
        let radius = Some(bounds.half_extents().length()).filter(|radius| radius.is_normal()).unwrap_or(1.5);
        let distance = 1.25 * radius / (self.fov.to_radians() / 2.0).sin() / aspect.min(1.0);
        (self.target, self.distance) = (bounds.center(), distance.clamp(*DISTANCES.start(), *DISTANCES.end()));
    }

    fn turn(&mut self, by: Vec2) {
        let Look { pitch, yaw } = self.look;
        self.look =
            Look { pitch: (pitch - by.y * DEGREES_PER_POINT).clamp(-90.0, 90.0), yaw: yaw + by.x * DEGREES_PER_POINT };
    }

    fn fly(&mut self, ui: &Ui, turn: Vec2) {
        let place = self.target - self.axes()[2] * self.distance;
        self.turn(turn);
        let seconds = self.flown.replace(Instant::now()).map_or(0.0, |last| last.elapsed().as_secs_f32().min(0.25));
        let (way, is_fast) = ui.input(|input| {
            let held = FLYING_KEYS.iter().filter(|(key, _)| input.key_down(*key));
            (held.map(|(_, way)| *way).sum::<Vec3>(), input.modifiers.shift)
        });
        let ([right, _, forward], speed) = (self.axes(), self.distance * if is_fast { 2.4 } else { 0.6 });
        let moved = (right * way.x + Vec3::Y * way.y + forward * way.z) * speed * seconds;
        self.target = place + moved + forward * self.distance;
        if way == Vec3::ZERO { self.flown = None } else { ui.ctx().request_repaint() }
    }

    /// Returns whether the user steers it.
    pub fn steer(&mut self, ui: &Ui, view: &Response) -> bool {
        let (modifiers, scroll, pinch) =
            ui.input(|input| (input.modifiers, input.smooth_scroll_delta(), input.zoom_delta()));
        let (drag, [right, up, _]) = (Vec2::new(view.drag_delta().x, view.drag_delta().y), self.axes());
        let orbits = view.dragged_by(PointerButton::Middle) || modifiers.alt && view.dragged_by(PointerButton::Primary);
        let flies = view.is_pointer_button_down_on() && ui.input(|input| input.pointer.secondary_down());
        let zoom = if view.hovered() { (-scroll.y * ZOOM_PER_POINT).exp() / pinch } else { 1.0 };
        match orbits {
            true if modifiers.shift => {
                self.target += (up * drag.y - right * drag.x) * self.height() / view.rect.height()
            }
            true => self.turn(drag),
            false if flies => self.fly(ui, drag),
            false => self.flown = None,
        }
        self.distance = (self.distance * zoom).clamp(*DISTANCES.start(), *DISTANCES.end());
        orbits || flies || zoom != 1.0
    }
}
