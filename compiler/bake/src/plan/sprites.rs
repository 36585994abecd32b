//! The sprite sheets that stages use.

use super::media::uses;
use super::{Asset, Context, Plan};
use crate::atlas::{self, GUTTER, Sheet};
use crate::files::canonical;
use crate::generated::GeneratedStep;
use bloss_bundle::components::Sprite;
use bloss_bundle::sheet::SpriteSheet;
use bloss_scene::Diagnostic;
use glam::UVec2;
use rayon::prelude::*;
use std::collections::HashMap;

impl Plan {
    pub(super) fn add_sprites(&mut self, context: &Context, diagnostics: &mut Vec<Diagnostic>) {
        let (mut wanted, mut known, mut paths) = (Vec::new(), HashMap::new(), HashMap::new());
        for (stage, record, Sprite { path, columns, rows, .. }) in uses(context.stages) {
            let Some(file) = record.file("path") else { continue };
            let same = paths.entry(file).or_insert_with(|| canonical(file)).clone();
            let index = *known.entry((same, columns, rows)).or_insert_with(|| {
                wanted.push((file, UVec2::new(columns, rows), path.0, record.span_of("path")));
                wanted.len() as u32 - 1
            });
            self.stages[stage].assets.insert(record.span, Asset::Other(index));
        }
        let read = wanted.par_iter().map(|(file, frames, name, span)| {
            let sheet = context
                .files
                .blob(file)
                .and_then(|bytes| Sheet::new(bytes, *frames).map_err(|problem| problem.within(name)));
            sheet.map_err(|problem| Box::new(problem.at(*span)))
        });
        let read: Vec<_> = read.collect();
        let sheets: Vec<Sheet> =
            read.into_iter().filter_map(|sheet| sheet.map_err(|error| diagnostics.push(*error)).ok()).collect();
        if sheets.len() < wanted.len() {
            return;
        }
        let mut placed = Vec::new();
        for (number, page) in (1..).zip(atlas::pack(sheets)) {
            let (first, span) = (placed.len(), wanted[page.sheets[0].0].3);
            placed.extend(page.sheets.iter().map(|&(index, corner, ref sheet)| {
                let (_, frames, source, _) = &wanted[index];
                let [origin, frame_size, pitch] = [corner + GUTTER, sheet.frame_size(), sheet.pitch()].map(Into::into);
                (
                    index,
                    SpriteSheet { source: source.clone(), texture: 0, columns: frames.x, origin, frame_size, pitch },
                )
            }));
            let job = self.jobs.generated.add(GeneratedStep::Sprites(page), &format!("sprites#{number}"), span);
            placed[first..].iter_mut().for_each(|(_, sheet)| sheet.texture = job as u32);
        }
        placed.sort_by_key(|(index, _)| *index);
        self.sprite_sheets = placed.into_iter().map(|(_, sheet)| sheet).collect();
    }
}
