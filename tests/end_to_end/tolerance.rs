//! Both sides of the picture comparison: another driver passes, and each seeded change fails.
//!
//! With `--nocapture` it prints the table of docs/measurements.md.

use crate::project::{BLOSS, Project, finish, text};
use bloss_player::{Bundle, Player, Viewpoint};
use glam::Vec3;
use std::path::Path;

const YARD: &str = "<render> { tone_map: agx; } <environment> { sky: daylight; }
[camera] { transform: (0, 3, 9); camera: look_at = (0, 1, 0); }
[sun] { dir_light: direction = (0.6, -1, -0.3), color = 3; }
[floor] { shape: box, (6, 0.5, 6); transform: (0, -0.5, 0); material: color = 0.3; }
[post] { shape: cylinder, 0.3, 1; transform: (-2, 1, 0); material: (0.9, 0.7, 0.3), 1, 0.3; }
[ball] { shape: sphere, 0.8; transform: (1.5, 0.8, 1); material: color = (0.7, 0.1, 0.1); }";
const NIGHT: &str = "<render> { tone_map: aces; msaa: false; } <environment> { color: 0.002; }
[camera] { transform: (0, 3, 9); camera: look_at = (0, 1, 0); }
[moon] { dir_light: direction = (-0.5, -1, 0.2), color = (0.3, 0.35, 0.5); }
[lamp] { transform: (2, 1, 2); point_light: color = (2, 1.2, 0.5); }
[floor] { shape: plane, (5, 5); material: color = 0.4; }
[block] { shape: box, half_extents = 0.7; transform: (0, 0.7, 0), (0, 30, 0); }";

/// Each scene's name, text and exposure.
fn scenes() -> [(&'static str, String, f32); 3] {
    let terrace = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes/terrace.bloss")).unwrap();
    let terrace = terrace[..terrace.find("<test").unwrap()].replace("../assets-src", "assets-src");
    [("terrace", terrace, 1.15), ("yard", YARD.to_owned(), 1.0), ("night", NIGHT.to_owned(), 1.0)]
}

/// A ball of any colour that covers five pixels, somewhere over the ground in a picture 288 high.
fn speck(view: Viewpoint, random: &mut fastrand::Rng) -> String {
    let half_height = 2.0 * (view.fov.to_radians() / 2.0).tan();
    let [across, up, red, green, blue] = [(); 5].map(|()| random.f32());
    let aside = view.forward.cross(view.up) * (across - 0.5) + view.up * (up * 0.4 - 0.5);
    let Vec3 { x, y, z } = view.eye + view.forward * 2.0 + aside * half_height;
    let radius = (5.0 / std::f32::consts::PI).sqrt() * half_height / 144.0;
    format!(
        "[speck] {{ shape: sphere, {radius}; transform: ({x}, {y}, {z}); material: color = ({red}, {green}, {blue}); }}"
    )
}

#[test]
fn another_driver_passes_and_every_seeded_change_fails() {
    let mut random = fastrand::Rng::with_seed(11);
    for (name, scene, exposure) in scenes() {
        let project = Project::new();
        project.write("scene.bloss", &scene);
        finish(project.command(BLOSS, "build scene.bloss -o out.bpak --root").arg(env!("CARGO_MANIFEST_DIR")), 0);
        let speck = speck(Player::new(Bundle::open(project.path("out.bpak")).unwrap(), 0).viewpoint(), &mut random);
        let run = |scene: &str, options: &str, backend: &str| {
            project.write("scene.bloss", scene);
            let mut command = project.command(BLOSS, &format!("test scene.bloss {options} --root"));
            let output = command.arg(env!("CARGO_MANIFEST_DIR")).env("WGPU_BACKEND", backend).output().unwrap();
            (output.status.success(), text(&output.stdout))
        };
        let base = format!("{scene} <test> {{ compare: picture; ticks: 88; }}");
        let whole = format!("{base} {speck}");
        assert!(run(&whole, "--update", "vulkan").0);

        let changes = [
            ("nothing", whole.clone()),
            ("speck gone", base.clone()),
            ("no shadows", format!("{whole} <shadows> {{ enabled: false; }}")),
            ("5% brighter", format!("{whole} <render> {{ exposure: {exposure} * 1.05; }}")),
            ("5% darker", format!("{whole} <render> {{ exposure: {exposure} * 0.95; }}")),
        ];
        // The baselines are Vulkan's, so each change has to show through the other driver's rounding.
        for (change, scene) in changes {
            let (has_passed, said) = run(&scene, "", "gl");
            assert_eq!(has_passed, change == "nothing", "{name}, {change}: {said}");
            let said = if has_passed { run(&format!("{scene} <test> {{ tolerance: 0; }}"), "", "gl").1 } else { said };
            println!("{name:8} {change:12} {}", said.lines().nth(1).unwrap().trim());
            assert!(has_passed || said.contains("tick-88.png differs in") && said.contains("(gl)"), "{said}");
        }
    }
}
