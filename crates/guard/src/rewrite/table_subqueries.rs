//! Replaces each restricted table with a subquery of the columns that the statement uses. The later
//! passes fill that subquery in.

use crate::ast::{
    BoundStatement, ColumnRef, Expr, ExprKind, ProjectionItem, Query, Relation, RelationId, Select,
    SetExpr, Source,
};

pub(super) fn wrap_restricted_tables(statement: &mut BoundStatement) {
    let BoundStatement { catalog, relations, .. } = statement;
    for index in 0..relations.len() {
        let Source::Table(table, _) = relations[index].source else { continue };
        if !catalog[table].is_restricted() {
            continue;
        }
        let scan = add_table_scan(relations, RelationId(index));
        let columns = catalog[table].columns.iter().enumerate().zip(&relations[index].used);
        let mut outputs: Vec<_> = (columns.filter(|(_, is_used)| **is_used))
            .map(|((position, column), _)| {
                let kind = ExprKind::Column(ColumnRef { relation: scan, position });
                ProjectionItem::new(Expr::new(kind, column.kind), &column.name)
            })
            .collect();
        if outputs.is_empty() {
            outputs.push(ProjectionItem::new(Expr::from_integer(1), "one"));
        }
        let query = Box::new(Select::from_relation(scan, outputs).into());
        relations[index].source = Source::TableSubquery { table, query };
    }
}

/// Adds another direct read of the table that `original` reads. It has the same label, so that an
/// engine's error names what the caller wrote.
pub(super) fn add_table_scan(relations: &mut Vec<Relation>, original: RelationId) -> RelationId {
    let scan = get_table_scan(relations, original);
    let Relation { label, source, .. } = &relations[scan.0];
    let (label, source) = (label.clone(), source.clone());
    Relation::add_to(relations, &label, source)
}

/// The relation that reads the stored table: `relation` itself, or the one inside its subquery.
pub(super) fn get_table_scan(relations: &[Relation], relation: RelationId) -> RelationId {
    match &relations[relation.0].source {
        Source::TableSubquery { query, .. } => {
            query.as_select().and_then(Select::get_only_relation)
        }
        _ => None,
    }
    .unwrap_or(relation)
}

/// The subquery that [`wrap_restricted_tables`] made for `relation`.
pub(super) fn get_table_subquery(relation: &mut Relation) -> Option<&mut Query> {
    match &mut relation.source {
        Source::TableSubquery { query, .. } => Some(query),
        _ => None,
    }
}

pub(super) fn get_table_select(relation: &mut Relation) -> Option<&mut Select> {
    match &mut get_table_subquery(relation)?.body {
        SetExpr::Select(select) => Some(select),
        _ => None,
    }
}
