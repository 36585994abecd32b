//! Feeds arbitrary bytes to the readers of bloss. A reader may refuse them, but must not panic, hang or take all
//! memory, and what it accepts must play. `./x fuzz` drives this with libFuzzer, and the tests with seeded mutations.

mod mutate;
mod parts;
mod playing;
mod reading;
mod rigged;
mod seeds;

pub use ciborium::Value;
pub use mutate::mutate;
pub use parts::edited_save;
pub use reading::Harness;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    /// Scene text, through the formatter and the checker.
    Text,
    /// Scene text, and on through baking into play.
    Scene,
    /// A glTF model, and on through baking into play.
    Gltf,
    /// The sections of a bundle, which are given true checksums.
    Bundle,
    Replay,
    /// The contents of a save, which are given a true checksum.
    Save,
}

impl Reader {
    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::Text, Self::Scene, Self::Gltf, Self::Bundle, Self::Replay, Self::Save];
        all.into_iter().find(|reader| format!("{reader:?}").eq_ignore_ascii_case(name))
    }
}
