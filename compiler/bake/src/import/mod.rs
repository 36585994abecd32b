//! Importers: from a file's bytes to the one model type, or to pixels.

mod gltf;
pub mod image;
pub mod shapes;

use crate::files::Files;
use crate::model::Model;
use bloss_bundle::Bounds;
use bloss_scene::{Code, Problem};
use std::path::Path;

/// No coordinate is larger, so that an entity's own transform cannot make it infinite.
const LARGEST_COORDINATE: f32 = 1e9;

/// Imports the model at `path`, telling its format by its content.
pub fn model(path: &Path, root: &Path, files: &Files, warnings: &mut Vec<Problem>) -> Result<Model, Problem> {
    let bytes = files.read(path)?;
    let content = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes);
    if content.starts_with(b"glTF") || content.trim_ascii_start().starts_with(b"{") {
        return gltf::import(content, &|written| files.read_reference(written, path, root), warnings);
    }
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    Err(match extension.to_str() {
        Some("gltf" | "glb") => damaged("it does not start as a glTF or GLB file does"),
        Some("bpak") => Problem::new(Code::UnsupportedAsset, "it is a bundle already", "play it with `bloss-player`"),
        _ => Problem::new(
            Code::UnsupportedAsset,
            "it is not a model that bloss reads",
            "models are `.gltf` or `.glb` and scenes are `.bloss`; Blender converts other formats with File > Export > glTF 2.0",
        ),
    })
}

fn damaged(message: impl Into<String>) -> Problem {
    Problem::new(Code::BadAsset, message, "export or download the file again")
}

/// The model's bounds, once its placed vertices are known to be usable.
pub fn checked_bounds(model: &Model, warnings: &mut Vec<Problem>) -> Result<Bounds, Problem> {
    let is_sane = |numbers: &[f32]| numbers.iter().all(|number| number.abs() <= LARGEST_COORDINATE);
    let bounds = model.bounds().unwrap_or_else(|| {
        warnings.push(Problem::new(
            Code::AssetChanged,
            "it has no triangles, so nothing is drawn",
            "export it with its meshes",
        ));
        Bounds::default()
    });
    let mut primitives = model.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let is_usable = is_sane(&bounds.0)
        && is_sane(&bounds.1)
        && model.node_transforms().iter().all(|transform| is_sane(&transform.to_cols_array()))
        && primitives.all(|primitive| is_sane(primitive.geometry.positions.as_flattened()));
    if is_usable { Ok(bounds) } else { Err(damaged("a position or a node's transform is beyond 1e9, or not a number")) }
}
