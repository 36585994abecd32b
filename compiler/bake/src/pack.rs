//! Lays baked assets and stages out as a bundle.

use crate::jobs::Baked;
use crate::plan::{Plan, StagePlan};
use crate::texture::BakedTexture;
use crate::view;
use bloss_bundle::BundleWriter;
use bloss_bundle::assets::{Environment, Model};
use bloss_bundle::container::{COLLISION, MESH, TEXTURE};
use bloss_bundle::mesh::{CollisionMesh, Mesh};
use bloss_bundle::stage::{Stage, Table};
use bloss_bundle::texture::{Texture, TextureLayout};
use std::collections::HashMap;

#[derive(Default)]
struct Packer {
    writer: BundleWriter,
    textures: HashMap<(TextureLayout, u32), u32>,
}

impl Packer {
    /// Different files can bake to the same texels, which are then listed once.
    fn texture(&mut self, BakedTexture { layout, bytes }: BakedTexture, source: String) -> u32 {
        let section = self.writer.container.add(TEXTURE, true, bytes);
        let textures = &mut self.writer.manifest.textures;
        *self.textures.entry((layout, section)).or_insert_with(|| {
            textures.push(Texture { source, layout, section });
            textures.len() as u32 - 1
        })
    }
}

pub fn bundle(stages: &[bloss_scene::Stage], plan: &Plan, baked: Baked) -> Vec<u8> {
    let mut packer = Packer::default();
    let maps = baked.textures.into_iter().zip(&plan.jobs.textures.jobs);
    let texture_of_job: Vec<u32> = maps.map(|(map, job)| packer.texture(map.texture, job.name.clone())).collect();
    for (baked, job) in baked.environments.into_iter().zip(&plan.jobs.environments.jobs) {
        let environment = Environment {
            sky: packer.texture(baked.sky, job.name.clone()),
            specular: packer.texture(baked.specular, format!("{}#specular", job.name)),
            irradiance: packer.texture(baked.irradiance, format!("{}#irradiance", job.name)),
            scale: baked.scale,
        };
        packer.writer.manifest.environments.push(environment);
    }
    for (table, job) in baked.brdf.into_iter().zip(&plan.jobs.brdf.jobs) {
        packer.writer.manifest.brdf_table = packer.texture(table, job.name.clone());
    }

    let mut writer = packer.writer;
    for mesh in baked.meshes {
        let section = writer.container.add(MESH, true, mesh.bytes);
        writer.manifest.meshes.push(Mesh { layout: mesh.layout, section });
    }
    for mesh in baked.collisions {
        let section = writer.container.add(COLLISION, true, mesh.bytes);
        writer.manifest.collision_meshes.push(CollisionMesh {
            point_count: mesh.point_count,
            triangle_count: mesh.triangle_count,
            section,
        });
    }
    writer.manifest.models.clone_from(&plan.models);
    for map in
        writer.manifest.models.iter_mut().flat_map(|model| &mut model.materials).flat_map(|material| &mut material.maps)
    {
        map.texture = texture_of_job[map.texture as usize];
    }
    for (checked, assets) in stages.iter().zip(&plan.stages) {
        writer.add_stage(&stage(checked, assets, &plan.models));
    }
    writer.finish()
}

fn stage(checked: &bloss_scene::Stage, assets: &StagePlan, models: &[Model]) -> Stage {
    let mut components: Vec<Table> = Vec::new();
    for (id, entity) in (0..).zip(&checked.entities) {
        for record in &entity.components {
            let table = components.iter().position(|table| table.name == record.name()).unwrap_or_else(|| {
                components.push(Table::new(&record.declaration));
                components.len() - 1
            });
            components[table].entities.push(id);
            components[table].rows.push(record.values.clone());
        }
    }
    let configs = checked
        .configs
        .iter()
        .map(|record| Table { rows: vec![record.values.clone()], ..Table::new(&record.declaration) });
    let framing = view::framing(checked, &assets.drawables, models);
    Stage {
        name: checked.name.clone(),
        entities: checked.entities.iter().map(|entity| entity.name.clone()).collect(),
        components,
        configs: configs.collect(),
        drawables: assets.drawables.clone(),
        collision_meshes: assets.collision_meshes.clone(),
        environment: assets.environment,
        shadows: view::shadow_plan(checked, framing.as_ref()),
        framing,
        bindings: checked.bindings(),
    }
}
