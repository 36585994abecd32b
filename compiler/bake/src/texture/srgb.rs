//! The sRGB transfer curve, by table.

use std::sync::LazyLock;

/// Enough entries that neighbours never differ by a whole step, even near black.
const LINEAR_STEPS: usize = 1 << 14;

static TO_LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        encoded if encoded <= 0.04045 => encoded / 12.92,
        encoded => libm::powf((encoded + 0.055) / 1.055, 2.4),
    })
});

static FROM_LINEAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=LINEAR_STEPS).map(|step| (encode(step as f32 / LINEAR_STEPS as f32) * 255.0 + 0.5) as u8).collect()
});

/// The curve itself, with no rounding. Both sides run from 0 to 1.
pub fn encode(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 }
}

pub fn to_linear(byte: u8) -> f32 {
    TO_LINEAR[usize::from(byte)]
}

pub fn from_linear(linear: f32) -> u8 {
    FROM_LINEAR[((linear * LINEAR_STEPS as f32 + 0.5) as usize).min(LINEAR_STEPS)]
}
