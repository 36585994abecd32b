//! Checks all that lies behind the checksums, so that the player can index without fear.

use crate::assets::{Layers, Light, LightKind, Manifest, Material, Model};
use crate::components::{ParticleSystem, Script, Shader, Sound as SoundSource, Sprite, State, StateMachine, Text};
use crate::configs::ShaderPass;
use crate::container::{CLIP, COLLISION, CULLING, FONT, ILLUMINATION, MESH, SOUND, TEXTURE};
use crate::culling::CullingTree;
use crate::error::ensure;
use crate::font::{Font, Glyphs};
use crate::hierarchy::{FARTHEST, Link};
use crate::illumination::{HEADER_WORDS, MOST_BYTES};
use crate::material::MOST_MAPS;
use crate::mesh::{CollisionMesh, Mesh};
use crate::schema::{Declared, Registry};
use crate::shader::MOST_PARAMETERS;
use crate::sound::{SAMPLE_RATES, Sound};
use crate::stage::{Drawable, MAX_CASCADES, Stage, Table};
use crate::terrain::{MOST_CELLS, MOST_LAYERS, Paint};
use crate::texture::{MAX_TEXTURE_SIDE, Texture, TextureLayout};
use crate::{Bundle, BundleError, clip};

type Checked = Result<(), BundleError>;

pub(crate) fn bundle(bundle: &Bundle) -> Checked {
    let manifest = bundle.manifest();
    manifest.textures.iter().try_for_each(|each| texture(bundle, each))?;
    manifest.meshes.iter().try_for_each(|each| mesh(bundle, each))?;
    manifest.collision_meshes.iter().try_for_each(|each| collision_mesh(bundle, each))?;
    manifest.models.iter().try_for_each(|each| model(manifest, each).and_then(|()| rig(bundle, each)))?;
    manifest.fonts.iter().try_for_each(|each| font(bundle, each))?;
    manifest.sounds.iter().try_for_each(|each| sound(bundle, each))?;
    for environment in &manifest.environments {
        let cubes = [environment.sky, environment.specular, environment.irradiance];
        let are_cubes = cubes.iter().all(|&cube| has_faces(manifest, cube, 6));
        ensure!(are_cubes && environment.scale.is_finite(), "an environment is malformed");
    }
    for baked in &manifest.illuminations {
        // The shader bounds its own loops, and the GPU its reads.
        let bytes = bundle.section_of_kind(baked.section, ILLUMINATION)?.len();
        ensure!(bytes % 4 == 0 && (HEADER_WORDS * 4..=MOST_BYTES).contains(&bytes), "its baked light is malformed");
    }
    for sheet in &manifest.sprite_sheets {
        let is_whole = has_faces(manifest, sheet.texture, 1) && sheet.columns > 0 && !sheet.frame_size.contains(&0);
        ensure!(is_whole, "sprite sheet {:?} is malformed", sheet.source);
    }
    for shader in &manifest.shaders {
        ensure!(shader.parameters.len() <= MOST_PARAMETERS, "shader {:?} has too many parameters", shader.source);
    }
    ensure!(has_faces(manifest, manifest.brdf_table, 1), "it has no BRDF table");
    ensure!(!bundle.stages().is_empty(), "it has no stage");
    for (index, script) in manifest.scripts.iter().enumerate() {
        let requires_earlier = script.requires.iter().all(|&(_, module)| (module as usize) < index);
        ensure!(requires_earlier && script.code().is_some(), "script {:?} is malformed", script.source);
    }
    for whole in bundle.stages() {
        whole.with_prefabs().try_for_each(|part| stage(manifest, bundle.registry(), part, whole))?;
        if let Some(section) = whole.culling {
            let tree = CullingTree::decode(bundle.section_of_kind(section, CULLING)?);
            ensure!(tree.is_some(), "the culling tree of stage {:?} is malformed", whole.name);
        }
        let has_its_light = whole.illumination.is_none_or(|baked| within(baked, &manifest.illuminations));
        ensure!(has_its_light, "stage {:?} names an asset that is not there", whole.name);
        let is_a_light =
            whole.lifted_sun.is_none_or(|sun| glam::Vec3::from(sun.towards).is_normalized() && finite(&sun.irradiance));
        ensure!(is_a_light, "the lifted sun of stage {:?} is malformed", whole.name);
        let is_one_tree = |prefab: &Stage| {
            prefab.entities.len() == prefab.links.len() + 1 && prefab.links.iter().all(|link| link.entity > 0)
        };
        ensure!(whole.prefabs.iter().all(is_one_tree), "a prefab of stage {:?} is malformed", whole.name);
    }
    Ok(())
}

fn finite(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| number.is_finite())
}

/// Of numbers that an entity's transform multiplies, and that must stay finite then.
fn modest(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| number.abs() <= FARTHEST)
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
    ensure!(
        layout.deformation.as_ref().is_none_or(|deformation| {
            let words: Vec<u32> = bytemuck::pod_collect_to_vec(&bytes[layout.streams().deformation]);
            layout.positions.is_none() && deformation.is_valid(&words, layout.vertex_count)
        }),
        "the mesh in section {section} has a bad skin or morph"
    );
    Ok(())
}

fn font(bundle: &Bundle, Font { source, texture, metrics, section }: &Font) -> Checked {
    let lengths = [metrics.texels_per_em, metrics.distance_range, metrics.cap_height, metrics.line_height];
    ensure!(
        has_faces(bundle.manifest(), *texture, 1)
            && finite(&lengths)
            && Glyphs::read(metrics, bundle.section_of_kind(*section, FONT)?).is_some(),
        "font {source:?} is malformed"
    );
    Ok(())
}

fn sound(bundle: &Bundle, Sound { source, layout, section }: &Sound) -> Checked {
    let bytes = bundle.section_of_kind(*section, SOUND)?.len() as u64;
    ensure!(
        SAMPLE_RATES.contains(&layout.sample_rate)
            && (1..=2).contains(&layout.channels)
            && layout.frames > 0
            && (layout.is_compressed || layout.frames.checked_mul(u64::from(layout.channels) * 2) == Some(bytes)),
        "sound {source:?} is malformed"
    );
    Ok(())
}

fn rig(bundle: &Bundle, Model { source, nodes, skins, clips, .. }: &Model) -> Checked {
    let mut joints = skins.iter().flat_map(|skin| &skin.joints);
    ensure!(
        joints.all(|(node, bind)| within(*node, nodes) && modest(bind))
            && nodes.iter().all(|node| node.skin.is_none_or(|skin| within(skin, skins)) && modest(&node.morph_weights)),
        "a skin or morph of model {source:?} is malformed"
    );
    for each in clips {
        let bytes = each.section.map(|section| bundle.section_of_kind(section, CLIP)).transpose()?;
        let channels = clip::decode(bytes.unwrap_or_default());
        ensure!(
            (0.0..=f32::MAX).contains(&each.seconds)
                && channels.is_some_and(|channels| channels.iter().all(|channel| within(channel.node, nodes))),
            "clip {:?} of model {source:?} is malformed",
            each.name
        );
    }
    Ok(())
}

fn is_shader(manifest: &Manifest, index: u32, is_pass: bool) -> bool {
    manifest.shaders.get(index as usize).is_some_and(|shader| shader.is_pass == is_pass)
}

fn assets_exist(manifest: &Manifest, stage: &Stage, table: &Table) -> bool {
    table.entities.iter().zip(&table.assets).all(|(&entity, asset)| {
        asset.is_none_or(|asset| match table.name.as_str() {
            SoundSource::NAME => within(asset, &manifest.sounds),
            Text::NAME => within(asset, &manifest.fonts),
            ParticleSystem::NAME => has_faces(manifest, asset, 1),
            Sprite::NAME => within(asset, &manifest.sprite_sheets),
            Shader::NAME => is_shader(manifest, asset, false),
            Script::NAME => within(asset, &manifest.scripts),
            State::NAME | StateMachine::NAME => {
                let drawable = Drawable::among(&stage.drawables, entity);
                let model = drawable.and_then(|drawable| manifest.models.get(drawable.model as usize));
                model.is_some_and(|model| within(asset, &model.clips))
            }
            _ => true,
        })
    })
}

fn collision_mesh(bundle: &Bundle, mesh: &CollisionMesh) -> Checked {
    let bytes = bundle.section_of_kind(mesh.section, COLLISION)?;
    let has_sane_grid = mesh.grid.is_none_or(|grid| {
        grid.cells.iter().all(|cells| (1..=MOST_CELLS).contains(cells))
            && grid.half_size.iter().all(|half| (1e-6..=1e9).contains(half))
    });
    ensure!(has_sane_grid && bytes.len() == mesh.byte_length(), "a collision mesh has a bad size");
    if mesh.grid.is_some() {
        ensure!(modest(&bytemuck::pod_collect_to_vec(bytes)), "a terrain's collider is malformed");
        return Ok(());
    }
    let (points, triangles) = mesh.read(bytes);
    ensure!(
        !triangles.is_empty()
            && modest(points.as_flattened())
            && triangles.as_flattened().iter().all(|&index| index < mesh.point_count),
        "a collision mesh is malformed"
    );
    Ok(())
}

fn model(manifest: &Manifest, model: &Model) -> Checked {
    let source = &model.source;
    ensure!(model.bounds.is_valid() && model.bounds_as_drawn(true).is_valid(), "model {source:?} has bad bounds");
    for (index, node) in model.nodes.iter().enumerate() {
        ensure!(
            node.parent.is_none_or(|parent| (parent as usize) < index)
                && modest(&node.transform)
                && node
                    .split_transform
                    .is_none_or(|(scale, turn, shift)| modest(&[&scale[..], &turn, &shift].concat()))
                && node.light.is_none_or(light_is_valid)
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

fn light_is_valid(Light { kind, color, range }: Light) -> bool {
    let has_bad_cone = matches!(kind, LightKind::Spot { inner, outer } if !finite(&[inner, outer]));
    finite(&color) && range.is_none_or(|range| range > 0.0) && !has_bad_cone
}

fn layers_are_valid(layers: &Layers) -> bool {
    layers.ior >= 0.0
        && layers.attenuation_distance > 0.0
        && finite([layers.specular_color, layers.attenuation_color, layers.sheen_color].as_flattened())
        && finite(&[layers.ior, layers.specular, layers.transmission, layers.thickness, layers.sheen_roughness])
        && finite(&[layers.clearcoat, layers.clearcoat_roughness, layers.clearcoat_normal_scale])
}

/// Its numbers become part of a shader.
fn paint_is_valid(paint: &Paint, material: &Material) -> bool {
    let limits = paint.heights.into_iter().chain(paint.slopes).flatten();
    let mut numbers =
        limits.chain(paint.color).chain([paint.roughness, paint.tile, paint.height_blend, paint.slope_blend]);
    numbers.all(|number| number.abs() <= 1e9)
        && paint.tile >= 1e-6
        && [paint.color_map, paint.normal_map].into_iter().flatten().all(|map| within(map, &material.maps))
}

fn material_is_valid(manifest: &Manifest, material: &Material) -> bool {
    finite(&material.color)
        && layers_are_valid(&material.layers)
        && (material.paints.is_empty() || (1..=MOST_MAPS).contains(&material.maps.len()))
        && material.paints.len() <= MOST_LAYERS
        && material.paints.iter().all(|paint| paint_is_valid(paint, material))
        && finite(&material.emissive)
        && finite(&[material.alpha, material.alpha_cutoff, material.metallic, material.roughness])
        && finite(&[material.normal_scale, material.occlusion_strength])
        && material
            .maps
            .iter()
            .all(|map| has_faces(manifest, map.texture, 1) && map.uv_set < 2 && finite(map.uv_transform.as_flattened()))
}

/// `stage` is `whole`, or one of its prefabs.
fn stage(manifest: &Manifest, registry: &Registry, stage: &Stage, whole: &Stage) -> Checked {
    let name = &stage.name;
    let is_entity = |entity: u32| within(entity, &stage.entities);
    for table in &stage.components {
        ensure!(
            table.entities.len() == table.rows.len()
                && table.entities.is_sorted()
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
        stage.drawables.iter().all(|each| is_entity(each.entity)
            && within(each.model, &manifest.models)
            && modest(&each.scale)
            && finite(each.light_scale.as_slice()))
            && stage
                .collision_meshes
                .iter()
                .all(|each| is_entity(each.entity) && within(each.mesh, &manifest.collision_meshes))
            && stage.drawables.is_sorted_by(|a, b| a.entity < b.entity)
            && stage.components.iter().all(|table| assets_exist(manifest, stage, table))
            && stage.configs.iter().flat_map(|config| &config.statements).all(|statement| {
                statement.name != ShaderPass::NAME
                    || statement.assets.iter().flatten().all(|&shader| is_shader(manifest, shader, true))
            })
            && stage.navmesh.is_none_or(|mesh| manifest
                .collision_meshes
                .get(mesh as usize)
                .is_some_and(|mesh| mesh.grid.is_none()))
            && stage.environment.is_none_or(|environment| within(environment, &manifest.environments)),
        "stage {name:?} names an asset that is not there"
    );
    ensure!(
        stage.shadows.as_ref().is_none_or(|plan| {
            plan.light.is_none_or(is_entity)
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
        stage.framing.is_none_or(|view| finite(&view.eye)
            && finite(&view.up.unwrap_or_default())
            && finite(&view.target)
            && finite(&[view.fov, view.near, view.far, view.height.unwrap_or(1.0)])),
        "stage {name:?} has a bad view"
    );
    ensure!(
        stage.references.is_sorted_by_key(|each| each.entity)
            && stage.references.iter().all(|each| {
                is_entity(each.entity) && within(each.referent, &if each.is_to_stage { whole } else { stage }.entities)
            }),
        "stage {name:?} refers to an entity that is not there"
    );
    ensure!(links_are_valid(manifest, stage), "stage {name:?} has a bad hierarchy");
    Ok(())
}

/// No entity gets a parent after it has been used, which rules out cycles.
fn links_are_valid(manifest: &Manifest, stage: &Stage) -> bool {
    let mut is_used = vec![false; stage.entities.len()];
    stage.links.iter().all(|&Link { entity, parent, node }| {
        let has_node = |node| {
            let drawable = Drawable::among(&stage.drawables, parent);
            drawable.is_some_and(|drawable| within(node, &manifest.models[drawable.model as usize].nodes))
        };
        if !within(entity, &is_used) || !within(parent, &is_used) {
            return false;
        }
        is_used[parent as usize] = true;
        !std::mem::replace(&mut is_used[entity as usize], true) && node.is_none_or(has_node)
    })
}
