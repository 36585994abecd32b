//! The widget for a value, which follows from its field's type and limits alone.

use super::choices::has_choices;
use crate::desk::theme::{self, ROW};
use crate::desk::widgets::{Choice, choice_list, lasting_menu, menu, text_line};
use crate::edits::{Given, literal, rounded};
use bloss_bundle::schema::{ColorSpace, Field, FieldType, Value};
use bloss_bundle::srgb::{to_display, to_linear};
use egui::color_picker::{Alpha, color_picker_hsva_2d};
use egui::ecolor::Hsva;
use egui::{
    Align, Atom, Button, Color32, CornerRadius, Direction, DragValue, FontId, Layout, Response, RichText, Ui, vec2,
};
use lucide_icons::Icon;

const LONGEST_NUMBER: usize = 7;

/// How the numbers of a value are shown.
pub struct Manner<'m> {
    /// Whether the number at an index is worked out by an expression.
    pub computes: &'m dyn Fn(usize) -> bool,
    /// The value is only the default.
    pub is_faint: bool,
}

impl Manner<'_> {
    fn color(&self, index: usize) -> Color32 {
        match (self.computes)(index) {
            true => theme::COMPUTED,
            false if self.is_faint => theme::FAINT,
            false => theme::BRIGHT,
        }
    }
}

/// For each point that the mouse moves.
fn speed(field: &Field, number: f64) -> f64 {
    let span = field.limits.max - field.limits.min;
    match field.field_type {
        FieldType::Integer => (number / 100.0).max(0.1),
        _ if field.name.contains("rotation") => 0.5,
        _ if span <= 1.0 => span / 200.0,
        FieldType::Vector(_) => 0.01,
        _ => {
            10_f64
                .powf((number.abs().max(field.default.numbers().next().unwrap_or(1.0).abs()).max(0.1)).log10().floor())
                / 50.0
        }
    }
}

/// A number that is too long for its box loses digits, except while it is typed in.
fn digits(number: f64, is_whole: bool, is_typed: bool) -> String {
    let exact = if is_whole { number.to_string() } else { (number as f32).to_string() };
    if is_whole || is_typed || exact.len() <= LONGEST_NUMBER {
        exact
    } else {
        rounded(number, number.abs().max(0.1) * 10.0).to_string()
    }
}

fn number(ui: &mut Ui, field: &Field, old: f64, width: f32, color: Color32) -> (Response, Option<f64>) {
    let (mut new, limits, is_whole) = (old, field.limits, field.field_type == FieldType::Integer);
    let least = if limits.excludes_min { limits.min + 1e-6 } else { limits.min };
    let layout = Layout::centered_and_justified(Direction::LeftToRight);
    let shown = ui.allocate_ui_with_layout(vec2(width, ROW), layout, |ui| {
        ui.visuals_mut().override_text_color = Some(color);
        ui.spacing_mut().button_padding.x = 1.0;
        let is_typed = ui.memory(|memory| memory.has_focus(ui.next_auto_id()));
        let widget =
            DragValue::new(&mut new).range(least..=limits.max).clamp_existing_to_range(false).speed(speed(field, old));
        let widget = widget.custom_formatter(move |number, _| digits(number, is_whole, is_typed));
        ui.add(widget.update_while_editing(false).clip_text(true).min_size(vec2(width, ROW)))
    });
    let has_changed = if is_whole { new != old } else { new as f32 != old as f32 };
    (shown.inner, Some(new).filter(|new| has_changed && new.is_finite()))
}

fn vector(ui: &mut Ui, field: &Field, old: &[f32], manner: &Manner) -> Option<Value> {
    let (gaps, mut new) = (ui.spacing().item_spacing.x * (old.len() - 1) as f32, None);
    let width = ((ui.available_width() - gaps) / old.len() as f32).floor();
    for (index, &part) in old.iter().enumerate() {
        let (response, changed) = number(ui, field, part.into(), width, manner.color(index));
        if let Some(color) = theme::AXES.get(index).filter(|_| old.len() == 3) {
            ui.painter().rect_filled(
                response.rect.with_max_x(response.rect.left() + 3.0),
                CornerRadius { nw: 3, sw: 3, ne: 0, se: 0 },
                *color,
            );
        }
        changed.into_iter().for_each(|changed| new.insert(old.to_vec())[index] = changed as f32);
    }
    new.map(Value::Vector)
}

/// A swatch, and for a colour that can be brighter than white its strength.
fn color(ui: &mut Ui, field: &Field, space: ColorSpace, old: [f32; 3], manner: &Manner) -> Option<Value> {
    let linear = old.map(|part| if space == ColorSpace::Display { to_linear(part.into()) as f32 } else { part });
    let (id, brightest) = (ui.make_persistent_id("colour"), linear.into_iter().fold(1.0, f32::max));
    // Many pairs give the same colour, and grey has no hue. So what the user chose is kept for as long as it fits.
    let fits = |(picked, strength): &(Hsva, f32)| {
        picked.to_rgb().iter().zip(linear).all(|(a, b)| (a * strength - b).abs() < 0.01 * brightest)
    };
    let kept = ui.data(|data| data.get_temp(id)).filter(fits);
    let (mut picked, mut strength) = kept.unwrap_or((Hsva::from_rgb(linear.map(|part| part / brightest)), brightest));
    let tint = picked.to_rgb();
    let width = if field.limits.max > 1.0 { (ui.available_width() * 2.0 / 3.0).floor() } else { ui.available_width() };
    let [r, g, b] = tint.map(|part| (to_display(part.into()) * 255.0).round() as u8);
    let ink = if tint[0] * 0.3 + tint[1] * 0.6 + tint[2] * 0.1 > 0.2 {
        Color32::from_black_alpha(190)
    } else {
        Color32::from_white_alpha(190)
    };
    let label = RichText::new(format!("#{r:02x}{g:02x}{b:02x}")).monospace().size(10.5).color(ink);
    let swatch =
        Button::new((Atom::grow(), label, Atom::grow())).fill(Color32::from_rgb(r, g, b)).min_size(vec2(width, ROW));
    let mut has_changed = Some(true)
        == lasting_menu(ui, swatch, |ui| {
            ui.spacing_mut().slider_width = 220.0;
            color_picker_hsva_2d(ui, &mut picked, Alpha::Opaque)
        });
    if field.limits.max > 1.0 {
        let (response, new) = number(ui, field, strength.into(), ui.available_width(), manner.color(0));
        response.on_hover_text("Its strength, which multiplies the colour");
        (strength, has_changed) = (new.map_or(strength, |new| new as f32), has_changed || new.is_some());
    }
    has_changed.then(|| ui.data_mut(|data| data.insert_temp(id, (picked, strength))))?;
    let new = picked.to_rgb().map(|part| f64::from(part * strength));
    let new = new.map(|part| if space == ColorSpace::Display { to_display(part) } else { part });
    Some(Value::Vector(new.map(|part| rounded(part, part.max(1e-3) * 1e3).min(field.limits.max as f32)).into()))
}

/// What an optional field gets when it is first set.
fn first_value(field: &Field) -> Value {
    let number = 1.0_f64.clamp(field.limits.min, field.limits.max);
    match field.field_type {
        FieldType::Bool => Value::Bool(true),
        FieldType::Integer => Value::Integer(number as u32),
        FieldType::Vector(3) if field.is_direction => Value::Vector(vec![0.0, -1.0, 0.0]),
        FieldType::Vector(length) => {
            Value::Vector(vec![
                if field.limits.is_narrowed() || field.color.is_some() { number as f32 } else { 0.0 };
                length
            ])
        }
        _ => Value::Number(number as f32),
    }
}

/// Scene text that stands for the value.
pub fn source(ui: &mut Ui, text: &str, color: Color32) -> Option<Given> {
    let id = ui.make_persistent_id("source");
    text_line(ui, id, text, |edit| edit.font(FontId::monospace(11.5)).text_color(color)).1.map(Given::Source)
}

fn text(
    ui: &mut Ui,
    field: &Field,
    old: &str,
    manner: &Manner,
    choices: &dyn Fn() -> Vec<Choice<Given>>,
) -> Option<Given> {
    let list = |ui: &mut Ui| choice_list(ui, choices());
    if matches!(field.field_type, FieldType::Choice(_)) {
        let label = RichText::new(if old.is_empty() { "not set" } else { old }).color(manner.color(0));
        return menu(
            ui,
            Button::new(label)
                .right_text(Icon::ChevronDown.unicode().to_string())
                .min_size(vec2(ui.available_width(), ROW)),
            list,
        );
    }
    let (id, size) = (ui.make_persistent_id("text"), vec2(ui.available_width(), ROW));
    let shown = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        let chosen =
            has_choices(field).then(|| menu(ui, Button::new(Icon::ChevronDown.unicode().to_string()), list)).flatten();
        let typed = text_line(ui, id, old, |edit| edit.text_color(manner.color(0)).hint_text("not set")).1;
        chosen.or(typed.map(|typed| Given::Value(Value::Text(typed))))
    });
    shown.inner
}

/// Returns what the user has made of it.
pub fn show(
    ui: &mut Ui,
    field: &Field,
    value: &Value,
    manner: &Manner,
    choices: &dyn Fn() -> Vec<Choice<Given>>,
) -> Option<Given> {
    let single = |ui: &mut Ui, old: f64| number(ui, field, old, ui.available_width(), manner.color(0)).1;
    let new = match (&field.field_type, value) {
        (FieldType::List(_), value) => {
            let written = if *value == Value::Unset { String::new() } else { literal(value, Some(field), None) };
            return source(
                ui,
                written.strip_prefix('(').and_then(|list| list.strip_suffix(')')).unwrap_or(&written),
                manner.color(0),
            );
        }
        (FieldType::Text | FieldType::Path | FieldType::Entity | FieldType::Choice(_), value) => {
            return text(ui, field, if let Value::Text(old) = value { old } else { "" }, manner, choices);
        }
        (_, &Value::Bool(old)) => ui.checkbox(&mut { old }, ()).changed().then_some(Value::Bool(!old)),
        (_, &Value::Integer(old)) => {
            single(ui, old.into()).map(|new| Value::Integer(new.round() as u32)).filter(|new| new != value)
        }
        (_, &Value::Number(old)) => single(ui, old.into()).map(|new| Value::Number(new as f32)),
        (_, Value::Vector(old)) if !old.is_empty() => match (field.color, old.as_slice()) {
            (Some(space), &[r, g, b]) => color(ui, field, space, [r, g, b], manner),
            _ => vector(ui, field, old, manner),
        },
        _ => {
            let button =
                Button::new(RichText::new("not set").color(theme::FAINT)).min_size(vec2(ui.available_width(), ROW));
            ui.add(button.fill(theme::PANEL).stroke((1.0, theme::RAISED)))
                .on_hover_text("Click to give it a value")
                .clicked()
                .then(|| first_value(field))
        }
    };
    new.map(Given::Value)
}
