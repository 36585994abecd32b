//! Builds a stage's culling tree. The many copies of a mesh get a branch to themselves, any node of which the
//! player can draw as one run. All else is sorted by place alone.

use crate::plan::StagePlan;
use crate::view;
use bloss_bundle::Bounds;
use bloss_bundle::assets::Manifest;
use bloss_bundle::components::{Material, Shader, StateMachine};
use bloss_bundle::culling::{CullingTree, Member};
use bloss_bundle::hierarchy::Placement;
use bloss_bundle::material::Overrides;
use bloss_scene::Stage;
use glam::{Affine3A, Vec3};
use std::collections::HashMap;

const LARGEST_LEAF: usize = 8;
/// Fewer copies than this would span much of the stage with little to show for it.
const FEWEST_COPIES: usize = 64;

#[derive(Clone, Copy)]
struct Placed {
    member: Member,
    center: Vec3,
}

/// Members that stay together.
struct Group {
    members: Vec<Placed>,
    center: Vec3,
}

impl Group {
    fn of(members: Vec<Placed>) -> Self {
        Self { center: Bounds::around(members.iter().map(|each| each.center)).unwrap_or_default().center(), members }
    }
}

/// The members that will most likely share a draw call. A wrong guess costs the player only time.
fn copies(stage: &Stage, plan: &StagePlan, manifest: &Manifest) -> Vec<Vec<Placed>> {
    let (placements, is_moving) = (view::placements(stage, plan, &manifest.models), plan.moving_entities(stage));
    let (mut copies, mut known, mut nodes_of) = (Vec::<Vec<Placed>>::new(), HashMap::new(), HashMap::new());
    for drawable in plan.drawables.iter().filter(|each| !is_moving[each.entity as usize]) {
        let still =
            stage.placed().get(drawable.entity as usize).filter(|entity| entity.record::<StateMachine>().is_none());
        let Some(entity) = still else { continue };
        let (model, place) = (&manifest.models[drawable.model as usize], placements[drawable.entity as usize]);
        let place = Placement { scale: place.scale * Vec3::from(drawable.scale), ..place }.matrix();
        let nodes: &Vec<Affine3A> = nodes_of.entry(drawable.model).or_insert_with(|| model.node_transforms());
        let given: Vec<Material> = entity.all().map(|(_, material)| material).collect();
        let shader = entity.get::<Shader>().map(|shader| shader.path.0);
        let parts = model.nodes.iter().zip(nodes).flat_map(|(node, at)| node.parts.iter().map(move |part| (part, *at)));
        for (index, (part, node)) in (0..).zip(parts) {
            let transform = if drawable.is_raw { place } else { place * node };
            let own = Overrides::of(Material::layers(&given, &model.materials[part.material as usize].name));
            let look =
                (own.alpha_mode, own.shading, own.double_sided, own.shadows, own.color.hides_map, shader.clone());
            let key = (drawable.model, part.mesh, part.material, transform.matrix3.determinant() < 0.0, look);
            let group = *known.entry(key).or_insert_with(|| {
                copies.push(Vec::new());
                copies.len() - 1
            });
            let center = transform.transform_point3(manifest.meshes[part.mesh as usize].layout.bounds.center());
            copies[group].push(Placed { member: Member { entity: drawable.entity, part: index }, center });
        }
    }
    copies
}

/// Splits at the median along the longest side. A stable sort gives the same order with any standard library.
fn halves<T>(items: &mut [T], center: fn(&T) -> Vec3) -> (&mut [T], &mut [T]) {
    let axis = Bounds::around(items.iter().map(center)).unwrap_or_default().half_extents().max_position();
    // The sign of a NaN differs between CPUs.
    let along = |item: &T| Some(center(item)[axis]).filter(|place| !place.is_nan()).unwrap_or(0.0);
    items.sort_by(|a, b| along(a).total_cmp(&along(b)));
    items.split_at_mut(items.len() / 2)
}

fn add_members(tree: &mut CullingTree, members: &mut [Placed]) {
    if members.len() <= LARGEST_LEAF {
        tree.splits.push(0);
        return tree.members.extend(members.iter().map(|each| each.member));
    }
    let (first, second) = halves(members, |each| each.center);
    tree.splits.push(first.len() as u32);
    [first, second].into_iter().for_each(|half| add_members(tree, half));
}

fn add_groups(tree: &mut CullingTree, groups: &mut [Group]) {
    if let [only] = groups {
        return add_members(tree, &mut only.members);
    }
    let (first, second) = halves(groups, |group| group.center);
    tree.splits.push(first.iter().map(|group| group.members.len() as u32).sum());
    [first, second].into_iter().for_each(|half| add_groups(tree, half));
}

/// `None` if nothing stands still.
pub fn tree(stage: &Stage, plan: &StagePlan, manifest: &Manifest) -> Option<CullingTree> {
    let (many, few): (Vec<_>, Vec<_>) =
        copies(stage, plan, manifest).into_iter().partition(|each| each.len() >= FEWEST_COPIES);
    let all = many.into_iter().chain([few.concat()]).filter(|members| !members.is_empty());
    let (mut groups, mut tree) = (Vec::from_iter(all.map(Group::of)), CullingTree::default());
    (!groups.is_empty()).then(|| add_groups(&mut tree, &mut groups))?;
    Some(tree)
}
