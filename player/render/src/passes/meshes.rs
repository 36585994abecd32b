//! Draws batches of meshes, for every pass that does.

use super::{PipelineState, Program, depth_test};
use crate::assets::{Assets, Indices, LookId};
use crate::frame::Frame;
use crate::frame_data::FrameData;
use crate::instancing::{Batch, Instancer};
use crate::item::{InstanceData, Variant};
use crate::targets::{GBUFFER_FORMATS, SceneFormat};
use crate::{Gpu, RenderError, bindings};
use bloss_bundle::mesh::Topology;
use bloss_bundle::surface::feature;
use bloss_bundle::switches::Effect;
use std::collections::HashMap;
use wgpu::CompareFunction::{GreaterEqual, Less};
use wgpu::VertexFormat::{Float32x2, Float32x3, Unorm16x2, Unorm16x4};
use wgpu::{VertexAttribute, VertexStepMode, vertex_attr_array};

const INSTANCE_SLOT: u32 = 5;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Shadow,
    Depth {
        samples: u32,
    },
    /// Into the G-buffer.
    Stored,
    /// These two have the lit group as their first, and the others the view's.
    Lit {
        format: SceneFormat,
        lighting: u32,
    },
    Wireframe(SceneFormat),
}

pub struct MeshPass {
    /// Without lights, and with them.
    layouts: [wgpu::PipelineLayout; 2],
    shaders: HashMap<LookId, wgpu::ShaderModule>,
    pipelines: HashMap<(Variant, Purpose), wgpu::RenderPipeline>,
    pub instancer: Instancer,
}

impl MeshPass {
    pub fn new(gpu: &Gpu, frame_data: &FrameData, assets: &Assets) -> Result<Self, RenderError> {
        let layout =
            |first| bindings::pipeline_layout(&gpu.device, &[first, &assets.map_layout, &assets.deformation_layout]);
        Ok(Self {
            layouts: [&frame_data.view_layout, &frame_data.lit_layout].map(layout),
            shaders: HashMap::new(),
            pipelines: HashMap::new(),
            instancer: Instancer::new(gpu)?,
        })
    }

    /// Each edit of a user's shader would otherwise leave its pipelines behind.
    pub fn forget_other_looks(&mut self, assets: &Assets) {
        self.shaders.retain(|look, _| assets.looks.contains_key(look));
        self.pipelines.retain(|(variant, _), _| assets.looks.contains_key(&variant.look));
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        (assets, frame): (&Assets, &Frame),
        batches: &[Batch],
        purpose: Purpose,
    ) -> Result<(), RenderError> {
        pass.set_vertex_buffer(INSTANCE_SLOT, self.instancer.buffer.slice(..));
        for Batch { drawing, instances } in batches {
            let (mesh, look) = (assets.mesh(drawing.mesh), drawing.variant.look);
            pass.set_pipeline(self.pipelines.entry((drawing.variant, purpose)).or_insert_with(|| {
                let shader =
                    self.shaders.entry(look).or_insert_with(|| gpu.shader("meshes", &assets.looks[&look])).clone();
                let layout =
                    self.layouts[usize::from(matches!(purpose, Purpose::Lit { .. } | Purpose::Wireframe(_)))].clone();
                pipeline(gpu, &Program { label: "meshes", shader, layout }, drawing.variant, purpose)
            }));
            pass.set_bind_group(1, &assets.map_groups[drawing.maps][usize::from(!frame.has(Effect::Textures))], &[]);
            pass.set_bind_group(2, &mesh.deformation, &[]);
            let way = match purpose {
                Purpose::Wireframe(_) => Indices::Edges,
                _ if drawing.is_mirrored => Indices::Reversed,
                _ => Indices::AsBaked,
            };
            let indices = mesh.bind(gpu, pass, way, drawing.lod)?;
            pass.draw_indexed(indices, 0, instances.clone());
        }
        Ok(())
    }
}

fn pipeline(gpu: &Gpu, program: &Program, variant: Variant, purpose: Purpose) -> wgpu::RenderPipeline {
    let single = |shader_location, format| [VertexAttribute { format, offset: 0, shader_location }];
    let uv_format = if variant.has_float_uvs { Float32x2 } else { Unorm16x2 };
    let streams: [&[VertexAttribute]; 6] = [
        &single(0, if variant.has_float_positions { Float32x3 } else { Unorm16x4 }),
        &vertex_attr_array![1 => Snorm16x2, 2 => Snorm8x4],
        &single(3, uv_format),
        &single(4, uv_format),
        &single(5, Unorm16x4),
        &vertex_attr_array![6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x4, 10 => Float32x3, 11 => Float32x4, 12 => Float32x3, 13 => Uint32x4],
    ];
    let buffers = (0..).zip(streams).map(|(slot, attributes)| {
        let (array_stride, step_mode) = match slot {
            INSTANCE_SLOT => (size_of::<InstanceData>() as u64, VertexStepMode::Instance),
            _ => (attributes.iter().map(|attribute| attribute.format.size()).sum(), VertexStepMode::Vertex),
        };
        Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
    });
    let topology = match (variant.topology, purpose) {
        (Topology::Lines, _) | (_, Purpose::Wireframe(_)) => wgpu::PrimitiveTopology::LineList,
        (Topology::Triangles, _) => wgpu::PrimitiveTopology::TriangleList,
        (Topology::Points, _) => wgpu::PrimitiveTopology::PointList,
    };
    let is_blended = variant.has(feature::BLENDED) || matches!(purpose, Purpose::Wireframe(_));
    let blend = is_blended.then_some(wgpu::BlendState::ALPHA_BLENDING);
    let (entries, targets, samples) = match purpose {
        Purpose::Lit { format, .. } => {
            (["vertex_main", "fragment_forward"], Some(format.targets(blend)), format.samples)
        }
        Purpose::Wireframe(format) => (["vertex_wire", "fragment_wire"], Some(format.targets(blend)), format.samples),
        Purpose::Stored => {
            (["vertex_main", "fragment_stored"], Some(GBUFFER_FORMATS.map(|each| Some(each.into())).into()), 1)
        }
        Purpose::Shadow | Purpose::Depth { .. } => {
            let (has_holes, samples) =
                (variant.has(feature::HOLES), if let Purpose::Depth { samples } = purpose { samples } else { 1 });
            (
                [if has_holes { "vertex_main" } else { "vertex_solid" }, "fragment_holes"],
                has_holes.then(Vec::new),
                samples,
            )
        }
    };
    let depth = match purpose {
        Purpose::Shadow => wgpu::DepthStencilState {
            bias: wgpu::DepthBiasState { constant: 2, slope_scale: 1.0, clamp: 0.0 },
            ..depth_test(Less, true)
        },
        _ => depth_test(GreaterEqual, !is_blended),
    };
    let lighting = if let Purpose::Lit { lighting, .. } = purpose { lighting } else { 0 };
    let state = PipelineState {
        entries: entries.map(Some),
        constants: &[
            ("FEATURES", variant.features.into()),
            ("LAYER_MAPS", variant.layer_maps.into()),
            ("LIGHTING", lighting.into()),
        ],
        buffers: &buffers.collect::<Vec<_>>(),
        primitive: wgpu::PrimitiveState {
            topology,
            cull_mode: (!variant.is_double_sided).then_some(wgpu::Face::Back),
            ..Default::default()
        },
        depth: Some(depth),
        multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
        targets: targets.as_deref(),
    };
    program.pipeline(gpu, state)
}
