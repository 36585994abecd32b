//! The simulation's state, as `--dump-state` writes it.

use crate::access::Access;
use crate::behaviours::{agents::Agent, character::Walker, orbit::Orbit, projectile::Flight};
use crate::camera::{Pivot, view_of};
use crate::clock::Clock;
use crate::components::{Basis, Body, Data, Heading, Name, Pose, Solid};
use crate::content::Content;
use crate::entities::visibility::Unseen;
use crate::entities::{self, Origin, motion, rows};
use crate::hierarchy::Mobile;
use crate::input::Inputs;
use crate::keyed::Keyed;
use crate::machine::Machine;
use crate::menus::Menus;
use crate::parameters::{Gauges, Parameters};
use crate::particles::Emitter;
use crate::physics::Physics;
use crate::run::{Requests, Run};
use crate::script::Scripted;
use crate::sounds::Speaker;
use crate::{Datum, Ending, Input, Simulation};
use bloss_bundle::components::{Camera, Hitpoints, Lifetime, Measure, Tags, Text, Timer};
use serde::Serialize;
use shipyard::{EntityId, Get, IntoIter, UniqueView, View};
use std::collections::BTreeMap;
use std::ops::Not;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct State {
    pub tick: u64,
    pub stage: String,
    pub seed: u64,
    /// Covers the stage's time, every number of the entities and scripts' data, and nothing about how assets were baked.
    pub hash: String,
    /// The actions and axes that were not 0 during the last step.
    #[serde(skip_serializing_if = "Input::is_empty")]
    pub input: Input,
    #[serde(skip_serializing_if = "Not::not")]
    pub paused: bool,
    /// The game has quit.
    #[serde(skip_serializing_if = "Not::not")]
    pub ended: bool,
    /// The name of the button that has the focus.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<String>,
    /// The table that all scripts share. Entities are given by their names.
    #[serde(skip_serializing_if = "Datum::is_empty", serialize_with = "Datum::serialize_plainly")]
    pub game: Datum,
    /// In file order, and then in the order that they were spawned.
    pub entities: Vec<EntityState>,
}

/// In world space.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EntityState {
    /// A child's is its parent's, a `/` and its own.
    pub name: String,
    /// Its place among the entities that the stage has had, from 0.
    #[serde(skip)]
    pub serial: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    pub position: [f32; 3],
    /// A quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    /// Of a body that can move, in metres per second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub velocity: Option<[f32; 3]>,
    /// Of a body that can move, in radians per second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub angular_velocity: Option<[f32; 3]>,
    /// Of an entity with a `transform_animation`, or that a script or a behaviour moves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<[f32; 3]>,
    /// Of a camera with an offset or smoothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eye: Option<[f32; 3]>,
    /// The entities that its collider touches, or that are inside its trigger.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contacts: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hitpoints: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timer: Option<f32>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub animation: Option<AnimationState>,
    /// How many are alive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub particles: Option<u32>,
    /// The names of those that are playing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sounds: Vec<String>,
    /// Of a `character`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grounded: Option<bool>,
    /// It is not drawn.
    #[serde(skip_serializing_if = "Not::not")]
    pub hidden: bool,
    /// What its `text` says, in a stage with scripts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Its script's `self`, less the entity.
    #[serde(rename = "self", skip_serializing_if = "Datum::is_empty", serialize_with = "Datum::serialize_plainly")]
    pub data: Datum,
    /// The project's own components, by name.
    #[serde(skip_serializing_if = "Datum::is_empty", serialize_with = "Datum::serialize_plainly")]
    pub components: Datum,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AnimationState {
    pub state: String,
    /// The place in the state's clip, in seconds.
    pub time: f32,
    /// Below 1 while the state is fading in.
    pub weight: f32,
}

impl Simulation {
    pub fn state(&self) -> State {
        let mut entities = Vec::new();
        self.for_each_motion(|id, name, motion| entities.push(self.complete(id, name, motion)));
        entities.sort_by_key(|entity| entity.serial);
        let world = &self.world;
        State {
            tick: self.tick(),
            stage: Content::of(world).stage().name.clone(),
            seed: self.seed(),
            hash: self.hash(),
            input: world.the::<Inputs>().now.clone(),
            paused: crate::tick::is_pause_wanted(world),
            ended: self.ending == Some(Ending::Quit),
            focus: world.the::<Menus>().focus.and_then(|button| entities::name(world, button)),
            game: self.with_names(self.game_table()),
            entities,
        }
    }

    pub(crate) fn game_table(&self) -> Datum {
        self.scripts.as_ref().map_or_else(|| self.carried.datum.clone(), |scripts| scripts.game())
    }

    fn own_data(&self, id: EntityId) -> Datum {
        self.scripts.as_ref().map(|scripts| scripts.own_data(&self.world, id)).unwrap_or_default()
    }

    fn own_components(&self, content: &Content, id: EntityId) -> Datum {
        let own = content.bundle.manifest().components.iter().filter_map(|custom| {
            let (row, declaration) =
                (rows::of(&self.world, content, id, &custom.name).pop()?, content.declaration(&custom.name)?);
            let fields = declaration
                .fields
                .iter()
                .enumerate()
                .map(|(index, field)| (field.name.as_str(), row.or_default(declaration, index).into()));
            Some((custom.name.as_str(), Datum::table(fields.filter(|(_, value)| *value != Datum::Nil))))
        });
        Datum::table(own)
    }

    fn with_names(&self, datum: Datum) -> Datum {
        datum.map_entities(&|id| entities::name(&self.world, id).as_deref().unwrap_or("(destroyed)").into())
    }

    /// Visits each entity's name, and the part of its state that says where it is.
    fn for_each_motion(&self, mut visit: impl FnMut(EntityId, &str, EntityState)) {
        let world = &self.world;
        world.run(
            |names: View<Name>,
             poses: View<Pose>,
             bodies: View<Body>,
             (keyed, mobile, origins): (View<Keyed>, View<Mobile>, View<Origin>),
             physics: UniqueView<Physics>| {
                for (id, (Name(name), pose)) in (&names, &poses).iter().with_id() {
                    let body = bodies.get(id).ok().map(|body| &physics.world.bodies[body.handle]);
                    let motion = EntityState {
                        serial: origins[id].serial,
                        position: pose.position.into(),
                        rotation: pose.rotation.into(),
                        velocity: body.map(|body| body.linvel().into()),
                        angular_velocity: body.map(|body| body.angvel().into()),
                        scale: (keyed.contains(id) || mobile.contains(id)).then_some(pose.scale.into()),
                        ..EntityState::default()
                    };
                    visit(id, name, motion);
                }
            },
        );
    }

    fn complete(&self, id: EntityId, name: &str, motion: EntityState) -> EntityState {
        let (world, inputs) = (&self.world, self.world.the::<Inputs>());
        let gauges = Gauges::new(world, &inputs.now, id);
        let camera = world.get::<(&Data<Camera>, &Heading, &Pivot)>(id).ok();
        let apart = camera
            .filter(|(camera, _, pivot)| camera.offset != [0.0; 3] || camera.smoothing > 0.0 || pivot.lift != 0.0);
        let basis = world.get::<&Basis>(id).ok().map(|basis| basis.now);
        let touched =
            world.get::<&Solid>(id).map(|solid| world.run(|physics: UniqueView<Physics>| physics.touching(*solid)));
        let sounds = world.get::<&Speaker>(id).map(|speaker| {
            let playing = speaker.sources.iter().filter(|source| source.is_playing(gauges.clock));
            playing.map(|source| source.name().to_owned()).collect()
        });
        EntityState {
            name: name.to_owned(),
            tags: world.get::<&Data<Tags>>(id).map(|tags| tags.names.clone()).unwrap_or_default(),
            eye: apart.map(|(camera, heading, pivot)| view_of(&camera.0, pivot.now, heading.look, basis).eye.into()),
            contacts: touched
                .iter()
                .flatten()
                .filter_map(|&other| Some(world.get::<&Name>(other).ok()?.0.clone()))
                .collect(),
            hitpoints: gauges.measure(Measure::Hitpoints),
            timer: gauges.measure(Measure::Timer),
            parameters: world.get::<&Parameters>(id).map(|own| own.0.iter().cloned().collect()).unwrap_or_default(),
            animation: world.get::<&Machine>(id).ok().map(|machine| machine.state()),
            particles: world.get::<&Emitter>(id).ok().map(|emitter| emitter.living(gauges.clock)),
            sounds: sounds.unwrap_or_default(),
            grounded: world.read(id, Walker::is_grounded),
            hidden: world.has::<Unseen>(id),
            text: self.scripts.as_ref().and_then(|_| world.read(id, |text: &Data<Text>| text.text.clone())),
            data: self.with_names(self.own_data(id)),
            components: self.own_components(&world.the::<Content>(), id),
            velocity: if world.has::<Walker>(id) || world.has::<Flight>(id) {
                Some(motion::velocity(world, id).into())
            } else {
                motion.velocity
            },
            ..motion
        }
    }

    /// The state's `hash`, without the cost of the rest.
    pub fn hash(&self) -> String {
        let (world, mut bytes) = (&self.world, self.world.the::<Clock>().tick.to_le_bytes().to_vec());
        let mut add = |numbers: &[f32]| bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        self.for_each_motion(|_, _, entity| {
            add(&entity.position);
            add(&entity.rotation);
            [entity.velocity, entity.angular_velocity, entity.scale].iter().flatten().for_each(|vector| add(vector));
        });
        for (_, pivot) in world.iter::<(&Data<Camera>, &Pivot)>().iter().filter(|(camera, _)| camera.smoothing > 0.0) {
            add(&pivot.now.to_array());
        }
        world.iter::<&Data<Hitpoints>>().iter().for_each(|hitpoints| add(&[hitpoints.value]));
        world.iter::<&Data<Timer>>().iter().for_each(|timer| add(&[timer.time]));
        world.iter::<&Parameters>().iter().flat_map(|own| &own.0).for_each(|(_, value)| add(&[*value]));
        world.iter::<&Machine>().iter().for_each(|machine| machine.add_to_hash(&mut bytes));
        world.iter::<&Emitter>().iter().for_each(|emitter| emitter.add_to_hash(&mut bytes));
        world.iter::<&Speaker>().iter().for_each(|speaker| speaker.add_to_hash(&mut bytes));
        self.hash_gameplay(&mut bytes);
        blake3::hash(&bytes).to_hex()[..32].to_owned()
    }

    /// Adds nothing for a stage that has no scripts, menus or behaviours.
    fn hash_gameplay(&self, bytes: &mut Vec<u8>) {
        fn add(bytes: &mut Vec<u8>, value: &impl Serialize) {
            _ = ciborium::into_writer(value, bytes);
        }
        let world = &self.world;
        macro_rules! add_all {
            ($($kind:ty),+) => { $(world.iter::<&$kind>().iter().for_each(|each| add(bytes, each));)+ };
        }
        add_all!(Walker, Orbit, Flight, Agent);
        world.iter::<&Data<Lifetime>>().iter().for_each(|left| add(bytes, &left.seconds));
        world.run(|unseen: View<Unseen>| unseen.iter().ids().for_each(|id| add(bytes, &id)));
        world.the::<Menus>().focus.iter().for_each(|button| add(bytes, button));
        world.the::<Requests>().next_stage.iter().for_each(|(_, ticks)| add(bytes, ticks));
        if self.scripts.is_some() {
            add(bytes, &(&world.the::<Run>().random, world.the::<Requests>().is_paused));
            for id in world.all_with::<Scripted>() {
                world.read(id, |scripted: &Scripted| add(bytes, &scripted.progress));
                add(bytes, &self.own_data(id));
            }
        }
        Some(self.game_table()).iter().filter(|game| !game.is_empty()).for_each(|game| add(bytes, game));
        let content = Content::of(world);
        if !content.bundle.manifest().components.is_empty() {
            let own = world.all_with::<Name>().into_iter().map(|id| self.own_components(&content, id));
            own.filter(|own| !own.is_empty()).for_each(|own| add(bytes, &own));
        }
    }
}
