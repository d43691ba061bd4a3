//! Expressions.

use super::Printer;
use crate::ast::{
    CastForm, ColumnRef, Expr, ExprKind, Literal, Operator, OutputRef, PostfixOperator, TypeName,
};
use crate::limits::with_stack;

impl Printer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) {
        with_stack(|| self.node(&expr.kind));
    }

    /// Prints `first` and then the expressions with commas, or nothing if there are none.
    pub(super) fn exprs<'e>(&mut self, first: &str, exprs: impl IntoIterator<Item = &'e Expr>) {
        self.each(first, ", ", exprs, Self::expr);
    }

    pub(super) fn enclosed<'e>(
        &mut self,
        open: &str,
        exprs: impl IntoIterator<Item = &'e Expr>,
        close: &str,
    ) {
        self.text(open);
        self.exprs("", exprs);
        self.text(close);
    }

    fn then(&mut self, words: &str, expr: &Expr) {
        self.text(words);
        self.expr(expr);
    }

    /// Prints `operand [NOT] keyword `.
    fn tested(&mut self, operand: &Expr, is_negated: bool, keyword: &str) {
        self.expr(operand);
        self.out.extend([if is_negated { " NOT " } else { " " }, keyword, " "]);
    }

    fn node(&mut self, node: &ExprKind) {
        match node {
            ExprKind::Column(column) => self.column(*column),
            ExprKind::Output(OutputRef { label: Some(label), .. })
            | ExprKind::LambdaParameter(label) => self.name(label),
            ExprKind::Output(OutputRef { label: None, position, is_outer: _ }) => {
                self.text(&(position + 1).to_string())
            }
            ExprKind::WholeRow(relation) => {
                // A bare name could mean a column, and a bare `t.*` could be expanded.
                self.text("COALESCE(");
                self.name(&self.statement[*relation].label);
                self.text(".*)");
            }
            ExprKind::RowId(relation) => self.qualified(
                &self.statement[*relation].label,
                self.statement.get_rowid_name(*relation),
            ),
            ExprKind::StoredColumn { relation, name } => {
                self.qualified(&self.statement[*relation].label, name)
            }
            ExprKind::Literal(literal) => self.literal(literal),
            // The rewrite leaves none of these, and NULL would match no row.
            ExprKind::Parameter(_) | ExprKind::ExactMatch { .. } => self.text("NULL"),
            ExprKind::Word(word) => self.text(word),
            ExprKind::Nested(inner) => self.enclosed("(", [&**inner], ")"),
            ExprKind::Not(operand) => self.then("NOT ", operand),
            ExprKind::And(terms) => self.each("", " AND ", terms, Self::expr),
            ExprKind::Or(terms) => self.each("", " OR ", terms, Self::expr),
            ExprKind::Binary { left, operator: Operator::Builtin(symbol), right } => {
                self.qualified_operation(None, symbol, [&**left, right].into_iter());
            }
            ExprKind::Binary { left, operator, right } => {
                self.tested(left, false, operator.text());
                self.expr(right);
            }
            ExprKind::QualifiedOperation { schema, symbol, operands } => {
                self.qualified_operation(schema.as_deref(), symbol, operands.iter());
            }
            ExprKind::Prefix { operator, operand } => {
                self.text(operator);
                self.then(" ", operand);
            }
            ExprKind::Postfix { operand, operator } => {
                self.expr(operand);
                self.postfix_operator(operator);
            }
            ExprKind::IsNull { operand, is_negated } => {
                self.expr(operand);
                self.text(if *is_negated { " IS NOT NULL" } else { " IS NULL" });
            }
            ExprKind::Between { operand, low, high, is_negated, is_symmetric } => {
                self.tested(operand, *is_negated, "BETWEEN");
                self.then(if *is_symmetric { "SYMMETRIC " } else { "" }, low);
                self.then(" AND ", high);
            }
            ExprKind::InList { operand, list, is_negated } => {
                self.tested(operand, *is_negated, "IN");
                self.enclosed("(", list, ")");
            }
            ExprKind::InQuery { operand, query, is_negated } => {
                self.tested(operand, *is_negated, "IN");
                self.subquery(query);
            }
            ExprKind::Like { operand, operator, pattern, escape, is_negated } => {
                self.tested(operand, *is_negated, operator);
                self.expr(pattern);
                self.exprs(" ESCAPE ", escape.as_deref());
            }
            ExprKind::Case { operand, branches, otherwise } => {
                self.case(operand.as_deref(), branches, otherwise.as_deref())
            }
            ExprKind::Cast { operand, target, form } => self.cast(operand, target, *form),
            ExprKind::Interval { value, unit } => {
                self.then("INTERVAL ", value);
                self.interval_unit(*unit);
            }
            ExprKind::Call(call) => self.call(call),
            ExprKind::Row(items) => self.enclosed("(", items, ")"),
            ExprKind::Array(items) => self.enclosed("ARRAY[", items, "]"),
            ExprKind::Subscript { operand, from, to, is_slice } => {
                self.expr(operand);
                self.enclosed("[", from.as_deref(), if *is_slice { " : " } else { "" });
                self.enclosed("", to.as_deref(), "]");
            }
            ExprKind::Field { operand, name } => {
                self.expr(operand);
                self.text(".");
                self.name(name);
            }
            ExprKind::Lambda { parameters, body } => {
                self.each("(", ", ", parameters, |printer, label| printer.name(label));
                self.then(") -> ", body);
            }
            ExprKind::Grouping { keyword, sets } => {
                self.text(keyword);
                self.each(" (", ", ", sets, |printer, set| match &set.kind {
                    ExprKind::Row(keys) if keys.len() == 1 && is_bare_set(keyword, &keys[0]) => {
                        printer.exprs("", keys)
                    }
                    _ => printer.expr(set),
                });
                self.text(")");
            }
            ExprKind::Subquery(query) => self.subquery(query),
            ExprKind::Exists(query) | ExprKind::ArrayQuery(query) => {
                self.text(if matches!(node, ExprKind::Exists(_)) { "EXISTS " } else { "ARRAY" });
                self.subquery(query);
            }
        }
    }

    fn column(&mut self, column: ColumnRef) {
        let relation = &self.statement[column.relation];
        let (_, label, _) = relation.column(&self.statement.catalog, column.position);
        self.qualified(&relation.label, label);
    }

    pub(super) fn prefixed_string(&mut self, prefix: &str, text: &str) {
        self.text(prefix);
        self.string(text);
    }

    fn literal(&mut self, literal: &Literal) {
        match literal {
            Literal::Null => self.text("NULL"),
            Literal::Boolean(truth) => self.text(if *truth { "TRUE" } else { "FALSE" }),
            Literal::Number(digits) => self.text(digits),
            Literal::String(text) => self.string(text),
            Literal::Marked(marker, text) => self.prefixed_string(marker, text),
        }
    }

    fn postfix_operator(&mut self, operator: &PostfixOperator) {
        match operator {
            PostfixOperator::TruthTest(words) => self.out.extend([" ", words]),
            PostfixOperator::IsJson { json_type, is_negated } => {
                self.text(if *is_negated { " IS NOT JSON" } else { " IS JSON" });
                self.each(" ", "", *json_type, Self::text);
            }
            PostfixOperator::Collate(parts) => {
                self.each(" COLLATE ", ".", parts, |printer, part| printer.name(part))
            }
            PostfixOperator::Against { search_text, modifier } => {
                self.prefixed_string(" AGAINST (", search_text);
                self.each(" ", "", *modifier, Self::text);
                self.text(")");
            }
        }
    }

    /// A qualified operator loses its precedence, so this alone adds parentheses.
    fn qualified_operation<'e>(
        &mut self,
        schema: Option<&str>,
        symbol: &str,
        mut operands: impl DoubleEndedIterator<Item = &'e Expr>,
    ) {
        let last_operand = operands.next_back();
        self.text("(");
        operands.for_each(|left| self.enclosed("(", [left], ") "));
        self.text("OPERATOR(");
        match schema {
            Some(schema) => {
                self.name(schema);
                self.text(".");
            }
            None => self.builtin_qualifier(),
        }
        self.out.extend([symbol, ") "]);
        match last_operand {
            Some(
                quantified @ Expr { kind: ExprKind::Prefix { operator: "ANY" | "ALL", .. }, .. },
            ) => self.expr(quantified),
            operand => self.enclosed("(", operand, ")"),
        }
        self.text(")");
    }

    fn case(
        &mut self,
        operand: Option<&Expr>,
        branches: &[(Expr, Expr)],
        otherwise: Option<&Expr>,
    ) {
        self.text("CASE");
        self.exprs(" ", operand);
        for (condition, result) in branches {
            self.then(" WHEN ", condition);
            self.then(" THEN ", result);
        }
        self.exprs(" ELSE ", otherwise);
        self.text(" END");
    }

    fn cast(&mut self, operand: &Expr, target: &TypeName, form: CastForm) {
        match form {
            CastForm::Literal => {
                self.type_name(target);
                return self.then(" ", operand);
            }
            CastForm::Cast => self.then("CAST(", operand),
            CastForm::TryCast => self.then("TRY_CAST(", operand),
        }
        self.text(" AS ");
        self.type_name(target);
        self.text(")");
    }
}

/// Whether a set of one key goes without parentheses. Trino takes none in `ROLLUP` and `CUBE`.
fn is_bare_set(keyword: &str, key: &Expr) -> bool {
    keyword != "GROUPING SETS" || matches!(key.kind, ExprKind::Grouping { .. })
}
