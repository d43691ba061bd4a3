//! `id IN (SELECT id FROM t)` where `t` has no `id`, so that each row is compared with itself.

use askql_guard::ast::{ExprKind, Part, Select, SetExpr};

use crate::WarningCode;
use crate::candidate::CandidateWarning;
use crate::context::{LintContext, MAX_SELECTS};
use crate::expressions::{format_column, list_conditions, resolve_stored_column};
use crate::join_path::find_join_conditions;

pub(super) fn check<'a>(context: &LintContext<'a, '_>) -> Vec<CandidateWarning<'a>> {
    let bodies = context.exprs.iter().filter_map(|expr| match &expr.kind {
        ExprKind::InQuery { query, .. } => Some(&query.body),
        _ => None,
    });
    let (mut pending, mut selects): (Vec<_>, Vec<_>) = (bodies.collect(), Vec::new());
    while let Some(body) = pending.pop() {
        match body {
            SetExpr::Select(select) => selects.push(select),
            SetExpr::Compound { arms, operators: _ } => pending.extend(arms),
            SetExpr::Nested(query) => pending.push(&query.body),
            SetExpr::Values { .. } => {}
        }
    }
    let message =
        selects.into_iter().take(MAX_SELECTS).find_map(|select| find_mistake(context, select));
    Vec::from_iter(message.map(|message| CandidateWarning::new(WarningCode::OuterColumn, message)))
}

fn find_mistake(context: &LintContext, select: &Select) -> Option<String> {
    let (tree, inner_relations) = (context.tree, select.relations());
    let [output] = &select.outputs[..] else { return None };
    let column =
        output.expr.as_column().filter(|column| !inner_relations.contains(&column.relation))?;
    let first = *inner_relations.first()?;
    // With a condition on the enclosing row, it works as EXISTS does.
    let mut conditions = list_conditions(select).into_iter().chain(&select.having);
    if conditions.any(|it| {
        tree.free_relations(Part::Expr(it)).iter().any(|id| !inner_relations.contains(id))
    }) {
        return None;
    }
    let ends = resolve_stored_column(tree, column).zip(tree[first].table());
    let path = ends
        .filter(|((outer, _), inner)| outer != inner)
        .and_then(|((outer, _), inner)| find_join_conditions(context, outer, inner));
    let keys = path.map(|path| format!(". The keys suggest {}", path.join(" and ")));
    Some(format!(
        "the subquery under IN selects {} from the enclosing query, not from its own tables, so it \
         gives each row that row's own value. Select a column of the subquery's tables{}",
        format_column(tree, column),
        keys.unwrap_or_default()
    ))
}
