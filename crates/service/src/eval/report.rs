//! The scores of an evaluation.

use std::collections::BTreeMap;

use askql_guard::Code;
use askql_translate::Tokens;
use serde::Serialize;

use super::{Graded, Verdict};

/// Every scored question is one of `correct`, `wrong` and `rejected`. Rates are from 0 to 1.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Report {
    /// Those that were scored: all but `left_out`.
    pub total_questions: usize,
    pub correct: usize,
    pub accuracy: f64,
    /// The 95% Wilson interval of `accuracy`.
    pub accuracy_interval: [f64; 2],
    pub strict_accuracy: f64,
    pub wrong: usize,
    pub wrong_without_warning: usize,
    pub rejected: usize,
    pub rejection_rate: f64,
    pub rejected_by_reason: BTreeMap<Code, usize>,
    /// The questions whose gold query failed.
    pub left_out: usize,
    pub by_difficulty: BTreeMap<String, Group>,
    pub by_join_heaviness: BTreeMap<String, Group>,
    pub latency_ms: Latency,
    /// The sum over all questions.
    pub tokens: Tokens,
}

/// The score of some of the questions.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Group {
    pub total: usize,
    pub correct: usize,
    pub accuracy: f64,
}

/// How long a question took, from asking to the answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Latency {
    pub median: u64,
    pub p95: u64,
}

impl Report {
    /// `None` if no question could be scored.
    pub fn new(results: &[Graded]) -> Option<Self> {
        let scored: Vec<&Graded> =
            results.iter().filter(|one| one.verdict != Verdict::LeftOut).collect();
        let latency_ms = Latency::new(scored.iter().map(|one| one.duration_ms).collect())?;
        let with = |verdict| scored.iter().filter(move |one| one.verdict == verdict);
        let Group { total, correct, accuracy } = Group::new(&scored);
        let mut rejected_by_reason = BTreeMap::new();
        for code in with(Verdict::Rejected).filter_map(|one| one.code) {
            *rejected_by_reason.entry(code).or_default() += 1;
        }
        let mut tokens = Tokens::default();
        scored.iter().for_each(|one| tokens += one.tokens);
        let rejected = with(Verdict::Rejected).count();
        Some(Self {
            total_questions: total,
            correct,
            accuracy,
            accuracy_interval: wilson_interval(accuracy, total),
            strict_accuracy: share(scored.iter().filter(|one| one.strict).count(), total),
            wrong: with(Verdict::Wrong).count(),
            wrong_without_warning: with(Verdict::Wrong)
                .filter(|one| one.warnings.is_empty())
                .count(),
            rejected,
            rejection_rate: share(rejected, total),
            rejected_by_reason,
            left_out: results.len() - total,
            by_difficulty: grouped(&scored, |one| {
                one.question.difficulty.as_deref().unwrap_or("unrated")
            }),
            by_join_heaviness: grouped(&scored, |one| {
                if one.join_heavy { "join_heavy" } else { "simple" }
            }),
            latency_ms,
            tokens,
        })
    }
}

impl Group {
    fn new(members: &[&Graded]) -> Self {
        let correct = members.iter().filter(|one| one.verdict == Verdict::Correct).count();
        Self { total: members.len(), correct, accuracy: share(correct, members.len()) }
    }
}

impl Latency {
    fn new(mut times: Vec<u64>) -> Option<Self> {
        times.sort_unstable();
        let percentile =
            |percent: usize| times.get((times.len() * percent).div_ceil(100).checked_sub(1)?);
        Some(Self { median: *percentile(50)?, p95: *percentile(95)? })
    }
}

fn grouped(scored: &[&Graded], name_of: impl Fn(&Graded) -> &str) -> BTreeMap<String, Group> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    scored.iter().for_each(|one| members.entry(name_of(one)).or_default().push(*one));
    members.into_iter().map(|(name, members)| (name.to_owned(), Group::new(&members))).collect()
}

fn share(part: usize, total: usize) -> f64 {
    part as f64 / total as f64
}

/// Unlike the usual p ± 1.96 standard errors, it holds for few questions and for scores near 0 or 1.
fn wilson_interval(rate: f64, total: usize) -> [f64; 2] {
    const Z: f64 = 1.96;
    let weight = Z * Z / total as f64;
    let centre = rate + weight / 2.0;
    let reach = (weight * rate * (1.0 - rate) + weight * weight / 4.0).sqrt();
    [centre - reach, centre + reach].map(|end| (end / (1.0 + weight)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_wilsons() {
        let rounded =
            |rate, total| wilson_interval(rate, total).map(|end| (end * 1e4).round() / 1e4);
        assert_eq!(rounded(0.5, 100), [0.4038, 0.5962]);
        assert_eq!(rounded(0.0, 10), [0.0, 0.2775]);
        assert_eq!(rounded(1.0, 25), [0.8668, 1.0]);
    }

    #[test]
    fn percentiles_are_times_that_were_measured() {
        assert_eq!(Latency::new((1..=20).rev().collect()), Some(Latency { median: 10, p95: 19 }));
        assert_eq!(Latency::new(vec![7]), Some(Latency { median: 7, p95: 7 }));
        assert_eq!(Latency::new(Vec::new()), None);
    }
}
