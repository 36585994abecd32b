//! The project's files, and the prefabs that its libraries define.

use crate::scene::real_path;
use bloss_bake::{canonical, files_under, project_root};
use bloss_grammar::tree::{Item, ItemKind};
use bloss_scene::{has_extension, normal_text, unicode_text};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use std::{fs, thread};

const MOST_FOLDERS: usize = 2000;
const LARGEST_LIBRARY: u64 = 1 << 20;
const SHORTEST_REST: Duration = Duration::from_secs(1);
/// Looking takes at most one part in this many of a core.
const REST_PER_LOOK: u32 = 50;

#[derive(Clone, Default, PartialEq)]
pub struct Listing {
    folders: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
    /// Each with its file.
    pub prefabs: Vec<(String, PathBuf)>,
}

pub fn prefab_names(items: &[Item]) -> impl Iterator<Item = String> {
    items.iter().filter_map(|item| match &item.kind {
        ItemKind::Prefab(prefab) => Some(prefab.name.text.clone()),
        _ => None,
    })
}

/// A file with entities is no library, since including it would bring them along.
fn library(path: &Path) -> Option<Vec<(String, PathBuf)>> {
    fs::metadata(path).ok().filter(|found| found.len() <= LARGEST_LIBRARY)?;
    let text = normal_text(std::str::from_utf8(&unicode_text(&fs::read(path).ok()?)).ok()?);
    let items = text.contains("prefab").then(|| bloss_grammar::parse(&text).items)?;
    let places = items.iter().any(|item| matches!(item.kind, ItemKind::Entity(_) | ItemKind::For { .. }));
    (!places).then(|| prefab_names(&items).map(|name| (name, path.to_owned())).collect())
}

impl Listing {
    fn of(folders: Vec<PathBuf>) -> Self {
        let found = folders.iter().flat_map(|folder| files_under(folder, MOST_FOLDERS, |_| true));
        let mut files: Vec<PathBuf> = found.collect();
        files.sort();
        files.dedup();
        let scenes = files.iter().filter(|path| has_extension(path, &["bloss"]));
        Self { prefabs: scenes.filter_map(|path| library(path)).flatten().collect(), files, folders }
    }

    /// A path as people know it.
    pub fn label(&self, path: &Path) -> String {
        let short = self.folders.iter().find_map(|folder| path.strip_prefix(folder).ok());
        short.map_or_else(|| crate::document::file_name(path), |short| short.display().to_string())
    }
}

/// It looks again and again, for as long as it lives.
pub struct Catalog {
    pub listing: Listing,
    news: Receiver<Listing>,
    _alive: Arc<()>,
}

impl Catalog {
    pub fn around(scene: &Path, root: Option<&Path>) -> Self {
        let own = real_path(scene).parent().map(Path::to_owned).unwrap_or_default();
        let root = canonical(&Path::new(".").join(project_root(scene, root)));
        // A large root may be cut short before the scene's own folder is reached.
        let folders = if root == own { vec![root] } else { vec![root, own] };
        let ((sender, news), alive) = (mpsc::channel(), Arc::new(()));
        let watched: Weak<()> = Arc::downgrade(&alive);
        thread::spawn(move || {
            let mut known = None;
            while watched.strong_count() > 0 {
                let (started, listing) = (Instant::now(), Listing::of(folders.clone()));
                if known.as_ref() != Some(&listing) {
                    _ = sender.send(known.insert(listing).clone());
                }
                thread::sleep(SHORTEST_REST.max(started.elapsed() * REST_PER_LOOK));
            }
        });
        Self { listing: Listing::default(), news, _alive: alive }
    }

    /// Returns whether the listing has changed.
    pub fn refresh(&mut self) -> bool {
        self.news.try_iter().last().map(|listing| self.listing = listing).is_some()
    }
}
