//! The standard layout of scene text. docs/editors.md states its rules.

mod blocks;
mod meaning;
mod page;
mod values;

use crate::parse;
use page::Page;

/// Why a text is left as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    SyntaxErrors,
    /// The new text would not read as the old one does, which is a bug in the formatter.
    MeaningChanged,
}

/// Lines end in `\n`, in `text` and in the result.
pub fn format(text: &str) -> Result<String, Refusal> {
    let file = parse(text);
    if !file.errors.is_empty() {
        return Err(Refusal::SyntaxErrors);
    }
    let mut page = Page::new(text, &file.comments);
    page.items(&file.items, 0, text.len());
    let formatted = page.finish();
    if formatted == text || meaning::of(file) == meaning::of(parse(&formatted)) {
        Ok(formatted)
    } else {
        Err(Refusal::MeaningChanged)
    }
}
