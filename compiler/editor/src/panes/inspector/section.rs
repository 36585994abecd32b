//! One component, config or statement, laid out from its declaration.

use super::Inspector;
use super::choices::model_of;
use crate::desk::theme::{self, ROW};
use crate::desk::widgets::{body_font, icon_button, paint_icon, paint_line, plain_doc};
use crate::editor::Editor;
use crate::edits::{Assignment, Edit};
use crate::scene::{POSITION, Part};
use bloss_bundle::components::{Model, Transform};
use bloss_bundle::schema::{Declaration, Declared, Field, FieldType, Role, Value};
use egui::{Align, Button, Id, Layout, RichText, Sense, Ui, UiBuilder, vec2};
use lucide_icons::Icon;

/// A component with more fields shows only its first ones and those that are written, until it is asked for more.
const LONGEST_WHOLE: usize = 11;
const ALWAYS_SHOWN: usize = 6;
const ENABLED: &str = "enabled";

/// The passes that run just before and just after one.
pub type Neighbours<'n> = [Option<&'n Part>; 2];

/// A field for a parameter of a shader or a script, of the type of its value.
fn parameter(name: &str, value: &Value) -> Field {
    let field_type = match value {
        Value::Bool(_) => FieldType::Bool,
        Value::Integer(_) => FieldType::Integer,
        Value::Number(_) => FieldType::Number,
        Value::Vector(numbers) if numbers.len() <= 4 => FieldType::Vector(numbers.len()),
        Value::Text(_) => FieldType::Text,
        _ => FieldType::List(Box::new(FieldType::Text)),
    };
    Field { field_type, default: value.clone(), ..Field::new(name, "A parameter that its file declares.", &0.0_f32) }
}

/// Those that are given, and then the others that its file declares.
fn parameters(editor: &Editor, part: &Part) -> Vec<Field> {
    let given = editor.session.scene.record(part).into_iter().flat_map(|record| &record.extras);
    let mut fields: Vec<Field> = given.map(|extra| parameter(&extra.name, &extra.value)).collect();
    let (Some(Value::Text(path)), Some(bundle)) = (editor.value(part, "path"), editor.preview.bundle()) else {
        return fields;
    };
    let of_shader =
        bundle.manifest().shaders.iter().filter(|shader| shader.source == path).flat_map(|shader| &shader.parameters);
    let of_shader = of_shader.map(|each| {
        (
            &each.name,
            if let [only] = each.default[..] { Value::Number(only) } else { Value::Vector(each.default.clone()) },
        )
    });
    let of_script =
        bundle.manifest().scripts.iter().filter(|script| script.source == path).flat_map(|script| &script.parameters);
    for (name, value) in of_shader.chain(of_script.map(|each| (&each.name, Value::Unset))) {
        if fields.iter().all(|field| field.name != *name) {
            fields.push(parameter(name, &value));
        }
    }
    fields
}

impl Inspector {
    /// Returns whether the section is open.
    fn heading(
        &mut self,
        ui: &mut Ui,
        editor: &mut Editor,
        part: &Part,
        declaration: &Declaration,
        neighbours: Neighbours,
    ) -> bool {
        let (scene, rect) = (editor.scene(), ui.allocate_space(vec2(ui.available_width(), ROW + 2.0)).1);
        let response =
            ui.interact(rect, Id::unique((part, "heading")), Sense::CLICK).on_hover_text(plain_doc(&declaration.doc));
        if response.clicked() && !self.folded.remove(&part.kind) {
            self.folded.insert(part.kind.clone());
        }
        let (is_open, record) = (!self.folded.contains(&part.kind), scene.record(part));
        ui.painter().rect_filled(rect, 3.0, if response.hovered() { theme::HOVERED } else { theme::RAISED });
        let mut tools = ui.new_child(
            UiBuilder::new()
                .scope_id(response.id.with("tools"))
                .max_rect(rect)
                .layout(Layout::right_to_left(Align::Center)),
        );
        tools.spacing_mut().item_spacing.x = 0.0;
        if part.kind != Transform::NAME
            && !editor.preview.is_playing()
            && icon_button(&mut tools, Icon::X, theme::FAINT, "Remove it").clicked()
        {
            editor.perform(Edit::RemovePart(part.clone()));
        }
        if declaration.field_index(POSITION).is_some() && declaration.role == Role::Statement {
            for (neighbour, icon, hint) in
                [(neighbours[1], Icon::ArrowDown, "Run it later"), (neighbours[0], Icon::ArrowUp, "Run it earlier")]
            {
                let is_clicked = tools
                    .add_enabled_ui(neighbour.is_some(), |ui| icon_button(ui, icon, theme::TEXT, hint).clicked())
                    .inner;
                neighbour.filter(|_| is_clicked).into_iter().for_each(|other| editor.swap_passes(part, other));
            }
        }
        if let Some(Value::Bool(is_on)) = editor.value(part, ENABLED).filter(|_| declaration.role == Role::Statement) {
            tools.visuals_mut().widgets.inactive.bg_fill = theme::DEEP;
            if tools.checkbox(&mut { is_on }, ()).on_hover_text("Whether it runs").changed() {
                editor.perform(Edit::Set(vec![Assignment::new(part.clone(), ENABLED, Value::Bool(!is_on))]));
            }
        }
        let rest = paint_icon(ui, rect, if is_open { Icon::ChevronDown } else { Icon::ChevronRight }, theme::FAINT);
        let rest = rest.with_max_x(tools.min_rect().left().max(rest.left() + 60.0));
        let color = if record.is_some_and(|record| record.has_errors) { theme::ERROR } else { theme::BRIGHT };
        let end = paint_line(ui, rest, &part.kind, body_font(), color);
        if let Some(prefab) = record.and_then(|record| scene.prefab_of(record.span)) {
            paint_line(
                ui,
                rest.with_min_x(end + 8.0),
                &format!("from {prefab}"),
                egui::FontId::proportional(10.5),
                theme::PREFAB,
            );
        }
        is_open
    }

    fn describe_model(ui: &mut Ui, editor: &Editor, part: &Part) {
        let Some(model) = model_of(editor, &part.owner) else { return };
        let clips: Vec<String> =
            model.clips.iter().map(|clip| format!("{} ({:.2} s)", clip.name, clip.seconds)).collect();
        let clips = if clips.is_empty() { String::new() } else { format!(". Clips: {}", clips.join(", ")) };
        ui.label(RichText::new(format!("{} triangles{clips}", model.triangles)).small().color(theme::FAINT));
    }

    pub(super) fn section(&mut self, ui: &mut Ui, editor: &mut Editor, part: &Part, neighbours: Neighbours) {
        let scene = editor.scene();
        let Some(declaration) = scene.declaration(&part.owner, &part.kind) else { return };
        if !part.is_config() && !self.heading(ui, editor, part, declaration, neighbours) {
            return;
        }
        let variant = declaration.fields.first().and_then(|first| editor.value(part, &first.name));
        let has_meaning = |&(index, field): &(usize, &Field)| match &variant {
            _ if declaration.role == Role::Statement && [POSITION, ENABLED].contains(&field.name.as_str()) => false,
            Some(Value::Text(word)) => declaration.variant_has(word, index),
            _ => true,
        };
        let fields: Vec<(usize, &Field)> = declaration.fields.iter().enumerate().filter(has_meaning).collect();
        let is_long = !part.is_config() && fields.len() > LONGEST_WHOLE;
        let is_written = |index: usize| scene.record(part).is_some_and(|record| record.origins[index].is_some());
        let shows_all = !is_long || self.shown_in_full.contains(&part.kind);
        let mut left_out = 0;
        for (rank, (index, field)) in fields.into_iter().enumerate() {
            if shows_all || rank < ALWAYS_SHOWN || is_written(index) {
                self.field_row(ui, editor, part, field)
            } else {
                left_out += 1
            }
        }
        if declaration.is_open {
            parameters(editor, part).iter().for_each(|field| self.field_row(ui, editor, part, field));
        }
        if part.kind == Model::NAME {
            Self::describe_model(ui, editor, part);
        }
        if is_long && (shows_all || left_out > 0) {
            let label = if shows_all { "fewer fields".to_owned() } else { format!("{left_out} more fields") };
            let button =
                Button::new(RichText::new(label).small().color(theme::FAINT)).frame_when_inactive(false).small();
            if ui.add(button).clicked() && !self.shown_in_full.remove(&part.kind) {
                self.shown_in_full.insert(part.kind.clone());
            }
        }
        ui.add_space(4.0);
    }
}
