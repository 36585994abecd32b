//! The README and the pages under docs/.

use crate::project::{ASSETS, BLOSS, PLAYER, Project, assert_has, finish, mean_difference, text};
use image::codecs::jpeg::JpegEncoder;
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

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// The file that a snippet's first line says it belongs in.
fn file_of<'a>(snippet: &'a str, opening: &str) -> Option<&'a str> {
    snippet.lines().next()?.strip_prefix(opening).filter(|name| !name.contains(' '))
}

#[test]
fn every_scene_snippet_builds_without_a_warning() {
    let mut count = 0;
    for (page, text) in pages() {
        let project = Project::new();
        for (language, snippet) in blocks(&text) {
            let is_header = |line: &str| line.starts_with(['[', '<']) || line.starts_with("prefab ");
            let is_scene = snippet.lines().any(is_header) && snippet.contains('{');
            assert!(!is_scene || !language.is_empty(), "{page:?} has a scene that is not marked as one:\n{snippet}");
            if language == "luau" {
                let file = file_of(snippet, "-- ").unwrap();
                project.write(file, snippet);
                project.check(&format!("[a] {{ script: {file}; }}"), 0);
            } else if language == "bloss" && !page.ends_with("tutorial.md") && !page.ends_with("making-a-game.md") {
                let file = file_of(snippet, "// ").unwrap_or("example.bloss");
                project.write(file, snippet);
                let arguments = format!("build {file} --deny-warnings --quality draft -o out.bpak --root");
                finish(project.command(BLOSS, &arguments).arg(ASSETS), 0);
                if snippet.contains("script:") || snippet.contains("seek:") {
                    project.play("--ticks 200");
                }
                if snippet.contains("<test \"") {
                    let tests = format!("test {file} --update --quality draft --filter :: --root");
                    finish(project.command(BLOSS, &tests).arg(ASSETS), 0);
                }
                count += 1;
            }
        }
    }
    assert!(count > 20, "{count}");
}

#[test]
fn the_shaders_in_the_manual_build_and_its_error_is_a_real_one() {
    let (project, page) = (Project::new(), include_str!("../../docs/shaders.md"));
    let of = |wanted| blocks(page).filter(move |&(language, _)| language == wanted).map(|(_, block)| block);
    assert_eq!(of("wgsl").count(), 2);
    of("wgsl").zip(["stripes.wgsl", "shift.wgsl"]).for_each(|(code, file)| project.write(file, code));
    let scene =
        "[c] { camera: ; } [a] { shape: box; shader: stripes.wgsl; } <post_processing> { shader_pass: shift.wgsl; }";
    assert!(!project.check(scene, 0).contains("warning"));
    project.replace("stripes.wgsl", "point.local", "point.locale");
    assert_has(&project.check(scene, 1), &[of("").next().unwrap()]);
}

#[test]
fn the_project_file_in_the_manual_builds() {
    let project = Project::new();
    let (_, file) = blocks(include_str!("../../docs/projects.md")).find(|(language, _)| *language == "ron").unwrap();
    project.write("bloss.ron", file);
    let listed = file.split('"').filter(|name| name.ends_with(".bloss") || name.ends_with(".bcfg"));
    listed.for_each(|name| project.write(name, "// Empty."));
    project.write("models/a.bloss", "// Empty.");
    project.bloss("build --profile release");
    assert!(project.path("dist/game.bpak").exists());
    assert_eq!(project.test("--list", 0).lines().count(), 3);
}

fn assert_is_shown(taken: &image::RgbImage, name: &str) {
    let shown = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name);
    if std::env::var_os("BLOSS_UPDATE_DOCS").is_some() {
        taken.write_with_encoder(JpegEncoder::new_with_quality(fs::File::create(&shown).unwrap(), 90)).unwrap();
    }
    assert!(mean_difference(taken, &image::open(shown).unwrap().into_rgb8()) < 2.0, "run `./x docs`");
}

#[test]
fn the_tutorial_for_games_leads_to_one_that_its_test_wins() {
    let project = Project::new();
    for (_, block) in blocks(include_str!("../../docs/making-a-game.md")) {
        file_of(block, "// ").or(file_of(block, "-- ")).into_iter().for_each(|file| project.write(file, block));
    }
    assert_has(&project.test("--deny-warnings --update", 0), &["1 passed, 1 updated"]);
    project.bloss("run --headless --ticks 95 --screenshot shown.png");
    assert_is_shown(&project.image("shown.png"), "making-a-game.jpg");
}

#[test]
fn the_script_error_in_the_manual_is_a_real_one() {
    let (project, page) = (Project::new(), include_str!("../../docs/scripts.md"));
    let first = |wanted| blocks(page).find(|&(language, _)| language == wanted).unwrap().1;
    project.write("door.luau", first("luau"));
    let hero = "[hero] { transform: (0, 0, 1.5); collider: sphere; physics_object: ; }";
    project.build(&(first("bloss").replace(", lamp = light", "") + hero));
    assert_has(&text(&project.expect_status(PLAYER, "out.bpak --headless --ticks 9", 1).stderr), &[first("")]);
}

/// Does what the tutorial says, step by step, with no window.
#[test]
fn the_tutorial_leads_to_a_tested_scene() {
    let (project, tutorial, mut folder) = (Project::new(), include_str!("../../docs/tutorial.md"), "");
    let run = |folder: &str, line: &str, status| {
        let (program, arguments) = line.split_once(' ').unwrap();
        let headless = if program != "bloss" || arguments == "run" { " --headless" } else { "" };
        let mut command =
            project.command(if program == "bloss" { BLOSS } else { PLAYER }, &(arguments.to_owned() + headless));
        let output = finish(command.current_dir(project.path(folder)), status);
        text(&[output.stdout, output.stderr].concat()).replace(std::path::MAIN_SEPARATOR, "/")
    };
    for (language, block) in blocks(tutorial) {
        match language {
            "sh" => block.lines().for_each(|line| match line.strip_prefix("cd ") {
                Some(inner) => folder = inner,
                None => _ = run(folder, line, 0),
            }),
            "bloss" => {
                let file = format!("{folder}/{}", file_of(block, "// Add to ").unwrap());
                project.write(&file, format!("{}\n{}\n", project.text(&file), block.split_once('\n').unwrap().1));
                run(folder, "bloss check --deny-warnings", 0);
            }
            _ => {
                project.replace("yard/scenes/props.bloss", "radius = 0.2", "raduis = 0.2");
                assert_has(&run(folder, "bloss check", 1), &[block]);
                project.replace("yard/scenes/props.bloss", "raduis", "radius");
            }
        }
    }
    assert_has(&run(folder, "bloss test --force", 0), &["3 passed"]);
    run(folder, "bloss run --headless --ticks 100 --screenshot shown.png", 0);
    assert_is_shown(&project.image("yard/shown.png"), "tutorial.jpg");

    project.replace("yard/scenes/main.bloss", "mass = 30", "mass = 0.1");
    assert_has(&run(folder, "bloss test", 1), &["2 failed", "carton_3_0"]);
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
                let words =
                    fs::read_to_string(target).unwrap().to_lowercase().replace('-', " ").replace(['`', ','], "");
                assert!(words.contains(&heading), "{page:?}: {link}");
            }
        }
    }
}
