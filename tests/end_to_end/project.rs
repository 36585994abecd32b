//! A scratch folder to write scenes in and run the binaries in.

use bloss_player::{Bundle, Input, Player};
use image::{ImageFormat, RgbImage, RgbaImage};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output};

pub const BLOSS: &str = env!("CARGO_BIN_EXE_bloss");
pub const PLAYER: &str = env!("CARGO_BIN_EXE_bloss-player");
pub const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets-src");

/// A view that a square from -1 to 1 fills, under an even white sky and against blue.
pub const FACING: &str = "<environment> { color: 1; background: (0, 0, 1); } [c] { transform: (0, 0, 1); camera: look_at = (0, 0, 0), fov = 90; }";

/// A view straight down of 20 m by 20 m, in the dark. +X is to the right and +Z is down.
pub const PLAN: &str = "<environment> { color: 0; }
    [c] { transform: (0, 30, 0); camera: look_at = (0, 0, 0), projection = orthographic, height = 20; }";
pub const MATTE_FLOOR: &str = "[floor] { shape: plane, (50, 50); material: color = 1, roughness = 1, specular = 0; }";

/// The point at height 0 that a pixel shows, in a square picture through [`PLAN`].
pub fn on_plan(picture: &RgbImage, (x, y): (u32, u32)) -> glam::Vec3 {
    let metres = |pixel: u32| ((pixel as f32 + 0.5) / picture.width() as f32 - 0.5) * 20.0;
    glam::Vec3::new(metres(x), 0.0, metres(y))
}

/// The pixel that shows a point, in such a picture.
pub fn plan_pixel(picture: &RgbImage, x: f32, z: f32) -> (u32, u32) {
    [x, z].map(|metres| ((metres / 20.0 + 0.5) * picture.width() as f32) as u32).into()
}

/// The middle of the pixels that pass a test, and how many do.
pub fn patch(picture: &RgbImage, is_in: impl Fn([u8; 3]) -> bool) -> (glam::Vec2, usize) {
    let chosen = picture.enumerate_pixels().filter(|(.., pixel)| is_in(pixel.0));
    let centers: Vec<glam::Vec2> = chosen.map(|(x, y, _)| glam::UVec2::new(x, y).as_vec2() + 0.5).collect();
    (centers.iter().sum::<glam::Vec2>() / centers.len() as f32, centers.len())
}

/// Linear light as an 8-bit sRGB value.
pub fn srgb(linear: f32) -> f32 {
    255.0 * if linear <= 0.0031308 { 12.92 * linear } else { 1.055 * linear.min(1.0).powf(1.0 / 2.4) - 0.055 }
}

#[track_caller]
pub fn assert_shows(picture: &RgbImage, (x, y): (u32, u32), linear: [f32; 3], tolerance: f32) {
    let (found, expected) = (picture.get_pixel(x, y).0, linear.map(srgb));
    let is_near =
        found.iter().zip(expected).all(|(&found, expected)| (f32::from(found) - expected.round()).abs() <= tolerance);
    assert!(is_near, "pixel ({x}, {y}) is {found:?}, expected {expected:?}");
}

pub fn mean_difference(a: &RgbImage, b: &RgbImage) -> f32 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / a.len() as f32
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).unwrap()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// Hides every Vulkan and OpenGL driver from a command, on Linux.
pub fn without_driver(command: &mut Command) -> &mut Command {
    command.envs(
        ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"].map(|name| (name, "absent.json")),
    )
}

/// Ends its process however the test ends.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// From a state dump.
pub fn entity<'a>(state: &'a Value, name: &str) -> &'a Value {
    state["entities"].as_array().unwrap().iter().find(|entity| entity["name"] == name).unwrap()
}

pub fn position(state: &Value, name: &str) -> glam::Vec3 {
    serde_json::from_value::<[f32; 3]>(entity(state, name)["position"].clone()).unwrap().into()
}

pub fn run_for(player: &mut Player, ticks: u32, input: &Input) {
    (0..ticks).for_each(|_| player.step(input));
}

pub fn capture(player: &mut Player, width: u32, height: u32) -> RgbImage {
    RgbImage::from_raw(width, height, player.capture(width, height).unwrap().0.rgb).unwrap()
}

/// One line of `--stats`.
pub fn statistic(output: &Output, name: &str) -> u64 {
    text(&output.stdout).lines().find_map(|line| line.strip_prefix(&format!("{name}: "))?.parse().ok()).unwrap()
}

/// Their paths from the folder, less those in the subfolder `but`.
pub fn files_under(folder: &Path, but: Option<&str>) -> BTreeSet<String> {
    let (mut files, mut pending) = (BTreeSet::new(), vec![folder.to_owned()]);
    while let Some(path) = pending.pop() {
        let name = path.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
        match path.read_dir() {
            Ok(_) if but == Some(&name) => {}
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => _ = files.insert(name),
        }
    }
    files
}

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A project in which `scene` is built as out.bpak.
    pub fn built(scene: &str) -> Self {
        let project = Self::new();
        project.build(scene);
        project
    }

    /// A project with copies of some of the samples' assets.
    pub fn with_assets(names: &[&str]) -> Self {
        let project = Self::new();
        names.iter().for_each(|name| project.write(name, fs::read(Path::new(ASSETS).join(name)).unwrap()));
        project
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        bloss_bundle::write_atomically(&self.path(name), contents.as_ref()).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        text(&self.read(name))
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        assert_has(&self.text(name), &[old]);
        self.write(name, self.text(name).replace(old, new));
    }

    /// The baselines are Mesa's. Elsewhere this config has other drivers draw each picture, but not match it.
    pub fn config_for_this_system(&self) -> Option<&'static str> {
        self.write("any_picture.bcfg", "<test *> { tolerance: 1e6; }");
        cfg!(not(target_os = "linux")).then_some("any_picture.bcfg")
    }

    /// Every file outside the cache.
    pub fn files(&self) -> BTreeSet<String> {
        files_under(self.0.path(), Some("cache"))
    }

    pub fn write_png(&self, name: &str, image: &RgbaImage) {
        let mut bytes = std::io::Cursor::new(Vec::new());
        image.write_to(&mut bytes, ImageFormat::Png).unwrap();
        self.write(name, bytes.into_inner());
    }

    /// A panorama of the radiance from each direction.
    pub fn write_hdr(&self, name: &str, radiance: impl Fn(glam::Vec3) -> [f32; 3]) {
        use std::f32::consts::TAU;
        let image = image::Rgb32FImage::from_fn(128, 64, |x, y| {
            let (azimuth, polar) = (((x as f32 + 0.5) / 128.0 - 0.5) * TAU, (y as f32 + 0.5) / 128.0 * TAU);
            radiance(glam::Vec3::new(azimuth.cos() * polar.sin(), polar.cos(), azimuth.sin() * polar.sin())).into()
        });
        image.save(self.path(name)).unwrap();
    }

    /// A glTF square from -1 to 1 that faces +Z. Its material's texture `n` is `images[n]`.
    pub fn write_quad(&self, name: &str, material: Value, images: &[&str]) {
        let vertices = [
            [-1.0_f32, 1.0, 0.0, 0.0, 0.0],
            [-1.0, -1.0, 0.0, 0.0, 1.0],
            [1.0, 1.0, 0.0, 1.0, 0.0],
            [1.0, -1.0, 0.0, 1.0, 1.0],
        ];
        let bytes: Vec<u8> = vertices.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
        self.write(Path::new(name).with_file_name("quad.bin").to_str().unwrap(), bytes);
        let document = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0}]}],
            "materials": [material],
            "textures": (0..images.len()).map(|source| json!({"source": source})).collect::<Vec<_>>(),
            "images": images.iter().map(|uri| json!({"uri": uri})).collect::<Vec<_>>(),
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                {"bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": 4, "type": "VEC2"},
            ],
            "bufferViews": [{"buffer": 0, "byteLength": 80, "byteStride": 20}],
            "buffers": [{"uri": "quad.bin", "byteLength": 80}],
        });
        self.write(name, document.to_string());
    }

    /// A command with no display and a cache of the project's own. Spaces separate `arguments`.
    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env("BLOSS_CACHE_DIR", self.path("cache"));
        for variable in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "CLICOLOR_FORCE"] {
            command.env_remove(variable);
        }
        // No test may reach a cache, a proxy or an account of whoever runs it.
        for (name, _) in std::env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if ["BLOSS_REMOTE_", "BLOSS_CACHE_LIMIT", "AWS_"].iter().any(|start| upper.starts_with(start))
                || upper.ends_with("_PROXY")
            {
                command.env_remove(name);
            }
        }
        command
    }

    #[track_caller]
    pub fn expect_status(&self, program: &str, arguments: &str, status: i32) -> Output {
        finish(&mut self.command(program, arguments), status)
    }

    #[track_caller]
    pub fn bloss(&self, arguments: &str) -> Output {
        self.expect_status(BLOSS, arguments, 0)
    }

    /// What `bloss test` prints.
    #[track_caller]
    pub fn test(&self, arguments: &str, status: i32) -> String {
        text(&self.expect_status(BLOSS, &format!("test {arguments}"), status).stdout)
    }

    #[track_caller]
    pub fn build(&self, scene: &str) -> Output {
        self.write("scene.bloss", scene);
        self.bloss("build scene.bloss -o out.bpak")
    }

    /// What `bloss check` says of a scene.
    #[track_caller]
    pub fn check(&self, scene: &str, status: i32) -> String {
        self.write("scene.bloss", scene);
        text(&self.expect_status(BLOSS, "check scene.bloss", status).stderr)
    }

    pub fn bundle(&self) -> Bundle {
        Bundle::from_bytes(self.read("out.bpak")).unwrap()
    }

    pub fn player(&self) -> Player {
        Player::new(self.bundle(), 0)
    }

    /// Unpacks out.bpak into the folder `x`.
    pub fn extract(&self) {
        _ = fs::remove_dir_all(self.path("x"));
        self.bloss("extract out.bpak -o x");
    }

    /// A mip of a texture that has been extracted.
    pub fn mip(&self, texture: &str, level: u32) -> RgbaImage {
        image::open(self.path(format!("x/textures/{texture}/mip{level}.png"))).unwrap().into_rgba8()
    }

    pub fn inspect(&self) -> Value {
        serde_json::from_slice(&self.bloss("inspect out.bpak --json").stdout).unwrap()
    }

    #[track_caller]
    pub fn play(&self, arguments: &str) -> Output {
        self.expect_status(PLAYER, &format!("out.bpak --headless {arguments}"), 0)
    }

    pub fn state(&self, ticks: u32) -> Value {
        self.play(&format!("--ticks {ticks} --dump-state state.json"));
        self.json("state.json")
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn image(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    /// Has `bloss test` take a square picture of `scene`, without tone mapping.
    #[track_caller]
    pub fn picture(&self, scene: &str, side: u32) -> RgbImage {
        let test = format!("<test> {{ compare: picture; ticks: 0; size: {side}; }}");
        self.write("scene.bloss", format!("<render> {{ tone_map: none; }} {test}\n{scene}"));
        _ = fs::remove_dir_all(self.path("snapshots"));
        self.test("scene.bloss --update", 0);
        self.image("snapshots/scene_bloss/default/tick-0.png")
    }
}

#[track_caller]
pub fn finish(command: &mut Command, status: i32) -> Output {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot start {command:?} ({error}); `./x test` installs what tests need"));
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{}{}", text(&output.stdout), text(&output.stderr));
    output
}

/// Draws one scene after another on one device, so that shaders compile once.
pub struct Studio {
    pub project: Project,
    player: Option<Player>,
}

impl Studio {
    pub fn new(project: Project) -> Self {
        Self { project, player: None }
    }

    /// The player at a tick of `scene`, which has no tone mapping unless it asks for some.
    #[track_caller]
    pub fn at(&mut self, tick: u32, scene: &str) -> &mut Player {
        self.project.build(&format!("<render> {{ tone_map: none; }}\n{scene}"));
        if let Some(player) = &mut self.player {
            player.swap_bundle(self.project.bundle(), 0);
        }
        let player = self.player.get_or_insert_with(|| self.project.player());
        run_for(player, tick, &Input::default());
        player
    }

    /// A square picture of `scene` as it starts.
    #[track_caller]
    pub fn picture(&mut self, scene: &str, side: u32) -> RgbImage {
        capture(self.at(0, scene), side, side)
    }
}
