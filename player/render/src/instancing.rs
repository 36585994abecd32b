//! Joins runs into few draw calls, and lays their instances out one after another for those.
//!
//! With much scenery the device does the copying, so that the CPU's work follows the number of runs.

use crate::draw_list::DrawList;
use crate::item::{Drawing, InstanceData, Variant};
use crate::selection::Run;
use crate::{Gpu, RenderError, bindings};
use bytemuck::{Pod, Zeroable, cast_slice};
use std::ops::Range;
use wgpu::BufferUsages;

/// Fewer instances than this cost less to copy than a pass costs to start.
const FEWEST_GATHERED: usize = 1024;
/// As in gather.wgsl.
const GROUP_SIZE: u32 = 64;
const BYTES: u64 = size_of::<InstanceData>() as u64;

pub struct Batch {
    pub drawing: Drawing,
    pub instances: Range<u32>,
}

/// `Stretch` in gather.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Stretch {
    /// In the output, where the one before it ends and where it does.
    start: u32,
    end: u32,
    /// In the draw list.
    first: u32,
    lod: u32,
}

struct Gatherer {
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
    source: wgpu::Buffer,
    stretches: wgpu::Buffer,
    /// `source` has the instances of this frame, and had the same still ones in the last.
    is_filled: bool,
}

pub struct Instancer {
    /// The instances of every batch of one submission.
    pub buffer: wgpu::Buffer,
    stretches: Vec<Stretch>,
    copies: Vec<InstanceData>,
    gatherer: Option<Gatherer>,
}

fn can_gather(gpu: &Gpu, count: usize) -> bool {
    let limits = gpu.device.limits();
    count as u64 * BYTES <= gpu.largest_buffer(BufferUsages::STORAGE)
        && count as u64 <= u64::from(limits.max_compute_workgroups_per_dimension) * u64::from(GROUP_SIZE)
}

fn start_of(buffer: &wgpu::Buffer, bytes: u64) -> wgpu::BindingResource<'_> {
    wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size: bytes.try_into().ok() })
}

impl Gatherer {
    fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        let layout = bindings::layout(
            &gpu.device,
            "gather",
            &[bindings::COMPUTE_INPUT, bindings::COMPUTE_INPUT, bindings::COMPUTE_OUTPUT],
        );
        gpu.count_pipelines(1);
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("gather"),
            layout: Some(&bindings::pipeline_layout(&gpu.device, &[&layout])),
            module: &gpu.shader("gather", bloss_shaders::GATHER),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let (source, stretches) =
            (gpu.buffer("all instances", 0, BufferUsages::STORAGE)?, gpu.buffer("runs", 0, BufferUsages::STORAGE)?);
        Ok(Self { layout, pipeline, source, stretches, is_filled: false })
    }
}

impl Instancer {
    pub fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        let buffer = gpu.buffer("instances", 0, BufferUsages::VERTEX | BufferUsages::STORAGE)?;
        Ok(Self { buffer, stretches: Vec::new(), copies: Vec::new(), gatherer: None })
    }

    /// A warm-up has no scenery, but makes the pipeline if there is enough to be some.
    pub fn begin_frame(&mut self, gpu: &Gpu, list: &DrawList, is_warm_up: bool) -> Result<(), RenderError> {
        self.stretches.clear();
        let still = if is_warm_up { list.instances.len() } else { list.still_lengths[0] };
        if still < FEWEST_GATHERED || !can_gather(gpu, list.instances.len()) {
            self.gatherer.iter_mut().for_each(|gatherer| gatherer.is_filled = false);
            return Ok(());
        }
        let gatherer = crate::scene::made(&mut self.gatherer, || Gatherer::new(gpu))?;
        let kept = if std::mem::replace(&mut gatherer.is_filled, true) && list.is_still_kept { still } else { 0 };
        gpu.refill_after(&mut gatherer.source, "all instances", cast_slice(&list.instances), kept * BYTES as usize)
    }

    /// `change` makes of each run's variant the one that the pass needs.
    pub fn batch<'a>(&mut self, runs: impl IntoIterator<Item = &'a Run>, change: fn(Variant) -> Variant) -> Vec<Batch> {
        let mut batches: Vec<Batch> = Vec::new();
        for &Run { drawing, first, count, .. } in runs {
            let (start, drawing) = (
                self.stretches.last().map_or(0, |last| last.end),
                Drawing { variant: change(drawing.variant), ..drawing },
            );
            let end = start.saturating_add(count);
            self.stretches.push(Stretch { start, end, first, lod: drawing.lod as u32 });
            match batches.last_mut() {
                Some(last) if last.drawing == drawing => last.instances.end = end,
                _ => batches.push(Batch { drawing, instances: start..end }),
            }
        }
        batches
    }

    /// Fills the buffer with all that has been batched since the last time, before the rest of `encoder`.
    pub fn lay_out(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        list: &DrawList,
    ) -> Result<(), RenderError> {
        let count = self.stretches.last().map_or(0, |last| last.end);
        gpu.make_room(&mut self.buffer, "instances", count as usize * BYTES as usize)?;
        match self
            .gatherer
            .as_mut()
            .filter(|gatherer| gatherer.is_filled && count > 0 && can_gather(gpu, count as usize))
        {
            Some(Gatherer { layout, pipeline, source, stretches, .. }) => {
                gpu.refill(stretches, "runs", cast_slice(&self.stretches))?;
                let resources = [
                    start_of(stretches, size_of_val(&self.stretches[..]) as u64),
                    start_of(source, list.instances.len() as u64 * BYTES),
                    start_of(&self.buffer, u64::from(count) * BYTES),
                ];
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &bindings::group(&gpu.device, layout, resources), &[]);
                pass.dispatch_workgroups(count.div_ceil(GROUP_SIZE), 1, 1);
            }
            None => {
                self.copies.clear();
                for &Stretch { start, end, first, lod } in &self.stretches {
                    self.copies.extend_from_slice(&list.instances[first as usize..][..(end - start) as usize]);
                    self.copies[start as usize..].iter_mut().for_each(|copy| copy.lod = lod);
                }
                gpu.refill(&mut self.buffer, "instances", cast_slice(&self.copies))?;
            }
        }
        self.stretches.clear();
        Ok(())
    }
}

#[test]
fn the_structs_match_the_shader() {
    bindings::assert_size_matches::<Stretch>(bloss_shaders::GATHER, "Stretch");
    bindings::assert_size_matches::<InstanceData>(bloss_shaders::GATHER, "Instance");
}
