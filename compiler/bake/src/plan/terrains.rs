//! Reads the files that a terrain and its layers name.

use crate::files::{Files, canonical};
use crate::import::image::Pixels;
use crate::model::{Image, Model, Origin};
use crate::terrain::{self, Heights};
use bloss_bundle::components::{Terrain, TerrainLayer};
use bloss_bundle::schema::AssetPath;
use bloss_bundle::terrain::MOST_LAYERS;
use bloss_scene::{Entity, Problem, Record};
use std::path::PathBuf;

fn settings(record: &Record) -> Terrain {
    Terrain { shading: None, ..record.read() }
}

/// Equal for entities whose terrains bake the same.
pub fn key(entity: &Entity, record: &Record) -> (String, Vec<PathBuf>) {
    let (records, layers): (Vec<&Record>, Vec<TerrainLayer>) = entity.all().unzip();
    let files = records.into_iter().chain([record]).flat_map(|record| &record.files);
    (format!("{:?}", (settings(record), layers)), files.map(|(_, file)| canonical(file)).collect())
}

pub fn import(entity: &Entity, record: &Record, files: &Files, warnings: &mut Vec<Problem>) -> Result<Model, Problem> {
    let (mut images, mut paths, mut layers) = (Vec::new(), Vec::new(), Vec::new());
    for (record, layer) in entity.all::<TerrainLayer>().take(MOST_LAYERS) {
        let mut image = |field: &str, name: &Option<AssetPath>| {
            let Some((file, AssetPath(name))) = record.file(field).zip(name.as_ref()) else { return Ok(None) };
            if !paths.contains(&canonical(file)) {
                let origin = Origin::Scene { name: name.clone(), file: file.to_owned(), span: record.span_of(field) };
                images.push(Image { origins: vec![origin], pixels: Pixels::of(files.blob(file)?) });
                paths.push(canonical(file));
            }
            Ok::<_, Problem>(paths.iter().position(|path| *path == canonical(file)).map(|index| index as u32))
        };
        let maps = [image("color_map", &layer.color_map)?, image("normal_map", &layer.normal_map)?];
        layers.push((layer, maps));
    }
    let image = record.file("heights").map(|file| files.read(file)).transpose()?;
    terrain::model(Heights::new(&settings(record), image.as_deref(), warnings)?, &layers, images)
}
