//! Bakes every model's clips, and finds the one that each state plays.

use super::{Asset, Context, Plan};
use crate::files::canonical;
use crate::import::Choices;
use crate::model::{Clip, Model};
use crate::{clips, import, short_hash};
use bloss_bundle::assets;
use bloss_bundle::clip::Property;
use bloss_bundle::components::{State, StateMachine};
use bloss_bundle::schema::AssetPath;
use bloss_scene::{Code, Diagnostic, Entity, Help, Problem, Record, Span, closest, list};
use glam::Affine3A;
use std::collections::HashMap;
use std::path::PathBuf;

/// A clip that a `state` or a `state_machine` asks for.
struct Wish<'a> {
    record: &'a Record,
    /// `None` is the first.
    name: Option<String>,
    /// Where the name is written.
    span: Span,
    /// The name is only a state's, so a file of one clip can give that whatever it is called.
    is_guess: bool,
    file: Option<AssetPath>,
}

fn wishes(entity: &Entity) -> Vec<Wish<'_>> {
    let machines = entity.all::<StateMachine>().filter(|_| entity.starts_with_clip());
    let initial = machines.map(|(record, StateMachine { initial, file, .. })| Wish {
        record,
        name: initial,
        span: record.span_of("initial"),
        is_guess: false,
        file,
    });
    let states = entity.all().map(|(record, State { name, clip, file, .. })| Wish {
        record,
        span: record.origin("clip").unwrap_or(record.span_of("name")),
        is_guess: clip.is_none(),
        name: clip.or(Some(name)),
        file,
    });
    initial.chain(states).collect()
}

impl Wish<'_> {
    fn find(&self, clips: &[Clip], source: &str, entity: &Entity) -> Result<usize, Problem> {
        let takes_only_clip = self.is_guess && self.file.is_some() && clips.len() == 1;
        let is_wanted = |clip: &Clip| takes_only_clip || self.name.as_ref().is_none_or(|name| *name == clip.name);
        clips.iter().position(is_wanted).ok_or_else(|| {
            let Some(name) = self.name.as_ref().filter(|_| !clips.is_empty()) else {
                let help = "export it with its animation, or borrow a clip with `file = other.glb`";
                return Problem::new(Code::BadReference, format!("`{source}` has no clips"), help);
            };
            let states: Vec<String> =
                entity.all::<State>().map(|(_, state)| state.name).filter(|state| state != name).collect();
            let states = states.iter().map(String::as_str).filter(|_| self.record.origin("initial").is_some());
            let names = || clips.iter().map(|clip| clip.name.as_str());
            let all = format!("its clips are {}", list(names(), "and"));
            let help = match closest(name, names().chain(states)) {
                Some(meant) => Help::correcting(name, meant, format!("did you mean `{meant}`? {all}")),
                None => all.into(),
            };
            Problem::new(Code::BadReference, format!("`{source}` has no clip `{name}`"), help)
        })
    }
}

#[derive(Default)]
struct Lenders {
    /// By canonical path. `None` after an error.
    models: HashMap<PathBuf, Option<Model>>,
    /// The index that a clip has in a model that borrowed it.
    lent: HashMap<(usize, PathBuf, usize), u32>,
}

impl Plan {
    pub(super) fn add_clips(&mut self, context: &Context, models: &[Option<Model>], diagnostics: &mut Vec<Diagnostic>) {
        for (index, model) in models.iter().enumerate().filter_map(|(index, model)| Some((index, model.as_ref()?))) {
            let transforms = model.node_transforms();
            model.clips.iter().for_each(|clip| _ = self.add_clip(index, model, &transforms, clip, None));
        }
        let mut lenders = Lenders::default();
        for (stage_index, stage) in context.stages.iter().enumerate() {
            for drawable in self.stages[stage_index].drawables.clone() {
                let (entity, index) = (&stage.entities[drawable.entity as usize], drawable.model as usize);
                let Some(model) = &models[index] else { continue };
                for wish in wishes(entity) {
                    let found = match &wish.file {
                        None => {
                            wish.find(&model.clips, &self.models[index].source, entity).map(|clip| Some(clip as u32))
                        }
                        Some(_) => self.borrow_clip(&wish, (index, model), entity, &mut lenders, context, diagnostics),
                    };
                    let clip = found.map_err(|problem| diagnostics.push(problem.at(wish.span))).ok().flatten();
                    self.stages[stage_index].assets.extend(clip.map(|clip| (wish.record.span, Asset::Other(clip))));
                }
            }
        }
    }

    /// `None` if the file's own error has been reported.
    fn borrow_clip(
        &mut self,
        wish: &Wish,
        (index, model): (usize, &Model),
        entity: &Entity,
        lenders: &mut Lenders,
        context: &Context,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Option<u32>, Problem> {
        let (Some(AssetPath(source)), Some(file)) = (&wish.file, wish.record.file("file")) else { return Ok(None) };
        let span = wish.record.span_of("file");
        let lender = lenders.models.entry(canonical(file)).or_insert_with(|| {
            // Its meshes and textures are not used, so neither are the warnings about them.
            let imported = import::model(
                file,
                &Choices::default(),
                &context.projects.of(span).root,
                context.files,
                &mut Vec::new(),
            );
            let imported = imported.map_err(|problem| diagnostics.push(problem.within(source).at(span))).ok()?;
            Some(Model { meshes: Vec::new(), images: Vec::new(), ..imported })
        });
        let Some(lender) = lender else { return Ok(None) };
        let key = (index, canonical(file), wish.find(&lender.clips, source, entity)?);
        if let Some(&known) = lenders.lent.get(&key) {
            return Ok(Some(known));
        }
        let (clip, warning) =
            clips::borrow(&lender.clips[key.2], lender, model).map_err(|error| error.within(source))?;
        diagnostics.extend(warning.map(|warning| warning.within(source).at(span)));
        let added = self.add_clip(index, model, &model.node_transforms(), &clip, Some(source.clone()));
        if let Some(outline) = self.outlines.get_mut(index) {
            let keys = clip.channels.iter().map(|channel| bytemuck::cast_slice::<_, u8>(channel.values()));
            outline.clips.push((clip.channels.len(), short_hash(keys).unwrap_or_default()));
        }
        Ok(Some(*lenders.lent.entry(key).or_insert(added)))
    }

    /// Returns the clip's index in the baked model.
    fn add_clip(
        &mut self,
        index: usize,
        model: &Model,
        transforms: &[Affine3A],
        clip: &Clip,
        source: Option<String>,
    ) -> u32 {
        let baked = &mut self.models[index];
        for channel in clip.channels.iter().filter(|channel| channel.property != Property::Weights) {
            let (scale, rotation, translation) = model.nodes[channel.node as usize].transform.parts();
            baked.nodes[channel.node as usize].split_transform =
                Some((scale.into(), rotation.into(), translation.into()));
        }
        let keys = clips::bake(clip, model, transforms, baked.bounds.half_extents().max_element() * 2.0);
        let section = (!keys.is_empty()).then(|| {
            self.clip_sections.push(keys);
            self.clip_sections.len() as u32 - 1
        });
        baked.clips.push(assets::Clip { name: clip.name.clone(), seconds: clip.seconds, section, source });
        baked.clips.len() as u32 - 1
    }
}
