//! `<game>` and `<navigation>`.

use crate::declare;

declare! {
    /// What [scripts](scripts.md) can spawn and spend, and where saves go.
    Config "game" as Game {
        /// The prefabs that can be [spawned](scripts.md#spawning) during play. Each block adds its own.
        prefabs: Vec<String> = Vec::new();
        /// Names the folder of the game's [saves](saves.md). Without it: the window's title, or the first stage's name.
        name: Option<String> = None;
        /// How many calls, returns and rounds of loops one handler may take.
        script_steps: u32 = 5_000_000 => .between(1000, 4_000_000_000_u32);
        /// The memory of all the stage's scripts, in millions of bytes.
        script_megabytes: u32 = 128 => .between(2, 16_000);
    }
    .fixed();

    /// The [navmesh](behaviours.md#navigation) that is baked from static colliders, for walkers of one size.
    Config "navigation" as Navigation {
        /// Without it: on if anything in the stage finds paths.
        enabled: Option<bool> = None;
        /// How far walkers keep from walls and edges, in metres.
        radius: f32 = 0.5 => .between(0, 100);
        /// The headroom that they need, in metres.
        height: f32 = 1.8 => .between(0.01, 1000);
        /// The highest step that they climb, in metres.
        step_height: f32 = 0.3 => .between(0, 1000);
        /// The steepest ground that they walk on, in degrees.
        max_slope: f32 = 45.0 => .between(0, 89);
        /// The side of the squares that the ground is sampled in. Without it, a third of `radius`,
        /// or more for a large stage.
        cell_size: Option<f32> = None => .between(0.001, 1000);
    }
    .fixed();
}
