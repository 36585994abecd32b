//! glTF 2.0 and GLB.
//!
//! The gltf crate gives the JSON its types. Its high-level wrappers panic on bad indices and cannot
//! read quantised or compressed data, so indices and accessors are followed here, with bounds checks.

mod accessor;
mod attachments;
mod clips;
mod document;
mod draco;
mod geometry;
mod maps;
mod material;
mod meshopt;
mod nodes;
mod resources;
#[cfg(test)]
mod tests;

use super::{Choices, ReadFile, choose, damaged};
use crate::model::{Mesh, Model, Primitive};
use bloss_scene::{Code, Problem};
use document::{Document, extension};
use gltf::json::{self, Index, Root, Value};
use resources::Resources;
use serde::Deserialize;
use std::collections::HashMap;
use std::sync::Arc;

const VARIANTS: &str = "KHR_materials_variants";

struct Importer<'a> {
    root: &'a Root,
    tree: &'a Value,
    resources: Resources<'a>,
    warnings: &'a mut Vec<Problem>,
    model: Model,
    variant: Option<usize>,
    /// From indices in the file to indices in the model, which holds only what the scene uses.
    nodes: HashMap<usize, usize>,
    meshes: HashMap<usize, usize>,
    /// Each with the file's UV sets that serve as its first and second.
    materials: HashMap<Option<usize>, (usize, [u32; 2])>,
    images: HashMap<usize, usize>,
    /// The nodes that stand for the instances of one.
    instances: HashMap<usize, std::ops::Range<usize>>,
}

pub fn import(
    bytes: &[u8],
    choices: &Choices,
    read_file: ReadFile,
    warnings: &mut Vec<Problem>,
) -> Result<Model, Problem> {
    let document @ Document { root, tree, .. } = &Document::parse(bytes, warnings)?;
    let variants = tree["extensions"][VARIANTS]["variants"].as_array().into_iter().flatten();
    let model = Model {
        scenes: root.scenes.iter().map(|scene| scene.name.clone().unwrap_or_default()).collect(),
        variants: variants.map(|variant| variant["name"].as_str().unwrap_or_default().to_owned()).collect(),
        ..Model::default()
    };
    let mut importer = Importer {
        root,
        tree,
        resources: Resources::new(document, read_file),
        warnings,
        variant: choices.variant.as_ref().map(|name| choose("variant", name, &model.variants)).transpose()?,
        model,
        nodes: HashMap::new(),
        meshes: HashMap::new(),
        materials: HashMap::new(),
        images: HashMap::new(),
        instances: HashMap::new(),
    };
    importer.resources.check_claims()?;
    importer.scene(choices.scene.as_deref())?;
    importer.clips()?;
    importer.warnings.append(importer.resources.warnings.get_mut());
    Ok(importer.model)
}

fn get<'a, T>(list: &'a [T], index: Index<T>, what: &str) -> Result<&'a T, Problem> {
    list.get(index.value()).ok_or_else(|| damaged(format!("it refers to {what} {index}, which does not exist")))
}

#[derive(Deserialize)]
struct Mappings {
    mappings: Vec<Mapping>,
}

#[derive(Deserialize)]
struct Mapping {
    material: Index<json::Material>,
    variants: Vec<usize>,
}

impl Importer<'_> {
    fn warn(&mut self, message: impl Into<String>, help: &str) {
        self.warnings.push(Problem::new(Code::AssetChanged, message, help));
    }

    fn mesh(&mut self, index: Index<json::Mesh>) -> Result<usize, Problem> {
        if let Some(&known) = self.meshes.get(&index.value()) {
            return Ok(known);
        }
        let source = get(&self.root.meshes, index, "mesh")?;
        let mut mesh = Mesh { name: source.name.clone().unwrap_or_default(), primitives: Vec::new() };
        for (at, primitive) in source.primitives.iter().enumerate() {
            let tree = &self.tree["meshes"][index.value()]["primitives"][at];
            let mappings = extension::<Mappings>(tree, VARIANTS)?.map(|all| all.mappings).unwrap_or_default();
            let chosen = self.variant.and_then(|variant| mappings.iter().find(|each| each.variants.contains(&variant)));
            let (material, uv_sets) = self.material(chosen.map(|each| each.material).or(primitive.material))?;
            if let Some(geometry) = self.geometry(primitive, tree, uv_sets)? {
                mesh.primitives.push(Primitive { geometry: Arc::new(geometry), material });
            }
        }
        self.model.meshes.push(mesh);
        Ok(*self.meshes.entry(index.value()).or_insert(self.model.meshes.len() - 1))
    }
}
