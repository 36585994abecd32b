//! The textures and meshes that are on the device. Sending them there is the slow part of loading a stage.

use super::{Mesh, textures};
use crate::{Gpu, RenderError, bindings};
use bloss_bundle::Bundle;
use bloss_bundle::needs::Needs;
use bloss_bundle::texture::Texture;
use std::sync::Arc;
use wgpu::BufferUsages;

/// Clones share their memory, which is freed with the last of them.
#[derive(Clone, Default)]
pub struct Resident {
    pub(super) models: Vec<bool>,
    pub(super) textures: Vec<Option<wgpu::TextureView>>,
    pub(super) meshes: Vec<Option<Arc<Mesh>>>,
    /// With its section.
    pub(super) illumination: Option<(u32, wgpu::Buffer)>,
    bytes: usize,
}

pub(super) fn deformation_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    bindings::layout(&gpu.device, "deformation", &[bindings::VERTEX_STORAGE])
}

impl Resident {
    /// Just what is needed of the same bundle. What this one has of it is shared, and the rest is uploaded.
    pub fn for_needs(&self, gpu: &Gpu, bundle: &Bundle, needs: &Needs) -> Result<Self, RenderError> {
        let _span = tracing::info_span!("upload assets").entered();
        let (manifest, layout) = (bundle.manifest(), deformation_layout(gpu));
        let deformation = |words: &[u8]| {
            let buffer = gpu.buffer_with("deformation", words, BufferUsages::STORAGE)?;
            Ok(bindings::group(&gpu.device, &layout, [buffer.as_entire_binding()]))
        };
        let rigid = deformation(&[])?;
        let mut new = Self {
            models: needs.models.clone(),
            textures: vec![None; manifest.textures.len()],
            meshes: vec![None; manifest.meshes.len()],
            illumination: None,
            bytes: 0,
        };
        for (index, texture) in manifest.textures.iter().enumerate().filter(|(index, _)| needs.textures[*index]) {
            let (kept, section) = (self.textures.get(index).cloned().flatten(), bundle.section(texture.section));
            new.textures[index] = Some(kept.unwrap_or_else(|| textures::upload(gpu, texture.layout, section)));
            new.bytes += section.len();
        }
        for (index, mesh) in manifest.meshes.iter().enumerate().filter(|(index, _)| needs.meshes[*index]) {
            let upload = || {
                let section = bundle.shared_section(mesh.section);
                let words = &section.as_ref()[mesh.layout.streams().deformation];
                let deformation = if words.is_empty() { rigid.clone() } else { deformation(words)? };
                Mesh::upload(gpu, &mesh.layout, section, deformation).map(Arc::new)
            };
            new.meshes[index] = Some(self.meshes.get(index).cloned().flatten().map_or_else(upload, Ok)?);
            new.bytes += bundle.section(mesh.section).len();
        }
        if let Some(section) = needs.illumination {
            let (kept, words) = (self.illumination.clone().filter(|kept| kept.0 == section), bundle.section(section));
            let upload = || gpu.buffer_with("baked light", words, BufferUsages::STORAGE).map(|new| (section, new));
            new.illumination = Some(kept.map_or_else(upload, Ok)?);
            new.bytes += words.len();
        }
        Ok(new)
    }

    /// The textures of `old` that another build has too, under its numbers.
    pub fn carried_over(&self, old: &Bundle, new: &Bundle) -> Self {
        let kept = new.manifest().textures.iter().map(|wanted| {
            let is_same =
                |had: &Texture| had.layout == wanted.layout && old.section(had.section) == new.section(wanted.section);
            self.textures.get(old.manifest().textures.iter().position(is_same)?)?.clone()
        });
        Self { textures: kept.collect(), ..Self::default() }
    }

    /// As the bundle stores them.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
