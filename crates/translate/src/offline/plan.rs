//! The typed plan: what a question means, in no dialect.
//!
//! A plan reads the rows of one table. Conditions on other tables are semi-joins and their totals
//! are worked out apart, so no row is ever counted twice.

pub use askql_catalog::ColumnId;
use askql_catalog::{JoinEdge, JoinPath, TableId};
use jiff::civil::Date;

/// A column, and the keys that lead to it from the rows in hand.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub path: JoinPath,
    pub column: ColumnId,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub rows: Set,
    pub outputs: Vec<Term>,
    pub is_distinct: bool,
    pub groups: Vec<Term>,
    pub having: Vec<Filter>,
    pub order: Vec<(Term, Direction)>,
}

/// Some rows of one table.
#[derive(Debug, Clone, PartialEq)]
pub struct Set {
    pub table: TableId,
    pub filters: Vec<Filter>,
    pub top: Top,
    /// It is spoken of in the plural, so all rows that tie for the top are wanted.
    pub is_plural: bool,
}

/// Keeps the first rows or groups by some measure. A question may give its parts far apart.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Top {
    pub count: Option<u64>,
    pub direction: Option<Direction>,
    pub measure: Option<Term>,
    /// The question names the measure as one that it wants to see: "top 5 by price".
    pub is_shown: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Term {
    Everything,
    Field(Field),
    /// The day, month or year of a date.
    Period(Field, Unit),
    Count,
    Aggregate(Function, Field),
    /// For each row, a count or an aggregate over the rows of a set that the path leads to.
    Rollup(JoinPath, Box<Set>, Box<Term>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Filter {
    Test(Term, Test),
    /// The key leads to at least one row of the set.
    Related(JoinEdge, Set),
    Not(Box<Filter>),
    Any(Vec<Filter>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Test {
    OneOf(Vec<Literal>),
    Compare(Operator, Literal),
    Between(Literal, Literal),
    /// From the first day, up to but not including the second.
    During(Option<Date>, Option<Date>),
    Matches(Place, String),
    Missing,
    /// Compares with the one value of another plan.
    Versus(Operator, Box<Plan>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Literal {
    Number(String),
    Text(String),
    Truth(bool),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Function {
    Sum,
    Average,
    Minimum,
    Maximum,
    CountDistinct,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operator {
    Equal,
    Less,
    AtMost,
    More,
    AtLeast,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Direction {
    Ascending,
    Descending,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    Start,
    Anywhere,
    End,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

impl Field {
    /// A parent's key is read from the child's own column, so that one meaning has one plan.
    pub fn new(mut path: JoinPath, mut column: ColumnId) -> Self {
        while let Some(edge) = path.last().filter(|edge| edge.is_to_parent) {
            let Some((own, _)) = edge.columns().find(|(_, key)| *key == column) else { break };
            column = own;
            path.pop();
        }
        Self { path, column }
    }

    pub fn own(column: ColumnId) -> Self {
        Self { path: JoinPath::new(), column }
    }

    /// The same field, seen from the start of `path`.
    pub fn behind(self, path: &[JoinEdge]) -> Self {
        Self::new([path, &self.path].concat(), self.column)
    }
}

impl Term {
    /// Whether it makes one value of many rows in hand.
    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Count | Self::Aggregate(..))
    }

    /// Whether repeated rows would change it.
    pub fn is_additive(&self) -> bool {
        matches!(self, Self::Aggregate(Function::Sum | Function::Average, _))
    }

    pub fn field(&self) -> Option<&Field> {
        match self {
            Self::Field(field) | Self::Period(field, _) | Self::Aggregate(_, field) => Some(field),
            Self::Everything | Self::Count | Self::Rollup(..) => None,
        }
    }
}

impl Filter {
    /// A test on a field, as a condition on the rows in hand.
    pub fn on(field: Field, test: Test) -> Self {
        Self::Test(Term::Field(Field::own(field.column)), test).behind(&field.path)
    }

    /// The same condition, seen from the start of `path`.
    pub fn behind(self, path: &[JoinEdge]) -> Self {
        path.iter().rev().fold(self, |filter, edge| {
            Self::Related(edge.clone(), Set { filters: vec![filter], ..Set::all(edge.to()) })
        })
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Not(filter) => *filter,
            filter => Self::Not(Box::new(filter)),
        }
    }

    /// Whether `is_sought` holds for it or for a part, not counting parts about other tables.
    pub fn has(&self, is_sought: &impl Fn(&Filter) -> bool) -> bool {
        is_sought(self)
            || match self {
                Self::Not(filter) => filter.has(is_sought),
                Self::Any(filters) => filters.iter().any(|filter| filter.has(is_sought)),
                Self::Test(..) | Self::Related(..) => false,
            }
    }
}

impl Set {
    pub fn all(table: TableId) -> Self {
        Self { table, filters: Vec::new(), top: Top::default(), is_plural: false }
    }

    /// The condition that `path`, which has at least one edge, leads to one of its rows.
    pub fn reached_by(self, path: &[JoinEdge]) -> Filter {
        let last = path.len() - 1;
        Filter::Related(path[last].clone(), self).behind(&path[..last])
    }

    pub fn keeps_ties(&self) -> bool {
        self.is_plural
            && self.top.count.is_none()
            && self.top.measure.as_ref().is_some_and(|term| !term.is_aggregate())
    }

    pub fn is_whole(&self) -> bool {
        self.filters.is_empty() && self.top == Top::default()
    }
}

impl Plan {
    pub fn new(rows: Set, outputs: Vec<Term>) -> Self {
        let (groups, having, order) = Default::default();
        Self { rows, outputs, is_distinct: false, groups, having, order }
    }

    /// Adds those of `terms` that it does not yet show.
    pub fn show<'a>(&mut self, terms: impl IntoIterator<Item = &'a Term>) {
        for term in terms {
            if !self.outputs.contains(term) {
                self.outputs.push(term.clone());
            }
        }
    }
}
