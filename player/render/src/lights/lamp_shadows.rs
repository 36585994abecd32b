//! Chooses the point and spot lights that cast shadows, and aims their maps.

use super::clusters::Ball;
use super::{LightData, reach};
use crate::frame::Frame;
use crate::view::View;
use bloss_bundle::light::{Cone, PlacedLight, Source};
use bloss_bundle::switches::Effect;
use glam::{Mat4, Vec3};

/// In degrees. A wider cone would stretch one map too far, and so gets six, as a point light does.
const WIDEST_FOR_ONE_MAP: f32 = 60.0;
/// In metres. What is nearer to a lamp casts no shadow.
const NEAR: f32 = 0.05;
/// Texels left around each map for filtering.
const MARGIN: f32 = 8.0;

#[derive(Default)]
pub struct LampShadows {
    /// The most maps that any choice of lights needs.
    pub capacity: usize,
    pub maps: Vec<LampMap>,
    /// Room for those that could cast: how bright each is at the eye, its index, and the light.
    candidates: Vec<(f32, usize, PlacedLight)>,
}

pub struct LampMap {
    pub matrix: Mat4,
    pub owner: Option<u64>,
    pub reach: Option<Ball>,
}

/// The lamp's position, and its cone if one map covers that.
fn caster(light: &PlacedLight) -> Option<(Vec3, Option<Cone>)> {
    match light.source {
        Source::Lamp { position, cone, .. } if light.casts_shadows => {
            Some((position, cone.filter(|cone| cone.outer <= WIDEST_FOR_ONE_MAP)))
        }
        _ => None,
    }
}

impl LampShadows {
    /// Tells each chosen one of `lights`, in `data`, where its maps are.
    pub fn choose<'a>(
        &mut self,
        frame: &Frame,
        view: &View,
        lights: impl Iterator<Item = &'a PlacedLight>,
        data: &mut [LightData],
    ) {
        let config = &frame.settings.lamp_shadows;
        let most = if config.enabled { config.lamps as usize } else { 0 };
        let casters = frame.lights.iter().filter_map(caster);
        self.capacity =
            casters.clone().take(most).count() + 5 * casters.filter(|(_, cone)| cone.is_none()).take(most).count();
        self.maps.clear();
        self.candidates.clear();
        self.candidates.extend(lights.enumerate().filter_map(|(index, light)| {
            let ((position, _), reach) = (caster(light)?, reach(light.source));
            let brightness = light.color.max_element() / position.distance_squared(view.camera.eye).max(1.0);
            let is_seen = frame.has(Effect::Shadows) && reach.is_none_or(|ball| view.frustum.touches(&ball.bounds()));
            is_seen.then_some((brightness, index, *light))
        }));
        self.candidates.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let inner_share = (1.0 - 2.0 * MARGIN / config.lamp_resolution as f32).max(0.5);
        for &(_, index, light) in self.candidates.iter().take(most) {
            let (Some((position, cone)), reach) = (caster(&light), reach(light.source)) else { continue };
            let zoom = inner_share / cone.map_or(1.0, |cone| cone.outer.max(0.1).to_radians().tan());
            let near = reach.map_or(NEAR, |ball| NEAR.min(ball.radius / 100.0));
            let single = cone.map(|cone| (cone.axis, cone.axis.any_orthonormal_vector()));
            let across = single.map_or(Vec3::ZERO, |(_, across)| across).into();
            let shadow = self.maps.len() as i32;
            data[index] = LightData { across, shadow, shadow_zoom: zoom, shadow_near: near, ..data[index] };
            // As `lamp_visibility` in shadows.wgsl turns them.
            let cube = || {
                (0..3).flat_map(|axis| [1.0, -1.0].map(|sign| (Vec3::AXES[axis] * sign, Vec3::AXES[(axis + 1) % 3])))
            };
            for (axis, across) in single.map_or_else(|| cube().collect(), |face| vec![face]) {
                let row = |way: Vec3, less: f32| way.extend(-way.dot(position) - less);
                let rows = Mat4::from_cols(
                    row(across * zoom, 0.0),
                    row(across.cross(axis) * zoom, 0.0),
                    row(axis, near),
                    row(axis, 0.0),
                );
                self.maps.push(LampMap { matrix: rows.transpose(), owner: light.owner, reach });
            }
        }
    }
}
