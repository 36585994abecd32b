//! Named actions and axes, and the keys, buttons and sticks that drive them.

use serde::{Deserialize, Serialize};

/// The names that the built-in systems read.
pub mod names {
    pub const MOVE_RIGHT: &str = "move_right";
    pub const MOVE_UP: &str = "move_up";
    pub const MOVE_FORWARD: &str = "move_forward";
    pub const TURN_RIGHT: &str = "turn_right";
    pub const TURN_UP: &str = "turn_up";
    pub const LOOK_RIGHT: &str = "look_right";
    pub const LOOK_UP: &str = "look_up";
    pub const BOOST: &str = "boost";
    pub const QUIT: &str = "quit";
    pub const JUMP: &str = "jump";
    pub const ZOOM: &str = "zoom";
    pub const PAUSE: &str = "pause";
    pub const MENU_RIGHT: &str = "menu_right";
    pub const MENU_UP: &str = "menu_up";
    pub const MENU_ACCEPT: &str = "menu_accept";
    pub const MENU_BACK: &str = "menu_back";
    pub const CLICK: &str = "click";
    /// From the window's bottom left, in pixels of the canvas. Both are 0 where there is no cursor.
    pub const CURSOR: [&str; 2] = ["cursor_x", "cursor_y"];
    /// The window's size in pixels of the canvas. Both are 0 if it is the canvas's own.
    pub const VIEW: [&str; 2] = ["view_width", "view_height"];
    /// Before the name of a key or button, it is an input that says that this has just been pressed.
    pub const PRESSED: &str = "pressed:";
}

/// Keys by their place on a US keyboard, named after the W3C's `KeyboardEvent.code` values.
pub const KEYS: &str = "a b c d e f g h i j k l m n o p q r s t u v w x y z 0 1 2 3 4 5 6 7 8 9 \
    space enter escape tab backspace caps_lock arrow_left arrow_right arrow_up arrow_down \
    shift_left shift_right control_left control_right alt_left alt_right \
    insert delete home end page_up page_down \
    backquote minus equal bracket_left bracket_right backslash semicolon quote comma period slash \
    f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 \
    numpad0 numpad1 numpad2 numpad3 numpad4 numpad5 numpad6 numpad7 numpad8 numpad9 \
    numpad_add numpad_subtract numpad_multiply numpad_divide numpad_decimal numpad_enter";
pub const MOUSE_BUTTONS: &str = "mouse_left mouse_right mouse_middle mouse_back mouse_forward";
/// These report how far they moved during a tick, where all others report a position.
pub const MOUSE_MOTIONS: &str = "mouse_x mouse_y drag_x drag_y wheel";
pub const PAD_BUTTONS: &str = "pad_south pad_east pad_west pad_north pad_up pad_down pad_left pad_right \
    pad_left_bumper pad_right_bumper pad_left_stick pad_right_stick pad_select pad_start";
pub const PAD_AXES: &str = "pad_left_x pad_left_y pad_right_x pad_right_y pad_left_trigger pad_right_trigger";

/// Every name that a binding can use.
pub fn sources() -> impl Iterator<Item = &'static str> + Clone {
    [KEYS, MOUSE_BUTTONS, MOUSE_MOTIONS, PAD_BUTTONS, PAD_AXES].into_iter().flat_map(str::split_whitespace)
}

/// Splits `-a` or `+d` into its sign and its source.
pub fn signed(source: &str) -> (f32, &str) {
    match source.strip_prefix('-') {
        Some(name) => (-1.0, name),
        None => (1.0, source.strip_prefix('+').unwrap_or(source)),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub name: String,
    /// An axis adds its sources up; an action is 1 while any of them is down, and else 0.
    pub is_axis: bool,
    /// Each may start with `-`, which reverses it.
    pub sources: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Bindings(pub Vec<Binding>);

fn binding((name, is_axis, sources): (&str, bool, &str)) -> Binding {
    Binding { name: name.to_owned(), is_axis, sources: sources.split_whitespace().map(str::to_owned).collect() }
}

impl Default for Bindings {
    fn default() -> Self {
        let built_in = [
            (names::MOVE_RIGHT, true, "d -a pad_left_x"),
            (names::MOVE_UP, true, "e space -q pad_south pad_right_trigger -pad_left_trigger"),
            (names::MOVE_FORWARD, true, "w -s pad_left_y"),
            (names::TURN_RIGHT, true, "arrow_right -arrow_left pad_right_x"),
            (names::TURN_UP, true, "arrow_up -arrow_down pad_right_y"),
            (names::LOOK_RIGHT, true, "drag_x"),
            (names::LOOK_UP, true, "drag_y"),
            (names::BOOST, false, "shift_left shift_right pad_left_stick"),
            (names::QUIT, false, "escape"),
        ];
        Self(built_in.map(binding).into())
    }
}

impl Bindings {
    /// The built-in ones of a stage with scripts, menus or controllers. If a menu opens on `pause`, Esc does that.
    pub fn for_games(has_pause_menu: bool) -> Self {
        let mut bindings = Self::default();
        let more = [
            (names::JUMP, false, "space pad_south"),
            (names::ZOOM, true, "wheel"),
            (names::PAUSE, false, if has_pause_menu { "escape p pad_start" } else { "p pad_start" }),
            (names::QUIT, false, if has_pause_menu { "" } else { "escape" }),
            (names::MENU_RIGHT, true, "arrow_right -arrow_left d -a pad_right -pad_left pad_left_x"),
            (names::MENU_UP, true, "arrow_up -arrow_down w -s pad_up -pad_down pad_left_y"),
            (names::MENU_ACCEPT, false, "enter numpad_enter space pad_south"),
            (names::MENU_BACK, false, "backspace pad_east"),
            (names::CLICK, false, "mouse_left"),
        ];
        let from_window = names::CURSOR.into_iter().chain(names::VIEW).map(|name| (name, true, ""));
        more.into_iter().chain(from_window).for_each(|each| bindings.bind(binding(each)));
        bindings
    }

    pub fn get(&self, name: &str) -> Option<&Binding> {
        self.0.iter().find(|binding| binding.name == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|binding| binding.name.as_str())
    }

    /// Adds a binding, in place of any of the same name.
    pub fn bind(&mut self, binding: Binding) {
        match self.0.iter_mut().find(|each| each.name == binding.name) {
            Some(earlier) => *earlier = binding,
            None => self.0.push(binding),
        }
    }
}
