//! Which of a bundle's assets one stage can draw.

use crate::assets::Manifest;
use crate::components::{ParticleSystem, Sprite, Text};
use crate::schema::Declared;
use crate::stage::Stage;

/// A flag for each asset of the manifest.
#[derive(Clone, Debug, PartialEq)]
pub struct Needs {
    pub models: Vec<bool>,
    pub meshes: Vec<bool>,
    pub textures: Vec<bool>,
    /// The section of its baked light.
    pub illumination: Option<u32>,
}

impl Needs {
    /// With those of its prefabs.
    pub fn of(stage: &Stage, manifest: &Manifest) -> Self {
        let [mut models, mut meshes, mut textures] =
            [manifest.models.len(), manifest.meshes.len(), manifest.textures.len()].map(|count| vec![false; count]);
        let mut need_texture = |texture: u32| textures[texture as usize] = true;
        for part in stage.with_prefabs() {
            part.drawables.iter().for_each(|drawable| models[drawable.model as usize] = true);
            for table in &part.components {
                let assets = table.assets.iter().take(table.entities.len()).flatten();
                assets.for_each(|&asset| match table.name.as_str() {
                    Text::NAME => need_texture(manifest.fonts[asset as usize].texture),
                    Sprite::NAME => need_texture(manifest.sprite_sheets[asset as usize].texture),
                    ParticleSystem::NAME => need_texture(asset),
                    _ => {}
                });
            }
        }
        for (model, _) in manifest.models.iter().zip(&models).filter(|(_, is_needed)| **is_needed) {
            model.nodes.iter().flat_map(|node| &node.parts).for_each(|part| meshes[part.mesh as usize] = true);
            model.materials.iter().flat_map(|material| &material.maps).for_each(|map| need_texture(map.texture));
        }
        if let Some(baked) = stage.environment.map(|index| &manifest.environments[index as usize]) {
            [baked.sky, baked.specular, baked.irradiance].into_iter().for_each(&mut need_texture);
        }
        need_texture(manifest.brdf_table);
        Self { models, meshes, textures, illumination: manifest.illumination_of(stage).map(|baked| baked.section) }
    }

    /// Enough to make its pipelines with.
    #[must_use]
    pub fn without_textures(self) -> Self {
        Self { textures: vec![false; self.textures.len()], illumination: None, ..self }
    }
}
