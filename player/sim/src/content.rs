//! What a world is made from, and never changes.

use crate::access::Access;
use crate::behaviours::navigation::Navmesh;
use crate::entities::plain::Plain;
use crate::physics::colliders::Shapes;
use bloss_bundle::Bundle;
use bloss_bundle::assets::Model;
use bloss_bundle::rig::Rig;
use bloss_bundle::schema::Declaration;
use bloss_bundle::stage::Stage;
use shipyard::{Unique, World};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Unique)]
pub struct Content(Arc<Sources>);

pub struct Sources {
    pub bundle: Bundle,
    pub stage_index: usize,
    pub seed: u64,
    /// The built-in kinds, and then a program's own.
    pub plain: Vec<Plain>,
    pub shapes: Shapes,
    pub navmesh: Option<Navmesh>,
    /// By model.
    rigs: Vec<OnceLock<Arc<Rig>>>,
}

impl Deref for Content {
    type Target = Sources;

    fn deref(&self) -> &Sources {
        &self.0
    }
}

impl Content {
    pub fn new(bundle: Bundle, stage_index: usize, seed: u64, own: &[Plain]) -> Self {
        Self(Arc::new(Sources {
            plain: Plain::built_in().into_iter().chain(own.iter().cloned()).collect(),
            navmesh: bundle.stages()[stage_index].navmesh.and_then(|mesh| Navmesh::new(&bundle, mesh)),
            rigs: bundle.manifest().models.iter().map(|_| OnceLock::new()).collect(),
            shapes: Shapes::default(),
            bundle,
            stage_index,
            seed,
        }))
    }

    pub fn of(world: &World) -> Self {
        world.the::<Self>().clone()
    }

    pub fn stage(&self) -> &Stage {
        &self.bundle.stages()[self.stage_index]
    }

    /// One of the stage's prefabs, or else the stage.
    pub fn part(&self, prefab: Option<u32>) -> &Stage {
        prefab.map_or(self.stage(), |prefab| &self.stage().prefabs[prefab as usize])
    }

    pub fn model(&self, index: u32) -> &Model {
        &self.bundle.manifest().models[index as usize]
    }

    pub fn rig(&self, model: u32) -> Arc<Rig> {
        Arc::clone(self.rigs[model as usize].get_or_init(|| Arc::new(Rig::new(&self.bundle, self.model(model)))))
    }

    pub fn declaration(&self, name: &str) -> Option<&Arc<Declaration>> {
        self.bundle.registry().get(name)
    }

    pub fn plain(&self, name: &str) -> Option<&Plain> {
        self.plain.iter().find(|plain| plain.name == name)
    }
}
