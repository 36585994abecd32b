//! From syntax trees to a checked scene, with a diagnostic for every mistake.

mod check;
mod diagnostic;
mod expand;
pub mod index;
mod names;
mod presets;
mod reference;
mod saved;
mod scene;
mod source;
mod suggest;
pub mod testing;
mod values;

pub use check::{Assets, Input, Setup, check, registry};
pub use diagnostic::{Code, Correction, Diagnostic, Help, Problem, Severity, settle};
pub use expand::Includes;
pub use names::Directory;
pub use presets::Preset;
pub use reference::{describe_declaration, describe_field, diagnostics_page, reference_page, signature};
pub use saved::{Encoding, line_end};
pub use scene::{Entity, Extra, Record, Stage};
pub use source::{
    Cause, FileId, Source, Sources, Span, has_extension, is_model, is_scene_text, normal_text, unicode_text,
};
pub use suggest::{closest, list};
pub use values::{FUNCTIONS, Function, hex_levels, is_name_letter};
