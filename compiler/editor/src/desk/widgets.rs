//! Small widgets that several panes use.

use super::theme::{self, ROW};
use egui::containers::menu::{MenuButton, MenuConfig};
use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Button, Color32, FontId, Id, Key, PopupCloseBehavior, Rect, Response, RichText, ScrollArea, TextEdit, Ui,
    vec2,
};
use lucide_icons::Icon;

/// A longer list of choices can be searched.
const MOST_UNSEARCHED: usize = 3;
const MOST_LISTED: usize = 200;

pub fn icon_button(ui: &mut Ui, icon: Icon, color: Color32, hint: &str) -> Response {
    let button = Button::new(RichText::new(icon.unicode()).color(color)).frame_when_inactive(false);
    ui.scope(|ui| {
        ui.spacing_mut().button_padding.x = 0.0;
        ui.add_sized([ROW, ROW], button)
    })
    .inner
    .on_hover_text(hint)
}

/// Text on one line, cut short where `rect` ends. Returns where it ends.
pub fn paint_line(ui: &Ui, rect: Rect, text: &str, font: FontId, color: Color32) -> f32 {
    let job = LayoutJob {
        wrap: TextWrapping::truncate_at_width(rect.width().max(1.0)),
        ..LayoutJob::simple_singleline(text.to_owned(), font, color)
    };
    let galley = ui.painter().layout_job(job);
    let place = Align2::LEFT_CENTER.align_size_within_rect(galley.size(), rect);
    ui.painter().galley(place.min, galley, color);
    place.right()
}

/// An icon in a square at the left of `rect`. Returns the rest.
pub fn paint_icon(ui: &Ui, rect: Rect, icon: Icon, color: Color32) -> Rect {
    ui.painter().text(
        rect.left_center() + vec2(ROW / 2.0, 0.0),
        Align2::CENTER_CENTER,
        icon.unicode(),
        FontId::proportional(13.0),
        color,
    );
    rect.with_min_x(rect.left() + ROW)
}

pub fn body_font() -> FontId {
    FontId::proportional(12.0)
}

pub fn search_box(ui: &mut Ui, id: Id, text: &mut String) -> Response {
    let response = ui.add(
        TextEdit::singleline(text)
            .id(id)
            .hint_text(format!("{} Search", Icon::Search.unicode()))
            .desired_width(f32::INFINITY)
            .margin(vec2(5.0, 3.0)),
    );
    if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
        text.clear();
    }
    response
}

pub fn is_entered(ui: &Ui, response: &Response) -> bool {
    response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
}

pub fn matches(text: &str, wanted: &str) -> bool {
    let text = text.to_lowercase();
    wanted.to_lowercase().split_whitespace().all(|word| text.contains(word))
}

pub fn select_all(ui: &Ui, id: Id, text: &str) {
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    let ends = [0, text.chars().count()].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(ends[0], ends[1])));
    state.store(ui.ctx(), id);
}

/// A line of text that takes effect when it is left, unless by Esc.
pub fn text_line(
    ui: &mut Ui,
    id: Id,
    current: &str,
    dress: impl FnOnce(TextEdit) -> TextEdit,
) -> (Response, Option<String>) {
    let typed = ui
        .data_mut(|data| data.remove_temp::<String>(id))
        .filter(|_| ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id)));
    let mut text = typed.unwrap_or_else(|| current.to_owned());
    let response = ui
        .add(dress(TextEdit::singleline(&mut text).id(id).desired_width(ui.available_width()).margin(vec2(5.0, 3.0))));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        return (response, None);
    }
    let is_taken = text != current && !ui.input(|input| input.key_pressed(Key::Escape));
    (response, is_taken.then_some(text))
}

pub struct Choice<T> {
    pub label: String,
    pub hint: String,
    pub value: T,
}

impl<T> Choice<T> {
    pub fn new(label: impl Into<String>, value: T) -> Self {
        Self { label: label.into(), hint: String::new(), value }
    }
}

/// The body of a menu. Enter takes the first choice that fits the search.
pub fn choice_list<T>(ui: &mut Ui, choices: Vec<Choice<T>>) -> Option<T> {
    let (id, mut is_entered_now) = (ui.make_persistent_id("search"), false);
    // It starts empty each time that the menu opens.
    let pass = ui.ctx().cumulative_pass_nr();
    let earlier = ui.data_mut(|data| data.remove_temp::<(u64, String)>(id)).filter(|(when, _)| when + 1 >= pass);
    let mut wanted = earlier.map(|(_, text)| text).unwrap_or_default();
    ui.set_min_width(160.0);
    if choices.len() > MOST_UNSEARCHED {
        ui.set_max_width(280.0);
        let response = search_box(ui, id, &mut wanted);
        is_entered_now = is_entered(ui, &response);
        response.request_focus();
    }
    let fitting = choices.into_iter().filter(|choice| matches(&choice.label, &wanted)).take(MOST_LISTED);
    let mut fitting: Vec<Choice<T>> = fitting.collect();
    fitting.sort_by_key(|choice| !choice.label.starts_with(&wanted));
    ui.data_mut(|data| data.insert_temp(id, (pass, wanted)));
    if fitting.is_empty() {
        ui.colored_label(theme::FAINT, "There is none.");
    }
    let list = ScrollArea::vertical().max_height(380.0).min_scrolled_height(380.0).show(ui, |ui| {
        let mut chosen = None;
        for (index, Choice { label, hint, value }) in fitting.into_iter().enumerate() {
            let response = ui.add(Button::new(label).truncate());
            let response = if hint.is_empty() { response } else { response.on_hover_text(hint) };
            chosen = chosen.or((response.clicked() || is_entered_now && index == 0).then_some(value));
        }
        chosen
    });
    list.inner
}

/// A button that opens a menu, which closes once its body has an answer.
pub fn menu<T>(ui: &mut Ui, button: Button, body: impl FnOnce(&mut Ui) -> Option<T>) -> Option<T> {
    lasting_menu(ui, button, |ui| body(ui).inspect(|_| ui.close()))?
}

/// One that only a click outside closes.
pub fn lasting_menu<T>(ui: &mut Ui, button: Button, body: impl FnOnce(&mut Ui) -> T) -> Option<T> {
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    MenuButton::from_button(button).config(config).ui(ui, body).1.map(|shown| shown.inner)
}

/// A declaration's documentation, without the marks of its links.
pub fn plain_doc(markdown: &str) -> String {
    let mut pieces = markdown.split("](");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        text.rfind('[').into_iter().for_each(|at| _ = text.remove(at));
        text += piece.split_once(')').map_or(piece, |(_, rest)| rest);
    }
    text
}
