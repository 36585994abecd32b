//! A terrain's heights, from an image or from noise.

use crate::import::image::{decode, holds_floats};
use bloss_bundle::components::{NoiseKind, Terrain};
use bloss_bundle::terrain::{Grid, MOST_CELLS};
use bloss_scene::{Code, Problem};
use fastnoise_lite::{FastNoiseLite, FractalType, NoiseType};
use glam::{FloatExt, UVec2, Vec2};
use rayon::prelude::*;

const USUAL_CELLS: u32 = 256;
/// Of a float image, in multiples of `height`.
const FARTHEST_LEVEL: f32 = 1000.0;
/// Lossy coding leaves the channels of a grey image this far apart.
const GREY_SLACK: f32 = 0.05;

#[derive(Debug)]
pub struct Heights {
    pub grid: Grid,
    pub values: Vec<f32>,
}

/// An image's red, where white is 1.
struct Levels {
    size: UVec2,
    values: Vec<f32>,
}

impl Levels {
    fn read(file: &[u8], warnings: &mut Vec<Problem>) -> Result<Self, Problem> {
        let image = decode(file)?;
        let size = UVec2::new(image.width(), image.height());
        let mut has_colors = false;
        let mut red = |[red, green, blue]: [f32; 3]| {
            has_colors |= (green, blue) != (0.0, 0.0) && (red - green).abs().max((red - blue).abs()) > GREY_SLACK;
            if red.is_nan() { 0.0 } else { red.clamp(-FARTHEST_LEVEL, FARTHEST_LEVEL) }
        };
        let values = match holds_floats(&image) {
            true => image.into_rgb32f().pixels().map(|texel| red(texel.0)).collect(),
            false => {
                image.into_rgb16().pixels().map(|texel| red(texel.0.map(|part| f32::from(part) / 65535.0))).collect()
            }
        };
        if has_colors {
            warnings.push(Problem::new(
                Code::Suspicious,
                "it has colours, and only its red gives the heights",
                "use a grey image",
            ));
        }
        Ok(Self { size, values })
    }

    /// The corner pixels lie on the corners of the grid.
    fn at(&self, step: UVec2, cells: UVec2) -> f32 {
        let (last, scaled) = (self.size - 1, step * (self.size - 1));
        let (first, share) = (scaled / cells, (scaled % cells).as_vec2() / cells.as_vec2());
        let level =
            |x: u32, y: u32| self.values[y.min(last.y) as usize * self.size.x as usize + x.min(last.x) as usize];
        let row = |y| level(first.x, y).lerp(level(first.x + 1, y), share.x);
        row(first.y).lerp(row(first.y + 1), share.y)
    }
}

/// Takes a place in metres.
fn noise(terrain: &Terrain) -> impl Fn(Vec2) -> f32 + Sync {
    let mut noise = FastNoiseLite::with_seed(terrain.seed.cast_signed());
    let (kind, fractal) = match terrain.noise {
        NoiseKind::Simplex => (NoiseType::OpenSimplex2S, FractalType::FBm),
        NoiseKind::Ridged => (NoiseType::OpenSimplex2S, FractalType::Ridged),
        NoiseKind::Perlin => (NoiseType::Perlin, FractalType::FBm),
        NoiseKind::Value => (NoiseType::ValueCubic, FractalType::FBm),
    };
    noise.set_noise_type(Some(kind));
    noise.set_fractal_type(Some(fractal));
    noise.set_fractal_octaves(Some(terrain.octaves.cast_signed()));
    noise.set_fractal_gain(Some(terrain.gain));
    // At exactly 2, the crests of all octaves would meet in spikes.
    noise.set_fractal_lacunarity(Some(2.07));
    // Higher octaves fade on low ground, which leaves valleys smooth and peaks rough.
    noise.set_fractal_weighted_strength(Some(0.4));
    noise.set_frequency(Some(1.0));
    let longer_half = Vec2::from(terrain.half_size).max_element();
    // Its lattice counts in 32 bits, which finer hills would overflow.
    let width = terrain.hill_size.unwrap_or(longer_half).max(longer_half * 1e-5);
    move |place| {
        // Every octave is 0 at the origin, which would make a spike of a ridge there.
        let Vec2 { x, y } = place / width + Vec2::new(17.371, 43.917);
        noise.get_noise_2d(x, y)
    }
}

impl Heights {
    pub fn new(terrain: &Terrain, image: Option<&[u8]>, warnings: &mut Vec<Problem>) -> Result<Self, Problem> {
        let image = image.map(|file| Levels::read(file, warnings)).transpose()?;
        let in_proportion =
            |sides: Vec2, longer: u32| (sides / sides.max_element() * longer as f32).round().as_uvec2().max(UVec2::ONE);
        let cells = match (terrain.cells, image.as_ref().map(|image| (image.size - 1).max(UVec2::ONE))) {
            (None, Some(own)) if own.max_element() > MOST_CELLS => {
                let message =
                    format!("it has more pixels than the {} that a terrain can have along a side", MOST_CELLS + 1);
                warnings.push(Problem::new(
                    Code::AssetChanged,
                    message,
                    format!("write `cells = {MOST_CELLS}`, or split it among several terrains"),
                ));
                in_proportion(own.as_vec2(), MOST_CELLS)
            }
            (None, Some(own)) => own,
            (cells, _) => in_proportion(terrain.half_size.into(), cells.unwrap_or(USUAL_CELLS)),
        };
        let (grid, noise) = (Grid { cells: cells.into(), half_size: terrain.half_size }, noise(terrain));
        let mut heights = Self { grid, values: Vec::new() };
        heights.values = heights.each(|step| match &image {
            Some(image) => image.at(step, cells),
            None => noise(heights.share(step) * Vec2::from(terrain.half_size)),
        });
        (0..terrain.smooth).for_each(|_| heights.blur());
        if image.is_none() {
            heights.stretch();
        }
        if terrain.island > 0.0 {
            heights.values = heights.each(|step| {
                let inland = ((1.0 - heights.share(step).length()) / terrain.island).clamp(0.0, 1.0);
                heights.at(step) * inland * inland * (3.0 - 2.0 * inland)
            });
            if image.is_none() {
                heights.stretch();
            }
        }
        heights.values.iter_mut().for_each(|value| *value *= terrain.height);
        Ok(heights)
    }

    fn cells(&self) -> UVec2 {
        self.grid.cells.into()
    }

    /// From -1 to 1 across the terrain.
    fn share(&self, step: UVec2) -> Vec2 {
        step.as_vec2() / self.cells().as_vec2() * 2.0 - 1.0
    }

    fn at(&self, step: UVec2) -> f32 {
        self.values[step.y as usize * self.grid.columns() + step.x as usize]
    }

    /// One value for each point of the grid.
    fn each<T: Send>(&self, value: impl Fn(UVec2) -> T + Sync) -> Vec<T> {
        let (columns, count) = (self.grid.columns() as u32, (self.grid.columns() * self.grid.rows()) as u32);
        (0..count).into_par_iter().map(|index| value(UVec2::new(index % columns, index / columns))).collect()
    }

    /// The points on either side along an axis. At an edge, one of them is the point itself.
    fn neighbours(&self, step: UVec2, axis: UVec2) -> [UVec2; 2] {
        [step.saturating_sub(axis), (step + axis).min(self.cells())]
    }

    /// An edge is blurred only along itself, so that terrains which meet there still do.
    fn blur(&mut self) {
        for axis in UVec2::AXES {
            self.values = self.each(|step| match self.neighbours(step, axis) {
                sides if sides.contains(&step) => self.at(step),
                [before, after] => 0.5 * self.at(step) + 0.25 * (self.at(before) + self.at(after)),
            });
        }
    }

    /// Brings the lowest to 0 and the highest to 1.
    fn stretch(&mut self) {
        let (least, most) =
            self.values.iter().fold((f32::MAX, f32::MIN), |(least, most), &value| (least.min(value), most.max(value)));
        self.values.iter_mut().for_each(|value| *value = (*value - least) / (most - least).max(1e-12));
    }

    /// How fast it rises along X and Z, at each point.
    pub fn slopes(&self) -> Vec<[f32; 2]> {
        let cell = 2.0 * Vec2::from(self.grid.half_size) / self.cells().as_vec2();
        self.each(|step| {
            UVec2::AXES.map(|axis| {
                let [before, after] = self.neighbours(step, axis);
                (self.at(after) - self.at(before)) / (after - before).as_vec2().dot(cell)
            })
        })
    }
}
