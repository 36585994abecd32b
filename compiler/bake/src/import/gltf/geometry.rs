//! A primitive's vertices, and its triangles, lines or points.

use super::draco::Draco;
use super::resources::Resources;
use super::{Importer, damaged, get};
use crate::model::{Geometry, Influences, MorphTarget};
use bloss_bundle::mesh::Topology;
use bloss_scene::Problem;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index, Value};

/// A primitive's attributes, wherever they are stored.
struct Attributes<'a, 'file> {
    primitive: &'a Primitive,
    resources: &'a Resources<'file>,
    draco: Option<Draco>,
    count: usize,
}

impl Attributes<'_, '_> {
    fn accessor(&self, semantic: &Semantic) -> Option<Index<Accessor>> {
        self.primitive.attributes.get(&Checked::Valid(semantic.clone())).copied()
    }

    /// Empty if it is absent.
    fn raw<const N: usize>(&self, semantic: &Semantic) -> Result<Vec<[f32; N]>, Problem> {
        let Some(index) = self.accessor(semantic) else { return Ok(Vec::new()) };
        let is_normalized = get(&self.resources.root.accessors, index, "accessor")?.normalized;
        let packed = self
            .draco
            .as_ref()
            .and_then(|draco| draco.floats(&semantic.to_string(), is_normalized, &self.resources.budget));
        packed.unwrap_or_else(|| self.resources.floats(index))
    }

    fn floats<const N: usize>(&self, semantic: Semantic) -> Result<Vec<[f32; N]>, Problem> {
        self.accessor(&semantic)
            .map_or(Ok(Vec::new()), |_| self.per_vertex(self.raw(&semantic)?, &semantic.to_string()))
    }

    fn offsets(&self, accessor: Option<Index<Accessor>>) -> Result<Vec<[f32; 3]>, Problem> {
        accessor.map_or(Ok(Vec::new()), |accessor| self.per_vertex(self.resources.floats(accessor)?, "a morph target"))
    }

    /// Exporters do write NaN for degenerate faces; it is read as zero.
    fn per_vertex<const N: usize>(&self, mut values: Vec<[f32; N]>, name: &str) -> Result<Vec<[f32; N]>, Problem> {
        if values.len() != self.count {
            return Err(damaged(format!(
                "a primitive has {} positions, but {} values of {name}",
                self.count,
                values.len()
            )));
        }
        values.as_flattened_mut().iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
        Ok(values)
    }

    fn colors(&self) -> Result<Vec<[f32; 4]>, Problem> {
        match self.accessor(&Semantic::Colors(0)).map(|accessor| self.resources.width(accessor)).transpose()? {
            Some(3) => Ok(self.floats(Semantic::Colors(0))?.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect()),
            _ => self.floats(Semantic::Colors(0)),
        }
    }

    fn influences(&self) -> Result<Vec<Influences>, Problem> {
        let has =
            |set: &u32| self.accessor(&Semantic::Joints(*set)).and(self.accessor(&Semantic::Weights(*set))).is_some();
        let influences = (0..).take_while(has).map(|set| {
            let joints = self.floats(Semantic::Joints(set))?.into_iter().map(|four| four.map(|joint| joint as u32));
            Ok(Influences { joints: joints.collect(), weights: self.floats(Semantic::Weights(set))? })
        });
        influences.collect()
    }

    fn elements(&self) -> Result<(Topology, Vec<u32>), Problem> {
        let Checked::Valid(mode) = self.primitive.mode else { return Err(damaged("a primitive has an unknown mode")) };
        let (mode, listed) = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) if mode != Mode::Points => (Mode::Triangles, draco.indices()),
            (None, Some(indices)) => (mode, self.resources.integers::<1>(indices)?.into_flattened()),
            _ => (mode, (0..self.count as u32).collect()),
        };
        match listed.iter().find(|&&index| index as usize >= self.count) {
            Some(index) => Err(damaged(format!("a primitive uses vertex {index}, but has only {}", self.count))),
            None => Ok(as_list(mode, listed)),
        }
    }
}

impl Importer<'_> {
    /// `None` for a primitive that draws nothing. `uv_sets` become its first and second.
    pub(super) fn geometry(
        &mut self,
        primitive: &Primitive,
        tree: &Value,
        uv_sets: [u32; 2],
    ) -> Result<Option<Geometry>, Problem> {
        let mut morphed =
            tree["targets"].as_array().into_iter().flatten().filter_map(Value::as_object).flat_map(|each| each.keys());
        if morphed.any(|name| name.starts_with("TEXCOORD") || name.starts_with("COLOR")) {
            self.warn("its morph targets change no UVs or colours", "bloss morphs positions and normals");
        }
        let resources = &self.resources;
        let mut attributes = Attributes { primitive, resources, draco: Draco::of(tree, resources)?, count: 0 };
        let positions = attributes.raw(&Semantic::Positions)?;
        if positions.is_empty() {
            return Ok(None);
        }
        attributes.count = positions.len();
        let (topology, indices) = attributes.elements()?;
        if indices.is_empty() {
            return Ok(None);
        }
        let normals = attributes.floats(Semantic::Normals)?;
        let morph_targets = primitive.targets.iter().flatten().map(|target| {
            Ok(MorphTarget {
                positions: attributes.offsets(target.positions)?,
                normals: attributes.offsets(target.normals)?,
            })
        });
        Ok(Some(Geometry {
            topology,
            indices,
            positions,
            // Tangents mean nothing without the normals that they were made for.
            tangents: if normals.is_empty() { Vec::new() } else { attributes.floats(Semantic::Tangents)? },
            normals,
            uvs: [
                attributes.floats(Semantic::TexCoords(uv_sets[0]))?,
                attributes.floats(Semantic::TexCoords(uv_sets[1]))?,
            ],
            colors: attributes.colors()?,
            influences: attributes.influences()?,
            morph_targets: morph_targets.collect::<Result<_, Problem>>()?,
        }))
    }
}

/// Turns strips, fans and loops into plain lists.
fn as_list(mode: Mode, mut indices: Vec<u32>) -> (Topology, Vec<u32>) {
    let (pairs, triples) = (indices.windows(2), indices.windows(3));
    let closing = indices.last().into_iter().chain(indices.first()).filter(|_| indices.len() > 1);
    match mode {
        Mode::Points => (Topology::Points, indices),
        Mode::Lines => (Topology::Lines, indices.as_chunks::<2>().0.concat()),
        Mode::LineStrip => (Topology::Lines, pairs.flatten().copied().collect()),
        Mode::LineLoop => (Topology::Lines, pairs.flatten().chain(closing).copied().collect()),
        Mode::Triangles => {
            indices.truncate(indices.len() / 3 * 3);
            (Topology::Triangles, indices)
        }
        Mode::TriangleStrip => (
            Topology::Triangles,
            triples.enumerate().flat_map(|(at, each)| [each[0], each[1 + at % 2], each[2 - at % 2]]).collect(),
        ),
        Mode::TriangleFan => (Topology::Triangles, triples.flat_map(|each| [each[1], each[2], indices[0]]).collect()),
    }
}
