//! The `physics`, `navigation` and `render` libraries.

use super::arguments::{AnyEntity, Argument, Fields, Returned, typed};
use super::{Answer, Call, members};
use crate::access::Access;
use crate::behaviours::navigation::Navmesh;
use crate::camera::{self, Chosen};
use crate::components::Heading;
use crate::physics::queries::{Filter, Hit};
use crate::run::Run;
use crate::visible::DebugLines;
use crate::{Datum, Viewpoint, menus, suggest};
use bloss_bundle::switches::Effect;
use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::{Ball, Cuboid, Shape};
use shipyard::EntityId;

const QUERY_STEPS: usize = 50;
const PATH_STEPS: usize = 1000;
const USUAL_REACH: f32 = 1000.0;
const MOST_LINES: usize = 1_000_000;

/// A filter, and the radius of a ray.
struct Query(Filter, f32);

typed!(Query = "Query", Hit = "Hit", Effect = "Effect");

fn usual_query(call: &Call) -> Query {
    call.spend(QUERY_STEPS);
    Query(Filter { ignored: [Some(call.caller), None], ..Filter::default() }, 0.0)
}

impl Argument for Query {
    fn read(value: &mlua::Value, call: &Call) -> Answer<Self> {
        let Self(mut filter, mut radius) = usual_query(call);
        for (name, value) in &Fields::read(value, call)?.entries()? {
            let read = match name.as_str() {
                "ignore" => AnyEntity::read(value, call).map(|entity| filter.ignored[1] = Some(entity.0)),
                "include_self" => {
                    bool::read(value, call).map(|includes| filter.ignored[0].take_if(|_| includes)).map(drop)
                }
                "mask" => u32::read(value, call).map(|mask| filter.mask = mask),
                "triggers" => bool::read(value, call).map(|finds| filter.finds_triggers = finds),
                "radius" => f32::read(value, call).map(|given| radius = given),
                _ => {
                    return Err(format!(
                        "has no `{name}`; {}",
                        suggest::among(name, ["ignore", "include_self", "mask", "triggers", "radius"])
                    ));
                }
            };
            read.map_err(|cause| format!("has a `{name}` that {cause}"))?;
        }
        Ok(Self(filter, radius))
    }
}

impl Returned for Hit {
    fn value(self, call: &Call) -> Answer<mlua::Value> {
        let Self { entity, point, normal, distance } = self;
        Datum::table([
            ("entity", entity.into()),
            ("point", point.into()),
            ("normal", normal.into()),
            ("distance", distance.into()),
        ])
        .value(call)
    }
}

impl Argument for Effect {
    fn read(value: &mlua::Value, call: &Call) -> Answer<Self> {
        let word = String::read(value, call)?;
        Self::from_word(&word).ok_or_else(|| {
            format!("cannot be `{word}`; {}", suggest::among(&word, Self::ALL.iter().map(|effect| effect.word())))
        })
    }
}

fn overlaps(call: &Call, center: Vec3, shape: &dyn Shape, query: Option<Query>) -> Answer<Vec<EntityId>> {
    let Query(filter, radius) = query.unwrap_or_else(|| usual_query(call));
    if radius != 0.0 {
        return Err("only a ray takes a `radius` in its query".to_owned());
    }
    Ok(filter.overlaps(call.world, center, shape).into_iter().map(|(id, _)| id).collect())
}

fn on_navmesh<R>(call: &Call, act: impl FnOnce(&Navmesh) -> R) -> Answer<R> {
    let cure = "give it static colliders to walk on, and `<navigation> { enabled: true; }`";
    call.content().navmesh.as_ref().map(act).ok_or_else(|| format!("the stage has no navmesh; {cure}"))
}

/// The view, the window's size on the canvas, and half the height of the view at a depth of 1.
fn lens(call: &Call) -> (Viewpoint, Vec2, f32) {
    let view = camera::viewpoint(call.world, 1.0);
    (view, menus::view(call.world), view.height.map_or(libm::tanf(view.fov.to_radians() / 2.0), |height| height / 2.0))
}

members! { PHYSICS:
    /// The first collider along a ray, within 1,000 m or `distance`, or nil.
    fn raycast(call, from: Vec3, direction: Vec3, distance: Option<f32>, query: Option<Query>) -> Option<Hit> {
        let Query(filter, radius) = query.unwrap_or_else(|| usual_query(call));
        let direction = direction.try_normalize().ok_or("the `direction` of `raycast` cannot be zero")?;
        Ok(filter.cast(call.world, (from, direction), distance.unwrap_or(USUAL_REACH).max(0.0), radius))
    }

    /// The entities whose colliders reach into a sphere.
    fn overlap_sphere(call, center: Vec3, radius: f32, query: Option<Query>) -> Vec<EntityId> {
        overlaps(call, center, &Ball::new(radius.max(0.0)), query)
    }

    /// The same, for a box that is square to the world.
    fn overlap_box(call, center: Vec3, half_extents: Vec3, query: Option<Query>) -> Vec<EntityId> {
        overlaps(call, center, &Cuboid::new(half_extents.abs()), query)
    }
}

members! { NAVIGATION:
    /// The corners of the shortest way over the navmesh, after `from`. The last is the point nearest to `to`
    /// that can be reached.
    fn path(call, from: Vec3, to: Vec3) -> Vec<Vec3> {
        call.spend(PATH_STEPS);
        on_navmesh(call, |navmesh| navmesh.path(from, to))
    }

    /// The nearest point of the navmesh.
    fn nearest(call, point: Vec3) -> Vec3 {
        call.spend(QUERY_STEPS);
        on_navmesh(call, |navmesh| navmesh.nearest(point))
    }
}

members! { RENDER:
    /// The entity whose `camera` renders, or nil.
    fn camera(call) -> Option<EntityId> {
        Ok(camera::active(call.world).filter(|&id| crate::entities::exists(call.world, id)))
    }

    /// Has another entity's `camera` render.
    fn use_camera(call, entity: EntityId) -> () {
        let chosen = call.world.has::<Heading>(entity).then(|| call.world.the_mut::<Chosen>().0 = Some(entity));
        super::entity::about(call, entity, chosen.ok_or_else(|| "it has no `camera`".to_owned()))
    }

    /// Switches a [part of the picture](debugging.md#switching-effects-off) off or back on, in this stage and in later ones.
    fn switch(call, effect: Effect, is_on: bool) -> () {
        let off = &mut call.world.the_mut::<Run>().effects_off;
        _ = if is_on { off.remove(&effect) } else { off.insert(effect) };
        Ok(())
    }

    /// Draws a debug line, white or of this colour, for this tick or for this many seconds.
    fn line(call, from: Vec3, to: Vec3, color: Option<Vec3>, seconds: Option<f64>) -> () {
        let (ticks, lines) = (call.clock().ticks_for(seconds.unwrap_or(0.0)), &mut call.world.the_mut::<DebugLines>().0);
        if lines.len() >= MOST_LINES {
            return Err(format!("{MOST_LINES} lines are being drawn already; draw fewer, or for less long"));
        }
        lines.push(([from, to], color.unwrap_or(Vec3::ONE), ticks.saturating_sub(1)));
        Ok(())
    }

    /// The window's size, in pixels of the `<canvas>`.
    fn size(call) -> Vec3 {
        Ok(menus::view(call.world).extend(0.0))
    }

    /// The start and the direction of the ray through a point of the window, such as `input.cursor()`.
    fn ray(call, point: Vec3) -> (Vec3, Vec3) {
        let (view, size, half_height) = lens(call);
        let across = (point.xy() - size / 2.0) / (size.y / 2.0) * half_height;
        let offset = view.forward.cross(view.up) * across.x + view.up * across.y;
        Ok(if view.height.is_some() { (view.eye + offset, view.forward) } else { (view.eye, (view.forward + offset).normalize()) })
    }

    /// Where a point of the world shows, from the window's bottom left, or nil if it is behind the camera. `z` is its depth.
    fn project(call, position: Vec3) -> Option<Vec3> {
        let ((view, size, half_height), world) = (lens(call), position);
        let (offset, depth) = (world - view.eye, (world - view.eye).dot(view.forward));
        let across = Vec2::new(offset.dot(view.forward.cross(view.up)), offset.dot(view.up)) / half_height / if view.height.is_some() { 1.0 } else { depth };
        Ok((depth > 0.0).then(|| (size / 2.0 + across * size.y / 2.0).extend(depth)))
    }
}
