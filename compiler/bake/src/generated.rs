//! The textures that the compiler puts together, where others come from one image each.

use crate::atlas::Page;
use crate::cache::Key;
use crate::jobs::Step;
use crate::terrain::Heights;
use crate::texture::BakedTexture;
use bloss_scene::Problem;
use std::sync::Arc;

pub enum GeneratedStep {
    Slopes(Arc<Heights>),
    Sprites(Page),
}

impl Step for GeneratedStep {
    type Output = BakedTexture;

    fn key(&self) -> Key {
        match self {
            Self::Slopes(heights) => heights.key("slopes 1"),
            Self::Sprites(page) => page.key(),
        }
    }

    fn run(&self) -> Result<BakedTexture, Problem> {
        Ok(match self {
            Self::Slopes(heights) => heights.slope_texture(),
            Self::Sprites(page) => page.bake()?,
        })
    }
}
