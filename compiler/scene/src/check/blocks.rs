//! Files and configs: which statements they may hold.

use super::{Checker, Contents, effects, input, older};
use crate::expand::{Context, Drafts};
use crate::suggest::{list, suggestion};
use crate::testing::{self, Block};
use crate::{Code, Diagnostic, Record, Span};
use bloss_bundle::configs::Game;
use bloss_bundle::schema::{Declaration, Declared, Role};
use bloss_grammar::tree::{Item, Name, Statement};
use std::collections::HashMap;
use std::sync::Arc;

impl<'a> Checker<'a> {
    pub(super) fn file(mut self) -> Contents {
        let body = self.body(&self.trees.get(self.context.file).items, &[]);
        let (drafts, mut contents) = (self.draft_entities(body.entities), Contents::default());
        let (mut spawnable, mut merged_counts) = (Vec::new(), HashMap::<_, usize>::new());
        for (Statement { name, .. }, context) in body.statements {
            self.context = context;
            let message = format!("`{}` is outside any block", name.text);
            let help = "put it inside an `[entity] { … }` or a `<config> { … }`";
            self.report(Diagnostic::new(Code::Misplaced, self.span(&name.span), message).help(help));
        }
        for (name, items, context) in body.configs {
            self.context = context;
            if self.spent.is_exhausted {
                break;
            }
            let Some((label, record)) = self.config_or_test(name, items) else { continue };
            let count = merged_counts.entry((record.name().to_owned(), label.clone())).or_default();
            *count += record.statements.len();
            if self.require_few_merged(*count, record.span).is_err() {
                break;
            }
            if record.name() == Game::NAME {
                self.context = context;
                self.draft_listed_prefabs(&record, &mut spawnable);
            }
            match label {
                Some(name) => contents.tests.push(Block { name, record, is_shared: false }),
                None => contents.configs.push(record),
            }
        }
        let unused = self.draft_unused_prefabs();
        contents.entities = self.entities(drafts);
        contents.spawnable =
            spawnable.into_iter().map(|drafts| self.entities(drafts)).filter(|all| !all.is_empty()).collect();
        self.is_unused = true;
        let unused = self.entities(unused);
        self.index.iter_mut().for_each(|index| index.note_entities(&unused, |id| unused[id].outer));
        Contents { is_partial: self.is_partial || self.spent.is_exhausted, ..contents }
    }

    fn draft_listed_prefabs(&mut self, game: &Record, spawnable: &mut Vec<Drafts<'a>>) {
        let (names, list, context) = (game.read::<Game>().prefabs, game.span_of("prefabs"), self.context);
        if self.require_few_spawnable(spawnable.len() + names.len(), list).is_ok() {
            for name in names {
                self.context = context;
                spawnable.extend(self.draft_spawnable(&name, list));
            }
        }
    }

    fn config_statements(&mut self, items: &'a [Item]) -> Vec<(&'a Statement, Context)> {
        let body = self.body(items, &[]);
        self.refuse_configs(&body);
        for block in &body.entities {
            self.context = block.context;
            let span = self.span(&block.definition.name.span);
            let misplaced = Diagnostic::new(Code::Misplaced, span, "an entity cannot be inside a config");
            self.report(misplaced.help("close the config with `}` before it"));
        }
        body.statements
    }

    pub(super) fn declaration(&mut self, role: Role, name: &Name) -> Option<Arc<Declaration>> {
        let (span, text) = (self.span(&name.span), name.text.as_str());
        let noun = if role == Role::Component { "component" } else { "config" };
        let unknown = Diagnostic::new(Code::UnknownName, span, format!("unknown {noun} `{}`", self.excerpt(span)));
        match self.setup.registry.get(text) {
            Some(declaration) if declaration.role == role => return Some(Arc::clone(declaration)),
            Some(_) if role == Role::Config => {
                self.report(unknown.help(format!("it is a component: write `[name] {{ {text}: …; }}`")));
            }
            Some(_) => {
                self.report(unknown.help(format!("it is a config: write `<{text}> {{ … }}` outside the entity")))
            }
            // The parser has reported it.
            None if text.is_empty() => {}
            None => {
                let names: Vec<&str> = self.setup.registry.with_role(role).map(|each| each.name.as_str()).collect();
                let owner = self.setup.registry.with_role(role).find(|each| each.field_index(text).is_some());
                let holds_it = |config: &&Arc<Declaration>| config.statements.iter().any(|each| each.name == text);
                let config = self.setup.registry.with_role(Role::Config).find(holds_it);
                let help = match (config, owner) {
                    (Some(config), _) => format!("it belongs in a config: `<{}> {{ {text}: …; }}`", config.name).into(),
                    (_, Some(owner)) if role == Role::Component => {
                        format!("it is an argument, as in `{}: {text} = …;`", owner.name).into()
                    }
                    _ => suggestion(text, &format!("{noun}s"), names),
                };
                self.report(unknown.help(help));
            }
        }
        None
    }

    /// Only a test has a name of its own, after the word `test`.
    fn config_or_test(&mut self, header: &Name, body: &'a [Item]) -> Option<(Option<String>, Record)> {
        let (kind, label) = header.text.split_once(char::is_whitespace).unwrap_or((&header.text, ""));
        if kind != testing::Settings::NAME {
            let is_named = !label.is_empty() && self.setup.registry.get(kind).is_none();
            let kind = Name { text: kind.to_owned(), span: header.span.start..header.span.start + kind.len() };
            return Some((None, self.config(if is_named { &kind } else { header }, body)?));
        }
        let label = label.trim();
        let unquoted = ['"', '~'].into_iter().find_map(|quote| label.strip_prefix(quote)?.strip_suffix(quote));
        let (name, start) = (unquoted.unwrap_or(label), header.span.end.saturating_sub(label.len()));
        let filled =
            (!label.starts_with('~')).then(|| self.fill_in(name, start + usize::from(unquoted.is_some()), false));
        let name = filled.and_then(Result::ok).unwrap_or_else(|| name.to_owned());
        Some((Some(name), self.config(&Name { text: kind.to_owned(), span: header.span.clone() }, body)?))
    }

    fn config(&mut self, name: &Name, body: &'a [Item]) -> Option<Record> {
        let declaration = self.declaration(Role::Config, name)?;
        let mut record = Record::new(&declaration, self.span(&name.span));
        let statements = self.config_statements(body);
        if self.spent.is_exhausted {
            return None;
        }
        for (statement, context) in statements {
            self.context = context;
            let (key, span) = (&statement.name.text, self.span(&statement.name.span));
            if let Some(kind) = declaration.statements.iter().find(|kind| kind.name == *key) {
                let mut statement = self.component(kind, statement);
                self.require_fields(&mut statement);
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
