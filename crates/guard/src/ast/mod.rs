//! A query after every name in it has been resolved.
//!
//! The tree holds only what the guard accepts, and no rendered SQL. Expressions
//! keep the caller's parentheses as [`ExprKind::Nested`] and are printed with no others.
//!
//! Every item of a `FROM` clause is a [`Relation`], stored once in [`BoundStatement::relations`]. Stars are
//! expanded, and `USING` and `NATURAL` have become `ON`. A `label` is the name that gets printed.

mod build;
mod call;
mod children;
mod expr;
mod null_probe;
mod probe;
mod query;
mod transform;
mod types;
mod walk;

use std::ops::Index;
use std::sync::Arc;

use askql_catalog::{TableId, TableName, TypeKind, VisibleCatalog, VisibleColumn, VisibleTable};

pub use call::{
    ArgumentPrefix, Call, CallClause, Callee, Frame, FrameBound, FunctionKind, JsonFallback,
    JsonTableColumn, Window,
};
pub use expr::{
    CastForm, ColumnRef, Expr, ExprKind, Literal, Operator, OutputRef, Parameter, PostfixOperator,
};
pub(crate) use null_probe::build_null_probe;
pub(crate) use probe::ProbeExprKind;
pub use probe::{ProbeExpr, ProbeQuery, ProbeRelation, ProbeType};
pub use query::{
    Distinct, Join, JoinKind, Joined, Limit, OrderKey, ProjectionItem, Query, Select, SetExpr,
    SetOperator,
};
pub(crate) use transform::PartMut;
pub use types::{BaseType, IntervalUnit, TypeModifiers, TypeName, TypeToken};
pub use walk::Part;

/// A resolved statement.
#[derive(Debug, Clone)]
pub struct BoundStatement {
    pub catalog: Arc<VisibleCatalog>,
    /// The words before the query, if the caller asked for its plan.
    pub explain: Option<Vec<&'static str>>,
    pub query: Query,
    pub relations: Vec<Relation>,
    pub ctes: Vec<Cte>,
}

/// A position in [`BoundStatement::relations`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RelationId(pub usize);

/// A position in [`BoundStatement::ctes`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CteId(pub usize);

/// One mention of a table, subquery, CTE or function in `FROM`.
#[derive(Debug, Clone)]
pub struct Relation {
    /// What the caller calls it: its alias, else its own name. Empty for a subquery with no alias.
    pub name: String,
    pub label: String,
    pub source: Source,
    /// Empty for a table whose columns keep their names. Use [`BoundStatement::column_name`].
    pub columns: Vec<RelationColumn>,
    /// Whether the alias is printed with a list of column names.
    pub lists_columns: bool,
    /// For each column, whether the query reads it.
    pub used: Vec<bool>,
}

/// A column of anything but a stored table.
#[derive(Debug, Clone)]
pub struct RelationColumn {
    pub name: String,
    pub label: String,
    pub kind: TypeKind,
}

/// Where a relation's rows come from.
#[derive(Debug, Clone)]
pub enum Source {
    /// Positions are those of [`VisibleTable::columns`].
    Table(TableId, TableOptions),
    /// A restricted table, read through a subquery that selects the columns in use under their own
    /// names. Positions remain the table's. Only the rewrite makes this.
    TableSubquery {
        table: TableId,
        query: Box<Query>,
    },
    /// A table that only the policy reads, by its name. Only the rewrite makes this.
    Stored(TableName, TableOptions),
    /// Positions are those of the query's outputs.
    Subquery {
        query: Box<Query>,
        is_lateral: bool,
    },
    Cte(CteId),
    Function(Box<TableFunction>),
}

/// The rarer ways to read a table.
#[derive(Debug, Clone, Default)]
pub struct TableOptions {
    /// `ONLY`: without the tables that inherit from it.
    pub is_only: bool,
    pub sample: Option<Box<TableSample>>,
}

/// `TABLESAMPLE`. The percentage and the seed are the digits of numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct TableSample {
    pub method: &'static str,
    pub percentage: String,
    pub seed: Option<String>,
}

/// A function call in `FROM`.
#[derive(Debug, Clone)]
pub struct TableFunction {
    pub call: Expr,
    pub has_ordinality: bool,
    /// The types of `AS t(a int, b text)`, if it has them.
    pub column_types: Vec<TypeName>,
}

/// A query named by `WITH`.
#[derive(Debug, Clone)]
pub struct Cte {
    pub name: String,
    pub label: String,
    /// The query's outputs, and then any that `SEARCH` and `CYCLE` add.
    pub columns: Vec<RelationColumn>,
    /// How many of the columns are printed as a list after the name.
    pub listed_columns: usize,
    pub query: Query,
    /// It reads itself, so a walk that follows [`Source::Cte`] must stop here.
    pub is_recursive: bool,
    pub materialized: Option<bool>,
    pub traversals: Vec<Traversal>,
}

/// A `SEARCH` or `CYCLE` clause. Its columns are positions in [`Cte::columns`].
#[derive(Debug, Clone, PartialEq)]
pub struct Traversal {
    /// Its words up to the list of columns.
    pub keywords: &'static str,
    pub columns: Vec<usize>,
    /// The column after `SET`. With none, the clause ends in `RESTRICT`.
    pub set: Option<usize>,
    pub using: Option<usize>,
}

impl Relation {
    /// The stored table that this reads directly.
    pub fn table(&self) -> Option<TableId> {
        match self.source {
            Source::Table(id, _) | Source::TableSubquery { table: id, query: _ } => Some(id),
            Source::Stored(..) | Source::Subquery { .. } | Source::Cte(_) | Source::Function(_) => {
                None
            }
        }
    }

    /// The name, label and type of the column at `position`.
    pub(crate) fn column<'a>(
        &'a self,
        catalog: &'a VisibleCatalog,
        position: usize,
    ) -> (&'a str, &'a str, TypeKind) {
        match self.table() {
            Some(id) if self.columns.is_empty() => {
                let column = &catalog[id].columns[position];
                (&column.name, &column.name, column.kind)
            }
            _ => {
                let column = &self.columns[position];
                (&column.name, &column.label, column.kind)
            }
        }
    }
}

impl BoundStatement {
    /// The stored table that a relation reads directly.
    pub fn table(&self, relation: RelationId) -> Option<&VisibleTable> {
        self[relation].table().map(|id| &self.catalog[id])
    }

    /// The query behind a subquery in `FROM` or a mention of a CTE.
    pub fn query_of(&self, relation: RelationId) -> Option<&Query> {
        match &self[relation].source {
            Source::Subquery { query, .. } => Some(query),
            Source::Cte(id) => Some(&self[*id].query),
            Source::Table(..)
            | Source::TableSubquery { .. }
            | Source::Stored(..)
            | Source::Function(_) => None,
        }
    }

    /// What the caller calls a column.
    pub fn column_name(&self, column: ColumnRef) -> &str {
        self[column.relation].column(&self.catalog, column.position).0
    }

    /// A spelling of SQLite's `rowid` that no column of the relation has.
    pub(crate) fn get_rowid_name(&self, relation: RelationId) -> &'static str {
        let (table, dialect) = (self.table(relation), self.catalog.dialect());
        let is_free = |name: &&str| table.is_none_or(|table| table.column(dialect, name).is_none());
        ["rowid", "oid"].into_iter().find(is_free).unwrap_or("_rowid_")
    }

    /// The stored column that `column` names directly.
    pub fn stored(&self, column: ColumnRef) -> Option<&VisibleColumn> {
        self.table(column.relation).map(|table| &table.columns[column.position])
    }

    /// The column of a stored table that `column` is, followed through subqueries and CTEs that
    /// pass it on unchanged.
    pub fn origin(&self, mut column: ColumnRef) -> Option<ColumnRef> {
        // CTEs that read each other could lead round in a circle.
        for _ in 0..=self.relations.len() {
            if self[column.relation].table().is_some() {
                return Some(column);
            }
            let select = self.query_of(column.relation)?.as_select()?;
            column = select.outputs.get(column.position)?.expr.as_column()?;
        }
        None
    }
}

impl Index<RelationId> for BoundStatement {
    type Output = Relation;

    fn index(&self, id: RelationId) -> &Relation {
        &self.relations[id.0]
    }
}

impl Index<CteId> for BoundStatement {
    type Output = Cte;

    fn index(&self, id: CteId) -> &Cte {
        &self.ctes[id.0]
    }
}
