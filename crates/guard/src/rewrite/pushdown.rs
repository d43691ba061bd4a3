//! Repeats the plan's leakproof predicates inside each table's subquery. The originals stay.

use super::RewritePlan;
use super::budget::{SizeBudget, estimate_size};
use super::table_subqueries::{add_table_scan, get_table_scan, get_table_select};
use crate::Rejection;
use crate::ast::{
    BoundStatement, ColumnRef, Expr, ExprKind, ProjectionItem, Relation, RelationId, Select,
};

pub(super) fn push_down_predicates(
    statement: &mut BoundStatement,
    plan: &RewritePlan,
    budget: &mut SizeBudget,
) -> Result<(), Rejection> {
    let relation_count = statement.relations.len();
    let mut builder = PredicateBuilder { relations: &mut statement.relations, plan, budget };
    for relation in (0..relation_count).map(RelationId) {
        let scan = get_table_scan(builder.relations, relation);
        if scan == relation {
            continue;
        }
        let predicates = builder.build_predicates(relation, scan, true)?;
        if let Some(select) = get_table_select(&mut builder.relations[relation.0]) {
            select.prepend_conditions(predicates);
        }
    }
    Ok(())
}

struct PredicateBuilder<'a> {
    relations: &'a mut Vec<Relation>,
    plan: &'a RewritePlan,
    budget: &'a mut SizeBudget,
}

impl PredicateBuilder<'_> {
    /// The predicates that the plan has for `relation`, as conditions on `scan`.
    fn build_predicates(
        &mut self,
        relation: RelationId,
        scan: RelationId,
        includes_correlations: bool,
    ) -> Result<Vec<Expr>, Rejection> {
        let Some(pushed) = self.plan.predicates.get(&relation) else { return Ok(Vec::new()) };
        let correlations = pushed.correlations.iter().filter(|_| includes_correlations);
        let mut predicates = Vec::new();
        for original in pushed.conditions.iter().chain(correlations) {
            self.budget.spend(estimate_size(original))?;
            let mut predicate = original.clone();
            predicate.transform(&mut |expr| match &mut expr.kind {
                ExprKind::Column(column) if column.relation == relation => column.relation = scan,
                _ => {}
            });
            predicates.push(predicate.parenthesize());
        }
        if let Some((key, source)) = pushed.semi_join {
            let key = ColumnRef { relation: scan, ..key };
            predicates.push(self.build_semi_join(key, source)?.parenthesize());
        }
        Ok(predicates)
    }

    /// `key IN (SELECT source FROM ...)`, over a new scan of the table of `source`. That scan gets
    /// its row filters from the later pass, as every other does.
    fn build_semi_join(&mut self, key: ColumnRef, source: ColumnRef) -> Result<Expr, Rejection> {
        let to_expr = |column| Expr::new(ExprKind::Column(column), Default::default());
        let scan = add_table_scan(self.relations, source.relation);
        let output = ProjectionItem::new(to_expr(ColumnRef { relation: scan, ..source }), "");
        let mut select = Select::from_relation(scan, vec![output]);
        select.prepend_conditions(self.build_predicates(source.relation, scan, false)?);
        let (operand, query) = (Box::new(to_expr(key)), Box::new(select.into()));
        Ok(Expr::from_condition(ExprKind::InQuery { operand, query, is_negated: false }))
    }
}
