//! Menus, buttons and pauses.

use super::*;
use crate::project::{capture, patch};
use bloss_player::Mixdown;
use serde_json::json;

const MENU: &str = r#"<canvas> { width: 400; height: 300; } <environment> { color: 0; }
    prefab choice { text: "I", anchor = center; button: size = (100, 40), color = (0, 0, 1), focus_color = (0, 1, 0); }
    [m] {
        menu: toggle = pause; script: s.luau;
        [a : choice] { text: position = (0, 100); button: close; }
        [off : choice] { text: position = (0, 50); button: enabled = false; }
        [b : choice] { button: opens = sub; }
        [side : choice] { text: position = (120, 0); }
        [c : choice] { text: position = (0, -100); button: quit; }
    }
    [sub] { menu: ; [x : choice] { text: position = (-120, 0); } }"#;
const PRESSES: &str = "function press(self, button) table.insert(game, button.name) end";

fn focus_after(player: &mut Player, input: &str, value: f32) -> String {
    run(player, 3, &[(input, value)]);
    run(player, 1, &[]);
    player.state().focus.unwrap_or_default()
}

#[test]
fn keys_and_sticks_move_the_focus_and_open_and_close_menus() {
    let mut player = played(MENU, PRESSES, 1);
    assert!(entity(&player, "m/a").hidden && !player.state().paused);
    for (input, value, focus) in [
        ("menu_accept", 1.0, ""),
        ("pause", 1.0, "m/a"),
        ("menu_up", -0.3, "m/a"),
        ("menu_up", 1.0, "m/c"),
        ("menu_up", -1.0, "m/a"),
        ("menu_up", -0.8, "m/b"),
        ("menu_right", 1.0, "m/side"),
        ("menu_right", -1.0, "m/b"),
        ("menu_accept", 1.0, "sub/x"),
        ("menu_back", 1.0, "m/b"),
        ("menu_up", 1.0, "m/a"),
        ("menu_accept", 1.0, ""),
    ] {
        assert_eq!(focus_after(&mut player, input, value), focus, "{input} {value}");
        assert_eq!(player.state().paused, !focus.is_empty());
    }
    assert_eq!(game(&player), json!(["m/b", "m/a"]));
}

#[test]
fn the_mouse_presses_what_the_picture_shows_in_a_window_of_any_shape() {
    let mut player = played(MENU, PRESSES, 1);
    tap(&mut player, "pause");
    let picture = capture(&mut player, 800, 300);
    let (middle, pixels) = patch(&picture, |color| color == [0, 255, 0]);
    assert!(middle.distance(glam::Vec2::new(400.0, 50.0)) < 0.5 && (3800..4000).contains(&pixels), "{middle} {pixels}");
    let (letter, _) = patch(&image::imageops::crop_imm(&picture, 350, 30, 100, 40).to_image(), |[red, ..]| red > 128);
    assert!(letter.distance(glam::Vec2::new(50.0, 20.0)) < 1.0, "{letter}");

    let mut click = |x: f32, y: f32| {
        let at = [("view_width", 800.0), ("view_height", 300.0), ("cursor_x", x), ("cursor_y", y), ("click", 1.0)];
        run(&mut player, 1, &at[..4]);
        run(&mut player, 1, &at);
    };
    [(400.0, 200.0), (572.0, 150.0), (568.0, 168.0), (400.0, 50.0)].into_iter().for_each(|(x, y)| click(x, y));
    assert_eq!((game(&player), player.ending()), (json!(["m/side", "m/c"]), Some(&Ending::Quit)));
}

#[test]
fn a_pause_freezes_the_game_and_its_sound_while_the_menu_runs() {
    let scene = format!(
        "{GROUND} [view] {{ transform: (0, 2, 6); camera: look_at = (0, 1, 0); }}
        [m] {{ menu: toggle = pause; script: s.luau; }}
        [robot] {{ model: robot.glb; state_machine: Walk; script: s.luau; sound: tune.ogg; particle_system: sphere; lifetime: 9; }}
        [ball] {{ shape: sphere; transform: (1, 2, 0); collider: sphere, bounce = 0.8; physics_object: spin = (0, 0, 90); }}
        [lift] {{ shape: box; transform_animation: 1, (-3, 3, 0), (0, 90, 0), (1, 1, 1), 2; }}"
    );
    let script = "function tick(self) self.ticks = (self.ticks or 0) + 1 end";
    let project = built_in(Project::with_assets(&["robot.glb", "tune.ogg"]), &scene, script);
    let play = |player: &mut Player, mixdown: &mut Mixdown, ticks: u32, pause: f32| -> Vec<i16> {
        let step = |_| {
            run(player, 1, &[("pause", pause)]);
            mixdown.follow(player)
        };
        (0..ticks).flat_map(step).collect()
    };
    let [mut plain, mut paused] = [(); 2].map(|()| project.player());
    let [mut plain_mix, mut paused_mix] = [&plain, &paused].map(Mixdown::new);
    play(&mut paused, &mut paused_mix, 40, 0.0);
    let before = capture(&mut paused, 64, 48);
    play(&mut paused, &mut paused_mix, 2, 1.0);
    assert!(play(&mut paused, &mut paused_mix, 100, 0.0).iter().all(|&sample| sample == 0));
    assert!(capture(&mut paused, 64, 48) == before);
    play(&mut paused, &mut paused_mix, 1, 1.0);
    let resumed = play(&mut paused, &mut paused_mix, 60, 0.0);

    let unbroken = play(&mut plain, &mut plain_mix, 100, 0.0);
    assert_eq!(paused.state().entities[3..], plain.state().entities[3..]);
    assert_eq!(entity(&paused, "m").data.get("ticks").as_number(), Some(203.0));
    assert!(capture(&mut paused, 64, 48) == capture(&mut plain, 64, 48));
    // It goes on from the same place, to within a tick.
    let wanted = &unbroken[70 * 960..72 * 960];
    let miss = |start: usize| wanted.iter().zip(&resumed[start..]).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    assert!(wanted.iter().any(|&sample| sample > 1000) && (29 * 480..31 * 480).any(|frame| miss(2 * frame) < 200));
}

#[test]
fn a_panel_has_its_size_colour_and_anchor() {
    let scene = "<canvas> { width: 100; height: 100; } <environment> { color: 0; }
        [bar] { panel: (30, 10), #c04080, anchor = top_right, layer = 1; transform: (-10, -20, 0), scale = (2, 1, 1); }
        [shade] { panel: color = 1, alpha = 0.5; }";
    let picture = capture(&mut played(scene, "", 0), 300, 200);
    assert_eq!(patch(&picture, |color| color == [0xc0, 0x40, 0x80]), (glam::Vec2::new(220.0, 50.0), 120 * 20));
    assert!(picture[(0, 199)].0.iter().all(|part| part.abs_diff(128) <= 1));
}

#[test]
fn a_menu_s_key_does_not_close_another_unless_it_is_pause() {
    let mut player =
        played("[m] { menu: toggle = pause; } [bag] { menu: toggle = boost, pauses = false; [b] {} }", "", 1);
    let open_after = ["pause", "boost", "pause", "boost", "pause"].map(|input| {
        tap(&mut player, input);
        (player.state().paused, !entity(&player, "bag/b").hidden)
    });
    assert_eq!(open_after, [(true, false), (true, false), (false, false), (false, true), (false, false)]);
}

#[test]
fn a_script_hears_of_each_move_of_the_focus() {
    let scene = r#"[m] { menu: open = true; script: s.luau;
        [a] { text: "a", position = (0, 100); button: ; } [b] { text: "b", position = (0, 0); button: ; } }"#;
    let mut player =
        played(scene, r#"function focus(self, button) game.seen = `{game.seen or ""} {button.name}` end"#, 3);
    run(&mut player, 5, &[("menu_up", -1.0)]);
    run(&mut player, 5, &[("cursor_x", 20.0), ("cursor_y", 20.0)]);
    run(&mut player, 5, &[("cursor_x", 20.0), ("cursor_y", 120.0)]);
    assert_eq!(game(&player)["seen"], " m/b m/a");
}
