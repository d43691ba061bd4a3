//! Bounds how much the rewrite may add to a tree, before the printer can measure the text.

use crate::Rejection;
use crate::ast::{Expr, ExprKind, Literal};
use crate::limits::{MAX_PRINTED_BYTES, reject_printed_size};

/// About what one unit of [`estimate_size`] takes when printed.
const BYTES_PER_UNIT: usize = 8;

#[derive(Default)]
pub(super) struct SizeBudget {
    used_units: usize,
}

impl SizeBudget {
    pub(super) fn spend(&mut self, units: usize) -> Result<(), Rejection> {
        self.used_units += units;
        if self.used_units > MAX_PRINTED_BYTES / BYTES_PER_UNIT {
            return Err(reject_printed_size());
        }
        Ok(())
    }
}

/// One unit for each node outside subqueries, and more for a long literal.
pub(super) fn estimate_size(expr: &Expr) -> usize {
    let mut size = 0;
    expr.walk(&mut |part| {
        size += estimate_node_size(part);
        true
    });
    size
}

pub(super) fn estimate_node_size(expr: &Expr) -> usize {
    match &expr.kind {
        ExprKind::Literal(
            Literal::String(text) | Literal::Number(text) | Literal::Marked(_, text),
        ) => 1 + text.len() / BYTES_PER_UNIT,
        _ => 1,
    }
}
