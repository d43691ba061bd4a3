//! Function calls, with the clauses inside and after their parentheses.

use askql_catalog::TypeKind;
use askql_dialect::features::AliasVisibility;
use sqlparser::ast::{
    self as syntax, DuplicateTreatment, FunctionArgumentClause, FunctionArgumentList,
    FunctionArguments, ListAggOnOverflow, NullTreatment,
};

use super::{Binder, Result, deny, deny_foreign, foreign, split_name};
use crate::ast::{Call, CallClause, Callee, Expr, ExprKind, FunctionKind};

impl<'a> Binder<'a> {
    pub(super) fn call(&mut self, function: &'a syntax::Function) -> Result<Expr> {
        let syntax::Function {
            name,
            uses_odbc_syntax,
            parameters,
            args,
            within_group,
            filter,
            null_treatment,
            over,
        } = function;
        deny_foreign(*uses_odbc_syntax || !matches!(parameters, FunctionArguments::None), "call")?;
        let list = match args {
            FunctionArguments::None => None,
            FunctionArguments::List(list) => Some(list),
            // The grammar makes this only of `ARRAY(SELECT ...)`.
            FunctionArguments::Subquery(query) => {
                return Ok(Expr::new(
                    ExprKind::ArrayQuery(Box::new(self.query(query, None)?)),
                    TypeKind::Array,
                ));
            }
        };
        let mut call = Box::new(self.callee(name)?);
        let is_pairwise = matches!(call.name.as_str(), "min" | "max")
            && self.features.evaluation.has_variadic_min_max;
        if is_pairwise && list.is_some_and(|list| list.args.len() > 1) {
            call.kind = FunctionKind::Scalar;
        } else if !within_group.is_empty() {
            call.kind = FunctionKind::Aggregate;
        }
        let hint = "put the condition inside, as in count(CASE WHEN condition THEN 1 END)";
        deny(filter.is_some() && !self.features.syntax.has_filter_clause, "FILTER", hint)?;
        let aliases = self.scope().aliases;
        if call.kind == FunctionKind::Aggregate && aliases == AliasVisibility::BeforeColumns {
            self.scope().aliases = AliasVisibility::AfterColumns;
        }
        match list {
            Some(list) => self.argument_list(list, &mut call)?,
            None => (call.is_bare, call.callee) = (true, Callee::Unqualified),
        }
        self.bind_overload(&mut call, name)?;
        call.within_group = self.order_keys(within_group)?;
        call.filter = filter.as_deref().map(|filter| self.expr(filter)).transpose()?;
        self.scope().aliases = aliases;
        call.ignores_nulls |= *null_treatment == Some(NullTreatment::IgnoreNulls);
        let place = split_name(name)?.0.span.start;
        if aliases == AliasVisibility::Hidden {
            self.scope().aliases = self.scope().inner_aliases;
        }
        call.over = over.as_ref().map(|over| self.over(over, place)).transpose()?;
        self.scope().aliases = aliases;
        Ok(Expr { data_type: self.call_kind(&call), kind: ExprKind::Call(call) })
    }

    fn argument_list(&mut self, list: &'a FunctionArgumentList, call: &mut Call) -> Result<()> {
        let FunctionArgumentList { duplicate_treatment, args, clauses } = list;
        call.is_distinct = *duplicate_treatment == Some(DuplicateTreatment::Distinct);
        self.arguments(args, call)?;
        clauses.iter().try_for_each(|clause| self.argument_clause(clause, call))?;
        let has_keywords = call.has_prefixed_arguments()
            || !call.clauses.is_empty()
            || call.args.iter().any(|arg| matches!(arg.kind, ExprKind::Word(_)));
        if has_keywords && self.features.syntax.keyword_functions.contains(&call.name.as_str()) {
            // The grammar knows these forms only under the bare name, and binds them to built-ins.
            call.callee = Callee::Unqualified;
        }
        Ok(())
    }

    fn argument_clause(
        &mut self,
        clause: &'a FunctionArgumentClause,
        call: &mut Call,
    ) -> Result<()> {
        let bound_clause = match clause {
            FunctionArgumentClause::OrderBy(keys) => {
                call.order_by = self.order_keys(keys)?;
                return Ok(());
            }
            FunctionArgumentClause::IgnoreOrRespectNulls(treatment) => {
                call.ignores_nulls = *treatment == NullTreatment::IgnoreNulls;
                return Ok(());
            }
            FunctionArgumentClause::Separator(text) => {
                CallClause::Separator(self.bind_string(text)?)
            }
            FunctionArgumentClause::Limit(count) => {
                CallClause::Limit(self.expr(count)?.as_count().ok_or_else(|| foreign("LIMIT"))?)
            }
            FunctionArgumentClause::JsonNullClause(nulls) => {
                CallClause::OnNull { is_absent: *nulls == syntax::JsonNullClause::AbsentOnNull }
            }
            FunctionArgumentClause::JsonReturningClause(syntax::JsonReturningClause {
                data_type,
            }) => CallClause::Returning(self.type_name(data_type)?.0),
            FunctionArgumentClause::OnOverflow(ListAggOnOverflow::Error) => {
                CallClause::OnOverflowError
            }
            FunctionArgumentClause::OnOverflow(ListAggOnOverflow::Truncate {
                filler,
                with_count,
            }) => {
                let filler = match filler.as_deref() {
                    None => None,
                    Some(syntax::Expr::Value(text)) => Some(self.bind_string(text)?),
                    Some(_) => return Err(foreign("ON OVERFLOW")),
                };
                CallClause::OnOverflowTruncate { filler, with_count: *with_count }
            }
            FunctionArgumentClause::Where(_) | FunctionArgumentClause::Having(_) => {
                return Err(foreign("call"));
            }
        };
        call.clauses.push(bound_clause);
        Ok(())
    }
}
