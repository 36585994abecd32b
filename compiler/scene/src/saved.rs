//! How a text file was saved, so that it can be saved the same way again.

use crate::unicode_text;

#[derive(Clone, Copy)]
enum Units {
    Utf8,
    Utf16(fn(u16) -> [u8; 2]),
}

#[derive(Clone, Copy)]
pub struct Encoding {
    units: Units,
    has_mark: bool,
    /// That of its first line.
    line_end: &'static str,
}

/// The way that the first line of a text ends.
pub fn line_end(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|end| &text[end..]) {
        Some(end) if end.starts_with("\r\n") => "\r\n",
        Some(end) if end.starts_with('\r') => "\r",
        _ => "\n",
    }
}

impl Encoding {
    /// Also returns the text, with `\n` for line ends.
    pub fn decode(bytes: &[u8]) -> (Self, String) {
        let (encoding, text) = Self::decode_verbatim(bytes);
        (encoding, text.replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// Also returns the text, with its line ends as they are.
    pub fn decode_verbatim(bytes: &[u8]) -> (Self, String) {
        let units = match bytes {
            [0xFF, 0xFE, ..] | [_, 0, ..] => Units::Utf16(u16::to_le_bytes),
            [0xFE, 0xFF, ..] | [0, ..] => Units::Utf16(u16::to_be_bytes),
            _ => Units::Utf8,
        };
        let has_mark = matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0xEF, 0xBB, 0xBF, ..]);
        let text = String::from_utf8_lossy(&unicode_text(bytes)).into_owned();
        (Self { units, has_mark, line_end: line_end(&text) }, text)
    }

    pub fn encode(&self, text: &str) -> Vec<u8> {
        self.encode_verbatim(&text.replace('\n', self.line_end))
    }

    pub fn encode_verbatim(&self, text: &str) -> Vec<u8> {
        let text = if self.has_mark { "\u{FEFF}" } else { "" }.to_owned() + text;
        match self.units {
            Units::Utf8 => text.into_bytes(),
            Units::Utf16(bytes) => text.encode_utf16().flat_map(bytes).collect(),
        }
    }
}
