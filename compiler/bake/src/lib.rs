//! Imports the assets that checked scenes name, bakes them, and packs the bundle.
//!
//! Baking is pure: a step's output depends only on its cache key. So that every CPU gives the
//! same bytes, the code here takes transcendental functions from `libm` and never fuses or
//! approximates arithmetic.

mod atlas;
mod blob;
mod cache;
mod clips;
mod collision;
mod compile;
mod files;
mod font;
mod generated;
mod held;
mod ibl;
mod illumination;
mod import;
mod inputs;
mod jobs;
mod line_fit;
mod mesh;
mod model;
mod model_names;
mod navmesh;
mod octahedron;
mod outline;
mod pack;
mod picture;
mod plan;
mod progress;
mod project;
mod rest_pose;
mod runner;
mod script;
mod shader;
mod sound;
mod spelling;
mod stack;
mod stamps;
mod terrain;
mod texture;
mod trace;
mod view;
mod walk;

pub use cache::{CacheFolder, CacheSize, PASSED, RemoteCache, USUAL_CACHE_LIMIT};
pub use compile::{Compilation, Goal, Light, Options, Quality, compile};
pub use files::{Fingerprints, LFS_POINTER, PROJECT_FILE, Unsaved, canonical, fingerprint, is_visible, project_root};
pub use mesh::unpacked::Vertices;
pub use model_names::ModelNames;
pub use outline::{MeshOutline, NodeOutline, Outline, short_hash};
pub use pack::Unwritten;
pub use picture::{Shot, Tracing};
pub use progress::Progress;
pub use project::{Layout, Profile, has_match_beside, nearest_project, own_components};
pub use runner::{BakedAsset, Tally};
pub use stamps::Stamps;
pub use texture::srgb;
pub use walk::files_under;
