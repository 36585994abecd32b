//! Turns pest's pairs into the syntax tree.

use crate::tree::{
    Argument, Comment, Definition, File, Item, ItemKind, Name, Operator, Span, Statement, SyntaxError, SyntaxErrorKind,
    Value, ValueKind,
};
use pest::Parser;
use pest::iterators::Pair;

#[derive(pest_derive::Parser)]
#[grammar = "bloss.pest"]
struct Grammar;

type Node<'a> = Pair<'a, Rule>;

/// Parses any text. What is malformed is listed in [`File::errors`] and the rest is kept.
pub fn parse(text: &str) -> File {
    let mut builder = Builder::default();
    let root = match Grammar::parse(Rule::file, text) {
        Ok(mut pairs) => pairs.next().expect("a match has its root"),
        // The grammar matches every input, so only pest's own limits lead here.
        Err(_) => {
            builder.report(SyntaxErrorKind::TooDeep, 0..0);
            return File { errors: builder.errors, ..File::default() };
        }
    };
    let comments = root.clone().into_inner().flatten().filter(|node| node.as_rule() == Rule::comment);
    let comments = comments.map(|node| Comment { text: node.as_str().to_owned(), span: span_of(&node) }).collect();
    let items = builder.items(root);

    let mut errors = builder.errors;
    // Nesting past the limit swallows the rest of the file, closing brackets included.
    if errors.iter().any(|error| error.kind == SyntaxErrorKind::TooDeep) {
        errors.retain(|error| !matches!(error.kind, SyntaxErrorKind::Unclosed('{' | '(')));
    }
    errors.sort_by_key(|error| error.span.start);
    File { items, comments, errors }
}

fn span_of(node: &Node) -> Span {
    node.as_span().start()..node.as_span().end()
}

fn first_byte(node: &Node) -> Span {
    node.as_span().start()..node.as_span().start() + 1
}

/// The span of a node's first line, without white space around it.
fn first_line(node: &Node) -> Span {
    let text = node.as_str().trim_start();
    let start = node.as_span().end() - text.len();
    start..start + text.lines().next().unwrap_or("").trim_end().len()
}

/// Whether an item is on the line of a block's header, or on one that is indented further.
fn is_laid_out_within(text: &str, header: &Span, item: &Span) -> bool {
    let indent = |at: usize| {
        text[text[..at].rfind('\n').map_or(0, |end| end + 1)..].find(|letter| !matches!(letter, ' ' | '\t'))
    };
    item.start < header.end || indent(item.start) > indent(header.start)
}

fn name_of(node: &Node) -> Name {
    Name { text: node.as_str().trim().to_owned(), span: first_line(node) }
}

fn children(node: Node) -> impl Iterator<Item = Node> {
    node.into_inner().filter(|child| child.as_rule() != Rule::comment)
}

fn required<'a>(nodes: &mut impl Iterator<Item = Node<'a>>) -> Node<'a> {
    nodes.next().expect("the grammar requires this node")
}

#[derive(Default)]
struct Builder {
    errors: Vec<SyntaxError>,
    /// Items found inside a block that never closes, which were probably meant to follow it.
    displaced: Vec<Item>,
}

impl Builder {
    fn report(&mut self, kind: SyntaxErrorKind, span: Span) {
        self.errors.push(SyntaxError { kind, span });
    }

    fn items(&mut self, parent: Node) -> Vec<Item> {
        let mut items = Vec::new();
        let mut follows_stray = false;
        for node in children(parent) {
            let (rule, span) = (node.as_rule(), span_of(&node));
            let kind = match rule {
                Rule::config => {
                    let Definition { name, body, .. } = self.definition(node);
                    Some(ItemKind::Config { name, body })
                }
                Rule::entity => Some(ItemKind::Entity(self.definition(node))),
                Rule::prefab => Some(ItemKind::Prefab(self.definition(node))),
                Rule::statement => Some(ItemKind::Statement(self.statement(node))),
                Rule::include | Rule::binding | Rule::repeat => Some(self.directive(node)),
                // Several lines of something else are one mistake, not many.
                Rule::stray if !follows_stray => {
                    self.report(SyntaxErrorKind::Stray, first_line(&node));
                    None
                }
                Rule::stray_close => {
                    self.report(SyntaxErrorKind::StrayClose, span.clone());
                    None
                }
                _ => None,
            };
            follows_stray = rule == Rule::stray;
            let end = self.displaced.first().map_or(span.end, |next| next.span.start);
            items.extend(kind.map(|kind| Item { kind, span: span.start..end }));
            items.append(&mut self.displaced);
        }
        items
    }

    fn definition(&mut self, node: Node) -> Definition {
        let (opening, header) = (first_byte(&node), first_line(&node));
        let mut parts = children(node);
        let name = name_of(&required(&mut parts));
        if name.text.is_empty() {
            self.report(SyntaxErrorKind::MissingName, opening.clone());
        }
        let mut definition = Definition { name, bases: Vec::new(), body: Vec::new() };
        for part in parts {
            match part.as_rule() {
                Rule::bases => definition.bases = children(part).map(|base| name_of(&base)).collect(),
                Rule::missing_angle => self.report(SyntaxErrorKind::Unclosed('<'), opening.clone()),
                Rule::missing_bracket => self.report(SyntaxErrorKind::Unclosed('['), opening.clone()),
                _ => definition.body = self.body(part, header.clone()),
            }
        }
        definition
    }

    fn body(&mut self, node: Node, header: Span) -> Vec<Item> {
        let last = node.clone().into_inner().next_back().map(|last| last.as_rule());
        match node.as_rule() {
            Rule::too_deep => self.report(SyntaxErrorKind::TooDeep, first_byte(&node)),
            Rule::braceless_block => self.report(SyntaxErrorKind::MissingBody, header),
            _ if last == Some(Rule::missing_close) => {
                self.report(SyntaxErrorKind::Unclosed('{'), first_byte(&node));
                let (text, mut items) = (node.get_input(), self.items(node));
                let is_inside = |item: &&Item| {
                    matches!(item.kind, ItemKind::Statement(_)) || is_laid_out_within(text, &header, &item.span)
                };
                self.displaced = items.split_off(items.iter().take_while(is_inside).count());
                return items;
            }
            _ => {}
        }
        self.items(node)
    }

    fn directive(&mut self, node: Node) -> ItemKind {
        let (rule, header) = (node.as_rule(), first_line(&node));
        let mut parts = children(node);
        let variable = |node: Node| Name { text: node.as_str()[1..].to_owned(), span: span_of(&node) };
        let kind = match rule {
            Rule::include => ItemKind::Include(self.value(required(&mut parts))),
            Rule::binding => {
                ItemKind::Let { name: variable(required(&mut parts)), value: self.value(required(&mut parts)) }
            }
            _ => ItemKind::For {
                name: variable(required(&mut parts)),
                start: self.value(required(&mut parts)),
                end: self.value(required(&mut parts)),
                body: self.body(required(&mut parts), header),
            },
        };
        if let Some(junk) = parts.next() {
            self.report(SyntaxErrorKind::InStatement, first_line(&junk));
        }
        kind
    }

    fn statement(&mut self, node: Node) -> Statement {
        let errors_before = self.errors.len();
        let mut parts = children(node);
        let name = name_of(&required(&mut parts));
        let mut arguments = Vec::new();
        for part in parts {
            if part.as_rule() == Rule::junk {
                self.report(SyntaxErrorKind::InStatement, first_line(&part));
                continue;
            }
            let mut pieces = children(part).peekable();
            let name = pieces.next_if(|piece| piece.as_rule() == Rule::name).map(|name| name_of(&name));
            arguments.push(Argument { name, value: self.value(required(&mut pieces)) });
        }
        // Later errors in a statement are echoes of the first.
        self.errors.truncate(errors_before + 1);
        Statement { name, arguments, is_malformed: self.errors.len() > errors_before }
    }

    fn value(&mut self, node: Node) -> Value {
        let (span, text) = (span_of(&node), node.as_str());
        let kind = match node.as_rule() {
            Rule::sum | Rule::product => self.chain(node),
            Rule::signed => self.signed(node),
            Rule::number => {
                ValueKind::Number(text.trim_end_matches(['f', 'F']).parse().expect("the grammar's numbers are Rust's"))
            }
            Rule::color => ValueKind::Color(text[1..].to_owned()),
            Rule::word => ValueKind::Word(text.to_owned()),
            Rule::string => ValueKind::String(text[1..text.len() - 1].to_owned()),
            Rule::variable => ValueKind::Variable(text[1..].to_owned()),
            Rule::tuple => ValueKind::Tuple(self.tuple(node)),
            Rule::call => {
                let mut parts = children(node);
                let function = name_of(&required(&mut parts));
                match self.value(required(&mut parts)).kind {
                    ValueKind::Tuple(arguments) => ValueKind::Call { function, arguments },
                    malformed => malformed,
                }
            }
            Rule::unclosed_string => {
                self.report(SyntaxErrorKind::Unclosed(char::from(text.as_bytes()[0])), first_byte(&node));
                ValueKind::Malformed
            }
            _ => {
                self.report(SyntaxErrorKind::TooDeep, first_byte(&node));
                ValueKind::Malformed
            }
        };
        Value { kind, span }
    }

    fn chain(&mut self, node: Node) -> ValueKind {
        let mut parts = children(node);
        let first = self.value(required(&mut parts));
        let mut rest = Vec::new();
        while let Some(operator) = parts.next() {
            let operator = match operator.as_str() {
                "+" => Operator::Add,
                "-" => Operator::Subtract,
                "*" => Operator::Multiply,
                "/" => Operator::Divide,
                _ => Operator::Remainder,
            };
            rest.push((operator, self.value(required(&mut parts))));
        }
        if rest.is_empty() { first.kind } else { ValueKind::Chain { first: Box::new(first), rest } }
    }

    fn signed(&mut self, node: Node) -> ValueKind {
        let mut parts = children(node).peekable();
        let mut is_negative = false;
        while let Some(sign) = parts.next_if(|part| part.as_rule() == Rule::additive) {
            is_negative ^= sign.as_str() == "-";
        }
        let operand = self.value(required(&mut parts));
        match operand.kind {
            kind if !is_negative => kind,
            ValueKind::Number(number) => ValueKind::Number(-number),
            _ => ValueKind::Negation(Box::new(operand)),
        }
    }

    fn tuple(&mut self, node: Node) -> Vec<Value> {
        let opening = first_byte(&node);
        let mut values = Vec::new();
        for part in children(node) {
            match part.as_rule() {
                Rule::unclosed_tuple if part.as_str().ends_with(')') => {
                    self.report(SyntaxErrorKind::InTuple, first_line(&part))
                }
                Rule::unclosed_tuple => self.report(SyntaxErrorKind::Unclosed('('), opening.clone()),
                _ => values.push(self.value(part)),
            }
        }
        values
    }
}
