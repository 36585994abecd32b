//! Rules for bodies, colliders and controllers.

use super::rules::{is_visible, no_effect, reliable};
use crate::{Code, Diagnostic, Entity, Record};
use bloss_bundle::components::{
    Attach, Camera, CameraController, Collider, ColliderKind, PhysicsObject, TransformAnimation,
};

/// Less than this, in metres per second squared, does not overcome the usual friction.
const WEAKEST_PUSH: f32 = 1.0;
const FORCES: [&str; 6] = ["force", "drag", "spin_drag", "gravity_scale", "lock_rotation", "continuous"];

/// The entity's body, if forces move it.
pub(super) fn moving_body(entity: &Entity) -> Option<PhysicsObject> {
    let is_free = entity.get::<Collider>().is_none_or(|collider| !collider.immovable);
    let is_keyed = entity.record::<TransformAnimation>().is_some();
    entity.get::<PhysicsObject>().filter(|body| is_free && !is_keyed && !body.kinematic)
}

/// For each entity, whether one that is nested in it has a collider that would be part of its body.
pub(super) fn have_parts(entities: &[Entity]) -> Vec<bool> {
    let mut have_parts = vec![false; entities.len()];
    for (id, entity) in entities.iter().enumerate().rev() {
        let Some(outer) = entity.outer else { continue };
        let is_apart = entity.record::<PhysicsObject>().is_some()
            || entity.record::<Attach>().is_some_and(|attach| attach.origin("to").is_some());
        have_parts[outer as usize] |= !is_apart && (have_parts[id] || entity.record::<Collider>().is_some());
    }
    have_parts
}

/// Warns of each of the fields that is not at its default.
fn idle(record: &Record, fields: &[&str], reason: &str, found: &mut Vec<Diagnostic>) {
    let declared = record.declaration.fields.iter().zip(&record.values);
    let changed = declared.filter(|(field, value)| fields.contains(&field.name.as_str()) && field.default != **value);
    found.extend(changed.filter_map(|(field, _)| no_effect(record, &field.name, reason)));
}

pub(super) fn check(entity: &Entity, is_complete: bool, found: &mut Vec<Diagnostic>) {
    let Some((record, collider @ Collider { kind, trigger, .. })) = reliable(entity) else {
        if entity.record::<Collider>().is_none() {
            check_body(entity, &Collider::default(), found);
        }
        return;
    };
    let span = record.span_of("kind");
    if matches!(kind, ColliderKind::Convex | ColliderKind::Mesh) && is_complete && !is_visible(entity) {
        let message = format!("a {} `collider` needs a `model`, `shape` or `terrain` on the same entity", kind.word());
        let missing = Diagnostic::new(Code::MissingCompanion, span, message);
        found.push(missing.help("add one, or use a `box`, `sphere` or `capsule`"));
    }
    if trigger {
        idle(record, &["friction", "bounce"], "a trigger stops nothing", found);
    }
    if kind == ColliderKind::Mesh && moving_body(entity).is_some() {
        let message = "a moving `mesh` collider is hollow, and can sink through other meshes";
        found.push(Diagnostic::new(Code::Suspicious, span, message).help("use `convex` for bodies that move"));
    }
    check_body(entity, &collider, found);
}

fn check_body(entity: &Entity, &Collider { immovable, upright, .. }: &Collider, found: &mut Vec<Diagnostic>) {
    let Some((body, PhysicsObject { kinematic, lock_rotation, mass, .. })) = reliable(entity) else { return };
    let all_motion = [&FORCES[..], &["velocity", "spin"]].concat();
    if entity.record::<TransformAnimation>().is_some() {
        return idle(body, &all_motion, "the `transform_animation` moves the entity", found);
    } else if immovable {
        return idle(body, &[&all_motion[..], &["kinematic"]].concat(), "the collider is `immovable`", found);
    } else if kinematic && entity.record::<CameraController>().is_some() {
        return idle(body, &all_motion, "the `camera_controller` moves the entity", found);
    }
    if upright == Some(true) || entity.record::<Camera>().is_some() || lock_rotation && !kinematic {
        idle(body, &["spin", "spin_drag"][..if kinematic { 1 } else { 2 }], "the body cannot turn", found);
    }
    if kinematic {
        return idle(body, &FORCES, "a `kinematic` body keeps its `velocity` and `spin`", found);
    }
    if let Some((controller, CameraController { speed: Some(speed), .. })) = reliable(entity) {
        let push = speed.into_iter().fold(0.0, f32::max) * CameraController::NEWTONS_PER_SPEED / mass;
        if push > 0.0 && push < WEAKEST_PUSH && !controller.is_older {
            let message = format!("this pushes the body with less than {WEAKEST_PUSH} m/s²");
            let enough = (10.0 * mass / CameraController::NEWTONS_PER_SPEED).round();
            let help =
                format!("on a body, `speed` is a force in hundredths of a newton, so {enough} gives this one 10 m/s²");
            found.push(Diagnostic::new(Code::Suspicious, controller.span_of("speed"), message).help(help));
        }
    }
}
