//! Lays baked assets and stages out as a bundle.

mod stages;

use crate::collision::BakedCollision;
use crate::jobs::Baked;
use crate::plan::Plan;
use crate::texture::BakedTexture;
use bloss_bundle::BundleWriter;
use bloss_bundle::assets::{Environment, Slot};
use bloss_bundle::container::{CLIP, COLLISION, FONT, MESH, SOUND, TEXTURE};
use bloss_bundle::font::Font;
use bloss_bundle::mesh::{CollisionMesh, Mesh};
use bloss_bundle::schema::Custom;
use bloss_bundle::sound::Sound;
use bloss_bundle::stage::Stage;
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

/// `components` are the project's own.
pub fn bundle(stages: &[bloss_scene::Stage], plan: &Plan, baked: Baked, components: &[Custom]) -> Vec<u8> {
    let mut packer = Packer::default();
    let maps = baked.textures.into_iter().zip(&plan.jobs.textures.jobs);
    let texture_of_job: Vec<u32> = maps.map(|(map, job)| packer.texture(map.texture, job.name.clone())).collect();
    let generated = baked.generated.into_iter().zip(&plan.jobs.generated.jobs);
    let generated: Vec<u32> = generated.map(|(texture, job)| packer.texture(texture, job.name.clone())).collect();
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
    for (font, job) in baked.fonts.into_iter().zip(&plan.jobs.fonts.jobs) {
        let texture = packer.texture(font.atlas, job.name.clone());
        let section = packer.writer.container.add(FONT, true, font.bytes);
        packer.writer.manifest.fonts.push(Font { source: job.name.clone(), texture, metrics: font.metrics, section });
    }

    let mut writer = packer.writer;
    for (sound, job) in baked.sounds.into_iter().zip(&plan.jobs.sounds.jobs) {
        let section = writer.container.add(SOUND, true, sound.bytes);
        writer.manifest.sounds.push(Sound { source: job.name.clone(), layout: sound.layout, section });
    }
    for mesh in baked.meshes {
        let section = writer.container.add(MESH, true, mesh.bytes);
        writer.manifest.meshes.push(Mesh { layout: mesh.layout, section });
    }
    let mut add_collision = |BakedCollision { point_count, triangle_count, grid, bytes }| {
        let section = writer.container.add(COLLISION, true, bytes);
        writer.manifest.collision_meshes.push(CollisionMesh { point_count, triangle_count, grid, section });
        writer.manifest.collision_meshes.len() as u32 - 1
    };
    baked.collisions.into_iter().for_each(|mesh| _ = add_collision(mesh));
    let navmeshes: Vec<Option<u32>> = baked
        .navmeshes
        .into_iter()
        .map(|each| (each.mesh.triangle_count > 0).then(|| add_collision(each.mesh)))
        .collect();
    writer.manifest.models.clone_from(&plan.models);
    for map in
        writer.manifest.models.iter_mut().flat_map(|model| &mut model.materials).flat_map(|material| &mut material.maps)
    {
        map.texture = if map.slot == Slot::Slopes { &generated } else { &texture_of_job }[map.texture as usize];
    }
    writer.manifest.shaders.clone_from(&plan.shaders);
    writer.manifest.scripts.clone_from(&plan.scripts);
    writer.manifest.components = components.to_vec();
    writer.manifest.sprite_sheets.clone_from(&plan.sprite_sheets);
    writer.manifest.sprite_sheets.iter_mut().for_each(|sheet| sheet.texture = generated[sheet.texture as usize]);
    for clip in writer.manifest.models.iter_mut().flat_map(|model| &mut model.clips) {
        clip.section =
            clip.section.map(|keys| writer.container.add(CLIP, true, plan.clip_sections[keys as usize].clone()));
    }
    for (checked, assets) in stages.iter().zip(&plan.stages) {
        let navmesh = assets.navmesh.and_then(|job| navmeshes[job as usize]);
        writer.add_stage(&Stage { navmesh, ..stages::stage(checked, assets, &plan.models, &texture_of_job) });
    }
    writer.finish()
}
