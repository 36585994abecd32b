//! Joins the text to what the viewport shows. An edit goes to the text, or during play to the running game.

use crate::builder::Builder;
use crate::catalog::Catalog;
use crate::document::Way;
use crate::edits::{Assignment, Edit, Given};
use crate::log::Level;
use crate::preview::Preview;
use crate::scene::{Owner, POSITION, Part, Scene, numbered, running_order, value_of};
use crate::session::Session;
use bloss_bake::Compilation;
use bloss_bundle::schema::Value;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// If an edit takes longer to check, a drag is only shown as it goes, and is written when it ends.
const SLOWEST_LIVE_EDIT: Duration = Duration::from_millis(30);
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
/// With very many files, looking takes at most one part in this many of the time.
const REST_PER_LOOK: u32 = 20;

/// The latest edit of a drag, or of a run of typing.
struct Adjustment {
    edit: Edit,
    is_written: bool,
    refusal: Option<String>,
}

pub struct Editor {
    pub session: Session,
    pub preview: Preview,
    pub builder: Builder,
    pub catalog: Catalog,
    /// The values that the last play changed, which can still be written.
    pub tweaks: Vec<Assignment>,
    /// Play starts as soon as the build is ready.
    pub is_about_to_play: bool,
    /// A byte that the text pane is asked to show.
    pub place_to_show: Option<(PathBuf, usize)>,
    starts_paused: bool,
    adjustment: Option<Adjustment>,
    next_look: Instant,
}

impl Editor {
    pub fn new(session: Session, bakers: rayon::ThreadPool) -> Self {
        let stage =
            session.scene.stage().map(|stage| session.scene.compilation.sources.get(stage.span.file).path.clone());
        let catalog = Catalog::around(&stage.unwrap_or_default(), session.checker.options.root.as_deref());
        let mut builder = Builder::new(bakers);
        builder.catch_up(&session);
        let (preview, tweaks, is_about_to_play, place_to_show, starts_paused, adjustment) = Default::default();
        let next_look = Instant::now();
        Self {
            session,
            preview,
            builder,
            catalog,
            tweaks,
            is_about_to_play,
            place_to_show,
            starts_paused,
            adjustment,
            next_look,
        }
    }

    pub fn scene(&self) -> Arc<Scene> {
        Arc::clone(&self.session.scene)
    }

    /// A build also tells what is wrong with the assets, but it comes later than a check.
    pub fn findings(&self) -> Arc<Compilation> {
        let checked = &self.session.scene.compilation;
        let is_current = self.builder.is_up_to_date(&self.session);
        let built =
            self.builder.last.as_ref().filter(|built| is_current || !checked.has_errors() && !built.has_errors());
        Arc::clone(built.unwrap_or(checked))
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.session.log.add(Level::Warning, text.into());
    }

    pub fn select(&mut self, owners: Vec<Owner>) {
        self.settle();
        self.session.selection = owners;
    }

    /// The edit that is shown, but not yet written.
    pub fn unwritten(&self) -> Option<&Edit> {
        self.adjustment.as_ref().filter(|adjustment| !adjustment.is_written).map(|adjustment| &adjustment.edit)
    }

    /// The text's value, or during play the game's.
    pub fn value(&self, part: &Part, field: &str) -> Option<Value> {
        if self.preview.is_playing() {
            return self
                .preview
                .value(part, field)
                .or_else(|| value_of(self.session.scene.record(part)?, field).cloned());
        }
        if let Some(Edit::Set(all)) = self.unwritten()
            && let Some(Assignment { given: Given::Value(value), .. }) =
                all.iter().find(|each| each.part == *part && each.field == field)
        {
            return Some(value.clone());
        }
        value_of(self.session.scene.record(part)?, field).cloned()
    }

    /// A config's passes, in the order that they run in.
    pub fn passes(&self, owner: &Owner) -> Vec<Part> {
        let records = if matches!(owner, Owner::Config(_)) { self.session.scene.records(owner) } else { &[] };
        let parts = numbered(records).map(|(index, record)| Part {
            owner: owner.clone(),
            kind: record.name().to_owned(),
            index,
        });
        let parts: Vec<Part> = parts.collect();
        running_order(records, |at| self.value(&parts[at], POSITION)).into_iter().map(|at| parts[at].clone()).collect()
    }

    pub fn swap_passes(&mut self, first: &Part, second: &Part) {
        if !self.preview.is_playing() {
            return self.perform(Edit::SwapPasses(first.clone(), second.clone()));
        }
        let other = |pass: Part| {
            if pass == *first {
                second.clone()
            } else if pass == *second {
                first.clone()
            } else {
                pass
            }
        };
        let placed = self.passes(&first.owner).into_iter().map(other).zip(1..);
        self.perform(Edit::Set(placed.map(|(pass, at)| Assignment::new(pass, POSITION, Value::Integer(at))).collect()));
    }

    /// One edit, as a step of its own.
    pub fn perform(&mut self, edit: Edit) {
        self.settle();
        self.adjust(edit);
        self.settle();
    }

    /// An edit that the next one may replace, until they are [settled](Self::settle) as one step.
    pub fn adjust(&mut self, edit: Edit) {
        match &self.adjustment {
            Some(last) if last.edit == edit => return,
            Some(last) if !last.edit.has_the_aim_of(&edit) => self.settle(),
            _ => {}
        }
        let is_slow = self.session.edit_time > SLOWEST_LIVE_EDIT;
        let outcome = match &edit {
            Edit::Set(all) if self.preview.is_playing() => self.preview.tweak(all).map(|()| true),
            _ if self.preview.is_playing() => Err("only values change during play; stop it first".to_owned()),
            Edit::Set(all) if is_slow => {
                self.preview.foreshadow(all);
                Ok(false)
            }
            Edit::Type(..) if is_slow => Ok(false),
            _ => self.session.try_out(&edit).map(|()| true),
        };
        self.adjustment = Some(Adjustment { edit, is_written: outcome != Ok(false), refusal: outcome.err() });
    }

    pub fn is_adjusting(&self) -> bool {
        self.adjustment.is_some()
    }

    pub fn is_typing(&self) -> bool {
        matches!(self.adjustment, Some(Adjustment { edit: Edit::Type(..), .. }))
    }

    pub fn settle(&mut self) {
        let Some(Adjustment { edit, is_written, mut refusal }) = self.adjustment.take() else { return };
        if !is_written {
            refusal = self.session.try_out(&edit).err().inspect(|_| self.preview.start_over());
        }
        refusal.into_iter().for_each(|reason| self.warn(format!("Cannot {}: {reason}.", edit.label())));
        self.session.finish();
        self.preview.finish_tweak();
    }

    /// Takes back what is not yet settled.
    pub fn cancel(&mut self) {
        if self.adjustment.take().is_some_and(|adjustment| !adjustment.is_written) {
            self.preview.start_over();
        }
        self.session.cancel();
        self.preview.cancel_tweak();
    }

    /// What an undo or a redo would be of.
    pub fn step_label(&self, way: Way) -> Option<String> {
        match &self.adjustment {
            Some(adjustment) => (way == Way::Back).then(|| adjustment.edit.label()),
            None if self.preview.is_playing() => self.preview.tweak_label(way),
            None => self.session.history.label(way).map(str::to_owned),
        }
    }

    pub fn travel(&mut self, way: Way) {
        self.settle();
        if self.preview.is_playing() { self.preview.travel(way) } else { _ = self.session.travel(way) }
    }

    /// Returns whether all is saved.
    pub fn save(&mut self) -> bool {
        self.settle();
        self.session.save()
    }

    /// Starts or resumes the game. With `is_one_step`, it is paused after one tick.
    pub fn play(&mut self, is_one_step: bool) {
        self.settle();
        match &mut self.preview.play {
            Some(play) => play.go_on(is_one_step),
            None => (self.is_about_to_play, self.starts_paused) = (true, is_one_step),
        }
    }

    pub fn pause(&mut self) {
        self.starts_paused = true;
        self.preview.play.iter_mut().for_each(|play| play.is_paused ^= true);
        self.preview.version += 1;
    }

    pub fn stop(&mut self) {
        self.settle();
        self.is_about_to_play = false;
        let Some((stage, mut tweaks)) = self.preview.stop() else { return };
        self.session.selection.retain(|owner| !matches!(owner, Owner::Spawned(_)));
        if stage != self.session.scene.name() {
            self.session.show_stage(&stage);
        }
        let scene = self.scene();
        tweaks.retain(|Assignment { part, field, given }| {
            let written = scene.record(part).and_then(|record| value_of(record, field));
            written.is_none_or(|value| *given != Given::Value(value.clone()))
        });
        self.tweaks = tweaks;
    }

    fn start_playing(&mut self) {
        self.is_about_to_play = false;
        match self.findings().has_errors() {
            true => self.warn("Cannot play: the scene has errors; the console lists them."),
            false => {
                self.tweaks.clear();
                self.preview.play();
                self.play(self.starts_paused);
            }
        }
    }

    fn look_at_disk(&mut self) -> bool {
        let started = Instant::now();
        let [texts, assets] = [self.session.look_at_disk(), self.builder.look_at_disk()];
        self.next_look = Instant::now() + BETWEEN_LOOKS.max(started.elapsed() * REST_PER_LOOK).min(BETWEEN_LOOKS * 20);
        if assets {
            self.session.check_again();
        }
        texts || assets
    }

    /// Takes in what has happened outside, and brings the preview up to date. Returns whether there is news.
    pub fn keep_up(&mut self) -> bool {
        let mut has_news = self.catalog.refresh();
        if self.adjustment.is_none() && Instant::now() >= self.next_look {
            has_news |= self.look_at_disk();
        }
        if let Some(build) = self.builder.take_finished() {
            build.troubles.into_iter().for_each(|trouble| self.warn(trouble));
            build
                .bundle
                .into_iter()
                .for_each(|bundle| self.preview.adopt(bundle, &build.compilation, &self.session.scene));
            has_news = true;
        }
        let shows_all = self.preview.mirror(&self.session.scene);
        if self.adjustment.is_none() || !shows_all {
            self.builder.catch_up(&self.session);
        }
        if self.is_about_to_play && self.builder.is_up_to_date(&self.session) {
            self.start_playing();
            has_news = true;
        }
        has_news
    }

    /// Steps the game, if it plays.
    pub fn advance(&mut self) {
        self.preview.advance(&mut self.session.log);
        let playing = self.preview.built().map(|built| built.name().to_owned()).filter(|_| self.preview.is_playing());
        let is_known = |name: &String| self.session.scene.compilation.stages.iter().any(|stage| stage.name == *name);
        if let Some(stage) = playing.filter(|name| name != self.session.scene.name()).filter(is_known) {
            self.session.show_stage(&stage);
        }
        if self.preview.has_quit() {
            self.stop();
        }
    }
}
