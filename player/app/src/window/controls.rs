//! Keys, mouse and gamepads, gathered through the stage's bindings into one input for each tick.

use bloss_bundle::input::{self, Bindings, names};
use bloss_sim::Input;
use std::collections::{BTreeMap, HashMap, HashSet};
use winit::event::{MouseButton, MouseScrollDelta};
use winit::keyboard::KeyCode;

pub const CONTROLS: &str = "In the window, unless the scene's <input> says otherwise: WASD moves, E or Space rises, Q sinks, Shift is faster, dragging or the arrow keys look, and Esc quits. A gamepad's sticks and triggers move and look. F1 to F6 show statistics, colliders, wireframes, normals, shadow cascades and LODs.";

/// How far a stick or trigger must go to hold an action.
const PRESS_POINT: f32 = 0.5;
/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 40.0;
const STICKS: [[&str; 2]; 2] = [["pad_left_x", "pad_left_y"], ["pad_right_x", "pad_right_y"]];

/// winit's names are the W3C's, so `KeyA` is `a` and `ShiftLeft` is `shift_left`.
pub fn key_name(key: KeyCode) -> Option<&'static str> {
    let code = format!("{key:?}");
    let code = code.trim_start_matches("Key").trim_start_matches("Digit");
    input::KEYS.split_whitespace().find(|name| name.replace('_', "").eq_ignore_ascii_case(code))
}

pub fn mouse_button_name(button: MouseButton) -> Option<&'static str> {
    match button {
        MouseButton::Left => Some("mouse_left"),
        MouseButton::Right => Some("mouse_right"),
        MouseButton::Middle => Some("mouse_middle"),
        MouseButton::Back => Some("mouse_back"),
        MouseButton::Forward => Some("mouse_forward"),
        MouseButton::Other(_) => None,
    }
}

pub fn notches(delta: MouseScrollDelta) -> f32 {
    match delta {
        MouseScrollDelta::LineDelta(_, notches) => notches,
        MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
    }
}

#[derive(Default)]
pub struct Controls {
    bindings: Bindings,
    dead_zone: f32,
    held: HashSet<&'static str>,
    /// Pressed since the last tick, so that a tap between two ticks still counts.
    tapped: HashSet<&'static str>,
    /// Actions whose key was down before they existed, until that is let go.
    muted: Vec<String>,
    /// Movement of the mouse that no tick has taken yet.
    moved: HashMap<&'static str, f32>,
    /// The raw position of each part of each gamepad.
    pads: BTreeMap<usize, HashMap<&'static str, f32>>,
    /// The values of `names::CURSOR` and `names::VIEW`.
    pub cursor_and_view: [[f32; 2]; 2],
    /// All movement of a captured mouse counts as a drag.
    pub is_captured: bool,
    /// The game wants to be told which key is pressed, whatever it is bound to.
    pub is_listening: bool,
}

impl Controls {
    /// What is held stays held, but does not press a new action: the click that starts a stage must not fire in it.
    pub fn rebind(&mut self, bindings: Bindings, dead_zone: f32) {
        let mut muted = std::mem::take(&mut self.muted);
        let new = bindings.0.iter().filter(|binding| !binding.is_axis && self.bindings.get(&binding.name).is_none());
        muted.extend(new.map(|binding| binding.name.clone()));
        (self.bindings, self.dead_zone) = (bindings, dead_zone);
        muted.retain(|name| self.peek(1).is_held(name));
        self.muted = muted;
    }

    pub fn is_bound(&self, source: &str) -> bool {
        self.bindings.0.iter().flat_map(|binding| &binding.sources).any(|each| input::signed(each).1 == source)
    }

    /// A key or a mouse button.
    pub fn button(&mut self, source: &'static str, is_pressed: bool) {
        if is_pressed {
            self.held.insert(source);
            self.tapped.insert(source);
        } else {
            self.held.remove(source);
        }
    }

    /// Keys that are let go in another window would stay down here.
    pub fn release_buttons(&mut self) {
        self.held.clear();
    }

    pub fn mouse_moved(&mut self, right: f32, up: f32) {
        let is_dragging = input::MOUSE_BUTTONS.split_whitespace().any(|button| self.held.contains(button));
        let motions = [("mouse_x", right), ("mouse_y", up), ("drag_x", right), ("drag_y", up)];
        for &(source, pixels) in &motions[..if is_dragging || self.is_captured { 4 } else { 2 }] {
            *self.moved.entry(source).or_default() += pixels;
        }
    }

    pub fn wheel_turned(&mut self, notches: f32) {
        *self.moved.entry("wheel").or_default() += notches;
    }

    pub fn pad_moved(&mut self, pad: usize, source: &'static str, position: f32) {
        self.pads.entry(pad).or_default().insert(source, position);
        if position >= PRESS_POINT && input::PAD_BUTTONS.split_whitespace().any(|button| button == source) {
            self.tapped.insert(source);
        }
    }

    pub fn pad_unplugged(&mut self, pad: usize) {
        self.pads.remove(&pad);
    }

    /// From -1 to 1. Of several gamepads, the one that is pushed furthest counts.
    fn position(&self, source: &str) -> f32 {
        if self.held.contains(source) || self.tapped.contains(source) {
            return 1.0;
        }
        let past_dead_zone = |pad: &HashMap<&str, f32>| {
            let raw = |source: &str| pad.get(source).copied().unwrap_or(0.0);
            // A stick's dead zone is round, so that it does not snap to its axes.
            let stick = STICKS.iter().find(|stick| stick.contains(&source));
            let reach = stick.map_or(raw(source).abs(), |[x, y]| raw(x).hypot(raw(y)));
            let rescaled = (reach.min(1.0) - self.dead_zone) / (1.0 - self.dead_zone);
            if rescaled > 0.0 { raw(source) / reach * rescaled } else { 0.0 }
        };
        self.pads.values().map(past_dead_zone).max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
    }

    /// The input for the next of `ticks_left` ticks, which share the mouse's movement evenly.
    pub fn next_input(&mut self, ticks_left: u32) -> Input {
        let input = self.peek(ticks_left);
        self.moved.values_mut().for_each(|left| *left -= *left / ticks_left as f32);
        self.tapped.clear();
        input
    }

    /// [`next_input`](Self::next_input), without using it up.
    pub fn peek(&self, ticks_left: u32) -> Input {
        let mut input = Input::default();
        for binding in self.bindings.0.iter().filter(|binding| !self.muted.contains(&binding.name)) {
            let sources = binding.sources.iter().map(|source| input::signed(source));
            let mut positions = sources.clone().map(|(sign, source)| sign * self.position(source));
            let mut motions = sources.filter_map(|(sign, source)| Some(sign * self.moved.get(source)?));
            let value = if binding.is_axis {
                // Rounding keeps replays short enough to read.
                let sum = positions.sum::<f32>().clamp(-1.0, 1.0) + motions.sum::<f32>() / ticks_left as f32;
                (sum * 1000.0).round() / 1000.0
            } else {
                f32::from(positions.any(|position| position >= PRESS_POINT) || motions.any(|motion| motion > 0.0))
            };
            input.set(&binding.name, value);
        }
        let of_window = [names::CURSOR, names::VIEW].into_iter().flatten().zip(self.cursor_and_view.as_flattened());
        of_window
            .filter(|(name, _)| self.bindings.get(name).is_some())
            .for_each(|(name, &value)| input.set(name, value));
        for source in self.tapped.iter().filter(|_| self.is_listening) {
            input.set(&format!("{}{source}", names::PRESSED), 1.0);
        }
        input
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn controls() -> Controls {
        Controls { dead_zone: 0.2, ..Controls::default() }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn every_key_that_a_scene_can_name_is_on_the_keyboard() {
        use winit::keyboard::PhysicalKey;
        use winit::platform::scancode::PhysicalKeyExtScancode;
        let name = |code| match PhysicalKey::from_scancode(code) {
            PhysicalKey::Code(key) => key_name(key),
            PhysicalKey::Unidentified(_) => None,
        };
        let reached: HashSet<&str> = (0..256).filter_map(name).collect();
        assert_eq!(reached, input::KEYS.split_whitespace().collect());
    }

    #[test]
    fn a_tap_between_ticks_counts_once_and_opposite_keys_cancel() {
        let mut controls = controls();
        [("w", true), ("w", false), ("a", true), ("d", true)]
            .into_iter()
            .for_each(|(key, down)| controls.button(key, down));
        assert_eq!(controls.next_input(1), Input::default().with("move_forward", 1.0));
        assert_eq!(controls.next_input(1), Input::default());
    }

    #[test]
    fn a_key_that_is_down_does_not_press_an_action_that_a_new_stage_brings() {
        let (mut controls, mut bindings) = (controls(), Bindings::default());
        bindings.0.push(input::Binding { name: "fire".into(), is_axis: false, sources: vec!["shift_left".into()] });
        let seen = [true, true, false, true].map(|is_down| {
            controls.button("shift_left", is_down);
            controls.rebind(bindings.clone(), 0.2);
            let input = controls.next_input(1);
            ["boost", "fire"].map(|action| input.is_held(action))
        });
        assert_eq!(seen, [[true, false], [true, false], [false, false], [true, true]]);
    }

    #[test]
    fn only_a_drag_looks_and_the_ticks_of_a_frame_share_it() {
        let mut controls = controls();
        controls.mouse_moved(500.0, 0.0);
        controls.button("mouse_right", true);
        controls.mouse_moved(30.0, 0.0);
        assert_eq!([3, 2, 1, 1].map(|left| controls.next_input(left).value("look_right")), [10.0, 10.0, 10.0, 0.0]);
    }

    #[test]
    fn a_stick_has_a_round_dead_zone_and_keeps_its_direction_beyond_it() {
        let mut controls = controls();
        for ([x, y], expected) in
            [([0.12, -0.15], [0.0, 0.0]), ([0.36, -0.48], [0.3, -0.4]), ([-1.0, 0.0], [-1.0, 0.0])]
        {
            controls.pad_moved(0, "pad_left_x", x);
            controls.pad_moved(0, "pad_left_y", y);
            controls.pad_moved(1, "pad_left_x", 0.1);
            let input = controls.next_input(1);
            assert_eq!(["move_right", "move_forward"].map(|axis| input.value(axis)), expected);
        }
        controls.pad_unplugged(0);
        assert!(controls.next_input(1).is_empty());
    }
}
