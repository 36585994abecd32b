//! Geometry that waits for its step, in memory or in the scratch file.

use crate::blob::{Blob, Digest, Scratch};
use crate::model::{Geometry, Influences, MorphTarget};
use bloss_bundle::mesh::Topology;
use bloss_scene::Problem;
use bytemuck::{Pod, cast_slice};
use std::sync::Arc;

#[derive(Clone)]
pub struct HeldGeometry {
    pub digest: Digest,
    pub has_morphs: bool,
    pub triangles: u64,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Memory(Arc<Geometry>),
    Away { blob: Blob, topology: Topology, influences: usize, lengths: Vec<usize> },
}

fn arrays(geometry: &Geometry) -> Vec<&[u8]> {
    let Geometry { topology: _, indices, positions, normals, tangents, uvs, colors, influences, morph_targets } =
        geometry;
    let plain = [
        cast_slice(indices),
        cast_slice(positions),
        cast_slice(normals),
        cast_slice(tangents),
        cast_slice(&uvs[0]),
        cast_slice(&uvs[1]),
        cast_slice(colors),
    ];
    let joints = influences.iter().flat_map(|set| [cast_slice(&set.joints), cast_slice(&set.weights)]);
    let morphs = morph_targets.iter().flat_map(|to| [cast_slice(&to.positions), cast_slice(&to.normals)]);
    plain.into_iter().chain(joints).chain(morphs).collect()
}

/// Reads back what [`arrays`] listed.
struct Arrays<'a> {
    bytes: &'a [u8],
    lengths: &'a [usize],
}

impl Arrays<'_> {
    fn next<T: Pod>(&mut self) -> Vec<T> {
        let length = self.lengths.split_off_first().copied().unwrap_or(0);
        bytemuck::pod_collect_to_vec(self.bytes.split_off(..length).unwrap_or_default())
    }
}

impl HeldGeometry {
    pub fn new(geometry: &Arc<Geometry>, scratch: &Scratch) -> Self {
        let (arrays, topology, influences) = (arrays(geometry), geometry.topology, geometry.influences.len());
        let (lengths, mut hasher) = (Vec::from_iter(arrays.iter().map(|array| array.len())), blake3::Hasher::new());
        ciborium::into_writer(&(topology, influences, &lengths), &mut hasher).expect("plain data encodes");
        arrays.iter().for_each(|array| _ = hasher.update(array));
        let (digest, stays) = (Digest(hasher.finalize().into()), scratch.has_room_for(hasher.count()));
        let place = match (!stays).then(|| scratch.put_away(&arrays, digest)).flatten() {
            Some(blob) => Place::Away { blob, topology, influences, lengths },
            None => Place::Memory(Arc::clone(geometry)),
        };
        Self { digest, has_morphs: !geometry.morph_targets.is_empty(), triangles: geometry.triangle_count(), place }
    }

    pub fn get(&self) -> Result<Arc<Geometry>, Problem> {
        let (bytes, topology, influences, lengths) = match &self.place {
            Place::Memory(geometry) => return Ok(Arc::clone(geometry)),
            Place::Away { blob, topology, influences, lengths } => (blob.read()?, *topology, *influences, lengths),
        };
        let mut arrays = Arrays { bytes: &bytes, lengths };
        Ok(Arc::new(Geometry {
            topology,
            indices: arrays.next(),
            positions: arrays.next(),
            normals: arrays.next(),
            tangents: arrays.next(),
            uvs: [arrays.next(), arrays.next()],
            colors: arrays.next(),
            influences: (0..influences).map(|_| Influences { joints: arrays.next(), weights: arrays.next() }).collect(),
            morph_targets: (0..arrays.lengths.len() / 2)
                .map(|_| MorphTarget { positions: arrays.next(), normals: arrays.next() })
                .collect(),
        }))
    }
}

#[cfg(test)]
impl From<Geometry> for HeldGeometry {
    fn from(geometry: Geometry) -> Self {
        Self::new(&Arc::new(geometry), &Scratch::default())
    }
}

#[test]
fn geometry_comes_back_whole_from_the_scratch_file() {
    let target = |offset| MorphTarget { positions: vec![[offset; 3]; 2], normals: vec![[-offset; 3]; 2] };
    let geometry = Arc::new(Geometry {
        topology: Topology::Lines,
        indices: vec![1, 0],
        positions: vec![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]],
        normals: Vec::new(),
        tangents: vec![[0.5; 4]; 2],
        uvs: [Vec::new(), vec![[0.1, 0.2]; 2]],
        colors: vec![[0.7; 4]; 2],
        influences: vec![Influences { joints: vec![[3; 4]; 2], weights: vec![[0.25; 4]; 2] }],
        morph_targets: vec![target(7.0), target(8.0)],
    });
    let scratch = Scratch::default();
    while scratch.has_room_for(128) {}
    let held = HeldGeometry::new(&geometry, &scratch);
    assert!(matches!(held.place, Place::Away { .. }));
    assert_eq!(format!("{:?}", held.get().unwrap()), format!("{geometry:?}"));
}
