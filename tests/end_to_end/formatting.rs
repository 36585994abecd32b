//! `bloss fmt`. The properties of its layout are tested in `bloss-scene`.

use crate::project::{BLOSS, Project, assert_has, finish, text};
use std::fs::File;

const MESSY: &str = "// é\n[a]{transform:(1,2,3)\n}\n";
const TIDY: &str = "// é\n[a]\n{\n    transform: (1, 2, 3);\n}\n";

#[test]
fn check_shows_the_changes_and_a_file_with_a_syntax_error_is_left_alone() {
    let project = Project::new();
    project.write("scenes/deep/a.bloss", MESSY);
    project.write("scenes/broken.bcfg", "<render>{exposure:(1");
    let checked = project.expect_status(BLOSS, "fmt --check scenes/deep", 1);
    assert_has(&text(&checked.stdout), &["-[a]{transform:(1,2,3)", "+    transform: (1, 2, 3);"]);
    assert_eq!(project.text("scenes/deep/a.bloss"), MESSY);

    assert_has(&text(&project.expect_status(BLOSS, "fmt scenes", 1).stderr), &["broken.bcfg:1:"]);
    assert_eq!(
        [project.text("scenes/deep/a.bloss"), project.text("scenes/broken.bcfg")],
        [TIDY, "<render>{exposure:(1"]
    );
    project.bloss("fmt --check scenes/deep");

    project.write("piped", MESSY);
    let piped = finish(project.command(BLOSS, "fmt -").stdin(File::open(project.path("piped")).unwrap()), 0);
    assert_eq!(text(&piped.stdout), TIDY);
}

#[test]
fn a_file_keeps_its_encoding_and_line_endings() {
    let project = Project::new();
    let ways: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").replace('é', "e\u{301}").into(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for save in ways {
        project.write("a.bloss", save(MESSY));
        project.bloss("fmt a.bloss");
        assert_eq!(project.read("a.bloss"), save(TIDY));
    }
}

#[test]
fn named_gives_each_argument_its_name_and_modernises_older_forms() {
    let project = Project::new();
    project.build(
        "let $up = (0, 1, 0);
[camera] { camera: ; camera_controller: 80, 0.03; }
[a]
{
    transform: $up * 2, 0, 90, 0; // turned
    collider: sphere, 2, bounce = 0.5;
    physics_object: (1, 0, 0), (0, 5, 0), 2;
}
",
    );
    project.bloss("fmt --named scene.bloss");
    assert_has(
        &project.text("scene.bloss"),
        &[
            "transform: position = $up * 2, rotation = (0, 90, 0); // turned",
            "collider: kind = sphere, radius = 2, bounce = 0.5;",
            "physics_object: velocity = (1, 0, 0), force = (0, 5, 0), mass = 2;",
            "camera_controller: speed = ",
        ],
    );
    project.bloss("build scene.bloss -o named.bpak --deny-warnings");
    assert!(project.read("named.bpak") == project.read("out.bpak"));
}

#[test]
fn naming_never_changes_the_bundle_however_values_are_grouped() {
    let statements = [
        ("transform", 9),
        ("transform", 6),
        ("shape: box,", 3),
        ("collider: sphere,", 4),
        ("physics_object", 10),
        ("physics_object", 7),
        ("transform_animation: 2,", 20),
        ("timer", 1),
    ];
    let (project, mut random) = (Project::new(), fastrand::Rng::with_seed(4));
    let mut scene = "let $one = 1.5;\n".to_owned();
    for round in 0..400 {
        let ((head, mut left), mut arguments) = (statements[round % statements.len()], Vec::new());
        while left > 0 {
            let count = random.usize(1..=left.min(4));
            let values: Vec<_> =
                (0..count).map(|_| random.choice(["1", "2.", "$one", "1 + 2", "(3)"]).unwrap()).collect();
            arguments.push(if random.bool() { format!("({})", values.join(", ")) } else { values.join(", ") });
            left -= count;
        }
        let (colon, separator) =
            (if head.contains(':') { "" } else { ":" }, random.choice([", ", ", // note\n"]).unwrap());
        let collider = if head == "physics_object" { "collider: box;" } else { "" };
        scene += &format!("[e] {{ {collider} {head}{colon} {}; }}\n", arguments.join(separator));
    }
    project.build(&scene);
    project.bloss("fmt --named scene.bloss");
    let named = project.text("scene.bloss");
    assert_eq!(named.matches("// note").count(), scene.matches("// note").count());
    assert!(named.matches("position = ").count() > 50, "{named}");
    project.bloss("fmt --named --check scene.bloss");
    project.bloss("build scene.bloss -o named.bpak");
    assert!(project.read("named.bpak") == project.read("out.bpak"));
}

#[test]
fn the_samples_are_formatted() {
    finish(Project::new().command(BLOSS, "fmt --check scenes").current_dir(env!("CARGO_MANIFEST_DIR")), 0);
}
