//! The player's WGSL. Each pass is one file, preceded by the shared files that it uses.

macro_rules! assemble {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!("../wgsl/", $file, ".wgsl"))),+)
    };
}

pub const SHADOW: &str = assemble!("mesh", "shadow");
pub const FORWARD: &str = assemble!("frame", "mesh", "brdf", "cascades", "forward");
pub const SKY: &str = assemble!("frame", "fullscreen", "sky");
pub const TONE_MAP: &str = assemble!("fullscreen", "tone_map");

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    #[test]
    fn every_pass_is_valid_without_optional_capabilities() {
        for source in [super::SHADOW, super::FORWARD, super::SKY, super::TONE_MAP] {
            let module =
                naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
            let validated = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
            assert!(validated.is_ok(), "{}", validated.unwrap_err().emit_to_string(source));
        }
    }
}
