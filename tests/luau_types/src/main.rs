//! `luau-types DEFINITIONS SCRIPT…` has Luau's own checker try scripts against what `bloss types` writes.

use luau_analyze::Checker;
use std::error::Error;
use std::fs::read_to_string;
use std::path::Path;

/// Definitions that made everything `any` would let these through.
const MISTAKES: [&str; 5] = [
    "local function f(entity: Entity) entity.position = 3 end",
    "local function f(entity: Entity) entity.point_light.colour = vector.one end",
    "local function f(entity: Entity) entity.text.anchor = 'middle' end",
    "local name: string = input.value('jump')",
    "print(physics.raycast(vector.zero, vector.one).distance)",
];

/// The checker takes one text, so each `require` becomes a name that `modules` defines.
fn link(path: &Path, modules: &mut String) -> Result<String, Box<dyn Error>> {
    let mut script = read_to_string(path)?;
    while let Some((before, rest)) = script.split_once("require(\"") {
        let (name, after) = rest.split_once("\")").ok_or("a `require` does not end")?;
        let module = link(&path.with_file_name(format!("{name}.luau")), modules)?;
        let local = format!("module_{}", modules.len());
        *modules += &format!("local {local} = (function()\n{module}\nend)()\n");
        script = format!("{before}{local}{after}");
    }
    Ok(script)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut paths, mut checker, mut faults) = (std::env::args().skip(1), Checker::new()?, Vec::new());
    checker.add_definitions(&read_to_string(paths.next().ok_or("give the definitions")?)?)?;
    for path in paths {
        let mut modules = String::new();
        let script = link(Path::new(&path), &mut modules)?;
        let (found, first_line) = (checker.check(&format!("{modules}{script}"))?, modules.lines().count() as u32);
        // A module's own faults show when it is checked by itself.
        let own = found.errors().into_iter().filter(|error| error.line >= first_line);
        faults.extend(own.map(|error| format!("{path}:{}: {}", error.line - first_line + 1, error.message)));
    }
    for mistake in MISTAKES {
        faults.extend(checker.check(mistake)?.is_ok().then(|| format!("this passes: {mistake}")));
    }
    faults.iter().for_each(|fault| eprintln!("{fault}"));
    if faults.is_empty() { Ok(()) } else { Err("the types of scripts do not check".into()) }
}
