//! The real window, under Xvfb.

use crate::display::{Display, assert_ends_well, wait};
use crate::project::{PLAYER, Project, Running, assert_has, finish, position, statistic, text};
use std::io::Write;

const SCENE: &str = "<window> { title: \"Test window\"; width: 200; height: 120; }
    <render> { tone_map: none; } <environment> { color: 0; background: (0, 0, 0.216); }
    [camera] { transform: (0, 0, 5); camera: look_at = (0, 0, 0); camera_controller: speed = 4; }
    [block] { shape: box; material: emissive = (1, 0, 0); }
    [ball] { transform: (0, 0, 50); physics_object: ; collider: sphere; }";
const SKY: [u8; 3] = [0, 0, 128];
const BLOCK: [u8; 3] = [255, 0, 0];

#[test]
fn the_window_draws_survives_resizes_and_takes_keys() {
    let display = Display::start(Project::built(SCENE));
    let mut player =
        Running(display.command(PLAYER, "out.bpak --dump-state state.json --screenshot last.png").spawn().unwrap());
    display.wait_for(100, 60, BLOCK);
    let window = display.xdotool("search --name Test.window");

    for (width, height) in [(600, 400), (1, 1), (333, 217)] {
        display.xdotool(&format!("windowsize --sync {window} {width} {height}"));
        display.wait_for(width / 2, height / 2, if width > 1 { BLOCK } else { display.pixel(0, 0) });
    }
    display.wait_for(332, 216, SKY);

    display.xdotool(&format!("windowfocus --sync {window} keydown d"));
    display.wait_for(166, 108, SKY);
    display.xdotool("keyup d key Escape");
    assert_ends_well(&mut player);

    let camera = position(&display.project.json("state.json"), "camera");
    assert!(camera.x > 0.5 && (camera.z - 5.0).abs() < 0.01, "{camera}");
    assert_eq!(display.project.image("last.png").dimensions(), (333, 217));
}

#[test]
fn a_window_and_a_headless_run_reach_the_same_state() {
    let display = Display::start(Project::built(SCENE));
    let output = finish(&mut display.command(PLAYER, "out.bpak --ticks 37 --dump-state windowed.json --stats"), 0);
    assert!(statistic(&output, "frames") > 1 && statistic(&output, "new pipelines") == 0);
    display.project.state(37);
    assert_eq!(text(&display.project.read("windowed.json")), text(&display.project.read("state.json")));
}

#[test]
fn what_is_recorded_in_a_window_replays_headless_and_at_another_frame_rate() {
    let bindings =
        "<input> { axis: move_right, l, -j; action: fire, mouse_left; axis: zoom, wheel; action: quit, f10; }";
    let display = Display::start(Project::built(&format!("{SCENE} {bindings}")));
    let mut player =
        Running(display.command(PLAYER, "out.bpak --record taped.ron --dump-state live.json").spawn().unwrap());
    display.wait_for(100, 60, BLOCK);
    let window = display.xdotool("search --name Test.window");
    display.xdotool(&format!("windowfocus --sync {window} key Escape mousemove 50 50 click 4 mousedown 1 mousemove_relative 20 0 mouseup 1 keydown l"));
    display.wait_for(100, 60, SKY);
    display.xdotool("keyup l key F10");
    assert_ends_well(&mut player);

    let project = &display.project;
    assert_has(&project.text("taped.ron"), &["\"move_right\": 1.0", "\"fire\": 1.0", "\"zoom\": ", "\"look_right\": "]);
    project.play("--replay taped.ron --dump-state headless.json");
    assert_eq!(project.text("headless.json"), project.text("live.json"));
    for size in ["16x16", "640x480"] {
        finish(
            &mut display.command(PLAYER, &format!("out.bpak --replay taped.ron --size {size} --dump-state again.json")),
            0,
        );
        assert_eq!(project.text("again.json"), project.text("live.json"));
    }
}

#[test]
fn a_recording_survives_ctrl_c() {
    let display = Display::start(Project::built(SCENE));
    let mut player = Running(display.command(PLAYER, "out.bpak --record taped.ron").spawn().unwrap());
    display.wait_for(100, 60, BLOCK);
    finish(display.command("sh", "-c").arg(format!("kill -INT {}", player.0.id())), 0);
    assert_ends_well(&mut player);
    display.project.play("--replay taped.ron");
}

#[test]
fn a_gamepad_can_come_and_go_while_the_window_is_open() {
    const STICK_X: [u16; 2] = [3, 0];
    const HAT_X: [u16; 2] = [3, 0x10];
    const SOUTH: [u16; 2] = [1, 0x130];
    let bindings = "<input> { dead_zone: 0.2; action: next, pad_right; action: quit, pad_south; }";
    let display = Display::start(Project::built(&format!("{SCENE} {bindings}")));
    let project = &display.project;
    project.write("fake.c", include_str!("fake_gamepad.c"));
    project.expect_status("cc", "-shared -fPIC -o fake.so fake.c", 0);
    project.write("input/empty", "");
    let mut command = display.command(PLAYER, "out.bpak --record taped.ron");
    command
        .env("LD_PRELOAD", project.path("fake.so"))
        .env("FAKE_INPUT", project.path("input"))
        .env("GILRS_DISABLE_UDEV", "1");
    let mut player = Running(command.spawn().unwrap());
    display.wait_for(100, 60, BLOCK);

    let plug_in = |name: &str| {
        project.expect_status("mkfifo", name, 0);
        std::fs::OpenOptions::new().read(true).write(true).open(project.path(name)).unwrap()
    };
    // The kernel's `input_event`, with its time left at zero.
    let send = |mut pad: &std::fs::File, part: [u16; 2], value: i32| {
        pad.write_all(&[&[0; 16][..], part.map(u16::to_ne_bytes).as_flattened(), &value.to_ne_bytes()].concat())
            .unwrap();
    };
    let first = plug_in("input/event0");
    [(HAT_X, 1), (HAT_X, 0), (STICK_X, 600)].into_iter().for_each(|(part, value)| send(&first, part, value));
    display.wait_for(100, 60, SKY);
    std::fs::remove_file(project.path("input/event0")).unwrap();
    // Were the first still counted, its stick would outweigh this one's.
    let second = plug_in("input/event1");
    send(&second, STICK_X, -400);
    // gilrs takes one piece of news each time that it wakes, so keep it awake as udev's own edits would.
    let touch = || second.set_permissions(second.metadata()?.permissions());
    assert!(wait(|| touch().is_ok() && display.pixel(100, 60) == BLOCK));
    send(&second, SOUTH, 1);
    assert_ends_well(&mut player);
    assert_has(
        &project.text("taped.ron"),
        &["\"next\": 1.0", "\"next\": 0.0", "\"move_right\": 0.5", "\"move_right\": -0.25"],
    );
}

#[test]
fn sound_goes_to_the_device_and_without_one_the_player_says_so_once() {
    let project = Project::with_assets(&["hum.mp3"]);
    project.build(&format!("{SCENE} [a] {{ sound: hum.mp3, looping = true; }}"));
    project.write("none.conf", "");
    // ALSA hands what is played to a command, which keeps the first of it that is not silence.
    project.write("listen.sh", "tr -d '\\000' | head -c 4000 > heard; cat > /dev/null");
    project
        .write("pipe.conf", "pcm.default { type file; slave.pcm { type null }; file \"|sh listen.sh\"; format raw }");
    let display = Display::start(project);
    let play = |config: &str| {
        let mut command = display.command(PLAYER, "out.bpak --ticks 30");
        text(&finish(command.env("ALSA_CONFIG_PATH", display.project.path(config)), 0).stderr)
    };
    let said = play("none.conf");
    assert!(said.matches("no sound device").count() == 1 && !said.contains("ALSA lib"), "{said}");
    assert!(!play("pipe.conf").contains("sound"));
    assert!(wait(|| display.project.path("heard").metadata().is_ok_and(|file| file.len() == 4000)));
}
