//! Functions in `FROM`.

use askql_catalog::TypeKind;
use askql_dialect::BuiltinFunction;
use sqlparser::ast::{
    self as syntax, FunctionArg, JsonTableColumnErrorHandling, JsonTableNamedColumn, ObjectName,
    TableAlias, ValueWithSpan,
};

use super::{Binder, Result, at, deny, deny_foreign, split_name};
use crate::ast::{
    Call, CallClause, Callee, Expr, ExprKind, FunctionKind, JsonFallback, JsonTableColumn,
    RelationColumn, RelationId, Source, TableFunction,
};
use crate::parse::unsupported;

impl<'a> Binder<'a> {
    pub(super) fn table_function(
        &mut self,
        name: &ObjectName,
        args: &'a [FunctionArg],
        has_ordinality: bool,
        alias: Option<&TableAlias>,
    ) -> Result<RelationId> {
        let (ident, qualifiers) = split_name(name)?;
        let mut call = self.callee(name)?;
        self.deeper(2, |binder| binder.arguments(args, &mut call))?;
        if call.kind != FunctionKind::Table
            && !self.features.binding.allows_scalar_functions_in_from
        {
            return Err(self.unknown_table(&qualifiers, ident));
        }
        if call.name == "unnest" && call.args.len() > 1 {
            // PostgreSQL's grammar takes several arrays only under the bare name.
            call.callee = Callee::Unqualified;
        }
        self.bind_overload(&mut call, name)?;
        let builtin = self.dialect.functions().find(&call.name);
        let listed = alias.map_or(&[][..], |alias| &alias.columns);
        let types = listed.iter().filter_map(|column| column.data_type.as_ref());
        let types: Vec<_> = types.map(|written| self.type_name(written)).collect::<Result<_>>()?;
        deny_foreign(!types.is_empty() && types.len() != listed.len(), "alias")?;
        let knows_columns =
            builtin.is_some() && !self.features.binding.has_row_fields && !self.yields_rows(&call);
        if listed.is_empty() && !knows_columns {
            let hint = "name them after the alias, as in AS t(a, b)";
            return Err(at(
                unsupported("a function in FROM whose columns have no names", hint),
                ident,
            ));
        }

        let alias_name =
            alias.map_or(call.name.clone(), |alias| self.fold(&alias.name).into_owned());
        let mut columns = known_columns(&call, builtin.unwrap_or_default(), &alias_name);
        let unnamed = ("", TypeKind::Other);
        columns.resize(
            columns.len().max(listed.len().saturating_sub(usize::from(has_ordinality))),
            unnamed,
        );
        columns.iter_mut().zip(&types).for_each(|(column, (_, kind))| column.1 = *kind);
        columns.extend(has_ordinality.then_some(("ordinality", TypeKind::Integer)));
        let mut labelled = Vec::new();
        for (name, kind) in columns {
            self.push_column(&mut labelled, name, kind)?;
        }

        let own_name = call.name.clone();
        let call = Expr::new(ExprKind::Call(Box::new(call)), TypeKind::Other);
        let column_types = types.into_iter().map(|(type_name, _)| type_name).collect();
        let source =
            Source::Function(Box::new(TableFunction { call, has_ordinality, column_types }));
        let id = self.add_relation(&own_name, source, labelled, alias)?;
        // PostgreSQL reads `t.f` as a call `f(t)` when `t` has no such column, so name them all.
        self.relations[id.0].lists_columns |= self.features.binding.allows_scalar_functions_in_from;
        Ok(id)
    }

    /// Whether PostgreSQL would spread each of the function's values over several columns.
    fn yields_rows(&self, call: &Call) -> bool {
        let is_row = |item: &Expr| match &item.without_parentheses().kind {
            ExprKind::Call(call) => call.name == "row",
            node => matches!(node, ExprKind::WholeRow(_) | ExprKind::Row(_)),
        };
        let holds_rows = |array: &Expr| match &array.without_parentheses().kind {
            ExprKind::Array(items) => items.iter().any(is_row),
            ExprKind::ArrayQuery(query) => {
                query.outputs().iter().any(|output| is_row(&output.expr))
            }
            ExprKind::Call(call) => call.name.ends_with("to_tsvector"),
            ExprKind::Column(column) => {
                self.relations[column.relation.0].table().is_some_and(|id| {
                    let type_name = &self.catalog[id].columns[column.position].type_name;
                    type_name == "tsvector" || self.is_array_of_rows(type_name)
                })
            }
            _ => false,
        };
        call.name.contains("_populate_record")
            || call.name == "unnest" && call.args.iter().any(holds_rows)
    }

    fn push_column(
        &self,
        columns: &mut Vec<RelationColumn>,
        name: &str,
        kind: TypeKind,
    ) -> Result<()> {
        let label = self.column_label(name, columns.iter().map(|column| &column.label))?;
        columns.push(RelationColumn { name: name.to_owned(), label, kind });
        Ok(())
    }

    /// MySQL's `JSON_TABLE`.
    pub(super) fn json_table(
        &mut self,
        document: &'a syntax::Expr,
        path: &ValueWithSpan,
        written: &[syntax::JsonTableColumn],
        alias: Option<&TableAlias>,
    ) -> Result<RelationId> {
        let args = vec![self.deeper(2, |binder| binder.expr(document))?, self.literal(path)?];
        let mut call = Call {
            name: "json_table".to_owned(),
            kind: FunctionKind::Table,
            args,
            ..Call::default()
        };
        let mut columns = Vec::new();
        call.clauses.push(CallClause::Columns(self.bind_json_columns(written, &mut columns)?));
        let call = Expr::new(ExprKind::Call(Box::new(call)), TypeKind::Other);
        let function = TableFunction { call, has_ordinality: false, column_types: Vec::new() };
        self.add_relation("json_table", Source::Function(Box::new(function)), columns, alias)
    }

    /// Appends each column that `written` defines, at any depth, to `columns`.
    fn bind_json_columns(
        &self,
        written: &[syntax::JsonTableColumn],
        columns: &mut Vec<RelationColumn>,
    ) -> Result<Vec<JsonTableColumn>> {
        deny(written.is_empty(), "JSON_TABLE with no columns", "list them after COLUMNS")?;
        written.iter().map(|column| self.bind_json_column(column, columns)).collect()
    }

    fn bind_json_column(
        &self,
        written: &syntax::JsonTableColumn,
        columns: &mut Vec<RelationColumn>,
    ) -> Result<JsonTableColumn> {
        let mut add_column = |name: &syntax::Ident, kind| -> Result<String> {
            self.push_column(columns, &name.value, kind)?;
            Ok(columns[columns.len() - 1].label.clone())
        };
        Ok(match written {
            syntax::JsonTableColumn::Nested(syntax::JsonTableNestedColumn {
                path,
                columns: nested,
            }) => {
                let path = self.bind_string(path)?;
                JsonTableColumn::Nested { path, columns: self.bind_json_columns(nested, columns)? }
            }
            syntax::JsonTableColumn::ForOrdinality(name) => {
                JsonTableColumn::Ordinality { label: add_column(name, TypeKind::Integer)? }
            }
            syntax::JsonTableColumn::Named(named) => {
                let JsonTableNamedColumn { name, r#type, path, exists, on_empty, on_error } = named;
                let (type_name, kind) = self.type_name(r#type)?;
                JsonTableColumn::Value {
                    type_name: Box::new(type_name),
                    path: self.bind_string(path)?,
                    tests_existence: *exists,
                    on_empty: on_empty
                        .as_ref()
                        .map(|it| self.bind_json_fallback(it))
                        .transpose()?,
                    on_error: on_error
                        .as_ref()
                        .map(|it| self.bind_json_fallback(it))
                        .transpose()?,
                    label: add_column(name, kind)?,
                }
            }
        })
    }

    fn bind_json_fallback(&self, written: &JsonTableColumnErrorHandling) -> Result<JsonFallback> {
        Ok(match written {
            JsonTableColumnErrorHandling::Null => JsonFallback::Null,
            JsonTableColumnErrorHandling::Error => JsonFallback::Error,
            JsonTableColumnErrorHandling::Default(value) => {
                JsonFallback::Default(self.bind_string(value)?)
            }
        })
    }
}

/// The columns that the function has before any alias renames them.
fn known_columns<'n>(
    call: &Call,
    builtin: BuiltinFunction,
    alias: &'n str,
) -> Vec<(&'n str, TypeKind)> {
    match builtin.columns {
        Some(names) => names.split(',').map(|name| (name, builtin.result)).collect(),
        None if call.name == "unnest" && call.args.len() > 1 => {
            vec![("unnest", TypeKind::Other); call.args.len()]
        }
        None if call.name == "generate_series"
            && call.args.iter().all(|arg| arg.data_type == TypeKind::Integer) =>
        {
            vec![(alias, TypeKind::Integer)]
        }
        None => vec![(alias, builtin.result)],
    }
}
