//! What ufbx leaves undone of an OBJ file's materials: several libraries, and the options of a map.

use super::find::Finder;
use super::left_out;
use super::obj::{decode, lines, plain_numbers, split_keyword};
use crate::files::Referenced;
use bloss_scene::{Code, Problem, list, unicode_text};
use std::collections::BTreeSet;
use ufbx::Texture;

/// As ufbx wants them spelled, with or without `map_` before.
const KEYWORDS: [&str; 20] = [
    "newmtl", "Ka", "Kd", "Ks", "Ke", "Ns", "Ni", "d", "Tr", "Tf", "Pr", "Pm", "Ps", "Pc", "Pcr", "illum", "bump",
    "norm", "disp", "refl",
];
const OPTIONS: [&str; 13] =
    ["-blendu", "-blendv", "-bm", "-boost", "-cc", "-clamp", "-imfchan", "-mm", "-o", "-s", "-t", "-texres", "-type"];

/// The rest of each line that starts with the keyword.
fn statements(text: &str, keyword: &str) -> Vec<String> {
    let rests = lines(text).filter_map(|(_, line)| {
        Some(split_keyword(&line)).filter(|(found, _)| *found == keyword).map(|(_, rest)| rest.to_owned())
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
                Ok(file) => text += &tidy(&file),
                Err(problem) if problem.code == Code::BadAsset => return Err(problem),
                Err(problem) => {
                    warnings.push(left_out("its materials are", problem));
                    is_whole = false;
                }
            }
        }
    }
    if named.is_empty() && !used.is_empty() {
        text.extend(finder.library("", warnings).map(|file| tidy(&file)));
    }
    // Exporters write these names for faces that have no material.
    let known = [statements(&text, "newmtl"), ["(null)", "None", "default"].map(String::from).into()].concat();
    let known = BTreeSet::from_iter(&known);
    let unknown: BTreeSet<&str> = used.iter().filter(|name| !known.contains(name)).map(String::as_str).collect();
    if is_whole && !unknown.is_empty() {
        let message = format!("no MTL file defines {}, so grey is used", list(unknown, "or"));
        warnings.push(Problem::new(Code::AssetChanged, message, "export it with its materials"));
    }
    Ok(text)
}

/// Mends the letter case of keywords, decimal commas and the arguments of maps.
fn tidy(file: &Referenced) -> String {
    let (mut tidied, library) = (String::new(), unicode_text(&file.bytes));
    for (_, line) in lines(&decode(&library)) {
        let (keyword, rest) = split_keyword(&line);
        let is_prefixed = keyword.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("map_"));
        let (prefix, bare) = if is_prefixed { ("map_", &keyword[4..]) } else { ("", keyword) };
        let bare = KEYWORDS.into_iter().find(|known| known.eq_ignore_ascii_case(bare)).unwrap_or(bare);
        // Blender keeps its metalness map under this name.
        let bare = if is_prefixed && bare == "refl" && library.starts_with(b"# Blender") { "Pm" } else { bare };
        let rest = match bare {
            _ if is_prefixed || ["bump", "norm", "disp", "refl"].contains(&bare) => map_arguments(rest, &file.name),
            "newmtl" => rest.to_owned(),
            _ => plain_numbers(rest).into_owned(),
        };
        tidied += &format!("{prefix}{bare} {rest}\n");
    }
    tidied
}

/// With the options that follow the path moved before it, and the path from the model's folder, not the library's.
fn map_arguments(arguments: &str, library: &str) -> String {
    let (before, rest) = arguments.split_at(arguments.len() - after_options(arguments).len());
    let is_option = |(at, _): &(usize, &str)| OPTIONS.contains(&split_keyword(&rest[at + 1..]).0);
    let (path, after) = rest.split_at(rest.match_indices([' ', '\t']).find(is_option).map_or(rest.len(), |(at, _)| at));
    let path = path.trim_end().trim_matches('"').replace('\\', "/");
    let path = match library.rsplit_once('/') {
        Some((folder, _)) if path.starts_with('/') || path.contains(':') => {
            format!("{folder}/{}", path.rsplit('/').next().unwrap_or_default())
        }
        Some((folder, _)) => format!("{folder}/{path}"),
        None => path,
    };
    format!("{} {path}", format!("{before} {after}").replace(',', ".").trim()).trim_start().to_owned()
}

fn after_options(mut rest: &str) -> &str {
    let mut last = "";
    while let Some((word, after)) = rest.split_once(char::is_whitespace) {
        let is_value = word.replace(',', ".").parse::<f32>().is_ok()
            || ["on", "off"].contains(&word)
            || ["-imfchan", "-type"].contains(&last);
        if !word.starts_with('-') && (last.is_empty() || !is_value) {
            break;
        }
        (last, rest) = (word, after.trim_start());
    }
    rest
}

fn option<'a>(texture: &'a Texture, name: &str) -> Option<&'a str> {
    Some(&ufbx::find_prop(&texture.element.props, name)?.value_str)
}

fn numbers(texture: &Texture, name: &str) -> impl Iterator<Item = f64> {
    option(texture, name).unwrap_or_default().split_whitespace().map_while(|word| word.parse().ok())
}

/// The path in a map's line. After an option, ufbx keeps only the last word of one with spaces.
pub(super) fn path(texture: &Texture) -> Option<&str> {
    option(texture, "obj|args").map(after_options)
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
