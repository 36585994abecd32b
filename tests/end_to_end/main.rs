//! Tests of the two binaries, through their command lines. One binary, so that it links once.

mod building;
mod commands;
mod docs;
mod library;
mod lighting;
mod materials;
mod physics;
mod project;
mod sample;
mod shadows;
mod stored;
mod views;
#[cfg(target_os = "linux")]
mod window;
