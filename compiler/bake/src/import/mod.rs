//! Importers: from a file's bytes to the one model type, or to pixels.

mod fbx;
mod gltf;
pub mod image;
pub mod shapes;

use crate::files::Files;
use crate::model::Model;
use crate::rest_pose;
use bloss_bundle::Bounds;
use bloss_bundle::deformation::MOST_DEFORMERS;
use bloss_scene::{Code, Problem};
use std::collections::HashMap;
use std::path::Path;
use ufbx::FileFormat;

/// No coordinate is larger, so that an entity's own transform cannot make it infinite.
const LARGEST_COORDINATE: f32 = 1e9;

/// Reads a file by its path from the model's folder.
type ReadFile<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, Problem>;

/// Imports the model at `path`, telling its format by its content.
pub fn model(path: &Path, root: &Path, files: &Files, warnings: &mut Vec<Problem>) -> Result<Model, Problem> {
    let mut model = read_model(path, root, files, warnings)?;
    let mut uses: HashMap<String, usize> = HashMap::new();
    for clip in &mut model.clips {
        let count = *uses.entry(clip.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 {
            clip.name += &format!("_{count}");
        }
    }
    Ok(model)
}

fn read_model(path: &Path, root: &Path, files: &Files, warnings: &mut Vec<Problem>) -> Result<Model, Problem> {
    let bytes = files.read(path)?;
    let content = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes);
    let read_file = &|written: &str| files.read_reference(written, path, root);
    if content.starts_with(b"glTF") || content.trim_ascii_start().starts_with(b"{") {
        return gltf::import(content, read_file, warnings);
    }
    if content.starts_with(b"Kaydara FBX Binary") || content.starts_with(b"; FBX") {
        return fbx::import(content, FileFormat::Fbx, read_file, warnings);
    }
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str() {
        Some("fbx") => fbx::import(content, FileFormat::Fbx, read_file, warnings),
        Some("obj") => fbx::import(content, FileFormat::Obj, read_file, warnings),
        Some("gltf" | "glb") => Err(damaged("it does not start as a glTF or GLB file does")),
        Some("bpak") => {
            Err(Problem::new(Code::UnsupportedAsset, "it is a bundle already", "play it with `bloss-player`"))
        }
        _ => Err(Problem::new(
            Code::UnsupportedAsset,
            "it is not a model that bloss reads",
            "models are `.gltf`, `.glb`, `.fbx` or `.obj`, and scenes are `.bloss`; Blender converts other formats \
             with File > Export > glTF 2.0",
        )),
    }
}

pub fn damaged(message: impl Into<String>) -> Problem {
    Problem::new(Code::BadAsset, message, "export or download the file again")
}

/// The model's bounds at rest, once its placed vertices are known to be usable.
pub fn checked_bounds(model: &Model, warnings: &mut Vec<Problem>) -> Result<Bounds, Problem> {
    let is_sane = |numbers: &[f32]| numbers.iter().all(|number| number.abs() <= LARGEST_COORDINATE);
    let bounds = rest_pose::frozen(model).bounds().unwrap_or_else(|| {
        warnings.push(Problem::new(
            Code::AssetChanged,
            "it has no triangles, so nothing is drawn",
            "export it with its meshes",
        ));
        Bounds::default()
    });
    let geometries = || model.meshes.iter().flat_map(|mesh| &mesh.primitives).map(|primitive| &primitive.geometry);
    let counts =
        geometries().map(|each| each.morph_targets.len()).chain(model.skins.iter().map(|skin| skin.joints.len()));
    if counts.max() >= Some(MOST_DEFORMERS) {
        let message = format!("a mesh has {MOST_DEFORMERS} joints or morph targets, or more");
        return Err(Problem::new(Code::UnsupportedAsset, message, "split it into several meshes"));
    }
    let binds = model.skins.iter().flat_map(|skin| &skin.joints).map(|(_, bind)| *bind);
    let is_usable = is_sane(&bounds.0)
        && is_sane(&bounds.1)
        && binds.chain(model.node_transforms()).all(|transform| is_sane(&transform.to_cols_array()))
        && model.nodes.iter().all(|node| is_sane(&node.morph_weights))
        && geometries().all(|each| is_sane(each.positions.as_flattened()))
        && geometries().flat_map(|each| &each.morph_targets).all(|target| is_sane(target.positions.as_flattened()));
    if is_usable { Ok(bounds) } else { Err(damaged("a position or a node's transform is beyond 1e9, or not a number")) }
}
