//! What each stage's lighting is baked from.

use super::Context;
use crate::ibl::{Daylight, EnvironmentSource, EnvironmentStep};
use crate::project::ImageFile;
use bloss_bundle::components::DirLight;
use bloss_bundle::configs::{Environment, GlobalIllumination, Shadows, SkyKind};
use bloss_bundle::orientation;
use bloss_scene::{Problem, Span, Stage};

/// The step, with its name and place. A flat colour needs no baking.
pub fn step(stage: &Stage, context: &Context) -> Option<(Result<EnvironmentStep, Problem>, String, Span)> {
    let record = stage.config_record::<Environment>()?;
    let config: Environment = record.read();
    let has_caster = stage.placed().iter().any(|entity| entity.get::<DirLight>().is_some_and(|light| light.shadows));
    let (is_sharp, demands_sun) = (stage.config::<GlobalIllumination>().enabled, config.lift_sun == Some(true));
    let lifts_sun = config.lift_sun.unwrap_or(is_sharp && !has_caster && stage.config::<Shadows>().enabled);
    if let Some(map) = config.map {
        let (file, span) = (record.file("map")?, record.span_of("map"));
        let (settings, _) = context.projects.of(span).texture_settings(&[ImageFile::at(file)], None, context.quality);
        let step = context.files.blob(file).map(|file| EnvironmentStep {
            source: EnvironmentSource::Panorama(file),
            quality: settings.quality,
            max_size: settings.max_size,
            is_sharp,
            lifts_sun,
            demands_sun,
        });
        return Some((step, map.0, span));
    }
    let kind = config.sky?;
    let computed = |source| {
        Ok(EnvironmentStep {
            source,
            quality: context.quality,
            max_size: None,
            is_sharp: false,
            lifts_sun,
            demands_sun,
        })
    };
    let (name, span) = (format!("{} sky", kind.word()), record.span_of("sky"));
    if kind == SkyKind::Night {
        return Some((computed(EnvironmentSource::Night), name, span));
    }
    let light =
        stage.placed().iter().find_map(|entity| Some((entity.get().unwrap_or_default(), entity.get::<DirLight>()?)));
    // The player turns the whole sky, so the sun is turned back to stay with its light.
    let to_sun = light.as_ref().map_or(-orientation::DEFAULT_SUN_DIRECTION.normalize(), |(transform, light)| {
        glam::Quat::from_rotation_y(-config.rotation.to_radians()) * -orientation::light_direction(transform, light)
    });
    let daylight =
        Daylight { to_sun: to_sun.into(), sun_lights_scene: light.is_none(), haze: config.haze, ground: config.ground };
    Some((computed(EnvironmentSource::Daylight(daylight)), name, span))
}
