//! The command line.

use crate::cache::{CacheAction, CacheOptions, CachePlace};
use bloss_bake::Options;
use bloss_player::{PlayOptions, TimingsOption};
use bloss_scene::Preset;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use std::path::PathBuf;

/// Compiles declarative 3D scenes into bundles, and plays them.
#[derive(Parser)]
#[command(name = "bloss", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a project that builds, plays and has a test
    New {
        /// The folder to make it in; no file that is there already is changed
        #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
        folder: PathBuf,
    },
    /// Report every mistake in scenes and their assets
    Check {
        #[command(flatten)]
        compile: Compile,
        /// Check only what needs no asset file
        #[arg(long)]
        syntax_only: bool,
    },
    /// Bake scenes into a bundle
    Build {
        #[command(flatten)]
        compile: Compile,
        /// The bundle to write [default: the project's]
        #[arg(short, long, value_name = "OUT.bpak")]
        output: Option<PathBuf>,
        /// Also list every file that the bundle is made from, as a rule for Make or Ninja
        #[arg(long, value_name = "FILE")]
        depfile: Option<PathBuf>,
        /// Say why each asset that is baked could not come from the cache
        #[arg(long)]
        explain: bool,
        /// Bake only the i-th of n equal parts of the assets, into the cache, and write no bundle
        #[arg(long, value_name = "i/n", value_parser = parse_shard, conflicts_with_all = ["no_cache", "depfile"])]
        shard: Option<(u32, u32)>,
    },
    /// Show where the cache of baked assets is and how large, or clean it
    Cache {
        #[command(subcommand)]
        action: Option<CacheAction>,
        #[command(flatten)]
        place: CachePlace,
    },
    /// Build scenes and play them, and show each change that is saved
    Run {
        #[command(flatten)]
        compile: Compile,
        #[command(flatten, next_help_heading = "Playing")]
        play: Box<PlayOptions>,
        /// Keep playing the scenes as they were at the start
        #[arg(long)]
        no_watch: bool,
        /// Play with the stage, input, seed and length of this test; the one without a name is `default`
        #[arg(long, value_name = "NAME", conflicts_with_all = ["replay", "load"])]
        test: Option<String>,
    },
    /// Path-trace a picture of a scene on the CPU, to compare the player's with
    Render(crate::render::Arguments),
    /// Edit scenes in a window, with each change made to their text
    #[command(mut_arg("deny_warnings", |flag| flag.hide(true)))]
    Edit(Build),
    /// Write one program that plays the game: the player, with the bundle appended
    #[command(mut_arg("inputs", |inputs| inputs.help("Scenes, configs, bare models, a project's folder, or one bundle or exported game [default: the project]")))]
    Export {
        #[command(flatten)]
        compile: Compile,
        /// The program to write [default: the name of the project's bundle, without .bpak]
        #[arg(short, long, value_name = "GAME")]
        output: Option<PathBuf>,
        /// The bloss-player of another platform, or your own program [default: the one beside bloss]
        #[arg(long, value_name = "FILE")]
        player: Option<PathBuf>,
    },
    /// Write the type definitions of scripts, for Luau's checker and for editors
    Types {
        /// The file to write, such as bloss.d.luau [default: standard output]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Lay scene files out in the standard way
    Fmt(Format),
    /// Compare scenes and models with their snapshots, and run the tests that they declare
    Test(Test),
    /// Join the reports of several `bloss test --shard` runs into one
    MergeReports {
        /// Folders that `--report` wrote, or a folder that holds them
        #[arg(required = true, value_name = "REPORT")]
        reports: Vec<PathBuf>,
        /// The folder for the joined report
        #[arg(short, long, value_name = "DIR", visible_alias = "report")]
        output: PathBuf,
        /// Also write JUnit XML here
        #[arg(long, value_name = "FILE")]
        junit: Option<PathBuf>,
    },
    /// Compare two bundles by entities, assets and bytes
    Diff {
        /// [default: the project's bundle, as it was last built]
        #[arg(value_name = "A.bpak")]
        old: Option<PathBuf>,
        /// [default: a fresh build of the project]
        #[arg(value_name = "B.bpak")]
        new: Option<PathBuf>,
        #[command(flatten)]
        profile: ProfileName,
    },
    /// Write a bundle's textures, environments, meshes and sounds as PNG, HDR, glTF and WAV files
    Extract {
        /// The .bpak file [default: the project's]
        bundle: Option<PathBuf>,
        /// The folder to write into [default: NAME-extracted, beside the bundle]
        #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
        output: Option<PathBuf>,
        #[command(flatten)]
        profile: ProfileName,
    },
    /// Show what a bundle holds, and where its bytes go
    Inspect {
        /// The .bpak file, or a model [default: the project's]
        bundle: Option<PathBuf>,
        /// Print JSON, with every entity's values
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        profile: ProfileName,
    },
    /// Serve an editor, through the Language Server Protocol on stdin and stdout
    Lsp {
        /// Accepted because some editors pass it; there is no other transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a script that lets a shell complete these commands
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Format {
    /// Scenes, configs or folders of them, or - for stdin [default: the project]
    #[arg(value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    /// Change nothing, show what would change, and fail if anything would
    #[arg(long)]
    pub check: bool,
    /// Also give every argument its name, and write Bloss1's older forms as today's
    #[arg(long)]
    pub named: bool,
}

#[derive(Args, Clone, Default)]
pub struct ProfileName {
    /// One of the project's profiles [default: its default_profile]
    #[arg(long, value_name = "NAME", value_hint = ValueHint::Other)]
    pub profile: Option<String>,
}

#[derive(Args, Clone, Default)]
pub struct Compile {
    #[command(flatten)]
    pub build: Build,
    /// How to print diagnostics; json gives one line each on stdout
    #[arg(long, value_enum, default_value_t = MessageFormat::Human)]
    pub message_format: MessageFormat,
}

#[derive(Args)]
#[command(mut_arg("inputs", |inputs| inputs.help("Scenes (.bloss), bare models (.gltf, .glb, .fbx, .obj), folders of them, or configs (.bcfg) [default: the project]")))]
pub struct Test {
    /// Make baselines of the snapshots that differ or are new
    #[arg(short, long)]
    pub update: bool,
    /// Make baselines of the snapshots in a report, and run nothing
    #[arg(long, value_name = "REPORT", conflicts_with_all = ["update", "prune", "report", "junit"])]
    pub accept: Vec<PathBuf>,
    /// Run tests even if nothing has changed since they passed; with --accept, take snapshots of
    /// other inputs too
    #[arg(long)]
    pub force: bool,
    /// Delete baselines that no test uses
    #[arg(long)]
    pub prune: bool,
    /// Run only tests whose name holds this text, or matches this pattern
    #[arg(short, long, value_name = "TEXT")]
    pub filter: Vec<String>,
    /// Run only the i-th of n equal parts
    #[arg(long, value_name = "i/n", value_parser = parse_shard)]
    pub shard: Option<(u32, u32)>,
    /// Print the tests' names, and run nothing
    #[arg(long, conflicts_with_all = ["update", "accept", "force", "prune", "report", "junit"])]
    pub list: bool,
    /// Where baselines are kept [default: snapshots/ beside each file]
    #[arg(long, value_name = "DIR")]
    pub snapshots: Option<PathBuf>,
    /// Write HTML, JUnit and Markdown reports here [default: bloss-report/, if a test fails]
    #[arg(long, value_name = "DIR")]
    pub report: Option<PathBuf>,
    /// Write JUnit XML here
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    #[command(flatten)]
    pub build: Build,
}

#[derive(Args, Clone, Default)]
pub struct Build {
    /// Scenes (.bloss), configs (.bcfg), bare models (.gltf, .glb, .fbx, .obj) or a project's folder
    /// [default: the project]
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub profile: ProfileName,
    /// Where paths are looked up after the scene's folder [default: the nearest folder with a
    /// bloss.ron, else the working directory]
    #[arg(long, value_name = "DIR", value_parser = existing_folder)]
    pub root: Option<PathBuf>,
    /// Start every stage from this built-in config
    #[arg(long, value_name = "NAME", value_parser = preset_names())]
    preset: Option<Preset>,
    /// How much time to spend on textures, skies, LODs and traced light [default: the profile's, else normal]
    #[arg(long, value_enum)]
    quality: Option<Quality>,
    #[command(flatten)]
    pub cache: CacheOptions,
    /// How many threads to bake on [default: all cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// Fail on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
    #[command(flatten)]
    pub timings: TimingsOption,
}

#[derive(Clone, Copy, ValueEnum)]
enum Quality {
    Draft,
    Normal,
    Best,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum MessageFormat {
    #[default]
    Human,
    Json,
}

fn preset_names() -> impl TypedValueParser<Value = Preset> {
    let names = PossibleValuesParser::new(Preset::ALL.iter().map(|preset| preset.word()));
    names.try_map(|name| Preset::from_word(&name).ok_or("there is no such preset"))
}

fn existing_folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}

fn parse_shard(text: &str) -> Result<(u32, u32), &'static str> {
    let numbers = text.split_once('/').and_then(|(shard, shards)| shard.parse().ok().zip(shards.parse().ok()));
    numbers.filter(|&(shard, shards)| (1..=shards).contains(&shard)).ok_or("write it as in 2/4, counting from 1")
}

impl Build {
    /// An option that is given and that decides what a bundle holds.
    pub fn baking_option(&self) -> Option<&'static str> {
        let options = [
            ("--profile", self.profile.profile.is_some()),
            ("--root", self.root.is_some()),
            ("--preset", self.preset.is_some()),
            ("--quality", self.quality.is_some()),
        ];
        options.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
    }

    pub fn options(&self) -> Options {
        Options {
            root: self.root.clone(),
            preset: self.preset,
            profile: self.profile.profile.clone(),
            quality: self.quality.map(|quality| match quality {
                Quality::Draft => bloss_bake::Quality::Draft,
                Quality::Normal => bloss_bake::Quality::Normal,
                Quality::Best => bloss_bake::Quality::Best,
            }),
            ..self.cache.options()
        }
    }
}
