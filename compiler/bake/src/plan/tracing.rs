//! Describes a stage, as it starts, to the path tracer.

use super::{Plan, StagePlan};
use crate::trace::{Description, Finish, Part, Shape, SkySource};
use crate::view;
use bloss_bundle::assets::{self, Slot};
use bloss_bundle::components::*;
use bloss_bundle::configs::{Environment, Lights, Render, Shadows};
use bloss_bundle::hierarchy::Placement;
use bloss_bundle::light::PlacedLight;
use bloss_bundle::material::Overrides;
use bloss_bundle::rig::ModelPose;
use bloss_bundle::stage::Drawable;
use bloss_scene::{Entity, Record, Stage};
use glam::{Affine3A, Quat, Vec3};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

/// Numbers things in the order that they are first met, so that what is not traced leaves no mark.
fn numbered<K: Hash + Eq, T>(known: &mut HashMap<K, u32>, key: K, list: &mut Vec<T>, make: impl FnOnce() -> T) -> u32 {
    *known.entry(key).or_insert_with(|| {
        list.push(make());
        list.len() as u32 - 1
    })
}

/// Light goes through a wall only where a scene asks for that.
fn casts(record: &Record, field: &str, given: bool) -> bool {
    given || record.origin(field).is_none()
}

struct Describer<'a> {
    plan: &'a Plan,
    usual_shading: Shading,
    units: Lights,
    described: Description,
    poses: HashMap<u32, ModelPose>,
    meshes: HashMap<u32, u32>,
    images: HashMap<u32, u32>,
    /// By mesh, and by the model and node that pose it.
    shapes: HashMap<(u32, Option<(u32, usize)>), u32>,
    finishes: HashMap<(u32, u32, Vec<u8>), u32>,
}

impl Describer<'_> {
    fn finish(&mut self, model: u32, index: u32, given: &[Material]) -> u32 {
        let baked = &self.plan.models[model as usize].materials[index as usize];
        let overrides = Overrides::of(Material::layers(given, &baked.name));
        let Description { finishes, images, .. } = &mut self.described;
        numbered(&mut self.finishes, (model, index, bloss_bundle::cbor::encode(&overrides)), finishes, || {
            let mut material = assets::Material { name: String::new(), ..baked.clone() };
            for map in &mut material.maps {
                let job = || Arc::clone(&self.plan.jobs.textures.jobs[map.texture as usize]);
                // The tracer has the shapes themselves, which these two stand in for.
                let is_read = ![Slot::Slopes, Slot::Occlusion].contains(&map.slot);
                map.texture = if is_read { numbered(&mut self.images, map.texture, images, job) } else { 0 };
            }
            Finish { material, overrides, usual_shading: self.usual_shading }
        })
    }

    fn add_model(&mut self, entity: &Entity, drawable: Drawable, place: Placement, owner: u32) {
        let (plan, index) = (self.plan, drawable.model);
        let model = &plan.models[index as usize];
        let given: Vec<Material> = match entity.get::<Terrain>() {
            Some(Terrain { shading, .. }) => vec![Material { shading, ..Material::default() }],
            None => entity.all().map(|(_, material)| material).collect(),
        };
        let whole = Placement { scale: place.scale * Vec3::from(drawable.scale), ..place }.matrix();
        let pose = self.poses.remove(&index).unwrap_or_else(|| ModelPose::at_rest(model));
        for (at, node) in model.nodes.iter().enumerate() {
            let is_posed = !drawable.is_raw && (node.skin.is_some() || !node.morph_weights.is_empty());
            let inner = if drawable.is_raw || node.skin.is_some() { Affine3A::IDENTITY } else { pose.nodes[at] };
            for part in &node.parts {
                let Description { shapes, meshes, .. } = &mut self.described;
                let shape =
                    numbered(&mut self.shapes, (part.mesh, is_posed.then_some((index, at))), shapes, || Shape {
                        mesh: numbered(&mut self.meshes, part.mesh, meshes, || {
                            Arc::clone(&plan.jobs.meshes.jobs[part.mesh as usize])
                        }),
                        weights: if is_posed { pose.weights[at].clone() } else { Vec::new() },
                        joints: node
                            .skin
                            .filter(|_| is_posed)
                            .map(|skin| pose.joints[skin as usize].clone())
                            .unwrap_or_default(),
                    });
                let finish = self.finish(index, part.material, &given);
                self.described.parts.push(Part { shape, finish, transform: whole * inner, owner });
            }
        }
        self.poses.insert(index, pose);
        if let Some((scale, (record, written))) = drawable.light_scale.zip(entity.all::<Model>().next()) {
            let casts_shadows = casts(record, "light_shadows", written.light_shadows);
            self.described.lights.extend(model.lights().map(|(_, node, light)| PlacedLight {
                casts_shadows,
                ..PlacedLight::of_node(light, place.matrix() * node, scale, casts_shadows)
            }));
        }
    }

    /// `basis` is the turn of the entity's parent.
    fn add_lights(&mut self, entity: &Entity, place: Placement, basis: Quat, owner: u32) {
        let (units, transform) = (&self.units, entity.get::<Transform>().unwrap_or_default());
        let suns =
            entity.all().map(|(_, light)| PlacedLight::of_sun(&light, &transform, units).moved(Vec3::ZERO, basis));
        let points = entity.all().map(|(record, light)| (record, PlacedLight::of_point(&light, units)));
        let spots = entity.all().map(|(record, light)| (record, PlacedLight::of_spot(&light, units)));
        self.described.lights.extend(suns.chain(points.chain(spots).map(|(record, light)| PlacedLight {
            casts_shadows: casts(record, "shadows", light.casts_shadows),
            owner: Some(owner.into()),
            ..light.moved(place.position, place.rotation)
        })));
    }
}

impl Plan {
    /// Everything that shows at the start.
    pub fn describe_whole(&self, stage: &Stage, planned: &StagePlan) -> Description {
        self.describe(stage, planned, &planned.shown_entities(stage))
    }

    pub(super) fn describe(&self, stage: &Stage, planned: &StagePlan, is_traced: &[bool]) -> Description {
        let (described, poses, meshes, images, shapes, finishes) = Default::default();
        let (usual_shading, units) = (stage.config::<Render>().shading, stage.config());
        let mut describer =
            Describer { plan: self, usual_shading, units, described, poses, meshes, images, shapes, finishes };
        let (placements, mut owner) = (view::placements(stage, planned, &self.models), 0);
        for (id, entity) in stage.placed().iter().enumerate().filter(|(id, _)| is_traced[*id]) {
            let (place, before) = (placements[id], describer.described.parts.len() + describer.described.lights.len());
            let own = Placement::of(&entity.get().unwrap_or_default(), None).rotation;
            describer.add_lights(entity, place, (place.rotation * own.inverse()).normalize(), owner);
            if let Some(drawable) = Drawable::among(&planned.drawables, id as u32) {
                describer.add_model(entity, drawable, place, owner);
            }
            owner += u32::from(describer.described.parts.len() + describer.described.lights.len() > before);
        }

        let (mut described, config) = (describer.described, stage.config::<Environment>());
        if !stage.config::<Shadows>().enabled {
            described.lights.iter_mut().for_each(|light| light.casts_shadows = false);
        }
        let map = planned.environment.map(|job| Arc::clone(&self.jobs.environments.jobs[job as usize]));
        let sun = stage.placed().iter().find_map(Entity::get::<DirLight>).filter(|_| describer.units.tint_environment);
        let tint = Vec3::from(if map.is_some() { [1.0; 3] } else { config.color }) * config.intensity;
        let tint = tint * sun.map_or(Vec3::ONE, |sun| sun.color.into());
        Description {
            sky: SkySource { rotation: if map.is_some() { config.rotation } else { 0.0 }, map, tint },
            ..described
        }
    }
}
