//! Built-in configs of ordinary settings, which lie under all others.

use bloss_bundle::{choice, declare};

choice! {
    /// The built-in configs.
    Preset { Bloss1 = "bloss1" }
}

impl Preset {
    pub fn text(self) -> &'static str {
        match self {
            Self::Bloss1 => include_str!("bloss1.bcfg"),
        }
    }
}

declare! {
    /// Starts the stage from a built-in config, as `--preset` does for all stages. Every other
    /// config overrides it.
    Config "preset" as Choice {
        /// `bloss1` gives the numbers and the look of [that engine](bloss1.md).
        name: Option<Preset> = None;
    };
}
