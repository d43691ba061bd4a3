//! Lowers sqlparser's tree to the resolved one, refusing whatever it does not know to be safe.
//!
//! Structs are taken apart with no `..`, and no wildcard arm accepts anything, so a parser upgrade
//! that adds syntax fails to compile or is refused.

mod arguments;
mod call;
mod column;
mod cte;
mod expr;
mod from;
mod function_name;
mod hints;
mod kinds;
mod literal;
mod naming;
mod operator;
mod order;
mod predicate;
mod probe;
mod query;
mod relation;
mod scope;
mod select;
mod table_function;
mod types;
mod using;
mod window;

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::Arc;

use askql_catalog::{Dialect, VisibleCatalog};
use askql_dialect::features::DialectFeatures;
use sqlparser::ast::{Ident, ObjectName, ObjectNamePart};

use self::cte::CteState;
use self::probe::ProbeBinder;
use self::scope::Scope;
use crate::Rejection;
use crate::ast::{BoundStatement, Cte, CteId, ProbeQuery, Relation};
use crate::limits::{
    MAX_COLUMNS, MAX_DEPTH, MAX_INLINED_DEPTH, MAX_LOOKUP_STEPS, MAX_RELATIONS, too_many,
    with_stack,
};
use crate::parse::{Annotations, Statement, placed, unsupported};

type Result<T> = std::result::Result<T, Rejection>;

/// PostgreSQL cuts longer names.
const MAX_NAME_BYTES: usize = 63;

/// Who wrote the SQL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    Caller,
    /// Of a row filter, which may use any function or type, and `:tenant` and `:user`.
    Operator,
}

/// Resolves `statement` against `catalog`.
pub(crate) fn bind(
    statement: &Statement,
    catalog: &Arc<VisibleCatalog>,
    author: Author,
) -> Result<BoundStatement> {
    let mut binder = Binder::new(catalog, &statement.annotations, author);
    let query = binder.query(&statement.query, None)?;
    let Binder { relations, ctes, .. } = binder;
    let explain = statement.explain.clone();
    Ok(BoundStatement { catalog: Arc::clone(catalog), explain, query, relations, ctes })
}

/// Resolves `probe`, whose table ids and column positions refer to `probe_catalog`, against `catalog`.
pub(crate) fn bind_probe(
    probe: &ProbeQuery,
    probe_catalog: &VisibleCatalog,
    catalog: &Arc<VisibleCatalog>,
) -> Result<BoundStatement> {
    let annotations = Annotations::default();
    let mut binder = Binder::new(catalog, &annotations, Author::Caller);
    let query = ProbeBinder { binder: &mut binder, probe_catalog, from_items: Vec::new() }
        .bind_query(probe)?;
    let Binder { relations, ctes, .. } = binder;
    Ok(BoundStatement { catalog: Arc::clone(catalog), explain: None, query, relations, ctes })
}

/// Any refusal ends the binding, so no method restores its state on the way out of one.
struct Binder<'a> {
    catalog: &'a VisibleCatalog,
    dialect: Dialect,
    features: &'static DialectFeatures,
    annotations: &'a Annotations<'a>,
    author: Author,
    relations: Vec<Relation>,
    ctes: Vec<Cte>,
    cte_states: Vec<CteState<'a>>,
    /// Outermost first, like `scopes`.
    visible_ctes: Vec<CteId>,
    scopes: Vec<Scope>,
    /// Each name with its label.
    lambda_parameters: Vec<(String, String)>,
    usage: ResourceUsage,
}

/// How much of each limit is used up.
#[derive(Default)]
struct ResourceUsage {
    depth: usize,
    /// The greatest depth so far, counting that of the CTEs which were read.
    deepest: usize,
    columns: usize,
    relations: usize,
    lookup_steps: Cell<usize>,
}

impl<'a> Binder<'a> {
    fn new(catalog: &'a VisibleCatalog, annotations: &'a Annotations<'a>, author: Author) -> Self {
        Self {
            catalog,
            dialect: catalog.dialect(),
            features: catalog.dialect().features(),
            annotations,
            author,
            relations: Vec::new(),
            ctes: Vec::new(),
            cte_states: Vec::new(),
            visible_ctes: Vec::new(),
            scopes: Vec::new(),
            lambda_parameters: Vec::new(),
            usage: ResourceUsage::default(),
        }
    }

    /// Binds something that sits `levels` further down the tree.
    fn deeper<T>(&mut self, levels: usize, bind: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.usage.depth += levels;
        self.usage.deepest = self.usage.deepest.max(self.usage.depth);
        let bound = within(self.usage.depth, MAX_DEPTH, "levels of nesting")
            .and_then(|()| with_stack(|| bind(self)));
        self.usage.depth -= levels;
        bound
    }

    /// Counts a CTE of so many `levels` as if it were written here.
    fn count_inlined_levels(&mut self, levels: usize) -> Result<()> {
        self.usage.deepest = self.usage.deepest.max(self.usage.depth + levels);
        within(self.usage.deepest, MAX_INLINED_DEPTH, "levels once its CTEs are expanded")
    }

    fn count_columns(&mut self, count: usize) -> Result<()> {
        self.usage.columns += count;
        within(self.usage.columns, MAX_COLUMNS, "columns once its stars are expanded")
    }

    fn count_relations(&mut self, count: usize) -> Result<()> {
        self.usage.relations += count;
        within(self.usage.relations, MAX_RELATIONS, "tables once its CTEs are expanded")
    }

    fn count_steps(&self, count: usize) -> Result<()> {
        self.usage.lookup_steps.update(|steps| steps + count);
        within(self.usage.lookup_steps.get(), MAX_LOOKUP_STEPS, "names to compare")
    }

    /// The name as the engine would look it up.
    fn fold<'i>(&self, ident: &'i Ident) -> Cow<'i, str> {
        if !self.features.binding.folds_unquoted_names {
            return Cow::Borrowed(&ident.value);
        }
        let name = &ident.value[..ident.value.floor_char_boundary(MAX_NAME_BYTES)];
        if ident.quote_style.is_none() && name.contains(|c: char| c.is_ascii_uppercase()) {
            Cow::Owned(name.to_ascii_lowercase())
        } else {
            Cow::Borrowed(name)
        }
    }

    fn same_name(&self, left: &str, right: &str) -> bool {
        self.dialect.same_name(left, right)
    }
}

fn within(used: usize, limit: usize, what: &str) -> Result<()> {
    if used > limit { Err(too_many(limit, what)) } else { Ok(()) }
}

/// Refuses `what` if it is present.
fn deny(is_present: bool, what: &str, hint: &str) -> Result<()> {
    if is_present { Err(unsupported(what, hint)) } else { Ok(()) }
}

/// Refuses a list that sqlparser lets be empty, and no engine does.
fn deny_empty<T>(list: &[T], place: &str) -> Result<()> {
    let hint = "put at least one item between the parentheses";
    if list.is_empty() {
        Err(unsupported(&format!("an empty list in {place}"), hint))
    } else {
        Ok(())
    }
}

/// Refuses forms that belong to products which askql does not serve.
fn deny_foreign(is_present: bool, place: &str) -> Result<()> {
    if is_present { Err(foreign(place)) } else { Ok(()) }
}

fn foreign(place: &str) -> Rejection {
    unsupported(&format!("this form of {place}"), "write it in standard SQL")
}

fn at(rejection: Rejection, ident: &Ident) -> Rejection {
    placed(rejection, ident.span.start)
}

/// The last part of a dotted name, and the parts before it.
fn split_name(name: &ObjectName) -> Result<(&Ident, Vec<&Ident>)> {
    let ident = |part| ObjectNamePart::as_ident(part).ok_or_else(|| foreign("name"));
    let (last, qualifiers) = name.0.split_last().ok_or_else(|| foreign("name"))?;
    Ok((ident(last)?, qualifiers.iter().map(ident).collect::<Result<_>>()?))
}
