//! The player's WGSL. Each pass is one file, preceded by the shared files that it uses.

macro_rules! assemble {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!("../wgsl/", $file, ".wgsl"))),+)
    };
}

pub const SHADOW: &str = assemble!("mesh", "deform", "shadow");
pub const FORWARD: &str = assemble!("frame", "mesh", "deform", "brdf", "cascades", "forward");
pub const SKY: &str = assemble!("frame", "fullscreen", "sky");
pub const PARTICLES: &str = assemble!("frame", "particles");
pub const GLOW: &str = assemble!("fullscreen", "glow");
pub const TONE_MAP: &str = assemble!("fullscreen", "srgb", "tone_map");
pub const TEXT: &str = assemble!("text");

macro_rules! post {
    ($($name:literal: $file:literal,)+) => {
        /// The passes over the finished picture, by their names in a scene. `copy` changes nothing.
        pub const POST: &[(&str, &str)] = &[$(($name, assemble!("fullscreen", "srgb", "post/common", $file))),+];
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

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    #[test]
    fn every_pass_is_valid_without_optional_capabilities() {
        use super::*;
        let post = POST.iter().map(|(_, source)| *source);
        for source in [SHADOW, FORWARD, SKY, PARTICLES, GLOW, TONE_MAP, TEXT].into_iter().chain(post) {
            let module =
                naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
            let validated = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
            assert!(validated.is_ok(), "{}", validated.unwrap_err().emit_to_string(source));
        }
    }
}
