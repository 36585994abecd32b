//! What stages make of the lights and cameras in their models.

use super::Plan;
use crate::import::choose_or_count;
use crate::model::Model;
use bloss_bundle::assets::{self, Light, LightKind};
use bloss_bundle::components;
use bloss_bundle::configs::Render;
use bloss_scene::{Code, Diagnostic, Problem, Record, Stage};
use glam::{Affine3A, Vec3};

/// In lux at an exposure of 1: what shows white as white, and what leaves nothing else.
const WHITE: f32 = std::f32::consts::PI;
const BLINDING: f32 = 100.0;
/// In metres. A lamp inside a model is judged from this far, or from the model's radius if that is less.
const ACROSS_A_ROOM: f32 = 3.0;

impl Plan {
    pub(super) fn add_attachments(
        &mut self,
        stages: &[Stage],
        imported: &[Option<Model>],
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        let strongest: Vec<Option<(usize, f32)>> = self.models.iter().map(strongest_light).collect();
        for (stage, planned) in stages.iter().zip(&mut self.stages) {
            for drawable in planned.drawables.iter_mut().filter(|drawable| imported[drawable.model as usize].is_some())
            {
                let Some((record, given)) = stage.entities[drawable.entity as usize].all::<components::Model>().next()
                else {
                    continue;
                };
                let model = &self.models[drawable.model as usize];
                let strongest = strongest[drawable.model as usize].filter(|_| !drawable.is_raw);
                drawable.light_scale = light_scale(record, given.light_scale, model, strongest, stage, diagnostics);
                match given.camera.map(|name| camera_node(model, &name)) {
                    Some(Ok(node)) => _ = planned.model_camera.get_or_insert((*drawable, node)),
                    Some(Err(problem)) => diagnostics.push(problem.within(&model.source).at(record.span_of("camera"))),
                    None => {}
                }
            }
        }
    }
}

/// The node of the light that gives the model most, and roughly how many lux.
fn strongest_light(model: &assets::Model) -> Option<(usize, f32)> {
    let (min, max) = (model.bounds.min(), model.bounds.max());
    let nearest = Some(model.bounds.half_extents().length())
        .filter(|&radius| radius > 0.0)
        .map_or(ACROSS_A_ROOM, |radius| radius.min(ACROSS_A_ROOM));
    let lux = |place: Affine3A, Light { kind, color, .. }: Light| {
        let position = Vec3::from(place.translation);
        let distance =
            if kind == LightKind::Directional { 1.0 } else { position.distance(position.clamp(min, max)).max(nearest) };
        Vec3::from(color).max_element() / (distance * distance).max(1e-12)
    };
    model.lights().map(|(node, place, light)| (node, lux(place, light))).max_by(|a, b| a.1.total_cmp(&b.1))
}

fn light_scale(
    record: &Record,
    given: Option<f32>,
    model: &assets::Model,
    strongest: Option<(usize, f32)>,
    stage: &Stage,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<f32> {
    let Some((node, lux)) = strongest else {
        let idle = ["light_scale", "light_shadows"].into_iter().filter_map(|field| {
            Some(Diagnostic::new(Code::NoEffect, record.origin(field)?, format!("`{field}` has no effect")))
        });
        diagnostics
            .extend(idle.map(|idle| idle.help("the model has no lights, or `static_nodes: false` leaves them out")));
        return None;
    };
    let exposure = stage.config::<Render>().exposure;
    let fitting = WHITE / (lux * exposure);
    if stage.is_bare_model {
        return Some(fitting.min(1.0));
    }
    if given.is_none() && lux * exposure > BLINDING {
        let message =
            format!("its light `{}` gives about {lux:.0} lux, which turns the picture white", model.nodes[node].name);
        let help = format!("dim its lights with `light_scale = {fitting:.0e}`, or lower `<render> {{ exposure: …; }}`");
        diagnostics
            .push(Problem::new(Code::Suspicious, message, help).within(&model.source).at(record.span_of("path")));
    }
    Some(given.unwrap_or(1.0)).filter(|&scale| scale > 0.0)
}

/// By its node's name, or by its number among the model's cameras.
fn camera_node(model: &assets::Model, wanted: &str) -> Result<usize, Problem> {
    let cameras: Vec<usize> = (0..model.nodes.len()).filter(|&node| model.nodes[node].camera.is_some()).collect();
    let names = cameras.iter().enumerate().map(|(number, &node)| match model.nodes[node].name.as_str() {
        "" => number.to_string(),
        name => name.to_owned(),
    });
    Ok(cameras[choose_or_count("camera", wanted, &names.collect::<Vec<_>>())?])
}
