//! Constructors for the parts of a tree that the guard writes itself.
//!
//! The printer adds no parentheses, so an operand that could bind less tightly than its operator
//! needs [`Expr::parenthesize`].

use askql_catalog::TypeKind;

use super::{
    Call, CastForm, Expr, ExprKind, Joined, Literal, Operator, ProjectionItem, Query, Relation,
    RelationId, Select, SetExpr, Source, TypeName,
};

impl Expr {
    pub(crate) fn from_string(text: &str) -> Self {
        Self::new(ExprKind::Literal(Literal::String(text.to_owned())), TypeKind::Text)
    }

    pub(crate) fn from_integer(value: impl Into<i128>) -> Self {
        Self::new(ExprKind::Literal(Literal::Number(value.into().to_string())), TypeKind::Integer)
    }

    pub(crate) fn from_condition(kind: ExprKind) -> Self {
        Self::new(kind, TypeKind::Boolean)
    }

    /// A call of a function that the engine's grammar resolves, such as `coalesce`.
    pub(crate) fn from_keyword_call(name: &str, args: Vec<Self>, data_type: TypeKind) -> Self {
        let call = Call { name: name.to_owned(), args, ..Call::default() };
        Self::new(ExprKind::Call(Box::new(call)), data_type)
    }

    /// Moves the expression out, and leaves NULL.
    pub(crate) fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(ExprKind::Literal(Literal::Null), TypeKind::Other))
    }

    pub(crate) fn parenthesize(self) -> Self {
        Self { data_type: self.data_type, kind: ExprKind::Nested(Box::new(self)) }
    }

    pub(crate) fn cast(self, target: TypeName, data_type: TypeKind) -> Self {
        let (operand, target) = (Box::new(self), Box::new(target));
        Self::new(ExprKind::Cast { operand, target, form: CastForm::Cast }, data_type)
    }

    pub(crate) fn equal_to(self, other: Self) -> Self {
        let (left, right) = (Box::new(self), Box::new(other));
        Self::from_condition(ExprKind::Binary { left, operator: Operator::Eq, right })
    }
}

impl ProjectionItem {
    /// With an empty `label`, it is printed with no alias.
    pub(crate) fn new(expr: Expr, label: &str) -> Self {
        Self { expr, name: String::new(), label: label.to_owned(), is_aliased: false }
    }
}

impl Select {
    pub(crate) fn from_relation(relation: RelationId, outputs: Vec<ProjectionItem>) -> Self {
        Self { outputs, from: Some(Joined::Relation(relation)), ..Self::default() }
    }

    /// The relation, if `FROM` has exactly one.
    pub(crate) fn get_only_relation(&self) -> Option<RelationId> {
        match self.from {
            Some(Joined::Relation(id)) => Some(id),
            Some(Joined::Join(_)) | None => None,
        }
    }

    /// Requires `conditions` too, ahead of the present ones. None of them may be a bare `OR`.
    pub(crate) fn prepend_conditions(&mut self, mut conditions: Vec<Expr>) {
        conditions.extend(self.filter.take());
        self.filter =
            (!conditions.is_empty()).then(|| Expr::from_condition(ExprKind::And(conditions)));
    }
}

impl From<Select> for Query {
    fn from(select: Select) -> Self {
        Self { body: SetExpr::Select(Box::new(select)), ..Self::default() }
    }
}

impl Relation {
    /// Appends a relation that no caller named to `relations`.
    pub(crate) fn add_to(relations: &mut Vec<Self>, label: &str, source: Source) -> RelationId {
        let (name, columns, used) = Default::default();
        relations.push(Self {
            name,
            label: label.to_owned(),
            source,
            columns,
            lists_columns: false,
            used,
        });
        RelationId(relations.len() - 1)
    }
}
