//! What a run leaves for CI: the page, JUnit XML, Markdown, and results to accept or merge.

use crate::project::{BLOSS, Project, assert_has, finish, without_driver};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

const HOSTILE: &str = "../<script>document.title='x'</script> \"&` ```]]>";

/// Two files, with baselines. One has a hostile name for its test, its camera and its entity.
fn suite() -> Project {
    let project = Project::new();
    let scene =
        "<render> { tone_map: none; } <environment> { color: (1, 0, 0); } [c] { camera: ; } <test *> { size: 64; }";
    project.write("scenes/plain.bloss", scene);
    let tests = format!("<test ~{HOSTILE}~> {{ camera: ~{HOSTILE}~, (0, 0, 1); }}");
    project.write(
        "scenes/&lt;b'.bloss",
        format!("{scene} [<img src=x onerror=\"document.title=1\">\u{1b}] {{ transform: (1, 0, 0); }} {tests}"),
    );
    project.test("scenes --update", 0);
    project
}

fn break_hostile(project: &Project) {
    project.replace("scenes/&lt;b'.bloss", "color: (1, 0, 0)", "color: (0, 0, 1)");
    project.replace("scenes/&lt;b'.bloss", "transform: (1, 0, 0)", "transform: (2, 0, 0)");
}

#[test]
fn hostile_names_stay_in_the_snapshot_folder_and_stay_text() {
    let project = suite();
    assert!(
        project
            .files()
            .iter()
            .all(|path| path.ends_with(".bloss")
                || path.starts_with("scenes/snapshots/") && path.split('/').count() == 5)
    );
    break_hostile(&project);
    assert!(!project.test("scenes --report out --junit junit.xml", 1).contains('\u{1b}'));

    let xml = project.text("junit.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let root = document.root_element();
    assert_eq!(["tests", "failures", "skipped"].map(|name| root.attribute(name).unwrap()), ["2", "1", "0"]);
    let failure = root.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert_eq!(failure.parent().unwrap().attribute("name").unwrap(), format!("scenes/&lt;b'.bloss::{HOSTILE}"));
    assert_has(failure.attribute("message").unwrap(), &["<img src=x", "position: (1, 0, 0) → (2, 0, 0)"]);
    assert_eq!(project.text("out/junit.xml"), xml);

    let markdown = project.text("out/summary.md");
    let events: Vec<_> = pulldown_cmark::Parser::new(&markdown).collect();
    assert!(
        !events
            .iter()
            .any(|event| matches!(event, pulldown_cmark::Event::Html(_) | pulldown_cmark::Event::InlineHtml(_)))
    );
    assert!(
        events.contains(&pulldown_cmark::Event::Code(format!("scenes/&lt;b'.bloss::{HOSTILE}").into())),
        "{markdown}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_page_shows_pictures_a_working_slider_and_state_in_a_browser() {
    let project = suite();
    break_hostile(&project);
    project.test("scenes", 1);
    // Alone in its folder, the page can only be whole if it holds all that it needs.
    project.write("alone/page.html", project.read("bloss-report/index.html"));
    let browser = crate::browser::Browser::open(&project, &project.path("alone/page.html"));

    assert_eq!(browser.evaluate("document.title"), "bloss test: 1 failed, 1 passed");
    assert_eq!(browser.evaluate("document.scripts.length"), 1);
    let texts = |selector: &str| {
        browser.evaluate(&format!(
            "[...document.querySelectorAll('{selector}')].filter(e => e.checkVisibility()).map(e => e.textContent)"
        ))
    };
    assert_eq!(texts(".name"), json!([format!("scenes/&lt;b'.bloss::{HOSTILE}"), "scenes/plain.bloss"]));
    assert_eq!(texts("td code"), json!(["position", "(1, 0, 0)", "(2, 0, 0)"]));
    assert_eq!(
        browser.evaluate("[...document.images].map(image => image.alt + image.naturalWidth).join()"),
        "Expected64,Actual64,Heat map64,Expected64,Actual64"
    );

    // The baseline is red and the new picture is blue.
    let red_share = || {
        let shown = browser.screenshot(".stack");
        let row = (0..shown.width()).map(|x| shown[(x, shown.height() / 2)].0);
        (row.filter(|color| *color == [255, 0, 0]).count() as f32 / shown.width() as f32 * 10.0).round() as u32
    };
    assert_eq!(red_share(), 5);
    browser.type_into(".slider input", &"\u{E014}".repeat(30));
    assert_eq!(red_share(), 8);
    browser.click(".stack");
    assert_eq!(red_share(), 5);
    browser.type_into("#filter", "PLAIN");
    assert_eq!(texts(".name"), json!(["scenes/plain.bloss"]));
}

#[test]
fn results_from_another_checkout_are_accepted_without_a_driver() {
    let (ci, home) = (suite(), suite());
    for project in [&ci, &home] {
        break_hostile(project);
        project.write_quad("scenes/new.gltf", json!({}), &[]);
    }
    ci.test("scenes --report out", 1);
    home.write("download/results.json", ci.read("out/results.json"));

    // From another folder the tests have other names, and are known by their inputs.
    let mut accept = home.command(BLOSS, "test . --accept ../download");
    finish(without_driver(accept.current_dir(home.path("scenes"))), 0);
    assert_has(&home.test("scenes", 0), &["3 passed"]);
    ci.test("scenes --update", 0);
    for file in ci.files().iter().filter(|file| file.contains("snapshots")) {
        assert!(home.read(file) == ci.read(file), "{file}");
    }
}

#[test]
fn a_report_cannot_choose_where_it_is_written() {
    let project = suite();
    break_hostile(&project);
    project.test("scenes --report out", 1);
    let (results, before) = (project.json("out/results.json"), project.files());
    for (field, value) in
        [("file", "../../../escape.png"), ("file", "/tmp.png"), ("file", "origins.ron"), ("actual", "AAAA")]
    {
        let mut forged = results.clone();
        forged["tests"][0]["mismatches"][1][field] = value.into();
        project.write("out/results.json", forged.to_string());
        project.test("scenes --accept out", 1);
    }
    let mut forged = results;
    (forged["tests"][0]["name"], forged["tests"][0]["file"]) = ("../escape.bloss".into(), "../escape.bloss".into());
    project.write("out/results.json", forged.to_string());
    project.test("scenes --accept out", 1);
    assert_eq!(project.files(), before);
    project.test("scenes", 1);
}

#[test]
fn a_report_of_other_inputs_is_accepted_only_by_force() {
    let project = suite();
    break_hostile(&project);
    project.test("scenes --report bloss-report", 1);
    // A run that passes leaves a report that was asked for as it is.
    project.test("scenes/plain.bloss", 0);
    project.replace("scenes/&lt;b'.bloss", "[c]", " [c]");
    project.test("scenes --accept bloss-report", 1);
    project.test("scenes", 1);
    project.replace("scenes/&lt;b'.bloss", " [c]", "  [c]");
    project.test("scenes --accept bloss-report --force", 0);
    project.test("scenes", 0);
}

#[test]
fn a_report_replaces_only_a_report() {
    let project = suite();
    project.write("site/index.html", "mine");
    let before = project.read("scenes/plain.bloss");
    for (arguments, status) in [
        ("--report site", 1),
        ("--junit scenes/plain.bloss", 1),
        ("--report out --junit a.xml", 0),
        ("--report out --junit a.xml", 0),
    ] {
        project.test(&format!("scenes {arguments}"), status);
    }
    assert!(project.text("site/index.html") == "mine" && project.read("scenes/plain.bloss") == before);
}

#[test]
fn a_newer_report_or_snapshot_is_refused_by_its_version_whatever_it_holds() {
    let project = Project::new();
    project.write("a.bloss", "<test> { compare: state; }");
    project.test("a.bloss --report out", 1);
    let mut results = project.json("out/results.json");
    results["tests"][0]["mismatches"][0]["actual"] = BASE64_STANDARD.encode("(version: 7, <").into();
    project.write("out/results.json", results.to_string());
    project.write("new/results.json", r#"{"version": 7, "tests": <"#);
    for arguments in [
        "test a.bloss --accept out",
        "test a.bloss --accept new",
        "test a.bloss --report new",
        "merge-reports new -o all",
    ] {
        let said = crate::project::text(&project.expect_status(BLOSS, arguments, 1).stderr);
        assert_has(&said, &["format version 7, but this bloss reads version 1"]);
    }
}

#[test]
fn shards_merge_into_one_report_and_a_lost_one_fails_it() {
    let project = suite();
    project.test("scenes --shard 2/2 --report shards/2", 0);
    let merge = |status| {
        crate::project::text(
            &project.expect_status(BLOSS, "merge-reports shards -o shards/all --junit all.xml", status).stdout,
        )
    };
    assert_has(&merge(1), &["FAILED   shard 1/2"]);
    project.test("scenes/plain.bloss --shard 1/2 --report shards/1 --no-cache", 0);
    assert_has(&merge(1), &["FAILED   shard 1/2"]);
    project.test("scenes --shard 1/2 --report shards/1", 0);
    assert_has(&merge(0), &["2 passed"]);

    break_hostile(&project);
    project.test("scenes --shard 1/2 --report shards/1", 1);
    assert_has(&merge(1), &["1 failed, 1 passed"]);
    assert_has(&project.text("all.xml"), &["tests=\"2\" failures=\"1\""]);
    project.test("scenes --accept shards/all", 0);
    project.test("scenes", 0);
}
