//! Where a sprite's frames are in an atlas.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpriteSheet {
    /// The file as the scene names it.
    pub source: String,
    /// The page of the atlas.
    pub texture: u32,
    pub columns: u32,
    /// The rest are in texels: the top left of the first frame,
    pub origin: [u32; 2],
    /// the size of a frame,
    pub frame_size: [u32; 2],
    /// and the distance from one frame to the next.
    pub pitch: [u32; 2],
}

impl SpriteSheet {
    /// The top left texel of a frame.
    pub fn corner(&self, frame: u32) -> [f32; 2] {
        let cell = [frame % self.columns, frame / self.columns];
        [0, 1].map(|axis| self.origin[axis] as f32 + cell[axis] as f32 * self.pitch[axis] as f32)
    }
}
