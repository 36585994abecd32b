//! Menus, their buttons, and plain rectangles on the canvas.

use super::Anchor;
use crate::schema::EntityName;
use crate::{choice, declare};

choice! {
    /// What a button can do with no script.
    Deed #[non_exhaustive] { Close = "close", Restart = "restart", Quit = "quit" }
}

declare! {
    /// Shows the entities that are nested in it only while it is [open](menus.md).
    Component "menu" as Menu #[non_exhaustive] {
        /// Whether it shows.
        open: bool = false;
        /// An action that opens and closes it, such as the built-in `pause`.
        toggle: Option<String> = None;
        /// Freezes the game while it is open.
        pauses: bool = true;
    };

    /// Puts the entity's `text` on a [button](menus.md#buttons), which the mouse, keys and gamepads can press.
    Component "button" as Button #[non_exhaustive] {
        /// `close` shuts its menu, and `restart` starts the stage again, with the `game` table that it began with.
        does: Option<Deed> = None;
        /// A stage to change to.
        stage: Option<String> = None;
        /// An entity whose `menu` it opens.
        opens: Option<EntityName> = None;
        /// In pixels of the `<canvas>`.
        size: [f32; 2] = [320.0, 56.0] => .positive();
        /// As the display shows it.
        color: [f32; 3] = [0.16, 0.18, 0.24] => .between(0, 1).uniform().display_color();
        /// While it has the focus.
        focus_color: [f32; 3] = [0.2, 0.42, 0.85] => .between(0, 1).uniform().display_color();
        /// Opacity.
        alpha: f32 = 1.0 => .between(0, 1);
        /// Otherwise it is faint, and takes no focus.
        enabled: bool = true;
    }
    .positional("does")
    .needs(&["text"]);

    /// Draws a rectangle on the `<canvas>`, at the transform's x and y, under text.
    Component "panel" as Panel #[non_exhaustive] {
        /// In pixels of the canvas, which the transform's scale multiplies. Without it, it fills the window.
        size: Option<[f32; 2]> = None => .non_negative().uniform();
        /// As the display shows it.
        color: [f32; 3] = [0.0; 3] => .between(0, 1).uniform().display_color();
        /// Opacity.
        alpha: f32 = 1.0 => .between(0, 1);
        /// The place in the window that its position starts from, and the point of it that stands there.
        anchor: Anchor = Anchor::BottomLeft;
        /// It covers the panels and overlay sprites of lower layers.
        layer: f32 = 0.0;
    }
    .positional("size color alpha");
}
