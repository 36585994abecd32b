//! Import rules, and the settings that they give each file.

use super::Project;
use super::patterns::{Pattern, Patterns};
use crate::Quality;
use crate::mesh::MOST_SIMPLIFIED_LEVELS;
use crate::texture::{Storage, TextureSettings};
use bloss_bundle::assets::Slot;
use bloss_bundle::texture::MAX_TEXTURE_SIDE;
use bloss_scene::{Code, Problem};
use glam::Quat;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use std::f32::consts::FRAC_1_SQRT_2;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

const IMAGE_EXTENSIONS: [&str; 9] = [".png", ".jpg", ".jpeg", ".tga", ".bmp", ".webp", ".ktx2", ".hdr", ".exr"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    files: Patterns,
    /// Narrows the settings of textures to these uses.
    maps: Option<Vec<Slot>>,
    #[serde(default, deserialize_with = "max_size")]
    max_size: Option<u32>,
    format: Option<Storage>,
    quality: Option<Quality>,
    normal_maps: Option<Convention>,
    #[serde(default, deserialize_with = "lods")]
    lods: Option<i64>,
    #[serde(default, deserialize_with = "scale")]
    scale: Option<f32>,
    up: Option<Axis>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Convention {
    OpenGl,
    DirectX,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Axis {
    X,
    Y,
    Z,
}

fn within<'de, T: Deserialize<'de> + PartialOrd + Display, D: Deserializer<'de>>(
    from: D,
    name: &str,
    range: RangeInclusive<T>,
) -> Result<Option<T>, D::Error> {
    match Option::<T>::deserialize(from)? {
        Some(found) if !range.contains(&found) => Err(D::Error::custom(format!(
            "`{name}` must be from {} to {}, found `{found}`",
            range.start(),
            range.end()
        ))),
        value => Ok(value),
    }
}

fn max_size<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u32>, D::Error> {
    Ok(within::<i64, D>(from, "max_size", 1..=MAX_TEXTURE_SIDE.into())?.map(|side| side as u32))
}

fn lods<'de, D: Deserializer<'de>>(from: D) -> Result<Option<i64>, D::Error> {
    within(from, "lods", 0..=MOST_SIMPLIFIED_LEVELS as i64)
}

fn scale<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f32>, D::Error> {
    within(from, "scale", 1e-6..=1e6)
}

impl Rule {
    /// Each pattern that changes nothing, and why.
    pub(super) fn idleness(&self, root: &Path) -> Vec<(&str, Problem)> {
        let for_models = [("lods", self.lods.is_some()), ("scale", self.scale.is_some()), ("up", self.up.is_some())];
        let for_models = for_models.into_iter().find_map(|(name, is_set)| is_set.then_some(name));
        let settings =
            [self.max_size.is_some(), self.format.is_some(), self.quality.is_some(), self.normal_maps.is_some()];
        let sets_textures = settings.contains(&true) && self.maps.as_ref().is_none_or(|slots| !slots.is_empty());
        let idle = self.files.0.iter().filter_map(|pattern| {
            let text = pattern.text.to_lowercase();
            let is_image = IMAGE_EXTENSIONS.iter().any(|extension| text.ends_with(extension))
                || text.rsplit_once('#').is_some_and(|(model, _)| model.contains(['.', '*']));
            let problem = match for_models {
                Some(name) if is_image => {
                    Problem::new(Code::NoEffect, format!("`{name}` has no effect on an image"), "name the model")
                }
                None if !sets_textures => Problem::new(
                    Code::NoEffect,
                    "this rule sets nothing",
                    "give it a setting, such as `max_size: 1024`, and no empty `maps`",
                ),
                _ => pattern.idleness(root)?,
            };
            Some((pattern.text.as_str(), problem))
        });
        idle.collect()
    }
}

#[derive(Clone, Copy)]
pub struct ModelSettings {
    /// How many simplified levels each mesh may have.
    pub lods: usize,
    /// The turn and the scale that bring it to +Y up and to metres, if it needs either.
    pub correction: Option<(Quat, f32)>,
}

/// An image, as rules tell it from others.
pub struct ImageFile<'a> {
    /// Unless it lies inside a model.
    pub path: Option<PathBuf>,
    /// The model that names it, and its name there.
    pub model: Option<(&'a Path, &'a str)>,
}

impl ImageFile<'_> {
    pub fn at(path: &Path) -> Self {
        Self { path: Some(path.to_owned()), model: None }
    }

    fn matches(&self, pattern: &Pattern, root: &Path) -> bool {
        let mut files = self.path.as_deref().into_iter().chain(self.model.map(|(model, _)| model));
        files.any(|file| pattern.matches_file(file, root))
            || self.model.is_some_and(|(model, name)| pattern.matches_image_of(model, name, root))
    }
}

/// What the last rule that gives a setting says.
fn last<T>(rules: &[&Rule], setting: impl Fn(&Rule) -> Option<T>) -> Option<T> {
    rules.iter().rev().find_map(|rule| setting(rule))
}

impl Project {
    pub fn model_settings(&self, file: Option<&Path>, quality: Quality) -> ModelSettings {
        let applies =
            |rule: &&Rule| file.is_some_and(|file| rule.files.0.iter().any(|each| each.matches_file(file, &self.root)));
        let rules: Vec<&Rule> = self.contents.import.iter().filter(applies).collect();
        let is_draft =
            last(&rules, |rule| rule.quality.filter(|_| rule.maps.is_none())).unwrap_or(quality) == Quality::Draft;
        let turn = match last(&rules, |rule| rule.up) {
            Some(Axis::X) => Quat::from_xyzw(0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2),
            Some(Axis::Z) => Quat::from_xyzw(-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2),
            Some(Axis::Y) | None => Quat::IDENTITY,
        };
        let correction = (turn, last(&rules, |rule| rule.scale).unwrap_or(1.0));
        ModelSettings {
            lods: last(&rules, |rule| rule.lods)
                .map_or(if is_draft { 0 } else { MOST_SIMPLIFIED_LEVELS }, |count| count as usize),
            correction: Some(correction).filter(|&correction| correction != (Quat::IDENTITY, 1.0)),
        }
    }

    /// For the texture that `images` are laid into, where a panorama has no `slot`. Also says whether
    /// a rule states the convention of normal maps.
    pub fn texture_settings(
        &self,
        images: &[ImageFile],
        slot: Option<Slot>,
        quality: Quality,
    ) -> (TextureSettings, bool) {
        let applies = |rule: &&Rule| {
            let is_named =
                rule.files.0.iter().any(|pattern| images.iter().any(|image| image.matches(pattern, &self.root)));
            is_named && rule.maps.as_ref().is_none_or(|slots| slot.is_some_and(|slot| slots.contains(&slot)))
        };
        let rules: Vec<&Rule> = self.contents.import.iter().filter(applies).collect();
        let convention = last(&rules, |rule| rule.normal_maps)
            .filter(|_| matches!(slot, Some(Slot::Normal | Slot::ClearcoatNormal)));
        let settings = TextureSettings {
            quality: last(&rules, |rule| rule.quality).unwrap_or(quality),
            max_size: last(&rules, |rule| rule.max_size),
            storage: last(&rules, |rule| rule.format).unwrap_or_default(),
            is_directx: convention == Some(Convention::DirectX),
        };
        (settings, convention.is_some())
    }
}
