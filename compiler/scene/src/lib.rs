//! From syntax trees to a checked scene, with a diagnostic for every mistake.

mod check;
mod diagnostic;
mod presets;
mod reference;
mod scene;
mod source;
mod suggest;
pub mod testing;

pub use check::{Assets, Input, check, registry};
pub use diagnostic::{Code, Diagnostic, Problem, Severity};
pub use presets::Preset;
pub use reference::{diagnostics_page, reference_page};
pub use scene::{Entity, Record, Stage};
pub use source::{FileId, Source, Sources, Span, unicode_text};
pub use suggest::{closest, list};
