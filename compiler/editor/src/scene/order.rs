//! The order in which a config's passes run.

use bloss_bundle::schema::Value;
use bloss_scene::Record;

/// The field that makes a statement one of an ordered list.
pub const POSITION: &str = "position";

/// The indices of the statements that have an order, in that order. `position` gives the field of each.
pub fn running_order(statements: &[Record], position: impl Fn(usize) -> Option<Value>) -> Vec<usize> {
    let ordered = (0..statements.len()).filter(|&at| statements[at].declaration.field_index(POSITION).is_some());
    let placed = ordered.scan(0, |last, at| {
        if let Some(Value::Integer(own)) = position(at) {
            *last = own;
        }
        Some((*last, at))
    });
    let mut placed: Vec<(u32, usize)> = placed.collect();
    placed.sort();
    placed.into_iter().map(|(_, at)| at).collect()
}
