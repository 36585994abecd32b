//! Turns a frame's instances into few draw calls: choose LODs, sort, cull and batch.

use crate::assets::{Assets, LookId, Part};
use crate::frame::{Frame, Instance};
use crate::posing::{Placement, Poser, rows};
use crate::surface::{Surface, bits_of, feature};
use crate::view::View;
use bloss_bundle::Bounds;
use bloss_bundle::material::Overrides;
use bloss_bundle::mesh::{MeshLayout, Topology};
use bloss_bundle::switches::Effect;
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};
use std::ops::Range;

/// `Instance` in mesh.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct InstanceData {
    rows: [[f32; 4]; 3],
    color: [f32; 4],
    emissive: [f32; 3],
    surface: [f32; 4],
    uv_grid: [f32; 3],
    pose: [u32; 4],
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

pub struct Batch {
    pub drawing: Drawing,
    pub instances: Range<u32>,
}

/// One part of one instance.
pub struct Item {
    pub drawing: Drawing,
    /// In the world.
    pub bounds: Bounds,
    pub entity: u64,
    pub casts_shadows: bool,
    distance: f32,
    data: InstanceData,
}

impl Item {
    pub fn has(&self, features: u32) -> bool {
        self.drawing.variant.has(features)
    }
}

#[derive(Default)]
pub struct DrawList {
    /// By drawing, and then from near to far.
    pub items: Vec<Item>,
    /// `poses` in frame.wgsl.
    pub poses: Vec<[f32; 4]>,
    /// Those of all surfaces together, even the ones that are switched off.
    pub features: u32,
}

impl DrawList {
    pub fn rebuild(&mut self, frame: &Frame, assets: &Assets, view: &View) {
        self.items.clear();
        self.poses.clear();
        self.features = 0;
        frame.instances.iter().for_each(|instance| self.add(instance, frame, assets, view));
        self.items.sort_by(|a, b| a.drawing.cmp(&b.drawing).then(a.distance.total_cmp(&b.distance)));
    }

    fn add(&mut self, instance: &Instance, frame: &Frame, assets: &Assets, view: &View) {
        let Some(Some(model)) = assets.models.get(instance.model as usize) else { return };
        let used = instance.shader.as_ref().filter(|_| frame.has(Effect::Shaders));
        let shader = used.and_then(|used| Some((used, assets.shaders.get(used.shader as usize)?)));
        let numbers = self.poses.len() as u32;
        if model.is_terrain || shader.is_some() {
            self.poses.extend(rows(instance.transform.inverse()));
            self.poses.extend(used.iter().flat_map(|used| used.values.iter()));
        }
        let (mut poser, unchanged) = (Poser::new(model, instance, &mut self.poses), Overrides::default());
        for part in &model.parts {
            let (mesh, material) = (&assets.mesh(part.mesh).layout, &model.materials[part.material]);
            let overrides = instance.overrides.as_ref().and_then(|each| each.get(part.material));
            let mut surface =
                Surface::resolve(material, overrides.unwrap_or(&unchanged), mesh, frame.settings.render.shading);
            self.features |= surface.features;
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
            let mut item = item(surface, part, mesh, placement, view, frame.settings.render.lod_error);
            (item.entity, item.drawing.variant.look, item.data.pose[2]) = (instance.entity, look, numbers);
            item.data.surface[3] /= instance.shape_scale.unwrap_or(1.0);
            if item.bounds.is_valid() && (frame.has(Effect::Terrain) || !model.is_terrain) {
                self.items.push(item);
            }
        }
    }
}

/// The instances of every batch of one submission.
#[derive(Default)]
pub struct Batcher(pub Vec<InstanceData>);

impl Batcher {
    /// `change` makes of each item's variant the one that the pass needs.
    pub fn batch<'a>(
        &mut self,
        items: impl IntoIterator<Item = &'a Item>,
        change: fn(Variant) -> Variant,
    ) -> Vec<Batch> {
        let mut batches: Vec<Batch> = Vec::new();
        for item in items {
            let (index, drawing) =
                (self.0.len() as u32, Drawing { variant: change(item.drawing.variant), ..item.drawing });
            self.0.push(item.data);
            match batches.last_mut() {
                Some(last) if last.drawing == drawing => last.instances.end += 1,
                _ => batches.push(Batch { drawing, instances: index..index + 1 }),
            }
        }
        batches
    }
}

/// `lod_error` is in pixels.
fn item(surface: Surface, part: &Part, mesh: &MeshLayout, placement: Placement, view: &View, lod_error: f32) -> Item {
    let Placement { transform, bounds, is_mirrored, features, pose } = placement;
    let (axes, camera) = (transform.matrix3, &view.camera);
    let magnification = axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
    let pixel = 2.0 * camera.half_view(1.0, bounds.distance_to(camera.eye)).y / view.size[1] as f32;
    // A displacement needs the vertices that look idle at rest.
    let allowed_error = if features & feature::DISPLACED == 0 { lod_error * pixel } else { 0.0 };
    let lod = mesh.lods.iter().rposition(|lod| lod.error * magnification < allowed_error).unwrap_or(0);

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
        pose: [pose[0], pose[1], 0, lod as u32],
        color: surface.color,
        emissive: surface.emissive,
        surface: [surface.metallic, surface.roughness, surface.alpha_cutoff, magnification],
        uv_grid: mesh.uvs.map_or([0.0, 0.0, 1.0], |grid| [grid.offset[0], grid.offset[1], grid.scale]),
    };
    Item {
        drawing: Drawing { variant, maps: part.maps, mesh: part.mesh, is_mirrored, lod },
        bounds,
        entity: 0,
        casts_shadows: surface.casts_shadows,
        distance: camera.distance_to(bounds.center()),
        data,
    }
}
