//! The simulation: a function of a bundle, a seed and inputs, at a fixed step.
//!
//! It has no GPU, window or clock. Its systems run one after another, over entities in file order.

mod colliders;
mod components;
mod controller;
mod hull;
mod input;
mod physics;
mod simulation;
mod spawn;
mod state;
mod visible;

pub use input::Input;
pub use simulation::Simulation;
pub use state::{EntityState, State};
pub use visible::{Viewpoint, VisibleLight, VisibleModel};
