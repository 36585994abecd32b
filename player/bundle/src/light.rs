//! A light as the renderer and the path tracer take it.

use crate::assets::{Light, LightKind};
use crate::components::{DirLight, PointLight, SpotLight, Transform};
use crate::configs::{Environment, Lights};
use crate::orientation;
use glam::{Affine3A, Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize)]
pub struct PlacedLight {
    pub source: Source,
    /// Irradiance of a directional light, and intensity of a lamp.
    pub color: Vec3,
    pub casts_shadows: bool,
    /// The entity that casts no shadow from it, so that a bulb does not hide its own light.
    pub owner: Option<u64>,
    /// These three are for Blinn-Phong surfaces alone.
    pub ambient: Vec3,
    pub specular: Vec3,
    /// The constant, linear and quadratic terms that divide the light.
    pub attenuation: Vec3,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub enum Source {
    /// The unit vector that the light travels along.
    Directional(Vec3),
    Lamp {
        position: Vec3,
        range: Option<f32>,
        cone: Option<Cone>,
    },
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cone {
    /// A unit vector.
    pub axis: Vec3,
    /// The light fades between these two angles from the axis, in degrees.
    pub inner: f32,
    pub outer: f32,
}

impl Cone {
    /// Its dot product with (the way to the light, 1) runs from 0 to 1 across the edge.
    pub fn edge(self) -> Vec4 {
        let [inner, outer] = [self.inner, self.outer].map(|angle| libm::cosf(angle.to_radians()));
        (-self.axis).extend(-outer) / (inner - outer).max(1e-6)
    }
}

/// Point and spot lights have these fields in common, but no type.
macro_rules! lamp {
    ($light:ident, $cone:expr, $units:ident) => {{
        let source = Source::Lamp { position: Vec3::ZERO, range: $light.range, cone: $cone };
        let plain = PlacedLight::shining(source, ($light.color, $light.ambient, $light.specular), $units.point_scale);
        let attenuation = match [$light.constant, $light.linear, $light.quadratic] {
            [None, None, None] => plain.attenuation,
            [constant, linear, quadratic] => {
                Vec3::new(constant.unwrap_or(1.0), linear.unwrap_or(0.0), quadratic.unwrap_or(0.0))
            }
        };
        PlacedLight { attenuation, casts_shadows: $light.shadows, ..plain }
    }};
}

impl PlacedLight {
    /// One that casts no shadows, and that every shading model takes alike.
    pub fn plain(source: Source, color: Vec3) -> Self {
        Self {
            source,
            color,
            casts_shadows: false,
            owner: None,
            ambient: Vec3::ZERO,
            specular: color,
            attenuation: Vec3::Z,
        }
    }

    /// `terms` are the colour, the ambient term and the specular one.
    fn shining(source: Source, (color, ambient, specular): ([f32; 3], [f32; 3], Option<[f32; 3]>), scale: f32) -> Self {
        let [color, ambient, specular] =
            [color, ambient, specular.unwrap_or(color)].map(|term| Vec3::from(term) * scale);
        Self { ambient, specular, ..Self::plain(source, color) }
    }

    /// Its direction is within the entity's parent.
    pub fn of_sun(light: &DirLight, transform: &Transform, units: &Lights) -> Self {
        let source = Source::Directional(orientation::light_direction(transform, light));
        let length = Vec3::from(light.direction.unwrap_or(transform.rotation)).length();
        let scale = units.dir_scale * if units.length_counts && length > 0.0 { length } else { 1.0 };
        Self {
            casts_shadows: light.shadows,
            ..Self::shining(source, (light.color, light.ambient, light.specular), scale)
        }
    }

    /// In the entity's frame.
    pub fn of_point(light: &PointLight, units: &Lights) -> Self {
        lamp!(light, None, units)
    }

    /// In the entity's frame.
    pub fn of_spot(light: &SpotLight, units: &Lights) -> Self {
        let axis = Vec3::from(light.direction).normalize_or(Vec3::NEG_Y);
        lamp!(light, Some(Cone { axis, inner: light.angle * (1.0 - light.softness), outer: light.angle }), units)
    }

    /// A light of a model, whose node is at `node` in the world. `lamps_cast` is the model's `light_shadows`.
    pub fn of_node(Light { kind, color, range }: Light, node: Affine3A, scale: f32, lamps_cast: bool) -> Self {
        let axis = node.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
        let lamp = |cone| Source::Lamp { position: node.translation.into(), range, cone };
        let (source, casts_shadows) = match kind {
            LightKind::Directional => (Source::Directional(axis), false),
            LightKind::Point => (lamp(None), lamps_cast),
            LightKind::Spot { inner, outer } => (lamp(Some(Cone { axis, inner, outer })), lamps_cast),
        };
        Self { casts_shadows, ..Self::plain(source, Vec3::from(color) * scale) }
    }

    /// Out of its frame, into the world.
    #[must_use]
    pub fn moved(self, position: Vec3, rotation: Quat) -> Self {
        let source = match self.source {
            Source::Directional(way) => Source::Directional(rotation * way),
            Source::Lamp { range, cone, .. } => {
                Source::Lamp { position, range, cone: cone.map(|cone| Cone { axis: rotation * cone.axis, ..cone }) }
            }
        };
        Self { source, ..self }
    }
}

/// The sun of a panorama, which the environment's lighting cubes then lack.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiftedSun {
    /// A unit vector, before the environment's `rotation`.
    pub towards: [f32; 3],
    /// Before its `intensity`.
    pub irradiance: [f32; 3],
}

impl LiftedSun {
    /// `tint` is what multiplies the light of the environment, but not the background.
    pub fn placed(&self, environment: &Environment, tint: Vec3) -> PlacedLight {
        let way = Quat::from_rotation_y(environment.rotation.to_radians()) * -Vec3::from(self.towards);
        let color = Vec3::from(self.irradiance) * environment.intensity * tint;
        PlacedLight { casts_shadows: true, ..PlacedLight::plain(Source::Directional(way), color) }
    }
}
