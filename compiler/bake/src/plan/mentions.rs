//! Warnings about what scripts, buttons and tests name or wait for, and the game does not have.

use super::Context;
use crate::script::{Analysis, Mention};
use bloss_bundle::components::{Attach, Button, Collider, Tags};
use bloss_bundle::script::Script;
use bloss_scene::{Code, Diagnostic, Entity, FileId, Help, Span, closest};
use std::collections::BTreeSet;

pub type Names = BTreeSet<String>;

const STAGE_CURE: &str = "list the game's `stages` in bloss.ron, or build its scenes together";

fn unknown(name: &str, known: &Names, span: Span, message: String, cure: String) -> Option<Diagnostic> {
    let help =
        || closest(name, known.iter().map(String::as_str)).map_or(cure.into(), |meant| Help::did_you_mean(name, meant));
    (!known.contains(name)).then(|| Diagnostic::new(Code::Suspicious, span, message).help(help()))
}

pub fn unknown_stage(name: &str, known: &Names, span: Span) -> Option<Diagnostic> {
    unknown(name, known, span, format!("there is no stage `{name}`"), STAGE_CURE.to_owned())
}

pub fn check_stage_names(context: &Context, known: &Names, diagnostics: &mut Vec<Diagnostic>) {
    let of_buttons = super::media::uses(context.stages)
        .filter_map(|(_, record, Button { stage, .. })| Some((record.span_of("stage"), stage?)));
    let of_tests = context.stages.iter().flat_map(|stage| &stage.tests).flat_map(|test| test.stage_names.clone());
    diagnostics.extend(of_buttons.chain(of_tests).filter_map(|(span, name)| unknown_stage(&name, known, span)));
}

/// What the whole game has. `None` where a stage that is not in this build, or a script, could add to it.
#[derive(Default)]
pub struct Known {
    stages: Names,
    prefabs: Option<Names>,
    inputs: Option<Names>,
    entities: Option<Names>,
    tags: Option<Names>,
    has_triggers: Option<bool>,
}

impl Known {
    pub fn of(context: &Context, scripts: &[Script]) -> Self {
        let (stages, all) = (context.stages, context.projects.stage_names(context.stages));
        if scripts.is_empty() || all.len() != stages.len() {
            return Self { stages: all.into_iter().collect(), ..Self::default() };
        }
        let entities = || stages.iter().flat_map(|stage| &stage.entities);
        let is_scripted = |component: &str| {
            let forms = [format!(".{component}"), format!("\"{component}\""), format!("'{component}'")];
            scripts.iter().any(|script| forms.iter().any(|form| script.text.contains(form)))
        };
        let gains_colliders = is_scripted("collider")
            || is_scripted("attach")
            || entities().any(|each| each.get::<Attach>().is_some_and(|attach| attach.to.is_some()));
        let tags = entities().filter_map(Entity::get::<Tags>).flat_map(|tags| tags.names);
        Self {
            stages: all.into_iter().collect(),
            prefabs: Some(stages.iter().flat_map(|stage| stage.prefab_names()).map(str::to_owned).collect()),
            inputs: Some(stages.iter().flat_map(|stage| stage.bindings().0).map(|binding| binding.name).collect()),
            entities: Some(entities().map(|entity| entity.name.clone()).collect()),
            tags: (!is_scripted("tags")).then(|| tags.collect()),
            has_triggers: (!gains_colliders)
                .then(|| entities().filter_map(Entity::get::<Collider>).any(|each| each.trigger)),
        }
    }

    fn check_mention(&self, Mention { function, text, range }: &Mention, file: FileId) -> Option<Diagnostic> {
        let (known, message, cure) = match function.as_str() {
            "spawn" => (&self.prefabs, "no stage can spawn", format!("list it in `<game> {{ prefabs: {text}; }}`")),
            "input.value" | "input.held" | "input.pressed" | "input.released" | "input.sources" | "input.bind" => {
                (&self.inputs, "there is no input", format!("declare it, as in `<input> {{ action: {text}, e; }}`"))
            }
            "find" => {
                (&self.entities, "no stage has an entity", "a child's name is whole, as in `parent/child`".to_owned())
            }
            "find_tagged" | ":has_tag" => (&self.tags, "no entity has the tag", format!("give one `tags: {text};`")),
            "stage.change" | "stage.preload" => return unknown_stage(text, &self.stages, file.span(range)),
            _ => return None,
        };
        unknown(text, known.as_ref()?, file.span(range), format!("{message} `{text}`"), cure)
    }

    /// `can_touch` says whether any entity with the script has a collider on it or in it. A module has no entity.
    pub fn check(&self, analysis: &Analysis, file: FileId, can_touch: Option<bool>) -> Vec<Diagnostic> {
        let idle = analysis.handlers.iter().filter_map(|(name, range)| {
            let help = match (name.split_once('_')?.0, can_touch?, self.has_triggers?) {
                ("trigger" | "contact", false, _) => "give the script's entity a `collider`",
                ("trigger", _, false) => {
                    "no collider has `trigger = true`; for a solid one, the handler is `contact_begin`"
                }
                _ => return None,
            };
            Some(Diagnostic::new(Code::NoEffect, file.span(range), format!("nothing can set off `{name}`")).help(help))
        });
        analysis.mentions.iter().filter_map(|mention| self.check_mention(mention, file)).chain(idle).collect()
    }
}
