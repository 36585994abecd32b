//! The `bloss-player` command, whose options `bloss run` shares.

use crate::output::{self, Stats};
use crate::{Error, Player, window};
use bloss_bundle::Bundle;
use bloss_bundle::configs::Window;
use bloss_bundle::texture::MAX_TEXTURE_SIDE;
use bloss_render::RenderError;
use bloss_sim::Input;
use clap::Parser;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

/// Plays a bundle made by `bloss build`.
#[derive(Parser)]
#[command(name = "bloss-player", version, after_help = window::CONTROLS)]
struct Command {
    /// The .bpak file
    bundle: PathBuf,
    #[command(flatten)]
    options: PlayOptions,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[non_exhaustive]
pub struct PlayOptions {
    /// Open no window
    #[arg(long)]
    pub headless: bool,
    /// Stop after this many ticks [default: 0 when headless, else when the window closes]
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// The size of the window or picture [default: the scene's window size]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<(u32, u32)>,
    /// Start at this stage, not the first
    #[arg(long, value_name = "NAME")]
    pub stage: Option<String>,
    /// Recorded in the state dump; no system draws random numbers, so it changes nothing else
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Save a picture of the last tick
    #[arg(long, value_name = "F.png", value_parser = |text: &str| path_ending_in(text, &["png"]))]
    pub screenshot: Option<PathBuf>,
    /// Save the state at the last tick
    #[arg(long, value_name = "F.json|F.ron", value_parser = |text: &str| path_ending_in(text, &["json", "ron"]))]
    pub dump_state: Option<PathBuf>,
    /// Print times, draw calls and triangles at the end
    #[arg(long)]
    pub stats: bool,
}

fn parse_size(text: &str) -> Result<(u32, u32), String> {
    let side = |side: &str| side.parse().ok().filter(|side| (1..=MAX_TEXTURE_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or_else(|| format!("write it as in 1280x720, with each side from 1 to {MAX_TEXTURE_SIDE}"))
}

fn path_ending_in(text: &str, extensions: &[&str]) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let is_known = extensions.iter().any(|extension| output::has_extension(&path, extension));
    if is_known { Ok(path) } else { Err(format!("the name must end in .{}", extensions.join(" or ."))) }
}

/// Stops Mesa from printing errors about Wayland where there is no desktop, as in CI.
///
/// # Safety
/// It sets an environment variable, so no other thread may be running.
pub unsafe fn quiet_graphics_drivers() {
    let is_unset = |name| std::env::var_os(name).is_none();
    if cfg!(target_os = "linux") && ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].into_iter().all(is_unset)
    {
        // SAFETY: the caller promises that no other thread can read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// Runs `bloss-player` with the process's arguments.
pub fn main() -> ExitCode {
    let Command { bundle: path, options } = Command::parse();
    match Bundle::open(&path).map_err(|error| Error::Bundle(path, error)).and_then(|bundle| play(bundle, &options)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Plays a bundle to its end, then writes what the options ask for.
pub fn play(bundle: Bundle, options: &PlayOptions) -> Result<(), Error> {
    let started = Instant::now();
    let mut player = match &options.stage {
        Some(stage) => Player::with_stage(bundle, stage, options.seed)?,
        None => Player::new(bundle, options.seed),
    };
    let mut stats = Stats { loading: started.elapsed(), ..Stats::default() };
    let config: Window = player.stage().config();
    let mut size = options.size.unwrap_or((config.width, config.height));

    if options.headless {
        let started = Instant::now();
        (0..options.ticks.unwrap_or(0)).for_each(|_| player.step(&Input::default()));
        stats.simulating = started.elapsed();
    } else {
        size = window::run(&mut player, &config, size, options.ticks, &mut stats)?;
    }
    if let Some(path) = &options.dump_state {
        output::write_state(path, &player.state())?;
    }
    if let Some(path) = &options.screenshot {
        output::write_png(path, &player.capture(size.0, size.1)?.0)?;
    }
    if options.stats {
        if options.headless {
            measure_frame(&mut player, size, &mut stats)?;
        }
        output::print_stats(&player, size, &stats);
    }
    Ok(())
}

/// Times a frame after the first, which also compiles shaders. Without a driver there is none.
fn measure_frame(player: &mut Player, (width, height): (u32, u32), stats: &mut Stats) -> Result<(), Error> {
    match player.capture(width, height) {
        Err(Error::Render(RenderError::NoDriver)) => return Ok(()),
        first => first?,
    };
    let started = Instant::now();
    stats.last_frame = player.capture(width, height)?.1;
    (stats.frames, stats.drawing) = (1, started.elapsed());
    Ok(())
}
