//! All that the compiler and the player share: component declarations and the bundle format.

pub mod assets;
mod atomic;
mod bounds;
mod bundle;
pub mod cbor;
pub mod clip;
pub mod components;
pub mod configs;
pub mod container;
pub mod culling;
pub mod deformation;
pub mod drawn;
mod error;
pub mod exported;
pub mod font;
pub mod hierarchy;
pub mod illumination;
pub mod input;
pub mod light;
pub mod material;
pub mod mesh;
pub mod needs;
pub mod orientation;
mod panics;
pub mod rig;
pub mod schema;
pub mod script;
pub mod shader;
pub mod sheet;
pub mod sound;
pub mod srgb;
pub mod stage;
pub mod surface;
pub mod switches;
pub mod terrain;
pub mod texture;
mod validate;
pub mod volume;

pub use atomic::{
    check_writable, copy_atomically, copy_program_atomically, fill_atomically, rewrite_atomically, write_atomically,
};
pub use bounds::Bounds;
pub use bundle::{Bundle, BundleWriter, SharedBytes};
pub use error::BundleError;
pub use panics::catch_quietly;
