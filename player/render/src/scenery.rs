//! The items that stand still, in the bundle's culling tree.
//!
//! A node whose items are all drawn alike is taken as one run, once it lies wholly in view at one LOD, or is small
//! beside the view. So the work of a frame follows the shape of the view, and not how much stands in it.

use crate::assets::Assets;
use crate::frame::{Frame, Scenery};
use crate::item::{Extras, InstanceData, Item, for_each_item};
use crate::selection::{Detail, Region, Run};
use bloss_bundle::Bounds;
use bloss_bundle::components::Shading;
use bloss_bundle::surface::feature;
use bloss_bundle::switches::Effect;
use bytemuck::Zeroable;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// A node that sticks out of a view is still drawn whole if the view is so many times as wide.
const WIDTHS_OF_VIEW: f32 = 8.0;
/// One that spans LODs is drawn at the finest of them if it is so many times as far away as it is wide.
const WIDTHS_AWAY: f32 = 4.0;

struct Node {
    items: Range<u32>,
    /// The first child follows the node. A leaf has 0.
    second_child: u32,
    /// Stands for its items: it has their bounds, their greatest magnification, and casts if any does. `None` if
    /// it has none.
    whole: Option<Item>,
    least_magnification: f32,
    /// All its items are there, and are drawn alike.
    is_uniform: bool,
}

/// All that the items depend on besides their instances and the assets.
#[derive(PartialEq)]
struct Conditions(Shading, [bool; 3]);

impl Conditions {
    fn of(frame: &Frame) -> Self {
        Self(
            frame.settings.render.shading,
            [Effect::Textures, Effect::Shaders, Effect::Terrain].map(|each| frame.has(each)),
        )
    }
}

pub struct StillItems {
    scenery: Arc<Scenery>,
    conditions: Conditions,
    /// One for each member of the tree.
    items: Vec<Option<Item>>,
    nodes: Vec<Node>,
    /// The entity and the index of each item, in order.
    by_entity: Vec<(u64, u32)>,
    /// How many of the frames' stirred entities have been taken out.
    stirred: usize,
    pub count: usize,
}

impl StillItems {
    /// `instances` gets one for each member of the tree.
    pub fn new(
        scenery: &Arc<Scenery>,
        sources: (&Frame, &Assets),
        instances: &mut Vec<InstanceData>,
        extras: &mut Extras,
    ) -> Self {
        let members = &scenery.tree.members;
        let places: HashMap<(u64, u32), u32> =
            members.iter().map(|each| (each.entity.into(), each.part)).zip(0..).collect();
        let (mut items, mut by_entity) = (vec![None; members.len()], Vec::new());
        instances.resize(members.len(), InstanceData::zeroed());
        for instance in &scenery.instances {
            for_each_item(instance, sources, extras, |item, data| {
                if let Some(&place) = places.get(&(item.entity, item.part)) {
                    (items[place as usize], instances[place as usize]) = (Some(item), data);
                    by_entity.push((item.entity, place));
                }
            });
        }
        let (conditions, count, nodes) =
            (Conditions::of(sources.0), by_entity.len(), Vec::with_capacity(scenery.tree.splits.len()));
        let mut this = Self { scenery: Arc::clone(scenery), conditions, items, nodes, by_entity, stirred: 0, count };
        if !members.is_empty() {
            this.add_node(0..members.len() as u32);
        }
        this
    }

    fn add_node(&mut self, items: Range<u32>) {
        let index = self.nodes.len();
        self.nodes.push(Node {
            items: items.clone(),
            second_child: 0,
            whole: None,
            least_magnification: 0.0,
            is_uniform: false,
        });
        if let first @ 1.. = self.scenery.tree.splits[index] {
            self.add_node(items.start..items.start + first);
            self.nodes[index].second_child = self.nodes.len() as u32;
            self.add_node(items.start + first..items.end);
        }
        self.fit(index);
    }

    /// To its items, or to its children.
    fn fit(&mut self, index: usize) {
        let Node { ref items, second_child, .. } = self.nodes[index];
        let (mut whole, mut least_magnification, mut is_uniform) = (None::<Item>, f32::MAX, true);
        let mut add = |part: Option<Item>, least: f32, is_part_uniform: bool| {
            is_uniform &= is_part_uniform;
            let Some(part) = part else { return };
            let whole = whole.get_or_insert(part);
            is_uniform &= (whole.drawing, whole.casts_shadows) == (part.drawing, part.casts_shadows);
            (whole.bounds, whole.magnification) =
                (whole.bounds.union(part.bounds), whole.magnification.max(part.magnification));
            whole.casts_shadows |= part.casts_shadows;
            least_magnification = least_magnification.min(least);
        };
        if second_child == 0 {
            let own = &self.items[items.start as usize..items.end as usize];
            own.iter().for_each(|item| add(*item, item.map_or(0.0, |item| item.magnification), item.is_some()));
        } else {
            let children = [index + 1, second_child as usize].map(|child| &self.nodes[child]);
            children.into_iter().for_each(|child| add(child.whole, child.least_magnification, child.is_uniform));
        }
        self.nodes[index] = Node { items: items.clone(), second_child, whole, least_magnification, is_uniform };
    }

    pub fn suits(&self, frame: &Frame) -> bool {
        let is_same = frame.scenery.as_ref().is_some_and(|scenery| Arc::ptr_eq(scenery, &self.scenery));
        is_same && self.conditions == Conditions::of(frame) && self.stirred <= frame.stirred.len()
    }

    fn places_of(&self, entity: u64) -> Range<usize> {
        self.by_entity.partition_point(|each| each.0 < entity)..self.by_entity.partition_point(|each| each.0 <= entity)
    }

    pub fn take_out(&mut self, stirred: &[u64]) {
        for &entity in &stirred[std::mem::replace(&mut self.stirred, stirred.len())..] {
            for index in self.places_of(entity) {
                let place = self.by_entity[index].1;
                self.count -= usize::from(self.items[place as usize].take().is_some());
                self.refit_towards(0, place);
            }
        }
    }

    fn refit_towards(&mut self, index: usize, place: u32) {
        if let second @ 1.. = self.nodes[index].second_child as usize {
            self.refit_towards(if place < self.nodes[second].items.start { index + 1 } else { second }, place);
        }
        self.fit(index);
    }

    /// Goes into each node that `enters` agrees to, and gives it the items of leaves as nodes of one.
    fn walk(&self, index: usize, enters: &mut impl FnMut(&Item, Option<&Node>, u32) -> bool) {
        let Some(node @ Node { whole: Some(whole), items, .. }) = self.nodes.get(index) else { return };
        if !enters(whole, Some(node), items.start) {
            return;
        }
        if node.second_child == 0 {
            for place in items.clone() {
                self.items[place as usize].iter().for_each(|item| _ = enters(item, None, place));
            }
        } else {
            self.walk(index + 1, enters);
            self.walk(node.second_child as usize, enters);
        }
    }

    pub fn select(&self, region: &Region, detail: &Detail, runs: &mut Vec<Run>) {
        let left_out = region.owner.map_or(&[][..], |owner| &self.by_entity[self.places_of(owner)]);
        self.walk(0, &mut |whole, node, first| match node {
            None if region.wants(whole) => {
                runs.push(detail.run(whole, first, 1));
                false
            }
            Some(node) if (whole.casts_shadows || !region.is_shadow) && region.touches(&whole.bounds) => {
                let is_run = node.is_one_run(whole, region, detail)
                    && !left_out.iter().any(|(_, place)| node.items.contains(place));
                runs.extend(is_run.then(|| detail.run(whole, first, node.items.len() as u32)));
                !is_run
            }
            _ => false,
        });
    }

    /// The greatest that `measure` gives any caster, if that is over `least`. It must give a box at least what
    /// it gives any within it. A box that is smaller than `grain` stands for its casters.
    pub fn greatest(&self, mut least: f32, grain: f32, measure: impl Fn(&Bounds) -> Option<f32>) -> f32 {
        self.walk(0, &mut |whole, node, _| match measure(&whole.bounds)
            .filter(|&found| whole.casts_shadows && found > least)
        {
            Some(found)
                if node.is_none_or(|node| {
                    node.second_child != 0 && 2.0 * whole.bounds.half_extents().length() < grain
                }) =>
            {
                least = found;
                false
            }
            found => found.is_some(),
        });
        least
    }
}

impl Node {
    fn is_one_run(&self, whole: &Item, region: &Region, detail: &Detail) -> bool {
        // What lets light through is sorted one by one, and so is a leaf, which costs little.
        let is_sorted =
            !region.is_shadow && (self.second_child == 0 || whole.drawing.variant.has(feature::SEE_THROUGH));
        if !self.is_uniform || is_sorted {
            return false;
        }
        let (bounds, eye) = (&whole.bounds, detail.camera.eye);
        let (width, nearest) = (2.0 * bounds.half_extents().length(), bounds.distance_to(eye));
        let has_one_lod = || {
            detail.lod(&whole.drawing, nearest, whole.magnification)
                == detail.lod(&whole.drawing, nearest + width, self.least_magnification)
        };
        // A small stage has only leaves, and is culled exactly.
        let is_dense = self.second_child != 0;
        // A view's runs are drawn from near to far, which needs them to be smaller near the eye.
        (region.is_shadow || width < 2.0 * nearest)
            && (is_dense && width * WIDTHS_OF_VIEW < region.frustum.width_at(bounds.center())
                || region.encloses(bounds))
            && (is_dense && width * WIDTHS_AWAY < nearest || has_one_lod())
    }
}
