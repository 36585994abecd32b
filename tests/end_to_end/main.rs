//! Tests of the two binaries, through their command lines. One binary, so that it links once.

mod animation;
mod bloss1;
mod browser;
mod building;
mod commands;
mod docs;
mod folders;
mod gltf_extensions;
mod gltf_file;
mod import_rules;
mod library;
mod lighting;
mod materials;
mod particles;
mod physics;
mod pitfalls;
mod post_passes;
mod project;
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
