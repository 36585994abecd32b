mod common;
mod composing;
mod formatting;
mod limits;

use bloss_bundle::components::{Camera, CameraController, Collider, ColliderKind, Model, PhysicsObject, Transform};
use bloss_bundle::configs::{Environment, Render};
use bloss_bundle::schema::{Custom, Declared, Registry};
use bloss_scene::{Code, Stage};
use common::{check_files, check_text, component};
use std::path::PathBuf;

#[test]
fn positional_named_and_flattened_arguments_agree() {
    let expected = Transform { position: [1.0, 2.0, 3.0], rotation: [0.0; 3], scale: [2.0; 3] };
    for text in [
        "transform: (1, 2, 3), (0, 0, 0), (2, 2, 2);",
        "transform: 1, 2, 3, 0, 0, 0, 2, 2, 2,",
        "transform: (1, 2), (3, 0, 0, 0), ((2, 2), 2)",
        "transform: (1, 2, 3), scale = 2;",
        "transform: scale = (1, 1, 1) * 2, position = (10e-1, +2., 1 + 4 / 2);",
    ] {
        assert_eq!(component::<Transform>(text), expected, "{text}");
    }
}

#[test]
fn numbers_are_read_as_programmers_type_them() {
    assert_eq!(component::<Transform>("transform: (1.0f, .5F, 1e3f);").position, [1.0, 0.5, 1000.0]);
    assert_eq!(component::<Model>("model: 1f;").path.0, "1f");
}

#[test]
fn a_comma_is_an_error_wherever_it_could_be_a_decimal_one() {
    for text in [
        "transform: (1,5, 2,5, 3,5)",
        "transform: (1,5,2,5,3,5)",
        "transform: scale = (1, 0,5, 1)",
        "camera: fov = 40,5",
        "shape: capsule, 0,5",
    ] {
        let checked = check_text(format!("[a] {{ {text}; }}"));
        assert!(
            checked.rendered.matches("error").count() == 1 && checked.rendered.contains("decimal comma"),
            "{}",
            checked.rendered
        );
    }
    for text in [
        "transform: (1,5,2)",
        "transform: 1,5,2, 0,0,0",
        "transform: (1,5, 2)",
        "transform: (1,5,2),(0,0,0); shape: plane, half_size = (1,5)",
    ] {
        assert_eq!(component::<Transform>(text).position, [1.0, 5.0, 2.0]);
    }
}

#[test]
fn curly_quotes_are_never_taken_for_text() {
    for value in ["“hello”", "“hello world”", "'hello'", "„hallo“", "“hello\""] {
        let checked = check_text(format!("[a] {{ text: {value}; }}"));
        assert!(checked.diagnostics[0].is_error(), "{value}");
        assert!(checked.rendered.contains("straight double quotes") || value.ends_with('"'), "{}", checked.rendered);
    }
}

#[test]
fn utf16_needs_no_mark_and_an_accent_may_be_apart_from_its_letter() {
    let text = "[cafe\u{301} du coin] { model: \"mode\u{300}les\\a b.glb\"; }";
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let entity =
            check_text(text.encode_utf16().flat_map(unit).collect::<Vec<u8>>()).stages.remove(0).entities.remove(0);
        assert_eq!((&*entity.name, &*entity.get::<Model>().unwrap().path.0), ("café du coin", "modèles/a b.glb"));
    }
}

#[test]
fn arguments_come_in_the_order_of_bloss1() {
    let collider: Collider = component("collider: sphere, 3, (0, -1, 0), 1, 4, 4294967295;");
    assert_eq!((collider.kind, collider.radius, collider.offset), (ColliderKind::Sphere, Some(3.0), [0.0, -1.0, 0.0]));
    assert_eq!((collider.immovable, collider.is_mask, collider.hits_mask), (true, 4, u32::MAX));

    let camera: Camera = component("camera: (1, 2, 3), (0, 1, 0), 35, 0.5, 900, 7.5;");
    assert_eq!((camera.offset, camera.fov, camera.near, camera.far), ([1.0, 2.0, 3.0], 35.0, 0.5, 900.0));
    assert_eq!(component::<Model>(r"model: props\new_crate.glb").path.0, "props/new_crate.glb");
}

#[test]
fn older_forms_are_told_apart_by_count() {
    let mut today: PhysicsObject = component("collider: box; physics_object: (1, 0, 0), (9, 9, 9), (0, 5, 0), 2;");
    assert_eq!((today.terminal, today.force, today.mass), (Some([9.0; 3]), [0.0, 5.0, 0.0], 2.0));
    let older: PhysicsObject = component("collider: box; physics_object: (1, 0, 0), (0, 5, 0), 2;");
    today.terminal = None;
    assert_eq!(older, today);
    let controller: CameraController = component("camera: ; camera_controller: 80, 0.03;");
    assert_eq!((controller.speed, controller.sensitivity), (Some([80.0; 3]), Some(0.03)));
}

#[test]
fn a_config_applies_to_the_stage_before_it_or_to_all() {
    let files: [(&str, &[u8]); 4] = [
        ("all.bcfg", b"<render> { exposure: 2; msaa: false; }"),
        ("one.bloss", b"<render> { exposure: 3; } <environment> { map: sky.hdr; intensity: 5; }"),
        ("one.bcfg", b"<environment> { color: 1; }"),
        ("two.bloss", b""),
    ];
    let stages = check_files(&Registry::built_in(), &files).stages;
    let render = |stage: &Stage| (stage.config::<Render>().exposure, stage.config::<Render>().msaa);
    assert_eq!((render(&stages[0]), render(&stages[1])), ((3.0, false), (2.0, false)));
    assert_eq!(
        stages[0].config::<Environment>(),
        Environment { color: [1.0; 3], intensity: 5.0, ..Environment::default() }
    );
    assert_eq!((stages[1].name.as_str(), stages[1].config::<Environment>()), ("two", Environment::default()));
}

#[test]
fn a_project_can_declare_its_own_component() {
    bloss_bundle::declare! {
        /// Opens.
        Component "door" as Door {
            /// In degrees.
            swing: f32 = 90.0 => .between(0, 180);
        }
        .positional("swing");
    }
    let mut registry = Registry::built_in();
    assert!(registry.add(Door::declaration()) && !registry.add(Door::declaration()));
    let checked = check_files(&registry, &[("a.bloss", b"[a] { door: 45; } [b] { door: 181; }")]);
    assert_eq!(checked.stages[0].entities[0].get(), Some(Door { swing: 45.0 }));
    assert_eq!(checked.diagnostics.iter().map(|each| each.code).collect::<Vec<_>>(), [Code::OutOfRange]);
}

#[test]
fn byte_order_marks_and_line_endings_change_nothing() {
    let text = "// é\n[a]\n{\n\tshap: box;\n}\n";
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{FEFF}{text}").encode_utf16().flat_map(unit).collect::<Vec<u8>>();
    let saved = [
        format!("\u{FEFF}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in saved {
        assert_eq!(check_text(bytes).rendered, check_text(text).rendered);
    }
    assert_eq!(check_text(b"[caf\xE9] {}").diagnostics[0].code, Code::Encoding);
}

#[test]
fn a_file_left_empty_by_a_failed_save_gets_a_warning() {
    for text in ["", " \r\n", "\u{FEFF}"] {
        assert!(check_text(text).rendered.starts_with("warning[W0403]: this file is empty"));
    }
    assert_eq!(check_text("// Empty on purpose.").rendered, "");
}

#[test]
fn a_component_may_have_no_fields() {
    let mut registry = bloss_scene::registry();
    registry.add_custom(&Custom { name: "marker".to_owned(), ..Custom::default() }).unwrap();
    for (statement, errors) in [("marker: ;", 0), ("marker: 1;", 1), ("marker: size = 1;", 1)] {
        let checked = check_files(&registry, &[("scene.bloss", format!("[a] {{ {statement} }}").as_bytes())]);
        assert_eq!(checked.diagnostics.len(), errors, "{}", checked.rendered);
    }
}

#[test]
fn diagnostics_read_as_they_should() {
    for name in ["syntax", "names", "values", "rules", "composing", "tests", "behaviour", "effects", "older"] {
        let text = std::fs::read(format!("tests/mistakes/{name}.bloss")).unwrap();
        insta::assert_snapshot!(name, check_text(text).rendered);
    }
}

#[test]
fn mangled_scenes_never_panic_and_leave_only_valid_values() {
    let texts = ["syntax", "names", "values", "rules", "tests", "behaviour", "effects", "older", "composing"]
        .map(|name| std::fs::read(format!("tests/mistakes/{name}.bloss")).unwrap());
    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..1000 {
        let mut text = texts[round % texts.len()].clone();
        for _ in 0..random.usize(1..12) {
            let (from, to) = (random.usize(..text.len() - 8), random.usize(..text.len() - 8));
            let piece = text[from..from + random.usize(..8)].to_vec();
            text.splice(to..to + random.usize(..8), piece);
        }
        for stage in check_text(&text).stages {
            for record in stage.entities.iter().flat_map(|entity| &entity.components).chain(&stage.configs) {
                assert!(
                    record.declaration.fields.iter().zip(&record.values).all(|(field, value)| field.accepts(value))
                );
            }
        }
    }
}

#[test]
fn the_generated_pages_are_current() {
    let pages = [
        ("reference", bloss_scene::reference_page(&bloss_scene::registry())),
        ("diagnostics", bloss_scene::diagnostics_page()),
    ];
    for (name, generated) in pages {
        let path = PathBuf::from(format!("../../docs/{name}.md"));
        if std::env::var_os("BLOSS_UPDATE_DOCS").is_some() {
            bloss_bundle::write_atomically(&path, generated.as_bytes()).unwrap();
        }
        assert!(std::fs::read_to_string(&path).unwrap() == generated, "docs/{name}.md is out of date: run `./x docs`");
    }
}
