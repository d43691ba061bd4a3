//! The exact type of an argument, as far as overload resolution needs it.

use std::cell::Cell;

use askql_catalog::{Dialect, TypeKind, VisibleCatalog};

use crate::ast::{
    BoundStatement, Callee, ColumnRef, Cte, Expr, ExprKind, Literal, PostfixOperator, Relation,
    SetExpr, Source, TypeName,
};
use crate::limits::with_stack;

/// The expressions visited for one argument. CTEs that read each other can double them each time.
const MAX_STEPS: usize = 256;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum ArgumentType {
    /// A string or NULL, which takes its parameter's type.
    Literal,
    /// By its name in `pg_type`.
    Named(String),
    /// One of the built-in types.
    Builtin,
    Unknown,
}

impl ArgumentType {
    pub(super) fn get_name(&self) -> Option<&String> {
        match self {
            Self::Named(name) => Some(name),
            Self::Literal | Self::Builtin | Self::Unknown => None,
        }
    }

    pub(super) fn is_builtin(&self, dialect: Dialect) -> bool {
        match self {
            Self::Named(name) => dialect.classify_type(name.trim_start_matches('_')).is_some(),
            Self::Literal | Self::Builtin => true,
            Self::Unknown => false,
        }
    }

    /// The type beneath any domains, which is what the engine resolves a call by.
    pub(super) fn to_base_type(&self, catalog: &VisibleCatalog) -> Self {
        let domains = &catalog.whole().extensions.domains;
        let find_base = |name: &&String| domains.iter().find(|it| it.0 == **name).map(|it| &it.1);
        let chain = std::iter::successors(self.get_name(), find_base).take(domains.len() + 1);
        chain.last().map_or_else(|| self.clone(), |name| Self::Named(name.clone()))
    }

    /// `declared` is a column's type as the catalog spells it.
    fn parse(declared: &str, dialect: Dialect) -> Self {
        let unqualified = declared.rsplit('.').next().unwrap_or_default();
        let words = unqualified.split(['(', '[']).next().unwrap_or_default();
        let name =
            unqualified.rsplit('"').nth(1).unwrap_or(dialect.get_canonical_type_name(words, false));
        Self::from_name(name, declared.ends_with("[]"))
    }

    fn from_type_name(target: &TypeName, dialect: Dialect) -> Self {
        Self::from_name(target.get_canonical_name(dialect), target.modifiers.is_array)
    }

    fn from_name(name: &str, is_array: bool) -> Self {
        Self::Named(if is_array { format!("_{name}") } else { name.to_owned() })
    }
}

/// The parts of a tree, which the binder may not have finished.
pub(crate) struct TypeInference<'a> {
    pub catalog: &'a VisibleCatalog,
    dialect: Dialect,
    relations: &'a [Relation],
    ctes: &'a [Cte],
    step_count: Cell<usize>,
}

impl<'a> TypeInference<'a> {
    pub fn new(catalog: &'a VisibleCatalog, relations: &'a [Relation], ctes: &'a [Cte]) -> Self {
        Self { catalog, dialect: catalog.dialect(), relations, ctes, step_count: Cell::new(0) }
    }

    pub fn for_tree(tree: &'a BoundStatement) -> Self {
        Self::new(&tree.catalog, &tree.relations, &tree.ctes)
    }

    pub(super) fn infer_type(&self, expr: &Expr) -> ArgumentType {
        self.step_count.set(0);
        self.infer_expr(expr)
    }

    fn infer_expr(&self, expr: &Expr) -> ArgumentType {
        self.step_count.update(|count| count + 1);
        let inferred = match self.step_count.get() > MAX_STEPS {
            true => ArgumentType::Unknown,
            false => with_stack(|| self.infer_node(expr)),
        };
        // `citext` is of the text family. No other family holds a type of an extension.
        let may_be_any =
            matches!(expr.data_type, TypeKind::Text | TypeKind::Array | TypeKind::Other);
        if inferred == ArgumentType::Unknown && !may_be_any {
            ArgumentType::Builtin
        } else {
            inferred
        }
    }

    fn infer_node(&self, expr: &Expr) -> ArgumentType {
        match &expr.kind {
            ExprKind::Literal(Literal::String(_) | Literal::Null) => ArgumentType::Literal,
            ExprKind::Literal(Literal::Number(digits)) if digits.parse::<i32>().is_ok() => {
                ArgumentType::Named("int4".to_owned())
            }
            ExprKind::Nested(operand) => self.infer_expr(operand),
            ExprKind::Postfix { operand, operator: PostfixOperator::Collate(_) } => {
                self.infer_expr(operand)
            }
            ExprKind::Cast { target, .. } => ArgumentType::from_type_name(target, self.dialect),
            ExprKind::Column(column) => self.infer_column(*column),
            ExprKind::Subquery(query) => self.infer_output(&query.body, 0),
            ExprKind::Prefix { operator: "ANY" | "ALL", operand } => match self.infer_expr(operand)
            {
                own if own.is_builtin(self.dialect) && own != ArgumentType::Literal => {
                    ArgumentType::Builtin
                }
                own if matches!(operand.kind, ExprKind::Subquery(_))
                    && own == own.to_base_type(self.catalog) =>
                {
                    own
                }
                _ => ArgumentType::Unknown,
            },
            ExprKind::Case { branches, otherwise, operand: _ } => {
                let results = branches.iter().map(|it| &it.1).chain(otherwise.as_deref());
                unify_types(self.dialect, results.map(|it| self.infer_expr(it)))
            }
            ExprKind::Call(call) => match (call.name.as_str(), &call.callee) {
                ("coalesce" | "greatest" | "least", Callee::Unqualified) => {
                    unify_types(self.dialect, call.args.iter().map(|it| self.infer_expr(it)))
                }
                // An extension's overload of these returns the type that it takes.
                ("min" | "max", Callee::UserDefined { .. }) if call.args.len() == 1 => {
                    self.infer_expr(&call.args[0])
                }
                ("lag" | "lead" | "first_value" | "last_value" | "nth_value", _) => {
                    unify_types(self.dialect, call.args.first().map(|it| self.infer_expr(it)))
                }
                (name, Callee::Builtin) => {
                    match self.dialect.functions().find(name).map(|it| it.result) {
                        Some(TypeKind::Other | TypeKind::Array) | None => {
                            self.infer_from_children(expr)
                        }
                        Some(_) => ArgumentType::Builtin,
                    }
                }
                (_, Callee::UserDefined { .. }) => ArgumentType::Unknown,
                (_, Callee::Unqualified) => self.infer_from_children(expr),
            },
            ExprKind::Output(_)
            | ExprKind::WholeRow(_)
            | ExprKind::ArrayQuery(_)
            | ExprKind::Field { .. } => ArgumentType::Unknown,
            _ => self.infer_from_children(expr),
        }
    }

    /// What is computed from built-in types has a built-in type.
    fn infer_from_children(&self, expr: &Expr) -> ArgumentType {
        let mut is_builtin = true;
        expr.for_each_child(&mut |child| {
            is_builtin = is_builtin
                && self.infer_expr(child).to_base_type(self.catalog).is_builtin(self.dialect);
        });
        if is_builtin { ArgumentType::Builtin } else { ArgumentType::Unknown }
    }

    fn infer_column(&self, column: ColumnRef) -> ArgumentType {
        match &self.relations[column.relation.0].source {
            Source::Stored(..) => ArgumentType::Unknown,
            Source::Table(id, _) | Source::TableSubquery { table: id, .. } => ArgumentType::parse(
                &self.catalog[*id].columns[column.position].type_name,
                self.dialect,
            ),
            Source::Subquery { query, .. } => self.infer_output(&query.body, column.position),
            Source::Cte(id) => match &self.ctes[id.0].query.body {
                // A recursive CTE has the types of its first arm.
                SetExpr::Compound { arms, .. } if self.ctes[id.0].is_recursive => {
                    self.infer_output(&arms[0], column.position)
                }
                body => self.infer_output(body, column.position),
            },
            Source::Function(function) if function.column_types.is_empty() => {
                self.infer_from_children(&function.call)
            }
            Source::Function(function) => (function.column_types.get(column.position))
                .map_or(ArgumentType::Builtin, |it| ArgumentType::from_type_name(it, self.dialect)),
        }
    }

    fn infer_output(&self, body: &SetExpr, position: usize) -> ArgumentType {
        let mut types = Vec::new();
        let mut pending = vec![body];
        while let Some(body) = pending.pop() {
            match body {
                _ if self.step_count.get() > MAX_STEPS => return ArgumentType::Unknown,
                SetExpr::Nested(query) => pending.push(&query.body),
                SetExpr::Compound { arms, .. } => pending.extend(arms),
                SetExpr::Select(_) | SetExpr::Values { .. } => {
                    let first = body.outputs().get(position);
                    types.push(first.map_or(ArgumentType::Unknown, |it| self.infer_expr(&it.expr)));
                }
            }
            if let SetExpr::Values { more_rows, .. } = body {
                let values = more_rows.iter().filter_map(|row| row.get(position));
                types.extend(values.take(MAX_STEPS).map(|it| self.infer_expr(it)));
            }
        }
        unify_types(self.dialect, types)
    }
}

/// The type of a value that may have any of `types`. Literals alone make it `text`.
fn unify_types(dialect: Dialect, types: impl IntoIterator<Item = ArgumentType>) -> ArgumentType {
    let typed = types.into_iter().filter(|it| *it != ArgumentType::Literal);
    let unify = |left: ArgumentType, right: ArgumentType| match () {
        () if left == right => left,
        () if left.is_builtin(dialect) && right.is_builtin(dialect) => ArgumentType::Builtin,
        () => ArgumentType::Unknown,
    };
    typed.reduce(unify).unwrap_or(ArgumentType::Builtin)
}
