//! docs/gallery.md and its pictures, which `./x gallery` makes from the sample scenes.

use crate::project::{BLOSS, Project, finish, mean_difference};
use bloss_player::DebugView;
use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;
use image::imageops::{FilterType, resize};
use std::fs;
use std::path::{Path, PathBuf};

/// Each with its heading, and the page that explains it.
const SCENES: [(&str, &str, &str); 20] = [
    ("game", "A game", "making-a-game.md"),
    ("interior", "Global illumination", "illumination.md"),
    ("water", "Water", "landscape.md#water"),
    ("terrain", "Terrain", "landscape.md#terrain"),
    ("lights", "Spot lights and shadows", "lighting.md#shadows"),
    ("many_lights", "Many lights", "lighting.md#many-lights"),
    ("occlusion", "Ambient occlusion", "lighting.md#ambient-occlusion"),
    ("shading", "Shading models, cloth and glass", "lighting.md#shading-models"),
    ("shaders", "Your own shaders", "shaders.md"),
    ("sprites", "Sprites", "sprites.md"),
    ("materials", "Materials", "importing.md#materials"),
    ("particles", "Particles", "effects.md#particles"),
    ("post", "Post passes", "effects.md#post-passes"),
    ("text", "Text", "effects.md#text"),
    ("animation", "Animation", "animation.md"),
    ("terrace", "Bodies", "physics.md"),
    ("physics", "Bounce, drag and friction", "physics.md#contact"),
    ("composing", "Prefabs and loops", "composing.md"),
    ("import", "FBX and OBJ", "importing.md#fbx-and-obj"),
    ("bloss1", "A Bloss1 scene", "bloss1.md"),
];
/// Each with its heading, and the test of its title stage that is pictured.
const GAMES: [(&str, &str, &str); 2] =
    [("mech-duel", "Mech Duel", "cage"), ("who-moved-my-shader", "Who moved my shader?", "hunt")];
/// The first has nothing to see, and the second has a table of its own.
const OTHER_SCENES: [&str; 2] = ["sound", "debug"];
const SIZE: &str = "960x540";
/// That of their baselines, since lines and letters do not grow with the picture.
const DEBUG_SIZE: &str = "384x216";

fn in_checkout(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn is_updating() -> bool {
    std::env::var_os("BLOSS_UPDATE_DOCS").is_some()
}

fn stems(folder: &str) -> impl Iterator<Item = String> {
    let files = fs::read_dir(in_checkout(folder)).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.is_file()).map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned())
}

/// The first line of a scene's opening comment.
fn caption(scene: &str) -> String {
    let text = fs::read_to_string(in_checkout(format!("scenes/{scene}.bloss"))).unwrap();
    text.lines().next().and_then(|line| line.strip_prefix("// ")).unwrap().to_owned()
}

fn page() -> String {
    let mut page = "# Gallery\n\n`./x gallery` draws these from the scenes in [scenes/](../scenes), with no display. \
        `bloss run scenes/NAME.bloss` plays one.\n"
        .to_owned();
    for (game, heading, _) in GAMES {
        page += &format!("\n## {heading}\n\n![{heading}](gallery/{game}.jpg)\n\n");
        page += &format!("[{game}/](../scenes/{game}) · [Manual](games.md)\n");
    }
    for (scene, heading, manual) in SCENES {
        page += &format!("\n## {heading}\n\n![{heading}](gallery/{scene}.jpg)\n\n{}\n\n", caption(scene));
        page += &format!("[{scene}.bloss](../scenes/{scene}.bloss) · [Manual]({manual})\n");
    }
    page += "\n## Debug views\n\n| | |\n|-|-|\n";
    for pair in DebugView::ALL.chunks(2) {
        let cell = |view: &DebugView| format!("| ![{0}](gallery/debug-{0}.jpg) `--debug {0}` ", view.word());
        page += &(pair.iter().map(cell).collect::<String>() + "|\n");
    }
    page + "\n[debug.bloss](../scenes/debug.bloss) · [Manual](debugging.md)\n"
}

/// Returns how far the gallery's picture is from the last baseline of a test.
fn difference(picture: &str, (scene, test): (&str, &str), options: &str) -> f32 {
    let (folder, stem) = scene.rsplit_once('/').unwrap_or((".", scene));
    let baselines = format!("scenes/{folder}/snapshots/{stem}_bloss/{test}");
    let shown = format!("docs/gallery/{picture}.jpg");
    let tick = stems(&baselines).filter_map(|stem| stem.strip_prefix("tick-")?.parse::<u32>().ok()).max().unwrap();
    if is_updating() {
        let project = Project::new();
        let arguments = format!("run --headless --test {test} --ticks {tick} --screenshot out.png {options}");
        finish(project.command(BLOSS, &arguments).arg(in_checkout(format!("scenes/{scene}.bloss"))), 0);
        let mut bytes = Vec::new();
        project.image("out.png").write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 88)).unwrap();
        fs::create_dir_all(in_checkout("docs/gallery")).unwrap();
        fs::write(in_checkout(&shown), bytes).unwrap();
    }
    let small = |file: &str| -> RgbImage {
        resize(&image::open(in_checkout(file)).unwrap().into_rgb8(), 64, 36, FilterType::Triangle)
    };
    mean_difference(&small(&shown), &small(&format!("{baselines}/tick-{tick}.png")))
}

#[test]
fn the_page_lists_every_sample() {
    for stem in stems("scenes") {
        assert!(SCENES.iter().any(|(scene, ..)| *scene == stem) || OTHER_SCENES.contains(&&*stem), "add {stem} here");
    }
    if is_updating() {
        fs::write(in_checkout("docs/gallery.md"), page()).unwrap();
    }
    assert!(fs::read_to_string(in_checkout("docs/gallery.md")).unwrap() == page(), "run `./x gallery`");
}

#[test]
fn the_pictures_show_the_samples_as_they_are() {
    let size = format!("--size {SIZE}");
    let measured = |name: &str, test: (&str, &str), options: &str| (difference(name, test, options), name.to_owned());
    let scenes = SCENES.map(|(scene, ..)| measured(scene, (scene, "default"), &size));
    let games = GAMES.map(|(game, _, test)| measured(game, (&format!("{game}/title"), test), &size));
    let views = DebugView::ALL.iter().map(|view| view.word()).map(|view| {
        measured(&format!("debug-{view}"), ("debug", view), &format!("--size {DEBUG_SIZE} --debug {view}"))
    });
    let differences = scenes.into_iter().chain(games).chain(views);
    let stale: Vec<_> = differences.filter(|&(difference, _)| difference > 2.0).collect();
    assert!(stale.is_empty(), "{stale:?} differ from their baselines; run `./x snapshots` and `./x gallery`");
}
