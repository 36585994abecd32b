//! The built-in configs. Their doc comments are the text of docs/reference.md.

use crate::schema::{AssetPath, Declaration, Declared};
use crate::stage::MAX_CASCADES;
use crate::texture::MAX_TEXTURE_SIDE;
use crate::{choice, declare};

pub(crate) fn declarations() -> Vec<Declaration> {
    vec![
        Render::declaration(),
        Environment::declaration(),
        Shadows::declaration(),
        Physics::declaration(),
        Window::declaration(),
        Input::declaration(),
    ]
}

choice! {
    /// The curves that take scene light to the display.
    ToneMap { None = "none", Reinhard = "reinhard", Aces = "aces", Agx = "agx", PbrNeutral = "pbr_neutral" }

    /// The skies that the compiler can compute.
    SkyKind { Daylight = "daylight" }
}

declare! {
    /// How light becomes pixels.
    Config "render" as Render {
        /// The curve that takes light to the display. `none` clamps.
        tone_map: ToneMap = ToneMap::PbrNeutral;
        /// Multiplies all light before tone mapping.
        exposure: f32 = 1.0 => .non_negative();
        /// Smooths edges with four samples per pixel.
        msaa: bool = true;
        /// How many pixels a simplified mesh may stray from its source. 0 keeps every triangle.
        lod_error: f32 = 0.5 => .between(0, 100);
    };

    /// The light from all around, which is also the background. Set one of `map`, `sky` and
    /// `color`.
    Config "environment" as Environment {
        /// An equirectangular `.hdr` panorama: u = atan2(z, x)/2π + ½, and the top row is +Y.
        map: Option<AssetPath> = None;
        /// A computed sky. Its sun follows the first `dir_light`; without one, the sky's own sun
        /// lights the scene and casts no shadows.
        sky: Option<SkyKind> = None;
        /// The same radiance from every side.
        color: [f32; 3] = [0.3; 3] => .non_negative().uniform();
        /// Multiplies the map, sky or colour.
        intensity: f32 = 1.0 => .non_negative();
        /// Turns the map or sky about +Y, in degrees.
        rotation: f32 = 0.0;
        /// A plain colour to show behind the scene. The environment still lights it.
        background: Option<[f32; 3]> = None => .non_negative().uniform();
        /// Dust and mist in the computed sky: 0 is mountain air.
        haze: f32 = 1.0 => .between(0, 10);
        /// The colour of the land below the computed sky's horizon.
        ground: [f32; 3] = [0.25, 0.23, 0.2] => .between(0, 1).uniform();
    }
    .exclusive("map sky color");

    /// The sun's cascaded shadow maps.
    Config "shadows" as Shadows {
        /// Switches shadows on or off for the stage.
        enabled: bool = true;
        /// How many maps share the distance. Nearer ones are sharper.
        cascades: u32 = 4 => .between(1, MAX_CASCADES as u32);
        /// The side of each map, in texels.
        resolution: u32 = 2048 => .between(16, MAX_TEXTURE_SIDE);
        /// How far from the camera shadows reach, in metres, up to the camera's `far`. Without
        /// it: 150, or the whole of a stage that has no camera.
        distance: Option<f32> = None => .positive();
        /// Widens the blur of shadow edges, in texels. 0 is hard.
        softness: f32 = 1.0 => .between(0, 4);
    };

    /// The simulation.
    Config "physics" as Physics {
        /// In metres per second squared.
        gravity: [f32; 3] = [0.0, -9.81, 0.0];
        /// The length of one tick, in seconds.
        timestep: f32 = 0.01 => .between(0.0001, 1);
    };

    /// The player's window. Its size is also the default size of headless pictures.
    Config "window" as Window {
        /// Without it, the stage's name.
        title: Option<String> = None;
        /// In pixels.
        width: u32 = 1280 => .between(1, MAX_TEXTURE_SIDE);
        /// In pixels.
        height: u32 = 720 => .between(1, MAX_TEXTURE_SIDE);
        /// Fills the screen.
        fullscreen: bool = false;
        /// Waits for the display between frames.
        vsync: bool = true;
    };

    /// Binds keys, the mouse and gamepads to [named actions and axes](input.md). A binding
    /// replaces an earlier or built-in one of the same name.
    Config "input" as Input {
        /// How far a stick or trigger must move before it counts.
        dead_zone: f32 = 0.15 => .between(0, 0.95);
    }
    .statement(Action::declaration())
    .statement(Axis::declaration());

    /// An input that is 1 while any of its sources is down, and else 0.
    Statement "action" as Action {
        /// What systems, replays and tests call it.
        name: String = String::new() => .required();
        /// Keys, buttons or sticks. Without any, only replays and tests can set it.
        sources: Vec<String> = Vec::new();
    }
    .positional("name sources");

    /// An input that adds its sources up. Keys and gamepads together give from −1 to 1, and the
    /// mouse adds the pixels that it moved during the tick.
    Statement "axis" as Axis {
        /// What systems, replays and tests call it.
        name: String = String::new() => .required();
        /// Keys, buttons, sticks or the mouse. A leading `-` reverses one.
        sources: Vec<String> = Vec::new();
    }
    .positional("name sources");
}
