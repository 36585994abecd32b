use super::*;
use glam::{DVec3, Vec3};
use std::f64::consts::{PI, TAU};

fn direction_of(column: usize, row: usize, width: usize) -> DVec3 {
    let (azimuth, polar) =
        (((column as f64 + 0.5) / width as f64 - 0.5) * TAU, (row as f64 + 0.5) / width as f64 * TAU);
    DVec3::new(azimuth.cos() * polar.sin(), polar.cos(), azimuth.sin() * polar.sin())
}

fn panorama(width: usize, mut radiance: impl FnMut(DVec3) -> DVec3) -> Panorama {
    let texels =
        (0..width * width / 2).map(|at| radiance(direction_of(at % width, at / width, width)).as_vec3().into());
    Panorama { width, height: width / 2, texels: texels.collect() }
}

/// A noisy landscape with hard edges, a strip light and, if asked, a sun of one texel.
fn landscape(sun: f32) -> Panorama {
    let mut random = fastrand::Rng::with_seed(7);
    let mut image = panorama(1024, |way| match way {
        _ if way.x < -0.8 && (0.3..0.34).contains(&way.y) => DVec3::new(20.0, 40.0, 60.0),
        _ if way.y > 0.1 * (way.x * 9.0).sin() => DVec3::new(0.3, 0.5, 1.0) * (1.5 - way.y),
        _ => DVec3::new(0.2, 0.3, 0.05) * (random.f64() + f64::from((way.z * 20.0).sin() > 0.0)),
    });
    image.texels[150 * 1024 + 700] = [sun, sun * 0.9, sun * 0.7];
    image
}

/// The direction, radiance and solid angle of every texel.
fn lights(image: &Panorama) -> Vec<(DVec3, DVec3, f64)> {
    let light = |(at, &radiance): (usize, &[f32; 3])| {
        let way = direction_of(at % image.width, at / image.width, image.width);
        (way, Vec3::from(radiance).as_dvec3(), (1.0 - way.y * way.y).sqrt() * (TAU / image.width as f64).powi(2))
    };
    image.texels.iter().enumerate().map(light).collect()
}

fn ggx(cos_half: f64, alpha: f64) -> f64 {
    alpha * alpha / (PI * (cos_half * cos_half * (alpha * alpha - 1.0) + 1.0).powi(2))
}

/// The definition, summed over every texel.
fn brute_force(lights: &[(DVec3, DVec3, f64)], normal: DVec3, roughness: f64) -> DVec3 {
    let (mut sum, mut total) = (DVec3::ZERO, 0.0);
    for &(way, radiance, solid_angle) in lights.iter().filter(|light| light.0.dot(normal) > 0.0) {
        let weight = ggx((way + normal).normalize().dot(normal), roughness * roughness) * way.dot(normal) * solid_angle;
        (sum, total) = (sum + radiance * weight, total + weight);
    }
    sum / total
}

/// One stored mip, decoded as a GPU would.
fn stored(texture: &BakedTexture, mip: usize, scale: f32) -> Cube {
    let level = texture.layout.levels().nth(mip).unwrap();
    let (size, bytes) = (level.width as usize, &texture.bytes[level.bytes]);
    let mut texels = vec![[0.0; 3]; 6 * size * size];
    if texture.layout.format == bloss_bundle::texture::TextureFormat::Bc6h {
        for (at, block) in bytes.chunks(16).enumerate() {
            let corner = at / (size / 4) * 4 * size + at % (size / 4) * 4;
            bcdec_rs::bc6h_float(block, texels[corner..].as_flattened_mut(), size * 3, false);
        }
    } else {
        for (texel, &bytes) in texels.iter_mut().zip(bytes.as_chunks().0) {
            let bits = u32::from_le_bytes(bytes);
            *texel = [0, 9, 18].map(|shift| (bits >> shift & 511) as f32 * 2.0_f32.powi((bits >> 27) as i32 - 24));
        }
    }
    Cube { size, texels: texels.iter().map(|texel| texel.map(|part| part * scale)).collect() }
}

fn texel_direction(cube: &Cube, texel: usize) -> DVec3 {
    cube::direction(texel / cube.size / cube.size, texel % cube.size, texel / cube.size % cube.size, cube.size)
        .as_dvec3()
}

fn energy(cube: &Cube) -> f64 {
    let solid_angle =
        |texel| (2.0 / cube.size as f64).powi(2) * texel_direction(cube, texel).abs().max_element().powi(3);
    cube.texels.iter().enumerate().map(|(texel, color)| f64::from(color[1]) * solid_angle(texel)).sum()
}

/// Each filtered cube of a bake, with the roughness that it stands for.
fn filtered(baked: &BakedEnvironment) -> Vec<(Cube, f64)> {
    let rough = (1..6).map(|mip| (stored(&baked.specular, mip, baked.scale), (mip as f64 / 5.0).powf(4.0 / 3.0)));
    rough.chain([(stored(&baked.irradiance, 0, baked.scale), 1.0)]).collect()
}

/// The RMS and the worst relative error of each filtered cube, at random texels and around its brightest.
fn errors(image: &Panorama) -> Vec<(f64, f64)> {
    use rayon::prelude::*;
    let (baked, lights) = (bake(image, None, Quality::Normal, false), lights(image));
    assert_eq!((baked.specular.layout.width, baked.specular.layout.mips), (256, 6));
    let mut random = fastrand::Rng::with_seed(1);
    let measure = |(cube, roughness): (Cube, f64)| {
        let count = cube.texels.len();
        let brightest = (0..count).max_by(|&a, &b| cube.texels[a][1].total_cmp(&cube.texels[b][1])).unwrap();
        let around = (0..16).map(|step| (brightest + step + step / 2 * cube.size) % count);
        let texels: Vec<usize> = around.chain((0..112).map(|_| random.usize(..count))).collect();
        let error = |texel: usize| {
            let expected = brute_force(&lights, texel_direction(&cube, texel), roughness);
            (Vec3::from(cube.texels[texel]).as_dvec3() - expected).length() / expected.length()
        };
        let errors: Vec<f64> = texels.into_par_iter().map(error).collect();
        let rms = (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt();
        println!("roughness {roughness:.2}, {0}²: RMS {1:.2}%", cube.size, rms * 100.0);
        (rms, errors.into_iter().fold(0.0, f64::max))
    };
    filtered(&baked).into_iter().map(measure).collect()
}

#[test]
fn filtered_cubes_are_within_three_percent_of_brute_force_and_have_no_fireflies() {
    for sun in [0.0, 200_000.0] {
        for (rms, worst) in errors(&landscape(sun)) {
            assert!(rms < 0.03 && worst < 0.1, "with a sun of {sun}: RMS {rms}, worst {worst}");
        }
    }
}

#[test]
fn a_sun_too_bright_for_half_floats_keeps_its_energy_in_every_mip() {
    for (width, sun) in [(64, 2e5), (1024, 5e6)] {
        let mut image = panorama(width, |_| DVec3::ONE);
        image.texels[width / 5 * width + width / 3] = [sun; 3];
        let expected: f64 = lights(&image).iter().map(|(_, radiance, solid_angle)| radiance.y * solid_angle).sum();
        let baked = bake(&image, None, Quality::Normal, false);
        let mirror = stored(&baked.specular, 0, baked.scale);
        for cube in filtered(&baked).into_iter().map(|(cube, _)| cube).chain([mirror]) {
            let ratio = energy(&cube) / expected;
            assert!(
                (ratio - 1.0).abs() < 0.03,
                "a {}² cube of a {width} panorama holds {ratio} of the light",
                cube.size
            );
        }
    }
}

#[test]
fn sky_mirror_and_irradiance_agree_with_the_panorama_on_every_direction() {
    let baked = bake(&panorama(256, |way| way + 2.0), None, Quality::Draft, false);
    // The cosine lobe shrinks a linear gradient to two thirds.
    for (texture, gradient) in [(&baked.sky, 1.0), (&baked.specular, 1.0), (&baked.irradiance, 2.0 / 3.0)] {
        let cube = stored(texture, 0, baked.scale);
        for (texel, &color) in cube.texels.iter().enumerate() {
            let expected = texel_direction(&cube, texel) * gradient + 2.0;
            assert!(Vec3::from(color).as_dvec3().abs_diff_eq(expected, 0.04), "{color:?} against {expected}");
        }
    }
}

#[test]
fn the_brdf_table_matches_quadrature_over_the_hemisphere() {
    let table: Vec<[half::f16; 2]> = bytemuck::pod_collect_to_vec(&BrdfStep.run().unwrap().bytes);
    for (column, row) in [(63, 63), (10, 63), (32, 32), (60, 24), (8, 40)] {
        let (cos_view, alpha) = (column as f64 / 63.0, (row as f64 / 63.0).powi(2));
        let view = DVec3::new((1.0 - cos_view * cos_view).sqrt(), cos_view, 0.0);
        let lambda = |cosine: f64| ((1.0 + alpha * alpha * (1.0 / (cosine * cosine) - 1.0)).sqrt() - 1.0) / 2.0;
        let mut expected = [0.0; 2];
        for (light, _, solid_angle) in
            lights(&panorama(512, |_| DVec3::ONE)).into_iter().filter(|light| light.0.y > 0.0)
        {
            let half = (light + view).normalize();
            let reflected =
                ggx(half.y, alpha) / (1.0 + lambda(cos_view) + lambda(light.y)) / (4.0 * cos_view) * solid_angle;
            let fresnel = (1.0 - half.dot(view)).powi(5);
            expected = [expected[0] + reflected * (1.0 - fresnel), expected[1] + reflected * fresnel];
        }
        let found = table[row * 64 + column].map(f64::from);
        assert!(
            (found[0] - expected[0]).abs() < 0.005 && (found[1] - expected[1]).abs() < 0.005,
            "{found:?} against {expected:?}"
        );
    }
}

#[test]
fn daylight_is_blue_overhead_and_its_sun_gives_the_light_that_the_air_lets_through() {
    let sky = |height: f32| Daylight {
        to_sun: [(1.0 - height * height).sqrt(), height, 0.0],
        sun_lights_scene: true,
        haze: 0.0,
        ground: [0.2; 3],
    };
    let flux =
        |shows_sun| lights(&sky(0.8).panorama(1024, shows_sun)).iter().map(|light| light.1 * light.2).sum::<DVec3>();
    // Beer and Lambert's law, through 1/0.8 columns of air.
    let expected = DVec3::new(0.046, 0.108, 0.265).map(|depth| 3.5 * (-depth / 0.8).exp());
    assert!((flux(true) - flux(false)).abs_diff_eq(expected, 0.05));

    let [red, _, blue] = sky(0.5).panorama(64, false).texels[0];
    assert!(blue > 2.0 * red);
    for height in [-1.0, -0.05, 0.0, 0.3, 1.0] {
        assert!(sky(height).panorama(64, true).texels.as_flattened().iter().all(|value| (0.0..1e6).contains(value)));
    }
}

#[test]
fn a_smooth_sky_survives_bc6h_at_any_brightness_and_slope() {
    for (base, slope) in [(1e-3, 0.01), (0.7, 0.001), (0.7, 0.05), (3.0, 0.3), (900.0, 0.1), (6e4, -0.02)] {
        let shade = |at: usize| base * (1.0 + slope * (at % 4 + at / 8 % 4) as f32 / 6.0);
        let cube =
            Cube { size: 8, texels: (0..6 * 64).map(|at| [1.0, 0.6, 0.25].map(|tint| tint * shade(at))).collect() };
        let found = stored(&encode::bc6h(std::slice::from_ref(&cube), 1.0, Quality::Normal), 0, 1.0);
        let pairs = found.texels.as_flattened().iter().zip(cube.texels.as_flattened());
        let worst = pairs.map(|(found, wanted)| (found / wanted - 1.0).abs()).fold(0.0, f32::max);
        assert!(worst < 0.005 + slope.abs() / 8.0, "{worst} at {base} and {slope}");
    }
}
