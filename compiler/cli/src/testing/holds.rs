//! A test's input and length, for `bloss test` and for `bloss run --test`.

use super::cases::name_or_default;
use crate::Failure;
use bloss_player::{Host, Input, PlayOptions, Player, Replay};
use bloss_scene::Stage;
use bloss_scene::testing::{Hold, Test, USUAL_TICKS};

/// For the player's next step.
pub fn input(holds: &[Hold], player: &Player) -> Input {
    let is_held = |hold: &&Hold| {
        let tick = match &hold.stage {
            Some(stage) if stage != player.stage_name() => return false,
            Some(_) => player.ticks_in_stage(),
            None => player.tick(),
        };
        tick >= hold.from.into() && hold.until.is_none_or(|until| tick < until.into())
    };
    holds.iter().filter(is_held).fold(Input::default(), |input, hold| input.with(&hold.input, hold.value))
}

pub fn last_tick(test: &Test, stage: &Stage, replay: Option<&Replay>) -> u64 {
    let usual = replay.map_or(if stage.is_bare_model { 0 } else { USUAL_TICKS.into() }, Replay::ticks);
    test.settings.ticks.map_or(usual.max(test.needed_ticks.unwrap_or(0).into()), u64::from)
}

/// Sets a run up as the named test would. Options that are given already stay.
pub fn rehearse(name: &str, stages: &[Stage], options: &mut PlayOptions, host: &mut Host) -> Result<(), Failure> {
    let is_chosen = |stage: &&Stage| options.stage.as_ref().is_none_or(|chosen| *chosen == stage.name);
    let all = || stages.iter().filter(is_chosen).flat_map(|stage| stage.tests.iter().map(move |test| (stage, test)));
    let Some((stage, test)) = all().find(|(_, test)| name_or_default(&test.name) == name) else {
        let names: Vec<String> = all().map(|(_, test)| format!("`{}`", name_or_default(&test.name))).collect();
        return Err(Failure::Message(format!("there is no test `{name}`; the tests are {}", names.join(", "))));
    };
    let replay = test.replay.as_ref().map(Replay::open).transpose()?;
    options.ticks = options.ticks.or(Some(last_tick(test, stage, replay.as_ref())));
    options.seed = options.seed.or(test.settings.seed.map(u64::from));
    (options.stage, options.replay) = (Some(stage.name.clone()), test.replay.clone());
    let holds = test.holds.clone();
    host.pilot = Some(Box::new(move |player| input(&holds, player)));
    Ok(())
}
