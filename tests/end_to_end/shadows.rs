//! Shadows against geometry.

use crate::project::{Project, assert_shows, srgb};
use std::f32::consts::PI;

/// A view straight down of 20 m by 20 m of floor, from `height`, with the sun at 45°.
fn yard(height: f32, extra: &str) -> String {
    let fov = 2.0 * (10.0 / height).atan().to_degrees();
    format!(
        "<environment> {{ color: 0; }} [c] {{ transform: (0, {height}, 0); camera: look_at = (0, 0, 0), fov = {fov}; }}
        [sun] {{ dir_light: direction = (1, -1, 0), color = 3; }}
        [floor] {{ shape: box, (40, 0.5, 40); transform: (0, -0.5, 0); material: color = 1, roughness = 1; }} {extra}"
    )
}

const LIT: [f32; 3] = [3.0 / PI * std::f32::consts::FRAC_1_SQRT_2; 3];
const SLAB: &str = "[slab] { shape: plane, (2, 2); transform: (0, 5, 0); }";

#[test]
fn a_shadow_lies_where_geometry_puts_it_in_every_cascade() {
    let project = Project::new();
    for (height, config) in
        [(12.0, ""), (30.0, ""), (100.0, ""), (30.0, "cascades: 1; distance: 50;"), (30.0, "cascades: 6; softness: 0;")]
    {
        let picture = project.picture(&yard(height, &format!("{SLAB} <shadows> {{ {config} }}")), 100);
        // The shadow covers x from 3 to 7 and z from -2 to 2, at five pixels to the metre.
        for (inside, outside) in [((82, 50), (87, 50)), ((75, 42), (75, 37)), ((75, 57), (75, 62))] {
            assert_shows(&picture, inside, [0.0; 3], 3.0);
            assert_shows(&picture, outside, LIT, 3.0);
        }
    }
}

#[test]
fn shadows_can_be_switched_off_and_end_at_their_distance() {
    let project = Project::new();
    let scene = yard(30.0, SLAB);
    for scene in [
        scene.replace("color = 3", "color = 3, shadows = false"),
        scene.clone() + "<shadows> { enabled: false; }",
        scene + "<shadows> { distance: 20; }",
    ] {
        assert_shows(&project.picture(&scene, 40), (30, 20), LIT, 3.0);
    }
}

#[test]
fn softness_widens_the_edge() {
    let project = Project::new();
    let penumbra = |softness: u32| {
        let picture = project
            .picture(&yard(30.0, &format!("{SLAB} <shadows> {{ resolution: 512; softness: {softness}; }}")), 200);
        (100..200).filter(|&y| (10.0..srgb(LIT[0]) - 10.0).contains(&f32::from(picture.get_pixel(150, y)[0]))).count()
    };
    assert!(penumbra(2) > penumbra(0) + 2);
}

#[test]
fn a_bare_floor_under_a_low_sun_does_not_shadow_itself() {
    let project = Project::new();
    let scene = "<environment> { color: 0; } [c] { transform: (0, 2, 0); camera: look_at = (3, 0, -9); }
        [sun] { dir_light: direction = (1, -0.1, -0.6), color = 9; } [floor] { shape: plane, (300, 300); material: roughness = 1; }";
    let unshadowed = project.picture(&format!("{scene} <shadows> {{ enabled: false; }}"), 128);
    for config in ["", "resolution: 256; softness: 3;"] {
        let shadowed = project.picture(&format!("{scene} <shadows> {{ {config} }}"), 128);
        assert!(shadowed.iter().zip(unshadowed.iter()).all(|(a, b)| a.abs_diff(*b) <= 2), "{config}");
    }
}
