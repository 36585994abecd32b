//! The functions of a script that the player calls.

macro_rules! handlers {
    ($($(#[doc = $doc:literal])+ $variant:ident = $name:literal($parameters:literal),)+) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Handler {
            $($(#[doc = $doc])+ $variant,)+
        }

        impl Handler {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                [$($name),+][self as usize]
            }

            /// After `self`, as Luau writes them.
            pub fn parameters(self) -> &'static str {
                [$($parameters),+][self as usize]
            }

            pub fn doc(self) -> &'static str {
                [$(concat!($($doc),+)),+][self as usize].trim()
            }
        }
    };
}

handlers! {
    /// Once, before any other. For the stage's own entities that is at tick 0.
    Start = "start"(""),
    /// At every tick, before anything moves. `dt` is the length of a tick, in seconds.
    Tick = "tick"("dt: number"),
    /// A timer of `start_timer` has run out.
    Timer = "timer"("name: string"),
    /// A collider of `own` has begun to press on one of `other`.
    ContactBegin = "contact_begin"("other: Entity, contact: Contact, own: Entity"),
    /// They have parted, or `other` has been destroyed.
    ContactEnd = "contact_end"("other: Entity, own: Entity"),
    /// One of `own` and `other` is a trigger, and the other has entered it. Static colliders do not count.
    TriggerEnter = "trigger_enter"("other: Entity, own: Entity"),
    /// It has left, or `other` has been destroyed.
    TriggerExit = "trigger_exit"("other: Entity, own: Entity"),
    /// The `state_machine` of `own` has left a state.
    StateExit = "state_exit"("state: string, own: Entity"),
    /// It has entered one. The first state is not entered.
    StateEnter = "state_enter"("state: string, own: Entity"),
    /// The `hitpoints` of `own` have lost `amount`. For a projectile, `source` is its owner if it has one.
    Damage = "damage"("amount: number, source: Entity?, own: Entity"),
    /// The `projectile` of `own` has hit `other`.
    Hit = "hit"("other: Entity, contact: Contact, own: Entity"),
    /// `own` has reached its `seek` target, or the point of `go_to`.
    Arrive = "arrive"("own: Entity"),
    /// A `button` has been pressed. Its `name` is a whole one, such as `pause/quit`.
    Press = "press"("button: Entity"),
    /// The player has moved the focus to a `button`, with the mouse, a key or a gamepad.
    Focus = "focus"("button: Entity"),
    /// From `send` or `broadcast`. Each receiver has its own copy of `data`.
    Event = "event"("name: string, data: any, sender: Entity?"),
    /// Just before the entity is removed. A change of stage does not call it.
    Finish = "finish"(""),
}
