//! A frame's lights, as the shaders take them.

pub mod cascades;
pub mod clusters;
mod lamp_shadows;

use crate::frame::Frame;
use crate::view::View;
use bloss_bundle::light::{Cone, PlacedLight, Source};
use bloss_bundle::switches::Effect;
use bytemuck::{Pod, Zeroable};
use clusters::Ball;
use glam::{Vec3, Vec4};
pub use lamp_shadows::LampShadows;

/// The bits of `LIGHTING` in features.wgsl.
pub mod lighting {
    pub const BAKED_ENVIRONMENT: u32 = 1;
    pub const SUN_SHADOWS: u32 = 2;
    pub const LAMP_SHADOWS: u32 = 4;
    pub const CLUSTERS: u32 = 8;
    pub const AMBIENT_OCCLUSION: u32 = 16;
    pub const CONES: u32 = 32;
    pub const OWN_SOFTNESS: u32 = 64;
    pub const ILLUMINATION: u32 = 128;
    /// Those that come and go with the lamps of a game.
    pub const OF_LAMPS: u32 = LAMP_SHADOWS | CLUSTERS | CONES;
}

const NO_SHADOW: i32 = -1;
const SUN_SHADOW: i32 = -2;

/// `Light` in lights.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LightData {
    place: [f32; 4],
    color: [f32; 3],
    inverse_range_squared: f32,
    cone: [f32; 4],
    across: [f32; 3],
    shadow: i32,
    ambient: [f32; 3],
    shadow_zoom: f32,
    specular: [f32; 3],
    shadow_near: f32,
    attenuation: [f32; 4],
}

impl From<&PlacedLight> for LightData {
    fn from(light: &PlacedLight) -> Self {
        let (place, range, cone) = match light.source {
            Source::Directional(direction) => ((-direction).extend(0.0), None, None),
            Source::Lamp { position, range, cone } => (position.extend(1.0), range, cone),
        };
        Self {
            place: place.into(),
            color: light.color.into(),
            inverse_range_squared: range.map_or(0.0, |range| range.max(1e-6).powi(-2)),
            cone: cone.map_or(Vec4::W, Cone::edge).into(),
            shadow: if light.casts_shadows && place.w == 0.0 { SUN_SHADOW } else { NO_SHADOW },
            ambient: light.ambient.into(),
            specular: light.specular.into(),
            attenuation: light.attenuation.extend(0.0).into(),
            ..Zeroable::zeroed()
        }
    }
}

#[derive(Default)]
pub struct Lights {
    /// What pipelines are built for. No switch changes it.
    pub lighting: u32,
    /// Those that are switched on, each with all that it reaches if it has a range.
    pub data: Vec<LightData>,
    pub reaches: Vec<Option<Ball>>,
    pub shadows: LampShadows,
}

impl Lights {
    pub fn refill(&mut self, frame: &Frame, view: &View) {
        let is_on = |light: &&PlacedLight| {
            frame.has(match light.source {
                Source::Directional(_) => Effect::DirLights,
                Source::Lamp { cone: None, .. } => Effect::PointLights,
                Source::Lamp { .. } => Effect::SpotLights,
            })
        };
        let (lights, Self { data, reaches, shadows, .. }) = (frame.lights.iter().filter(is_on), &mut *self);
        data.clear();
        data.extend(lights.clone().map(LightData::from));
        reaches.clear();
        reaches.extend(lights.clone().map(|light| reach(light.source)));
        shadows.choose(frame, view, lights, data);
        let any = |is_so: fn(&Source) -> bool| frame.lights.iter().any(|light| is_so(&light.source));
        let bits = [
            (lighting::BAKED_ENVIRONMENT, frame.settings.baked_environment.is_some()),
            (lighting::ILLUMINATION, frame.settings.is_illuminated),
            (lighting::SUN_SHADOWS, frame.shadow_light().is_some()),
            (lighting::LAMP_SHADOWS, shadows.capacity > 0),
            (lighting::CLUSTERS, any(|source| matches!(source, Source::Lamp { range: Some(_), .. }))),
            (lighting::AMBIENT_OCCLUSION, frame.settings.occlusion.is_on()),
            (lighting::OWN_SOFTNESS, frame.settings.lamp_shadows.softness != 1.0),
            (lighting::CONES, any(|source| matches!(source, Source::Lamp { cone: Some(_), .. }))),
        ];
        self.lighting = bloss_bundle::surface::bits_of(bits);
    }
}

fn reach(source: Source) -> Option<Ball> {
    let Source::Lamp { position, range: Some(range), cone } = source else { return None };
    let Some(Cone { axis, outer, .. }) = cone.filter(|cone| cone.outer < 90.0) else {
        return Some(Ball { center: position, radius: range });
    };
    // The smallest ball around a cone passes through its rim, and through its tip if it is narrow.
    let (sin, cos) = outer.to_radians().sin_cos();
    let [along, radius] = if sin > cos { [cos, sin] } else { [0.5 / cos; 2] };
    Some(Ball { center: position + axis * along * range, radius: radius * range })
}

impl Ball {
    fn bounds(self) -> bloss_bundle::Bounds {
        bloss_bundle::Bounds::centered(self.center, Vec3::splat(self.radius))
    }
}

#[test]
fn the_struct_matches_the_shader() {
    crate::bindings::assert_size_matches::<LightData>(bloss_shaders::DEFERRED, "Light");
}
