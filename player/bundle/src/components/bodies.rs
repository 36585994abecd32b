//! Rigid bodies, their colliders, and the controller that steers them.

use crate::{choice, declare};

choice! {
    /// The volumes that bodies collide with.
    ColliderKind #[non_exhaustive] { Box = "box", Sphere = "sphere", Capsule = "capsule", Convex = "convex", Mesh = "mesh" }
}

impl CameraController {
    /// On a body, the force in newtons of one unit of `speed`.
    pub const NEWTONS_PER_SPEED: f32 = 0.01;
    /// On a body, the `sensitivity` that turns one degree for each pixel.
    pub const SENSITIVITY_PER_DEGREE: f32 = 60.0;
}

declare! {
    /// Steers the entity with [keys, the mouse or a gamepad](input.md#the-camera-controller). It
    /// flies an entity that has no moving body, and pushes one that has.
    Component "camera_controller" as CameraController #[non_exhaustive] {
        /// To the side, up and forward. In flight it is metres per second, and 5 if left out. On
        /// a body it is a force in hundredths of a newton, and if left out gives 15 m/s².
        speed: Option<[f32; 3]> = None => .non_negative().uniform();
        /// In flight, degrees of turn per pixel of mouse movement, and 0.15 if left out. On a body,
        /// tens of degrees per second at full stick, and 9 if left out.
        sensitivity: Option<f32> = None => .non_negative();
    }
    .positional("speed sensitivity")
    .older("speed sensitivity")
    .needs(&["camera"])
    .conflicts("transform_animation");

    /// Makes the entity a [rigid body](physics.md) that falls and is pushed. Its colliders may
    /// also be those of [nested entities](composing.md#nested-entities).
    Component "physics_object" as PhysicsObject #[non_exhaustive] {
        /// At the start, in metres per second.
        velocity: [f32; 3] = [0.0; 3];
        /// The greatest speed along each axis. Without it there is no cap.
        terminal: Option<[f32; 3]> = None => .non_negative().uniform();
        /// In newtons, during the first tick only.
        force: [f32; 3] = [0.0; 3];
        /// In kilograms.
        mass: f32 = 1.0 => .between(0.0001, 1e9);
        /// At the start, in degrees per second about each axis.
        spin: [f32; 3] = [0.0; 3];
        /// Newtons of resistance for each metre per second. Without it, that of `<physics>`.
        drag: Option<f32> = None => .non_negative();
        /// The rate at which its spin dies away, per second.
        spin_drag: f32 = 0.0 => .non_negative();
        /// Multiplies gravity.
        gravity_scale: f32 = 1.0;
        /// Keeps it from turning.
        lock_rotation: bool = false;
        /// Keeps its `velocity` and `spin` whatever it meets, and pushes other bodies aside.
        kinematic: bool = false;
        /// Keeps it from passing through other moving bodies at speed. No body passes through a
        /// static collider.
        continuous: bool = false;
    }
    .positional("velocity terminal force mass")
    .older("velocity force mass")
    .needs(&["collider"]);

    /// Makes the entity solid. Without a `physics_object` it is static. Sizes that are written out
    /// are in world units; sizes that are left out fit the scaled model or shape, or are 0.5 if
    /// there is none. `convex` and `mesh` follow the scaled model or shape.
    Component "collider" as Collider #[non_exhaustive] {
        /// Which volume.
        kind: ColliderKind = ColliderKind::Box => .required();
        /// Half of a box's width, height and depth.
        half_extents: Option<[f32; 3]> = None => .positive().uniform();
        /// Of a sphere or capsule.
        radius: Option<f32> = None => .positive();
        /// Half the length of a capsule's straight part, along Y.
        half_height: Option<f32> = None => .positive();
        /// From the entity to the collider, in world units. One that fits its model starts from the middle of that. It turns with the entity unless `upright`.
        offset: [f32; 3] = [0.0; 3];
        /// Keeps the entity still even with a `physics_object`.
        immovable: bool = false;
        /// The groups that it is in, one bit each.
        is_mask: u32 = u32::MAX;
        /// The groups that it hits. Two colliders meet only if each hits a group of the other.
        hits_mask: u32 = u32::MAX;
        /// Two surfaces rub with the geometric mean of theirs. Without it, that of `<physics>`.
        friction: Option<f32> = None => .between(0, 100);
        /// The share of its speed that a body keeps in a rebound. The greater of two counts.
        /// Without it, that of `<physics>`.
        bounce: Option<f32> = None => .between(0, 1);
        /// Stops nothing, and counts the bodies inside it as `contacts`.
        trigger: bool = false;
        /// Keeps a box, sphere or capsule square to the world however the entity is turned, and
        /// keeps any body from turning. Without it: true with a `camera`, else that of `<physics>`.
        upright: Option<bool> = None;
        /// Whether it is part of the [navmesh](behaviours.md#navigation), if it is static. Without it, it is.
        navigation: Option<bool> = None;
    }
    .variant("box", "kind half_extents offset immovable is_mask hits_mask")
    .variant("sphere", "kind radius offset immovable is_mask hits_mask")
    .variant("capsule", "kind radius half_height offset immovable is_mask hits_mask")
    .variant("convex", "kind offset immovable is_mask hits_mask")
    .variant("mesh", "kind offset immovable is_mask hits_mask");
}
