//! Tests of the two binaries, through their command lines. One binary, so that it links once.

mod animation;
mod bloss1;
mod browser;
mod building;
mod commands;
#[cfg(target_os = "linux")]
mod display;
mod docs;
mod editor;
mod folders;
mod formatting;
mod gltf_extensions;
mod gltf_file;
mod hierarchy;
mod import_rules;
mod language_server;
mod library;
mod lighting;
mod materials;
mod particles;
mod physics;
mod pitfalls;
mod post_passes;
mod project;
mod projects;
#[cfg(target_os = "linux")]
mod reloading;
mod replays;
mod reports;
mod sample;
mod shadows;
mod snapshots;
mod sound;
mod stored;
mod text;
#[cfg(target_os = "linux")]
mod tolerance;
mod unpacking;
mod views;
#[cfg(target_os = "linux")]
mod window;
