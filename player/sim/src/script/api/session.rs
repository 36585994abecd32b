//! The `time`, `stage` and `saves` libraries.

use super::arguments::{Returned, typed};
use super::{Answer, Call, members};
use crate::access::Access;
use crate::run::{self, Requests};
use crate::save::{self, check_slot_name};
use crate::{Datum, tick};

/// Reading a save takes about this long.
const READ_STEPS: usize = 10_000;

struct SaveInfo(Datum);

typed!(SaveInfo = "SaveInfo");

impl Returned for SaveInfo {
    fn value(self, call: &Call) -> Answer<mlua::Value> {
        self.0.value(call)
    }
}

/// The outer error is the script's fault, and the inner one the file's.
fn read(call: &Call, slot: &str) -> Answer<Result<(Vec<u8>, save::Summary), String>> {
    check_slot_name(slot)?;
    call.spend(READ_STEPS);
    let bytes = call.slots.read(slot).and_then(|bytes| bytes.ok_or_else(|| format!("there is no save `{slot}`")));
    Ok(bytes
        .and_then(|bytes| Ok((save::summary(&bytes).map_err(|error| error.to_string())?, bytes)))
        .map(|(summary, bytes)| (bytes, summary)))
}

fn loadable(call: &Call, slot: &str) -> Answer<Result<Vec<u8>, String>> {
    let fitting = |(bytes, summary)| {
        save::fitting_stage(&summary, &call.content().bundle).map(|_| bytes).map_err(|error| error.to_string())
    };
    Ok(read(call, slot)?.and_then(fitting))
}

members! { TIME:
    /// The seconds since the stage began, less its pauses.
    fn now(call) -> f64 {
        Ok(call.clock().seconds())
    }

    /// The same, in ticks.
    fn tick(call) -> f64 {
        Ok(call.clock().tick as f64)
    }

    /// The length of a tick, in seconds.
    fn step(call) -> f64 {
        Ok(call.clock().timestep)
    }

    /// Freezes the game from the next tick on, or lets it go on. A menu that pauses still does.
    fn pause(call, is_paused: bool) -> () {
        call.world.the_mut::<Requests>().is_paused = is_paused;
        Ok(())
    }

    /// Whether `pause` or a menu holds the game.
    fn is_paused(call) -> bool {
        Ok(tick::is_pause_wanted(call.world))
    }
}

members! { STAGE:
    /// That of the stage that is playing.
    fn name(call) -> String {
        Ok(call.content().stage().name.clone())
    }

    /// Changes stage at the end of this tick, or this many seconds later. Until then the stage loads in the
    /// background. Of several changes, the soonest holds.
    fn change(call, name: String, seconds: Option<f64>) -> () {
        run::change_stage(call.world, &name, call.clock().ticks_for(seconds.unwrap_or(0.0)))
    }

    /// Changes to the stage that is playing. With `rewinds_game`, the `game` table goes back to what the stage began with.
    fn restart(call, seconds: Option<f64>, rewinds_game: Option<bool>) -> () {
        run::restart_stage(call.world, call.clock().ticks_for(seconds.unwrap_or(0.0)), rewinds_game == Some(true));
        Ok(())
    }

    /// Loads a stage in the background, in place of any other, so that a change to it makes no wait.
    fn preload(call, name: String) -> () {
        run::preload(call.world, &name)
    }
}

members! { SAVES:
    /// Saves the whole game at the end of this tick. If that fails, scripts get the event `save_failed`.
    fn write(call, slot: String) -> () {
        check_slot_name(&slot)?;
        call.spend(READ_STEPS);
        let saves = &mut call.world.the_mut::<Requests>().saves;
        saves.retain(|earlier| *earlier != slot);
        saves.push(slot);
        Ok(())
    }

    /// Goes on from a save at the end of this tick. If it cannot, it returns false and the reason.
    fn load(call, slot: String) -> (bool, Option<String>) {
        let found = loadable(call, &slot)?.map(|bytes| call.world.the_mut::<Requests>().load = Some(bytes));
        Ok((found.is_ok(), found.err()))
    }

    /// Whether `load` would succeed.
    fn exists(call, slot: String) -> bool {
        Ok(loadable(call, &slot)?.is_ok())
    }

    /// A save's stage and `game` table, or nil. They can be read also after that stage has been changed.
    fn peek(call, slot: String) -> Option<SaveInfo> {
        Ok(read(call, &slot)?.ok().map(|(_, summary)| SaveInfo(Datum::table([("stage", summary.stage.into()), ("game", summary.game)]))))
    }

    /// Returns false and the reason if it cannot. There need not be such a save.
    fn delete(call, slot: String) -> (bool, Option<String>) {
        check_slot_name(&slot)?;
        call.spend(READ_STEPS);
        let deleted = call.slots.delete(&slot);
        Ok((deleted.is_ok(), deleted.err()))
    }
}
