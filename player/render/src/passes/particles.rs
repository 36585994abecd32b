//! Draws each emitter's particles in one call.

use super::{PipelineState, Program, depth_test, flag, instances};
use crate::frame::{Emitter, Particle};
use crate::frame_data::FrameData;
use crate::phases::{Phase, Phases};
use crate::scene::Job;
use crate::targets::SceneFormat;
use crate::view::View;
use crate::{FrameStats, Gpu, RenderError, bindings};
use bloss_bundle::Bounds;
use glam::Vec3;
use rayon::prelude::*;
use std::collections::HashMap;
use std::ops::Range;

const FEWEST_FOR_A_THREAD: usize = 4096;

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
    /// `None` for those that hide what is behind them, and so are drawn with the solids.
    phase: Option<Phase>,
}

pub struct ParticlePass {
    program: Program,
    image: bindings::Sampled,
    pipelines: HashMap<Style, wgpu::RenderPipeline>,
    buffer: wgpu::Buffer,
    /// From far to near.
    batches: Vec<Batch>,
    /// Room for all that are in view, and for the depth and the index of those of one emitter.
    all: Vec<Particle>,
    depths: Vec<(f32, u32)>,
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
        let attributes = wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32, 3 => Float32x3];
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
            ..Default::default()
        };
        program.pipeline(gpu, state)
    }
}

impl ParticlePass {
    pub fn new(gpu: &Gpu, frame_data: &FrameData) -> Result<Self, RenderError> {
        let image = bindings::Sampled::new(&gpu.device, bindings::TEXTURE, &frame_data.linear_sampler);
        Ok(Self {
            program: Program::new(gpu, "particles", bloss_shaders::PARTICLES, &[&frame_data.lit_layout, &image.layout]),
            image,
            pipelines: HashMap::new(),
            buffer: gpu.buffer("particles", 0, wgpu::BufferUsages::VERTEX)?,
            batches: Vec::new(),
            all: Vec::new(),
            depths: Vec::new(),
        })
    }

    /// Culls, sorts and uploads the frame's particles.
    pub fn prepare(&mut self, job: &Job, view: &View, phases: &Phases) -> Result<(), RenderError> {
        let Job { gpu, assets, frame, format, .. } = *job;
        let is_in_view = |particle: &Particle| {
            // A square's corners reach past its radius.
            let reach = (Vec3::from(particle.stretch).abs() / 2.0 + particle.radius) * std::f32::consts::SQRT_2;
            view.frustum.touches(&Bounds::centered(particle.position.into(), reach))
        };
        let Self { all, depths, .. } = self;
        all.clear();
        self.batches.clear();
        for emitter in &frame.emitters {
            let (style, first) = (Style::of(emitter, format), all.len());
            self.pipelines.entry(style).or_insert_with(|| style.pipeline(gpu, &self.program));
            depths.resize(emitter.particles.len(), (0.0, 0));
            depths.par_iter_mut().zip(&emitter.particles).enumerate().with_min_len(FEWEST_FOR_A_THREAD).for_each(
                |(index, (depth, particle))| {
                    *depth = (
                        if is_in_view(particle) { view.camera.depth_of(particle.center()) } else { f32::NAN },
                        index as u32,
                    );
                },
            );
            depths.retain(|(depth, _)| !depth.is_nan());
            if !style.is_solid && !style.is_additive {
                depths.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            }
            all.extend(depths.iter().map(|&(_, index)| emitter.particles[index as usize]));
            let own @ [_, ..] = &all[first..] else { continue };
            let image =
                emitter.texture.and_then(|texture| assets.textures.get(texture as usize)).unwrap_or(&assets.white);
            let center = own.iter().map(|particle| Vec3::from(particle.position)).sum::<Vec3>() / own.len() as f32;
            self.batches.push(Batch {
                style,
                image: self.image.group(&gpu.device, image),
                depth: view.camera.depth_of(center),
                phase: (!style.is_solid).then(|| phases.of_blended(center)),
                particles: first as u32..all.len() as u32,
            });
        }
        self.batches.sort_by(|a, b| b.depth.total_cmp(&a.depth));
        gpu.refill(&mut self.buffer, "particles", bytemuck::cast_slice(all))
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, phase: Option<Phase>, stats: &mut FrameStats) {
        for Batch { style, image, particles, .. } in self.batches.iter().filter(|batch| batch.phase == phase) {
            pass.set_pipeline(&self.pipelines[style]);
            pass.set_bind_group(1, image, &[]);
            pass.set_vertex_buffer(0, self.buffer.slice(..));
            pass.draw(0..style.triangles() * 3, particles.clone());
            stats.add_draw(particles.len() * style.triangles() as usize);
            stats.particles += particles.len();
        }
    }
}
