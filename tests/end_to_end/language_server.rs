//! `bloss lsp`. In the texts here, `‸` is the cursor.

use crate::lsp_client::Editor;
use crate::project::{Project, assert_has};
use serde_json::{Value, json};

const PROPS: &str =
    "let $gap = 1 + 1.5;\n// Walks about.\nprefab walker { model: robot.glb; [hat] { timer: $gap; } }\n";

fn editor() -> Editor {
    let project = Project::with_assets(&["robot.glb", "chime.wav"]);
    project.write("props.bloss", PROPS);
    project.write("art/old crate.glb", "");
    Editor::start(project)
}

fn each<'v>(list: &'v Value, key: &str) -> Vec<&'v str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

#[test]
fn diagnostics_follow_the_typing_the_assets_and_the_disk() {
    let mut editor = editor();
    editor.type_in("scene.bloss", "[c] { camera: ; }\r\n[🙂 e\u{301}] { shap: box; }");
    let found = editor.diagnostics("scene.bloss", &["did you mean `shape`?"]);
    assert_eq!((editor.excerpt("scene.bloss", &found[0]["range"]), &found[0]["severity"]), ("shap".into(), &json!(1)));

    editor.type_in("scene.bloss", "[c] { camera: ; } [a] { model: robot.glb; state_machine: Wakl; }");
    editor.diagnostics("scene.bloss", &["did you mean `Walk`?"]);
    editor.type_in("scene.bloss", "[c] { camera: ; } [a] { model: late.glb; }");
    editor.diagnostics("scene.bloss", &["late.glb"]);
    editor.project.write("late.glb", editor.project.read("robot.glb"));
    editor.diagnostics("scene.bloss", &[]);
    assert!(editor.quit());
}

#[test]
fn an_included_file_is_checked_as_part_of_the_scene_that_includes_it() {
    let mut editor = editor();
    editor.project.write("main.bloss", "let $size = -1; include \"my part.bloss\"; [c] { camera: ; }");
    editor.project.write("my part.bloss", "");
    editor.type_in("my part.bloss", "[a] { shape: sphere, $size; }");
    let found = editor.diagnostics("my part.bloss", &["radius"]);
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], editor.uri("main.bloss"));
    editor.diagnostics("main.bloss", &["radius"]);
    editor.type_in("my part.bloss", "[a] { shape: sphere, -$size; }");
    editor.diagnostics("main.bloss", &[]);
}

#[test]
fn completion_knows_what_fits_in_text_that_does_not_parse() {
    let mut editor = editor();
    for (marked, label, result, unfit) in [
        ("[a] { phys‸", "physics_object", "[a] { physics_object: ", "exposure"),
        ("[a] { timer: (\n}\n<render> { ‸", "exposure", "{ exposure: ", "timer"),
        ("<env‸", "environment", "<environment", "timer"),
        ("<render> { tone_map: ‸", "agx", "tone_map: agx", "box"),
        ("[a] { material: color = (1, 0, 0), ro‸", "roughness", "), roughness = ", "color"),
        ("[a] { shape: sphere, ‸", "radius", "sphere, radius = ", "half_extents"),
        ("[a] { model: ‸", "robot.glb", "model: robot.glb", "chime.wav"),
        ("[a] { model: art/o‸; }", "old crate.glb", "model: \"art/old crate.glb\";", "robot.glb"),
        ("include \"‸", "props.bloss", "\"props.bloss", "robot.glb"),
        ("include props.bloss; [a : w‸", "walker", "[a : walker", "hat"),
        ("include props.bloss; [a : walker] { state_machine: ‸", "Walk", "state_machine: Walk", "head"),
        ("[a] { state: idle, ‸\n model: robot.glb; }", "Idle", "state: idle, Idle", "head"),
        ("[a] { model: robot.glb; [b] { attach: ‸", "forearm.L", "attach: forearm.L", "Walk"),
        ("[r] { model: robot.glb; } [b] { attach: ‸, to = r; }", "head", "attach: head, to", "Walk"),
        ("let $x = 1; prefab p { let $size = 1; } prefab q : p {} [a : q] { let $‸; }", "$size", "let $size;", "$x"),
        ("include props.bloss; [a : walker] { timer: 1; without: ‸; }", "hat", "without: hat;", "timer"),
        ("include props.bloss; [a : walker] { [h‸] {} }", "hat", "[hat] {}", "walker"),
        ("[post] {} [a] { attach: to = ‸", "post", "to = post", "Walk"),
        ("include props.bloss; [x] { let $own = 1; } for $i in 0..2 { [a] { timer: 2 * $‸", "$gap", "2 * $gap", "$own"),
    ] {
        let offers = editor.ask("completion", marked);
        let labels = each(&offers, "label");
        assert!(labels.contains(&label) && !labels.contains(&unfit), "{marked}: {labels:?}");
        let offer = &offers[labels.iter().position(|each| *each == label).unwrap()];
        assert_has(&editor.edited("scene.bloss", &json!([offer["textEdit"]])), &[result]);
    }
    assert_eq!(editor.ask("completion", "[a] { // sh‸"), json!([]));
}

#[test]
fn hover_and_hints_explain_what_is_written() {
    let mut editor = editor();
    for (marked, parts) in [
        ("[a] { colli‸der: box", &["**collider**", "collider: box"][..]),
        ("[a] { material: rough‸ness = ", &["roughness", "from 0 to 1"]),
        ("<render> { expo‸sure: 1; }", &["exposure"]),
        ("include props.bloss; [a : wal‸ker] {", &["model: robot.glb;", "Walks about."]),
        ("include props.bloss; [a] { timer: $g‸ap; }", &["let $gap = 1 + 1.5; // 2.5"]),
        ("[a] { timer: s‸in(3); }", &["sin(degrees)"]),
    ] {
        assert_has(editor.ask("hover", marked)["contents"]["value"].as_str().expect(marked), parts);
    }
    let hints = editor.ask("inlayHint", "[a] { transform: 1, 2, 3, (0, 9, 0), scale = 2; shape: sphere, 4; } [b");
    let as_edit =
        |hint: &Value| json!({"range": {"start": hint["position"], "end": hint["position"]}, "newText": hint["label"]});
    assert_eq!(
        editor.edited("scene.bloss", &hints.as_array().unwrap().iter().map(as_edit).collect()),
        "[a] { transform: position =1, 2, 3, rotation =(0, 9, 0), scale = 2; shape: kind =sphere, radius =4; } [b"
    );
}

#[test]
fn definitions_and_the_outline_lead_to_names() {
    let mut editor = editor();
    for (marked, file, name) in [
        ("include props.bloss; [a : wal‸ker] {", "props.bloss", "walker"),
        ("include props.bloss; [a_$g‸ap] {}", "props.bloss", "$gap"),
        ("include props.bloss; [a : walker] {} [b] { attach: to = a/h‸at; }", "props.bloss", "hat"),
        ("[ball] {} <test> { expect: ba‸ll.speed, below = 1; }", "scene.bloss", "ball"),
        ("include pro‸ps.bloss;", "props.bloss", ""),
    ] {
        let found = editor.ask("definition", marked);
        assert_eq!(
            (each(&found, "uri"), editor.excerpt(file, &found[0]["range"])),
            (vec![&*editor.uri(file)], name.into())
        );
    }
    let outline =
        editor.ask("documentSymbol", "let $n = 2; <render> {} prefab p { [lid] { timer: ( } } for $i in 0..2 { [c");
    assert_eq!(each(&outline, "name"), ["$n", "render", "p", "for $i"]);
    assert_eq!([2, 3].map(|at| each(&outline[at]["children"], "name")), [["lid"], ["c"]]);
}

#[test]
fn a_rename_reaches_every_use_and_refuses_to_change_the_scene() {
    let mut editor = editor();
    editor.project.write("other.bloss", "include props.bloss; [o : walker] { timer: $gap; [hat] {} } // $gap");
    let mut rename = |marked: &str, name: &str| {
        let changes = editor.try_ask("rename", marked, json!({"newName": name}))?["changes"].take();
        let files = ["scene.bloss", "props.bloss", "other.bloss"];
        Ok::<_, String>(files.map(|file| editor.edited(file, changes.get(editor.uri(file)).unwrap_or(&json!([])))))
    };
    let [scene, props, other] =
        rename("include props.bloss; [a_${gap}] { timer: $g‸ap; [b] { let $gap = 2; timer: $gap; } }", "step").unwrap();
    assert_eq!(scene, "include props.bloss; [a_${step}] { timer: $step; [b] { let $gap = 2; timer: $gap; } }");
    assert_eq!(props, PROPS.replace("$gap", "$step"));
    assert_has(&other, &["timer: $step;", "// $gap"]);

    let all = rename("include props.bloss; [walker : wal‸ker] {} for $i in 0..0 { [b : walker] {} }", "bot").unwrap();
    assert_has(&all.concat(), &["[walker : bot]", "[b : bot]", "prefab bot", "[o : bot]"]);
    let all = rename("include props.bloss; [a : walker] {} [b] { attach: to = a/h‸at; }", "cap").unwrap();
    assert!(all.iter().all(|text| text.contains("cap") && !text.contains("hat")), "{all:?}");

    assert_has(&rename("let $a = 1; [e] { let $‸b = 2; timer: $a + $b; }", "a").unwrap_err(), &["would clash"]);
    assert_has(&rename("prefab ‸p {}", "two words").unwrap_err(), &["is no name"]);
}

#[test]
fn formatting_and_quick_fixes_edit_the_text() {
    let mut editor = editor();
    let options = json!({"options": {"tabSize": 2, "insertSpaces": false}});
    let edits = editor.try_ask("formatting", "// 🙂\r\n[a]{timer:1\r\n}\r\n", options.clone()).unwrap();
    assert_eq!(editor.edited("scene.bloss", &edits), "// 🙂\r\n[a]\r\n{\r\n    timer: 1;\r\n}\r\n");
    assert_eq!(editor.try_ask("formatting", "[a]{timer:(", options), Ok(Value::Null));

    for (marked, fixed) in [
        ("[a] { material: col‸our = 1; } [b", "material: color = 1;"),
        ("[a] { model: ro‸bt.glb; }", "model: robot.glb;"),
        ("include props.bloss; [a : wa‸kler] {}", "[a : walker]"),
        ("[a] { collider: box; physics_o‸bject: (1, 0, 0), (0, 5, 0), 2; }", "force = (0, 5, 0), mass = 2;"),
        ("[a] { transform: (1, ‸2, 3); }", "transform: position = (1, 2, 3);"),
    ] {
        let actions = editor.try_ask("codeAction", marked, json!({"context": {"diagnostics": []}})).unwrap();
        assert_has(&editor.edited("scene.bloss", &actions[0]["edit"]["changes"][editor.uri("scene.bloss")]), &[fixed]);
    }
}

#[test]
fn a_swatch_shows_a_colour_as_the_display_would() {
    let mut editor = editor();
    let scene = "let $tint = #ff8000; [a] { transform: (1, 0, 0); shape: box; material: color = (1, 0.2159, 0), emissive = $tint; }";
    let swatches = editor.ask("documentColor", scene);
    let shown = |swatch: &Value| {
        let level = |part: &str| (swatch["color"][part].as_f64().unwrap() * 255.0).round() as u8;
        (editor.excerpt("scene.bloss", &swatch["range"]), ["red", "green", "blue"].map(level))
    };
    let shown: Vec<_> = swatches.as_array().unwrap().iter().map(shown).collect();
    assert_eq!(shown, [("#ff8000".into(), [255, 128, 0]), ("(1, 0.2159, 0)".into(), [255, 128, 0])]);
    let picked = json!({"range": swatches[1]["range"], "color": {"red": 0, "green": 0.5, "blue": 1, "alpha": 1}});
    assert_eq!(
        each(&editor.try_ask("colorPresentation", scene, picked).unwrap(), "label"),
        ["(0, 0.214, 1)", "#0080ff"]
    );
}

#[test]
fn every_request_is_answered_at_every_keystroke() {
    let scene = "include \"props.bloss\";\r\nlet $é = (1, #f80); // 🙂\nprefab p : walker { state: \"a\", Idle; }\n\
                 for $i in 0..2 { [e\u{301}_${i} : p] { text: ~🙂~; [b] { attach: head, to = \"x/y\"; } } }\n\
                 <test t> { expect: @a.position.y, below = hex(f) }";
    let (mut editor, mut random) = (editor(), fastrand::Rng::with_seed(2));
    let more = json!({"context": {"diagnostics": [], "includeDeclaration": true, "triggerKind": 1}, "newName": "z"});
    for (at, _) in scene.char_indices().filter(|(at, _)| !scene[..*at].ends_with('\r')) {
        let marked = format!("{}‸{}", &scene[..at], if random.bool() { "" } else { &scene[at..] });
        for method in [
            "completion",
            "hover",
            "definition",
            "references",
            "codeAction",
            "documentSymbol",
            "documentColor",
            "inlayHint",
            "rename",
        ] {
            let answer = editor.try_ask(method, &marked, more.clone());
            assert!(answer.err().is_none_or(|said| method == "rename" && !said.contains("bug")), "{method}: {marked}");
        }
    }
    assert!(editor.request("textDocument/hover", json!({})).is_err() && editor.request("unknown", json!({})).is_err());
    assert!(editor.quit());
}
