//! A light as the simulation hands it to the renderer.

use glam::Vec3;

#[derive(Clone, Copy, Debug)]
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

#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// The unit vector that the light travels along.
    Directional(Vec3),
    Lamp {
        position: Vec3,
        range: Option<f32>,
        cone: Option<Cone>,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Cone {
    /// A unit vector.
    pub axis: Vec3,
    /// The light fades between these two angles from the axis, in degrees.
    pub inner: f32,
    pub outer: f32,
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
}
