//! A player whose simulation is made and stepped by its host, which is the editor. None of this is a promise.

use super::{Player, Setup};
use bloss_bundle::Bundle;
use bloss_sim::Simulation;

#[doc(hidden)]
impl Player {
    pub fn embedding(bundle: Bundle, simulation: Simulation) -> Self {
        Self::around(simulation, bundle, Setup::new())
    }

    /// Draws a simulation of another build from now on.
    pub fn embed(&mut self, bundle: Bundle, simulation: Simulation) {
        self.graphics.change_bundle(&self.bundle, &bundle);
        (self.bundle, self.first_stage, self.simulation) = (bundle, simulation.stage(), simulation);
    }

    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }
}
