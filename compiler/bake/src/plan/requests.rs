//! What an entity asks to draw, and the importing of it.

use super::{Context, terrains};
use crate::files::canonical;
use crate::import::{self, Choices, shapes::UnitShape};
use crate::model::Model;
use crate::project::ModelSettings;
use bloss_bundle::Bounds;
use bloss_bundle::components::{self, Shape, Terrain};
use bloss_bundle::configs::Import;
use bloss_bundle::schema::Declared;
use bloss_scene::{Code, Diagnostic, Entity, Problem, Record, Span};
use std::path::{Path, PathBuf};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ModelSource {
    /// Its project's root is part of it, since rules differ by project.
    File {
        path: PathBuf,
        root: PathBuf,
        choices: Choices,
        flip_uvs: bool,
        material_factors: bool,
    },
    Shape(UnitShape),
    Terrain((String, Vec<PathBuf>)),
}

/// A model, with the first place that asks for it.
pub struct Request<'a> {
    pub source: ModelSource,
    pub name: String,
    pub span: Span,
    entity: &'a Entity,
    record: &'a Record,
    /// As found from the scene, which reads better in messages than the canonical path.
    pub file: Option<&'a Path>,
}

/// A model, with the facts that describe its source.
pub struct Imported {
    pub model: Model,
    pub settings: ModelSettings,
    pub triangles: u64,
    pub bounds: Bounds,
}

impl<'a> Request<'a> {
    /// What an entity draws, and the scale that sizes it.
    pub fn of(entity: &'a Entity, settings: &Import, context: &Context) -> Option<(Self, [f32; 3])> {
        if let Some(record) = entity.record::<components::Model>() {
            let (components::Model { path, flip_uvs, scene, variant, .. }, file) =
                (record.read(), record.file("path")?);
            let source = ModelSource::File {
                path: canonical(file),
                root: context.projects.of(record.span).root.clone(),
                choices: Choices { scene, variant },
                flip_uvs,
                material_factors: settings.material_factors,
            };
            return Some((
                Self { source, name: path.0, span: record.span_of("path"), entity, record, file: Some(file) },
                [1.0; 3],
            ));
        }
        if let Some((record, Terrain { heights, .. })) = entity.all().next() {
            let (source, name) = (
                ModelSource::Terrain(terrains::key(entity, record)),
                heights.map_or(Terrain::NAME.to_owned(), |path| path.0),
            );
            return Some((
                Self { source, name, span: record.span_of("heights"), entity, record, file: None },
                [1.0; 3],
            ));
        }
        let record = entity.record::<Shape>().filter(|record| !record.has_errors)?;
        let shape: Shape = record.read();
        let (unit, scale) = UnitShape::of(&shape);
        Some((
            Self {
                source: ModelSource::Shape(unit),
                name: shape.kind.word().to_owned(),
                span: record.span,
                entity,
                record,
                file: None,
            },
            scale,
        ))
    }

    /// The model, unless it failed, and the errors and warnings on the way.
    pub fn import(
        &self,
        Context { files, projects, quality, scratch, .. }: &Context,
    ) -> (Option<Imported>, Vec<Diagnostic>) {
        let _span = tracing::info_span!("import", asset = %self.name).entered();
        let (mut problems, settings) = (Vec::new(), projects.of(self.span).model_settings(self.file, *quality));
        let model = match &self.source {
            ModelSource::Shape(shape) => Ok(shape.model()),
            ModelSource::Terrain(_) => terrains::import(self.entity, self.record, files, &mut problems),
            ModelSource::File { path, root, choices, .. } => {
                import::model(self.file.unwrap_or(path), choices, root, files, &mut problems)
            }
        };
        let imported = model.and_then(|mut model| {
            model.images.iter_mut().for_each(|image| image.pixels.set_aside(scratch));
            let triangles = model.triangle_count();
            if matches!(self.source, ModelSource::File { flip_uvs: true, .. }) {
                model.flip_uvs();
            }
            if matches!(self.source, ModelSource::File { material_factors: false, .. }) {
                model.drop_material_factors();
            }
            if let Some((rotation, scale)) = settings.correction {
                model.place_under_root(rotation, scale);
            }
            Ok(Imported { bounds: import::checked_bounds(&model, &mut problems)?, model, settings, triangles })
        });
        let imported = imported.map_err(|error| problems.push(error)).ok();
        (imported, problems.into_iter().map(|problem| self.diagnose(problem)).collect())
    }

    /// A choice that the file does not offer is the fault of that argument.
    pub fn diagnose(&self, problem: Problem) -> Diagnostic {
        let mut choices = ["scene", "variant"].into_iter().filter(|_| problem.code == Code::BadReference);
        let span = choices
            .find(|what| problem.message.starts_with(&format!("it has no {what}")))
            .and_then(|field| self.record.origin(field));
        problem.within(&self.name).at(span.unwrap_or(self.span))
    }
}
