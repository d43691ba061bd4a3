//! Queries and their clauses.

use super::{CteId, Expr, ExprKind, RelationId, Window};
use crate::limits::with_stack;

/// A body with its `WITH`, `ORDER BY` and `LIMIT`.
#[derive(Debug, Default, PartialEq)]
pub struct Query {
    pub with: Vec<CteId>,
    pub is_with_recursive: bool,
    pub body: SetExpr,
    /// A key that names or numbers a result column is a [`ExprKind::Output`].
    pub order_by: Vec<OrderKey>,
    pub limit: Limit,
}

/// `LIMIT`, `OFFSET` and `FETCH`, however they were spelt.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Limit {
    pub count: Option<Expr>,
    pub offset: Option<Expr>,
    pub with_ties: bool,
}

/// What yields a query's rows.
#[derive(Debug, Clone, PartialEq)]
pub enum SetExpr {
    Select(Box<Select>),
    /// The outputs name the columns. Their expressions are those of the first row.
    Values {
        outputs: Vec<ProjectionItem>,
        more_rows: Vec<Vec<Expr>>,
    },
    /// Arms in the order written, with an operator between each two. Precedence is the engine's.
    Compound {
        arms: Vec<SetExpr>,
        operators: Vec<SetOperator>,
    },
    /// A query in parentheses.
    Nested(Box<Query>),
}

impl Default for SetExpr {
    fn default() -> Self {
        Self::Values { outputs: Vec::new(), more_rows: Vec::new() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SetOperator {
    Union,
    UnionAll,
    Intersect,
    IntersectAll,
    Except,
    ExceptAll,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Select {
    pub distinct: Distinct,
    pub outputs: Vec<ProjectionItem>,
    pub from: Option<Joined>,
    /// `WHERE`.
    pub filter: Option<Expr>,
    /// A key that names or numbers a result column is a [`ExprKind::Output`].
    pub group_by: Vec<Expr>,
    /// MySQL's `WITH ROLLUP`.
    pub with_rollup: bool,
    pub having: Option<Expr>,
    pub windows: Vec<(String, Window)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Distinct {
    #[default]
    No,
    Rows,
    On(Vec<Expr>),
}

/// A result column.
#[derive(Debug, Clone, PartialEq)]
pub struct ProjectionItem {
    pub expr: Expr,
    /// The name that the engine would give it.
    pub name: String,
    pub label: String,
    /// The caller named it with `AS`.
    pub is_aliased: bool,
}

/// A `FROM` clause, or a part of one.
#[derive(Debug, Clone, PartialEq)]
pub enum Joined {
    Relation(RelationId),
    Join(Box<Join>),
}

#[derive(Debug, PartialEq)]
pub struct Join {
    pub kind: JoinKind,
    pub left: Joined,
    pub right: Joined,
    pub on: Option<Expr>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum JoinKind {
    Comma,
    Cross,
    Inner,
    Left,
    Right,
    Full,
}

#[derive(Debug, Clone, PartialEq)]
pub struct OrderKey {
    pub expr: Expr,
    pub is_descending: bool,
    pub nulls_first: Option<bool>,
}

/// A derived implementation would overflow a small stack on a deep tree.
impl Clone for Query {
    fn clone(&self) -> Self {
        with_stack(|| Self {
            with: self.with.clone(),
            is_with_recursive: self.is_with_recursive,
            body: self.body.clone(),
            order_by: self.order_by.clone(),
            limit: self.limit.clone(),
        })
    }
}

impl Clone for Join {
    fn clone(&self) -> Self {
        let Self { kind, left, right, on } = self;
        with_stack(|| Self {
            kind: *kind,
            left: left.clone(),
            right: right.clone(),
            on: on.clone(),
        })
    }
}

impl JoinKind {
    /// Whether rows of the left and of the right side are kept when nothing matches them.
    pub fn preserves(self) -> (bool, bool) {
        match self {
            Self::Comma | Self::Cross | Self::Inner => (false, false),
            Self::Left => (true, false),
            Self::Right => (false, true),
            Self::Full => (true, true),
        }
    }
}

impl Query {
    /// The `SELECT`, unless this is a set operation or `VALUES`.
    pub fn as_select(&self) -> Option<&Select> {
        match &self.body {
            SetExpr::Select(select) => Some(select),
            SetExpr::Nested(query) => query.as_select(),
            SetExpr::Values { .. } | SetExpr::Compound { .. } => None,
        }
    }

    /// The result columns. For a set operation they are those of its first arm.
    pub fn outputs(&self) -> &[ProjectionItem] {
        self.body.outputs()
    }
}

impl SetExpr {
    /// The result columns. For a set operation they are those of its first arm.
    pub fn outputs(&self) -> &[ProjectionItem] {
        match self {
            Self::Select(select) => &select.outputs,
            Self::Values { outputs, .. } => outputs,
            Self::Compound { arms, .. } => arms.first().map_or(&[], Self::outputs),
            Self::Nested(query) => query.outputs(),
        }
    }

    pub(crate) fn begins_with_values(&self) -> bool {
        match self {
            Self::Select(_) => false,
            Self::Values { .. } => true,
            Self::Compound { arms, .. } => arms.first().is_some_and(Self::begins_with_values),
            Self::Nested(query) => query.body.begins_with_values(),
        }
    }

    pub(crate) fn outputs_mut(&mut self) -> &mut Vec<ProjectionItem> {
        match self {
            Self::Select(select) => &mut select.outputs,
            Self::Values { outputs, .. } => outputs,
            Self::Compound { arms, .. } => arms[0].outputs_mut(),
            Self::Nested(query) => query.body.outputs_mut(),
        }
    }
}

impl Select {
    /// Whether it groups or aggregates its rows.
    pub fn is_aggregated(&self) -> bool {
        !self.group_by.is_empty() || self.outputs.iter().any(|output| output.expr.has_aggregate())
    }

    /// The expression behind `expr` if it refers to one of these outputs, else `expr` itself.
    pub fn resolve<'a>(&'a self, expr: &'a Expr) -> &'a Expr {
        match &expr.without_parentheses().kind {
            ExprKind::Output(output) if !output.is_outer => {
                self.outputs.get(output.position).map_or(expr, |output| &output.expr)
            }
            _ => expr,
        }
    }

    /// The relations of `FROM`, from left to right.
    pub fn relations(&self) -> Vec<RelationId> {
        self.from.as_ref().map(Joined::relations).unwrap_or_default()
    }

    /// The joins of `FROM`, each after those inside it.
    pub fn joins(&self) -> Vec<&Join> {
        let (mut joins, mut pending) = (Vec::new(), Vec::from_iter(&self.from));
        while let Some(joined) = pending.pop() {
            if let Joined::Join(join) = joined {
                joins.push(&**join);
                pending.extend([&join.left, &join.right]);
            }
        }
        joins.reverse();
        joins
    }
}

impl Joined {
    /// The relations, from left to right.
    pub fn relations(&self) -> Vec<RelationId> {
        let (mut relations, mut pending) = (Vec::new(), vec![self]);
        while let Some(joined) = pending.pop() {
            match joined {
                Self::Relation(id) => relations.push(*id),
                Self::Join(join) => pending.extend([&join.right, &join.left]),
            }
        }
        relations
    }
}
