//! `bloss types`.

use crate::{Failure, report};
use bloss_bake::nearest_project;
use bloss_bundle::schema::Registry;
use bloss_bundle::write_atomically;
use std::path::Path;

/// With the components of the project that the working directory is in, if it is in one.
pub fn run(output: Option<&Path>) -> Result<(), Failure> {
    let mut registry = Registry::built_in();
    let (own, errors) = bloss_bake::own_components(nearest_project().as_deref());
    if !errors.is_empty() {
        report::to_stderr(&errors.join("\n\n"));
        return Err(Failure::Reported);
    }
    own.iter().for_each(|custom| _ = registry.add_custom(custom));
    let text = bloss_sim::script::type_definitions(&registry);
    let Some(path) = output else { return report::result(text.trim_end()) };
    write_atomically(path, text.as_bytes()).map_err(|error| {
        Failure::Message(format!("cannot write {}: {error}; choose another path with `-o`", path.display()))
    })?;
    report::status("Wrote", &path.display().to_string());
    Ok(())
}
