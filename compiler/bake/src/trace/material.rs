//! What a material says of one point, as material.wgsl and looks/terrain.wgsl work it out.

use super::description::Finish;
use crate::texture::{Usage, srgb};
use bloss_bundle::assets::{Layers, Map, Material, Slot, Wrap};
use bloss_bundle::surface::{Surface, feature};
use bloss_bundle::terrain::Paint;
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use image::RgbaImage;

/// Its channels are in the order that a baked map has them.
pub struct Image {
    pub texels: RgbaImage,
    pub usage: Usage,
}

impl Image {
    fn texel(&self, [x, y]: [i64; 2], wraps: [Wrap; 2]) -> Vec4 {
        let wrapped = |at: i64, side: u32, wrap| match (i64::from(side), wrap) {
            (side, Wrap::Repeat) => at.rem_euclid(side),
            (side, Wrap::Mirror) => at.rem_euclid(2 * side).min(2 * side - 1 - at.rem_euclid(2 * side)),
            (side, Wrap::Clamp) => at.clamp(0, side - 1),
        } as u32;
        let (width, height) = self.texels.dimensions();
        let bytes = self.texels.get_pixel(wrapped(x, width, wraps[0]), wrapped(y, height, wraps[1])).0;
        let plain = Vec4::from(bytes.map(f32::from)) * (1.0 / 255.0);
        match self.usage {
            Usage::Color | Usage::Blended | Usage::Masked { .. } => {
                Vec4::from(bytes.map(srgb::to_linear)).with_w(plain.w)
            }
            _ => plain,
        }
    }

    fn sample(&self, uv: Vec2, map: &Map) -> Vec4 {
        let place = uv * Vec2::new(self.texels.width() as f32, self.texels.height() as f32) - 0.5;
        let ([x, y], wraps) = (place.floor().to_array().map(|part| i64::from(part as i32)), map.sampler.wrap);
        let past = if map.sampler.pixelated { place.fract_gl().round() } else { place.fract_gl() };
        let row = |y| self.texel([x, y], wraps).lerp(self.texel([x + 1, y], wraps), past.x);
        row(y).lerp(row(y + 1), past.y)
    }
}

/// What a mesh has at a point.
pub struct Spot {
    pub position: Vec3,
    /// Of the front, before any map has tilted it.
    pub normal: Vec3,
    /// With the sign of the bitangent.
    pub tangent: Vec4,
    pub uvs: [Vec2; 2],
    pub color: Vec4,
}

pub struct Look {
    pub color: Vec3,
    /// 1 unless it is blended.
    pub alpha: f32,
    pub emission: Vec3,
    pub metallic: f32,
    pub roughness: f32,
    /// Of the front.
    pub normal: Vec3,
    /// f0 and f90 of the part that is not metal.
    pub shine: Vec4,
    /// With their maps multiplied in.
    pub layers: Layers,
}

/// A finish, as it is on one mesh.
pub struct Coating<'a> {
    pub surface: Surface,
    pub material: &'a Material,
}

fn past(value: f32, limit: f32, blend: f32) -> f32 {
    let share = ((value - limit) / blend.max(1e-6) + 0.5).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

impl<'a> Coating<'a> {
    pub fn new(finish: &'a Finish, mesh: &bloss_bundle::mesh::MeshLayout) -> Self {
        let Finish { material, overrides, usual_shading } = finish;
        Self { surface: Surface::resolve(material, overrides, mesh, *usual_shading), material }
    }

    pub fn has(&self, features: u32) -> bool {
        self.surface.features & features != 0
    }

    /// The most that it emits.
    pub fn glow(&self) -> Vec3 {
        if self.has(feature::UNLIT) { Vec4::from(self.surface.color).truncate() } else { self.surface.emissive.into() }
    }

    /// White, unless it has the map and one of the features.
    fn texel(&self, slot: Slot, features: u32, spot: &Spot, images: &[Image]) -> Vec4 {
        let map = self.has(features).then(|| self.material.map(slot)).flatten();
        map.map_or(Vec4::ONE, |map| {
            let uv = spot.uvs[map.uv_set as usize % 2].extend(1.0);
            images[map.texture as usize].sample(map.uv_transform.map(|row| uv.dot(row.into())).into(), map)
        })
    }

    /// With alpha.
    pub fn color(&self, spot: &Spot, images: &[Image]) -> Vec4 {
        let only = |color: Vec4, of_color, of_alpha| {
            (if self.has(of_color) { color } else { Vec4::ONE }).with_w(if self.has(of_alpha) { color.w } else { 1.0 })
        };
        let texel = self.texel(Slot::Color, feature::COLOR_MAP | feature::ALPHA_MAP, spot, images);
        Vec4::from(self.surface.color)
            * only(texel, feature::COLOR_MAP, feature::ALPHA_MAP)
            * only(spot.color, feature::VERTEX_COLOR, feature::VERTEX_ALPHA)
    }

    /// The colour and the roughness of a terrain's layers.
    fn painted(&self, spot: &Spot, images: &[Image]) -> Vec4 {
        let (slope, squares) = (libm::acosf(spot.normal.y.clamp(0.0, 1.0)).to_degrees(), spot.normal * spot.normal);
        let sides = squares * squares / (squares * squares).element_sum();
        let look = |paint: &Paint| {
            let texel = paint.color_map.map_or(Vec4::ONE, |map| {
                let (map, place) =
                    (&self.material.maps[map as usize], spot.position * Vec3::new(1.0, -1.0, 1.0) / paint.tile);
                let read = |uv| images[map.texture as usize].sample(uv, map);
                match paint.slopes[0] {
                    Some(_) => read(place.zy()) * sides.x + read(place.xz()) * sides.y + read(place.xy()) * sides.z,
                    None => read(place.xz()),
                }
            });
            (Vec3::from(paint.color) * texel.truncate()).extend(paint.roughness)
        };
        let share = |value: f32, [least, most]: [Option<f32>; 2], blend: f32| {
            least.map_or(1.0, |least| past(value, least, blend)) * most.map_or(1.0, |most| past(most, value, blend))
        };
        self.material.paints[1..].iter().fold(look(&self.material.paints[0]), |under, paint| {
            let share = share(spot.position.y, paint.heights, paint.height_blend)
                * share(slope, paint.slopes, paint.slope_blend);
            if share > 0.0 { under.lerp(look(paint), share) } else { under }
        })
    }

    fn tilted_normal(&self, spot: &Spot, images: &[Image]) -> Vec3 {
        let flat = self.texel(Slot::Normal, feature::NORMAL_MAP, spot, images).truncate().truncate() * 2.0 - 1.0;
        let (tangent, sign) = (spot.tangent.truncate(), spot.tangent.w);
        let tilt = (tangent * flat.x + spot.normal.cross(tangent) * sign * flat.y) * self.material.normal_scale;
        (tilt + spot.normal * (1.0 - flat.length_squared()).max(0.0).sqrt()).normalize_or(spot.normal)
    }

    fn layers(&self, texel: impl Fn(Slot, u32) -> Vec4) -> Layers {
        let given = self.material.layers;
        let factor = |slot, feature| if self.has(feature) { texel(slot, feature) } else { Vec4::ZERO };
        Layers {
            clearcoat: given.clearcoat * factor(Slot::Clearcoat, feature::CLEARCOAT).x,
            clearcoat_roughness: given.clearcoat_roughness * factor(Slot::ClearcoatRoughness, feature::CLEARCOAT).x,
            transmission: given.transmission * factor(Slot::Transmission, feature::TRANSMISSION).x,
            thickness: given.thickness * factor(Slot::Thickness, feature::TRANSMISSION).x,
            sheen_color: (Vec3::from(given.sheen_color) * factor(Slot::SheenColor, feature::SHEEN).truncate()).into(),
            sheen_roughness: given.sheen_roughness * factor(Slot::SheenRoughness, feature::SHEEN).x,
            ..given
        }
    }

    pub fn look(&self, spot: &Spot, images: &[Image]) -> Look {
        let (surface, texel) = (&self.surface, |slot, features| self.texel(slot, features, spot, images));
        let (color, packed) =
            (self.color(spot, images), texel(Slot::RoughnessMetallic, feature::ROUGHNESS_MAP | feature::METALLIC_MAP));
        let mut look = Look {
            color: color.truncate(),
            alpha: if self.has(feature::BLENDED) { color.w.clamp(0.0, 1.0) } else { 1.0 },
            emission: Vec3::from(surface.emissive) * texel(Slot::Emissive, feature::EMISSIVE_MAP).truncate(),
            metallic: surface.metallic * if self.has(feature::METALLIC_MAP) { packed.y } else { 1.0 },
            roughness: surface.roughness * if self.has(feature::ROUGHNESS_MAP) { packed.x } else { 1.0 },
            normal: if self.has(feature::NORMAL_MAP) { self.tilted_normal(spot, images) } else { spot.normal },
            shine: Vec4::new(0.04, 0.04, 0.04, 1.0),
            layers: self.layers(texel),
        };
        if self.has(feature::SPECULAR) {
            let f0 = Vec3::from(look.layers.reflectance()) * texel(Slot::SpecularColor, feature::SPECULAR).truncate();
            let amount = look.layers.specular * texel(Slot::Specular, feature::SPECULAR).x;
            look.shine = f0.min(Vec3::ONE).extend(1.0) * amount.min(1.0);
        }
        if !self.material.paints.is_empty() {
            let paint = self.painted(spot, images);
            (look.color, look.roughness, look.metallic) = (paint.truncate(), paint.w, 0.0);
        }
        if self.has(feature::BLINN_PHONG) {
            (look.metallic, look.shine) = (0.0, Vec4::ZERO);
        }
        if self.has(feature::UNLIT) {
            (look.emission, look.color, look.metallic, look.shine) = (look.color, Vec3::ZERO, 0.0, Vec4::ZERO);
        }
        // Whatever returns more light than it gets would grow brighter with each bounce.
        Look { color: look.color.clamp(Vec3::ZERO, Vec3::ONE), ..look }
    }
}
