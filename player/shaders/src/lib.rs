//! The player's WGSL. Each pass is one file, preceded by the shared files that it uses.

mod terrain;
#[cfg(feature = "translate")]
mod translate;

pub use terrain::terrain;
#[cfg(feature = "translate")]
pub use translate::translate;

macro_rules! assemble {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!("../wgsl/", $file, ".wgsl"))),+)
    };
}

/// The same, after the one source of lighting.
macro_rules! lit {
    ($($file:literal),+) => {
        assemble!("drivers", "features", "frame", "srgb", "lights", "illumination", "brdf", "shadows", "lighting", $($file),+)
    };
}

/// It lacks only a file of looks/.
const MESH_PASSES: &str = lit!("gbuffer", "mesh", "deform", "material", "mesh_passes");

pub const DEFERRED: &str = lit!("gbuffer", "fullscreen", "deferred");
pub const WATER: &str = lit!("fullscreen", "water");
pub const OCCLUSION: &str = assemble!("frame", "fullscreen", "occlusion");
pub const SKY: &str = assemble!("frame", "fullscreen", "sky");
pub const PARTICLES: &str = assemble!("frame", "particles");
pub const SPRITES: &str = assemble!("frame", "srgb", "sprites");
pub const LINES: &str = assemble!("frame", "lines");
pub const GLOW: &str = assemble!("fullscreen", "glow");
pub const TONE_MAP: &str = assemble!("fullscreen", "srgb", "tone_map");
pub const TEXT: &str = assemble!("text");
pub const GATHER: &str = assemble!("gather");
pub const READOUT: &str = assemble!("readout");

/// What comes before a user's file when the compiler checks it.
pub const MATERIAL_PRELUDE: &str = assemble!("preludes/material");
pub const PASS_PRELUDE: &str = assemble!("preludes/pass");

/// A shader as a driver that runs on the CPU needs it.
pub fn for_cpu(source: &str) -> String {
    source.replacen("const ON_CPU = false;", "const ON_CPU = true;", 1)
}

/// Every pass that draws meshes with ordinary materials.
pub fn meshes() -> String {
    [MESH_PASSES, assemble!("looks/plain")].concat()
}

/// [`meshes`], with a user's shader as a bundle holds it.
pub fn user_material(code: &str) -> String {
    [MESH_PASSES, assemble!("looks/user"), code].concat()
}

pub fn user_pass(code: &str) -> String {
    [assemble!("drivers", "fullscreen", "srgb", "post/common", "post/user"), code].concat()
}

macro_rules! post {
    ($($name:literal: $file:literal,)+) => {
        /// The passes over the finished picture, by their names in a scene. `copy` changes nothing.
        pub const POST: &[(&str, &str)] = &[$(($name, assemble!("drivers", "fullscreen", "srgb", "post/common", $file))),+];
    };
}

post! {
    "copy": "post/copy",
    "fxaa_pass": "post/fxaa",
    "bloom_pass": "post/bloom",
    "fog_pass": "post/fog",
    "sharpen_pass": "post/sharpen",
    "posterization_pass": "post/posterization",
    "pixelization_pass": "post/pixelization",
    "outline_pass": "post/outline",
    "vignette_pass": "post/vignette",
    "kuwahara_pass": "post/kuwahara",
}
