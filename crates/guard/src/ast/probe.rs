//! A builder for probes: the queries that askql itself sends to read samples, counts and values.
//!
//! A probe refers to tables by id and to columns by position, so no name is quoted and no literal
//! is escaped by hand. [`Guard::bind_probe`](crate::Guard::bind_probe) binds it to a
//! [`BoundStatement`](super::BoundStatement). A probe can be hashed, as a cache key.

use askql_catalog::TableId;
use askql_dialect::TextFormat;

use super::{JoinKind, Operator};

/// One `SELECT`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct ProbeQuery {
    pub(crate) is_distinct: bool,
    pub(crate) outputs: Vec<ProbeExpr>,
    pub(crate) from: Option<ProbeRelation>,
    pub(crate) joins: Vec<(JoinKind, ProbeRelation, ProbeExpr)>,
    pub(crate) filter: Option<ProbeExpr>,
    pub(crate) group_by: Vec<ProbeExpr>,
    pub(crate) having: Option<ProbeExpr>,
    pub(crate) order_by: Vec<ProbeExpr>,
    pub(crate) limit: Option<u64>,
}

/// An item of `FROM`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ProbeRelation {
    Table(TableId),
    /// A table without the tables that inherit from it.
    TableOnly(TableId),
    Subquery(Box<ProbeQuery>),
}

/// An expression. Parentheses are added where precedence requires them.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ProbeExpr(pub(crate) Box<ProbeExprKind>);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum ProbeExprKind {
    Column { is_outer: bool, relation: usize, position: usize },
    Integer(u64),
    String(String),
    Call { name: String, args: Vec<ProbeExpr> },
    CountRows { is_window: bool },
    Cast { operand: ProbeExpr, target: ProbeType },
    Binary { left: ProbeExpr, operator: Operator, right: ProbeExpr },
    And(Vec<ProbeExpr>),
    Or(Vec<ProbeExpr>),
    IsNull { operand: ProbeExpr, is_negated: bool },
    InList { operand: ProbeExpr, list: Vec<ProbeExpr>, is_negated: bool },
    InQuery { operand: ProbeExpr, query: ProbeQuery, is_negated: bool },
    Like { operand: ProbeExpr, pattern: ProbeExpr, ignores_case: bool },
    FormatMismatch { operand: ProbeExpr, format: TextFormat },
    When { condition: ProbeExpr, value: ProbeExpr },
    Subquery(ProbeQuery),
    Exists { query: ProbeQuery, is_negated: bool },
    EncodeAsBytes(ProbeExpr),
    DecodeBytes(ProbeExpr),
}

/// The target of a cast.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ProbeType {
    Text,
    Date,
}

impl ProbeType {
    pub(crate) fn as_keyword(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Date => "date",
        }
    }
}

impl From<TableId> for ProbeRelation {
    fn from(table: TableId) -> Self {
        Self::Table(table)
    }
}

impl From<ProbeQuery> for ProbeRelation {
    fn from(query: ProbeQuery) -> Self {
        Self::Subquery(Box::new(query))
    }
}

impl From<ProbeExprKind> for ProbeExpr {
    fn from(kind: ProbeExprKind) -> Self {
        Self(Box::new(kind))
    }
}

impl ProbeQuery {
    pub fn select(outputs: impl IntoIterator<Item = ProbeExpr>) -> Self {
        Self { outputs: outputs.into_iter().collect(), ..Self::default() }
    }

    /// `SELECT 1`.
    pub fn select_one() -> Self {
        Self::select([ProbeExpr::integer(1)])
    }

    pub fn distinct(self) -> Self {
        Self { is_distinct: true, ..self }
    }

    /// Sets the relation with index 0.
    pub fn from(self, relation: impl Into<ProbeRelation>) -> Self {
        Self { from: Some(relation.into()), ..self }
    }

    /// Adds the relation with the next index.
    pub fn join(mut self, kind: JoinKind, right: impl Into<ProbeRelation>, on: ProbeExpr) -> Self {
        self.joins.push((kind, right.into(), on));
        self
    }

    /// Adds `condition` to `WHERE`.
    pub fn filter(self, condition: ProbeExpr) -> Self {
        Self { filter: Some(ProbeExpr::all(self.filter.into_iter().chain([condition]))), ..self }
    }

    pub fn group_by(self, keys: impl IntoIterator<Item = ProbeExpr>) -> Self {
        Self { group_by: keys.into_iter().collect(), ..self }
    }

    pub fn having(self, condition: ProbeExpr) -> Self {
        Self { having: Some(condition), ..self }
    }

    /// Sorts in ascending order.
    pub fn order_by(self, keys: impl IntoIterator<Item = ProbeExpr>) -> Self {
        Self { order_by: keys.into_iter().collect(), ..self }
    }

    pub fn limit(self, row_count: u64) -> Self {
        Self { limit: Some(row_count), ..self }
    }
}

impl ProbeExpr {
    /// A column of the first relation in `FROM`. A subquery's columns are its outputs.
    pub fn column(position: usize) -> Self {
        Self::column_of(0, position)
    }

    /// A column of the relation with index `relation` in `FROM`.
    pub fn column_of(relation: usize, position: usize) -> Self {
        ProbeExprKind::Column { is_outer: false, relation, position }.into()
    }

    /// Like [`Self::column_of`], in the `FROM` of the enclosing query.
    pub fn outer_column_of(relation: usize, position: usize) -> Self {
        ProbeExprKind::Column { is_outer: true, relation, position }.into()
    }

    pub fn integer(value: u64) -> Self {
        ProbeExprKind::Integer(value).into()
    }

    pub fn string(text: impl Into<String>) -> Self {
        ProbeExprKind::String(text.into()).into()
    }

    /// A call that is resolved and checked like one in a caller's query.
    pub fn call(name: &str, args: impl IntoIterator<Item = Self>) -> Self {
        ProbeExprKind::Call { name: name.to_owned(), args: args.into_iter().collect() }.into()
    }

    /// `count(*)`.
    pub fn count_rows() -> Self {
        ProbeExprKind::CountRows { is_window: false }.into()
    }

    /// `count(*) OVER ()`: the number of result rows before `LIMIT`.
    pub fn count_result_rows() -> Self {
        ProbeExprKind::CountRows { is_window: true }.into()
    }

    /// `CASE WHEN condition THEN value END`.
    pub fn when(condition: Self, value: Self) -> Self {
        ProbeExprKind::When { condition, value }.into()
    }

    /// The conjunction of `conditions`, which is true if there are none.
    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        ProbeExprKind::And(conditions.into_iter().collect()).into()
    }

    /// The disjunction of `conditions`, which is false if there are none.
    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        ProbeExprKind::Or(conditions.into_iter().collect()).into()
    }

    /// A scalar subquery.
    pub fn subquery(query: ProbeQuery) -> Self {
        ProbeExprKind::Subquery(query).into()
    }

    pub fn exists(query: ProbeQuery) -> Self {
        ProbeExprKind::Exists { query, is_negated: false }.into()
    }

    pub fn not_exists(query: ProbeQuery) -> Self {
        ProbeExprKind::Exists { query, is_negated: true }.into()
    }

    pub fn cast(self, target: ProbeType) -> Self {
        ProbeExprKind::Cast { operand: self, target }.into()
    }

    /// Binding rejects [`Operator::Builtin`] and [`Operator::Other`], which hold arbitrary text.
    pub fn binary(self, operator: Operator, right: Self) -> Self {
        ProbeExprKind::Binary { left: self, operator, right }.into()
    }

    pub fn equals(self, right: Self) -> Self {
        self.binary(Operator::Eq, right)
    }

    pub fn not_equals(self, right: Self) -> Self {
        self.binary(Operator::NotEq, right)
    }

    pub fn is_null(self) -> Self {
        ProbeExprKind::IsNull { operand: self, is_negated: false }.into()
    }

    pub fn is_not_null(self) -> Self {
        ProbeExprKind::IsNull { operand: self, is_negated: true }.into()
    }

    pub fn in_list(self, list: impl IntoIterator<Item = Self>) -> Self {
        let list = list.into_iter().collect();
        ProbeExprKind::InList { operand: self, list, is_negated: false }.into()
    }

    pub fn not_in_list(self, list: impl IntoIterator<Item = Self>) -> Self {
        let list = list.into_iter().collect();
        ProbeExprKind::InList { operand: self, list, is_negated: true }.into()
    }

    pub fn in_query(self, query: ProbeQuery) -> Self {
        ProbeExprKind::InQuery { operand: self, query, is_negated: false }.into()
    }

    pub fn not_in_query(self, query: ProbeQuery) -> Self {
        ProbeExprKind::InQuery { operand: self, query, is_negated: true }.into()
    }

    pub fn like(self, pattern: Self) -> Self {
        ProbeExprKind::Like { operand: self, pattern, ignores_case: false }.into()
    }

    /// `ILIKE`, for a dialect that has it.
    pub fn ilike(self, pattern: Self) -> Self {
        ProbeExprKind::Like { operand: self, pattern, ignores_case: true }.into()
    }

    /// True if the value is not in `format`.
    pub fn mismatches_format(self, format: TextFormat) -> Self {
        ProbeExprKind::FormatMismatch { operand: self, format }.into()
    }

    /// The value in a form that compares byte for byte, whatever its type and collation.
    pub fn encode_as_bytes(self) -> Self {
        ProbeExprKind::EncodeAsBytes(self).into()
    }

    /// The result of [`Self::encode_as_bytes`] as a character string.
    pub fn decode_bytes(self) -> Self {
        ProbeExprKind::DecodeBytes(self).into()
    }
}
