//! Calls handlers, in a fixed order.

use super::handlers::Handler;
use super::{Library, Scripted, Scripts, Unstarted, memory, plain_data};
use crate::access::Access;
use crate::clock::Clock;
use crate::entities::{self, visibility};
use crate::events::{Event, Events};
use crate::{Datum, Failure, Simulation, hierarchy};
use glam::Vec3;
use mlua::{Function, MultiValue};
use shipyard::{EntityId, World};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

/// In one delivery. Scripts that answer each other's events would otherwise never stop.
const MOST_EVENTS: usize = 200_000;
/// What scripts keep is checked once in this many ticks, as well as for each save.
const TICKS_PER_CHECK: u64 = 32;

type Outcome = Result<(), Failure>;

struct Message {
    to: EntityId,
    handler: Handler,
    /// The receivers of a broadcast share them.
    arguments: Rc<[Datum]>,
}

/// The handlers that an event calls. One about an entity goes to the nearest script at or above that.
fn messages(world: &World, event: &Event) -> Vec<Message> {
    let about = |own: EntityId, handler, mut arguments: Vec<Datum>| {
        arguments.push(own.into());
        let to = hierarchy::lineage(world, own).find(|&each| world.has::<Scripted>(each))?;
        // A coin that two bodies reach in one tick is taken once. What an entity dies of, it still hears.
        let is_last_word = matches!(handler, Handler::Damage | Handler::Hit);
        (is_last_word || entities::is_alive(world, own)).then_some(Message { to, handler, arguments: arguments.into() })
    };
    let contact = |point: Vec3, normal: Vec3, impulse: f32| {
        Datum::table([("point", point.into()), ("normal", normal.into()), ("impulse", impulse.into())])
    };
    let both =
        |[a, b]: [EntityId; 2], handler| vec![about(a, handler, vec![b.into()]), about(b, handler, vec![a.into()])];
    let all = match *event {
        Event::ContactBegin { entities: [a, b], point, normal, impulse } => [(a, b, normal), (b, a, -normal)]
            .map(|(own, other, normal)| {
                about(own, Handler::ContactBegin, vec![other.into(), contact(point, normal, impulse)])
            })
            .into(),
        Event::ContactEnd { entities } => both(entities, Handler::ContactEnd),
        Event::TriggerEnter { trigger, visitor } => both([trigger, visitor], Handler::TriggerEnter),
        Event::TriggerExit { trigger, visitor } => both([trigger, visitor], Handler::TriggerExit),
        Event::StateChange { entity, ref from, ref to } => [(Handler::StateExit, from), (Handler::StateEnter, to)]
            .map(|(handler, state)| about(entity, handler, vec![state.as_str().into()]))
            .into(),
        Event::Damage { entity, amount, source } => {
            vec![about(entity, Handler::Damage, vec![amount.into(), source.map_or(Datum::Nil, Datum::from)])]
        }
        Event::Hit { projectile, other, point, normal } => {
            vec![about(projectile, Handler::Hit, vec![other.into(), contact(point, normal, 0.0)])]
        }
        Event::Arrival { entity } => vec![about(entity, Handler::Arrive, Vec::new())],
        Event::Focus { button } => vec![about(button, Handler::Focus, Vec::new())],
        Event::Press { button } => vec![about(button, Handler::Press, Vec::new())],
        Event::Custom { ref name, ref data, sender, receiver } => {
            let receivers = receiver.map_or_else(|| world.all_with::<Scripted>(), |only| vec![only]);
            let arguments: Rc<[Datum]> =
                Rc::new([name.as_str().into(), data.clone(), sender.map_or(Datum::Nil, Datum::from)]);
            let living = receivers.into_iter().filter(|&to| entities::is_alive(world, to));
            living.map(|to| Some(Message { to, handler: Handler::Event, arguments: Rc::clone(&arguments) })).collect()
        }
    };
    all.into_iter().flatten().collect()
}

impl Scripts {
    /// Lends the world to the API for a while. It comes back after a panic too, since a tick may be guarded.
    fn with(&self, world: &mut World, act: impl FnOnce(&Self) -> Outcome) -> Outcome {
        std::mem::swap(world, &mut self.host().world);
        let outcome = catch_unwind(AssertUnwindSafe(|| act(self)));
        let mut host = self.host();
        host.current = None;
        std::mem::swap(world, &mut host.world);
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn world<R>(&self, act: impl FnOnce(&World) -> R) -> R {
        act(&self.host().world)
    }

    fn script_of(&self, id: EntityId) -> Option<u32> {
        self.world(|world| world.read(id, |scripted: &Scripted| scripted.script))
    }

    fn function(&self, script: u32, handler: Handler) -> Option<Function> {
        self.lua.app_data_ref::<Library>()?.0[script as usize].as_ref()?.handlers[handler as usize].clone()
    }

    /// An error that has no place of its own is put at the handler's first line.
    fn blame_handler(&self, error: &mlua::Error, id: EntityId, script: Option<u32>, handler: Handler) -> Failure {
        let line = |script| self.function(script, handler).and_then(|function| function.info().line_defined);
        let place = script.map(|script| (script, line(script).unwrap_or(1) as u32));
        let entity = self.world(|world| entities::name(world, id));
        Failure { entity, handler: Some(handler.name().to_owned()), ..self.blame(error, place) }
    }

    fn call(&self, id: EntityId, handler: Handler, arguments: &[Datum]) -> Outcome {
        let Some(script) = self.script_of(id) else { return Ok(()) };
        let function = self.function(script, handler);
        if function.is_none() && handler != Handler::Start {
            return Ok(());
        }
        let called = self.world(|world| memory::this(&self.lua, world, id)).and_then(|this| {
            let (Some(function), Some(this)) = (&function, this) else { return Ok(()) };
            let arguments = arguments.iter().map(|argument| plain_data::to_luau(&self.lua, argument));
            let arguments =
                [Ok(mlua::Value::Table(this))].into_iter().chain(arguments).collect::<mlua::Result<MultiValue>>()?;
            self.host().current = Some(id);
            self.budget.renew();
            function.call::<()>(arguments).and_then(|()| self.budget.spend(0))
        });
        called.map_err(|error| self.blame_handler(&error, id, Some(script), handler))
    }

    fn start(&self, id: EntityId) -> Outcome {
        let begin = |scripted: &mut Scripted| !std::mem::replace(&mut scripted.progress.has_started, true);
        if self.world(|world| world.write(id, begin)) != Some(true) {
            return Ok(());
        }
        self.call(id, Handler::Start, &[])?;
        self.world(|world| self.check_self(world, id))
    }

    /// Starts new scripts and delivers events, with all that those lead to.
    fn drain(&self) -> Outcome {
        let backlog = self.world(|world| world.the::<Unstarted>().0.len() + world.the::<Events>().pending.len());
        for count in 0.. {
            if let Some(id) = self.world(|world| world.the_mut::<Unstarted>().0.pop_front()) {
                self.start(id)?;
                self.refuse_flood(count, backlog, id, Handler::Start)?;
                continue;
            }
            let Some(event) = self.world(|world| world.the_mut::<Events>().pending.pop_front()) else { break };
            for Message { to, handler, arguments } in self.world(|world| messages(world, &event)) {
                self.call(to, handler, &arguments)?;
                let waiting = self.world(|world| world.the::<Events>().pending.len());
                self.refuse_flood(count + waiting, backlog, to, handler)?;
            }
            self.world(|world| world.the_mut::<Events>().delivered.push(event));
        }
        Ok(())
    }

    fn refuse_flood(&self, count: usize, backlog: usize, id: EntityId, handler: Handler) -> Outcome {
        if count <= backlog + MOST_EVENTS {
            return Ok(());
        }
        let message = format!(
            "one tick has led to more than {MOST_EVENTS} events and starts; look for handlers that set each other off"
        );
        Err(self.blame_handler(&mlua::Error::runtime(message), id, self.script_of(id), handler))
    }

    /// The name of an entity's next timer that has run out.
    fn take_due_timer(&self, id: EntityId) -> Option<String> {
        let take = |Scripted { progress, .. }: &mut Scripted| {
            let index = progress.timers.iter().position(|timer| timer.left == 0)?;
            let name = progress.timers[index].name.clone();
            match progress.timers[index].period {
                // An edited save may have a period of 0, which would be due for ever.
                Some(period) => progress.timers[index].left = period.max(1),
                None => _ = progress.timers.remove(index),
            }
            Some(name)
        };
        self.world(|world| world.write(id, take)).flatten()
    }

    fn tick(&self, clock: Clock) -> Outcome {
        let (mut running, mut timed) = (self.world(World::all_with::<Scripted>), Vec::new());
        self.world(|world| {
            let is_awake = |id| {
                world
                    .read(id, |scripted: &Scripted| scripted.while_paused)
                    .flatten()
                    .unwrap_or_else(|| visibility::menu_of(world, id).is_some())
            };
            running.retain(|&id| !clock.is_paused || is_awake(id));
            for &id in &running {
                world.write(id, |Scripted { progress, .. }: &mut Scripted| {
                    progress.timers.iter_mut().for_each(|timer| timer.left = timer.left.saturating_sub(1));
                    timed.extend(progress.timers.iter().any(|timer| timer.left == 0).then_some(id));
                });
            }
        });
        self.drain()?;
        let is_alive = |id| self.world(|world| entities::is_alive(world, id));
        for id in timed {
            while let Some(name) = self.take_due_timer(id).filter(|_| is_alive(id)) {
                self.call(id, Handler::Timer, &[name.into()])?;
            }
        }
        running
            .into_iter()
            .filter(|&id| is_alive(id))
            .try_for_each(|id| self.call(id, Handler::Tick, &[clock.timestep.into()]))?;
        self.drain()?;
        if clock.unbroken().tick.is_multiple_of(TICKS_PER_CHECK) {
            self.world(|world| self.check_plain(world))
        } else {
            Ok(())
        }
    }
}

impl Simulation {
    pub(crate) fn run_scripts(&mut self) -> Outcome {
        let clock = *self.world.the::<Clock>();
        self.scripts.as_ref().map_or(Ok(()), |scripts| scripts.with(&mut self.world, |scripts| scripts.tick(clock)))
    }

    pub(crate) fn deliver(&mut self) -> Outcome {
        let Some(scripts) = &self.scripts else {
            let Events { pending, delivered, .. } = &mut *self.world.the_mut::<Events>();
            delivered.extend(pending.drain(..));
            return Ok(());
        };
        scripts.with(&mut self.world, Scripts::drain)
    }

    pub(crate) fn finish_script(&mut self, id: EntityId) -> Outcome {
        let Some(scripts) = self.scripts.as_ref().filter(|_| self.world.has::<Scripted>(id)) else { return Ok(()) };
        scripts.with(&mut self.world, |scripts| scripts.call(id, Handler::Finish, &[]).and_then(|()| scripts.drain()))
    }
}
