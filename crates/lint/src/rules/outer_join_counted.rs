//! `count(*)` of a parent's children over a `LEFT JOIN`, which is 1 for a parent that has none.

use askql_catalog::VisibleCatalog;
use askql_guard::ast::{Call, ColumnRef, Expr, JoinKind, Joined, ProbeQuery, Select};

use crate::WarningCode;
use crate::candidate::{CandidateWarning, Confirmation};
use crate::context::LintContext;
use crate::expressions::{
    StoredColumn, as_call, as_equality, counts_rows, format_column, list_columns,
    resolve_stored_column,
};
use crate::sample::{count_matches, has_hit, select_non_null};

pub(super) fn check<'a>(context: &LintContext<'a, '_>) -> Vec<CandidateWarning<'a>> {
    context.selects.iter().filter_map(|select| check_select(context, select)).collect()
}

fn check_select<'a>(
    context: &LintContext<'a, '_>,
    select: &Select,
) -> Option<CandidateWarning<'a>> {
    let Some(Joined::Join(join)) = &select.from else { return None };
    let Joined::Relation(children) = join.right else { return None };
    let reads_children = |expr: &Expr| {
        list_columns(select.resolve(expr)).iter().any(|column| column.relation == children)
    };
    // A query that also counts a column of the child makes the distinction on purpose.
    if join.kind != JoinKind::Left
        || select.group_by.is_empty()
        || !has_count(select, counts_rows)
        || has_count(select, |call| call.args.iter().any(reads_children))
        || select.group_by.iter().chain(&select.filter).any(reads_children)
    {
        return None;
    }
    let conditions = join.on.as_ref()?.conjuncts();
    let [parent, child] = (conditions.iter().filter_map(|condition| as_equality(condition)))
        .filter_map(|[left, right]| Some([left.as_column()?, right.as_column()?]))
        .flat_map(|[left, right]| [[left, right], [right, left]])
        .find(|[parent, child]| {
            child.relation == children && is_foreign_key(context, *child, *parent)
        })?;
    let tree = context.tree;
    let message = format!(
        "count(*) is 1, not 0, for a row that the LEFT JOIN finds no match for. Write count({})",
        format_column(tree, child)
    );
    // With a further condition in ON, even a parent that has children may have no match.
    let probe = (resolve_stored_column(tree, parent).zip(resolve_stored_column(tree, child)))
        .filter(|_| conditions.len() == 1)
        .and_then(|(parent, child)| count_unmatched(&tree.catalog, parent, child));
    let candidate = CandidateWarning::new(WarningCode::OuterJoinCounted, message);
    Some(candidate.with_confirmation(probe.map(|probe| Confirmation::new(probe, has_hit))))
}

/// A hit is a value of `parent` that `child` does not hold.
fn count_unmatched(
    catalog: &VisibleCatalog,
    parent: StoredColumn,
    (child_table, child_column): StoredColumn,
) -> Option<ProbeQuery> {
    let child_values = select_non_null(catalog, child_table, &[child_column])?;
    count_matches(catalog, parent, |value| value.not_in_query(child_values))
}

fn has_count(select: &Select, test: impl Fn(&Call) -> bool) -> bool {
    let is_match = |call: &Call| call.name == "count" && call.is_aggregate() && test(call);
    select.late_exprs().any(|expr| expr.any(&mut |inner| as_call(inner).is_some_and(is_match)))
}

/// Whether `child` is a foreign key to `parent`.
fn is_foreign_key(context: &LintContext, child: ColumnRef, parent: ColumnRef) -> bool {
    let stored =
        resolve_stored_column(context.tree, child).zip(resolve_stored_column(context.tree, parent));
    stored.is_some_and(|((table, from), (parent, to))| {
        let mut links = context.list_foreign_keys(table).into_iter();
        links.any(|link| {
            link.parent == parent && link.columns == [from] && link.parent_columns == [to]
        })
    })
}
