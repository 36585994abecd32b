//! Baked materials, and the part of a `material` component that applies while a stage plays.

use crate::components::{self, AlphaMode, Shading, Wrap};
use crate::terrain::Paint;
use serde::{Deserialize, Serialize};

/// A metallic-roughness material. Each factor multiplies its map.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Material {
    pub name: String,
    pub color: [f32; 3],
    pub alpha: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub emissive: [f32; 3],
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub alpha_mode: AlphaMode,
    pub alpha_cutoff: f32,
    pub double_sided: bool,
    pub unlit: bool,
    pub maps: Vec<Map>,
    #[serde(skip_serializing_if = "Layers::is_plain")]
    pub layers: Layers,
    /// Of a terrain, lowest first. Its first map is then the slopes, and the others are the paints'.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paints: Vec<Paint>,
}

/// The most maps that one material can have, which keeps it within every GPU's sixteen textures.
pub const MOST_MAPS: usize = 10;

/// The shine and the clearness of a surface that is not metal, and what lies over any surface.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layers {
    /// At 0, `specular_color` is itself the share that is reflected head-on.
    pub ior: f32,
    pub specular: f32,
    pub specular_color: [f32; 3],
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub clearcoat_normal_scale: f32,
    pub transmission: f32,
    pub thickness: f32,
    /// What is left of white after `attenuation_distance` inside.
    pub attenuation_color: [f32; 3],
    pub attenuation_distance: f32,
    pub sheen_color: [f32; 3],
    pub sheen_roughness: f32,
}

impl Default for Layers {
    fn default() -> Self {
        Self {
            ior: 1.5,
            specular: 1.0,
            specular_color: [1.0; 3],
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            transmission: 0.0,
            thickness: 0.0,
            attenuation_color: [1.0; 3],
            attenuation_distance: 1.0,
            sheen_color: [0.0; 3],
            sheen_roughness: 0.0,
        }
    }
}

impl Layers {
    /// What a surface that is not metal reflects head-on, before `specular` scales it.
    pub fn reflectance(&self) -> [f32; 3] {
        let amplitude = (self.ior - 1.0) / (self.ior + 1.0);
        self.specular_color.map(|part| part * (amplitude * amplitude))
    }

    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            color: [0.8; 3],
            alpha: 1.0,
            metallic: 0.0,
            roughness: 0.5,
            emissive: [0.0; 3],
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            alpha_cutoff: 0.5,
            double_sided: false,
            unlit: false,
            maps: Vec::new(),
            layers: Layers::default(),
            paints: Vec::new(),
        }
    }
}

impl Material {
    pub fn map(&self, slot: Slot) -> Option<&Map> {
        self.maps.iter().find(|map| map.slot == slot)
    }

    /// The maps of its layers, in the order of their slots. Only the first five are drawn.
    pub fn layer_maps(&self) -> impl Iterator<Item = &Map> {
        Slot::ALL[Slot::BASIC.len()..].iter().filter_map(|&slot| self.map(slot))
    }
}

/// What a map is for, which also decides its colour space and format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    Color,
    /// Baked with roughness in red and metalness in green.
    RoughnessMetallic,
    Normal,
    Occlusion,
    Emissive,
    /// This and every other map of one number is baked in red.
    Specular,
    SpecularColor,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormal,
    Transmission,
    Thickness,
    SheenColor,
    SheenRoughness,
    /// How fast a terrain rises along X and Z. Its UV transform starts from the model's x and z.
    Slopes,
}

impl Slot {
    pub const BASIC: [Self; 5] = [Self::Color, Self::RoughnessMetallic, Self::Normal, Self::Occlusion, Self::Emissive];
    /// Those that a `material` component can fill.
    pub const ALL: [Self; 14] = [
        Self::Color,
        Self::RoughnessMetallic,
        Self::Normal,
        Self::Occlusion,
        Self::Emissive,
        Self::Specular,
        Self::SpecularColor,
        Self::Clearcoat,
        Self::ClearcoatRoughness,
        Self::ClearcoatNormal,
        Self::Transmission,
        Self::Thickness,
        Self::SheenColor,
        Self::SheenRoughness,
    ];

    /// Its field in the `material` component.
    pub fn field(self) -> &'static str {
        match self {
            Self::Color => "color_map",
            Self::RoughnessMetallic => "roughness_metallic_map",
            Self::Normal => "normal_map",
            Self::Occlusion => "occlusion_map",
            Self::Emissive => "emissive_map",
            Self::Specular => "specular_map",
            Self::SpecularColor => "specular_color_map",
            Self::Clearcoat => "clearcoat_map",
            Self::ClearcoatRoughness => "clearcoat_roughness_map",
            Self::ClearcoatNormal => "clearcoat_normal_map",
            Self::Transmission => "transmission_map",
            Self::Thickness => "thickness_map",
            Self::SheenColor => "sheen_color_map",
            Self::SheenRoughness => "sheen_roughness_map",
            Self::Slopes => "slopes",
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Map {
    pub slot: Slot,
    pub texture: u32,
    pub uv_set: u32,
    /// Two rows that take `(u, v, 1)` to the sampled coordinates.
    pub uv_transform: [[f32; 3]; 2],
    pub sampler: Sampler,
}

impl Map {
    pub const UNTRANSFORMED: [[f32; 3]; 2] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

    /// The rows that scale, then turn by `radians`, then shift, as `KHR_texture_transform` does.
    pub fn transform(scale: [f32; 2], radians: f32, offset: [f32; 2]) -> [[f32; 3]; 2] {
        let (sin, cos) = libm::sincosf(radians);
        [[cos * scale[0], sin * scale[1], offset[0]], [-sin * scale[0], cos * scale[1], offset[1]]]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    pub wrap: [Wrap; 2],
    /// Magnified texels keep hard edges.
    pub pixelated: bool,
    /// Only the largest mip is sampled.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub without_mips: bool,
}

/// What an entity's `material` components make of one of its model's materials. Maps are baked into
/// the model; these factors are not, so that entities that differ only in them share it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Overrides {
    pub color: Factor<[f32; 3]>,
    pub metallic: Factor<f32>,
    pub roughness: Factor<f32>,
    pub emissive: Factor<[f32; 3]>,
    pub alpha: Option<f32>,
    pub alpha_mode: Option<AlphaMode>,
    pub alpha_cutoff: Option<f32>,
    pub double_sided: Option<bool>,
    pub shading: Option<Shading>,
    pub shadows: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Factor<T> {
    /// `None` keeps the baked one.
    pub value: Option<T>,
    /// It was given with no map of its own, and so takes the place of the model's.
    pub hides_map: bool,
}

impl<T> Factor<T> {
    fn lay(&mut self, value: Option<T>, has_map: bool) {
        if has_map || value.is_some() {
            *self = Self { value, hides_map: !has_map };
        }
    }
}

impl Overrides {
    /// Later components win.
    pub fn of<'a>(layers: impl IntoIterator<Item = &'a components::Material>) -> Self {
        let mut all = Self::default();
        for given in layers {
            let is_packed = given.roughness_metallic_map.is_some();
            all.color.lay(given.color, given.color_map.is_some());
            all.metallic.lay(given.metallic, is_packed || given.metallic_map.is_some());
            let as_shiny = given.shininess.map(|exponent| (2.0 / (exponent + 2.0)).sqrt().sqrt());
            all.roughness.lay(given.roughness.or(as_shiny), is_packed || given.roughness_map.is_some());
            all.emissive.lay(given.emissive, given.emissive_map.is_some());
            all.alpha = given.alpha.or(all.alpha.filter(|_| given.alpha_map.is_none()));
            all.alpha_mode = given.chosen_alpha_mode().or(all.alpha_mode.filter(|_| given.alpha_map.is_none()));
            all.alpha_cutoff = given.alpha_cutoff.or(all.alpha_cutoff);
            all.double_sided = given.double_sided.or(all.double_sided);
            all.shading = given.shading.or(all.shading.filter(|_| given.unlit.is_none()));
            all.shadows = given.shadows.or(all.shadows);
        }
        all
    }
}
