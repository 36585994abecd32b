//! The two games in scenes/. Their own tests, which play their replays, run with those of the samples.

mod duel;
mod hunt;
mod pilot;

use crate::project::{BLOSS, Project, finish};
use pilot::{Pilot, fly};
use std::path::{Path, PathBuf};

/// Each game's folder, with a pilot that wins it and one that loses.
const GAMES: [(&str, Pilot, Pilot); 2] =
    [("mech-duel", duel::fighter, duel::statue), ("who-moved-my-shader", hunt::hunter, hunt::idler)];

fn folder(game: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes").join(game)
}

fn built(game: &str) -> Project {
    let project = Project::new();
    finish(project.command(BLOSS, "build --quality draft --deny-warnings -o out.bpak").arg(folder(game)), 0);
    project
}

/// `./x replays` has it record win.ron and lose.ron again.
#[test]
fn pilots_win_and_lose_with_other_random_numbers_too() {
    let is_recording = std::env::var_os("BLOSS_UPDATE_REPLAYS").is_some();
    for (game, winner, loser) in GAMES {
        let project = built(game);
        for (name, pilot, outcome) in [("win.ron", winner, "victory"), ("lose.ron", loser, "defeat")] {
            let flight = fly(project.bundle(), u64::from(!is_recording), pilot);
            assert_eq!(flight.game["outcome"], outcome, "{game}: {}", flight.game);
            if is_recording {
                project.write(name, flight.replay);
                project.play(&format!("--replay {name} --record {name}"));
                bloss_bundle::write_atomically(&folder(game).join(name), &project.read(name)).unwrap();
            }
        }
    }
}

#[test]
fn an_exported_game_plays_its_replay_and_remembers_the_best_score() {
    let (project, game) = (Project::new(), folder("who-moved-my-shader"));
    finish(project.command(BLOSS, "export --quality draft -o game.exe").arg(&game), 0);
    project.write("lose.ron", std::fs::read(game.join("lose.ron")).unwrap());
    let play = |options: &str| {
        let options = format!("--headless --saves saves --dump-state state.json {options}");
        project.expect_status(project.path("game.exe").to_str().unwrap(), &options, 0);
        project.json("state.json")["game"].take()
    };
    let end = play("--replay lose.ron");
    assert!(end["outcome"] == "defeat" && end["score"].as_f64() > Some(0.0), "{end}");
    assert_eq!(play("")["profile"]["best"], end["score"]);
}

#[test]
fn the_assets_stay_under_twenty_megabytes() {
    fn size(path: &Path) -> u64 {
        let inside = path.read_dir().into_iter().flatten().map(|entry| size(&entry.unwrap().path()));
        inside.sum::<u64>() + path.metadata().unwrap().len()
    }
    assert!(size(Path::new(crate::project::ASSETS)) < 20_000_000);
}
