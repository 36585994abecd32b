//! `--timings`.

use crate::building::project;
use crate::project::{BLOSS, PLAYER, Project, assert_has, statistic, text};
use std::collections::HashMap;

/// Each span after those around it, with its asset if it has one. It fails unless spans nest and time goes forward.
fn spans(project: &Project, file: &str) -> Vec<String> {
    let (trace, mut threads, mut spans) = (project.json(file), HashMap::<u64, (f64, Vec<&str>)>::new(), Vec::new());
    for event in trace.as_array().unwrap().iter().filter(|event| event["ph"] != "M") {
        let ((last, open), name) =
            (threads.entry(event["tid"].as_u64().unwrap()).or_default(), event["name"].as_str().unwrap());
        assert!(std::mem::replace(last, event["ts"].as_f64().unwrap()) <= *last);
        if event["ph"] == "B" {
            open.push(name);
            spans.push(
                open.join("/") + &event["args"]["asset"].as_str().map(|asset| format!(" {asset}")).unwrap_or_default(),
            );
        } else {
            assert_eq!((event["ph"].as_str(), open.pop()), (Some("E"), Some(name)));
        }
    }
    assert!(threads.values().all(|(_, open)| open.is_empty()));
    spans
}

fn count(spans: &[String], part: &str) -> usize {
    spans.iter().filter(|span| span.ends_with(part)).count()
}

#[test]
fn a_build_and_each_tick_and_frame_are_traced() {
    let project = project();
    project.bloss("build scene.bloss -o out.bpak --quality draft --timings");
    let built = spans(&project, "timings.json");
    let parts =
        ["check the scenes", "import art/sign.gltf", "bake sky.hdr", "bake art/bumps.jpg", "save/write the bundle"];
    assert_eq!(parts.map(|part| count(&built, part)), [1, 1, 1, 2, 1], "{built:?}");

    let played = project.play("--ticks 3 --draw --size 32x32 --stats --timings deep/play.json");
    let parts = ["open the bundle", "tick/physics/rapier", "frame", "frame/shadows/driver", "prepare the scenery"];
    assert_eq!(
        (parts.map(|part| count(&spans(&project, "deep/play.json"), part)), statistic(&played, "frames")),
        ([1, 3, 4, 4, 1], 3)
    );

    project.bloss("run scene.bloss --quality draft --headless --ticks 2 --timings run.json");
    assert_eq!(["plan", "tick", "bake sky.hdr"].map(|part| count(&spans(&project, "run.json"), part)), [1, 2, 0]);
}

#[test]
fn a_failed_build_is_traced_too_and_a_bad_path_is_refused_first() {
    let project = Project::new();
    project.write("scene.bloss", "[a] { model: \"say 'hi' \u{e9}.glb\"; }");
    project.write("say 'hi' \u{e9}.glb", "not a model");
    project.expect_status(BLOSS, "build scene.bloss -o out.bpak --timings t.json", 1);
    assert_eq!(count(&spans(&project, "t.json"), "import say 'hi' \u{e9}.glb"), 1);
    assert_has(&text(&project.expect_status(BLOSS, "build --timings scene.bloss", 2).stderr), &["must end in .json"]);
    let refused = project.expect_status(PLAYER, "gone.bpak --timings scene.bloss/t.json", 1);
    assert_has(&text(&refused.stderr), &["cannot write scene.bloss/t.json"]);
}
