//! How conditions and rankings are added to a set, and which of them cannot stand together.

use crate::offline::plan::{Filter, Literal, Operator, Set, Term, Test, Top as Ranking};

impl Set {
    /// Adds a condition, unless it shows that the question was misread.
    pub(super) fn and(mut self, filter: Filter) -> Option<Self> {
        for (index, own) in self.filters.iter().enumerate() {
            match (own, &filter) {
                (Filter::Related(edge, own), Filter::Related(same, other)) if edge == same => {
                    // One parent must meet both. Children may be different ones, but only when
                    // they must be is that certainly what was meant.
                    match (edge.is_to_parent, own.clone().merged(other.clone())) {
                        (true, Some(both)) => {
                            self.filters[index] = Filter::Related(edge.clone(), both);
                            return Some(self);
                        }
                        (false, None) => {}
                        _ => return None,
                    }
                }
                // In "with no orders in Paris", it is the orders that are in Paris.
                (Filter::Not(own), Filter::Related(same, _)) if matches!(&**own, Filter::Related(edge, _) if edge == same) =>
                {
                    return None;
                }
                (Filter::Test(term, own), Filter::Test(same, other))
                    if term == same && !is_range(own, other) =>
                {
                    return None;
                }
                _ => {}
            }
        }
        self.filters.push(filter);
        Some(self)
    }

    pub(super) fn merged(mut self, other: Set) -> Option<Self> {
        self.is_plural |= other.is_plural;
        other.filters.into_iter().try_fold(self.ranked(other.top)?, Self::and)
    }

    /// Adds parts of a ranking, unless it has them already.
    pub(super) fn ranked(mut self, more: Ranking) -> Option<Self> {
        fn one<T>(own: Option<T>, other: Option<T>) -> Option<Option<T>> {
            (own.is_none() || other.is_none()).then(|| own.or(other))
        }
        self.top = Ranking {
            count: one(self.top.count, more.count)?,
            direction: one(self.top.direction, more.direction)?,
            measure: one(self.top.measure, more.measure)?,
            is_shown: self.top.is_shown || more.is_shown,
        };
        Some(self)
    }

    /// Whether it stands by itself, with no part still to come and none that is about groups.
    pub(super) fn is_complete(&self) -> bool {
        let is_on_groups = |term: &Term| matches!(term, Term::Rollup(path, ..) if path.is_empty());
        let has_groups =
            |filter: &Filter| matches!(filter, Filter::Test(term, _) if is_on_groups(term));
        // In "the French customer with the latest order", the latest of whose orders?
        let ranks_children = |filter: &Filter| matches!(filter, Filter::Related(edge, set) if !edge.is_to_parent && set.is_ranked());
        (self.top == Ranking::default()
            || self.top.measure.as_ref().is_some_and(|term| !is_on_groups(term)))
            && !self.filters.iter().any(|filter| filter.has(&has_groups))
            && (self.filters.len() == 1 || !self.filters.iter().any(ranks_children))
    }

    fn is_ranked(&self) -> bool {
        let is_ranked =
            |filter: &Filter| matches!(filter, Filter::Related(_, set) if set.is_ranked());
        self.top.measure.is_some() || self.filters.iter().any(is_ranked)
    }
}

/// Whether two tests on one column are a lower and an upper bound with room between.
pub(super) fn is_range(first: &Test, second: &Test) -> bool {
    use Operator::{AtLeast, AtMost, Less, More};
    let ordered = |low: &Test, high: &Test| match (low, high) {
        (
            Test::Compare(More | AtLeast, Literal::Number(low)),
            Test::Compare(Less | AtMost, Literal::Number(high)),
        ) => low.parse::<f64>().ok() < high.parse().ok(),
        (Test::During(Some(from), None), Test::During(None, Some(until))) => from < until,
        _ => false,
    };
    ordered(first, second) || ordered(second, first)
}
