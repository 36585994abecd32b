//! Keeps the game, or the viewer's place, when a scene is built again.

use crate::access::Access;
use crate::camera::{self, Pivot};
use crate::components::{Body, Data, Heading, Local, Name, Pose};
use crate::content::Content;
use crate::entities::motion::own_pose;
use crate::physics::Physics;
use crate::tick::remember_poses;
use crate::{Simulation, hierarchy};
use bloss_bundle::Bundle;
use bloss_bundle::components::CameraController;
use bloss_bundle::container::{ILLUMINATION, MANIFEST, Section};
use bloss_bundle::orientation::Look;
use glam::Vec3;
use shipyard::{EntityId, UniqueViewMut, World};

/// Where the camera that is steered starts. The stand-in camera has no start of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Written(Vec3, Look),
    StandIn,
}

/// The camera that renders, if input moves it.
fn steered_camera(world: &World) -> Option<EntityId> {
    camera::active(world).filter(|&id| world.get::<&Data<CameraController>>(id).is_ok())
}

impl Start {
    pub fn of(world: &World) -> Option<Self> {
        let id = steered_camera(world)?;
        let written = Self::Written(own_pose(world, id)?.position, world.get::<&Heading>(id).ok()?.look);
        Some(if world.get::<&Name>(id).is_ok() { written } else { Self::StandIn })
    }
}

/// Whether two builds hold the same, but for the text of their scripts and their baked light.
fn differ_only_in_scripts_or_light(old: &Bundle, new: &Bundle) -> bool {
    let [old, new] = [old, new].map(|bundle| {
        let bytes = |section: &Section| &bundle.bytes()[section.range.clone()];
        let baked = bundle.sections().iter().filter(|section| section.kind != MANIFEST);
        let (light, rest): (Vec<_>, Vec<_>) = baked.partition(|section| section.kind == ILLUMINATION);
        let [light, rest] = [light, rest].map(|sections| Vec::from_iter(sections.into_iter().map(bytes)));
        (rest, (&bundle.manifest().scripts, light))
    });
    old.1 != new.1 && old.0 == new.0
}

impl Simulation {
    /// The same game in a new build. If only scripts or baked light have changed, it goes on where it is.
    /// Otherwise its stage starts again, with the `game` table that it began with.
    pub fn reloaded(&self, bundle: &Bundle) -> Self {
        let content = Content::of(&self.world);
        let saved = (self.ending.is_none() && differ_only_in_scripts_or_light(&content.bundle, bundle))
            .then(|| self.save().ok());
        if let Some(Ok(mut resumed)) = saved.flatten().map(|bytes| Self::load(&bytes, bundle, self.setup())) {
            resumed.start = self.start;
            return resumed;
        }
        let Some(stage) = bundle.stage_index(&content.stage().name) else {
            return Self::new(bundle, 0, self.setup());
        };
        let mut restarted = Self::carrying(bundle, stage, self.setup(), self.carried.clone());
        restarted.keep_view(self);
        restarted
    }

    /// Puts the camera where it has been steered to in `earlier`, unless the scene now starts it elsewhere.
    fn keep_view(&mut self, earlier: &Self) -> Option<()> {
        let (id, old) =
            steered_camera(&self.world).zip(steered_camera(&earlier.world)).filter(|_| self.start == earlier.start)?;
        let (world, look) = (&self.world, earlier.world.get::<&Heading>(old).ok()?.look);
        let pose = Pose { scale: own_pose(world, id)?.scale, ..own_pose(&earlier.world, old)? };
        world.get::<&mut Heading>(id).ok()?.look = look;
        match world.get::<&mut Local>(id) {
            Ok(mut local) => local.0 = pose,
            Err(_) => **world.get::<&mut Pose>(id).ok()? = pose,
        }
        world.run(hierarchy::follow);
        let pose = **world.get::<&Pose>(id).ok()?;
        world.write(id, |pivot: &mut Pivot| pivot.jump_to(pose.position));
        if let Ok(body) = world.get::<&Body>(id) {
            world.run(|mut physics: UniqueViewMut<Physics>| physics.place(&body, &pose));
        }
        camera::aim(world);
        world.run(remember_poses);
        Some(())
    }
}
