//! Image-based lighting: a sky, a GGX-prefiltered cube, irradiance and the BRDF table.

mod brdf;
mod cube;
mod daylight;
mod encode;
mod night;
mod one_line;
mod panorama;
mod prefilter;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use brdf::BrdfStep;
pub(crate) use daylight::Daylight;

use crate::Quality;
use crate::blob::Blob;
use crate::cache::Key;
use crate::jobs::{Bulky, Step};
use crate::texture::BakedTexture;
use bloss_bundle::texture::TextureLayout;
use bloss_scene::{Code, Problem};
use cube::Cube;
use panorama::Panorama;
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
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BakedEnvironment {
    pub sky: BakedTexture,
    pub specular: BakedTexture,
    pub irradiance: BakedTexture,
    pub scale: f32,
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
        let settings = serde_json::json!({ "quality": self.quality, "max_size": self.max_size });
        match &self.source {
            EnvironmentSource::Panorama(file) => Key::new("panorama 3", &settings, [file.digest()]),
            EnvironmentSource::Daylight(daylight) => Key::new("daylight 2", &(settings, daylight), []),
            EnvironmentSource::Night => Key::new("night 2", &settings, []),
        }
    }

    fn run(&self) -> Result<BakedEnvironment, Problem> {
        Ok(match &self.source {
            EnvironmentSource::Panorama(file) => {
                let baked = bake(&Panorama::decode(&file.read()?)?, None, self.quality);
                BakedEnvironment { sky: capped(baked.sky, self.max_size), ..baked }
            }
            EnvironmentSource::Daylight(daylight) => {
                let width = if self.quality == Quality::Draft { 512 } else { 1024 };
                // A `dir_light` gives the sun's light already, so then it is only seen in the sky.
                let sunless = (!daylight.sun_lights_scene).then(|| daylight.panorama(width, false));
                bake(&daylight.panorama(width, true), sunless.as_ref(), self.quality)
            }
            EnvironmentSource::Night => {
                let width = if self.quality == Quality::Draft { 1024 } else { 2048 };
                bake(&night::panorama(width), Some(&night::panorama(512)), self.quality)
            }
        })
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
        shape_warnings(output.source_size)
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
fn mip_roughness(mip: u32) -> f32 {
    libm::powf(mip as f32 / (SPECULAR_MIPS - 1) as f32, 4.0 / 3.0)
}

/// Bakes `visible` as the sky, and lights with it too unless `lighting` is given.
fn bake(visible: &Panorama, lighting: Option<&Panorama>, quality: Quality) -> BakedEnvironment {
    let (specular_size, sky_size) = match quality {
        Quality::Draft => (128, (visible.width / 4).min(256)),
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
        source_size: (visible.width, visible.height),
    }
}
