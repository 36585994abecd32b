//! What a script is given, what it keeps, and how it fails.

use super::*;
use crate::project::{BLOSS, PLAYER, assert_has, capture, patch, text};
use serde_json::json;

#[test]
fn parameters_come_from_the_scene_and_each_entity_has_its_own_self() {
    let script = r#"
        parameters = { speed = 2, is_on = false, word = "a", way = vector.zero, stops = { 1 }, friend = nil :: Entity? }
        function start(self) table.insert(self.stops, 9) end"#;
    let scene = r#"[a] { script: s.luau; }
        [b] { script: s.luau, speed = 0.1, is_on = true, word = "x y", way = (1, 2, 3), stops = (4, 5), friend = a; }"#;
    let state = built(scene, script).state(0);
    let own = |index: usize| state["entities"][index]["self"].clone();
    assert_eq!(own(0), json!({"speed": 2, "is_on": false, "word": "a", "way": [0.0, 0.0, 0.0], "stops": [1, 9]}));
    assert_eq!(
        own(1),
        json!({"speed": 0.1, "is_on": true, "word": "x y", "way": [1.0, 2.0, 3.0], "stops": [4, 5, 9], "friend": "a"})
    );
}

#[test]
fn a_module_is_shared_and_constant() {
    let project = Project::new();
    project
        .write("lib/util.luau", "local util = { sizes = { 3 } }\nfunction util.twice(x) return 2 * x end\nreturn util");
    let script = r#"local util = require("./lib/util")
        function start(self) game.six = util.twice(util.sizes[1]) end
        function tick(self) util.sizes[1] = 4 end"#;
    let mut player = built_in(project, SCRIPTED, script).player();
    assert_eq!(game(&player), json!({"six": 6}));
    player.step(&Input::default());
    assert_has(&failure(&player).unwrap(), &["s.luau:3", "constant", "`self`"]);
}

#[test]
fn a_run_time_error_names_file_line_and_entity_and_fails_runs_and_tests() {
    let project = Project::new();
    project.write("util.luau", "return function(thing)\n\treturn thing.size\nend");
    let script = "local size_of = require(\"./util\")\n\
        function tick(self)\n\
            game.last = time.tick()\n\
            if time.tick() == 7 then local _ = size_of(self.missing) end\n\
        end";
    let project = built_in(project, "[room] { [door] { script: s.luau; } } <test> { compare: nothing; }", script);
    let output = project.expect_status(PLAYER, "out.bpak --headless --ticks 99999999999 --dump-state s.json", 1);
    let expected = ["util.luau:2: ", "thing.size", "from s.luau:4", "tick 7", "`tick`", "`room/door`"];
    assert_has(&text(&output.stderr), &expected);
    assert_eq!(project.json("s.json")["game"]["last"], 7);
    assert_has(&project.test("scene.bloss", 1), &expected);
    project.expect_status(BLOSS, "run scene.bloss --headless --ticks 6", 0);
}

#[test]
fn misuse_of_the_api_says_what_is_wrong() {
    for (line, expected) in [
        ("self.entity.positon = vector.zero", "did you mean `position`"),
        ("self.entity.position = 3", "`position` must be a vector"),
        ("self.entity.position = vector.create(0 / 0, 0, 0)", "finite"),
        ("self.entity:apply_impulse(vector.one)", "`a`: "),
        ("self.entity.rotate(5)", "with a colon"),
        ("self.entity:play_sound()", "has no `sound`"),
        ("local name = 'jumpp'; input.held(name)", "did you mean `jump`"),
        ("local name = 'ghost'; spawn(name)", "prefabs: ghost"),
        ("self.entity.position.y += 1", "position += vector.create"),
        ("self:destroy()", "self.entity:destroy()"),
        ("game.coins += 1", "or 0"),
        ("saves.write('../up')", "cannot name a save"),
        ("self.later = function() end", "`self.later` is a function"),
        ("game.loop = game", "holds itself"),
        ("error({ code = 3 })", "code"),
    ] {
        assert_has(&error_of(SCRIPTED, &format!("function tick(self)\n{line}\nend")), &[expected]);
    }
}

#[test]
fn quitting_ends_a_headless_run_at_that_tick_and_prints_reach_stderr() {
    let project =
        built(SCRIPTED, "function tick(self) if time.tick() == 12 then print('bye', { 1, a = 2 }) quit() end end");
    let output = project.play("--ticks 1000 --dump-state s.json");
    assert_has(&text(&output.stderr), &["bye\t{", "a = 2"]);
    assert_eq!([&project.json("s.json")["tick"], &project.json("s.json")["ended"]], [&json!(12), &json!(true)]);
}

#[test]
fn spawned_entities_start_after_the_caller_and_destroyed_ones_last_out_the_tick() {
    let script = r#"
        parameters = { is_maker = false }
        function start(self)
            if self.is_maker then
                self.made = spawn("pair", vector.create(1, 2, 3), vector.create(1, 0, 0))
                self.made.data.gift = 5
            else
                game.gift = self.gift
            end
        end
        function tick(self)
            if not self.is_maker then return end
            if time.tick() == 2 then
                self.made:destroy()
                game.doomed = { self.made.exists, self.made.position.y, find("pair") == nil }
            elseif time.tick() == 3 then
                game.gone = not pcall(function() return self.made.position end)
                game.is_another = spawn("pair") ~= self.made and not self.made.exists
            end
        end
        function finish(self) game.finished = time.tick() end"#;
    let scene = "<game> { prefabs: pair; } prefab pair { script: s.luau; [nose] { transform: (0, 0, 2); } }
        [maker] { script: s.luau, is_maker = true; }";
    let mut player = played(scene, script, 1);
    assert_near(place(&player, "pair/nose"), [3.0, 2.0, 3.0], 1e-5);
    assert_eq!(game(&player), json!({"gift": 5}));
    run(&mut player, 1, &[]);
    assert_eq!((count(&player, "pair"), count(&player, "pair/nose")), (0, 0));
    run(&mut player, 1, &[]);
    assert_eq!(game(&player), json!({"doomed": [false, 2, true], "finished": 2, "gone": true, "is_another": true}));
}

#[test]
fn rays_and_overlaps_agree_with_geometry() {
    let script = r#"
        local function near(a, b) assert(math.abs(a - b) < 1e-3, `{a} is not {b}`) end
        local function names(all) local out = {} for _, each in all do table.insert(out, each.name) end return out end
        function start(self)
            local east = vector.create(3, 0, 0)
            local hit = physics.raycast(vector.zero, east)
            assert(hit.entity.name == "ball" and hit.normal == vector.create(-1, 0, 0))
            near(hit.distance, 4)
            near(physics.raycast(vector.create(0, 0.6, 0), east).point.x, 5 - 0.8)
            near(physics.raycast(vector.zero, east, 99, { radius = 0.5 }).distance, 3.5)
            near(physics.raycast(vector.zero, east, 99, { triggers = true }).distance, 1.5)
            near(physics.raycast(vector.zero, east, 99, { mask = 2 }).distance, 9)
            near(physics.raycast(vector.zero, east, 99, { ignore = hit.entity }).distance, 9)
            assert(physics.raycast(vector.zero, east, 3.9) == nil)
            game.sphere = names(physics.overlap_sphere(vector.create(7.4, 0, 0), 1.5))
            game.box = names(physics.overlap_box(vector.create(7.5, 0, 0), vector.one * 1.6))
            local fresh = spawn("block", vector.create(0, 9, 0))
            assert(physics.raycast(vector.zero, vector.create(0, 1, 0)).entity == fresh)
        end"#;
    let scene = "<game> { prefabs: block; } prefab block { collider: box; }
        [a] { script: s.luau; collider: sphere; }
        [zone] { transform: (2, 0, 0); collider: box, trigger = true; }
        [ball] { transform: (5, 0, 0); collider: sphere, 1, is_mask = 1; }
        [wall] { transform: (10, 0, 0); collider: box, (1, 1, 1), is_mask = 2; }";
    assert_eq!(game(&played(scene, script, 0)), json!({"sphere": ["ball"], "box": ["ball", "wall"]}));
}

#[test]
fn forces_and_impulses_follow_newton() {
    let script = "function start(self) self.entity:apply_impulse(vector.create(0, 0, 6)) end
        function tick(self) if time.tick() <= 50 then self.entity:apply_force(vector.create(8, 0, 0)) end end";
    let scene = "<physics> { gravity: (0, 0, 0); } [a] { script: s.luau; collider: sphere; physics_object: mass = 2; }";
    assert_near(entity(&played(scene, script, 80), "a").velocity.unwrap().into(), [8.0 / 2.0 * 0.5, 0.0, 3.0], 1e-3);
}

#[test]
fn input_has_edges_a_cursor_and_a_wheel() {
    let script = r#"function tick(self)
        game[time.tick()] = { input.pressed("jump"), input.held("jump"), input.released("jump"), input.wheel(), input.cursor() }
    end"#;
    let mut player = played(SCRIPTED, script, 0);
    run(&mut player, 2, &[("jump", 1.0)]);
    run(&mut player, 1, &[("zoom", -2.0), ("cursor_x", 30.0), ("cursor_y", 40.0)]);
    assert_eq!(
        game(&player),
        json!([[true, true, false, 0], [false, true, false, 0], [false, false, true, -2, [30.0, 40.0, 0.0]]])
    );
}

#[test]
fn a_debug_line_shows_where_project_says_and_rays_lead_back() {
    let script = r#"function tick(self)
        local point = vector.create(2, 1, -1)
        if time.tick() == 1 then render.line(point - vector.create(0.3, 0, 0), point + vector.create(0.3, 0, 0), vector.create(1, 0, 0)) end
        local shown = render.project(point)
        local from, way = render.ray(shown)
        assert(vector.magnitude(vector.cross(point - from, way)) < 1e-3)
        game.shown = shown
    end"#;
    let scene = "<environment> { color: 0; } <canvas> { width: 200; height: 100; }
        [a] { script: s.luau; transform: (1, 2, 6); camera: look_at = (0, 0, 0); }";
    let mut player = played(scene, script, 1);
    let (middle, pixels) = patch(&capture(&mut player, 200, 100), |[red, ..]| red > 40);
    let [x, y] = [0, 1].map(|axis| game(&player)["shown"][axis].as_f64().unwrap() as f32);
    assert!(pixels > 4 && middle.distance(glam::Vec2::new(x, 100.0 - y)) < 1.0, "{middle} {x} {y}");
    run(&mut player, 1, &[]);
    assert_eq!(patch(&capture(&mut player, 200, 100), |[red, ..]| red > 40).1, 0);
}

#[test]
fn tests_assert_on_what_scripts_keep() {
    let script = "function tick(self)
        game.coins = time.tick() // 200
        self.mood = { word = if game.coins > 1 then 'glad' else 'sad' }
        if time.tick() % 100 == 0 then spawn('dot') end
    end";
    let scene = r#"<game> { prefabs: dot; } prefab dot { tags: small; } [a] { script: s.luau; }
        <test good> {
            expect: game.coins, equals = 3, by = 600;
            expect: a.self.mood.word, is = glad, from = 400, until = 600;
            expect: game.nothing, is = nil;
            expect: dot.count, equals = 2, at = 250;
            expect: @small.count, equals = 6;
            expect: dot.exists, is = false, until = 99;
        }
        <test bad> { expect: game.coins, equals = 3, by = 599; expect: game.coinz, above = 0; }"#;
    let report = built(scene, script).test("scene.bloss", 1);
    assert_has(&report, &["1 passed", "1 failed", "game.coins", "game.coinz"]);
}

#[test]
fn a_scene_without_gameplay_carries_none_of_it() {
    let project = Project::built("[c] { camera: ; } [a] { shape: box; collider: box; physics_object: ; }");
    let stage = project.inspect()["stages"][0].to_string();
    assert!(["menu_up", "navmesh", "prefabs", "script_steps"].iter().all(|word| !stage.contains(word)), "{stage}");
}

#[test]
fn what_is_placed_as_it_is_spawned_sweeps_nothing_aside_and_a_camera_keeps_its_roll() {
    let script = "function tick(self) if time.tick() == 9 then
        spawn('wall').position = vector.create(10, 0.5, 0)
        local view = find('view')
        view.rotation = vector.create(10, -90, 30)
        assert(vector.magnitude(view.rotation - vector.create(10, -90, 30)) < 1e-3)
    end end";
    let scene = format!(
        "<game> {{ prefabs: wall; }} prefab wall {{ collider: box; }} {GROUND} {SCRIPTED}
        [crate] {{ transform: (1, 0.5, 0); collider: box; physics_object: ; }}"
    );
    assert_near(place(&played(&scene, script, 40), "crate"), [1.0, 0.5, 0.0], 0.01);
}
