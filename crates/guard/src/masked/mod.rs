//! Refuses a query whose result would depend on the value of a `redact` column.
//!
//! Every row of such a column reads the same text, so a filter, join, grouping, sort or aggregate
//! on it runs and gives a meaningless result. This is a taint analysis over the bound tree: this
//! file follows queries and their clauses, `expr` follows expressions, and `keys` finds where a
//! table's key makes a masked grouping or sort key redundant. It is not what keeps the value
//! secret: the mask applies before the query sees the column.

mod expr;
mod keys;
mod usage;

use askql_catalog::{Mask, TableId};
use foldhash::{HashMap, HashSet};

use self::usage::{Taint, Usage};
use crate::Rejection;
use crate::ast::{
    BoundStatement, ColumnRef, CteId, Distinct, Expr, ExprKind, ProjectionItem, Query, RelationId,
    Select, SetExpr, SetOperator, Source,
};
use crate::limits::{too_many, with_stack};

type Result<T> = std::result::Result<T, Rejection>;

/// Each pass moves a taint one step through the recursive CTEs.
const MAX_PASSES: usize = 32;

/// What is known about one result column of a query.
#[derive(Debug, Clone, Default, PartialEq)]
struct Lineage {
    taint: Option<Taint>,
    /// The positions of result columns that together determine this one.
    determinant: Option<Vec<usize>>,
    /// The stored column that it passes on unchanged.
    origin: Option<(TableId, usize)>,
    /// The positions of result columns that pass on a key of the same stored row.
    row_key: Option<Vec<usize>>,
}

struct Analysis<'a> {
    tree: &'a BoundStatement,
    /// The columns of each relation that is not a stored table.
    relations: HashMap<RelationId, Vec<Lineage>>,
    ctes: HashMap<CteId, Vec<Lineage>>,
    /// The CTEs that this pass has entered.
    visited_ctes: HashSet<CteId>,
    /// A recursive CTE was read with columns that have changed since.
    needs_another_pass: bool,
    /// The select lists that an alias can refer to, innermost last.
    select_lists: Vec<(&'a [ProjectionItem], Vec<Lineage>)>,
}

/// Fails with `masked_column` unless the query only returns the masked columns that it reads.
pub(crate) fn check_masked_columns(tree: &BoundStatement) -> Result<()> {
    if !reads_redacted_column(tree) {
        return Ok(());
    }
    let mut analysis = Analysis {
        tree,
        relations: HashMap::default(),
        ctes: HashMap::default(),
        visited_ctes: HashSet::default(),
        needs_another_pass: false,
        select_lists: Vec::new(),
    };
    for _ in 0..MAX_PASSES {
        analysis.visited_ctes.clear();
        for taint in analysis.trace_query(&tree.query, None)?.iter().filter_map(|it| it.taint) {
            if let Some(usage) = taint.consumed_by {
                return Err(taint.reject(tree, usage));
            }
        }
        if !std::mem::take(&mut analysis.needs_another_pass) {
            return Ok(());
        }
    }
    Err(too_many(MAX_PASSES, "steps between the columns of its recursive CTEs"))
}

fn reads_redacted_column(tree: &BoundStatement) -> bool {
    tree.relations.iter().any(|relation| {
        let columns = relation.table().map_or(&[][..], |id| &tree.catalog[id].columns);
        let mut columns = columns.iter().zip(&relation.used);
        columns.any(|(column, is_used)| *is_used && column.mask == Some(Mask::Redact))
    })
}

impl<'a> Analysis<'a> {
    /// `cte` is the CTE that `query` defines, whose later arms may read the first one's columns.
    fn trace_query(&mut self, query: &'a Query, cte: Option<CteId>) -> Result<Vec<Lineage>> {
        let columns = with_stack(|| self.trace_body(&query.body, cte))?;
        self.select_lists.push((query.outputs(), columns.clone()));
        let keys = query.order_by.iter().map(|key| &key.expr);
        let taint = self.trace_keys(query.as_select(), keys, |other, masked| other < masked)?;
        self.deny(taint, Usage::OrderBy)?;
        self.deny_tainted(query.limit.count.iter().chain(&query.limit.offset), Usage::Limit)?;
        self.select_lists.pop();
        Ok(columns)
    }

    fn trace_body(&mut self, body: &'a SetExpr, cte: Option<CteId>) -> Result<Vec<Lineage>> {
        match body {
            SetExpr::Select(select) => self.trace_select(select),
            SetExpr::Nested(query) => self.trace_query(query, cte),
            SetExpr::Compound { arms, operators } => self.trace_compound(arms, operators, cte),
            SetExpr::Values { outputs, more_rows } => {
                let mut columns = Vec::new();
                for (position, output) in outputs.iter().enumerate() {
                    let later = more_rows.iter().filter_map(|row| row.get(position));
                    let taint = self.trace_exprs([&output.expr].into_iter().chain(later))?;
                    columns.push(Lineage { taint, ..Lineage::default() });
                }
                Ok(columns)
            }
        }
    }

    fn trace_compound(
        &mut self,
        arms: &'a [SetExpr],
        operators: &[SetOperator],
        cte: Option<CteId>,
    ) -> Result<Vec<Lineage>> {
        // Arms after the last operator that compares rows are only appended.
        let last_comparison = operators.iter().rposition(|it| *it != SetOperator::UnionAll);
        let mut columns = Vec::new();
        for (index, arm) in arms.iter().enumerate() {
            let arm_columns = self.trace_body(arm, None)?;
            if index == 0 {
                if let Some(cte) = cte {
                    self.ctes.entry(cte).or_insert_with(|| arm_columns.clone());
                }
                columns = arm_columns;
                continue;
            }
            columns = merge_columns(&columns, &arm_columns);
            if last_comparison == Some(index - 1)
                && let Some(taint) =
                    columns.iter().filter(|it| it.row_key.is_none()).find_map(|it| it.taint)
            {
                return Err(taint.reject(self.tree, Usage::SetOperation(operators[index - 1])));
            }
        }
        Ok(columns)
    }

    fn trace_select(&mut self, select: &'a Select) -> Result<Vec<Lineage>> {
        for relation in select.relations() {
            self.trace_relation(relation)?;
        }
        self.select_lists.push((&select.outputs, Vec::new()));
        self.deny_tainted(select.joins().into_iter().flat_map(|join| &join.on), Usage::Join)?;
        let depth = self.select_lists.len() - 1;
        for output in &select.outputs {
            let taint = self.trace_expr(&output.expr, Some(select))?;
            self.select_lists[depth].1.push(Lineage { taint, ..Lineage::default() });
        }
        self.deny_tainted(&select.filter, Usage::Where)?;
        self.check_grouping(select)?;
        self.deny_tainted(&select.having, Usage::Having)?;
        for (_, window) in &select.windows {
            let taint = self.trace_window(window, Some(select))?;
            self.deny(taint, Usage::Window)?;
        }
        match &select.distinct {
            Distinct::No => {}
            Distinct::Rows => {
                let keys: Vec<_> = select.outputs.iter().map(|output| &output.expr).collect();
                let taints: Vec<_> = self.select_lists[depth].1.iter().map(|it| it.taint).collect();
                let taint = self.find_deciding_key(select, &keys, &taints, |_, _| true);
                self.deny(taint, Usage::Distinct)?;
            }
            Distinct::On(keys) => {
                let taint = self.trace_keys(Some(select), keys, |_, _| true)?;
                self.deny(taint, Usage::Distinct)?;
            }
        }
        let (_, mut columns) = self.select_lists.remove(depth);
        self.add_keys(select, &mut columns);
        Ok(columns)
    }

    fn trace_relation(&mut self, id: RelationId) -> Result<()> {
        let tree = self.tree;
        let columns = match &tree[id].source {
            Source::Table(..) | Source::TableSubquery { .. } | Source::Stored(..) => return Ok(()),
            Source::Subquery { query, is_lateral: _ } => self.trace_query(query, None)?,
            Source::Cte(cte) => self.trace_cte(*cte)?,
            Source::Function(function) => {
                let taint = self.trace_expr(&function.call, None)?;
                vec![Lineage { taint, ..Lineage::default() }; tree[id].used.len()]
            }
        };
        self.relations.insert(id, columns);
        Ok(())
    }

    fn trace_cte(&mut self, id: CteId) -> Result<Vec<Lineage>> {
        if self.visited_ctes.insert(id) {
            let cte = &self.tree[id];
            let columns = self.trace_query(&cte.query, cte.is_recursive.then_some(id))?;
            let taint = cte
                .traversals
                .iter()
                .flat_map(|it| &it.columns)
                .find_map(|it| columns.get(*it)?.taint);
            self.deny(taint, Usage::Traversal)?;
            self.needs_another_pass |= cte.is_recursive && self.ctes.get(&id) != Some(&columns);
            self.ctes.insert(id, columns);
        }
        Ok(self.ctes.get(&id).cloned().unwrap_or_default())
    }

    fn check_grouping(&mut self, select: &'a Select) -> Result<()> {
        // Each key, with the grouping set that holds it. Keys outside any set are in all of them.
        let (mut keys, mut sets) = (Vec::new(), Vec::new());
        let mut pending: Vec<_> = select.group_by.iter().rev().map(|key| (key, None)).collect();
        while let Some((key, set)) = pending.pop() {
            match &key.kind {
                ExprKind::Grouping { sets: inner, keyword: _ } => {
                    pending.extend(inner.iter().map(|it| (it, Some(std::ptr::from_ref(it)))));
                }
                ExprKind::Row(inner) => pending.extend(inner.iter().rev().map(|it| (it, set))),
                _ => {
                    keys.push(key);
                    sets.push(set);
                }
            }
        }
        let taint = self.trace_keys(Some(select), keys, |other, masked| {
            (sets[other].is_none() || sets[other] == sets[masked])
                && (!select.with_rollup || other < masked)
        })?;
        self.deny(taint, Usage::GroupBy)
    }

    fn deny_tainted(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
        usage: Usage,
    ) -> Result<()> {
        let taint = self.trace_exprs(exprs)?;
        self.deny(taint, usage)
    }

    fn deny(&self, taint: Option<Taint>, usage: Usage) -> Result<()> {
        taint.map_or(Ok(()), |taint| Err(taint.reject(self.tree, usage)))
    }

    fn get_lineage(&self, column: ColumnRef) -> Option<&Lineage> {
        self.relations.get(&column.relation)?.get(column.position)
    }

    fn get_taint(&self, column: ColumnRef) -> Option<Taint> {
        match self.tree.stored(column) {
            Some(stored) => {
                (stored.mask == Some(Mask::Redact)).then_some(Taint { column, consumed_by: None })
            }
            None => self.get_lineage(column)?.taint,
        }
    }
}

/// The columns of a set operation. One keeps its key only if both arms take it, and that key,
/// from the same columns of one table: rows with equal keys then have equal values.
fn merge_columns(left: &[Lineage], right: &[Lineage]) -> Vec<Lineage> {
    let get_origin = |position: usize| {
        let origin = left.get(position)?.origin?;
        (right.get(position)?.origin? == origin).then_some(origin)
    };
    let merge = |(position, (first, second)): (usize, (&Lineage, &Lineage))| {
        let origin = get_origin(position);
        let row_key = first.row_key.clone().filter(|key| {
            origin.is_some()
                && second.row_key.as_ref() == Some(key)
                && key.iter().all(|position| get_origin(*position).is_some())
        });
        let taint = Taint::merge(first.taint, second.taint);
        Lineage { taint, determinant: row_key.clone(), origin, row_key }
    };
    left.iter().zip(right).enumerate().map(merge).collect()
}
