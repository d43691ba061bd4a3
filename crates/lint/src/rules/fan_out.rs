//! `SUM`, `AVG` or `COUNT` over rows that a join has multiplied.
//!
//! An aggregate counts each of its rows once when those rows, with the group, determine the row of
//! every other relation. A relation that is joined to them but not determined repeats them.

use std::cell::LazyCell;

use askql_guard::ast::{BoundStatement, Call, ColumnRef, Expr, ExprKind, Select};

use crate::WarningCode;
use crate::candidate::{CandidateWarning, Confirmation};
use crate::context::LintContext;
use crate::dependencies::{Closure, Dependencies, Fact, RelationInstance};
use crate::expressions::{as_call, as_normalized_column, format_column, list_columns};
use crate::sample::{count_duplicates, has_hit};

const MAX_AGGREGATES: usize = 16;
/// The most fan-out sources that are reported for one aggregate.
const MAX_SOURCES: usize = 3;

/// A relation that may have several rows for each row that is aggregated.
struct FanOutSource {
    instance: RelationInstance,
    /// Its columns that the aggregated row and the group determine.
    known_columns: Vec<usize>,
    joined_on: usize,
}

pub(super) fn check<'a>(context: &LintContext<'a, '_>) -> Vec<CandidateWarning<'a>> {
    if context.tree.relations.len() < 2 {
        return Vec::new();
    }
    context.selects.iter().flat_map(|select| check_select(context, select)).flatten().collect()
}

fn check_select<'a>(
    context: &LintContext<'a, '_>,
    select: &'a Select,
) -> Option<Vec<CandidateWarning<'a>>> {
    let calls = list_aggregates(select.late_exprs().chain(context.list_sort_keys(select)));
    calls.first()?;
    let mut rules = Dependencies::of(context, select).filter(|rules| rules.leaves.len() > 1)?;
    assume_names_are_keys(context.tree, &mut rules);
    let group: Vec<Fact> = select
        .group_by
        .iter()
        .flat_map(|key| list_group_facts(&rules, select.resolve(key)))
        .collect();
    let analysis = FanOutAnalysis { context, rules, group };
    Some(calls.into_iter().flat_map(|call| analysis.check_aggregate(call)).flatten().collect())
}

fn list_aggregates<'a>(exprs: impl Iterator<Item = &'a Expr>) -> Vec<&'a Call> {
    let mut calls: Vec<&Call> = Vec::new();
    for expr in exprs {
        expr.walk(&mut |inner| {
            let is_additive = |call: &&Call| {
                matches!(call.name.as_str(), "sum" | "total" | "avg" | "count")
                    && call.is_aggregate()
                    && !call.is_distinct
            };
            let found = as_call(inner).filter(is_additive).filter(|call| !calls.contains(call));
            calls.extend(found);
            calls.len() < MAX_AGGREGATES
        });
    }
    calls
}

/// A query that groups or filters by a name treats it as unique, though no constraint says so.
fn assume_names_are_keys(tree: &BoundStatement, rules: &mut Dependencies) {
    for instance in rules.leaves.clone() {
        let Some(table) = tree.table(instance.relation) else { continue };
        for (position, column) in table
            .columns
            .iter()
            .enumerate()
            .filter(|(index, _)| tree[instance.relation].used.get(*index) == Some(&true))
        {
            let name = column.name.to_ascii_lowercase();
            let is_joined =
                rules.joins.iter().any(|[cell, _]| *cell == Fact::Cell(instance, position));
            if !is_joined && (name.ends_with("name") || name.ends_with("title")) {
                rules.assume_key(instance, position);
            }
        }
    }
}

fn list_group_facts(rules: &Dependencies, key: &Expr) -> Vec<Fact> {
    // `ROLLUP (a, b)` and `first || last` are taken to determine their columns. `month(day)` is not.
    let columns = match key.without_parentheses().kind {
        ExprKind::Grouping { .. } | ExprKind::Row(_) | ExprKind::Binary { .. } => list_columns(key),
        _ => Vec::from_iter(as_normalized_column(key)),
    };
    columns.into_iter().filter_map(|column| rules.cell(0, column)).collect()
}

/// The columns whose values an expression adds up, and those that occur only in its conditions.
fn split_columns(argument: &Expr) -> (Vec<ColumnRef>, Vec<ColumnRef>) {
    let (mut values, mut condition_columns, mut pending) = (Vec::new(), Vec::new(), vec![argument]);
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::Column(column) => values.push(*column),
            ExprKind::Case { operand, branches, otherwise } => {
                let tests =
                    operand.as_deref().into_iter().chain(branches.iter().map(|(when, _)| when));
                condition_columns.extend(tests.flat_map(list_columns));
                pending.extend(branches.iter().map(|(_, then)| then).chain(otherwise.as_deref()));
            }
            ExprKind::Binary { operator, .. } if operator.is_comparison() => {
                condition_columns.extend(list_columns(expr))
            }
            ExprKind::InList { .. } | ExprKind::Like { .. } | ExprKind::IsNull { .. } => {
                condition_columns.extend(list_columns(expr))
            }
            _ => expr.for_each_child(&mut |child| pending.push(child)),
        }
    }
    (values, condition_columns)
}

struct FanOutAnalysis<'s, 'a, 'k> {
    context: &'s LintContext<'a, 'k>,
    rules: Dependencies<'a>,
    group: Vec<Fact>,
}

impl<'a> FanOutAnalysis<'_, 'a, '_> {
    fn check_aggregate(&self, call: &Call) -> Option<Vec<CandidateWarning<'a>>> {
        let (values, mut condition_columns) =
            call.args.first().map(split_columns).unwrap_or_default();
        condition_columns.extend(call.filter.iter().flat_map(list_columns));
        let mut given = self.group.clone();
        given.extend(condition_columns.into_iter().filter_map(|column| self.rules.cell(0, column)));
        let Some(first) = values.first() else { return self.check_row_count(call, &given) };

        let mut cells = Vec::new();
        for column in &values {
            cells.extend(self.rules.sources(self.rules.cell(0, *column)?)?);
        }
        // The average of one value is that value, and to count one row is to count the other side.
        let in_group = LazyCell::new(|| self.rules.closure(self.group.iter().copied()));
        let is_harmless = |cell: &Fact| match call.name.as_str() {
            "avg" => in_group.has(*cell),
            "count" => in_group.has(Fact::Row(cell.instance())),
            _ => false,
        };
        if cells.iter().all(is_harmless) {
            return None;
        }
        given.extend(cells.into_iter().map(|cell| Fact::Row(cell.instance())));
        let to_candidate = |source: FanOutSource| {
            let x = format_column(self.context.tree, *first);
            let argument =
                if call.args[0].as_column().is_some() { x } else { format!("... {x} ...") };
            let (many, on) = self.format_names(&source);
            let fix = match call.name.as_str() {
                "count" => "Count DISTINCT keys".to_owned(),
                _ => format!("Aggregate {many} by {on} in a subquery before joining"),
            };
            let message = format!(
                "{}({argument}) takes the same row more than once, because {many} has several rows for one {on}. \
                 {fix}, or test {many} with EXISTS instead of joining it",
                call.name
            );
            self.build_candidate(&source, message)
        };
        // An average is unchanged when every row of a group is repeated equally often.
        let is_even = |source: &FanOutSource| {
            let is_fixed = |column: &usize| in_group.has(Fact::Cell(source.instance, *column));
            call.name == "avg" && source.known_columns.iter().all(is_fixed)
        };
        Some(
            self.find_sources(given)
                .into_iter()
                .filter(|source| !is_even(source))
                .map(to_candidate)
                .collect(),
        )
    }

    /// `count(*)` counts the rows of whichever relation determines the rest. With two independent
    /// lists joined to one parent there is none, and it counts their combinations.
    fn check_row_count(&self, call: &Call, given: &[Fact]) -> Option<Vec<CandidateWarning<'a>>> {
        let tree = self.context.tree;
        let mut tables: Vec<_> =
            self.rules.leaves.iter().map(|instance| tree[instance.relation].table()).collect();
        tables.sort_unstable();
        // Pairs within one table are usually what is meant.
        if tables.windows(2).any(|pair| pair[0] == pair[1]) {
            return None;
        }
        let from = |instance: &RelationInstance| {
            self.find_sources(given.iter().copied().chain([Fact::Row(*instance)]).collect())
        };
        let count_likely = |sources: &Vec<FanOutSource>| {
            sources.iter().filter(|source| self.is_likely(source)).count()
        };
        let fewest = self.rules.leaves.iter().map(from).min_by_key(count_likely)?;
        let to_candidate = |source: FanOutSource| {
            let (many, on) = self.format_names(&source);
            let message = format!(
                "{}(...) counts combinations, not the rows of any one table, because {many} has several rows \
                 for one {on} and so has another joined table. Count DISTINCT keys, or aggregate each in a \
                 subquery before joining",
                call.name
            );
            self.build_candidate(&source, message)
        };
        Some(fewest.into_iter().filter(|source| self.is_likely(source)).map(to_candidate).collect())
    }

    /// Follows the joins from `given`, assuming that each source has one row in order to find the next.
    fn find_sources(&self, mut given: Vec<Fact>) -> Vec<FanOutSource> {
        let mut sources = Vec::new();
        while sources.len() < MAX_SOURCES {
            let known = self.rules.closure(given.iter().copied());
            let Some(source) = self
                .rules
                .leaves
                .iter()
                .find_map(|instance| self.check_relation(*instance, &known))
            else {
                break;
            };
            given.push(Fact::Row(source.instance));
            if !self.rules.filtered.contains(&source.instance) {
                sources.push(source);
            }
        }
        sources
    }

    fn check_relation(&self, instance: RelationInstance, known: &Closure) -> Option<FanOutSource> {
        if known.has(Fact::Row(instance)) {
            return None;
        }
        let list_leaf_cells = |cell: &Fact| self.rules.sources(*cell).unwrap_or_default();
        let is_determined = |cell: &Fact| {
            list_leaf_cells(cell).iter().any(|leaf| known.has(Fact::Row(leaf.instance())))
        };
        let joined = self
            .rules
            .joins
            .iter()
            .filter(|[_, other]| is_determined(other))
            .flat_map(|[cell, _]| list_leaf_cells(cell));
        let known_columns = known.list_known_columns(instance);
        let mut join_columns = joined.filter_map(|cell| match cell {
            Fact::Cell(owner, position)
                if owner == instance && known_columns.contains(&position) =>
            {
                Some(position)
            }
            _ => None,
        });
        let joined_on = join_columns.next()?;
        Some(FanOutSource { instance, known_columns, joined_on })
    }

    /// Whether the schema alone says that `source` has several rows: it is a child that is
    /// joined by its key to the parent and by nothing else, or it is grouped by more than the join.
    fn is_likely(&self, source: &FanOutSource) -> bool {
        let tree = self.context.tree;
        let Some(table) = tree.table(source.instance.relation) else {
            let select =
                tree.query_of(source.instance.relation).and_then(|query| query.as_select());
            return select.is_some_and(|select| select.group_by.len() > source.known_columns.len());
        };
        self.context.list_foreign_keys(table.id).iter().any(|link| {
            link.columns.len() == source.known_columns.len()
                && link.columns.iter().all(|column| source.known_columns.contains(column))
        })
    }

    fn build_candidate(&self, source: &FanOutSource, message: String) -> CandidateWarning<'a> {
        let tree = self.context.tree;
        let table = tree[source.instance.relation].table();
        let probe =
            table.and_then(|table| count_duplicates(&tree.catalog, table, &source.known_columns));
        CandidateWarning::new(WarningCode::FanOut, message)
            .with_confirmation(probe.map(|probe| Confirmation::new(probe, has_hit)))
            .report_if_inconclusive(self.is_likely(source))
    }

    /// The name of `source`, and that of the column by which it is joined.
    fn format_names(&self, source: &FanOutSource) -> (String, String) {
        let (tree, relation) = (self.context.tree, source.instance.relation);
        let dialect = tree.catalog.dialect();
        let name = tree[relation].table().map_or_else(
            || dialect.identifier(&tree[relation].name),
            |id| tree.catalog.sql_name(id),
        );
        (
            name,
            dialect
                .identifier(tree.column_name(ColumnRef { relation, position: source.joined_on })),
        )
    }
}
