//! Words for the parser's errors.

use super::Checker;
use crate::{Code, Diagnostic};
use bloss_grammar::tree::{SyntaxError, SyntaxErrorKind};

pub(super) const OTHER_QUOTES: [char; 9] = ['“', '”', '„', '‘', '’', '‚', '«', '»', '\''];

impl Checker<'_> {
    pub(super) fn syntax_error(&mut self, error: &SyntaxError) {
        let span = self.span(&error.span);
        let found = self.excerpt(span);
        let unexpected = |expected: &str, usual_help: &str| {
            let found = if found.is_empty() { "nothing".to_owned() } else { format!("`{found}`") };
            let help = foreign_syntax(&self.text[span.start..span.end]).unwrap_or(usual_help);
            Diagnostic::new(Code::Unexpected, span, format!("expected {expected}, found {found}")).help(help)
        };
        let diagnostic = match error.kind {
            SyntaxErrorKind::Unclosed(opening) => {
                let help = match opening {
                    '(' => "add `)` after the last value".to_owned(),
                    '{' => "add `}` after the block's last statement".to_owned(),
                    '[' => "an entity starts as `[name] {`".to_owned(),
                    '<' => "a config starts as `<name> {`".to_owned(),
                    quote => format!("end the text with `{quote}` on the same line"),
                };
                Diagnostic::new(Code::Unclosed, span, format!("this `{opening}` is never closed")).help(help)
            }
            SyntaxErrorKind::MissingBody => Diagnostic::new(Code::Unexpected, span, "this block has no opening `{`")
                .help("put its statements between `{` and `}`"),
            SyntaxErrorKind::MissingName => Diagnostic::new(Code::Unexpected, span, "this block has no name")
                .help("name it, as in `[ball]` or `<render>`"),
            SyntaxErrorKind::InTuple => unexpected("`,` or `)`", "write a vector as `(1, 2, 3)`"),
            SyntaxErrorKind::InStatement => unexpected(
                "`,` or `;`",
                "separate values with commas, and quote text that has spaces, colons or parentheses",
            ),
            SyntaxErrorKind::Stray => {
                unexpected("a statement or a block", "write `name: values;`, `[entity] { … }` or `<config> { … }`")
            }
            SyntaxErrorKind::StrayClose => Diagnostic::new(Code::Unexpected, span, "this `}` closes nothing")
                .help("remove it, or add the `{` that it belongs to"),
            SyntaxErrorKind::TooDeep => {
                Diagnostic::new(Code::TooDeep, span, "brackets are nested too deeply").help("use at most 48 levels")
            }
        };
        self.report(diagnostic);
    }
}

/// Help for habits from other languages and from word processors.
pub(super) fn foreign_syntax(text: &str) -> Option<&'static str> {
    if text.starts_with('#') || text.starts_with("/*") {
        Some("comments start with `//`")
    } else if text.contains(OTHER_QUOTES) {
        Some("quote text with straight double quotes, as in \"text\"")
    } else if text.contains(['−', '–', '—']) {
        Some("write a minus sign as a plain `-`")
    } else if text
        .contains(['\u{FEFF}', '\u{200B}', '\u{200C}', '\u{200D}', '\u{200E}', '\u{200F}', '\u{2060}', '\u{AD}'])
    {
        Some("it holds an invisible character, as pasted text can; type it again")
    } else if text.contains(['，', '；', '：', '（', '）']) {
        Some("write punctuation in its plain form, not full-width")
    } else {
        None
    }
}
