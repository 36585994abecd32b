//! The simulation's state, as `--dump-state` writes it.

use crate::camera::{Pivot, view_of};
use crate::components::{Basis, Body, Data, Heading, Name, Pose, Solid};
use crate::keyed::Keyed;
use crate::machine::Machine;
use crate::parameters::Parameters;
use crate::particles::Emitter;
use crate::physics::Physics;
use crate::sounds::Speaker;
use crate::{Input, Simulation};
use bloss_bundle::components::{Camera, Hitpoints, Measure, Tags, Timer};
use serde::Serialize;
use shipyard::{EntityId, Get, IntoIter, UniqueView, View};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct State {
    pub tick: u64,
    pub stage: String,
    pub seed: u64,
    /// Covers the tick and every number of the entities, and nothing about how assets were baked.
    pub hash: String,
    /// The actions and axes that were not 0 during the last step.
    #[serde(skip_serializing_if = "Input::is_empty")]
    pub input: Input,
    /// In file order.
    pub entities: Vec<EntityState>,
}

/// In world space.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EntityState {
    /// A child's is its parent's, a `/` and its own.
    pub name: String,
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
    /// Of an entity with a `transform_animation`.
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
        let (stage, input) = (self.stage.clone(), self.last_input.clone());
        State { tick: self.tick(), stage, seed: self.seed(), hash: self.hash(), input, entities }
    }

    /// Visits each entity's name, and the part of its state that says where it is.
    fn for_each_motion(&self, mut visit: impl FnMut(EntityId, &str, EntityState)) {
        let world = &self.world;
        world.run(
            |names: View<Name>,
             poses: View<Pose>,
             bodies: View<Body>,
             keyed: View<Keyed>,
             physics: UniqueView<Physics>| {
                for (id, (Name(name), pose)) in (&names, &poses).iter().with_id() {
                    let body = bodies.get(id).ok().map(|body| &physics.world.bodies[body.handle]);
                    let motion = EntityState {
                        position: pose.position.into(),
                        rotation: pose.rotation.into(),
                        velocity: body.map(|body| body.linvel().into()),
                        angular_velocity: body.map(|body| body.angvel().into()),
                        scale: keyed.contains(id).then_some(pose.scale.into()),
                        ..EntityState::default()
                    };
                    visit(id, name, motion);
                }
            },
        );
    }

    fn complete(&self, id: EntityId, name: &str, motion: EntityState) -> EntityState {
        let (world, gauges) = (&self.world, self.gauges(id));
        let camera = world.get::<(&Data<Camera>, &Heading, &Pivot)>(id).ok();
        let apart = camera.filter(|(camera, ..)| camera.offset != [0.0; 3] || camera.smoothing > 0.0);
        let basis = world.get::<&Basis>(id).ok().map(|basis| basis.now);
        let touched =
            world.get::<&Solid>(id).map(|solid| world.run(|physics: UniqueView<Physics>| physics.touching(*solid)));
        let sounds = world.get::<&Speaker>(id).map(|speaker| {
            let playing = speaker.sources.iter().filter(|source| source.is_playing(self.clock));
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
            particles: world.get::<&Emitter>(id).ok().map(|emitter| emitter.living(self.clock)),
            sounds: sounds.unwrap_or_default(),
            ..motion
        }
    }

    /// The state's `hash`, without the cost of the rest.
    pub fn hash(&self) -> String {
        let (world, mut bytes) = (&self.world, self.tick().to_le_bytes().to_vec());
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
        blake3::hash(&bytes).to_hex()[..32].to_owned()
    }
}
