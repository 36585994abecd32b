//! An entity as scripts see it: its properties, and the methods that find and move it.

use super::arguments::{AnyEntity, Argument, DESTROYED, Returned, Typed, made};
use super::{Answer, Call, METHODS as ALL_METHODS, components, function, in_call, members};
use crate::access::Access;
use crate::components::{Data, Heading, Pose, Solid};
use crate::entities::motion::{self, Travel};
use crate::entities::visibility::{self, Unseen};
use crate::input::Inputs;
use crate::machine::Machine;
use crate::parameters::Gauges;
use crate::physics::Physics;
use crate::script::memory;
use crate::{entities, hierarchy, suggest};
use bloss_bundle::components::{Camera, Hidden, Measure, Tags, Transform};
use bloss_bundle::orientation::{self, Look};
use bloss_bundle::schema::Role;
use glam::{Quat, Vec3};
use mlua::{Lua, LuaString, MetaMethod, Result, Table, UserData, UserDataFields, UserDataMethods, Value};
use shipyard::EntityId;

pub struct Handle(pub EntityId);

struct Shared {
    /// Weak. One handle for each entity lets them be compared, and be keys.
    handles: Table,
    /// By name: a method, or the index of a property.
    members: Table,
}

pub fn install(lua: &Lua) -> Result<()> {
    let (handles, members) = (lua.create_table()?, lua.create_table()?);
    handles.set_metatable(Some(lua.create_table_from([("__mode", "v")])?))?;
    for method in ALL_METHODS.into_iter().flatten() {
        members.set(method.name, function(lua, method)?)?;
    }
    PROPERTIES.iter().enumerate().try_for_each(|(index, property)| members.set(property.name, index))?;
    lua.set_app_data(Shared { handles, members });
    Ok(())
}

fn shared(lua: &Lua) -> mlua::AppDataRef<'_, Shared> {
    lua.app_data_ref().expect("it is installed with the API")
}

pub fn handle(lua: &Lua, id: EntityId) -> Result<Value> {
    let (key, shared) = ((id.index() << 16 | u64::from(id.r#gen())) as f64, shared(lua));
    let known: Value = shared.handles.raw_get(key)?;
    if !known.is_nil() {
        return Ok(known);
    }
    let new = Value::UserData(lua.create_userdata(Handle(id))?);
    shared.handles.raw_set(key, &new).map(|()| new)
}

fn unknown(call: &Call, name: &str) -> String {
    let content = call.content();
    let own = PROPERTIES.iter().map(|each| each.name).chain(ALL_METHODS.into_iter().flatten().map(|each| each.name));
    let known = own.chain(content.bundle.registry().with_role(Role::Component).map(|each| each.name.as_str()));
    let cure = Some(suggest::among(name, known)).filter(|cure| cure.starts_with("did"));
    format!("an entity has no `{name}`; {}", cure.as_deref().unwrap_or("what its script keeps is in its `data`"))
}

fn require_existing(call: &Call, id: EntityId, name: &str) -> Answer<()> {
    if entities::exists(call.world, id) {
        Ok(())
    } else {
        Err(format!("`{name}` was used on an entity that {DESTROYED}"))
    }
}

fn get(lua: &Lua, id: EntityId, name: &LuaString) -> Result<Value> {
    let member: Value = shared(lua).members.raw_get(name)?;
    if member.is_function() {
        return Ok(member);
    }
    in_call(lua, |call| {
        if let Some(property) = member.as_usize().map(|index| &PROPERTIES[index]) {
            if !["exists", "name"].contains(&property.name) {
                require_existing(call, id, property.name)?;
            }
            return (property.get)(call, id);
        }
        let name = name.to_string_lossy();
        let declaration = components::declaration(call, &name).map_err(|_| unknown(call, &name))?;
        require_existing(call, id, &name)?;
        components::find(call, id, declaration, None)?.value(call)
    })
}

fn set(lua: &Lua, id: EntityId, name: &LuaString, value: &Value) -> Result<()> {
    let member: Value = shared(lua).members.raw_get(name)?;
    in_call(lua, |call| {
        let Some(set) = member.as_usize().and_then(|index| PROPERTIES[index].set) else {
            let name = name.to_string_lossy();
            return Err(match (member, components::declaration(call, &name)) {
                (Value::Nil, Ok(_)) => {
                    format!("a whole `{name}` cannot be assigned; set one of its fields, or use `add` or `remove`")
                }
                (Value::Nil, Err(_)) => unknown(call, &name),
                _ => format!("an entity's `{name}` can only be read"),
            });
        };
        require_existing(call, id, "a property")?;
        set(call, id, value)
    })
}

impl UserData for Handle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Entity");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        // The handle is not kept borrowed, since it may be its own argument.
        let id = |handle: &mlua::AnyUserData| handle.borrow::<Self>().map(|handle| handle.0);
        methods.add_meta_function(MetaMethod::Index, move |lua, (this, name)| get(lua, id(&this)?, &name));
        methods.add_meta_function(MetaMethod::NewIndex, move |lua, (this, name, value)| {
            set(lua, id(&this)?, &name, &value)
        });
        methods.add_meta_method(MetaMethod::ToString, |lua, this, ()| in_call(lua, |call| Ok(name_of(call, this.0))));
    }
}

fn name_of(call: &Call, id: EntityId) -> String {
    entities::name(call.world, id).unwrap_or_else(|| "(destroyed)".to_owned())
}

/// Names the entity in an error.
pub fn about<T>(call: &Call, id: EntityId, result: Answer<T>) -> Answer<T> {
    result.map_err(|cause| format!("`{}`: {cause}", name_of(call, id)))
}

type Setter = fn(&mut Call, EntityId, &Value) -> Answer<()>;

pub struct Property {
    pub name: &'static str,
    pub doc: &'static str,
    pub type_name: fn() -> String,
    get: fn(&mut Call, EntityId) -> Answer<Value>,
    pub set: Option<Setter>,
}

macro_rules! properties {
    (@setter $name:ident $rust:ty, $call:ident $id:ident) => { None };
    (@setter $name:ident $rust:ty, $call:ident $id:ident $new:ident $set:block) => {
        Some(|$call, $id, value| {
            let $new = <$rust>::read(value, $call).map_err(|cause| format!("`{}` {cause}", stringify!($name)))?;
            let done = $set;
            about($call, $id, done)
        })
    };
    (|$call:ident, $id:ident| $($(#[doc = $doc:literal])+ $name:ident: $rust:ty = $get:expr $(, set($new:ident) $set:block)?;)+) => {
        pub const PROPERTIES: &[Property] = &[$(Property {
            name: stringify!($name),
            doc: concat!($($doc),+),
            type_name: <$rust as Typed>::name,
            get: |$call, $id| <$rust as Returned>::value($get, $call),
            set: properties!(@setter $name $rust, $call $id $($new $set)?),
        },)+];
    };
}

fn pose(call: &Call, id: EntityId) -> Pose {
    call.world.copy(id).unwrap_or(Pose::of(&Transform::default(), None))
}

fn turn_to(call: &mut Call, id: EntityId, rotation: Quat) -> Answer<()> {
    motion::place(call.world, id, None, Some(rotation), Travel::Smooth)
}

/// A way of no length leaves it as it is.
fn face(call: &mut Call, id: EntityId, way: Vec3) -> Answer<()> {
    way.try_normalize().map_or(Ok(()), |way| turn_to(call, id, Look::along(way).rotation()))
}

/// Only such a camera's own angles, with its roll, are those in the world.
fn is_free_camera(call: &Call, id: EntityId) -> bool {
    call.world.has::<Heading>(id) && hierarchy::parent(call.world, id).is_none()
}

fn world_angles(call: &Call, id: EntityId) -> Vec3 {
    let rotation = pose(call, id).rotation;
    if is_free_camera(call, id) {
        return motion::angles(call.world, id, rotation).into();
    }
    let of_camera = motion::angles_facing(rotation * Vec3::Z, true).filter(|_| call.world.has::<Heading>(id));
    of_camera.unwrap_or_else(|| orientation::angles(rotation)).into()
}

pub fn measure(call: &Call, id: EntityId, measure: Measure) -> Option<f32> {
    Gauges::new(call.world, &call.world.the::<Inputs>().now, id).measure(measure)
}

fn contacts(call: &Call, id: EntityId) -> Vec<EntityId> {
    let touched = call.world.read(id, |solid: &Solid| call.world.the::<Physics>().touching(solid));
    let mut owners: Vec<EntityId> =
        touched.into_iter().flatten().map(|other| motion::owner(call.world, other)).collect();
    call.world.sort(&mut owners);
    owners.dedup();
    owners
}

properties! { |call, id|
    /// A child's is its parent's, a `/` and its own. A spawned entity has the name of its prefab.
    name: String = name_of(call, id);
    /// False from the moment that it is told to go. It can still be used until the end of that tick.
    exists: bool = entities::is_alive(call.world, id);
    /// In the world. A static collider becomes kinematic once it is moved. It gets there during the physics
    /// step, pushing what is in its way, so rays find it there only after that.
    position: Vec3 = pose(call, id).position, set(new) { motion::place(call.world, id, Some(new), None, Travel::Smooth) };
    /// In the world, in degrees, as a `transform` writes it.
    rotation: Vec3 = world_angles(call, id), set(new) {
        let turned = Transform { rotation: new.into(), ..motion::transform(call.world, id) };
        let mut camera = call.world.copy::<Data<Camera>>(id).map(|camera| camera.0);
        camera.iter_mut().for_each(|camera| camera.look_at = None);
        match is_free_camera(call, id) {
            true => motion::set_transform(call.world, id, &turned, &["rotation"]),
            false => turn_to(call, id, orientation::rotation(&turned, camera.as_ref())),
        }
    };
    /// That of its `transform`. A collider that is fitted to its model is made again.
    scale: Vec3 = motion::transform(call.world, id).scale.into(), set(new) {
        let transform = Transform { scale: new.into(), ..motion::transform(call.world, id) };
        motion::set_transform(call.world, id, &transform, &["scale"])
    };
    /// Its +Z in the world, which is the way that models face and that cameras look.
    forward: Vec3 = pose(call, id).rotation * Vec3::Z, set(new) { face(call, id, new) };
    /// To the right of one who looks along `forward`.
    right: Vec3 = pose(call, id).rotation * Vec3::NEG_X;
    /// Its +Y in the world.
    up: Vec3 = pose(call, id).rotation * Vec3::Y;
    /// In metres per second. It can be set on a body, a character or a projectile.
    velocity: Vec3 = motion::velocity(call.world, id), set(new) { motion::set_velocity(call.world, id, new) };
    /// Whether it stands on something.
    grounded: bool = measure(call, id, Measure::Grounded) == Some(1.0);
    /// What its collider touches, or what is inside its trigger.
    contacts: Vec<EntityId> = contacts(call, id);
    /// Whether it is drawn. Setting it sets its `hidden`.
    visible: bool = !call.world.has::<Unseen>(id), set(new) {
        let mut hidden = Hidden::default();
        hidden.value = !new;
        call.world.add_component(id, Data(hidden));
        visibility::refresh(call.world, id);
        Ok(())
    };
    /// The state that its `state_machine` is in.
    animation: Option<String> = call.world.read(id, |machine: &Machine| machine.state_name().to_owned());
    /// What it is nested in or attached to.
    parent: Option<EntityId> = hierarchy::parent(call.world, id);
    /// Those that are nested in it or attached to it.
    children: Vec<EntityId> = hierarchy::children(call.world, id);
    /// The `self` of its script, or nil.
    data: Value = made(memory::this(call.lua, call.world, id))?.map_or(Value::Nil, Value::Table);
}

fn child(call: &Call, parent: EntityId, name: &str) -> Option<EntityId> {
    let is_named = |&id: &EntityId| name_of(call, id).rsplit('/').next() == Some(name);
    hierarchy::children(call.world, parent).into_iter().find(is_named)
}

members! { METHODS:
    /// The child of this name, or the one at a path such as `arm/hand`.
    fn child(call, this: EntityId, path: String) -> Option<EntityId> {
        Ok(path.split('/').try_fold(this, |parent, name| child(call, parent, name)))
    }

    /// False once it has been removed.
    fn has_tag(call, this: AnyEntity, tag: String) -> bool {
        Ok(call.world.read(this.0, |tags: &Data<Tags>| tags.names.contains(&tag)) == Some(true))
    }

    /// Puts it there at once, and stops a character or a dynamic body. Nothing on the way is touched, and an orbit camera cuts to it.
    fn teleport(call, this: EntityId, position: Vec3) -> () {
        let done = motion::teleport(call.world, this, position);
        about(call, this, done)
    }

    /// Turns its `forward` to a point.
    fn look_at(call, this: EntityId, point: Vec3) -> () {
        let done = face(call, this, point - pose(call, this).position);
        about(call, this, done)
    }

    /// Turns it about an axis of the world, or else about +Y.
    fn rotate(call, this: EntityId, degrees: f32, axis: Option<Vec3>) -> () {
        let axis = axis.unwrap_or(Vec3::Y).try_normalize().ok_or("the `axis` of `rotate` cannot be zero")?;
        let done = turn_to(call, this, (Quat::from_axis_angle(axis, degrees.to_radians()) * pose(call, this).rotation).normalize());
        about(call, this, done)
    }
}
