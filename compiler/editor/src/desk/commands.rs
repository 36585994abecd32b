//! All that a menu, a button or a key can ask for.

use super::Desk;
use super::dock::Pane;
use crate::document::Way;
use crate::edits::Edit;
use crate::scene::Owner;
use crate::viewport::{self, Tool};
use bloss_bundle::orientation::Look;
use egui::{Key, KeyboardShortcut, Modifiers};
use lucide_icons::Icon;

macro_rules! commands {
    ($($name:ident $label:literal $icon:ident $($modifiers:ident $key:ident),*;)+) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Command { $($name),+ }

        impl Command {
            pub const ALL: &[Self] = &[$(Self::$name),+];

            pub fn label(self) -> &'static str {
                match self { $(Self::$name => $label),+ }
            }

            pub fn icon(self) -> Icon {
                match self { $(Self::$name => Icon::$icon),+ }
            }

            pub fn shortcuts(self) -> &'static [KeyboardShortcut] {
                match self { $(Self::$name => const { &[$(KeyboardShortcut::new($modifiers, Key::$key)),*] }),+ }
            }
        }
    };
}

/// What the keyboard calls the modifier of shortcuts.
pub const COMMAND_KEY: &str = if cfg!(target_os = "macos") { "Cmd" } else { "Ctrl" };

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

// A shortcut with Shift must come before the same one without.
commands! {
    Save "Save" Save CTRL S;
    Quit "Quit" X CTRL Q;
    Redo "Redo" Redo2 CTRL_SHIFT Z, CTRL Y;
    Undo "Undo" Undo2 CTRL Z;
    Find "Find an entity" Search CTRL F;
    Duplicate "Duplicate" Copy CTRL D;
    Rename "Rename" Pencil PLAIN F2;
    Delete "Delete" Trash2 PLAIN Delete, CTRL Backspace;
    Unnest "Move to the top level" ArrowUp;
    Drop "Drop to the surface" ArrowDown PLAIN End;
    Deselect "Select nothing" SquareDashed PLAIN Escape;
    ShowText "Show in the text" Code PLAIN T;
    Play "Play" Play PLAIN F5;
    Pause "Pause" Pause PLAIN F6;
    Step "Step one tick" StepForward PLAIN F7;
    Stop "Stop" Square PLAIN F8;
    Move "Move" Move PLAIN W;
    Rotate "Rotate" RotateCw PLAIN E;
    Scale "Scale" Scaling PLAIN R;
    Local "Along the entity's own axes" Axis3d PLAIN X;
    Snap "Snap" Magnet PLAIN N;
    Frame "Frame the selection" Focus PLAIN F;
    Front "From the front" Box PLAIN Num1;
    Side "From the right" Box PLAIN Num3;
    Top "From above" Box PLAIN Num7;
    Orthographic "Orthographic" Square PLAIN Num5;
    PlaceCamera "Put the camera here" Video PLAIN C;
    Camera "Through the game's camera" Video PLAIN Num0;
    Grid "Grid" Grid3x3 PLAIN G;
}

impl Command {
    /// Whether its key works while the game has the keyboard.
    pub fn is_transport(self) -> bool {
        matches!(self, Self::Play | Self::Pause | Self::Step | Self::Stop)
    }

    /// Whether its key works while a text is typed.
    pub fn is_global(self) -> bool {
        self.is_transport() || matches!(self, Self::Save | Self::Quit | Self::Find)
    }
}

impl Desk {
    fn selected_entities(&self) -> Vec<Owner> {
        let session = &self.editor.session;
        session.selection.iter().filter(|owner| session.scene.find(owner).is_some()).cloned().collect()
    }

    pub fn can(&self, command: Command) -> bool {
        let (editor, selection) = (&self.editor, &self.editor.session.selection);
        let has_entity = selection.iter().any(|owner| editor.session.scene.find(owner).is_some());
        match command {
            Command::Undo => editor.step_label(Way::Back).is_some(),
            Command::Redo => editor.step_label(Way::Forward).is_some(),
            Command::Duplicate | Command::Rename | Command::Delete | Command::Unnest => {
                has_entity && !editor.preview.is_playing()
            }
            Command::Drop => has_entity,
            Command::PlaceCamera => !self.viewport.is_through_camera,
            Command::Deselect | Command::ShowText => !selection.is_empty(),
            Command::Pause | Command::Stop => editor.preview.is_playing() || editor.is_about_to_play,
            _ => true,
        }
    }

    /// Whether it is a choice that is made.
    pub fn is_on(&self, command: Command) -> bool {
        let (viewport, preview) = (&self.viewport, &self.editor.preview);
        match command {
            Command::Play => preview.is_running() || self.editor.is_about_to_play,
            Command::Pause => preview.is_playing() && !preview.is_running(),
            Command::Move => viewport.handles.tool == Tool::Move,
            Command::Rotate => viewport.handles.tool == Tool::Rotate,
            Command::Scale => viewport.handles.tool == Tool::Scale,
            Command::Local => viewport.handles.is_local,
            Command::Snap => viewport.handles.snaps,
            Command::Orthographic => viewport.is_orthographic(),
            Command::Camera => viewport.is_through_camera,
            Command::Grid => viewport.shows_grid,
            _ => false,
        }
    }

    pub(super) fn run(&mut self, command: Command) {
        let entities = self.selected_entities();
        let Self { editor, viewport, dock, tree, text, .. } = self;
        match command {
            Command::Save => _ = editor.save(),
            Command::Quit => self.ask_to_close(),
            Command::Undo => editor.travel(Way::Back),
            Command::Redo => editor.travel(Way::Forward),
            Command::Find => {
                dock.reveal(Pane::Entities);
                tree.wants_search = true;
            }
            Command::Duplicate => editor.perform(Edit::Duplicate(entities)),
            Command::Rename => {
                dock.reveal(Pane::Entities);
                tree.start_renaming(entities.last().cloned());
            }
            Command::Delete => editor.perform(Edit::Delete(entities)),
            Command::Unnest => viewport::reparent(editor, &entities, None),
            Command::Drop => viewport.drop_selection(editor),
            Command::Deselect => editor.select(Vec::new()),
            Command::ShowText => {
                dock.reveal(Pane::Text);
                text.follow_selection_again();
            }
            Command::Play | Command::Step => editor.play(command == Command::Step),
            Command::Pause => editor.pause(),
            Command::Stop => editor.stop(),
            Command::Move => viewport.handles.tool = Tool::Move,
            Command::Rotate => viewport.handles.tool = Tool::Rotate,
            Command::Scale => viewport.handles.tool = Tool::Scale,
            Command::Local => viewport.handles.is_local ^= true,
            Command::Snap => viewport.handles.snaps ^= true,
            Command::Frame => viewport.frame_selection(editor),
            Command::Front => viewport.look_from(Look { pitch: 0.0, yaw: -90.0 }),
            Command::Side => viewport.look_from(Look { pitch: 0.0, yaw: 180.0 }),
            Command::Top => viewport.look_from(Look { pitch: -90.0, yaw: -90.0 }),
            Command::Orthographic => viewport.switch_projection(),
            Command::Camera => viewport.is_through_camera ^= true,
            Command::PlaceCamera => viewport.place_camera(editor),
            Command::Grid => viewport.shows_grid ^= true,
        }
    }
}
