//! `bloss extract`: a bundle's assets, as files that other tools open.

mod gltf;
mod images;
mod materials;

use crate::file_name::Unique;
use crate::wav::Wav;
use crate::{Failure, open_bundle, report};
use bloss_bundle::sound::{Frames, Sound, to_16_bits};
use bloss_bundle::stage::Stage;
use bloss_bundle::{Bundle, write_atomically};
use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;

/// Lists the files that any run has written into a folder, which are the ones that it may replace.
const LIST_FILE: &str = ".bloss-extracted";

/// Writes into one folder, and lists what it wrote.
struct Output<'a> {
    folder: &'a Path,
    written: Vec<String>,
    earlier: BTreeSet<String>,
}

impl Output<'_> {
    fn write(&mut self, name: String, bytes: &[u8]) -> Result<(), Failure> {
        let path = self.folder.join(&name);
        // A model comes out under the name of its source, which may well lie here.
        let is_ours = name == LIST_FILE || self.earlier.contains(&name);
        if !is_ours && path.exists() && !(path.is_file() && fs::read(&path).is_ok_and(|found| found == bytes)) {
            let cure = "choose an empty folder with `-o`";
            return Err(Failure::Message(format!(
                "{} exists, and `bloss extract` did not write it; {cure}",
                path.display()
            )));
        }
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
    let earlier = fs::read_to_string(folder.join(LIST_FILE)).unwrap_or_default().lines().map(str::to_owned).collect();
    let mut output = Output { folder, written: Vec::new(), earlier };
    let extracted = write_all(&bundle, &mut output);
    let written = output.written.clone();
    let all: BTreeSet<&String> = output.earlier.iter().chain(&written).collect();
    let list: String = all.into_iter().map(|name| format!("{name}\n")).collect();
    extracted.and(output.write(LIST_FILE.to_owned(), list.as_bytes()))?;
    report::result(&written.join("\n"))?;
    report::status("Extracted", &format!("{} into {}", report::count(written.len(), "file"), folder.display()));
    Ok(())
}

fn write_all(bundle: &Bundle, output: &mut Output) -> Result<(), Failure> {
    let maps = images::write_maps(bundle, output)?;
    images::write_lighting(bundle, output)?;
    let mut names = Unique::default();
    let models = &bundle.manifest().models;
    let model_names: Vec<String> = models.iter().map(|model| names.name(&short_name(&model.source))).collect();
    for (model, name) in models.iter().zip(&model_names) {
        gltf::write(bundle, model, name, &mut names, &maps, output)?;
    }
    write_colliders(bundle, output)?;
    images::write_atlases(bundle, output)?;
    let mut script_names = Unique::default();
    for script in &bundle.manifest().scripts {
        output.write(
            format!("scripts/{}.luau", script_names.name(&short_name(&script.source))),
            script.text.as_bytes(),
        )?;
    }
    write_sounds(bundle, output)
}

fn write_sounds(bundle: &Bundle, output: &mut Output) -> Result<(), Failure> {
    let mut names = Unique::default();
    bundle.manifest().sounds.iter().try_for_each(|Sound { source, layout, section }| {
        let frames = Frames::new(*layout, bundle.shared_section(*section));
        let samples = frames.flat_map(|frame| frame.into_iter().take(layout.channels as usize));
        let samples = samples.map(to_16_bits).collect();
        let wav = Wav { sample_rate: layout.sample_rate, channels: layout.channels as u16, samples };
        output.write(format!("sounds/{}.wav", names.name(&short_name(source))), &wav.encode())
    })
}

/// Each collision mesh is named for the first entity that has it, and a navmesh for its stage.
fn write_colliders(bundle: &Bundle, output: &mut Output) -> Result<(), Failure> {
    let mut names = Unique::default();
    for (index, mesh) in (0..).zip(&bundle.manifest().collision_meshes) {
        let owner = bundle.stages().iter().flat_map(Stage::with_prefabs).find_map(|stage| {
            let binding = stage.collision_meshes.iter().find(|binding| binding.mesh == index);
            let navmesh = (stage.navmesh == Some(index)).then(|| format!("{}-navmesh", stage.name));
            binding.map(|binding| stage.entities[binding.entity as usize].clone()).or(navmesh)
        });
        let ((points, triangles), mut text) = (mesh.read(bundle.section(mesh.section)), String::new());
        points.iter().for_each(|[x, y, z]| _ = writeln!(text, "v {x} {y} {z}"));
        triangles.iter().for_each(|[a, b, c]| _ = writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1));
        output
            .write(format!("colliders/{}.obj", names.name(owner.as_deref().unwrap_or("collider"))), text.as_bytes())?;
    }
    Ok(())
}
