//! `luau-types DEFINITIONS SCRIPT…` has Luau's own checker try scripts against what `bloss types` writes.

use luau_analyze::Checker;
use std::error::Error;
use std::fs::read_to_string;

/// Definitions that made everything `any` would let these through.
const MISTAKES: [&str; 5] = [
    "local function f(entity: Entity) entity.position = 3 end",
    "local function f(entity: Entity) entity.point_light.colour = vector.one end",
    "local function f(entity: Entity) entity.text.anchor = 'middle' end",
    "local name: string = input.value('jump')",
    "print(physics.raycast(vector.zero, vector.one).distance)",
];

fn main() -> Result<(), Box<dyn Error>> {
    let (mut paths, mut checker, mut faults) = (std::env::args().skip(1), Checker::new()?, Vec::new());
    checker.add_definitions(&read_to_string(paths.next().ok_or("give the definitions")?)?)?;
    for path in paths {
        let found = checker.check(&read_to_string(&path)?)?;
        faults.extend(found.errors().iter().map(|error| format!("{path}:{}: {}", error.line + 1, error.message)));
    }
    for mistake in MISTAKES {
        faults.extend(checker.check(mistake)?.is_ok().then(|| format!("this passes: {mistake}")));
    }
    faults.iter().for_each(|fault| eprintln!("{fault}"));
    if faults.is_empty() { Ok(()) } else { Err("the types of scripts do not check".into()) }
}
