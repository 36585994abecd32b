//! Nodes, with their meshes and custom properties.

use super::{Importer, geometry, rotation, vector};
use crate::model::{LocalTransform, Mesh, Node, Primitive};
use bloss_scene::Problem;
use glam::Vec3;
use serde_json::json;

/// Maya and 3ds Max mark these as the user's, on node after node.
const EXPORTERS_PROPERTIES: [&str; 5] =
    ["currentUVSet", "lockInfluenceWeights", "filmboxTypeID", "MaxHandle", "mr displacement use global settings"];

/// What the artist has added to a node, as JSON.
fn custom_properties(node: &ufbx::Node) -> Option<String> {
    use ufbx::PropType::{Boolean, Color, Integer, Number, String, Vector};
    let own = node.element.props.props.iter().filter(|prop| prop.flags.has_any(ufbx::PropFlags::USER_DEFINED));
    let values = own.filter_map(|prop| {
        let ufbx::Vec4 { x, y, z, .. } = prop.value_vec4;
        let value = match prop.type_ {
            Boolean => json!(prop.value_int != 0),
            Integer => json!(prop.value_int),
            Number => json!(x),
            Vector | Color => json!([x, y, z]),
            String => json!(*prop.value_str),
            _ => return None,
        };
        Some((prop.name.to_string(), value)).filter(|(name, _)| !EXPORTERS_PROPERTIES.contains(&name.as_str()))
    });
    Some(serde_json::Map::from_iter(values)).filter(|all| !all.is_empty()).map(|all| json!(all).to_string())
}

impl Importer<'_> {
    /// Takes the meshes off hidden nodes, and off all but the first child of a LOD group.
    pub(super) fn hide_unseen(&mut self, scene: &ufbx::Scene) {
        // In these two, hiding an object leaves its children shown.
        let is_inherited = !self.is_from_blender && !scene.metadata.original_application.name.contains("Max");
        let (mut is_hidden, mut is_coarse): (Vec<bool>, Vec<bool>) = Default::default();
        for node in &scene.nodes {
            let inherits = is_inherited
                && ufbx::find_prop(&node.element.props, "Visibility Inheritance")
                    .is_none_or(|prop| prop.value_int != 0);
            is_hidden.push(
                !node.visible
                    || inherits
                        && node.parent.as_ref().is_some_and(|parent| is_hidden[parent.element.typed_id as usize]),
            );
            is_coarse.push(node.parent.as_ref().is_some_and(|parent| {
                let is_first =
                    parent.children.first().is_some_and(|first| first.element.typed_id == node.element.typed_id);
                is_coarse[parent.element.typed_id as usize]
                    || parent.attrib_type == ufbx::ElementType::LodGroup && !is_first
            }));
        }
        let with_meshes = scene.nodes.iter().filter(|node| node.mesh.is_some());
        let (unseen, seen): (Vec<_>, Vec<_>) = with_meshes
            .partition(|node| is_hidden[node.element.typed_id as usize] || is_coarse[node.element.typed_id as usize]);
        for node in unseen.into_iter().filter(|_| !seen.is_empty()) {
            let imported = &mut self.model.nodes[node.element.typed_id as usize];
            (imported.mesh, imported.skin, imported.morph_weights) = (None, None, Vec::new());
            if !is_coarse[node.element.typed_id as usize] {
                self.warn(
                    format!("its hidden object `{}` is not drawn", node.element.name),
                    "show or delete it before exporting",
                );
            }
        }
    }

    pub(super) fn node(&mut self, node: &ufbx::Node) -> Result<(), Problem> {
        let ufbx::Transform { translation, rotation: turn, scale } = node.local_transform;
        let mut imported = Node {
            name: self.name(&node.element),
            parent: node.parent.as_ref().map(|parent| parent.element.typed_id),
            transform: LocalTransform::Parts {
                translation: Vec3::from(vector(translation)),
                rotation: rotation(turn),
                scale: Vec3::from(vector(scale)),
            },
            extras: custom_properties(node),
            ..Node::default()
        };
        if let Some(mesh) = &node.mesh {
            imported.mesh = Some(self.mesh(mesh, node)?);
            imported.skin = self.skin(mesh);
            imported.morph_weights = geometry::blend_channels(mesh).map(|channel| channel.weight as f32).collect();
            self.budget.spend(imported.morph_weights.len(), size_of::<f32>())?;
        }
        self.model.nodes.push(imported);
        Ok(())
    }

    fn mesh(&mut self, mesh: &ufbx::Mesh, node: &ufbx::Node) -> Result<usize, Problem> {
        let parts = self.parts(mesh)?;
        let materials =
            parts.iter().map(|(slot, _)| self.material(node.materials.get(*slot).map(|each| &**each), mesh));
        let materials: Vec<usize> = materials.collect::<Result<_, _>>()?;
        let name = self.name(if mesh.element.name.is_empty() { &node.element } else { &mesh.element });
        Ok(*self.meshes.entry((mesh.element.typed_id, materials.clone())).or_insert_with(|| {
            let primitives =
                parts.into_iter().zip(materials).map(|((_, geometry), material)| Primitive { geometry, material });
            self.model.meshes.push(Mesh { name, primitives: primitives.collect() });
            self.model.meshes.len() - 1
        }))
    }
}
