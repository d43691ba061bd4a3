//! The keys of `ORDER BY` and `GROUP BY`, which may name or number a result column.

use askql_catalog::TypeKind;
use askql_dialect::features::{AliasVisibility, ColumnNaming, DialectFeatures};
use sqlparser::ast::{self as syntax, Ident, OrderByKind, OrderByOptions, OrderBySort};

use super::scope::Scope;
use super::{Binder, Result, at, deny, deny_empty, deny_foreign};
use crate::ast::{Expr, ExprKind, OrderKey, OutputRef, ProjectionItem, SetExpr};
use crate::parse::{excerpt, unsupported};
use crate::{Code, Rejection};

impl<'a> Binder<'a> {
    /// `scopes` has that of each arm of `body`.
    pub(super) fn query_order(
        &mut self,
        order_by: &'a syntax::OrderBy,
        body: &mut SetExpr,
        scopes: &mut [Scope],
    ) -> Result<Vec<OrderKey>> {
        let syntax::OrderBy { kind, interpolate } = order_by;
        deny_foreign(interpolate.is_some(), "ORDER BY")?;
        let OrderByKind::Expressions(keys) = kind else {
            return Err(unsupported("ORDER BY ALL", "list the columns"));
        };
        // A name inside a key is printed as an alias, and VALUES has no place for one.
        let labels = |body: &SetExpr| {
            let outputs = if body.begins_with_values() { body.outputs() } else { &[] };
            outputs.iter().map(|output| output.label.clone()).collect::<Vec<_>>()
        };
        let fixed_labels = labels(body);
        let bind = |key: &'a syntax::OrderByExpr| {
            let expr = match &mut *body {
                SetExpr::Compound { arms, operators: _ } => {
                    self.compound_key(&key.expr, arms, scopes)?
                }
                arm => self.arm_key(
                    &key.expr,
                    arm,
                    &mut scopes[0],
                    self.features.binding.aliases_in_order_by,
                )?,
            };
            order_key(expr, key, self.features)
        };
        let keys = keys.iter().map(bind).collect::<Result<_>>()?;
        let hint = "write SELECT * FROM (VALUES ...) AS v ORDER BY ...";
        deny(labels(body) != fixed_labels, "sorting VALUES by an expression", hint)?;
        Ok(keys)
    }

    fn arm_key(
        &mut self,
        key: &'a syntax::Expr,
        arm: &mut SetExpr,
        scope: &mut Scope,
        aliases: AliasVisibility,
    ) -> Result<Expr> {
        scope.aliases =
            if matches!(arm, SetExpr::Select(_)) { aliases } else { AliasVisibility::AfterColumns };
        std::mem::swap(&mut scope.outputs, arm.outputs_mut());
        let bound = self.inside(scope, |binder| binder.sort_key(key));
        std::mem::swap(&mut scope.outputs, arm.outputs_mut());
        bound
    }

    /// A set operation is sorted by its result columns. SQLite also finds them by the name or the
    /// expression that any arm gives them.
    fn compound_key(
        &mut self,
        key: &'a syntax::Expr,
        arms: &mut [SetExpr],
        scopes: &mut [Scope],
    ) -> Result<Expr> {
        if let syntax::Expr::Collate { expr, collation } = key {
            let operand = self.deeper(1, |binder| binder.compound_key(expr, arms, scopes))?;
            return self.collate(operand, collation);
        }
        let by_result =
            self.arm_key(key, &mut arms[0], &mut Scope::default(), AliasVisibility::AfterColumns);
        let is_missing =
            |refusal: &Rejection| matches!(refusal.code, Code::UnknownColumn | Code::UnknownTable);
        let is_settled = match &by_result {
            Ok(expr) => matches!(expr.kind, ExprKind::Output(_)),
            Err(refusal) => !is_missing(refusal),
        };
        // Binding a subquery again for each arm would multiply the work.
        if self.features.binding.column_naming != ColumnNaming::Text
            || !is_simple(key)
            || is_settled && self.source_columns(key, arms[0].outputs(), &scopes[0])? == 0
        {
            return by_result;
        }
        for (arm, scope) in arms.iter_mut().zip(scopes) {
            self.count_steps(ARM_STEPS)?;
            // SQLite passes over an arm in which the name is ambiguous.
            if self.source_columns(key, arm.outputs(), scope)? > 1 {
                continue;
            }
            let Ok(expr) = self.arm_key(key, arm, scope, AliasVisibility::Hidden) else { continue };
            let position = match &expr.kind {
                ExprKind::Output(output) => Some(output.position),
                _ => arm.outputs().iter().position(|output| {
                    output.expr.without_parentheses() == expr.without_parentheses()
                }),
            };
            if let Some(position) = position {
                return Ok(numbered(position, expr.data_type));
            }
        }
        by_result
    }

    /// A key of `ORDER BY` or `DISTINCT ON`, where a bare name means a result column first.
    pub(super) fn sort_key(&mut self, key: &'a syntax::Expr) -> Result<Expr> {
        if let syntax::Expr::Collate { expr, collation } = key
            && self.features.binding.column_naming == ColumnNaming::Text
        {
            let operand = self.deeper(1, |binder| binder.sort_key(expr))?;
            return self.collate(operand, collation);
        }
        match self.output_by_name(key)? {
            Some(output) if !self.means_source_column(key)? => Ok(output),
            _ => self.expr_or_ordinal(key),
        }
    }

    /// SQLite looks only at aliases before it looks at the tables. After `FULL JOIN ... USING (x)`,
    /// `x` is then the merged column, even if `a.x` is selected.
    fn means_source_column(&self, key: &syntax::Expr) -> Result<bool> {
        let scope = &self.scopes[self.scopes.len() - 1];
        Ok(self.features.binding.column_naming == ColumnNaming::Text
            && self.source_columns(key, &scope.outputs, scope)? == 1)
    }

    /// How many columns of the scope's tables `key` could mean, if it is a bare name and no alias.
    fn source_columns(
        &self,
        key: &syntax::Expr,
        outputs: &[ProjectionItem],
        scope: &Scope,
    ) -> Result<usize> {
        let Some(name) = bare_name(key).map(|ident| self.fold(ident)) else { return Ok(0) };
        if outputs.iter().any(|it| it.is_aliased && self.same_name(&it.name, &name)) {
            return Ok(0);
        }
        Ok(self.fields_named(scope.seen_fields(), &name)?.count())
    }

    /// A key of `GROUP BY`, where a bare name means a result column last.
    pub(super) fn group_key(&mut self, key: &'a syntax::Expr) -> Result<Expr> {
        let (keyword, sets) = match key {
            syntax::Expr::Rollup(sets) => ("ROLLUP", sets),
            syntax::Expr::Cube(sets) => ("CUBE", sets),
            syntax::Expr::GroupingSets(sets) => ("GROUPING SETS", sets),
            syntax::Expr::Tuple(keys) => return self.grouping_set(keys),
            _ => {
                let Some((keyword, keys)) = nested_grouping(key) else {
                    return self.plain_group_key(key);
                };
                deny_empty(&keys, keyword)?;
                let sets = self.deeper(1, |binder| {
                    keys.into_iter().map(|key| binder.group_key(key)).collect()
                })?;
                return Ok(Expr::new(ExprKind::Grouping { keyword, sets }, TypeKind::Other));
            }
        };
        deny_empty(sets, keyword)?;
        let sets = sets.iter().map(|keys| self.grouping_set(keys)).collect::<Result<_>>()?;
        Ok(Expr::new(ExprKind::Grouping { keyword, sets }, TypeKind::Other))
    }

    fn grouping_set(&mut self, keys: &'a [syntax::Expr]) -> Result<Expr> {
        let keys =
            self.deeper(2, |binder| keys.iter().map(|key| binder.group_key(key)).collect())?;
        Ok(Expr::new(ExprKind::Row(keys), TypeKind::Other))
    }

    fn plain_group_key(&mut self, key: &'a syntax::Expr) -> Result<Expr> {
        if let Some(ident) = bare_name(key) {
            let innermost = &self.scopes[self.scopes.len() - 1];
            let columns = self.fields_named(innermost.seen_fields(), &self.fold(ident))?.count();
            let breaks_ties = self.features.binding.resolves_ambiguous_group_keys_by_select_list;
            if (columns == 0 || columns > 1 && breaks_ties)
                && let Some(output) = self.output_by_name(key)?
            {
                return Ok(output);
            }
        }
        self.expr_or_ordinal(key)
    }

    fn expr_or_ordinal(&mut self, key: &'a syntax::Expr) -> Result<Expr> {
        let expr = self.expr(key)?;
        let Some(number) = expr.as_count() else { return Ok(expr) };
        let outputs = &self.scope().outputs;
        let position = usize::try_from(number).ok().and_then(|number| number.checked_sub(1));
        match position.and_then(|position| Some((position, outputs.get(position)?))) {
            Some((position, output)) => Ok(numbered(position, output.expr.data_type)),
            None => Err(Rejection::new(
                Code::UnknownColumn,
                format!("the select list has no column {number}"),
            )
            .with_hint(format!("its columns are numbered from 1 to {}", outputs.len()))),
        }
    }

    fn output_by_name(&self, key: &syntax::Expr) -> Result<Option<Expr>> {
        let Some(ident) = bare_name(key) else { return Ok(None) };
        let outputs = &self.scopes[self.scopes.len() - 1].outputs;
        let position = self.find_output(outputs, ident)?;
        Ok(position.map(|position| numbered(position, outputs[position].expr.data_type)))
    }

    /// The position of the result column that `ident` names.
    pub(super) fn find_output(
        &self,
        outputs: &[ProjectionItem],
        ident: &Ident,
    ) -> Result<Option<usize>> {
        self.count_steps(outputs.len())?;
        let name = self.fold(ident);
        let named =
            outputs.iter().enumerate().filter(|(_, output)| self.same_name(&output.name, &name));
        let Some((position, first)) = named.clone().next() else { return Ok(None) };
        if self.features.binding.column_naming == ColumnNaming::Text {
            let aliased = named.clone().find(|(_, output)| output.is_aliased);
            return Ok(Some(aliased.map_or(position, |(position, _)| position)));
        }
        if named.clone().skip(1).all(|(_, output)| {
            output.expr.without_parentheses() == first.expr.without_parentheses()
        }) {
            return Ok(Some(position));
        }
        let reason = format!("several result columns are called \"{}\"", excerpt(&name));
        let hint = "qualify it with its table, or give the columns different aliases";
        Err(at(Rejection::new(Code::AmbiguousColumn, reason).with_hint(hint), ident))
    }

    /// The keys of a window or an aggregate, which are plain expressions.
    pub(super) fn order_keys(&mut self, keys: &'a [syntax::OrderByExpr]) -> Result<Vec<OrderKey>> {
        keys.iter().map(|key| order_key(self.expr(&key.expr)?, key, self.features)).collect()
    }
}

/// What trying a key on one arm is charged, since a miss builds a refusal with its hint.
const ARM_STEPS: usize = 20_000;

/// Whether it is made only of columns, literals, operators and plain calls.
fn is_simple(key: &syntax::Expr) -> bool {
    crate::limits::with_stack(|| match key {
        syntax::Expr::Identifier(_)
        | syntax::Expr::CompoundIdentifier(_)
        | syntax::Expr::Value(_) => true,
        syntax::Expr::BinaryOp { left, op: _, right } => is_simple(right) && is_simple(left),
        syntax::Expr::Function(function) => {
            plain_arguments(function).is_some_and(|args| args.flatten().all(is_simple))
        }
        _ => false,
    })
}

/// The parser takes a `ROLLUP` or `CUBE` inside `GROUPING SETS` for a call.
fn nested_grouping(key: &syntax::Expr) -> Option<(&'static str, Vec<&syntax::Expr>)> {
    let syntax::Expr::Function(function) = key else { return None };
    let [syntax::ObjectNamePart::Identifier(name)] = function.name.0.as_slice() else {
        return None;
    };
    let keyword =
        ["ROLLUP", "CUBE"].into_iter().find(|word| word.eq_ignore_ascii_case(&name.value))?;
    Some((keyword, plain_arguments(function)?.collect::<Option<_>>()?))
}

/// The arguments of a call that has no clauses, with `None` for each that is not an expression.
fn plain_arguments(
    function: &syntax::Function,
) -> Option<impl Iterator<Item = Option<&syntax::Expr>>> {
    let syntax::FunctionArguments::List(list) = &function.args else { return None };
    let has_clauses = function.filter.is_some()
        || function.over.is_some()
        || list.clauses.len() + function.within_group.len() > 0;
    (!has_clauses).then(|| {
        list.args.iter().map(|arg| match arg {
            syntax::FunctionArg::Unnamed(syntax::FunctionArgExpr::Expr(expr)) => Some(expr),
            _ => None,
        })
    })
}

fn bare_name(mut expr: &syntax::Expr) -> Option<&Ident> {
    while let syntax::Expr::Nested(inner) = expr {
        expr = inner;
    }
    match expr {
        syntax::Expr::Identifier(ident) => Some(ident),
        _ => None,
    }
}

fn numbered(position: usize, kind: TypeKind) -> Expr {
    Expr::new(ExprKind::Output(OutputRef { position, is_outer: false, label: None }), kind)
}

fn order_key(
    expr: Expr,
    written: &syntax::OrderByExpr,
    features: &DialectFeatures,
) -> Result<OrderKey> {
    let syntax::OrderByExpr { expr: _, options: OrderByOptions { sort, nulls_first }, with_fill } =
        written;
    deny_foreign(with_fill.is_some(), "ORDER BY")?;
    deny(
        nulls_first.is_some() && !features.syntax.has_null_ordering,
        "NULLS FIRST or NULLS LAST",
        "sort by x IS NULL, and then by x",
    )?;
    let is_descending = match sort {
        None | Some(OrderBySort::Asc) => false,
        Some(OrderBySort::Desc) => true,
        Some(OrderBySort::Using(_)) => {
            return Err(unsupported("ORDER BY with USING", "use ASC or DESC"));
        }
    };
    Ok(OrderKey { expr, is_descending, nulls_first: *nulls_first })
}
