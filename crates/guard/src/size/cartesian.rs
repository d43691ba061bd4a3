//! Finds each `FROM` whose tables fall into parts with no condition between them.

use askql_catalog::TableId;
use foldhash::HashSet;

use super::scan::Scans;
use crate::ast::{BoundStatement, ColumnRef, Expr, ExprKind, Operator, Part, RelationId, Select};

pub(super) fn products(tree: &BoundStatement, scans: &mut Scans) -> Vec<Vec<Vec<TableId>>> {
    let mut products = Vec::new();
    if tree.relations.len() > 1 {
        tree.walk_all(&mut |part| {
            if let Part::Select(select) = part {
                products.extend(Some(parts(tree, select, scans)).filter(|parts| parts.len() > 1));
            }
        });
    }
    products
}

/// The tables of each part that may have many rows.
fn parts(tree: &BoundStatement, select: &Select, scans: &mut Scans) -> Vec<Vec<TableId>> {
    let relations = select.relations();
    if relations.len() < 2 {
        return Vec::new();
    }
    let conditions =
        select.filter.iter().chain(select.joins().into_iter().flat_map(|join| &join.on));
    let conjuncts: Vec<_> = conditions.flat_map(Expr::conjuncts).collect();
    let by_condition = conjuncts.iter().map(|conjunct| tree.free_relations(Part::Expr(conjunct)));
    let by_lateral =
        relations.iter().map(|id| [tree.free_relations(Part::Relation(*id)), vec![*id]].concat());
    let part_of = connect(&relations, by_condition.chain(by_lateral));
    if part_of.iter().all(|part| *part == part_of[0]) {
        return Vec::new();
    }

    let fixed: HashSet<_> =
        conjuncts.iter().filter_map(|conjunct| fixed_column(tree, conjunct, &relations)).collect();
    let mut parts = vec![Some(Vec::new()); relations.len()];
    for (id, part) in relations.iter().zip(part_of) {
        let is_fixed =
            |position: &usize| fixed.contains(&ColumnRef { relation: *id, position: *position });
        if tree.table(*id).is_some_and(|table| table.keys().any(|key| key.iter().all(is_fixed))) {
            // The part hangs on one row.
            parts[part] = None;
        } else if let Some(tables) = &mut parts[part] {
            tables.extend(scans.of_relation(*id));
        }
    }
    parts.into_iter().flatten().filter(|tables| !tables.is_empty()).collect()
}

/// For each relation, a number that it shares with those that `links` connect it to.
fn connect(relations: &[RelationId], links: impl Iterator<Item = Vec<RelationId>>) -> Vec<usize> {
    let mut part_of: Vec<_> = (0..relations.len()).collect();
    for link in links {
        let mut members = link.iter().filter_map(|id| relations.iter().position(|own| own == id));
        let Some(first) = members.next() else { continue };
        for member in members {
            let (kept, merged) = (part_of[first], part_of[member]);
            part_of.iter_mut().filter(|part| **part == merged).for_each(|part| *part = kept);
        }
    }
    part_of
}

/// The column that `conjunct` holds to one value, or to a list of them.
fn fixed_column(
    tree: &BoundStatement,
    conjunct: &Expr,
    relations: &[RelationId],
) -> Option<ColumnRef> {
    let is_given = |value: &Expr| {
        tree.free_relations(Part::Expr(value)).iter().all(|id| !relations.contains(id))
    };
    match &conjunct.kind {
        ExprKind::Binary { left, operator: Operator::Eq, right } => left
            .as_column()
            .filter(|_| is_given(right))
            .or_else(|| right.as_column().filter(|_| is_given(left))),
        ExprKind::InList { operand, list, is_negated: false } => {
            operand.as_column().filter(|_| list.iter().all(is_given))
        }
        _ => None,
    }
}
