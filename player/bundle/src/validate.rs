//! Checks all that lies behind the checksums, so that the player can index without fear.

use crate::assets::{Manifest, Material, Model};
use crate::container::{COLLISION, MESH, TEXTURE};
use crate::error::ensure;
use crate::mesh::{CollisionMesh, Mesh};
use crate::schema::Registry;
use crate::stage::{MAX_CASCADES, Stage};
use crate::texture::{MAX_TEXTURE_SIDE, Texture, TextureLayout};
use crate::{Bundle, BundleError};

type Checked = Result<(), BundleError>;

pub(crate) fn bundle(bundle: &Bundle) -> Checked {
    let manifest = bundle.manifest();
    manifest.textures.iter().try_for_each(|each| texture(bundle, each))?;
    manifest.meshes.iter().try_for_each(|each| mesh(bundle, each))?;
    manifest.collision_meshes.iter().try_for_each(|each| collision_mesh(bundle, each))?;
    manifest.models.iter().try_for_each(|each| model(manifest, each))?;
    for environment in &manifest.environments {
        let cubes = [environment.sky, environment.specular, environment.irradiance];
        let are_cubes = cubes.iter().all(|&cube| has_faces(manifest, cube, 6));
        ensure!(are_cubes && environment.scale.is_finite(), "an environment is malformed");
    }
    ensure!(has_faces(manifest, manifest.brdf_table, 1), "it has no BRDF table");
    ensure!(!bundle.stages().is_empty(), "it has no stage");
    let registry = Registry::built_in();
    bundle.stages().iter().try_for_each(|each| stage(manifest, &registry, each))
}

fn finite(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| number.is_finite())
}

fn within<T>(index: u32, list: &[T]) -> bool {
    (index as usize) < list.len()
}

fn has_faces(manifest: &Manifest, texture: u32, faces: u32) -> bool {
    manifest.textures.get(texture as usize).is_some_and(|texture| texture.layout.faces == faces)
}

fn texture(bundle: &Bundle, texture: &Texture) -> Checked {
    let TextureLayout { format, width, height, faces, mips } = texture.layout;
    let fits = |side: u32| (1..=MAX_TEXTURE_SIDE).contains(&side) && side.is_multiple_of(format.block().0);
    ensure!(
        fits(width)
            && fits(height)
            && (faces == 1 || faces == 6 && width == height)
            && (1..=TextureLayout::full_mip_count(width, height)).contains(&mips)
            && bundle.section_of_kind(texture.section, TEXTURE)?.len() == texture.layout.byte_length(),
        "texture {:?} has a bad size",
        texture.source
    );
    Ok(())
}

fn mesh(bundle: &Bundle, Mesh { layout, section }: &Mesh) -> Checked {
    let bytes = bundle.section_of_kind(*section, MESH)?;
    ensure!(
        bytes.len() == layout.streams().indices.end && (1..=2).contains(&layout.uv_sets),
        "the mesh in section {section} has a bad size"
    );
    ensure!(
        layout.indices(bytes).all(|index| index < layout.vertex_count),
        "the mesh in section {section} has an index past its vertices"
    );
    let lods_fit = layout.lods.iter().all(|lod| {
        let end = lod.first_index.checked_add(lod.index_count);
        lod.index_count > 0 && end.is_some_and(|end| end <= layout.index_count) && lod.error.is_finite()
    });
    ensure!(!layout.lods.is_empty() && lods_fit, "the mesh in section {section} has a bad LOD");
    ensure!(
        layout.bounds.is_valid()
            && layout.positions.is_none_or(|grid| finite(&grid.offset) && grid.scale.is_finite())
            && layout.uvs.is_none_or(|grid| finite(&grid.offset) && grid.scale.is_finite()),
        "the mesh in section {section} has bad bounds"
    );
    Ok(())
}

fn collision_mesh(bundle: &Bundle, mesh: &CollisionMesh) -> Checked {
    let bytes = bundle.section_of_kind(mesh.section, COLLISION)?;
    ensure!(bytes.len() == mesh.byte_length(), "a collision mesh has a bad size");
    let (points, triangles) = mesh.read(bytes);
    ensure!(
        !triangles.is_empty()
            && finite(points.as_flattened())
            && triangles.as_flattened().iter().all(|&index| index < mesh.point_count),
        "a collision mesh is malformed"
    );
    Ok(())
}

fn model(manifest: &Manifest, model: &Model) -> Checked {
    let source = &model.source;
    ensure!(model.bounds.is_valid(), "model {source:?} has bad bounds");
    for (index, node) in model.nodes.iter().enumerate() {
        ensure!(
            node.parent.is_none_or(|parent| (parent as usize) < index)
                && finite(&node.transform)
                && node
                    .parts
                    .iter()
                    .all(|part| within(part.mesh, &manifest.meshes) && within(part.material, &model.materials)),
            "node {index} of model {source:?} is malformed"
        );
    }
    let materials_hold = model.materials.iter().all(|each| material_is_valid(manifest, each));
    ensure!(materials_hold, "a material of model {source:?} is malformed");
    Ok(())
}

fn material_is_valid(manifest: &Manifest, material: &Material) -> bool {
    finite(&material.color)
        && finite(&material.emissive)
        && finite(&[material.alpha, material.alpha_cutoff, material.metallic, material.roughness])
        && finite(&[material.normal_scale, material.occlusion_strength])
        && material
            .maps
            .iter()
            .all(|map| has_faces(manifest, map.texture, 1) && map.uv_set < 2 && finite(map.uv_transform.as_flattened()))
}

fn stage(manifest: &Manifest, registry: &Registry, stage: &Stage) -> Checked {
    let name = &stage.name;
    let is_entity = |entity: u32| within(entity, &stage.entities);
    for table in &stage.components {
        ensure!(
            table.entities.len() == table.rows.len()
                && table.entities.is_sorted_by(|a, b| a < b)
                && table.entities.iter().all(|&entity| is_entity(entity)),
            "the {:?} table of stage {name:?} names bad entities",
            table.name
        );
    }
    for table in stage.components.iter().chain(&stage.configs) {
        let rows_are_whole = table.rows.iter().all(|row| row.len() == table.fields.len());
        ensure!(rows_are_whole, "the {:?} table of stage {name:?} has a short row", table.name);
        if let Some(declaration) = registry.get(&table.name) {
            table.check(declaration)?;
        }
    }
    ensure!(
        stage
            .drawables
            .iter()
            .all(|each| is_entity(each.entity) && within(each.model, &manifest.models) && finite(&each.scale))
            && stage
                .collision_meshes
                .iter()
                .all(|each| is_entity(each.entity) && within(each.mesh, &manifest.collision_meshes))
            && stage.environment.is_none_or(|environment| within(environment, &manifest.environments)),
        "stage {name:?} names an asset that is not there"
    );
    ensure!(
        stage.shadows.as_ref().is_none_or(|plan| {
            is_entity(plan.light)
                && (16..=MAX_TEXTURE_SIDE).contains(&plan.resolution)
                && (1..=MAX_CASCADES).contains(&plan.splits.len())
                && finite(&plan.splits)
                && plan.splits.is_sorted()
                && plan.splits[0] > 0.0
                && (0.0..=16.0).contains(&plan.softness)
        }),
        "stage {name:?} has bad shadow settings"
    );
    ensure!(
        stage
            .framing
            .is_none_or(|view| finite(&view.eye) && finite(&view.target) && finite(&[view.fov, view.near, view.far])),
        "stage {name:?} has a bad view"
    );
    Ok(())
}
