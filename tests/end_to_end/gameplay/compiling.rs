//! What the compiler says of scripts, and the types and pages that are generated for them.

use super::*;
use crate::project::{assert_has, text};

fn check(scene: &str, script: &str, status: i32) -> String {
    let project = Project::new();
    project.write("s.luau", script);
    project.check(&format!("{scene} [view] {{ camera: ; }}"), status)
}

#[test]
fn mistakes_in_scripts_read_like_those_in_scenes() {
    let scripts = [
        "function tick(self)\n\tif self.a != 1 then end\nend",
        "function tick(self)\n\tif self.a then\nend",
        "local count = 0\nfunction tick(self)\n\tcount += 1\n\ttotal = 2\n\tinput.presed(\"jump\")\n\tprint(slef)\nend",
        "local util = require(\"./utill\")\nlocal again = require(\"./s\")",
    ];
    insta::assert_snapshot!(scripts.map(|script| check(SCRIPTED, script, 1)).join("\n"));
}

#[test]
fn likely_slips_get_warnings() {
    let script = "function update(self) end\nfunction start(self)\n\tspawn(\"coin\")\n\tinput.held(\"jmup\")\n\tstage.change(\"cave\")\nend";
    assert_has(
        &check(SCRIPTED, script, 0),
        &["did you mean `tick`", "no stage can spawn `coin`", "did you mean `jump`", "there is no stage `cave`"],
    );
}

#[test]
fn parameters_are_checked_against_the_file() {
    let script = "parameters = { speed = 2, friend = nil :: Entity? }\nfunction tick(self) end";
    let scene =
        "[a] { script: s.luau, sped = 1; } [b] { script: s.luau, speed = fast; } [c] { script: s.luau, friend = d; }";
    assert_has(&check(scene, script, 1), &["did you mean `speed`", "`speed` takes one number", "`d`", "3 errors"]);
    assert_has(
        &check("[a] { script: s.luau, to = sceen; }", "parameters = { to = nil :: Stage? }", 0),
        &["did you mean `scene`"],
    );
}

#[test]
fn every_form_of_luau_survives_the_patches() {
    let script = r#"--!strict
        type Pair<T> = { first: T, second: T? }
        export type Mode = "a" | "b"
        local Counter = {}
        Counter.__index = Counter
        function Counter.new(limit: number) return setmetatable({ limit = limit }, Counter) end
        function Counter:__iter() local n = 0; return function() n += 1; return if n <= self.limit then n else nil end end
        local function sum(...: number): number
            local total = 0
            for _, each in ipairs({ ... }) do if each == 2 then continue end total += each end
            return total
        end
        function start(self) -- é
            local pair: Pair<number> = { first = 2^-1 }
            for n in Counter.new(3) do pair.first += n ^ 2 end
            for word in("a b"):gmatch("%a")do game[word] = #word end
            for key, value in next, { z = 1 } do game[key] = value end
            repeat local done = true until done
            game.text = `{pair.first} {`{sum(1, 2, 3) // 3}`} \{x}` .. [[^]]
        end -- The last line has no end."#;
    let expected = serde_json::json!({"a": 1, "b": 1, "z": 1, "text": "14.5 1 {x}^"});
    assert_eq!(game(&played(SCRIPTED, script, 0)), expected);
}

#[test]
fn deep_nesting_is_refused_without_a_crash() {
    for (open, close) in [("(", ")"), ("{", "}"), ("-", ""), ("1 .. ", ""), ("1 + ", "")] {
        let script = format!(
            "function tick(self) self.a = {}1{} end",
            open.replace('-', "- ").repeat(50_000),
            close.repeat(50_000)
        );
        assert_has(&check(SCRIPTED, &script, 1), &["s.luau:1"]);
    }
}

#[test]
fn the_types_hold_the_project_s_own_components() {
    let project = Project::new();
    project.write("bloss.ron", r#"(components: [(name: "loot_box", fields: [(name: "gold", default: 5)])])"#);
    let types = text(&project.bloss("types").stdout);
    assert_has(&types, &["export type LootBoxComponent = {\n\tgold: number,", "\tloot_box: LootBoxComponent,"]);
}

#[test]
fn the_generated_pages_of_scripts_are_current() {
    let (path, generated) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/docs/script-reference.md"), bloss_sim::script::reference_page());
    if std::env::var_os("BLOSS_UPDATE_DOCS").is_some() {
        std::fs::write(path, &generated).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == generated, "it is out of date: run `./x docs`");
}

#[test]
fn what_could_never_happen_gets_a_warning() {
    let script = "function trigger_enter(self, other) print(other:has_tag('heor'), find('lid')) end";
    let scene =
        "[a] { script: s.luau; tags: hero; [lid] {} } <test> { expect: stage, is = sceen; hold: jump, stage = cave; }";
    let expected = [
        "did you mean `hero`",
        "no stage has an entity `lid`",
        "a `collider`",
        "did you mean `scene`",
        "no stage `cave`",
    ];
    assert_has(&check(scene, script, 0), &expected);
    assert_has(&check(&scene.replace("{}", "{ collider: box; }"), script, 0), &["`trigger = true`"]);
    let mended = "[a] { script: s.luau; tags: heor; [zone] { collider: box, trigger = true; } } [lid] {}";
    assert!(!check(mended, script, 0).contains("warning"));
}

#[test]
fn an_expectation_that_finds_no_entity_gets_the_cure_that_fits() {
    let help = |arguments| {
        check(&format!("{SCRIPTED} <test> {{ expect: {arguments}, below = 1; }}"), "function tick(self) end", 1)
    };
    assert_has(&help("stranger.speed"), &["add `stage = NAME`"]);
    assert_has(&help("\"@coin.speed\", stage = two"), &["write `@tag.count`"]);
}
