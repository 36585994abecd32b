//! `export`: a player and a bundle in one file.

mod player;

use crate::arguments::Compile;
use crate::{Failure, commands, open_bundle, report};
use bloss_bake::{Compilation, Goal};
use bloss_bundle::{Bundle, copy_program_atomically, exported};
use bloss_scene::has_extension;
use indicatif::HumanBytes;
use player::Player;
use std::path::{Path, PathBuf};
use std::time::Instant;

struct Source {
    bundle: Bundle,
    /// Where the bundle is, or where its project would build it.
    path: Option<PathBuf>,
    /// The real paths of the files that it comes from.
    inputs: Vec<PathBuf>,
    profile_denies_warnings: bool,
}

fn is_bundle(input: &Path) -> bool {
    has_extension(input, &["bpak"]) && !input.is_dir() || exported::is_game(input)
}

fn source(arguments: &Compile) -> Result<Source, Failure> {
    match &arguments.build.inputs[..] {
        [path] if is_bundle(path) => {
            if let Some(option) = arguments.build.baking_option() {
                return Err(Failure::Usage(format!(
                    "`{option}` cannot change a bundle that is already built; leave it out, or export the scenes"
                )));
            }
            let inputs = path.canonicalize().into_iter().collect();
            Ok(Source { bundle: open_bundle(path)?, path: Some(path.clone()), inputs, profile_denies_warnings: false })
        }
        inputs if inputs.iter().any(|input| is_bundle(input)) => {
            Err(Failure::Usage("a game holds one bundle; name that alone, or else the scenes to build".into()))
        }
        _ => {
            let started = Instant::now();
            let mut compilation = commands::compile(arguments, Goal::Bundle)?;
            let bundle = commands::in_memory(&mut compilation, "Built", started)?;
            let Compilation { dependencies: inputs, profile, .. } = compilation;
            Ok(Source { bundle, path: profile.output, inputs, profile_denies_warnings: profile.deny_warnings })
        }
    }
}

pub fn run(arguments: &Compile, output: Option<PathBuf>, player: Option<PathBuf>) -> Result<(), Failure> {
    if output.is_none() && arguments.build.inputs.iter().all(|input| input.is_file() && !is_bundle(input)) {
        return Err(Failure::Usage(
            "name the program with `-o GAME`; only a whole project or a bundle has a name for it".into(),
        ));
    }
    let player = Player::open(player)?;
    let Source { bundle, path, inputs, profile_denies_warnings } = source(arguments)?;
    let extension = if player.is_for_windows() { "exe" } else { "" };
    let output = output.or(path.map(|path| path.with_extension(extension))).ok_or(Failure::Reported)?;
    let shown = output.display();

    // A game that lends its player can be replaced, since that player stays in it.
    let programs =
        Some(player.path.clone()).filter(|path| !exported::is_game(path)).into_iter().chain(std::env::current_exe());
    let mut inputs = inputs.into_iter().chain(programs.filter_map(|path| path.canonicalize().ok()));
    if output.canonicalize().is_ok_and(|output| inputs.any(|input| input == output)) {
        return Err(Failure::Message(format!("{shown} is an input of this export; give `-o` another name")));
    }
    let warnings = player.warnings(&output);
    report::warnings(&warnings);
    if !warnings.is_empty() && (arguments.build.deny_warnings || profile_denies_warnings) {
        return Err(Failure::Message(format!("warnings are denied, so {shown} is not written")));
    }
    copy_program_atomically(&output, &mut exported::join(&player.bytes, bundle.bytes()))
        .map_err(|error| Failure::Message(format!("cannot write {shown}: {error}; choose another path with `-o`")))?;
    let [player, bundle] = [&player.bytes, bundle.bytes()].map(|part| HumanBytes(part.len() as u64));
    report::status("Exported", &format!("{shown} ({player} of player and {bundle} of bundle)"));
    Ok(())
}
