//! A lost device, a lost surface and a hidden window, brought about by a stand-in for the Vulkan loader.

use crate::display::{Display, assert_ends_well, wait};
use crate::project::{PLAYER, Project, Running, assert_has, finish, position, text};
use std::process::Command;

const SCENE: &str = "<window> { title: Frail; width: 100; height: 100; } <render> { tone_map: none; } <environment> { color: 0; }
    [camera] { transform: (0, 0, 5); camera: look_at = (0, 0, 0); } [block] { shape: box; material: (1, 0, 0), unlit = true; }
    [ball] { transform: (0, 0, 50); physics_object: ; collider: sphere; }";
const BLOCK: [u8; 3] = [255, 0, 0];
const FACING_NORMAL: [u8; 3] = [128, 128, 255];

pub fn with_faulty_loader(scene: &str) -> Project {
    let project = Project::built(scene);
    project.write("faulty.c", include_str!("faulty_vulkan.c"));
    let real = text(&project.expect_status("cc", "-print-file-name=libvulkan.so.1", 0).stdout);
    project.expect_status(
        "cc",
        &format!("-shared -fPIC -Wl,-z,nodelete -DREAL_LOADER={:?} -o libvulkan.so.1 faulty.c", real.trim()),
        0,
    );
    project
}

pub fn through_loader<'c>(command: &'c mut Command, project: &Project) -> &'c mut Command {
    command.env("LD_LIBRARY_PATH", project.path("")).env("WGPU_BACKEND", "vulkan")
}

#[test]
fn a_picture_is_taken_again_on_a_new_device_and_a_device_that_stays_lost_is_an_error() {
    let project = with_faulty_loader(SCENE);
    let shoot = |fault: &str, status| {
        project.write(fault, "");
        text(
            &finish(
                through_loader(&mut project.command(PLAYER, "out.bpak --headless --screenshot out.png"), &project),
                status,
            )
            .stderr,
        )
    };
    for fault in ["lost-in-submit", "lost-in-wait"] {
        assert_eq!(shoot(fault, 0), "");
        assert!(!project.path(fault).exists() && project.image("out.png")[(50, 50)].0 == BLOCK);
    }
    assert_has(&shoot("always-lost", 1), &["error: the graphics driver failed", "lost"]);
}

#[test]
fn the_window_plays_on_through_every_loss_and_while_it_is_hidden() {
    let display = Display::start(with_faulty_loader(SCENE));
    let project = &display.project;
    let mut player = Running(
        through_loader(&mut display.command(PLAYER, "out.bpak --dump-state state.json"), project).spawn().unwrap(),
    );
    display.wait_for(50, 50, BLOCK);
    let window = display.xdotool("search --name Frail");
    // A change of view shows that new frames still arrive.
    let is_alive = || {
        for color in [FACING_NORMAL, BLOCK] {
            display.xdotool(&format!("windowfocus --sync {window} key F4"));
            display.wait_for(50, 50, color);
        }
    };
    for fault in [
        "out-of-date",
        "surface-lost",
        "surface-lost-in-present",
        "lost-in-submit",
        "lost-in-acquire",
        "lost-in-present",
    ] {
        project.write(fault, "");
        assert!(wait(|| !project.path(fault).exists()), "{fault}");
        is_alive();
    }
    display.xdotool(&format!("windowunmap --sync {window} sleep 0.2 windowmap --sync {window}"));
    is_alive();
    display.xdotool("key Escape");
    assert_ends_well(&mut player);
    let state = project.json("state.json");
    assert!(
        position(&state, "ball").y < 0.0
            && project.state(state["tick"].as_u64().unwrap() as u32)["hash"] == state["hash"]
    );
}
