//! Fits a clip of one model to another that has bones of the same names.

use super::{at_rest, holds};
use crate::model::{Clip, Model};
use bloss_bundle::clip::{Channel, Property};
use bloss_scene::{Code, Problem, list};
use std::collections::{BTreeSet, HashMap};

/// How many names a message lists.
const MOST_NAMED: usize = 5;

/// Exporters put a prefix such as `mixamorig1:` before every bone.
fn bare(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

fn some_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<&str> = names.into_iter().collect();
    match names.len().saturating_sub(MOST_NAMED) {
        0 => list(names, "and"),
        more => format!("`{}` and {more} more", names[..MOST_NAMED].join("`, `")),
    }
}

/// The clip for the nodes of `target`, and a warning if it lacks some of them.
pub fn borrow(clip: &Clip, source: &Model, target: &Model) -> Result<(Clip, Option<Problem>), Problem> {
    let named =
        || (0..target.nodes.len() as u32).rev().map(|index| (target.nodes[index as usize].name.as_str(), index));
    // Later entries win, so a whole name goes before a bare one, and the first of namesakes before the rest.
    let by_name: HashMap<&str, u32> = named().map(|(name, index)| (bare(name), index)).chain(named()).collect();
    let counterpart = |node: u32| {
        let name = Some(source.nodes[node as usize].name.as_str()).filter(|name| !name.is_empty())?;
        by_name.get(name).or(by_name.get(bare(name))).copied()
    };
    let missing = clip.channels.iter().filter(|channel| counterpart(channel.node).is_none());
    let missing: BTreeSet<&str> = missing.map(|channel| source.nodes[channel.node as usize].name.as_str()).collect();
    let what =
        format!("clip `{}` moves {}, which the entity's model lacks", clip.name, some_of(missing.iter().copied()));
    if !missing.is_empty() && clip.channels.iter().all(|channel| counterpart(channel.node).is_none()) {
        let names = target.nodes.iter().map(|node| node.name.as_str()).filter(|name| !name.is_empty());
        let help = format!("bones are matched by name, and the model has {}", some_of(names));
        return Err(Problem::new(Code::BadReference, what, help));
    }

    let ratio = size_ratio(source, target, counterpart);
    let fitted = clip.channels.iter().filter_map(|channel| {
        let rest = at_rest(&source.nodes[channel.node as usize], channel.property);
        let tolerance = 1e-4 * rest.iter().fold(0.0, |most, part| part.abs().max(most));
        // Where the clip keeps the lender's proportions, the borrower keeps its own.
        if matches!(channel.property, Property::Translation | Property::Scale) && holds(channel, &rest, tolerance) {
            return None;
        }
        let scale = if channel.property == Property::Translation { ratio } else { 1.0 };
        let values = channel.values().iter().map(|value| value * scale).collect();
        Channel::new(
            counterpart(channel.node)?,
            channel.property,
            channel.interpolation,
            channel.times().to_vec(),
            values,
        )
    });
    let warning = Problem::new(Code::AssetChanged, what, "bones are matched by name; the others still move");
    Ok((
        Clip { channels: fitted.collect(), name: clip.name.clone(), seconds: clip.seconds },
        (!missing.is_empty()).then_some(warning),
    ))
}

/// How much longer the target's bones are, as the median of all that the two share.
fn size_ratio(source: &Model, target: &Model, counterpart: impl Fn(u32) -> Option<u32>) -> f32 {
    let length = |model: &Model, node: u32| model.nodes[node as usize].transform.parts().2.length();
    let ratios = (0..source.nodes.len() as u32)
        .filter_map(|node| Some(length(target, counterpart(node)?) / length(source, node)));
    let mut ratios: Vec<f32> = ratios.filter(|ratio| ratio.is_normal()).collect();
    ratios.sort_by(f32::total_cmp);
    ratios.get(ratios.len() / 2).copied().unwrap_or(1.0)
}
