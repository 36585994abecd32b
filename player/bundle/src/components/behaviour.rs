//! What changes an entity as time passes: clips, keyed motion, and the numbers that steer them.

use crate::schema::{AssetPath, Names};
use crate::{choice, declare};

/// The `from` of a transition that leaves every state.
pub const ANY_STATE: &str = "any";
/// A key of a `transform_animation`: position, rotation, scale and duration.
pub const NUMBERS_PER_KEY: usize = 10;

choice! {
    /// The parameters that every entity has.
    Measure {
        Speed = "speed", ForwardSpeed = "forward_speed", VerticalSpeed = "vertical_speed", Contacts = "contacts",
        Grounded = "grounded", Hitpoints = "hitpoints", Timer = "timer"
    }
}

declare! {
    /// Plays the model's [clips](animation.md), on a clock of the entity's own.
    Component "state_machine" as StateMachine {
        /// The `state` to start in, or the name of a clip. Without it, the first state, or else
        /// the first clip.
        initial: Option<String> = None => .naming(&[Names::State, Names::Clip]);
        /// Another model file to borrow that clip from.
        file: Option<AssetPath> = None => .naming(&[Names::MODEL_FILE]);
        /// Whether that clip repeats, or holds its last pose.
        looping: bool = true;
        /// Multiplies the speed of every clip.
        speed: f32 = 1.0 => .between(0, 1000);
        /// How many seconds into its first clip it starts.
        time: f32 = 0.0 => .non_negative();
        /// The seconds that a cross-fade takes, unless its `transition` says otherwise.
        fade: f32 = 0.25 => .non_negative();
    }
    .positional("initial")
    .needs(&["model"]);

    /// One state of the entity's `state_machine`, which plays one clip.
    Component "state" as State {
        /// What transitions call it.
        name: String = String::new() => .required().naming(&[Names::Clip]);
        /// Without it, the clip that has the state's name, or the only clip of `file`.
        clip: Option<String> = None => .naming(&[Names::Clip]);
        /// Another model file to borrow the clip from. Bones are matched by name.
        file: Option<AssetPath> = None => .naming(&[Names::MODEL_FILE]);
        /// Whether the clip repeats, or holds its last pose.
        looping: bool = true;
        /// Multiplies the clip's speed. Below 0 it plays backwards.
        speed: f32 = 1.0 => .between(-1000, 1000);
    }
    .positional("name clip")
    .one_for_each("name")
    .needs(&["state_machine"]);

    /// Changes state once all of its conditions hold. Of several, the first that is written wins.
    Component "transition" as Transition {
        /// A state, or `any`.
        from: String = String::new() => .required().naming(&[Names::State]);
        /// A state.
        to: String = String::new() => .required().naming(&[Names::State]);
        /// A [parameter](animation.md#parameters). Without `above` or `below`, it must not be 0.
        when: Option<String> = None;
        /// The parameter must be greater than this.
        above: Option<f32> = None;
        /// The parameter must be less than this.
        below: Option<f32> = None;
        /// The state must have lasted this many seconds.
        after: Option<f32> = None => .non_negative();
        /// The clip must have ended, or if it loops be starting again.
        at_end: bool = false;
        /// The seconds that the cross-fade takes. Without it, the state machine's.
        fade: Option<f32> = None => .non_negative();
    }
    .positional("from to")
    .repeatable()
    .needs(&["state_machine"]);

    /// A number that transitions and sounds can wait on, and that a script can set.
    Component "parameter" as Parameter {
        /// What `when` calls it.
        name: String = String::new() => .required();
        /// At the start.
        value: f32 = 0.0;
    }
    .positional("name value")
    .one_for_each("name");

    /// Moves the entity evenly from its `transform` to each [key](animation.md#keyed-motion) in
    /// turn. Its collider moves along, and pushes bodies aside.
    Component "transform_animation" as TransformAnimation {
        /// How many keys follow.
        count: u32 = 1 => .between(1, 100_000).required();
        /// For each key: position, rotation, scale, and the seconds that it takes to get there.
        keys: Vec<f32> = Vec::new() => .required();
        /// Whether it goes from the last key to the first again, or stays.
        looping: bool = true;
    }
    .positional("count keys");

    /// Health, which [damage](behaviours.md#projectiles) takes away and transitions, sounds and tests can read.
    Component "hitpoints" as Hitpoints #[non_exhaustive] {
        /// At the start.
        value: f32 = 100.0;
        /// Destroys the entity once damage has taken it to 0.
        fatal: bool = false;
    }
    .positional("value");

    /// A clock that counts up. It drives the entity's `transform_animation`, and transitions,
    /// sounds and tests can read it.
    Component "timer" as Timer #[non_exhaustive] {
        /// At the start, in seconds.
        time: f32 = 0.0;
    }
    .positional("time");
}
