//! Models and particles, as the simulation hands them to the renderer.

use crate::components::ParticleSystem;
use crate::culling::CullingTree;
use crate::material::Overrides;
use crate::rig::Posture;
use crate::shader::ShaderUse;
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};
use std::sync::Arc;

/// One of the bundle's models, placed in the world.
#[derive(Clone, Debug, Default)]
pub struct Instance {
    /// As a light's `owner` names it.
    pub entity: u64,
    pub model: u32,
    pub transform: Affine3A,
    /// The part of its scale that only sizes a shape, and so leaves the thickness of glass alone.
    pub shape_scale: Option<f32>,
    /// One for each of the model's materials.
    pub overrides: Option<Arc<[Overrides]>>,
    pub posture: Posture,
    pub shader: Option<ShaderUse>,
}

/// What stood still when a stage was first drawn. The renderer prepares it once.
#[derive(Debug)]
pub struct Scenery {
    pub tree: CullingTree,
    /// In the order of their entities. A member of the tree that has none is not drawn.
    pub instances: Vec<Instance>,
}

impl Scenery {
    pub fn index_of(&self, entity: u64) -> Option<usize> {
        self.instances.binary_search_by_key(&entity, |each| each.entity).ok()
    }
}

#[derive(Clone, Debug)]
pub struct Emitter {
    pub settings: Arc<ParticleSystem>,
    /// A texture of the bundle.
    pub texture: Option<u32>,
    pub particles: Vec<Particle>,
}

/// `Particle` in particles.wgsl.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Particle {
    pub position: [f32; 3],
    pub radius: f32,
    /// Radiance and opacity.
    pub color: [f32; 4],
    /// In radians.
    pub roll: f32,
    /// How much longer it is drawn, and which way.
    pub stretch: [f32; 3],
}

impl Particle {
    pub fn center(&self) -> Vec3 {
        self.position.into()
    }
}
