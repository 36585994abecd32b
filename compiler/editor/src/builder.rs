//! Bakes the texts into bundles in the background, and notices when an asset changes.

use crate::session::Session;
use crate::watch::Watch;
use bloss_bake::{Compilation, Goal, Progress};
use bloss_bundle::Bundle;
use rayon::ThreadPool;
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

/// The asset that was started last.
#[derive(Default)]
struct Baking(Mutex<String>);

impl Progress for Baking {
    fn started(&self, asset: &str) {
        self.0.lock().into_iter().for_each(|mut name| asset.clone_into(&mut name));
    }
}

struct Job {
    thread: JoinHandle<Build>,
    baking: Arc<Baking>,
    since: Instant,
}

pub struct Builder {
    bakers: Arc<ThreadPool>,
    job: Option<Job>,
    /// The session's, when the last job began.
    revision: Option<u64>,
    pub last: Option<Arc<Compilation>>,
    /// Of what the last build read.
    watch: Watch,
}

impl Builder {
    pub fn new(bakers: ThreadPool) -> Self {
        Self { bakers: Arc::new(bakers), job: None, revision: None, last: None, watch: Watch::default() }
    }

    pub fn is_up_to_date(&self, session: &Session) -> bool {
        self.job.is_none() && self.revision == Some(session.revision)
    }

    /// How long it has been at work, and on which asset.
    pub fn activity(&self) -> Option<(Duration, String)> {
        let job = self.job.as_ref()?;
        Some((job.since.elapsed(), job.baking.0.lock().map(|name| name.clone()).unwrap_or_default()))
    }

    /// One build runs at a time, so those of texts that have passed meanwhile are never made.
    pub fn catch_up(&mut self, session: &Session) {
        if self.job.is_some() || self.revision.replace(session.revision) == Some(session.revision) {
            return;
        }
        let (checker, texts) = (session.checker.clone(), session.document.texts.clone());
        let (bakers, baking) = (Arc::clone(&self.bakers), Arc::<Baking>::default());
        let progress = Arc::clone(&baking);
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
        self.job = Some(Job { thread: thread::spawn(move || bakers.install(build)), baking, since: Instant::now() });
    }

    pub fn take_finished(&mut self) -> Option<Build> {
        let build = self.job.take_if(|job| job.thread.is_finished())?.thread.join().unwrap_or_else(|_| Build {
            compilation: self.last.clone().unwrap_or_default(),
            bundle: None,
            troubles: vec!["bloss could not build this; the terminal says why".to_owned()],
        });
        self.watch = Watch::since(build.compilation.stamps.clone());
        self.last = Some(Arc::clone(&build.compilation));
        Some(build)
    }

    /// Whether something that the last build read has changed.
    pub fn look_at_disk(&mut self) -> bool {
        self.job.is_none() && self.watch.has_settled_change(self.watch.read.renewed())
    }
}
