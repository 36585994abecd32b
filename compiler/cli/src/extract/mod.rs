//! `bloss extract`: a bundle's assets, as files that other tools open.

mod gltf;
mod images;

use crate::file_name::Unique;
use crate::{Failure, open_bundle, report};
use bloss_bundle::{Bundle, write_atomically};
use std::fmt::Write;
use std::path::Path;

/// Writes into one folder, and lists what it wrote.
struct Output<'a> {
    folder: &'a Path,
    written: Vec<String>,
}

impl Output<'_> {
    fn write(&mut self, name: String, bytes: &[u8]) -> Result<(), Failure> {
        let path = self.folder.join(&name);
        write_atomically(&path, bytes).map_err(|error| {
            Failure::Message(format!("cannot write {}: {error}; choose another folder with `-o`", path.display()))
        })?;
        self.written.push(name);
        Ok(())
    }
}

/// An asset's name without its folders or its extension. Embedded images keep their `#part`.
fn short_name(source: &str) -> String {
    let (file, part) = source.split_once('#').unwrap_or((source, ""));
    let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
    if part.is_empty() { stem.into_owned() } else { format!("{stem}-{part}") }
}

pub fn run(path: &Path, folder: &Path) -> Result<(), Failure> {
    let bundle = open_bundle(path)?;
    let mut output = Output { folder, written: Vec::new() };
    let maps = images::write_maps(&bundle, &mut output)?;
    images::write_lighting(&bundle, &mut output)?;
    let mut names = Unique::default();
    let models = &bundle.manifest().models;
    let model_names: Vec<String> = models.iter().map(|model| names.name(&short_name(&model.source))).collect();
    for (model, name) in models.iter().zip(&model_names) {
        gltf::write(&bundle, model, name, &mut names, &maps, &mut output)?;
    }
    write_colliders(&bundle, &mut output)?;
    report::result(&output.written.join("\n"))?;
    report::status("Extracted", &format!("{} into {}", report::count(output.written.len(), "file"), folder.display()));
    Ok(())
}

/// Each collision mesh is named for the first entity that has it.
fn write_colliders(bundle: &Bundle, output: &mut Output) -> Result<(), Failure> {
    let mut names = Unique::default();
    for (index, mesh) in (0..).zip(&bundle.manifest().collision_meshes) {
        let owner = bundle.stages().iter().find_map(|stage| {
            let binding = stage.collision_meshes.iter().find(|binding| binding.mesh == index)?;
            Some(stage.entities[binding.entity as usize].as_str())
        });
        let ((points, triangles), mut text) = (mesh.read(bundle.section(mesh.section)), String::new());
        points.iter().for_each(|[x, y, z]| _ = writeln!(text, "v {x} {y} {z}"));
        triangles.iter().for_each(|[a, b, c]| _ = writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1));
        output.write(format!("colliders/{}.obj", names.name(owner.unwrap_or("collider"))), text.as_bytes())?;
    }
    Ok(())
}
