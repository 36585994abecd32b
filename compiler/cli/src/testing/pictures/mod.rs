//! Takes a test's pictures, and compares each with its baseline.

mod describe;
mod layout;
mod perceptual;

use super::baselines::{CLIPS_FILE, Origin, check_fetched};
use super::judge::{Judge, UNREADABLE};
use super::outcome::{Bytes, Mismatch};
use super::session::Built;
use super::studio::Studio;
use crate::facts::{self, Fact};
use crate::file_name::{self, Unique};
use crate::texels;
use bloss_bundle::configs::Window;
use bloss_bundle::stage::Framing;
use bloss_bundle::texture::MAX_TEXTURE_SIDE;
use bloss_player::{Player, Viewpoint};
use bloss_scene::Stage;
use bloss_scene::testing::{Camera, Side, Test, matches_name};
use glam::Vec3;
use image::{ImageError, ImageFormat, ImageReader, Limits, RgbImage};
use std::io::Cursor;

const MODEL_SIZE: u32 = 256;
const LONGEST_SCENE_SIDE: u32 = 512;

#[derive(Clone, Copy)]
enum View<'a> {
    /// What the player shows.
    Own,
    Side(Side),
    Camera(&'a Camera),
}

/// Where a view is, for the scene as it now is.
enum Placed {
    Given(Viewpoint),
    /// Fitted to the scene, so it would hide a change of scale unless it stayed with the baseline.
    Fitted(Framing),
}

pub struct Shoot<'a> {
    built: &'a Built,
    stage: &'a Stage,
    test: &'a Test,
    views: Vec<View<'a>>,
    size: (u32, u32),
    /// Input can fly the camera of a stage that has none of its own.
    has_input: bool,
}

fn encode(picture: RgbImage) -> Vec<u8> {
    texels::encode(&picture.into(), ImageFormat::Png)
}

pub fn decode(bytes: &[u8]) -> Result<RgbImage, String> {
    check_fetched(bytes)?;
    let (mut reader, mut limits) = (ImageReader::with_format(Cursor::new(bytes), ImageFormat::Png), Limits::default());
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_TEXTURE_SIDE), Some(MAX_TEXTURE_SIDE));
    reader.limits(limits);
    reader.decode().map(|image| image.into_rgb8()).map_err(|error| match error {
        ImageError::Limits(_) => {
            format!("it is larger than a picture can be, which is {MAX_TEXTURE_SIDE} pixels a side")
        }
        other => format!("it is not a whole PNG file ({other})"),
    })
}

fn size_of(stage: &Stage, test: &Test) -> (u32, u32) {
    let Window { width, height, .. } = stage.config();
    let longest = width.max(height).max(LONGEST_SCENE_SIDE);
    let shrunk = |side: u32| ((side * LONGEST_SCENE_SIDE + longest / 2) / longest).max(1);
    match test.settings.size {
        Some([width, height]) => (width as u32, height as u32),
        None if stage.is_bare_model => (MODEL_SIZE, MODEL_SIZE),
        None => (shrunk(width), shrunk(height)),
    }
}

fn direction_of(side: Side) -> Vec3 {
    match side {
        Side::Angled => Framing::USUAL_SIDE,
        Side::Front => Vec3::Z,
        Side::Back => Vec3::NEG_Z,
        Side::Left => Vec3::NEG_X,
        Side::Right => Vec3::X,
        Side::Top => Vec3::Y,
        Side::Bottom => Vec3::NEG_Y,
    }
}

impl<'a> Shoot<'a> {
    pub fn new(built: &'a Built, stage: &'a Stage, test: &'a Test, has_input: bool) -> Self {
        let sides = test.settings.views.iter().copied().map(View::Side);
        let mut views: Vec<View> = sides.chain(test.cameras.iter().map(View::Camera)).collect();
        if views.is_empty() {
            views.push(if stage.is_bare_model && !has_input { View::Side(Side::Angled) } else { View::Own });
        }
        Self { built, stage, test, views, size: size_of(stage, test), has_input }
    }

    /// Compares every view of the current tick.
    pub fn views(&self, studio: &mut Studio, judge: &mut Judge, is_only_tick: bool) -> Result<(), String> {
        let tick = format!("tick-{}", studio.player().tick());
        self.views.iter().try_for_each(|&view| {
            let name = match view {
                View::Own => return self.compare(&tick, view, studio, judge),
                View::Side(side) => side.word(),
                View::Camera(camera) => &camera.name,
            };
            self.compare(&if is_only_tick { name.to_owned() } else { format!("{name}-{tick}") }, view, studio, judge)
        })
    }

    /// Compares samples of the model's clips, in the first view. It leaves the model posed.
    pub fn clips(&self, studio: &mut Studio, judge: &mut Judge) -> Result<(), String> {
        let (samples, patterns) = (self.test.settings.clip_samples.unwrap_or(0), &self.test.settings.clips);
        let model = studio.player().bundle().manifest().models.first().filter(|_| samples > 0);
        let clips = model.map(|model| model.clips.clone()).unwrap_or_default();
        let is_wanted = |name: &str| patterns.is_empty() || patterns.iter().any(|pattern| matches_name(pattern, name));
        // Without this list, a clip that vanished would only leave its pictures unused.
        let sampled: Vec<_> = clips.iter().filter(|clip| is_wanted(&clip.name)).collect();
        if samples > 0 && (!clips.is_empty() || judge.has_baseline(CLIPS_FILE)) {
            let lengths = sampled
                .iter()
                .map(|clip| (clip.name.as_str(), Fact::record([("seconds", Some(Fact::float(clip.seconds)))])));
            let is_alike = judge.text(
                CLIPS_FILE,
                Fact::record([("clips", Some(Fact::map(lengths)))]),
                None,
                facts::bundle::compare,
            )?;
            let idle = patterns.iter().filter(|pattern| !sampled.iter().any(|clip| matches_name(pattern, &clip.name)));
            for pattern in idle.filter(|_| !is_alike && !clips.is_empty()) {
                let names: Vec<&str> = clips.iter().map(|clip| clip.name.as_str()).collect();
                judge.note(format!("no clip matches `{pattern}`; the clips are {}", names.join(", ")));
            }
        }
        let mut names = Unique::default();
        for (index, clip) in clips.iter().enumerate() {
            let name = names.name(&clip.name);
            if !is_wanted(&clip.name) {
                continue;
            }
            for sample in 1..=samples {
                let seconds = clip.seconds * (sample as f32 - 0.5) / samples as f32;
                studio.player().hold_pose(0, index as u32, seconds);
                self.compare(&format!("clip-{name}-{sample}"), self.views[0], studio, judge)?;
            }
        }
        Ok(())
    }

    /// Checks the test's `pixel` statements against the current tick.
    pub fn pixels(&self, studio: &mut Studio, judge: &mut Judge) -> Result<(), String> {
        if self.test.pixels.is_empty() {
            return Ok(());
        }
        let view = match self.place(self.views[0], studio.player()) {
            Placed::Given(view) => view,
            Placed::Fitted(framing) => framing.into(),
        };
        let picture = studio.capture(view, self.size)?;
        for (span, pixel) in &self.test.pixels {
            if let Some(failure) = describe::wrong_pixel(&picture, pixel) {
                judge.fail(format!("{}: {failure}", self.built.place(*span)));
            }
        }
        Ok(())
    }

    fn place(&self, view: View, player: &Player) -> Placed {
        let fitted = |framing: Framing| {
            // A fit is to the height, so a narrow picture needs more distance.
            let narrowness = (self.size.1 as f32 / self.size.0 as f32).max(1.0);
            let eye =
                Vec3::from(framing.eye) + (Vec3::from(framing.eye) - Vec3::from(framing.target)) * (narrowness - 1.0);
            Placed::Fitted(Framing { eye: eye.into(), far: framing.far * narrowness, ..framing })
        };
        let own = player.viewpoint();
        match view {
            View::Own => player.bundle().stages()[0]
                .framing
                .filter(|framing| framing.is_fitted() && !self.has_input)
                .map_or(Placed::Given(own), fitted),
            View::Side(side) => fitted(Framing::around(layout::whole(player), direction_of(side))),
            View::Camera(&Camera { position: Some(eye), look_at, fov, .. }) => {
                let distance = Vec3::from(eye).distance(look_at.into());
                let (near, far) = (own.near.min(distance / 10.0), own.far.max(distance * 10.0));
                Placed::Given(Framing { up: None, height: None, eye, target: look_at, fov, near, far }.into())
            }
            View::Camera(camera) => Placed::Given(player.viewpoint_of(&camera.name).unwrap_or(own)),
        }
    }

    fn compare(&self, name: &str, view: View, studio: &mut Studio, judge: &mut Judge) -> Result<(), String> {
        let file = format!("{}.png", file_name::safe(name));
        let baseline = judge.baseline(&file)?;
        let pinned = judge.pinned_camera(&file).filter(|_| baseline.is_some());
        let (viewpoint, fitted) = match self.place(view, studio.player()) {
            Placed::Given(viewpoint) => (viewpoint, None),
            Placed::Fitted(framing) => (pinned.unwrap_or(framing).into(), Some(framing)),
        };
        let actual = studio.capture(viewpoint, self.size)?;
        let origin = Origin { camera: fitted, ..judge.picture_origin() };
        let Some(stored) = baseline else {
            if actual.len() > 3 && actual.pixels().all(|pixel| *pixel == actual[(0, 0)]) {
                judge.note(format!("{file} is one flat colour, so it guards little; is the camera facing the scene?"));
            }
            judge.is_new(&file, encode(actual), origin);
            return Ok(());
        };
        if fitted.is_some() && pinned.is_none() {
            judge.note(format!("origins.ron has no camera for {file}, so a change of scale may not show; delete the picture and run with `--update`"));
        }

        let expected = decode(&stored);
        let (summary, heat_map) = match &expected {
            Err(reason) => (format!("{UNREADABLE}: {reason}"), None),
            Ok(expected) if expected.dimensions() != self.size => {
                let ((width, height), (new_width, new_height)) = (expected.dimensions(), self.size);
                (format!("is {new_width}×{new_height}, but its baseline is {width}×{height}"), None)
            }
            Ok(expected) => {
                let Some(change) = perceptual::change(expected, &actual, self.test.settings.tolerance) else {
                    return Ok(());
                };
                let near = (!self.stage.is_bare_model)
                    .then(|| layout::entity_at(&change, viewpoint, self.size, studio.player()));
                (
                    describe::change(&change, expected, &actual, near.flatten()),
                    Some(describe::heat_map(&change, expected)),
                )
            }
        };
        let moved = fitted.filter(|fitted| pinned.is_some_and(|pinned| pinned != *fitted));
        let reframed = moved.map(|fitted| studio.capture(fitted.into(), self.size)).transpose()?;
        judge.differs(Mismatch {
            expected: expected.is_ok().then_some(Bytes(stored)),
            heat_map: heat_map.map(encode).map(Bytes),
            reframed: reframed.map(encode).map(Bytes),
            ..Mismatch::new(&file, summary, encode(actual), origin)
        });
        Ok(())
    }
}

#[test]
fn a_baseline_larger_than_any_picture_is_not_decoded() {
    let [widest, wider] = [0, 1].map(|more| decode(&encode(RgbImage::new(MAX_TEXTURE_SIDE + more, 1))));
    assert!(widest.is_ok() && wider.is_err_and(|reason| reason.contains("8192 pixels a side")));
}
