//! Primitives that `KHR_draco_mesh_compression` has packed.

use super::damaged;
use super::document::extension;
use super::resources::Resources;
use crate::import::limits::{Budget, too_large};
use bloss_scene::Problem;
use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointAttribute};
use gltf::json::buffer::View;
use gltf::json::{Index, Value};
use serde::Deserialize;
use std::collections::HashMap;

/// Of one primitive. A small stream can describe any number.
const MOST_ELEMENTS: u64 = 1 << 26;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packed {
    buffer_view: Index<View>,
    attributes: HashMap<String, u32>,
}

pub struct Draco {
    mesh: Mesh,
    /// The stream's id for each of the primitive's attributes that it holds.
    ids: HashMap<String, u32>,
}

impl Draco {
    pub fn of(primitive: &Value, resources: &Resources) -> Result<Option<Self>, Problem> {
        let Some(Packed { buffer_view, attributes }) = extension(primitive, "KHR_draco_mesh_compression")? else {
            return Ok(None);
        };
        let limits = DecodeLimits::default().with_max_points(MOST_ELEMENTS).with_max_faces(MOST_ELEMENTS);
        let (mut stream, mut mesh) =
            (DecoderBuffer::new(resources.view(buffer_view)?.0).with_limits(limits), Mesh::new());
        MeshDecoder::new().decode(&mut stream, &mut mesh).map_err(|error| match error.kind() {
            ErrorKind::LimitExceeded => too_large(format!(
                "a Draco primitive has more than {MOST_ELEMENTS} points or faces, or 2 GiB of attributes"
            )),
            _ => damaged(format!("its Draco data does not decode ({error})")),
        })?;
        resources.budget.spend(mesh.faces().len() + mesh.num_points(), size_of::<[u32; 3]>())?;
        Ok(Some(Self { mesh, ids: attributes }))
    }

    /// A list of triangles, whatever the primitive's mode says. A cloud of points has none.
    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// `None` for an attribute that is stored plainly.
    pub fn floats<const N: usize>(
        &self,
        name: &str,
        is_normalized: bool,
        budget: &Budget,
    ) -> Option<Result<Vec<[f32; N]>, Problem>> {
        let attribute = self.mesh.attribute_by_unique_id(*self.ids.get(name)?);
        if let Err(problem) = budget.spend(self.mesh.num_points(), size_of::<[f32; N]>()) {
            return Some(Err(problem));
        }
        let values = attribute.filter(|attribute| usize::from(attribute.num_components()) == N).map(|attribute| {
            let mut values = attribute.read_f32s(self.mesh.num_points(), N);
            if let Some(largest) = largest_value(attribute).filter(|_| is_normalized) {
                values.iter_mut().for_each(|value| *value = (*value / largest).max(-1.0));
            }
            values.as_chunks().0.to_vec()
        });
        Some(values.ok_or_else(|| damaged(format!("its Draco data has no {name} of the right type"))))
    }
}

fn largest_value(attribute: &PointAttribute) -> Option<f32> {
    match attribute.data_type() {
        DataType::Int8 => Some(i8::MAX.into()),
        DataType::Uint8 => Some(u8::MAX.into()),
        DataType::Int16 => Some(i16::MAX.into()),
        DataType::Uint16 => Some(u16::MAX.into()),
        _ => None,
    }
}
