use bloss_bundle::schema::{Declared, Registry};
use bloss_scene::{Assets, Code, Diagnostic, Includes, Input, Problem, Setup, Sources, Stage, check, settle};
use std::path::{Path, PathBuf};

/// Every asset exists, beside the file that names it. Of scene text, only these files do.
struct Disk<'a>(&'a [(&'a str, &'a [u8])]);

impl Assets for Disk<'_> {
    fn locate(&self, written: &str, scene: &Path) -> Result<PathBuf, Problem> {
        Ok(scene.with_file_name(written))
    }
}

impl Includes for Disk<'_> {
    fn locate(&self, written: &str, scene: &Path) -> Result<PathBuf, Problem> {
        Assets::locate(self, written, scene)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        bloss_scene::testing::normalised(path)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, Problem> {
        let found = self.0.iter().find(|(name, _)| self.identity(name.as_ref()) == self.identity(path));
        found.map(|(_, bytes)| bytes.to_vec()).ok_or(Problem::new(Code::MissingFile, "it is missing", "add it"))
    }
}

pub struct Checked {
    pub stages: Vec<Stage>,
    pub diagnostics: Vec<Diagnostic>,
    pub rendered: String,
}

/// The first `count` files are the inputs.
fn check_some(registry: &Registry, files: &[(&str, &[u8])], count: usize) -> Checked {
    let (mut sources, mut inputs, mut diagnostics) = (Sources::default(), Vec::new(), Vec::new());
    for (name, bytes) in &files[..count] {
        match sources.add_text(name, bytes) {
            Ok(file) => inputs.push(if name.ends_with(".bcfg") { Input::Config(file) } else { Input::Scene(file) }),
            Err(diagnostic) => diagnostics.push(*diagnostic),
        }
    }
    let setup = Setup { registry, preset: None, includes: &Disk(files), assets: Some(&Disk(files)) };
    let stages = check(&mut sources, &inputs, setup, None, &mut diagnostics);
    settle(&mut diagnostics, &sources);
    let rendered = diagnostics.iter().map(|each| each.render(&sources, false)).collect::<Vec<_>>().join("\n\n");
    Checked { stages, diagnostics, rendered }
}

pub fn check_files(registry: &Registry, files: &[(&str, &[u8])]) -> Checked {
    check_some(registry, files, files.len())
}

/// `others` are there to be included.
pub fn check_with(text: &str, others: &[(&str, &str)]) -> Checked {
    let files = [("scene.bloss", text)].into_iter().chain(others.iter().copied());
    check_some(&bloss_scene::registry(), &files.map(|(name, text)| (name, text.as_bytes())).collect::<Vec<_>>(), 1)
}

pub fn check_text(text: impl AsRef<[u8]>) -> Checked {
    check_files(&bloss_scene::registry(), &[("scene.bloss", text.as_ref())])
}

#[track_caller]
pub fn component<T: Declared>(statements: &str) -> T {
    let checked = check_text(format!("[a] {{ {statements} }}"));
    assert!(!checked.diagnostics.iter().any(Diagnostic::is_error), "{}", checked.rendered);
    checked.stages[0].entities[0].get().unwrap()
}

pub fn codes(checked: &Checked) -> Vec<Code> {
    checked.diagnostics.iter().map(|each| each.code).collect()
}
