//! Games in the real window, under Xvfb.

use super::*;
use crate::display::{Display, assert_ends_well, wait};
use crate::project::{BLOSS, PLAYER, Running, assert_has, finish, statistic, text};
use std::fs::File;

const WINDOW: &str = "<window> { title: Game; width: 400; height: 200; } <canvas> { width: 100; height: 100; }
    <render> { tone_map: none; } <environment> { color: 0; background: (0, 0, 1); }";
const BLUE: [u8; 3] = [0, 0, 255];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];

fn open(display: &Display, program: &str, arguments: &str) -> Running {
    display.project.write("logs/said", "");
    let mut command = display.command(program, arguments);
    command
        .env("XDG_DATA_HOME", display.project.path("data"))
        .stderr(File::create(display.project.path("logs/said")).unwrap());
    let player = Running(command.spawn().unwrap());
    display.wait_for(5, 190, BLUE);
    display.xdotool(&format!("windowfocus --sync {}", display.xdotool("search --name Game")));
    player
}

#[track_caller]
fn wait_to_hear(display: &Display, words: &str) {
    let said = || display.project.text("logs/said");
    assert!(wait(|| said().contains(words)), "`{words}` is not in:\n{}", said());
}

#[test]
fn the_mouse_is_captured_in_play_and_presses_buttons_in_the_menu() {
    let scene = format!(
        r#"{WINDOW} {GROUND} [hero] {{ transform: (0, 1, 0); collider: capsule; character: ; camera: ; first_person: ; script: s.luau; }}
        [m] {{ menu: toggle = pause;
            [a] {{ text: " ", anchor = left; button: close, size = 20, color = (1, 0, 0), focus_color = (0, 1, 0); }}
            [b] {{ text: " ", anchor = right; button: quit, size = 20, color = (1, 0, 0), focus_color = (0, 1, 0); }} }}"#
    );
    let script = "function tick(self) if input.value('look_right') > 0 then print('looked') end game.up = (game.up or 0) + input.value('look_up') end";
    let display = Display::start(built(&scene.replace("size = 20", "size = (20, 20)"), script));
    let mut player = open(&display, PLAYER, "out.bpak --record run.ron");
    assert!(wait(|| {
        display.xdotool("mousemove_relative 40 0");
        display.project.text("logs/said").contains("looked")
    }));
    display.xdotool("mousemove_relative 0 30");
    display.xdotool("mousemove 600 400");
    assert!(!display.xdotool("getmouselocation").contains("x:600"));
    // A button that opens under the hidden mouse must not take the focus.
    display.xdotool("mousemove 382 100");
    display.xdotool("key Escape");
    display.wait_for(20, 100, GREEN);
    display.xdotool("mousemove 380 100");
    display.wait_for(20, 100, RED);
    display.xdotool("click 1");
    assert_ends_well(&mut player);
    display.project.play("--replay run.ron --dump-state s.json");
    let recording = display.project.text("run.ron");
    assert!(recording.contains(r#""cursor_x": 190"#) && !recording.contains(r#""cursor_x": 191"#));
    assert_eq!(display.project.json("s.json")["ended"], true);
    assert!((display.project.json("s.json")["game"]["up"].as_f64().unwrap() + 30.0).abs() < 0.1);
}

#[test]
fn a_key_is_rebound_and_saves_go_to_the_user_s_data() {
    let script = r#"function tick(self)
        if not game.key then
            game.key = input.listen()
            if game.key then input.bind("jump", { game.key }) print("bound") end
        elseif input.pressed("jump") then
            saves.write("slot")
            quit()
        end
    end"#;
    let display = Display::start(built(&format!("{WINDOW} <game> {{ name: \"../My game\"; }} {SCRIPTED}"), script));
    let mut player = open(&display, PLAYER, "out.bpak");
    display.xdotool("key k");
    wait_to_hear(&display, "bound");
    display.xdotool("key k");
    assert_ends_well(&mut player);
    display.project.play("--load data/bloss/saves/___my_game/slot.bsav --dump-state s.json");
    assert_eq!(display.project.json("s.json")["game"]["key"], "k");
}

#[test]
fn an_edited_script_goes_on_with_its_state_and_an_error_waits_for_its_cure() {
    let script = |line: &str| {
        format!(
            "function start(self) self.number = math.random(100) print('started') end\nfunction tick(self)\n{line}\nend"
        )
    };
    let paint = |color: &str| script(&format!("config('environment').background = vector.create({color})"));
    let display = Display::start(built(&format!("{WINDOW} {SCRIPTED}"), &script("")));
    let (mut player, project) = (open(&display, BLOSS, "run scene.bloss --dump-state s.json"), &display.project);
    project.write("s.luau", paint("self.number / self.number, 0, 0"));
    display.wait_for(5, 190, RED);
    assert_eq!(project.text("logs/said").matches("started").count(), 1);

    project.write("s.luau", script("self.nothing.here = 1"));
    wait_to_hear(&display, "s.luau:3");
    assert!(wait(|| display.pixel(2, 2) != RED));
    project.write("s.luau", paint("0, 1, 0"));
    display.wait_for(2, 2, GREEN);
    display.xdotool("key Escape");
    assert_ends_well(&mut player);

    project.write("s.luau", script("error('broken')"));
    assert_has(
        &text(&finish(&mut display.command(BLOSS, "run scene.bloss --no-watch"), 1).stderr),
        &["s.luau:3: broken"],
    );
}

#[test]
fn spawning_menus_and_a_change_of_stage_need_no_new_pipeline_and_match_a_headless_run() {
    let project = saves::busy_game();
    project.write("first.bloss", format!("{WINDOW} [c] {{ camera: ; script: first.luau; }}"));
    project.write("first.luau", "function start(self) stage.change('scene', 0.1) end");
    project.bloss("build first.bloss scene.bloss -o out.bpak");
    project.write("in.ron", r#"(ticks: 90, input: {0: {"move_forward": 1}, 60: {"pause": 1}})"#);
    project.play("--replay in.ron --record run.ron");
    let output =
        finish(&mut Display::start(project).command(PLAYER, "out.bpak --replay run.ron --stats --size 160x90"), 0);
    assert_eq!([statistic(&output, "ticks"), statistic(&output, "new pipelines")], [90, 0]);
}
