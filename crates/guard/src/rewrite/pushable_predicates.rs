//! Finds the predicates that can be pushed down into a table's optimizer barrier.
//!
//! A condition applies to a table if the rows that fail it could be dropped from the table with no
//! change to the result. The original always stays where it was.

use foldhash::{HashMap, HashSet};

use askql_catalog::{TypeKind, VisibleColumn};

use super::budget::estimate_size;
use super::leakproof::LeakproofRules;
use crate::ast::{
    BoundStatement, ColumnRef, Expr, ExprKind, JoinKind, Operator, Part, RelationId, Select,
};

/// Pushdown is only an optimization, so it stops when it has done this much.
const BUDGET: usize = 200_000;
/// How many joins away from a lookup by key a table is still narrowed by it.
const MAX_HOPS: usize = 3;

#[derive(Debug, Default)]
pub(crate) struct PushedPredicates {
    /// On the table's own columns.
    pub conditions: Vec<Expr>,
    /// Comparisons with an enclosing query.
    pub correlations: Vec<Expr>,
    /// This column equals that one, whose table is narrowed to a few rows.
    pub semi_join: Option<(ColumnRef, ColumnRef)>,
}

pub(super) fn find_pushable_predicates(
    statement: &BoundStatement,
) -> HashMap<RelationId, PushedPredicates> {
    let mut finder = PredicateFinder {
        statement,
        rules: LeakproofRules::new(statement),
        predicates: HashMap::default(),
        facts: HashMap::default(),
        hops: HashMap::default(),
        budget: BUDGET,
    };
    statement.walk_all(&mut |part| {
        if let Part::Select(select) = part {
            finder.visit_select(select);
        }
    });
    finder.predicates
}

/// An equality that applies to the table of `to`.
#[derive(Clone, Copy)]
struct Edge {
    from: ColumnRef,
    to: ColumnRef,
}

struct PredicateFinder<'a> {
    statement: &'a BoundStatement,
    rules: LeakproofRules<'a>,
    predicates: HashMap<RelationId, PushedPredicates>,
    /// For each column, comparisons with constants that hold for it, though written for another.
    facts: HashMap<ColumnRef, Vec<&'a Expr>>,
    /// The tables narrowed to a few rows, with their distance from a lookup by key.
    hops: HashMap<RelationId, usize>,
    budget: usize,
}

impl<'a> PredicateFinder<'a> {
    fn visit_select(&mut self, select: &'a Select) {
        let (own, joins) = (select.relations(), select.joins());
        // An outer join adds rows of NULLs, which a test for NULL would accept.
        let pushes_null_tests = joins.iter().all(|join| join.kind.preserves() == (false, false));
        let mut sources = Vec::from_iter(select.filter.iter().map(|filter| (filter, own.clone())));
        for join in joins {
            let targets = match join.kind {
                JoinKind::Comma | JoinKind::Cross | JoinKind::Inner => {
                    [join.left.relations(), join.right.relations()].concat()
                }
                JoinKind::Left => join.right.relations(),
                JoinKind::Right => join.left.relations(),
                JoinKind::Full => continue,
            };
            sources.extend(join.on.as_ref().map(|on| (on, targets)));
        }
        let mut edges = Vec::new();
        for (condition, targets) in sources {
            for conjunct in condition.conjuncts() {
                if let Some(relation) = self
                    .find_only_relation(conjunct, pushes_null_tests)
                    .filter(|id| targets.contains(id))
                {
                    self.add_predicate(relation, conjunct);
                } else {
                    self.add_join_comparison(conjunct, &targets, &own, &mut edges);
                }
            }
        }
        self.propagate_constants(&edges);
        self.propagate_keys(&edges);
    }

    fn spend(&mut self, cost: usize) -> bool {
        self.budget = self.budget.saturating_sub(cost);
        self.budget > 0
    }

    /// The stored column, if reading it inside the barrier gives what reading it outside does.
    fn get_plain_column(&self, expr: &Expr) -> Option<(ColumnRef, &'a VisibleColumn)> {
        let column = expr.as_column()?;
        let stored = self.statement.stored(column)?;
        let is_plain = stored.mask.is_none()
            && !stored.is_cast_to_text
            && !self.statement[column.relation].lists_columns
            && self.rules.is_leakproof_node(expr.without_parentheses());
        is_plain.then_some((column, stored))
    }

    fn is_constant(&self, expr: &Expr) -> bool {
        !expr.any(&mut |part| match &part.kind {
            ExprKind::Call(call) if call.args.is_empty() && call.kind == Default::default() => {
                !self.rules.is_leakproof_node(part)
            }
            ExprKind::Literal(_)
            | ExprKind::Nested(_)
            | ExprKind::Cast { .. }
            | ExprKind::Interval { .. }
            | ExprKind::Binary { .. } => !self.rules.is_leakproof_node(part),
            _ => true,
        })
    }

    /// The column that `atom` tests against constants. It is never true of a NULL.
    fn get_tested_column(&self, atom: &Expr) -> Option<ColumnRef> {
        let (operand, is_against_constants) = match &atom.kind {
            ExprKind::Binary { left, operator, right } if operator.is_comparison() => {
                match left.as_column() {
                    Some(_) => (&**left, self.is_constant(right)),
                    None => (&**right, self.is_constant(left)),
                }
            }
            ExprKind::Between { operand, low, high, .. } => {
                (&**operand, self.is_constant(low) && self.is_constant(high))
            }
            ExprKind::InList { operand, list, .. } => {
                (&**operand, !list.is_empty() && list.iter().all(|item| self.is_constant(item)))
            }
            ExprKind::Like { operand, .. } => (&**operand, true),
            _ => (atom, true),
        };
        let (column, _) = self.get_plain_column(operand)?;
        (is_against_constants && self.rules.is_leakproof_node(atom)).then_some(column)
    }

    /// The one table that `condition` is about, if it is made only of tests that can be pushed down.
    fn find_only_relation(&self, condition: &Expr, pushes_null_tests: bool) -> Option<RelationId> {
        let mut relations = HashSet::default();
        condition.walk(&mut |part| {
            let column = match &part.kind {
                ExprKind::Nested(_) | ExprKind::Not(_) | ExprKind::And(_) | ExprKind::Or(_) => {
                    return true;
                }
                ExprKind::IsNull { operand, is_negated: _ } if pushes_null_tests => {
                    self.get_plain_column(operand).map(|(column, _)| column)
                }
                _ => self.get_tested_column(part),
            };
            relations.insert(column.map(|column| column.relation));
            false
        });
        relations.iter().next().copied().flatten().filter(|_| relations.len() == 1)
    }

    fn add_predicate(&mut self, relation: RelationId, condition: &'a Expr) {
        match self.get_tested_column(condition) {
            Some(column)
                if !matches!(condition.kind, ExprKind::Like { .. } | ExprKind::Column(_)) =>
            {
                self.add_fact(column, condition)
            }
            _ if self.spend(estimate_size(condition)) => {
                self.predicates.entry(relation).or_default().conditions.push(condition.clone())
            }
            _ => {}
        }
    }

    /// Notes that the comparison `fact` holds for `column`, whichever column it was written for.
    fn add_fact(&mut self, column: ColumnRef, fact: &'a Expr) {
        if !self.spend(estimate_size(fact)) {
            return;
        }
        let mut condition = fact.clone();
        let operand = match &mut condition.kind {
            ExprKind::Binary { left, right, .. } => {
                if left.as_column().is_some() {
                    left
                } else {
                    right
                }
            }
            ExprKind::Between { operand, .. } | ExprKind::InList { operand, .. } => operand,
            _ => return,
        };
        operand.kind = ExprKind::Column(column);
        self.predicates.entry(column.relation).or_default().conditions.push(condition);
        self.facts.entry(column).or_default().push(fact);
        let is_lookup = matches!(
            fact.kind,
            ExprKind::Binary { operator: Operator::Eq, .. }
                | ExprKind::InList { is_negated: false, .. }
        );
        if is_lookup && self.is_key(column) {
            self.hops.insert(column.relation, 0);
        }
    }

    fn is_key(&self, column: ColumnRef) -> bool {
        self.statement.table(column.relation).is_some_and(|table| {
            let links = table.links.iter().map(|link| link.columns.as_slice());
            table.keys().chain(links).any(|key| key.last() == Some(&column.position))
        })
    }

    /// Notes a comparison between the columns of two tables.
    fn add_join_comparison(
        &mut self,
        conjunct: &Expr,
        targets: &[RelationId],
        own: &[RelationId],
        edges: &mut Vec<Edge>,
    ) {
        let ExprKind::Binary { left, operator, right } = &conjunct.kind else { return };
        let (Some(left), Some(right)) = (self.get_plain_column(left), self.get_plain_column(right))
        else {
            return;
        };
        if !operator.is_comparison() || !self.rules.is_leakproof_node(conjunct) {
            return;
        }
        let may_correlate =
            self.statement.catalog.dialect().features().rewrite.correlates_derived_tables;
        for (to, from) in [(left.0, right.0), (right.0, left.0)] {
            if !targets.contains(&to.relation) || to.relation == from.relation {
                continue;
            }
            if may_correlate && !own.contains(&from.relation) {
                self.predicates.entry(to.relation).or_default().correlations.push(conjunct.clone());
            }
            if *operator == Operator::Eq && are_interchangeable(left.1, right.1) {
                edges.push(Edge { from, to });
            }
        }
    }

    fn propagate_constants(&mut self, edges: &[Edge]) {
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            for Edge { from, to } in edges {
                for fact in self.facts.get(from).cloned().unwrap_or_default() {
                    let known = self.facts.get(to).map_or(&[][..], Vec::as_slice);
                    let (is_new, cost) =
                        (!known.iter().any(|own| std::ptr::eq(*own, fact)), known.len() + 1);
                    if !self.spend(cost) {
                        return;
                    }
                    if is_new {
                        self.add_fact(*to, fact);
                        is_growing = true;
                    }
                }
            }
            is_growing &= self.spend(edges.len());
        }
    }

    fn propagate_keys(&mut self, edges: &[Edge]) {
        for hop in 0..MAX_HOPS {
            for Edge { from, to } in edges {
                let is_correlated = self
                    .predicates
                    .get(&to.relation)
                    .is_some_and(|predicates| !predicates.correlations.is_empty());
                if self.hops.get(&from.relation) == Some(&hop)
                    && !self.hops.contains_key(&to.relation)
                    && !is_correlated
                {
                    self.hops.insert(to.relation, hop + 1);
                    self.predicates.entry(to.relation).or_default().semi_join = Some((*to, *from));
                }
            }
        }
    }
}

/// Whether two equal values of these columns pass and fail the same comparisons.
fn are_interchangeable(left: &VisibleColumn, right: &VisibleColumn) -> bool {
    let has_same_type = left.type_name == right.type_name && left.collation == right.collation;
    left.kind == right.kind
        && left.compares_loosely == right.compares_loosely
        && (left.kind == TypeKind::Integer
            || has_same_type && !matches!(left.kind, TypeKind::Other | TypeKind::Float))
}
