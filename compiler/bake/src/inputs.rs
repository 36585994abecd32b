//! Sorts the paths of a command line into scenes, configs and bare models.

use crate::Goal;
use crate::files::Files;
use bloss_scene::{Code, Diagnostic, FileId, Input, Sources};
use std::path::{Path, PathBuf};

pub fn read(
    paths: &[PathBuf],
    goal: Goal,
    files: &Files,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Input> {
    let mut inputs = Vec::new();
    for path in paths {
        match read_one(path, files, sources) {
            Ok(input) => inputs.push(input),
            Err(diagnostic) => diagnostics.push(*diagnostic),
        }
    }
    if let Some(&Input::Config(file)) = inputs.first()
        && goal.bakes()
        && diagnostics.is_empty()
        && inputs.iter().all(|input| matches!(input, Input::Config(_)))
    {
        let lonely = Diagnostic::new(Code::BadInputs, file.span(&(0..0)), "a config needs a scene to apply to");
        diagnostics.push(lonely.help("name a `.bloss` file or a model before it"));
    }
    inputs
}

fn read_one(path: &Path, files: &Files, sources: &mut Sources) -> Result<Input, Box<Diagnostic>> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let as_text: Option<fn(FileId) -> Input> = match extension.to_str() {
        Some("bloss") => Some(Input::Scene),
        Some("bcfg") => Some(Input::Config),
        _ => None,
    };
    let read = match as_text {
        Some(_) => files.read(path),
        None => files.require(path).map(|()| Vec::new()),
    };
    match (read, as_text) {
        (Ok(bytes), Some(input)) => sources.add_text(path, &bytes).map(input),
        (Ok(_), None) => Ok(Input::Model(sources.add_opaque(path))),
        (Err(problem), _) => Err(Box::new(problem.at(sources.add_opaque(path).span(&(0..0))))),
    }
}
