//! The triangles that glow, so that paths can aim at them.

use super::geometry::Hit;
use super::sampling::Choices;

/// Paths find any more than these only by chance.
const MOST_TRIANGLES: usize = 1 << 20;

#[derive(Default)]
pub struct Emitters {
    /// The part and the index of each.
    triangles: Vec<[u32; 2]>,
    choices: Choices,
    /// Of each part, or 0 if it is not aimed at.
    brightness: Vec<f32>,
}

impl Emitters {
    /// Each part is its brightness and the areas of its triangles.
    pub fn new<Areas: ExactSizeIterator<Item = f32>>(parts: impl Iterator<Item = (f32, Areas)>) -> Self {
        let (mut all, mut powers) = (Self::default(), Vec::new());
        for (part, (brightness, areas)) in (0..).zip(parts) {
            let is_listed = brightness > 0.0 && powers.len() + areas.len() <= MOST_TRIANGLES;
            all.brightness.push(if is_listed { brightness } else { 0.0 });
            for (index, area) in (0..).zip(areas).take_while(|_| is_listed).filter(|(_, area)| area.is_normal()) {
                all.triangles.push([part, index]);
                powers.push(area * brightness);
            }
        }
        Self { choices: powers.into_iter().collect(), ..all }
    }

    pub fn is_empty(&self) -> bool {
        self.triangles.is_empty()
    }

    /// A point, in proportion to its light.
    pub fn sample(&self, [first, second]: [f32; 2]) -> Option<Hit> {
        let (index, along) = self.choices.pick(first)?;
        let ([part, triangle], root) = (self.triangles[index], along.sqrt());
        Some(Hit { part, triangle, weights: [root * (1.0 - second), root * second], distance: 0.0 })
    }

    /// Over directions, at a point of `part` that is so far away and so slanted.
    pub fn density(&self, part: u32, distance: f32, cosine: f32) -> f32 {
        match self.brightness[part as usize] {
            0.0 => 0.0,
            brightness => brightness / self.choices.total() * distance * distance / cosine.abs().max(1e-6),
        }
    }
}
