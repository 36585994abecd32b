//! A model's nodes, meshes, clips and images, as facts.

use super::Fact;
use bloss_bake::{NodeOutline, Outline};
use bloss_bundle::Bounds;
use bloss_bundle::assets::Model;
use bloss_scene::testing::entity_keys;

/// Finer than this, a node's place is an exporter's rounding.
const MOST_PLACES: i32 = 6;

pub fn named(name: &str) -> &str {
    if name.is_empty() { "unnamed" } else { name }
}

/// The decimal places that keep four digits of a length.
pub fn places_for(length: f64) -> i32 {
    let power = format!("{length:e}").rsplit('e').next().and_then(|power| power.parse::<i32>().ok());
    power.filter(|_| length.is_normal()).map_or(0, |power| 3 - power)
}

pub fn box_fields(bounds: Bounds) -> [(&'static str, Option<Fact>); 2] {
    let size = bounds.half_extents() * 2.0;
    let places = places_for(size.max_element().into());
    [("size", size), ("center", bounds.center())]
        .map(|(field, vector)| (field, Some(Fact::rounded(vector.to_array(), places))))
}

/// What a node's field is when it is left out.
pub fn node_default(field: &str) -> Option<Fact> {
    match field {
        "position" => Some(Fact::floats(&[0.0; 3])),
        "rotation" => Some(Fact::floats(&[0.0, 0.0, 0.0, 1.0])),
        "scale" => Some(Fact::floats(&[1.0; 3])),
        _ => None,
    }
}

pub fn lists(model: &Model, outline: &Outline) -> [(&'static str, Option<Fact>); 4] {
    let mesh_keys = entity_keys(outline.meshes.iter().map(|mesh| named(&mesh.name)));
    let node_names = outline.nodes.iter().map(|node| match node.mesh {
        Some(mesh) if node.name.is_empty() => named(&outline.meshes[mesh].name),
        _ => named(&node.name),
    });
    let node_names: Vec<&str> = node_names.collect();
    let nodes = outline.nodes.iter().zip(&node_names).map(|(each, name)| (*name, node(each, &node_names, &mesh_keys)));

    let meshes = outline.meshes.iter().map(|mesh| {
        let materials: Vec<&str> =
            mesh.materials.iter().map(|&material| named(&model.materials[material].name)).collect();
        let counts = [
            ("material", Some(Fact::text(materials.join(", ")))),
            ("triangles", Some(Fact::Number(mesh.triangles as f64))),
        ];
        let hashes = mesh.hashes.iter().map(|(attribute, hash)| (*attribute, Some(Fact::text(hash))));
        (named(&mesh.name), Fact::record(counts.into_iter().chain(box_fields(mesh.bounds)).chain(hashes)))
    });
    let clips = model.clips.iter().enumerate().map(|(index, clip)| {
        let (channels, keys) =
            outline.clips.get(index).map(|(channels, keys)| (Fact::Number(*channels as f64), Fact::text(keys))).unzip();
        (
            named(&clip.name),
            Fact::record([("seconds", Some(Fact::float(clip.seconds))), ("channels", channels), ("keys", keys)]),
        )
    });
    let images =
        outline.images.iter().map(|(name, hash)| (name.as_str(), Fact::record([("file", Some(Fact::text(hash)))])));
    [
        ("images", Fact::map(images)),
        ("meshes", Fact::map(meshes)),
        ("clips", Fact::map(clips)),
        ("nodes", Fact::map(nodes)),
    ]
    .map(|(name, list)| (name, Some(list)))
}

fn node(node: &NodeOutline, node_names: &[&str], mesh_keys: &[String]) -> Fact {
    let (scale, rotation, position) = node.transform;
    let four_digits = |vector: glam::Vec3| {
        Fact::rounded(vector.to_array(), places_for(vector.abs().max_element().into()).min(MOST_PLACES))
    };
    let (joints, binds) =
        node.skin.as_ref().map(|(joints, binds)| (Fact::Number(*joints as f64), Fact::text(binds))).unzip();
    let fields = [
        ("parent", node.parent.map(|parent| Fact::text(node_names[parent as usize]))),
        ("mesh", node.mesh.map(|mesh| Fact::text(&mesh_keys[mesh]))),
        ("position", Some(four_digits(position))),
        ("rotation", Some(Fact::rounded(rotation.to_array(), 4))),
        ("scale", Some(four_digits(scale))),
        (
            "morph_weights",
            node.morph_weights.iter().any(|&weight| weight != 0.0).then(|| Fact::floats(&node.morph_weights)),
        ),
        ("joints", joints),
        ("bind_poses", binds),
        ("light", node.light.map(|light| Fact::text(ron::to_string(&light).unwrap_or_default()))),
        ("camera", node.camera.map(|lens| Fact::text(ron::to_string(&lens).unwrap_or_default()))),
        ("extras", node.extras.as_ref().map(Fact::text)),
    ];
    Fact::record(fields.map(|(field, fact)| (field, fact.filter(|fact| Some(fact) != node_default(field).as_ref()))))
}
