//! `<post_processing>`: the glow, and the passes over the finished picture.

use crate::declare;
use crate::schema::{AssetPath, Declared, Names, Value};
use crate::stage::Stage;

declare! {
    /// [Effects on the picture](effects.md#post-passes). Only those that are named run, and a
    /// later statement replaces an earlier one of its name.
    Config "post_processing" as PostProcessing {
        /// Switches all of them on or off.
        enabled: bool = true;
    }
    .statement(Glow::declaration())
    .statement(Fxaa::declaration())
    .statement(Bloom::declaration())
    .statement(Fog::declaration())
    .statement(Sharpen::declaration())
    .statement(Posterization::declaration())
    .statement(Pixelization::declaration())
    .statement(Outline::declaration())
    .statement(Vignette::declaration())
    .statement(Kuwahara::declaration())
    .statement(ShaderPass::declaration());

    /// Runs [your own WGSL](shaders.md#post-passes) over the picture. Other named arguments set the
    /// file's parameters. There can be one for each file.
    Statement "shader_pass" as ShaderPass {
        /// A `.wgsl` file with a `pixel` function.
        path: AssetPath = AssetPath::default() => .required().naming(&[Names::File(&["wgsl"])]);
        /// Passes run from the lowest up. Without it, this one follows the one above it.
        position: Option<u32> = None;
        /// Whether it runs.
        enabled: bool = true;
    }
    .positional("path")
    .open()
    .one_for_each("path");

    /// Spreads bright light around itself, before tone mapping and so before every pass.
    Statement "glow" as Glow {
        /// The share of the light above the threshold that is added as a halo.
        intensity: f32 = 0.3 => .between(0, 100);
        /// The exposed light that starts to glow.
        threshold: f32 = 1.0 => .non_negative();
        /// 0 is a tight halo, and 1 a wide one.
        radius: f32 = 0.6 => .between(0, 1);
    }
    .positional("intensity threshold radius")
    .only_once();
}

/// Declares passes, which all start with the same two fields, and the enum that holds any of them.
macro_rules! passes {
    ($($(#[doc = $doc:literal])+ $name:literal as $rust:ident($order:literal) { $($fields:tt)* })+) => {
        declare! {$(
            $(#[doc = $doc])+
            Statement $name as $rust {
                /// Passes run from the lowest up. Without it, this one follows the one above it.
                position: Option<u32> = None;
                /// Whether it runs.
                enabled: bool = true;
                $($fields)*
            }
            .positional(concat!("position enabled ", $order))
            .older("")
            .implying("enabled", Value::Bool(false))
            .only_once();
        )+}

        #[derive(Clone, Debug, PartialEq)]
        pub enum PostPass {
            $($rust($rust),)+
            /// A shader of the bundle, with the parameters that the scene gives it.
            Shader { path: String, shader: u32, given: Vec<(String, Value)> },
        }

        impl PostPass {
            /// The passes that are switched on, in the order that they run.
            pub fn of(stage: &Stage) -> Vec<Self> {
                Self::listed(stage).filter(|(is_on, _)| *is_on && is_enabled(stage)).map(|(_, pass)| pass).collect()
            }

            /// With those that a script could switch on.
            pub fn all_of(stage: &Stage) -> Vec<Self> {
                Self::listed(stage).map(|(_, pass)| pass).collect()
            }

            /// Each after its `enabled`.
            fn listed(stage: &Stage) -> impl Iterator<Item = (bool, Self)> {
                let (mut passes, mut last_position) = (Vec::new(), 0);
                for statement in stage.statements::<PostProcessing>() {
                    $(if let Some(pass) = statement.first::<$rust>() {
                        last_position = pass.position.unwrap_or(last_position);
                        passes.push((last_position, (pass.enabled, Self::$rust(pass))));
                    })+
                    if let Some((pass, &Some(shader))) = statement.first::<ShaderPass>().zip(statement.assets.first()) {
                        last_position = pass.position.unwrap_or(last_position);
                        let given = statement.extras(&ShaderPass::declaration(), 0);
                        let own = Self::Shader { path: pass.path.0, shader, given };
                        passes.push((last_position, (pass.enabled, own)));
                    }
                }
                passes.sort_by_key(|(position, _)| *position);
                passes.into_iter().map(|(_, pass)| pass)
            }

            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$rust(_) => $rust::NAME,)+
                    Self::Shader { .. } => ShaderPass::NAME,
                }
            }
        }
    };
}

fn is_enabled(stage: &Stage) -> bool {
    stage.config::<PostProcessing>().enabled
}

impl Glow {
    pub fn of(stage: &Stage) -> Option<Self> {
        let glow = stage.statements::<PostProcessing>().iter().find_map(|statement| statement.first::<Self>());
        glow.filter(|glow| glow.intensity > 0.0 && is_enabled(stage))
    }
}

passes! {
    /// Blurs along edges, to hide their steps.
    "fxaa_pass" as Fxaa("") {}

    /// Mixes each pixel with the bright ones around it.
    "bloom_pass" as Bloom("samples spread threshold amount") {
        /// The taps on each side, in both directions.
        samples: u32 = 5 => .between(0, 32);
        /// Pixels between taps.
        spread: f32 = 7.0 => .between(0, 10_000);
        /// A tap counts if its largest channel is at least this.
        threshold: f32 = 0.4 => .non_negative();
        /// The share that the taps have in the result.
        amount: f32 = 0.325 => .between(0, 10);
    }

    /// Fades the scene and the sky into a colour with distance from the eye.
    "fog_pass" as Fog("color min max") {
        /// As the display shows it.
        color: [f32; 3] = [0.0; 3] => .between(0, 1).uniform().display_color();
        /// Where it starts, in metres. Without it, a third of the camera's `far`, or 0 if `max` is nearer.
        min: Option<f32> = None;
        /// Where it hides everything. Without it, half of the camera's `far`, or all if `min` is further.
        max: Option<f32> = None => .non_negative();
    }

    /// Raises the contrast of each pixel with its four neighbours.
    "sharpen_pass" as Sharpen("amount") {
        /// The weight of each neighbour.
        amount: f32 = 0.05 => .between(-100, 100);
    }

    /// Rounds brightness to a few levels, and keeps hues.
    "posterization_pass" as Posterization("levels") {
        /// The levels above black.
        levels: f32 = 8.0 => .between(1, 10_000);
    }

    /// Makes blocks of one colour, counted from the bottom left.
    "pixelization_pass" as Pixelization("size") {
        /// A block's side, in pixels.
        size: u32 = 4 => .between(1, 10_000);
    }

    /// Draws lines where the colour changes sharply.
    "outline_pass" as Outline("color threshold") {
        /// As the display shows it.
        color: [f32; 3] = [0.0; 3] => .between(0, 1).uniform().display_color();
        /// The Sobel gradient above which there is a line.
        threshold: f32 = 0.8 => .non_negative();
    }

    /// Darkens the picture towards its corners.
    "vignette_pass" as Vignette("radius feathering") {
        /// Where it is black, from the centre, if each side of the picture is 1.
        radius: f32 = 0.85 => .positive();
        /// The share of the radius that stays clear. Lower is softer.
        feathering: f32 = 0.45 => .between(0, 1);
    }

    /// Smooths flat areas and keeps edges, like a painting.
    "kuwahara_pass" as Kuwahara("radius") {
        /// In pixels.
        radius: u32 = 5 => .between(0, 32);
    }
}
