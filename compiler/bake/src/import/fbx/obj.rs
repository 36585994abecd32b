//! OBJ text as exporters write it, made into text that ufbx reads.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use std::borrow::Cow;

/// In bytes. A group's name may be repeated for each of its faces.
const LONGEST_GROUP_NAME: usize = 1024;

/// These formats state no encoding. What is not UTF-8 is most often Windows-1252, and only names depend on it.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::Borrowed)
}

/// A name or a path as one word. ufbx takes the rest of `Material #25` for a comment.
pub fn escaped(text: &str) -> String {
    const SPECIAL: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'\\');
    utf8_percent_encode(text, SPECIAL).to_string()
}

pub fn unescaped(word: &str) -> String {
    percent_decode_str(word).decode_utf8_lossy().into_owned()
}

/// A comment may follow a name, but needs a space after its `#`.
pub fn without_comment(text: &str) -> &str {
    text.split(" # ").next().unwrap_or_default().trim_end()
}

/// Each line that holds something, joined with those that continue it, after its number from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    // Old Mac exporters end lines with a carriage return alone.
    let mut raw = text
        .split(if text.contains('\n') { '\n' } else { '\r' })
        .map(str::trim)
        .zip(1..)
        .filter(|(line, _)| !line.is_empty());
    std::iter::from_fn(move || {
        let (first, number) = raw.next()?;
        let mut line = Cow::Borrowed(if first.starts_with('#') { first.trim_end_matches('\\') } else { first });
        while line.ends_with('\\') {
            let joined = line.to_mut();
            joined.pop();
            joined.push(' ');
            joined.push_str(raw.next().map_or("", |(next, _)| next));
        }
        Some((number, line))
    })
}

pub fn split_keyword(line: &str) -> (&str, &str) {
    line.split_once([' ', '\t']).map_or((line, ""), |(keyword, rest)| (keyword, rest.trim_start()))
}

/// In metres, if a comment of Maya, SketchUp or Rhino at the top says.
pub fn stated_unit(text: &str) -> Option<f64> {
    const UNITS: [(&str, f64); 6] = [
        ("millimeter", 0.001),
        ("centimeter", 0.01),
        ("meter", 1.0),
        ("inch", 0.0254),
        ("feet", 0.3048),
        ("yard", 0.9144),
    ];
    lines(text).take_while(|(_, line)| line.starts_with('#')).find_map(|(_, line)| {
        let comment = line[1..].trim_start().to_lowercase();
        let rest = ["this file uses", "file units", "units"].iter().find_map(|start| comment.strip_prefix(start))?;
        UNITS
            .iter()
            .find(|(name, _)| rest.trim_start_matches([' ', '=', ':']).starts_with(name))
            .map(|&(_, metres)| metres)
    })
}

/// Numbers that spaces separate, with a locale's decimal commas as points. The NaNs of Microsoft's C library become `nan`.
pub fn plain_numbers(text: &str) -> Cow<'_, str> {
    if !text.contains([',', '#', 'n']) {
        return text.into();
    }
    let words = text.split_whitespace().take_while(|word| !word.starts_with('#')).map(|word| {
        let word = word.trim_end_matches(',');
        if word.contains("#IND") || word.contains("#QNAN") || word.contains("nan(") {
            "nan".into()
        } else {
            word.replace(',', ".")
        }
    });
    words.collect::<Vec<_>>().join(" ").into()
}

/// Whether a face's corner names a UV, and whether it names a normal.
fn corner_form(corner: &str) -> [bool; 2] {
    let mut named = corner.split('/').skip(1).map(|index| !matches!(index, "" | "0"));
    [named.next().unwrap_or(false), named.next().unwrap_or(false)]
}

pub fn tidy(text: &str) -> String {
    let (mut tidied, mut group, mut last_form) = (String::with_capacity(text.len()), "g".to_owned(), None);
    let has_color = |numbers: &str| numbers.split_ascii_whitespace().nth(5).is_some();
    let has_colors =
        lines(text).any(|(_, line)| line.strip_prefix("v ").is_some_and(|rest| has_color(without_comment(rest))));
    for (_, line) in lines(text) {
        match split_keyword(&line) {
            (keyword @ ("v" | "vn" | "vt"), rest) => {
                let numbers = plain_numbers(rest);
                let padding = match keyword {
                    "vt" if !numbers.contains([' ', '\t']) => " 0",
                    "v" if has_colors && !has_color(&numbers) => " 1 1 1",
                    _ => "",
                };
                tidied.extend([keyword, " ", &numbers, padding]);
            }
            ("f", rest) => {
                let corners = rest.split_whitespace().take_while(|word| !word.starts_with('#'));
                let form = corners
                    .clone()
                    .map(corner_form)
                    .fold([true; 2], |all, each| [all[0] && each[0], all[1] && each[1]]);
                // ufbx wants all faces of a group alike.
                if last_form.replace(form).is_some_and(|last| last != form) {
                    tidied.extend([&group, "\n"]);
                }
                tidied.push('f');
                for corner in corners {
                    let mut indices = corner.split('/');
                    let [position, uv, normal] =
                        [true, form[0], form[1]].map(|is_kept| indices.next().filter(|_| is_kept).unwrap_or(""));
                    tidied.extend([" ", position, "/", uv, "/", normal]);
                }
            }
            (keyword @ ("g" | "o"), name) => {
                let name = &name[..name.floor_char_boundary(LONGEST_GROUP_NAME)];
                (group, last_form) = (format!("{keyword} {}", escaped(without_comment(name))), None);
                tidied += &group;
            }
            ("usemtl", name) => tidied.extend(["usemtl ", &escaped(without_comment(name))]),
            _ => tidied += &line,
        }
        tidied.push('\n');
    }
    tidied
}

/// Words for the first line that cannot be read, which ufbx does not name.
pub fn first_fault(text: &str) -> Option<String> {
    const KINDS: [(&str, &str, usize); 3] = [("v", "vertex", 3), ("vt", "UV", 1), ("vn", "normal", 3)];
    let totals = KINDS.map(|(keyword, ..)| lines(text).filter(|(_, line)| split_keyword(line).0 == keyword).count());
    lines(text).find_map(|(number, line)| {
        let (keyword, rest) = split_keyword(&line);
        if let Some((_, kind, least)) = KINDS.iter().find(|(known, ..)| *known == keyword) {
            let count = plain_numbers(rest).split_whitespace().take_while(|word| word.parse::<f64>().is_ok()).count();
            return (count < *least).then(|| format!("the {kind} on line {number} lacks a number"));
        }
        let corners = rest.split_whitespace().take_while(|word| !word.starts_with('#') && keyword == "f");
        corners.flat_map(|corner| corner.split('/').zip(0..3)).find_map(|(index, at)| {
            let is_there =
                index.parse::<i64>().is_ok_and(|index| (1..=totals[at] as u64).contains(&index.unsigned_abs()));
            let is_left_out = at > 0 && (matches!(index, "" | "0") || totals[at] == 0);
            let (kind, total) = (KINDS[at].1, totals[at]);
            (!is_there && !is_left_out)
                .then(|| format!("the face on line {number} names {kind} {index:.20}, but there are {total}"))
        })
    })
}
