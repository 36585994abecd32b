//! The command line.

use bloss_bake::Options;
use bloss_player::PlayOptions;
use clap::{Args, Parser, Subcommand, ValueEnum};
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
        /// The bundle to write
        #[arg(short, long, value_name = "OUT.bpak")]
        output: PathBuf,
    },
    /// Build scenes and play them
    Run {
        #[command(flatten)]
        compile: Compile,
        #[command(flatten, next_help_heading = "Playing")]
        play: PlayOptions,
    },
    /// Show what a bundle holds, and where its bytes go
    Inspect {
        /// The .bpak file
        bundle: PathBuf,
        /// Print JSON, with every entity's values
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
pub struct Compile {
    /// Scenes (.bloss), configs (.bcfg) or bare models (.gltf, .glb)
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Where paths are looked up after the scene's folder [default: the nearest folder with a
    /// bloss.ron, else the working directory]
    #[arg(long, value_name = "DIR", value_parser = existing_folder)]
    root: Option<PathBuf>,
    /// How much time to spend on textures, skies and LODs
    #[arg(long, value_enum, default_value_t = Quality::Normal)]
    quality: Quality,
    /// Where baked assets are kept [default: $BLOSS_CACHE_DIR, else bloss/bake in your cache folder]
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// Bake everything afresh, and keep nothing
    #[arg(long, conflicts_with = "cache_dir")]
    no_cache: bool,
    /// How many threads to bake on [default: all cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// How to print diagnostics; json gives one line each on stdout
    #[arg(long, value_enum, default_value_t = MessageFormat::Human)]
    pub message_format: MessageFormat,
    /// Fail on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Quality {
    Draft,
    Normal,
    Best,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum MessageFormat {
    Human,
    Json,
}

fn existing_folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}

impl Compile {
    pub fn options(&self) -> Options {
        let from_environment =
            || std::env::var_os("BLOSS_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let usual = || Some(dirs::cache_dir()?.join("bloss").join("bake"));
        Options {
            root: self.root.clone(),
            quality: match self.quality {
                Quality::Draft => bloss_bake::Quality::Draft,
                Quality::Normal => bloss_bake::Quality::Normal,
                Quality::Best => bloss_bake::Quality::Best,
            },
            cache_dir: self.cache_dir.clone().or_else(from_environment).or_else(usual).filter(|_| !self.no_cache),
        }
    }
}
