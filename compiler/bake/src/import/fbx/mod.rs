//! FBX and OBJ, through ufbx, which also converts them to metres and +Y up.

mod clips;
mod factors;
mod find;
mod geometry;
mod maps;
mod material;
mod mtl;
mod nodes;
mod obj;
#[cfg(test)]
mod tests;

use super::limits::{Budget, MOST_BYTES, too_large, too_many_bytes};
use super::{ReadFile, damaged};
use crate::blob::Blob;
use crate::model::{Geometry, Model};
use bloss_scene::{Code, Problem};
use find::Finder;
use glam::{Affine3A, DQuat, Quat};
use std::collections::HashMap;
use std::sync::Arc;
use ufbx::{CoordinateAxes, ErrorType, Exporter, FileFormat, LoadOpts, SceneRoot, SpaceConversion, WarningType};

/// Recursion in ufbx follows the depth of the hierarchy.
const DEEPEST_NODE: u32 = 4096;

struct Importer<'a> {
    finder: Finder<'a>,
    warnings: &'a mut Vec<Problem>,
    model: Model,
    budget: Budget,
    /// The images inside the file, by their addresses. Many materials may share one.
    embedded: HashMap<*const u8, Blob>,
    is_obj: bool,
    /// Its transparency maps are white where others are black.
    is_from_maya: bool,
    /// It has its own use for several of these formats' numbers and maps.
    is_from_blender: bool,
    /// The geometry of each of a mesh's material slots. Like the other maps, it goes by ufbx's ids.
    parts: HashMap<u32, Vec<(usize, Arc<Geometry>)>>,
    /// Instances of one mesh can have materials of their own.
    meshes: HashMap<(u32, Vec<usize>), usize>,
    skins: HashMap<u32, Option<usize>>,
    materials: HashMap<Option<u32>, usize>,
}

/// `stem` is the file's name without its extension.
pub fn import(
    bytes: &[u8],
    format: FileFormat,
    stem: &str,
    read_file: ReadFile,
    warnings: &mut Vec<Problem>,
) -> Result<Model, Problem> {
    let finder = Finder { read_file, stem };
    let (scene, is_from_blender) =
        if format == FileFormat::Obj { load_obj(bytes, finder, warnings)? } else { load_fbx(bytes)? };
    let mut importer = Importer {
        finder,
        is_obj: format == FileFormat::Obj,
        is_from_blender,
        warnings,
        model: Model::default(),
        budget: Budget::default(),
        embedded: HashMap::new(),
        is_from_maya: scene.metadata.original_application.name.contains("Maya"),
        parts: HashMap::new(),
        meshes: HashMap::new(),
        skins: HashMap::new(),
        materials: HashMap::new(),
    };
    importer.pass_on_warnings(&scene);
    // ufbx lists parents first, so its ids serve as the model's.
    scene.nodes.iter().try_for_each(|node| importer.node(node))?;
    if format == FileFormat::Obj && importer.model.triangle_count() == 0 {
        return Err(damaged("it has no faces, or is not a Wavefront OBJ file"));
    }
    importer.hide_unseen(&scene);
    importer.clips(&scene)?;
    Ok(importer.model)
}

fn capped() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: MOST_BYTES as usize, ..Default::default() }
}

/// `None` unless a limit is what ufbx has met.
fn past_limit(error: &ufbx::Error) -> Option<Problem> {
    match error.type_ {
        ErrorType::MemoryLimit => Some(too_many_bytes()),
        ErrorType::NodeDepthLimit => Some(too_large(format!("its nodes lie more than {DEEPEST_NODE} deep"))),
        _ => None,
    }
}

fn options<'a>(file_format: FileFormat) -> LoadOpts<'a> {
    LoadOpts {
        temp_allocator: capped(),
        result_allocator: capped(),
        file_format,
        target_axes: CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion: SpaceConversion::ModifyGeometry,
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        node_depth_limit: DEEPEST_NODE,
        path_separator: b'/',
        ..LoadOpts::default()
    }
}

/// These two also say whether Blender wrote the file.
fn load_fbx(bytes: &[u8]) -> Result<(SceneRoot, bool), Problem> {
    let header_only = LoadOpts {
        temp_allocator: capped(),
        result_allocator: capped(),
        file_format: FileFormat::Fbx,
        ignore_all_content: true,
        node_depth_limit: DEEPEST_NODE,
        ..LoadOpts::default()
    };
    let is_from_blender =
        ufbx::load_memory(bytes, header_only).is_ok_and(|scene| scene.metadata.exporter == Exporter::BlenderBinary);
    // Blender keeps its meshes in metres and scales their nodes by 100; others scale the meshes.
    let space_conversion =
        if is_from_blender { SpaceConversion::AdjustTransforms } else { SpaceConversion::ModifyGeometry };
    let scene = ufbx::load_memory(bytes, LoadOpts { space_conversion, ..options(FileFormat::Fbx) });
    scene.map(|scene| (scene, is_from_blender)).map_err(|error| match error.type_ {
        ErrorType::UnsupportedVersion => {
            Problem::new(Code::UnsupportedAsset, "its version of FBX is unknown", "export it as FBX 2013 or later")
        }
        _ => past_limit(&error)
            .unwrap_or_else(|| damaged(format!("it is not a whole FBX file ({})", error.description.to_lowercase()))),
    })
}

fn load_obj(bytes: &[u8], finder: Finder, warnings: &mut Vec<Problem>) -> Result<(SceneRoot, bool), Problem> {
    let text = obj::decode(bytes);
    warnings.extend(text.contains("\nsurf ").then(nurbs_left_out));
    let materials = mtl::libraries(&text, finder, warnings)?;
    let options = LoadOpts {
        obj_axes: CoordinateAxes::right_handed_y_up(),
        obj_unit_meters: obj::stated_unit(&text).unwrap_or(1.0),
        obj_mtl_data: ufbx::BlobOpt::Ref(materials.as_bytes()),
        ..options(FileFormat::Obj)
    };
    let scene = ufbx::load_memory(obj::tidy(&text).as_bytes(), options).map_err(|error| {
        past_limit(&error).unwrap_or_else(|| {
            let reason = obj::first_fault(&text).unwrap_or_else(|| error.description.to_lowercase());
            damaged(format!("it is not a whole OBJ file ({reason})"))
        })
    })?;
    Ok((scene, text.starts_with("# Blender")))
}

fn nurbs_left_out() -> Problem {
    Problem::new(Code::AssetChanged, "its NURBS surfaces are not drawn", "convert them to polygons before exporting")
}

fn left_out(what: &str, Problem { message, help, .. }: Problem) -> Problem {
    Problem::new(Code::AssetChanged, format!("{what} left out: {message}"), help)
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> [f32; 3] {
    [x, y, z].map(|part| part as f32)
}

fn rotation(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> Quat {
    DQuat::from_xyzw(x, y, z, w).as_quat()
}

fn affine(m: &ufbx::Matrix) -> Affine3A {
    let columns = [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23];
    Affine3A::from_cols_array(&columns.map(|part| part as f32))
}

impl Importer<'_> {
    fn warn(&mut self, message: impl Into<String>, help: &str) {
        self.warnings.push(Problem::new(Code::AssetChanged, message, help));
    }

    fn name(&self, element: &ufbx::Element) -> String {
        if self.is_obj { obj::unescaped(&element.name) } else { element.name.to_string() }
    }

    fn pass_on_warnings(&mut self, scene: &ufbx::Scene) {
        use WarningType::{
            BadBase64Content, MissingGeometryData, MissingPolygonMapping, TruncatedArray, UnsupportedVersion,
        };
        let serious =
            [TruncatedArray, MissingGeometryData, MissingPolygonMapping, UnsupportedVersion, BadBase64Content];
        for warning in scene.metadata.warnings.iter().filter(|warning| serious.contains(&warning.type_)) {
            self.warn(format!("part of it may be misread ({})", warning.description), "export it again");
        }
        if !scene.nurbs_surfaces.is_empty() {
            self.warnings.push(nurbs_left_out());
        }
    }
}
