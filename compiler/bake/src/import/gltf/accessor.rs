//! One reader for every accessor: interleaved, sparse, quantised or without a view.

use super::resources::Resources;
use super::{damaged, get};
use crate::import::limits::Budget;
use bloss_scene::Problem;
use bytemuck::pod_read_unaligned;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::buffer::View;
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};
use std::array::from_fn;

/// An accessor without a view takes no room in the file, so its count needs a limit of its own.
const MOST_IMPLICIT_ELEMENTS: u64 = 1 << 24;

/// Every component type fits an `f64` exactly.
#[inline(always)]
fn component(bytes: &[u8], kind: ComponentType, normalized: bool) -> f64 {
    let (value, largest): (f64, f64) = match kind {
        ComponentType::I8 => ((bytes[0] as i8).into(), i8::MAX.into()),
        ComponentType::U8 => (bytes[0].into(), u8::MAX.into()),
        ComponentType::I16 => (pod_read_unaligned::<i16>(&bytes[..2]).into(), i16::MAX.into()),
        ComponentType::U16 => (pod_read_unaligned::<u16>(&bytes[..2]).into(), u16::MAX.into()),
        ComponentType::U32 => (pod_read_unaligned::<u32>(&bytes[..4]).into(), u32::MAX.into()),
        ComponentType::F32 => return pod_read_unaligned::<f32>(&bytes[..4]).into(),
    };
    if normalized { (value / largest).max(-1.0) } else { value }
}

/// A run of elements in a buffer view.
struct Run {
    view: Index<View>,
    offset: u64,
    count: u64,
    kind: ComponentType,
    normalized: bool,
}

impl Resources<'_> {
    /// How many components each element has.
    pub fn width(&self, index: Index<Accessor>) -> Result<usize, Problem> {
        match get(&self.root.accessors, index, "accessor")?.type_ {
            Checked::Valid(kind) => Ok(kind.multiplicity()),
            Checked::Invalid => Err(damaged(format!("accessor {index} has an unknown type"))),
        }
    }

    /// Refuses at once a file whose meshes and clips would use up the budget as they are read.
    pub fn check_claims(&self) -> Result<(), Problem> {
        let of_meshes = self.root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| {
            let morphs = primitive.targets.iter().flatten().flat_map(|target| [target.positions, target.normals]);
            primitive.attributes.values().copied().chain(primitive.indices).chain(morphs.flatten())
        });
        let of_clips = self.root.animations.iter().flat_map(|clip| {
            let samplers = clip.channels.iter().filter_map(|channel| clip.samplers.get(channel.sampler.value()));
            samplers.flat_map(|sampler| [sampler.input, sampler.output])
        });
        let claimed = Budget::default();
        for index in of_meshes.chain(of_clips) {
            let (Some(accessor), Ok(width)) = (self.root.accessors.get(index.value()), self.width(index)) else {
                continue;
            };
            // A count that cannot be true gets a better error when it is read.
            let view = accessor.buffer_view.and_then(|view| self.root.buffer_views.get(view.value()));
            if accessor.count.0 <= view.map_or(MOST_IMPLICIT_ELEMENTS, |view| view.byte_length.0) {
                claimed.spend(accessor.count.0 as usize, width * size_of::<f32>())?;
            }
        }
        Ok(())
    }

    pub fn floats<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f32; N]>, Problem> {
        self.read(index, |value| value as f32)
    }

    /// A negative value becomes one that no index check passes.
    pub fn integers<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[u32; N]>, Problem> {
        self.read(index, |value| if value < 0.0 { u32::MAX } else { value as u32 })
    }

    fn read<T: Copy, const N: usize>(
        &self,
        index: Index<Accessor>,
        convert: impl Fn(f64) -> T + Copy,
    ) -> Result<Vec<[T; N]>, Problem> {
        let accessor = get(&self.root.accessors, index, "accessor")?;
        let broken = |reason: &str| damaged(format!("accessor {index} {reason}"));
        let (Checked::Valid(GenericComponentType(kind)), true) = (accessor.component_type, self.width(index)? == N)
        else {
            return Err(broken("has the wrong type for its use"));
        };
        let (count, normalized) = (accessor.count.0, accessor.normalized);
        let outside = || broken("runs past the end of its buffer view");
        let mut elements = match accessor.buffer_view {
            Some(view) => {
                let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
                self.elements(Run { view, offset, count, kind, normalized }, convert)?.ok_or_else(outside)?
            }
            None if count > MOST_IMPLICIT_ELEMENTS => {
                return Err(broken("has no data, yet claims more than 16 million elements"));
            }
            None => {
                self.budget.spend(count as usize, size_of::<[T; N]>())?;
                vec![[convert(0.0); N]; count as usize]
            }
        };
        if let Some(sparse) = &accessor.sparse {
            let Checked::Valid(IndexComponentType(index_kind)) = sparse.indices.component_type else {
                return Err(broken("has sparse indices of an unknown type"));
            };
            let (indices, values, count) = (&sparse.indices, &sparse.values, sparse.count.0);
            let indices = Run {
                view: indices.buffer_view,
                offset: indices.byte_offset.0,
                count,
                kind: index_kind,
                normalized: false,
            };
            let values = Run { view: values.buffer_view, offset: values.byte_offset.0, count, kind, normalized };
            let targets = self.elements(indices, |value| value as usize)?.ok_or_else(outside)?;
            for ([target], value) in targets.into_iter().zip(self.elements(values, convert)?.ok_or_else(outside)?) {
                *elements.get_mut(target).ok_or_else(|| broken("has a sparse index past its end"))? = value;
            }
        }
        Ok(elements)
    }

    /// `None` if the run does not fit its view.
    fn elements<T, const N: usize>(
        &self,
        run: Run,
        convert: impl Fn(f64) -> T,
    ) -> Result<Option<Vec<[T; N]>>, Problem> {
        let (bytes, stride) = self.view(run.view)?;
        let size = run.kind.size();
        let stride = stride.unwrap_or(size * N);
        let last = run.count.saturating_sub(1).saturating_mul(stride as u64).saturating_add(run.offset);
        if stride < size * N || run.count > 0 && last.saturating_add((size * N) as u64) > bytes.len() as u64 {
            return Ok(None);
        }
        self.budget.spend(run.count as usize, size_of::<[T; N]>())?;
        let starts = (0..run.count as usize).map(|element| run.offset as usize + element * stride);
        // Each of the usual kinds gets a loop of its own, in which nothing is left to decide.
        macro_rules! read {
            ($kind:expr) => {
                starts
                    .map(|start| {
                        from_fn(|lane| convert(component(&bytes[start + lane * size..], $kind, run.normalized)))
                    })
                    .collect()
            };
        }
        Ok(Some(match run.kind {
            ComponentType::F32 => read!(ComponentType::F32),
            ComponentType::U32 => read!(ComponentType::U32),
            other => read!(other),
        }))
    }
}
