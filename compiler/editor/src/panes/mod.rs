//! What the docks hold.

mod console;
mod files;
mod graphs;
mod inspector;
mod text;
mod tree;

pub use console::Console;
pub use files::{Files, things_menu};
pub use graphs::graphs;
pub use inspector::Inspector;
pub use text::Text;
pub use tree::Tree;
