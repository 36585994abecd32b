//! `<audio>`: buses and their effects.

use crate::{choice, declare};

/// The bus that all others lead to.
pub const MASTER_BUS: &str = "master";

choice! {
    /// What a filter lets through.
    FilterKind { LowPass = "low_pass", HighPass = "high_pass", BandPass = "band_pass", Notch = "notch" }
}

declare! {
    /// The [mix](sound.md#buses-and-effects). A bus's effects run in the order that they are written.
    Config "audio" as Audio {
        /// Multiplies all sound.
        volume: f32 = 1.0 => .between(0, 100);
        /// Multiplies the speeds that shift the pitch of spatial sounds. 0 turns the shift off.
        doppler: f32 = 1.0 => .between(0, 100);
        /// In metres per second.
        speed_of_sound: f32 = 343.0 => .positive();
    }
    .statement(Bus::declaration())
    .statement(Echo::declaration())
    .statement(Reverb::declaration())
    .statement(Filter::declaration())
    .statement(Limiter::declaration());

    /// A group of sounds with a volume and effects of its own. `master` always exists.
    Statement "bus" as Bus {
        /// What sounds and effects call it.
        name: String = String::new() => .required();
        /// Multiplies its sound, after its effects.
        volume: f32 = 1.0 => .between(0, 100);
        /// The bus that it leads to, which is declared before it.
        output: String = MASTER_BUS.to_owned();
    }
    .positional("name volume output")
    .one_for_each("name")
    .fixed_but("volume");

    /// Repeats a bus's sound, fainter each time.
    Statement "echo" as Echo {
        /// Which bus.
        bus: String = MASTER_BUS.to_owned();
        /// Seconds between repeats.
        delay: f32 = 0.3 => .between(0.001, 10);
        /// Each repeat has this share of the amplitude of the one before.
        decay: f32 = 0.5 => .between(0, 0.99);
    }
    .positional("bus delay decay")
    .fixed();

    /// Puts a bus in a room.
    Statement "reverb" as Reverb {
        /// Which bus.
        bus: String = MASTER_BUS.to_owned();
        /// Higher rings for longer.
        room: f32 = 0.85 => .between(0, 0.99);
        /// How much sooner high notes die away.
        damping: f32 = 0.3 => .between(0, 1);
        /// 0 is the plain sound, and 1 is only the room.
        mix: f32 = 0.3 => .between(0, 1);
    }
    .positional("bus room damping mix")
    .fixed();

    /// Takes frequencies out of a bus, at 12 dB for each octave.
    Statement "filter" as Filter {
        /// Which bus.
        bus: String = MASTER_BUS.to_owned();
        /// What it lets through.
        kind: FilterKind = FilterKind::LowPass;
        /// In hertz.
        cutoff: f32 = 1000.0 => .between(10, 20_000);
        /// Makes it ring at the cutoff.
        resonance: f32 = 0.0 => .between(0, 1);
    }
    .positional("bus kind cutoff resonance")
    .fixed();

    /// Turns a bus down whenever it would pass a ceiling, so that many loud sounds do not clip.
    Statement "limiter" as Limiter {
        /// Which bus.
        bus: String = MASTER_BUS.to_owned();
        /// The greatest amplitude that it lets through.
        ceiling: f32 = 0.95 => .between(0.01, 1);
        /// The seconds in which it gives back 63% of the decibels that it has taken.
        release: f32 = 0.2 => .between(0.001, 10);
    }
    .positional("bus ceiling release")
    .fixed();
}
