use crate::{Divergence, Failure, SaveError};
use bloss_bundle::BundleError;
use bloss_render::RenderError;
use std::path::PathBuf;

/// Why playing failed. Each message names the cause and the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bundle at this path cannot be opened.
    #[error("cannot open {0}: {1}")]
    Bundle(PathBuf, BundleError),
    /// The name that was asked for, and the bundle's stages as a list for people.
    #[error("the bundle has no stage named `{0}`; its stages are: {1}")]
    UnknownStage(String, String),
    /// The replay at this path cannot be read, or is for another run.
    #[error("cannot use the replay {0}: {1}")]
    Replay(PathBuf, String),
    /// The run strayed from the hashes of the replay at this path.
    #[error("the replay {0} does not match this run: {1}")]
    Diverged(PathBuf, Divergence),
    /// The bundle lacks a component or a stage that the [`Game`](crate::Game) names.
    #[error("the bundle does not fit this program: {0}")]
    UnfitBundle(String),
    /// A script or a system failed.
    #[error(transparent)]
    Failed(Box<Failure>),
    /// The bytes given to [`Player::load`](crate::Player::load) cannot be loaded.
    #[error("cannot load the save: {0}")]
    Load(#[from] SaveError),
    /// The save at this path cannot be read or loaded.
    #[error("cannot load the save {0}: {1}")]
    SaveFile(PathBuf, String),
    /// A picture cannot be drawn.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// There is no desktop, as on a server.
    #[error("there is no display to open a window on; add `--headless --screenshot out.png` to save a picture instead")]
    NoDisplay,
    /// The window system failed.
    #[error("cannot open a window: {0}; add `--headless --screenshot out.png` to save a picture instead")]
    Window(String),
    /// The file at this path cannot be written.
    #[error("cannot write {0}: {1}; choose another path")]
    Write(PathBuf, std::io::Error),
    /// Standard output cannot be written. A closed pipe is no error.
    #[error("cannot write the output: {0}")]
    Output(std::io::Error),
}
