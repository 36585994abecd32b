//! Plays bloss bundles, in a window or headless.
//!
//! [`Player`] steps a bundle and takes its pictures. [`play`] is the `bloss-player` command.

mod command;
mod error;
mod output;
mod player;
mod window;

pub use bloss_bundle::{Bundle, BundleError};
pub use bloss_render::{FrameStats, Picture, RenderError};
pub use bloss_sim::{EntityState, Input, State};
pub use command::{PlayOptions, main, play, quiet_graphics_drivers};
pub use error::Error;
pub use player::Player;
