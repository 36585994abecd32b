//! Finds the nodes that entities are attached to.

use super::Plan;
use crate::import::choose;
use crate::model::Model;
use bloss_bundle::components::Attach;
use bloss_bundle::hierarchy::Link;
use bloss_bundle::stage::Drawable;
use bloss_scene::{Code, Diagnostic, Problem, Stage};
use std::collections::HashMap;

impl Plan {
    pub(super) fn add_links(
        &mut self,
        stages: &[Stage],
        imported: &[Option<Model>],
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        let mut known: HashMap<(u32, String), Result<u32, Problem>> = HashMap::new();
        for (stage, planned) in stages.iter().zip(&mut self.stages) {
            planned.links.clone_from(&stage.links);
            for Link { entity, parent, node } in &mut planned.links {
                let Some((record, Attach { node: Some(name), .. })) = stage.entities[*entity as usize].all().next()
                else {
                    continue;
                };
                let Some(Drawable { model: index, .. }) = Drawable::among(&planned.drawables, *parent) else {
                    continue;
                };
                let model = &self.models[index as usize];
                // The lack of a model has been reported.
                if imported[index as usize].is_none() || model.is_shape {
                    continue;
                }
                let found = known.entry((index, name)).or_insert_with_key(|(_, name)| {
                    let names: Vec<String> = model.nodes.iter().map(|node| node.name.clone()).collect();
                    only_node(name, &names).map_err(|problem| problem.within(&model.source))
                });
                *node = found.clone().map_err(|problem| diagnostics.push(problem.at(record.span_of("node")))).ok();
            }
        }
    }
}

fn only_node(wanted: &str, names: &[String]) -> Result<u32, Problem> {
    let node = choose("node", wanted, names)?;
    match names.iter().filter(|name| **name == names[node]).count() {
        1 => Ok(node as u32),
        count => {
            let message = format!("{count} of its nodes are named `{wanted}`");
            Err(Problem::new(
                Code::BadReference,
                message,
                "give the one that is meant a name of its own, and export again",
            ))
        }
    }
}
