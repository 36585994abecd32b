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
    /// `None` if the stream cannot hold so much.
    pub fn unpacked_length(&self, stream: &[u8]) -> Option<usize> {
        self.count.checked_mul(self.byte_stride).filter(|&bytes| bytes / MOST_GROWTH <= stream.len())
    }

    /// `None` if the stream is damaged, or its description breaks the rules.
    pub fn unpack(&self, stream: &[u8]) -> Option<Vec<u8>> {
        let Self { count, byte_stride: stride, .. } = *self;
        self.unpacked_length(stream)?;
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
        (Filter::Octahedral, 4) => run(&bytes, short_octahedral),
        (Filter::Octahedral, 8) => run::<[i16; 4]>(&bytes, meshopt::decode_filter_oct),
        (Filter::Quaternion, 8) => run(&bytes, meshopt::decode_filter_quat),
        (Filter::Exponential, _) => run::<[u32; 1]>(&bytes, meshopt::decode_filter_exp),
        (Filter::Color, 4) => run(&bytes, short_color),
        (Filter::Color, 8) => run::<[u16; 4]>(&bytes, meshopt::decode_filter_color),
        _ => None,
    }
}

/// This and the next go through the 16-bit filters. The 8-bit ones use approximate instructions,
/// whose results differ between CPUs.
fn short_octahedral(vectors: &mut [[i8; 4]]) {
    let mut wide: Vec<[i16; 4]> = vectors.iter().map(|vector| vector.map(i16::from)).collect();
    meshopt::decode_filter_oct(&mut wide);
    for (vector, wide) in vectors.iter_mut().zip(wide) {
        (0..3).for_each(|axis| vector[axis] = (f32::from(wide[axis]) * (127.0 / 32767.0)).round() as i8);
    }
}

fn short_color(colors: &mut [[u8; 4]]) {
    let signed = |chroma: u8| i16::from(chroma as i8) as u16;
    let mut wide: Vec<[u16; 4]> = colors
        .iter()
        .map(|&[luma, orange, green, alpha]| [luma.into(), signed(orange), signed(green), alpha.into()])
        .collect();
    meshopt::decode_filter_color(&mut wide);
    colors
        .iter_mut()
        .zip(wide)
        .for_each(|(color, wide)| *color = wide.map(|part| ((u32::from(part) + 128) / 257) as u8));
}

#[test]
fn the_short_filters_are_within_a_step_of_meshopts_own() {
    let mut random = fastrand::Rng::with_seed(2);
    let values: Vec<[f32; 4]> = (0..1000).map(|_| [0; 4].map(|_| random.f32())).collect();
    let turned = |&[x, y, z, _]: &[f32; 4]| (glam::vec3(x, y, z) - 0.5).normalize().extend(-1.0).to_array();
    let vectors = meshopt::encode_filter_oct::<i8>(&values.iter().map(turned).collect::<Vec<_>>(), 8);
    let (mut ours, mut theirs) = (vectors.clone(), vectors);
    short_octahedral(&mut ours);
    meshopt::decode_filter_oct(&mut theirs);
    assert!(ours.as_flattened().iter().zip(theirs.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 1));

    let colors = meshopt::encode_filter_color::<u8>(&values, 6);
    let (mut ours, mut theirs) = (colors.clone(), colors);
    short_color(&mut ours);
    meshopt::decode_filter_color(&mut theirs);
    assert!(ours.as_flattened().iter().zip(theirs.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 1));
}
