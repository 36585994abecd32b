//! Merges the `<test>` blocks that apply to a stage into its tests.

use super::expectation;
use super::patterns::{FilePattern, matches_file};
use super::{Block, Budget, Camera, Expect, Hold, Pixel, Settings, SnapshotKind, Test, USUAL_TICKS};
use crate::expand::MOST_EXPECTATIONS;
use crate::names::Directory;
use crate::suggest::suggestion;
use crate::{Code, Diagnostic, Help, Record, Sources, Span, Stage};
use bloss_bundle::components;
use bloss_bundle::schema::{Declared, Value};
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// The name of the block that sets defaults for every test.
const EVERY_TEST: &str = "*";

/// Fills in a stage's `tests` and `file_patterns`.
pub(crate) fn resolve(stage: &mut Stage, blocks: &[Block], sources: &Sources, found: &mut Vec<Diagnostic>) {
    let blocks: Vec<&Block> = blocks.iter().filter(|block| applies(block, stage, sources, found)).collect();
    let declares_own = blocks.iter().any(|block| !block.is_shared && block.name != EVERY_TEST);
    let (mut names, mut by_name) = (Vec::new(), HashMap::<&str, Vec<&Record>>::new());
    let usual = (!declares_own).then_some(("", None));
    for (name, record) in usual.into_iter().chain(blocks.iter().map(|block| (block.name.as_str(), Some(&block.record))))
    {
        names.extend((name != EVERY_TEST && !by_name.contains_key(name)).then_some(name));
        by_name.entry(name).or_default().extend(record);
    }
    let lay_over = |mut merged: Record, name: &str| {
        for later in by_name.get(name).into_iter().flatten() {
            merged.override_with(later);
            merged.span = later.span;
        }
        merged
    };
    let empty = Record::new(&Arc::new(Settings::declaration()), stage.span);
    let defaults = lay_over(empty.clone(), EVERY_TEST);
    if names.len() * defaults.statements.len() > MOST_EXPECTATIONS {
        let message = format!("with these in each, the tests pass the limit of {MOST_EXPECTATIONS} statements");
        return found.push(Diagnostic::new(Code::TooLarge, defaults.span, message).help("share fewer among the tests"));
    }
    let (directory, mut tests, mut expectations) = (Directory::new(stage), Vec::new(), 0);
    for name in names {
        let (record, expectations) = (&lay_over(defaults.clone(), name), &mut expectations);
        let test = Resolver { stage, directory: &directory, record, found, expectations }.test(name);
        warn_of_unused(&test, &lay_over(empty.clone(), name), stage, found);
        tests.push(test);
    }
    stage.tests = tests;
}

fn applies(block: &Block, stage: &mut Stage, sources: &Sources, found: &mut Vec<Diagnostic>) -> bool {
    let (span, first) = (block.record.span_of("files"), stage.file_patterns.len());
    let [file, declared_in] = [stage.span, span].map(|span| sources.get(span.file).path.as_path());
    for text in block.record.read::<Settings>().files {
        let matches = matches_file(&text, file, declared_in).unwrap_or_else(|reason| {
            let broken = Diagnostic::new(Code::WrongType, span, format!("`{text}` is not a pattern: {reason}"));
            found.push(broken.help("`*` stands for part of a name, `**/` for any folders, and `[[]` for a `[`"));
            false
        });
        stage.file_patterns.push(FilePattern { text, span, matches });
    }
    let patterns = &stage.file_patterns[first..];
    patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches)
}

struct Resolver<'a, 's> {
    directory: &'a Directory<'s>,
    stage: &'a Stage,
    record: &'a Record,
    found: &'a mut Vec<Diagnostic>,
    /// How many the stage's tests have had so far.
    expectations: &'a mut usize,
}

impl Resolver<'_, '_> {
    fn error(&mut self, code: Code, span: Span, message: impl Into<String>, help: impl Into<Help>) {
        self.found.push(Diagnostic::new(code, span, message).help(help));
    }

    fn test(mut self, name: &str) -> Test {
        let (record, stage) = (self.record, self.stage);
        let mut settings: Settings = record.read();
        let samples = settings.clip_samples.unwrap_or(if settings.clips.is_empty() { 0 } else { 3 });
        settings.clip_samples = Some(if stage.is_bare_model { samples } else { 0 });
        if settings.size.is_some_and(|size| size.iter().any(|side| side.fract() != 0.0)) {
            self.error(Code::WrongType, record.span_of("size"), "a size is whole pixels", "leave out the fraction");
        }
        let mut test = Test {
            name: name.to_owned(),
            replay: record.file("replay").map(Path::to_owned),
            needed_ticks: self.needed_ticks(settings.ticks),
            cameras: record.statements_of::<Camera>().map(|camera| self.camera(camera)).collect(),
            camera_names: record.statements_of::<Camera>().map(|camera| camera.span_of("name")).collect(),
            holds: record.statements_of::<Hold>().map(|hold| self.hold(hold)).collect(),
            expectations: self.expectations(),
            stage_names: stage_names(record),
            pixels: record.statements_of::<Pixel>().map(|pixel| (pixel.span, pixel.read())).collect(),
            budget: record.statements_of::<Budget>().cloned().reduce(|mut merged, later| {
                merged.override_with(&later);
                merged
            }),
            settings,
        };
        for empty in record.statements_of::<Budget>().filter(|budget| budget.origins.iter().all(Option::is_none)) {
            self.error(
                Code::MissingArgument,
                empty.span,
                "this `budget` sets no limit",
                "write `budget: megabytes = 5;`",
            );
        }
        self.choose_snapshots(&mut test);
        test
    }

    fn expectations(&mut self) -> Vec<expectation::Expectation> {
        let mut all = Vec::new();
        for expect in self.record.statements_of::<Expect>() {
            if *self.expectations > MOST_EXPECTATIONS {
                break;
            }
            let checked = expectation::check(expect, self.directory);
            let own = checked.map_err(|error| self.found.push(*error)).unwrap_or_default();
            *self.expectations += own.len();
            all.extend(own);
            if *self.expectations > MOST_EXPECTATIONS {
                let message = format!("the tests expand past the limit of {MOST_EXPECTATIONS} expectations");
                self.error(Code::TooLarge, expect.span, message, "expect less of each tag, or tag fewer entities");
            }
        }
        all
    }

    fn choose_snapshots(&mut self, test: &mut Test) {
        use SnapshotKind::{Bundle, Nothing, Picture, Sound, State};
        let (settings, is_model) = (&mut test.settings, self.stage.is_bare_model);
        let asserts = !self.record.statements.iter().all(|each| [Camera::NAME, Hold::NAME].contains(&each.name()));
        let asks_to_see = !(settings.capture.is_empty() && settings.views.is_empty() && test.cameras.is_empty())
            || settings.clip_samples > Some(0);
        if settings.compare.is_empty() {
            let captures = test.name.is_empty() || asks_to_see || !asserts;
            let has_sound = self.stage.entities.iter().any(|entity| entity.record::<components::Sound>().is_some());
            let usual = [
                (Bundle, test.name.is_empty()),
                (State, captures && !is_model),
                (Picture, captures),
                (Sound, test.name.is_empty() && has_sound && settings.ticks != Some(0)),
            ];
            settings.compare = usual.into_iter().filter_map(|(kind, is_kept)| is_kept.then_some(kind)).collect();
        } else if settings.compare.contains(&Nothing) && settings.compare.len() > 1 {
            self.error(Code::Conflict, self.record.span_of("compare"), "`nothing` must stand alone", "remove it");
        }
    }

    /// How long the test must run to cover every tick that it names. Reports those past `end`.
    fn needed_ticks(&mut self, end: Option<u32>) -> Option<u32> {
        let record = self.record;
        let mut named: Vec<(u32, Span)> =
            record.read::<Settings>().capture.into_iter().map(|tick| (tick, record.span_of("capture"))).collect();
        let mut open_start = None;
        for statement in &record.statements {
            let tick = |field: &str| match statement.values[statement.declaration.field_index(field)?] {
                Value::Integer(tick) => Some((tick, statement.origin(field)?)),
                _ => None,
            };
            named.extend(["at", "by", "from", "until"].into_iter().filter_map(tick));
            open_start = open_start.max(tick("from").filter(|_| tick("until").is_none()).map(|(tick, _)| tick));
        }
        for &(tick, span) in &named {
            if let Some(end) = end.filter(|&end| tick > end) {
                let late = Diagnostic::new(Code::OutOfRange, span, format!("the test ends before tick {tick}"));
                let late = late.related(record.span_of("ticks"), format!("it ends at {end}"));
                self.found.push(late.help("raise `ticks`, or leave it out"));
            }
        }
        named.iter().map(|(tick, _)| *tick).max().max(open_start.map(|tick| tick + USUAL_TICKS))
    }

    fn camera(&mut self, record: &Record) -> Camera {
        let (camera, span): (Camera, _) = (record.read(), record.span_of("name"));
        if camera.position == Some(camera.look_at) {
            let message = "the camera looks at its own position";
            self.error(Code::OutOfRange, record.span_of("position"), message, "move it, or give another `look_at`");
        } else if camera.position.is_none() {
            if let Some(span) = record.origin("look_at").or(record.origin("fov")) {
                self.error(Code::MissingArgument, span, "this needs a `position`", "add `position = (0, 2, 8)`");
                return camera;
            }
            match self.directory.find(&camera.name, None).map(|entity| &self.stage.entities[entity as usize]) {
                Ok(entity) if entity.name != camera.name => {
                    self.error(Code::BadReference, span, "a test's camera needs a name of its own", "rename it");
                }
                Ok(entity) if entity.record::<components::Camera>().is_none() => {
                    let message = format!("`{}` has no camera", camera.name);
                    self.error(Code::BadReference, span, message, "give it one, or give this a `position`");
                }
                Ok(_) => {}
                Err(_) if self.stage.is_partial => {}
                Err(problem) => self.found.push(problem.at(span)),
            }
        }
        camera
    }

    fn hold(&mut self, record: &Record) -> Hold {
        let (hold, bindings): (Hold, _) = (record.read(), self.stage.bindings());
        let is_elsewhere = hold.stage.as_ref().is_some_and(|name| *name != self.stage.name);
        if !is_elsewhere && bindings.names().all(|name| name != hold.input) {
            let (message, help) =
                (format!("there is no input `{}`", hold.input), suggestion(&hold.input, "inputs", bindings.names()));
            self.error(Code::BadReference, record.span_of("input"), message, help);
        }
        if hold.value != 1.0 && bindings.0.iter().any(|binding| binding.name == hold.input && !binding.is_axis) {
            let message = format!("`{}` is an action, so it is only held or not", hold.input);
            self.error(Code::OutOfRange, record.span_of("value"), message, "leave out `value`");
        }
        if hold.until.is_some_and(|until| until <= hold.from) {
            let help = "the order is `hold: input, from, until, value;`";
            self.error(Code::OutOfRange, record.span_of("until"), "`until` must come after `from`", help);
        }
        if let Some(replay) = self.record.origin("replay") {
            let both = Diagnostic::new(Code::Conflict, record.span, "a test cannot have both `hold` and `replay`");
            self.found.push(both.related(replay, "the replay is here").help("write this input into the replay"));
        }
        hold
    }
}

fn stage_names(test: &Record) -> Vec<(Span, String)> {
    let of_holds =
        test.statements_of::<Hold>().filter_map(|each| Some((each.span_of("stage"), each.read::<Hold>().stage?)));
    let of_expectations = test.statements_of::<Expect>().flat_map(|each| {
        let Expect { value, stage, is, .. } = each.read();
        [("stage", stage), ("is", is.filter(|_| value == "stage"))]
            .map(|(field, name)| Some((each.span_of(field), name?)))
    });
    of_holds.chain(of_expectations.flatten()).collect()
}

/// `own` is the test without the defaults of `<test *>`, which need not all apply to it.
fn warn_of_unused(test: &Test, own: &Record, stage: &Stage, found: &mut Vec<Diagnostic>) {
    let [state, picture] = [SnapshotKind::State, SnapshotKind::Picture].map(|kind| test.compares(kind));
    // A folder's rules serve its scenes and its models alike.
    let is_in_scene = |field| !stage.is_bare_model && own.origin(field).is_some_and(|at| at.file == stage.span.file);
    let no_picture = "this test compares no picture; add `compare: picture;`";
    let unused = [
        ("size", !test.draws(), no_picture),
        ("views", !test.draws(), no_picture),
        ("debug", !test.draws(), no_picture),
        ("without", !test.draws(), no_picture),
        ("tolerance", !picture && !test.compares(SnapshotKind::Sound), no_picture),
        ("capture", !state && !picture, no_picture),
        ("state_tolerance", !state && !stage.is_bare_model, "this test compares no state; add `compare: state;`"),
        ("clips", is_in_scene("clips") || !picture, "only pictures of a bare model show clips"),
        ("clip_samples", is_in_scene("clip_samples") || !picture, "only pictures of a bare model show clips"),
    ];
    let written = unused
        .into_iter()
        .filter(|(_, is_unused, _)| *is_unused)
        .map(|(field, _, help)| (field, own.origin(field), help));
    let cameras =
        own.statements_of::<Camera>().filter(|_| !test.draws()).map(|each| ("camera", Some(each.span), no_picture));
    for (field, span, help) in written.chain(cameras) {
        found.extend(
            span.map(|span| Diagnostic::new(Code::NoEffect, span, format!("`{field}` has no effect")).help(help)),
        );
    }
}
