//! Bakes the texts into bundles in the background, and notices when an asset changes.

use crate::session::Session;
use crate::watch::Watch;
use bloss_bake::{Compilation, Goal, Light, Progress};
use bloss_bundle::Bundle;
use rayon::ThreadPool;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

pub struct Build {
    pub compilation: Arc<Compilation>,
    /// `None` after an error.
    pub bundle: Option<Bundle>,
    /// What no diagnostic tells.
    pub troubles: Vec<String>,
}

#[derive(Default)]
struct Baking {
    /// The one that was started last.
    asset: Mutex<String>,
    is_cancelled: AtomicBool,
}

impl Progress for Baking {
    fn started(&self, asset: &str) {
        self.asset.lock().into_iter().for_each(|mut name| asset.clone_into(&mut name));
    }

    fn advanced(&self, asset: &str, percent: u32) {
        self.started(&format!("{asset}: {percent}%"));
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// Dropping it gives the build up.
struct Wanted(Arc<Baking>);

impl Drop for Wanted {
    fn drop(&mut self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }
}

struct Job {
    thread: JoinHandle<Build>,
    baking: Wanted,
    since: Instant,
}

pub struct Builder {
    bakers: Arc<ThreadPool>,
    job: Option<Job>,
    /// It bakes the light that the last build did not wait for, and gives way to any edit.
    relighting: Option<Job>,
    owes_light: bool,
    /// The last bundle, whose light stands in meanwhile.
    shown: Option<Bundle>,
    /// The session's, when the last job began.
    revision: Option<u64>,
    pub last: Option<Arc<Compilation>>,
    /// Of what the last build read.
    watch: Watch,
}

impl Builder {
    pub fn new(bakers: ThreadPool) -> Self {
        let (job, relighting, owes_light, shown, revision, last, watch) = Default::default();
        Self { bakers: Arc::new(bakers), job, relighting, owes_light, shown, revision, last, watch }
    }

    pub fn is_up_to_date(&self, session: &Session) -> bool {
        self.job.is_none() && self.revision == Some(session.revision)
    }

    /// How long it has been at work, and on which asset.
    pub fn activity(&self) -> Option<(Duration, String)> {
        let job = self.job.as_ref().or(self.relighting.as_ref())?;
        Some((job.since.elapsed(), job.baking.0.asset.lock().map(|name| name.clone()).unwrap_or_default()))
    }

    /// One build runs at a time, so those of texts that have passed meanwhile are never made.
    pub fn catch_up(&mut self, session: &Session) {
        if self.job.is_some() {
            return;
        }
        if self.revision.replace(session.revision) != Some(session.revision) {
            self.relighting = None;
            self.job = Some(self.start(session, Light::Postponed(self.shown.clone())));
        } else if std::mem::take(&mut self.owes_light) {
            self.relighting = Some(self.start(session, Light::Baked));
        }
    }

    fn start(&self, session: &Session, light: Light) -> Job {
        let (mut checker, texts) = (session.checker.clone(), session.document.texts.clone());
        let (bakers, baking) = (Arc::clone(&self.bakers), Arc::<Baking>::default());
        let progress = Arc::clone(&baking);
        checker.options.light = light;
        let build = move || {
            let mut compilation = checker.compile(&texts, Goal::Bundle, &*progress);
            let mut troubles = std::mem::take(&mut compilation.cache_warnings);
            let bundle = compilation.bundle.take().and_then(|mut unwritten| {
                let opened = unwritten.open();
                troubles.extend(unwritten.take_warnings());
                opened.inspect_err(|error| troubles.push(format!("cannot open the new bundle: {error}"))).ok()
            });
            Build { compilation: Arc::new(compilation), bundle, troubles }
        };
        Job { thread: thread::spawn(move || bakers.install(build)), baking: Wanted(baking), since: Instant::now() }
    }

    pub fn take_finished(&mut self) -> Option<Build> {
        let job = [&mut self.job, &mut self.relighting]
            .into_iter()
            .find_map(|job| job.take_if(|job| job.thread.is_finished()))?;
        let built = job.thread.join();
        self.owes_light = built.as_ref().is_ok_and(|build| build.bundle.is_some() && build.compilation.lacks_light);
        let build = built.unwrap_or_else(|_| Build {
            compilation: self.last.clone().unwrap_or_default(),
            bundle: None,
            troubles: vec!["bloss could not build this; the terminal says why".to_owned()],
        });
        self.watch = Watch::since(build.compilation.stamps.clone());
        self.shown = build.bundle.clone().or(self.shown.take());
        self.last = Some(Arc::clone(&build.compilation));
        Some(build)
    }

    /// Whether something that the last build read has changed.
    pub fn look_at_disk(&mut self) -> bool {
        self.job.is_none() && self.watch.has_settled_change(self.watch.read.renewed())
    }
}
