//! All the meshes of a frame: those that stand still, which are kept, and then those that are listed anew.

use crate::assets::Assets;
use crate::frame::Frame;
use crate::item::{Extras, InstanceData, Item, for_each_item};
use crate::scenery::StillItems;
use crate::selection::{Detail, Region, Run};
use bloss_bundle::Bounds;

#[derive(Default)]
pub struct DrawList {
    still: Option<StillItems>,
    /// In the order of their runs.
    moving: Vec<(Item, Run)>,
    /// Runs point into these.
    pub instances: Vec<InstanceData>,
    pub extras: Extras,
    /// How many of the instances, and of the poses, belong to what stands still.
    pub still_lengths: [usize; 2],
    still_features: u32,
    /// Those are as the last frame had them.
    pub is_still_kept: bool,
}

/// Room for the runs of a view or a shadow map, which lasts from frame to frame.
#[derive(Default)]
pub struct Selection {
    pub runs: Vec<Run>,
    still: Vec<Run>,
}

impl DrawList {
    pub fn rebuild(&mut self, frame: &Frame, assets: &Assets, detail: &Detail) {
        self.still.take_if(|still| !still.suits(frame));
        self.is_still_kept = self.still.is_some();
        let [instances, poses] = if self.is_still_kept { self.still_lengths } else { [0; 2] };
        self.instances.truncate(instances);
        self.extras.poses.truncate(poses);
        self.extras.features = if self.is_still_kept { self.still_features } else { 0 };
        if let Some(scenery) = &frame.scenery {
            let prepare = || {
                let _span = tracing::info_span!("prepare the scenery").entered();
                StillItems::new(scenery, (frame, assets), &mut self.instances, &mut self.extras)
            };
            self.still.get_or_insert_with(prepare).take_out(&frame.stirred);
        }
        self.still_lengths = [self.instances.len(), self.extras.poses.len()];
        self.still_features = self.extras.features;

        self.moving.clear();
        for instance in &frame.instances {
            for_each_item(instance, (frame, assets), &mut self.extras, |item, data| {
                self.moving.push((item, detail.run(&item, self.instances.len() as u32, 1)));
                self.instances.push(data);
            });
        }
        self.moving.sort_unstable_by(|a, b| a.1.order(&b.1));
    }

    /// Leaves one item for each pipeline.
    pub fn thin_out(&mut self) {
        self.moving.dedup_by_key(|(item, _)| (item.drawing.variant, item.casts_shadows));
    }

    pub fn count(&self) -> usize {
        self.moving.len() + self.still.as_ref().map_or(0, |still| still.count)
    }

    /// The runs come in their [order](Run::order).
    pub fn select(&self, region: &Region, detail: &Detail, Selection { runs, still }: &mut Selection) {
        still.clear();
        self.still.iter().for_each(|items| items.select(region, detail, still));
        if region.is_shadow {
            still.dedup_by(|next, run| run.takes_in(next));
        }
        still.sort_unstable_by(Run::order);
        runs.clear();
        let mut still = &still[..];
        for (_, run) in self.moving.iter().filter(|(item, _)| region.wants(item)) {
            let earlier = still.iter().take_while(|other| other.order(run).is_lt()).count();
            runs.extend(still.split_off(..earlier).unwrap_or_default().iter().chain([run]));
        }
        runs.extend_from_slice(still);
    }

    /// See [`StillItems::greatest`].
    pub fn greatest_of_casters(&self, least: f32, grain: f32, measure: &dyn Fn(&Bounds) -> Option<f32>) -> f32 {
        let casters = self.moving.iter().filter(|(item, _)| item.casts_shadows);
        let least = casters.filter_map(|(item, _)| measure(&item.bounds)).fold(least, f32::max);
        self.still.as_ref().map_or(least, |still| still.greatest(least, grain, measure))
    }
}
