//! Where the mouse is on the canvas, and whether the game has captured it.

use bloss_bundle::configs::Canvas;
use glam::{UVec2, Vec2};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{CursorGrabMode, Window};

#[derive(Default)]
pub struct Pointer {
    /// In pixels, from the window's top left.
    pub place: Option<Vec2>,
    pub is_unfocused: bool,
    is_captured: bool,
    /// Where the capture left it. It counts for nothing there, or it would take the focus of a menu that opens.
    pub left_at: Option<Vec2>,
    /// The motion that is still to be reported a second time.
    echo: Option<(f64, f64)>,
}

impl Pointer {
    /// Returns whether it is captured now.
    pub fn capture(&mut self, window: &Window, is_wanted: bool) -> bool {
        let is_wanted = is_wanted && !self.is_unfocused;
        self.left_at = self.place.filter(|_| self.is_captured || self.place == self.left_at);
        if is_wanted != self.is_captured {
            // Each window system has only one of the two ways. A window that does not show yet is tried again.
            let modes: &[_] =
                if is_wanted { &[CursorGrabMode::Locked, CursorGrabMode::Confined] } else { &[CursorGrabMode::None] };
            self.is_captured = modes.iter().any(|&mode| window.set_cursor_grab(mode).is_ok()) && is_wanted;
            window.set_cursor_visible(!self.is_captured);
        }
        self.is_captured
    }

    /// X11 reports each motion of a captured mouse twice: for the grab, and for the root window.
    pub fn is_echo(&mut self, window: &Window, motion: (f64, f64)) -> bool {
        let is_x11 = window.window_handle().is_ok_and(|handle| matches!(handle.as_raw(), RawWindowHandle::Xlib(_)));
        let is_echo = self.echo == Some(motion);
        self.echo = Some(motion).filter(|_| is_x11 && self.is_captured && !is_echo);
        is_echo
    }

    /// The cursor's place and the window's size, as inputs give them.
    pub fn on_canvas(&self, window: (u32, u32), canvas: &Canvas) -> [[f32; 2]; 2] {
        let (window, canvas) = (UVec2::from(window).as_vec2(), Vec2::new(canvas.width, canvas.height));
        let zoom = (window / canvas).min_element();
        let cursor = self
            .place
            .filter(|_| !self.is_captured && self.place != self.left_at)
            .map(|place| Vec2::new(place.x, window.y - place.y));
        let view = Some(window).filter(|window| (*window / zoom).round() != canvas.round());
        [cursor, view].map(|pixels| (pixels.unwrap_or_default() / zoom).round().into())
    }
}
