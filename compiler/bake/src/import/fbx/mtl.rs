//! What ufbx leaves undone of an OBJ file's materials: several libraries, and the options of a map.

use super::{ReadFile, find_file, left_out};
use bloss_scene::{Code, Problem, list};
use std::borrow::Cow;
use std::collections::BTreeSet;
use ufbx::Texture;

/// Old Mac exporters end lines with a carriage return alone, which ufbx takes for a space.
pub(super) fn with_line_feeds(text: &[u8]) -> Cow<'_, [u8]> {
    if text.contains(&b'\n') {
        return text.into();
    }
    text.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect()
}

/// The rest of each line that starts with the keyword.
fn statements<'a>(text: &'a [u8], keyword: &'a str) -> impl Iterator<Item = Cow<'a, str>> {
    let rests = text.split(|&byte| byte == b'\n').filter_map(|line| line.trim_ascii().strip_prefix(keyword.as_bytes()));
    rests
        .filter(|rest| rest.first().is_some_and(u8::is_ascii_whitespace))
        .map(|rest| String::from_utf8_lossy(rest.trim_ascii()))
}

/// All of the file's libraries, as one text.
pub(super) fn libraries(obj: &[u8], read_file: ReadFile, warnings: &mut Vec<Problem>) -> Vec<u8> {
    let (mut text, mut seen, mut is_whole) = (Vec::new(), BTreeSet::new(), true);
    for line in statements(obj, "mtllib") {
        let is_list = line.split_whitespace().all(|word| word.to_ascii_lowercase().ends_with(".mtl"));
        let paths: Vec<&str> = if is_list { line.split_whitespace().collect() } else { vec![&line] };
        for path in paths.into_iter().filter(|path| seen.insert(path.to_string())) {
            match find_file(&[path], read_file) {
                Ok((_, bytes)) => {
                    text.extend(&*with_line_feeds(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes)))
                }
                Err(problem) => {
                    warnings.push(left_out("its materials are", problem));
                    is_whole = false;
                }
            }
            text.push(b'\n');
        }
    }
    // Exporters write these names for faces that have no material.
    let known: BTreeSet<_> = statements(&text, "newmtl").chain(["(null)", "None", "default"].map(Cow::from)).collect();
    let unknown: BTreeSet<_> = statements(obj, "usemtl").filter(|name| !known.contains(name)).collect();
    if is_whole && !unknown.is_empty() {
        let message =
            format!("no MTL file defines {}, so grey is used", list(unknown.iter().map(|name| &**name), "or"));
        warnings.push(Problem::new(Code::AssetChanged, message, "export it with its materials"));
    }
    text
}

/// The path in a map's line. After an option, ufbx keeps only the last word of one with spaces.
pub(super) fn path(texture: &Texture) -> Option<&str> {
    let mut rest: &str = &ufbx::find_prop(&texture.element.props, "obj|args")?.value_str;
    let mut last = "";
    while let Some((word, after)) = rest.split_once(char::is_whitespace) {
        let is_value =
            word.parse::<f32>().is_ok() || ["on", "off"].contains(&word) || ["-imfchan", "-type"].contains(&last);
        if !word.starts_with('-') && (last.is_empty() || !is_value) {
            break;
        }
        (last, rest) = (word, after.trim_start());
    }
    Some(rest)
}

/// The texture's own transform, with the options `-s` and `-o`.
pub(super) fn uv_transform(texture: &Texture) -> ufbx::Transform {
    let mut transform = texture.uv_transform;
    for (name, target) in [("s", &mut transform.scale), ("o", &mut transform.translation)] {
        let Some(option) = ufbx::find_prop(&texture.element.props, name) else { continue };
        let numbers = option.value_str.split_whitespace().map_while(|word| word.parse().ok());
        [&mut target.x, &mut target.y].into_iter().zip(numbers).for_each(|(part, number)| *part = number);
    }
    transform
}

pub(super) fn is_clamped(texture: &Texture) -> bool {
    ufbx::find_prop(&texture.element.props, "clamp").is_some_and(|option| option.value_str.starts_with("on"))
}
