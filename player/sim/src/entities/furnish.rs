//! Turns tables of components into what the world holds, one column at a time.

use super::Origin;
use super::rows::Describer;
use crate::access::Access;
use crate::behaviours;
use crate::camera;
use crate::clock::Clock;
use crate::components::{Appearance, Card, Data, Finish, Font, ModelLights, Pose, PreviousPose, Shaded};
use crate::content::Content;
use crate::keyed::Keyed;
use crate::lights::{self, Lamps, Sun};
use crate::machine::Machine;
use crate::parameters::Parameters;
use crate::particles::Emitter;
use crate::physics::bodies::Geometry;
use crate::random::Random;
use crate::scenery;
use crate::script::Scripted;
use crate::sounds::{Source, Speaker};
use bloss_bundle::components::*;
use bloss_bundle::material::Overrides;
use bloss_bundle::schema::Declared;
use bloss_bundle::shader::ShaderUse;
use bloss_bundle::stage::{Drawable, Stage};
use shipyard::{EntityId, World};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

/// Components that are turned into the world's together.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    Looks,
    Shader,
    Text,
    Sprite,
    Lights,
    Parameters,
    Machine,
    Emitter,
    Speaker,
    Script,
}

impl Group {
    pub const ALL: [Self; 10] = [
        Self::Looks,
        Self::Shader,
        Self::Text,
        Self::Sprite,
        Self::Lights,
        Self::Parameters,
        Self::Machine,
        Self::Emitter,
        Self::Speaker,
        Self::Script,
    ];

    pub fn components(self) -> &'static [&'static str] {
        match self {
            Self::Looks => &[Model::NAME, Shape::NAME, Terrain::NAME, TerrainLayer::NAME, Material::NAME],
            Self::Shader => &[Shader::NAME],
            Self::Text => &[Text::NAME],
            Self::Sprite => &[Sprite::NAME],
            Self::Lights => &[DirLight::NAME, PointLight::NAME, SpotLight::NAME],
            Self::Parameters => &[Parameter::NAME],
            Self::Machine => &[StateMachine::NAME, State::NAME, Transition::NAME],
            Self::Emitter => &[ParticleSystem::NAME],
            Self::Speaker => &[Sound::NAME],
            Self::Script => &[Script::NAME],
        }
    }

    fn strip(self, world: &mut World, id: EntityId) {
        match self {
            Self::Looks => world.delete_component::<(Appearance, Finish, ModelLights)>(id),
            Self::Shader => world.delete_component::<(Shaded,)>(id),
            Self::Text => world.delete_component::<(Font,)>(id),
            Self::Sprite => world.delete_component::<(Card,)>(id),
            Self::Lights => world.delete_component::<(Sun, Lamps)>(id),
            Self::Parameters => world.delete_component::<(Parameters,)>(id),
            Self::Machine => world.delete_component::<(Machine,)>(id),
            Self::Emitter => world.delete_component::<(Emitter,)>(id),
            Self::Speaker => world.delete_component::<(Speaker,)>(id),
            Self::Script => world.delete_component::<(Scripted,)>(id),
        }
    }
}

/// Makes a group of one entity anew from its rows, and goes on from where the old one was.
/// After an error, nothing has changed.
pub fn again(world: &mut World, content: &Content, id: EntityId, group: Group) -> Result<(), String> {
    let origin: Origin = world.copy(id).ok_or("the entity is gone")?;
    let part = Describer { world, content, id, origin }.stage(group.components())?;
    let transform = super::rows::of(world, content, id, Transform::NAME).pop().unwrap_or_default().read();
    let machine = (group == Group::Machine).then(|| world.read(id, Machine::progress)).flatten();
    let emitter = (group == Group::Emitter).then(|| world.remove::<(Emitter,)>(id).0).flatten();
    let speaker = (group == Group::Speaker).then(|| world.read(id, Speaker::progress)).flatten();
    let script = (group == Group::Script).then(|| world.remove::<(Scripted,)>(id).0).flatten();
    let since = (group == Group::Sprite).then(|| world.read(id, |card: &Card| card.since)).flatten();
    if matches!(group, Group::Looks | Group::Shader | Group::Machine) {
        scenery::stir(world, id);
    }
    group.strip(world, id);
    Furnisher { world, content, part: &part, ids: &[id], transforms: vec![transform] }.group(group);
    machine.map(|old| world.write(id, |new: &mut Machine| new.resume(old)));
    emitter.map(|old| world.write(id, |new: &mut Emitter| new.progress = old.progress));
    speaker.map(|old| world.write(id, |new: &mut Speaker| new.resume(old)));
    script.map(|old| world.write(id, |new: &mut Scripted| new.take_over(old)));
    since.map(|since| world.write(id, |new: &mut Card| new.restart(since)));
    Ok(())
}

pub struct Furnisher<'a> {
    pub world: &'a mut World,
    pub content: &'a Content,
    pub part: &'a Stage,
    /// These two are by entity.
    pub ids: &'a [EntityId],
    pub transforms: Vec<Transform>,
}

/// The components of a kind that an entity can have several of.
fn by_entity<T>(components: impl Iterator<Item = (u32, T)>) -> BTreeMap<u32, Vec<T>> {
    let mut groups: BTreeMap<u32, Vec<T>> = BTreeMap::new();
    components.for_each(|(entity, each)| groups.entry(entity).or_default().push(each));
    groups
}

impl Furnisher<'_> {
    /// All but the hierarchy and the bodies.
    pub fn everything(mut self) {
        let Self { content, part, ids, .. } = self;
        content.plain.iter().for_each(|plain| (plain.fill)(self.world, part, ids));
        let now = self.clock().seconds() as f32;
        for &entity in part.table(Timer::NAME).iter().flat_map(|table| &table.entities) {
            self.world.write(ids[entity as usize], |timer: &mut Data<Timer>| timer.0.time -= now);
        }
        self.keyed_motion();
        Group::ALL.into_iter().for_each(|group| self.group(group));
        part.collision_meshes.iter().for_each(|each| self.add(each.entity, Geometry(each.mesh)));
        for (entity, settings) in part.components::<Camera>() {
            camera::add(self.world, ids[entity as usize], &self.transforms[entity as usize], settings);
        }
        for table in part.components.iter().filter(|table| behaviours::COMPONENTS.contains(&table.name.as_str())) {
            table.entities.iter().for_each(|&entity| _ = behaviours::equip(self.world, ids[entity as usize]));
        }
    }

    fn group(&mut self, group: Group) {
        match group {
            Group::Looks => self.looks(),
            Group::Shader => self.shaders(),
            Group::Text => self.texts(),
            Group::Sprite => self.sprites(),
            Group::Lights => self.lights(),
            Group::Parameters => self.parameters(),
            Group::Machine => self.machines(),
            Group::Emitter => self.emitters(),
            Group::Speaker => self.speakers(),
            Group::Script => self.scripts(),
        }
    }

    fn add(&mut self, entity: u32, components: impl shipyard::sparse_set::TupleAddComponent) {
        self.world.add_component(self.ids[entity as usize], components);
    }

    fn clock(&self) -> Clock {
        *self.world.the()
    }

    /// A timer can start an entity partway along, so this comes before all that reads its transform.
    fn keyed_motion(&mut self) {
        let (timers, now): (HashMap<u32, Timer>, _) = (self.part.components().collect(), self.clock().seconds());
        for (entity, animation) in self.part.components::<TransformAnimation>() {
            let transform = &mut self.transforms[entity as usize];
            let keyed = Keyed::new(&animation, transform, timers.get(&entity).map_or(0.0, |timer| timer.time), now);
            *transform = keyed.at(now);
            let pose = Pose::of(transform, None);
            self.add(entity, (keyed, pose, PreviousPose(pose)));
        }
    }

    fn looks(&mut self) {
        let Self { content, part, .. } = *self;
        let (mut materials, mut lights) = (by_entity(part.components::<Material>()), HashMap::new());
        let with_shadows: HashSet<u32> =
            part.components::<Model>().filter(|(_, model)| model.light_shadows).map(|(entity, _)| entity).collect();
        for (entity, Terrain { shading, .. }) in part.components() {
            materials.insert(entity, vec![Material { shading, ..Material::default() }]);
        }
        for &Drawable { entity, model: index, scale, is_raw, light_scale } in &part.drawables {
            self.add(entity, Appearance { model: index, scale: scale.into(), is_raw });
            scenery::stir(self.world, self.ids[entity as usize]);
            let model = content.model(index);
            if let Some(given) = materials.remove(&entity) {
                let each = model.materials.iter().map(|baked| Overrides::of(Material::layers(&given, &baked.name)));
                self.add(entity, Finish(each.collect()));
            }
            if let Some(scale) = light_scale {
                let lights = Arc::clone(lights.entry(index).or_insert_with(|| model.lights().collect()));
                self.add(entity, ModelLights { lights, scale, casts_shadows: with_shadows.contains(&entity) });
            }
        }
    }

    fn texts(&mut self) {
        let table = self.part.table(Text::NAME);
        for (&entity, font) in table.iter().flat_map(|table| table.entities.iter().zip(&table.assets)) {
            font.iter().for_each(|&font| self.add(entity, Font(font)));
        }
    }

    fn sprites(&mut self) {
        for (entity, sprite, sheet) in self.part.components_with_assets::<Sprite>() {
            let Some(sheet) = sheet else { continue };
            let mut card = Card { sheet, settings: Arc::new(sprite), since: 0.0 };
            card.restart(self.clock().seconds() as f32);
            self.add(entity, card);
        }
    }

    fn shaders(&mut self) {
        let Self { content, part, .. } = *self;
        let Some((table, declaration)) = part.table(Shader::NAME).zip(content.declaration(Shader::NAME)) else {
            return;
        };
        for (row, (entity, Shader { material, reach, .. }, shader)) in part.components_with_assets().enumerate() {
            let Some(shader) = shader else { continue };
            let values =
                content.bundle.manifest().shaders[shader as usize].values(&table.extras(declaration, row)).into();
            self.add(entity, Shaded(ShaderUse { shader, values, material: material.map(Arc::from), reach }));
        }
    }

    fn lights(&mut self) {
        let Self { content, part, .. } = *self;
        let suns: Vec<_> = lights::suns(part, content.stage(), &self.transforms).collect();
        suns.into_iter().for_each(|(entity, sun)| self.add(entity, sun));
        by_entity(lights::lamps(part, content.stage()))
            .into_iter()
            .for_each(|(entity, own)| self.add(entity, Lamps(own)));
    }

    fn parameters(&mut self) {
        for (entity, parameters) in by_entity(self.part.components::<Parameter>()) {
            self.add(entity, Parameters(parameters.into_iter().map(|each| (each.name, each.value)).collect()));
        }
    }

    fn machines(&mut self) {
        let Self { content, part, .. } = *self;
        let mut states =
            by_entity(part.components_with_assets::<State>().map(|(entity, state, clip)| (entity, (state, clip))));
        let mut transitions = by_entity(part.components::<Transition>());
        for (entity, settings, clip) in part.components_with_assets::<StateMachine>() {
            let Some(model) = self.world.read(self.ids[entity as usize], |shown: &Appearance| shown.model) else {
                continue;
            };
            let machine = Machine::new(
                (settings, clip),
                states.remove(&entity).unwrap_or_default(),
                transitions.remove(&entity).unwrap_or_default(),
                (&content.model(model).clips, content.rig(model)),
                self.clock(),
            );
            machine.into_iter().for_each(|machine| self.add(entity, machine));
        }
    }

    /// An emitter's numbers follow from its name, so that they stay when other entities come and go.
    fn emitters(&mut self) {
        let mut namesakes: HashMap<String, u64> = HashMap::new();
        for (entity, settings, texture) in self.part.components_with_assets::<ParticleSystem>() {
            let id = self.ids[entity as usize];
            let name = super::name(self.world, id).unwrap_or_default();
            let spawned = self.world.read(id, |origin: &Origin| origin.prefab.map(|_| origin.serial)).flatten();
            let occurrence = *namesakes.entry(name.clone()).and_modify(|count| *count += 1).or_default();
            let random =
                Random::named(&[self.content.seed, settings.seed.into(), spawned.unwrap_or(occurrence)], &name);
            self.add(entity, Emitter::new(settings, texture, random, self.clock().tick));
        }
    }

    fn speakers(&mut self) {
        let (clock, sounds) = (self.clock(), &self.content.bundle.manifest().sounds);
        let sources = self.part.components_with_assets::<Sound>().filter_map(|(entity, settings, asset)| {
            Some((entity, Source::new(settings, asset?, sounds[asset? as usize].layout.seconds(), clock)))
        });
        by_entity(sources).into_iter().for_each(|(entity, sources)| self.add(entity, Speaker::new(sources)));
    }

    fn scripts(&mut self) {
        for (entity, Script { while_paused, .. }, script) in self.part.components_with_assets() {
            let Some(script) = script else { continue };
            self.add(entity, Scripted::new(script, while_paused));
            self.world.the_mut::<crate::script::Unstarted>().0.push_back(self.ids[entity as usize]);
        }
    }
}
