//! Tables, CTEs and subqueries in `FROM`.

use askql_catalog::{RowSecurity, TableId, TenancyMode, TypeKind};
use askql_dialect::features::ColumnNaming;
use sqlparser::ast::{
    self as syntax, Ident, ObjectName, TableAlias, TableFactor, TableInheritance, TableSampleKind,
    TableSampleMethod, TableSampleModifier,
};

use super::scope::Field;
use super::{Binder, MAX_NAME_BYTES, Result, at, deny, deny_foreign, foreign, kinds, split_name};
use crate::ast::{
    Literal, Query, Relation, RelationColumn, RelationId, SetExpr, Source, TableOptions,
    TableSample,
};
use crate::parse::{excerpt, unsupported};
use crate::{Code, Rejection};

impl<'a> Binder<'a> {
    /// Adds the relation to the innermost scope.
    pub(super) fn relation(&mut self, factor: &'a TableFactor) -> Result<RelationId> {
        match factor {
            TableFactor::Table {
                name,
                alias,
                args,
                with_hints,
                version,
                with_ordinality,
                partitions,
                json_path,
                sample,
                inheritance,
                // Index hints change the plan and never the rows, so they are dropped.
                index_directives: _,
            } => {
                deny_foreign(
                    !with_hints.is_empty() || version.is_some() || json_path.is_some(),
                    "table",
                )?;
                deny(!partitions.is_empty(), "PARTITION", "filter on the partition key instead")?;
                if let Some(syntax::TableFunctionArgs { args, settings }) = args {
                    deny_foreign(
                        settings.is_some() || sample.is_some() || inheritance.is_some(),
                        "function",
                    )?;
                    return self.table_function(name, args, *with_ordinality, alias.as_ref());
                }
                deny_foreign(*with_ordinality, "table")?;
                let options = TableOptions {
                    is_only: matches!(
                        inheritance,
                        Some(TableInheritance::Only { parenthesized: _ })
                    ),
                    sample: sample.as_ref().map(|sample| self.sample(sample)).transpose()?,
                };
                self.named_relation(name, options, alias.as_ref())
            }
            TableFactor::Derived { lateral, subquery, alias, sample } => {
                deny(sample.is_some(), "TABLESAMPLE on a subquery", "sample a table")?;
                let unseen = if *lateral { self.scope().unseen } else { self.scope().extent() };
                let query = self.without(unseen, |binder| binder.query(subquery, None))?;
                self.subquery_relation(query, *lateral, alias.as_ref())
            }
            TableFactor::Function { lateral: _, name, args, with_ordinality, alias } => {
                self.table_function(name, args, *with_ordinality, alias.as_ref())
            }
            TableFactor::JsonTable { json_expr, json_path, columns, alias } => {
                self.json_table(json_expr, json_path, columns, alias.as_ref())
            }
            TableFactor::Pivot { .. } | TableFactor::Unpivot { .. } => {
                Err(unsupported("PIVOT", "use one aggregate over a CASE for each column"))
            }
            _ => Err(foreign("FROM")),
        }
    }

    pub(super) fn named_relation(
        &mut self,
        name: &ObjectName,
        options: TableOptions,
        alias: Option<&TableAlias>,
    ) -> Result<RelationId> {
        let (last, qualifiers) = split_name(name)?;
        let own_name = self.fold(last);
        if qualifiers.is_empty()
            && let Some(id) = self.find_cte(&own_name)?
        {
            deny(options.sample.is_some(), "TABLESAMPLE on a CTE", "sample a table")?;
            let columns = self.read_cte(id, last)?;
            return self.add_relation(&own_name, Source::Cte(id), columns, alias);
        }
        let id = self
            .find_table(&qualifiers, last)
            .ok_or_else(|| self.unknown_table(&qualifiers, last))?;
        let table = &self.catalog[id];
        // Which rows a sample takes depends on where the hidden ones lie between them.
        let has_other_tenants = table.row_security == RowSecurity::Applies
            && self.catalog.tenancy() == Some(TenancyMode::Rls);
        if options.sample.is_some() && (table.is_restricted() || has_other_tenants) {
            let hint = "use ORDER BY random() with a LIMIT";
            return Err(at(unsupported("TABLESAMPLE on this table", hint), last));
        }
        let renamed =
            table.columns.iter().filter(|_| alias.is_some_and(|alias| !alias.columns.is_empty()));
        let columns = renamed
            .map(|column| RelationColumn {
                name: column.name.clone(),
                label: column.name.clone(),
                kind: column.kind,
            })
            .collect();
        self.add_relation(&own_name, Source::Table(id, options), columns, alias)
    }

    pub(super) fn find_table(&self, qualifiers: &[&Ident], last: &Ident) -> Option<TableId> {
        let table = if qualifiers.is_empty() {
            self.catalog.find(&[&self.fold(last)])
        } else {
            let parts: Vec<_> =
                qualifiers.iter().chain([&last]).map(|part| self.fold(part)).collect();
            self.catalog.find(&parts.iter().map(AsRef::as_ref).collect::<Vec<_>>())
        };
        table.map(|table| table.id)
    }

    pub(super) fn subquery_relation(
        &mut self,
        query: Query,
        is_lateral: bool,
        alias: Option<&TableAlias>,
    ) -> Result<RelationId> {
        let mut columns = self.columns_of_body(&query.body);
        if self.features.binding.column_naming == ColumnNaming::Text {
            self.number_duplicates(&mut columns)?;
        }
        if self.features.binding.names_values_columns_by_first_row
            && alias.is_none_or(|alias| alias.columns.is_empty())
        {
            let is_relabelled = columns.iter().any(|column| column.label != column.name);
            let what = "VALUES in FROM whose first row does not give each column a name of its own";
            let hint = "name the columns: WITH v (a, b) AS (VALUES ...) SELECT ... FROM v";
            deny(is_relabelled && query.body.begins_with_values(), what, hint)?;
        }
        let has_nameless_columns = matches!(query.body, SetExpr::Values { .. })
            && self.features.binding.column_naming == ColumnNaming::Position;
        let id = self.add_relation(
            "",
            Source::Subquery { query: Box::new(query), is_lateral },
            columns,
            alias,
        )?;
        self.relations[id.0].lists_columns |= has_nameless_columns;
        Ok(id)
    }

    /// SQLite calls a subquery's second `id` `id:1`.
    fn number_duplicates(&self, columns: &mut [RelationColumn]) -> Result<()> {
        for position in (1..columns.len()).rev() {
            self.count_steps(position)?;
            let (earlier, rest) = columns.split_at_mut(position);
            let twins =
                earlier.iter().filter(|twin| self.same_name(&twin.name, &rest[0].name)).count();
            if twins > 0 {
                rest[0].name = format!("{}:{twins}", rest[0].name);
            }
        }
        Ok(())
    }

    pub(super) fn columns_of_body(&self, body: &SetExpr) -> Vec<RelationColumn> {
        let column = |(position, output): (usize, &crate::ast::ProjectionItem)| RelationColumn {
            name: output.name.clone(),
            label: output.label.clone(),
            kind: kinds::of_column(body, position).unwrap_or(TypeKind::Other),
        };
        body.outputs().iter().enumerate().map(column).collect()
    }

    /// Gives the first columns the names that `alias` lists.
    pub(super) fn rename_columns(
        &self,
        columns: &mut [RelationColumn],
        alias: &TableAlias,
    ) -> Result<()> {
        let TableAlias { explicit: _, name, columns: names, at: index } = alias;
        deny_foreign(index.is_some(), "alias")?;
        if names.len() > columns.len() {
            let (listed, count) = (names.len(), columns.len());
            let reason =
                format!("\"{}\" lists {listed} columns but has {count}", excerpt(&name.value));
            return Err(at(Rejection::new(Code::UnknownColumn, reason), name));
        }
        for position in (0..columns.len()).filter(|_| !names.is_empty()) {
            let (earlier, rest) = columns.split_at_mut(position);
            if let Some(listed) = names.get(position) {
                rest[0].name = self.fold(&listed.name).into_owned();
            }
            rest[0].label =
                self.column_label(&rest[0].name, earlier.iter().map(|column| &column.label))?;
        }
        Ok(())
    }

    /// `columns` is empty for a table whose columns keep their names.
    pub(super) fn add_relation(
        &mut self,
        own_name: &str,
        source: Source,
        mut columns: Vec<RelationColumn>,
        alias: Option<&TableAlias>,
    ) -> Result<RelationId> {
        let lists_columns = alias.is_some_and(|alias| !alias.columns.is_empty());
        if let Some(alias) = alias {
            self.rename_columns(&mut columns, alias)?;
        }
        let count = match source {
            Source::Table(id, _) => self.catalog[id].columns.len(),
            _ => columns.len(),
        };
        let name_bytes: usize = columns.iter().map(|column| column.name.len()).sum();
        self.count_columns(count + name_bytes / MAX_NAME_BYTES)?;
        self.count_relations(1)?;
        let name =
            alias.map_or_else(|| own_name.to_owned(), |alias| self.fold(&alias.name).into_owned());
        let label = self.relation_label(&name)?;
        let id = RelationId(self.relations.len());
        let used = vec![lists_columns; count];
        self.relations.push(Relation { name, label, source, columns, lists_columns, used });
        let fields = self.columns_of(id).map(|column| Field { column, fallbacks: Vec::new() });
        self.scope().fields.extend(fields);
        self.scope().relations.push(id);
        Ok(id)
    }

    fn sample(&mut self, sample: &'a TableSampleKind) -> Result<Box<TableSample>> {
        let refusal =
            || unsupported("this form of TABLESAMPLE", "write TABLESAMPLE BERNOULLI (percent)");
        let (TableSampleKind::BeforeTableAlias(sample) | TableSampleKind::AfterTableAlias(sample)) =
            sample;
        let syntax::TableSample {
            modifier: TableSampleModifier::TableSample,
            name: Some(method @ (TableSampleMethod::Bernoulli | TableSampleMethod::System)),
            quantity: Some(syntax::TableSampleQuantity { parenthesized: _, value, unit: None }),
            seed,
            bucket: None,
            offset: None,
        } = &**sample
        else {
            return Err(refusal());
        };
        let number = |expr: crate::ast::Expr| match expr.as_literal() {
            Some(Literal::Number(digits)) => Ok(digits.clone()),
            _ => Err(refusal()),
        };
        let method = if *method == TableSampleMethod::System { "SYSTEM" } else { "BERNOULLI" };
        let percentage = number(self.expr(value)?)?;
        let seed = match seed {
            Some(syntax::TableSampleSeed { modifier: _, value }) => {
                Some(number(self.literal(value)?)?)
            }
            None => None,
        };
        Ok(Box::new(TableSample { method, percentage, seed }))
    }
}
