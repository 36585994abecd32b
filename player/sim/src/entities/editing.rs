//! Reads, changes, adds and removes any component through its declaration.

use super::furnish::{self, Group};
use super::rows::{self, DRAWN, Row};
use super::{motion, visibility};
use crate::access::Access;
use crate::clock::Clock;
use crate::components::{Appearance, Card, Dynamics, PreviousPose};
use crate::content::Content;
use crate::keyed::Keyed;
use crate::lights::Sun;
use crate::machine::Machine;
use crate::parameters::Parameters;
use crate::particles::Emitter;
use crate::physics::bodies;
use crate::sounds::Speaker;
use crate::{behaviours, camera, hierarchy, menus};
use bloss_bundle::components::*;
use bloss_bundle::schema::{Declaration, Declared, FieldType, FieldValue, Repetition, Value};
use glam::Vec3;
use shipyard::{EntityId, World};

/// A new value for a field. One that names an entity comes with that.
pub struct Change {
    pub field: String,
    pub value: Value,
    pub referent: Option<EntityId>,
}

/// An entity's components of one kind, with what has changed by itself since they were written.
pub fn read(world: &World, content: &Content, id: EntityId, component: &str) -> Vec<Row> {
    if component == Transform::NAME {
        return vec![Row::from_struct(&motion::transform(world, id))];
    }
    let mut rows = rows::of(world, content, id, component);
    match (component, &mut rows[..]) {
        (PhysicsObject::NAME, [row]) => {
            if let Some([velocity, spin]) = motion::body_velocity(world, id) {
                row.set("velocity", velocity.to_array().to_value());
                row.set("spin", spin.to_array().map(f32::to_degrees).to_value());
            }
            row.set("force", world.read(id, |body: &Dynamics| body.force).unwrap_or_default().to_array().to_value());
        }
        (Timer::NAME, [row]) => row.set("time", (row.read::<Timer>().time + now(world)).to_value()),
        (Parameter::NAME, rows) => {
            let values = world.read(id, |own: &Parameters| own.0.clone()).unwrap_or_default();
            rows.iter_mut().zip(values).for_each(|(row, (_, value))| row.set("value", value.to_value()));
        }
        (Sound::NAME, rows) => {
            let volumes = world.read(id, Speaker::volumes).unwrap_or_default();
            rows.iter_mut().zip(volumes).for_each(|(row, volume)| row.set("volume", volume.to_value()));
        }
        (Attach::NAME, _) if hierarchy::parent(world, id).is_none() => rows.clear(),
        _ => {}
    }
    rows
}

fn now(world: &World) -> f32 {
    world.the::<Clock>().seconds() as f32
}

/// Changes the component at `index`, or without one adds another, which takes the place of a namesake.
/// Returns its index. The values have been checked against their fields.
pub fn change(
    world: &mut World,
    id: EntityId,
    declaration: &Declaration,
    index: Option<usize>,
    changes: Vec<Change>,
) -> Result<usize, String> {
    let content = &Content::of(world);
    let mut rows = read(world, content, id, &declaration.name);
    let mut row = index.and_then(|index| rows.get(index).cloned()).unwrap_or_default();
    changes.iter().for_each(|change| row.set(&change.field, change.value.clone()));
    if index.is_none() {
        complete(world, content, id, declaration, &mut row)?;
    }
    let namesake = rows.iter().position(|old| match declaration.repetition {
        Repetition::ReplacesNamesake(key) => old.or_default(declaration, key) == row.or_default(declaration, key),
        repetition => repetition != Repetition::Adds,
    });
    let at = index.or(namesake).unwrap_or(rows.len());
    rows.splice(at..rows.len().min(at + 1), [row]);
    let fields = declaration.fields.iter().map(|field| field.name.as_str());
    let changed: Vec<&str> =
        if index.is_some() { changes.iter().map(|change| change.field.as_str()).collect() } else { fields.collect() };
    let referents = world.copy::<super::Referents>(id);
    for field in changed.iter().filter(|field| {
        declaration.field_index(field).is_some_and(|at| declaration.fields[at].field_type == FieldType::Entity)
    }) {
        let referent = changes.iter().find(|change| change.field == *field).and_then(|change| change.referent);
        super::refer(world, id, &declaration.name, field, referent);
    }
    for Change { field, referent, .. } in
        changes.iter().filter(|change| declaration.field_index(&change.field).is_none())
    {
        referent.iter().for_each(|&referent| super::refer(world, id, &declaration.name, field, Some(referent)));
    }
    let edit = Edit { id, component: &declaration.name, index: at, changed: &changed };
    edit.write(world, content, rows).inspect_err(|_| world.add_component(id, referents.unwrap_or_default()))?;
    Ok(at)
}

/// Checks a new component as the compiler would, and fills in what follows from it.
fn complete(
    world: &World,
    content: &Content,
    id: EntityId,
    declaration: &Declaration,
    row: &mut Row,
) -> Result<(), String> {
    let (name, has) = (&declaration.name, |other: &str| !rows::of(world, content, id, other).is_empty());
    if let Some(field) = declaration.fields.iter().find(|field| field.is_required && row.get(&field.name).is_none()) {
        return Err(format!("a `{name}` needs its `{}`", field.name));
    }
    let has_parts = name == PhysicsObject::NAME
        && hierarchy::tree(world, id)
            .into_iter()
            .any(|part| !rows::of(world, content, part, Collider::NAME).is_empty());
    if !declaration.needs_one_of.is_empty() && !declaration.needs_one_of.iter().any(|other| has(other)) && !has_parts {
        return Err(format!(
            "a `{name}` needs a `{}` on the same entity; add that first",
            declaration.needs_one_of.join("` or `")
        ));
    }
    let excludes =
        |other: &Declaration| declaration.conflicts_with.contains(&other.name) || other.conflicts_with.contains(name);
    if let Some(other) =
        content.bundle.registry().with_role(declaration.role).find(|other| excludes(other) && has(&other.name))
    {
        return Err(format!("an entity cannot have both `{name}` and `{}`; remove that first", other.name));
    }
    if name == Sound::NAME && row.get("name").is_none() {
        row.set("name", row.read::<Sound>().usual_name().to_value());
    }
    Ok(())
}

/// Without an index, all of the kind.
pub fn remove(world: &mut World, id: EntityId, declaration: &Declaration, index: Option<usize>) -> Result<(), String> {
    let (content, name) = (&Content::of(world), &declaration.name);
    if name == Transform::NAME {
        return Err("every entity has a `transform`".to_owned());
    }
    let mut rows = read(world, content, id, name);
    if rows.is_empty() {
        return Ok(());
    }
    rows.drain(index.map_or(0..rows.len(), |index| index..index + 1));
    let needs_it = |other: &Declaration| {
        other.needs_one_of == [name.as_str()] && !rows::of(world, content, id, &other.name).is_empty()
    };
    if let Some(other) =
        content.bundle.registry().with_role(declaration.role).find(|other| needs_it(other)).filter(|_| rows.is_empty())
    {
        return Err(format!("its `{}` needs the `{name}`; remove that first", other.name));
    }
    let index = rows.len();
    Edit { id, component: name, index, changed: &[] }.write(world, content, rows)?;
    declaration.fields.iter().for_each(|field| super::refer(world, id, name, &field.name, None));
    Ok(())
}

struct Edit<'a> {
    id: EntityId,
    component: &'a str,
    /// Of the row that has changed, or past the end after a removal.
    index: usize,
    changed: &'a [&'a str],
}

impl Edit<'_> {
    fn touches(&self, fields: &[&str]) -> bool {
        self.changed.is_empty() || self.changed.iter().any(|field| fields.contains(field))
    }

    /// After an error, the old rows are back.
    fn write(&self, world: &mut World, content: &Content, mut rows: Vec<Row>) -> Result<(), String> {
        let Self { id, component, .. } = *self;
        let row = rows.get(self.index).cloned();
        match (component, &row) {
            (Transform::NAME, Some(row)) => {
                motion::set_transform(world, id, &row.read(), self.changed)?;
                // Such a light reads its direction from the transform as it is written.
                if !(world.has::<Sun>(id) && self.touches(&["rotation"])) {
                    return Ok(());
                }
            }
            (Timer::NAME, Some(row)) => {
                let time = row.read::<Timer>().time;
                rows[0].set("time", (time - now(world)).to_value());
                world.write(id, |keyed: &mut Keyed| keyed.rewind(time, world.the::<Clock>().seconds()));
            }
            _ => {}
        }
        let old = rows::of(world, content, id, component);
        rows::store(world, content, id, component, rows);
        self.take_effect(world, content, row).inspect_err(|_| rows::store(world, content, id, component, old))
    }

    fn take_effect(&self, world: &mut World, content: &Content, row: Option<Row>) -> Result<(), String> {
        let Self { id, component, .. } = *self;
        if let Some(group) = Group::ALL.into_iter().find(|group| group.components().contains(&component)) {
            return self.furnish(world, content, group, row);
        }
        match component {
            Transform::NAME => furnish::again(world, content, id, Group::Lights)?,
            Hidden::NAME => visibility::refresh(world, id),
            Menu::NAME => menus::note_change(world, id, false),
            Attach::NAME => hierarchy::attach(world, content, id, row.map(|row| row.read()))?,
            Camera::NAME => camera::note_change(world, id, self.touches(&["look_at"]))?,
            Collider::NAME => {
                bodies::find_geometry(world, content, id)?;
                hierarchy::rejoin(world, id);
            }
            PhysicsObject::NAME => self.change_body(world, row.map(|row| row.read())),
            TransformAnimation::NAME => start_keys(world, id, row.map(|row| row.read()))?,
            CameraController::NAME if self.touches(&["speed"]) => hierarchy::rejoin(world, id),
            _ if behaviours::COMPONENTS.contains(&component) => {
                behaviours::note_change(world, id, component, self.changed)
            }
            _ => {}
        }
        Ok(())
    }

    fn furnish(&self, world: &mut World, content: &Content, group: Group, row: Option<Row>) -> Result<(), String> {
        let Self { id, component, .. } = *self;
        if group == Group::Text && !self.touches(&["font"]) {
            return Ok(());
        }
        let model = |world: &World| world.read(id, |shown: &Appearance| (shown.model, shown.scale));
        let old_model = model(world);
        if group == Group::Looks && component != Material::NAME && world.has::<Machine>(id) {
            // Fails if the new model lacks a clip, before anything has changed.
            let origin = world.copy(id).ok_or("the entity is gone")?;
            rows::Describer { world, content, id, origin }.stage(Group::Machine.components())?;
        }
        furnish::again(world, content, id, group)?;
        let clock = *world.the::<Clock>();
        match (group, row) {
            (Group::Looks, _) if DRAWN.contains(&component) && model(world) != old_model => {
                furnish::again(world, content, id, Group::Machine)?;
                hierarchy::remount(world, content, id, old_model.map(|(model, _)| model));
                world.delete_component::<(bodies::Geometry,)>(id);
                hierarchy::rejoin(world, id);
            }
            (Group::Sprite, _) if self.touches(&["path", "frames", "fps", "start", "looping"]) => {
                world.write(id, |card: &mut Card| card.restart(clock.seconds() as f32));
            }
            (Group::Emitter, _) if self.touches(&["bursts", "interval"]) => {
                world.write(id, |emitter: &mut Emitter| emitter.restart(clock));
            }
            (Group::Speaker, Some(row)) if self.touches(&["volume"]) => {
                world.write(id, |speaker: &mut Speaker| speaker.set_volume(self.index, row.read::<Sound>().volume));
            }
            _ => {}
        }
        Ok(())
    }

    fn change_body(&self, world: &mut World, object: Option<PhysicsObject>) {
        if self.changed.is_empty() || self.changed.iter().any(|field| !["velocity", "spin", "force"].contains(field)) {
            hierarchy::rejoin(world, self.id);
        }
        let Some(object) = object else { return };
        world.write(self.id, |body: &mut Dynamics| body.force = object.force.into());
        motion::with_body(world, self.id, |body| {
            if self.touches(&["velocity"]) {
                body.set_linvel(object.velocity.into(), true);
            }
            if self.touches(&["spin"]) && body.is_rotation_locked() != [true; 3] {
                body.set_angvel(Vec3::from(object.spin.map(f32::to_radians)), true);
            }
        });
    }
}

/// New keys start from where the entity is.
fn start_keys(world: &mut World, id: EntityId, animation: Option<TransformAnimation>) -> Result<(), String> {
    match animation {
        Some(animation) => {
            let durations = animation.keys.iter().skip(NUMBERS_PER_KEY - 1).step_by(NUMBERS_PER_KEY);
            if animation.keys.len() != animation.count as usize * NUMBERS_PER_KEY || durations.sum::<f32>() <= 0.0 {
                return Err(format!(
                    "each of its `count` keys is {NUMBERS_PER_KEY} numbers, and one must take some time"
                ));
            }
            let keyed = Keyed::new(&animation, &motion::transform(world, id), 0.0, world.the::<Clock>().seconds());
            let pose = world.copy(id).ok_or("the entity is gone")?;
            world.add_component(id, (keyed, PreviousPose(pose)));
        }
        None => world.delete_component::<(Keyed,)>(id),
    }
    hierarchy::rejoin(world, id);
    Ok(())
}
