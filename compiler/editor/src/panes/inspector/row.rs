//! One field of a component or a config: its name, its value, and where that comes from.

use super::values::{self, Manner};
use super::{Inspector, choices};
use crate::desk::theme::{self, ROW};
use crate::desk::widgets::{body_font, icon_button, paint_icon, paint_line, plain_doc};
use crate::editor::Editor;
use crate::edits::{Assignment, Edit, Given, literal};
use crate::scene::{Owner, Part};
use bloss_bundle::components::Transform;
use bloss_bundle::schema::{Declared, Field, FieldType, Value};
use egui::{Align, Id, Layout, Rect, Sense, Ui, UiBuilder, vec2};
use lucide_icons::Icon;

const NAME_SHARE: f32 = 0.33;

/// The same change for each selected entity that has the component. Of a vector, only what was changed is shared.
fn assignments(editor: &Editor, part: &Part, field: &Field, old: &Value, given: &Given) -> Vec<Assignment> {
    let (scene, mut homes) = (&editor.session.scene, std::collections::HashSet::new());
    let others =
        editor.session.selection.iter().filter(|owner| **owner != part.owner && !matches!(owner, Owner::Config(_)));
    let parts = [&part.owner].into_iter().chain(others).map(|owner| Part { owner: owner.clone(), ..part.clone() });
    let parts = parts.filter(|each| each == part || scene.record(each).is_some() || each.kind == Transform::NAME);
    let parts = parts.filter(|each| {
        editor.preview.is_playing() || scene.find(&each.owner).is_none_or(|id| homes.insert(scene.home(id)))
    });
    let assignment = |part: Part| {
        let given = match (given, old, editor.value(&part, &field.name).unwrap_or(field.default.clone())) {
            (Given::Value(Value::Vector(new)), Value::Vector(old), Value::Vector(own))
                if field.color.is_none() && own.len() == new.len() =>
            {
                Given::Value(Value::Vector(
                    (0..new.len()).map(|at| if new[at] == old[at] { own[at] } else { new[at] }).collect(),
                ))
            }
            _ => given.clone(),
        };
        Assignment { part, field: field.name.clone(), given }
    };
    parts.map(assignment).collect()
}

fn within<T>(ui: &mut Ui, id: Id, rect: Rect, is_enabled: bool, show: impl FnOnce(&mut Ui) -> T) -> T {
    let mut inner =
        ui.new_child(UiBuilder::new().scope_id(id).max_rect(rect).layout(Layout::left_to_right(Align::Center)));
    if !is_enabled {
        inner.disable();
    }
    inner.spacing_mut().item_spacing.x = 3.0;
    show(&mut inner)
}

impl Inspector {
    pub(super) fn field_row(&mut self, ui: &mut Ui, editor: &mut Editor, part: &Part, field: &Field) {
        let (scene, id, is_playing) = (editor.scene(), Id::unique((part, &field.name)), editor.preview.is_playing());
        let value = editor.value(part, &field.name).unwrap_or(field.default.clone());
        let written = scene.record(part).and_then(|record| scene.written(record, &field.name)).filter(|_| !is_playing);
        let prefab = written.as_ref().and_then(|written| scene.prefab_of(written.span));
        let is_own = written.is_some() && prefab.is_none();
        let is_enabled = !(is_playing && (field.is_baked || field.field_type == FieldType::Entity));

        let rect = ui.allocate_space(vec2(ui.available_width(), ROW)).1;
        let (name, rest) = rect.split_left_right_at_x((rect.left() + rect.width() * NAME_SHARE).round());
        let (widget, reset) = rest.split_left_right_at_x(rest.right() - ROW);
        let color = if prefab.is_some() {
            theme::PREFAB
        } else if is_own || is_playing {
            theme::TEXT
        } else {
            theme::FAINT
        };
        paint_line(ui, name.shrink2(vec2(4.0, 0.0)), &field.name, body_font(), color);
        let label = ui.interact(name, id.with("name"), Sense::CLICK).on_hover_ui(|ui| {
            ui.label(plain_doc(&bloss_scene::describe_field(field)));
            let place = written.as_ref().map(|written| scene.describe_place(written.span));
            ui.colored_label(
                color,
                match (prefab, place) {
                    _ if !is_enabled => "The compiler fixes it, so it cannot change during play.".to_owned(),
                    (Some(prefab), Some(place)) => {
                        format!("From the prefab `{prefab}`, at {place}. An edit overrides it.")
                    }
                    (_, Some(place)) => format!("Written at {place}. Click to edit it as text."),
                    _ => "Click to write it as text, such as an expression.".to_owned(),
                },
            );
        });
        if label.clicked() && self.as_text.take() != Some(id) {
            self.as_text = Some(id);
        }

        let width = value.numbers().count();
        let computes = |index| written.as_ref().is_some_and(|written| written.computes(index, width));
        let manner = Manner { computes: &computes, is_faint: written.is_none() && !is_playing };
        let choices = || choices::choices(editor, &part.owner, field);
        let mut given = within(ui, id, widget, is_enabled, |ui| values::show(ui, field, &value, &manner, &choices));
        let is_expression = written.as_ref().is_some_and(|written| written.is_expression());
        if is_expression || self.as_text == Some(id) && !is_playing {
            let line = ui.allocate_space(vec2(ui.available_width(), ROW)).1;
            paint_icon(ui, line.with_min_x(widget.left() - ROW - 2.0), Icon::Sigma, theme::COMPUTED);
            let fallback = || if value == Value::Unset { String::new() } else { literal(&value, Some(field), None) };
            let source = written.as_ref().map_or_else(fallback, |written| written.source().to_owned());
            let place = Rect::from_x_y_ranges(widget.x_range(), line.y_range());
            given = within(ui, id.with("as text"), place, true, |ui| values::source(ui, &source, theme::COMPUTED))
                .or(given);
        }
        let is_inherited = scene.find(&part.owner).is_some_and(|id| scene.is_instance(id));
        let hint = if is_inherited {
            "Leave it out, for the prefab's value or the default"
        } else {
            "Leave it out, for the default"
        };
        let can_reset = is_own && !field.is_required && (ui.rect_contains_pointer(rect) || is_inherited);
        let is_reset = can_reset
            && within(ui, id.with("reset"), reset, true, |ui| {
                icon_button(ui, Icon::RotateCcw, theme::FAINT, hint).clicked()
            });
        let is_emptied = |given: &Given| match given {
            Given::Source(text) => text.trim().is_empty(),
            Given::Value(Value::Text(text)) => text.is_empty() && field.default == Value::Unset,
            _ => false,
        };
        match given {
            _ if is_reset || given.as_ref().is_some_and(is_emptied) => {
                editor.perform(Edit::Reset(part.clone(), field.name.clone()))
            }
            Some(given) => editor.adjust(Edit::Set(assignments(editor, part, field, &value, &given))),
            None => {}
        }
    }
}
