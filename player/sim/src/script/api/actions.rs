//! Finding, spawning and destroying entities, and what they can be told to do.

use super::arguments::AnyEntity;
use super::components::{self, Part};
use super::entity::{about, measure};
use super::{Answer, Call, members};
use crate::access::Access;
use crate::behaviours::agents::Agent;
use crate::behaviours::character::{self, Walker};
use crate::behaviours::projectile;
use crate::components::{Data, Name, Pose};
use crate::entities::motion;
use crate::events::{Event, Events};
use crate::machine::Machine;
use crate::menus::Menus;
use crate::parameters::{self, Parameters};
use crate::particles::Emitter;
use crate::run::Requests;
use crate::script::{Scripted, Timer};
use crate::sounds::{SoundCommand, Speaker};
use crate::{Datum, entities, hierarchy, suggest};
use bloss_bundle::components::{Button, Measure, Projectile, Seek};
use bloss_bundle::schema::Declared;
use glam::Vec3;
use shipyard::{EntityId, View};

const SPAWN_STEPS: usize = 200;
const EVENT_STEPS: usize = 20;
/// Events wait outside Luau, where its memory limit does not reach.
const MOST_SENT_MEGABYTES: usize = 256;
/// A search looks at this many entities in the time of one step.
const SEARCHED_PER_STEP: usize = 16;

fn lacking<T>(call: &Call, id: EntityId, component: &str, found: Option<T>) -> Answer<T> {
    about(call, id, found.ok_or_else(|| format!("it has no `{component}`")))
}

fn post(call: &Call, name: String, data: Option<Datum>, receiver: Option<EntityId>) -> Answer<()> {
    call.spend(EVENT_STEPS);
    let (data, mut events) = (data.unwrap_or_default(), call.world.the_mut::<Events>());
    events.sent_bytes += name.len() + data.bytes();
    if events.sent_bytes > MOST_SENT_MEGABYTES * 1_000_000 {
        return Err(format!(
            "the events of one tick hold more than {MOST_SENT_MEGABYTES} MB; send fewer, or share the data through `game`"
        ));
    }
    events.push(Event::Custom { name, data, sender: Some(call.caller), receiver });
    Ok(())
}

fn search(call: &Call, found: Vec<EntityId>) -> Vec<EntityId> {
    call.spend(call.world.run(|names: View<Name>| names.len()) / SEARCHED_PER_STEP);
    found
}

fn command_sound(call: &Call, id: EntityId, name: Option<&str>, command: SoundCommand) -> Answer<()> {
    let obeyed = call.world.write(id, |speaker: &mut Speaker| {
        let first =
            speaker.sources.first().map(|source| source.name().to_owned()).filter(|_| command == SoundCommand::Play);
        if speaker.command(name.or(first.as_deref()), command, call.clock()) {
            return Ok(());
        }
        let name = name.unwrap_or_default();
        Err(format!(
            "it has no sound `{name}`; {}",
            suggest::among(name, speaker.sources.iter().map(|source| source.name()))
        ))
    });
    about(call, id, lacking(call, id, "sound", obeyed)?)
}

fn no_parameter(call: &Call, id: EntityId, name: &str) -> String {
    let own = call.world.copy::<Parameters>(id).map(|own| own.0).unwrap_or_default();
    let cure = if own.is_empty() {
        format!("give it `parameter: {name};`")
    } else {
        suggest::among(name, own.iter().map(|each| each.0.as_str()))
    };
    format!("it has no parameter `{name}`; {cure}")
}

fn with_timers<R>(call: &Call, id: EntityId, act: impl FnOnce(&mut Vec<Timer>) -> R) -> Answer<R> {
    let done = call.world.write(id, |scripted: &mut Scripted| {
        call.spend(scripted.progress.timers.len());
        act(&mut scripted.progress.timers)
    });
    lacking(call, id, "script", done)
}

members! { GLOBALS:
    /// The first entity of this name, or nil. A child is `parent/child`. It looks at every entity, so in a
    /// large stage keep what it returns.
    fn find(call, name: String) -> Option<EntityId> {
        Ok(search(call, entities::named(call.world, &name)).first().copied())
    }

    /// Every entity with this tag.
    fn find_tagged(call, tag: String) -> Vec<EntityId> {
        Ok(search(call, entities::tagged(call.world, &tag)))
    }

    /// Makes an entity from a prefab that `<game>` lists, with its `forward` along `facing`. Its script
    /// starts once the caller has returned, so its `data` can be set first.
    fn spawn(call, prefab: String, position: Option<Vec3>, facing: Option<Vec3>) -> EntityId {
        call.spend(SPAWN_STEPS);
        let id = entities::spawn(call.world, &prefab, position, facing)?;
        if call.world.read(id, |projectile: &Data<Projectile>| projectile.owner.is_none()) == Some(true) {
            // A gun that is nested in a character must not shoot that.
            let holder = hierarchy::lineage(call.world, call.caller).find(|&each| hierarchy::is_free(call.world, each));
            entities::refer(call.world, id, Projectile::NAME, "owner", Some(holder.unwrap_or(call.caller)));
        }
        Ok(id)
    }

    /// Sends an event to every script, the caller's included, once the caller has returned.
    fn broadcast(call, name: String, data: Option<Datum>) -> () {
        post(call, name, data, None)
    }

    /// A config of the stage, whose fields can be read and set: `config("render").exposure = 2`. With
    /// `statement`, it is one of that config's statements, or nil: `config("audio", "bus", "music")`.
    fn config(call, name: String, statement: Option<String>, which: Option<mlua::Value>) -> Option<Part> {
        components::config(call, &name, statement.as_deref(), &which.unwrap_or(mlua::Value::Nil))
    }

    /// Ends the game at the end of this tick.
    fn quit(call) -> () {
        call.world.the_mut::<Requests>().quits = true;
        Ok(())
    }
}

members! { AUDIO:
    /// Stops every sound, each with its `fade_out`.
    fn stop_all(call) -> () {
        let clock = call.clock();
        call.world.iter::<&mut Speaker>().iter().for_each(|speaker| _ = speaker.command(None, SoundCommand::Stop, clock));
        Ok(())
    }
}

members! { METHODS:
    /// Removes it, with all that is nested in it or attached to it, at the end of the tick. Its sounds play out.
    fn destroy(call, this: AnyEntity) -> () {
        entities::destroy(call.world, this.0);
        Ok(())
    }

    /// Sends an event to its script, if it has one, once the caller has returned.
    fn send(call, this: AnyEntity, name: String, data: Option<Datum>) -> () {
        post(call, name, data, Some(this.0))
    }

    /// Has its script's `timer` called after this long, once or again and again. It replaces a timer of the same name.
    fn start_timer(call, this: EntityId, name: String, seconds: f64, repeats: Option<bool>) -> () {
        let left = call.clock().ticks_for(seconds).max(1);
        with_timers(call, this, |timers| {
            timers.retain(|timer| timer.name != name);
            timers.push(Timer { name, left, period: (repeats == Some(true)).then_some(left) });
        })
    }

    /// It need not be running.
    fn stop_timer(call, this: EntityId, name: String) -> () {
        with_timers(call, this, |timers| timers.retain(|timer| timer.name != name))
    }

    /// In seconds, or nil if it is not running.
    fn time_left(call, this: EntityId, name: String) -> Option<f64> {
        with_timers(call, this, |timers| timers.iter().find(|timer| timer.name == name).map(|timer| timer.left as f64 * call.clock().timestep))
    }

    /// Pushes its body during this tick, in newtons.
    fn apply_force(call, this: EntityId, force: Vec3) -> () {
        about(call, this, motion::push(call.world, this, force))
    }

    /// Kicks its body, in newton seconds, at a point in the world or else at its centre.
    fn apply_impulse(call, this: EntityId, impulse: Vec3, point: Option<Vec3>) -> () {
        about(call, this, motion::kick(call.world, this, impulse, point))
    }

    /// Twists its body during this tick, in newton metres.
    fn apply_torque(call, this: EntityId, torque: Vec3) -> () {
        about(call, this, motion::twist(call.world, this, torque))
    }

    /// Has a `character` head for this level velocity during this tick, whatever else steers it.
    fn move_with(call, this: EntityId, velocity: Vec3) -> () {
        lacking(call, this, "character", call.world.write(this, |walker: &mut Walker| walker.wish = Some(velocity)))
    }

    /// Has a `character` jump, also from the air, this high or else by its `jump_height`.
    fn jump(call, this: EntityId, height: Option<f32>) -> () {
        lacking(call, this, "character", character::jump(call.world, this, height))
    }

    /// Has an entity with `seek` go to a point before it goes on after its target. Without a point, it gives that up.
    fn go_to(call, this: EntityId, point: Option<Vec3>) -> () {
        let sent = call.world.has::<Data<Seek>>(this).then(|| call.world.write(this, |agent: &mut Agent| agent.go_to(point)));
        lacking(call, this, "seek", sent.flatten())
    }

    /// Takes `hitpoints` from it, or from the nearest entity above it that has some, as a projectile
    /// does. Returns whether there was any.
    fn damage(call, this: AnyEntity, amount: f32) -> bool {
        call.spend(EVENT_STEPS);
        Ok(projectile::hurt(call.world, this.0, amount, Some(call.caller)))
    }

    /// Has its `state_machine` go to a state, unless it is there. `fade` is in seconds.
    fn play(call, this: EntityId, state: String, fade: Option<f32>) -> () {
        let left = call.world.write(this, |machine: &mut Machine| machine.play(&state, fade.map(|fade| fade.max(0.0)), call.clock()));
        if let Some(from) = about(call, this, lacking(call, this, "state_machine", left)?)? {
            call.spend(EVENT_STEPS);
            call.world.the_mut::<Events>().push(Event::StateChange { entity: this, from, to: state });
        }
        Ok(())
    }

    /// The value of one of its `parameter`s, or of a built-in one such as `speed`.
    fn get_parameter(call, this: EntityId, name: String) -> f32 {
        let own = call.world.read(this, |own: &Parameters| own.0.iter().find(|each| each.0 == name).map(|each| each.1));
        let value = match Measure::from_word(&name) {
            Some(Measure::Speed) if !call.world.has::<Walker>(this) => Some(motion::velocity(call.world, this).length()),
            Some(Measure::VerticalSpeed) => Some(motion::velocity(call.world, this).y),
            Some(Measure::ForwardSpeed) => call.world.read(this, |pose: &Pose| motion::velocity(call.world, this).dot(pose.rotation * Vec3::Z)),
            Some(built_in) => measure(call, this, built_in),
            None => own.flatten(),
        };
        about(call, this, value.ok_or_else(|| no_parameter(call, this, &name)))
    }

    /// Sets one of its `parameter`s, which transitions and sounds can wait on.
    fn set_parameter(call, this: EntityId, name: String, value: f32) -> () {
        about(call, this, parameters::set(call.world, this, &name, value).then_some(()).ok_or_else(|| no_parameter(call, this, &name)))
    }

    /// Plays its `sound` of this name, or else its first.
    fn play_sound(call, this: EntityId, name: Option<String>) -> () {
        call.spend(EVENT_STEPS);
        command_sound(call, this, name.as_deref(), SoundCommand::Play)
    }

    /// Stops its `sound` of this name, or else all of them.
    fn stop_sound(call, this: EntityId, name: Option<String>) -> () {
        command_sound(call, this, name.as_deref(), SoundCommand::Stop)
    }

    /// Changes the volume of a sound evenly.
    fn fade_sound(call, this: EntityId, name: String, volume: f32, seconds: f32) -> () {
        command_sound(call, this, Some(&name), SoundCommand::Fade { volume, seconds })
    }

    /// Has its `particle_system` give one more burst, of this many or else of its `count`.
    fn emit(call, this: EntityId, count: Option<u32>) -> () {
        let done = call.world.copy::<Pose>(this).and_then(|pose| {
            call.world.write(this, |emitter: &mut Emitter| {
                let count = count.unwrap_or(emitter.settings.count).min(emitter.settings.pool);
                call.spend(count as usize);
                emitter.burst(count, &pose, call.clock());
            })
        });
        lacking(call, this, "particle_system", done)
    }

    /// Gives its `button` the focus.
    fn focus(call, this: EntityId) -> () {
        lacking(call, this, "button", call.world.has::<Data<Button>>(this).then(|| call.world.the_mut::<Menus>().focus = Some(this)))
    }
}
