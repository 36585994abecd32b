use crate::Help;

/// Comparing two names takes the product of their lengths.
const LONGEST_COMPARED: usize = 256;
const MOST_LISTED: usize = 100;

/// The candidate that `wrong` is most likely a misspelling of, if any is near enough.
pub fn closest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wrong = wrong.to_lowercase();
    let length = Some(wrong.chars().count()).filter(|length| (1..=LONGEST_COMPARED).contains(length))?;
    let allowed = (length / 3).max(1);
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let fewest = candidate.chars().count().abs_diff(length);
        if wrong.len() >= 3 && (candidate.starts_with(&wrong) || candidate.ends_with(&wrong)) {
            return Some(fewest);
        }
        (fewest <= allowed).then(|| strsim::osa_distance(&wrong, &candidate)).filter(|&edits| edits <= allowed)
    };
    let scored = candidates.into_iter().filter_map(|candidate| Some((distance(candidate)?, candidate)));
    scored.min_by_key(|&(edits, _)| edits).map(|(_, candidate)| candidate)
}

/// Names the closest candidate, or else lists them all.
pub(crate) fn suggestion<'a>(wrong: &str, what: &str, candidates: impl IntoIterator<Item = &'a str> + Clone) -> Help {
    match closest(wrong, candidates.clone()) {
        Some(candidate) => Help::did_you_mean(wrong, candidate),
        None if candidates.clone().into_iter().next().is_none() => format!("there are no {what}").into(),
        None if candidates.clone().into_iter().nth(MOST_LISTED).is_some() => {
            format!("the {what} include {}", list(candidates.into_iter().take(MOST_LISTED), "and")).into()
        }
        None => format!("the {what} are {}", list(candidates, "and")).into(),
    }
}

/// Writes `` `a`, `b` or `c` ``.
pub fn list<'a>(words: impl IntoIterator<Item = &'a str>, conjunction: &str) -> String {
    let mut words: Vec<String> = words.into_iter().map(|word| format!("`{word}`")).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} {conjunction} {last}", words.join(", ")) }
}
