//! The path tracer, which both the baked light and `bloss render` come from.

mod bsdf;
mod description;
mod emitters;
mod geometry;
mod lamps;
mod material;
mod path;
pub mod sampling;
mod sky;
#[cfg(test)]
mod tests;
mod world;

pub use description::{Description, Finish, Part, Shape, SkySource};
pub use geometry::{Hit, Ray};
pub use path::{BLURRED, Cache, Path};
pub use world::{Contact, Detail, World};

use glam::Vec3;

pub fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}
