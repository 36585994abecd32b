//! The textures of a model's materials.

use super::requests::Request;
use super::{Context, Plan};
use crate::files::folder_of;
use crate::generated::GeneratedStep;
use crate::model::{Model, Origin};
use crate::project::ImageFile;
use crate::texture::{TextureStep, Usage};
use bloss_bundle::assets::{Material, Slot};
use bloss_bundle::material::MOST_MAPS;
use bloss_scene::{Code, Diagnostic, Problem, list};
use std::collections::{BTreeSet, HashMap};

impl Plan {
    /// Returns the materials, with each map's texture as an index into the jobs. `queued` spares
    /// making a key again for each of the many materials that may share an image.
    pub(super) fn add_textures(
        &mut self,
        model: &Model,
        request: &Request,
        context: &Context,
        queued: &mut HashMap<String, u32>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Material> {
        let mut materials = model.materials.clone();
        for (baked, material) in materials.iter_mut().zip(&model.materials) {
            for map in &mut baked.maps {
                if let Some(heights) = model.terrain.clone().filter(|_| map.slot == Slot::Slopes) {
                    let name = format!("{}#slopes", request.name);
                    map.texture = self.jobs.generated.add(GeneratedStep::Slopes(heights), &name, request.span) as u32;
                    continue;
                }
                let image = &model.images[map.texture as usize];
                let name = shown_name(&image.origins[0], &request.name);
                let span = image.origins.iter().find_map(|origin| match origin {
                    Origin::Scene { span, .. } => Some(*span),
                    Origin::Model(_) => None,
                });
                let (span, files) =
                    (span.unwrap_or(request.span), image.origins.iter().map(|origin| image_file(origin, request)));
                let (settings, states_convention) = context.projects.of(span).texture_settings(
                    &files.collect::<Vec<_>>(),
                    Some(map.slot),
                    context.quality,
                );
                let usage = Usage::of(map.slot, material);
                if usage == Usage::Normal
                    && !states_convention
                    && is_named_for_directx(short_name(image.origins[0].name()))
                {
                    let help = format!(
                        "add `(files: \"{}\", normal_maps: directx)` to the rules in bloss.ron, or `opengl` if it is not",
                        name.rsplit('/').next().unwrap_or_default()
                    );
                    let problem = Problem::new(
                        Code::Suspicious,
                        "its name says DirectX, but its green is taken to point up",
                        help,
                    );
                    diagnostics.push(problem.within(&name).at(span));
                }
                let step = TextureStep { pixels: image.pixels.clone(), usage, settings };
                let same = queued.entry(format!("{} {usage:?} {settings:?}", image.pixels.identity()));
                map.texture = *same.or_insert_with(|| self.jobs.textures.add(step, &name, span) as u32);
            }
        }
        diagnostics.extend(
            missing_uvs(model)
                .filter(|_| model.terrain.is_none())
                .chain(undrawn_maps(model))
                .map(|problem| request.diagnose(problem)),
        );
        materials
    }
}

/// As the scene would write it.
fn shown_name(origin: &Origin, model: &str) -> String {
    match (origin, model.rsplit_once('/')) {
        (Origin::Model(name), _) if name.starts_with('#') => format!("{model}{name}"),
        (Origin::Model(name), Some((folder, _))) => format!("{folder}/{name}"),
        _ => origin.name().to_owned(),
    }
}

fn short_name(name: &str) -> &str {
    name.strip_prefix('#').unwrap_or_else(|| name.rsplit('/').next().unwrap_or_default())
}

fn image_file<'a>(origin: &'a Origin, request: &Request<'a>) -> ImageFile<'a> {
    match origin {
        Origin::Scene { file, .. } => ImageFile::at(file),
        Origin::Model(name) => ImageFile {
            path: request.file.filter(|_| !name.starts_with('#')).map(|model| folder_of(model).join(name)),
            model: request.file.map(|model| (model, short_name(name))),
        },
    }
}

/// As Poly Haven, ambientCG and Substance name them.
fn is_named_for_directx(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("directx")
        || name.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == "dx" || word == "normaldx")
}

fn missing_uvs(model: &Model) -> impl Iterator<Item = Problem> {
    let primitives =
        model.meshes.iter().flat_map(|mesh| &mesh.primitives).filter(|each| each.geometry.topology.is_triangles());
    let lacking = primitives.filter(|each| {
        model.materials[each.material].maps.iter().any(|map| each.geometry.uvs[map.uv_set as usize].is_empty())
    });
    BTreeSet::from_iter(lacking.map(|each| &model.materials[each.material].name)).into_iter().map(|name| {
        let material = if name.is_empty() { "its material".to_owned() } else { format!("material `{name}`") };
        let message = format!("a mesh lacks the UVs that the maps of {material} need, so each shows one texel there");
        Problem::new(Code::AssetChanged, message, "unwrap it, and export it with its UVs")
    })
}

fn undrawn_maps(model: &Model) -> impl Iterator<Item = Problem> {
    const MOST: usize = MOST_MAPS - Slot::BASIC.len();
    model.materials.iter().filter(|material| material.layer_maps().count() > MOST).map(|material| {
        let left_out = list(material.layer_maps().skip(MOST).map(|map| map.slot.field()), "and");
        let message = format!(
            "material `{}` has more maps than every GPU can bind, so it is drawn without {left_out}",
            material.name
        );
        Problem::new(
            Code::AssetChanged,
            message,
            format!("keep {MOST} of the maps for specular, clearcoat, glass and sheen"),
        )
    })
}
