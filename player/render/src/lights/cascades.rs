//! Fits shadow maps to slices of the view.
//!
//! A map covers the sphere around its slice, so its size does not change as the camera turns, and
//! it moves in whole texels, so shadow edges do not crawl as the camera moves (Valient 2008).

use crate::draw_list::DrawList;
use crate::view::Camera;
use bloss_bundle::Bounds;
use bloss_bundle::stage::ShadowPlan;
use glam::camera::rh::{proj::directx, view};
use glam::{Affine3A, Mat4, Vec3, Vec3Swizzles};

/// The share of its depth at which a cascade starts to give way to the next.
const FADE_START: f32 = 0.9;
/// Texels left around the sphere for snapping and filtering.
const MARGIN: u32 = 8;

pub struct Cascade {
    pub matrix: Mat4,
    pub fade_start: f32,
    pub end: f32,
    /// The side of one texel, in metres.
    pub texel: f32,
}

pub fn fit(camera: &Camera, aspect: f32, light_direction: Vec3, plan: &ShadowPlan, list: &DrawList) -> Vec<Cascade> {
    let up = if light_direction.y.abs() > 0.99 { Vec3::Z } else { Vec3::Y };
    let light_view = view::look_to_mat4(Vec3::ZERO, light_direction, up);
    let to_light = Affine3A::from_mat4(light_view);

    let mut start = 0.0;
    let cascade = |&end: &f32| {
        // The smallest sphere through the corners of both ends of the slice.
        let [front, back] = [start, end].map(|depth| camera.half_view(aspect, depth).length_squared());
        let depth = ((start + end + (back - front) / (end - start).max(1e-20)) / 2.0).min(end);
        let radius = ((end - depth).powi(2) + back).sqrt();
        let texel = 2.0 * radius / (plan.resolution - 2 * MARGIN.min(plan.resolution / 4)) as f32;
        let half = texel * plan.resolution as f32 / 2.0;
        let center = light_view.transform_point3(camera.eye + camera.forward * depth);
        let snapped = (center.xy() / texel).round() * texel;
        let (min, max) = (snapped - half, snapped + half);

        // The light looks down -Z, and whatever is between it and the slice casts into the slice.
        let height_if_overhead = |bounds: &Bounds| {
            let caster = bounds.transformed(&to_light);
            (caster.min().xy().cmple(max).all() && caster.max().xy().cmpge(min).all()).then(|| caster.max().z + texel)
        };
        let nearest = list.greatest_of_casters(center.z + half, half / 2.0, &height_if_overhead);
        let projection = directx::orthographic(min.x, max.x, min.y, max.y, -nearest, half - center.z);
        start = end * FADE_START;
        Cascade { matrix: projection * light_view, fade_start: start, end, texel }
    };
    plan.splits.iter().map(cascade).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const ASPECT: f32 = 1.8;

    fn cascades(camera: &Camera) -> Vec<Cascade> {
        let plan = ShadowPlan { light: Some(0), resolution: 1024, splits: vec![4.0, 15.0, 80.0], softness: 1.0 };
        fit(camera, ASPECT, Vec3::new(0.3, -1.0, 0.2).normalize(), &plan, &DrawList::default())
    }

    fn cameras() -> impl Iterator<Item = Camera> {
        (0..20).map(|step| step as f32 * 0.37).map(|turn| Camera {
            eye: Vec3::new(turn * 0.013, 2.0, -turn),
            forward: Vec3::new(turn.cos(), 0.0, turn.sin()),
            up: Vec3::Y,
            fov: 60.0,
            near: 0.1,
            far: 100.0,
            height: (turn > 4.0).then_some(12.0),
        })
    }

    #[test]
    fn a_fixed_point_keeps_its_place_in_its_texel_as_the_camera_moves() {
        let place = |cascade: &Cascade| cascade.matrix.project_point3(Vec3::new(1.0, 0.3, -2.0)).xy() * 512.0;
        let first = cascades(&cameras().next().unwrap());
        for camera in cameras().filter(|camera| camera.height.is_none()) {
            for (moved, first) in cascades(&camera).iter().zip(&first) {
                let shift = place(moved) - place(first);
                assert!((shift - shift.round()).abs().max_element() < 0.01, "moved by {shift} texels");
            }
        }
    }

    #[test]
    fn every_corner_of_a_slice_is_inside_its_map() {
        for camera in cameras() {
            let mut start = 0.0;
            for cascade in cascades(&camera) {
                for (depth, [x, y]) in [start, cascade.end]
                    .into_iter()
                    .flat_map(|depth| [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|side| (depth, side)))
                {
                    let half = camera.half_view(ASPECT, depth);
                    let clip = cascade.matrix.project_point3(
                        camera.eye + camera.forward * depth + camera.right() * half.x * x + camera.up * half.y * y,
                    );
                    assert!(clip.xy().abs().max_element() < 1.0 && (0.0..1.0).contains(&clip.z), "{clip}");
                }
                start = cascade.fade_start;
            }
        }
    }
}
