//! Which rows the tree has, and how each looks.

use crate::desk::theme::{self, ROW};
use crate::desk::widgets::{body_font, matches, paint_icon, paint_line};
use crate::scene::{Owner, Scene};
use bloss_bundle::schema::Role;
use egui::{Align2, FontId, Rect, Ui, vec2};
use lucide_icons::Icon;
use std::collections::HashSet;

const INDENT: f32 = 14.0;

#[derive(Clone, PartialEq)]
pub enum Subject {
    Entity(usize),
    /// The heading of the configs.
    Settings,
    Config(String),
    Spawned(u64, String),
}

#[derive(Clone)]
pub struct Row {
    pub subject: Subject,
    pub depth: usize,
    /// `None` if it has nothing to unfold.
    pub is_open: Option<bool>,
}

/// What the key of [`Subject::Settings`] is among those that are unfolded.
pub fn settings_key() -> Owner {
    Owner::Config(String::new())
}

/// A search lists all that it finds, by whole names and with nothing folded.
pub fn list(scene: &Scene, search: &str, unfolded: &HashSet<Owner>) -> Vec<Row> {
    let configs =
        scene.registry.with_role(Role::Config).map(|config| &config.name).filter(|name| matches(name, search));
    let configs = configs.map(|name| Row {
        subject: Subject::Config(name.clone()),
        depth: usize::from(search.is_empty()),
        is_open: None,
    });
    if !search.is_empty() {
        let has_component =
            |id: &usize| scene.entities()[*id].components.iter().any(|record| matches(record.name(), search));
        let (named, others): (Vec<usize>, Vec<usize>) =
            (0..scene.entities().len()).partition(|&id| matches(&scene.entities()[id].name, search));
        let row = |id| Row { subject: Subject::Entity(id), depth: 0, is_open: None };
        return named
            .into_iter()
            .map(row)
            .chain(configs)
            .chain(others.into_iter().filter(has_component).map(row))
            .collect();
    }
    let shows_configs = unfolded.contains(&settings_key());
    let mut rows = vec![Row { subject: Subject::Settings, depth: 0, is_open: Some(shows_configs) }];
    rows.extend(configs.filter(|_| shows_configs));
    let mut waiting: Vec<(usize, usize)> = scene.children(None).iter().rev().map(|&id| (id, 0)).collect();
    while let Some((id, depth)) = waiting.pop() {
        let children = scene.children(Some(id));
        let is_open = (!children.is_empty()).then(|| unfolded.contains(&scene.owner(id)));
        rows.push(Row { subject: Subject::Entity(id), depth, is_open });
        waiting.extend(children.iter().rev().filter(|_| is_open == Some(true)).map(|&child| (child, depth + 1)));
    }
    rows
}

impl Row {
    pub fn owner(&self, scene: &Scene) -> Owner {
        match &self.subject {
            Subject::Entity(id) => scene.owner(*id),
            Subject::Settings => settings_key(),
            Subject::Config(name) => Owner::Config(name.clone()),
            Subject::Spawned(serial, _) => Owner::Spawned(*serial),
        }
    }

    /// Where the arrow that unfolds it is.
    pub fn arrow(&self, rect: Rect) -> Rect {
        Rect::from_min_size(rect.min + vec2(self.depth as f32 * INDENT - 3.0, 0.0), vec2(INDENT + 3.0, ROW))
    }

    /// Returns where its name stands.
    pub fn paint(&self, ui: &Ui, rect: Rect, scene: &Scene, is_searched: bool) -> Rect {
        if let Some(is_open) = self.is_open {
            paint_icon(
                ui,
                self.arrow(rect),
                if is_open { Icon::ChevronDown } else { Icon::ChevronRight },
                theme::FAINT,
            );
        }
        let (icon, name, color, mark) = match &self.subject {
            Subject::Entity(id) => {
                let entity = &scene.entities()[*id];
                let is_instance = scene.is_instance(*id);
                let usual = if self.is_open.is_some() { Icon::Folder } else { Icon::Axis3d };
                let color = if is_instance { theme::PREFAB } else { theme::TEXT };
                let color = if entity.components.iter().any(|record| record.has_errors) { theme::ERROR } else { color };
                let name = if is_searched { &entity.name } else { scene.own_name(*id) };
                (theme::icon_of(entity).unwrap_or(usual), name, color, scene.rounds_of(entity.span).pop())
            }
            Subject::Settings => (Icon::SlidersHorizontal, "Settings", theme::TEXT, None),
            Subject::Config(name) => {
                let is_written = scene
                    .config(name)
                    .is_some_and(|config| config.origins.iter().any(Option::is_some) || !config.statements.is_empty());
                (Icon::Settings2, name.as_str(), if is_written { theme::TEXT } else { theme::FAINT }, None)
            }
            Subject::Spawned(_, name) => (Icon::Zap, name.as_str(), theme::PLAYING, None),
        };
        let mut rest = paint_icon(ui, rect.with_min_x(self.arrow(rect).right()), icon, color.gamma_multiply(0.8));
        if let Some(round) = mark.filter(|_| self.depth == 0 || rest.width() > 150.0) {
            let (place, font) = (rect.right_center() - vec2(10.0, 0.0), FontId::proportional(10.5));
            rest.max.x =
                ui.painter().text(place, Align2::RIGHT_CENTER, round, font, theme::COMPUTED.gamma_multiply(0.8)).left()
                    - 4.0;
        }
        paint_line(ui, rest, name, body_font(), color);
        rest
    }
}
