use super::bsdf::Bsdf;
use super::geometry::Geometry;
use super::lamps::Lamps;
use super::material::Look;
use super::sampling::{Choices, Sampler, spiral};
use super::{Part, Ray};
use crate::ibl::BrdfTable;
use crate::octahedron::{fold, unfold};
use bloss_bundle::assets::Layers;
use bloss_bundle::light::{PlacedLight, Source};
use glam::{Affine3A, Quat, Vec3, Vec4};
use std::f32::consts::PI;

fn vector(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

#[test]
fn rays_meet_the_nearest_triangle_whether_copies_are_joined_or_share_a_tree() {
    let random = &mut fastrand::Rng::with_seed(1);
    let points: Vec<[f32; 3]> = (0..30).map(|_| vector(random).into()).collect();
    let triangles: Vec<[u32; 3]> = (0..10).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
    let part = |_| {
        let turn = Quat::from_scaled_axis(vector(random) * 3.0);
        let transform = Affine3A::from_scale_rotation_translation(vector(random) * 2.0, turn, vector(random) * 4.0);
        Part { shape: 0, finish: 0, transform, owner: 0 }
    };
    let parts: Vec<Part> = (0..40).map(part).collect();
    let geometries = [0, usize::MAX].map(|room| Geometry::copying(&[(&points, &triangles)], &parts, room));
    let mut hits = 0;
    for index in 0..600 {
        let direction = if index < 200 { -Vec3::AXES[index % 3] } else { vector(random).normalize() };
        let ray = Ray::endless(vector(random) * 4.0, direction);
        let placed = parts.iter().flat_map(|part| {
            triangles
                .iter()
                .map(|corners| corners.map(|at| part.transform.transform_point3(points[at as usize].into()).as_dvec3()))
        });
        // By the triangle's plane, and the side of each edge that the point is on.
        let distances = placed.filter_map(|[a, b, c]| {
            let (normal, origin, direction) = ((b - a).cross(c - a), ray.origin.as_dvec3(), ray.direction.as_dvec3());
            let distance = (a - origin).dot(normal) / direction.dot(normal);
            let is_inside = |(from, to): (glam::DVec3, glam::DVec3)| {
                (to - from).cross(origin + direction * distance - from).dot(normal) > 0.0
            };
            (distance > 0.0 && [(a, b), (b, c), (c, a)].into_iter().all(is_inside)).then_some(distance as f32)
        });
        let expected = distances.reduce(f32::min);
        hits += usize::from(expected.is_some());
        for geometry in &geometries {
            let found = geometry.nearest(ray, |_| true).map(|hit| hit.distance);
            assert!((found.unwrap_or(-1.0) - expected.unwrap_or(-1.0)).abs() < 1e-3, "{found:?}, {expected:?}");
        }
    }
    assert!(hits > 100);
}

#[test]
fn a_surface_reflects_its_albedo_by_even_sums_and_by_its_own_samples() {
    let (table, directions) = (BrdfTable::new(), spiral(100_000));
    let coated = Layers { clearcoat: 0.8, clearcoat_roughness: 0.4, ..Layers::default() };
    for (metallic, roughness, layers) in
        [(0.0, 0.3, Layers::default()), (1.0, 0.9, Layers::default()), (0.5, 0.5, coated)]
    {
        for to_eye in [Vec3::Y, Vec3::new(0.9, 0.3, 0.0).normalize()] {
            let (color, shine) = (Vec3::new(1.0, 0.5, 0.1), Vec4::new(0.04, 0.04, 0.04, 1.0));
            let look =
                Look { color, alpha: 1.0, emission: Vec3::ZERO, metallic, roughness, normal: Vec3::Y, shine, layers };
            let bsdf = Bsdf::new(&look, Vec3::Y, to_eye, 0.0, &table);
            let summed =
                directions.iter().map(|&way| bsdf.reflect(way).0.as_dvec3()).sum::<glam::DVec3>().as_vec3() * 4.0 * PI
                    / 1e5;
            let sampled = (0..4096).map(|index| {
                let [first, second, choice, _] = Sampler::new(index, 0).next();
                let (light, density) = bsdf.reflect(bsdf.sample([first, second], choice).0);
                light / density.max(1e-30) / 4096.0
            });
            for found in [summed, sampled.sum()] {
                assert!(found.abs_diff_eq(bsdf.albedo, 0.012), "{found} is not {}", bsdf.albedo);
            }
            assert!((bsdf.albedo.x - 1.0).abs() < 0.005);
        }
    }
}

#[test]
fn the_few_lamps_that_are_picked_add_up_to_all() {
    let random = &mut fastrand::Rng::with_seed(2);
    for count in [3, 20, 300] {
        let places: Vec<Vec3> = (0..count).map(|_| vector(random) * 5.0 + Vec3::Y * 6.0).collect();
        let lamp = |&position| PlacedLight::plain(Source::Lamp { position, range: None, cone: None }, Vec3::ONE);
        let (lamps, mut sum) = (Lamps::new(places.iter().map(lamp)), 0.0);
        for index in 0..4096 {
            lamps.sample(Vec3::ZERO, Vec3::Y, Sampler::new(index, 0).next(), |beam| {
                sum += beam.irradiance.x * beam.to_light.y
            });
        }
        let expected: f32 = places.iter().map(|place| place.y / place.length().powi(3)).sum();
        assert!((sum / 4096.0 / expected - 1.0).abs() < 0.01, "{count} lamps");
    }
}

#[test]
fn what_has_no_weight_is_never_picked_and_directions_unfold_as_they_were() {
    let choices = Choices::from_iter([0.0, 1.0, 0.0, 3.0, 0.0]);
    assert_eq!([0.0, 0.25, 1.0].map(|share| choices.pick(share).unwrap().0), [1, 3, 3]);
    assert!(Choices::from_iter([0.0]).pick(0.5).is_none() && Choices::default().pick(0.5).is_none());
    assert!(spiral(200).into_iter().all(|way| unfold(fold(way)).normalize().abs_diff_eq(way, 1e-5)));
}
