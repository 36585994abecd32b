//! Lays baked assets and stages out as a bundle.

use crate::jobs::Baked;
use crate::plan::{Asset, Plan, StagePlan};
use crate::texture::BakedTexture;
use crate::view;
use bloss_bundle::BundleWriter;
use bloss_bundle::assets::{Environment, Model, Slot};
use bloss_bundle::configs::Input;
use bloss_bundle::container::{CLIP, COLLISION, FONT, MESH, SOUND, TEXTURE};
use bloss_bundle::font::Font;
use bloss_bundle::mesh::{CollisionMesh, Mesh};
use bloss_bundle::schema::Declared;
use bloss_bundle::sound::Sound;
use bloss_bundle::stage::{Reference, Stage, Table};
use bloss_bundle::texture::{Texture, TextureLayout};
use bloss_scene::Record;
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
    for mesh in baked.collisions {
        let section = writer.container.add(COLLISION, true, mesh.bytes);
        writer.manifest.collision_meshes.push(CollisionMesh {
            point_count: mesh.point_count,
            triangle_count: mesh.triangle_count,
            grid: mesh.grid,
            section,
        });
    }
    writer.manifest.models.clone_from(&plan.models);
    for map in
        writer.manifest.models.iter_mut().flat_map(|model| &mut model.materials).flat_map(|material| &mut material.maps)
    {
        map.texture = if map.slot == Slot::Slopes { &generated } else { &texture_of_job }[map.texture as usize];
    }
    writer.manifest.shaders.clone_from(&plan.shaders);
    writer.manifest.sprite_sheets.clone_from(&plan.sprite_sheets);
    writer.manifest.sprite_sheets.iter_mut().for_each(|sheet| sheet.texture = generated[sheet.texture as usize]);
    for clip in writer.manifest.models.iter_mut().flat_map(|model| &mut model.clips) {
        clip.section =
            clip.section.map(|keys| writer.container.add(CLIP, true, plan.clip_sections[keys as usize].clone()));
    }
    for (checked, assets) in stages.iter().zip(&plan.stages) {
        writer.add_stage(&stage(checked, assets, &plan.models, &texture_of_job));
    }
    writer.finish()
}

fn add_row(table: &mut Table, record: &Record) {
    table.push(&record.values, record.extras.iter().map(|extra| (extra.name.as_str(), &extra.value)));
}

/// A config or a statement. Those of `<input>` are stored as the stage's bindings.
fn one_row(record: &Record, plan: &StagePlan) -> Table {
    let statements = record.statements.iter().filter(|_| record.name() != Input::NAME).map(|each| one_row(each, plan));
    let mut table = Table { statements: statements.collect(), ..Table::new(&record.declaration) };
    add_row(&mut table, record);
    if let Some(&Asset::Other(index)) = plan.assets.get(&record.span) {
        table.assets.push(Some(index));
    }
    table
}

fn stage(checked: &bloss_scene::Stage, assets: &StagePlan, models: &[Model], texture_of_job: &[u32]) -> Stage {
    let (mut components, mut references) = (Vec::<Table>::new(), Vec::new());
    for (id, entity) in (0..).zip(&checked.entities) {
        for record in &entity.components {
            let table = components.iter().position(|table| table.name == record.name()).unwrap_or_else(|| {
                components.push(Table::new(&record.declaration));
                components.len() - 1
            });
            references.extend(record.referents.iter().map(|&(field, referent)| Reference {
                entity: id,
                component: record.name().to_owned(),
                field: record.declaration.fields[field].name.clone(),
                referent,
            }));
            components[table].entities.push(id);
            add_row(&mut components[table], record);
            components[table].assets.push(assets.assets.get(&record.span).map(|asset| match *asset {
                Asset::Texture(job) => texture_of_job[job as usize],
                Asset::Other(index) => index,
            }));
        }
    }
    components
        .iter_mut()
        .filter(|table| table.assets.iter().all(Option::is_none))
        .for_each(|table| table.assets.clear());
    components.iter_mut().for_each(Table::drop_unset_columns);
    let framing = view::framing(checked, assets, models);
    Stage {
        name: checked.name.clone(),
        entities: checked.entities.iter().map(|entity| entity.name.clone()).collect(),
        components,
        configs: checked.configs.iter().map(|config| one_row(config, assets)).collect(),
        drawables: assets.drawables.clone(),
        collision_meshes: assets.collision_meshes.clone(),
        environment: assets.environment,
        shadows: view::shadow_plan(checked, framing.as_ref()),
        framing,
        bindings: checked.bindings(),
        links: assets.links.clone(),
        references,
    }
}
