//! The text of input files, and places in it.

use crate::Preset;
use crate::diagnostic::{Code, Diagnostic};
use crate::expand::LARGEST_SIZE;
use bloss_bundle::schema::Names;
use std::borrow::Cow;
use std::num::NonZeroU32;
use std::ops::Range;
use std::path::{Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// One use of a piece of text: the same bytes have a span for each prefab use, loop round and include.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: usize,
    pub end: usize,
    pub(crate) expansion: ExpansionId,
}

impl FileId {
    pub fn span(self, range: &Range<usize>) -> Span {
        Span { file: self, start: range.start, end: range.end, expansion: ExpansionId::NONE }
    }
}

impl Span {
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// The text alone, whatever expanded it.
    pub fn place(self) -> Span {
        Span { expansion: ExpansionId::NONE, ..self }
    }
}

/// It is never zero, so that an optional span is no larger than a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ExpansionId(NonZeroU32);

impl ExpansionId {
    pub const NONE: Self = Self(NonZeroU32::MIN);
}

#[derive(Clone, Copy)]
pub(crate) struct Expansion {
    /// The prefab's name in a header, the loop's variable, or the included path.
    pub site: Span,
    pub cause: Cause,
}

/// Why a piece of text was read.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// With its index among the input's prefabs.
    Prefab(u32),
    Round(i32),
    Include,
}

#[derive(Default)]
pub(crate) struct Expansions(Vec<Expansion>);

impl Expansions {
    pub fn add(&mut self, site: Span, cause: Cause) -> ExpansionId {
        self.0.push(Expansion { site, cause });
        ExpansionId(ExpansionId::NONE.0.saturating_add(self.0.len() as u32))
    }

    /// What led to an expansion, from itself outwards.
    pub fn trail(&self, id: ExpansionId) -> impl Iterator<Item = &Expansion> {
        let get = |id: ExpansionId| self.0.get((id.0.get() as usize).checked_sub(2)?);
        std::iter::successors(get(id), move |expansion| get(expansion.site.expansion))
    }
}

pub struct Source {
    pub path: PathBuf,
    /// `None` for a file that is not scene text, or could not be read.
    pub text: Option<String>,
    line_starts: Vec<usize>,
}

impl Source {
    /// The line and the column of a byte, counted in characters from 1.
    pub fn position(&self, offset: usize) -> Option<(usize, usize)> {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let before = &self.text.as_ref()?[self.line_starts[line - 1]..offset];
        Some((line, before.chars().count() + 1))
    }

    /// The whole lines that cover a range of bytes.
    pub(crate) fn lines_around(&self, range: Range<usize>) -> Range<usize> {
        let first = self.line_starts.partition_point(|&start| start <= range.start) - 1;
        let after = self.line_starts.partition_point(|&start| start <= range.end);
        let length = self.text.as_ref().map_or(0, String::len);
        self.line_starts[first]..self.line_starts.get(after).copied().unwrap_or(length)
    }
}

pub struct Sources {
    /// The presets come first.
    files: Vec<Source>,
    /// Each included file, with the first that includes it.
    pub(crate) includers: Vec<(FileId, FileId)>,
    pub(crate) expansions: Expansions,
}

impl Default for Sources {
    fn default() -> Self {
        let mut sources = Self { files: Vec::new(), includers: Vec::new(), expansions: Expansions::default() };
        for preset in Preset::ALL {
            sources.add(format!("<preset {}>", preset.word()).into(), Some(preset.text().to_owned()));
        }
        sources
    }
}

impl Sources {
    /// No span comes before it.
    pub(crate) const START: Span = Span { file: FileId(0), start: 0, end: 0, expansion: ExpansionId::NONE };

    pub(crate) fn of_preset(preset: Preset) -> FileId {
        FileId(preset as u32)
    }

    /// Adds scene text as an editor saved it: UTF-8 or UTF-16, with any line ending and either coding of accents.
    pub fn add_text(&mut self, path: impl Into<PathBuf>, bytes: &[u8]) -> Result<FileId, Box<Diagnostic>> {
        if bytes.len() > LARGEST_SIZE {
            let message = format!("this file is larger than the limit of {} MB", LARGEST_SIZE / 1_000_000);
            let large = Diagnostic::new(Code::TooLarge, self.add_opaque(path).span(&(0..0)), message);
            return Err(Box::new(large.help("split it, or write what repeats as a loop or a prefab")));
        }
        let text = normal_text(&String::from_utf8_lossy(&unicode_text(bytes)));
        let is_binary = text.contains('\0');
        let undecodable = text.find(char::REPLACEMENT_CHARACTER);
        let file = self.add(path.into(), (!is_binary).then_some(text));
        let (start, message, help) = match undecodable {
            _ if is_binary => (0, "this file is not text", "scene files are plain text, saved as UTF-8"),
            Some(start) => (
                start,
                "this file is not valid UTF-8",
                "it seems to be in an older encoding, such as Windows-1252 or ANSI; save it again as UTF-8",
            ),
            None => return Ok(file),
        };
        let span = file.span(&(start..start + char::REPLACEMENT_CHARACTER.len_utf8()));
        Err(Box::new(Diagnostic::new(Code::Encoding, span, message).help(help)))
    }

    /// Adds a file that diagnostics can name but not quote.
    pub fn add_opaque(&mut self, path: impl Into<PathBuf>) -> FileId {
        self.add(path.into(), None)
    }

    fn add(&mut self, path: PathBuf, text: Option<String>) -> FileId {
        let breaks = text.iter().flat_map(|text| text.match_indices('\n')).map(|(offset, _)| offset + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        self.files.push(Source { path, text, line_starts });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> &Source {
        &self.files[file.0 as usize]
    }

    /// Every file but the presets.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &Source)> {
        (0..).map(FileId).zip(&self.files).skip(Preset::ALL.len())
    }

    /// Each included file, with the first that includes it, which comes earlier or is an input.
    pub fn includers(&self) -> &[(FileId, FileId)] {
        &self.includers
    }

    /// What led to a span, from itself outwards: each cause, after the name, variable or path that stands for it.
    pub fn trail(&self, span: Span) -> impl Iterator<Item = (Span, Cause)> {
        self.expansions.trail(span.expansion).map(|expansion| (expansion.site, expansion.cause))
    }

    /// Empty in a file that is not scene text.
    pub fn text(&self, span: Span) -> &str {
        self.get(span.file).text.as_ref().and_then(|text| text.get(span.range())).unwrap_or_default()
    }
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

pub fn is_scene_text(path: &Path) -> bool {
    has_extension(path, &["bloss", "bcfg"])
}

pub fn is_model(path: &Path) -> bool {
    has_extension(path, Names::MODEL_EXTENSIONS)
}

/// Text as spans count it: with `\n` for line ends, and each accent joined to its letter.
pub fn normal_text(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if text.is_ascii() { text } else { text.nfc().collect() }
}

/// Text as UTF-8 with no byte-order mark, if it is UTF-16 or has a mark. Other bytes stay as they are.
pub fn unicode_text(bytes: &[u8]) -> Cow<'_, [u8]> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = bytes.chunks(2).map(|pair| pair.try_into().map_or(0xFFFD, unit));
        String::from_utf16_lossy(&units.collect::<Vec<_>>()).into_bytes().into()
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] | rest @ [b'\t'..=b'~', 0, b'\t'..=b'~', 0, ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] | rest @ [0, b'\t'..=b'~', 0, b'\t'..=b'~', ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => rest.into(),
    }
}
