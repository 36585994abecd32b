//! `build`: a bundle, or one shard of its assets.

use crate::arguments::Compile;
use crate::{Failure, commands, depfile, report};
use bloss_bake::{BakedAsset, Goal, Tally, Unwritten};
use bloss_bundle::write_atomically;
use bloss_scene::testing::normalised;
use indicatif::HumanBytes;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

pub fn bundle(
    arguments: &Compile,
    output: Option<PathBuf>,
    depfile: Option<&Path>,
    explains: bool,
) -> Result<(), Failure> {
    if output.is_none() && !arguments.build.inputs.iter().any(|input| input.is_dir()) {
        return Err(Failure::Usage(
            "name the bundle with `-o OUT.bpak`; only a whole project has a name for it".into(),
        ));
    }
    let started = Instant::now();
    let mut compilation = commands::compile(arguments, Goal::Bundle)?;
    let mut bundle = compilation.bundle.take().ok_or(Failure::Reported)?;
    let output = output.or(compilation.profile.output.take()).ok_or(Failure::Reported)?;
    if depfile.is_some_and(|depfile| normalised(depfile) == normalised(&output)) {
        return Err(Failure::Usage("`--depfile` names the bundle itself; give it another name, ending in .d".into()));
    }
    let mut files = depfile.map(|path| (path, "--depfile", ".d")).into_iter().chain([(&*output, "-o", ".bpak")]);
    let is_input = |path: &Path| path.canonicalize().is_ok_and(|path| compilation.dependencies.contains(&path));
    if let Some((path, option, ending)) = files.find(|(path, ..)| is_input(path)) {
        let shown = path.display();
        return Err(Failure::Message(format!(
            "{shown} is an input of this build; give `{option}` another name, ending in {ending}"
        )));
    }
    let unwritable = |path: &Path, option: &str, error: io::Error| {
        Failure::Message(format!("cannot write {}: {error}; choose another path with `{option}`", path.display()))
    };
    // The rule goes first, so that a new bundle never stands beside an old list of its inputs.
    if let Some(path) = depfile {
        let rule = depfile::text(&output, &compilation.dependencies)?;
        write_atomically(path, rule.as_bytes()).map_err(|error| unwritable(path, "--depfile", error))?;
    }
    bundle.save(&output).map_err(|error| unwritable(&output, "-o", error))?;
    report::warnings(&bundle.take_warnings());
    if explains {
        explain(&bundle.tally);
    }
    report::status("Built", &format!("{} {}", output.display(), summary(&bundle, started)));
    Ok(())
}

pub fn shard(
    arguments: &Compile,
    (shard, shards): (u32, u32),
    output: Option<PathBuf>,
    explains: bool,
) -> Result<(), Failure> {
    if arguments.build.options().cache_dir.is_none() {
        return Err(Failure::Usage("a shard is baked into the cache, so name one with `--cache-dir DIR`".into()));
    }
    report::warnings(
        output.map(|path| format!("a shard makes no bundle, so {} is not written", path.display())).as_slice(),
    );
    let started = Instant::now();
    let tally = commands::compile(arguments, Goal::Shard(shard, shards))?.tally;
    if explains {
        explain(&tally);
    }
    report::status("Baked", &format!("shard {shard}/{shards} {}", counts(&tally, started)));
    Ok(())
}

/// The meshes of one model share a line where they share their reason.
fn explain(tally: &Tally) {
    for alike in tally.baked.chunk_by(|a, b| a == b) {
        let BakedAsset { kind, name, reason } = &alike[0];
        let times = if alike.len() > 1 { format!(" × {}", alike.len()) } else { String::new() };
        report::status("Baked", &report::printable(&format!("{name} ({kind}{times}), because {reason}")));
    }
}

fn counts(Tally { baked, cached, fetched }: &Tally, started: Instant) -> String {
    let fetched = if *fetched > 0 { format!(", {fetched} downloaded") } else { String::new() };
    format!("in {:.2} s: {} baked, {cached} cached{fetched}", started.elapsed().as_secs_f32(), baked.len())
}

pub fn summary(bundle: &Unwritten, started: Instant) -> String {
    format!("({}) {}", HumanBytes(bundle.total_bytes()), counts(&bundle.tally, started))
}
