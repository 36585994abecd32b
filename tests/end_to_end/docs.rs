//! The README and the pages under docs/.

use crate::project::{ASSETS, BLOSS, Project, finish};
use std::fs;
use std::path::{Path, PathBuf};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain([root.join("README.md")]).filter(|path| path.extension().is_some_and(|found| found == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Each piece of `text` that stands between `open` and `close`.
fn between<'a>(text: &'a str, open: &'a str, close: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(open).skip(1).map(move |rest| rest.split_once(close).unwrap().0)
}

#[test]
fn every_example_scene_builds_without_a_warning() {
    let (project, pages) = (Project::new(), pages());
    let examples: Vec<&str> = pages.iter().flat_map(|(_, text)| between(text, "```bloss\n", "```")).collect();
    assert!(!examples.is_empty());
    for example in examples {
        project.write("example.bloss", example);
        finish(
            project
                .command(BLOSS, "build example.bloss --deny-warnings --quality draft -o out.bpak --root")
                .arg(ASSETS),
            0,
        );
    }
}

#[test]
fn the_page_for_bloss1_shows_its_preset_as_it_is() {
    let preset = include_str!("../../compiler/scene/src/presets/bloss1.bcfg");
    assert!(include_str!("../../docs/bloss1.md").contains(preset));
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for (page, text) in pages() {
        for link in between(&text, "](", ")") {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{page:?} links to {link}");
            if !anchor.is_empty() {
                let heading = format!("# {}\n", anchor.replace('-', " "));
                assert!(fs::read_to_string(target).unwrap().to_lowercase().contains(&heading), "{page:?}: {link}");
            }
        }
    }
}
