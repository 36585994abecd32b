//! The syntax tree. Every node keeps its place in the text, and so does every comment.

use std::ops::Range;

/// A range of bytes in the source text.
pub type Span = Range<usize>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    pub items: Vec<Item>,
    /// In order. A comment belongs with the nodes whose spans lie around it.
    pub comments: Vec<Comment>,
    pub errors: Vec<SyntaxError>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comment {
    /// With its slashes.
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub kind: ItemKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    /// `<name> { … }`
    Config { name: Name, body: Vec<Item> },
    /// `[name : base] { … }`
    Entity(Definition),
    /// `prefab name : base { … }`
    Prefab(Definition),
    /// `name: arguments;`
    Statement(Statement),
    /// `include path;`
    Include(Value),
    /// `let $name = value;`
    Let { name: Name, value: Value },
    /// `for $name in start..end { … }`
    For { name: Name, start: Value, end: Value, body: Vec<Item> },
}

impl ItemKind {
    /// What stands between its braces, if it has any.
    pub fn body(&self) -> &[Item] {
        match self {
            Self::Config { body, .. } | Self::For { body, .. } => body,
            Self::Entity(definition) | Self::Prefab(definition) => &definition.body,
            Self::Statement(_) | Self::Include(_) | Self::Let { .. } => &[],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub name: Name,
    pub bases: Vec<Name>,
    pub body: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub name: Name,
    pub arguments: Vec<Argument>,
    /// A syntax error was reported in it, so its arguments may be incomplete.
    pub is_malformed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub kind: ValueKind,
    pub span: Span,
}

impl Value {
    /// The values that it is made of.
    pub fn parts(&self) -> Vec<&Value> {
        match &self.kind {
            ValueKind::Tuple(values) | ValueKind::Call { arguments: values, .. } => values.iter().collect(),
            ValueKind::Negation(operand) => vec![operand],
            ValueKind::Chain { first, rest } => {
                [&**first].into_iter().chain(rest.iter().map(|(_, operand)| operand)).collect()
            }
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ValueKind {
    Number(f64),
    /// Three or six hex digits, without their `#`.
    Color(String),
    /// A bare word or path.
    Word(String),
    /// What stands between quotes or tildes.
    String(String),
    /// Anything in parentheses, a single value included.
    Tuple(Vec<Value>),
    /// Without its `$`.
    Variable(String),
    Call {
        function: Name,
        arguments: Vec<Value>,
    },
    Negation(Box<Value>),
    /// Operators of one precedence, applied from the left. Flat, so that length is not depth.
    Chain {
        first: Box<Value>,
        rest: Vec<(Operator, Value)>,
    },
    /// Stands where a syntax error was reported.
    Malformed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub kind: SyntaxErrorKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxErrorKind {
    /// The span is the opening `(`, `[`, `<`, `{` or quote.
    Unclosed(char),
    /// The span is a header that no `{` follows.
    MissingBody,
    /// The span is a header with nothing in it.
    MissingName,
    /// Text where `,` or `)` should be.
    InTuple,
    /// Text where `,` or `;` should be.
    InStatement,
    /// Text where a statement or a block should start.
    Stray,
    /// A `}` that closes nothing.
    StrayClose,
    TooDeep,
}
