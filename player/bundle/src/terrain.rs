//! What a terrain has besides its meshes: a grid of heights, and layers of paint.

use serde::{Deserialize, Serialize};

/// Along one side.
pub const MOST_CELLS: u32 = 2048;
pub const MOST_LAYERS: usize = 8;

/// Heights lie on it row by row, from the corner at −X and −Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// Along X and Z. There is one more point than cells each way.
    pub cells: [u32; 2],
    pub half_size: [f32; 2],
}

impl Grid {
    pub fn columns(self) -> usize {
        self.cells[0] as usize + 1
    }

    pub fn rows(self) -> usize {
        self.cells[1] as usize + 1
    }

    pub fn point(self, heights: &[f32], column: usize, row: usize) -> [f32; 3] {
        let along =
            |axis: usize, step: usize| (2.0 * step as f32 / self.cells[axis] as f32 - 1.0) * self.half_size[axis];
        [along(0, column), heights[row * self.columns() + column], along(1, row)]
    }

    /// The triangles of any grid of points with this many cells. They are cut as rapier cuts a height field.
    pub fn triangles([across, down]: [u32; 2]) -> impl Iterator<Item = [u32; 3]> {
        let corners = (0..down).flat_map(move |row| (0..across).map(move |column| row * (across + 1) + column));
        corners
            .map(move |near| (near, near + across + 1))
            .flat_map(|(near, far)| [[near, far, near + 1], [far, far + 1, near + 1]])
    }
}

/// A `terrain_layer`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Paint {
    pub color: [f32; 3],
    pub roughness: f32,
    /// These two are indices into the material's maps.
    pub color_map: Option<u32>,
    pub normal_map: Option<u32>,
    pub tile: f32,
    /// Each is a least and a greatest, in metres and in degrees.
    pub heights: [Option<f32>; 2],
    pub slopes: [Option<f32>; 2],
    pub height_blend: f32,
    pub slope_blend: f32,
}
