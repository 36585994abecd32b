//! What must hold of anything that has been accepted.

use bloss_bundle::light::Source;
use bloss_player::{Bundle, DebugView, Error, Input, Mixdown, Player, RenderError};
use bloss_sim::{Setup, Simulation};

/// Long enough for the seeds' scripts to spawn and destroy.
const TICKS: u64 = 24;

/// Keeps one player, so that shaders compile once.
#[derive(Default)]
pub struct Stand {
    player: Option<Player>,
    pub is_fed_edits: bool,
}

pub fn input_at(tick: u64) -> Input {
    let held = [("move_forward", tick % 40 < 30), ("jump", tick % 20 == 5), ("pause", matches!(tick % 24, 18 | 21))];
    let turning = Input::default().with("look_right", 1.0);
    held.into_iter().fold(turning, |input, (name, is_held)| input.with(name, is_held.into()))
}

impl Stand {
    pub fn play(&mut self, bundle: &Bundle, input: impl Fn(u64) -> Input) {
        self.go_on(bundle, Simulation::new(bundle, 0, Setup::new(0)), input);
    }

    pub fn go_on(&mut self, bundle: &Bundle, simulation: Simulation, input: impl Fn(u64) -> Input) {
        // A panic leaves no player behind.
        let mut player = self.player.take().unwrap_or_else(|| Player::new(bundle.clone(), 0));
        player.embed(bundle.clone(), simulation);
        let mut mixdown = Mixdown::new(&player);
        for _ in 0..TICKS {
            player.step(&input(player.tick()));
            mixdown.follow(&player);
        }
        assert_is_finite(&player);
        if let Ok(save) = player.save() {
            let loaded = Simulation::load(&save, bundle, Setup::new(0));
            // A script may fail as it loads, and an edited bundle can lack a clip that it names.
            let may_fail = self.is_fed_edits || !bundle.manifest().scripts.is_empty();
            assert!(loaded.is_ok() || may_fail, "its own save: {:?}", loaded.err());
        }
        if draws(&mut player) {
            self.player = Some(player);
        }
    }
}

fn assert_is_finite(player: &Player) {
    for entity in player.state().entities {
        let mut numbers = entity.position.iter().chain(&entity.rotation).chain(entity.velocity.iter().flatten());
        assert!(numbers.all(|number| number.is_finite()), "a state is not finite: {entity:?}");
    }
}

/// False if the device has failed, which only a shader of the bundle's own may make it do.
fn draws(player: &mut Player) -> bool {
    player.show(DebugView::Colliders, true);
    let drawn = player.draw(player.viewpoint(), 0.5, |renderer, frame| {
        let mut instances = frame.instances.iter().chain(frame.scenery.iter().flat_map(|all| &all.instances));
        assert!(instances.all(|each| each.transform.is_finite()), "a model's place is not finite");
        let is_placed = |source| match source {
            Source::Directional(way) | Source::Lamp { position: way, .. } => way.is_finite(),
        };
        assert!(frame.lights.iter().all(|light| is_placed(light.source)), "a light is not finite");
        let camera = &frame.camera;
        assert!([camera.eye, camera.forward, camera.up].iter().all(|each| each.is_finite()), "{camera:?}");
        renderer.capture(frame, 24, 16)
    });
    match drawn {
        Ok(_) | Err(Error::Render(RenderError::BufferTooLarge(..))) => true,
        Err(error) => {
            assert!(error.to_string().to_lowercase().contains("shader"), "it cannot be drawn: {error}");
            false
        }
    }
}
