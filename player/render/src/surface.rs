//! A model's material with an entity's overrides applied: the shader variant and its numbers.

use bloss_bundle::assets::{Layers, Material, Slot};
use bloss_bundle::components::AlphaMode;
use bloss_bundle::material::Overrides;
use bloss_bundle::mesh::MeshLayout;

/// The bits of `FEATURES` in mesh.wgsl.
pub mod feature {
    pub const COLOR_MAP: u32 = 1;
    pub const ALPHA_MAP: u32 = 2;
    pub const ROUGHNESS_MAP: u32 = 4;
    pub const METALLIC_MAP: u32 = 8;
    pub const NORMAL_MAP: u32 = 16;
    pub const OCCLUSION_MAP: u32 = 32;
    pub const EMISSIVE_MAP: u32 = 64;
    pub const VERTEX_COLOR: u32 = 128;
    pub const VERTEX_ALPHA: u32 = 256;
    pub const MASKED: u32 = 512;
    pub const BLENDED: u32 = 1024;
    pub const UNLIT: u32 = 2048;
    pub const SHADOWED: u32 = 4096;
    pub const BAKED_ENVIRONMENT: u32 = 8192;
    pub const SKINNED: u32 = 16384;
    pub const MORPHED: u32 = 32768;
    pub const SPECULAR: u32 = 1 << 16;
    pub const SPECULAR_MAP: u32 = 1 << 17;
    pub const SPECULAR_COLOR_MAP: u32 = 1 << 18;
    pub const CLEARCOAT: u32 = 1 << 19;
    pub const CLEARCOAT_MAP: u32 = 1 << 20;
    pub const CLEARCOAT_ROUGHNESS_MAP: u32 = 1 << 21;
    pub const CLEARCOAT_NORMAL_MAP: u32 = 1 << 22;
    pub const WITHOUT_NORMALS: u32 = 1 << 23;
    /// Any of these gives a surface holes that its shadow must have too.
    pub const HOLES: u32 = MASKED | BLENDED | ALPHA_MAP | VERTEX_ALPHA;
}

/// A blended surface casts a shadow where it is at least this opaque.
const BLENDED_SHADOW_CUTOFF: f32 = 0.5;

pub struct Surface {
    pub features: u32,
    pub double_sided: bool,
    pub color: [f32; 4],
    pub emissive: [f32; 3],
    pub metallic: f32,
    pub roughness: f32,
    pub alpha_cutoff: f32,
}

impl Surface {
    pub fn resolve(base: &Material, overrides: &Overrides, mesh: &MeshLayout) -> Self {
        let mode = overrides.alpha_mode.unwrap_or(base.alpha_mode);
        let slots = base.maps.iter().fold(0_u32, |slots, map| slots | 1 << map.slot as u32);
        let has = |slot: Slot| slots & 1 << slot as u32 != 0;
        let (layers, plain) = (&base.layers, Layers::default());
        // A material that came as specular-glossiness keeps a metal's colour in its reflectance, so that must give way too.
        let keeps_shine = layers.ior != 0.0 || overrides.color.value.is_none() && overrides.metallic.value.is_none();
        let is_coated = layers.clearcoat > 0.0;
        let has_faces = mesh.topology.is_triangles();
        let features = [
            (feature::COLOR_MAP, has(Slot::Color) && !overrides.color.hides_map),
            (feature::ALPHA_MAP, has(Slot::Color) && mode != AlphaMode::Opaque),
            (feature::ROUGHNESS_MAP, has(Slot::RoughnessMetallic) && !overrides.roughness.hides_map),
            (feature::METALLIC_MAP, has(Slot::RoughnessMetallic) && !overrides.metallic.hides_map),
            (feature::NORMAL_MAP, has(Slot::Normal) && has_faces),
            (feature::OCCLUSION_MAP, has(Slot::Occlusion)),
            (feature::EMISSIVE_MAP, has(Slot::Emissive) && !overrides.emissive.hides_map),
            (feature::VERTEX_COLOR, mesh.has_colors && !overrides.color.hides_map),
            (feature::VERTEX_ALPHA, mesh.has_colors && mode != AlphaMode::Opaque),
            (feature::MASKED, mode == AlphaMode::Mask),
            (feature::BLENDED, mode == AlphaMode::Blend),
            (feature::UNLIT, base.unlit),
            (
                feature::SPECULAR,
                keeps_shine
                    && (layers.ior, layers.specular, layers.specular_color)
                        != (plain.ior, plain.specular, plain.specular_color),
            ),
            (feature::SPECULAR_MAP, has(Slot::Specular)),
            (feature::SPECULAR_COLOR_MAP, keeps_shine && has(Slot::SpecularColor)),
            (feature::CLEARCOAT, is_coated),
            (feature::CLEARCOAT_MAP, is_coated && has(Slot::Clearcoat)),
            (feature::CLEARCOAT_ROUGHNESS_MAP, is_coated && has(Slot::ClearcoatRoughness)),
            (feature::CLEARCOAT_NORMAL_MAP, is_coated && has(Slot::ClearcoatNormal) && has_faces),
            (feature::WITHOUT_NORMALS, mesh.lacks_normals),
        ];
        let [red, green, blue] = overrides.color.value.unwrap_or(base.color);
        Self {
            features: features.iter().filter(|(_, is_on)| *is_on).map(|(bit, _)| bit).sum(),
            double_sided: overrides.double_sided.unwrap_or(base.double_sided),
            color: [red, green, blue, overrides.alpha.unwrap_or(base.alpha)],
            emissive: overrides.emissive.value.unwrap_or(base.emissive),
            metallic: overrides.metallic.value.unwrap_or(base.metallic),
            roughness: overrides.roughness.value.unwrap_or(base.roughness),
            alpha_cutoff: if mode == AlphaMode::Blend {
                BLENDED_SHADOW_CUTOFF
            } else {
                overrides.alpha_cutoff.unwrap_or(base.alpha_cutoff)
            },
        }
    }
}
