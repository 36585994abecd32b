//! The one way in for files. It finds them, explains their absence and records what was read.

use bloss_scene::{Assets, Code, Problem, closest};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

pub const PROJECT_FILE: &str = "bloss.ron";
/// How a file starts when Git LFS has not fetched it.
pub const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

/// Each path that was tried, as it was spelled, with the [`fingerprint`] of what was there. While
/// all of them hold, a build gives the same result.
pub type Fingerprints = BTreeMap<PathBuf, Option<String>>;

/// A hash of a file's contents. A checkout's choice of line endings does not change it for text.
pub fn fingerprint(path: &Path, bytes: &[u8]) -> String {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let text = ["bloss", "bcfg", "gltf", "ron", "obj", "mtl"]
        .iter()
        .any(|text| extension == *text)
        .then(|| str::from_utf8(bytes));
    let hash = match text {
        Some(Ok(text)) => blake3::hash(text.replace("\r\n", "\n").as_bytes()),
        _ => blake3::hash(bytes),
    };
    hash.to_hex()[..32].to_owned()
}

/// The root of the project that a file belongs to. The empty path is the working directory.
pub fn project_root(file: &Path, chosen: Option<&Path>) -> PathBuf {
    let nearest = || {
        canonical(folder_of(file)).ancestors().find(|folder| folder.join(PROJECT_FILE).is_file()).map(Path::to_owned)
    };
    chosen.map(Path::to_owned).or_else(nearest).unwrap_or_default()
}

pub struct Files {
    root: Option<PathBuf>,
    dependencies: Mutex<BTreeSet<PathBuf>>,
    fingerprints: Option<Mutex<Fingerprints>>,
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// The real path, which also gives the empty path its meaning of the working directory.
pub fn canonical(path: &Path) -> PathBuf {
    fs::canonicalize(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned())
}

impl Files {
    pub fn new(root: Option<PathBuf>, takes_fingerprints: bool) -> Self {
        Self { root, dependencies: Mutex::default(), fingerprints: takes_fingerprints.then(Mutex::default) }
    }

    pub fn root_for(&self, file: &Path) -> PathBuf {
        project_root(file, self.root.as_deref())
    }

    fn take_fingerprint(&self, path: &Path, bytes: Option<&[u8]>) {
        if let Some(fingerprints) = &self.fingerprints {
            let found = bytes.map(|bytes| fingerprint(path, bytes));
            fingerprints.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned(), found);
        }
    }

    /// Refuses what is not a plain file. Reading a pipe or a device might never end.
    pub fn require(path: &Path) -> Result<(), Problem> {
        if path.is_file() { Ok(()) } else { Err(not_found(&path.to_string_lossy(), &[PathBuf::new()])) }
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>, Problem> {
        Self::require(path)?;
        self.dependencies.lock().unwrap_or_else(PoisonError::into_inner).insert(canonical(path));
        let shown = path.display();
        let bytes = fs::read(path).map_err(|error| {
            Problem::new(Code::MissingFile, format!("cannot read `{shown}`: {error}"), "check its permissions")
        })?;
        self.take_fingerprint(path, Some(&bytes));
        if bytes.starts_with(LFS_POINTER) {
            let message = format!("`{shown}` is a Git LFS pointer, not the file itself");
            return Err(Problem::new(Code::BadAsset, message, "run `git lfs pull`, or check out with LFS enabled"));
        }
        Ok(bytes)
    }

    /// Reads a file that a model refers to. A downloaded model must not pull a private file into
    /// a bundle, so it has to lie under the model's folder or under `root`.
    pub fn read_reference(&self, written: &str, model: &Path, root: &Path) -> Result<Vec<u8>, Problem> {
        let folder = folder_of(model);
        let path = folder.join(written);
        if !path.is_file() {
            self.take_fingerprint(&path, None);
            return Err(not_found(written, &[folder.to_owned()]));
        }
        let real = canonical(&path);
        if ![folder, root].iter().any(|allowed| real.starts_with(canonical(allowed))) {
            let message = format!("`{written}` lies outside the model's folder and the project");
            return Err(Problem::new(
                Code::OutsideProject,
                message,
                "move it beside the model, or pass a `--root` that holds it",
            ));
        }
        self.read(&path)
    }

    /// The canonical path of every file that was read, and the fingerprints.
    pub fn finish(self) -> (Vec<PathBuf>, Fingerprints) {
        let dependencies = self.dependencies.into_inner().unwrap_or_else(PoisonError::into_inner);
        let fingerprints = self.fingerprints.unwrap_or_default().into_inner().unwrap_or_else(PoisonError::into_inner);
        (dependencies.into_iter().collect(), fingerprints)
    }
}

impl Assets for Files {
    fn locate(&self, written: &str, scene: &Path) -> Result<PathBuf, Problem> {
        let beside = folder_of(scene).join(written);
        if beside.is_file() {
            return Ok(beside);
        }
        // A file that appears here later would take the place of the one under the root.
        self.take_fingerprint(&beside, None);
        let folders = [folder_of(scene).to_owned(), self.root_for(scene)];
        Some(folders[1].join(written)).filter(|path| path.is_file()).ok_or_else(|| not_found(written, &folders))
    }
}

fn not_found(written: &str, folders: &[PathBuf]) -> Problem {
    if folders.iter().any(|folder| Path::new(".").join(folder).join(written).exists()) {
        return Problem::new(
            Code::MissingFile,
            format!("`{written}` is a folder or a device, not a file"),
            "name the file itself",
        );
    }
    let help = match (folders.iter().find_map(|folder| respell(written, folder)), folders) {
        (Some(found), _) => format!("did you mean `{found}`?"),
        (None, [_, _]) => {
            "a path starts from the scene's folder or from the project root, which `--root` sets".to_owned()
        }
        (None, _) => "check the spelling, or put the file there".to_owned(),
    };
    Problem::new(Code::MissingFile, format!("cannot find `{written}`"), help)
}

/// The existing file that `written` is closest to, one path segment at a time.
fn respell(written: &str, folder: &Path) -> Option<String> {
    let base = Path::new(".").join(folder);
    let mut found = PathBuf::new();
    for segment in Path::new(written) {
        if base.join(&found).join(segment).exists() {
            found.push(segment);
            continue;
        }
        let entries = fs::read_dir(base.join(&found)).ok()?;
        let names: BTreeSet<String> = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
        found.push(closest(segment.to_str()?, names.iter().map(String::as_str))?);
    }
    base.join(&found).is_file().then(|| found.to_string_lossy().replace('\\', "/"))
}
