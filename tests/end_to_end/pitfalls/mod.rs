//! Faults that other pipelines and renderers have had, each with a small input and its right result.

mod files;
mod lighting;
mod limits;
mod meshes;
mod player;
mod textures;
