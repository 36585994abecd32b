//! Colours, fonts and icons.

use crate::log::Level;
use bloss_scene::Entity;
use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, FontTweak, Stroke, TextStyle, Theme,
    vec2,
};
use lucide_icons::Icon;
use std::sync::Arc;

const fn hex(color: u32) -> Color32 {
    Color32::from_rgb((color >> 16) as u8, (color >> 8) as u8, color as u8)
}

pub const DEEP: Color32 = hex(0x16171a);
pub const PANEL: Color32 = hex(0x222428);
pub const RAISED: Color32 = hex(0x2e3137);
pub const HOVERED: Color32 = hex(0x3b3f47);
pub const SELECTED: Color32 = hex(0x2f4a73);
pub const FAINT: Color32 = hex(0x8b909a);
pub const TEXT: Color32 = hex(0xc9ccd2);
pub const BRIGHT: Color32 = hex(0xf1f2f4);
pub const ACCENT: Color32 = hex(0xffa23e);
/// What comes from a prefab.
pub const PREFAB: Color32 = hex(0x7fb6ff);
/// What comes from an expression or a loop.
pub const COMPUTED: Color32 = hex(0xcf9fff);
pub const PLAYING: Color32 = hex(0x5fd08a);
pub const WARNING: Color32 = hex(0xf2c75c);
pub const ERROR: Color32 = hex(0xff7b72);
pub const AXES: [Color32; 3] = [hex(0xf0475a), hex(0x7fce35), hex(0x3d8ff5)];

pub const ROW: f32 = 20.0;

/// A component without one is shown all the same.
const ICONS: [(&str, Icon); 16] = [
    ("camera", Icon::Video),
    ("dir_light", Icon::Sun),
    ("spot_light", Icon::Spotlight),
    ("point_light", Icon::Lightbulb),
    ("terrain", Icon::Mountain),
    ("water", Icon::WavesHorizontal),
    ("model", Icon::Package),
    ("shape", Icon::Box),
    ("particle_system", Icon::Sparkles),
    ("sprite", Icon::Image),
    ("text", Icon::Type),
    ("sound", Icon::Volume2),
    ("collider", Icon::SquareDashed),
    ("panel", Icon::Square),
    ("script", Icon::Code),
    ("transform", Icon::Axis3d),
];

pub fn icon_of_kind(kind: &str) -> Option<Icon> {
    ICONS.iter().find(|(name, _)| *name == kind).map(|(_, icon)| *icon)
}

/// That of the component which says most about it.
pub fn icon_of(entity: &Entity) -> Option<Icon> {
    let mut telling = ICONS[..ICONS.len() - 1].iter();
    telling.find(|(name, _)| entity.components.iter().any(|record| record.name() == *name)).map(|(_, icon)| *icon)
}

pub fn level(level: Level) -> (Icon, Color32) {
    match level {
        Level::Error => (Icon::CircleX, ERROR),
        Level::Warning => (Icon::TriangleAlert, WARNING),
        Level::Note => (Icon::Info, TEXT),
    }
}

fn fonts() -> FontDefinitions {
    let icons = FontTweak { y_offset_factor: 0.11, ..FontTweak::default() };
    let files = [
        ("sans", FontData::from_static(dejavu::sans::regular())),
        ("mono", FontData::from_static(dejavu::sans_mono::regular())),
        ("icons", FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES).tweak(icons)),
        // egui's own widgets take their symbols from it.
        ("emoji", FontData::from_static(epaint_default_fonts::EMOJI_ICON)),
    ];
    let mut fonts = FontDefinitions::empty();
    fonts.font_data.extend(files.map(|(name, data)| (name.to_owned(), Arc::new(data))));
    let families =
        [(FontFamily::Proportional, ["sans", "icons", "emoji"]), (FontFamily::Monospace, ["mono", "sans", "emoji"])];
    fonts.families.extend(families.map(|(family, names)| (family, names.map(str::to_owned).into())));
    fonts
}

pub fn install(context: &Context) {
    context.set_fonts(fonts());
    context.set_theme(Theme::Dark);
    context.options_mut(|options| {
        // A field must give up its text before a click selects something else, and a slow frame makes no click a drag.
        options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses;
        options.input_options.max_click_duration = f64::INFINITY;
        options.input_options.max_click_dist = 3.0;
    });
    context.all_styles_mut(|style| {
        let sizes =
            [(TextStyle::Small, 10.5), (TextStyle::Body, 12.0), (TextStyle::Button, 12.0), (TextStyle::Heading, 15.0)];
        style.text_styles.extend(sizes.map(|(kind, size)| (kind, FontId::proportional(size))));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
        (style.animation_time, style.scroll_animation) = (0.0, egui::style::ScrollAnimation::none());
        style.interaction.selectable_labels = false;
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding, spacing.interact_size) =
            (vec2(4.0, 3.0), vec2(6.0, 2.0), vec2(ROW, ROW));
        (spacing.tooltip_width, spacing.scroll.fade.strength) = (380.0, 0.0);
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, DEEP);
        (visuals.weak_text_color, visuals.hyperlink_color) = (Some(FAINT), PREFAB);
        (visuals.selection.bg_fill, visuals.selection.stroke) = (SELECTED, Stroke::new(1.0, BRIGHT));
        (visuals.window_stroke, visuals.text_cursor.blink) = (Stroke::new(1.0, HOVERED), false);
        let widgets = &mut visuals.widgets;
        let states = [
            (&mut widgets.noninteractive, PANEL, TEXT),
            (&mut widgets.inactive, RAISED, TEXT),
            (&mut widgets.hovered, HOVERED, BRIGHT),
            (&mut widgets.active, SELECTED, BRIGHT),
            (&mut widgets.open, HOVERED, BRIGHT),
        ];
        for (state, fill, text) in states {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color, state.bg_stroke) =
                (fill, fill, text, Stroke::NONE);
            (state.corner_radius, state.expansion) = (CornerRadius::same(3), 0.0);
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, DEEP);
    });
}
