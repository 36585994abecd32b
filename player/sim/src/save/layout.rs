//! What a saved world depends on in its stage.

use bloss_bundle::cbor;
use bloss_bundle::configs::Physics;
use bloss_bundle::schema::{Declared, Registry, Value};
use bloss_bundle::stage::{Stage, Table};
use std::collections::BTreeMap;

/// It covers nothing that bake quality, scripts or other stages change. Nor does it cover defaults or the order of
/// tables and fields, so that a release with a new field still loads a save into a new build of the same scene.
pub fn hash(stage: &Stage, registry: &Registry) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in stage.with_prefabs() {
        hasher.update(&cbor::encode(&(&part.entities, &part.links, &part.references)));
        let tables = BTreeMap::from_iter(part.components.iter().map(|table| (table.name.as_str(), table)));
        tables.values().for_each(|table| add(table, registry, &mut hasher));
    }
    stage
        .configs
        .iter()
        .filter(|table| table.name == Physics::NAME)
        .for_each(|table| add(table, registry, &mut hasher));
    hasher.finalize().to_hex()[..32].to_owned()
}

fn add(table: &Table, registry: &Registry, hasher: &mut blake3::Hasher) {
    hasher.update(&cbor::encode(&(&table.name, &table.entities)));
    let declaration = registry.get(&table.name);
    for (name, column) in BTreeMap::from_iter(table.fields.iter().map(String::as_str).zip(0_usize..)) {
        let field = declaration.and_then(|declaration| Some(&declaration.fields[declaration.field_index(name)?]));
        let values = Vec::from_iter(table.rows.iter().map(|row| &row[column]));
        if values.iter().any(|&value| value != field.map_or(&Value::Unset, |field| &field.default)) {
            hasher.update(&cbor::encode(&(name, values)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use bloss_bundle::components::Transform;

    #[test]
    fn only_what_differs_from_the_defaults_counts() {
        let hash_of = |fields: &[(&str, f32)]| {
            let mut table = Table { entities: vec![0], ..Table::new(&Transform::declaration()) };
            table.fields = fields.iter().map(|(name, _)| name.to_string()).collect();
            table.rows = vec![fields.iter().map(|&(_, number)| Value::Vector(vec![number; 3])).collect()];
            hash(&Stage { components: vec![table], ..Stage::default() }, &Registry::built_in())
        };
        let moved = hash_of(&[("position", 2.0), ("rotation", 5.0)]);
        assert_eq!(hash_of(&[("scale", 1.0), ("rotation", 5.0), ("position", 2.0)]), moved);
        assert_ne!(hash_of(&[("position", 2.0), ("rotation", 5.0), ("scale", 3.0)]), moved);
        assert_ne!(hash_of(&[("position", 5.0), ("rotation", 2.0)]), moved);
    }
}
