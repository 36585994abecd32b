use crate::{Divergence, Failure, SaveError};
use bloss_bundle::BundleError;
use bloss_render::RenderError;
use std::path::PathBuf;

/// Why playing failed. Each message names the cause and the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot open {0}: {1}")]
    Bundle(PathBuf, BundleError),
    #[error("the bundle has no stage named `{0}`; its stages are: {1}")]
    UnknownStage(String, String),
    #[error("cannot use the replay {0}: {1}")]
    Replay(PathBuf, String),
    #[error("the replay {0} does not match this run: {1}")]
    Diverged(PathBuf, Divergence),
    #[error("the bundle does not fit this program: {0}")]
    UnfitBundle(String),
    #[error(transparent)]
    Failed(Box<Failure>),
    #[error("cannot load the save: {0}")]
    Load(#[from] SaveError),
    #[error("cannot load the save {0}: {1}")]
    SaveFile(PathBuf, String),
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error("there is no display to open a window on; add `--headless --screenshot out.png` to save a picture instead")]
    NoDisplay,
    #[error("cannot open a window: {0}; add `--headless --screenshot out.png` to save a picture instead")]
    Window(String),
    #[error("cannot write {0}: {1}; choose another path")]
    Write(PathBuf, std::io::Error),
    #[error("cannot write the output: {0}")]
    Output(std::io::Error),
}
