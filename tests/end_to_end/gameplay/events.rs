//! Which handlers are called, and in what order.

use super::*;
use crate::project::assert_has;
use serde_json::json;

const LOG: &str = r#"local function log(self, ...)
    game.log = game.log or {}
    local words = { time.tick(), self.entity.name }
    for _, word in { ... } do table.insert(words, tostring(word)) end
    table.insert(game.log, table.concat(words, " "))
end
"#;

fn log(player: &Player) -> Vec<String> {
    serde_json::from_value(game(player)["log"].clone()).unwrap()
}

#[test]
fn handlers_run_in_the_documented_order() {
    let script = r#"
        function start(self) log(self, "start") self.entity:start_timer("t", 0.01) end
        function timer(self, name) log(self, "timer", name) end
        function tick(self)
            log(self, "tick")
            if self.entity.name == "z" then broadcast("one") find("a"):send("two") find("a"):destroy() end
        end
        function event(self, name, data, sender) log(self, name, sender) end
        function finish(self) log(self, "finish") end"#;
    let scene = "[z] { script: s.luau; } [m] { script: s.luau; } [a] { script: s.luau; }";
    let expected = "0 z start, 0 m start, 0 a start, 1 z timer t, 1 m timer t, 1 a timer t, 1 z tick, 1 m tick, \
        1 z one z, 1 m one z, 1 a finish";
    assert_eq!(log(&played(scene, &(LOG.to_owned() + script), 1)).join(", "), expected);
}

#[test]
fn timers_fire_on_their_ticks() {
    let script = r#"
        function start(self)
            self.entity:start_timer("again", 0.3, true)
            self.entity:start_timer("once", 0.25)
            self.entity:start_timer("never", 0.5)
        end
        function timer(self, name)
            log(self, name, self.entity:time_left("never"))
            if name == "again" then self.entity:stop_timer("never") end
        end"#;
    let player = played(SCRIPTED, &(LOG.to_owned() + script), 95);
    assert_eq!(log(&player), ["25 a once 0.25", "30 a again 0.2", "60 a again", "90 a again"]);
}

#[test]
fn a_falling_ball_meets_a_trigger_and_the_ground_when_the_formula_says() {
    let script = r#"
        function trigger_enter(self, other, own) log(self, "enter", other, own) end
        function trigger_exit(self, other, own) log(self, "exit", other, own) end
        function contact_begin(self, other, contact)
            log(self, "begin", other)
            game.contact = contact
            self.entity:start_timer("", 1)
        end
        function timer(self) self.entity:teleport(vector.create(9, 50, 0)) end
        function contact_end(self, other) log(self, "end", other) end"#;
    let scene = format!(
        "<physics> {{ gravity: (0, -10, 0); }} {GROUND}
        [ball] {{ transform: (0, 5.5, 0); collider: sphere, 0.5; physics_object: mass = 2; script: s.luau; }}
        [gate] {{ script: s.luau; [zone] {{ transform: (0, 3, 0); collider: box, (1, 0.2, 1), trigger = true; }} }}"
    );
    let player = played(&scene, &(LOG.to_owned() + script), 230);
    let tick_of = |metres: f32| (2.0 * metres / 10.0).sqrt() * 100.0;
    let expected = [
        (tick_of(1.8), "gate enter ball gate/zone"),
        (tick_of(1.8), "ball enter gate/zone ball"),
        (tick_of(3.2), "gate exit ball gate/zone"),
        (tick_of(3.2), "ball exit gate/zone ball"),
        (tick_of(5.0), "ball begin ground"),
        (tick_of(5.0) + 100.0, "ball end ground"),
    ];
    let lines = log(&player);
    assert_eq!(lines.len(), expected.len(), "{lines:?}");
    for (line, (when, what)) in lines.iter().zip(expected) {
        let (tick, rest) = line.split_once(' ').unwrap();
        assert!(rest == what && (tick.parse::<f32>().unwrap() - when).abs() <= 2.0, "{lines:?}");
    }
    let contact = &game(&player)["contact"];
    assert!(contact["normal"][1].as_f64().unwrap() > 0.999 && contact["impulse"].as_f64().unwrap() > 0.0, "{contact}");
}

#[test]
fn states_are_left_and_entered_by_parameters_and_by_play() {
    let script = r#"
        function tick(self)
            if time.tick() == 3 then self.entity:set_parameter("go", 1) end
            if time.tick() == 6 then self.entity:play("Jump", 0) end
        end
        function state_exit(self, state) log(self, "exit", state) end
        function state_enter(self, state) log(self, "enter", state, self.entity.animation) end"#;
    let scene = "[a] { model: robot.glb; state_machine: Idle; state: Walk; state: Jump; parameter: go;
        transition: Idle, Walk, when = go; script: s.luau; }";
    let mut player = built_in(Project::with_assets(&["robot.glb"]), scene, &(LOG.to_owned() + script)).player();
    run(&mut player, 9, &[]);
    assert_eq!(log(&player), ["3 a exit Idle", "3 a enter Walk Walk", "6 a exit Walk", "6 a enter Jump Jump"]);
}

#[test]
fn each_receiver_has_its_own_copy_of_the_data() {
    let script = r#"
        function start(self) if self.entity.name == "a" then broadcast("e", { count = 1 }) end end
        function event(self, name, data) data.count += 1; game[self.entity.name] = data.count end"#;
    assert_eq!(game(&played("[a] { script: s.luau; } [b] { script: s.luau; }", script, 0)), json!({"a": 2, "b": 2}));
}

#[test]
fn a_coin_that_two_bodies_reach_in_one_tick_is_taken_once() {
    let script = "function trigger_enter(self) game.coins = (game.coins or 0) + 1; self.entity:destroy() end";
    let scene = "[coin] { collider: box, (2, 0.1, 2), trigger = true; script: s.luau; }
        for $i in 0..2 { [ball] { transform: ($i * 1.5 - 1, 1, 0); collider: sphere; physics_object: ; } }";
    assert_eq!(game(&played(scene, script, 60)), json!({"coins": 1}));
}

#[test]
fn handlers_that_set_each_other_off_for_ever_are_stopped() {
    let script = "function start(self) broadcast('ping') end\nfunction event(self) broadcast('ping') end";
    assert_has(&error_of(SCRIPTED, script), &["s.luau:2", "set each other off"]);
    let scene = "<game> { prefabs: cell; } prefab cell { script: s.luau; } [a : cell] {}";
    assert_has(&error_of(scene, "function start(self) spawn('cell') end"), &["s.luau:1"]);
}

#[test]
fn the_data_that_one_tick_sends_has_a_limit() {
    let script = "function start(self) local text = string.rep('x', 2e7) while true do broadcast('news', text) end end";
    assert_has(&error_of(SCRIPTED, script), &["s.luau:1", "256 MB"]);
}
