//! Packs a mesh's joint weights and morph targets for the vertex shader.

use super::vertices::Vertex;
use crate::model::{Geometry, Influences, MorphTarget};
use bloss_bundle::Bounds;
use bloss_bundle::deformation::{Deformation, pack_joints, pack_morph};
use glam::Vec3;
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

/// The words of one vertex: its joints, and its morphs.
type Motion = [Vec<u32>; 2];

pub struct Deformers {
    motions: Vec<Motion>,
    /// For each vertex of the source, an index into `motions`.
    motion_of: Vec<u32>,
    morph_reach: f32,
    morph_bounds: Vec<Bounds>,
}

impl Deformers {
    /// `None` for a rigid mesh.
    pub fn of(geometry: &Geometry, joint_count: Option<usize>) -> Option<Self> {
        let targets = &geometry.morph_targets;
        if joint_count.is_none() && targets.is_empty() {
            return None;
        }
        let reach = |target: &MorphTarget| Bounds::around(target.positions.iter().map(|&each| each.into()));
        let morph_bounds: Vec<Bounds> = targets.iter().map(|target| reach(target).unwrap_or_default()).collect();
        let morph_reach =
            morph_bounds.iter().map(|each| each.max().max(-each.min()).max_element()).fold(1e-20, f32::max);

        let motion = |vertex: usize| {
            let joints = joint_count.map(|count| match geometry.joints_of(vertex, count) {
                none if none.is_empty() => vec![(count as u32, 1.0)],
                joints => joints,
            });
            let morphs = (0..).zip(targets).map(|(index, target)| {
                let at = |offsets: &[[f32; 3]]| Vec3::from(offsets.get(vertex).copied().unwrap_or_default());
                pack_morph(index, at(&target.positions), at(&target.normals), morph_reach)
            });
            let morphs = morphs.filter(|&[first, second, third]| [first >> 16, second, third] != [0; 3]);
            [
                pack_joints(&joints.unwrap_or_default()).filter(|word| word >> 16 > 0).collect(),
                morphs.flatten().collect(),
            ]
        };
        let (mut motions, mut known) = (Vec::new(), HashMap::<Motion, u32>::new());
        let motion_of = (0..geometry.positions.len()).map(|vertex| {
            *known.entry(motion(vertex)).or_insert_with_key(|motion| {
                motions.push(motion.clone());
                motions.len() as u32 - 1
            })
        });
        Some(Self { motion_of: motion_of.collect(), motions, morph_reach, morph_bounds })
    }

    pub fn motion_of(&self, source_vertex: usize) -> u32 {
        self.motion_of[source_vertex]
    }

    pub fn stream(self, vertices: &[Vertex]) -> (Deformation, Vec<u32>) {
        let (mut words, mut joint_bounds) = (vec![0; 2 * vertices.len() + 1], BTreeMap::new());
        for (index, vertex) in vertices.iter().enumerate() {
            let motion = &self.motions[vertex.motion as usize];
            for (part, run) in motion.iter().enumerate() {
                words[2 * index + part] = words.len() as u32;
                words.extend(run);
            }
            let point = Bounds(vertex.position, vertex.position);
            for joint in motion[0].iter().map(|word| word & 0xFFFF) {
                joint_bounds
                    .entry(joint)
                    .and_modify(|bounds: &mut Bounds| *bounds = bounds.union(point))
                    .or_insert(point);
            }
        }
        words[2 * vertices.len()] = words.len() as u32;
        let Self { morph_reach, morph_bounds, .. } = self;
        let joint_bounds = joint_bounds.into_iter().collect();
        (Deformation { words: words.len() as u32, morph_reach, joint_bounds, morph_bounds }, words)
    }
}

/// Gives each morph target the normals that follow from its shape. Vertices that share a place and
/// a normal turn as one, so smooth surfaces stay smooth and creases stay sharp.
pub fn derive_morph_normals(geometry: &mut Geometry) {
    let Geometry { indices, positions, normals, morph_targets, .. } = geometry;
    if morph_targets.is_empty() || normals.is_empty() {
        return;
    }
    let mut first_alike = HashMap::new();
    let alike = |vertex: usize| {
        [positions[vertex], normals[vertex]].map(|each| each.map(|part| (part * 4096.0).round() as i64))
    };
    let group: Vec<usize> =
        (0..positions.len()).map(|vertex| *first_alike.entry(alike(vertex)).or_insert(vertex)).collect();
    let averaged = |offsets: &[[f32; 3]]| {
        let mut sums = vec![Vec3::ZERO; positions.len()];
        for triangle in indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|index| index as usize)) {
            let [a, b, c] =
                triangle.map(|at| Vec3::from(positions[at]) + Vec3::from(offsets.get(at).copied().unwrap_or_default()));
            triangle.iter().for_each(|&vertex| sums[group[vertex]] += (b - a).cross(c - a));
        }
        group.iter().map(|&first| sums[first].try_normalize()).collect::<Vec<_>>()
    };
    let at_rest = averaged(&[]);
    for target in morph_targets {
        let changes = averaged(&target.positions).into_iter().zip(&at_rest).map(|(to, from)| Some(to? - (*from)?));
        target.normals = changes.map(|change| change.unwrap_or_default().into()).collect();
    }
}

/// A mesh without normals is shaded flat, and its faces must turn as it morphs.
pub fn with_normals_to_morph(geometry: &Geometry) -> Cow<'_, Geometry> {
    if geometry.morph_targets.is_empty() || !geometry.normals.is_empty() || !geometry.topology.is_triangles() {
        return Cow::Borrowed(geometry);
    }
    fn per_corner<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
        indices.iter().filter_map(|&index| values.get(index as usize).copied()).collect()
    }
    let indices = &geometry.indices;
    let positions = per_corner(&geometry.positions, indices);
    let flat = |triangle: &[[f32; 3]; 3]| {
        let [a, b, c] = triangle.map(Vec3::from);
        [(b - a).cross(c - a).normalize_or_zero().to_array(); 3]
    };
    let influences = geometry.influences.iter();
    let targets = geometry.morph_targets.iter();
    let mut corners = Geometry {
        topology: geometry.topology,
        indices: (0..indices.len() as u32).collect(),
        normals: positions.as_chunks().0.iter().flat_map(flat).collect(),
        positions,
        tangents: Vec::new(),
        uvs: geometry.uvs.each_ref().map(|set| per_corner(set, indices)),
        colors: per_corner(&geometry.colors, indices),
        influences: influences
            .map(|set| Influences {
                joints: per_corner(&set.joints, indices),
                weights: per_corner(&set.weights, indices),
            })
            .collect(),
        morph_targets: targets
            .map(|to| MorphTarget { positions: per_corner(&to.positions, indices), normals: Vec::new() })
            .collect(),
    };
    derive_morph_normals(&mut corners);
    Cow::Owned(corners)
}
