//! Entities and configs: which statements they may hold.

use super::{Checker, Contents, effects, input, older, rules};
use crate::suggest::{list, suggestion};
use crate::testing::{self, Block};
use crate::{Code, Diagnostic, Entity, Record, Span};
use bloss_bundle::schema::{Declaration, Declared, Role};
use bloss_grammar::tree::{Definition, Item, ItemKind, Name, Statement};
use std::sync::Arc;

/// Names that belong to the language but have no declaration, and so no meaning, in this version.
const RESERVED: [(Role, &str); 1] = [(Role::Config, "global_illumination")];

impl Checker<'_> {
    pub(super) fn file(mut self) -> Contents {
        let tree = bloss_grammar::parse(self.text);
        tree.errors.iter().for_each(|error| self.syntax_error(error));
        if self.text.trim().is_empty() {
            let empty = Diagnostic::new(Code::Suspicious, self.span(&(0..0)), "this file is empty");
            self.report(empty.help("save it again, or add an `[entity] { … }` or a `<config> { … }`"));
        }
        let mut contents = Contents::default();
        for item in &tree.items {
            match &item.kind {
                ItemKind::Entity(definition) => {
                    let next_error =
                        tree.errors.get(tree.errors.partition_point(|error| error.span.start < item.span.start));
                    let is_well_formed = next_error.is_none_or(|error| error.span.start >= item.span.end);
                    contents.entities.push(self.entity(definition, is_well_formed));
                }
                ItemKind::Config { name, body } => self.config_or_test(name, body, &mut contents),
                ItemKind::Statement(Statement { name, .. }) => {
                    let message = format!("`{}` is outside any block", name.text);
                    let help = "put it inside an `[entity] { … }` or a `<config> { … }`";
                    self.report(Diagnostic::new(Code::Misplaced, self.span(&name.span), message).help(help));
                }
                _ => self.unsupported_item(item),
            }
        }
        contents
    }

    fn unsupported_item(&mut self, item: &Item) {
        let (what, range) = match &item.kind {
            ItemKind::Include(path) => ("`include`", &path.span),
            ItemKind::Let { name, .. } => ("`let`", &name.span),
            ItemKind::For { name, .. } => ("`for`", &name.span),
            ItemKind::Prefab(definition) => ("prefabs", &definition.name.span),
            _ => ("nested entities", &item.span),
        };
        let diagnostic = self.unsupported(what, self.span(range));
        self.report(diagnostic);
    }

    /// Leaving such syntax out would lose part of the scene, so only a syntax check lets it pass.
    pub(super) fn unsupported(&self, what: &str, span: Span) -> Diagnostic {
        let code = if self.assets.is_some() { Code::UnsupportedSyntax } else { Code::NoEffect };
        Diagnostic::new(code, span, format!("this version of bloss parses {what} but cannot compile it"))
            .help("write each entity out in full, at the top level of the file")
    }

    fn statements<'t>(&mut self, body: &'t [Item]) -> Vec<&'t Statement> {
        let statement = |item: &'t Item| match &item.kind {
            ItemKind::Statement(statement) => Some(statement),
            _ => {
                self.unsupported_item(item);
                None
            }
        };
        body.iter().filter_map(statement).collect()
    }

    fn declaration(&mut self, role: Role, name: &Name) -> Option<Arc<Declaration>> {
        let (span, text) = (self.span(&name.span), name.text.as_str());
        let noun = if role == Role::Component { "component" } else { "config" };
        let unknown = Diagnostic::new(Code::UnknownName, span, format!("unknown {noun} `{}`", self.excerpt(span)));
        match self.registry.get(text) {
            Some(declaration) if declaration.role == role => return Some(Arc::clone(declaration)),
            Some(_) if role == Role::Config => {
                self.report(unknown.help(format!("it is a component: write `[name] {{ {text}: …; }}`")));
            }
            Some(_) => {
                self.report(unknown.help(format!("it is a config: write `<{text}> {{ … }}` outside the entity")))
            }
            None if RESERVED.contains(&(role, text)) => {
                let idle = Diagnostic::new(Code::NoEffect, span, format!("`{text}` has no effect"));
                self.report(idle.help("this version of bloss knows the name, and leaves it out of the bundle"));
            }
            // The parser has reported it.
            None if text.is_empty() => {}
            None => {
                let names: Vec<&str> = self.registry.with_role(role).map(|each| each.name.as_str()).collect();
                let owner = self.registry.with_role(role).find(|each| each.field_index(text).is_some());
                let holds_it = |config: &&Arc<Declaration>| config.statements.iter().any(|each| each.name == text);
                let config = self.registry.with_role(Role::Config).find(holds_it);
                let help = match (config, owner) {
                    (Some(config), _) => format!("it belongs in a config: `<{}> {{ {text}: …; }}`", config.name),
                    (_, Some(owner)) if role == Role::Component => {
                        format!("it is an argument, as in `{}: {text} = …;`", owner.name)
                    }
                    _ => suggestion(text, &format!("{noun}s"), names),
                };
                self.report(unknown.help(help));
            }
        }
        None
    }

    fn entity(&mut self, definition: &Definition, is_well_formed: bool) -> Entity {
        let span = self.span(&definition.name.span);
        if let Some(base) = definition.bases.first() {
            self.report(self.unsupported("prefabs", self.span(&base.span)));
        } else if definition.name.text.contains('$') {
            self.report(self.unsupported("variables", span));
        }
        let mut entity = Entity { name: definition.name.text.clone(), span, components: Vec::new() };
        // A garbled component or a prefab may well supply the companion that seems to be missing.
        let mut is_complete = is_well_formed && definition.bases.is_empty();
        for statement in self.statements(&definition.body) {
            let Some(declaration) = self.declaration(Role::Component, &statement.name) else {
                is_complete = false;
                continue;
            };
            let mut record = self.component(&declaration, statement);
            effects::complete(&mut record);
            let span = record.span;
            self.diagnostics
                .extend(record.join(&mut entity.components).map(|earlier| replaced(&declaration.name, span, earlier)));
        }
        older::upgrade(&mut entity, self.diagnostics);
        rules::entity(&entity, is_complete, self.diagnostics);
        entity
    }

    /// Only a test has a name of its own, after the word `test`.
    fn config_or_test(&mut self, header: &Name, body: &[Item], contents: &mut Contents) {
        let (kind, label) = header.text.split_once(char::is_whitespace).unwrap_or((&header.text, ""));
        if kind != testing::Settings::NAME {
            let is_named = !label.is_empty() && self.registry.get(kind).is_none();
            let kind = Name { text: kind.to_owned(), span: header.span.start..header.span.start + kind.len() };
            return contents.configs.extend(self.config(if is_named { &kind } else { header }, body));
        }
        let label = label.trim();
        let unquoted = ['"', '~'].into_iter().find_map(|quote| label.strip_prefix(quote)?.strip_suffix(quote));
        let record = self.config(&Name { text: kind.to_owned(), span: header.span.clone() }, body);
        contents.tests.extend(record.map(|record| Block {
            name: unquoted.unwrap_or(label).to_owned(),
            record,
            is_shared: false,
        }));
    }

    fn config(&mut self, name: &Name, body: &[Item]) -> Option<Record> {
        let declaration = self.declaration(Role::Config, name)?;
        let mut record = Record::new(&declaration, self.span(&name.span));
        for statement in self.statements(body) {
            let (key, span) = (&statement.name.text, self.span(&statement.name.span));
            if let Some(kind) = declaration.statements.iter().find(|kind| kind.name == *key) {
                let statement = self.component(kind, statement);
                self.diagnostics.extend(older::warning(&statement));
                effects::pass(&statement, self.diagnostics);
                self.diagnostics
                    .extend(statement.join(&mut record.statements).map(|earlier| replaced(key, span, earlier)));
                continue;
            }
            let all_fields: Vec<usize> = (0..declaration.fields.len()).collect();
            let Some(field) = self.field_named(&mut record, &statement.name, &all_fields) else { continue };
            if let Some(earlier) = record.origins[field].take() {
                self.report(replaced(key, span, earlier));
            }
            self.config_key(&mut record, field, statement);
        }
        let exclusive = declaration
            .exclusive_fields
            .iter()
            .map(|&field| (declaration.fields[field].name.as_str(), record.origins[field]));
        let written: Vec<(&str, Span)> = exclusive.clone().filter_map(|(name, origin)| Some((name, origin?))).collect();
        if let [(first, first_span), (second, second_span), ..] = written[..] {
            let conflict =
                Diagnostic::new(Code::Conflict, second_span, format!("`{first}` and `{second}` are both set"));
            let help = format!("keep one of {}", list(exclusive.map(|(name, _)| name), "and"));
            self.report(conflict.related(first_span, format!("`{first}` is set here")).help(help));
        }
        input::check(&record, self.diagnostics);
        Some(record)
    }
}

pub(super) fn replaced(name: &str, span: Span, earlier: Span) -> Diagnostic {
    Diagnostic::new(Code::Replaced, span, format!("`{name}` is given twice, and this one replaces the first"))
        .related(earlier, "this one is ignored")
        .help("keep one of them")
}
