//! `bloss fmt --named`. Only the checker knows which field a value fills, so it supplies the edits.

use super::File;
use crate::rewriting::meaning;
use crate::{Failure, report};
use bloss_bake::{Compilation, Goal, Options, PROJECT_FILE, canonical, project_root};
use bloss_scene::index::Edit;
use bloss_scene::index::apply;
use bloss_scene::{Code, Diagnostic};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

/// The edits for each statement of a file, by where it starts. They are `None` unless all its uses agree.
type Namings = BTreeMap<usize, Option<Vec<Edit>>>;

pub fn rewrite(files: &mut [File]) -> Result<(), Failure> {
    // A file may depend on what includes it, so its project is read too.
    let projects =
        files.iter().map(|file| project_root(&file.path, None)).filter(|root| root.join(PROJECT_FILE).is_file());
    let projects: BTreeSet<PathBuf> = projects.map(|root| canonical(&root)).collect();
    let roots: Vec<PathBuf> = files.iter().map(|file| file.path.clone()).chain(projects).collect();
    let before = compile(&roots, files);

    let mut namings: HashMap<PathBuf, (&Compilation, bloss_scene::FileId, Namings)> = HashMap::new();
    for compilation in &before {
        let paths: HashMap<_, _> =
            compilation.sources.files().map(|(id, source)| (id, canonical(&source.path))).collect();
        for (span, edits) in &compilation.index.namings {
            let Some(path) = paths.get(&span.file) else { continue };
            let (.., of_file) = namings.entry(path.clone()).or_insert_with(|| (compilation, span.file, Namings::new()));
            let known = of_file.entry(span.start).or_insert_with(|| edits.clone());
            known.take_if(|known| Some(&*known) != edits.as_ref());
        }
    }
    for file in files.iter_mut() {
        let Some((compilation, id, namings)) = namings.get(&canonical(&file.path)) else { continue };
        let text = compilation.sources.get(*id).text.as_deref().unwrap_or_default();
        file.text = apply(text, namings.values().flatten().flatten());
        for (&start, _) in namings.iter().filter(|(_, edits)| edits.is_none()) {
            let (line, message) = (text[start..].lines().next().unwrap_or_default(), "these arguments stay positional");
            let left = Diagnostic::new(Code::NoEffect, id.span(&(start..start + line.len())), message);
            let help =
                "it has an error, its uses differ, or its values cannot be split between the fields; name them by hand";
            report::to_stderr(&(left.help(help).render(&compilation.sources, true) + "\n"));
        }
    }

    let after = compile(&roots, files);
    match roots.iter().zip(before.iter().zip(&after)).find(|(_, (old, new))| meaning(old) != meaning(new)) {
        Some((root, _)) => Err(Failure::Message(format!(
            "naming the arguments would change the meaning of {}, so no file is changed; mend what `bloss check` reports first",
            root.display()
        ))),
        None => Ok(()),
    }
}

fn compile(roots: &[PathBuf], files: &[File]) -> Vec<Compilation> {
    let unsaved = files.iter().map(|file| (canonical(&file.path), file.text.as_str().into())).collect();
    let options = Options { unsaved, makes_index: true, ..Options::default() };
    roots.iter().map(|root| bloss_bake::compile(std::slice::from_ref(root), Goal::Syntax, &options, &())).collect()
}
