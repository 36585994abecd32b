//! Plays bloss bundles, in a window or headless.
//!
//! [`Player`] steps a bundle and takes its pictures, [`Mixdown`] renders its sound, and [`Replay`]
//! holds input for it. [`play`] is the `bloss-player` command.

mod audio;
mod command;
mod error;
mod output;
mod player;
mod replay;
mod tape;
mod window;

pub use audio::Mixdown;
pub use bloss_bundle::components::Shading;
pub use bloss_bundle::configs::RenderPath;
pub use bloss_bundle::switches::{DebugView, Effect, Switches};
pub use bloss_bundle::{Bundle, BundleError};
pub use bloss_render::{FrameStats, Picture, RenderError};
pub use bloss_sim::{AnimationState, EntityState, Input, SoundCommand, State, Viewpoint};
#[doc(hidden)]
pub use command::play_reloading;
pub use command::{PlayOptions, main, play, quiet_graphics_drivers};
pub use error::Error;
pub use player::Player;
pub use replay::{Divergence, Replay};
#[doc(hidden)]
pub use window::Reload;
