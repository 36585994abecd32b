//! Tests of the two binaries, through their command lines. One binary, so that it links once.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod abroad;
mod all_samples;
mod animation;
mod bloss1;
#[cfg(target_os = "linux")]
mod browser;
mod building;
mod caching;
mod commands;
mod debug_views;
#[cfg(target_os = "linux")]
mod display;
mod docs;
mod edited_saves;
#[cfg(target_os = "linux")]
mod editor;
#[cfg(target_os = "linux")]
mod endurance;
mod export;
#[cfg(target_os = "linux")]
mod faults;
mod folders;
mod formatting;
mod fuzzing;
mod gallery;
mod gameplay;
mod games;
mod gltf_extensions;
mod gltf_file;
mod hierarchy;
mod illumination;
mod import_rules;
mod lamps;
mod language_server;
mod library;
mod lighting;
mod lsp_client;
mod materials;
mod particles;
mod physics;
mod pitfalls;
mod post_passes;
mod project;
mod projects;
#[cfg(target_os = "linux")]
mod recovery;
#[cfg(target_os = "linux")]
mod reloading;
#[cfg(target_os = "linux")]
mod remote_cache;
mod replays;
mod reports;
mod sample;
mod scenery;
mod shading;
mod shadows;
mod snapshots;
mod sound;
mod sprites;
mod stored;
mod terrain;
mod text;
mod timings;
#[cfg(target_os = "linux")]
mod tolerance;
mod tracing;
mod unpacking;
mod user_shaders;
mod views;
mod water;
#[cfg(target_os = "linux")]
mod window;
