//! Hex colours.

use super::Numbers;
use crate::check::{Checker, Reported};
use crate::{Code, Diagnostic, Span};
use bloss_bundle::srgb::to_linear;

/// Red, green and blue from 0 to 1, as the display shows them. The `#` may be left out.
pub fn hex_levels(text: &str) -> Option<[f64; 3]> {
    let digits: Vec<u32> =
        text.strip_prefix('#').unwrap_or(text).chars().map(|each| each.to_digit(16)).collect::<Option<_>>()?;
    let levels = match digits[..] {
        [red, green, blue] => [red, green, blue].map(|digit| digit * 17),
        [_, _, _, _, _, _] => [0, 2, 4].map(|at| digits[at] * 16 + digits[at + 1]),
        _ => return None,
    };
    Some(levels.map(|level| f64::from(level) / 255.0))
}

impl Checker<'_> {
    pub(super) fn hex_color(&mut self, text: &str, span: Span) -> Result<Numbers, Reported> {
        let Some(levels) = hex_levels(text) else {
            let message = format!("`{}` is not a hex colour", crate::check::shortened(text));
            let help = "write six or three hex digits, as in `#ff8800`, and give opacity to `alpha`";
            return self.fail(Diagnostic::new(Code::WrongType, span, message).help(help));
        };
        Ok(Numbers { parts: levels.map(to_linear).into(), is_color: true })
    }
}
