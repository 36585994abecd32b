//! The GLB container and the JSON, and which extensions can be honoured.

use super::damaged;
use bloss_scene::{Code, Problem};
use gltf::json::{Root, Value};
use serde::Deserialize;

const SUPPORTED_EXTENSIONS: [&str; 19] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

pub struct Document<'a> {
    /// The core of the format, typed.
    pub root: Root,
    /// All of it, for extensions and extras.
    pub tree: Value,
    pub binary_chunk: Option<&'a [u8]>,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8], warnings: &mut Vec<Problem>) -> Result<Self, Problem> {
        let (text, binary_chunk) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
        // Some exporters pad with zeros where there should be spaces, or keep a byte-order mark.
        let text = &text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        let text = String::from_utf8_lossy(text);
        let mut tree: Value = serde_json::from_str(text.trim_start_matches('\u{FEFF}'))
            .map_err(|error| damaged(format!("its JSON is broken ({error})")))?;
        check_version(&tree["asset"])?;
        check_extensions(&tree, warnings)?;
        tidy(&mut tree);
        // The gltf crate refuses two legal forms: a scene with no nodes, and a channel with no node.
        for scene in objects(&mut tree, "scenes") {
            scene.entry("nodes").or_insert(Value::Array(Vec::new()));
        }
        for channels in
            objects(&mut tree, "animations").filter_map(|animation| animation.get_mut("channels")?.as_array_mut())
        {
            channels.retain(|channel| !channel["target"]["node"].is_null());
        }
        Ok(Self { root: typed(&tree, "")?, tree, binary_chunk })
    }
}

/// A part of the tree as a struct. `place` starts the path in a message.
pub fn typed<'a, T: Deserialize<'a>>(tree: &'a Value, place: &str) -> Result<T, Problem> {
    serde_path_to_error::deserialize(tree).map_err(|error| {
        let path = format!("{place}.{}", error.path());
        damaged(format!("it is not valid glTF at `{}` ({})", path.trim_matches('.'), error.inner()))
    })
}

/// The extension of an object of the tree, if it has it.
pub fn extension<'a, T: Deserialize<'a>>(object: &'a Value, name: &str) -> Result<Option<T>, Problem> {
    object["extensions"].get(name).map(|found| typed(found, name)).transpose()
}

fn not_version_2(found: &str) -> Problem {
    let help = "export it again as glTF 2.0; `gltf-pipeline -i IN -o OUT.glb` converts glTF 1.0";
    Problem::new(Code::UnsupportedAsset, format!("it is not glTF 2.0, but {found}"), help)
}

/// The JSON, and the binary chunk. Chunks of other types must be skipped, which the gltf crate does not do.
fn chunks(glb: &[u8]) -> Result<(&[u8], Option<&[u8]>), Problem> {
    let word = |at: usize| glb.get(at..)?.first_chunk().map(|&bytes| u32::from_le_bytes(bytes) as usize);
    let cut_short = || damaged(format!("its GLB container is cut short at {} bytes", glb.len()));
    match word(4).ok_or_else(cut_short)? {
        2 => {}
        version @ (1 | 3..10) => return Err(not_version_2(&format!("version {version} of GLB"))),
        _ => return Err(damaged("its GLB header is broken")),
    }
    let (end, mut at, mut found) = (word(8).ok_or_else(cut_short)?, 12, [None; 2]);
    while at + 8 <= end && found[1].is_none() {
        let length = word(at).ok_or_else(cut_short)?;
        let (kind, data) = glb.get(at + 4..at + 8 + length).ok_or_else(cut_short)?.split_at(4);
        if let Some(slot) = [b"JSON", b"BIN\0"].iter().position(|known| *known == kind) {
            found[slot].get_or_insert(data);
        }
        at += 8 + length;
    }
    Ok((found[0].ok_or_else(|| damaged("its GLB container has no JSON"))?, found[1]))
}

fn check_version(asset: &Value) -> Result<(), Problem> {
    match (asset["version"].as_str(), asset["minVersion"].as_str()) {
        (Some(version), None | Some("2.0")) if version.starts_with("2.") => Ok(()),
        (Some(version), least) => Err(not_version_2(&format!("version {}", least.unwrap_or(version)))),
        (None, _) => Err(not_version_2("JSON with no `asset.version`")),
    }
}

fn check_extensions(tree: &Value, warnings: &mut Vec<Problem>) -> Result<(), Problem> {
    let unsupported = |list: &str| {
        let names = tree[list].as_array().into_iter().flatten().filter_map(Value::as_str);
        names.filter(|name| !SUPPORTED_EXTENSIONS.contains(name)).collect::<Vec<_>>()
    };
    if let required @ [_, ..] = &unsupported("extensionsRequired")[..] {
        let message = format!("it requires {}, which bloss does not read", required.join(" and "));
        let help = match required {
            ["EXT_texture_avif"] => "convert its images with `gltf-transform png --formats '*' IN OUT`",
            _ => "export it again without that extension",
        };
        return Err(Problem::new(Code::UnsupportedAsset, message, help));
    }
    for name in unsupported("extensionsUsed") {
        let message = format!("its optional extension {name} is ignored");
        warnings.push(Problem::new(Code::AssetChanged, message, "the model is shown as core glTF describes it"));
    }
    Ok(())
}

/// An integer may be written as `3.0` or `3e0`, and some exporters write `null` for what is absent.
fn tidy(tree: &mut Value) {
    match tree {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.iter_mut().filter(|(name, _)| *name != "extras").for_each(|(_, value)| tidy(value));
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Number(number) => {
            let is_whole = |value: &f64| number.is_f64() && value.fract() == 0.0 && (0.0..1e15).contains(value);
            if let Some(whole) = number.as_f64().filter(is_whole) {
                *number = (whole as u64).into();
            }
        }
        _ => {}
    }
}

fn objects<'a>(tree: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut serde_json::Map<String, Value>> {
    tree.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}
