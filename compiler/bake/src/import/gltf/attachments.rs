//! The lights and cameras of nodes.

use super::document::{extension, typed};
use super::{Importer, damaged, get};
use bloss_bundle::assets::{Lens, Light, LightKind};
use bloss_scene::Problem;
use gltf::json::{Camera, Index, Value};
use serde::Deserialize;
use std::f32::consts::FRAC_PI_4;

const LIGHTS: &str = "KHR_lights_punctual";
/// As for any number in a scene.
const LARGEST: f32 = 1e9;

#[derive(Deserialize)]
struct LightOfNode {
    light: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Directional,
    Point,
    Spot,
}

#[derive(Deserialize)]
struct Punctual {
    #[serde(rename = "type")]
    kind: Kind,
    color: Option<[f32; 3]>,
    intensity: Option<f32>,
    range: Option<f32>,
    #[serde(default)]
    spot: Cone,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cone {
    inner_cone_angle: Option<f32>,
    outer_cone_angle: Option<f32>,
}

impl Importer<'_> {
    pub(super) fn light(&self, node: &Value) -> Result<Option<Light>, Problem> {
        let Some(LightOfNode { light: index }) = extension(node, LIGHTS)? else { return Ok(None) };
        let found = self.tree["extensions"][LIGHTS]["lights"].get(index);
        let found = found.ok_or_else(|| damaged(format!("it refers to light {index}, which does not exist")))?;
        let Punctual { kind, color, intensity, range, spot } = typed(found, &format!("lights[{index}]"))?;
        let outer = spot.outer_cone_angle.unwrap_or(FRAC_PI_4).to_degrees().clamp(0.0, 180.0);
        let kind = match kind {
            Kind::Directional => LightKind::Directional,
            Kind::Point => LightKind::Point,
            Kind::Spot => {
                LightKind::Spot { inner: spot.inner_cone_angle.unwrap_or(0.0).to_degrees().clamp(0.0, outer), outer }
            }
        };
        let color =
            color.unwrap_or([1.0; 3]).map(|part| part.clamp(0.0, 1.0) * intensity.unwrap_or(1.0).clamp(0.0, LARGEST));
        let range = range
            .filter(|&range| range > 0.0 && kind != LightKind::Directional)
            .map(|range| range.clamp(1e-6, LARGEST));
        Ok(Some(Light { kind, color, range }))
    }

    pub(super) fn lens(&self, index: Index<Camera>) -> Result<Lens, Problem> {
        let camera = get(&self.root.cameras, index, "camera")?;
        let length = |number: f32| number.clamp(-LARGEST, LARGEST);
        match (&camera.perspective, &camera.orthographic) {
            (Some(lens), _) => Ok(Lens::Perspective {
                fov: lens.yfov.to_degrees().clamp(0.1, 179.0),
                near: length(lens.znear).max(1e-6),
                far: lens.zfar.map(length).filter(|&far| far > length(lens.znear).max(1e-6)),
            }),
            (None, Some(lens)) => Ok(Lens::Orthographic {
                half_size: [lens.xmag, lens.ymag].map(length),
                near: length(lens.znear),
                far: length(lens.zfar),
            }),
            (None, None) => Err(damaged(format!("camera {index} has no projection"))),
        }
    }
}
