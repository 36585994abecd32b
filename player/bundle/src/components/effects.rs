//! Particles, text and sound.

use crate::schema::{AssetPath, Names, Value};
use crate::{choice, declare};

choice! {
    /// The surfaces that particles start on.
    EmitterKind { Sphere = "sphere", Box = "box" }

    /// The places in the window that text and sprites can be tied to.
    Anchor #[non_exhaustive] {
        BottomLeft = "bottom_left", Bottom = "bottom", BottomRight = "bottom_right",
        Left = "left", Center = "center", Right = "right",
        TopLeft = "top_left", Top = "top", TopRight = "top_right"
    }

    /// Which part of a line of text stands at its position.
    Align #[non_exhaustive] { Left = "left", Center = "center", Right = "right" }

    /// How a sound fades with distance.
    Falloff { Inverse = "inverse", Linear = "linear" }
}

impl Anchor {
    /// From the bottom left, as shares of the picture.
    pub fn place(self) -> [f32; 2] {
        [self as u32 % 3, self as u32 / 3].map(|halves| halves as f32 / 2.0)
    }
}

impl Sound {
    /// Its name if it is given none.
    pub fn usual_name(&self) -> String {
        std::path::Path::new(&self.path.0).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Text {
    /// What is drawn, with `\n` as a line break and `\\` as a back slash.
    pub fn unescaped(&self) -> String {
        self.text.split(r"\\").map(|part| part.replace(r"\n", "\n")).collect::<Vec<_>>().join("\\")
    }
}

declare! {
    /// Gives off [particles](effects.md#particles) in bursts, from the surface of a sphere or box.
    /// They are unlit, cast no shadows and hit nothing.
    Component "particle_system" as ParticleSystem {
        /// Which surface.
        kind: EmitterKind = EmitterKind::Sphere => .required();
        /// Draws each as a soft disc or a `texture`, in place of a ball.
        is_2d: bool = false;
        /// In each burst.
        count: u32 = 50 => .between(0, 1_000_000);
        /// Seconds between bursts. The first is at the start, and a tick has at most one.
        interval: f32 = 0.1 => .non_negative();
        /// A fixed point in the world. Without it, the emitter moves and turns with the entity.
        center: Option<[f32; 3]> = None;
        /// Of a sphere.
        radius: f32 = 0.5 => .non_negative();
        /// Half of a box's width, height and depth.
        half_extents: [f32; 3] = [0.5; 3] => .non_negative().uniform();
        /// How many bursts it gives. Without it, they never end.
        bursts: Option<u32> = None;
        /// The most that live at once. A new one takes the place of the oldest.
        pool: u32 = 10_000 => .between(1, 1_000_000);
        /// Changes which random numbers it draws.
        seed: u32 = 0;
        /// In seconds.
        life: f32 = 10.0 => .positive();
        /// How far each one's life may be from `life`, either way.
        life_spread: f32 = 0.0 => .non_negative();
        /// At birth, in metres per second. Without it, (0.25, 1, 0.25).
        velocity: Option<[f32; 3]> = None;
        /// How far each one's may be from `velocity`, either way along each axis. Without it:
        /// (0.25, 1, 0.25), or none if `velocity` is given.
        velocity_spread: Option<[f32; 3]> = None => .non_negative().uniform();
        /// Adds this speed at birth, straight out from the surface.
        outward_speed: f32 = 0.0;
        /// Their acceleration, in metres per second squared.
        gravity: [f32; 3] = [0.0; 3];
        /// The rate at which their speed dies away, per second.
        drag: f32 = 0.0 => .between(0, 1000);
        /// The radius at birth, in metres. Without it, 0.65.
        size: Option<f32> = None => .non_negative();
        /// How far each one's may be from `size`, either way. Without it: 0.15, or none if `size`
        /// is given.
        size_spread: Option<f32> = None => .non_negative();
        /// The radius at the end of life.
        end_size: f32 = 0.01 => .non_negative();
        /// Radiance at birth. Without it, (0.9, 0.9, 0.3).
        color: Option<[f32; 3]> = None => .non_negative().uniform().color();
        /// Radiance at the end of life. Without it: `color` if that is given, else (0.3, 0.9, 0.9).
        end_color: Option<[f32; 3]> = None => .non_negative().uniform().color();
        /// Opacity at birth.
        alpha: f32 = 1.0 => .between(0, 1);
        /// Opacity at the end of life. Without it, `alpha`.
        end_alpha: Option<f32> = None => .between(0, 1);
        /// Adds their light to what is behind, as fire and sparks do.
        additive: bool = false;
        /// An image for 2D particles, which their colour multiplies.
        texture: Option<AssetPath> = None;
        /// Turns 2D particles to the camera. Otherwise they lie in the XY plane.
        faces_camera: bool = true;
        /// Draws each out along the way that it moves in this many seconds, as sparks and rain look.
        stretch: f32 = 0.0 => .between(0, 100);
        /// Spreads each burst along the way that the emitter has come since the one before.
        trail: bool = false;
        /// Lets them live out their lives once the entity is destroyed.
        lingers: bool = false;
    }
    .variant("sphere", "kind is_2d count interval center radius")
    .variant("box", "kind is_2d count interval center half_extents")
    .older_variant("sphere", "kind is_2d center radius")
    .implying("bursts", Value::Integer(0));

    /// Draws [text](effects.md#text) over the picture. `text: "Hello";` uses the built-in font.
    Component "text" as Text #[non_exhaustive] {
        /// A `.ttf` or `.otf` file. Without it, DejaVu Sans.
        font: Option<AssetPath> = None => .naming(&[Names::File(&["ttf", "otf"])]);
        /// `\n` starts a new line.
        text: String = String::new() => .required();
        /// As the display shows it (sRGB), with no exposure or tone mapping.
        color: [f32; 3] = [1.0; 3] => .between(0, 1).uniform().display_color();
        /// Right and up from the anchor, in pixels of the `<canvas>`. The third number is unused,
        /// and can be left out when this is named. Without it, the transform's x and y.
        position: Option<[f32; 3]> = None => .flat();
        /// Multiplies the canvas's `text_size`. Without it: 1, or the transform's x scale if there
        /// is no `position`.
        scale: Option<f32> = None => .between(0, 1000);
        /// The place in the window that `position` starts from.
        anchor: Anchor = Anchor::BottomLeft;
        /// Without it, the anchor's side.
        align: Option<Align> = None;
        /// Breaks lines at spaces, to fit this many pixels of the canvas.
        wrap: Option<f32> = None => .positive();
        /// Opacity.
        alpha: f32 = 1.0 => .between(0, 1);
        /// The width of a line around the letters, in ems.
        outline: f32 = 0.0 => .between(0, 0.08);
        /// As the display shows it.
        outline_color: [f32; 3] = [0.0; 3] => .between(0, 1).uniform().display_color();
    }
    .positional("font text color position scale")
    .older("font text color")
    .shorthand("text").shorthand("text color");

    /// Plays a [sound](sound.md).
    Component "sound" as Sound {
        /// A WAV, Ogg Vorbis, MP3 or FLAC file.
        path: AssetPath = AssetPath::default() => .required().naming(&[Names::File(&["wav", "ogg", "mp3", "flac"])]);
        /// Tells an entity's sounds apart. Without it, the file's name.
        name: Option<String> = None;
        /// Multiplies the amplitude.
        volume: f32 = 1.0 => .between(0, 100);
        /// Plays it at the start. Without it: true, unless `when` is given.
        play_now: Option<bool> = None;
        /// Repeats it without a gap.
        looping: bool = false;
        /// Plays it whenever this [parameter](animation.md#parameters) stops being 0. A loop stops
        /// when it is 0 again.
        when: Option<String> = None;
        /// Seconds of silence before it plays.
        delay: f32 = 0.0 => .non_negative();
        /// Stops it after this many seconds.
        duration: Option<f32> = None => .positive();
        /// The seconds that it takes to rise to its volume.
        fade_in: f32 = 0.0 => .non_negative();
        /// The seconds that it takes to die away, at its end or when it is stopped.
        fade_out: f32 = 0.0 => .non_negative();
        /// Multiplies its speed: 2 is an octave higher.
        pitch: f32 = 1.0 => .between(0.05, 8);
        /// A bus of `<audio>`.
        bus: String = crate::configs::MASTER_BUS.to_owned();
        /// Makes it come from the entity, as heard at the camera: panned, fainter with distance,
        /// and shifted in pitch by motion.
        spatial: bool = false;
        /// Beyond `near`, `inverse` gives near/distance, and `linear` falls evenly to 0 at `far`.
        falloff: Falloff = Falloff::Inverse;
        /// It has its full volume within this many metres.
        near: f32 = 1.0 => .positive();
        /// It is silent beyond this many metres.
        far: f32 = 1000.0 => .positive();
        /// Whether it goes on during a [pause](menus.md#pausing). Without it: only in a `menu`.
        while_paused: Option<bool> = None;
    }
    .positional("path name volume play_now looping")
    .one_for_each("name");
}
