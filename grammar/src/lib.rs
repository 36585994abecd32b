//! The grammar of `.bloss` and `.bcfg` files, and their syntax tree.

mod parser;
pub mod tree;

pub use parser::parse;
