//! An hour of play takes no more memory than its first minutes did.

use crate::project::{Project, capture, finish, text};
use bloss_player::{Bundle, Input, Mixdown, Player};
use std::process::Command;

const NAME: &str = "endurance::an_hour_of_spawns_saves_sounds_pictures_and_stage_changes_does_not_grow";
/// Names the bundle to the process that plays it. Other tests would disturb the figures in this one.
const BUNDLE: &str = "BLOSS_ENDURANCE_BUNDLE";
const HOUR: f64 = 3600.0;

const STAGE: &str = r#"<game> { prefabs: junk; } <physics> { timestep: 0.05; } <environment> { color: 1; }
    prefab junk { shape: box; collider: box; physics_object: ; lifetime: 1.5; script: play.luau; sound: chime.wav;
        point_light: range = 3; particle_system: sphere, count = 1, life = 0.3, lingers = true; [tag] { text: "1"; } }
    [view] { transform: (0, 2, 9); camera: look_at = (0, 0, 0); script: play.luau, is_boss = true; }
    [floor] { collider: box, (9, 0.5, 9); } [own] { model: MODEL; }"#;
/// The second stage lasts for half of the hour, so that what grows within a stage shows too.
const SCRIPT: &str = r#"parameters = { is_boss = false }
    function start(self)
        if not self.is_boss then return end
        game.visits = (game.visits or 0) + 1
        self.entity:start_timer("spawn", 0.7, true)
        stage.change(if stage.name() == "one" then "two" else "one", if game.visits == 100 then 1800 else 9)
    end
    function timer(self)
        game.spawned = (game.spawned or 0) + 1
        spawn("junk", vector.create(math.random(), 2, 0)).point_light.range = 1 + math.random()
        if game.spawned % 50 == 0 then saves.write("auto") end
    end
    function contact_begin(self, other) self.last = tostring(math.random()) end"#;

fn resident_kibibytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.split_whitespace().next()?.parse().ok()).unwrap()
}

/// Prints the least memory that was in use during each sixth of the hour.
fn play(bundle: Bundle) {
    let mut player = Player::new(bundle, 0);
    let (mut mixdown, mut least) = (Mixdown::new(&player), [u64::MAX; 6]);
    while player.seconds() < HOUR - 1.0 {
        player.step(&Input::default());
        mixdown.follow(&player);
        if player.tick().is_multiple_of(100) {
            capture(&mut player, 16, 16);
            let sixth = &mut least[(player.seconds() / HOUR * 6.0) as usize];
            *sixth = resident_kibibytes().min(*sixth);
        }
    }
    let game = serde_json::to_value(player.state()).unwrap()["game"].clone();
    assert!(player.ending().is_none() && game["visits"].as_f64() > Some(190.0), "{:?} {game}", player.ending());
    println!("\nKiB {least:?}");
}

#[test]
fn an_hour_of_spawns_saves_sounds_pictures_and_stage_changes_does_not_grow() {
    if let Some(path) = std::env::var_os(BUNDLE) {
        return play(Bundle::open(path).unwrap());
    }
    let project = Project::with_assets(&["chime.wav", "windmill.fbx", "well.obj", "well.mtl", "well.jpg"]);
    project.write("one.bloss", STAGE.replace("MODEL", "windmill.fbx"));
    project.write("two.bloss", STAGE.replace("MODEL", "well.obj"));
    project.write("play.luau", SCRIPT);
    project.bloss("build one.bloss two.bloss --quality draft -o out.bpak");
    let mut alone = Command::new(std::env::current_exe().unwrap());
    let said =
        text(&finish(alone.args([NAME, "--exact", "--nocapture"]).env(BUNDLE, project.path("out.bpak")), 0).stdout);
    let least: Vec<u64> =
        serde_json::from_str(said.lines().find_map(|line| line.strip_prefix("KiB ")).unwrap()).unwrap();
    println!("KiB {least:?}");
    // The first sixth includes the compiling of shaders. 2 MiB is 44 bytes a tick, or 30 kB a change of stage.
    assert!(least[2..].iter().all(|&later| later < least[1] + 2048), "{least:?}");
}
