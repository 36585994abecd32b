//! Changes to how a stage is drawn, while it plays. None touches its state, and replays record none.

use super::Player;
use bloss_bundle::Bundle;
use bloss_bundle::components::Shading;
use bloss_bundle::configs::{PostPass, RenderPath};
use bloss_bundle::schema::Value;
use bloss_bundle::switches::{DebugView, Effect, Switches};
use bloss_render::Settings;
use bloss_sim::Simulation;
use std::collections::BTreeMap;

/// What the program has chosen. It goes over what the scene and its scripts say, in every stage.
#[derive(Default)]
pub struct Choices {
    switches: Switches,
    path: Option<RenderPath>,
    shading: Option<Shading>,
    /// By the path of a `shader_pass` and the name of its parameter.
    pass_parameters: BTreeMap<(String, String), Vec<f32>>,
}

impl Choices {
    pub fn settings(&self, bundle: &Bundle, simulation: &Simulation) -> Settings {
        let mut settings = Settings::tuned(&bundle.stages()[simulation.stage()], &simulation.configs());
        let switch_off = |switches: Switches, effect| switches.with_effect(effect, false);
        settings.switches = simulation.effects_off().into_iter().fold(self.switches, switch_off);
        settings.render.path = self.path.unwrap_or(settings.render.path);
        settings.render.shading = self.shading.unwrap_or(settings.render.shading);
        for pass in &mut settings.passes {
            let PostPass::Shader { path, given, .. } = pass else { continue };
            for ((_, name), numbers) in self.pass_parameters.iter().filter(|((owner, _), _)| owner == path) {
                given.retain(|(each, _)| each != name);
                given.push((name.clone(), Value::Vector(numbers.clone())));
            }
        }
        settings
    }
}

impl Player {
    /// Which effects and debug views are on. They outlast a change of stage.
    pub fn switches(&self) -> Switches {
        self.choices.switches
    }

    /// Replaces all [`switches`](Self::switches) at once.
    pub fn set_switches(&mut self, switches: Switches) {
        self.choices.switches = switches;
    }

    /// Switches a part of the picture off, or back on.
    pub fn switch(&mut self, effect: Effect, is_on: bool) {
        self.set_switches(self.switches().with_effect(effect, is_on));
    }

    /// Shows or hides a debug view.
    pub fn show(&mut self, view: DebugView, is_on: bool) {
        self.set_switches(self.switches().with_view(view, is_on));
    }

    /// Replaces the `path` of each stage's `<render>`. The other path has pipelines of its own, which
    /// [`load_pipelines`](Self::load_pipelines) then makes.
    pub fn set_path(&mut self, path: RenderPath) {
        self.choices.path = Some(path);
    }

    /// Replaces the `shading` of each stage's `<render>`. This too needs other pipelines.
    pub fn set_shading(&mut self, shading: Shading) {
        self.choices.shading = Some(shading);
    }

    /// Sets a parameter of a shader to one number, or to as many as it holds. `owner` is the name of
    /// entities, or a `shader_pass`'s path as the scene writes it. Returns whether any has the parameter, and
    /// the numbers are finite.
    pub fn set_shader_parameter(&mut self, owner: &str, name: &str, numbers: &[f32]) -> bool {
        if !numbers.iter().all(|number| number.is_finite()) {
            return false;
        }
        let is_of_pass = PostPass::of(self.stage()).iter().any(|pass| match pass {
            PostPass::Shader { path, shader, .. } if path == owner => {
                self.bundle.manifest().shaders[*shader as usize].parameter(name, numbers.len()).is_some()
            }
            _ => false,
        });
        if is_of_pass {
            self.choices.pass_parameters.insert((owner.to_owned(), name.to_owned()), numbers.to_vec());
        }
        self.simulation.set_shader_parameter(&self.bundle, owner, name, numbers) || is_of_pass
    }
}
