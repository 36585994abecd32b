//! The one way in for files. It finds them, explains their absence and records what was read.

use crate::Options;
use crate::blob::{Blob, Digest, read_at};
use crate::cache::{KnownFiles, path_name};
use crate::spelling::{Listings, composed};
use crate::stamps::{Stamp, Stamps};
use bloss_scene::testing::normalised;
use bloss_scene::{Assets, Code, Help, Includes, Problem, has_extension};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub const PROJECT_FILE: &str = "bloss.ron";
/// How a file starts when Git LFS has not fetched it.
pub const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
/// A file has fewer bytes than this, as a GLB file must.
const TOO_MANY_BYTES: u64 = 4 << 30;

/// Each path that was tried, as it was spelled, with the [`fingerprint`] of what was there. While
/// all of them hold, a build gives the same result.
pub type Fingerprints = BTreeMap<PathBuf, Option<String>>;

/// An editor's text of files that may differ on disk, by their canonical paths.
pub type Unsaved = HashMap<PathBuf, Arc<str>>;

/// A hash of a file's contents. A checkout's choice of line endings does not change it for text.
pub fn fingerprint(path: &Path, bytes: &[u8]) -> String {
    let text = has_extension(path, &["bloss", "bcfg", "gltf", "ron", "obj", "mtl", "wgsl", "luau", "lua"])
        .then(|| str::from_utf8(bytes));
    let hash = match text {
        Some(Ok(text)) => blake3::hash(text.replace("\r\n", "\n").as_bytes()),
        _ => blake3::hash(bytes),
    };
    hash.to_hex()[..32].to_owned()
}

/// The root of the project that a file belongs to. The empty path is the working directory.
pub fn project_root(file: &Path, chosen: Option<&Path>) -> PathBuf {
    // A link may lead out of the project or into it.
    let ways = [normalised(folder_of(file)), canonical(folder_of(file))];
    let nearest = || {
        ways.iter()
            .flat_map(|way| way.ancestors())
            .find(|folder| folder.join(PROJECT_FILE).is_file())
            .map(Path::to_owned)
    };
    chosen.map(Path::to_owned).or_else(nearest).unwrap_or_default()
}

pub struct Files {
    root: Option<PathBuf>,
    dependencies: Mutex<BTreeSet<PathBuf>>,
    fingerprints: Option<Mutex<Fingerprints>>,
    stamps: Mutex<Stamps>,
    unsaved: Unsaved,
    listings: Listings,
    /// From the last build, and for the next.
    known_before: KnownFiles,
    known: Mutex<KnownFiles>,
}

/// When a file's bytes are needed.
#[derive(Clone, Copy)]
pub enum Need {
    Now,
    /// Only if its step runs.
    Later,
}

/// A file that a model refers to.
pub struct Referenced {
    /// Its path from the model's folder, in its real letter case.
    pub name: String,
    pub bytes: Blob,
}

pub fn is_visible(entry: &fs::DirEntry) -> bool {
    !entry.file_name().as_encoded_bytes().starts_with(b".")
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// The real path, which also gives the empty path its meaning of the working directory.
pub fn canonical(path: &Path) -> PathBuf {
    fs::canonicalize(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned())
}

impl Files {
    pub fn new(options: &Options) -> Self {
        Self {
            root: options.root.clone(),
            dependencies: Mutex::default(),
            fingerprints: options.takes_fingerprints.then(Mutex::default),
            stamps: Mutex::default(),
            unsaved: options.unsaved.clone(),
            listings: Listings::default(),
            known_before: KnownFiles::new(),
            known: Mutex::default(),
        }
    }

    pub fn knowing(self, known_before: KnownFiles) -> Self {
        Self { known_before, ..self }
    }

    pub fn known_files(&self) -> KnownFiles {
        self.known.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn depend_on(&self, path: &Path) -> Result<(), Problem> {
        self.require(path)?;
        self.dependencies.lock().unwrap_or_else(PoisonError::into_inner).insert(canonical(path));
        Ok(())
    }

    /// A file for a step to read. One that has not changed since the last build is not even read for its hash.
    pub fn blob(&self, path: &Path) -> Result<Blob, Problem> {
        self.depend_on(path)?;
        let (name, stamp) = (path_name(path), Stamp::of(path).filter(Stamp::is_settled));
        let contents = match self.known_before.get(&name) {
            Some((before, contents)) if stamp.as_ref() == Some(before) => *contents,
            _ => self.read(path).map(|bytes| (bytes.len() as u64, Digest::of(&bytes)))?,
        };
        self.known.lock().unwrap_or_else(PoisonError::into_inner).extend(stamp.map(|stamp| (name, (stamp, contents))));
        Ok(Blob::in_file(path.into(), 0, contents))
    }

    fn stamp(&self, path: &Path) {
        self.stamps.lock().unwrap_or_else(PoisonError::into_inner).note(path);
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
    pub fn require(&self, path: &Path) -> Result<(), Problem> {
        self.stamp(path);
        if path.is_file() { Ok(()) } else { Err(self.not_found(&path.to_string_lossy(), &[PathBuf::new()], |_| true)) }
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>, Problem> {
        if let Some(text) = self.unsaved.get(&canonical(path)) {
            return Ok(text.as_bytes().to_vec());
        }
        self.depend_on(path)?;
        let shown = path.display();
        let unreadable = |error: std::io::Error| {
            Problem::new(Code::MissingFile, format!("cannot read `{shown}`: {error}"), "check its permissions")
        };
        let file = fs::File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        if length >= TOO_MANY_BYTES {
            let message = format!("`{shown}` has {} GiB or more, which is too large to read", TOO_MANY_BYTES >> 30);
            return Err(Problem::new(Code::TooLarge, message, "make it smaller, or split it into several files"));
        }
        // Some files that a kernel makes up have no length and no end.
        let bytes = read_at(&file, 0, length).map_err(unreadable)?;
        self.take_fingerprint(path, Some(&bytes));
        if bytes.starts_with(LFS_POINTER) {
            let message = format!("`{shown}` is a Git LFS pointer, not the file itself");
            return Err(Problem::new(Code::BadAsset, message, "run `git lfs pull`, or check out with LFS enabled"));
        }
        Ok(bytes)
    }

    /// Records that nothing is at `path`, if so, since a file that appears there changes the build.
    pub fn is_absent(&self, path: &Path) -> bool {
        self.stamp(path);
        let is_absent = !path.is_file();
        if is_absent {
            self.take_fingerprint(path, None);
        }
        is_absent
    }

    /// Reads the files that a model refers to. A downloaded model must not pull a private file into
    /// a bundle, so each has to lie under the model's folder or under `root`.
    pub fn references_of(&self, model: &Path, root: &Path) -> impl Fn(&str, Need) -> Result<Referenced, Problem> {
        // The working directory is the root only for want of a better one, and all that is private lies under home.
        let holds_home = self.root.is_none()
            && root.as_os_str().is_empty()
            && std::env::home_dir().is_some_and(|home| canonical(&home).starts_with(canonical(root)));
        let folder = folder_of(model);
        let allowed: Vec<PathBuf> =
            [folder].into_iter().chain(Some(root).filter(|_| !holds_home)).map(canonical).collect();
        move |written, need| self.read_reference(written, need, folder, &allowed)
    }

    fn read_reference(
        &self,
        written: &str,
        need: Need,
        folder: &Path,
        allowed: &[PathBuf],
    ) -> Result<Referenced, Problem> {
        let outside = || {
            let message = format!("`{written}` lies outside the model's folder and the project");
            Problem::new(Code::OutsideProject, message, "move it beside the model, or pass a `--root` that holds it")
        };
        // On Windows, even looking for such a file would contact the machine that it names.
        if written.starts_with("//") {
            return Err(outside());
        }
        let is_allowed =
            |name: &String| allowed.iter().any(|allowed| canonical(&folder.join(name)).starts_with(allowed));
        self.is_absent(&folder.join(written));
        let name = self
            .listings
            .real(written, folder)
            .ok_or_else(|| self.not_found(written, &[folder.to_owned()], is_allowed))?;
        if !is_allowed(&name) {
            return Err(outside());
        }
        let bytes = match need {
            Need::Now => self.read(&folder.join(&name))?.into(),
            Need::Later => self.blob(&folder.join(&name))?,
        };
        Ok(Referenced { name: composed(&name), bytes })
    }

    fn not_found(&self, written: &str, folders: &[PathBuf], may_suggest: impl Fn(&String) -> bool) -> Problem {
        // The file may appear under another spelling, which only its folder tells of.
        folders.iter().for_each(|folder| self.stamp(folder_of(&folder.join(written))));
        if folders.iter().any(|folder| Path::new(".").join(folder).join(written).exists()) {
            let message = format!("`{written}` is a folder or a device, not a file");
            return Problem::new(Code::MissingFile, message, "name the file itself");
        }
        let help = match (
            folders.iter().find_map(|folder| self.listings.nearest(written, folder).filter(&may_suggest)),
            folders,
        ) {
            (Some(found), _) => Help::did_you_mean(written, &found),
            (None, [_, _]) if written.get(1..3) == Some(":/") => {
                "a drive letter holds on one machine only; write the path from the scene's folder".into()
            }
            (None, [_, _]) => {
                "a path starts from the scene's folder or from the project root, which `--root` sets".into()
            }
            (None, _) if !written.is_ascii() => {
                "put the file there; if its name looks garbled, save the file that names it as UTF-8".into()
            }
            (None, _) => "check the spelling, or put the file there".into(),
        };
        Problem::new(Code::MissingFile, format!("cannot find `{written}`"), help)
    }

    /// The canonical path of every file that was read, the fingerprints and the stamps.
    pub fn finish(self) -> (Vec<PathBuf>, Fingerprints, Stamps) {
        let dependencies = self.dependencies.into_inner().unwrap_or_else(PoisonError::into_inner);
        let fingerprints = self.fingerprints.unwrap_or_default().into_inner().unwrap_or_else(PoisonError::into_inner);
        (
            dependencies.into_iter().collect(),
            fingerprints,
            self.stamps.into_inner().unwrap_or_else(PoisonError::into_inner),
        )
    }
}

impl Assets for Files {
    fn locate(&self, written: &str, scene: &Path) -> Result<PathBuf, Problem> {
        let folders = [folder_of(scene).to_owned(), self.root_for(scene)];
        let mut wrongly_cased = None;
        for folder in &folders {
            self.is_absent(&folder.join(written));
            match self.listings.real(written, folder) {
                Some(real) if composed(&real) == composed(written) => return Ok(folder.join(real)),
                other => wrongly_cased = wrongly_cased.or(other),
            }
        }
        Err(wrongly_cased.map_or_else(
            || self.not_found(written, &folders, |_| true),
            |real| {
                let message = format!("`{written}` has the wrong letter case, which fails on Linux");
                let real = composed(&real);
                Problem::new(Code::MissingFile, message, Help::correcting(written, &real, format!("write `{real}`")))
            },
        ))
    }
}

impl Includes for Files {
    fn locate(&self, written: &str, scene: &Path) -> Result<PathBuf, Problem> {
        Assets::locate(self, written, scene)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        canonical(path)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, Problem> {
        self.read(path)
    }
}
