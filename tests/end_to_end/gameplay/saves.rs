//! Saving, loading, and what is refused.

use super::*;
use crate::project::{PLAYER, assert_has, capture, text};
use bloss_player::{Mixdown, Setup};
use serde_json::json;

/// Something of everything that has a state, with entities coming and going.
pub fn busy_game() -> Project {
    let scene = format!(
        r#"<game> {{ prefabs: junk, shot; }} {GROUND}
        prefab junk {{ model: crate.glb; collider: convex; physics_object: spin = (40, 0, 70); script: s.luau; hitpoints: 3, fatal = true; sound: chime.wav;
            particle_system: sphere, count = 1, size = 0.1; }}
        prefab shot {{ shape: sphere, 0.1; projectile: damage = 2, blast_radius = 2, blast_impulse = 4, gravity_scale = 0.2; lifetime: 1;
            particle_system: sphere, count = 2, life = 0.4, size = 0.1, trail = true, lingers = true; }}
        [hero] {{ model: robot.glb; collider: capsule; character: speed = 2; third_person: ; state_machine: Idle; state: Walk;
            transition: Idle, Walk, when = speed, above = 1; transition: Walk, Idle, when = speed, below = 1; script: s.luau, is_boss = true;
            [hat] {{ attach: head; particle_system: sphere; sound: tune.ogg, looping = true; }} }}
        [view] {{ camera: ; orbit_camera: hero; }} [sun] {{ dir_light: ; }}
        [dog] {{ transform: (5, 1, 0); shape: sphere; collider: sphere; character: speed = 1; seek: hero, range = 5; wander: ; }}
        [lift] {{ shape: box; collider: box; transform: (-4, 0, -3); transform_animation: 1, (4, 0, -3), (0, 90, 0), (1, 1, 1), 3; }}
        [zone] {{ collider: box, (3, 1, 3), trigger = true; transform: (0, 2, -3); script: s.luau; }}
        for $i in 0..4 {{ [stack] {{ shape: box; collider: box; physics_object: ; transform: (3, 0.5 + $i, -6); }} }}
        [score] {{ text: "0"; }} [m] {{ menu: toggle = pause; [a] {{ text: "a"; button: close; }} }}"#
    );
    let script = r#"
        parameters = { is_boss = false }
        local KINDS = { { weight = 1 }, { weight = 2 } }
        function start(self)
            self.kind = KINDS[math.random(2)]
            game.seen = game.seen or {}
            self.seen = game.seen
            self.entity:start_timer("t", if self.is_boss then 0.17 else 1 + math.random(), true)
        end
        function timer(self)
            assert(table.find(KINDS, self.kind) and self.seen == game.seen)
            if self.is_boss then
                local junk = spawn("junk", vector.create(math.random() * 4 - 2, 4, -4))
                junk.physics_object.mass = self.kind.weight
                junk:add("point_light", { color = math.random() })
                spawn("shot", vector.create(0, 1, 3), junk.position - vector.create(0, 4, 3))
                config("physics").gravity = vector.create(0, -9 - math.random(), 0)
            elseif self.entity.name == "junk" then
                self.entity:destroy()
            end
        end
        function contact_begin(self, other, contact) self.seen[other] = contact.impulse end
        function contact_end(self, other) self.seen[other] = nil end
        function trigger_enter(self, other)
            game.sum = 0
            for entity, impulse in self.seen do game.sum = game.sum * 0.9 + impulse end
            find("score").text.text = game.sum
            if other.physics_object then other:apply_force(vector.create(0, 90, 0)) end
        end"#;
    built_in(Project::with_assets(&["robot.glb", "crate.glb", "chime.wav", "tune.ogg"]), &scene, script)
}

fn input_at(tick: u64) -> Input {
    let held = [("move_forward", tick % 200 < 120), ("jump", tick % 90 == 5), ("pause", tick == 250 || tick == 280)];
    held.into_iter()
        .fold(Input::default().with("look_right", 1.0), |input, (name, is_held)| input.with(name, is_held.into()))
}

fn hashes_until(player: &mut Player, end: u64) -> Vec<String> {
    let hashes = (player.tick()..end).map(|tick| {
        player.step(&input_at(tick));
        player.hash()
    });
    let hashes = hashes.collect();
    run(player, 0, &[]);
    hashes
}

#[test]
fn a_run_that_is_saved_and_loaded_at_any_tick_has_the_hashes_of_an_unbroken_one() {
    let project = busy_game();
    let mut unbroken = Player::new(project.bundle(), 7);
    let expected = hashes_until(&mut unbroken, 700);
    let mut random = fastrand::Rng::with_seed(3);
    let mut stops: Vec<u64> = (0..25).map(|_| random.u64(1..700)).chain([0, 251, 265, 281, 700]).collect();
    stops.sort_unstable();
    let mut player = Player::new(project.bundle(), 7);
    for stop in stops {
        let from = player.tick() as usize;
        let strayed = hashes_until(&mut player, stop).iter().zip(&expected[from..]).position(|(a, b)| a != b);
        assert_eq!(strayed, None, "ticks after the load at {from}");
        let (state, save) = (player.state(), player.save().unwrap());
        player = Player::load(project.bundle(), &save, Setup::new()).unwrap();
        assert_eq!(player.state(), state);
    }
    assert!(capture(&mut player, 96, 64) == capture(&mut unbroken, 96, 64));
    assert!(game(&player)["sum"].as_f64().unwrap() > 0.0);
}

#[test]
fn the_samples_without_scripts_save_too() {
    let scenes = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes");
    let project = Project::new();
    for name in ["physics", "terrace", "animation", "composing", "sound", "particles"] {
        let mut command = project.command(crate::project::BLOSS, "build --quality draft -o out.bpak");
        crate::project::finish(command.arg(scenes.join(name).with_extension("bloss")), 0);
        let mut player = project.player();
        hashes_until(&mut player, 85);
        let mut loaded = Player::load(project.bundle(), &player.save().unwrap(), Setup::new()).unwrap();
        assert!(hashes_until(&mut loaded, 300) == hashes_until(&mut player, 300), "{name}");
    }
}

#[test]
fn the_player_saves_the_same_bytes_and_goes_on_under_the_whole_run_s_replay() {
    let project = busy_game();
    project.write("in.ron", r#"(ticks: 300, input: {0: {"move_forward": 1}, 170: {"jump": 1}})"#);
    project.play("--replay in.ron --record run.ron --dump-state whole.json");
    project.play("--replay run.ron --ticks 130 --save a.bsav");
    project.play("--replay run.ron --ticks 130 --save b.bsav");
    assert!(project.read("a.bsav") == project.read("b.bsav"));
    project.play("--replay run.ron --load a.bsav --dump-state rest.json --record rest.ron");
    assert_eq!(project.json("rest.json"), project.json("whole.json"));
    project.play("--replay rest.ron --load a.bsav");
}

#[test]
fn music_goes_on_from_where_it_was_saved() {
    let mut player = built_in(Project::with_assets(&["tune.ogg"]), "[a] { sound: tune.ogg; }", "").player();
    let mix = |player: &mut Player, mixdown: &mut Mixdown| -> Vec<i16> {
        let step = |_| {
            run(player, 1, &[]);
            mixdown.follow(player)
        };
        (0..50).flat_map(step).collect()
    };
    let mut mixdown = Mixdown::new(&player);
    mix(&mut player, &mut mixdown);
    let mut loaded = Player::load(player.bundle().clone(), &player.save().unwrap(), Setup::new()).unwrap();
    let mut resumed = Mixdown::new(&loaded);
    let (expected, found) = (mix(&mut player, &mut mixdown), mix(&mut loaded, &mut resumed));
    assert!(
        expected.iter().any(|&sample| sample > 1000) && expected.iter().zip(found).all(|(a, b)| a.abs_diff(b) < 20)
    );
}

const SLOTS: &str = r#"
    function tick(self)
        game.count = (game.count or 0) + 1
        if input.pressed("jump") then saves.write("one") end
        if input.pressed("boost") then print(saves.load("one")) print(saves.peek("one")) end
    end
    function event(self, name) game.heard = name end"#;

#[test]
fn scripts_keep_slots_in_memory_or_in_a_folder() {
    let project = built(SCRIPTED, SLOTS);
    project.write("both.ron", r#"(ticks: 30, input: {9: {"jump": 1}, 19: {"boost": 1}})"#);
    project.write("load.ron", r#"(ticks: 5, input: {0: {"boost": 1}})"#);
    let count_after = |options: &str| {
        let said = text(&project.play(&format!("{options} --dump-state s.json")).stderr);
        (project.json("s.json")["game"]["count"].as_u64().unwrap(), said)
    };
    assert_eq!(count_after("--replay both.ron").0, 20);
    assert_eq!(count_after("--replay load.ron"), (5, "false\tthere is no save `one`\nnil\n".to_owned()));
    count_after("--replay both.ron --saves deep/slots");
    assert_eq!(count_after("--replay load.ron --saves deep/slots").0, 14);
    assert_eq!(std::fs::read_dir(project.path("deep/slots")).unwrap().count(), 1);

    // A changed script can still load it, and a changed stage can still look into it.
    let project = built_in(project, SCRIPTED, &SLOTS.replace("+ 1", "+ 100"));
    project.play("--replay load.ron --saves deep/slots --dump-state s.json");
    assert_eq!(project.json("s.json")["game"]["count"], 410);
    let project = built_in(project, &format!("[new] {{}} {SCRIPTED}"), SLOTS);
    assert_has(
        &text(&project.play("--replay load.ron --saves deep/slots").stderr),
        &["has been changed", "count = 10"],
    );

    let said = text(&project.play("--replay both.ron --saves s.luau --dump-state s.json").stderr);
    assert_has(&said, &["warning: the game was not saved", "one.bsav"]);
    assert_eq!(project.json("s.json")["game"], json!({"count": 30, "heard": "save_failed"}));
}

#[test]
fn damaged_foreign_and_later_saves_are_refused_with_the_cause() {
    let project = built(SCRIPTED, SLOTS);
    project.play("--ticks 5 --save good.bsav");
    let good = project.read("good.bsav");
    let with = |at: usize, byte: u8| [&good[..at], &[byte], &good[at + 1..]].concat();
    for (bytes, cause) in [
        (Vec::new(), "not a bloss save"),
        (project.read("out.bpak"), "not a bloss save"),
        (good[..20].to_vec(), "damaged"),
        (good[..good.len() - 1].to_vec(), "checksum"),
        (with(200, !good[200]), "checksum"),
        (with(8, 2), "version 2, but this bloss reads version 1"),
    ] {
        project.write("bad.bsav", bytes);
        assert_has(
            &text(&project.expect_status(PLAYER, "out.bpak --headless --load bad.bsav", 1).stderr),
            &["bad.bsav", cause],
        );
    }
    project.write("other.bloss", "[c] { camera: ; }");
    project.bloss("build other.bloss -o out.bpak");
    assert_has(
        &text(&project.expect_status(PLAYER, "out.bpak --headless --load good.bsav", 1).stderr),
        &["stage `scene`"],
    );
}

#[test]
fn a_parameter_that_is_new_gets_its_default_and_one_that_was_cleared_stays_so() {
    let save = played(SCRIPTED, "parameters = { old = 1 } function start(self) self.old = nil end", 1).save().unwrap();
    let later = built(SCRIPTED, "parameters = { old = 1, new = 2 } function tick(self) end");
    let player = Player::load(later.bundle(), &save, Setup::new()).unwrap();
    assert_eq!(entity(&player, "a").data.to_string(), "{new = 2}");
}
