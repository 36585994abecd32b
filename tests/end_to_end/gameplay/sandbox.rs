//! What scripts cannot reach, and their budgets.

use super::*;
use crate::project::assert_has;

#[test]
fn files_the_clock_and_other_environments_do_not_compile() {
    let project = Project::new();
    for name in ["os", "io", "debug", "loadstring", "getfenv", "setfenv", "_G", "coroutine", "collectgarbage", "gcinfo"]
    {
        project.write("s.luau", format!("function tick(self) print({name}) end"));
        assert_has(&project.check(SCRIPTED, 1), &[&format!("unknown name `{name}`"), "s.luau:1:27"]);
    }
}

#[test]
fn nothing_that_scripts_share_can_be_changed() {
    for line in [
        "math.sin = nil",
        "rawset(string, 'rep', 1)",
        "getmetatable('').__index = {}",
        "table.insert(KEPT, 1)",
        "KEPT.inner.x = 1",
        "setmetatable(KEPT, {})",
        "setmetatable({}, { __mode = 'k' })",
        "getmetatable(self.entity).__index = nil",
    ] {
        let script = format!("local KEPT = {{ inner = {{}} }}\nfunction tick(self)\n{line}\nend");
        assert_has(&error_of(SCRIPTED, &script), &["s.luau:3"]);
    }
}

#[test]
fn endless_work_runs_out_of_steps_and_pcall_does_not_help() {
    let scene = format!("<game> {{ script_steps: 100000; }} {SCRIPTED}");
    for body in [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "repeat xpcall(function() for _ = 1, math.huge do end end, function() end) until false",
        "string.find(string.rep('a', 60), string.rep('a*', 30) .. 'b')",
        "while true do physics.raycast(vector.zero, vector.one) end",
    ] {
        assert_has(&error_of(&scene, &format!("function tick(self)\n{body}\nend")), &["s.luau:", "100000 steps"]);
    }
    assert_has(&error_of(&scene, "while true do end\nfunction tick(self) end"), &["s.luau:1", "100000 steps"]);
    // The budget is for each call.
    played(&scene, "function tick(self) for _ = 1, 90000 do end end", 20);
}

#[test]
fn memory_and_the_stack_have_limits() {
    let scene = format!("<game> {{ script_megabytes: 8; }} {SCRIPTED}");
    for body in [
        "game[time.tick()] = string.rep('x', 1e6) .. time.tick()",
        "pcall(string.rep, 'x', 1e8)",
        "table.create(1e7, 0)",
    ] {
        assert_has(&error_of(&scene, &format!("function tick(self)\n{body}\nend")), &["s.luau", "script_megabytes"]);
    }
    // Garbage does not count.
    played(&scene, "function tick(self) for i = 1, 5 do self.text = string.rep('x', 2e5) .. i end end", 200);
    let endless = "local function dig(n) return 1 + dig(n + 1) end\nfunction tick(self) dig(1) end";
    assert_has(&error_of(SCRIPTED, endless), &["s.luau:1", "stack overflow"]);
}

#[test]
fn a_bundle_holds_the_source() {
    let script = "-- A remark that no bytecode keeps.\nfunction tick(self) game.x = 2 ^ 3 end\n";
    let project = built(SCRIPTED, script);
    project.extract();
    assert_eq!(project.text("x/scripts/s.luau"), script);
}

#[test]
fn data_that_is_too_large_to_copy_is_refused_and_never_cut_short() {
    for (data, expected) in [
        ("table.create(1e4, string.rep('x', 2e7))", "256 MB of strings"),
        ("table.create(1.1e6, 'x')", "a million strings"),
    ] {
        let script = format!("function start(self) self.kept = {data} end");
        assert_has(&error_of(SCRIPTED, &script), &["`self.kept", expected]);
    }
}

#[test]
fn all_emitters_together_have_a_limit() {
    let emitters = "for $i in 0..5000 { [a] { particle_system: sphere, count = 1e6, pool = 1e6; } }";
    assert_has(&error_of(emitters, ""), &["20000000 particles", "`pool`"]);
}

#[test]
fn spawning_and_drawing_without_end_are_errors() {
    let scene = format!("<game> {{ prefabs: dot; }} prefab dot {{ transform: ; }} {SCRIPTED}");
    for (call, expected) in
        [("spawn('dot')", "200000 spawned"), ("render.line(vector.zero, vector.one, nil, 9)", "1000000 lines")]
    {
        let script = format!("function tick(self) for _ = 1, 20000 do {call} end end");
        assert_has(&error_of(&scene, &script), &["s.luau:1", expected]);
    }
}
