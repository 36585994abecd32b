//! Turns a project's lists of stages, configs and profiles into the inputs of a build.

use super::contents::WrittenProfile;
use super::{Project, Projects};
use crate::files::{Files, PROJECT_FILE, canonical, project_root};
use crate::{Compilation, Options, Quality};
use bloss_scene::testing::normalised;
use bloss_scene::{Assets, Code, Diagnostic, Help, Problem, Sources, closest, has_extension, list};
use std::path::{Path, PathBuf};

/// How a build is made.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub quality: Quality,
    pub deny_warnings: bool,
    /// Where the bundle of the whole project goes, if there is a project.
    pub output: Option<PathBuf>,
}

/// What a project lists.
pub struct Layout {
    /// Without their configs, which a build adds.
    pub stages: Vec<PathBuf>,
    /// The files and folders that are tested besides.
    pub tests: Vec<PathBuf>,
    pub profile: Profile,
}

/// The nearest folder with a project file, as a path from the working directory.
pub fn nearest_project() -> Option<PathBuf> {
    let levels = normalised(Path::new("")).ancestors().position(|folder| folder.join(PROJECT_FILE).is_file())?;
    Some(if levels == 0 { ".".into() } else { std::iter::repeat_n("..", levels).collect() })
}

/// Without the part that the working directory gives, which messages need not show.
fn shortened(root: &Path) -> PathBuf {
    normalised(root).strip_prefix(normalised(Path::new(""))).unwrap_or(root).to_owned()
}

fn is_config(path: &Path) -> bool {
    has_extension(path, &["bcfg"])
}

impl Layout {
    /// Fails with the project file's diagnostics.
    pub fn read(folder: &Path, options: &Options) -> Result<Self, Box<Compilation>> {
        let (mut projects, mut failure) = (Projects::default(), Compilation::default());
        let (files, Compilation { sources, diagnostics, .. }) = (Files::new(options), &mut failure);
        let index = projects.open(shortened(folder), &files, sources, diagnostics);
        let mut lister = Lister { project: &projects.all[index], files: &files, sources, diagnostics };
        let (_, profile) = lister.profile(options);
        let stages = lister.stages().into_iter().map(|mut stage| stage.remove(0)).collect();
        let layout = Self { stages, tests: lister.tests(), profile };
        if failure.diagnostics.is_empty() { Ok(layout) } else { Err(Box::new(failure)) }
    }
}

impl Projects {
    /// Replaces each project folder among `paths` with its stages, and adds the configs that the
    /// project of the first stage gives.
    pub fn choose(
        &mut self,
        paths: &[PathBuf],
        options: &Options,
        files: &Files,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> (Vec<PathBuf>, Profile) {
        let Some(first) = paths.iter().find(|path| !is_config(path)).or(paths.first()) else {
            return Default::default();
        };
        let root = if first.is_dir() { first.clone() } else { files.root_for(first) };
        let index = self.open(shortened(&root), files, sources, diagnostics);
        let mut lister = Lister { project: &self.all[index], files, sources, diagnostics };
        let ((written, profile), stages) = (lister.profile(options), lister.stages());
        let (for_all, last) = (
            lister.configs(&lister.project.contents.configs),
            lister.configs(written.map_or(&[], |each| &each.configs)),
        );
        if lister.project.file.is_none() && !lister.project.has_error && options.profile.is_some() {
            let message = format!("there is no `{PROJECT_FILE}` here or above, so there are no profiles");
            let problem =
                Problem::new(Code::BadInputs, message, "leave out `--profile`, or start a project with `bloss new`");
            lister.diagnostics.push(problem.at(lister.sources.add_opaque(first).span(&(0..0))));
        }

        let named: Vec<PathBuf> = paths.iter().map(|path| canonical(path)).collect();
        let unnamed = |configs: &[PathBuf]| -> Vec<PathBuf> {
            configs.iter().filter(|config| !named.contains(&canonical(config))).cloned().collect()
        };
        let (mut chosen, mut has_scene) = (Vec::new(), false);
        for (path, real) in paths.iter().zip(&named) {
            let alone = [vec![path.clone()]];
            let listed = stages.iter().position(|stage| canonical(&stage[0]) == *real).map(|at| &stages[at..=at]);
            let own: &[Vec<PathBuf>] = match listed {
                _ if path.is_dir() => lister.whole(path, &stages),
                Some(listed) => listed,
                None if has_extension(path, &["bloss"]) => &alone,
                None => {
                    chosen.push(path.clone());
                    continue;
                }
            };
            for stage in own {
                chosen.push(if path.is_dir() { stage[0].clone() } else { path.clone() });
                chosen.extend(unnamed(&stage[1..]).into_iter().chain(unnamed(&last)));
                has_scene = true;
            }
        }
        (unnamed(if has_scene { &for_all } else { &[] }).into_iter().chain(chosen).collect(), profile)
    }
}

struct Lister<'a> {
    project: &'a Project,
    files: &'a Files,
    sources: &'a mut Sources,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Lister<'a> {
    fn report(&mut self, written: &str, problem: Problem) {
        self.diagnostics.extend(self.project.span_of(written, self.sources).map(|span| problem.at(span)));
    }

    fn locate(&mut self, written: &str) -> Option<PathBuf> {
        let found = Assets::locate(self.files, &written.replace('\\', "/"), &self.project.root.join(PROJECT_FILE));
        found.map_err(|problem| self.report(written, problem)).ok()
    }

    fn configs(&mut self, listed: &[String]) -> Vec<PathBuf> {
        let config = |written: &String| {
            if !is_config(written.as_ref()) {
                let help = "list scenes in `stages`, and `include` files of prefabs from the scenes that use them";
                self.report(written, Problem::new(Code::BadInputs, format!("`{written}` is not a `.bcfg` file"), help));
                return None;
            }
            self.locate(written)
        };
        listed.iter().filter_map(config).collect()
    }

    /// Each stage, followed by its own configs.
    fn stages(&mut self) -> Vec<Vec<PathBuf>> {
        let mut stages = Vec::new();
        for listed in self.project.contents.stages.chunk_by(|_, next| is_config(next.as_ref())) {
            let written = &listed[0];
            if is_config(written.as_ref()) {
                let help = "a config among the `stages` follows its stage; list one for all stages in `configs`";
                self.report(written, Problem::new(Code::BadInputs, "this config follows no stage", help));
                continue;
            }
            let (stage, configs) = (self.locate(written), self.configs(&listed[1..]));
            let Some(stage) = stage else { continue };
            // Named alone, it would not find this project, and so would build differently.
            if canonical(&project_root(&stage, None)) != canonical(&self.project.root) || written.starts_with("..") {
                let help = "move it into the project, or `include` it from a scene that is there";
                self.report(
                    written,
                    Problem::new(Code::BadInputs, format!("`{written}` lies outside this project"), help),
                );
            }
            stages.push([stage].into_iter().chain(configs).collect());
        }
        stages
    }

    fn tests(&mut self) -> Vec<PathBuf> {
        let listed = &self.project.contents.tests;
        let test = |written: &String| {
            let folder = Some(self.project.root.join(written.replace('\\', "/"))).filter(|folder| folder.is_dir());
            folder.or_else(|| self.locate(written))
        };
        listed.iter().filter_map(test).collect()
    }

    /// The stages that a folder on the command line stands for.
    fn whole<'s>(&mut self, folder: &Path, stages: &'s [Vec<PathBuf>]) -> &'s [Vec<PathBuf>] {
        let (message, help) = match self.project {
            _ if !folder.join(PROJECT_FILE).is_file() => (
                format!("`{}` is a folder with no `{PROJECT_FILE}`", folder.display()),
                "name the scenes in it, or make it a project with `bloss new`",
            ),
            project if canonical(folder) != canonical(&project.root) => {
                (format!("`{}` is a second project", folder.display()), "build one project at a time")
            }
            project if project.has_error || !project.contents.stages.is_empty() => return stages,
            _ => ("this project lists no stages".to_owned(), "name a scene, or write `(stages: [\"main.bloss\"])`"),
        };
        let own_file = self.project.file.filter(|_| canonical(folder) == canonical(&self.project.root));
        let file = own_file.unwrap_or_else(|| self.sources.add_opaque(folder));
        self.diagnostics.push(Problem::new(Code::BadInputs, message, help).at(file.span(&(0..0))));
        &[]
    }

    fn profile(&mut self, options: &Options) -> (Option<&'a WrittenProfile>, Profile) {
        let Project { root, contents, file, .. } = self.project;
        let written = [&contents.default_profile, &options.profile].into_iter().flatten().map(|name| {
            let known = || contents.profiles.keys().map(String::as_str);
            let help = match closest(name, known()) {
                _ if contents.profiles.contains_key(name) => return contents.profiles.get(name),
                Some(meant) => Help::did_you_mean(name, meant),
                None if contents.profiles.is_empty() => {
                    format!("declare it, as in `profiles: {{\"{name}\": (quality: best)}}`").into()
                }
                None => format!("the profiles are {}", list(known(), "and")).into(),
            };
            self.report(name, Problem::new(Code::BadReference, format!("the project has no profile `{name}`"), help));
            None
        });
        let written = written.fold(None, |_, later| later);
        let usual_output = || {
            let name = canonical(root).file_name().map_or("game".into(), |name| name.to_string_lossy().into_owned());
            format!("build/{name}.bpak")
        };
        let output =
            written.and_then(|each| each.output.clone()).or(contents.output.clone()).unwrap_or_else(usual_output);
        if !has_extension(output.as_ref(), &["bpak"]) {
            let help = "name a file that ends in `.bpak`, so that a build replaces nothing else";
            self.report(
                &output,
                Problem::new(Code::BadInputs, format!("`{output}` is not the name of a bundle"), help),
            );
        }
        let profile = Profile {
            quality: options.quality.or(written.map(|each| each.quality)).unwrap_or_default(),
            deny_warnings: written.is_some_and(|each| each.deny_warnings),
            output: file.map(|_| root.join(output.replace('\\', "/"))),
        };
        (written, profile)
    }
}
