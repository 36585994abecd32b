//! The sounds, fonts and particle images that stages use.

use super::{Asset, Context, Plan};
use crate::blob::Blob;
use crate::files::canonical;
use crate::font::{self, FontStep};
use crate::import::image::Pixels;
use crate::project::ImageFile;
use crate::sound::SoundStep;
use crate::texture::{TextureStep, Usage};
use bloss_bundle::assets::Slot;
use bloss_bundle::components::{ParticleSystem, Sound, Text};
use bloss_bundle::schema::Declared;
use bloss_scene::{Diagnostic, Record, Span, Stage};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// Every component of one kind, with the index of its stage.
pub(super) fn uses<T: Declared>(stages: &[Stage]) -> impl Iterator<Item = (usize, &Record, T)> {
    stages.iter().enumerate().flat_map(|(index, stage)| {
        stage.entities.iter().flat_map(|entity| entity.all()).map(move |(record, each)| (index, record, each))
    })
}

impl Plan {
    pub(super) fn add_media(&mut self, context: &Context, diagnostics: &mut Vec<Diagnostic>) {
        let sounds = uses(context.stages).map(|(stage, record, Sound { path, .. })| (stage, record, path.0));
        self.add_files(sounds, "path", context, diagnostics, |plan, bytes, name, (_, span)| {
            Asset::Other(plan.jobs.sounds.add(SoundStep { file: bytes }, name, span) as u32)
        });
        let images = uses::<ParticleSystem>(context.stages).filter(|(_, _, emitter)| emitter.is_2d);
        let images = images.filter_map(|(stage, record, emitter)| Some((stage, record, emitter.texture?.0)));
        self.add_files(images, "texture", context, diagnostics, |plan, bytes, name, (file, span)| {
            let (settings, _) =
                context.projects.of(span).texture_settings(&[ImageFile::at(file)], Some(Slot::Color), context.quality);
            let step = TextureStep { pixels: Pixels::of(bytes), usage: Usage::Blended, settings };
            Asset::Texture(plan.jobs.textures.add(step, name, span) as u32)
        });
        self.add_fonts(context, diagnostics);
    }

    /// Reads and queues each distinct file that `field` names once.
    fn add_files<'a>(
        &mut self,
        uses: impl Iterator<Item = (usize, &'a Record, String)>,
        field: &str,
        context: &Context,
        diagnostics: &mut Vec<Diagnostic>,
        queue: impl Fn(&mut Self, Blob, &str, (&Path, Span)) -> Asset,
    ) {
        let mut known = HashMap::new();
        for (stage, record, name) in uses {
            let (Some(file), span) = (record.file(field), record.span_of(field)) else { continue };
            let asset = *known.entry(canonical(file)).or_insert_with(|| {
                let bytes = context.files.blob(file).map_err(|problem| diagnostics.push(problem.at(span))).ok()?;
                Some(queue(self, bytes, &name, (file, span)))
            });
            self.stages[stage].assets.extend(asset.map(|asset| (record.span, asset)));
        }
    }

    /// A font's atlas holds what all stages need of it.
    fn add_fonts(&mut self, context: &Context, diagnostics: &mut Vec<Diagnostic>) {
        let (mut by_font, mut order) = (BTreeMap::<usize, Vec<_>>::new(), HashMap::<Option<PathBuf>, usize>::new());
        for (stage, record, text) in uses::<Text>(context.stages) {
            let next = order.len();
            let font = *order.entry(record.file("font").map(canonical)).or_insert(next);
            by_font.entry(font).or_default().push((stage, record, text));
        }
        for texts in by_font.into_values() {
            let (_, first, Text { font: path, .. }) = &texts[0];
            let (name, span) = (path.as_ref().map_or(font::BUILT_IN_NAME, |path| &path.0), first.span_of("font"));
            let file = first.file("font").map_or_else(|| Ok(font::built_in()), |file| context.files.read(file));
            let step = file.and_then(|file| FontStep::new(file).map_err(|problem| problem.within(name)));
            let Ok(mut step) = step.map_err(|problem| diagnostics.push(problem.at(span))) else { continue };
            for (_, record, text) in &texts {
                let warnings = step.include(&text.unescaped()).into_iter();
                diagnostics.extend(warnings.map(|warning| warning.within(name).at(record.span_of("text"))));
            }
            step.include(&self.script_characters.iter().filter(|letter| !letter.is_ascii()).collect::<String>());
            let asset = Asset::Other(self.jobs.fonts.add(step, name, span) as u32);
            texts.iter().for_each(|(stage, record, _)| _ = self.stages[*stage].assets.insert(record.span, asset));
        }
    }
}
