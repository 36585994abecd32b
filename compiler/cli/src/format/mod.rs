//! `bloss fmt`.

mod named;

use crate::arguments::Format;
use crate::{Failure, project, report};
use bloss_bake::{Goal, Options, canonical, files_under};
use bloss_bundle::rewrite_atomically;
use bloss_grammar::Refusal;
use bloss_scene::{Code, Encoding, Sources, is_scene_text};
use std::io::Read;
use std::path::{Path, PathBuf};

/// What stdin is called in messages.
const STDIN: &str = "stdin.bloss";

struct File {
    path: PathBuf,
    is_stdin: bool,
    bytes: Vec<u8>,
    encoding: Encoding,
    /// With `\n` for line ends, and with the changes so far.
    text: String,
}

pub fn run(arguments: &Format) -> Result<(), Failure> {
    let (mut files, mut failures) = (Vec::new(), 0);
    for path in paths(&arguments.inputs)? {
        match File::read(path).and_then(File::formatted) {
            Ok(file) => files.push(file),
            Err(message) => {
                report::to_stderr(&message);
                failures += 1;
            }
        }
    }
    if arguments.named {
        named::rewrite(&mut files)?;
        files = files.into_iter().map(File::formatted).collect::<Result<_, _>>().map_err(Failure::Message)?;
    }
    let mut changed = 0;
    for file in &files {
        let bytes = file.encoding.encode(&file.text);
        changed += usize::from(bytes != file.bytes);
        let written = match (arguments.check, file.is_stdin) {
            (false, true) => {
                bloss_player::parts::print(&bytes)?;
                Ok(())
            }
            _ if bytes == file.bytes => Ok(()),
            (false, false) => rewrite_atomically(&file.path, &bytes),
            (true, _) => {
                report::result(&file.difference())?;
                Ok(())
            }
        };
        if let Err(error) = written {
            report::error(&format!("cannot write {}: {error}; check its permissions", file.path.display()));
            failures += 1;
        }
    }
    let (all, changes) = (report::count(files.len(), "file"), report::count(changed, "file"));
    match (failures, arguments.check) {
        (1.., _) => Err(Failure::Message(format!(
            "left {} unformatted, because of the errors above",
            report::count(failures, "file")
        ))),
        (0, true) if changed > 0 => {
            Err(Failure::Message(format!("{changes} would change; run `bloss fmt` without `--check`")))
        }
        _ if files.iter().all(|file| file.is_stdin) => Ok(()),
        _ => {
            report::status(if arguments.check { "Checked" } else { "Formatted" }, &format!("{all}: {changed} changed"));
            Ok(())
        }
    }
}

fn paths(inputs: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let inputs = if inputs.is_empty() { &[project::folder(None, "a file or a folder")?] } else { inputs };
    let mut paths = Vec::new();
    for input in inputs {
        let found = if input.is_dir() { files_under(input, usize::MAX, is_scene_text) } else { vec![input.clone()] };
        if found.is_empty() {
            return Err(Failure::Message(format!(
                "there is no .bloss or .bcfg file in {}; name another folder",
                input.display()
            )));
        }
        paths.extend(found.into_iter().map(|path| path.strip_prefix(".").map_or(path.clone(), Path::to_owned)));
    }
    let mut seen = std::collections::HashSet::new();
    paths.retain(|path| seen.insert(canonical(path)));
    Ok(paths)
}

impl File {
    /// Fails with what to print.
    fn read(path: PathBuf) -> Result<Self, String> {
        let (is_stdin, shown, mut bytes) =
            (path == Path::new("-"), report::printable(&path.to_string_lossy()), Vec::new());
        let read = match is_stdin {
            true => std::io::stdin().read_to_end(&mut bytes).map(drop),
            false if !path.is_file() => {
                return Err(report::error_text(&format!("cannot find {shown}; check the spelling")));
            }
            false if !is_scene_text(&path) => {
                return Err(report::error_text(&format!("{shown} is not a .bloss or .bcfg file; name only those")));
            }
            false => std::fs::read(&path).map(|all| bytes = all),
        };
        read.map_err(|error| report::error_text(&format!("cannot read {shown}: {error}; check its permissions")))?;
        let (path, mut sources) = (if is_stdin { STDIN.into() } else { path }, Sources::default());
        sources.add_text(&path, &bytes).map_err(|error| error.render(&sources, true) + "\n")?;
        let (encoding, text) = Encoding::decode(&bytes);
        Ok(Self { path, is_stdin, bytes, encoding, text })
    }

    fn formatted(self) -> Result<Self, String> {
        match bloss_grammar::format(&self.text) {
            Ok(text) => Ok(Self { text, ..self }),
            Err(Refusal::SyntaxErrors) => Err(self.syntax_errors()),
            Err(Refusal::MeaningChanged) => Err(report::error_text(&format!(
                "formatting would change the meaning of {}, which is a bug in bloss; it is left as it is",
                self.path.display()
            ))),
        }
    }

    fn syntax_errors(&self) -> String {
        let options =
            Options { unsaved: [(canonical(&self.path), self.text.as_str().into())].into(), ..Options::default() };
        let checked = bloss_bake::compile(std::slice::from_ref(&self.path), Goal::Syntax, &options, &());
        let errors = checked.diagnostics.iter().filter(|each| {
            let is_syntax = matches!(each.code, Code::Unexpected | Code::Unclosed | Code::TooDeep);
            is_syntax && checked.sources.get(each.span.file).path == self.path
        });
        errors.map(|each| each.render(&checked.sources, true) + "\n").collect::<Vec<_>>().join("\n")
    }

    /// As a unified diff.
    fn difference(&self) -> String {
        let (old, name) = (Encoding::decode(&self.bytes).1, self.path.to_string_lossy());
        if old == self.text {
            return report::printable(&format!("{name}: its line endings are mixed"));
        }
        let diff =
            similar::TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(&old, &self.text);
        let diff = diff.unified_diff().header(&name, &name).to_string();
        let printable = |line: &str| line.split('\t').map(report::printable).collect::<Vec<_>>().join("\t");
        diff.lines().map(printable).collect::<Vec<_>>().join("\n")
    }
}
