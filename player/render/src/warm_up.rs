//! Makes every pipeline that a stage can need, before it plays.

use crate::targets::attachment;
use crate::{Frame, RenderError, Renderer};
use bloss_bundle::switches::{DebugView, Effect, Switches};

const SIDE: u32 = 16;

impl Renderer {
    /// Draws one of everything in `frame` into a tiny picture, under each set of switches that needs other
    /// pipelines. It draws, and does not only make them, since some drivers compile at the first draw.
    pub fn warm_up(&mut self, mut frame: Frame, format: wgpu::TextureFormat) -> Result<(), RenderError> {
        use {DebugView::*, Effect::*};
        let target = attachment(&self.gpu, "warm-up", [SIDE, SIDE, 1], 1, format, wgpu::TextureUsages::empty());
        frame.settings.shadows.iter_mut().for_each(|plan| plan.resolution = SIDE);
        frame.settings.lamp_shadows.lamp_resolution = SIDE;
        // The first of each pair goes through the overlay's picture, and the second need not.
        let all = [
            Switches::new(&[], &[Stats, Wireframe]),
            Switches::new(&[Sprites, Shaders], &[]),
            Switches::new(&[PostPasses, Shaders], &[Stats, Wireframe]),
            Switches::new(&[PostPasses, Sprites], &[]),
            Switches::new(&[], &[Normals, Stats]),
            Switches::new(&[Sprites], &[Normals]),
        ];
        all.into_iter().try_for_each(|switches| {
            frame.settings.switches = switches;
            self.draw(&frame, &target, true).map(drop)
        })
    }
}
