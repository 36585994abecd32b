use crate::gltf_file::{Gltf, matte, showing};
use crate::project::{FACING, Project, Studio, assert_has, assert_shows, text};
use glam::Vec2;
use image::{ImageBuffer, Luma, LumaA, Rgb, Rgba, RgbaImage};
use serde_json::json;

/// A square that fills the picture with a map's own colours.
fn flat(material: &str) -> String {
    format!("{FACING} [q] {{ shape: box, (1, 1, 0.00001); material: unlit = true, {material}; }}")
}

fn coverage(image: &RgbaImage) -> f32 {
    image.pixels().filter(|texel| texel[3] >= 128).count() as f32 / image.pixels().len() as f32
}

#[test]
fn mips_are_averaged_in_linear_light_for_colour_and_plainly_for_data() {
    let project = Project::new();
    project.write_png(
        "checker.png",
        &RgbaImage::from_fn(8, 8, |x, y| Rgba([[0, 0, 0, 255], [255; 4]][(x + y) as usize % 2])),
    );
    let scene = |material| format!("{FACING} [a] {{ shape: box; material: {material} = checker.png; }}");
    // The second use must not be served from the first one's cache entry.
    for (material, expected) in [("color_map", 188), ("roughness_metallic_map", 128), ("occlusion_map", 128)] {
        project.build(&scene(material));
        project.extract();
        assert!(
            (1..4).all(|mip| project.mip("checker", mip).pixels().all(|texel| texel[1].abs_diff(expected) <= 1)),
            "{material}"
        );
    }
}

#[test]
fn cut_outs_keep_their_coverage_in_mips_and_blended_maps_keep_their_alpha() {
    let (project, mut random) = (Project::new(), fastrand::Rng::with_seed(4));
    let blades: Vec<bool> = (0..256 * 64).map(|_| random.f32() < 0.3).collect();
    let is_blade = |x: u32, y: u32| blades[((y + x * x % 7) / 7 * 256 + x) as usize];
    project.write_png(
        "grass.png",
        &RgbaImage::from_fn(256, 256, |x, y| Rgba([0, 255, 0, 255 * u8::from(is_blade(x, y))])),
    );
    project.build(&flat("color_map = grass.png, alpha_cutoff = 0.5"));
    project.extract();
    for mip in [0, 2, 3, 4] {
        assert!((coverage(&project.mip("grass", mip)) - 0.3).abs() < 0.04, "mip {mip}");
    }
    project.build(&flat("color_map = grass.png, alpha_mode = blend"));
    project.extract();
    let blended = project.mip("grass", 4);
    let mean = blended.pixels().map(|texel| f32::from(texel[3]) / 255.0).sum::<f32>() / 256.0;
    assert!(coverage(&blended) < 0.05 && (mean - 0.3).abs() < 0.02, "{mean}");
}

#[test]
fn hidden_texels_leave_no_dark_fringe() {
    let mut studio = Studio::new(Project::new());
    let disc = |x: u32, y: u32| {
        Rgba(if Vec2::new(x as f32, y as f32).distance(Vec2::splat(30.0)) < 21.0 { [0, 255, 0, 255] } else { [0; 4] })
    };
    studio.project.write_png("disc.png", &RgbaImage::from_fn(64, 64, disc));
    for mode in ["alpha_cutoff = 0.1", "alpha_mode = blend"] {
        // Green over blue adds up to one, in linear light, unless black has crept in.
        for pixel in studio.picture(&flat(&format!("color_map = disc.png, {mode}")), 150).pixels() {
            let light: f32 = pixel.0.iter().map(|&part| (f32::from(part) / 255.0).powf(2.2)).sum();
            assert!(light > 0.93, "{mode}: {pixel:?}");
        }
        studio.project.extract();
        for level in (0..7).map(|mip| studio.project.mip("disc", mip)) {
            assert!(
                level.pixels().all(|texel| texel[3] == 0 || texel[0] < 8 && texel[1] > 247 && texel[2] < 8),
                "{mode}"
            );
        }
    }
}

#[test]
fn any_size_loads_and_tiles_where_it_should() {
    let mut studio = Studio::new(Project::new());
    for (width, height, warns) in [(1, 1, false), (250, 250, true), (745, 3, false), (12, 12, false)] {
        let halves = RgbaImage::from_fn(width, height, |x, _| {
            Rgba(if x * 2 < width { [255, 0, 0, 255] } else { [0, 255, 0, 255] })
        });
        studio.project.write_png("odd.png", &halves);
        let scene = flat("color_map = odd.png, uv_scale = 2");
        assert_eq!(studio.project.check(&scene, 0).contains("stored uncompressed"), warns);
        for rules in ["()", "(import: [(files: \"odd.png\", format: compressed)])"] {
            studio.project.write("bloss.ron", rules);
            let (picture, right) =
                (studio.picture(&scene, 64), if width == 1 { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] });
            for (x, expected) in [
                (3, [1.0, 0.0, 0.0]),
                (12, [1.0, 0.0, 0.0]),
                (19, right),
                (28, right),
                (35, [1.0, 0.0, 0.0]),
                (60, right),
            ] {
                assert_shows(&picture, (x, 30), expected, 8.0);
            }
        }
        assert_eq!(studio.project.inspect()["textures"][0]["format"], "bc7_srgb");
        studio.project.write("bloss.ron", "()");
    }
}

#[test]
fn sixteen_bits_are_srgb_as_eight_are() {
    let mut studio = Studio::new(Project::new());
    ImageBuffer::from_pixel(4, 4, Rgb([0x8080_u16; 3])).save(studio.project.path("deep.png")).unwrap();
    ImageBuffer::from_pixel(4, 4, Rgb([0x80_u8; 3])).save(studio.project.path("plain.png")).unwrap();
    for file in ["deep.png", "plain.png"] {
        assert_shows(&studio.picture(&flat(&format!("color_map = {file}")), 8), (4, 4), [0.216; 3], 1.0);
    }
}

#[test]
fn grey_images_stay_grey_and_their_second_channel_is_alpha() {
    let mut studio = Studio::new(Project::new());
    for file in ["grey.png", "grey.jpg"] {
        ImageBuffer::from_pixel(8, 8, Luma([188_u8])).save(studio.project.path(file)).unwrap();
        assert_shows(&studio.picture(&flat(&format!("color_map = {file}")), 8), (4, 4), [0.5; 3], 1.0);
    }
    ImageBuffer::from_pixel(8, 8, LumaA([188_u8, 128])).save(studio.project.path("veil.png")).unwrap();
    assert_shows(
        &studio.picture(&flat("color_map = veil.png, alpha_mode = blend"), 8),
        (4, 4),
        [0.25, 0.25, 0.75],
        2.0,
    );
}

#[test]
fn gamma_and_profile_chunks_change_no_texel() {
    let project = Project::new();
    project.write_quad("quad.gltf", json!({"normalTexture": {"index": 0}}), &["flat.png"]);
    let bundles = [None, Some(0.45455), Some(1.0)].map(|gamma| {
        let (mut bytes, mut info) = (Vec::new(), png::Info::with_size(4, 4));
        info.color_type = png::ColorType::Rgb;
        info.source_gamma = gamma.map(png::ScaledFloat::new);
        info.icc_profile = gamma.map(|_| b"not a profile that any reader knows"[..].into());
        let writer = png::Encoder::with_info(&mut bytes, info).unwrap().write_header();
        writer.unwrap().write_image_data(&[128, 128, 255].repeat(16)).unwrap();
        assert_eq!(
            bytes.windows(4).filter(|name| [&b"gAMA"[..], b"iCCP"].contains(name)).count(),
            gamma.map_or(0, |_| 2)
        );
        project.write("flat.png", bytes);
        project.bloss("build quad.gltf --quality draft -o out.bpak");
        project.read("out.bpak")
    });
    project.extract();
    assert!(
        bundles[0] == bundles[1]
            && bundles[0] == bundles[2]
            && project.mip("flat", 0)[(0, 0)].0 == [128, 128, 255, 255]
    );
}

#[test]
fn the_top_of_a_dome_is_the_lit_side() {
    let mut studio = Studio::new(Project::new());
    for (name, green) in [("dome.png", 1.0), ("dome_dx.png", -1.0)] {
        let dome = |x: u32, y: u32| {
            let flat = (Vec2::new(x as f32, y as f32) / 31.5 - 1.0) * Vec2::new(0.7, -0.7 * green);
            Rgba(
                flat.extend((1.0 - flat.length_squared()).sqrt())
                    .extend(1.0)
                    .to_array()
                    .map(|part| (part * 127.5 + 128.0) as u8),
            )
        };
        studio.project.write_png(name, &RgbaImage::from_fn(64, 64, dome));
    }
    let scene = format!(
        "{FACING} <environment> {{ color: 0; }} [sun] {{ dir_light: direction = (0, -1, -1), color = 2; }} [q] {{ model: q.gltf; }}"
    );
    let turned = json!({"KHR_texture_transform": {"rotation": std::f32::consts::FRAC_PI_2}});
    let cases = [
        ("dome.png", Vec2::ONE, false, json!({})),
        ("dome.png", Vec2::ONE, true, json!({})),
        ("dome.png", Vec2::new(-1.0, 1.0), false, json!({})),
        ("dome.png", Vec2::new(1.0, -1.0), false, json!({})),
        ("dome.png", Vec2::ONE, false, turned.clone()),
        ("dome.png", Vec2::ONE, true, turned),
        ("dome_dx.png", Vec2::ONE, false, json!({})),
    ];
    for (image, mirror, has_tangents, extensions) in cases {
        let (mut file, mut material) = (Gltf::default(), matte());
        let mut square = file.grid(1, |at| ((at * 2.0 - 1.0).extend(0.0), Vec2::new(at.x, 1.0 - at.y) * mirror));
        if has_tangents {
            square["attributes"]["NORMAL"] = json!(file.floats([[0.0, 0.0, 1.0]; 6]));
            square["attributes"]["TANGENT"] = json!(file.floats([[1.0, 0.0, 0.0, 1.0]; 6]));
        }
        material["normalTexture"] = json!({"index": 0, "extensions": extensions});
        file.write(&studio.project, "q", showing(square, json!({"materials": [material], "images": [image]})));
        if image == "dome_dx.png" {
            assert_has(&text(&studio.project.build(&scene).stderr), &["its name says DirectX", "normal_maps: directx"]);
            studio.project.write("bloss.ron", "(import: [(files: \"*_dx.png\", normal_maps: directx)])");
        }
        // Half-way out, the dome leans by asin(0.35), towards the light or away from it.
        let picture = studio.picture(&scene, 65);
        for (y, lean) in [(16, 0.35_f32), (48, -0.35)] {
            assert_shows(
                &picture,
                (32, y),
                [2.0 / std::f32::consts::PI * (lean.asin() - 45_f32.to_radians()).cos(); 3],
                3.0,
            );
        }
    }
}
