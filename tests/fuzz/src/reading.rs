//! Hands bytes to each reader.

use crate::playing::{Stand, input_at};
use crate::{Reader, parts, rigged};
use bloss_bake::{Compilation, Goal, Light, Options, Quality};
use bloss_grammar::Refusal;
use bloss_player::{Bundle, Player, Replay};
use bloss_sim::{Setup, Simulation};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub(crate) const HERE: &str = env!("CARGO_MANIFEST_DIR");
const MODEL_SCENE: &[u8] = b"<environment> { color: 1; } [eye] { camera: ; }
    [hull] { model: input.glb; collider: convex; physics_object: ; } [shell] { model: input.glb; collider: mesh; }
    [actor] { model: input.glb; state_machine: ; }";

pub struct Harness {
    scratch: TempDir,
    stand: Stand,
    /// What replays and saves are of.
    game: Option<Bundle>,
}

impl Default for Harness {
    fn default() -> Self {
        let scratch = tempfile::tempdir().expect("a temporary folder");
        let harness = Self { scratch, stand: Stand::default(), game: None };
        harness.write("rigged.glb", &rigged::model());
        harness.write("game.luau", include_bytes!("../seeds/game.luau"));
        harness
    }
}

impl Harness {
    /// Returns whether the bytes were accepted. It panics at a fault.
    pub fn read(&mut self, reader: Reader, bytes: &[u8]) -> bool {
        self.stand.is_fed_edits = reader == Reader::Bundle;
        match reader {
            Reader::Text => self.text(bytes),
            Reader::Scene => self.scene(bytes),
            Reader::Gltf => {
                self.write("input.glb", bytes);
                // A model with no clip has none for the last entity to play.
                self.scene(MODEL_SCENE) || self.scene(MODEL_SCENE.rsplitn(2, |&byte| byte == b'\n').last().unwrap())
            }
            Reader::Bundle => {
                let bundle = Bundle::from_bytes(parts::seal_bundle(parts::split(bytes)));
                bundle.map(|bundle| self.stand.play(&bundle, input_at)).is_ok()
            }
            Reader::Replay => self.replay(bytes),
            Reader::Save => self.save(bytes),
        }
    }

    fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.scratch.path().join(name);
        fs::write(&path, bytes).expect("room in the temporary folder");
        path
    }

    pub(crate) fn compile(&self, text: &[u8], goal: Goal, light: Light) -> Compilation {
        let options = Options {
            root: Some(Path::new(HERE).join("../../assets-src")),
            quality: Some(Quality::Draft),
            cache_dir: Some(self.scratch.path().join("cache")),
            cache_limit: Some(200 << 20),
            makes_index: goal == Goal::Syntax,
            light,
            ..Options::default()
        };
        let compilation = bloss_bake::compile(&[self.write("input.bloss", text)], goal, &options, &());
        // Only so many are ever shown.
        for diagnostic in compilation.diagnostics.iter().take(20) {
            assert!(diagnostic.render(&compilation.sources, false).contains(diagnostic.code.id()));
            serde_json::from_str::<serde_json::Value>(&diagnostic.to_json(&compilation.sources)).expect("JSON");
        }
        compilation
    }

    pub(crate) fn build(&self, text: &[u8], light: Light) -> Option<Bundle> {
        let mut compilation = self.compile(text, Goal::Bundle, light);
        assert_eq!(compilation.bundle.is_none(), compilation.has_errors());
        Some(compilation.bundle.take()?.open().expect("the compiler writes only what the player opens"))
    }

    pub(crate) fn game(&mut self) -> Bundle {
        if self.game.is_none() {
            self.game = self.build(include_bytes!("../seeds/game.bloss"), Light::Baked);
        }
        self.game.clone().expect("the seeds build")
    }

    fn text(&self, bytes: &[u8]) -> bool {
        match bloss_grammar::format(&bloss_scene::normal_text(&String::from_utf8_lossy(bytes))) {
            Ok(formatted) => assert_eq!(bloss_grammar::format(&formatted), Ok(formatted), "formatting must settle"),
            Err(refusal) => assert_eq!(refusal, Refusal::SyntaxErrors),
        }
        !self.compile(bytes, Goal::Syntax, Light::Baked).has_errors()
    }

    fn scene(&mut self, bytes: &[u8]) -> bool {
        self.build(bytes, Light::Postponed(None)).map(|bundle| self.stand.play(&bundle, input_at)).is_some()
    }

    fn replay(&mut self, bytes: &[u8]) -> bool {
        let path = self.write("input.ron", bytes);
        let Ok(replay) = Replay::open(&path) else { return false };
        let (game, last_ticks) = (self.game(), replay.ticks().saturating_sub(8));
        let player = Player::new(game.clone(), replay.seed().unwrap_or(0));
        _ = replay.verify(&player);
        let input = |tick: u64| replay.input_at(if tick < 16 { tick } else { last_ticks + tick - 16 }).clone();
        replay.check_fits(&path, &player).map(|()| self.stand.play(&game, input)).is_ok()
    }

    fn save(&mut self, bytes: &[u8]) -> bool {
        let ([(_, summary), (_, body)], game) = (&parts::split(bytes)[..], self.game()) else { return false };
        let loaded = Simulation::load(&parts::seal_save(summary, body), &game, Setup::new(0));
        loaded.map(|simulation| self.stand.go_on(&game, simulation, input_at)).is_ok()
    }
}
