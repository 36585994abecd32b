//! FBX and OBJ, through ufbx, which also converts them to metres and +Y up.

mod clips;
mod geometry;
mod material;
mod mtl;
#[cfg(test)]
mod tests;

use super::{ReadFile, damaged};
use crate::model::{Geometry, LocalTransform, Mesh, Model, Node, Primitive};
use bloss_scene::{Code, Problem};
use glam::{Affine3A, DQuat, Quat, Vec3};
use std::collections::HashMap;
use std::sync::Arc;
use ufbx::{CoordinateAxes, ErrorType, Exporter, FileFormat, LoadOpts, SceneRoot, SpaceConversion, WarningType};

/// Recursion in ufbx follows the depth of the hierarchy.
const DEEPEST_NODE: u32 = 4096;

struct Importer<'a> {
    read_file: ReadFile<'a>,
    warnings: &'a mut Vec<Problem>,
    model: Model,
    /// Its transparency maps are white where others are black.
    is_from_maya: bool,
    /// The geometry of each of a mesh's material slots. Like the other maps, it goes by ufbx's ids.
    parts: HashMap<u32, Vec<(usize, Arc<Geometry>)>>,
    /// Instances of one mesh can have materials of their own.
    meshes: HashMap<(u32, Vec<usize>), usize>,
    skins: HashMap<u32, Option<usize>>,
    materials: HashMap<Option<u32>, usize>,
}

pub fn import(
    bytes: &[u8],
    format: FileFormat,
    read_file: ReadFile,
    warnings: &mut Vec<Problem>,
) -> Result<Model, Problem> {
    let scene = load(bytes, format, read_file, warnings)?;
    let mut importer = Importer {
        read_file,
        warnings,
        model: Model::default(),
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
    importer.clips(&scene)?;
    Ok(importer.model)
}

fn load(
    bytes: &[u8],
    format: FileFormat,
    read_file: ReadFile,
    warnings: &mut Vec<Problem>,
) -> Result<SceneRoot, Problem> {
    let is_obj = format == FileFormat::Obj;
    let bytes = &*if is_obj { mtl::with_line_feeds(bytes) } else { bytes.into() };
    let is_from_blender = !is_obj && {
        let header_only = LoadOpts { file_format: format, ignore_all_content: true, ..LoadOpts::default() };
        ufbx::load_memory(bytes, header_only).is_ok_and(|scene| scene.metadata.exporter == Exporter::BlenderBinary)
    };
    let materials = if is_obj { mtl::libraries(bytes, read_file, warnings) } else { Vec::new() };
    let options = LoadOpts {
        file_format: format,
        target_axes: CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        obj_axes: CoordinateAxes::right_handed_y_up(),
        obj_unit_meters: 1.0,
        // Blender keeps its meshes in metres and scales their nodes by 100; others scale the meshes.
        space_conversion: if is_from_blender {
            SpaceConversion::AdjustTransforms
        } else {
            SpaceConversion::ModifyGeometry
        },
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        node_depth_limit: DEEPEST_NODE,
        path_separator: b'/',
        obj_mtl_data: ufbx::BlobOpt::Ref(&materials),
        ..LoadOpts::default()
    };
    ufbx::load_memory(bytes, options).map_err(|error| {
        let name = if is_obj { "OBJ" } else { "FBX" };
        match error.type_ {
            ErrorType::UnsupportedVersion => {
                Problem::new(Code::UnsupportedAsset, "its version of FBX is unknown", "export it as FBX 2013 or later")
            }
            ErrorType::BadIndex if is_obj => Problem::new(
                Code::BadAsset,
                "a face names a vertex that is not there, or lacks the UVs or normals that the rest of its group has",
                "put such faces in a group of their own with a `g` line, or export the file again",
            ),
            _ => damaged(format!("it is not a whole {name} file ({})", error.description.to_lowercase())),
        }
    })
}

/// The first of the paths that is there, or else a file of the same name beside the model.
/// Exporters often write paths that only their own machine has.
fn find_file(paths: &[&str], read_file: ReadFile) -> Result<(String, Vec<u8>), Problem> {
    let paths: Vec<String> = paths.iter().filter(|path| !path.is_empty()).map(|path| path.replace('\\', "/")).collect();
    let relative = paths.iter().map(String::as_str).filter(|path| !path.starts_with('/') && !path.contains(':'));
    let mut first_problem = None;
    for path in relative.chain(paths.iter().filter_map(|path| path.rsplit('/').next())) {
        match read_file(path) {
            Ok(bytes) => return Ok((path.to_owned(), bytes)),
            Err(problem) if problem.code == Code::BadAsset => return Err(problem),
            Err(problem) => _ = first_problem.get_or_insert(problem),
        }
    }
    Err(first_problem.unwrap_or_else(|| damaged("it names no file")))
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
            self.warn("its NURBS surfaces are not drawn", "convert them to polygons before exporting");
        }
    }

    fn node(&mut self, node: &ufbx::Node) -> Result<(), Problem> {
        let ufbx::Transform { translation, rotation: turn, scale } = node.local_transform;
        let mut imported = Node {
            name: node.element.name.to_string(),
            parent: node.parent.as_ref().map(|parent| parent.element.typed_id),
            transform: LocalTransform::Parts {
                translation: Vec3::from(vector(translation)),
                rotation: rotation(turn),
                scale: Vec3::from(vector(scale)),
            },
            ..Node::default()
        };
        if let Some(mesh) = &node.mesh {
            imported.mesh = Some(self.mesh(mesh, node)?);
            imported.skin = self.skin(mesh);
            imported.morph_weights = geometry::blend_channels(mesh).map(|channel| channel.weight as f32).collect();
        }
        self.model.nodes.push(imported);
        Ok(())
    }

    fn mesh(&mut self, mesh: &ufbx::Mesh, node: &ufbx::Node) -> Result<usize, Problem> {
        let parts = self.parts(mesh);
        let materials =
            parts.iter().map(|(slot, _)| self.material(node.materials.get(*slot).map(|each| &**each), mesh));
        let materials: Vec<usize> = materials.collect::<Result<_, _>>()?;
        Ok(*self.meshes.entry((mesh.element.typed_id, materials.clone())).or_insert_with(|| {
            let primitives =
                parts.into_iter().zip(materials).map(|((_, geometry), material)| Primitive { geometry, material });
            let name = if mesh.element.name.is_empty() { &node.element.name } else { &mesh.element.name };
            self.model.meshes.push(Mesh { name: name.to_string(), primitives: primitives.collect() });
            self.model.meshes.len() - 1
        }))
    }
}
