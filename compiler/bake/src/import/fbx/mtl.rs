//! What ufbx leaves undone of an OBJ file's materials: several libraries, and the options of a map.

use super::find::Finder;
use super::left_out;
use super::obj::{decode, escaped, lines, plain_numbers, split_keyword, unescaped, without_comment};
use crate::files::Referenced;
use bloss_scene::{Code, Problem, list, unicode_text};
use std::collections::BTreeSet;
use ufbx::Texture;

/// As ufbx wants them spelled, with or without `map_` before.
const KEYWORDS: [&str; 20] = [
    "newmtl", "Ka", "Kd", "Ks", "Ke", "Ns", "Ni", "d", "Tr", "Tf", "Pr", "Pm", "Ps", "Pc", "Pcr", "illum", "bump",
    "norm", "disp", "refl",
];
/// Each with the most values that it takes.
const OPTIONS: [(&str, usize); 13] = [
    ("-blendu", 1),
    ("-blendv", 1),
    ("-bm", 1),
    ("-boost", 1),
    ("-cc", 1),
    ("-clamp", 1),
    ("-imfchan", 1),
    ("-mm", 2),
    ("-o", 3),
    ("-s", 3),
    ("-t", 3),
    ("-texres", 1),
    ("-type", 1),
];
/// Stands between a library's folder and a path in it, as neither can hold it.
const SEPARATOR: char = '\n';

/// The rest of each line that starts with the keyword.
fn statements(text: &str, keyword: &str) -> Vec<String> {
    let rests = lines(text).filter_map(|(_, line)| {
        Some(split_keyword(&line))
            .filter(|(found, _)| *found == keyword)
            .map(|(_, rest)| without_comment(rest).to_owned())
    });
    rests.filter(|rest| !rest.is_empty()).collect()
}

/// All of the file's libraries, as one text.
pub(super) fn libraries(obj: &str, finder: Finder, warnings: &mut Vec<Problem>) -> Result<String, Problem> {
    let (mut text, mut seen, mut is_whole) = (String::new(), BTreeSet::new(), true);
    let (named, used) = (statements(obj, "mtllib"), statements(obj, "usemtl"));
    for line in &named {
        let is_list = line.split_whitespace().all(|word| word.to_ascii_lowercase().ends_with(".mtl"));
        let paths: Vec<&str> = if is_list { line.split_whitespace().collect() } else { vec![line] };
        for path in paths.into_iter().filter(|path| seen.insert(*path)) {
            match finder.library(path, warnings) {
                Ok(file) => text += &tidy(&file, warnings)?,
                Err(problem) if problem.code == Code::BadAsset => return Err(problem),
                Err(problem) => {
                    warnings.push(left_out("its materials are", problem));
                    is_whole = false;
                }
            }
        }
    }
    if named.is_empty() && !used.is_empty() {
        text.extend(finder.library("", warnings).and_then(|file| tidy(&file, warnings)));
    }
    // Exporters write these names for faces that have no material.
    let defined = statements(&text, "newmtl").into_iter().map(|name| unescaped(&name));
    let known: BTreeSet<String> = defined.chain(["(null)", "None", "default"].map(String::from)).collect();
    let unknown: BTreeSet<&str> = used.iter().filter(|name| !known.contains(*name)).map(String::as_str).collect();
    if is_whole && !unknown.is_empty() {
        let message = format!("no MTL file defines {}, so grey is used", list(unknown, "or"));
        warnings.push(Problem::new(Code::AssetChanged, message, "export it with its materials"));
    }
    Ok(text)
}

/// Mends the letter case of keywords, decimal commas and the arguments of maps.
fn tidy(file: &Referenced, warnings: &mut Vec<Problem>) -> Result<String, Problem> {
    let bytes = file.bytes.read()?;
    let (mut tidied, library) = (String::new(), unicode_text(&bytes));
    for (_, line) in lines(&decode(&library)) {
        let (keyword, rest) = split_keyword(&line);
        let is_prefixed = keyword.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("map_"));
        let (prefix, bare) = if is_prefixed { ("map_", &keyword[4..]) } else { ("", keyword) };
        let bare = KEYWORDS.into_iter().find(|known| known.eq_ignore_ascii_case(bare)).unwrap_or(bare);
        // Blender keeps its metalness map under this name.
        let bare = if is_prefixed && bare == "refl" && library.starts_with(b"# Blender") { "Pm" } else { bare };
        let rest = match bare {
            _ if is_prefixed || ["bump", "norm", "disp", "refl"].contains(&bare) => map_arguments(rest, &file.name),
            "newmtl" => escaped(without_comment(rest)),
            _ if rest.starts_with("xyz") || rest.starts_with("spectral") => {
                let message = format!("a colour in `{}` is not RGB, and is left out", file.name);
                warnings.push(Problem::new(Code::AssetChanged, message, "write it as in `Kd 0.8 0.5 0.2`"));
                continue;
            }
            _ => plain_numbers(rest).into_owned(),
        };
        tidied += &format!("{prefix}{bare} {rest}\n");
    }
    Ok(tidied)
}

/// The options, wherever they stood, and then one word with the library's folder and the path.
fn map_arguments(arguments: &str, library: &str) -> String {
    let values_of = |word: &str| OPTIONS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    let (mut options, mut path, mut rest) = (String::new(), "", without_comment(arguments));
    while !rest.is_empty() {
        let (word, after) = split_keyword(rest);
        let Some(&(name, most)) = values_of(word) else {
            let mut spaces = rest.match_indices([' ', '\t']).map(|(at, _)| at);
            let end = spaces.find(|at| values_of(split_keyword(&rest[at + 1..]).0).is_some()).unwrap_or(rest.len());
            (path, rest) = (if path.is_empty() { &rest[..end] } else { path }, rest[end..].trim_start());
            continue;
        };
        options += name;
        rest = after;
        for taken in 0..most {
            let (value, after) = split_keyword(rest);
            let value = value.replace(',', ".");
            if taken > 0 && value.parse::<f32>().is_err() {
                break;
            }
            options.extend([" ", &value]);
            rest = after;
        }
        options.push(' ');
    }
    let folder = &library[..library.rfind('/').map_or(0, |slash| slash + 1)];
    options + &escaped(&format!("{folder}{SEPARATOR}{}", path.trim_end()))
}

fn option<'a>(texture: &'a Texture, name: &str) -> Option<&'a str> {
    Some(&ufbx::find_prop(&texture.element.props, name)?.value_str)
}

fn numbers(texture: &Texture, name: &str) -> impl Iterator<Item = f64> {
    option(texture, name).unwrap_or_default().split_whitespace().map_while(|word| word.parse().ok())
}

/// Of a map in an MTL file: that file's folder, with a slash at its end, and the path as written.
pub(super) fn place(texture: &Texture) -> Option<(String, String)> {
    let word = unescaped(option(texture, "obj|args")?.rsplit(' ').next()?);
    word.split_once(SEPARATOR).map(|(folder, path)| (folder.to_owned(), path.to_owned()))
}

/// The texture's own transform, with the options `-s` and `-o`.
pub(super) fn uv_transform(texture: &Texture) -> ufbx::Transform {
    let mut transform = texture.uv_transform;
    for (name, target) in [("s", &mut transform.scale), ("o", &mut transform.translation)] {
        [&mut target.x, &mut target.y]
            .into_iter()
            .zip(numbers(texture, name))
            .for_each(|(part, number)| *part = number);
    }
    transform
}

pub(super) fn is_clamped(texture: &Texture) -> bool {
    option(texture, "clamp").is_some_and(|value| value.starts_with("on"))
}

pub(super) fn bump_strength(texture: &Texture) -> Option<f64> {
    numbers(texture, "bm").next()
}

/// An option that would change the picture, but is not applied.
pub(super) fn ignored_option(texture: &Texture) -> Option<&'static str> {
    let differs = |name, usual: [f64; 2]| numbers(texture, name).zip(usual).any(|(given, usual)| given != usual);
    let picks_color = option(texture, "imfchan").is_some_and(|channel| channel.starts_with(['r', 'b', 'z']));
    [("-mm", differs("mm", [0.0, 1.0])), ("-t", differs("t", [0.0; 2])), ("-imfchan", picks_color)]
        .into_iter()
        .find_map(|(name, is_set)| is_set.then_some(name))
}
