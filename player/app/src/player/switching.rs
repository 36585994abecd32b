//! Changes to how a stage is drawn, while it plays. None touches its state, and replays record none.

use super::Player;
use bloss_bundle::components::Shading;
use bloss_bundle::configs::{PostPass, RenderPath};
use bloss_bundle::schema::Value;
use bloss_bundle::switches::{DebugView, Effect, Switches};

impl Player {
    /// Which effects and debug views are on. They outlast a change of stage.
    pub fn switches(&self) -> Switches {
        self.switches
    }

    pub fn set_switches(&mut self, switches: Switches) {
        self.switches = switches;
    }

    /// Switches a part of the picture off, or back on.
    pub fn switch(&mut self, effect: Effect, is_on: bool) {
        self.switches = self.switches.with_effect(effect, is_on);
    }

    pub fn show(&mut self, view: DebugView, is_on: bool) {
        self.switches = self.switches.with_view(view, is_on);
    }

    /// Replaces the `path` of the stage's `<render>`. The other path has pipelines of its own, which
    /// [`load_pipelines`](Self::load_pipelines) then makes.
    pub fn set_path(&mut self, path: RenderPath) {
        self.settings.render.path = path;
    }

    /// Replaces the `shading` of the stage's `<render>`. This too needs other pipelines.
    pub fn set_shading(&mut self, shading: Shading) {
        self.settings.render.shading = shading;
    }

    /// Sets a parameter of a shader to one number, or to as many as it holds. `owner` is the name of
    /// entities, or a `shader_pass`'s path as the scene writes it. Returns whether any has the parameter.
    pub fn set_shader_parameter(&mut self, owner: &str, name: &str, numbers: &[f32]) -> bool {
        let mut found = self.simulation.set_shader_parameter(&self.bundle, owner, name, numbers);
        for pass in &mut self.settings.passes {
            if let PostPass::Shader { path, shader, given } = pass
                && path == owner
                && self.bundle.manifest().shaders[*shader as usize].parameter(name, numbers.len()).is_some()
            {
                given.retain(|(each, _)| each != name);
                given.push((name.to_owned(), Value::Vector(numbers.to_vec())));
                found = true;
            }
        }
        found
    }
}
