//! Declarations: the one description of each component and config, as data.
//!
//! The checker, the bundle's tables, `bloss inspect` and the reference page all read these.

mod custom;
mod declaration;
mod field;
mod macros;
mod registry;
mod value;

pub use custom::{Custom, CustomField, CustomType};
pub use declaration::{Declaration, Declared, Form, FormKind, Repetition, Role};
pub use field::{ColorSpace, Field, Limits, Names};
pub use registry::Registry;
pub use value::{AssetPath, EntityName, FieldType, FieldValue, Value};
