//! Keys and mouse, gathered into one input for each tick.

use bloss_sim::Input;
use std::collections::HashSet;
use winit::keyboard::KeyCode;

pub const CONTROLS: &str = "In the window: WASD moves, E or Space rises, Q sinks, Shift is faster, dragging or the arrow keys look, and Esc quits.";

/// How fast the arrow keys turn, in pixels of mouse movement per second.
const KEY_LOOK_SPEED: f32 = 600.0;

#[derive(Default)]
pub struct Controls {
    held: HashSet<KeyCode>,
    /// Pressed since the last tick, so that a tap between two ticks still counts.
    tapped: HashSet<KeyCode>,
    pub is_dragging: bool,
    dragged: [f32; 2],
}

impl Controls {
    pub fn key(&mut self, key: KeyCode, is_pressed: bool) {
        if is_pressed {
            self.held.insert(key);
            self.tapped.insert(key);
        } else {
            self.held.remove(&key);
        }
    }

    pub fn mouse_moved(&mut self, (right, down): (f64, f64)) {
        if self.is_dragging {
            self.dragged = [self.dragged[0] + right as f32, self.dragged[1] + down as f32];
        }
    }

    /// The input for the next of `ticks_left` ticks, which share the mouse's movement evenly.
    pub fn next_input(&mut self, timestep: f32, ticks_left: u32) -> Input {
        use KeyCode::*;
        let down = |keys: &[KeyCode]| keys.iter().any(|key| self.held.contains(key) || self.tapped.contains(key));
        let axis = |less: &[KeyCode], more: &[KeyCode]| f32::from(down(more)) - f32::from(down(less));
        let turned = [axis(&[ArrowLeft], &[ArrowRight]), axis(&[ArrowUp], &[ArrowDown])];
        let dragged = self.dragged.map(|pixels| pixels / ticks_left as f32);

        let mut input = Input::default();
        input.movement = [axis(&[KeyA], &[KeyD]), axis(&[KeyQ], &[KeyE, Space]), axis(&[KeyS], &[KeyW])];
        input.look = [0, 1].map(|axis| dragged[axis] + turned[axis] * KEY_LOOK_SPEED * timestep);
        input.boost = down(&[ShiftLeft, ShiftRight]);
        self.dragged = [0, 1].map(|axis| self.dragged[axis] - dragged[axis]);
        self.tapped.clear();
        input
    }
}
