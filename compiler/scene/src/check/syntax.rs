//! Words for the parser's errors.

use super::shortened;
use crate::{Code, Diagnostic, FileId};
use bloss_grammar::tree::{SyntaxError, SyntaxErrorKind};

pub(crate) const OTHER_QUOTES: [char; 9] = ['“', '”', '„', '‘', '’', '‚', '«', '»', '\''];

const PARAMETERS: &str =
    "a prefab's parameters are the `let`s in its block, and are set as in `[name : prefab] { let $size = 2; }`";

/// Whether a header names a prefab as if it were a function.
fn takes_arguments(header: &str) -> bool {
    let end = header.find(['(', '{', ']', '\n']).filter(|&end| header[end..].starts_with('('));
    end.is_some_and(|end| header.starts_with("prefab") || header.starts_with('[') && header[..end].contains(':'))
}

pub(crate) fn explain(error: &SyntaxError, file: FileId, text: &str) -> Diagnostic {
    let (span, written) = (file.span(&error.span), &text[error.span.clone()]);
    let found = shortened(written);
    let unexpected = |expected: &str, usual_help: &str| {
        let found = if found.is_empty() { "nothing".to_owned() } else { format!("`{found}`") };
        let help = foreign_syntax(written).unwrap_or(usual_help);
        Diagnostic::new(Code::Unexpected, span, format!("expected {expected}, found {found}")).help(help)
    };
    match error.kind {
        SyntaxErrorKind::Unclosed(opening) => {
            let help = match opening {
                '(' => "add `)` after the last value".to_owned(),
                '{' => "add `}` after the block's last statement".to_owned(),
                '[' if takes_arguments(&text[error.span.start..]) => PARAMETERS.to_owned(),
                '[' => "an entity starts as `[name] {`".to_owned(),
                '<' => "a config starts as `<name> {`".to_owned(),
                quote => format!("end the text with `{quote}` on the same line"),
            };
            Diagnostic::new(Code::Unclosed, span, format!("this `{opening}` is never closed")).help(help)
        }
        SyntaxErrorKind::MissingBody if takes_arguments(&text[error.span.start..]) => {
            Diagnostic::new(Code::Unexpected, span, "expected `{`, found `(`").help(PARAMETERS)
        }
        SyntaxErrorKind::MissingBody => Diagnostic::new(Code::Unexpected, span, "this block has no opening `{`")
            .help("put its statements between `{` and `}`"),
        SyntaxErrorKind::MissingName => Diagnostic::new(Code::Unexpected, span, "this block has no name")
            .help("name it, as in `[ball]` or `<render>`"),
        SyntaxErrorKind::InTuple => unexpected("`,` or `)`", "write a vector as `(1, 2, 3)`"),
        SyntaxErrorKind::InStatement => unexpected(
            "`,` or `;`",
            "separate values with commas, and quote text that has spaces, colons or parentheses",
        ),
        SyntaxErrorKind::Stray => {
            let is_word = written.bytes().all(|letter| letter.is_ascii_lowercase() || letter == b'_');
            let with_colon = format!("a statement has a colon, also with no values: `{written}: ;`");
            let usual =
                if is_word { &with_colon } else { "write `name: values;`, `[entity] { … }` or `<config> { … }`" };
            unexpected("a statement or a block", usage(written).unwrap_or(usual))
        }
        SyntaxErrorKind::StrayClose => Diagnostic::new(Code::Unexpected, span, "this `}` closes nothing")
            .help("remove it, or add the `{` that it belongs to"),
        SyntaxErrorKind::TooDeep => {
            Diagnostic::new(Code::TooDeep, span, "brackets are nested too deeply").help("use at most 48 levels")
        }
    }
}

/// Help for text that starts like one of the language's own words.
fn usage(text: &str) -> Option<&'static str> {
    Some(match text.split(|letter: char| !letter.is_alphabetic()).next()? {
        "let" | "var" | "const" => "a variable is written `let $name = value;`",
        "" if text.starts_with('$') => "a variable is written `let $name = value;`, and never changes",
        "for" => "a loop is written `for $i in 0..10 { … }`, and leaves out its upper bound",
        "prefab" => "a prefab is written `prefab name : base { … }`, with letters, digits and `_` in its name",
        "include" | "import" | "use" => "a file is included with `include \"props.bloss\";`",
        "if" | "else" | "while" => "there are no conditions; `for $_ in 0..$is_wanted { … }` runs once or never",
        _ => return None,
    })
}

/// Help for habits from other languages and from word processors.
pub(super) fn foreign_syntax(text: &str) -> Option<&'static str> {
    if text.starts_with("#include") {
        usage("include")
    } else if text.starts_with('#') || text.starts_with("/*") {
        Some("comments start with `//`")
    } else if text.contains(OTHER_QUOTES) {
        Some("quote text with straight double quotes, as in \"text\"")
    } else if text.contains(['−', '–', '—']) {
        Some("write a minus sign as a plain `-`")
    } else if text
        .contains(['\u{FEFF}', '\u{200B}', '\u{200C}', '\u{200D}', '\u{200E}', '\u{200F}', '\u{2060}', '\u{AD}'])
    {
        Some("it holds an invisible character, as pasted text can; type it again")
    } else if text.contains(['，', '；', '：', '（', '）']) {
        Some("write punctuation in its plain form, not full-width")
    } else {
        None
    }
}
