//! The names in a model file, for an editor to offer.

use crate::files::Files;
use crate::import::{self, Choices};
use crate::{Options, Stamps};
use std::path::Path;

#[derive(Default)]
pub struct ModelNames {
    /// Each with its length in seconds.
    pub clips: Vec<(String, f32)>,
    pub nodes: Vec<String>,
    pub materials: Vec<String>,
    pub variants: Vec<String>,
    /// Of what was read.
    pub stamps: Stamps,
}

impl ModelNames {
    /// A file that cannot be read has none.
    pub fn read(path: &Path) -> Self {
        let files = Files::new(&Options::default());
        let model = import::model(path, &Choices::default(), &files.root_for(path), &files, &mut Vec::new());
        let names = model.map(|model| Self {
            clips: model.clips.into_iter().map(|clip| (clip.name, clip.seconds)).collect(),
            nodes: model.nodes.into_iter().map(|node| node.name).collect(),
            materials: model.materials.into_iter().map(|material| material.name).collect(),
            variants: model.variants,
            stamps: Stamps::default(),
        });
        Self { stamps: files.finish().2, ..names.unwrap_or_default() }
    }
}
