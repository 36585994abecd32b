//! What there is to see, at a moment between the last two ticks. `blend` is 0 at the earlier
//! tick and 1 at the later.

use crate::Simulation;
use crate::clock::Clock;
use crate::components::{Appearance, Basis, Data, Finish, Font, LightDirection, ModelLights, Pose, PreviousPose};
use crate::machine::Machine;
use crate::particles::{Emitter, VisibleParticle};
use bloss_bundle::assets::{Light, LightKind};
use bloss_bundle::components::{DirLight, ParticleSystem, PointLight, Text};
use bloss_bundle::material::Overrides;
use bloss_bundle::rig::Posture;
use glam::{Affine3A, Vec3};
use shipyard::{EntityId, Get, IntoIter, UniqueView, View};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct VisibleModel {
    pub model: u32,
    pub transform: Affine3A,
    /// One for each of the model's materials.
    pub overrides: Option<Arc<[Overrides]>>,
    pub posture: Posture,
}

#[derive(Clone, Copy, Debug)]
pub enum VisibleLight {
    Directional {
        direction: Vec3,
        color: Vec3,
        casts_shadows: bool,
    },
    /// `cone` is an axis, and the angles from it between which the light fades, in degrees.
    Point {
        position: Vec3,
        color: Vec3,
        range: Option<f32>,
        cone: Option<(Vec3, [f32; 2])>,
    },
}

impl VisibleLight {
    fn of_node(Light { kind, color, range }: Light, node: Affine3A, scale: f32) -> Self {
        let (position, color) = (node.translation.into(), Vec3::from(color) * scale);
        let direction = node.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
        match kind {
            LightKind::Directional => Self::Directional { direction, color, casts_shadows: false },
            LightKind::Point => Self::Point { position, color, range, cone: None },
            LightKind::Spot { inner, outer } => {
                Self::Point { position, color, range, cone: Some((direction, [inner, outer])) }
            }
        }
    }
}

fn blended(id: EntityId, pose: &Pose, previous: &View<PreviousPose>, blend: f32) -> Pose {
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
             machines: View<Machine>,
             poses: View<Pose>,
             previous: View<PreviousPose>| {
                for (id, (appearance, pose)) in (&shown, &poses).iter().with_id() {
                    let Pose { position, rotation, scale } = blended(id, pose, &previous, blend);
                    visit(VisibleModel {
                        model: appearance.model,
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

    pub fn for_each_light(&self, blend: f32, mut visit: impl FnMut(VisibleLight)) {
        self.world.run(|lights: View<Data<DirLight>>, directions: View<LightDirection>, bases: View<Basis>| {
            for (id, (light, &LightDirection { direction, casts_shadows })) in (&lights, &directions).iter().with_id() {
                let direction = bases.get(id).map_or(direction, |basis| basis.at(blend) * direction);
                visit(VisibleLight::Directional { direction, color: light.color.into(), casts_shadows });
            }
        });
        self.world.run(|lights: View<Data<PointLight>>, poses: View<Pose>, previous: View<PreviousPose>| {
            for (id, (light, pose)) in (&lights, &poses).iter().with_id() {
                visit(VisibleLight::Point {
                    position: blended(id, pose, &previous, blend).position,
                    color: light.color.into(),
                    range: None,
                    cone: None,
                });
            }
        });
        self.world.run(
            |models: View<ModelLights>, machines: View<Machine>, poses: View<Pose>, previous: View<PreviousPose>| {
                for (id, (model, pose)) in (&models, &poses).iter().with_id() {
                    let Pose { position, rotation, scale } = blended(id, pose, &previous, blend);
                    let entity = Affine3A::from_scale_rotation_translation(scale, rotation, position);
                    let posed = machines.get(id).ok().map(|machine| machine.pose(blend));
                    for &(node, at_rest, light) in model.lights.iter() {
                        let node = posed.as_ref().map_or(at_rest, |pose| pose.nodes[node]);
                        visit(VisibleLight::of_node(light, entity * node, model.scale));
                    }
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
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
