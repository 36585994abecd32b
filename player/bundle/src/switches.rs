//! What can be switched while a stage plays.

use crate::choice;

choice! {
    /// The parts of a picture that can be switched off.
    Effect #[non_exhaustive] {
        Shadows = "shadows", DirLights = "dir_lights", PointLights = "point_lights", SpotLights = "spot_lights",
        AmbientOcclusion = "ambient_occlusion", Textures = "textures", Reflections = "reflections", Water = "water",
        Terrain = "terrain", Sprites = "sprites", Shaders = "shaders", PostPasses = "post_passes",
        GlobalIllumination = "global_illumination"
    }

    /// The views that show how a picture is made, in the order of their keys.
    DebugView #[non_exhaustive] {
        Stats = "stats", Colliders = "colliders", Wireframe = "wireframe", Normals = "normals",
        Cascades = "cascades", Lods = "lods"
    }
}

/// At first every effect is on, and no debug view is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Switches {
    effects_off: u32,
    views_on: u32,
}

fn with_bit(bits: u32, index: u32, is_set: bool) -> u32 {
    bits & !(1 << index) | u32::from(is_set) << index
}

impl Switches {
    pub fn new(without: &[Effect], views: &[DebugView]) -> Self {
        let switches = without.iter().fold(Self::default(), |switches, &effect| switches.with_effect(effect, false));
        views.iter().fold(switches, |switches, &view| switches.with_view(view, true))
    }

    pub fn has(self, effect: Effect) -> bool {
        self.effects_off & 1 << effect as u32 == 0
    }

    pub fn shows(self, view: DebugView) -> bool {
        self.views_on & 1 << view as u32 != 0
    }

    #[must_use]
    pub fn with_effect(self, effect: Effect, is_on: bool) -> Self {
        Self { effects_off: with_bit(self.effects_off, effect as u32, !is_on), ..self }
    }

    #[must_use]
    pub fn with_view(self, view: DebugView, is_on: bool) -> Self {
        Self { views_on: with_bit(self.views_on, view as u32, is_on), ..self }
    }
}
