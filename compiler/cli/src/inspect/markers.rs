//! The nodes of a model that mark a place: named empties, lights, cameras, and any with custom properties.

use bloss_bundle::assets::{Lens, Light, Model};
use serde::Serialize;
use std::collections::HashSet;

#[derive(Serialize)]
pub struct Marker<'a> {
    pub name: &'a str,
    /// These two are in the model's space, at rest. The rotation is a quaternion.
    pub position: [f32; 3],
    rotation: [f32; 4],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub light: Option<Light>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub camera: Option<Lens>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<serde_json::Value>,
}

impl<'a> Marker<'a> {
    pub fn all_of(model: &'a Model) -> Vec<Self> {
        let joints = model.skins.iter().flat_map(|skin| &skin.joints).map(|(node, _)| *node);
        let structure: HashSet<u32> = joints.chain(model.nodes.iter().filter_map(|node| node.parent)).collect();
        let markers =
            model.nodes.iter().zip(model.node_transforms()).zip(0..).filter_map(|((node, transform), index)| {
                let is_empty = !node.name.is_empty() && node.parts.is_empty() && !structure.contains(&index);
                (is_empty || node.light.is_some() || node.camera.is_some() || node.extras.is_some()).then(|| {
                    let (_, rotation, position) = transform.to_scale_rotation_translation();
                    Self {
                        name: &node.name,
                        position: position.into(),
                        rotation: if rotation.is_finite() { rotation } else { glam::Quat::IDENTITY }.into(),
                        light: node.light,
                        camera: node.camera,
                        extras: node.extras.as_ref().and_then(|text| serde_json::from_str(text).ok()),
                    }
                })
            });
        markers.collect()
    }
}
