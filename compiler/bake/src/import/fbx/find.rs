//! Finds the files that an FBX, OBJ or MTL file names. Exporters often write paths that only their
//! own machine has.

use super::{ReadFile, damaged};
use crate::files::{Need, Referenced};
use crate::import::image::is_readable;
use crate::import::{unread, wrong_case};
use bloss_scene::{Code, Problem};

/// Where packs and download sites keep a model's images.
const USUAL_FOLDERS: [&str; 6] = ["textures", "texture", "tex", "maps", "images", "../textures"];
/// Of an image that has been converted since the model was exported.
const OTHER_EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "tga"];
/// Of one path. Each is tried in several forms.
const MOST_ENDINGS: usize = 32;

#[derive(Clone, Copy)]
pub struct Finder<'a> {
    pub read_file: ReadFile<'a>,
    /// The model's file name, without its extension.
    pub stem: &'a str,
}

/// The relative ones among the paths, and then ever shorter endings of each.
fn ways(paths: &[&str]) -> Vec<String> {
    let paths: Vec<String> =
        paths.iter().filter(|path| !path.is_empty()).map(|path| path.trim_matches('"').replace('\\', "/")).collect();
    let endings = paths.iter().flat_map(|path| {
        let too_long = path.matches('/').count().saturating_sub(MOST_ENDINGS);
        path.match_indices('/').skip(too_long).map(|(at, _)| &path[at + 1..])
    });
    let mut ways: Vec<String> = Vec::new();
    for way in paths.iter().map(String::as_str).chain(endings) {
        if !(way.is_empty() || way.starts_with('/') || way.contains(':') || ways.iter().any(|known| known == way)) {
            ways.push(way.to_owned());
        }
    }
    ways
}

impl Finder<'_> {
    pub fn library(self, path: &str, warnings: &mut Vec<Problem>) -> Result<Referenced, Problem> {
        self.first(&[path], ways(&[path]), vec![format!("{}.mtl", self.stem)], |_| Ok(()), warnings)
    }

    /// `start` is where the paths start, if that is not the model's folder, which is tried too.
    pub fn image(self, paths: &[&str], start: &str, warnings: &mut Vec<Problem>) -> Result<Referenced, Problem> {
        let from_both = |ways: Vec<String>| {
            let started = ways.iter().filter(|_| !start.is_empty()).map(|way| format!("{start}{way}"));
            [started.collect(), ways].concat()
        };
        let (written, folders) =
            (ways(paths), USUAL_FOLDERS.map(str::to_owned).into_iter().chain([format!("{}.fbm", self.stem)]));
        let names = written.iter().filter(|way| !way.contains('/'));
        let moved =
            from_both(folders.flat_map(|folder| names.clone().map(move |name| format!("{folder}/{name}"))).collect());
        let written = from_both(written);
        let stems = written
            .iter()
            .chain(&moved)
            .filter_map(|way| Some(way.rsplit_once('.').filter(|(_, end)| !end.contains('/'))?.0));
        let converted: Vec<String> =
            stems.flat_map(|stem| OTHER_EXTENSIONS.map(|extension| format!("{stem}.{extension}"))).collect();
        self.first(
            paths,
            written,
            [moved, converted].concat(),
            |file| check_image(&file.bytes.read()?).map_err(|problem| problem.within(&file.name)),
            warnings,
        )
    }

    /// The first usable file among those that are `written` and then among the `guesses`.
    fn first(
        self,
        paths: &[&str],
        written: Vec<String>,
        guesses: Vec<String>,
        check: impl Fn(&Referenced) -> Result<(), Problem>,
        warnings: &mut Vec<Problem>,
    ) -> Result<Referenced, Problem> {
        let mut problems = Vec::new();
        let is_relative =
            paths.iter().any(|path| !path.is_empty() && !path.starts_with(['/', '\\']) && !path.contains(':'));
        for (index, path) in written.iter().chain(&guesses).enumerate() {
            match (self.read_file)(path, Need::Later).and_then(|file| check(&file).map(|()| file)) {
                Ok(file) => {
                    warnings.extend(wrong_case(path, &file).filter(|_| index < written.len()));
                    return Ok(file);
                }
                Err(problem) if problem.code == Code::BadAsset => return Err(problem),
                Err(problem) => problems.push((path, problem)),
            }
        }
        // A file that is there but of no use says more than one that is not.
        let telling = problems.iter().find(|(_, problem)| problem.code != Code::MissingFile);
        // Of the endings of another machine's path, only the file's name means anything here.
        let is_meant = |path: &String| !path.contains('/') || is_relative;
        let telling = telling.or(problems.iter().find(|(path, _)| is_meant(path)));
        Err(telling.map_or_else(
            || Problem { code: Code::MissingFile, ..damaged("it names no file") },
            |(_, problem)| problem.clone(),
        ))
    }
}

pub fn check_image(bytes: &[u8]) -> Result<(), Problem> {
    if is_readable(bytes) {
        return Ok(());
    }
    let problem = unread::image(bytes);
    Err(Problem { help: format!("{}; a `.png` of the same name takes its place", problem.help), ..problem })
}
