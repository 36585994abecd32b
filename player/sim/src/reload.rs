//! Keeps the viewer's place when a scene is built again.

use crate::camera::{self, Pivot};
use crate::components::{Body, Data, Heading, Local, Name, Pose};
use crate::physics::Physics;
use crate::simulation::remember_poses;
use crate::{Simulation, hierarchy};
use bloss_bundle::components::CameraController;
use bloss_bundle::orientation::Look;
use glam::Vec3;
use shipyard::{EntityId, IntoIter, UniqueViewMut, View, World};

/// Where the camera that is steered starts. The stand-in camera has no start of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Written(Vec3, Look),
    StandIn,
}

/// The camera that renders, if input moves it.
fn steered_camera(world: &World) -> Option<EntityId> {
    let first = world.run(|headings: View<Heading>| headings.iter().ids().next());
    first.filter(|&id| world.get::<&Data<CameraController>>(id).is_ok())
}

/// Within its parent, if it follows one.
fn own_pose(world: &World, id: EntityId) -> Option<Pose> {
    world.get::<&Local>(id).map(|local| local.0).or(world.get::<&Pose>(id).map(|pose| **pose)).ok()
}

impl Start {
    pub fn of(world: &World) -> Option<Self> {
        let id = steered_camera(world)?;
        let written = Self::Written(own_pose(world, id)?.position, world.get::<&Heading>(id).ok()?.look);
        Some(if world.get::<&Name>(id).is_ok() { written } else { Self::StandIn })
    }
}

impl Simulation {
    /// Puts the camera where it has been steered to in `earlier`, unless the scene now starts it elsewhere.
    pub fn keep_view(&mut self, earlier: &Self) -> Option<()> {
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
        **world.get::<&mut Pivot>(id).ok()? = Pivot { now: pose.position, previous: pose.position };
        if let Ok(body) = world.get::<&Body>(id) {
            world.run(|mut physics: UniqueViewMut<Physics>| physics.place(&body, &pose));
        }
        world.run(camera::aim);
        world.run(remember_poses);
        Some(())
    }
}
