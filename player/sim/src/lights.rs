//! The lights of entities and of their models, from the stage's tables to where they shine now.

use crate::Simulation;
use crate::access::Access;
use crate::components::{Basis, ModelLights, Pose, PreviousPose};
use crate::machine::Machine;
use crate::visible::blended;
use bloss_bundle::assets::{Light, LightKind};
use bloss_bundle::components::{DirLight, PointLight, SpotLight, Transform};
use bloss_bundle::configs::Lights;
use bloss_bundle::light::{Cone, PlacedLight, Source};
use bloss_bundle::orientation;
use bloss_bundle::stage::Stage;
use glam::{Affine3A, Vec3};
use shipyard::{Component, Get, IntoIter, View};

/// A `dir_light`, whose direction is within the entity's parent.
#[derive(Component)]
pub struct Sun(pub PlacedLight);

/// A `point_light`, a `spot_light` or both, in the entity's frame.
#[derive(Component)]
pub struct Lamps(pub Vec<PlacedLight>);

/// `terms` are the colour, the ambient term and the specular one.
fn shining(
    source: Source,
    (color, ambient, specular): ([f32; 3], [f32; 3], Option<[f32; 3]>),
    scale: f32,
) -> PlacedLight {
    let [color, ambient, specular] = [color, ambient, specular.unwrap_or(color)].map(|term| Vec3::from(term) * scale);
    PlacedLight { ambient, specular, ..PlacedLight::plain(source, color) }
}

/// `part` has the lights, and `stage` the configs.
pub fn suns<'a>(
    part: &'a Stage,
    stage: &'a Stage,
    transforms: &'a [Transform],
) -> impl Iterator<Item = (u32, Sun)> + 'a {
    part.components::<DirLight>().map(move |(entity, light)| {
        let units: Lights = stage.config();
        let transform = &transforms[entity as usize];
        let source = Source::Directional(orientation::light_direction(transform, &light));
        let length = Vec3::from(light.direction.unwrap_or(transform.rotation)).length();
        let scale = units.dir_scale * if units.length_counts && length > 0.0 { length } else { 1.0 };
        let casts_shadows = light.shadows && stage.shadows.is_some();
        (
            entity,
            Sun(PlacedLight { casts_shadows, ..shining(source, (light.color, light.ambient, light.specular), scale) }),
        )
    })
}

pub fn lamps(part: &Stage, stage: &Stage) -> impl Iterator<Item = (u32, PlacedLight)> {
    let scale = stage.config::<Lights>().point_scale;
    // The two kinds have these fields in common, but no type.
    macro_rules! lamp {
        ($light:ident, $cone:expr) => {{
            let source = Source::Lamp { position: Vec3::ZERO, range: $light.range, cone: $cone };
            let plain = shining(source, ($light.color, $light.ambient, $light.specular), scale);
            let attenuation = match [$light.constant, $light.linear, $light.quadratic] {
                [None, None, None] => plain.attenuation,
                [constant, linear, quadratic] => {
                    Vec3::new(constant.unwrap_or(1.0), linear.unwrap_or(0.0), quadratic.unwrap_or(0.0))
                }
            };
            PlacedLight { attenuation, casts_shadows: $light.shadows, ..plain }
        }};
    }
    let points = part.components::<PointLight>().map(move |(entity, light)| (entity, lamp!(light, None)));
    points.chain(part.components::<SpotLight>().map(move |(entity, light)| {
        let axis = Vec3::from(light.direction).normalize_or(Vec3::NEG_Y);
        (entity, lamp!(light, Some(Cone { axis, inner: light.angle * (1.0 - light.softness), outer: light.angle })))
    }))
}

fn of_node(Light { kind, color, range }: Light, node: Affine3A, model: &ModelLights) -> PlacedLight {
    let axis = node.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
    let lamp = |cone| Source::Lamp { position: node.translation.into(), range, cone };
    let (source, casts_shadows) = match kind {
        LightKind::Directional => (Source::Directional(axis), false),
        LightKind::Point => (lamp(None), model.casts_shadows),
        LightKind::Spot { inner, outer } => (lamp(Some(Cone { axis, inner, outer })), model.casts_shadows),
    };
    PlacedLight { casts_shadows, ..PlacedLight::plain(source, Vec3::from(color) * model.scale) }
}

impl Simulation {
    /// Replaces `lights` with every light, `blend` of the way from the last tick to this one.
    pub fn fill_lights(&self, blend: f32, lights: &mut Vec<PlacedLight>) {
        let (blend, unseen) = (self.blend(blend), self.unseen());
        lights.clear();
        self.world.run(|suns: View<Sun>, bases: View<Basis>| {
            for id in self.world.all_with::<Sun>().into_iter().filter(|&id| !unseen.contains(id)) {
                let Sun(light) = suns[id];
                let source = match (light.source, bases.get(id)) {
                    (Source::Directional(way), Ok(basis)) => Source::Directional(basis.at(blend) * way),
                    _ => light.source,
                };
                let casts_shadows = light.casts_shadows && lights.iter().all(|earlier| !earlier.casts_shadows);
                lights.push(PlacedLight { source, casts_shadows, ..light });
            }
        });
        self.world.run(|lamps: View<Lamps>, poses: View<Pose>, previous: View<PreviousPose>| {
            for (id, (Lamps(own), pose)) in (&lamps, &poses).iter().with_id().filter(|(id, _)| !unseen.contains(*id)) {
                let Pose { position, rotation, .. } = blended(id, pose, &previous, blend);
                lights.extend(own.iter().map(|&light| {
                    let Source::Lamp { range, cone, .. } = light.source else { return light };
                    let cone = cone.map(|cone| Cone { axis: rotation * cone.axis, ..cone });
                    PlacedLight { source: Source::Lamp { position, range, cone }, owner: Some(id.index()), ..light }
                }));
            }
        });
        self.world.run(
            |models: View<ModelLights>, machines: View<Machine>, poses: View<Pose>, previous: View<PreviousPose>| {
                for (id, (model, pose)) in (&models, &poses).iter().with_id().filter(|(id, _)| !unseen.contains(*id)) {
                    let Pose { position, rotation, scale } = blended(id, pose, &previous, blend);
                    let entity = Affine3A::from_scale_rotation_translation(scale, rotation, position);
                    let posed = machines.get(id).ok().map(|machine| machine.pose(blend));
                    lights.extend(model.lights.iter().map(|&(node, at_rest, light)| {
                        of_node(light, entity * posed.as_ref().map_or(at_rest, |pose| pose.nodes[node]), model)
                    }));
                }
            },
        );
    }
}
