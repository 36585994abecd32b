//! The cure for a name that is not known.

const MOST_LISTED: usize = 12;

/// "did you mean …?", or else what there is.
pub fn among<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let scored = known.iter().map(|name| (strsim::osa_distance(&wrong.to_lowercase(), &name.to_lowercase()), name));
    match scored.min().filter(|(distance, _)| *distance <= wrong.len().div_ceil(3)) {
        Some((_, meant)) => format!("did you mean `{meant}`?"),
        None if known.is_empty() => "there are none".to_owned(),
        None => {
            let more = if known.len() > MOST_LISTED { " and more" } else { "" };
            format!("the choices are `{}`{more}", known[..known.len().min(MOST_LISTED)].join("`, `"))
        }
    }
}
