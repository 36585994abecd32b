//! Completion of the language's own words. `choices` has the names that come from the project.

use super::choices::Choices;
use super::cursor::{Cursor, Statement, Within};
use super::hover::{declaration_of, markdown};
use super::workspace::Workspace;
use bloss_bundle::schema::{Declaration, Field, FieldType, Role};
use bloss_scene::{FUNCTIONS, describe_declaration, describe_field, is_name_letter};
use lsp_types::{CompletionItem, CompletionItemKind as Kind, CompletionParams, Documentation};

const KEYWORDS: [(&str, &str, &str); 4] = [
    ("let", "let $", "let $name = value;"),
    ("for", "for $", "for $i in 0..10 { … }"),
    ("include", "include ", "include \"props.bloss\";"),
    ("prefab", "prefab ", "prefab name : base { … }"),
];

pub struct Offer {
    pub label: String,
    pub kind: Kind,
    pub text: String,
    /// How many bytes before the cursor it replaces.
    pub replaces: usize,
    pub detail: Option<String>,
    pub doc: Option<String>,
}

impl Offer {
    pub fn new(label: &str, kind: Kind, typed: &str) -> Self {
        Self { label: label.to_owned(), kind, text: label.to_owned(), replaces: typed.len(), detail: None, doc: None }
    }

    fn word(name: &str, suffix: &str, kind: Kind, typed: &str, doc: String) -> Self {
        Self { text: format!("{name}{suffix}"), doc: Some(doc), ..Self::new(name, kind, typed) }
    }
}

pub fn complete(workspace: &mut Workspace, asked: CompletionParams) -> Option<Vec<CompletionItem>> {
    let (subject, offset) = workspace.subject_at(&asked.text_document_position)?;
    let (cursor, registry) = (Cursor::after(&subject.document.text[..offset]), subject.registry(workspace));
    let (typed, mut choices) = (cursor.typed, Choices { workspace, subject: &subject, cursor: &cursor, offset });
    let declared = |suffix| {
        move |each: &std::sync::Arc<Declaration>| {
            Offer::word(&each.name, suffix, Kind::CLASS, typed, describe_declaration(each))
        }
    };
    let name = typed.trim_end_matches(is_name_letter);
    let mut offers: Vec<Offer> = match &cursor.within {
        Within::Prose => Vec::new(),
        Within::NewVariable => choices.parameters(),
        Within::EntityName => choices.inherited_children(),
        _ if name.ends_with('$') => choices.variables(&typed[name.len() - 1..]),
        Within::ConfigName => registry.with_role(Role::Config).map(declared("")).collect(),
        Within::Bases => choices.prefabs(),
        Within::Include => choices.paths(&["bloss", "bcfg"]),
        Within::Expression => operands(&choices, typed),
        Within::Start => {
            let keyword = |(word, text, usage): &(&str, &str, &str)| Offer {
                text: text.to_string(),
                detail: Some(usage.to_string()),
                ..Offer::new(word, Kind::KEYWORD, typed)
            };
            let own: Vec<Offer> = match cursor.config(&registry) {
                Some(config) => {
                    let keys = config
                        .fields
                        .iter()
                        .map(|field| Offer::word(&field.name, ": ", Kind::FIELD, typed, describe_field(field)));
                    keys.chain(config.statements.iter().map(declared(": "))).collect()
                }
                None if cursor.entity().is_some() => registry.with_role(Role::Component).map(declared(": ")).collect(),
                None => Vec::new(),
            };
            own.into_iter().chain(KEYWORDS.iter().map(keyword)).collect()
        }
        Within::Statement(statement) => match declaration_of(statement.key, cursor.config(&registry), &registry)? {
            (config, Some(key)) => values(&config.fields[key], statement, &mut choices),
            (declaration, None) => {
                let values = statement.field(declaration).map(|field| values(field, statement, &mut choices));
                values.into_iter().flatten().chain(argument_names(declaration, statement, &cursor)).collect()
            }
        },
    };
    let item = |(rank, offer): (usize, Offer)| CompletionItem {
        filter_text: Some(offer.label.clone()),
        label: offer.label,
        kind: Some(offer.kind),
        detail: offer.detail,
        documentation: offer.doc.filter(|doc| !doc.is_empty()).map(|doc| Documentation::MarkupContent(markdown(&doc))),
        sort_text: Some(format!("{rank:06}")),
        text_edit: Some(subject.document.edit(&(offset - offer.replaces..offset), offer.text).into()),
        ..CompletionItem::default()
    };
    // Functions are many, and seldom wanted.
    offers.sort_by_key(|offer| offer.kind == Kind::FUNCTION);
    Some(offers.into_iter().enumerate().map(item).collect())
}

fn argument_names(declaration: &Declaration, statement: &Statement, cursor: &Cursor) -> Vec<Offer> {
    if !statement.is_at_argument_start || cursor.is_quoted || cursor.typed.contains('/') {
        return Vec::new();
    }
    let variant = statement.variant(declaration);
    let by_position =
        declaration.forms.first().and_then(|form| form.fields.first()).filter(|_| statement.first_word.is_some());
    let is_open = |(index, field): &(usize, &Field)| {
        let is_given = by_position == Some(index) || statement.named.iter().any(|(name, _)| *name == field.name);
        !is_given && variant.is_none_or(|word| declaration.variant_has(word, *index))
    };
    let open = declaration.fields.iter().enumerate().filter(is_open);
    open.map(|(_, field)| Offer::word(&field.name, " = ", Kind::FIELD, cursor.typed, describe_field(field))).collect()
}

fn values(field: &Field, statement: &Statement, choices: &mut Choices) -> Vec<Offer> {
    let typed = choices.cursor.typed;
    match field.field_type.item() {
        FieldType::Choice(words) => words.iter().map(|word| Offer::new(word, Kind::ENUM_MEMBER, typed)).collect(),
        FieldType::Bool => ["true", "false"].map(|word| Offer::new(word, Kind::VALUE, typed)).into(),
        FieldType::Text | FieldType::Path | FieldType::Entity => choices.named_by(field, statement),
        _ => operands(choices, typed),
    }
}

fn operands(choices: &Choices, typed: &str) -> Vec<Offer> {
    let name = &typed[typed.trim_end_matches(is_name_letter).len()..];
    // A list that pops up over a number would take the next Enter.
    if name.starts_with(|letter: char| letter.is_numeric())
        || typed.starts_with('#')
        || typed.ends_with('.') && !typed.ends_with("..")
    {
        return Vec::new();
    }
    let functions = FUNCTIONS.iter().map(|function| Offer {
        detail: Some(function.signature()),
        ..Offer::word(function.name, "", Kind::FUNCTION, name, function.doc.to_owned())
    });
    choices.variables(name).into_iter().chain(functions).collect()
}
