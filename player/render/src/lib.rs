//! The renderer: a frame description in, pixels out, on a device and target that the caller gives.

mod assets;
mod bindings;
mod capture;
mod cascades;
mod draw_list;
mod finish;
mod frame;
mod frame_data;
mod gpu;
mod lettering;
mod passes;
mod posing;
mod renderer;
mod surface;
mod targets;

pub use assets::textures::plain_level;
pub use capture::Picture;
pub use frame::{Camera, Emitter, Frame, Instance, Label, Light, Particle, Settings};
pub use gpu::{Gpu, RenderError};
pub use renderer::{FrameStats, Renderer};
