//! The renderer: a frame description in, pixels out, on a device and target that the caller gives.

mod assets;
mod bindings;
mod capture;
mod draw_list;
mod finish;
mod frame;
mod frame_data;
mod gpu;
mod instancing;
mod item;
mod lettering;
mod lights;
mod passes;
mod phases;
mod pools;
mod posing;
mod renderer;
mod scene;
mod scenery;
mod selection;
mod stats;
mod targets;
mod view;
mod waiting;
mod warm_up;

pub use assets::Resident;
pub use assets::textures::plain_level;
pub use capture::Picture;
pub use frame::{Frame, Instance, Label, LineEnd, PlacedPanel, PlacedSprite, PlacedWater, Settings};
pub use gpu::{Gpu, RenderError};
pub use renderer::Renderer;
pub use stats::FrameStats;
pub use view::Camera;
