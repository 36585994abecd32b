//! Draws each emitter's particles in one call.

use super::{PipelineState, Program, depth_test, flag, instances};
use crate::assets::Assets;
use crate::draw_list::Frustum;
use crate::frame::{Emitter, Frame, Particle};
use crate::targets::SceneFormat;
use crate::{Gpu, RenderError, bindings};
use bloss_bundle::Bounds;
use glam::Vec3;
use std::collections::HashMap;
use std::ops::Range;

/// All that tells one pipeline from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Style {
    is_flat: bool,
    faces_camera: bool,
    is_textured: bool,
    is_additive: bool,
    is_solid: bool,
    format: SceneFormat,
}

struct Batch {
    style: Style,
    image: wgpu::BindGroup,
    particles: Range<u32>,
    depth: f32,
}

pub struct ParticlePass {
    program: Program,
    layout: wgpu::BindGroupLayout,
    pipelines: HashMap<Style, wgpu::RenderPipeline>,
    buffer: wgpu::Buffer,
    /// From far to near.
    batches: Vec<Batch>,
}

impl Style {
    fn of(Emitter { settings, texture, .. }: &Emitter, format: SceneFormat) -> Self {
        let is_opaque = settings.alpha == 1.0 && settings.end_alpha.is_none_or(|alpha| alpha == 1.0);
        Self {
            is_flat: settings.is_2d,
            faces_camera: settings.faces_camera,
            is_textured: texture.is_some(),
            is_additive: settings.additive,
            is_solid: is_opaque && !settings.is_2d && !settings.additive,
            format,
        }
    }

    fn triangles(self) -> u32 {
        if self.is_flat { 2 } else { 24 }
    }

    fn pipeline(self, gpu: &Gpu, program: &Program) -> wgpu::RenderPipeline {
        let targets = self.format.targets((!self.is_solid).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING));
        let attributes = wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32];
        let state = PipelineState {
            constants: &[
                ("IS_FLAT", flag(self.is_flat)),
                ("FACES_CAMERA", flag(self.faces_camera)),
                ("IS_TEXTURED", flag(self.is_textured)),
                ("IS_ADDITIVE", flag(self.is_additive)),
            ],
            buffers: &[instances::<Particle>(&attributes)],
            primitive: wgpu::PrimitiveState {
                cull_mode: (!self.is_flat).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth: Some(depth_test(wgpu::CompareFunction::GreaterEqual, self.is_solid)),
            multisample: self.format.multisample(),
            targets: Some(&targets),
        };
        program.pipeline(gpu, state)
    }
}

impl ParticlePass {
    pub fn new(gpu: &Gpu, frame_layout: &wgpu::BindGroupLayout) -> Result<Self, RenderError> {
        let layout = bindings::layout(&gpu.device, "particle image", &[bindings::TEXTURE]);
        Ok(Self {
            program: Program::new(gpu, "particles", bloss_shaders::PARTICLES, &[frame_layout, &layout]),
            layout,
            pipelines: HashMap::new(),
            buffer: gpu.buffer("particles", 0, wgpu::BufferUsages::VERTEX)?,
            batches: Vec::new(),
        })
    }

    /// Culls, sorts and uploads the frame's particles.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        assets: &Assets,
        frame: &Frame,
        view: &Frustum,
        format: SceneFormat,
    ) -> Result<(), RenderError> {
        let depth_of =
            |particle: &Particle| (Vec3::from(particle.position) - frame.camera.eye).dot(frame.camera.forward);
        let is_in_view = |particle: &&Particle| {
            // A square's corners reach past its radius.
            let (center, reach) = (Vec3::from(particle.position), particle.radius * std::f32::consts::SQRT_2);
            view.touches(&Bounds((center - reach).into(), (center + reach).into()))
        };
        let mut all: Vec<Particle> = Vec::new();
        self.batches.clear();
        for emitter in &frame.emitters {
            let (style, first) = (Style::of(emitter, format), all.len());
            self.pipelines.entry(style).or_insert_with(|| style.pipeline(gpu, &self.program));
            all.extend(emitter.particles.iter().filter(is_in_view));
            let own @ [_, ..] = &mut all[first..] else { continue };
            if !style.is_solid && !style.is_additive {
                own.sort_by(|a, b| depth_of(b).total_cmp(&depth_of(a)));
            }
            let image =
                emitter.texture.and_then(|texture| assets.textures.get(texture as usize)).unwrap_or(&assets.white);
            self.batches.push(Batch {
                style,
                image: bindings::group(&gpu.device, &self.layout, [wgpu::BindingResource::TextureView(image)]),
                depth: own.iter().map(depth_of).sum::<f32>() / own.len() as f32,
                particles: first as u32..all.len() as u32,
            });
        }
        self.batches.sort_by(|a, b| b.depth.total_cmp(&a.depth));
        gpu.refill(&mut self.buffer, "particles", bytemuck::cast_slice(&all))
    }

    /// Draws either the emitters that hide what is behind them, or the rest.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, solid_ones: bool) {
        for Batch { style, image, particles, .. } in
            self.batches.iter().filter(|batch| batch.style.is_solid == solid_ones)
        {
            pass.set_pipeline(&self.pipelines[style]);
            pass.set_bind_group(1, image, &[]);
            pass.set_vertex_buffer(0, self.buffer.slice(..));
            pass.draw(0..style.triangles() * 3, particles.clone());
        }
    }

    /// Draw calls, particles and triangles.
    pub fn count(&self) -> (usize, usize, usize) {
        let triangles = self.batches.iter().map(|batch| batch.particles.len() * batch.style.triangles() as usize);
        (self.batches.len(), self.batches.iter().map(|batch| batch.particles.len()).sum(), triangles.sum())
    }
}
