//! The menus and the tools above the panes.

use super::widgets::{lasting_menu, menu};
use super::{COMMAND_KEY, Command, Desk, theme};
use crate::document::Way;
use crate::edits::Edit;
use crate::panes::things_menu;
use bloss_bundle::switches::{DebugView, Effect};
use egui::{Align, Button, DragValue, Frame, Layout, Margin, Panel, RichText, Ui, UiBuilder, vec2};

const TOOL: f32 = 26.0;

fn keys(ui: &Ui, command: Command) -> String {
    command.shortcuts().first().map(|keys| ui.ctx().format_shortcut(keys)).unwrap_or_default()
}

/// As in "Ambient occlusion".
fn sentence(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..].replace('_', " ")
}

impl Command {
    pub fn menu_item(self, ui: &Ui, label: &str) -> Button<'static> {
        Button::new(format!("{}  {label}", self.icon().unicode())).shortcut_text(keys(ui, self))
    }
}

impl Desk {
    fn label(&self, command: Command) -> String {
        let step = match command {
            Command::Undo => self.editor.step_label(Way::Back),
            Command::Redo => self.editor.step_label(Way::Forward),
            _ => None,
        };
        step.map_or(command.label().to_owned(), |step| format!("{}: {step}", command.label()))
    }

    /// With a line between the groups.
    fn items(&mut self, ui: &mut Ui, groups: &[&[Command]]) {
        for (index, group) in groups.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            for &command in *group {
                let item = command.menu_item(ui, &self.label(command)).selected(self.is_on(command));
                if ui.add_enabled(self.can(command), item).clicked() {
                    self.order(command);
                }
            }
        }
    }

    fn tools(&mut self, ui: &mut Ui, commands: &[Command]) {
        for &command in commands {
            let is_on = self.is_on(command);
            let button = Button::new(RichText::new(command.icon().unicode()).size(14.0))
                .selected(is_on)
                .frame_when_inactive(is_on);
            let hint = format!("{}  ({})", self.label(command), keys(ui, command));
            if ui.add_enabled(self.can(command), button.min_size(vec2(TOOL, TOOL - 2.0))).on_hover_text(hint).clicked()
            {
                self.order(command);
            }
        }
    }

    fn show_switches(&mut self, ui: &mut Ui) {
        let viewport = &mut self.viewport;
        let mut shows_icons = !viewport.hides_icons;
        ui.checkbox(&mut shows_icons, "Icons");
        viewport.hides_icons = !shows_icons;
        ui.checkbox(&mut viewport.shows_equipment, "All lights and cameras");
        for &view in DebugView::ALL {
            let mut is_on = viewport.switches.shows(view);
            ui.checkbox(&mut is_on, sentence(view.word()));
            viewport.switches = viewport.switches.with_view(view, is_on);
        }
        ui.separator();
        for &effect in Effect::ALL {
            let mut is_on = viewport.switches.has(effect);
            ui.checkbox(&mut is_on, sentence(effect.word()));
            viewport.switches = viewport.switches.with_effect(effect, is_on);
        }
    }

    fn menus(&mut self, ui: &mut Ui) {
        use Command::*;
        let flat = |label| Button::new(label).frame_when_inactive(false);
        let mut list = |ui: &mut Ui, label, groups: &[&[Command]]| {
            egui::containers::menu::MenuButton::from_button(flat(label)).ui(ui, |ui| self.items(ui, groups));
        };
        list(ui, "File", &[&[Save], &[Quit]]);
        list(ui, "Edit", &[&[Undo, Redo], &[Duplicate, Rename, Delete], &[Drop, Unnest], &[Find, ShowText, Deselect]]);
        list(ui, "View", &[&[Frame], &[Front, Side, Top, Orthographic], &[Camera, PlaceCamera], &[Grid]]);
        lasting_menu(ui, flat("Show"), |ui| self.show_switches(ui));
        if let Some(thing) = menu(ui, flat("Add"), |ui| things_menu(ui, &self.editor)) {
            self.viewport.add(&mut self.editor, thing, None, None);
        }
    }

    fn stage_chooser(&mut self, ui: &mut Ui) {
        let scene = self.editor.scene();
        if scene.compilation.stages.len() < 2 {
            return;
        }
        ui.add_enabled_ui(!self.editor.preview.is_playing(), |ui| {
            egui::ComboBox::from_id_salt("stage").selected_text(scene.name()).height(500.0).show_ui(ui, |ui| {
                for stage in &scene.compilation.stages {
                    if ui.selectable_label(stage.name == scene.name(), &stage.name).clicked()
                        && stage.name != scene.name()
                    {
                        self.editor.settle();
                        self.editor.tweaks.clear();
                        self.editor.session.show_stage(&stage.name);
                        self.viewport.forget_eye();
                    }
                }
            })
        });
    }

    fn toolbar(&mut self, ui: &mut Ui) {
        let whole = ui.max_rect();
        self.menus(ui);
        ui.separator();
        self.tools(ui, &[Command::Move, Command::Rotate, Command::Scale]);
        ui.separator();
        self.tools(ui, &[Command::Local, Command::Snap]);
        let tool = self.viewport.handles.tool as usize;
        let step = DragValue::new(&mut self.viewport.handles.steps[tool])
            .range(0.001..=1000.0)
            .speed([0.01, 0.25, 0.005][tool]);
        let step = step
            .custom_formatter(|step, _| (step as f32).to_string())
            .suffix([" m", "°", " ×"][tool])
            .min_size(vec2(52.0, theme::ROW));
        ui.add(step)
            .on_hover_text(format!("The step of snapping. Holding {COMMAND_KEY} switches snapping for one drag."));
        ui.add_space((whole.center().x - 2.5 * (TOOL + 4.0) - ui.cursor().left()).max(8.0));
        self.tools(ui, &[Command::Play, Command::Pause, Command::Step, Command::Stop, Command::Camera]);
        if let Some(game) = self.editor.preview.simulation().filter(|_| self.editor.preview.is_playing()) {
            ui.colored_label(theme::PLAYING, format!("tick {}", game.tick()));
            if self.gives_input_to_game() {
                ui.colored_label(theme::FAINT, "The game has the keys. F6 pauses, and F8 stops.");
            }
        }
        ui.scope_builder(UiBuilder::new().layout(Layout::right_to_left(Align::Center)), |ui| {
            let unsaved = self.editor.session.document.unsaved().len();
            let (color, label) = if unsaved > 0 { (theme::ACCENT, "Save") } else { (theme::FAINT, "Saved") };
            let save = Button::new(RichText::new(format!("{} {label}", Command::Save.icon().unicode())).color(color))
                .frame_when_inactive(false);
            if ui.add(save).on_hover_text(keys(ui, Command::Save)).clicked() {
                self.order(Command::Save);
            }
            self.tools(ui, &[Command::Redo, Command::Undo]);
            self.stage_chooser(ui);
        });
    }

    fn offer_tweaks(&mut self, ui: &mut Ui) {
        let count = self.editor.tweaks.len();
        ui.label(format!(
            "The scene is back to its text. You changed {count} value{} during play.",
            if count == 1 { "" } else { "s" }
        ));
        if ui.button("Write into the scene").clicked() {
            let tweaks = std::mem::take(&mut self.editor.tweaks);
            self.editor.perform(Edit::Set(tweaks));
        }
        if ui.button("Forget").clicked() {
            self.editor.tweaks.clear();
        }
    }

    pub(super) fn show_bars(&mut self, ui: &mut Ui) {
        let frame = Frame::new().inner_margin(Margin::symmetric(6, 0));
        Panel::top("tools")
            .frame(frame)
            .exact_size(TOOL + 8.0)
            .show(ui, |ui| ui.horizontal_centered(|ui| self.toolbar(ui)));
        if !self.editor.tweaks.is_empty() {
            let offer = Panel::top("offer").frame(frame.fill(theme::SELECTED)).exact_size(TOOL + 4.0);
            offer.show(ui, |ui| ui.horizontal_centered(|ui| self.offer_tweaks(ui)));
        }
    }
}
