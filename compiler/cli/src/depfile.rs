//! `--depfile`: the files that a bundle is made from, in the syntax that Make and Ninja share.

use crate::Failure;
use crate::file_name::with_slashes;
use bloss_bake::canonical;
use std::path::{Path, PathBuf};

/// Each input also gets a rule of its own, so that Make builds again, and does not stop, once it is deleted.
pub fn text(output: &Path, inputs: &[PathBuf]) -> Result<String, Failure> {
    let here = canonical(Path::new(""));
    let inputs = inputs.iter().map(|input| escaped(input.strip_prefix(&here).unwrap_or(input)));
    let inputs: Vec<String> = inputs.collect::<Result<_, _>>()?;
    let listed: String = inputs.iter().map(|input| format!(" \\\n  {input}")).collect();
    // In a target, but nowhere else, Make takes `%` for a pattern.
    let rules: String =
        inputs.iter().filter(|input| !input.contains('%')).map(|input| format!("\n{input}:\n")).collect();
    Ok(format!("{}:{listed}\n{rules}", escaped(output)?))
}

fn escaped(path: &Path) -> Result<String, Failure> {
    let text = path.to_str().map(with_slashes);
    let text = text.filter(|text| !text.contains(|letter: char| letter.is_control() || ";=|\\".contains(letter)));
    let text = text.ok_or_else(|| {
        Failure::Message(format!(
            "a depfile cannot name {}; rename it without `;`, `=`, `|`, back slashes and control characters",
            path.display()
        ))
    })?;
    // A drive's colon is understood as it is.
    let (drive, rest) = text.split_at(if cfg!(windows) && text.get(1..2) == Some(":") { 2 } else { 0 });
    Ok(drive.to_owned() + &rest.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#").replace(':', "\\:"))
}
