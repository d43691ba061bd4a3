//! Restricts every scan of a table to the rows that the caller may see.

use std::sync::Arc;

use askql_catalog::{Column, Principal, Restriction};

use super::budget::SizeBudget;
use super::exact_match::ExactMatcher;
use super::inline_filter::inline_filter;
use crate::ast::{
    BoundStatement, Cte, Expr, ExprKind, Parameter, PartMut, ProjectionItem, Relation, RelationId,
    Select, Source, TableOptions,
};
use crate::policy::RowFilters;
use crate::{Code, Rejection};

/// What one level of a `through` chain adds to a tree, as [`SizeBudget`] counts.
const THROUGH_SIZE: usize = 16;

pub(super) fn apply_row_filters(
    statement: &mut BoundStatement,
    filters: &RowFilters,
    principal: &Principal,
    budget: &mut SizeBudget,
) -> Result<(), Rejection> {
    let catalog = Arc::clone(&statement.catalog);
    let get_restrictions = |relation: &Relation| match relation.source {
        Source::Table(id, _) => catalog[id].restrictions.as_slice(),
        _ => &[],
    };
    let mut unfiltered_count =
        statement.relations.iter().filter(|it| !get_restrictions(it).is_empty()).count();
    if unfiltered_count == 0 {
        return Ok(());
    }
    let mut builder = ConditionBuilder {
        filters,
        matcher: ExactMatcher::new(catalog.dialect(), principal),
        budget,
        first_cte_index: statement.ctes.len(),
        added_ctes: Vec::new(),
    };
    let mut outcome = Ok(());
    statement.transform(&mut |part, relations| {
        let PartMut::Select(select, _) = part else { return };
        let Some(scan) = select.get_only_relation().filter(|_| outcome.is_ok()) else { return };
        let restrictions = get_restrictions(&relations[scan.0]);
        if !restrictions.is_empty() {
            let conditions = builder.build_conditions(relations, scan, restrictions, 1);
            outcome = conditions.map(|conditions| select.prepend_conditions(conditions));
            unfiltered_count -= 1;
        }
    });
    statement.ctes.append(&mut builder.added_ctes);
    outcome?;
    // An earlier pass that left a scan outside a `SELECT` of its own must not open the table.
    if unfiltered_count == 0 { Ok(()) } else { Err(reject_unapplied_policy()) }
}

fn reject_unapplied_policy() -> Rejection {
    Rejection::new(Code::UnsupportedSyntax, "the source's policy cannot be applied to this query")
}

struct ConditionBuilder<'a> {
    filters: &'a RowFilters,
    matcher: ExactMatcher<'a>,
    budget: &'a mut SizeBudget,
    first_cte_index: usize,
    added_ctes: Vec<Cte>,
}

impl ConditionBuilder<'_> {
    /// `depth` counts the `through` steps that lead to `scan`, from 1.
    fn build_conditions(
        &mut self,
        relations: &mut Vec<Relation>,
        scan: RelationId,
        restrictions: &[Restriction],
        depth: usize,
    ) -> Result<Vec<Expr>, Rejection> {
        let build_condition = |restriction| {
            let condition = self.build_condition(relations, scan, restriction, depth)?;
            self.matcher.finish_restriction()?;
            Ok(condition)
        };
        restrictions.iter().map(build_condition).collect()
    }

    fn build_condition(
        &mut self,
        relations: &mut Vec<Relation>,
        scan: RelationId,
        restriction: &Restriction,
        depth: usize,
    ) -> Result<Expr, Rejection> {
        match restriction {
            Restriction::Tenant(column) => {
                Ok(self.matcher.match_column(read_column(scan, column), column, Parameter::Tenant))
            }
            Restriction::Filter { sql, written_for } => {
                let filter =
                    self.filters.get(written_for, sql).ok_or_else(reject_unapplied_policy)?;
                let first_cte_index = self.first_cte_index + self.added_ctes.len();
                let mut inlined = inline_filter(
                    filter,
                    scan,
                    relations.len(),
                    first_cte_index,
                    &mut self.matcher,
                );
                self.budget.spend(inlined.size)?;
                relations.append(&mut inlined.relations);
                self.added_ctes.append(&mut inlined.ctes);
                inlined.condition.ok_or_else(reject_unapplied_policy)
            }
            Restriction::Through {
                columns,
                parent,
                parent_columns,
                excludes_child_tables,
                parent_restrictions,
            } => {
                self.budget.spend(THROUGH_SIZE)?;
                let options = TableOptions { is_only: *excludes_child_tables, sample: None };
                let source = Source::Stored(parent.clone(), options);
                let parent_scan = Relation::add_to(relations, &format!("parent#t{depth}"), source);
                // SQLite compares by the left side's collation, under which the parent is unique.
                let key_matches =
                    parent_columns.iter().zip(columns).map(|(parent_column, column)| {
                        read_column(parent_scan, parent_column).equal_to(read_column(scan, column))
                    });
                let output = ProjectionItem::new(Expr::from_integer(1), "");
                let mut select = Select::from_relation(parent_scan, vec![output]);
                let parent_conditions =
                    self.build_conditions(relations, parent_scan, parent_restrictions, depth + 1)?;
                select.prepend_conditions(key_matches.chain(parent_conditions).collect());
                Ok(Expr::from_condition(ExprKind::Exists(Box::new(select.into()))))
            }
        }
    }
}

fn read_column(relation: RelationId, column: &Column) -> Expr {
    Expr::new(ExprKind::StoredColumn { relation, name: column.name.clone() }, column.kind)
}
