//! How an entity relates to others.

use crate::declare;
use crate::schema::{EntityName, Names};

declare! {
    /// [Attaches](composing.md#attachment) the entity to a node or bone of a model, or to another
    /// entity. Its `transform` is relative to that.
    Component "attach" as Attach {
        /// A named node or bone of the model of `to`. Without it, the entity itself.
        node: Option<String> = None => .naming(&[Names::Node]);
        /// An [entity](composing.md#references). Without it, the one that this is nested in.
        to: Option<EntityName> = None;
    }
    .positional("node to");

    /// [Labels](composing.md#tags) that tests and scripts find entities by. They add to those of a
    /// prefab.
    Component "tags" as Tags #[non_exhaustive] {
        /// Any words.
        names: Vec<String> = Vec::new() => .required();
    }
    .positional("names")
    .extending();
}
