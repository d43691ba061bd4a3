//! A question's clauses as they are gathered.

use askql_catalog::{JoinPath, TableId};

use crate::offline::plan::{Direction, Field, Filter, Set, Term};

/// How the question names the rows in hand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// "the total population of Asia"
    Unnamed,
    /// "which cities have customers"
    Witness,
    /// "customer names"
    Identified,
    /// "the names of customers"
    Owner,
    /// "how many customers"
    Counted,
    /// "which customers"
    Listed,
    /// "for each customer"
    Each,
}

#[derive(Debug, Clone)]
pub struct Draft {
    pub rows: Set,
    pub role: Role,
    /// A column was named with its table, as in "order status".
    pub is_hinted: bool,
    /// A column was named by words that fit another table too, as "name" does.
    pub is_contested: bool,
    /// It asks for "the revenue": a list if rows are named, and otherwise a sum.
    pub is_amount: bool,
    pub outputs: Vec<Term>,
    pub is_distinct: bool,
    pub groups: Vec<Term>,
    /// Tables to group by, each with what to show for it.
    pub entities: Vec<(JoinPath, Vec<Term>)>,
    pub order: Vec<(Term, Direction)>,
    /// "Does" has been read, and its verb is still to come.
    pub awaits_verb: bool,
    /// A total has been asked for in full, so a further condition would not be about it.
    pub is_closed: bool,
}

impl Term {
    /// The number of rows in a group. Until a draft is finished, a rollup with no path stands
    /// for a total of the rows in hand.
    pub(super) fn group_size(table: TableId) -> Self {
        Self::Rollup(JoinPath::new(), Box::new(Set::all(table)), Box::new(Self::Count))
    }
}

impl Draft {
    pub fn new(table: TableId) -> Self {
        let (outputs, groups, entities, order) = Default::default();
        let (is_hinted, is_contested, is_amount, is_distinct, awaits_verb, is_closed) =
            Default::default();
        let (rows, role) = (Set::all(table), Role::Unnamed);
        Self {
            rows,
            role,
            is_hinted,
            is_contested,
            is_amount,
            outputs,
            is_distinct,
            groups,
            entities,
            order,
            awaits_verb,
            is_closed,
        }
    }

    pub fn showing(mut self, terms: impl IntoIterator<Item = Term>) -> Self {
        self.outputs.extend(terms);
        self
    }

    pub fn grouped(mut self, term: Term) -> Self {
        self.groups.push(term);
        self
    }

    /// Takes in a mention of the rows in hand. A second one must be of the very same rows.
    pub fn naming(mut self, set: Set, role: Role) -> Option<Self> {
        let is_repeat = self.role > Role::Identified || self.role == Role::Witness;
        let is_same = set.is_whole() && (self.rows.filters.is_empty() || !self.is_closed);
        // In "the cities of customers of employees", the cities are the customers'.
        let is_late = self.role == Role::Unnamed && self.is_related();
        if is_repeat && !is_same || is_late {
            return None;
        }
        self.rows = self.rows.merged(set)?;
        self.role = self.role.max(role);
        Some(self)
    }

    pub fn is_related(&self) -> bool {
        self.rows
            .filters
            .iter()
            .any(|filter| filter.has(&|part| matches!(part, Filter::Related(..))))
    }

    /// The columns that are shown as they are, or totalled.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.outputs.iter().filter_map(Term::field)
    }

    pub fn has_totals(&self) -> bool {
        self.outputs.iter().any(Term::is_aggregate)
    }

    pub fn has_groups(&self) -> bool {
        !self.groups.is_empty() || !self.entities.is_empty()
    }
}
