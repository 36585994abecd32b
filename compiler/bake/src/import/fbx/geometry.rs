//! A mesh's triangles, skin and blend shapes.

use super::factors::base_color;
use super::{Importer, affine, vector};
use crate::import::limits::Budget;
use crate::model::{Geometry, Influences, MorphTarget, Skin};
use crate::texture::srgb;
use bloss_bundle::mesh::Topology;
use bloss_scene::Problem;
use std::collections::HashMap;
use std::sync::Arc;

/// Each is one morph target.
pub(super) fn blend_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

fn finite<const N: usize>(numbers: [f32; N]) -> [f32; N] {
    numbers.map(|number| if number.is_finite() { number } else { 0.0 })
}

impl Importer<'_> {
    /// The geometry of each material slot that has triangles.
    pub(super) fn parts(&mut self, mesh: &ufbx::Mesh) -> Result<Vec<(usize, Arc<Geometry>)>, Problem> {
        if let Some(known) = self.parts.get(&mesh.element.typed_id) {
            return Ok(known.clone());
        }
        if mesh.num_point_faces + mesh.num_line_faces > 0 {
            self.warn(
                "its points and lines are not drawn",
                "give them thickness, or export them as glTF with Loose Edges and Loose Points",
            );
        }
        if blend_channels(mesh).any(|channel| channel.keyframes.len() > 1) {
            self.warn("its in-between blend shapes are left out", "make each a blend shape of its own");
        }
        let drawn = mesh.material_parts.iter().filter(|part| part.num_triangles > 0);
        let parts = drawn.map(|part| Ok((part.index as usize, Arc::new(geometry(mesh, part, &self.budget)?))));
        let parts: Vec<_> = parts.collect::<Result<_, Problem>>()?;
        self.parts.insert(mesh.element.typed_id, parts.clone());
        Ok(parts)
    }

    pub(super) fn skin(&mut self, mesh: &ufbx::Mesh) -> Option<usize> {
        if let Some(&known) = self.skins.get(&mesh.element.typed_id) {
            return known;
        }
        let deformer = mesh.skin_deformers.first()?;
        if deformer.vertices.iter().any(|vertex| vertex.dq_weight > 0.0 && vertex.num_weights > 1) {
            self.warn(
                "its dual quaternion skin is blended linearly",
                "joints that twist far will pinch; add twist bones",
            );
        }
        if mesh.skin_deformers.len() > 1 {
            self.warn("only the first skin of a mesh is used", "bind it to one skeleton");
        }
        let joint = |cluster: &ufbx::SkinCluster| {
            (
                cluster.bone_node.as_ref().map_or(0, |bone| bone.element.typed_id as usize),
                affine(&cluster.geometry_to_bone),
            )
        };
        self.model.skins.push(Skin { joints: deformer.clusters.iter().map(|cluster| joint(cluster)).collect() });
        *self.skins.entry(mesh.element.typed_id).or_insert(Some(self.model.skins.len() - 1))
    }
}

/// The corners that become vertices, and the triangles between them.
fn triangulate(mesh: &ufbx::Mesh, part: &ufbx::MeshPart) -> (Vec<usize>, Vec<u32>) {
    let (mut corners, mut indices, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    let mut scratch = vec![0; mesh.max_face_triangles * 3];
    for &face in &part.face_indices {
        let count = mesh.triangulate_face(&mut scratch, mesh.faces[face as usize]) as usize;
        for corner in scratch[..count * 3].iter().map(|&corner| corner as usize) {
            let [first_uvs, second_uvs] = [0, 1].map(|set| mesh.uv_sets.get(set).map(|set| &set.vertex_uv.indices));
            let normals_and_colors = [Some(&mesh.vertex_normal.indices), Some(&mesh.vertex_color.indices)];
            let sources = [[Some(&mesh.vertex_indices), first_uvs], [second_uvs, None], normals_and_colors];
            let key = sources.map(|pair| pair.map(|indices| indices?.get(corner).copied()));
            indices.push(*known.entry(key).or_insert_with(|| {
                corners.push(corner);
                corners.len() as u32 - 1
            }));
        }
    }
    (corners, indices)
}

/// An attribute at each corner. A corner of an OBJ face can lack one.
fn gather<T: Copy, U: Default>(corners: &[usize], values: &[T], indices: &[u32], convert: impl Fn(T) -> U) -> Vec<U> {
    let value = |corner: usize| Some(convert(*values.get(*indices.get(corner)? as usize)?));
    corners.iter().filter(|_| !values.is_empty()).map(|&corner| value(corner).unwrap_or_default()).collect()
}

fn geometry(mesh: &ufbx::Mesh, part: &ufbx::MeshPart, budget: &Budget) -> Result<Geometry, Problem> {
    let (corners, indices) = triangulate(mesh, part);
    // The file lists only the vertices that a shape or a joint moves, and here every vertex has all of them.
    let weights = mesh.skin_deformers.first().map_or(0, |skin| skin.max_weights_per_vertex);
    budget.spend(
        corners.len(),
        blend_channels(mesh).count() * size_of::<[f32; 6]>() + weights * size_of::<(u32, f32)>(),
    )?;
    let vertices: Vec<usize> = corners.iter().map(|&corner| mesh.vertex_indices[corner] as usize).collect();
    let uvs = |set: usize| {
        let Some(ufbx::UvSet { vertex_uv: uvs, .. }) = mesh.uv_sets.get(set) else { return Vec::new() };
        gather(&corners, &uvs.values, &uvs.indices, |uv| finite([uv.x as f32, (1.0 - uv.y) as f32]))
    };
    let morph = |channel: &ufbx::BlendChannel| {
        let offset = |&vertex: &usize| Some(finite(vector(channel.target_shape.as_ref()?.get_vertex_offset(vertex))));
        MorphTarget {
            positions: vertices.iter().map(|vertex| offset(vertex).unwrap_or_default()).collect(),
            normals: Vec::new(),
        }
    };
    // Under a texture or a material's own hue, vertex colours are more often masks or leftovers than paint.
    let is_painted = mesh.materials.get(part.index as usize).is_some_and(|material| {
        let has_hue =
            base_color(material).is_some_and(|[red, green, blue]| (red - green).abs() + (red - blue).abs() > 0.02);
        has_hue || material.pbr.base_color.texture.is_some()
    });
    let colors = if is_painted { &[][..] } else { &mesh.vertex_color.values };
    let to_byte = if colors.iter().any(|color| color.x.max(color.y).max(color.z) > 2.0) { 1.0 } else { 255.0 };
    let color = |ufbx::Vec4 { x, y, z, .. }| {
        let [red, green, blue] = [x, y, z].map(|part| srgb::to_linear((part * to_byte).round() as u8));
        [red, green, blue, 1.0]
    };
    let mut geometry = Geometry {
        topology: Topology::Triangles,
        indices,
        positions: vertices.iter().map(|&vertex| vector(mesh.vertices[vertex])).collect(),
        normals: gather(&corners, &mesh.vertex_normal.values, &mesh.vertex_normal.indices, |each| finite(vector(each))),
        tangents: Vec::new(),
        uvs: [uvs(0), uvs(1)],
        colors: gather(&corners, colors, &mesh.vertex_color.indices, color),
        influences: mesh.skin_deformers.first().map(|skin| influences(skin, &vertices)).unwrap_or_default(),
        morph_targets: blend_channels(mesh).map(morph).collect(),
    };
    // Blend shapes seldom come with normals that can be trusted.
    crate::mesh::derive_morph_normals(&mut geometry);
    Ok(geometry)
}

fn influences(skin: &ufbx::SkinDeformer, vertices: &[usize]) -> Vec<Influences> {
    let set = |first: usize| {
        let four = |&vertex: &usize| {
            let run = skin.vertices.get(vertex);
            let run =
                run.and_then(|run| skin.weights.get(run.weight_begin as usize..)?.get(..run.num_weights as usize));
            let four = [0, 1, 2, 3].map(|slot| run?.get(first + slot));
            let weights = finite(four.map(|each| each.map_or(0.0, |each| each.weight as f32)));
            (four.map(|each| each.map_or(0, |each| each.cluster_index)), weights)
        };
        let (joints, weights) = vertices.iter().map(four).unzip();
        Influences { joints, weights }
    };
    (0..skin.max_weights_per_vertex).step_by(4).map(set).collect()
}
