//! Scripts, and the stock behaviours of things that are not characters.

use crate::declare;
use crate::schema::{AssetPath, EntityName, Names};

declare! {
    /// Runs a [Luau script](scripts.md) for the entity. Other named arguments set the file's
    /// `parameters`.
    Component "script" as Script {
        /// A `.luau` file.
        path: AssetPath = AssetPath::default() => .required().naming(&[Names::File(&["luau"])]);
        /// Whether its `tick` and its timers go on during a pause. Without it: only in a `menu`.
        while_paused: Option<bool> = None;
    }
    .positional("path")
    .open();

    /// Keeps the entity, and those nested in it, from being drawn. They still move, collide and sound.
    Component "hidden" as Hidden #[non_exhaustive] {
        /// `false` shows it.
        value: bool = true;
    }
    .positional("value");

    /// Destroys the entity after a while.
    Component "lifetime" as Lifetime #[non_exhaustive] {
        /// The time that is left.
        seconds: f32 = 1.0 => .non_negative().required();
    }
    .positional("seconds");

    /// [Flies](behaviours.md#projectiles) along the entity's +Z, and is destroyed by the first collider
    /// that it hits.
    Component "projectile" as Projectile #[non_exhaustive] {
        /// At the start, in metres per second.
        speed: f32 = 20.0 => .non_negative();
        /// The `hitpoints` that it takes from what it hits.
        damage: f32 = 0.0;
        /// Of the ball that hits things, in metres.
        radius: f32 = 0.05 => .between(0.001, 1e6);
        /// Multiplies gravity. At 0 it flies straight.
        gravity_scale: f32 = 0.0;
        /// The push that it gives a body which it hits, in newton seconds.
        impulse: f32 = 0.0 => .non_negative();
        /// How far its blast reaches, in metres.
        blast_radius: f32 = 0.0 => .non_negative();
        /// At the centre of the blast. It falls evenly to 0 at the edge.
        blast_damage: f32 = 0.0;
        /// The push at the centre of the blast, in newton seconds. It falls in the same way.
        blast_impulse: f32 = 0.0 => .non_negative();
        /// A prefab of `<game>` to spawn where it hits.
        leaves: Option<String> = None;
        /// An entity that it passes through and spares. Without it, the one whose script spawned it.
        owner: Option<EntityName> = None;
        /// The groups of colliders that it hits.
        hits_mask: u32 = u32::MAX;
    }
    .positional("speed damage")
    .conflicts("physics_object")
    .conflicts("character")
    .conflicts("transform_animation");
}
