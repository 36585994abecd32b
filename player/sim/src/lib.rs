//! The simulation: a function of a bundle, a seed and inputs, at a fixed step.
//!
//! It has no GPU, window or clock. Its systems run one after another, in the order that `tick.rs` gives.

mod access;
mod behaviours;
mod camera;
mod clock;
mod components;
mod content;
mod datum;
mod entities;
mod events;
mod extension;
mod failure;
mod hierarchy;
mod input;
mod keyed;
mod lights;
mod loading;
mod machine;
mod menus;
mod parameters;
mod particles;
mod physics;
mod random;
mod reload;
mod run;
mod save;
mod scenery;
pub mod script;
mod simulation;
mod sounds;
mod state;
mod suggest;
mod tick;
mod tinkering;
mod tuning;
mod visible;

pub use camera::Viewpoint;
pub use clock::Clock;
pub use components::{Data, Name, Pose};
pub use datum::Datum;
pub use events::{Event, Events};
pub use extension::{Commands, Game, Place, Step};
pub use failure::{Failure, Site};
pub use input::{Input, Inputs};
pub use physics::outlines::ColliderState;
pub use save::{SaveError, Slots, SlotsInMemory};
pub use simulation::{Ending, Setup, Simulation};
pub use sounds::{SoundCommand, Voice};
pub use state::{AnimationState, EntityState, State};
pub use tinkering::{Holder, Standing};
