//! The name that each engine gives a result column with no alias.

use askql_dialect::features::{ColumnNaming, ConstructNames};
use sqlparser::ast::{self as syntax, Ident};

use super::Binder;
use crate::ast::{
    ArgumentPrefix, Call, Expr, ExprKind, Literal, Operator, PostfixOperator, RelationId,
};
use crate::limits::with_stack;

impl Binder<'_> {
    /// `None` where the name is the expression's own text.
    pub(super) fn output_name(
        &self,
        written: &syntax::Expr,
        bound: &Expr,
        position: usize,
    ) -> Option<String> {
        let written_name = last_name(written).map(|ident| self.fold(ident).into_owned());
        match (self.features.binding.column_naming, &bound.without_parentheses().kind) {
            (ColumnNaming::Text, ExprKind::Column(column)) => {
                Some(self.column_name(*column).to_owned())
            }
            (ColumnNaming::Text, ExprKind::RowId(relation)) => {
                Some(self.rowid_name(*relation).to_owned())
            }
            _ if written_name.is_some() => written_name,
            (ColumnNaming::Text, _) => None,
            (ColumnNaming::TextOrValue, ExprKind::Literal(literal)) => match literal {
                Literal::Marked("X" | "B", _) | Literal::Number(_) => None,
                Literal::String(text) | Literal::Marked(_, text) => {
                    Some(self.name_from_text(&text.trim_start().replace('\0', "\\x00")))
                }
                Literal::Null => Some("NULL".to_owned()),
                Literal::Boolean(truth) => self
                    .features
                    .binding
                    .names_booleans_in_upper_case
                    .then(|| truth.to_string().to_uppercase()),
            },
            (ColumnNaming::TextOrValue, ExprKind::Prefix { operator: "+", operand }) => {
                operand.as_column().map(|column| self.column_name(column).to_owned())
            }
            (ColumnNaming::TextOrValue, _) => None,

            (ColumnNaming::Position, _) => Some(format!("_col{position}")),
            (ColumnNaming::Construct(names), _) => Some(
                self.name_by_construct(bound, names)
                    .map_or(names.fallback, |(name, _)| name)
                    .to_owned(),
            ),
        }
    }

    /// An `INTEGER PRIMARY KEY` is the rowid, and lends it its name.
    fn rowid_name(&self, relation: RelationId) -> &str {
        let table = self.relations[relation.0].table().map(|id| &self.catalog[id]);
        let key = table
            .filter(|table| table.primary_key.len() == 1)
            .map(|table| &table.columns[table.primary_key[0]]);
        key.filter(|key| key.type_name.eq_ignore_ascii_case("integer"))
            .map_or("rowid", |key| &key.name)
    }

    pub(super) fn name_from_text(&self, text: &str) -> String {
        let limit = self.features.binding.max_generated_name_bytes.unwrap_or(text.len());
        text[..text.floor_char_boundary(limit)].to_owned()
    }

    pub(super) fn values_column_name(&self, value: &Expr, position: usize) -> String {
        let binding = &self.features.binding;
        match value.as_literal().filter(|_| binding.names_values_columns_by_first_row) {
            Some(Literal::String(text) | Literal::Number(text)) => self.name_from_text(text),
            _ => {
                let number = binding.first_values_column_number + position;
                format!("{}{number}", binding.values_column_prefix)
            }
        }
    }

    /// The name, and whether it is kept when a cast or a `CASE` is put around `expr`.
    fn name_by_construct<'e>(
        &'e self,
        expr: &'e Expr,
        names: &'static ConstructNames,
    ) -> Option<(&'e str, bool)> {
        let strong = |inner: &'e Expr| {
            with_stack(|| self.name_by_construct(inner, names)).filter(|(_, is_strong)| *is_strong)
        };
        let name = match &expr.without_parentheses().kind {
            ExprKind::Column(column) => self.column_name(*column),
            ExprKind::WholeRow(relation) => &self.relations[relation.0].name,
            ExprKind::Call(call) => name_call(call, names),
            ExprKind::Field { operand: _, name } => name,
            ExprKind::Subquery(query) => &query.outputs().first()?.name,
            ExprKind::Exists(_) => names.exists,
            ExprKind::Array(_) | ExprKind::ArrayQuery(_) => names.array,
            ExprKind::Row(_) => names.row,
            ExprKind::Binary { operator: Operator::Other("AT TIME ZONE"), .. } => {
                names.at_time_zone
            }
            ExprKind::Binary { operator: Operator::Other("OVERLAPS"), .. } => names.overlaps,
            ExprKind::Subscript { operand, .. } => {
                return with_stack(|| self.name_by_construct(operand, names));
            }
            ExprKind::Postfix { operand, operator: PostfixOperator::Collate(_) } => {
                return with_stack(|| self.name_by_construct(operand, names));
            }
            ExprKind::Cast { operand, target, form: _ } => {
                return strong(operand).or(Some((target.get_canonical_name(self.dialect), false)));
            }
            ExprKind::Case { otherwise, .. } => {
                return otherwise.as_deref().and_then(strong).or(Some((names.case, false)));
            }
            ExprKind::Literal(Literal::Marked("N", _)) => {
                return Some((names.national_string, false));
            }
            ExprKind::Interval { .. } => return Some((names.interval, false)),
            _ => return None,
        };
        Some((name, true))
    }
}

fn last_name(mut expr: &syntax::Expr) -> Option<&Ident> {
    while let syntax::Expr::Nested(inner) = expr {
        expr = inner;
    }
    match expr {
        syntax::Expr::Identifier(ident) => Some(ident),
        syntax::Expr::CompoundIdentifier(parts) => parts.last(),
        _ => None,
    }
}

fn name_call<'c>(call: &'c Call, names: &ConstructNames) -> &'c str {
    match (call.name.as_str(), call.argument_prefixes.first()) {
        ("trim", Some(ArgumentPrefix::Keywords(words))) if words.contains(&"LEADING") => {
            names.trim_leading
        }
        ("trim", Some(ArgumentPrefix::Keywords(words))) if words.contains(&"TRAILING") => {
            names.trim_trailing
        }
        ("trim", _) => names.trim_both,
        (name, _) => name,
    }
}
