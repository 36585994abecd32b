//! Plays bloss bundles, in a window or headless.
//!
//! [`Player`] steps a bundle and takes its pictures, [`Mixdown`] renders its sound, and [`Replay`]
//! holds input for it. [`play()`] is the `bloss-player` command. A [`Game`] adds a program's own systems
//! and components to either; [`ecs`] has what they are written with.
//!
//! Only what these pages show is stable. The other `bloss-*` crates are internal, even where a type comes from one.

#![warn(clippy::print_stdout, clippy::print_stderr)]

mod audio;
mod command;
mod console;
mod error;
mod output;
mod play;
mod player;
mod replay;
mod saves;
mod stored;
mod tape;
mod timings;
mod trace;
mod window;

pub use audio::Mixdown;
pub use bloss_bundle::components::Shading;
pub use bloss_bundle::configs::RenderPath;
pub use bloss_bundle::switches::{DebugView, Effect, Switches};
pub use bloss_bundle::{Bundle, BundleError};
pub use bloss_render::{FrameStats, Picture, RenderError};
pub use bloss_sim::{
    AnimationState, Datum, Ending, EntityState, Failure, Game, Input, Place, SaveError, Site, SoundCommand, State,
    Step, Viewpoint,
};
#[doc(hidden)]
pub use command::quiet_graphics_drivers;
pub use command::{PlayOptions, main, main_with};
pub use error::Error;
#[doc(hidden)]
pub use play::{Host, play_hosted};
pub use play::{play, play_with};
pub use player::{Player, Setup};
pub use replay::{Divergence, Replay};
#[doc(hidden)]
pub use timings::TimingsOption;
#[doc(hidden)]
pub use window::{Reload, Reloading};

/// What the compiler and the editor share with the player. None of it is a promise.
#[doc(hidden)]
pub mod parts {
    pub use crate::audio::Speakers;
    pub use crate::command::{parse_size, path_ending_in};
    pub use crate::console::print;
    pub use crate::stored::{check_ron_version, check_version, is_device_name, read_file, ron_options};
    pub use crate::window::clock::Clock;
    pub use crate::window::controls::{Controls, key_name, mouse_button_name, notches};
    pub use crate::window::event_loop;
    pub use crate::window::gamepads::Gamepads;
    pub use crate::window::pointer::Pointer;
    pub use crate::window::screen::Screen;
}

/// What a program's systems borrow, and how it declares components of its own.
pub mod ecs {
    pub use bloss_bundle::{choice, declare};
    pub use bloss_sim::{Clock, Commands, Data, Event, Events, Inputs, Name, Pose};
    pub use {glam, shipyard};

    /// The built-in components that a system can borrow as [`Data`], and the types of their fields.
    /// Later versions add fields and variants.
    pub mod components {
        pub use bloss_bundle::components::{
            Align, Anchor, Button, Camera, CameraController, Character, Collider, ColliderKind, Deed, FirstPerson,
            Hidden, Hitpoints, Lifetime, Menu, OrbitCamera, Panel, PhysicsObject, Projectile, Projection, Seek, Tags,
            Text, ThirdPerson, Timer, Wander, Water,
        };
        pub use bloss_bundle::schema::{AssetPath, EntityName};
    }
}
