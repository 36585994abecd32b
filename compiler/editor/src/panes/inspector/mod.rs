//! The fields of what is selected. It knows no component: all of it follows from the declarations.

mod choices;
mod row;
mod section;
mod values;

use crate::desk::COMMAND_KEY;
use crate::desk::theme::{self, ROW};
use crate::desk::widgets::{Choice, choice_list, menu, plain_doc};
use crate::editor::Editor;
use crate::edits::{Edit, Given, chosen_field};
use crate::scene::{Owner, Part, Scene, numbered};
use bloss_bundle::components::Transform;
use bloss_bundle::schema::{Declaration, Declared, FieldType, Repetition, Role};
use egui::{Button, Id, RichText, ScrollArea, Ui, vec2};
use lucide_icons::Icon;
use std::collections::HashSet;
use std::sync::Arc;

const HELP: &str = "Click something in the viewport, or in the tree.\n\n\
    Middle drag, or Alt and drag: orbit\nThe same with Shift: pan\nRight drag with WASD, Q and E: fly\nWheel: zoom\nF: frame the selection\n\n\
    W, E and R: move, rotate and scale\nCtrl while dragging: snap\nEnd: drop to the surface";

#[derive(Default)]
pub struct Inspector {
    /// Both hold kinds of component.
    folded: HashSet<String>,
    shown_in_full: HashSet<String>,
    /// The field that is opened as text.
    as_text: Option<Id>,
    /// A kind that is being added, and still needs its file or its variant.
    adding: Option<Arc<Declaration>>,
}

/// In the order that they are shown in, less the passes.
fn parts(editor: &Editor, owner: &Owner) -> Vec<Part> {
    let scene = &editor.session.scene;
    let part = |kind: &str, index| Part { owner: owner.clone(), kind: kind.to_owned(), index };
    let mut parts: Vec<Part> = match owner {
        Owner::Spawned(_) => {
            let kinds = scene.registry.with_role(Role::Component);
            let of_kind = |kind: &Arc<Declaration>| {
                (0..)
                    .map(|index| part(&kind.name, index))
                    .take_while(|part| editor.preview.has(part))
                    .collect::<Vec<_>>()
            };
            kinds.flat_map(of_kind).collect()
        }
        _ => numbered(scene.records(owner)).map(|(index, record)| part(record.name(), index)).collect(),
    };
    let (first, passes) = (if let Owner::Config(name) = owner { name } else { Transform::NAME }, editor.passes(owner));
    parts.retain(|each| each.kind != first && !passes.contains(each));
    parts.insert(0, part(first, 0));
    parts
}

fn can_add(scene: &Scene, owner: &Owner, kind: &Declaration) -> bool {
    let excludes = |other: &Declaration| {
        other.name == kind.name && matches!(kind.repetition, Repetition::Replaces | Repetition::Extends)
            || other.conflicts_with.contains(&kind.name)
            || kind.conflicts_with.contains(&other.name)
    };
    kind.name != Transform::NAME && !scene.records(owner).iter().any(|record| excludes(&record.declaration))
}

fn describe(ui: &mut Ui, editor: &mut Editor, owner: &Owner) {
    let scene = editor.scene();
    let (icon, name) = match owner {
        Owner::Entity(key) => (
            scene.find(owner).and_then(|id| theme::icon_of(&scene.entities()[id])).unwrap_or(Icon::Axis3d),
            key.name.clone(),
        ),
        Owner::Config(name) => (Icon::Settings2, format!("<{name}>")),
        Owner::Spawned(_) => (Icon::Zap, "Spawned during play".to_owned()),
    };
    let span = scene
        .find(owner)
        .map(|id| scene.home(id).0)
        .or(scene.config_block(owner).map(|(file, item)| file.span(&item.span)));
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if let Some(span) =
                span.filter(|&span| ui.link(RichText::new(scene.describe_place(span)).small()).clicked())
            {
                editor.place_to_show = scene.path(span.file).map(|path| (path.to_owned(), span.start));
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.add(
                    egui::Label::new(
                        RichText::new(format!("{}  {name}", icon.unicode())).size(14.0).color(theme::BRIGHT),
                    )
                    .truncate(),
                );
            });
        });
    });
    let mut note = |color, text: String| _ = ui.label(RichText::new(text).small().color(color));
    if let Owner::Config(name) = owner {
        scene.registry.get(name).into_iter().for_each(|config| note(theme::FAINT, plain_doc(&config.doc)));
    }
    if let Some(id) = scene.find(owner) {
        let (bases, rounds) = (scene.bases(id), scene.rounds_of(scene.entities()[id].span));
        let prefabs = bases
            .iter()
            .map(|base| base.text.as_str())
            .chain(scene.prefab_of(scene.entities()[id].span))
            .collect::<Vec<_>>();
        if !prefabs.is_empty() {
            note(theme::PREFAB, format!("From the prefab {}. An edit here overrides it.", prefabs.join(", ")));
        }
        match scene.twins(id).len() {
            _ if editor.preview.is_playing() => {}
            1 if rounds.is_empty() => {}

            count if rounds.is_empty() => {
                note(theme::COMPUTED, format!("Its text is used {count} times. An edit changes them all."))
            }
            _ => {
                note(theme::COMPUTED, format!("From a loop, where {}. An edit changes every round.", rounds.join(", ")))
            }
        }
    }
    match editor.session.selection.len() {
        1 => {}
        count => note(theme::ACCENT, format!("{count} are selected. An edit goes to each that has the component.")),
    }
    ui.add_space(3.0);
}

impl Inspector {
    fn choose_addition(
        &mut self,
        ui: &mut Ui,
        editor: &Editor,
        owner: &Owner,
        kinds: Vec<Arc<Declaration>>,
    ) -> Option<(String, Option<Given>)> {
        let scene = &editor.session.scene;
        let asked = |kind: &Declaration| {
            let field = chosen_field(kind, scene.records(owner))?;
            let choices = choices::choices(editor, owner, field);
            (!choices.is_empty() || field.field_type == FieldType::Path).then(|| (field.name.clone(), choices))
        };
        if let Some((kind, (field, choices))) = self.adding.as_ref().and_then(|kind| Some((kind, asked(kind)?))) {
            ui.colored_label(theme::FAINT, format!("The {field} of the {}", kind.name));
            return ui
                .push_id("second", |ui| choice_list(ui, choices))
                .inner
                .map(|given| (kind.name.clone(), Some(given)));
        }
        let choices =
            kinds.into_iter().map(|kind| Choice { label: kind.name.clone(), hint: plain_doc(&kind.doc), value: kind });
        let kind = choice_list(ui, choices.collect())?;
        if asked(&kind).is_none() {
            return Some((kind.name.clone(), None));
        }
        self.adding = Some(kind);
        None
    }

    fn add_button(&mut self, ui: &mut Ui, editor: &mut Editor, owner: &Owner) {
        let scene = editor.scene();
        let (label, mut kinds) = match owner {
            Owner::Config(name) => {
                ("Add", scene.registry.get(name).map(|config| config.statements.clone()).unwrap_or_default())
            }
            _ => ("Add a component", scene.registry.with_role(Role::Component).cloned().collect()),
        };
        kinds.retain(|kind| can_add(&scene, owner, kind));
        if kinds.is_empty() || editor.preview.is_playing() {
            return;
        }
        let mut is_open = false;
        let added = ui.scope_builder(egui::UiBuilder::new().scope_id(Id::unique("add a part")), |ui| {
            let button =
                Button::new((egui::Atom::grow(), format!("{} {label}", Icon::Plus.unicode()), egui::Atom::grow()));
            menu(ui, button.min_size(vec2(ui.available_width(), ROW + 4.0)), |ui| {
                is_open = true;
                self.choose_addition(ui, editor, owner, kinds)
            })
        });
        self.adding.take_if(|_| !is_open);
        added
            .inner
            .into_iter()
            .for_each(|(kind, given)| editor.perform(Edit::AddPart { owner: owner.clone(), kind, given }));
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let is_there = |owner: &&Owner| match owner {
            Owner::Entity(_) => editor.session.scene.find(owner).is_some(),
            Owner::Spawned(_) => editor.preview.standing(owner).is_some(),
            Owner::Config(_) => true,
        };
        let Some(owner) = editor.session.selection.iter().rfind(is_there).cloned() else {
            ui.colored_label(theme::FAINT, HELP.replace("Ctrl", COMMAND_KEY));
            return;
        };
        describe(ui, editor, &owner);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            parts(editor, &owner).iter().for_each(|part| self.section(ui, editor, part, [None; 2]));
            let passes = editor.passes(&owner);
            for (index, pass) in passes.iter().enumerate() {
                self.section(
                    ui,
                    editor,
                    pass,
                    [index.checked_sub(1).map(|earlier| &passes[earlier]), passes.get(index + 1)],
                );
            }
            self.add_button(ui, editor, &owner);
        });
    }
}
