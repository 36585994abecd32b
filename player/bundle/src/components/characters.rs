//! Characters, what steers them, and the camera that circles one.

use crate::declare;
use crate::schema::EntityName;

declare! {
    /// Makes the entity [walk and jump](behaviours.md#characters) on its collider, which stays upright.
    /// `first_person`, `third_person`, `seek`, `wander` or a script says where to.
    Component "character" as Character #[non_exhaustive] {
        /// In metres per second.
        speed: f32 = 5.0 => .non_negative();
        /// In metres.
        jump_height: f32 = 1.2 => .non_negative();
        /// How fast it reaches its speed and stops, in metres per second squared.
        acceleration: f32 = 40.0 => .positive();
        /// The share of `acceleration` that it has in the air.
        air_control: f32 = 0.5 => .between(0, 1);
        /// How many more times it can jump before it lands.
        air_jumps: u32 = 0;
        /// The steepest ground that it climbs and stands on, in degrees. The default leaves a margin over a ramp of 45.
        max_slope: f32 = 46.0 => .between(0, 89);
        /// The highest step that it walks up, in metres.
        step_height: f32 = 0.3 => .non_negative();
        /// Multiplies gravity, of which only the part along Y counts.
        gravity_scale: f32 = 2.0 => .non_negative();
        /// How fast its +Z turns to the way that it walks, in degrees per second. 0 never turns it.
        turn_speed: f32 = 720.0 => .non_negative();
        /// The most force that it pushes bodies with, in newtons.
        push: f32 = 300.0 => .non_negative();
    }
    .positional("speed jump_height")
    .needs(&["collider"])
    .conflicts("physics_object")
    .conflicts("transform_animation")
    .conflicts("camera_controller");

    /// Lets the player steer a character and look out of its eyes, which are its `camera`.
    Component "first_person" as FirstPerson #[non_exhaustive] {
        /// From the entity up to the camera, in metres.
        eye_height: f32 = 0.7;
        /// Degrees of turn for each pixel that the mouse moves.
        sensitivity: f32 = 0.15 => .non_negative();
        /// Multiplies the speed while `boost` is held.
        boost: f32 = 1.6 => .non_negative();
        /// Hides the mouse and keeps it in the window, so that it looks without a drag.
        captures_mouse: bool = true;
    }
    .positional("eye_height sensitivity")
    .needs(&["character"])
    .conflicts("third_person");

    /// Lets the player steer a character. Forward is away from the camera.
    Component "third_person" as ThirdPerson #[non_exhaustive] {
        /// Multiplies the speed while `boost` is held.
        boost: f32 = 1.6 => .non_negative();
    }
    .needs(&["character"]);

    /// [Circles](behaviours.md#the-orbit-camera) the camera about an entity or a point. The mouse and the right
    /// stick turn it, and the wheel zooms.
    Component "orbit_camera" as OrbitCamera #[non_exhaustive] {
        /// What it follows. Without it, the origin.
        target: Option<EntityName> = None;
        /// In metres.
        distance: f32 = 6.0 => .positive();
        /// From the target to the point that it looks at.
        offset: [f32; 3] = [0.0, 1.0, 0.0];
        /// In degrees. Below 0 it looks down.
        pitch: f32 = -20.0 => .between(-89, 89);
        /// The way that it looks, in degrees: 0 is +X and 90 is +Z.
        yaw: f32 = -90.0;
        /// The least and the greatest `pitch`.
        pitch_range: [f32; 2] = [-80.0, 30.0] => .between(-89, 89);
        /// The least and the greatest `distance`. Without it, the wheel does nothing.
        zoom_range: Option<[f32; 2]> = None => .positive();
        /// Degrees of turn for each pixel that the mouse moves. At 0 the player cannot turn it.
        sensitivity: f32 = 0.2 => .non_negative();
        /// The gap to a moving target shrinks by e^(−`smoothing`) each second. 0 follows exactly.
        smoothing: f32 = 12.0 => .non_negative();
        /// It comes nearer to stay this far from colliders, in metres. At 0 it passes through them.
        clearance: f32 = 0.25 => .non_negative();
        /// Hides the mouse and keeps it in the window. Without it: if the target has `third_person`.
        captures_mouse: Option<bool> = None;
    }
    .positional("target distance")
    .needs(&["camera"])
    .conflicts("camera_controller")
    .conflicts("character")
    .conflicts("physics_object")
    .conflicts("transform_animation");

    /// [Goes after](behaviours.md#seek-and-wander) another entity, around what is in the way.
    Component "seek" as Seek #[non_exhaustive] {
        /// Without it, it waits for a script to give it one.
        target: Option<EntityName> = None;
        /// In metres per second. Without it: the `character`'s, or 3.
        speed: Option<f32> = None => .non_negative();
        /// It gives chase only within this many metres.
        range: Option<f32> = None => .positive();
        /// It stops this many metres short.
        stop_distance: f32 = 0.5 => .non_negative();
        /// Goes straight through the air, and not along the navmesh.
        flies: bool = false;
    }
    .positional("target speed")
    .conflicts("transform_animation")
    .conflicts("first_person")
    .conflicts("third_person");

    /// [Strolls](behaviours.md#seek-and-wander) between random points near where it started, unless it is seeking.
    Component "wander" as Wander #[non_exhaustive] {
        /// How far from its start the points lie, in metres.
        radius: f32 = 5.0 => .positive();
        /// In metres per second. Without it: half the `character`'s, or 1.5.
        speed: Option<f32> = None => .non_negative();
        /// The seconds that it rests at each point, on average.
        rest: f32 = 1.0 => .non_negative();
        /// Goes straight and level through the air, and not along the navmesh.
        flies: bool = false;
    }
    .positional("radius speed")
    .conflicts("transform_animation")
    .conflicts("first_person")
    .conflicts("third_person");
}
