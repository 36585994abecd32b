//! What a bundle holds, as facts. Values at their defaults are left out, so that a field that a
//! later version adds changes no snapshot.

use super::compare::family;
use super::{Difference, Fact, Rules, assets, differences, outline};
use bloss_bake::Outline;
use bloss_bundle::Bundle;
use bloss_bundle::input::{Binding, Bindings, names};
use bloss_bundle::schema::{Declaration, Registry, Role, Value};
use bloss_bundle::stage::{Stage, Table};
use std::sync::LazyLock;

static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::built_in);

#[derive(Clone, Copy)]
pub enum Detail<'a> {
    /// Only what follows from the sources, and so stays when an encoder improves.
    Sources(&'a [Outline]),
    /// The sizes and hashes of what was baked.
    Baked,
}

/// With `lists_stages` off, the first stage's facts stand at the top.
pub fn of(bundle: &Bundle, detail: Detail, lists_stages: bool) -> Fact {
    let stages = if lists_stages {
        let stages = bundle.stages().iter().map(|each| (each.name.as_str(), Fact::record(stage(each))));
        vec![("stages", Some(Fact::map(stages)))]
    } else {
        let first = &bundle.stages()[0];
        [("stage", matches!(detail, Detail::Baked).then(|| Fact::text(&first.name)))]
            .into_iter()
            .chain(stage(first))
            .collect()
    };
    Fact::record(stages.into_iter().chain(assets::of(bundle, detail)))
}

pub fn compare(before: &Fact, after: &Fact) -> Vec<Difference> {
    // These are measured on what an encoder made.
    let tolerance = |field: &str, size: f64| match field {
        "mean" => 3.0,
        "peak" => 0.01,
        "radiance" => size * 0.03,
        _ => 0.0,
    };
    differences(before, after, &Rules { default: &default, tolerance: &tolerance })
}

fn default(path: &[&str]) -> Option<Fact> {
    match path {
        ["stages", _, rest @ ..] => default(rest),
        ["configs", _] => Some(Fact::Record(Vec::new())),
        ["configs", owner, field] | ["configs", _, owner, field] | ["entities" | "prefabs", _, owner, field] => {
            declared_default(family(owner), field).and_then(value)
        }
        ["inputs", name] => Bindings::default().0.iter().find(|each| each.name == *name).map(binding),
        ["models", _, "materials", _, field] => assets::plain_material().get(field).cloned(),
        ["models", _, "nodes", _, field] => outline::node_default(field),
        _ => None,
    }
}

fn declared_default(owner: &str, field: &str) -> Option<&'static Value> {
    let configs = || REGISTRY.with_role(Role::Config).flat_map(|config| &config.statements);
    let declaration: &Declaration =
        REGISTRY.get(owner).or_else(|| configs().find(|statement| statement.name == owner))?;
    Some(&declaration.fields[declaration.field_index(field)?])
        .filter(|field| !field.is_required)
        .map(|field| &field.default)
}

fn value(stored: &Value) -> Option<Fact> {
    Some(match stored {
        Value::Unset => return None,
        Value::Bool(truth) => Fact::Bool(*truth),
        Value::Integer(number) => Fact::Number((*number).into()),
        Value::Number(number) => Fact::float(*number),
        Value::Vector(numbers) => Fact::floats(numbers),
        Value::Text(text) => Fact::text(text),
        Value::List(items) => Fact::List(items.iter().filter_map(value).collect()),
    })
}

fn row(table: &Table, row: &[Value]) -> Fact {
    let fields =
        table.fields.iter().zip(row).filter(|(field, stored)| declared_default(&table.name, field) != Some(stored));
    Fact::record(fields.map(|(field, stored)| (field.as_str(), value(stored))))
}

/// Makes fields of some components or statements, and numbers those of one kind as in `sound#2`.
fn numbered(named: Vec<(&str, Fact)>) -> Vec<(String, Fact)> {
    Fact::map(named).entries().unwrap_or_default().to_vec()
}

fn config(table: &Table) -> Option<Fact> {
    let statements =
        table.statements.iter().filter_map(|each| Some((each.name.as_str(), row(each, each.rows.first()?))));
    let names: Vec<&str> = table.statements.iter().map(|each| each.name.as_str()).collect();
    let order = (names.len() > 1).then(|| ("order".to_owned(), Fact::text(names.join(", "))));
    let fields = row(table, table.rows.first()?).entries()?.to_vec();
    Some(Fact::Record(fields.into_iter().chain(numbered(statements.collect())).chain(order).collect()))
}

fn binding(binding: &Binding) -> Fact {
    Fact::text(format!("{}: {}", if binding.is_axis { "axis" } else { "action" }, binding.sources.join(", ")))
}

fn stage(stage: &Stage) -> [(&'static str, Option<Fact>); 4] {
    let configs = stage.configs.iter().filter_map(|table| Some((table.name.as_str(), config(table)?)));
    let built_in = [Bindings::default(), Bindings::for_games(false), Bindings::for_games(true)];
    let is_game = stage.bindings.get(names::CURSOR[0]).is_some();
    let is_built_in =
        |each: &Binding| built_in[..if is_game { 3 } else { 1 }].iter().any(|known| known.0.contains(each));
    let bindings = stage.bindings.0.iter().filter(|each| !is_built_in(each));
    [
        ("configs", Some(Fact::map(configs.filter(|(_, fields)| fields.entries() != Some(&[]))))),
        ("inputs", Some(Fact::map(bindings.map(|each| (each.name.as_str(), binding(each)))))),
        ("entities", Some(Fact::map(entities(stage)))),
        ("prefabs", Some(Fact::map(stage.prefabs.iter().flat_map(entities)))),
    ]
}

fn entities(stage: &Stage) -> impl Iterator<Item = (&str, Fact)> {
    let mut components = vec![Vec::new(); stage.entities.len()];
    for table in &stage.components {
        for (&entity, values) in table.entities.iter().zip(&table.rows) {
            components[entity as usize].push((table.name.as_str(), row(table, values)));
        }
    }
    // Tables come in the order of their first use, which an edit to another entity can change.
    components.iter_mut().for_each(|each| each.sort_by(|a, b| a.0.cmp(b.0)));
    stage.entities.iter().map(String::as_str).zip(components.into_iter().map(numbered).map(Fact::Record))
}
