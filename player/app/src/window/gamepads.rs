//! Gamepads, which may come and go while the window is open.

use super::controls::Controls;
use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::{Axis, Button, EventType, Gilrs, GilrsBuilder};

/// Holds `None` where the system offers no gamepads; the keyboard still plays.
pub struct Gamepads(Option<Gilrs>);

impl Gamepads {
    pub fn open() -> Self {
        // The default filters would add a dead zone of their own to the scene's.
        let builder = GilrsBuilder::new().with_default_filters(false).set_update_state(false);
        Self(builder.with_force_feedback(false).build().ok())
    }

    /// Passes on all that has happened since the last call.
    pub fn poll(&mut self, controls: &mut Controls) {
        let Some(gilrs) = &mut self.0 else { return };
        while let Some(event) = gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs) {
            // The filter releases a direction only if gilrs has seen it pressed.
            gilrs.update(&event);
            let moved = match event.event {
                EventType::ButtonChanged(button, position, _) => button_name(button).zip(Some(position)),
                EventType::AxisChanged(axis, position, _) => axis_name(axis).zip(Some(position)),
                EventType::Disconnected => {
                    controls.pad_unplugged(event.id.into());
                    None
                }
                _ => None,
            };
            if let Some((source, position)) = moved {
                controls.pad_moved(event.id.into(), source, position);
            }
        }
    }
}

fn button_name(button: Button) -> Option<&'static str> {
    Some(match button {
        Button::South => "pad_south",
        Button::East => "pad_east",
        Button::West => "pad_west",
        Button::North => "pad_north",
        Button::DPadUp => "pad_up",
        Button::DPadDown => "pad_down",
        Button::DPadLeft => "pad_left",
        Button::DPadRight => "pad_right",
        Button::LeftTrigger => "pad_left_bumper",
        Button::RightTrigger => "pad_right_bumper",
        Button::LeftTrigger2 => "pad_left_trigger",
        Button::RightTrigger2 => "pad_right_trigger",
        Button::LeftThumb => "pad_left_stick",
        Button::RightThumb => "pad_right_stick",
        Button::Select => "pad_select",
        Button::Start => "pad_start",
        _ => return None,
    })
}

fn axis_name(axis: Axis) -> Option<&'static str> {
    Some(match axis {
        Axis::LeftStickX => "pad_left_x",
        Axis::LeftStickY => "pad_left_y",
        Axis::RightStickX => "pad_right_x",
        Axis::RightStickY => "pad_right_y",
        _ => return None,
    })
}
