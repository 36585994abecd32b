//! A model's material with an entity's overrides applied: the shader variant and its numbers.

use crate::assets::{Layers, Material, Slot};
use crate::components::{AlphaMode, Shading};
use crate::material::{MOST_MAPS, Overrides};
use crate::mesh::MeshLayout;

/// The bits of `FEATURES` in features.wgsl.
pub mod feature {
    pub const COLOR_MAP: u32 = 1;
    pub const ALPHA_MAP: u32 = 1 << 1;
    pub const ROUGHNESS_MAP: u32 = 1 << 2;
    pub const METALLIC_MAP: u32 = 1 << 3;
    pub const NORMAL_MAP: u32 = 1 << 4;
    pub const OCCLUSION_MAP: u32 = 1 << 5;
    pub const EMISSIVE_MAP: u32 = 1 << 6;
    pub const VERTEX_COLOR: u32 = 1 << 7;
    pub const VERTEX_ALPHA: u32 = 1 << 8;
    pub const MASKED: u32 = 1 << 9;
    pub const BLENDED: u32 = 1 << 10;
    pub const UNLIT: u32 = 1 << 11;
    pub const BLINN_PHONG: u32 = 1 << 12;
    pub const DISPLACED: u32 = 1 << 13;
    pub const SKINNED: u32 = 1 << 14;
    pub const MORPHED: u32 = 1 << 15;
    pub const SPECULAR: u32 = 1 << 16;
    pub const CLEARCOAT: u32 = 1 << 17;
    pub const SHEEN: u32 = 1 << 18;
    pub const TRANSMISSION: u32 = 1 << 19;
    pub const WITHOUT_NORMALS: u32 = 1 << 20;
    /// Of a user's shader. The shaders need not know.
    pub const DISCARDS: u32 = 1 << 21;

    /// Any of these gives a surface holes that its depth must have too.
    pub const HOLES: u32 = MASKED | BLENDED | DISCARDS;
    /// Any of these shows what is behind a surface, so that it is drawn after the solids.
    pub const SEE_THROUGH: u32 = BLENDED | TRANSMISSION;
}

/// A blended surface casts a shadow where it is at least this opaque, and glass if it is.
const SHADOW_CUTOFF: f32 = 0.5;

pub fn bits_of(bits: impl IntoIterator<Item = (u32, bool)>) -> u32 {
    bits.into_iter().filter(|(_, is_on)| *is_on).map(|(bit, _)| bit).sum()
}

#[derive(Clone, Copy, Debug)]
pub struct Surface {
    pub features: u32,
    /// `LAYER_MAPS` in material.wgsl.
    pub layer_maps: u32,
    pub double_sided: bool,
    pub casts_shadows: bool,
    pub color: [f32; 4],
    pub emissive: [f32; 3],
    pub metallic: f32,
    pub roughness: f32,
    pub alpha_cutoff: f32,
}

impl Surface {
    pub fn resolve(base: &Material, overrides: &Overrides, mesh: &MeshLayout, usual_shading: Shading) -> Self {
        let mode = overrides.alpha_mode.unwrap_or(base.alpha_mode);
        let shading = overrides.shading.unwrap_or(if base.unlit { Shading::Unlit } else { usual_shading });
        // A terrain's shader reads its maps by itself.
        let own_maps = base.maps.iter().filter(|_| base.paints.is_empty());
        let slots = own_maps.fold(0_u32, |slots, map| slots | 1 << map.slot as u32);
        let has = |slot: Slot| slots & 1 << slot as u32 != 0;
        let (layers, plain) = (&base.layers, Layers::default());
        // A material that came as specular-glossiness keeps a metal's colour in its reflectance, so that must give way too.
        let keeps_shine = layers.ior != 0.0 || overrides.color.value.is_none() && overrides.metallic.value.is_none();
        let has_own_shine = has(Slot::Specular)
            || has(Slot::SpecularColor)
            || (layers.ior, layers.specular, layers.specular_color)
                != (plain.ior, plain.specular, plain.specular_color);
        let (is_pbr, has_faces) = (shading == Shading::Pbr, mesh.topology.is_triangles());
        let is_glass = is_pbr && has_faces && layers.transmission > 0.0;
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
            (feature::UNLIT, shading == Shading::Unlit),
            (feature::BLINN_PHONG, shading == Shading::BlinnPhong),
            (feature::SPECULAR, keeps_shine && has_own_shine),
            (feature::CLEARCOAT, is_pbr && layers.clearcoat > 0.0),
            (feature::SHEEN, is_pbr && layers.sheen_color != plain.sheen_color),
            (feature::TRANSMISSION, is_glass),
            (feature::WITHOUT_NORMALS, mesh.lacks_normals),
        ];
        let layer_maps = (Slot::BASIC.len()..Slot::ALL.len()).filter(|slot| slots & 1 << slot != 0);
        let [red, green, blue] = overrides.color.value.unwrap_or(base.color);
        let metallic = overrides.metallic.value.unwrap_or(base.metallic);
        let is_clear = is_glass && layers.transmission > SHADOW_CUTOFF && !has(Slot::Transmission);
        Self {
            features: bits_of(features),
            layer_maps: layer_maps
                .take(MOST_MAPS - Slot::BASIC.len())
                .map(|slot| 1 << (slot - Slot::BASIC.len()))
                .sum(),
            double_sided: overrides.double_sided.unwrap_or(base.double_sided),
            casts_shadows: has_faces && overrides.shadows.unwrap_or(!is_clear),
            color: [red, green, blue, overrides.alpha.unwrap_or(base.alpha)],
            emissive: overrides.emissive.value.unwrap_or(base.emissive),
            metallic,
            roughness: overrides.roughness.value.unwrap_or(base.roughness),
            alpha_cutoff: if mode == AlphaMode::Blend {
                SHADOW_CUTOFF
            } else {
                overrides.alpha_cutoff.unwrap_or(base.alpha_cutoff)
            },
        }
    }
}
