use crate::Help;

/// The candidate that `wrong` is most likely a misspelling of, if any is near enough.
pub fn closest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wrong = Some(wrong.to_lowercase()).filter(|wrong| !wrong.is_empty())?;
    let allowed = (wrong.chars().count() / 3).max(1);
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let is_part = wrong.len() >= 3 && (candidate.starts_with(&wrong) || candidate.ends_with(&wrong));
        let edits = strsim::osa_distance(&wrong, &candidate);
        (edits <= allowed || is_part).then_some(edits)
    };
    let scored = candidates.into_iter().filter_map(|candidate| Some((distance(candidate)?, candidate)));
    scored.min_by_key(|&(edits, _)| edits).map(|(_, candidate)| candidate)
}

/// Names the closest candidate, or else lists them all.
pub(crate) fn suggestion<'a>(wrong: &str, what: &str, candidates: impl IntoIterator<Item = &'a str> + Clone) -> Help {
    match closest(wrong, candidates.clone()) {
        Some(candidate) => Help::did_you_mean(wrong, candidate),
        None => format!("the {what} are {}", list(candidates, "and")).into(),
    }
}

/// Writes `` `a`, `b` or `c` ``.
pub fn list<'a>(words: impl IntoIterator<Item = &'a str>, conjunction: &str) -> String {
    let mut words: Vec<String> = words.into_iter().map(|word| format!("`{word}`")).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} {conjunction} {last}", words.join(", ")) }
}
