//! The order of what is drawn after the solids.
//!
//! Glass and water show a copy of the picture so far, so all that lies behind them must come first.

use crate::pools::Pool;
use crate::selection::Run;
use crate::view::Camera;
use bloss_bundle::surface::feature;
use glam::Vec3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// The first three lie beyond a water's surface.
    BeforeFarGlass,
    FarGlass,
    AfterFarGlass,
    Water,
    BeforeGlass,
    Glass,
    AfterGlass,
}

use Phase::*;

impl Phase {
    pub const ALL: [Self; 7] = [BeforeFarGlass, FarGlass, AfterFarGlass, Water, BeforeGlass, Glass, AfterGlass];
}

pub struct Phases<'a> {
    camera: &'a Camera,
    pools: &'a [Pool<'a>],
    /// On this side of the water, and beyond it.
    nearest_glass: [f32; 2],
}

impl<'a> Phases<'a> {
    pub fn new(camera: &'a Camera, pools: &'a [Pool], runs: &[Run]) -> Self {
        let mut phases = Self { camera, pools, nearest_glass: [f32::INFINITY; 2] };
        for center in runs.iter().filter(|run| run.has(feature::TRANSMISSION)).map(|run| run.center) {
            let side = phases.side(center);
            phases.nearest_glass[side] = phases.nearest_glass[side].min(camera.distance_to(center));
        }
        phases
    }

    fn side(&self, point: Vec3) -> usize {
        self.pools.iter().any(|pool| pool.hides(point, self.camera)).into()
    }

    pub fn of_run(&self, run @ &Run { center, .. }: &Run) -> Phase {
        if run.has(feature::TRANSMISSION) { [Glass, FarGlass][self.side(center)] } else { self.of_blended(center) }
    }

    pub fn of_blended(&self, point: Vec3) -> Phase {
        let side = self.side(point);
        let is_behind = self.camera.distance_to(point) > self.nearest_glass[side];
        [[AfterGlass, BeforeGlass], [AfterFarGlass, BeforeFarGlass]][side][usize::from(is_behind)]
    }
}
