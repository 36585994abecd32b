//! All that the path tracer is told of a stage. Nothing else can change its result.

use crate::blob::Digest;
use crate::cache::digest_of;
use crate::ibl::EnvironmentStep;
use crate::jobs::Job;
use crate::mesh::MeshStep;
use crate::texture::TextureStep;
use bloss_bundle::assets::Material;
use bloss_bundle::components::Shading;
use bloss_bundle::light::PlacedLight;
use bloss_bundle::material::Overrides;
use glam::{Affine3A, Vec3};
use serde::Serialize;
use std::sync::Arc;

#[derive(Default, Serialize)]
pub struct Description {
    #[serde(skip)]
    pub meshes: Vec<Arc<Job<MeshStep>>>,
    #[serde(skip)]
    pub images: Vec<Arc<Job<TextureStep>>>,
    pub shapes: Vec<Shape>,
    pub finishes: Vec<Finish>,
    pub parts: Vec<Part>,
    /// A light's `owner` is that of the parts that cast no shadow from it.
    pub lights: Vec<PlacedLight>,
    pub sky: SkySource,
}

/// One of the meshes, in a pose.
#[derive(Serialize)]
pub struct Shape {
    pub mesh: u32,
    pub weights: Vec<f32>,
    pub joints: Vec<Affine3A>,
}

/// Its maps name the description's images.
#[derive(Serialize)]
pub struct Finish {
    pub material: Material,
    pub overrides: Overrides,
    pub usual_shading: Shading,
}

#[derive(Clone, Copy, Serialize)]
pub struct Part {
    pub shape: u32,
    pub finish: u32,
    pub transform: Affine3A,
    /// It counts the entities that are traced, so that others can come and go.
    pub owner: u32,
}

#[derive(Default, Serialize)]
pub struct SkySource {
    /// Without it, the sky is even.
    #[serde(skip)]
    pub map: Option<Arc<Job<EnvironmentStep>>>,
    /// Multiplies the map, or is the even sky's radiance.
    pub tint: Vec3,
    /// About +Y, in degrees.
    pub rotation: f32,
}

impl Description {
    /// Its own hash, and the keys of what that leaves out.
    pub fn sources(&self) -> impl Iterator<Item = Digest> {
        let labels = self.meshes.iter().map(|job| &job.label).chain(self.images.iter().map(|job| &job.label));
        labels.chain(self.sky.map.iter().map(|job| &job.label)).map(|label| label.key.digest).chain([digest_of(self)])
    }
}
