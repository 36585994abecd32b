//! Bundles and state hashes are the same on a CPU without AVX or FMA, and in another locale, time zone and folder.

use crate::building::project;
use crate::display::Display;
use crate::project::{ASSETS, BLOSS, PLAYER, Project, assert_has, finish, text};
use crate::stored::copy_of_stored;
use std::process::Command;

/// It has a decimal comma, its capital of `i` is not `I`, and it takes bytes above 127 for letters.
const LOCALE: &str = "tr_TR.ISO-8859-9";

struct Abroad(Project);

impl Abroad {
    fn new() -> Self {
        let abroad = Self(Project::new());
        abroad.0.expect_status("localedef", &format!("--inputfile tr_TR --charmap ISO-8859-9 ./{LOCALE}"), 0);
        let point = finish(&mut abroad.send(abroad.0.command("locale", "decimal_point")), 0);
        assert_eq!(text(&point.stdout), ",\n");
        abroad
    }

    fn send(&self, mut command: Command) -> Command {
        command.env("LOCPATH", self.0.path("")).env("LC_ALL", LOCALE).env("TZ", "<+1345>-13:45");
        command
    }

    fn on_old_cpu(&self, project: &Project, program: &str, arguments: &str) -> Command {
        let mut command = self.send(project.command("qemu-x86_64", "-cpu Westmere"));
        command.arg(program).args(arguments.split(' '));
        command
    }
}

#[test]
fn every_decoder_and_encoder_gives_the_same_bytes_there() {
    let (abroad, project) = (Abroad::new(), project());
    project.write("sky.bloss", "<environment> { sky: daylight; }");
    let everything = "<environment> { sky: night; }
        [eye] { camera: smoothing = 3; physics_object: drag = 1; collider: box; text: Ação; sound: tune.ogg; sound: hum.mp3, spatial = true; }
        [mill] { model: windmill.fbx; state_machine: Turn; particle_system: sphere; }
        [robot] { model: robot.glb; state_machine: Wave, file = robot_moves.glb; }
        [slab] { shape: box; material: color_map = lossy.exr, height_map = art/paint.png, roughness_map = art/bumps.jpg; }";
    let mut lossy = exr::prelude::Image::from_channels(
        (50, 38),
        exr::prelude::SpecificChannels::rgb(|at: exr::prelude::Vec2<usize>| {
            (at.0 as f32 / 50.0, (at.0 * at.1 % 7) as f32 / 7.0, 0.3_f32)
        }),
    );
    lossy.layer_data.encoding.compression = exr::prelude::Compression::DWAA(None);
    exr::prelude::WritableImage::write(&lossy).to_file(project.path("lossy.exr")).unwrap();
    project.write("bloss.ron", r#"(import: [(files: "*.exr", format: bc1)])"#);
    project.write("all.bloss", everything);
    for name in ["tune.ogg", "hum.mp3", "windmill.fbx", "robot.glb", "robot_moves.glb"] {
        project.write(name, std::fs::read(format!("{ASSETS}/{name}")).unwrap());
    }
    // Above `draft`, other encoders and a larger cube take part.
    project.write(
        "fine.bloss",
        "<environment> { map: sky.hdr; } [slab] { shape: box; material: color_map = art/bumps.jpg; }",
    );
    for inputs in ["fine.bloss", "scene.bloss sky.bloss all.bloss --quality draft"] {
        project.bloss(&format!("build {inputs} --no-cache -o out.bpak"));
        finish(&mut abroad.on_old_cpu(&project, BLOSS, &format!("build {inputs} --no-cache -o old.bpak")), 0);
        assert!(project.read("old.bpak") == project.read("out.bpak"), "{inputs}");
    }

    for stage in ["scene", "all"] {
        project.play(&format!("--stage {stage} --ticks 200 --dump-state state.json"));
        let arguments = format!("old.bpak --stage {stage} --headless --ticks 200 --dump-state old.json");
        finish(&mut abroad.on_old_cpu(&project, PLAYER, &arguments), 0);
        assert_eq!(text(&project.read("old.json")), text(&project.read("state.json")));
    }
}

#[test]
fn a_game_with_scripts_a_navmesh_terrain_and_baked_light_builds_and_plays_the_same_there() {
    let (abroad, project) = (Abroad::new(), copy_of_stored(1));
    project.bloss("build project --no-cache -o out.bpak");
    let folder = project.path("\u{130}\u{15f} y\u{e9}ri, 100% (2)");
    std::fs::rename(project.path("project"), &folder).unwrap();
    finish(abroad.on_old_cpu(&project, BLOSS, "build --no-cache -j 3 -o ../old.bpak").current_dir(&folder), 0);
    assert!(project.read("old.bpak") == project.read("out.bpak"));

    std::fs::copy(folder.join("walk.ron"), project.path("walk.ron")).unwrap();
    for arguments in ["--replay walk.ron", "--stage land --ticks 100"] {
        project.play(&format!("{arguments} --save here.bsav"));
        finish(
            &mut abroad.on_old_cpu(&project, PLAYER, &format!("old.bpak --headless {arguments} --save old.bsav")),
            0,
        );
        assert!(project.read("old.bsav") == project.read("here.bsav"), "{arguments}");
    }
}

/// X11 makes winit take up the locale, which Luau's string functions would follow.
#[test]
fn scripts_in_a_window_know_nothing_of_the_locale() {
    let (abroad, display) = (Abroad::new(), Display::start(Project::new()));
    let script = r#"function tick(self) print(("i"):upper(), ("I"):lower(), ("\228"):find("%a"), `{0.5}`) end"#;
    display.project.write("say.luau", script);
    display.project.build("[a] { camera: ; script: say.luau; }");
    let output = finish(&mut abroad.send(display.command(PLAYER, "out.bpak --ticks 2 --size 16x16")), 0);
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).replace('\t', " ");
    assert_has(&said, &["I i nil 0.5"]);
}
