/// Longer text is not a slip of the pen, and comparing it would take quadratic time.
const MAX_COMPARED_BYTES: usize = 256;

/// The candidates that `wanted` is probably a slip for, nearest first, at most `limit` of them.
pub fn nearest<'a>(
    wanted: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    limit: usize,
) -> Vec<&'a str> {
    if wanted.len() > MAX_COMPARED_BYTES {
        return Vec::new();
    }
    let wanted = wanted.to_lowercase();
    let mut scored: Vec<(f64, &str)> = candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= MAX_COMPARED_BYTES)
        .map(|candidate| (likeness(&wanted, &candidate.to_lowercase()), candidate))
        .filter(|(score, _)| *score >= 0.6)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup_by_key(|(_, candidate)| *candidate);
    scored.into_iter().take(limit).map(|(_, candidate)| candidate).collect()
}

fn likeness(wanted: &str, candidate: &str) -> f64 {
    let (short, long) =
        if wanted.len() <= candidate.len() { (wanted, candidate) } else { (candidate, wanted) };
    let share = short.len() as f64 / long.len().max(1) as f64;
    let contained = if short.len() >= 3 && long.contains(short) { 0.6 + 0.3 * share } else { 0.0 };
    if share < 0.5 {
        return contained;
    }
    let edits = strsim::osa_distance(wanted, candidate) as f64;
    contained.max(1.0 - edits / long.chars().count().max(1) as f64)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn slips_and_parts_are_found_and_strangers_are_not() {
        let names = ["id", "name", "business_name", "status", "permits"];
        assert_eq!(nearest("nmae", names, 1), ["name"]);
        assert_eq!(nearest("PERMIT", names, 3), ["permits"]);
        assert_eq!(nearest("business", names, 3), ["business_name"]);
        assert!(nearest("revenue", names, 3).is_empty());
    }
}
