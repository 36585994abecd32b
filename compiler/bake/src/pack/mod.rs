//! Lays baked assets and stages out as a bundle.

mod culling;
mod stages;
mod unwritten;

pub use unwritten::Unwritten;

use crate::collision::BakedCollision;
use crate::jobs::{Baked, Piece};
use crate::plan::{Plan, PlannedLight};
use bloss_bundle::assets::{Environment, Slot};
use bloss_bundle::container::{
    CLIP, COLLISION, CULLING, FONT, ILLUMINATION, Layout, MESH, SOUND, SectionKind, TEXTURE,
};
use bloss_bundle::font::Font;
use bloss_bundle::illumination::Illumination;
use bloss_bundle::mesh::{CollisionMesh, Mesh};
use bloss_bundle::schema::Custom;
use bloss_bundle::sound::Sound;
use bloss_bundle::stage::Stage;
use bloss_bundle::texture::{Texture, TextureLayout};
use bloss_bundle::{Bundle, BundleWriter};
use std::collections::HashMap;

#[derive(Default)]
struct Packer {
    writer: BundleWriter<Piece>,
    textures: HashMap<(TextureLayout, u32), u32>,
}

impl Packer {
    fn section(&mut self, kind: SectionKind, piece: Piece) -> u32 {
        self.writer.container.add_hashed(kind, true, (piece.blob.length, piece.blob.digest().0), piece)
    }

    /// Different files can bake to the same texels, which are then listed once.
    fn texture(&mut self, layout: TextureLayout, piece: Piece, source: String) -> u32 {
        let section = self.section(TEXTURE, piece);
        let textures = &mut self.writer.manifest.textures;
        *self.textures.entry((layout, section)).or_insert_with(|| {
            textures.push(Texture { source, layout, section });
            textures.len() as u32 - 1
        })
    }

    fn collision(
        &mut self,
        piece: Piece,
        &BakedCollision { point_count, triangle_count, grid, .. }: &BakedCollision,
    ) -> u32 {
        let section = self.section(COLLISION, piece);
        self.writer.manifest.collision_meshes.push(CollisionMesh { point_count, triangle_count, grid, section });
        self.writer.manifest.collision_meshes.len() as u32 - 1
    }
}

/// `components` are the project's own. The light of `earlier` stands in for any that is postponed.
pub fn bundle(
    stages: &[bloss_scene::Stage],
    plan: &Plan,
    baked: Baked,
    components: &[Custom],
    earlier: Option<&Bundle>,
) -> Layout<Piece> {
    let (mut packer, mut texture_of_job, mut generated) = (Packer::default(), Vec::new(), Vec::new());
    for mut map in baked.textures {
        texture_of_job.push(packer.texture(map.output.texture.layout, map.next_piece(), map.name));
    }
    for mut texture in baked.generated {
        generated.push(packer.texture(texture.output.layout, texture.next_piece(), texture.name));
    }
    let suns: Vec<_> = baked.environments.iter().map(|done| done.output.sun).collect();
    for mut done in baked.environments {
        let cubes =
            [(&done.output.sky, ""), (&done.output.specular, "#specular"), (&done.output.irradiance, "#irradiance")];
        let [sky, specular, irradiance] = cubes
            .map(|(cube, part)| (cube.layout, format!("{}{part}", done.name)))
            .map(|(layout, source)| packer.texture(layout, done.next_piece(), source));
        packer.writer.manifest.environments.push(Environment { sky, specular, irradiance, scale: done.output.scale });
    }
    for mut table in baked.brdf {
        packer.writer.manifest.brdf_table = packer.texture(table.output.layout, table.next_piece(), table.name);
    }
    for mut font in baked.fonts {
        let texture = packer.texture(font.output.atlas.layout, font.next_piece(), font.name.clone());
        let section = packer.section(FONT, font.next_piece());
        packer.writer.manifest.fonts.push(Font { source: font.name, texture, metrics: font.output.metrics, section });
    }
    for mut sound in baked.sounds {
        let section = packer.section(SOUND, sound.next_piece());
        packer.writer.manifest.sounds.push(Sound { source: sound.name, layout: sound.output.layout, section });
    }
    for mut mesh in baked.meshes {
        let section = packer.section(MESH, mesh.next_piece());
        packer.writer.manifest.meshes.push(Mesh { layout: mesh.output.layout, section });
    }
    baked.collisions.into_iter().for_each(|mut mesh| _ = packer.collision(mesh.next_piece(), &mesh.output));
    let navmeshes: Vec<Option<u32>> = baked
        .navmeshes
        .into_iter()
        .map(|mut each| {
            (each.output.mesh.triangle_count > 0).then(|| packer.collision(each.next_piece(), &each.output.mesh))
        })
        .collect();
    let lights =
        Vec::from_iter(baked.illumination.into_iter().map(|mut each| Some((each.output.facts?, each.next_piece()))));

    let mut writer = packer.writer;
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
    let mut used_lights = Vec::new();
    for (checked, assets) in stages.iter().zip(&plan.stages) {
        let navmesh = assets.navmesh.and_then(|job| navmeshes[job as usize]);
        let tree = culling::tree(checked, assets, &writer.manifest);
        let culling = tree.map(|tree| writer.container.add(CULLING, false, tree.encode()));
        let light = match assets.illumination {
            Some(PlannedLight::Job(job)) => lights[job].clone(),
            Some(PlannedLight::Postponed) => earlier.and_then(|earlier| {
                let facts =
                    earlier.manifest().illumination_of(&earlier.stages()[earlier.stage_index(&checked.name)?])?;
                Some((facts, earlier.section(facts.section).to_vec().into()))
            }),
            None => None,
        };
        let illumination = light.is_some().then_some(used_lights.len() as u32);
        used_lights.extend(light);
        let sun = assets.environment.and_then(|job| suns[job as usize]);
        let stage = stages::stage(checked, assets, &plan.models, &texture_of_job, sun);
        writer.add_stage(&Stage { navmesh, culling, illumination, ..stage });
    }
    // They come last, so that a new bake moves no other section, and a game that plays can take it in.
    for (facts, piece) in used_lights {
        let section =
            writer.container.add_hashed(ILLUMINATION, true, (piece.blob.length, piece.blob.digest().0), piece);
        writer.manifest.illuminations.push(Illumination { section, ..facts });
    }
    writer.lay_out()
}
