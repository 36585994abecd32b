//! Sound, through kira. The simulation says what is playing, and a mixer follows it.

mod buses;
mod device;
mod mixdown;
mod mixer;
mod stream;
mod wav;

pub use device::Speakers;
pub use mixdown::Mixdown;
pub(crate) use wav::WavRecording;
