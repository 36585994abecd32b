//! Finds the files to test, the configs that apply to each, and where its baselines belong.

use crate::arguments::Test as Arguments;
use crate::{Failure, file_name, project};
use bloss_bake::{PROJECT_FILE, is_visible};
use bloss_scene::has_extension;
use bloss_scene::is_model;
use bloss_scene::testing::normalised;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Applies to every scene and model in its folder and below.
const RULES_FILE: &str = "tests.bcfg";
const SNAPSHOTS: &str = "snapshots";

/// A scene or a model.
pub struct Subject {
    pub file: PathBuf,
    /// What to compile: the file, among its configs.
    pub inputs: Vec<PathBuf>,
    /// The snapshot folder, which nothing that is written may leave.
    pub snapshots: PathBuf,
    /// Under `snapshots`, with a folder in it for each test.
    pub folder: PathBuf,
}

#[derive(Default)]
pub struct Found {
    pub subjects: Vec<Subject>,
    pub has_folder: bool,
    /// The files that were asked for, rather than found in a folder.
    pub named: HashSet<PathBuf>,
    /// The folders that hold the baselines of all that was searched.
    pub baseline_trees: Vec<PathBuf>,
}

/// From the working directory if it lies under that, however it was spelled.
pub fn relative(path: &Path) -> PathBuf {
    let path = normalised(path);
    path.strip_prefix(normalised(Path::new("")))
        .map_or(path.clone(), |inside| if inside.as_os_str().is_empty() { ".".into() } else { inside.to_owned() })
}

/// A path as it reads on every system.
pub fn shown(path: &Path) -> String {
    file_name::with_slashes(&relative(path).to_string_lossy())
}

/// A key for a path, since on some systems one that differs only in case is the same one.
pub fn caseless(path: &Path) -> PathBuf {
    normalised(path).to_string_lossy().to_lowercase().into()
}

/// The way from a folder to a path, as it reads on every system.
pub fn path_from(folder: &Path, path: &Path) -> String {
    let (folder, path) = (normalised(folder), normalised(path));
    let shared = folder.iter().zip(&path).take_while(|(a, b)| a == b).count();
    // No way leads from one of Windows' drives to another.
    if shared == 0 {
        return file_name::with_slashes(&path.to_string_lossy());
    }
    let up = folder.iter().skip(shared).map(|_| "..".into());
    up.chain(path.iter().skip(shared).map(|name| name.to_string_lossy())).collect::<Vec<_>>().join("/")
}

pub fn find(arguments: &Arguments) -> Result<Found, Failure> {
    let is_config = |path: &PathBuf| has_extension(path, &["bcfg"]) && !path.is_dir();
    let inputs = &arguments.build.inputs;
    let (for_all, rest) = inputs.split_at(inputs.iter().take_while(|path| is_config(path)).count());
    let (mut found, mut seen) = (Found::default(), HashSet::new());
    for group in rest.chunk_by(|_, next| is_config(next)) {
        let (input, own) = (relative(&group[0]), &group[1..]);
        let mut files = Vec::new();
        let top = if input.is_dir() {
            for place in places_to_test(&input, arguments)? {
                match relative(&place) {
                    folder if folder.is_dir() => search(&folder, arguments, &mut files, &mut found)?,
                    file => {
                        found.named.insert(file.clone());
                        files.push(file);
                    }
                }
            }
            if files.is_empty() {
                let message = format!(
                    "there is no scene or model in {}; name a folder that has .bloss, .gltf, .glb, .fbx or .obj files",
                    shown(&input)
                );
                return Err(Failure::Message(message));
            }
            found.baseline_trees.extend(chosen_tree(&input, &input, arguments));
            found.has_folder = true;
            input
        } else {
            files.push(input.clone());
            found.named.insert(input.clone());
            input.parent().map(Path::to_owned).unwrap_or_default()
        };
        for file in files {
            let subject = subject(file, &top, [for_all, own], arguments);
            if seen.insert((subject.inputs.clone(), subject.folder.clone())) {
                found.baseline_trees.push(subject.folder.clone());
                found.subjects.push(subject);
            }
        }
    }
    if found.subjects.is_empty() {
        return Err(Failure::Message("a config needs something to apply to; name a scene, a model or a folder".into()));
    }
    Ok(found)
}

/// A project says what to test. Any other folder is searched.
fn places_to_test(folder: &Path, arguments: &Arguments) -> Result<Vec<PathBuf>, Failure> {
    let layout = folder.join(PROJECT_FILE).is_file().then(|| project::layout(folder, &arguments.build.options()));
    let listed = layout.transpose()?.map(|layout| [layout.stages, layout.tests].concat()).unwrap_or_default();
    Ok(if listed.is_empty() { vec![folder.to_owned()] } else { listed })
}

/// Hidden folders and links to folders are not entered.
fn search(folder: &Path, arguments: &Arguments, files: &mut Vec<PathBuf>, found: &mut Found) -> Result<(), Failure> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries
        .map_err(|error| Failure::Message(format!("cannot list {}: {error}; check its permissions", shown(folder))))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries.into_iter().filter(is_visible) {
        let path = relative(&entry.path());
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(
                Some(path).filter(|path| (has_extension(path, &["bloss"]) || is_model(path)) && !path.is_dir()),
            );
        } else {
            if entry.file_name() == SNAPSHOTS && arguments.snapshots.is_none() {
                found.baseline_trees.push(path.clone());
            }
            search(&path, arguments, files, found)?;
        }
    }
    Ok(())
}

fn is_top_of_project(folder: &Path) -> bool {
    [PROJECT_FILE, ".git"].iter().any(|mark| folder.join(mark).exists())
}

/// The place under `--snapshots` that mirrors `folder`: from `--root`, the top of its project or
/// repository, the working directory or `top`, whichever is the first to hold it.
fn chosen_tree(folder: &Path, top: &Path, arguments: &Arguments) -> Option<PathBuf> {
    let (snapshots, folder) = (relative(arguments.snapshots.as_ref()?), normalised(folder));
    let bases = [
        arguments.build.root.as_deref(),
        folder.ancestors().find(|each| is_top_of_project(each)),
        Some(Path::new("")),
        Some(top),
    ];
    let inside = bases.into_iter().flatten().find_map(|base| folder.strip_prefix(normalised(base)).ok());
    Some(inside.into_iter().flatten().fold(snapshots, |path, name| path.join(file_name::safe(&name.to_string_lossy()))))
}

fn subject(file: PathBuf, top: &Path, [for_all, own]: [&[PathBuf]; 2], arguments: &Arguments) -> Subject {
    let beside = file.parent().unwrap_or(Path::new(""));
    let is_named = |rules: &PathBuf| for_all.iter().chain(own).any(|config| relative(config) == *rules);
    let rules = rules_for(&file).into_iter().filter(|rules| !is_named(rules));
    // With a dot it would look like the file itself, to `.gitignore` and to other tools.
    let [stem, extension] = [file.file_stem(), file.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
    let name = file_name::safe(&format!("{stem}_{extension}"));
    Subject {
        inputs: rules.chain(for_all.iter().cloned()).chain([file.clone()]).chain(own.iter().cloned()).collect(),
        snapshots: arguments.snapshots.as_deref().map_or(beside.join(SNAPSHOTS), relative),
        folder: chosen_tree(beside, top, arguments).unwrap_or(beside.join(SNAPSHOTS)).join(name),
        file,
    }
}

/// The rules of the file's folder and those above it, up to the top of its project or repository,
/// outermost first.
fn rules_for(file: &Path) -> Vec<PathBuf> {
    let mut rules = Vec::new();
    for folder in normalised(file).ancestors().skip(1) {
        rules.extend(Some(folder.join(RULES_FILE)).filter(|path| path.is_file()).map(|path| relative(&path)));
        if is_top_of_project(folder) {
            break;
        }
    }
    rules.reverse();
    rules
}
