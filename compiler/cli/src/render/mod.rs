//! `render`: the path tracer's picture of a stage.

mod display;

use crate::arguments::Compile;
use crate::progress::Bar;
use crate::{Failure, commands, report, texels};
use bloss_bake::{Goal, Light, Options, Quality, Shot};
use bloss_bundle::components::{ParticleSystem, Shader, Sprite, Text, Water};
use bloss_bundle::configs::{Glow, PostPass, Window};
use bloss_bundle::stage::Stage;
use bloss_bundle::{check_writable, write_atomically};
use bloss_player::parts::{parse_size, path_ending_in};
use bloss_player::{Player, Setup};
use clap::Args;
use image::{DynamicImage, ImageFormat, Rgb32FImage, RgbImage};
use rayon::ThreadPoolBuilder;
use std::path::{Path, PathBuf};
use std::time::Instant;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    pub compile: Compile,
    /// The picture to write; an .hdr file holds the light itself, exposed but not tone-mapped [default: STAGE.png]
    #[arg(short, long, value_name = "F.png|F.hdr", visible_alias = "screenshot")]
    #[arg(value_parser = |text: &str| path_ending_in(text, &["png", "hdr"]))]
    output: Option<PathBuf>,
    /// In pixels [default: that of the stage's <window>]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<(u32, u32)>,
    /// Paths for each pixel [default: 16, 192 or 1024, by --quality]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Shot::MOST_SAMPLES)))]
    samples: Option<u32>,
    /// Which stage [default: the first]
    #[arg(long, value_name = "NAME")]
    stage: Option<String>,
    /// Leave the noise in, so that each pixel is the plain mean of its paths
    #[arg(long)]
    no_denoise: bool,
}

/// What the player would draw, and the path tracer does not.
fn left_out(stage: &Stage) -> Option<String> {
    fn has<T: bloss_bundle::schema::Declared>(stage: &Stage) -> bool {
        stage.table(T::NAME).is_some()
    }
    let kinds = [
        ("water", has::<Water>(stage)),
        ("particles", has::<ParticleSystem>(stage)),
        ("sprites", has::<Sprite>(stage)),
        ("text", has::<Text>(stage)),
        ("shaders", has::<Shader>(stage)),
        ("post passes", Glow::of(stage).is_some() || !PostPass::of(stage).is_empty()),
    ];
    let names: Vec<&str> = kinds.into_iter().filter_map(|(name, is_there)| is_there.then_some(name)).collect();
    (!names.is_empty()).then(|| format!("a traced picture leaves out the stage's {}", names.join(", ")))
}

fn encoded(light: Vec<[f32; 3]>, [width, height]: [u32; 2], stage: &Stage, path: &Path) -> Vec<u8> {
    let (image, format) = if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("hdr")) {
        (Rgb32FImage::from_raw(width, height, light.into_flattened()).map(DynamicImage::from), ImageFormat::Hdr)
    } else {
        let render = stage.config();
        let bytes = light.into_iter().flat_map(|light| display::pixel(light.into(), &render)).collect();
        (RgbImage::from_raw(width, height, bytes).map(DynamicImage::from), ImageFormat::Png)
    };
    texels::encode(&image.expect("there is light for each pixel"), format)
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let (build, started) = (&arguments.compile.build, Instant::now());
    let options = Options { light: Light::Traced, ..build.options() };
    let mut compilation = commands::compile_with(build, Goal::Bundle, &options, &Bar::new())?;
    report::diagnostics(&compilation, &arguments.compile)?;
    let bundle = commands::in_memory(&mut compilation, "Built", started)?;
    let setup = arguments.stage.iter().fold(Setup::new(), |setup, name| setup.stage(name));
    let player = Player::start(bundle, setup)?;
    let index = player.simulation().stage();
    let stage = &player.bundle().stages()[index];

    let path = arguments.output.clone().unwrap_or_else(|| format!("{}.png", stage.name).into());
    if path.canonicalize().is_ok_and(|path| compilation.dependencies.contains(&path)) {
        return Err(Failure::Message(format!("{} is an input of this scene; give `-o` another name", path.display())));
    }
    let unwritable =
        |error| Failure::Message(format!("cannot write {}: {error}; choose another path with `-o`", path.display()));
    check_writable(&path).map_err(unwritable)?;
    report::warnings(left_out(stage).as_slice());

    let Window { width, height, .. } = stage.config();
    let usual_samples = match compilation.profile.quality {
        Quality::Draft => 16,
        Quality::Normal => 192,
        Quality::Best => 1024,
    };
    let (size, samples) =
        (arguments.size.unwrap_or((width, height)).into(), arguments.samples.unwrap_or(usual_samples));
    let shot = Shot { view: player.viewpoint(), size, samples, denoises: !arguments.no_denoise };
    let trace = || compilation.tracings[index].render(&shot, &Bar::for_one("Tracing"));
    let light = commands::threads(build, ThreadPoolBuilder::build)?.install(trace);
    let light = light.map_err(|problem| Failure::Message(format!("{}; {}", problem.message, problem.help)))?;
    write_atomically(&path, &encoded(light, size, stage, &path)).map_err(unwritable)?;
    let ([width, height], seconds) = (size, started.elapsed().as_secs_f32());
    let paths = report::count(samples as usize, "path");
    report::status("Rendered", &format!("{} ({width}×{height}, {paths} a pixel) in {seconds:.2} s", path.display()));
    Ok(())
}
