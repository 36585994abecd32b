//! The simulation: a function of a bundle, a seed and inputs, at a fixed step.
//!
//! It has no GPU, window or clock. Its systems run one after another, over entities in file order.

mod backstop;
mod bodies;
mod camera;
mod clock;
mod colliders;
mod components;
mod contacts;
mod controller;
mod hierarchy;
mod hull;
mod input;
mod keyed;
mod lights;
mod machine;
mod outlines;
mod parameters;
mod particles;
mod parts;
mod physics;
mod reload;
mod simulation;
mod sounds;
mod spawn;
mod state;
mod sweeps;
mod visible;

pub use camera::Viewpoint;
pub use input::Input;
pub use outlines::ColliderState;
pub use particles::VisibleParticle;
pub use simulation::Simulation;
pub use sounds::{SoundCommand, Voice};
pub use state::{AnimationState, EntityState, State};
pub use visible::VisibleModel;
