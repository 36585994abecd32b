//! Draws one glTF model with Bevy and no window, as `benches/peers/engines.py` describes it in a JSON file.
//!
//! It prints when its first complete picture was done, and how long each frame after that took.

mod panorama;

use bevy::asset::UnapprovedPathMode;
use bevy::camera::{Exposure, RenderTarget};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::{CascadeShadowConfig, DirectionalLightShadowMap, GeneratedEnvironmentMapLight, Skybox};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PollType, TextureFormat, TextureUsages};
use bevy::render::renderer::RenderDevice;
use bevy::window::ExitCondition;
use serde::Deserialize;
use std::error::Error;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// The picture is taken to be complete once this many in a row are the same.
const SETTLED_FRAMES: usize = 4;
const MOST_FRAMES: usize = 100;

#[derive(Deserialize)]
struct Description {
    model: String,
    picture: String,
    /// The width must be a multiple of 64, so that rows need no padding.
    size: [u32; 2],
    timed_frames: usize,
    eye: [f32; 3],
    target: [f32; 3],
    fov: f32,
    near: f32,
    far: f32,
    panorama: Option<String>,
    ambient: [f32; 3],
    intensity: f32,
    sun: Option<Sun>,
}

#[derive(Deserialize)]
struct Sun {
    direction: [f32; 3],
    color: [f32; 3],
    resolution: usize,
    splits: Vec<f32>,
}

#[derive(Default, Resource)]
struct Pictures(Vec<Vec<u8>>);

fn new_app() -> App {
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() })
        // Otherwise it spends its cores on frames that lack some of the scene.
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins(plugins).init_resource::<Pictures>();
    app.finish();
    app.cleanup();
    app
}

/// The camera starts once all has loaded, so that no frame is wasted.
fn add_scene(app: &mut App, scene: &Description) -> Result<(), Box<dyn Error>> {
    let model = app.world().resource::<AssetServer>().load(GltfAssetLabel::Scene(0).from_asset(scene.model.clone()));
    let cube = scene.panorama.as_deref().map(panorama::cube).transpose()?;
    let mut target = Image::new_target_texture(scene.size[0], scene.size[1], TextureFormat::Rgba8UnormSrgb, None);
    target.texture_descriptor.usage |= TextureUsages::COPY_SRC;
    let mut images = app.world_mut().resource_mut::<Assets<Image>>();
    let (target, cube) = (images.add(target), cube.map(|cube| images.add(cube)));
    app.world_mut().spawn(WorldAssetRoot(model.clone()));
    while !app.world().resource::<AssetServer>().is_loaded_with_dependencies(&model) {
        if app.world().resource::<AssetServer>().recursive_dependency_load_state(&model).is_failed() {
            return Err(format!("cannot load {}", scene.model).into());
        }
        app.update();
        std::thread::sleep(Duration::from_millis(1));
    }

    let (world, color) = (app.world_mut(), |[red, green, blue]: [f32; 3]| Color::linear_rgb(red, green, blue));
    let brightness = if cube.is_some() { 0.0 } else { scene.intensity };
    world.insert_resource(ClearColor(color(scene.ambient.map(|part| part * scene.intensity))));
    world.insert_resource(GlobalAmbientLight { color: color(scene.ambient), brightness, ..default() });
    if let Some(sun) = &scene.sun {
        world.insert_resource(DirectionalLightShadowMap { size: sun.resolution });
        world.spawn((
            DirectionalLight { color: color(sun.color), illuminance: 1.0, shadow_maps_enabled: true, ..default() },
            CascadeShadowConfig { bounds: sun.splits.clone(), overlap_proportion: 0.1, minimum_distance: scene.near },
            Transform::default().looking_to(Vec3::from(sun.direction), Vec3::Y),
        ));
    }
    let lens = PerspectiveProjection { fov: scene.fov.to_radians(), near: scene.near, far: scene.far, ..default() };
    let mut camera = world.spawn((
        Camera3d::default(),
        RenderTarget::Image(target.clone().into()),
        Projection::Perspective(lens),
        Transform::from_translation(scene.eye.into()).looking_at(scene.target.into(), Vec3::Y),
        // At this one, light is shown as it is.
        Exposure { ev100: -1.2_f32.log2() },
        (Tonemapping::None, DebandDither::Disabled, Msaa::Sample4),
    ));
    if let Some(cube) = cube {
        camera.insert((
            Skybox { image: Some(cube.clone()), brightness: scene.intensity, ..default() },
            GeneratedEnvironmentMapLight { environment_map: cube, intensity: scene.intensity, ..default() },
        ));
    }
    let keep = |read: On<ReadbackComplete>, mut pictures: ResMut<Pictures>| pictures.0.push(read.data.clone());
    world.spawn(Readback::texture(target)).observe(keep);
    Ok(())
}

/// Returns the seconds since 1970 at which the frame was done.
fn draw(app: &mut App) -> Result<f64, Box<dyn Error>> {
    app.update();
    app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
    Ok(SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs_f64())
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name the JSON file that describes the scene")?;
    let (scene, mut app, mut done_at): (Description, _, _) =
        (serde_json::from_slice(&std::fs::read(path)?)?, new_app(), Vec::new());
    add_scene(&mut app, &scene)?;
    // A picture arrives a frame or two after it was drawn, and counts from when that was.
    let first_complete = loop {
        done_at.push(draw(&mut app)?);
        let pictures = &app.world().resource::<Pictures>().0;
        if let Some(first) = pictures.windows(SETTLED_FRAMES).position(|run| run.iter().all(|each| *each == run[0])) {
            image::save_buffer(
                &scene.picture,
                &pictures[first],
                scene.size[0],
                scene.size[1],
                image::ColorType::Rgba8,
            )?;
            break done_at[first];
        }
        if done_at.len() > MOST_FRAMES {
            return Err("the picture never settles".into());
        }
    };
    let ends = (0..=scene.timed_frames).take_while(|_| scene.timed_frames > 0).map(|_| draw(&mut app));
    let frames: Vec<f64> = ends.collect::<Result<Vec<_>, _>>()?.windows(2).map(|pair| pair[1] - pair[0]).collect();
    println!("{}", serde_json::json!({ "first_complete": first_complete, "frames": frames }));
    Ok(())
}
