//! Importers: from a file's bytes to the one model type, or to pixels.

mod fbx;
mod gltf;
pub mod image;
mod limits;
pub mod shapes;
mod unread;

use crate::files::{Files, Need, Referenced};
use crate::model::{Clip, Model};
use crate::rest_pose;
use crate::spelling::composed;
use bloss_bundle::Bounds;
use bloss_scene::{Code, Help, Problem, closest, list, unicode_text};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use ufbx::FileFormat;

/// No coordinate is larger, so that an entity's own transform cannot make it infinite.
const LARGEST_COORDINATE: f32 = 1e9;

/// Reads a file by its path from the model's folder.
type ReadFile<'a> = &'a dyn Fn(&str, Need) -> Result<Referenced, Problem>;

/// What a scene picks of all that a file offers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Choices {
    pub scene: Option<String>,
    pub variant: Option<String>,
}

/// Imports the model at `path`, telling its format by its content.
pub fn model(
    path: &Path,
    choices: &Choices,
    root: &Path,
    files: &Files,
    warnings: &mut Vec<Problem>,
) -> Result<Model, Problem> {
    let bytes = files.read(path)?;
    let content = &*unicode_text(&bytes);
    let read_file = &files.references_of(path, root);
    let mut model = if content.starts_with(b"glTF") || content.trim_ascii_start().starts_with(b"{") {
        gltf::import(content, choices, read_file, warnings)?
    } else {
        let format = ufbx_format(content, path)?;
        choices.scene.iter().try_for_each(|name| choose("scene", name, &[]).map(drop))?;
        choices.variant.iter().try_for_each(|name| choose("variant", name, &[]).map(drop))?;
        fbx::import(content, format, &path.file_stem().unwrap_or_default().to_string_lossy(), read_file, warnings)?
    };
    tidy_names(&mut model);
    Ok(model)
}

/// Of a file that is not glTF.
fn ufbx_format(content: &[u8], path: &Path) -> Result<FileFormat, Problem> {
    if content.starts_with(b"Kaydara FBX Binary") || content.starts_with(b"; FBX") {
        return Ok(FileFormat::Fbx);
    }
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match (unread::model(content, &extension), extension.as_str()) {
        (Some(problem), _) => Err(problem),
        (None, "fbx") => Ok(FileFormat::Fbx),
        (None, "obj") => Ok(FileFormat::Obj),
        (None, "gltf" | "glb") => Err(damaged("it does not start as a glTF or GLB file does")),
        (None, _) => Err(unread::unknown_model()),
    }
}

/// Lets a scene name each thing: clips are told apart, and accents are coded as they are typed.
fn tidy_names(model: &mut Model) {
    let names = model.materials.iter_mut().map(|each| &mut each.name);
    let names = names
        .chain(model.nodes.iter_mut().map(|each| &mut each.name))
        .chain(model.clips.iter_mut().map(|each| &mut each.name));
    names.filter(|name| !name.is_ascii()).for_each(|name| *name = composed(name));

    let mut taken: HashSet<String> = model.clips.iter().map(|clip| clip.name.clone()).collect();
    let mut uses: HashMap<String, usize> = HashMap::new();
    for Clip { name, .. } in &mut model.clips {
        let count = uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            while !taken.insert(format!("{name}_{count}")) {
                *count += 1;
            }
            *name += &format!("_{count}");
        }
    }
}

/// The index of the `what` that a scene asks for by name.
pub fn choose(what: &str, wanted: &str, names: &[String]) -> Result<usize, Problem> {
    names.iter().position(|name| composed(name) == composed(wanted)).ok_or_else(|| {
        const MOST_LISTED: usize = 40;
        let mut known: Vec<&str> = names.iter().map(String::as_str).filter(|name| !name.is_empty()).collect();
        known.sort_unstable();
        known.dedup();
        let help = match closest(wanted, known.iter().copied()) {
            Some(meant) => Help::did_you_mean(wanted, meant),
            None if known.is_empty() => format!("it has no named {what}s, so leave the choice out").into(),
            None if known.len() > MOST_LISTED => {
                format!("`bloss inspect` on the model's file lists its {what}s").into()
            }
            None => format!("its {what}s are {}", list(known, "and")).into(),
        };
        Problem::new(Code::BadReference, format!("it has no {what} `{wanted}`"), help)
    })
}

/// Like [`choose`], where a number from 0 also picks one.
pub fn choose_or_count(what: &str, wanted: &str, names: &[String]) -> Result<usize, Problem> {
    choose(what, wanted, names).or_else(|problem| wanted.parse().ok().filter(|&at| at < names.len()).ok_or(problem))
}

/// A warning if a file was found only by ignoring letter case.
fn wrong_case(written: &str, found: &Referenced) -> Option<Problem> {
    (composed(written) != found.name).then(|| {
        let message = format!("it refers to `{written}`, but the file is spelled `{}`", found.name);
        Problem::new(
            Code::Suspicious,
            message,
            "bloss uses that file on every system; other programs may need it renamed",
        )
    })
}

pub fn damaged(message: impl Into<String>) -> Problem {
    Problem::new(Code::BadAsset, message, "export or download the file again")
}

/// The model's bounds at rest, once its placed vertices are known to be usable.
pub fn checked_bounds(model: &Model, warnings: &mut Vec<Problem>) -> Result<Bounds, Problem> {
    limits::check(model)?;
    let is_sane = |numbers: &[f32]| numbers.iter().all(|number| number.abs() <= LARGEST_COORDINATE);
    let bounds = rest_pose::frozen(model).bounds().unwrap_or_else(|| {
        let help = match &model.scenes[..] {
            [_, _, ..] => "choose another of its scenes with `scene = 1`, or export it with its meshes",
            _ => "export it with its meshes",
        };
        if !model.nodes.iter().any(|node| node.light.is_some() || node.camera.is_some() || node.extras.is_some()) {
            warnings.push(Problem::new(Code::AssetChanged, "it has no triangles, so nothing is drawn", help));
        }
        Bounds::default()
    });
    let geometries = || model.meshes.iter().flat_map(|mesh| &mesh.primitives).map(|primitive| &primitive.geometry);
    let binds = model.skins.iter().flat_map(|skin| &skin.joints).map(|(_, bind)| *bind);
    // A parent of no size hides what lies under it only until a clip scales it up.
    let locals = model.nodes.iter().map(|node| node.transform.matrix());
    let is_usable = is_sane(&bounds.0)
        && is_sane(&bounds.1)
        && binds.chain(locals).chain(model.node_transforms()).all(|transform| is_sane(&transform.to_cols_array()))
        && model.nodes.iter().all(|node| is_sane(&node.morph_weights))
        && geometries().all(|each| is_sane(each.positions.as_flattened()))
        && geometries().flat_map(|each| &each.morph_targets).all(|target| is_sane(target.positions.as_flattened()));
    if is_usable { Ok(bounds) } else { Err(damaged("a position or a node's transform is beyond 1e9, or not a number")) }
}

#[test]
fn a_clip_that_is_told_apart_takes_no_other_clips_name() {
    let clip = |name: &str| Clip { name: name.to_owned(), seconds: 0.0, channels: Vec::new() };
    let mut model = Model { clips: ["run", "run", "run_2", "run"].map(clip).into(), ..Model::default() };
    tidy_names(&mut model);
    assert_eq!(Vec::from_iter(model.clips.iter().map(|clip| &*clip.name)), ["run", "run_3", "run_2", "run_4"]);
}
