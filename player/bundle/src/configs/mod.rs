//! The built-in configs. Their doc comments are the text of docs/reference.md.

mod audio;
mod game;
mod post;

pub use audio::*;
pub use game::*;
pub use post::*;

use crate::components::Shading;
use crate::schema::{AssetPath, Declaration, Declared};
use crate::stage::MAX_CASCADES;
use crate::texture::MAX_TEXTURE_SIDE;
use crate::{choice, declare};

pub(crate) fn declarations() -> Vec<Declaration> {
    vec![
        Render::declaration(),
        Environment::declaration(),
        Lights::declaration(),
        Shadows::declaration(),
        AmbientOcclusion::declaration(),
        GlobalIllumination::declaration(),
        PostProcessing::declaration(),
        Canvas::declaration(),
        Audio::declaration(),
        Physics::declaration(),
        Import::declaration(),
        Window::declaration(),
        Input::declaration(),
        Game::declaration(),
        Navigation::declaration(),
    ]
}

choice! {
    /// The curves that take scene light to the display.
    ToneMap { None = "none", Reinhard = "reinhard", Aces = "aces", Agx = "agx", PbrNeutral = "pbr_neutral" }

    /// When surfaces are lit: as they are drawn, or afterwards.
    RenderPath #[non_exhaustive] { Forward = "forward", Deferred = "deferred" }

    /// The skies that the compiler can compute.
    SkyKind { Daylight = "daylight", Night = "night" }
}

declare! {
    /// How light becomes pixels.
    Config "render" as Render {
        /// The curve that takes light to the display. `none` clamps.
        tone_map: ToneMap = ToneMap::PbrNeutral;
        /// Multiplies all light before tone mapping.
        exposure: f32 = 1.0 => .non_negative();
        /// Encodes the picture as light^(1/`gamma`). Without it, as sRGB.
        gamma: Option<f32> = None => .between(0.1, 10);
        /// Smooths edges with four samples per pixel, on the forward path.
        msaa: bool = true;
        /// How many pixels a simplified mesh may stray from its source. 0 keeps every triangle.
        lod_error: f32 = 0.5 => .between(0, 100);
        /// The [two paths](lighting.md#forward-and-deferred) give the same picture.
        path: RenderPath = RenderPath::Forward;
        /// The [shading model](lighting.md#shading-models) of materials that choose none.
        shading: Shading = Shading::Pbr;
        /// Draws depth first, so that hidden surfaces are never lit. Without it: on the forward
        /// path, if a light has a `range`.
        depth_prepass: Option<bool> = None;
    };

    /// The light from all around, which is also the background. Set one of `map`, `sky` and
    /// `color`.
    Config "environment" as Environment {
        /// An equirectangular panorama, such as an `.hdr` or `.exr` file: u = atan2(z, x)/2π + ½, and the top row is +Y.
        map: Option<AssetPath> = None;
        /// A computed sky. The sun of `daylight` follows the first `dir_light`; without one, the
        /// sky's own sun lights the scene and casts no shadows. `night` has stars and no moon.
        sky: Option<SkyKind> = None;
        /// The same radiance from every side.
        color: [f32; 3] = [0.3; 3] => .non_negative().uniform().color();
        /// Multiplies the map, sky or colour.
        intensity: f32 = 1.0 => .non_negative();
        /// Turns the map or sky about +Y, in degrees.
        rotation: f32 = 0.0;
        /// A plain colour to show behind the scene. The environment still lights it.
        background: Option<[f32; 3]> = None => .non_negative().uniform().color();
        /// Dust and mist in the daylight sky: 0 is mountain air.
        haze: f32 = 1.0 => .between(0, 10);
        /// The colour of the land below the computed sky's horizon.
        ground: [f32; 3] = [0.25, 0.23, 0.2] => .between(0, 1).uniform().color();
        /// [Turns a hard sun](illumination.md#the-sun-of-a-panorama) of the map or sky into a light that casts
        /// shadows. Without it: with `<global_illumination>`, unless a `dir_light` casts.
        lift_sun: Option<bool> = None;
    }
    .exclusive("map sky color")
    .baked("sky haze ground lift_sun");

    /// What the numbers of lights mean, for scenes that were made in other units.
    Config "lights" as Lights {
        /// Multiplies every `dir_light`. At π, a white matte surface that faces one shows its colour.
        dir_scale: f32 = 1.0 => .non_negative();
        /// Multiplies every `point_light` and `spot_light`.
        point_scale: f32 = 1.0 => .non_negative();
        /// Also multiplies each `dir_light` by the length of its direction.
        length_counts: bool = false;
        /// Multiplies the light of the environment, but not the background, by the `color` of the
        /// first `dir_light`.
        tint_environment: bool = false;
    }
    .fixed();

    /// The sun's cascaded shadow maps, and the [maps of point and spot lights](lighting.md#shadows).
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
        /// Where each cascade but the last ends, as rising shares of the distance. It sets the
        /// number of cascades too.
        splits: Vec<f32> = Vec::new() => .between(0.0001, 0.9999);
        /// Widens the blur of shadow edges, in texels. 0 is hard.
        softness: f32 = 1.0 => .between(0, 4);
        /// How many point and spot lights cast at once. Those that are brightest at the camera do.
        lamps: u32 = 8 => .between(0, 32);
        /// The side of each of their maps, in texels.
        lamp_resolution: u32 = 512 => .between(16, 2048);
    }
    .exclusive("cascades splits")
    .fixed_but("lamps lamp_resolution");

    /// [Darkens the environment's light](lighting.md#ambient-occlusion) in corners and creases.
    Config "ambient_occlusion" as AmbientOcclusion {
        /// Without it: on if `radius` or `strength` is given.
        enabled: Option<bool> = None;
        /// How near a surface must be to darken another, in metres. Without it, 1.
        radius: Option<f32> = None => .positive();
        /// The power that the open share of the sky is raised to. Without it, 1.
        strength: Option<f32> = None => .between(0, 16);
    };

    /// [Bakes the light that bounces](illumination.md), and the reflections, of all that stands still.
    Config "global_illumination" as GlobalIllumination {
        /// Nothing else needs to be set.
        enabled: bool = false;
        /// The least distance between probes, in metres. Without it, 0.25 at `normal` quality, or less in a small scene.
        spacing: Option<f32> = None => .between(0.0001, 1000);
        /// About how many probes there may be. Without it, `--quality` decides.
        probes: Option<u32> = None => .between(100, 500_000);
    }
    .fixed();

    /// The space that [text](effects.md#text) and overlay sprites are laid out in. It is scaled evenly to fit the window.
    Config "canvas" as Canvas {
        /// In its own pixels.
        width: f32 = 1280.0 => .between(1, 100_000);
        /// In its own pixels.
        height: f32 = 720.0 => .between(1, 100_000);
        /// The em of text at scale 1, in its pixels.
        text_size: f32 = 32.0 => .between(0.001, 100_000);
        /// Moves pairs of letters together as their font asks.
        kerning: bool = true;
        /// Draws them after the post passes, which then leave them alone.
        over_passes: bool = false;
    };

    /// The simulation.
    Config "physics" as Physics {
        /// In metres per second squared.
        gravity: [f32; 3] = [0.0, -9.81, 0.0];
        /// The length of one tick, in seconds.
        timestep: f32 = 0.01 => .between(0.0001, 1);
        /// For bodies that give none.
        drag: f32 = 0.0 => .non_negative();
        /// For colliders that give none.
        friction: f32 = 0.5 => .between(0, 100);
        /// For colliders that give none.
        bounce: f32 = 0.0 => .between(0, 1);
        /// For colliders that do not say.
        upright: bool = false;
        /// The greatest speed at which bodies that overlap are pushed apart, in metres per second.
        separation_speed: f32 = 3.0 => .positive();
    }
    .fixed_but("gravity");

    /// How much of a model file is used.
    Config "import" as Import {
        /// Off, an entity without a `state_machine` draws its model's vertices as they are stored,
        /// with no node transform, skin or morph.
        static_nodes: bool = true;
        /// Off, only a material's textures count. The rest is light grey, not metallic and half
        /// rough, with one side, and with holes where alpha is below 0.5.
        material_factors: bool = true;
    }
    .fixed();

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
        /// Lets F1 to F6 switch the [debug views](debugging.md), where `<input>` does not bind them.
        debug_keys: bool = true;
    }
    .fixed();

    /// Binds keys, the mouse and gamepads to [named actions and axes](input.md). A binding
    /// replaces an earlier or built-in one of the same name.
    Config "input" as Input {
        /// How far a stick or trigger must move before it counts.
        dead_zone: f32 = 0.15 => .between(0, 0.95);
    }
    .fixed()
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

impl AmbientOcclusion {
    pub fn is_on(&self) -> bool {
        self.enabled.unwrap_or(self.radius.or(self.strength).is_some())
    }
}
