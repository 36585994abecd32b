//! All that the compiler and the player share: component declarations and the bundle format.

pub mod assets;
mod atomic;
mod bounds;
mod bundle;
pub mod components;
pub mod configs;
pub mod container;
mod error;
pub mod input;
pub mod mesh;
pub mod orientation;
pub mod schema;
pub mod stage;
pub mod texture;
mod validate;

pub use atomic::{check_writable, write_atomically};
pub use bounds::Bounds;
pub use bundle::{Bundle, BundleWriter};
pub use error::BundleError;
