//! Functional dependencies among the rows of one `SELECT`, from its keys and its equalities.
//!
//! Subqueries and CTEs in `FROM` are inlined, so that a join inside one counts as if it were
//! written outside.

mod build;

use askql_guard::ast::{ColumnRef, Expr, RelationId, Select};
use foldhash::{HashSet, HashSetExt};

use crate::expressions::{as_call, list_columns};

/// One occurrence of a relation. A relation inside a CTE has one for each reference to the CTE.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RelationInstance {
    pub scope: usize,
    pub relation: RelationId,
}

/// An attribute of a dependency: the identity of a relation's row, or the value of one of its cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    Row(RelationInstance),
    Cell(RelationInstance, usize),
}

/// A set of facts, with all that follows from them.
pub(crate) struct Closure(HashSet<Fact>);

/// One occurrence of a `SELECT`. The outermost is scope 0.
struct Scope<'a> {
    select: &'a Select,
    relations: Vec<RelationId>,
    /// The relation whose rows it yields.
    yields: Option<RelationInstance>,
    /// It yields a row for each row of its `FROM`, and so do the scopes around it.
    is_open: bool,
}

pub(crate) struct Dependencies<'a> {
    scopes: Vec<Scope<'a>>,
    /// Each says that its first facts together determine its last.
    rules: Vec<(Vec<Fact>, Fact)>,
    /// The relations that are joined: stored tables, and subqueries that group or drop duplicates.
    pub leaves: Vec<RelationInstance>,
    /// The pairs of cells that a condition equates.
    pub joins: Vec<[Fact; 2]>,
    /// Relations that a condition other than an equality relates to others, or that a subquery filters.
    pub filtered: Vec<RelationInstance>,
}

impl Fact {
    pub fn instance(self) -> RelationInstance {
        let (Self::Row(instance) | Self::Cell(instance, _)) = self;
        instance
    }
}

impl Closure {
    pub fn has(&self, fact: Fact) -> bool {
        self.0.contains(&Fact::Row(fact.instance())) || self.0.contains(&fact)
    }

    /// The positions of a relation's cells that are known one by one, in order.
    pub fn list_known_columns(&self, target: RelationInstance) -> Vec<usize> {
        let positions = self.0.iter().filter_map(|fact| match fact {
            Fact::Cell(instance, position) if *instance == target => Some(*position),
            _ => None,
        });
        let mut positions: Vec<usize> = positions.collect();
        positions.sort_unstable();
        positions
    }
}

impl<'a> Dependencies<'a> {
    /// Everything that `given` and the query's constants determine.
    pub fn closure(&self, given: impl IntoIterator<Item = Fact>) -> Closure {
        let mut known = Closure(HashSet::with_capacity(self.rules.len()));
        known.0.extend(given);
        loop {
            let before = known.0.len();
            for (determinants, dependent) in &self.rules {
                if !known.has(*dependent)
                    && determinants.iter().all(|determinant| known.has(*determinant))
                {
                    known.0.insert(*dependent);
                }
            }
            if known.0.len() == before {
                return known;
            }
        }
    }

    /// From now on, takes a cell to identify its row.
    pub fn assume_key(&mut self, instance: RelationInstance, position: usize) {
        self.rules.push((vec![Fact::Cell(instance, position)], Fact::Row(instance)));
    }

    /// A column as seen from `scope`. It is `None` for that of an enclosing query, which is constant.
    pub fn cell(&self, scope: usize, column: ColumnRef) -> Option<Fact> {
        let mut outwards =
            std::iter::successors(Some(scope), |scope| Some(self.scopes[*scope].yields?.scope));
        let scope =
            outwards.find(|scope| self.scopes[*scope].relations.contains(&column.relation))?;
        Some(Fact::Cell(RelationInstance { scope, relation: column.relation }, column.position))
    }

    /// The cells of leaves from which `cell` is computed. It is `None` if a window function does it.
    pub fn sources(&self, cell: Fact) -> Option<Vec<Fact>> {
        let (mut sources, mut pending, mut seen) = (Vec::new(), vec![cell], HashSet::default());
        while let Some(cell) = pending.pop() {
            let inner = self
                .scopes
                .iter()
                .position(|scope| scope.is_open && scope.yields == Some(cell.instance()));
            let (Some(scope), Fact::Cell(_, position)) = (inner, cell) else {
                sources.push(cell);
                continue;
            };
            let expr = &self.scopes[scope].select.outputs.get(position)?.expr;
            if spans_rows(expr) {
                return None;
            }
            pending.extend(self.cells(scope, expr).into_iter().filter(|cell| seen.insert(*cell)));
        }
        Some(sources)
    }

    fn cells(&self, scope: usize, expr: &Expr) -> Vec<Fact> {
        list_columns(expr).into_iter().filter_map(|column| self.cell(scope, column)).collect()
    }
}

/// Whether an expression's value depends on more than one row of its `FROM`.
fn spans_rows(expr: &Expr) -> bool {
    expr.any(&mut |inner| {
        as_call(inner).is_some_and(|call| call.is_aggregate() || call.over.is_some())
    })
}
