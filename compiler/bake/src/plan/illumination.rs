//! What each stage's baked light is traced from.

use super::{Context, Plan, StagePlan};
use crate::illumination::{IlluminationStep, Settings};
use bloss_bundle::components::*;
use bloss_bundle::configs::GlobalIllumination;
use bloss_bundle::schema::Declared;
use bloss_scene::{Entity, Stage};

/// Besides what moves, an entity with one of these may look different, or be gone, at any tick.
const CHANGERS: [&str; 6] =
    [Script::NAME, StateMachine::NAME, Lifetime::NAME, Hitpoints::NAME, Camera::NAME, Menu::NAME];

pub enum PlannedLight {
    Job(usize),
    /// It is not in the cache, and the build was told not to wait for it.
    Postponed,
}

impl StagePlan {
    /// For each entity, what it or the nearest of its parents says.
    fn inherited(&self, stage: &Stage, own: impl Fn(usize, &Entity) -> Option<bool>) -> Vec<Option<bool>> {
        let mut said: Vec<Option<bool>> =
            stage.entities.iter().enumerate().map(|(id, entity)| own(id, entity)).collect();
        self.links
            .iter()
            .for_each(|link| said[link.entity as usize] = said[link.entity as usize].or(said[link.parent as usize]));
        said
    }

    /// By entity: whether it shows at the start.
    pub(super) fn shown_entities(&self, stage: &Stage) -> Vec<bool> {
        let hidden =
            self.inherited(stage, |_, entity| entity.get::<Hidden>().map(|hidden| hidden.value).filter(|&is| is));
        hidden.into_iter().map(|hidden| hidden.is_none()).collect()
    }

    fn baked_entities(&self, stage: &Stage) -> Vec<bool> {
        let (is_moving, is_shown) = (self.moving_entities(stage), self.shown_entities(stage));
        let written = self.inherited(stage, |_, entity| entity.get::<Baked>().map(|baked| baked.value));
        let changes = self.inherited(stage, |id, entity| {
            (is_moving[id] || entity.components.iter().any(|record| CHANGERS.contains(&record.name()))).then_some(true)
        });
        (0..stage.entities.len()).map(|id| is_shown[id] && written[id].unwrap_or(changes[id].is_none())).collect()
    }
}

impl Plan {
    /// `is_wanted` says whether a step is to be run, or taken from the cache.
    pub fn add_illumination(&mut self, context: &Context, is_wanted: impl Fn(&IlluminationStep) -> bool) {
        for (index, stage) in context.stages.iter().enumerate() {
            let Some(record) = stage.config_record::<GlobalIllumination>() else { continue };
            let Some(config) = Some(record.read::<GlobalIllumination>()).filter(|config| config.enabled) else {
                continue;
            };
            let description = self.describe(stage, &self.stages[index], &self.stages[index].baked_entities(stage));
            let step = IlluminationStep { description, settings: Settings::new(&config, context.quality) };
            self.stages[index].illumination = Some(match is_wanted(&step) {
                true => PlannedLight::Job(self.jobs.illumination.add(
                    step,
                    &format!("light of {}", stage.name),
                    record.span_of("enabled"),
                )),
                false => PlannedLight::Postponed,
            });
        }
    }
}
