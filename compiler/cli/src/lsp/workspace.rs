//! The open documents, and the scenes that each is part of.

use super::analysis::{Analysis, Place};
use super::document::Document;
use super::uri;
use bloss_bake::{Goal, ModelNames, PROJECT_FILE, Unsaved, canonical, files_under, project_root, short_hash};
use bloss_bundle::schema::Registry;
use bloss_scene::{FileId, has_extension, is_scene_text, normal_text, unicode_text};
use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Location,
    TextDocumentPositionParams, Uri,
};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The search for the scenes that include a file stops here, since an editor's root may be a home folder.
const MOST_FOLDERS: usize = 2000;

pub struct Workspace {
    pub registry: Registry,
    root: Option<PathBuf>,
    open: BTreeMap<PathBuf, Rc<Document>>,
    /// The rest is what has been worked out from those and from the disk.
    closed: RefCell<HashMap<PathBuf, Rc<Document>>>,
    roots: HashMap<PathBuf, Vec<PathBuf>>,
    analyses: HashMap<PathBuf, Rc<Analysis>>,
    models: HashMap<PathBuf, Rc<ModelNames>>,
}

/// A document, with each analysis that it is part of and its id there.
pub struct Subject {
    pub document: Rc<Document>,
    pub analyses: Vec<(Rc<Analysis>, FileId)>,
}

impl Subject {
    /// With the components that its project declares.
    pub fn registry(&self, workspace: &Workspace) -> Registry {
        let mut registry = workspace.registry.clone();
        let own = self.analyses.iter().flat_map(|(analysis, _)| &analysis.compilation.components);
        own.for_each(|custom| _ = registry.add_custom(custom));
        registry
    }
}

fn read_text(path: &Path) -> Option<String> {
    let is_text = is_scene_text(path) || path.ends_with(PROJECT_FILE);
    let bytes = std::fs::read(Some(path).filter(|path| is_text && path.is_file())?).ok()?;
    Some(String::from_utf8_lossy(&unicode_text(&bytes)).into_owned())
}

/// A buffer that has no scene file's name gets one, so that it is checked as a scene.
fn path_of(uri: &Uri) -> PathBuf {
    match uri::to_path(uri.as_str()) {
        Some(path) if is_scene_text(&path) || path.ends_with(PROJECT_FILE) => canonical(&path),
        Some(path) => canonical(&path).with_added_extension("bloss"),
        None => {
            canonical(Path::new("")).join(format!("untitled-{}.bloss", short_hash([uri.as_str()]).unwrap_or_default()))
        }
    }
}

impl Workspace {
    pub fn new(root: Option<PathBuf>) -> Self {
        Self {
            registry: bloss_scene::registry(),
            root: root.as_deref().map(canonical),
            open: BTreeMap::new(),
            closed: RefCell::default(),
            roots: HashMap::new(),
            analyses: HashMap::new(),
            models: HashMap::new(),
        }
    }

    /// Drops all that depends on the disk.
    pub fn forget(&mut self) {
        self.closed.take();
        self.roots.clear();
        self.analyses.clear();
    }

    pub fn open(&mut self, DidOpenTextDocumentParams { text_document: item }: DidOpenTextDocumentParams) {
        let path = path_of(&item.uri);
        self.open.insert(path.clone(), Rc::new(Document::new(item.uri, path, Some(item.version), item.text.into())));
        self.forget();
    }

    pub fn change(&mut self, changes: DidChangeTextDocumentParams) -> Option<()> {
        let (path, version) =
            (self.opened(&changes.text_document.uri)?.path.clone(), Some(changes.text_document.version));
        let document = self.open.get_mut(&path)?;
        for change in changes.content_changes {
            let text = change.range.map_or(change.text.clone(), |range| {
                let [start, end] = [range.start, range.end].map(|end| document.original_offset(end));
                [&document.original[..start], &change.text, &document.original[end.max(start)..]].concat()
            });
            *document = Rc::new(Document::new(document.uri.clone(), path.clone(), version, text.into()));
        }
        // A file cannot change what includes it.
        self.roots.retain(|of, _| *of == path);
        self.analyses.retain(|_, analysis| analysis.file(&path).is_none());
        Some(())
    }

    pub fn close(&mut self, DidCloseTextDocumentParams { text_document }: DidCloseTextDocumentParams) {
        self.open.retain(|_, document| document.uri != text_document.uri);
        self.forget();
    }

    fn opened(&self, uri: &Uri) -> Option<Rc<Document>> {
        self.open.values().find(|document| document.uri == *uri).or_else(|| self.open.get(&path_of(uri))).cloned()
    }

    pub fn open_documents(&self) -> impl Iterator<Item = &Rc<Document>> {
        self.open.values()
    }

    /// Open or not. One that is not text is empty.
    pub fn document(&self, path: &Path) -> Option<Rc<Document>> {
        if let Some(known) = self.open.get(path).or(self.closed.borrow().get(path)) {
            return Some(Rc::clone(known));
        }
        let document =
            Document::new(uri::of_path(path)?, path.to_owned(), None, read_text(path).unwrap_or_default().into());
        Some(Rc::clone(self.closed.borrow_mut().entry(path.to_owned()).or_insert(Rc::new(document))))
    }

    pub fn location(&self, place: &Place) -> Option<Location> {
        self.document(&place.path).map(|document| Location::new(document.uri.clone(), document.range(&place.range())))
    }

    pub fn unsaved(&self) -> Unsaved {
        self.open.iter().map(|(path, document)| (path.clone(), document.original.clone())).collect()
    }

    /// What to compile in order to check a file: the outermost scenes or the project that use it, or else itself.
    pub fn roots(&mut self, path: &Path) -> Vec<PathBuf> {
        if !self.roots.contains_key(path) {
            let likely = self.likely_users(path);
            let analyses: Vec<Rc<Analysis>> = likely.iter().map(|root| self.analysis(root)).collect();
            let users: Vec<&Analysis> =
                analyses.iter().map(Rc::as_ref).filter(|each| each.file(path).is_some()).collect();
            let holds = |outer: &Analysis, inner: &Analysis| outer.file(&inner.root).is_some();
            let outermost =
                users.iter().filter(|inner| !users.iter().any(|outer| holds(outer, inner) && !holds(inner, outer)));
            self.roots.insert(path.to_owned(), outermost.map(|each| each.root.clone()).collect());
        }
        self.roots[path].clone()
    }

    /// The file, those that mention its name, those that mention theirs, and perhaps its project.
    fn likely_users(&self, path: &Path) -> Vec<PathBuf> {
        let project = Some(canonical(&project_root(path, None)))
            .filter(|root| root.join(PROJECT_FILE).is_file() && path.starts_with(root));
        if path.ends_with(PROJECT_FILE) {
            return project.into_iter().collect();
        }
        let top = project.clone().or(self.root.clone().filter(|root| path.starts_with(root)));
        let on_disk = top
            .as_deref()
            .or(path.parent())
            .map(|top| files_under(top, MOST_FOLDERS, is_scene_text))
            .unwrap_or_default();
        let text = |path: PathBuf| Some((normal_text(&read_text(&path)?), canonical(&path)));
        let mut others: Vec<(String, PathBuf)> = on_disk.into_iter().filter_map(text).collect();
        others.retain(|(_, other)| !self.open.contains_key(other));
        others.extend(self.open.values().map(|document| (document.text.clone(), document.path.clone())));
        others.retain(|(text, other)| text.contains("include") && other != path && is_scene_text(other));

        let (mut users, mut next) = (vec![path.to_owned()], 0);
        while let Some(name) =
            users.get(next).and_then(|user| user.file_name()).map(|name| normal_text(&name.to_string_lossy()))
        {
            users.extend(others.extract_if(.., |(text, _)| text.contains(&name)).map(|(_, user)| user));
            next += 1;
        }
        let has_config = users.iter().any(|user| has_extension(user, &["bcfg"]));
        users.extend(project.filter(|_| has_config));
        users
    }

    /// Of the text and its paths, with no asset read.
    pub fn analysis(&mut self, root: &Path) -> Rc<Analysis> {
        if !self.analyses.contains_key(root) {
            self.analyses.insert(root.to_owned(), Rc::new(Analysis::new(root, Goal::Paths, self.unsaved())));
        }
        Rc::clone(&self.analyses[root])
    }

    pub fn analyses_of(&mut self, path: &Path) -> Vec<(Rc<Analysis>, FileId)> {
        let analyses = self.roots(path).into_iter().map(|root| self.analysis(&root));
        analyses.filter_map(|analysis| analysis.file(path).map(|file| (analysis, file))).collect()
    }

    pub fn scene_text(&self, uri: &Uri) -> Option<Rc<Document>> {
        self.opened(uri).or_else(|| self.document(&path_of(uri))).filter(|each| is_scene_text(&each.path))
    }

    pub fn subject(&mut self, uri: &Uri) -> Option<Subject> {
        let document = self.scene_text(uri)?;
        Some(Subject { analyses: self.analyses_of(&document.path), document })
    }

    /// With the byte that the cursor is at.
    pub fn subject_at(&mut self, at: &TextDocumentPositionParams) -> Option<(Subject, usize)> {
        let subject = self.subject(&at.text_document.uri)?;
        let offset = subject.document.offset(at.position);
        Some((subject, offset))
    }

    pub fn model_names(&mut self, path: &Path) -> Rc<ModelNames> {
        self.models.retain(|known, names| known != path || names.stamps.renewed() == names.stamps);
        Rc::clone(self.models.entry(path.to_owned()).or_insert_with(|| Rc::new(ModelNames::read(path))))
    }
}
