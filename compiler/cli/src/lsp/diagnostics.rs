//! Publishes diagnostics. Reading assets can take long, so if it does, those of the text go first.

use super::analysis::Analysis;
use super::workspace::Workspace;
use bloss_bake::{Goal, Stamps, Unsaved};
use crossbeam_channel::{Receiver, Sender, unbounded};
use lsp_server::{Message, Notification};
use lsp_types::notification::{Notification as _, PublishDiagnostics};
use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, PublishDiagnosticsParams, Uri,
};
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Changes that come within this of each other are checked together.
const TYPING_PAUSE: Duration = Duration::from_millis(30);
const WAIT_FOR_ASSETS: Duration = Duration::from_millis(300);
const LOOK_AT_DISK: Duration = Duration::from_secs(1);
/// An editor slows down under many more.
const MOST_PER_FILE: usize = 1000;

struct Job {
    edition: u64,
    roots: BTreeSet<PathBuf>,
    unsaved: Unsaved,
}

pub struct Checked {
    edition: u64,
    analyses: Vec<Analysis>,
}

enum Step {
    Start,
    PublishText,
    Watch,
}

pub struct Publisher {
    jobs: Sender<Job>,
    results: Receiver<Checked>,
    /// Counts the changes.
    edition: u64,
    next: (Step, Instant),
    /// With its assets, of the present edition.
    pub checked: Vec<Analysis>,
    stamps: Vec<Stamps>,
    /// The files that have diagnostics in the editor.
    marked: BTreeMap<PathBuf, Uri>,
}

fn roots(workspace: &mut Workspace) -> BTreeSet<PathBuf> {
    let open: Vec<PathBuf> = workspace.open_documents().map(|document| document.path.clone()).collect();
    open.iter().flat_map(|path| workspace.roots(path)).collect()
}

impl Publisher {
    pub fn start() -> Self {
        let ((jobs, queue), (done, results)) = (unbounded::<Job>(), unbounded());
        std::thread::spawn(move || {
            while let Ok(first) = queue.recv() {
                let Job { edition, roots, unsaved } = queue.try_iter().last().unwrap_or(first);
                let check = |root: &PathBuf| {
                    let with_goal =
                        |goal| catch_unwind(AssertUnwindSafe(|| Analysis::new(root, goal, unsaved.clone())));
                    with_goal(Goal::Check).or_else(|_| with_goal(Goal::Syntax)).ok()
                };
                let analyses = roots.iter().take_while(|_| queue.is_empty()).filter_map(check).collect();
                _ = done.send(Checked { edition, analyses });
            }
        });
        let next = (Step::Watch, Instant::now());
        Self { jobs, results, edition: 0, next, checked: Vec::new(), stamps: Vec::new(), marked: BTreeMap::new() }
    }

    pub fn results(&self) -> &Receiver<Checked> {
        &self.results
    }

    /// How long until [`on_quiet`](Self::on_quiet) is due.
    pub fn patience(&self) -> Duration {
        self.next.1.saturating_duration_since(Instant::now())
    }

    pub fn mark_stale(&mut self) {
        self.edition += 1;
        self.checked.clear();
        self.next = (Step::Start, Instant::now() + TYPING_PAUSE);
    }

    pub fn on_quiet(&mut self, workspace: &mut Workspace) -> Vec<Message> {
        match std::mem::replace(&mut self.next, (Step::Watch, Instant::now() + LOOK_AT_DISK)).0 {
            Step::Start => {
                self.stamps.clear();
                _ = self.jobs.send(Job {
                    edition: self.edition,
                    roots: roots(workspace),
                    unsaved: workspace.unsaved(),
                });
                self.next = (Step::PublishText, Instant::now() + WAIT_FOR_ASSETS);
            }
            Step::PublishText => {
                let analyses: Vec<_> = roots(workspace).iter().map(|root| workspace.analysis(root)).collect();
                return self.publish(analyses.iter().map(AsRef::as_ref), workspace);
            }
            Step::Watch if self.stamps.iter().any(|stamps| stamps.renewed() != *stamps) => {
                workspace.forget();
                self.mark_stale();
            }
            Step::Watch => {}
        }
        Vec::new()
    }

    pub fn take(&mut self, Checked { edition, analyses }: Checked, workspace: &Workspace) -> Vec<Message> {
        if edition != self.edition {
            return Vec::new();
        }
        self.next = (Step::Watch, Instant::now() + LOOK_AT_DISK);
        self.stamps = analyses.iter().map(|analysis| analysis.compilation.stamps.clone()).collect();
        let messages = self.publish(analyses.iter(), workspace);
        self.checked = analyses;
        messages
    }

    fn publish<'a>(&mut self, analyses: impl Iterator<Item = &'a Analysis>, workspace: &Workspace) -> Vec<Message> {
        let mut by_file: BTreeMap<PathBuf, Vec<Diagnostic>> =
            workspace.open_documents().map(|document| (document.path.clone(), Vec::new())).collect();
        for analysis in analyses {
            for found in &analysis.compilation.diagnostics {
                // A mistake in another file also shows where this one leads to it.
                let outermost = found.related.last().map(|(span, _)| *span).filter(|span| span.file != found.span.file);
                for span in [found.span].into_iter().chain(outermost) {
                    let Some(place) = analysis.place(span) else { continue };
                    let list = by_file.entry(place.path).or_default();
                    let new =
                        (list.len() < MOST_PER_FILE).then(|| converted(found, span, analysis, workspace)).flatten();
                    let is_known = |new: &Diagnostic| {
                        list.iter().any(|old| (old.range, &old.message) == (new.range, &new.message))
                    };
                    let new = new.filter(|new| !is_known(new));
                    list.extend(new);
                }
            }
        }
        let cleared = std::mem::take(&mut self.marked).into_iter().filter(|(path, _)| !by_file.contains_key(path));
        let mut all: Vec<_> = cleared.map(|(_, uri)| PublishDiagnosticsParams::new(uri, Vec::new(), None)).collect();
        for (path, diagnostics) in by_file {
            let Some(document) = workspace.document(&path) else { continue };
            self.marked.extend((!diagnostics.is_empty()).then(|| (path, document.uri.clone())));
            all.push(PublishDiagnosticsParams::new(document.uri.clone(), diagnostics, document.version));
        }
        all.into_iter().map(|each| Notification::new(PublishDiagnostics::METHOD.to_owned(), each).into()).collect()
    }
}

/// `shown_at` is the diagnostic's own span, or one of its related ones.
pub fn converted(
    found: &bloss_scene::Diagnostic,
    shown_at: bloss_scene::Span,
    analysis: &Analysis,
    workspace: &Workspace,
) -> Option<Diagnostic> {
    let location = |span| workspace.location(&analysis.place(span)?);
    let others = [(found.span, "it is here".to_owned())].into_iter().chain(found.related.iter().cloned());
    let related = others.filter(|(span, _)| *span != shown_at);
    let related: Vec<_> = related
        .filter_map(|(span, message)| Some(DiagnosticRelatedInformation { location: location(span)?, message }))
        .collect();
    Some(Diagnostic {
        range: location(shown_at)?.range,
        severity: Some(if found.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
        code: Some(NumberOrString::String(found.code.id().to_owned())),
        source: Some("bloss".to_owned()),
        message: found.help.as_ref().map_or(found.message.clone(), |help| format!("{}\nhelp: {help}", found.message)),
        related_information: (!related.is_empty()).then_some(related),
        ..Diagnostic::default()
    })
}
