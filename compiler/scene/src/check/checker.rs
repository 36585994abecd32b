//! The state of checking one input.

use super::{MODEL_STAGE, Setup};
use crate::expand::{Context, OpenLoop, Prefab, Scope, Scopes, Spent, Trees};
use crate::index::Index;
use crate::source::{ExpansionId, Expansions};
use crate::values::{Atom, Scalar, number_as_text};
use crate::{Diagnostic, FileId, Problem, Sources, Span};
use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

/// An error has been reported, and the value is unusable.
pub(crate) struct Reported;

pub(crate) struct Checker<'a> {
    pub setup: Setup<'a>,
    pub sources: &'a Sources,
    pub trees: &'a Trees,
    pub expansions: &'a mut Expansions,
    pub index: Option<&'a mut Index>,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    pub context: Context,
    pub scopes: Scopes<'a>,
    pub prefabs: Vec<Prefab<'a>>,
    /// From the outermost.
    pub loops: Vec<OpenLoop>,
    pub spent: Spent,
    /// How often each piece of text has had an error.
    pub failures: HashMap<Span, u32>,
    /// What each file's paths have led to.
    pub located: HashMap<(FileId, String), Result<PathBuf, Problem>>,
    /// An error has kept some entities out.
    pub is_partial: bool,
    /// A statement is being read in another way, only to see whether that would pass.
    pub is_trial: bool,
    /// The entities being checked are prefabs that nothing uses.
    pub is_unused: bool,
}

/// Cut short enough for a message.
pub(crate) fn shortened(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String = text.chars().take_while(|&letter| letter != '\n').take(LONGEST).collect();
    if shown.len() < text.len() { shown + "…" } else { shown }
}

impl<'a> Checker<'a> {
    pub(super) fn new(
        setup: Setup<'a>,
        sources: &'a Sources,
        trees: &'a Trees,
        file: FileId,
        expansions: &'a mut Expansions,
        index: Option<&'a mut Index>,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> Self {
        Self {
            setup,
            sources,
            trees,
            expansions,
            index,
            diagnostics,
            context: Context { file, scope: Scope::default(), expansion: ExpansionId::NONE },
            scopes: Scopes::default(),
            prefabs: Vec::new(),
            loops: Vec::new(),
            spent: Spent::default(),
            failures: HashMap::new(),
            located: HashMap::new(),
            is_partial: false,
            is_trial: false,
            is_unused: false,
        }
    }

    fn text_of_file(&self, file: FileId) -> &'a str {
        self.sources.get(file).text.as_deref().unwrap_or(MODEL_STAGE)
    }

    /// Of the file that is being read.
    pub fn text(&self) -> &'a str {
        self.text_of_file(self.context.file)
    }

    pub fn span(&self, range: &Range<usize>) -> Span {
        Span { expansion: self.context.expansion, ..self.context.file.span(range) }
    }

    pub fn excerpt(&self, span: Span) -> String {
        shortened(&self.text_of_file(span.file)[span.range()])
    }

    /// What is written like a bare word, such as `007` or `2024/01`, stays as it is written.
    pub fn text_of<'t>(&self, atom: &'t Atom) -> Cow<'t, str>
    where
        'a: 't,
    {
        match &atom.scalar {
            Scalar::Word(text) | Scalar::Quoted(text) => text.into(),
            Scalar::Number(number) => match &self.text_of_file(atom.span.file)[atom.span.range()] {
                written if bloss_grammar::is_word_like(written) => written.into(),
                _ => number_as_text(*number).into(),
            },
        }
    }

    /// The index, unless what is being read is not what is written.
    pub fn facts(&mut self) -> Option<&mut Index> {
        self.index.as_deref_mut().filter(|_| !self.is_trial)
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    pub fn fail<T>(&mut self, diagnostic: Diagnostic) -> Result<T, Reported> {
        self.report(diagnostic);
        Err(Reported)
    }
}
