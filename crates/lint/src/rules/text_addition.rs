//! Text concatenated with `+`. SQLite and MySQL add it as numbers, and the other engines raise an error.

use askql_dialect::Operation;
use askql_guard::ast::{Expr, ExprKind, Operator};

use crate::WarningCode;
use crate::candidate::CandidateWarning;
use crate::context::LintContext;
use crate::expressions::as_string;

pub(super) fn check<'a>(context: &LintContext<'a, '_>) -> Vec<CandidateWarning<'a>> {
    let dialect = context.tree.catalog.dialect();
    if !dialect.features().types.coerces_text_to_numbers {
        return Vec::new();
    }
    let joined = dialect.get_example(Operation::ConcatenateText);
    Vec::from_iter(context.exprs.iter().any(|expr| adds_text(expr)).then(|| {
        let message = format!("+ adds numbers, and takes text for 0. To join text, write {joined}");
        CandidateWarning::new(WarningCode::TextAddition, message)
    }))
}

/// A text column may hold numbers, so only a literal shows that concatenation was meant.
fn adds_text(expr: &Expr) -> bool {
    let is_text =
        |side: &Expr| as_string(side).is_some_and(|text| !text.contains(char::is_numeric));
    matches!(&expr.kind, ExprKind::Binary { left, operator: Operator::Add, right }
        if is_text(left) || is_text(right))
}
