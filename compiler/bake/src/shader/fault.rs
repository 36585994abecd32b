//! naga's errors, as diagnostics at the user's own lines.

use bloss_scene::{Code, Diagnostic, FileId, Span, closest, list};
use naga::front::wgsl::ParseError;
use naga::valid::{FunctionError, ValidationError};
use naga::{Scalar, TypeInner, VectorSize, WithSpan};
use std::error::Error;
use std::ops::Range;

pub struct Fault {
    code: Code,
    message: String,
    help: String,
    /// Bytes of the user's file with a few words on each, the main place first.
    places: Vec<(Range<usize>, String)>,
}

/// Where a user's text is in what naga reads.
#[derive(Clone, Copy)]
pub struct Window {
    pub start: usize,
    pub length: usize,
}

const SEE_THE_PRELUDE: &str = "bloss declares that name for every shader; give yours another";
const NO_DIRECTIVES: &str =
    "the file follows bloss's own declarations, so leave this out; a function can have `@diagnostic(…)`";

impl Window {
    fn own(self, span: naga::Span) -> Option<Range<usize>> {
        let range = span.to_range()?;
        Some(range.start.checked_sub(self.start)?.min(self.length)..(range.end - self.start).min(self.length))
    }

    pub fn fault(self, span: naga::Span, message: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault {
            places: self.own(span).map(|range| (range, String::new())).into_iter().collect(),
            ..Fault::new(message, help)
        }
    }

    pub fn of_parsing(self, error: &ParseError, source: &str) -> Fault {
        let mut places: Vec<_> =
            error.labels().filter_map(|(span, label)| Some((self.own(span)?, label.to_owned()))).collect();
        if let Some(field) = error.message().strip_prefix("invalid field accessor ") {
            let help = known_fields(field.trim_matches('`'), &source[..self.start]);
            places.iter_mut().for_each(|(_, label)| label.clear());
            return Fault { code: Code::BadShader, message: format!("this value has no field {field}"), help, places };
        }
        let is_taken = error.message().starts_with("redefinition") && places.len() < error.labels().len();
        let label = places.first_mut().map(|(_, label)| std::mem::take(label)).filter(|label| !label.is_empty());
        let notes = joined(error.notes());
        let help = match label {
            _ if is_taken => SEE_THE_PRELUDE.to_owned(),
            _ if error.message().ends_with("global directive") => NO_DIRECTIVES.to_owned(),
            _ if !notes.is_empty() => notes,
            Some(label) if !error.message().contains(&label) => label,
            _ => "correct the WGSL here".to_owned(),
        };
        Fault {
            code: Code::BadShader,
            message: error.message().replace("found \"\"", "found the end of the file"),
            help,
            places,
        }
    }

    /// naga goes from the function inwards, and the last it says is the most telling.
    pub fn of_validation(self, error: &WithSpan<ValidationError>) -> Fault {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source());
        let message = match error.as_inner() {
            ValidationError::Function { source: FunctionError::InvalidStoreTypes { .. }, .. } => {
                "the two sides of this assignment have different types".to_owned()
            }
            ValidationError::Function { source: FunctionError::InvalidReturnType { expression: None, .. }, .. } => {
                return self.fault(
                    error.spans().last().map(|(span, _)| *span).unwrap_or_default(),
                    "this can end without a result",
                    "`return` a value on every path",
                );
            }
            _ => causes.last().map(|cause| plain(&with_wgsl_types(cause.to_string()))).unwrap_or_default(),
        };
        let narrowest = error.spans().filter_map(|(span, _)| self.own(*span)).min_by_key(Range::len);
        let help = "check the types here; WGSL converts none by itself, and bloss allows only what every GPU can run";
        Fault {
            places: narrowest.map(|range| (range, String::new())).into_iter().collect(),
            ..Fault::new(message, help)
        }
    }
}

/// naga does not say which type lacks a field, so the help draws on all of the prelude's.
fn known_fields(wrong: &str, prelude: &str) -> String {
    let module = naga::front::wgsl::parse_str(prelude).unwrap_or_default();
    let structs = module.types.iter().filter_map(|(_, each)| match &each.inner {
        TypeInner::Struct { members, .. } => {
            Some((each.name.as_deref()?, members.iter().filter_map(|member| member.name.as_deref())))
        }
        _ => None,
    });
    let structs: Vec<_> = structs.collect();
    match closest(wrong, structs.iter().flat_map(|(_, fields)| fields.clone())) {
        Some(right) if right != wrong => format!("did you mean `{right}`?"),
        _ => {
            let each = structs.into_iter().map(|(name, fields)| format!("a `{name}` has {}; ", list(fields, "and")));
            each.collect::<String>() + "a vector has as many of `xyzw` as its size"
        }
    }
}

/// naga gives each overload of a function a note, with types that no shader here can use among them.
fn joined<'a>(notes: impl Iterator<Item = &'a str>) -> String {
    let (mut words, mut types) = (Vec::new(), Vec::new());
    for note in notes {
        match note.strip_prefix("allowed type: ") {
            Some(name) if types.contains(&name) || ["Abstract", "16", "64"].iter().any(|part| name.contains(part)) => {}
            Some(name) => types.push(name),
            None => words.push(note),
        }
    }
    if types.is_empty() { words.join("; ") } else { format!("{} {}", words.join(" "), list(types, "or")) }
}

/// naga shows some types as it holds them.
fn with_wgsl_types(mut message: String) -> String {
    const SIZES: [VectorSize; 3] = [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad];
    for (scalar, name) in [(Scalar::F32, "f32"), (Scalar::I32, "i32"), (Scalar::U32, "u32"), (Scalar::BOOL, "bool")] {
        let vectors = SIZES.map(|size| (TypeInner::Vector { size, scalar }, format!("vec{}<{name}>", size as u8)));
        let matrices = SIZES.into_iter().flat_map(|columns| {
            SIZES.map(|rows| {
                (TypeInner::Matrix { columns, rows, scalar }, format!("mat{}x{}<{name}>", columns as u8, rows as u8))
            })
        });
        for (inner, written) in matrices.chain(vectors).chain([(TypeInner::Scalar(scalar), name.to_owned())]) {
            message = message
                .replace(&format!("(of type {inner:?})"), &format!("`{written}`"))
                .replace(&format!("{inner:?}"), &format!("`{written}`"));
        }
        message = message.replace(&format!("{scalar:?}"), &format!("`{name}`"));
    }
    message
}

/// Leaves out the numbers by which naga knows expressions and types.
fn plain(message: &str) -> String {
    let is_handle = |word: &&str| {
        let inner = word
            .trim_start_matches("Some(")
            .trim_end_matches([',', ':', ')'])
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        inner.is_some_and(|digits| digits.parse::<u32>().is_ok())
    };
    let text = message.split_whitespace().filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ");
    let mut letters = text.chars();
    letters.next().map(|first| first.to_lowercase().chain(letters).collect()).unwrap_or_default()
}

impl Fault {
    /// One of the file as a whole.
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { code: Code::BadShader, message: message.into(), help: help.into(), places: Vec::new() }
    }

    pub fn too_large(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { code: Code::TooLarge, ..Self::new(message, help) }
    }

    /// `used_at` is where a scene names the file.
    pub fn diagnose(self, file: FileId, name: &str, used_at: Span) -> Diagnostic {
        let mut places = self.places.into_iter().map(|(range, label)| (file.span(&range), label));
        let diagnostic = match places.next() {
            Some((span, _)) => Diagnostic::new(self.code, span, self.message),
            None => Diagnostic::new(self.code, used_at, format!("`{name}`: {}", self.message)),
        };
        places.fold(diagnostic.help(self.help), |diagnostic, (span, label)| diagnostic.related(span, label))
    }
}
