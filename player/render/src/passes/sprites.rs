//! Draws sprites and panels, with one call for each run of them that shares a page of the atlas.

use super::{PipelineState, Program, begin, depth_test, instances, strips};
use crate::frame::{PlacedPanel, PlacedSprite};
use crate::frame_data::FrameData;
use crate::lettering::canvas_zoom;
use crate::phases::{Phase, Phases};
use crate::scene::Job;
use crate::targets::{DISPLAY_FORMAT, SceneFormat, size_of_view};
use crate::view::View;
use crate::{FrameStats, Gpu, RenderError, bindings};
use bloss_bundle::Bounds;
use bloss_bundle::components::SpriteKind;
use bloss_bundle::sheet::SpriteSheet;
use bloss_bundle::switches::Effect;
use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use std::collections::HashMap;
use std::ops::Range;

/// `Sprite` in sprites.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Quad {
    corner: [f32; 3],
    right: [f32; 3],
    down: [f32; 3],
    texels: [[f32; 2]; 2],
    color: [f32; 4],
    style: [f32; 2],
}

/// A quad, with its page and what it is sorted by.
struct Entry {
    phase: Phase,
    layer: f32,
    nearness: f32,
    /// A panel has none.
    page: Option<u32>,
    quad: Quad,
}

/// It serves either the world or the overlay, since one submission draws both.
pub struct SpritePass {
    program: Program,
    page: bindings::Sampled,
    /// The overlay's has no format.
    pipelines: HashMap<Option<SceneFormat>, wgpu::RenderPipeline>,
    buffer: wgpu::Buffer,
    batches: Vec<(Phase, Option<u32>, Range<u32>)>,
    /// Room for sorting: each entry with its place in the file, and then the quads in order.
    entries: Vec<(Entry, u32)>,
    quads: Vec<Quad>,
}

/// Those of the overlay, or those of the world.
pub fn shown<'a>(job: &'a Job, is_overlay: bool) -> impl Iterator<Item = (&'a PlacedSprite, &'a SpriteSheet)> {
    let sprites = job.frame.sprites.iter().filter(|_| job.frame.has(Effect::Sprites));
    let wanted = sprites.filter(move |sprite| (sprite.settings.kind == SpriteKind::Overlay) == is_overlay);
    wanted.filter_map(|sprite| Some((sprite, job.assets.sheets.get(sprite.sheet as usize)?)))
}

/// `axes` lead right and up, by one unit of the sprite's size.
fn quad(sprite: &PlacedSprite, sheet: &SpriteSheet, origin: Vec3, axes: [Vec3; 2], seconds: f64) -> Quad {
    let (settings, texels) = (&*sprite.settings, UVec2::from(sheet.frame_size).as_vec2());
    let (usual_size, usual_pivot) = match settings.kind {
        SpriteKind::Overlay => (texels, settings.anchor.place()),
        _ => (texels / texels.y, [0.5; 2]),
    };
    let size = settings.size.map_or(usual_size, Vec2::from) * sprite.placement.scale.xy();
    let (right, up, [across, high]) = (axes[0] * size.x, axes[1] * size.y, settings.pivot.unwrap_or(usual_pivot));
    Quad {
        corner: (origin - right * across + up * (1.0 - high)).into(),
        right: right.into(),
        down: (-up).into(),
        texels: [sheet.corner(settings.frame_at(seconds)), texels.into()],
        color: Vec3::from(settings.color).extend(settings.alpha).into(),
        style: [settings.pixelated, settings.additive].map(f32::from),
    }
}

fn panel_quad(PlacedPanel { settings, center }: &PlacedPanel, to_clip: Vec2) -> Quad {
    let (center, size) = settings.size.map_or((Vec2::ZERO, Vec2::splat(2.0)), |size| {
        (Vec2::from(settings.anchor.place()) * 2.0 - 1.0 + *center * to_clip, Vec2::from(size) * to_clip)
    });
    // The shader encodes for the display what a panel gives as displayed.
    let decoded = |part: f32| bloss_bundle::srgb::to_linear(part.into()) as f32;
    Quad {
        corner: [center.x - size.x / 2.0, center.y + size.y / 2.0, 0.0],
        right: [size.x, 0.0, 0.0],
        down: [0.0, -size.y, 0.0],
        texels: [[0.5; 2], [0.0; 2]],
        color: Vec3::from(settings.color.map(decoded)).extend(settings.alpha).into(),
        style: [0.0; 2],
    }
}

/// Turns two axes by the sprite's own turn about Z.
fn rolled([right, up]: [Vec3; 2], sprite: &PlacedSprite) -> [Vec3; 2] {
    let turn = (sprite.placement.rotation * Vec3::X).xy().normalize_or(Vec2::X);
    [right * turn.x + up * turn.y, up * turn.x - right * turn.y]
}

impl SpritePass {
    pub fn new(gpu: &Gpu, first_group: &wgpu::BindGroupLayout, frame_data: &FrameData) -> Result<Self, RenderError> {
        let page = bindings::Sampled::new(&gpu.device, bindings::TEXTURE, &frame_data.linear_sampler);
        Ok(Self {
            program: Program::new(gpu, "sprites", bloss_shaders::SPRITES, &[first_group, &page.layout]),
            page,
            pipelines: HashMap::new(),
            buffer: gpu.buffer("sprites", 0, wgpu::BufferUsages::VERTEX)?,
            batches: Vec::new(),
            entries: Vec::new(),
            quads: Vec::new(),
        })
    }

    /// Culls, sorts and uploads the world's sprites. They face the camera in a mirror too.
    pub fn prepare(&mut self, job: &Job, view: &View, phases: &Phases) -> Result<(), RenderError> {
        let camera = &job.frame.camera;
        let level_right = camera.forward.cross(Vec3::Y).normalize_or(camera.right());
        let entries = shown(job, false).filter_map(|(sprite, sheet)| {
            let axes = match sprite.settings.kind {
                SpriteKind::Flat => [Vec3::X, Vec3::Y].map(|axis| sprite.placement.rotation * axis),
                SpriteKind::Upright => [level_right, Vec3::Y],
                _ => rolled([camera.right(), camera.up], sprite),
            };
            let (origin, layer) = (sprite.placement.position, sprite.settings.layer);
            let quad = quad(sprite, sheet, origin, axes, job.frame.seconds);
            let [right, down] = [quad.right, quad.down].map(|edge| Vec3::from(edge) / 2.0);
            let bounds = Bounds::centered(Vec3::from(quad.corner) + right + down, right.abs() + down.abs());
            let (phase, nearness) = (phases.of_blended(bounds.center()), -view.camera.depth_of(origin));
            view.frustum.touches(&bounds).then_some(Entry { phase, layer, nearness, page: Some(sheet.texture), quad })
        });
        self.upload(job.gpu, entries)
    }

    fn upload(&mut self, gpu: &Gpu, unsorted: impl Iterator<Item = Entry>) -> Result<(), RenderError> {
        let Self { entries, quads, batches, buffer, .. } = self;
        entries.clear();
        entries.extend(unsorted.zip(0..));
        // Adding zero turns -0 into 0, so that equal sprites stay in the order of the file.
        let order = |a: f32, b: f32| (a + 0.0).total_cmp(&(b + 0.0));
        entries.sort_unstable_by(|(a, first), (b, second)| {
            a.phase
                .cmp(&b.phase)
                .then(order(a.layer, b.layer))
                .then(order(a.nearness, b.nearness))
                .then(first.cmp(second))
        });
        quads.clear();
        batches.clear();
        for run in entries.chunk_by(|(a, _), (b, _)| (a.phase, a.page) == (b.phase, b.page)) {
            batches.push((run[0].0.phase, run[0].0.page, quads.len() as u32..(quads.len() + run.len()) as u32));
            quads.extend(run.iter().map(|(entry, _)| entry.quad));
        }
        gpu.refill(buffer, "sprites", bytemuck::cast_slice(quads))
    }

    pub fn draw(
        &mut self,
        job: &Job,
        pass: &mut wgpu::RenderPass,
        format: Option<SceneFormat>,
        wanted: Phase,
        stats: &mut FrameStats,
    ) {
        for (_, page, quads) in self.batches.iter().filter(|(phase, ..)| *phase == wanted) {
            pass.set_pipeline(self.pipelines.entry(format).or_insert_with(|| pipeline(job.gpu, &self.program, format)));
            let texture = page.map_or(&job.assets.white, |page| &job.assets.textures[page as usize]);
            pass.set_bind_group(1, &self.page.group(&job.gpu.device, texture), &[]);
            pass.set_vertex_buffer(0, self.buffer.slice(..));
            pass.draw(0..4, quads.clone());
            stats.add_draw(2 * quads.len());
            stats.sprites += quads.len();
        }
    }

    pub fn draw_overlay(
        &mut self,
        job: &Job,
        encoder: &mut wgpu::CommandEncoder,
        (view_group, target): (&wgpu::BindGroup, &wgpu::TextureView),
        stats: &mut FrameStats,
    ) -> Result<(), RenderError> {
        let picture = UVec2::from(size_of_view(target)).as_vec2();
        let to_clip = 2.0 * canvas_zoom(&job.frame.settings.canvas, picture) / picture;
        let entries = shown(job, true).map(|(sprite, sheet)| {
            let (settings, position) = (&sprite.settings, sprite.placement.position);
            let origin = Vec2::from(settings.anchor.place()) * 2.0 - 1.0 + position.xy() * to_clip;
            let axes = rolled([Vec3::X * to_clip.x, Vec3::Y * to_clip.y], sprite);
            let quad = quad(sprite, sheet, origin.extend(0.0), axes, job.frame.seconds);
            Entry {
                phase: Phase::AfterGlass,
                layer: settings.layer,
                nearness: position.z,
                page: Some(sheet.texture),
                quad,
            }
        });
        let panels = job.frame.panels.iter().map(|panel| Entry {
            phase: Phase::AfterGlass,
            layer: panel.settings.layer,
            nearness: 0.0,
            page: None,
            quad: panel_quad(panel, to_clip),
        });
        self.upload(job.gpu, panels.chain(entries))?;
        let mut pass = begin(encoder, "overlay", target, true);
        pass.set_bind_group(0, view_group, &[]);
        self.draw(job, &mut pass, None, Phase::AfterGlass, stats);
        Ok(())
    }
}

fn pipeline(gpu: &Gpu, program: &Program, format: Option<SceneFormat>) -> wgpu::RenderPipeline {
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let (entries, targets) = match format {
        Some(format) => (["vertex_world", "fragment_world"], format.targets(blend)),
        None => (
            ["vertex_overlay", "fragment_overlay"],
            vec![Some(wgpu::ColorTargetState { blend, ..DISPLAY_FORMAT.into() })],
        ),
    };
    let attributes = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x4, 4 => Float32x4, 5 => Float32x2];
    let state = PipelineState {
        entries: entries.map(Some),
        buffers: &[instances::<Quad>(&attributes)],
        primitive: strips(),
        depth: format.map(|_| depth_test(wgpu::CompareFunction::GreaterEqual, false)),
        multisample: format.map(SceneFormat::multisample).unwrap_or_default(),
        targets: Some(&targets),
        ..Default::default()
    };
    program.pipeline(gpu, state)
}
