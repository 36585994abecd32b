//! A primitive's vertices and triangles.

use super::{Importer, damaged};
use crate::model::{Geometry, Influences, MorphTarget};
use bloss_scene::Problem;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};

impl Importer<'_> {
    /// `None` for a primitive without triangles.
    pub(super) fn geometry(&mut self, primitive: &Primitive) -> Result<Option<Geometry>, Problem> {
        let attribute = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
        let Some(positions) = attribute(Semantic::Positions) else { return Ok(None) };
        let positions: Vec<[f32; 3]> = self.resources.floats(positions)?;
        let count = positions.len();
        let listed = match primitive.indices {
            Some(indices) => self.resources.integers::<1>(indices)?.into_flattened(),
            None => (0..count as u32).collect(),
        };
        if let Some(index) = listed.iter().find(|&&index| index as usize >= count) {
            return Err(damaged(format!("a primitive uses vertex {index}, but has only {count}")));
        }
        let Some(indices) = triangles(primitive.mode, listed) else {
            self.warn(
                "its points and lines are not drawn",
                "bloss draws triangles; give them thickness before exporting",
            );
            return Ok(None);
        };
        if indices.is_empty() {
            return Ok(None);
        }

        let colors = match attribute(Semantic::Colors(0)) {
            Some(rgb) if self.resources.width(rgb)? == 3 => {
                self.per_vertex(Some(rgb), count)?.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect()
            }
            rgba => self.per_vertex(rgba, count)?,
        };
        let mut influences = Vec::new();
        for set in 0.. {
            let (Some(joints), weights @ Some(_)) =
                (attribute(Semantic::Joints(set)), attribute(Semantic::Weights(set)))
            else {
                break;
            };
            influences.push(Influences {
                joints: counted(self.resources.integers(joints)?, count)?,
                weights: self.per_vertex(weights, count)?,
            });
        }
        let morph_targets = primitive.targets.iter().flatten().map(|target| {
            Ok(MorphTarget {
                positions: self.per_vertex(target.positions, count)?,
                normals: self.per_vertex(target.normals, count)?,
            })
        });
        Ok(Some(Geometry {
            indices,
            positions,
            normals: self.per_vertex(attribute(Semantic::Normals), count)?,
            // Tangents mean nothing without the normals that they were made for.
            tangents: self.per_vertex(attribute(Semantic::Normals).and(attribute(Semantic::Tangents)), count)?,
            uvs: [
                self.per_vertex(attribute(Semantic::TexCoords(0)), count)?,
                self.per_vertex(attribute(Semantic::TexCoords(1)), count)?,
            ],
            colors,
            influences,
            morph_targets: morph_targets.collect::<Result<_, Problem>>()?,
        }))
    }

    /// An optional attribute. Exporters do write NaN for degenerate faces; it is read as zero.
    fn per_vertex<const N: usize>(
        &self,
        accessor: Option<Index<Accessor>>,
        count: usize,
    ) -> Result<Vec<[f32; N]>, Problem> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        let mut values = counted(self.resources.floats(accessor)?, count)?;
        values.as_flattened_mut().iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
        Ok(values)
    }
}

fn counted<T>(values: Vec<T>, count: usize) -> Result<Vec<T>, Problem> {
    if values.len() == count {
        return Ok(values);
    }
    Err(damaged(format!("a primitive has {count} positions, but {} values of another attribute", values.len())))
}

/// The triangle list for a mode, or `None` for points and lines.
fn triangles(mode: Checked<Mode>, mut indices: Vec<u32>) -> Option<Vec<u32>> {
    let windows = indices.windows(3);
    match mode {
        Checked::Valid(Mode::Triangles) => {
            indices.truncate(indices.len() / 3 * 3);
            Some(indices)
        }
        Checked::Valid(Mode::TriangleStrip) => {
            Some(windows.enumerate().flat_map(|(at, each)| [each[0], each[1 + at % 2], each[2 - at % 2]]).collect())
        }
        Checked::Valid(Mode::TriangleFan) => Some(windows.flat_map(|each| [each[1], each[2], indices[0]]).collect()),
        _ => None,
    }
}
