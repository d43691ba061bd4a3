//! Compiles the operator's row filters, once for all callers.

mod mistakes;
mod parameters;
mod transitive;

use std::sync::Arc;

use askql_catalog::{
    Catalog, Column, FilterAnalysis, Policy, PolicyError, Restriction, Table, TableName,
    VisibleCatalog,
};
use foldhash::{HashMap, HashSet};

use self::mistakes::{ROW_INDEPENDENT, find_mistake, is_tenant_independent_of_row};
use self::parameters::resolve_parameters;
use self::transitive::add_transitive_matches;
use crate::FilterLint;
use crate::ast::{BoundStatement, Expr, ExprKind, Parameter, Part, RelationId};
use crate::bind::{Author, bind};
use crate::parse::{Statement, with_statement};

/// In a filter's tree, the table that it restricts.
pub(crate) const FILTERED: RelationId = RelationId(0);

/// Each filter as `SELECT 1 FROM table WHERE (filter)`, by the table that it was written for.
#[derive(Debug, Default)]
pub(crate) struct RowFilters(HashMap<TableName, Vec<(String, BoundStatement)>>);

impl RowFilters {
    /// The valid filters of `catalog`, and what the catalog cannot know without parsing them.
    pub(crate) fn compile(
        catalog: &VisibleCatalog,
        lint: FilterLint,
    ) -> Result<(Self, FilterAnalysis), PolicyError> {
        let mut written = Vec::new();
        let mut pending: Vec<_> = catalog
            .tables()
            .iter()
            .flat_map(|table| &table.restrictions)
            .chain(catalog.unused_filters())
            .collect();
        while let Some(restriction) = pending.pop() {
            match restriction {
                Restriction::Tenant(_) => {}
                Restriction::Through { parent_restrictions, .. } => {
                    pending.extend(parent_restrictions)
                }
                Restriction::Filter { sql, written_for } => {
                    written.push((written_for, sql.as_str()))
                }
            }
        }
        written.sort_unstable();
        written.dedup();
        let (mut filters, mut analysis) = (Self::default(), FilterAnalysis::default());
        if written.is_empty() {
            return Ok((filters, analysis));
        }
        let unrestricted = Arc::new(tables_in_reach(catalog.whole(), &written)?);
        for (table, sql) in written {
            match bind_filter(&unrestricted, table, sql, lint) {
                Ok(tree) => {
                    if condition(&tree).is_some_and(|it| is_tenant_independent_of_row(&tree, it)) {
                        let cause = ROW_INDEPENDENT.to_owned();
                        let error = PolicyError::InvalidFilter { table: table.clone(), cause };
                        analysis.row_independent_filters.push((table.clone(), error));
                    }
                    analysis.parameter_enums.extend(list_parameter_enums(&tree));
                    filters.0.entry(table.clone()).or_default().push((sql.to_owned(), tree));
                }
                Err(cause) => {
                    let error = PolicyError::InvalidFilter { table: table.clone(), cause };
                    analysis.invalid_filters.push((table.clone(), error));
                }
            }
        }
        Ok((filters, analysis))
    }

    pub(crate) fn get(&self, table: &TableName, sql: &str) -> Option<&BoundStatement> {
        self.0.get(table)?.iter().find(|(own, _)| own == sql).map(|(_, filter)| filter)
    }
}

fn condition(tree: &BoundStatement) -> Option<&Expr> {
    let select = tree.query.as_select()?;
    let has_more =
        select.is_aggregated() || select.having.is_some() || !tree.query.order_by.is_empty();
    let is_alone = !has_more && tree.query.limit == Default::default();
    select.filter.as_ref().filter(|filter| is_alone && matches!(filter.kind, ExprKind::Nested(_)))
}

/// The tables that the filters might name, with no policy. A copy of all would slow the start.
fn tables_in_reach(
    whole: &Catalog,
    filters: &[(&TableName, &str)],
) -> Result<VisibleCatalog, PolicyError> {
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let mentioned: HashSet<_> = filters
        .iter()
        .flat_map(|(table, sql)| [words(&table.name), words(sql)])
        .flatten()
        .collect();
    let tables = whole
        .tables
        .iter()
        .filter(|table| words(&table.name.name).iter().all(|word| mentioned.contains(word)));
    let alone = |table: &Table| Table {
        name: table.name.clone(),
        columns: table.columns.clone(),
        primary_key: table.primary_key.clone(),
        unique_keys: table.unique_keys.clone(),
        foreign_keys: table.foreign_keys.clone(),
        ..Table::default()
    };
    let catalog = Catalog {
        tables: tables.map(alone).collect(),
        default_catalog: whole.default_catalog.clone(),
        search_path: whole.search_path.clone(),
        functions: whole.functions.clone(),
        types: whole.types.clone(),
        ..Catalog::new(whole.dialect, "")
    };
    VisibleCatalog::new(catalog, &Policy::default())
}

/// The policy finds `:tenant` and `:user` without parsing, to decide which tables are served and
/// which callers share a cache. This is a parameter about which the parser disagrees.
fn misread_parameter(tree: &BoundStatement, filter: &str) -> Option<&'static str> {
    let is_misread = |parameter: &Parameter| {
        let mut is_used = false;
        tree.walk_all(&mut |part| {
            is_used |=
                matches!(part, Part::Expr(expr) if expr.kind == ExprKind::Parameter(*parameter));
        });
        is_used != Policy::filter_uses(filter, parameter.name())
    };
    Parameter::ALL.into_iter().find(is_misread).map(Parameter::name)
}

/// The enum columns that the filter compares with a parameter, directly or inside an expression.
fn list_parameter_enums(tree: &BoundStatement) -> Vec<Column> {
    let mut columns = Vec::new();
    tree.walk_all(&mut |part| {
        if let Part::Expr(Expr { kind: ExprKind::ExactMatch { operand, .. }, .. }) = part {
            operand.walk(&mut |expr| {
                let stored = expr.as_column().and_then(|it| tree.stored(tree.origin(it)?));
                columns.extend(stored.filter(|it| !it.enum_labels.is_empty()).map(|it| &it.column));
                true
            });
        }
    });
    columns.into_iter().cloned().collect()
}

/// The error says why the filter is not valid.
fn bind_filter(
    catalog: &Arc<VisibleCatalog>,
    table: &TableName,
    filter: &str,
    lint: FilterLint,
) -> Result<BoundStatement, String> {
    let mut sql = "SELECT 1 FROM ".to_owned();
    table.push_sql(&mut sql, catalog.dialect());
    sql.extend([" WHERE (", filter, "\n)"]);
    let bind_statement = |statement: &Statement| bind(statement, catalog, Author::Operator);
    let mut tree =
        with_statement(&sql, catalog.dialect(), bind_statement).map_err(|rejection| {
            // The location counts the text around the filter too.
            let reason =
                rejection.reason.rsplit_once(" (line ").map_or(&*rejection.reason, |it| it.0);
            [reason].into_iter().chain(rejection.hint.as_deref()).collect::<Vec<_>>().join("; ")
        })?;
    if condition(&tree).is_none() {
        return Err("it must be one condition".to_owned());
    }
    if let Some(name) = misread_parameter(&tree, filter) {
        return Err(format!(
            "it is unclear whether it uses :{name}; write it with no comments, and with '' for a \
             quote inside a string"
        ));
    }
    if let Some(mistake) = lint(&tree).or_else(|| find_mistake(&tree)) {
        return Err(mistake);
    }
    resolve_parameters(&mut tree)?;
    add_transitive_matches(&mut tree)?;
    Ok(tree)
}
