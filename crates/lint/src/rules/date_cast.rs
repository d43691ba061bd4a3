//! A cast to a date or a time in SQLite, which has no such types and makes a number instead.

use askql_guard::ast::{Expr, ExprKind};

use crate::WarningCode;
use crate::candidate::CandidateWarning;
use crate::context::LintContext;
use crate::expressions::format_operand;

pub(super) fn check<'a>(context: &LintContext<'a, '_>) -> Vec<CandidateWarning<'a>> {
    if context.tree.catalog.dialect().features().types.has_temporal_types {
        return Vec::new();
    }
    let check_cast = |expr: &&Expr| {
        let ExprKind::Cast { operand, target, .. } = &expr.kind else { return None };
        let target = target.base_name();
        let function = match target {
            "date" => "date",
            "time" => "time",
            "datetime" | "timestamp" => "datetime",
            _ => return None,
        };
        let x = format_operand(context.tree, operand);
        let message = format!(
            "in {}, CAST({x} AS {target}) keeps only the first number: '2024-01-31' becomes 2024. Write {function}({x})",
            context.tree.catalog.dialect().name()
        );
        (!operand.data_type.is_numeric())
            .then(|| CandidateWarning::new(WarningCode::DateCast, message))
    };
    context.exprs.iter().filter_map(check_cast).collect()
}
