//! Fills a world from a stage's tables, one column at a time.

use crate::camera::{self, Pivot, Target, framed};
use crate::clock::Clock;
use crate::components::{Appearance, Card, Data, Finish, Font, Heading, ModelLights, Name, Pose, PreviousPose, Shaded};
use crate::keyed::Keyed;
use crate::lights::{self, Lamps};
use crate::machine::Machine;
use crate::parameters::Parameters;
use crate::particles::Emitter;
use crate::sounds::{Source, Speaker};
use crate::{bodies, hierarchy};
use bloss_bundle::Bundle;
use bloss_bundle::components::{
    Camera, CameraController, Hitpoints, Material, Model, Parameter, ParticleSystem, Shader, Sound, Sprite, State,
    StateMachine, Tags, Terrain, Text, Timer, Transform, TransformAnimation, Transition, Water,
};
use bloss_bundle::material::Overrides;
use bloss_bundle::orientation::Look;
use bloss_bundle::rig::Rig;
use bloss_bundle::schema::Declared;
use bloss_bundle::shader::ShaderUse;
use bloss_bundle::stage::{Drawable, Framing, Stage};
use glam::{Quat, Vec3};
use shipyard::{EntityId, World};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

struct Spawner<'a> {
    world: World,
    bundle: &'a Bundle,
    stage: &'a Stage,
    /// These two are by entity.
    ids: Vec<EntityId>,
    transforms: Vec<Transform>,
}

pub fn world(bundle: &Bundle, stage: &Stage, seed: u64, clock: Clock) -> World {
    let mut world = World::new();
    world.add_unique(clock);
    let mut transforms = vec![Transform::default(); stage.entities.len()];
    for (entity, transform) in stage.components() {
        transforms[entity as usize] = transform;
    }
    let named = stage.entities.iter().zip(&transforms);
    let ids =
        named.map(|(name, transform)| world.add_entity((Name(name.clone()), Pose::of(transform, None)))).collect();

    let mut spawner = Spawner { world, bundle, stage, ids, transforms };
    spawner.keyed_motion();
    spawner.column::<CameraController>();
    spawner.column::<Hitpoints>();
    spawner.column::<Timer>();
    spawner.column::<Tags>();
    spawner.column::<Water>();
    spawner.looks();
    spawner.shaders();
    spawner.lights();
    spawner.cameras();
    spawner.machines();
    spawner.emitters(seed);
    spawner.speakers(clock);
    let rides = hierarchy::spawn(&mut spawner.world, bundle, stage, &spawner.ids);
    bodies::spawn(&mut spawner.world, bundle, stage, &spawner.ids, &rides);
    spawner.world.run(camera::aim);
    spawner.world.iter::<&mut Heading>().iter().for_each(|heading| heading.previous = heading.look);
    spawner.world
}

/// The components of a kind that an entity can have several of.
fn by_entity<T>(components: impl Iterator<Item = (u32, T)>) -> BTreeMap<u32, Vec<T>> {
    let mut groups: BTreeMap<u32, Vec<T>> = BTreeMap::new();
    components.for_each(|(entity, each)| groups.entry(entity).or_default().push(each));
    groups
}

impl Spawner<'_> {
    fn add(&mut self, entity: u32, components: impl shipyard::sparse_set::TupleAddComponent) {
        self.world.add_component(self.ids[entity as usize], components);
    }

    fn column<T: Declared>(&mut self) {
        self.stage.components::<T>().for_each(|(entity, component)| self.add(entity, Data(component)));
    }

    /// A timer can start an entity partway along, so this comes before all that reads its transform.
    fn keyed_motion(&mut self) {
        let timers: HashMap<u32, Timer> = self.stage.components().collect();
        for (entity, animation) in self.stage.components::<TransformAnimation>() {
            let transform = &mut self.transforms[entity as usize];
            let keyed = Keyed::new(&animation, transform.clone(), timers.get(&entity).map_or(0.0, |timer| timer.time));
            *transform = keyed.at(0.0);
            let pose = Pose::of(transform, None);
            self.add(entity, (keyed, pose, PreviousPose(pose)));
        }
    }

    fn looks(&mut self) {
        let (mut materials, mut lights) = (by_entity(self.stage.components::<Material>()), HashMap::new());
        let models = self.stage.components::<Model>();
        let with_shadows: HashSet<u32> =
            models.filter(|(_, model)| model.light_shadows).map(|(entity, _)| entity).collect();
        for (entity, Terrain { shading, .. }) in self.stage.components() {
            materials.insert(entity, vec![Material { shading, ..Material::default() }]);
        }
        for &Drawable { entity, model: index, scale, is_raw, light_scale } in &self.stage.drawables {
            self.add(entity, Appearance { model: index, scale: scale.into(), is_raw });
            let model = &self.bundle.manifest().models[index as usize];
            if let Some(given) = materials.remove(&entity) {
                let each = model.materials.iter().map(|baked| Overrides::of(Material::layers(&given, &baked.name)));
                self.add(entity, Finish(each.collect()));
            }
            if let Some(scale) = light_scale {
                let lights = Arc::clone(lights.entry(index).or_insert_with(|| model.lights().collect()));
                self.add(entity, ModelLights { lights, scale, casts_shadows: with_shadows.contains(&entity) });
            }
        }
        for (entity, text, font) in self.stage.components_with_assets::<Text>() {
            font.into_iter().for_each(|font| self.add(entity, (Data(text.clone()), Font(font))));
        }
        for (entity, sprite, sheet) in self.stage.components_with_assets::<Sprite>() {
            sheet.into_iter().for_each(|sheet| self.add(entity, Card { sheet, settings: Arc::new(sprite.clone()) }));
        }
    }

    fn shaders(&mut self) {
        let Self { bundle, stage, .. } = *self;
        let Some(table) = stage.components.iter().find(|table| table.name == Shader::NAME) else { return };
        let declaration = Shader::declaration();
        for (row, (entity, Shader { material, reach, .. }, shader)) in stage.components_with_assets().enumerate() {
            let Some(shader) = shader else { continue };
            let values = bundle.manifest().shaders[shader as usize].values(&table.extras(&declaration, row)).into();
            self.add(entity, Shaded(ShaderUse { shader, values, material: material.map(Arc::from), reach }));
        }
    }

    fn lights(&mut self) {
        let suns: Vec<_> = lights::suns(self.stage, &self.transforms).collect();
        suns.into_iter().for_each(|(entity, sun)| self.add(entity, sun));
        by_entity(lights::lamps(self.stage)).into_iter().for_each(|(entity, own)| self.add(entity, Lamps(own)));
    }

    fn cameras(&mut self) {
        for (entity, camera) in self.stage.components::<Camera>() {
            add_camera(&mut self.world, self.ids[entity as usize], &self.transforms[entity as usize], camera);
            if let Some(target) = self.stage.referent::<Camera>(entity, "target") {
                self.add(entity, Target(self.ids[target as usize]));
            }
        }
        // A stage without a camera can still be seen, and flown through at a speed that suits its size.
        if let Some(framing @ Framing { eye, target, .. }) = self.stage.framing {
            let speed = Some([Vec3::from(eye).distance(target.into()) / 2.0; 3]);
            let id = self.world.add_entity(Data(CameraController { speed, ..CameraController::default() }));
            let (transform, camera) = framed(framing);
            add_camera(&mut self.world, id, &transform, camera);
        }
    }

    fn machines(&mut self) {
        let Self { bundle, stage, .. } = *self;
        for (entity, parameters) in by_entity(stage.components::<Parameter>()) {
            self.add(entity, Parameters(parameters.into_iter().map(|each| (each.name, each.value)).collect()));
        }
        let mut states =
            by_entity(stage.components_with_assets::<State>().map(|(entity, state, clip)| (entity, (state, clip))));
        let (mut transitions, mut rigs) = (by_entity(stage.components::<Transition>()), HashMap::new());
        for (entity, settings, clip) in stage.components_with_assets::<StateMachine>() {
            let Ok(index) = self.world.get::<&Appearance>(self.ids[entity as usize]).map(|shown| shown.model) else {
                continue;
            };
            let model = &bundle.manifest().models[index as usize];
            let rig = Arc::clone(rigs.entry(index).or_insert_with(|| Arc::new(Rig::new(bundle, model))));
            let (states, transitions) = (states.remove(&entity), transitions.remove(&entity));
            let machine = Machine::new(
                (settings, clip),
                states.unwrap_or_default(),
                transitions.unwrap_or_default(),
                &model.clips,
                rig,
            );
            machine.into_iter().for_each(|machine| self.add(entity, machine));
        }
    }

    /// An emitter's numbers follow from its name, so that they stay when other entities come and go.
    fn emitters(&mut self, seed: u64) {
        let mut namesakes: HashMap<&str, u64> = HashMap::new();
        for (entity, settings, texture) in self.stage.components_with_assets::<ParticleSystem>() {
            let name = self.stage.entities[entity as usize].as_str();
            let occurrence = *namesakes.entry(name).and_modify(|count| *count += 1).or_default();
            let numbers = [seed, settings.seed.into(), occurrence].map(u64::to_le_bytes).concat();
            let hash = blake3::hash(&[&numbers, name.as_bytes()].concat());
            self.add(entity, Emitter::new(settings, texture, u64::from_le_bytes(hash.as_bytes().as_chunks().0[0])));
        }
    }

    fn speakers(&mut self, clock: Clock) {
        let sources = self.stage.components_with_assets::<Sound>().filter_map(|(entity, settings, asset)| {
            let length = self.bundle.manifest().sounds[asset? as usize].layout.seconds();
            Some((entity, Source::new(settings, asset?, length, clock)))
        });
        for (entity, sources) in by_entity(sources) {
            self.add(entity, Speaker { sources, position: Vec3::ZERO });
        }
    }
}

fn add_camera(world: &mut World, id: EntityId, transform: &Transform, camera: Camera) {
    let (look, pose) = (Look::of(transform, &camera), Pose::of(transform, Some(&camera)));
    let heading = Heading { look, previous: look, roll: Quat::from_rotation_z(transform.rotation[2].to_radians()) };
    let pivot = Pivot { now: pose.position, previous: pose.position };
    world.add_component(id, (pose, PreviousPose(pose), heading, pivot, Data(camera)));
}
