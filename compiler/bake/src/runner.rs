//! Gets each task's entry: from the cache, from the remote cache, or by baking it.

use crate::blob::Scratch;
use crate::cache::{Cache, Entry, Key, Miss};
use crate::jobs::{Label, Task};
use crate::progress::Progress;
use bloss_scene::{Diagnostic, Problem};
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

/// How many entries are on their way to or from a server at once.
const TRANSFERS: usize = 8;

/// Where a build's assets came from.
#[derive(Default)]
pub struct Tally {
    pub baked: Vec<BakedAsset>,
    pub cached: usize,
    /// From the remote cache.
    pub fetched: usize,
}

#[derive(PartialEq)]
pub struct BakedAsset {
    pub kind: &'static str,
    pub name: String,
    pub reason: String,
}

impl BakedAsset {
    pub(crate) fn new(Label { kind, name, .. }: &Label, reason: impl Into<String>) -> Self {
        Self { kind, name: name.clone(), reason: reason.into() }
    }
}

pub const DAMAGED: &str = "its entry in the cache was damaged";

pub struct Runner<'a> {
    pub cache: &'a Cache,
    pub scratch: &'a Scratch,
    pub progress: &'a dyn Progress,
    /// The remote cache is also sent what this one had already.
    pub fills_remote: bool,
}

/// A task, and how far it has come.
struct Slot<'a> {
    task: &'a dyn Task,
    entry: Result<Entry, Miss>,
    /// Why it was baked.
    miss: Option<Miss>,
    problems: Vec<Problem>,
}

impl Slot<'_> {
    fn key(&self) -> &Key {
        &self.task.label().key
    }

    fn take(&mut self, found: Result<Entry, Miss>, cache: &Cache) {
        match found.map(|entry| (self.task.warnings(&entry), entry)) {
            Ok((Some(warnings), entry)) => (self.entry, self.problems) = (Ok(entry), warnings),
            Ok((None, _)) => self.entry = Err(cache.warn_of_damage(self.key())),
            Err(Miss::Damaged) => self.entry = Err(Miss::Damaged),
            Err(Miss::Absent) => {}
        }
    }
}

/// A worker that takes items until there are none. However many of those run, only so many items are in hand.
fn worker<T>(items: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) -> impl Fn() + Sync {
    let items = Mutex::new(items);
    move || std::iter::from_fn(|| items.lock().unwrap_or_else(PoisonError::into_inner).next()).for_each(&work)
}

/// These threads mostly wait, so they do not count against `-j`.
fn transfer<T: Send>(items: Vec<T>, work: impl Fn(T) + Sync) {
    let (helpers, worker) = (items.len().min(TRANSFERS).saturating_sub(1), worker(items.into_iter(), work));
    std::thread::scope(|scope| {
        (0..helpers).for_each(|_| _ = std::thread::Builder::new().name("transfer".into()).spawn_scoped(scope, &worker));
        worker();
    });
}

impl Runner<'_> {
    /// Runs every task, even after one has failed, so that all failures are reported together.
    pub fn run(&self, tasks: &[&dyn Task], diagnostics: &mut Vec<Diagnostic>) -> (Option<Vec<Entry>>, Tally) {
        let (cache, new_slot) =
            (self.cache, |&task| Slot { task, entry: Err(Miss::Absent), miss: None, problems: Vec::new() });
        let (mut slots, mut tally) = (Vec::from_iter(tasks.iter().map(new_slot)), Tally::default());
        let found = |slots: &[Slot]| slots.iter().filter(|slot| slot.entry.is_ok()).count();
        tracing::info_span!("look in the cache")
            .in_scope(|| slots.iter_mut().for_each(|slot| slot.take(cache.load(slot.key()), cache)));
        tally.cached = found(&slots);
        self.progress.begin(slots.len() - tally.cached);
        transfer(slots.iter_mut().filter(|slot| cache.is_shared() && slot.entry.is_err()).collect(), |slot| {
            self.fetch(slot)
        });
        tally.fetched = found(&slots) - tally.cached;

        // A thread that waits for parts of its step must not start another step, as it would in a parallel iterator.
        let baker = worker(slots.iter_mut().filter(|slot| slot.entry.is_err()), |slot| self.bake(slot));
        rayon::scope(|scope| (0..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| baker())));
        drop(baker);

        let shared = slots
            .iter()
            .filter(|slot| cache.is_shared() && slot.entry.is_ok() && (self.fills_remote || slot.miss.is_some()));
        transfer(shared.collect(), |slot| {
            let _span = tracing::info_span!("upload", asset = %slot.task.label().name).entered();
            cache.share(slot.key(), slot.miss.is_some());
        });
        tally.baked = self.explain(&slots);
        slots
            .iter_mut()
            .for_each(|slot| diagnostics.extend(slot.task.label().diagnose(std::mem::take(&mut slot.problems))));
        (slots.into_iter().map(|slot| slot.entry.ok()).collect(), tally)
    }

    fn fetch(&self, slot: &mut Slot) {
        let _span = tracing::info_span!("download", asset = %slot.task.label().name).entered();
        self.progress.started(&slot.task.label().name);
        slot.take(self.cache.fetch(slot.key()), self.cache);
        if slot.entry.is_ok() {
            self.progress.finished();
        }
    }

    fn bake(&self, slot: &mut Slot) {
        self.progress.started(&slot.task.label().name);
        slot.miss = slot.entry.as_ref().err().copied();
        match slot.task.bake(self.progress) {
            Ok(entry) => {
                let _span = tracing::info_span!("store").entered();
                let set_aside = |Entry { facts, bulk }| Entry {
                    facts,
                    bulk: bulk.into_iter().map(|blob| self.scratch.keep(blob)).collect(),
                };
                slot.take(Ok(self.cache.store(slot.key(), &entry).unwrap_or_else(|| set_aside(entry))), self.cache);
            }
            Err(problem) => slot.problems = vec![problem],
        }
        self.progress.finished();
    }

    fn explain(&self, slots: &[Slot]) -> Vec<BakedAsset> {
        let mut earlier: HashMap<(&str, &str), Vec<&Key>> = HashMap::new();
        self.cache
            .earlier
            .steps
            .iter()
            .for_each(|(kind, name, key)| earlier.entry((kind, name)).or_default().push(key));
        let explained = |slot: &Slot| {
            let label @ Label { key, name, kind, .. } = slot.task.label();
            let reason = match slot.miss? {
                Miss::Damaged => DAMAGED.to_owned(),
                _ if !self.cache.is_on() => "there is no cache".to_owned(),
                _ if earlier.is_empty() => "the cache knows of no earlier build of these inputs".to_owned(),
                _ => key.reason(earlier.get(&(*kind, name.as_str())).map_or(&[], Vec::as_slice)),
            };
            Some(BakedAsset::new(label, reason))
        };
        slots.iter().filter_map(explained).collect()
    }
}
