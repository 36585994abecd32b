//! A model in brief, with a hash for each kind of data, so that a test can say what was edited.

use crate::blob::Blob;
use crate::model::{Geometry, LocalTransform, Mesh, Model};
use bloss_bundle::assets;
use bloss_bundle::mesh::Streams;
use bloss_bundle::{Bounds, Bundle, clip};
use bytemuck::cast_slice;
use glam::{Affine3A, Quat, Vec3};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub nodes: Vec<NodeOutline>,
    pub meshes: Vec<MeshOutline>,
    /// For each of the model's clips, how many channels it has and the hash of their keys.
    pub clips: Vec<(usize, String)>,
    /// The name and the hash of each image.
    pub images: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct NodeOutline {
    pub name: String,
    pub parent: Option<u32>,
    /// Its scale, rotation and position within its parent.
    pub transform: (Vec3, Quat, Vec3),
    pub mesh: Option<usize>,
    pub morph_weights: Vec<f32>,
    /// How many joints its skin has, and the hash of their bind poses.
    pub skin: Option<(usize, String)>,
    pub light: Option<assets::Light>,
    pub camera: Option<assets::Lens>,
    pub extras: Option<String>,
}

#[derive(Clone, Debug)]
pub struct MeshOutline {
    pub name: String,
    pub triangles: u64,
    pub bounds: Bounds,
    /// Indices into the model's materials.
    pub materials: Vec<usize>,
    /// Of each attribute that it has.
    pub hashes: Vec<(&'static str, String)>,
}

/// `hash` and eight hex digits for some runs of bytes, or `None` if there are no bytes.
pub fn short_hash(runs: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Option<String> {
    let mut hasher = blake3::Hasher::new();
    runs.into_iter().for_each(|run| _ = hasher.update(run.as_ref()));
    (hasher.count() > 0).then(|| format!("hash {}", &hasher.finalize().to_hex()[..8]))
}

type Attribute = fn(&Geometry) -> Vec<&[u8]>;

const ATTRIBUTES: [(&str, Attribute); 8] = [
    ("indices", |each| vec![cast_slice(&each.indices)]),
    ("positions", |each| vec![cast_slice(&each.positions)]),
    ("normals", |each| vec![cast_slice(&each.normals)]),
    ("tangents", |each| vec![cast_slice(&each.tangents)]),
    ("uvs", |each| each.uvs.iter().map(|set| cast_slice(set)).collect()),
    ("colors", |each| vec![cast_slice(&each.colors)]),
    ("weights", |each| {
        each.influences.iter().flat_map(|set| [cast_slice(&set.joints), cast_slice(&set.weights)]).collect()
    }),
    ("morphs", |each| {
        each.morph_targets.iter().flat_map(|to| [cast_slice(&to.positions), cast_slice(&to.normals)]).collect()
    }),
];

type Stream = fn(Streams) -> Range<usize>;

const STREAMS: [(&str, Stream); 6] = [
    ("indices", |all| all.indices),
    ("positions", |all| all.positions),
    ("normals_and_tangents", |all| all.frames),
    ("uvs", |all| all.uvs[0].start..all.uvs[1].end),
    ("colors", |all| all.colors),
    ("weights_and_morphs", |all| all.deformation),
];

impl Outline {
    /// Of a model as it was imported. No baker has touched it, so a better one changes nothing here.
    pub(crate) fn of_source(model: &Model) -> Self {
        let name_of = |node: usize| model.nodes[node].name.as_bytes();
        let nodes = model.nodes.iter().map(|node| NodeOutline {
            name: node.name.clone(),
            parent: node.parent,
            transform: node.transform.parts(),
            mesh: node.mesh,
            morph_weights: node.morph_weights.clone(),
            light: node.light,
            camera: node.camera,
            extras: node.extras.clone(),
            skin: node.skin.map(|skin| &model.skins[skin].joints).map(|joints| {
                let each =
                    joints.iter().map(|(joint, bind)| [name_of(*joint), cast_slice(&bind.to_cols_array())].concat());
                (joints.len(), short_hash(each).unwrap_or_default())
            }),
        });
        let clips = model.clips.iter().map(|clip| {
            let keys = clip.channels.iter().map(|channel| {
                // The node goes by its name, so that the order of nodes does not count.
                let kind = [channel.property as u8, channel.interpolation as u8];
                [name_of(channel.node as usize), &kind, cast_slice(channel.times()), cast_slice(channel.values())]
                    .concat()
            });
            (clip.channels.len(), short_hash(keys).unwrap_or_default())
        });
        let images = model.images.iter().map(|image| {
            (
                image.origins[0].name().to_owned(),
                short_hash(image.pixels.files().flat_map(Blob::read).map(Arc::unwrap_or_clone)).unwrap_or_default(),
            )
        });
        Self {
            nodes: nodes.collect(),
            meshes: model.meshes.iter().map(source_mesh).collect(),
            clips: clips.collect(),
            images: images.collect(),
        }
    }

    /// Of a model in a bundle, which has no source images. A mesh takes its first node's name.
    pub fn of_baked(bundle: &Bundle, model: &assets::Model) -> Self {
        let (mut outline, mut known) = (Self::default(), HashMap::new());
        for node in &model.nodes {
            let parts: Vec<(u32, u32)> = node.parts.iter().map(|part| (part.mesh, part.material)).collect();
            let mesh = (!parts.is_empty()).then(|| {
                *known.entry(parts).or_insert_with(|| {
                    outline.meshes.push(baked_mesh(bundle, node));
                    outline.meshes.len() - 1
                })
            });
            outline.nodes.push(NodeOutline {
                name: node.name.clone(),
                parent: node.parent,
                transform: LocalTransform::Matrix(Affine3A::from_cols_array(&node.transform)).parts(),
                mesh,
                morph_weights: node.morph_weights.clone(),
                light: node.light,
                camera: node.camera,
                extras: node.extras.clone(),
                skin: node.skin.map(|skin| &model.skins[skin as usize].joints).map(|joints| {
                    (
                        joints.len(),
                        short_hash(joints.iter().map(|(_, bind)| cast_slice::<_, u8>(bind))).unwrap_or_default(),
                    )
                }),
            });
        }
        for keys in model.clips.iter().map(|each| each.section.map_or(&[][..], |section| bundle.section(section))) {
            outline.clips.push((clip::decode(keys).unwrap_or_default().len(), short_hash([keys]).unwrap_or_default()));
        }
        outline
    }
}

fn source_mesh(mesh: &Mesh) -> MeshOutline {
    let geometries = || mesh.primitives.iter().map(|primitive| &*primitive.geometry);
    let hashes =
        ATTRIBUTES.into_iter().filter_map(|(name, read)| Some((name, short_hash(geometries().flat_map(read))?)));
    MeshOutline {
        name: mesh.name.clone(),
        triangles: geometries().map(Geometry::triangle_count).sum(),
        bounds: Bounds::around(geometries().flat_map(|geometry| &geometry.positions).map(|&point| point.into()))
            .unwrap_or_default(),
        materials: mesh.primitives.iter().map(|primitive| primitive.material).collect(),
        hashes: hashes.collect(),
    }
}

fn baked_mesh(bundle: &Bundle, node: &assets::Node) -> MeshOutline {
    let meshes = || node.parts.iter().map(|part| &bundle.manifest().meshes[part.mesh as usize]);
    let hashes = STREAMS.into_iter().filter_map(|(name, range)| {
        Some((name, short_hash(meshes().map(|mesh| &bundle.section(mesh.section)[range(mesh.layout.streams())]))?))
    });
    MeshOutline {
        name: node.name.clone(),
        triangles: meshes().map(|mesh| mesh.layout.triangles(0) as u64).sum(),
        bounds: meshes().map(|mesh| mesh.layout.bounds).reduce(Bounds::union).unwrap_or_default(),
        materials: node.parts.iter().map(|part| part.material as usize).collect(),
        hashes: hashes.collect(),
    }
}
