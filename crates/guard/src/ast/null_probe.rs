//! Builds a statement that returns a row if a subquery of another statement yields a NULL.

use askql_catalog::TypeKind;

use super::{
    BoundStatement, ColumnRef, CteId, Expr, ExprKind, Part, ProjectionItem, Query, Relation,
    RelationColumn, Select, Source,
};

/// The probe keeps the relation ids of `statement`, so the same rewrite plan applies. There is none
/// for a subquery that depends on an enclosing row.
pub(crate) fn build_null_probe(
    statement: &BoundStatement,
    subquery: &Query,
) -> Option<BoundStatement> {
    let with = find_outer_ctes(statement, subquery)?;
    let mut probe = BoundStatement { explain: None, ..statement.clone() };
    let source = Source::Subquery { query: Box::new(subquery.clone()), is_lateral: false };
    let relation = Relation::add_to(&mut probe.relations, "probe", source);
    let mut null_tests = Vec::new();
    for (position, output) in subquery.outputs().iter().enumerate() {
        let (name, label) = (output.name.clone(), output.label.clone());
        probe.relations[relation.0].columns.push(RelationColumn {
            name,
            label,
            kind: TypeKind::Other,
        });
        let column = Expr::new(ExprKind::Column(ColumnRef { relation, position }), TypeKind::Other);
        null_tests.push(Expr::from_condition(ExprKind::IsNull {
            operand: Box::new(column),
            is_negated: false,
        }));
    }
    let select = Select {
        filter: Some(Expr::from_condition(ExprKind::Or(null_tests))),
        ..Select::from_relation(relation, vec![ProjectionItem::new(Expr::from_integer(1), "")])
    };
    let is_with_recursive = with.iter().any(|id| statement[*id].is_recursive);
    probe.query = Query { with, is_with_recursive, ..select.into() };
    Some(probe)
}

/// The CTEs that `query` reads but does not define, if it and they can stand alone.
fn find_outer_ctes(statement: &BoundStatement, query: &Query) -> Option<Vec<CteId>> {
    let (mut outer_ctes, mut defined, mut pending) = (Vec::new(), Vec::new(), vec![query]);
    while let Some(query) = pending.pop() {
        if statement.is_correlated(query) {
            return None;
        }
        statement.walk(Part::Query(query), &mut |part| match part {
            Part::Query(inner) => defined.extend(&inner.with),
            Part::Relation(id) => {
                if let Source::Cte(cte) = statement[id].source
                    && !defined.contains(&cte)
                    && !outer_ctes.contains(&cte)
                {
                    outer_ctes.push(cte);
                    pending.push(&statement[cte].query);
                }
            }
            Part::Select(_) | Part::Expr(_) => {}
        });
    }
    outer_ctes.sort_unstable();
    Some(outer_ctes)
}
