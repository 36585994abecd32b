//! Flat pictures, in the world or over it.

use super::Anchor;
use crate::schema::AssetPath;
use crate::{choice, declare};

choice! {
    /// Where a sprite is, and which way it is turned.
    SpriteKind { Billboard = "billboard", Upright = "upright", Flat = "flat", Overlay = "overlay" }
}

declare! {
    /// Draws an image, or the frames of a sheet in turn. [Sprites](sprites.md) are unlit and cast no shadows.
    Component "sprite" as Sprite {
        /// An sRGB image, with or without alpha.
        path: AssetPath = AssetPath::default() => .required();
        /// A `billboard` faces the camera, and an `upright` one turns only about +Y. A `flat` one
        /// lies in the entity's XY plane. An `overlay` is on the `<canvas>`, under text.
        kind: SpriteKind = SpriteKind::Billboard;
        /// Its width and height, which the transform's scale multiplies. Without it: 1 m high, or
        /// in the overlay a frame's size in pixels.
        size: Option<[f32; 2]> = None => .positive().uniform();
        /// The frames in each row of the sheet.
        columns: u32 = 1 => .between(1, 512);
        /// Of the sheet.
        rows: u32 = 1 => .between(1, 512);
        /// The frames to play, counted along the rows from 0. Without it, all.
        frames: Vec<u32> = Vec::new();
        /// Frames per second. 0 holds the first.
        fps: f32 = 12.0 => .between(0, 10_000);
        /// Otherwise it stops at its last frame.
        looping: bool = true;
        /// The seconds of its animation that have passed at the start.
        time: f32 = 0.0 => .non_negative();
        /// Multiplies the image. Linear.
        color: [f32; 3] = [1.0; 3] => .non_negative().uniform().color();
        /// Multiplies the image's opacity.
        alpha: f32 = 1.0 => .between(0, 1);
        /// Adds its light to what is behind.
        additive: bool = false;
        /// Gives texels hard edges.
        pixelated: bool = false;
        /// The point of it that stands at the entity, from (0, 0) at its bottom left to (1, 1).
        /// Without it: the middle, or in the overlay the same point as `anchor`.
        pivot: Option<[f32; 2]> = None => .uniform();
        /// In the overlay, the place in the window that the transform's x and y start from.
        anchor: Anchor = Anchor::BottomLeft;
        /// A sprite covers those of lower layers, however near they are.
        layer: f32 = 0.0;
    }
    .positional("path kind")
    .baked("columns rows");
}

impl Sprite {
    /// The frame of the sheet that shows at a time.
    pub fn frame_at(&self, seconds: f64) -> u32 {
        let all = (self.columns * self.rows).max(1);
        let count = if self.frames.is_empty() { all.into() } else { self.frames.len() as u64 };
        // A tick that falls on a change of frame must not round to just before it.
        let played = ((seconds + f64::from(self.time)) * f64::from(self.fps) + 1e-4) as u64;
        let index = if self.looping { played % count } else { played.min(count - 1) } as u32;
        self.frames.get(index as usize).map_or(index, |&frame| frame.min(all - 1))
    }
}
