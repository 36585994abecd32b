//! Turns a frame's instances into few draw calls: choose LODs, sort, cull and batch.

use crate::assets::{Assets, Part};
use crate::frame::Frame;
use crate::posing::{Placement, Poser, rows};
use crate::surface::{Surface, feature};
use bloss_bundle::Bounds;
use bloss_bundle::material::Overrides;
use bloss_bundle::mesh::{MeshLayout, Topology};
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec3, Vec4, Vec4Swizzles};
use std::ops::Range;

/// `Instance` in mesh.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct InstanceData {
    rows: [[f32; 4]; 3],
    color: [f32; 4],
    emissive: [f32; 3],
    surface: [f32; 3],
    uv_grid: [f32; 3],
    pose: [u32; 2],
}

/// All that tells one mesh pipeline from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variant {
    pub features: u32,
    pub has_float_positions: bool,
    pub has_float_uvs: bool,
    pub is_mirrored: bool,
    pub is_double_sided: bool,
    pub topology: Topology,
}

impl Variant {
    /// Shadows need only what decides where a surface is and where it has holes, and every face
    /// casts. Points and lines do not.
    pub fn for_shadows(self) -> Option<Self> {
        let features = self.features & (feature::HOLES | feature::SKINNED | feature::MORPHED);
        self.topology.is_triangles().then_some(Self { features, is_mirrored: false, is_double_sided: true, ..self })
    }
}

/// What the instances of one draw call share, with the costliest to change first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Drawing {
    pub variant: Variant,
    pub maps: usize,
    pub mesh: usize,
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
    distance: f32,
    data: InstanceData,
}

impl Item {
    pub fn is_blended(&self) -> bool {
        self.drawing.variant.features & feature::BLENDED != 0
    }
}

#[derive(Default)]
pub struct DrawList {
    /// Solid items by drawing and then from near to far; blended ones last, from far to near.
    pub items: Vec<Item>,
    /// The instances of every batch so far.
    pub instance_data: Vec<InstanceData>,
    /// `poses` in deform.wgsl.
    pub poses: Vec<[f32; 4]>,
}

impl DrawList {
    pub fn rebuild(&mut self, frame: &Frame, assets: &Assets, picture_height: u32) {
        self.items.clear();
        self.instance_data.clear();
        self.poses.clear();
        let shadows = if frame.shadow_light().is_some() { feature::SHADOWED } else { 0 };
        let environment = frame.settings.baked_environment.map_or(0, |_| feature::BAKED_ENVIRONMENT);
        let error_per_metre =
            frame.settings.render.lod_error * 2.0 * frame.camera.half_view(1.0).y / picture_height as f32;
        let unchanged = Overrides::default();
        for instance in &frame.instances {
            let Some(model) = assets.models.get(instance.model as usize) else { continue };
            let mut poser = Poser::new(model, instance, &mut self.poses);
            for part in &model.parts {
                let mesh = &assets.meshes[part.mesh].layout;
                let overrides = instance.overrides.as_ref().and_then(|each| each.get(part.material));
                let surface = Surface::resolve(&model.materials[part.material], overrides.unwrap_or(&unchanged), mesh);
                let mut item = item(surface, part, mesh, poser.place(part, mesh), frame.camera.eye, error_per_metre);
                item.drawing.variant.features |= shadows | environment;
                self.items.extend(item.bounds.is_valid().then_some(item));
            }
        }
        self.items.sort_by(|a, b| match (a.is_blended(), b.is_blended()) {
            (false, false) => a.drawing.cmp(&b.drawing).then(a.distance.total_cmp(&b.distance)),
            (true, true) => b.distance.total_cmp(&a.distance),
            (a, b) => a.cmp(&b),
        });
    }

    /// Batches the items that `select` gives a drawing for.
    pub fn batch(&mut self, select: impl Fn(&Item) -> Option<Drawing>) -> Vec<Batch> {
        let mut batches: Vec<Batch> = Vec::new();
        for (item, drawing) in self.items.iter().filter_map(|item| Some((item, select(item)?))) {
            let index = self.instance_data.len() as u32;
            self.instance_data.push(item.data);
            match batches.last_mut() {
                Some(last) if last.drawing == drawing => last.instances.end += 1,
                _ => batches.push(Batch { drawing, instances: index..index + 1 }),
            }
        }
        batches
    }
}

/// `error_per_metre` is how far a LOD may stray for each metre of distance from the eye.
fn item(
    surface: Surface,
    part: &Part,
    mesh: &MeshLayout,
    placement: Placement,
    eye: Vec3,
    error_per_metre: f32,
) -> Item {
    let Placement { transform, bounds, is_mirrored, features, pose } = placement;
    let axes = transform.matrix3;
    let magnification = axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
    let allowed_error = eye.distance(eye.max(bounds.min()).min(bounds.max())) * error_per_metre;
    let lod = mesh.lods.iter().rposition(|lod| lod.error * magnification < allowed_error).unwrap_or(0);

    let dequantise = mesh.positions.map_or(Affine3A::IDENTITY, |grid| {
        Affine3A::from_translation(grid.offset.into()) * Affine3A::from_scale(Vec3::splat(grid.scale))
    });
    let variant = Variant {
        features: surface.features | features,
        has_float_positions: mesh.positions.is_none(),
        has_float_uvs: mesh.uvs.is_none(),
        is_mirrored,
        is_double_sided: surface.double_sided,
        topology: mesh.topology,
    };
    let data = InstanceData {
        rows: rows(transform * dequantise),
        pose,
        color: surface.color,
        emissive: surface.emissive,
        surface: [surface.metallic, surface.roughness, surface.alpha_cutoff],
        uv_grid: mesh.uvs.map_or([0.0, 0.0, 1.0], |grid| [grid.offset[0], grid.offset[1], grid.scale]),
    };
    Item {
        drawing: Drawing { variant, maps: part.maps, mesh: part.mesh, lod },
        bounds,
        distance: eye.distance(bounds.center()),
        data,
    }
}

/// The six planes of a view, facing inwards (Gribb and Hartmann 2001).
pub struct Frustum([Vec4; 6]);

impl Frustum {
    pub fn new(view_projection: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| view_projection.row(row));
        Self([w + x, w - x, w + y, w - y, z, w - z])
    }

    pub fn touches(&self, bounds: &Bounds) -> bool {
        self.0.iter().all(|plane| {
            plane.xyz().dot(bounds.center()) + plane.xyz().abs().dot(bounds.half_extents()) + plane.w >= 0.0
        })
    }
}
