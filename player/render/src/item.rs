//! One mesh of one instance, ready to be culled and drawn.

use crate::assets::{Assets, LookId, Part};
use crate::frame::{Frame, Instance};
use crate::posing::{Placement, Poser, rows};
use bloss_bundle::Bounds;
use bloss_bundle::material::Overrides;
use bloss_bundle::mesh::{MeshLayout, Topology};
use bloss_bundle::surface::{Surface, bits_of, feature};
use bloss_bundle::switches::Effect;
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3A, Vec3};

/// `Instance` in mesh.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct InstanceData {
    rows: [[f32; 4]; 3],
    color: [f32; 4],
    emissive: [f32; 3],
    surface: [f32; 4],
    uv_grid: [f32; 3],
    pose: [u32; 3],
    /// It is set for each draw.
    pub lod: u32,
}

/// All that tells one mesh pipeline of a pass from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variant {
    pub look: LookId,
    pub features: u32,
    pub layer_maps: u32,
    pub has_float_positions: bool,
    pub has_float_uvs: bool,
    pub is_double_sided: bool,
    pub topology: Topology,
}

impl Variant {
    pub fn has(self, features: u32) -> bool {
        self.features & features != 0
    }

    /// With only what decides where the surface is.
    pub fn bare(self) -> Self {
        let look = if self.has(feature::DISPLACED) { self.look } else { LookId::PLAIN };
        let features = self.features & (feature::SKINNED | feature::MORPHED | feature::DISPLACED);
        Self { look, features, layer_maps: 0, ..self }
    }

    /// With what decides where it has holes too, which for a user's shader can be anything.
    pub fn for_depth(self) -> Self {
        let holes = self.features & (feature::HOLES | feature::ALPHA_MAP | feature::VERTEX_ALPHA);
        if holes != 0 && self.look != LookId::PLAIN {
            self
        } else {
            Self { features: self.bare().features | holes, ..self.bare() }
        }
    }
}

/// What the instances of one draw call share, with the costliest to change first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Drawing {
    pub variant: Variant,
    pub maps: usize,
    pub mesh: usize,
    pub is_mirrored: bool,
    pub lod: usize,
}

#[derive(Clone, Copy)]
pub struct Item {
    /// At its finest LOD.
    pub drawing: Drawing,
    /// In the world.
    pub bounds: Bounds,
    pub magnification: f32,
    pub entity: u64,
    /// Of the entity's model.
    pub part: u32,
    pub casts_shadows: bool,
}

/// What the shaders read besides an item's own data.
#[derive(Default)]
pub struct Extras {
    /// `poses` in frame.wgsl.
    pub poses: Vec<[f32; 4]>,
    /// Those of all surfaces together, even the ones that are switched off.
    pub features: u32,
    /// Where each skin of the instance in hand starts among those.
    skins: Vec<Option<u32>>,
}

/// Visits each part of an instance that is drawn.
pub fn for_each_item(
    instance: &Instance,
    (frame, assets): (&Frame, &Assets),
    extras: &mut Extras,
    mut visit: impl FnMut(Item, InstanceData),
) {
    let Some(Some(model)) = assets.models.get(instance.model as usize) else { return };
    let used = instance.shader.as_ref().filter(|_| frame.has(Effect::Shaders));
    let shader = used.and_then(|used| Some((used, assets.shaders.get(used.shader as usize)?)));
    let numbers = extras.poses.len() as u32;
    if model.is_terrain || shader.is_some() {
        extras.poses.extend(rows(undoing(instance.transform)));
        extras.poses.extend(used.iter().flat_map(|used| used.values.iter()));
    }
    let (mut poser, unchanged) =
        (Poser::new(model, instance, &mut extras.poses, &mut extras.skins), Overrides::default());
    for (index, part) in (0..).zip(&model.parts) {
        let (mesh, material) = (&assets.mesh(part.mesh).layout, &model.materials[part.material]);
        let overrides = instance.overrides.as_ref().and_then(|each| each.get(part.material));
        let mut surface =
            Surface::resolve(material, overrides.unwrap_or(&unchanged), mesh, frame.settings.render.shading);
        extras.features |= surface.features;
        if !frame.has(Effect::Textures) && surface.features & feature::ALPHA_MAP != 0 {
            surface.alpha_cutoff = 0.0;
        }
        let (mut placement, mut look) = (poser.place(part, mesh), part.look);
        let own = shader.filter(|(used, _)| used.material.as_deref().is_none_or(|name| name == material.name));
        if let Some((used, (id, shader))) = own {
            let reach = if shader.displaces { used.reach } else { 0.0 };
            placement.bounds = Bounds::centered(placement.bounds.center(), placement.bounds.half_extents() + reach);
            placement.features |=
                bits_of([(feature::DISPLACED, shader.displaces), (feature::DISCARDS, shader.discards)]);
            look = *id;
        }

        let (mut item, mut data) = item(surface, part, mesh, placement);
        (item.entity, item.part, item.drawing.variant.look, data.pose[2]) = (instance.entity, index, look, numbers);
        data.surface[3] /= instance.shape_scale.unwrap_or(1.0);
        if item.bounds.is_valid() && (frame.has(Effect::Terrain) || !model.is_terrain) {
            visit(item, data);
        }
    }
}

/// The inverse. Where a scale of zero leaves none, that axis reads as 0.
fn undoing(transform: Affine3A) -> Affine3A {
    Some(transform.inverse()).filter(Affine3A::is_finite).unwrap_or_else(|| {
        let row = |axis| transform.matrix3.col(axis) / transform.matrix3.col(axis).length_squared().max(1e-30);
        let matrix3 = Mat3A::from_cols(row(0), row(1), row(2)).transpose();
        Affine3A { matrix3, translation: -(matrix3 * transform.translation) }
    })
}

fn item(surface: Surface, part: &Part, mesh: &MeshLayout, placement: Placement) -> (Item, InstanceData) {
    let Placement { transform, bounds, is_mirrored, features, pose } = placement;
    let axes = transform.matrix3;
    let magnification = axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
    let dequantise = mesh.positions.map_or(Affine3A::IDENTITY, |grid| {
        Affine3A::from_translation(grid.offset.into()) * Affine3A::from_scale(Vec3::splat(grid.scale))
    });
    let variant = Variant {
        look: part.look,
        features: surface.features | features,
        layer_maps: surface.layer_maps,
        has_float_positions: mesh.positions.is_none(),
        has_float_uvs: mesh.uvs.is_none(),
        is_double_sided: surface.double_sided,
        topology: mesh.topology,
    };
    let data = InstanceData {
        rows: rows(transform * dequantise),
        pose: [pose[0], pose[1], 0],
        lod: 0,
        color: surface.color,
        emissive: surface.emissive,
        surface: [surface.metallic, surface.roughness, surface.alpha_cutoff, magnification],
        uv_grid: mesh.uvs.map_or([0.0, 0.0, 1.0], |grid| [grid.offset[0], grid.offset[1], grid.scale]),
    };
    let drawing = Drawing { variant, maps: part.maps, mesh: part.mesh, is_mirrored, lod: 0 };
    (Item { drawing, bounds, magnification, entity: 0, part: 0, casts_shadows: surface.casts_shadows }, data)
}

#[test]
fn a_flattened_entity_keeps_its_other_two_axes() {
    let (scale, turn) = (Vec3::new(2.0, 0.0, 3.0), glam::Quat::from_rotation_x(0.5));
    let (flat, local) = (Affine3A::from_scale_rotation_translation(scale, turn, Vec3::ONE), Vec3::new(4.0, 0.0, 5.0));
    assert!(undoing(flat).transform_point3(flat.transform_point3(local)).abs_diff_eq(local, 1e-4));
}
