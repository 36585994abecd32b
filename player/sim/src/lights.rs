//! The lights of entities and of their models, from the stage's tables to where they shine now.

use crate::Simulation;
use crate::access::Access;
use crate::components::{Basis, ModelLights, Pose, PreviousPose};
use crate::machine::Machine;
use crate::visible::blended;
use bloss_bundle::components::{DirLight, PointLight, SpotLight, Transform};
use bloss_bundle::configs::Lights;
use bloss_bundle::light::{PlacedLight, Source};
use bloss_bundle::stage::Stage;
use glam::Affine3A;
use shipyard::{Component, Get, IntoIter, View};

/// A `dir_light`, whose direction is within the entity's parent.
#[derive(Component)]
pub struct Sun(pub PlacedLight);

/// A `point_light`, a `spot_light` or both, in the entity's frame.
#[derive(Component)]
pub struct Lamps(pub Vec<PlacedLight>);

/// `part` has the lights, and `stage` the configs.
pub fn suns<'a>(
    part: &'a Stage,
    stage: &'a Stage,
    transforms: &'a [Transform],
) -> impl Iterator<Item = (u32, Sun)> + 'a {
    part.components::<DirLight>().map(move |(entity, light)| {
        let placed = PlacedLight::of_sun(&light, &transforms[entity as usize], &stage.config());
        (entity, Sun(PlacedLight { casts_shadows: light.shadows && stage.shadows.is_some(), ..placed }))
    })
}

pub fn lamps(part: &Stage, stage: &Stage) -> impl Iterator<Item = (u32, PlacedLight)> {
    let [for_points, for_spots]: [Lights; 2] = [stage.config(), stage.config()];
    let points =
        part.components::<PointLight>().map(move |(id, light)| (id, PlacedLight::of_point(&light, &for_points)));
    points.chain(part.components::<SpotLight>().map(move |(id, light)| (id, PlacedLight::of_spot(&light, &for_spots))))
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
                lights.extend(
                    own.iter().map(|light| PlacedLight { owner: Some(id.index()), ..light.moved(position, rotation) }),
                );
            }
        });
        self.world.run(
            |models: View<ModelLights>, machines: View<Machine>, poses: View<Pose>, previous: View<PreviousPose>| {
                for (id, (model, pose)) in (&models, &poses).iter().with_id().filter(|(id, _)| !unseen.contains(*id)) {
                    let Pose { position, rotation, scale } = blended(id, pose, &previous, blend);
                    let entity = Affine3A::from_scale_rotation_translation(scale, rotation, position);
                    let posed = machines.get(id).ok().map(|machine| machine.pose(blend));
                    lights.extend(model.lights.iter().map(|&(node, at_rest, light)| {
                        let node = entity * posed.as_ref().map_or(at_rest, |pose| pose.nodes[node]);
                        PlacedLight::of_node(light, node, model.scale, model.casts_shadows)
                    }));
                }
            },
        );
        // Clips that scale a chain of nodes can overflow.
        lights.retain(|light| match light.source {
            Source::Directional(way) | Source::Lamp { position: way, .. } => way.is_finite(),
        });
    }
}
