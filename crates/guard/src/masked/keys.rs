//! Functional dependencies: a masked grouping or sort key changes nothing if the other keys
//! determine its real value, as in `GROUP BY c.id, c.email`.
//!
//! Only declared keys that cannot be NULL count, because a wrong guess would pass a wrong result.

use askql_catalog::VisibleTable;
use foldhash::HashMap;

use super::usage::Taint;
use super::{Analysis, Lineage, Result};
use crate::ast::{ColumnRef, Expr, ExprKind, Operator, Part, Select};

/// Each round follows one more join.
const MAX_ROUNDS: usize = 16;

/// For each determined column, the indexes of the key expressions that determine it.
type Determined = HashMap<ColumnRef, Vec<usize>>;

/// The keys that identify a row. A unique key with a nullable column does not.
pub(super) fn list_row_keys(table: &VisibleTable) -> impl Iterator<Item = &[usize]> {
    let is_required = |position: &usize| !table.columns[*position].nullable;
    table.keys().filter(move |key| *key == table.primary_key || key.iter().all(is_required))
}

impl<'a> Analysis<'a> {
    /// The taint of the first of `keys` that affects the grouping or the order.
    /// `can_determine(other, masked)` says whether one key can make another redundant, by index.
    pub(super) fn trace_keys(
        &mut self,
        select: Option<&'a Select>,
        keys: impl IntoIterator<Item = &'a Expr>,
        can_determine: impl Fn(usize, usize) -> bool,
    ) -> Result<Option<Taint>> {
        let keys: Vec<_> = keys.into_iter().collect();
        let taints: Vec<_> =
            keys.iter().map(|key| self.trace_expr(key, select)).collect::<Result<_>>()?;
        Ok(match select {
            Some(select) => self.find_deciding_key(select, &keys, &taints, can_determine),
            None => taints.into_iter().flatten().next(),
        })
    }

    /// The same as [`Self::trace_keys`], for keys whose `taints` are known.
    pub(super) fn find_deciding_key(
        &self,
        select: &'a Select,
        keys: &[&'a Expr],
        taints: &[Option<Taint>],
        can_determine: impl Fn(usize, usize) -> bool,
    ) -> Option<Taint> {
        taints.iter().flatten().next()?;
        let determined = self.compute_closure(select, keys.iter().map(|key| select.resolve(key)));
        let is_redundant = |index: usize| {
            self.find_expr_determinant(select.resolve(keys[index]), &determined)
                .is_some_and(|others| others.iter().all(|other| can_determine(*other, index)))
        };
        taints.iter().enumerate().find_map(|(index, taint)| {
            taint.filter(|taint| taint.consumed_by.is_some() || !is_redundant(index))
        })
    }

    /// Records which of a select list's `columns` determine which others.
    pub(super) fn add_keys(&self, select: &'a Select, columns: &mut [Lineage]) {
        let exprs = select.outputs.iter().map(|output| &output.expr);
        let determined = self.compute_closure(select, exprs.clone());
        let selected: HashMap<_, _> = exprs
            .clone()
            .enumerate()
            .rev()
            .filter_map(|(it, expr)| Some((expr.as_column()?, it)))
            .collect();
        for (expr, lineage) in exprs.zip(columns) {
            let column = expr.as_column();
            if column.is_some() || lineage.taint.is_some() {
                lineage.determinant = self.find_expr_determinant(expr, &determined);
            }
            let Some(column) = column else { continue };
            let find_selected = |key: &[usize]| -> Option<Vec<usize>> {
                key.iter()
                    .map(|&position| selected.get(&ColumnRef { position, ..column }).copied())
                    .collect()
            };
            if let Some(table) = self.tree.table(column.relation) {
                lineage.origin = Some((table.id, column.position));
                lineage.row_key = list_row_keys(table).find_map(find_selected);
            } else if let Some(inner) = self.get_lineage(column) {
                lineage.origin = inner.origin;
                lineage.row_key = inner.row_key.as_deref().and_then(find_selected);
            }
        }
    }

    /// The columns that `keys` determine through the equalities of `select`.
    fn compute_closure(&self, select: &Select, keys: impl Iterator<Item = &'a Expr>) -> Determined {
        let mut determined = Determined::default();
        for (index, key) in keys.enumerate() {
            if let Some(column) = key.as_column().filter(|it| self.get_taint(*it).is_none()) {
                determined.entry(column).or_insert_with(|| vec![index]);
            }
        }
        let equalities = list_equalities(select);
        for _ in 0..MAX_ROUNDS {
            let count = determined.len();
            for (value, column) in &equalities {
                let indexes = match value.as_column() {
                    Some(other) => self.find_determinant(other, &determined),
                    None => Some(Vec::new()),
                };
                if let Some(indexes) = indexes {
                    determined.entry(*column).or_insert(indexes);
                }
            }
            if determined.len() == count {
                break;
            }
        }
        determined
    }

    fn find_determinant(&self, column: ColumnRef, determined: &Determined) -> Option<Vec<usize>> {
        let find_all = |key: &[usize]| {
            let parts =
                key.iter().map(|&position| determined.get(&ColumnRef { position, ..column }));
            merge_indexes(parts.map(Option::<&Vec<usize>>::cloned))
        };
        let by_key = match self.tree.table(column.relation) {
            Some(table) => list_row_keys(table).find_map(find_all),
            None => self.get_lineage(column).and_then(|it| find_all(it.determinant.as_ref()?)),
        };
        by_key.or_else(|| determined.get(&column).cloned())
    }

    /// The indexes of the keys that determine every column which `expr` reads from its own row.
    fn find_expr_determinant(&self, expr: &Expr, determined: &Determined) -> Option<Vec<usize>> {
        let spans_rows = |inner: &Expr| {
            matches!(&inner.kind, ExprKind::Call(call) if call.over.is_some() || call.is_aggregate())
                || matches!(inner.kind, ExprKind::Output(_))
        };
        if expr.any(&mut |inner| spans_rows(inner)) {
            return None;
        }
        let free_relations = self.tree.free_relations(Part::Expr(expr));
        let (mut columns, mut reads_other_rows) = (Vec::new(), false);
        self.tree.walk(Part::Expr(expr), &mut |part| match part {
            Part::Expr(Expr { kind: ExprKind::Column(column), .. }) => columns.push(*column),
            Part::Expr(&Expr { kind: ExprKind::WholeRow(relation), .. }) => {
                let positions = 0..self.tree[relation].used.len();
                columns.extend(positions.map(|position| ColumnRef { relation, position }));
            }
            Part::Expr(Expr { kind: ExprKind::Output(output), .. }) => {
                reads_other_rows |= output.is_outer;
            }
            _ => {}
        });
        columns.retain(|column| free_relations.contains(&column.relation));
        let parts = columns.into_iter().map(|column| self.find_determinant(column, determined));
        merge_indexes(parts).filter(|_| !reads_other_rows)
    }
}

/// The union of `parts`, unless one is `None`.
fn merge_indexes(parts: impl Iterator<Item = Option<Vec<usize>>>) -> Option<Vec<usize>> {
    let mut indexes = parts.collect::<Option<Vec<_>>>()?.concat();
    indexes.sort_unstable();
    indexes.dedup();
    Some(indexes)
}

/// Each column that a condition of `select` equates with a literal or a column, after that value.
fn list_equalities(select: &Select) -> Vec<(&Expr, ColumnRef)> {
    let mut equalities: Vec<_> = select.filter.iter().flat_map(split_equalities).collect();
    for join in select.joins() {
        let Some(condition) = &join.on else { continue };
        let nullable = match join.kind.preserves() {
            (false, false) => {
                equalities.extend(split_equalities(condition));
                continue;
            }
            (true, false) => join.right.relations(),
            (false, true) => join.left.relations(),
            (true, true) => continue,
        };
        // Whether a row finds a match must depend on nothing but the column that is equated.
        let mut preserved = Vec::new();
        condition.walk(&mut |expr| {
            preserved.extend(expr.as_column().filter(|it| !nullable.contains(&it.relation)));
            true
        });
        preserved.dedup();
        if let [only] = preserved[..] {
            equalities
                .extend(split_equalities(condition).filter(|it| it.0.as_column() == Some(only)));
        }
    }
    equalities
}

fn split_equalities(condition: &Expr) -> impl Iterator<Item = (&Expr, ColumnRef)> {
    let sides = condition.conjuncts().into_iter().filter_map(|conjunct| match &conjunct.kind {
        ExprKind::Binary { left, operator: Operator::Eq, right } => {
            Some([(left, right), (right, left)])
        }
        _ => None,
    });
    sides.flatten().filter_map(|(value, column)| {
        // Across types, one value can equal several: on MySQL, 1 = '1' and 1 = '1a'.
        let is_exact = match value.as_literal() {
            Some(_) => value.data_type == column.data_type || !value.data_type.is_numeric(),
            None => value.as_column().is_some() && value.data_type == column.data_type,
        };
        Some((&**value, column.as_column().filter(|_| is_exact)?))
    })
}
