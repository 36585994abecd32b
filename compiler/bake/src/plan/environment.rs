//! What each stage's lighting is baked from.

use crate::files::Files;
use crate::ibl::{Daylight, EnvironmentSource};
use bloss_bundle::components::DirLight;
use bloss_bundle::configs::{Environment, SkyKind};
use bloss_bundle::orientation;
use bloss_scene::{Problem, Span, Stage};

/// The source, with its name and place. A flat colour needs no baking.
pub fn source(stage: &Stage, files: &Files) -> Option<(Result<EnvironmentSource, Problem>, String, Span)> {
    let record = stage.config_record::<Environment>()?;
    let config: Environment = record.read();
    if let Some(map) = config.map {
        return Some((files.read(record.file("map")?).map(EnvironmentSource::Panorama), map.0, record.span_of("map")));
    }
    let kind = config.sky?;
    let (name, span) = (format!("{} sky", kind.word()), record.span_of("sky"));
    if kind == SkyKind::Night {
        return Some((Ok(EnvironmentSource::Night), name, span));
    }
    let light =
        stage.entities.iter().find_map(|entity| Some((entity.get().unwrap_or_default(), entity.get::<DirLight>()?)));
    // The player turns the whole sky, so the sun is turned back to stay with its light.
    let to_sun = light.as_ref().map_or(-orientation::DEFAULT_SUN_DIRECTION.normalize(), |(transform, light)| {
        glam::Quat::from_rotation_y(-config.rotation.to_radians()) * -orientation::light_direction(transform, light)
    });
    let daylight =
        Daylight { to_sun: to_sun.into(), sun_lights_scene: light.is_none(), haze: config.haze, ground: config.ground };
    Some((Ok(EnvironmentSource::Daylight(daylight)), name, span))
}
