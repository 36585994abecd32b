//! The API as Luau's type definitions and as a page of the manual.

use super::api::entity::PROPERTIES;
use super::api::{LIBRARIES, METHODS, Member};
use super::handlers::Handler;
use bloss_bundle::schema::{Declaration, Field, FieldType, Registry, Role, Value};
use bloss_bundle::switches::Effect;

type Record = (&'static str, &'static str, &'static [(&'static str, &'static str, &'static str)]);

/// The tables that the API takes and gives: each field's name, type and meaning.
const RECORDS: [Record; 4] = [
    (
        "Contact",
        "Where two colliders meet.",
        &[
            ("point", "vector", "In the world."),
            ("normal", "vector", "Out of `other`."),
            ("impulse", "number", "Of the first tick, in newton seconds. It is 0 for characters and projectiles."),
        ],
    ),
    (
        "Hit",
        "What a ray has found.",
        &[
            ("entity", "Entity", "For a part of a body, the body's entity."),
            ("point", "vector", "On its surface."),
            ("normal", "vector", "Out of its surface."),
            ("distance", "number", "Along the ray, in metres."),
        ],
    ),
    (
        "Query",
        "Which colliders a query finds.",
        &[
            ("ignore", "Entity?", "It is left out, with all that is nested in it."),
            ("include_self", "boolean?", "Otherwise the caller is left out in the same way."),
            ("mask", "number?", "Finds only those with one of these bits in their `is_mask`."),
            ("triggers", "boolean?", "Finds triggers too."),
            ("radius", "number?", "Makes a ray a moving ball."),
        ],
    ),
    (
        "SaveInfo",
        "What `saves.peek` gives.",
        &[("stage", "string", "The one that was playing."), ("game", "{ [any]: any }", "Less its entities.")],
    ),
];

fn parameters(member: &Member) -> String {
    let all = (member.parameters)()
        .into_iter()
        .map(|(name, type_name)| format!("{}: {type_name}", if name == "this" { "self" } else { name }));
    all.collect::<Vec<_>>().join(", ").replace("any?", "any")
}

fn returns(member: &Member) -> String {
    (member.returns)().replace("any?", "any")
}

/// `point_light` is `PointLightComponent`.
fn type_of(declaration: &Declaration) -> String {
    let words = declaration
        .name
        .split('_')
        .flat_map(|word| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)));
    words.collect::<String>() + if declaration.role == Role::Component { "Component" } else { "Config" }
}

fn field_type(field: &Field) -> String {
    let item = match field.field_type.item() {
        FieldType::Bool => "boolean".to_owned(),
        FieldType::Integer | FieldType::Number => "number".to_owned(),
        FieldType::Vector(_) => "vector".to_owned(),
        FieldType::Entity => "Entity".to_owned(),
        FieldType::Choice(words) => {
            format!("({})", words.iter().map(|word| format!("{word:?}")).collect::<Vec<_>>().join(" | "))
        }
        _ => "string".to_owned(),
    };
    match (&field.field_type, &field.default) {
        (FieldType::List(_), _) => format!("{{ {item} }}"),
        (_, Value::Unset) => item + "?",
        _ => item,
    }
}

/// With its links as plain text.
fn comment(doc: &str, indent: &str) -> String {
    let mut text = doc.split_whitespace().collect::<Vec<_>>().join(" ");
    while let Some((open, middle)) = text.find("](").and_then(|middle| Some((text[..middle].rfind('[')?, middle))) {
        let Some(close) = text[middle..].find(')') else { break };
        text = [&text[..open], &text[open + 1..middle], &text[middle + close + 1..]].concat();
    }
    if text.is_empty() { text } else { format!("{indent}--- {text}\n") }
}

fn entry(name: &str, type_name: &str, doc: &str) -> String {
    const KEYWORDS: &str =
        "and break do else elseif end false for function if in local nil not or repeat return then true until while";
    let name = if KEYWORDS.split(' ').any(|keyword| keyword == name) { format!("[{name:?}]") } else { name.to_owned() };
    format!("{}\t{name}: {type_name},\n", comment(doc, "\t"))
}

fn function_entry(member: &Member) -> String {
    entry(member.name, &format!("({}) -> {}", parameters(member), returns(member)), member.doc)
}

fn declared_type(declaration: &Declaration) -> String {
    let fields: String =
        declaration.fields.iter().map(|field| entry(&field.name, &field_type(field), &field.doc)).collect();
    let others = if declaration.is_open { "\t[string]: any,\n" } else { "" };
    format!("\n{}export type {} = {{\n{fields}{others}}}\n", comment(&declaration.doc, ""), type_of(declaration))
}

/// A definitions file for Luau's checker and for luau-lsp.
pub fn type_definitions(registry: &Registry) -> String {
    let mut text = "-- The API of bloss scripts. `bloss types` writes this file, so edits to it are lost.\n".to_owned();
    text.extend(
        [Role::Component, Role::Config]
            .into_iter()
            .flat_map(|role| registry.with_role(role))
            .map(|each| declared_type(each)),
    );
    for (name, doc, fields) in RECORDS {
        let fields: String = fields.iter().map(|(name, type_name, doc)| entry(name, type_name, doc)).collect();
        text += &format!("\n{}export type {name} = {{\n{fields}}}\n", comment(doc, ""));
    }
    let effects: Vec<String> = Effect::ALL.iter().map(|effect| format!("{:?}", effect.word())).collect();
    text += &format!(
        "\nexport type Stage = string\n\nexport type Effect = {}\n\nexport type Entity = {{\n",
        effects.join(" | ")
    );
    text.extend(PROPERTIES.iter().map(|property| entry(property.name, &(property.type_name)(), property.doc)));
    text.extend(METHODS.into_iter().flatten().map(function_entry));
    let is_taken = |name: &str| {
        PROPERTIES.iter().any(|each| each.name == name) || METHODS.into_iter().flatten().any(|each| each.name == name)
    };
    let components = registry.with_role(Role::Component).filter(|each| !is_taken(&each.name));
    text.extend(components.map(|each| entry(&each.name, &type_of(each), "Nil if the entity has none.")));
    text += "}\n\n--- What all scripts share. It outlives stages.\ndeclare game: { [any]: any }\n\n--- The defaults of what a scene can set.\ndeclare parameters: { [string]: any }\n";
    for library in LIBRARIES {
        if !library.name.is_empty() {
            text += &format!(
                "\ndeclare {}: {{\n{}}}\n",
                library.name,
                library.members.iter().map(function_entry).collect::<String>()
            );
            continue;
        }
        for member in library.members {
            text += &format!(
                "\n{}declare function {}({}): {}\n",
                comment(member.doc, ""),
                member.name,
                parameters(member),
                returns(member)
            );
        }
    }
    text
}

fn row(prefix: &str, member: &Member) -> String {
    let parameters = parameters(member);
    let parameters = parameters.strip_prefix("self: Entity").map_or(&*parameters, |rest| rest.trim_start_matches(", "));
    let returns = Some(returns(member)).filter(|returns| returns != "()").map(|returns| format!(": {returns}"));
    format!("| `{prefix}{}({parameters}){}` |{} |\n", member.name, returns.unwrap_or_default(), member.doc)
}

/// docs/script-reference.md.
pub fn reference_page() -> String {
    let mut page = "<!-- Generated by `./x docs`. Edit the declarations, not this file. -->\n\n# Script reference\n\n\
        [Scripts](scripts.md) explains how these fit together. The fields of components and configs are in \
        [their own reference](reference.md).\n\n## Handlers\n\nAn event about an entity that has no script goes to \
        the nearest script above it. `own` is then that entity.\n\n| Handler | When it is called |\n|-|-|\n"
        .to_owned();
    for handler in Handler::ALL {
        let parameters = ["self", handler.parameters()].join(", ");
        page += &format!("| `{}({})` | {} |\n", handler.name(), parameters.trim_end_matches(", "), handler.doc());
    }
    page += "\n## Entity\n\n| Property | Type | Can be set | Meaning |\n|-|-|-|-|\n";
    for property in PROPERTIES {
        let settable = if property.set.is_some() { "Yes" } else { "" };
        page += &format!("| `{}` | `{}` | {settable} |{} |\n", property.name, (property.type_name)(), property.doc);
    }
    page += "\n| Method | Meaning |\n|-|-|\n";
    page.extend(METHODS.into_iter().flatten().map(|method| row(":", method)));
    for library in LIBRARIES {
        let (title, prefix) = if library.name.is_empty() {
            ("Globals".to_owned(), String::new())
        } else {
            (format!("`{}`", library.name), format!("{}.", library.name))
        };
        page += &format!("\n## {title}\n\n| Function | Meaning |\n|-|-|\n");
        page.extend(library.members.iter().map(|member| row(&prefix, member)));
    }
    for (name, doc, fields) in RECORDS {
        page += &format!("\n## `{name}`\n\n{doc}\n\n| Field | Type | Meaning |\n|-|-|-|\n");
        page.extend(fields.iter().map(|(name, type_name, doc)| format!("| `{name}` | `{type_name}` | {doc} |\n")));
    }
    page
}
