//! Hands the keys, the mouse and the gamepads to a game that plays in the viewport.

use crate::desk::Desk;
use bloss_player::parts::{Gamepads, Pointer, key_name, mouse_button_name, notches};
use glam::Vec2;
use winit::event::WindowEvent;
use winit::keyboard::PhysicalKey;
use winit::window::Window;

#[derive(Default)]
pub struct GameInput {
    pointer: Pointer,
    /// In pixels of the window.
    cursor: Option<Vec2>,
    /// Opened with the first play.
    gamepads: Option<Gamepads>,
    pub is_captured: bool,
}

impl GameInput {
    pub fn take_event(&mut self, desk: &mut Desk, event: &WindowEvent) {
        match event {
            WindowEvent::CursorMoved { position, .. } => self.cursor = Some(<[f32; 2]>::from(*position).into()),
            WindowEvent::CursorLeft { .. } => self.cursor = None,
            WindowEvent::Focused(is_focused) => self.pointer.is_unfocused = !is_focused,
            _ => {}
        }
        let is_wanted = desk.gives_input_to_game() && !self.pointer.is_unfocused;
        let Some(controls) = desk.editor.preview.play.as_mut().map(|play| &mut play.controls) else { return };
        match event {
            _ if !is_wanted => controls.release_buttons(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                let PhysicalKey::Code(key) = event.physical_key else { return };
                key_name(key).into_iter().for_each(|source| controls.button(source, event.state.is_pressed()));
            }
            WindowEvent::MouseInput { state, button, .. } => {
                self.pointer.left_at.take_if(|_| state.is_pressed());
                mouse_button_name(*button).into_iter().for_each(|source| controls.button(source, state.is_pressed()));
            }
            WindowEvent::MouseWheel { delta, .. } if self.is_captured || self.pointer.place.is_some() => {
                controls.wheel_turned(notches(*delta))
            }
            _ => {}
        }
    }

    pub fn take_motion(&mut self, desk: &mut Desk, window: &Window, (right, down): (f64, f64)) {
        let is_wanted = desk.gives_input_to_game() && !self.pointer.is_echo(window, (right, down));
        if let Some(play) = desk.editor.preview.play.as_mut().filter(|_| is_wanted) {
            play.controls.mouse_moved(right as f32, -down as f32);
        }
    }

    /// Call it before each frame.
    pub fn follow_game(&mut self, desk: &mut Desk, window: &Window, pixels_per_point: f32) {
        let (is_wanted, preview) = (desk.gives_input_to_game(), &mut desk.editor.preview);
        self.is_captured =
            self.pointer.capture(window, is_wanted && preview.simulation().is_some_and(|game| game.wants_mouse()));
        let canvas = preview.simulation().map(|game| game.configs().config());
        let Some(((play, canvas), sight)) = preview.play.as_mut().zip(canvas).zip(desk.viewport.sight) else { return };
        let view = sight.rect * pixels_per_point;
        let inside = self.cursor.filter(|cursor| view.contains(cursor.to_array().into()));
        self.pointer.place = inside.map(|cursor| cursor - Vec2::new(view.left(), view.top()));
        play.controls.is_captured = self.is_captured;
        play.controls.cursor_and_view = self.pointer.on_canvas((view.width() as u32, view.height() as u32), &canvas);
        self.gamepads.get_or_insert_with(Gamepads::open).poll(&mut play.controls);
    }
}
