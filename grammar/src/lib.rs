//! The grammar of `.bloss` and `.bcfg` files, their syntax tree, and their formatter.

mod format;
mod parser;
pub mod tree;

pub use format::{Refusal, format};
pub use parser::parse;

/// Whether an expression could also be taken for a bare word, as `1-2` can. A field that takes text
/// reads it so, and its spelling therefore matters.
pub fn is_word_like(expression: &str) -> bool {
    !expression.contains(|letter: char| letter.is_whitespace() || matches!(letter, '$' | '(' | '#'))
}
