//! Diagnostics are data. The terminal and JSON show the same values.

mod codes;
mod output;
mod trails;

pub use codes::Code;
pub(crate) use trails::MOST_DIAGNOSTICS;
pub use trails::settle;

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub span: Span,
    pub code: Code,
    pub message: String,
    pub help: Option<String>,
    /// Other places that bear on it, each with a few words.
    pub related: Vec<(Span, String)>,
    pub correction: Option<Box<Correction>>,
}

/// A cure that an editor can apply: `wrong`, where it stands in the diagnostic's span, becomes `right`.
/// With no `wrong`, `right` is a statement to put before the span.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Correction {
    pub wrong: String,
    pub right: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Help {
    text: String,
    correction: Option<Box<Correction>>,
}

impl Help {
    pub fn correcting(wrong: &str, right: &str, text: impl Into<String>) -> Self {
        Self { text: text.into(), correction: Some(Box::new(Correction { wrong: wrong.into(), right: right.into() })) }
    }

    pub fn did_you_mean(wrong: &str, right: &str) -> Self {
        Self::correcting(wrong, right, format!("did you mean `{right}`?"))
    }
}

impl<T: Into<String>> From<T> for Help {
    fn from(text: T) -> Self {
        Self { text: text.into(), correction: None }
    }
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { span, code, message: message.into(), help: None, related: Vec::new(), correction: None }
    }

    pub fn help(self, help: impl Into<Help>) -> Self {
        let Help { text, correction } = help.into();
        Self { help: Some(text), correction, ..self }
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }
}

/// A diagnostic from code that does not know which line of a scene asked for its work.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub code: Code,
    pub message: String,
    pub help: String,
    pub correction: Option<Box<Correction>>,
}

impl Problem {
    pub fn new(code: Code, message: impl Into<String>, help: impl Into<Help>) -> Self {
        let Help { text, correction } = help.into();
        Self { code, message: message.into(), help: text, correction }
    }

    /// Names the file that the problem lies in.
    pub fn within(self, file: &str) -> Self {
        Self { message: format!("`{file}`: {}", self.message), ..self }
    }

    pub fn at(self, span: Span) -> Diagnostic {
        Diagnostic::new(self.code, span, self.message).help(Help { text: self.help, correction: self.correction })
    }
}
