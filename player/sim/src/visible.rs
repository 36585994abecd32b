//! What there is to see, at a moment between the last two ticks. `blend` is 0 at the earlier
//! tick and 1 at the later.

use crate::Simulation;
use crate::clock::Clock;
use crate::components::{Appearance, Card, Data, Finish, Font, Name, Pose, PreviousPose, Shaded};
use crate::machine::Machine;
use crate::particles::{Emitter, VisibleParticle};
use bloss_bundle::Bundle;
use bloss_bundle::components::{ParticleSystem, Sprite, Text, Water};
use bloss_bundle::hierarchy::Placement;
use bloss_bundle::material::Overrides;
use bloss_bundle::rig::Posture;
use bloss_bundle::shader::{ShaderUse, padded};
use glam::Affine3A;
use shipyard::{EntityId, Get, IntoIter, UniqueView, View, ViewMut};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct VisibleModel {
    /// As a light's `owner` names it.
    pub entity: u64,
    pub model: u32,
    pub transform: Affine3A,
    /// The most that `transform` scales it only to give a shape its size.
    pub shape_scale: f32,
    /// One for each of the model's materials.
    pub overrides: Option<Arc<[Overrides]>>,
    pub posture: Posture,
    pub shader: Option<ShaderUse>,
}

pub fn blended(id: EntityId, pose: &Pose, previous: &View<PreviousPose>, blend: f32) -> Pose {
    match previous.get(id) {
        Ok(PreviousPose(previous)) if blend < 1.0 => Pose {
            position: previous.position.lerp(pose.position, blend),
            rotation: previous.rotation.slerp(pose.rotation, blend),
            scale: previous.scale.lerp(pose.scale, blend),
        },
        _ => *pose,
    }
}

impl Simulation {
    pub fn for_each_model(&self, blend: f32, mut visit: impl FnMut(VisibleModel)) {
        self.world.run(
            |shown: View<Appearance>,
             finishes: View<Finish>,
             shaders: View<Shaded>,
             machines: View<Machine>,
             poses: View<Pose>,
             previous: View<PreviousPose>| {
                for (id, (appearance, pose)) in (&shown, &poses).iter().with_id() {
                    let Pose { position, rotation, scale } = blended(id, pose, &previous, blend);
                    visit(VisibleModel {
                        entity: id.index(),
                        shader: shaders.get(id).ok().map(|shaded| shaded.0.clone()),
                        model: appearance.model,
                        shape_scale: appearance.scale.max_element(),
                        transform: Affine3A::from_scale_rotation_translation(
                            scale * appearance.scale,
                            rotation,
                            position,
                        ),
                        overrides: finishes.get(id).ok().map(|finish| Arc::clone(&finish.0)),
                        posture: match machines.get(id) {
                            Ok(machine) => Posture::Posed(machine.pose(blend)),
                            Err(_) if appearance.is_raw => Posture::Raw,
                            Err(_) => Posture::Rest,
                        },
                    });
                }
            },
        );
    }

    /// Visits each emitter's settings, its baked texture and its living particles.
    pub fn for_each_emitter(
        &self,
        blend: f32,
        mut visit: impl FnMut(&ParticleSystem, Option<u32>, &mut dyn Iterator<Item = VisibleParticle>),
    ) {
        self.world.run(|clock: UniqueView<Clock>, emitters: View<Emitter>| {
            for emitter in emitters.iter() {
                visit(&emitter.settings, emitter.texture, &mut emitter.visible(*clock, blend));
            }
        });
    }

    /// Visits each text's baked font, and the text with its position and scale filled in.
    pub fn for_each_text(&self, blend: f32, mut visit: impl FnMut(u32, Text)) {
        self.world.run(
            |texts: View<Data<Text>>, fonts: View<Font>, poses: View<Pose>, previous: View<PreviousPose>| {
                for (id, (text, Font(font), pose)) in (&texts, &fonts, &poses).iter().with_id() {
                    let pose = Some(blended(id, pose, &previous, blend)).filter(|_| text.position.is_none());
                    let position = text.position.or(pose.map(|pose| pose.position.into()));
                    visit(
                        *font,
                        Text { position, scale: text.scale.or(pose.map(|pose| pose.scale.x)), ..text.0.clone() },
                    );
                }
            },
        );
    }

    pub fn for_each_water(&self, blend: f32, mut visit: impl FnMut(&Water, Placement)) {
        self.world.run(|waters: View<Data<Water>>, poses: View<Pose>, previous: View<PreviousPose>| {
            for (id, (water, pose)) in (&waters, &poses).iter().with_id() {
                visit(water, blended(id, pose, &previous, blend).placement());
            }
        });
    }

    /// Visits each sprite's baked sheet, its settings and where it is.
    pub fn for_each_sprite(&self, blend: f32, mut visit: impl FnMut(u32, &Arc<Sprite>, Placement)) {
        self.world.run(|cards: View<Card>, poses: View<Pose>, previous: View<PreviousPose>| {
            for (id, (card, pose)) in (&cards, &poses).iter().with_id() {
                visit(card.sheet, &card.settings, blended(id, pose, &previous, blend).placement());
            }
        });
    }

    /// The time since tick 0.
    pub fn seconds_at(&self, blend: f32) -> f64 {
        (self.seconds() - f64::from(1.0 - blend) * self.clock.timestep).max(0.0)
    }

    /// Sets a parameter of the `shader` of every entity of the name. Returns whether any has it.
    pub fn set_shader_parameter(&mut self, bundle: &Bundle, entity: &str, name: &str, numbers: &[f32]) -> bool {
        self.world.run(|names: View<Name>, mut shaders: ViewMut<Shaded>| {
            let mut found = false;
            for (_, Shaded(used)) in (&names, &mut shaders).iter().filter(|(each, _)| each.0 == entity) {
                if let Some(index) = bundle.manifest().shaders[used.shader as usize].parameter(name, numbers.len()) {
                    Arc::make_mut(&mut used.values)[index] = padded(numbers);
                    found = true;
                }
            }
            found
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec3;
    use shipyard::World;

    #[test]
    fn a_pose_is_blended_between_the_last_two_ticks() {
        let start = Pose { position: Vec3::ZERO, rotation: glam::Quat::IDENTITY, scale: Vec3::ONE };
        let end = Pose { position: Vec3::X * 4.0, rotation: glam::Quat::from_rotation_y(0.8), ..start };
        let mut world = World::new();
        let id = world.add_entity(PreviousPose(start));
        let quarter = world.run(|previous: View<PreviousPose>| blended(id, &end, &previous, 0.25));
        assert_eq!(quarter.position, Vec3::X);
        assert!(quarter.rotation.abs_diff_eq(glam::Quat::from_rotation_y(0.2), 1e-5));
    }
}
