//! Buffer views that `EXT_meshopt_compression` or `KHR_meshopt_compression` has packed.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use gltf::json::{Buffer, Index};
use serde::Deserialize;

pub const EXTENSIONS: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
/// A header can claim any size, and no stream packs tighter than this.
const MOST_GROWTH: usize = 4096;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Packed {
    pub buffer: Index<Buffer>,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    filter: Option<Filter>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl Packed {
    /// `None` if the stream is damaged, or its description breaks the rules.
    pub fn unpack(&self, stream: &[u8]) -> Option<Vec<u8>> {
        let Self { count, byte_stride: stride, .. } = *self;
        count.checked_mul(stride).filter(|&bytes| bytes / MOST_GROWTH <= stream.len())?;
        let indices = match self.mode {
            Mode::Attributes => {
                return filtered(vertices(stream, count, stride)?, self.filter.unwrap_or(Filter::None), stride);
            }
            _ if ![2, 4].contains(&stride) => return None,
            Mode::Triangles if !count.is_multiple_of(3) => return None,
            Mode::Triangles => meshopt::decode_index_buffer::<u32>(stream, count).ok()?,
            Mode::Indices => meshopt::decode_index_sequence::<u32>(stream, count).ok()?,
        };
        Some(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
    }
}

/// The crate's safe decoder needs the stride as a type, and here it is a number.
fn vertices(stream: &[u8], count: usize, stride: usize) -> Option<Vec<u8>> {
    if !(4..=256).contains(&stride) || !stride.is_multiple_of(4) {
        return None;
    }
    let mut bytes = vec![0_u8; count * stride];
    // SAFETY: the stride is one that the decoder allows, `bytes` has room for `count` vertices of it,
    // and the decoder checks every read against the stream's length.
    let status = unsafe {
        meshopt::ffi::meshopt_decodeVertexBuffer(
            bytes.as_mut_ptr().cast(),
            count,
            stride,
            stream.as_ptr(),
            stream.len(),
        )
    };
    (status == 0).then_some(bytes)
}

fn filtered(bytes: Vec<u8>, filter: Filter, stride: usize) -> Option<Vec<u8>> {
    fn run<T: Pod>(bytes: &[u8], decode: fn(&mut [T])) -> Option<Vec<u8>> {
        let mut values: Vec<T> = pod_collect_to_vec(bytes);
        decode(&mut values);
        Some(cast_slice(&values).to_vec())
    }
    match (filter, stride) {
        (Filter::None, _) => Some(bytes),
        (Filter::Octahedral, 4) => run::<[i8; 4]>(&bytes, meshopt::decode_filter_oct),
        (Filter::Octahedral, 8) => run::<[i16; 4]>(&bytes, meshopt::decode_filter_oct),
        (Filter::Quaternion, 8) => run(&bytes, meshopt::decode_filter_quat),
        (Filter::Exponential, _) => run::<[u32; 1]>(&bytes, meshopt::decode_filter_exp),
        (Filter::Color, 4) => run::<[u8; 4]>(&bytes, meshopt::decode_filter_color),
        (Filter::Color, 8) => run::<[u16; 4]>(&bytes, meshopt::decode_filter_color),
        _ => None,
    }
}
