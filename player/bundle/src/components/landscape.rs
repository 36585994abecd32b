//! Terrain and water.

use super::Shading;
use crate::schema::AssetPath;
use crate::terrain::MOST_CELLS;
use crate::{choice, declare};

choice! {
    /// The noises that a terrain's heights can come from.
    NoiseKind { Simplex = "simplex", Ridged = "ridged", Perlin = "perlin", Value = "value" }
}

declare! {
    /// Draws [land](landscape.md#terrain), centred on the entity, from a height image or from
    /// noise. `collider: mesh;` makes it solid.
    Component "terrain" as Terrain {
        /// A grey image, best of 16 bits, whose top row is −Z. Without it, the heights are noise.
        heights: Option<AssetPath> = None;
        /// Half of its width (X) and depth (Z).
        half_size: [f32; 2] = [50.0; 2] => .between(0.001, 1e6).uniform();
        /// Of white, or of the noise's top, above the entity. Black is level with the entity.
        height: f32 = 20.0 => .between(0, 1e6);
        /// The squares along its longer side. Without it: one less than the image's pixels, or 256.
        cells: Option<u32> = None => .between(1, MOST_CELLS);
        /// Changes the noise.
        seed: u32 = 0;
        /// `ridged` has sharp crests.
        noise: NoiseKind = NoiseKind::Simplex;
        /// The width of the largest hills, in metres. Without it, half of the longer side.
        hill_size: Option<f32> = None => .between(0.001, 1e9);
        /// How many ever finer layers of noise add up.
        octaves: u32 = 6 => .between(1, 12);
        /// The height of each octave, as a share of the one before.
        gain: f32 = 0.5 => .between(0, 1);
        /// The share of the way from the edge to the middle over which the land rises from 0.
        island: f32 = 0.0 => .between(0, 1);
        /// How many times the heights are blurred, to hide the steps of an 8-bit image.
        smooth: u32 = 0 => .between(0, 64);
        /// Without it, that of `<render>`.
        shading: Option<Shading> = None;
    }
    .positional("heights")
    .conflicts("model")
    .conflicts("shape")
    .fixed_but("shading");

    /// Paints a terrain where its height and slope allow. The first layer covers all of it, and
    /// each later one lies over those before.
    Component "terrain_layer" as TerrainLayer {
        /// Linear. It multiplies the map. Without it: white with a map, and else light grey.
        color: Option<[f32; 3]> = None => .between(0, 1).uniform().color();
        /// 0 is a mirror and 1 is matte.
        roughness: f32 = 0.9 => .between(0, 1);
        /// An sRGB image that repeats.
        color_map: Option<AssetPath> = None;
        /// With green up.
        normal_map: Option<AssetPath> = None;
        /// The metres that one repeat of the maps covers.
        tile: f32 = 4.0 => .between(0.0001, 1e9);
        /// It lies above this height in the world.
        above: Option<f32> = None;
        /// It lies below this height in the world.
        below: Option<f32> = None;
        /// It lies on slopes of more than this many degrees. Its maps are then laid from the sides too.
        steeper: Option<f32> = None => .between(0, 90);
        /// It lies on slopes of less than this many degrees.
        flatter: Option<f32> = None => .between(0, 90);
        /// The metres over which it fades at `above` and `below`.
        height_blend: f32 = 1.0 => .non_negative();
        /// The degrees over which it fades at `steeper` and `flatter`.
        slope_blend: f32 = 8.0 => .between(0, 90);
    }
    .positional("color")
    .repeatable()
    .needs(&["terrain"])
    .fixed();

    /// Draws level [water](landscape.md#water), centred on the entity. It stops nothing.
    Component "water" as Water #[non_exhaustive] {
        /// Half of its width (X) and depth (Z).
        half_size: [f32; 2] = [50.0; 2] => .positive().uniform();
        /// Of water so deep that nothing shows through it. It is lit as a matte surface is.
        color: [f32; 3] = [0.005, 0.04, 0.07] => .between(0, 1).uniform().color();
        /// What is left of white light after `depth` metres of it.
        tint: [f32; 3] = [0.15, 0.5, 0.55] => .between(0, 1).uniform().color();
        /// See `tint`. More is clearer.
        depth: f32 = 2.0 => .between(0.0001, 1e9);
        /// From trough to crest of the longest waves, in metres. 0 is still.
        wave_height: f32 = 0.06 => .between(0, 1000);
        /// Of the longest waves, in metres.
        wave_length: f32 = 4.0 => .between(0.001, 1e6);
        /// Multiplies the speed that waves of their length have on deep water.
        wave_speed: f32 = 0.5 => .between(0, 100);
        /// The way that the longest waves travel, in degrees: 0 is +X and 90 is +Z.
        wave_heading: f32 = 30.0;
        /// Multiplies how far the waves bend the view of what is below.
        refraction: f32 = 1.0 => .between(0, 10);
        /// The size of its mirror picture, as a share of the view's. At 0 it mirrors only the environment.
        reflection: f32 = 0.5 => .between(0, 1);
        /// Widens the glints of lights.
        roughness: f32 = 0.1 => .between(0, 1);
        /// Where it is shallower than this many metres, it foams.
        foam: f32 = 0.0 => .non_negative();
    }
    .positional("half_size color");
}
