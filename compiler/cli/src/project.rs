//! What commands do without arguments: they work on the project around the working directory.

use crate::arguments::ProfileName;
use crate::{Failure, report};
use bloss_bake::{Layout, Options, PROJECT_FILE, nearest_project};
use std::path::{Path, PathBuf};

/// `instead` is what the command would take as an argument.
pub fn folder(root: Option<&Path>, instead: &str) -> Result<PathBuf, Failure> {
    root.map(Path::to_owned).or_else(nearest_project).ok_or_else(|| {
        Failure::Usage(format!(
            "there is no {PROJECT_FILE} here or above; name {instead}, or start a project with `bloss new DIR`"
        ))
    })
}

pub fn layout(folder: &Path, options: &Options) -> Result<Layout, Failure> {
    Layout::read(folder, options).map_err(|failed| {
        failed.diagnostics.iter().for_each(|each| report::to_stderr(&(each.render(&failed.sources, true) + "\n")));
        Failure::Message(format!("found {}", report::count(failed.diagnostics.len(), "error")))
    })
}

/// The bundle that is named, or else the one that `bloss build` writes for the project.
pub fn bundle(named: Option<PathBuf>, ProfileName { profile }: &ProfileName) -> Result<PathBuf, Failure> {
    let folder = match named {
        Some(folder) if folder.join(PROJECT_FILE).is_file() => folder,
        Some(bundle) => return Ok(bundle),
        None => folder(None, "a bundle")?,
    };
    let output = layout(&folder, &Options { profile: profile.clone(), ..Options::default() })?.profile.output;
    match output.unwrap_or_default() {
        output if output.exists() => Ok(output),
        output => Err(Failure::Message(format!("{} is not built yet; run `bloss build` first", output.display()))),
    }
}
