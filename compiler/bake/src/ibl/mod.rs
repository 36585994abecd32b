//! Image-based lighting: a sky, a GGX-prefiltered cube, irradiance and the BRDF table.

mod brdf;
mod cube;
mod daylight;
mod encode;
mod night;
mod one_line;
mod panorama;
mod prefilter;
mod sun;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use brdf::{BrdfStep, BrdfTable};
pub(crate) use daylight::Daylight;
pub(crate) use encode::shared_exponent;
pub(crate) use panorama::Panorama;

use crate::Quality;
use crate::blob::Blob;
use crate::cache::Key;
use crate::jobs::{Bulky, Step};
use crate::texture::BakedTexture;
use bloss_bundle::light::LiftedSun;
use bloss_bundle::texture::TextureLayout;
use bloss_scene::{Code, Problem};
use cube::Cube;
use serde::{Deserialize, Serialize};
use tree::LightTree;

const SPECULAR_MIPS: u32 = 6;
const IRRADIANCE_SIZE: usize = 32;
/// Just under the largest number that the HDR texture formats hold.
const BRIGHTEST_STORED: f32 = 60000.0;

pub(crate) enum EnvironmentSource {
    /// An encoded image.
    Panorama(Blob),
    Daylight(Daylight),
    Night,
}

pub(crate) struct EnvironmentStep {
    pub source: EnvironmentSource,
    pub quality: Quality,
    /// Caps the side of a panorama's sky cube.
    pub max_size: Option<u32>,
    /// The background keeps all the detail of a small panorama, as a traced picture does.
    pub is_sharp: bool,
    pub lifts_sun: bool,
    /// The scene has asked for that in so many words.
    pub demands_sun: bool,
}

pub(crate) struct Skies {
    pub visible: Panorama,
    /// What lights the scene, if that is another.
    own_lighting: Option<Panorama>,
    pub sun: Option<LiftedSun>,
}

impl Skies {
    pub fn lighting(&self) -> &Panorama {
        self.own_lighting.as_ref().unwrap_or(&self.visible)
    }
}

impl EnvironmentStep {
    pub fn skies(&self, lifts_sun: bool) -> Result<Skies, Problem> {
        let is_draft = self.quality == Quality::Draft;
        let (visible, own_lighting) = match &self.source {
            EnvironmentSource::Panorama(file) => (Panorama::decode(&file.read()?)?, None),
            EnvironmentSource::Daylight(daylight) => {
                let width = if is_draft { 512 } else { 1024 };
                // A `dir_light` gives the sun's light already, so then it is only seen in the sky.
                (daylight.panorama(width, true), (!daylight.sun_lights_scene).then(|| daylight.panorama(width, false)))
            }
            EnvironmentSource::Night => {
                (night::panorama(if is_draft { 1024 } else { 2048 }), Some(night::panorama(512)))
            }
        };
        let (sunless, sun) = lifts_sun.then(|| sun::lift(own_lighting.as_ref().unwrap_or(&visible))).flatten().unzip();
        Ok(Skies { visible, own_lighting: sunless.or(own_lighting), sun })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BakedEnvironment {
    pub sky: BakedTexture,
    pub specular: BakedTexture,
    pub irradiance: BakedTexture,
    pub scale: f32,
    pub sun: Option<LiftedSun>,
    has_no_sun: bool,
    source_size: (usize, usize),
}

impl Bulky for BakedEnvironment {
    fn bulk(&mut self) -> Vec<&mut Vec<u8>> {
        vec![&mut self.sky.bytes, &mut self.specular.bytes, &mut self.irradiance.bytes]
    }
}

impl Step for EnvironmentStep {
    type Output = BakedEnvironment;

    fn key(&self) -> Key {
        let settings = serde_json::json!({
            "quality": self.quality,
            "max_size": self.max_size,
            "sharp_sky": self.is_sharp,
            "lift_sun": if self.demands_sun { Some(true) } else { (!self.lifts_sun).then_some(false) },
        });
        match &self.source {
            EnvironmentSource::Panorama(file) => Key::new("panorama 3", &settings, [file.digest()]),
            EnvironmentSource::Daylight(daylight) => Key::new("daylight 2", &(settings, daylight), []),
            EnvironmentSource::Night => Key::new("night 2", &settings, []),
        }
    }

    fn run(&self) -> Result<BakedEnvironment, Problem> {
        let skies = self.skies(self.lifts_sun)?;
        let baked = bake(&skies.visible, skies.own_lighting.as_ref(), self.quality, self.is_sharp);
        let has_no_sun = self.demands_sun && skies.sun.is_none();
        Ok(BakedEnvironment { sky: capped(baked.sky, self.max_size), sun: skies.sun, has_no_sun, ..baked })
    }

    fn verify(&self) -> Result<Vec<Problem>, Problem> {
        match &self.source {
            EnvironmentSource::Panorama(file) => {
                Panorama::decode(&file.read()?).map(|found| shape_warnings((found.width, found.height)))
            }
            EnvironmentSource::Daylight(_) | EnvironmentSource::Night => Ok(Vec::new()),
        }
    }

    fn warnings(output: &BakedEnvironment) -> Vec<Problem> {
        let message = "it has no hard sun to lift";
        let help =
            "a hard sun has a tenth of all the light within 5°; remove `lift_sun`, and add a `dir_light` for shadows";
        let sunless = output.has_no_sun.then(|| Problem::new(Code::NoEffect, message, help));
        shape_warnings(output.source_size).into_iter().chain(sunless).collect()
    }
}

/// Without the mips that are larger than `max_size`.
fn capped(BakedTexture { layout, bytes }: BakedTexture, max_size: Option<u32>) -> BakedTexture {
    let too_large = layout.levels().take_while(|level| max_size.is_some_and(|most| level.width > most)).count();
    let dropped = too_large.min(layout.mips as usize - 1) as u32;
    let (side, mips) = (layout.width >> dropped, layout.mips - dropped);
    let kept = TextureLayout { width: side, height: side, mips, ..layout };
    BakedTexture { bytes: bytes[bytes.len() - kept.byte_length()..].to_vec(), layout: kept }
}

fn shape_warnings((width, height): (usize, usize)) -> Vec<Problem> {
    let message = format!("at {width} × {height} it does not look like a panorama, and is stretched around the scene");
    let warning =
        Problem::new(Code::AssetChanged, message, "use an equirectangular image, twice as wide as it is high");
    if width.abs_diff(height * 2) > width / 20 { vec![warning] } else { Vec::new() }
}

/// The roughness that a mip of the specular cube is filtered for. The mips crowd towards the
/// smooth end, where a small change of roughness shows most.
pub(crate) fn mip_roughness(mip: u32) -> f32 {
    libm::powf(mip as f32 / (SPECULAR_MIPS - 1) as f32, 4.0 / 3.0)
}

/// Bakes `visible` as the sky, and lights with it too unless `lighting` is given.
fn bake(visible: &Panorama, lighting: Option<&Panorama>, quality: Quality, is_sharp: bool) -> BakedEnvironment {
    let (specular_size, sky_size) = match quality {
        Quality::Draft => (128, (visible.width / 4).min(256)),
        Quality::Normal | Quality::Best if is_sharp && visible.width <= 1024 => (256, visible.width),
        Quality::Normal if is_sharp => (256, 1024),
        Quality::Normal => (256, (visible.width / 4).min(1024)),
        Quality::Best => (256, (visible.width / 2).min(2048)),
    };
    // The tree is the largest thing here, and the sky takes over its memory.
    let tree = LightTree::new(lighting.unwrap_or(visible), specular_size);
    let rough: Vec<Cube> =
        (1..SPECULAR_MIPS).map(|mip| prefilter::convolve(&tree, specular_size >> mip, mip_roughness(mip))).collect();
    // At roughness 1, GGX is uniform and only the cosine is left.
    let irradiance = prefilter::convolve(&tree, IRRADIANCE_SIZE, 1.0);
    drop(tree);

    let largest = visible.to_cube(sky_size.next_power_of_two().max(specular_size));
    let sky: Vec<Cube> = std::iter::successors(Some(largest), |cube| (cube.size > 4).then(|| cube.halved())).collect();
    let own_mirror = lighting.map(|lighting| lighting.to_cube(specular_size));
    let mirror = own_mirror.as_ref().unwrap_or(&sky[(sky[0].size / specular_size).ilog2() as usize]);

    let brightest = sky[0].texels.as_flattened().iter().fold(0.0_f32, |most, &value| most.max(value));
    let scale = libm::ldexpf(1.0, libm::frexpf(brightest / BRIGHTEST_STORED).1.max(0));
    BakedEnvironment {
        sky: encode::bc6h(&sky, scale, quality),
        specular: encode::rgb9e5(&Vec::from_iter([mirror].into_iter().chain(&rough)), scale),
        irradiance: encode::rgb9e5(&[&irradiance], scale),
        scale,
        sun: None,
        has_no_sun: false,
        source_size: (visible.width, visible.height),
    }
}
