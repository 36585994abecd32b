//! Names the formats that bloss does not read, and says how to convert each.

use super::{damaged, image};
use bloss_scene::{Code, Problem};

fn unread(what: &str, help: impl Into<String>) -> Problem {
    Problem::new(Code::UnsupportedAsset, format!("it is {what}, which bloss does not read"), help)
}

/// What a failed download or copy leaves in a file's place.
fn mishap(bytes: &[u8]) -> Option<Problem> {
    let start = bytes.trim_ascii_start().get(..14).unwrap_or_default().to_ascii_lowercase();
    if bytes.is_empty() {
        Some(damaged("the file is empty"))
    } else if start.starts_with(b"<!doctype html") || start.starts_with(b"<html") {
        Some(Problem::new(
            Code::BadAsset,
            "it is a web page",
            "download the file itself, with the page's Raw or Download link",
        ))
    } else {
        None
    }
}

/// Each format's signature, where that lies, and its name.
const IMAGES: [(&[u8], usize, &str); 16] = [
    (b"GIF8", 0, "a GIF image"),
    (b"II*\0", 0, "a TIFF image"),
    (b"MM\0*", 0, "a TIFF image"),
    (b"II+\0", 0, "a TIFF image"),
    (b"8BPS", 0, "a Photoshop file"),
    (b"DDS ", 0, "a DDS texture"),
    (b"ftypavi", 4, "an AVIF image"),
    (b"ftyphei", 4, "a HEIC image"),
    (b"ftypmif1", 4, "a HEIC or AVIF image"),
    (b"\xFF\x0A", 0, "a JPEG XL image"),
    (b"JXL ", 4, "a JPEG XL image"),
    (b"jP  ", 4, "a JPEG 2000 image"),
    (b"gimp xcf", 0, "a GIMP file"),
    (b"qoif", 0, "a QOI image"),
    (b"<svg", 0, "an SVG drawing"),
    (b"<?xml", 0, "an SVG drawing or other XML"),
];

pub fn image(bytes: &[u8]) -> Problem {
    const CONVERT: &str = "convert it to PNG, as in `magick in.tif out.png` with ImageMagick, or with GIMP";
    let known =
        IMAGES.iter().find(|(signature, at, _)| bytes.get(*at..).is_some_and(|rest| rest.starts_with(signature)));
    mishap(bytes).unwrap_or_else(|| match known {
        Some((.., name)) => unread(name, CONVERT),
        None if bytes.starts_with(b"\xABKTX 11") => {
            unread("a KTX 1 texture", "convert it with `ktx2ktx2` of KTX-Software")
        }
        None if bytes.starts_with(b"sB") => unread("a `.basis` texture", "encode it again with `basisu -ktx2`"),
        None => Problem::new(
            Code::UnsupportedAsset,
            "it is not an image that bloss reads",
            format!("images are PNG, JPEG, TGA, BMP, WebP, KTX2, HDR or EXR; {CONVERT}"),
        ),
    })
}

const THROUGH_BLENDER: &str = "import it into Blender, then use File > Export > glTF 2.0";
const THROUGH_ASSIMP: &str =
    "convert it with `assimp export IN OUT.glb`, or through Blender and its File > Export > glTF 2.0";
const AS_FBX: &str = "export it from that program as FBX or glTF";

/// Each format's extensions, a signature if it has one, its name and the cure.
const MODELS: [(&[&str], &[u8], &str, &str); 18] = [
    (&["blend", "blend1"], b"BLENDER", "a Blender file", "open it in Blender and use File > Export > glTF 2.0"),
    (&["ma", "mb"], b"//Maya", "a Maya scene", AS_FBX),
    (&["max"], b"", "a 3ds Max scene", AS_FBX),
    (&["c4d"], b"", "a Cinema 4D scene", AS_FBX),
    (&["skp"], b"", "a SketchUp model", AS_FBX),
    (&["dae"], b"", "a Collada model", "convert it with `assimp export IN.dae OUT.glb`"),
    (
        &["3ds", "x", "x3d", "wrl", "lwo", "md2", "md5mesh", "3mf", "off"],
        b"",
        "a model in another format",
        THROUGH_ASSIMP,
    ),
    (&["stl"], b"solid ", "an STL model", THROUGH_ASSIMP),
    (&["ply"], b"ply", "a PLY model", THROUGH_ASSIMP),
    (&["usd", "usda", "usdc", "usdz"], b"PXR-USDC", "a USD scene", THROUGH_BLENDER),
    (&["abc"], b"Ogawa", "an Alembic cache", THROUGH_BLENDER),
    (&["step", "stp", "iges", "igs"], b"ISO-10303", "a CAD model", "open it in FreeCAD and export it as glTF"),
    (&["vox"], b"VOX ", "a MagicaVoxel model", "export it from MagicaVoxel as OBJ"),
    (&["drc"], b"DRACO", "a bare Draco mesh", "convert it with `draco_decoder -i IN.drc -o OUT.obj`"),
    (&["zip", "7z", "rar", "gz", "unitypackage"], b"PK\x03\x04", "an archive", "unpack it, and name the model inside"),
    (&["mtl"], b"", "only the materials of an OBJ file", "name the `.obj` file"),
    (&["bin"], b"", "only the buffer of a glTF file", "name the `.gltf` file"),
    (&["bpak"], b"", "a bundle already", "play it with `bloss-player`"),
];

/// `None` if neither the content nor the extension, in lower case, is of a known kind.
pub fn model(bytes: &[u8], extension: &str) -> Option<Problem> {
    let by_name = MODELS.iter().find(|(extensions, ..)| extensions.contains(&extension));
    let by_content = || MODELS.iter().find(|(_, signature, ..)| !signature.is_empty() && bytes.starts_with(signature));
    let is_image = || {
        let help =
            "show it on a shape with `material: color_map = …`, or around the scene with `<environment> { map: …; }`";
        image::is_readable(bytes).then(|| Problem::new(Code::UnsupportedAsset, "it is an image, not a model", help))
    };
    let known = || {
        let (.., name, help) = by_name.or_else(by_content)?;
        let is_part = ["mtl", "bin", "bpak"].contains(&extension);
        Some(if is_part {
            Problem::new(Code::UnsupportedAsset, format!("it is {name}"), *help)
        } else {
            unread(name, *help)
        })
    };
    mishap(bytes).or_else(known).or_else(is_image)
}

pub fn unknown_model() -> Problem {
    let help = format!("models are `.gltf`, `.glb`, `.fbx` or `.obj`, and scenes are `.bloss`; {THROUGH_ASSIMP}");
    Problem::new(Code::UnsupportedAsset, "it is not a model that bloss reads", help)
}
