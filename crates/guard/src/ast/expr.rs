//! Expressions.

use askql_catalog::TypeKind;

use super::{Call, IntervalUnit, Query, RelationId, TypeName};
use crate::limits::with_stack;

/// An expression and its type.
#[derive(Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    /// [`TypeKind::Other`] wherever the type is not known. A string literal is `Text`.
    pub data_type: TypeKind,
}

/// A `&'static str` is a keyword or a symbol from one of the guard's own lists. A `String` is a name
/// or a value, which the printer quotes, or the digits of a number.
#[derive(Debug, Clone, PartialEq)]
pub enum ExprKind {
    Column(ColumnRef),
    /// A stored column by its name, which may be a hidden one. Only the rewrite makes this.
    StoredColumn {
        relation: RelationId,
        name: String,
    },
    Output(OutputRef),
    /// PostgreSQL's use of a relation's name as a value.
    WholeRow(RelationId),
    /// SQLite's `rowid`.
    RowId(RelationId),
    Literal(Literal),
    /// Only while a row filter is bound. It then becomes a part of a [`ExprKind::ExactMatch`].
    Parameter(Parameter),
    /// The operand, or with `is_array` one of its elements, is exactly the caller's value.
    ExactMatch {
        operand: Box<Expr>,
        parameter: Parameter,
        is_array: bool,
    },
    /// A keyword among arguments: the `*` of `count(*)`, the `YEAR` of `EXTRACT`.
    Word(&'static str),
    /// The caller's parentheses.
    Nested(Box<Expr>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Binary {
        left: Box<Expr>,
        operator: Operator,
        right: Box<Expr>,
    },
    /// `-x`, `~x`, and the `ANY (...)` or `ALL (...)` to the right of an operator.
    Prefix {
        operator: &'static str,
        operand: Box<Expr>,
    },
    /// An operator that is qualified with its schema, so that no overload of the user's answers to
    /// it. It has one operand or two, and `None` is the engine's own schema.
    QualifiedOperation {
        schema: Option<String>,
        symbol: &'static str,
        operands: Vec<Expr>,
    },
    Postfix {
        operand: Box<Expr>,
        operator: PostfixOperator,
    },
    IsNull {
        operand: Box<Expr>,
        is_negated: bool,
    },
    Between {
        operand: Box<Expr>,
        low: Box<Expr>,
        high: Box<Expr>,
        is_negated: bool,
        is_symmetric: bool,
    },
    InList {
        operand: Box<Expr>,
        list: Vec<Expr>,
        is_negated: bool,
    },
    InQuery {
        operand: Box<Expr>,
        query: Box<Query>,
        is_negated: bool,
    },
    /// The operator is `LIKE`, `ILIKE`, `SIMILAR TO` or `REGEXP`.
    Like {
        operand: Box<Expr>,
        operator: &'static str,
        pattern: Box<Expr>,
        escape: Option<Box<Expr>>,
        is_negated: bool,
    },
    Case {
        operand: Option<Box<Expr>>,
        branches: Vec<(Expr, Expr)>,
        otherwise: Option<Box<Expr>>,
    },
    Cast {
        operand: Box<Expr>,
        target: Box<TypeName>,
        form: CastForm,
    },
    /// There is no unit in `INTERVAL '1 day'`.
    Interval {
        value: Box<Expr>,
        unit: Option<IntervalUnit>,
    },
    Call(Box<Call>),
    /// `(a, b)`.
    Row(Vec<Expr>),
    Array(Vec<Expr>),
    /// `a[from]`, or as a slice `a[from:to]`.
    Subscript {
        operand: Box<Expr>,
        from: Option<Box<Expr>>,
        to: Option<Box<Expr>>,
        is_slice: bool,
    },
    /// A field of a row value.
    Field {
        operand: Box<Expr>,
        name: String,
    },
    Lambda {
        parameters: Vec<String>,
        body: Box<Expr>,
    },
    LambdaParameter(String),
    /// `ROLLUP`, `CUBE` or `GROUPING SETS`. Each set is a [`ExprKind::Row`].
    Grouping {
        keyword: &'static str,
        sets: Vec<Expr>,
    },
    Subquery(Box<Query>),
    /// `NOT EXISTS` is a [`ExprKind::Not`] around this.
    Exists(Box<Query>),
    /// `ARRAY(SELECT ...)`.
    ArrayQuery(Box<Query>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ColumnRef {
    pub relation: RelationId,
    pub position: usize,
}

/// A mention of a result column, by alias or by number.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OutputRef {
    pub position: usize,
    /// It belongs to an enclosing query, not the one that mentions it.
    pub is_outer: bool,
    /// `None` where it is printed as a number.
    pub label: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Literal {
    Null,
    Boolean(bool),
    /// As written, with any minus sign.
    Number(String),
    String(String),
    /// A string after a marker such as `X`, `B`, `N` or `_utf8mb4`.
    Marked(&'static str, String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Parameter {
    Tenant,
    User,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operator {
    Eq,
    NotEq,
    Lt,
    LtEq,
    Gt,
    GtEq,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Concat,
    /// A symbol written as `OPERATOR(pg_catalog.+)`.
    Builtin(&'static str),
    /// `IS DISTINCT FROM`, `->>`, `DIV`, `AT TIME ZONE` and the rest.
    Other(&'static str),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PostfixOperator {
    /// `IS TRUE`, `IS NOT UNKNOWN` and the like.
    TruthTest(&'static str),
    IsJson {
        json_type: Option<&'static str>,
        is_negated: bool,
    },
    /// The parts of the collation's name.
    Collate(Vec<String>),
    /// What follows `MATCH (columns)`.
    Against {
        search_text: String,
        modifier: Option<&'static str>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CastForm {
    Cast,
    TryCast,
    /// `DATE '2024-01-31'`.
    Literal,
}

impl Parameter {
    pub const ALL: [Self; 2] = [Self::Tenant, Self::User];

    /// Its name in a row filter, without the colon.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tenant => "tenant",
            Self::User => "user",
        }
    }
}

impl Operator {
    pub fn text(self) -> &'static str {
        match self {
            Self::Eq => "=",
            Self::NotEq => "<>",
            Self::Lt => "<",
            Self::LtEq => "<=",
            Self::Gt => ">",
            Self::GtEq => ">=",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Modulo => "%",
            Self::Concat => "||",
            Self::Builtin(text) | Self::Other(text) => text,
        }
    }

    /// Whether it is `=`, `<>` or an ordering, all of which yield NULL for a NULL operand.
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::NotEq | Self::Lt | Self::LtEq | Self::Gt | Self::GtEq)
    }
}

/// A derived implementation would overflow a small stack on a deep tree.
impl Clone for Expr {
    fn clone(&self) -> Self {
        with_stack(|| Self { kind: self.kind.clone(), data_type: self.data_type })
    }
}

impl Expr {
    pub fn new(kind: ExprKind, data_type: TypeKind) -> Self {
        Self { kind, data_type }
    }

    /// The expression inside any parentheses.
    pub fn without_parentheses(&self) -> &Self {
        let mut expr = self;
        while let ExprKind::Nested(inner) = &expr.kind {
            expr = inner;
        }
        expr
    }

    pub fn as_column(&self) -> Option<ColumnRef> {
        match self.without_parentheses().kind {
            ExprKind::Column(column) => Some(column),
            _ => None,
        }
    }

    pub fn as_literal(&self) -> Option<&Literal> {
        match &self.without_parentheses().kind {
            ExprKind::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    /// The value of a literal that is a whole number, not below zero.
    pub fn as_count(&self) -> Option<u64> {
        match self.as_literal()? {
            Literal::Number(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    /// The conditions that must all hold for this one to hold, without their parentheses.
    pub fn conjuncts(&self) -> Vec<&Self> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(expr) = pending.pop().map(Self::without_parentheses) {
            match &expr.kind {
                ExprKind::And(terms) => pending.extend(terms.iter().rev()),
                _ => found.push(expr),
            }
        }
        found
    }

    /// Whether it calls a window function outside any subquery.
    pub(crate) fn has_window_function(&self) -> bool {
        self.any(&mut |expr| matches!(&expr.kind, ExprKind::Call(call) if call.over.is_some()))
    }

    /// Whether it calls an aggregate outside any subquery.
    pub fn has_aggregate(&self) -> bool {
        self.any(&mut |expr| matches!(&expr.kind, ExprKind::Call(call) if call.is_aggregate()))
    }
}
