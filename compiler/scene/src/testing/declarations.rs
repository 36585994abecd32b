//! `<test>` and its statements. Their doc comments are the text of docs/reference.md.

use bloss_bundle::schema::{AssetPath, Names};
use bloss_bundle::switches::{DebugView, Effect};
use bloss_bundle::texture::MAX_TEXTURE_SIDE;
use bloss_bundle::{choice, declare};

/// More than a day at the usual step.
const LAST_TICK: u32 = 10_000_000;

choice! {
    /// What a test can keep a baseline of.
    SnapshotKind { Bundle = "bundle", State = "state", Picture = "picture", Sound = "sound", Nothing = "nothing" }

    /// The sides that a stage can be framed from.
    Side {
        Angled = "angled", Front = "front", Back = "back", Left = "left", Right = "right", Top = "top",
        Bottom = "bottom"
    }
}

declare! {
    /// A [test](testing.md) for `bloss test`, written `<test> { … }` or `<test name> { … }`.
    /// Blocks of one name merge field by field, and `<test *>` sets defaults for all. Tests never
    /// reach a bundle.
    Config "test" as Settings {
        /// Limits the block to files that match one of these [patterns](testing.md#folders).
        files: Vec<String> = Vec::new();
        /// Leaves the test out, and keeps its baselines.
        skip: bool = false;
        /// How long it runs. Without it: 100, or 0 for a bare model, or its replay's length; and
        /// longer if need be, to the last tick that it names, or 100 past a `from` with no `until`.
        ticks: Option<u32> = None => .between(0, LAST_TICK);
        /// The ticks at which state and pictures are taken. Without it, the last.
        capture: Vec<u32> = Vec::new() => .between(0, LAST_TICK);
        /// The [snapshots](testing.md#snapshots) that it keeps.
        compare: Vec<SnapshotKind> = Vec::new();
        /// The width and height of its pictures. Without it, the window's, scaled down to 512
        /// wide or high, and 256 square for a bare model.
        size: Option<[f32; 2]> = None => .between(1, MAX_TEXTURE_SIDE).uniform();
        /// Frames the whole stage from each of these sides. `front` is +Z and `right` is +X.
        views: Vec<Side> = Vec::new();
        /// The clips of a bare model to take pictures of, by name or pattern. Without it, all.
        clips: Vec<String> = Vec::new();
        /// How many pictures to take of each clip, at the middles of equal spans. Without it, 3
        /// if `clips` is given and else none.
        clip_samples: Option<u32> = None => .between(0, 100);
        /// The run's seed, which particles and scripts draw from. Without it, the replay's, or 0.
        seed: Option<u32> = None;
        /// A [replay](input.md#replays) to take the input from. The run must match its hashes.
        replay: Option<AssetPath> = None => .unread_by_builds().naming(&[Names::File(&["ron"])]);
        /// The [debug views](debugging.md) that its pictures show.
        debug: Vec<DebugView> = Vec::new();
        /// The [effects](debugging.md#switching-effects-off) that its pictures lack.
        without: Vec<Effect> = Vec::new();
        /// Multiplies the [difference allowed](testing.md#comparing-pictures) between pictures, and
        /// between sounds. 0 asks for the same bytes.
        tolerance: f32 = 1.0 => .non_negative();
        /// How far each number of the state may be from its baseline. At 0, every tick must also
        /// have the hash that it had, captured or not.
        state_tolerance: f32 = 0.001 => .non_negative();
    }
    .statement(Camera::declaration())
    .statement(Hold::declaration())
    .statement(Expect::declaration())
    .statement(Pixel::declaration())
    .statement(Budget::declaration());

    /// Takes pictures from a place of its own, or through an entity's camera. Without any `camera`
    /// or `views`, a test sees what the player shows.
    Statement "camera" as Camera {
        /// Names the pictures. Without a `position`, it is the entity to look through.
        name: String = "camera".to_owned();
        /// Where the camera stands.
        position: Option<[f32; 3]> = None;
        /// The point that it faces.
        look_at: [f32; 3] = [0.0; 3];
        /// The vertical field of view, in degrees.
        fov: f32 = 45.0 => .between(0.1, 179);
    }
    .positional("name position look_at fov");

    /// Scripted input: holds an action or an axis for a while.
    Statement "hold" as Hold {
        /// A name that `<input>` declares, or a built-in one.
        input: String = String::new() => .required();
        /// The tick at which it is pressed.
        from: u32 = 0 => .between(0, LAST_TICK);
        /// The tick at which it is let go. Without it, never.
        until: Option<u32> = None => .between(0, LAST_TICK);
        /// Of an axis.
        value: f32 = 1.0 => .between(-1e6, 1e6);
        /// It is held only in this stage, and its ticks count from each start of that.
        stage: Option<String> = None;
    }
    .positional("input from until value");

    /// Something that must be true of the state. Without `at`, `by`, `from` or `until`, it must
    /// be true at the last tick.
    Statement "expect" as Expect {
        /// An entity and its `position`, `rotation`, `velocity`, `angular_velocity`, `speed`,
        /// `contacts`, `hitpoints`, `timer` or `particles`, and perhaps an axis: `ball.position.y`.
        /// The second `ball` is `ball#2`, a child is `crate/lid`, and `@name` is every entity with that tag.
        /// [A game has more](testing.md#games), such as `game.coins`.
        value: String = String::new() => .required().naming(&[Names::Subject]);
        /// The value is less than this.
        below: Option<f32> = None;
        /// The value is greater than this.
        above: Option<f32> = None;
        /// The value is this number or vector.
        equals: Vec<f32> = Vec::new();
        /// How far each number may be from `equals`.
        within: f32 = 0.001 => .non_negative();
        /// The value is this text, or `true`, `false` or `nil`.
        is: Option<String> = None;
        /// This stage is playing. The entity is then looked for there.
        stage: Option<String> = None;
        /// Whether the entity has moved less than 1 cm/s and turned less than 3°/s for the last
        /// ten ticks.
        resting: Option<bool> = None;
        /// The state that the entity's `state_machine` is in.
        state: Option<String> = None;
        /// It is true at this tick.
        at: Option<u32> = None => .between(0, LAST_TICK);
        /// It is true at this tick or an earlier one.
        by: Option<u32> = None => .between(0, LAST_TICK);
        /// It is true at every tick from this one on.
        from: Option<u32> = None => .between(0, LAST_TICK);
        /// It is true at every tick up to and including this one.
        until: Option<u32> = None => .between(0, LAST_TICK);
    }
    .positional("value");

    /// The colour that one pixel must have, in the test's first view at its last tick. It needs no
    /// baseline.
    Statement "pixel" as Pixel {
        /// Columns from the left and rows from the top, counted from 0.
        position: [f32; 2] = [0.0; 2] => .between(0, MAX_TEXTURE_SIDE).required();
        /// Linear, after tone mapping.
        color: [f32; 3] = [0.0; 3] => .non_negative().uniform().required();
        /// How many of the 255 sRGB steps each channel may be off.
        within: f32 = 2.0 => .between(0, 255);
    }
    .positional("position color within");

    /// Limits that the bundle must stay within. A later `budget` overrides an earlier one field by
    /// field.
    Statement "budget" as Budget {
        /// The whole bundle, in millions of bytes.
        megabytes: Option<f32> = None => .non_negative();
        /// Of all models and shapes, with each mesh counted once.
        triangles: Option<u32> = None;
        /// The longest side of any model's or particle's texture as baked, in texels.
        texture_size: Option<u32> = None;
        /// All those textures as baked, in millions of bytes.
        texture_megabytes: Option<f32> = None => .non_negative();
    };
}
