//! Draws the viewport's picture when it has changed, and the interface over it.

use crate::desk::theme;
use crate::preview::{Preview, Shot};
use crate::viewport::PICTURE;
use bloss_bundle::srgb::to_linear;
use bloss_player::Error;
use bloss_render::Gpu;
use egui::{ClippedPrimitive, TexturesDelta};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use std::time::{Duration, Instant};
use wgpu::{FilterMode, Texture, TextureFormat, TextureUsages};

/// While things move, a device that takes longer for a picture draws a coarser one.
const SLOWEST_SMOOTH: Duration = Duration::from_millis(60);
const COARSEST: u32 = 3;
/// The picture is drawn in full once nothing has moved for this long.
const REST: Duration = Duration::from_millis(200);

pub struct Painter {
    gpu: Gpu,
    renderer: Renderer,
    picture: Texture,
    /// What `picture` shows, and when that was finished.
    drawn: Option<(Shot, Instant)>,
    /// What the sides of a moving picture are divided by.
    coarseness: u32,
}

fn texture(gpu: &Gpu, [width, height]: [u32; 2]) -> Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("viewport"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::Rgba8Unorm,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    })
}

impl Painter {
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        let options = RendererOptions { dithering: false, ..RendererOptions::default() };
        let (mut renderer, picture) = (Renderer::new(&gpu.device, format, options), texture(gpu, [1, 1]));
        let id = renderer.register_native_texture(
            &gpu.device,
            &picture.create_view(&Default::default()),
            FilterMode::Linear,
        );
        debug_assert_eq!(id, PICTURE);
        Self { gpu: gpu.clone(), renderer, picture, drawn: None, coarseness: 1 }
    }

    fn size_for(&self, shot: &Shot, coarseness: u32) -> [u32; 2] {
        shot.size.map(|side| side.div_ceil(coarseness).min(self.gpu.device.limits().max_texture_dimension_2d))
    }

    fn size(&self) -> [u32; 2] {
        [self.picture.width(), self.picture.height()]
    }

    /// When a coarse picture is to be drawn again in full.
    pub fn refinement(&self) -> Option<Instant> {
        self.drawn.as_ref().filter(|(shot, _)| self.size() != self.size_for(shot, 1)).map(|(_, at)| *at + REST)
    }

    /// Whether the picture is that, and is as fine as it need be yet.
    pub fn shows(&self, shot: &Shot) -> bool {
        self.drawn.as_ref().is_some_and(|(drawn, _)| drawn == shot)
            && self.refinement().is_none_or(|due| Instant::now() < due)
    }

    pub fn draw_scene(&mut self, preview: &mut Preview, shot: &Shot) -> Result<(), Error> {
        let coarseness = if self.drawn.as_ref().is_some_and(|(drawn, _)| drawn != shot) { self.coarseness } else { 1 };
        let size = self.size_for(shot, coarseness);
        if size != self.size() {
            self.picture = texture(&self.gpu, size);
            let view = self.picture.create_view(&Default::default());
            self.renderer.update_egui_texture_from_wgpu_texture(&self.gpu.device, &view, FilterMode::Linear, PICTURE);
        }
        let sample = preview.draw(shot, &self.picture)?;
        if let Some(sample) = sample.filter(|sample| coarseness == 1 && sample.stats.new_pipelines == 0) {
            self.coarseness = (sample.time.div_duration_f32(SLOWEST_SMOOTH).sqrt().ceil() as u32).clamp(1, COARSEST);
        }
        self.drawn = Some((shot.clone(), Instant::now()));
        Ok(())
    }

    pub fn draw_interface(
        &mut self,
        target: &Texture,
        meshes: &[ClippedPrimitive],
        textures: &mut TexturesDelta,
        pixels_per_point: f32,
    ) {
        let Gpu { device, queue, .. } = &self.gpu;
        for (id, deltas) in textures.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(device, queue, id, delta));
        }
        let screen = ScreenDescriptor { size_in_pixels: [target.width(), target.height()], pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let earlier = self.renderer.update_buffers(device, queue, &mut encoder, meshes, &screen);
        // The panels have no fill of their own, which spares a software driver most of its work.
        let [r, g, b, a] = theme::PANEL.to_normalized_gamma_f32().map(f64::from);
        let [r, g, b] = [r, g, b].map(|part| if target.format().is_srgb() { to_linear(part) } else { part });
        let attachment = wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                store: wgpu::StoreOp::Store,
            },
        };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        self.renderer.render(&mut pass.forget_lifetime(), meshes, &screen);
        queue.submit(earlier.into_iter().chain([encoder.finish()]));
        textures.free.drain().for_each(|id| self.renderer.free_texture(&id));
    }
}
