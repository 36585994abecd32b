//! The `bloss-player` command, whose options `bloss run` shares.

use crate::{
    DebugView, Effect, Error, Game, Host, RenderPath, TimingsOption, console, output, play_hosted, saves, window,
};
use bloss_bundle::texture::MAX_TEXTURE_SIDE;
use bloss_bundle::{Bundle, exported};
use clap::Parser;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;
use tracing::info_span;

/// Plays a bundle made by `bloss build`.
#[derive(Parser)]
#[command(name = "bloss-player", version, after_help = window::CONTROLS)]
struct Command {
    /// The .bpak file
    bundle: PathBuf,
    #[command(flatten)]
    options: PlayOptions,
    #[command(flatten)]
    timings: TimingsOption,
}

/// Plays the game that this file holds.
#[derive(Parser)]
#[command(name = "bloss-player", version)]
struct ExportedCommand {
    #[command(flatten)]
    options: PlayOptions,
    #[command(flatten)]
    timings: TimingsOption,
}

/// The options of `bloss-player`, for [`play`](crate::play()). Start from the default, and set fields.
#[derive(Clone, Debug, Default, clap::Args)]
#[non_exhaustive]
pub struct PlayOptions {
    /// Open no window
    #[arg(long)]
    pub headless: bool,
    /// Stop after this many ticks [default: the replay's length, else 0 when headless, else when the
    /// window closes]
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// The size of the window or picture [default: the scene's window size]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<(u32, u32)>,
    /// Start at this stage, not the first
    #[arg(long, value_name = "NAME")]
    pub stage: Option<String>,
    /// Go on from this save, at its tick
    #[arg(long, value_name = "F.bsav", conflicts_with_all = ["stage", "seed"])]
    pub load: Option<PathBuf>,
    /// Save the whole game at the last tick
    #[arg(long, value_name = "F.bsav", value_parser = |text: &str| path_ending_in(text, &[saves::EXTENSION]))]
    pub save: Option<PathBuf>,
    /// Keep the saves of scripts here [default: among the user's data; in memory when headless, recording
    /// or replaying]
    #[arg(long, value_name = "FOLDER")]
    pub saves: Option<PathBuf>,
    /// What particles and scripts draw their random numbers from [default: the replay's, else 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Save the input and the state hash of every tick
    #[arg(long, value_name = "F.ron", value_parser = |text: &str| path_ending_in(text, &["ron"]))]
    pub record: Option<PathBuf>,
    /// Take the input from this file, and fail if the run strays from its hashes
    #[arg(long, value_name = "F.ron")]
    pub replay: Option<PathBuf>,
    /// Save a picture of the last tick
    #[arg(long, value_name = "F.png", value_parser = |text: &str| path_ending_in(text, &["png"]))]
    pub screenshot: Option<PathBuf>,
    /// Save the sound of every tick, as 48 kHz stereo
    #[arg(long, value_name = "F.wav", value_parser = |text: &str| path_ending_in(text, &["wav"]))]
    pub audio_out: Option<PathBuf>,
    /// Save the state at the last tick
    #[arg(long, value_name = "F.json|F.ron", value_parser = |text: &str| path_ending_in(text, &["json", "ron"]))]
    pub dump_state: Option<PathBuf>,
    /// Print these parts of the state whenever they change, such as hero.position or game.coins
    #[arg(long, value_name = "PATH,…", value_delimiter = ',')]
    pub trace: Vec<String>,
    /// Print times, draw calls and triangles at the end
    #[arg(long)]
    pub stats: bool,
    /// Draw a frame after every tick, as a window would, for --stats and --timings to measure
    #[arg(long, requires = "headless")]
    pub draw: bool,
    /// Show these debug views
    #[arg(long, value_name = "VIEW,…", value_delimiter = ',', value_parser = choice_parser(DebugView::ALL, DebugView::word))]
    pub debug: Vec<DebugView>,
    /// Switch these parts of the picture off
    #[arg(long, value_name = "EFFECT,…", value_delimiter = ',', value_parser = choice_parser(Effect::ALL, Effect::word))]
    pub without: Vec<Effect>,
    /// Draw on this path [default: the scene's]
    #[arg(long, value_parser = choice_parser(RenderPath::ALL, RenderPath::word))]
    pub path: Option<RenderPath>,
}

fn choice_parser<T: Copy + Send + Sync>(
    all: &'static [T],
    word: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let named = move |given: String| all.iter().copied().find(|&each| word(each) == given).ok_or("it is not a choice");
    PossibleValuesParser::new(all.iter().copied().map(word)).try_map(named)
}

pub fn parse_size(text: &str) -> Result<(u32, u32), String> {
    let side = |side: &str| side.parse().ok().filter(|side| (1..=MAX_TEXTURE_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or_else(|| format!("write it as in 1280x720, with each side from 1 to {MAX_TEXTURE_SIDE}"))
}

pub fn path_ending_in(text: &str, extensions: &[&str]) -> Result<PathBuf, String> {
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

/// Runs `bloss-player` with the process's arguments. After `bloss export`, it plays its own bundle.
pub fn main() -> ExitCode {
    main_with(Game::new())
}

/// [`main`], with a program's own systems and components.
pub fn main_with(game: Game) -> ExitCode {
    // `bloss export` knows a player by these bytes, so the linker must keep them.
    std::hint::black_box(exported::MARK);
    let (path, ExportedCommand { options, timings }) =
        match std::env::current_exe().ok().filter(|own| exported::is_game(own)) {
            Some(path) => (path, ExportedCommand::parse()),
            None => plain_command(),
        };
    let played = timings.start().and_then(|timings| {
        let bundle =
            info_span!("open the bundle").in_scope(|| Bundle::open(&path)).map_err(|error| Error::Bundle(path, error));
        let host = Host { owns_process: true, ..Host::default() };
        bundle.and_then(|bundle| play_hosted(bundle, game, &options, host)).and(timings.save())
    });
    match played {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::tell(&format!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn plain_command() -> (PathBuf, ExportedCommand) {
    let Command { bundle, options, timings } = Command::try_parse().unwrap_or_else(|mut error| {
        if error.kind() == ErrorKind::MissingRequiredArgument {
            let tip = "if this is an exported game, it is cut short or stripped, or you may not read it; copy it again";
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        }
        error.exit()
    });
    (bundle, ExportedCommand { options, timings })
}
