//! One file's text, exactly as it is saved, and where the compiler's offsets lie in it.

use bloss_scene::index::{Edit, apply};
use bloss_scene::{Encoding, line_end, normal_text};
use std::ops::Range;
use std::sync::Arc;

/// What a file held when it was last read or written.
#[derive(Clone)]
pub struct Saved {
    /// `None` if there is no file.
    pub bytes: Option<Arc<[u8]>>,
    pub encoding: Encoding,
    pub text: Arc<str>,
}

impl Saved {
    pub fn of(bytes: Option<Vec<u8>>) -> Self {
        let (encoding, text) = Encoding::decode_verbatim(bytes.as_deref().unwrap_or_default());
        Self { bytes: bytes.map(Into::into), encoding, text: text.into() }
    }

    /// Whether its text would be saved as the same bytes. That of a file in another encoding would not.
    pub fn is_faithful(&self) -> bool {
        self.bytes.as_ref().is_none_or(|bytes| **bytes == *self.encoding.encode_verbatim(&self.text))
    }
}

/// The compiler counts in [`normal_text`], and the file may have other line ends and another coding of accents.
pub fn edited(verbatim: &str, edits: &[Edit]) -> String {
    let end = line_end(verbatim);
    let is_normal = verbatim.is_ascii() && !verbatim.contains('\r');
    let mut line = LineStart::default();
    let mut place = |offset| if is_normal { offset } else { verbatim_offset(verbatim, offset, &mut line) };
    let moved: Vec<Edit> =
        edits.iter().map(|(range, text)| (place(range.start)..place(range.end), text.replace('\n', end))).collect();
    apply(verbatim, moved.iter())
}

/// Where a line starts, in each way of counting.
#[derive(Default)]
struct LineStart {
    verbatim: usize,
    normal: usize,
}

/// `start` is that of an earlier line, and moves on to that of `offset`. So many edits take only one pass.
fn verbatim_offset(verbatim: &str, offset: usize, start: &mut LineStart) -> usize {
    loop {
        let (rest, column) = (&verbatim[start.verbatim..], offset - start.normal);
        let line = &rest[..rest.find(['\r', '\n']).unwrap_or(rest.len())];
        let normal = normal_text(line);
        if column <= normal.len() || line.len() == rest.len() {
            let mut ends = (0..=line.len()).rev().filter(|&end| line.is_char_boundary(end));
            let within = match normal == line {
                true => column.min(line.len()),
                false => ends.find(|&end| normal_text(&line[..end]).len() <= column).unwrap_or(0),
            };
            return start.verbatim + within;
        }
        start.normal += normal.len() + 1;
        start.verbatim += line.len() + if rest[line.len()..].starts_with("\r\n") { 2 } else { 1 };
    }
}

/// The shortest run of bytes that differs, in each of two texts.
pub fn difference(old: &str, new: &str) -> (Range<usize>, Range<usize>) {
    let same = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let start = old.floor_char_boundary(same);
    let same = old[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(|(a, b)| a == b).count();
    let kept = old.len() - old.ceil_char_boundary(old.len() - same);
    (start..old.len() - kept, start..new.len() - kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_keeps_mixed_line_ends_and_loose_accents() {
        let verbatim = "// cafe\u{301}\r\n[cafe\u{301}] { a: 1; }\n[b]\r{ c: 2; }\r\n";
        let normal = normal_text(verbatim);
        let at = |text: &str| normal.find(text).unwrap();
        let edits = [(at("1")..at("1") + 1, "5".to_owned()), (at(" c:")..at(" c:"), "\n".to_owned())];
        assert_eq!(edited(verbatim, &edits), "// cafe\u{301}\r\n[cafe\u{301}] { a: 5; }\n[b]\r{\r\n c: 2; }\r\n");
    }

    #[test]
    fn an_edit_of_every_line_takes_one_pass() {
        let edits: Vec<Edit> = (0..100_000).map(|line| (line * 2..line * 2 + 1, "b".to_owned())).collect();
        assert!(edited(&"a\r\n".repeat(100_000), &edits) == "b\r\n".repeat(100_000));
    }

    #[test]
    fn a_difference_never_splits_a_letter() {
        assert_eq!(difference("aéb", "aèb"), (1..3, 1..3));
        assert_eq!(difference("aa", "aaa"), (2..2, 2..3));
        assert_eq!(difference("\u{e9}", "\u{169}"), (0..2, 0..2));
    }
}
