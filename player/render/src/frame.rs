//! Everything that one picture depends on, besides the bundle's assets.

use bloss_bundle::components::{DirLight, ParticleSystem, Text};
use bloss_bundle::configs::{Canvas, Environment, Glow, Lights, PostPass, Render};
use bloss_bundle::material::Overrides;
use bloss_bundle::rig::Posture;
use bloss_bundle::stage::{ShadowPlan, Stage};
use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj::directx, view};
use glam::{Affine3A, Mat4, Vec2, Vec3};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Frame {
    pub settings: Settings,
    pub camera: Camera,
    pub instances: Vec<Instance>,
    pub lights: Vec<Light>,
    pub emitters: Vec<Emitter>,
    pub labels: Vec<Label>,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub render: Render,
    pub environment: Environment,
    /// An environment of the bundle, or `None` for the flat colour.
    pub baked_environment: Option<u32>,
    /// Multiplies the light of the environment, but not the background.
    pub ambient_tint: [f32; 3],
    pub shadows: Option<ShadowPlan>,
    pub glow: Option<Glow>,
    pub passes: Vec<PostPass>,
    pub canvas: Canvas,
}

impl Settings {
    pub fn of(stage: &Stage) -> Self {
        let sun = stage.components::<DirLight>().next().filter(|_| stage.config::<Lights>().tint_environment);
        Self {
            ambient_tint: sun.map_or([1.0; 3], |(_, sun)| sun.color),
            glow: Glow::of(stage),
            passes: PostPass::of(stage),
            canvas: stage.config(),
            render: stage.config(),
            environment: stage.config(),
            baked_environment: stage.environment,
            shadows: stage.shadows.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub eye: Vec3,
    /// Unit vectors at right angles.
    pub forward: Vec3,
    pub up: Vec3,
    /// Vertical, in degrees.
    pub fov: f32,
    pub near: f32,
    pub far: f32,
}

impl Camera {
    /// Half the width and height of the view, one metre ahead.
    pub(crate) fn half_view(&self, aspect: f32) -> Vec2 {
        Vec2::new(aspect, 1.0) * (self.fov.to_radians() / 2.0).tan()
    }

    /// Depth runs from 1 at the near plane to 0 at the far one, where floats are finest.
    pub(crate) fn view_projection(&self, aspect: f32) -> Mat4 {
        directx::perspective(self.fov.to_radians(), aspect, self.far, self.near)
            * view::look_to_mat4(self.eye, self.forward, self.up)
    }
}

/// One of the bundle's models, placed in the world.
#[derive(Clone, Debug)]
pub struct Instance {
    pub model: u32,
    pub transform: Affine3A,
    /// One for each of the model's materials.
    pub overrides: Option<Arc<[Overrides]>>,
    pub posture: Posture,
}

#[derive(Clone, Debug)]
pub struct Emitter {
    pub settings: ParticleSystem,
    /// A texture of the bundle.
    pub texture: Option<u32>,
    pub particles: Vec<Particle>,
}

/// `Particle` in particles.wgsl.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Particle {
    pub position: [f32; 3],
    pub radius: f32,
    /// Radiance and opacity.
    pub color: [f32; 4],
    /// In radians.
    pub roll: f32,
}

#[derive(Clone, Debug)]
pub struct Label {
    /// A font of the bundle.
    pub font: u32,
    pub text: Text,
}

#[derive(Clone, Copy, Debug)]
pub enum Light {
    /// `direction` is the unit vector that the light travels along, and `color` is irradiance.
    Directional { direction: Vec3, color: Vec3, casts_shadows: bool },
    /// `color` is intensity. `cone` is an axis, and the angles from it between which the light fades, in degrees.
    Point { position: Vec3, color: Vec3, range: Option<f32>, cone: Option<(Vec3, [f32; 2])> },
}

impl Frame {
    /// The distances at which the fog pass starts and hides everything, if it runs.
    pub(crate) fn fog(&self) -> Option<[f32; 2]> {
        self.settings.passes.iter().find_map(|pass| match pass {
            PostPass::Fog(fog) => {
                let (far, start) = (self.camera.far, fog.min.unwrap_or(0.0));
                // What is left out gives way to what is written.
                let max = fog.max.unwrap_or(if start < far / 2.0 { far / 2.0 } else { far.max(start) });
                Some([fog.min.unwrap_or(if far / 3.0 < max { far / 3.0 } else { 0.0 }), max])
            }
            _ => None,
        })
    }

    /// The direction of the light that casts shadows, and how it does.
    pub(crate) fn shadow_light(&self) -> Option<(Vec3, &ShadowPlan)> {
        let direction = self.lights.iter().find_map(|light| match *light {
            Light::Directional { direction, casts_shadows: true, .. } => Some(direction),
            _ => None,
        });
        direction.zip(self.settings.shadows.as_ref())
    }
}
