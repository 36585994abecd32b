//! Characters and the orbit camera. Without other settings, forward is −Z.

use super::*;
use serde_json::json;

const FORWARD: &[(&str, f32)] = &[("move_forward", 1.0)];
/// Of the hero's centre, as it stands at height 0.
const STANDING: f32 = 0.91;

fn hero_in(scene: &str, more: &str, script: &str) -> Player {
    let hero = format!(
        "prefab hero {{ transform: (0, 1, 0); collider: capsule, 0.4, 0.5; character: ; third_person: ; }}
        [hero : hero] {{ {more} }} [view] {{ camera: ; orbit_camera: hero; }}"
    );
    played(&format!("{hero} {scene}"), script, 30)
}

fn hero(scene: &str) -> Player {
    hero_in(&format!("{GROUND} {scene}"), "", "")
}

/// A slope that rises towards −Z from (0, 0, −2).
fn ramp(degrees: f32) -> String {
    format!(
        "[foot] {{ transform: (0, 0, -2), ({degrees}, 0, 0); [ramp] {{ transform: (0, -0.5, -20); collider: box, (3, 0.5, 20); }} }}"
    )
}

#[test]
fn it_walks_at_its_speed_in_every_direction_and_faces_that_way() {
    for (held, way) in [
        (FORWARD, Vec3::NEG_Z),
        (&[("move_right", 1.0), ("move_forward", -1.0)], Vec3::new(1.0, 0.0, 1.0).normalize()),
        (&[("move_right", -0.5)], Vec3::NEG_X * 0.5),
        (&[("move_right", 1.0), ("boost", 1.0)], Vec3::X * 1.6),
    ] {
        let mut player = hero("");
        run(&mut player, 50, held);
        let start = place(&player, "hero");
        run(&mut player, 100, held);
        assert_near(place(&player, "hero") - start, (way * 5.0).into(), 0.01);
        assert_near(glam::Quat::from_array(entity(&player, "hero").rotation) * Vec3::Z, way.normalize().into(), 1e-3);
        assert!((place(&player, "hero").y - STANDING).abs() < 0.01 && entity(&player, "hero").grounded == Some(true));
    }
}

fn peak_and_airtime(player: &mut Player, held: &[(&str, f32)]) -> (f32, usize) {
    let states = (0..150).map(|_| {
        run(player, 1, held);
        entity(player, "hero")
    });
    let aloft: Vec<f32> = states.filter(|state| state.grounded == Some(false)).map(|state| state.position[1]).collect();
    (aloft.iter().copied().fold(0.0, f32::max) - STANDING, aloft.len())
}

#[test]
fn a_jump_follows_its_parabola_also_against_a_wall_and_a_ceiling_stops_it() {
    let held = [("jump", 1.0), ("move_forward", 1.0)];
    let wall = "[wall] { transform: (0, 0, -0.95); collider: box, (5, 9, 0.5); }";
    for scene in ["", wall] {
        let (peak, ticks) = peak_and_airtime(&mut hero(scene), &held);
        let seconds = 2.0 * (2.0 * 1.2 / (2.0 * 9.81_f32)).sqrt();
        assert!((peak - 1.2).abs() < 0.02 && (ticks as f32 - seconds * 100.0).abs() <= 2.0, "{peak} {ticks}");
    }
    let (peak, ticks) =
        peak_and_airtime(&mut hero("[roof] { transform: (0, 2.8, 0); collider: box, (9, 0.5, 9); }"), &held);
    assert!((peak - 0.48).abs() < 0.03 && ticks < 36, "{peak} {ticks}");
}

#[test]
fn it_stays_on_the_ground_and_keeps_sliding_while_it_pushes_against_things() {
    let wall = "[wall] { transform: (0, 0, -1.5); shape: box, (30, 9, 0.5); collider: box; }";
    let side = "[side] { transform: (1.5, 0, 0), (0, 20, 0); collider: box, (0.5, 9, 9); }";
    let steep = ramp(60.0).replace("(3, ", "(30, ");
    for (scene, slides) in
        [(wall, true), (&wall.replace("r: box", "r: mesh"), true), (&steep, true), (&(wall.to_owned() + side), false)]
    {
        for collider in ["", "collider: box, (0.4, 0.9, 0.4);"] {
            let mut player = hero_in(&format!("{GROUND} {scene}"), collider, "");
            for tick in 0..600 {
                run(&mut player, 1, &[("move_forward", 0.8), ("move_right", if tick < 200 { 0.0 } else { 0.6 })]);
                let state = entity(&player, "hero");
                let keeps_speed = !slides || tick < 220 || (state.velocity.unwrap()[0] - 3.0).abs() < 0.3;
                assert!(state.grounded == Some(true) && keeps_speed, "{scene} {collider} {tick} {state:?}");
            }
        }
    }
}

#[test]
fn only_air_jumps_work_in_the_air() {
    for (more, height) in [("", 1.2), ("character: air_jumps = 1;", 2.4)] {
        let mut player = hero_in(GROUND, more, "");
        tap(&mut player, "jump");
        run(&mut player, 33, &[]);
        tap(&mut player, "jump");
        assert!((peak_and_airtime(&mut player, &[("jump", 1.0)]).0 - height).abs() < 0.03);
    }
}

#[test]
fn it_climbs_and_stands_on_slopes_up_to_its_limit() {
    for (degrees, climbs) in [(15.0, true), (44.0, true), (50.0, false), (75.0, false)] {
        let mut player = hero(&ramp(degrees));
        run(&mut player, 300, FORWARD);
        run(&mut player, 50, &[]);
        let top = place(&player, "hero");
        assert_eq!(top.y > 2.5, climbs, "{degrees}: {top}");
        assert!(climbs || top.y < STANDING + 0.1, "{degrees}: {top}");
        run(&mut player, 200, &[]);
        assert_near(place(&player, "hero"), top.into(), 0.005);
        for tick in 0..150 {
            run(&mut player, 1, &[("move_forward", -1.0)]);
            assert_eq!(entity(&player, "hero").grounded, Some(true), "{degrees}, on the way down at {tick}");
        }
    }
}

#[test]
fn it_takes_stairs_up_to_its_step_height_at_any_speed() {
    for (rise, push, climbs) in [(0.15, 1.0, true), (0.29, 1.0, true), (0.29, 0.25, true), (0.36, 1.0, false)] {
        let stairs = format!(
            "for $i in 1..6 {{ [step] {{ transform: (0, 0, -21 - $i * 0.5); collider: box, (3, $i * {rise}, 20); }} }}"
        );
        let mut player = hero(&stairs);
        run(&mut player, (200.0 / push) as u32, &[("move_forward", push)]);
        let height = place(&player, "hero").y - STANDING;
        assert!(
            (height - if climbs { 5.0 * rise } else { 0.0 }).abs() < 0.02,
            "{rise} {push}: {}",
            place(&player, "hero")
        );
    }
}

#[test]
fn it_crosses_the_seams_of_tiles_and_of_a_terrain_without_a_hitch() {
    let tiles = "for $i in 0..20 { [tile] { transform: (0, -0.5, -$i); collider: box, (2, 0.5, 0.5); } }";
    for scene in [tiles, "[land] { terrain: half_size = 30, height = 0.001; collider: mesh; }"] {
        let mut player = hero_in(scene, "", "");
        run(&mut player, 30, FORWARD);
        for tick in 0..250 {
            run(&mut player, 1, FORWARD);
            let state = entity(&player, "hero");
            assert!(state.grounded == Some(true) && state.velocity.unwrap()[2] < -4.9, "{scene} {tick} {state:?}");
        }
    }
}

#[test]
fn platforms_carry_it_along_up_down_and_round() {
    for (key, expected) in [
        ("(6, -0.5, 0), (0, 0, 0)", [5.0, STANDING, 0.0]),
        ("(0, 8.5, 0), (0, 0, 0)", [2.0, STANDING + 4.5, 0.0]),
        ("(0, -9.5, 0), (0, 0, 0)", [2.0, STANDING - 4.5, 0.0]),
        ("(0, -0.5, 0), (0, 180, 0)", [0.0, STANDING, -2.0]),
    ] {
        let lift = format!(
            "[lift] {{ transform: (0, -0.5, 0); collider: box, (3, 0.5, 3); timer: -0.3; transform_animation: 1, {key}, (1, 1, 1), 4; }}"
        );
        let mut player = hero_in(&lift, "transform: (2, 1, 0);", "");
        for _ in 0..200 {
            run(&mut player, 1, &[]);
            assert_eq!(entity(&player, "hero").grounded, Some(true), "{key}");
        }
        assert_near(place(&player, "hero"), expected, 0.03);
    }
}

#[test]
fn a_moving_wall_pushes_it_and_it_pushes_light_bodies_only() {
    let wall = "[wall] { transform: (-2, 1, 0); collider: box, (0.5, 1, 3); transform_animation: 1, (6, 1, 0), (0, 0, 0), (1, 1, 1), 4; }";
    let mut player = hero(wall);
    run(&mut player, 270, &[]);
    assert_near(place(&player, "hero"), [4.9, STANDING, 0.0], 0.06);
    for (mass, moves) in [(5, true), (500, false)] {
        let mut player = hero(&format!(
            "[crate] {{ transform: (0, 0.6, -2); collider: box, (1, 0.6, 0.6); physics_object: mass = {mass}; }}"
        ));
        run(&mut player, 200, FORWARD);
        assert_eq!(place(&player, "crate").z < -2.1, moves, "{mass}: {}", place(&player, "crate"));
    }
}

#[test]
fn triggers_and_walls_hear_of_it_and_a_teleport_touches_nothing_on_the_way() {
    let script = r#"
        function trigger_enter(self, other) table.insert(game, `in {other}`) end
        function trigger_exit(self, other) table.insert(game, `out {other}`) end
        function contact_begin(self, other)
            table.insert(game, `on {other}`)
            if other.name == "wall" then self.entity:teleport(vector.create(0, 0.91, 9)) end
        end"#;
    let scene = format!(
        "{GROUND} [zone] {{ transform: (0, 1, -2); collider: box, trigger = true; }} [wall] {{ transform: (0, 1, -5); collider: box; }}"
    );
    let mut player = hero_in(&scene, "script: s.luau;", script);
    run(&mut player, 120, FORWARD);
    assert_eq!(game(&player), json!(["on ground", "in zone", "out zone", "on wall"]));
    assert!(place(&player, "hero").z > 7.0 && place(&player, "view").z > 12.0);
}

#[test]
fn the_state_machine_of_the_manual_follows_speed_and_grounded() {
    let page = include_str!("../../../docs/behaviours.md");
    let scene = page.split("```bloss\n").nth(2).unwrap().split("```").next().unwrap();
    let mut player = built_in(Project::with_assets(&["robot.glb"]), scene, "").player();
    let steps: [(u32, &[_]); 5] = [(20, &[]), (30, FORWARD), (20, &[("jump", 1.0)]), (80, FORWARD), (30, &[])];
    let states = steps.map(|(ticks, held)| {
        run(&mut player, ticks, held);
        entity(&player, "hero").animation.unwrap().state
    });
    assert_eq!(states, ["Idle", "Walk", "Jump", "Walk", "Idle"]);
    assert!(place(&player, "hero").y.abs() < 0.02);
}

#[test]
fn first_person_looks_with_the_mouse_and_walks_level_that_way() {
    let scene = format!(
        "{GROUND} [hero] {{ transform: (0, 1, 0); collider: capsule, 0.4, 0.5; character: ; camera: look_at = (0, 1, -9); first_person: sensitivity = 0.5; }}"
    );
    let mut player = played(&scene, "", 30);
    run(&mut player, 1, &[("look_right", 180.0), ("look_up", 60.0)]);
    run(&mut player, 100, FORWARD);
    let (view, position) = (player.viewpoint(), place(&player, "hero"));
    assert_near(view.forward, [30_f32.to_radians().cos(), 0.5, 0.0], 1e-3);
    assert_near(position, [5.0 - 5.0 * 5.0 / (2.0 * 40.0), STANDING, 0.0], 0.04);
    assert_near(view.eye - position, [0.0, 0.7, 0.0], 1e-4);
}

#[test]
fn the_orbit_camera_circles_zooms_and_stays_in_front_of_walls() {
    let scene = "[view] { camera: ; orbit_camera: distance = 10, pitch = 0, offset = (0, 0, 0), sensitivity = 1, zoom_range = (2, 10); }
        [wall] { transform: (-4, 0, 0); collider: box, (0.5, 3, 3); }";
    let mut player = played(scene, "", 0);
    assert_near(player.viewpoint().eye, [0.0, 0.0, 10.0], 1e-4);
    run(&mut player, 1, &[("look_right", 90.0)]);
    assert_near(player.viewpoint().eye, [-3.25, 0.0, 0.0], 1e-3);
    assert_near(player.viewpoint().forward, [1.0, 0.0, 0.0], 1e-4);
    run(&mut player, 1, &[("look_right", 90.0), ("zoom", 1.0)]);
    assert!(player.viewpoint().eye.length() < 4.0);
    run(&mut player, 300, &[]);
    assert_near(player.viewpoint().eye, [0.0, 0.0, -9.0], 0.01);
}

#[test]
fn its_collider_stands_at_the_model_s_feet_and_a_tap_turns_it_all_the_way() {
    for collider in ["capsule", "capsule, 0.2, 0.1", "sphere", "box, (0.3, 0.9, 0.3)"] {
        let scene = format!(
            "{GROUND} [hero] {{ transform: (0, 1, 0); shape: box, (0.9, 0.4, 0.3); collider: {collider}; character: ; third_person: ; }}"
        );
        let mut player = played(&scene, "", 100);
        tap(&mut player, "move_right");
        run(&mut player, 30, &[]);
        assert!((place(&player, "hero").y - 0.41).abs() < 0.01, "{collider}");
        let side = player.viewpoint().forward.cross(Vec3::Y).normalize();
        assert_near(glam::Quat::from_array(entity(&player, "hero").rotation) * Vec3::Z, side.into(), 0.02);
    }
}

#[test]
fn the_platform_that_the_manual_s_script_moves_carries_it() {
    let page = include_str!("../../../docs/behaviours.md");
    let script = page.split("```luau\n").nth(1).unwrap().split("```").next().unwrap();
    let lift = "[lift] { transform: (0, -0.5, 0); collider: box, (2, 0.5, 2); script: s.luau, travel = (8, 3, 0), seconds = 3; }";
    let mut player = hero_in(lift, "", script);
    let offset = place(&player, "hero") - place(&player, "lift");
    run(&mut player, 270, &[]);
    assert_near(place(&player, "hero") - offset, [8.0, 2.5, 0.0], 0.02);
}

#[test]
fn it_cannot_hop_up_a_steep_slope_but_can_jump_in_a_sharp_corner_and_out_of_a_cleft() {
    for degrees in [50.0, 60.0] {
        let mut player = hero(&ramp(degrees));
        for tick in 0..600 {
            run(&mut player, 1, &[("move_forward", 1.0), ("jump", (tick % 2) as f32)]);
            assert!(place(&player, "hero").y < STANDING + 1.3, "{degrees} {tick}");
        }
    }
    for degrees in [5, 20] {
        let mut player = hero(&format!(
            "for $i in 0..2 {{ [apex] {{ transform: (0, 0, -7), (0, ($i * 2 - 1) * {degrees}, 0); [wall] {{ collider: box, (0.05, 9, 9); }} }} }}"
        ));
        run(&mut player, 200, FORWARD);
        let (peak, ticks) = peak_and_airtime(&mut player, &[("jump", 1.0), ("move_forward", 1.0)]);
        assert!((peak - 1.2).abs() < 0.1 && ticks < 80, "{degrees}: {peak} {ticks}");
    }
    let cleft =
        "for $i in 0..2 { [side] { transform: (0, -2, 0), (0, 0, ($i * 2 - 1) * 25); collider: box, (0.05, 9, 9); } }";
    let mut player = hero_in(cleft, "", "");
    run(&mut player, 100, &[]);
    let bottom = place(&player, "hero").y;
    assert!((peak_and_airtime(&mut player, &[("jump", 1.0)]).0 + STANDING - bottom - 1.2).abs() < 0.05);
}

#[test]
fn it_comes_up_out_of_a_mesh_and_others_in_the_same_place_spread_out() {
    let script = "function start(self) self.entity:teleport(physics.raycast(vector.create(3, 99, 4), vector.create(0, -1, 0)).point) game.ground = self.entity.position.y end";
    for ground in [
        "[land] { terrain: half_size = 30, height = 4; collider: mesh; }",
        "[land] { shape: plane, (9, 9); collider: mesh; }",
    ] {
        let player = hero_in(ground, "script: s.luau;", script);
        let height = place(&player, "hero").y - game(&player)["ground"].as_f64().unwrap() as f32;
        assert!((height - STANDING).abs() < 0.1, "{ground}: {height}");
    }
    let mut player = hero("for $i in 0..6 { [twin : hero] {} }");
    run(&mut player, 100, &[]);
    let state = player.state();
    let places: Vec<Vec3> =
        state.entities.iter().filter(|each| each.grounded.is_some()).map(|each| each.position.into()).collect();
    for (index, one) in places.iter().enumerate() {
        assert!(one.y < 1.0 && places[..index].iter().all(|other| other.distance(*one) > 0.75), "{places:?}");
    }
}

#[test]
fn a_pebble_does_not_move_it_and_a_turntable_keeps_it_on_its_circle() {
    let mut player = hero(
        "[pebble] { transform: (-9, 1.4, 0); collider: sphere, 0.1; physics_object: mass = 0.01, velocity = (30, 0, 0); }",
    );
    run(&mut player, 50, &[]);
    assert_near(place(&player, "hero"), [0.0, STANDING, 0.0], 0.01);
    let table = "[table] { transform: (0, -0.5, 0); collider: box, (3, 0.5, 3); physics_object: kinematic = true, spin = (0, 180, 0); }";
    let mut player = hero_in(table, "transform: (2, 1, 0);", "");
    run(&mut player, 2000, &[]);
    assert!((place(&player, "hero").with_y(0.0).length() - 2.0).abs() < 0.02);
}

#[test]
fn on_level_ground_of_any_size_and_kind_it_keeps_its_height_and_its_speed() {
    let script = r#"
        function tick(self)
            local me, tick = self.entity, time.tick()
            if tick % 100 == 1 then self.way = vector.normalize(vector.create(math.random() - 0.5, 0, math.random() - 0.5) - me.position * vector.create(0.02, 0, 0.02)) end
            me:move_with(self.way * 5)
            assert(tick < 30 or me.grounded and math.abs(me.position.y - 0.91) < 0.012, `at {me.position}`)
            assert(tick % 100 < 30 or vector.magnitude(me.velocity - self.way * 5) < 0.25, `moving at {me.velocity}`)
        end"#;
    for ground in [
        "box, (40, 0.5, 40); collider: box",
        "box, (500, 0.5, 500); collider: box",
        "box, (40, 0.5, 40); collider: mesh",
        "cylinder, 60, 0.5; collider: convex",
    ] {
        for collider in ["capsule", "sphere, 0.9", "box, (0.4, 0.9, 0.4)"] {
            let scene = format!("[ground] {{ transform: (0, -0.5, 0), (0, 33, 0); shape: {ground}; }}");
            let mut player = hero_in(&scene, &format!("collider: {collider}; script: s.luau;"), script);
            (0..4000).for_each(|_| player.step(&Input::default()));
            assert_eq!(failure(&player), None, "{collider} on {ground}");
        }
    }
}
