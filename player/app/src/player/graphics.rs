//! Keeps the assets of the stage that plays on the graphics device, and sends the next stage's ahead.

use crate::Error;
use bloss_bundle::Bundle;
use bloss_bundle::needs::Needs;
use bloss_render::{Frame, Gpu, RenderError, Renderer, Resident};
use std::collections::HashMap;
use std::thread::JoinHandle;

#[derive(Default)]
pub struct Graphics {
    pub gpu: Option<Gpu>,
    renderer: Option<Renderer>,
    /// Those on the device, of this bundle.
    resident: Resident,
    /// The stage that the renderer can draw.
    shown: Option<usize>,
    coming: Option<(usize, JoinHandle<Result<Resident, RenderError>>)>,
    /// What the warm-up of each stage has left in the renderer.
    lamp_kinds: HashMap<usize, u32>,
}

fn needs(bundle: &Bundle, stage: usize) -> Needs {
    Needs::of(&bundle.stages()[stage], bundle.manifest())
}

impl Graphics {
    pub fn on(gpu: Option<Gpu>) -> Self {
        let mut graphics = Self::default();
        graphics.gpu = gpu;
        graphics
    }

    pub fn forget_bundle(&mut self) {
        self.finish_sending();
        (self.resident, self.shown, self.lamp_kinds) = Default::default();
    }

    /// Keeps on the device what the two have in common.
    pub fn change_bundle(&mut self, old: &Bundle, new: &Bundle) {
        let kept = self.resident.carried_over(old, new);
        self.forget_bundle();
        self.resident = kept;
    }

    pub fn asset_bytes(&self) -> usize {
        self.resident.bytes()
    }

    fn gpu(&mut self) -> Result<Gpu, Error> {
        let gpu = self.gpu.take().map_or_else(Gpu::headless, Ok)?;
        Ok(self.gpu.insert(gpu).clone())
    }

    fn bind(&mut self, bundle: &Bundle, stage: usize, resident: Resident) -> Result<(), Error> {
        self.shown = None;
        let mut renderer = match self.renderer.take() {
            Some(mut renderer) => renderer.swap_assets(bundle, resident).map(|()| renderer)?,
            None => Renderer::new(&self.gpu()?, bundle, resident)?,
        };
        renderer.lamp_kinds = self.lamp_kinds.get(&stage).copied().unwrap_or(0);
        self.renderer = Some(renderer);
        Ok(())
    }

    /// Makes the pipelines of these frames. A stage that is not shown can do without its textures for that.
    pub fn warm_up(
        &mut self,
        bundle: &Bundle,
        stage: usize,
        frames: Vec<Frame>,
        format: wgpu::TextureFormat,
    ) -> Result<(), Error> {
        if self.shown != Some(stage) {
            let gpu = self.gpu()?;
            let meshes = self.resident.for_needs(&gpu, bundle, &needs(bundle, stage).without_textures())?;
            self.bind(bundle, stage, meshes)?;
        }
        let renderer = self.renderer.as_mut().expect("a stage is bound");
        frames.into_iter().try_for_each(|frame| renderer.warm_up(frame, format))?;
        self.lamp_kinds.insert(stage, renderer.lamp_kinds);
        Ok(())
    }

    /// It frees what only other stages need.
    pub fn renderer(&mut self, bundle: &Bundle, stage: usize, coming: Option<usize>) -> Result<&mut Renderer, Error> {
        if self.shown != Some(stage) {
            let sent = self.coming.as_ref().is_some_and(|(sent, _)| *sent == stage).then(|| self.finish_sending());
            let gpu = self.gpu()?;
            self.resident = match sent.flatten() {
                Some(sent) => sent?,
                None => self.resident.for_needs(&gpu, bundle, &needs(bundle, stage))?,
            };
            self.bind(bundle, stage, self.resident.clone())?;
            self.shown = Some(stage);
        }
        let coming = coming.filter(|&coming| coming != stage);
        let is_busy = self.coming.as_ref().is_some_and(|(_, thread)| !thread.is_finished());
        if self.coming.as_ref().map(|(sent, _)| *sent) != coming && !is_busy {
            self.coming = coming.and_then(|coming| self.send_ahead(bundle, coming));
        }
        Ok(self.renderer.as_mut().expect("a stage is shown"))
    }

    fn send_ahead(&self, bundle: &Bundle, stage: usize) -> Option<(usize, JoinHandle<Result<Resident, RenderError>>)> {
        // OpenGL has one context, which a second thread would only keep from the first.
        let gpu = self.gpu.clone().filter(|gpu| gpu.adapter.get_info().backend != wgpu::Backend::Gl)?;
        let (bundle, resident) = (bundle.clone(), self.resident.clone());
        let send = move || resident.for_needs(&gpu, &bundle, &needs(&bundle, stage));
        Some((stage, std::thread::Builder::new().name("assets".to_owned()).spawn(send).ok()?))
    }

    fn finish_sending(&mut self) -> Option<Result<Resident, RenderError>> {
        self.coming.take()?.1.join().ok()
    }
}

/// Drivers do not survive a thread that is still at work as the process ends.
impl Drop for Graphics {
    fn drop(&mut self) {
        self.finish_sending();
    }
}
