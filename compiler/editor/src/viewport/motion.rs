//! From a motion in the world to the fields that give it, with no more digits than it needs.

use crate::editor::Editor;
use crate::edits::{Assignment, Move, rounded};
use crate::scene::{Owner, Part};
use bloss_bundle::components::{Camera, DirLight, Transform};
use bloss_bundle::hierarchy::Placement;
use bloss_bundle::orientation::{self, Look};
use bloss_bundle::schema::{Declared, FieldValue, Value};
use bloss_sim::Standing;
use glam::{Quat, Vec3};
use std::collections::HashSet;

#[derive(Clone, Copy, Debug)]
pub enum Motion {
    Shift(Vec3),
    /// About a unit vector, in degrees.
    Turn(Vec3, f32),
    /// Along the entity's own axes.
    Stretch(Vec3),
}

impl Motion {
    pub fn in_steps_of(self, step: f32) -> Self {
        match self {
            Self::Turn(axis, degrees) => Self::Turn(axis, (degrees / step).round() * step),
            Self::Stretch(factors) => Self::Stretch(factors.max(Vec3::splat(step.min(1.0)))),
            shift => shift,
        }
    }
}

/// `old`, changed by `change` to four digits or so. A number that does not change keeps all of its own.
fn nudged(old: [f32; 3], change: Vec3) -> [f32; 3] {
    let size = f64::from(change.abs().max_element());
    std::array::from_fn(|axis| match f64::from(rounded(change[axis].into(), size * 100.0)) {
        0.0 => old[axis],
        change => rounded(f64::from(old[axis]) + change, size.max(old[axis].abs().into())),
    })
}

/// To a hundredth of a degree.
fn tidy_angles(degrees: [f32; 3]) -> [f32; 3] {
    degrees.map(|each| rounded(each.into(), 1e4))
}

/// An entity as it was when a motion began.
pub struct Held {
    owner: Owner,
    standing: Standing,
    transform: Transform,
    camera: Option<Camera>,
    sun: Option<DirLight>,
}

/// As the editor shows it.
fn component<T: Declared>(editor: &Editor, owner: &Owner) -> Option<T> {
    match editor.preview.is_playing() {
        true => editor.preview.simulation()?.component(editor.preview.serial(owner)?),
        false => editor.session.scene.entities()[editor.session.scene.find(owner)?].get(),
    }
}

impl Held {
    pub fn of(editor: &Editor, owner: &Owner) -> Option<Self> {
        let (transform, standing) = (component(editor, owner).unwrap_or_default(), editor.preview.standing(owner)?);
        // Once the game runs, a camera is turned by its transform alone.
        let camera = component(editor, owner).map(|mut camera: Camera| {
            camera.look_at.take_if(|_| editor.preview.is_playing());
            camera
        });
        Some(Self { owner: owner.clone(), standing, transform, camera, sun: component(editor, owner) })
    }

    /// Less those that move along with another: its children, and the rest of its loop.
    pub fn selection(editor: &Editor) -> Vec<Self> {
        let (scene, selection, mut homes) = (&editor.session.scene, &editor.session.selection, HashSet::new());
        let own = scene
            .outermost(selection)
            .into_iter()
            .filter(|&id| editor.preview.is_playing() || homes.insert(scene.home(id)));
        let spawned = selection.iter().filter(|owner| matches!(owner, Owner::Spawned(_))).cloned();
        own.map(|id| scene.owner(id)).chain(spawned).filter_map(|owner| Self::of(editor, &owner)).collect()
    }

    pub fn owner(&self) -> &Owner {
        &self.owner
    }

    fn base(&self) -> Placement {
        self.standing.base.unwrap_or(Placement::of(&Transform::default(), None))
    }

    fn assign(&self, kind: &str, field: &str, numbers: [f32; 3]) -> Assignment {
        Assignment::new(Part::first(&self.owner, kind), field, Value::Vector(numbers.to_vec()))
    }

    fn shifted(&self, way: Vec3) -> Assignment {
        let within = Placement { position: Vec3::ZERO, ..self.base() }.within(way, Quat::IDENTITY).0;
        self.assign(Transform::NAME, "position", nudged(self.transform.position, within))
    }

    /// A turn that one angle can give changes only that one.
    fn angles(&self, wanted: Quat, degrees: f32) -> [f32; 3] {
        let ways = [Vec3::ZERO]
            .into_iter()
            .chain([1, 0, 2].into_iter().flat_map(|axis| [Vec3::AXES[axis], -Vec3::AXES[axis]]));
        let mut candidates = ways.map(|way| nudged(self.transform.rotation, way * degrees));
        let gives_it = |&rotation: &[f32; 3]| {
            let found = orientation::rotation(&Transform { rotation, ..self.transform.clone() }, self.camera.as_ref());
            Vec3::AXES.iter().all(|&axis| (found * axis).abs_diff_eq(wanted * axis, 2e-4))
        };
        candidates.find(gives_it).unwrap_or_else(|| match self.camera {
            Some(_) => {
                let roll = self.transform.rotation[2];
                let look = Look::along(Quat::from_rotation_z(-roll.to_radians()) * wanted * Vec3::Z);
                tidy_angles([look.pitch, look.yaw, roll])
            }
            None => tidy_angles(orientation::angles(wanted)),
        })
    }

    fn turned(&self, turn: Quat, degrees: f32) -> Assignment {
        let (base, position) = (self.base(), Vec3::from(self.transform.position));
        let spun = |vector: Vec3| base.rotation.inverse() * turn * base.rotation * vector - vector;
        match (&self.sun, self.camera.as_ref().and_then(|camera| camera.look_at)) {
            // Bloss1's files give a sun's direction as its rotation.
            (Some(DirLight { direction: None, .. }), _) if self.transform.rotation != [0.0; 3] => self.assign(
                Transform::NAME,
                "rotation",
                nudged(self.transform.rotation, spun(self.transform.rotation.into())),
            ),
            (Some(sun), _) => {
                let way = sun.direction.unwrap_or(orientation::DEFAULT_SUN_DIRECTION.into());
                self.assign(DirLight::NAME, "direction", nudged(way, spun(way.into())))
            }
            (None, Some(aim)) => self.assign(Camera::NAME, "look_at", nudged(aim, spun(Vec3::from(aim) - position))),
            (None, None) => {
                let wanted = base.within(Vec3::ZERO, turn * self.standing.placement.rotation).1;
                self.assign(Transform::NAME, "rotation", self.angles(wanted, degrees))
            }
        }
    }

    pub fn after(&self, motion: Motion, pivot: Vec3) -> Vec<Assignment> {
        let offset = self.standing.placement.position - pivot;
        let (own, moved) = match motion {
            Motion::Shift(way) => return vec![self.shifted(way)],
            Motion::Turn(axis, degrees) => {
                let turn = Quat::from_axis_angle(axis, degrees.to_radians());
                (self.turned(turn, degrees), turn * offset)
            }
            Motion::Stretch(factors) => {
                let scale = nudged(self.transform.scale, Vec3::from(self.transform.scale) * (factors - 1.0));
                let is_even = factors == Vec3::splat(factors.x);
                (self.assign(Transform::NAME, "scale", scale), if is_even { offset * factors } else { offset })
            }
        };
        let is_apart = offset.length() > 1e-5 * pivot.length().max(1.0);
        [own].into_iter().chain(is_apart.then(|| self.shifted(moved - offset))).collect()
    }

    /// What gives its camera the view from `eye` to `target`.
    pub fn looking(&self, eye: Vec3, target: Vec3) -> Option<Vec<Assignment>> {
        let (camera, reach) = (self.camera.as_ref()?, f64::from(eye.distance(target)) * 100.0);
        let [eye, target] = [eye, target].map(|point| self.base().within(point, Quat::IDENTITY).0);
        let (look, tidy) =
            (Look::along(target - eye), |point: Vec3| point.to_array().map(|part| rounded(part.into(), reach)));
        let position = eye + look.rotation() * (Vec3::from(camera.offset) * Vec3::new(1.0, -1.0, 1.0));
        let aim = match camera.look_at {
            Some(_) => self.assign(Camera::NAME, "look_at", tidy(target + position - eye)),
            None => self.assign(Transform::NAME, "rotation", tidy_angles([look.pitch, look.yaw, 0.0])),
        };
        Some(vec![self.assign(Transform::NAME, "position", tidy(position)), aim])
    }

    /// What keeps it in its place under another parent.
    pub fn under(&self, parent: Option<Placement>) -> Move {
        let (base, world) = (parent.unwrap_or(Placement::of(&Transform::default(), None)), self.standing.placement);
        let (position, rotation) = base.within(world.position, world.rotation);
        let scale = world.scale / base.child(&Placement { position, rotation, scale: Vec3::ONE }).scale;
        let tidy = |old: [f32; 3], new: Vec3, reach: f32| {
            let digits = |axis: usize| rounded(new[axis].into(), f64::from(reach) * 10.0);
            std::array::from_fn(
                |axis| if (digits(axis) - old[axis]).abs() <= 1e-5 * reach { old[axis] } else { digits(axis) },
            )
        };
        let reach = position.abs().max_element().max(world.position.abs().max_element()).max(1.0);
        let is_aimed = self.sun.is_some() || self.camera.as_ref().is_some_and(|camera| camera.look_at.is_some());
        let new = [
            tidy(self.transform.position, position, reach),
            if is_aimed { self.transform.rotation } else { self.angles(rotation, 0.0) },
            if scale.is_finite() {
                tidy(self.transform.scale, scale, scale.abs().max_element())
            } else {
                self.transform.scale
            },
        ];
        let fields = Transform::FIELDS.iter().copied().zip(new).zip(self.transform.to_values());
        let changed = fields.filter(|((_, new), old)| new.to_value() != *old).map(|(field, _)| field);
        Move { entity: self.owner.clone(), transform: changed.collect() }
    }
}
