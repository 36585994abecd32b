//! Scripts give the same results in every run.

use super::*;
use crate::project::{PLAYER, assert_has, finish};
use serde_json::json;

#[test]
fn tables_are_walked_in_order_of_key_however_they_were_filled() {
    let script = r#"function start(self)
        local keys = { 10, "b", true, find("c"), -1.5, "a", 2, find("b"), vector.one, "ab" }
        for round = 1, 20 do
            local set, left = {}, table.clone(keys)
            while #left > 0 do set[table.remove(left, math.random(#left))] = true end
            local plain, paired, stepped, key = {}, {}, {}, next(set)
            for key in set do table.insert(plain, tostring(key)) end
            for key in pairs(set) do table.insert(paired, tostring(key)) end
            while key ~= nil do table.insert(stepped, tostring(key)) key = next(set, key) end
            for _, walked in { plain, paired, stepped } do game[table.concat(walked, "|")] = true end
            for key in set do set[key] = nil end
            assert(next(set) == nil)
        end
    end"#;
    let player = played("[a] { script: s.luau; } [b] {} [c] {}", script, 0);
    assert_eq!(game(&player), json!({"-1.5|2|10|a|ab|b|true|1, 1, 1|b|c": true}));
    assert_has(&error_of(SCRIPTED, "function tick(self) for _ in { [{}] = 1 } do end end"), &["no fixed order"]);
}

/// The system's library gives other last digits for some of these, so a fast call into it would show.
#[test]
fn maths_is_libm_s_in_every_form() {
    let script = r#"
        local sin = math.sin
        function start(self)
            game.folded = { math.sin(2.5), 1.37 ^ 2.9, math.exp(0.3) }
            for i = 1, 400 do
                local x, raised = i * 0.37, 1.37
                raised ^= x
                game[i] = { sin(x), math.cos(x), math.tan(x), math.exp(x), math.log(x), math.atan2(x, 3), math.sinh(x),
                    1.37 ^ x, math.pow(1.37, x), raised, -x ^ 0.5, 2 ^ x ^ 0.1 }
            end
        end"#;
    let state = played(SCRIPTED, script, 0).state();
    let numbers =
        |key: &str| state.game.get(key).as_list().unwrap().map(|each| each.as_number().unwrap()).collect::<Vec<_>>();
    assert_eq!(numbers("folded"), [libm::sin(2.5), libm::pow(1.37, 2.9), libm::exp(0.3)]);
    for index in 1..=400 {
        use libm::*;
        let x = f64::from(index) * 0.37;
        let mut expected = vec![sin(x), cos(x), tan(x), exp(x), log(x), atan2(x, 3.0), sinh(x)];
        expected.extend([pow(1.37, x), pow(1.37, x), pow(1.37, x), -pow(x, 0.5), pow(2.0, pow(x, 0.1))]);
        assert_eq!(numbers(&index.to_string()), expected, "{x}");
    }
}

#[test]
fn no_text_shows_an_address() {
    let script = "function start(self) game.texts = { tostring({ 1 }), `{print} {self}`, string.format('%*', {}) } end";
    let texts = game(&played(SCRIPTED, script, 0)).to_string();
    assert!(!texts.contains("0x"), "{texts}");
}

#[test]
fn random_numbers_follow_the_seed_and_are_even() {
    let script = "function start(self) for _ = 1, 6000 do local face = math.random(6); game[face] = (game[face] or 0) + 1 end end";
    let project = built(SCRIPTED, script);
    let [first, again, other] = [1, 1, 2].map(|seed| game(&Player::new(project.bundle(), seed)));
    assert!(first == again && first != other);
    let counts: Vec<f32> = serde_json::from_value(first).unwrap();
    // The 99.9th percentile of χ² with five degrees of freedom.
    assert!(counts.len() == 6 && counts.iter().map(|count| (count - 1000.0).powi(2) / 1000.0).sum::<f32>() < 20.5);
}

#[test]
fn a_recording_of_a_game_replays_in_other_processes_and_hashes_cover_script_data() {
    let project = saves::busy_game();
    project
        .write("in.ron", r#"(ticks: 400, input: {0: {"move_forward": 1}, 90: {"jump": 1}, 200: {"move_right": -1}})"#);
    project.play("--replay in.ron --record run.ron");
    for threads in ["1", "3"] {
        finish(project.command(PLAYER, "out.bpak --headless --replay run.ron").env("RAYON_NUM_THREADS", threads), 0);
    }
    let hash = |value: &str| played(SCRIPTED, &format!("function start(self) {value} end"), 0).hash();
    let hashes =
        ["game.a = 1", "game.a = 2", "self.a = 1", "math.random()", "self.entity:start_timer('a', 1)", ""].map(hash);
    assert_eq!(std::collections::BTreeSet::from(hashes).len(), 6);
}

#[test]
fn loops_powers_and_errors_otherwise_behave_as_in_luau() {
    let script = r#"function start(self)
        local queue = { 1 }
        for _, each in queue do if each < 4 then table.insert(queue, each + 1) end end
        local hidden = setmetatable({}, { __metatable = "no", __iter = function() return next, { "own" } end, __pow = function() return "raised" end })
        for _, each in hidden do game.walked = each end
        local _, reason = pcall(spawn, "ghost")
        game.queue, game.power, game.reason, game.text = queue, hidden ^ 2, reason:sub(1, 9), `{self}`
    end"#;
    let expected = json!({"queue": [1, 2, 3, 4], "walked": "own", "power": "raised", "reason": "the stage", "text": "{entity = a}"});
    assert_eq!(game(&played(SCRIPTED, script, 0)), expected);
}

#[test]
fn no_state_can_hide_in_what_the_top_level_made() {
    for top in [
        "local function counter() local n = 0; return function() n += 1 end end local act = counter()",
        "local function keeper() local t = {}; return function() t[1] = 1 end end local act = keeper()",
        "local t = {} local function act() t[1] = 1 end local t = 0",
        "local b = buffer.create(1) local function act() buffer.writeu8(b, 0, 1) end",
        "local act = string.gmatch(string.rep('a', 999), 'a')",
    ] {
        assert_has(
            &error_of(SCRIPTED, &format!("{top}\nfunction tick(self) act() end")),
            &["s.luau:1", "`self` or `game`"],
        );
    }
    let honest = "local function adder(n) return function(x) return x + n end end local add, nan = adder(2), 0 / 0
        function tick(self) local sum = 0; local function grow() sum = add(sum) end grow() self.a = { sum, nan } end";
    played(SCRIPTED, honest, 40);
}

#[test]
fn a_game_that_quits_early_does_not_pass_its_replay() {
    let script = "function tick(self) if time.tick() == 20 then quit() end end";
    let project = built(SCRIPTED, script);
    project.play("--ticks 50 --record run.ron");
    project.play("--replay run.ron");
    let project = built_in(project, SCRIPTED, &script.replace("20", "10"));
    let said = project.expect_status(PLAYER, "out.bpak --headless --replay run.ron", 1).stderr;
    assert_has(&crate::project::text(&said), &["diverges at tick 1"]);
}
