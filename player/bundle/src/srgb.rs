//! The sRGB curve, between light and what a display is given.

pub fn to_linear(display: f64) -> f64 {
    if display <= 0.04045 { display / 12.92 } else { libm::pow((display + 0.055) / 1.055, 2.4) }
}

pub fn to_display(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055 }
}
