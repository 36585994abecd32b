//! Everything that one picture depends on, besides the bundle's assets.

use crate::view::Camera;
use bloss_bundle::components::{DirLight, Panel, Sprite, Text, Water};
use bloss_bundle::configs::{
    AmbientOcclusion, Canvas, Environment, Glow, Lights, PostPass, Render, RenderPath, Shadows,
};
pub use bloss_bundle::drawn::{Emitter, Instance, Particle, Scenery};
use bloss_bundle::hierarchy::Placement;
use bloss_bundle::light::{PlacedLight, Source};
use bloss_bundle::stage::{ShadowPlan, Stage};
use bloss_bundle::switches::{DebugView, Effect, Switches};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use std::sync::Arc;
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Frame {
    pub settings: Settings,
    pub camera: Camera,
    /// The time that waves, sprites and users' shaders are at.
    pub seconds: f64,
    /// It is prepared again only when it is another allocation.
    pub scenery: Option<Arc<Scenery>>,
    /// The entities that have left the scenery. The list only grows, while that stays the same.
    pub stirred: Vec<u64>,
    /// All that is not scenery.
    pub instances: Vec<Instance>,
    pub lights: Vec<PlacedLight>,
    pub waters: Vec<PlacedWater>,
    pub sprites: Vec<PlacedSprite>,
    pub panels: Vec<PlacedPanel>,
    pub emitters: Vec<Emitter>,
    pub labels: Vec<Label>,
    /// Debug lines.
    pub lines: Vec<[LineEnd; 2]>,
    /// For the statistics in the picture.
    pub frame_time: Option<Duration>,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub render: Render,
    pub environment: Environment,
    /// An environment of the bundle, or `None` for the flat colour.
    pub baked_environment: Option<u32>,
    /// Multiplies the light of the environment, but not the background.
    pub ambient_tint: [f32; 3],
    /// The sun that was lifted out of the environment. It belongs among the frame's lights.
    pub lifted_sun: Option<PlacedLight>,
    /// The stage has baked light.
    pub is_illuminated: bool,
    pub shadows: Option<ShadowPlan>,
    pub lamp_shadows: Shadows,
    pub occlusion: AmbientOcclusion,
    pub glow: Option<Glow>,
    pub passes: Vec<PostPass>,
    pub canvas: Canvas,
    pub switches: Switches,
}

impl Settings {
    pub(crate) fn is_multisampled(&self) -> bool {
        self.render.msaa && self.render.path == RenderPath::Forward
    }

    pub fn of(stage: &Stage) -> Self {
        Self::tuned(stage, stage)
    }

    /// With the configs of `tuned` in place of the stage's own.
    pub fn tuned(stage: &Stage, tuned: &Stage) -> Self {
        let sun = stage.components::<DirLight>().next().filter(|_| tuned.config::<Lights>().tint_environment);
        let (ambient_tint, environment) = (sun.map_or([1.0; 3], |(_, sun)| sun.color), tuned.config());
        Self {
            ambient_tint,
            lifted_sun: stage.lifted_sun.map(|sun| sun.placed(&environment, ambient_tint.into())),
            is_illuminated: stage.illumination.is_some(),
            glow: Glow::of(tuned),
            passes: PostPass::of(tuned),
            canvas: tuned.config(),
            render: tuned.config(),
            environment,
            baked_environment: stage.environment,
            shadows: stage.shadows.clone(),
            lamp_shadows: tuned.config(),
            occlusion: tuned.config(),
            switches: Switches::default(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct PlacedWater {
    pub settings: Water,
    pub placement: Placement,
}

#[derive(Clone, Debug)]
pub struct PlacedSprite {
    /// A sprite sheet of the bundle.
    pub sheet: u32,
    pub settings: Arc<Sprite>,
    pub placement: Placement,
}

#[derive(Clone, Debug)]
pub struct PlacedPanel {
    pub settings: Panel,
    /// From its anchor, in pixels of the canvas.
    pub center: Vec2,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LineEnd {
    pub position: [f32; 3],
    pub color: [f32; 3],
}

#[derive(Clone, Debug)]
pub struct Label {
    /// A font of the bundle.
    pub font: u32,
    pub text: Text,
    /// The middle of its height is at its position, whatever its anchor.
    pub is_centred: bool,
}

impl Frame {
    /// One with nothing in it yet.
    pub fn new(settings: Settings, camera: Camera) -> Self {
        let (instances, lights, waters, sprites, panels, emitters, labels, lines) = Default::default();
        Self {
            settings,
            camera,
            seconds: 0.0,
            scenery: None,
            stirred: Vec::new(),
            instances,
            lights,
            waters,
            sprites,
            panels,
            emitters,
            labels,
            lines,
            frame_time: None,
        }
    }

    pub(crate) fn has(&self, effect: Effect) -> bool {
        self.settings.switches.has(effect)
    }

    pub(crate) fn shows(&self, view: DebugView) -> bool {
        self.settings.switches.shows(view)
    }

    /// The post passes that run.
    pub(crate) fn passes(&self) -> impl Iterator<Item = &PostPass> {
        let is_on = |pass: &&PostPass| self.has(Effect::Shaders) || !matches!(pass, PostPass::Shader { .. });
        self.settings.passes.iter().filter(|_| self.is_post_processed()).filter(is_on)
    }

    /// Normals must reach the display as they are.
    pub(crate) fn is_post_processed(&self) -> bool {
        self.has(Effect::PostPasses) && !self.shows(DebugView::Normals)
    }

    /// The distances at which the fog pass starts and hides everything, if the stage has one.
    pub(crate) fn fog(&self) -> Option<[f32; 2]> {
        self.settings.passes.iter().find_map(|pass| match pass {
            PostPass::Fog(fog) => {
                let (far, start) = (self.camera.far, fog.min.unwrap_or(0.0));
                // What is left out gives way to what is written.
                let max = fog.max.unwrap_or(if start < far / 2.0 { far / 2.0 } else { far.max(start) });
                Some([fog.min.unwrap_or(if far / 3.0 < max { far / 3.0 } else { 0.0 }), max])
            }
            _ => None,
        })
    }

    /// The direction of the light that casts shadows, and how it does.
    pub(crate) fn shadow_light(&self) -> Option<(Vec3, &ShadowPlan)> {
        let direction = self.lights.iter().find_map(|light| match light.source {
            Source::Directional(direction) if light.casts_shadows => Some(direction),
            _ => None,
        });
        direction.zip(self.settings.shadows.as_ref())
    }
}
