//! What a Rust program adds to the simulation: systems, and components of its own.

use crate::access::Access;
use crate::clock::Clock;
use crate::content::Content;
use crate::entities::motion::{self, Travel};
use crate::entities::plain::Plain;
use crate::entities::{self, editing};
use crate::events::{Event, Events};
use crate::run::{self, Requests};
use crate::{Datum, Failure, Pose};
use bloss_bundle::Bundle;
use bloss_bundle::schema::{Declared, FieldType, FieldValue};
use glam::{Quat, Vec3};
use shipyard::advanced::StorageId;
use shipyard::all_storages::AllStorages;
use shipyard::borrow::Mutability;
use shipyard::scheduler::{IntoWorkloadSystem, WorkloadSystem};
use shipyard::sparse_set::SparseSet;
use shipyard::{EntityId, IntoIter, Unique, View, World};
use std::sync::Arc;

/// The parts of a tick, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    Menus,
    /// Timers, and each script's `tick`.
    Scripts,
    /// Controllers, `seek`, `wander` and keyed motion.
    Behaviours,
    /// Characters, bodies and projectiles.
    Physics,
    /// State machines.
    Animation,
    /// Scripts hear of contacts and the rest, and what is to be destroyed goes.
    Events,
    Cameras,
    /// Particles and sounds.
    Effects,
}

/// When a system runs. Systems at the same place run in the order that they were added.
#[derive(Clone, Debug)]
pub struct Place {
    step: Step,
    is_after: bool,
    stage: Option<String>,
    while_paused: bool,
}

impl Place {
    pub fn before(step: Step) -> Self {
        Self { step, is_after: false, stage: None, while_paused: false }
    }

    pub fn after(step: Step) -> Self {
        Self { is_after: true, ..Self::before(step) }
    }

    /// Otherwise it runs in every stage.
    #[must_use]
    pub fn in_stage(self, name: &str) -> Self {
        Self { stage: Some(name.to_owned()), ..self }
    }

    /// Otherwise a pause stops it.
    #[must_use]
    pub fn while_paused(self) -> Self {
        Self { while_paused: true, ..self }
    }
}

/// A program's systems and components.
#[derive(Clone, Default)]
pub struct Game {
    pub(crate) components: Vec<Plain>,
    systems: Vec<(Place, Arc<WorkloadSystem>)>,
}

impl Game {
    pub fn new() -> Self {
        Self::default()
    }

    /// Binds a struct from `declare!` to the project's component of that name. Systems then find it as `Data<T>`.
    #[must_use]
    pub fn component<T: Declared>(mut self) -> Self {
        self.components.retain(|earlier| earlier.name != T::NAME);
        self.components.push(Plain::of::<T>());
        self
    }

    /// # Panics
    /// If the system borrows one storage twice, and once mutably.
    #[must_use]
    pub fn system<Views, Output>(mut self, place: Place, system: impl IntoWorkloadSystem<Views, Output>) -> Self {
        self.systems.push((
            place,
            Arc::new(system.into_workload_system().expect("the system's views can be borrowed together")),
        ));
        self
    }

    /// Fails if the bundle lacks a component or a stage that this names.
    #[doc(hidden)]
    pub fn check(&self, bundle: &Bundle) -> Result<(), String> {
        for Plain { name, declaration, .. } in &self.components {
            let declared = bundle
                .registry()
                .get(name)
                .filter(|_| bundle.manifest().components.iter().any(|own| own.name == *name));
            let declared = declared.ok_or_else(|| {
                format!("it has no component `{name}` of its own; declare that under `components` in bloss.ron")
            })?;
            let wanted = declaration();
            for name in wanted.fields.iter().chain(&declared.fields).map(|field| &field.name) {
                let [in_rust, in_project] =
                    [&wanted, &**declared].map(|each| each.field_index(name).map(|at| &each.fields[at].field_type));
                if in_rust != in_project {
                    let shown = |field_type: Option<_>| {
                        field_type.map_or("missing".to_owned(), |found| format!("{found:?}").to_lowercase())
                    };
                    let (in_rust, in_project) = (shown(in_rust), shown(in_project));
                    return Err(format!(
                        "the field `{name}` of `{}` is {in_project} in bloss.ron, but {in_rust} in the program; make them agree",
                        wanted.name
                    ));
                }
            }
        }
        let mut stages = self.systems.iter().filter_map(|(place, _)| place.stage.as_ref());
        let unknown = stages.find(|&name| bundle.stage_index(name).is_none());
        unknown.map_or(Ok(()), |name| {
            Err(format!("it has no stage `{name}`, which a system is placed in; build that scene with it"))
        })
    }

    pub(crate) fn has_systems(&self) -> bool {
        !self.systems.is_empty()
    }

    /// Such a system can move anything, and nothing hears of it.
    pub(crate) fn writes_poses(&self) -> bool {
        self.systems.iter().any(|(_, system)| writes_poses(system))
    }

    pub(crate) fn run_at(&self, world: &mut World, step: Step, is_after: bool) -> Result<(), Failure> {
        for (place, system) in self.systems.iter().filter(|(place, _)| place.step == step && place.is_after == is_after)
        {
            let is_elsewhere = place.stage.as_ref().is_some_and(|name| *name != Content::of(world).stage().name);
            if is_elsewhere || world.the::<Clock>().is_paused && !place.while_paused {
                continue;
            }
            let blame = |cause: String| Failure::new(format!("{cause}, in the system `{:?}`", system.display_name));
            (system.system_fn)(world).map_err(|error| blame(error.to_string()))?;
            if writes_poses(system) {
                check_poses(world).map_err(blame)?;
            }
            let commands = std::mem::take(&mut world.the_mut::<Commands>().0);
            commands.into_iter().try_for_each(|command| command(world)).map_err(blame)?;
        }
        Ok(())
    }
}

fn writes_poses(system: &WorkloadSystem) -> bool {
    let storages = [StorageId::of::<SparseSet<Pose>>(), StorageId::of::<AllStorages>()];
    let mut borrows = system.borrow_constraints.iter();
    borrows.any(|borrow| borrow.mutability == Mutability::Exclusive && storages.contains(&borrow.storage_id))
}

fn check_poses(world: &World) -> Result<(), String> {
    let is_sound =
        |pose: &Pose| pose.position.is_finite() && pose.scale.is_finite() && pose.rotation.length_squared().is_normal();
    let unsound = world.run(|poses: View<Pose>| Some(poses.iter().with_id().find(|(_, pose)| !is_sound(pose))?.0));
    unsound.map_or(Ok(()), |id| {
        Err(format!(
            "the pose of `{}` is not finite, or has no rotation",
            entities::name(world, id).unwrap_or_default()
        ))
    })
}

type Command = Box<dyn FnOnce(&mut World) -> Result<(), String> + Send + Sync>;

/// Changes that are made, in order, as soon as a system returns. One that cannot be made fails the run.
#[derive(Default, Unique)]
pub struct Commands(Vec<Command>);

fn finite(vector: Vec3) -> Result<Vec3, String> {
    if vector.abs().cmple(Vec3::splat(1e9)).all() {
        Ok(vector)
    } else {
        Err(format!("{vector} is not a finite vector"))
    }
}

impl Commands {
    fn add(&mut self, command: impl FnOnce(&mut World) -> Result<(), String> + Send + Sync + 'static) {
        self.0.push(Box::new(command));
    }

    fn on(&mut self, id: EntityId, command: impl FnOnce(&mut World) -> Result<(), String> + Send + Sync + 'static) {
        self.add(move |world| {
            let name = entities::name(world, id).ok_or("the entity has been destroyed")?;
            command(world).map_err(|cause| format!("`{name}`: {cause}"))
        });
    }

    /// In world space.
    pub fn set_position(&mut self, id: EntityId, position: Vec3) {
        self.on(id, move |world| motion::place(world, id, Some(finite(position)?), None, Travel::Smooth));
    }

    /// In world space.
    pub fn set_rotation(&mut self, id: EntityId, rotation: Quat) {
        let unit = Some(rotation.normalize()).filter(|unit| unit.is_finite());
        self.on(id, move |world| {
            motion::place(world, id, None, Some(unit.ok_or("that is no rotation")?), Travel::Smooth)
        });
    }

    pub fn set_velocity(&mut self, id: EntityId, velocity: Vec3) {
        self.on(id, move |world| motion::set_velocity(world, id, finite(velocity)?));
    }

    /// In newtons, during the next step of the physics.
    pub fn apply_force(&mut self, id: EntityId, force: Vec3) {
        self.on(id, move |world| motion::push(world, id, finite(force)?));
    }

    /// In newton seconds.
    pub fn apply_impulse(&mut self, id: EntityId, impulse: Vec3) {
        self.on(id, move |world| motion::kick(world, id, finite(impulse)?, None));
    }

    /// Sets a field of any component, as a script would. Of several components of the kind, it is the first.
    pub fn set(&mut self, id: EntityId, component: &str, field: &str, value: impl FieldValue) {
        let (component, field, value) = (component.to_owned(), field.to_owned(), value.to_value());
        self.on(id, move |world| {
            let content = Content::of(world);
            let declaration =
                content.declaration(&component).filter(|_| !editing::read(world, &content, id, &component).is_empty());
            let declaration = declaration.ok_or_else(|| format!("it has no `{component}`"))?;
            let index =
                declaration.field_index(&field).ok_or_else(|| format!("`{component}` has no field `{field}`"))?;
            if !declaration.fields[index].accepts(&value) {
                return Err(format!("the `{field}` of `{component}` cannot be {value}"));
            }
            let is_entity = declaration.fields[index].field_type == FieldType::Entity;
            let referent = is_entity.then(|| entities::named(world, &value.to_string()).first().copied()).flatten();
            editing::change(world, id, declaration, Some(0), vec![editing::Change { field, value, referent }]).map(drop)
        });
    }

    /// A prefab that `<game>` lists.
    pub fn spawn(&mut self, prefab: &str, position: Vec3) {
        let prefab = prefab.to_owned();
        self.add(move |world| entities::spawn(world, &prefab, Some(finite(position)?), None).map(drop));
    }

    /// At the end of [`Step::Events`], with all that is nested in it.
    pub fn destroy(&mut self, id: EntityId) {
        self.add(move |world| {
            entities::destroy(world, id);
            Ok(())
        });
    }

    /// Sends an event to one entity's script or to all, and to systems.
    pub fn send(&mut self, receiver: Option<EntityId>, name: &str, data: impl Into<Datum>) {
        let event = Event::Custom { name: name.to_owned(), data: data.into(), sender: None, receiver };
        self.add(move |world| {
            world.the_mut::<Events>().push(event);
            Ok(())
        });
    }

    /// At the end of this tick.
    pub fn change_stage(&mut self, name: &str) {
        let name = name.to_owned();
        self.add(move |world| run::change_stage(world, &name, 0));
    }

    /// At the end of this tick.
    pub fn quit(&mut self) {
        self.add(|world| {
            world.the_mut::<Requests>().quits = true;
            Ok(())
        });
    }
}
