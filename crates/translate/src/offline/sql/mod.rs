//! Stage 4: prints a plan as SQL in the catalog's dialect.

mod filters;
mod terms;

use askql_catalog::{Dialect, JoinEdge, JoinPath, TableId};

use super::plan::{Direction, Field, Filter, Function, Operator, Plan, Set, Term, Test, Top};
use super::reading::heading;
use super::schema::Schema;
use super::storage::{Dependencies, Usage};

/// The SQL, and what it depends on.
pub fn print(schema: &Schema, plan: &Plan) -> (String, Dependencies) {
    let (dialect, dependencies) = (schema.catalog.dialect(), Dependencies::default());
    let mut printer = Printer { schema, dialect, aliases: Vec::new(), dependencies };
    (printer.select(plan, Use::Answer), printer.dependencies)
}

struct Printer<'a> {
    schema: &'a Schema<'a>,
    dialect: Dialect,
    aliases: Vec<String>,
    dependencies: Dependencies,
}

/// What a SELECT is for.
#[derive(Clone, Copy)]
enum Use<'a> {
    Answer,
    Subquery,
    /// Its columns are read by name: c1, c2 and so on.
    Derived,
    /// It reads the rows that this edge leads to from the current row of this alias.
    Correlated(&'a JoinEdge, &'a str),
}

/// One SELECT's FROM clause, which grows as its terms are printed.
struct Scope<'a> {
    plan: &'a Plan,
    /// A query on one table needs none.
    alias: Option<String>,
    joins: String,
    joined: Vec<(JoinPath, String)>,
    rollups: Vec<(Term, String)>,
}

impl Printer<'_> {
    fn select(&mut self, plan: &Plan, purpose: Use) -> String {
        if let Some(plan) = with_ties(plan) {
            return self.select(&plan, purpose);
        }
        self.dependencies.tables.push(plan.rows.table);
        let sorted = plan.order.iter().map(|(term, _)| term).chain(&plan.rows.top.measure);
        sorted.for_each(|term| self.record_usage(term, Usage::Sort));
        let is_correlated = matches!(purpose, Use::Correlated(..));
        let alias = (is_correlated || needs_aliases(plan)).then(|| self.alias(plan.rows.table));
        let scope = &mut Scope {
            plan,
            alias,
            joins: String::new(),
            joined: Vec::new(),
            rollups: Vec::new(),
        };
        let output = |(index, term)| self.output(scope, term, index, purpose);
        let outputs: Vec<String> = plan.outputs.iter().enumerate().map(output).collect();

        let mut conditions = Vec::new();
        if let Use::Correlated(edge, outer) = purpose {
            conditions.push(self.on(edge, outer, scope.alias.as_deref().unwrap_or_default()));
        }
        let (mut filters, mut having) = (plan.rows.filters.clone(), plan.having.clone());
        // NULL sorts first on some engines and last on others, and is never "the highest".
        let is_narrowed = plan.rows.top.measure.is_some() || !plan.having.is_empty();
        for term in plan.groups.iter().filter(|_| is_narrowed).chain(&plan.rows.top.measure) {
            let list = if term.is_aggregate() { &mut having } else { &mut filters };
            list.push(Filter::Test(term.clone(), Test::Missing).negated());
        }
        filters.retain(|filter| !self.is_idle(filter));
        having.retain(|filter| !self.is_idle(filter));
        conditions.extend(filters.iter().map(|filter| self.filter(scope, filter)));
        let groups: Vec<String> = plan.groups.iter().map(|term| self.term(scope, term)).collect();
        let having: Vec<String> = having.iter().map(|filter| self.filter(scope, filter)).collect();
        let order = self.order(scope, purpose);

        let distinct = if plan.is_distinct { "DISTINCT " } else { "" };
        let outputs = if outputs.is_empty() { "1".to_owned() } else { outputs.join(", ") };
        let mut sql = format!(
            "SELECT {distinct}{outputs} FROM {}",
            self.schema.catalog.sql_name(plan.rows.table)
        );
        sql.extend(scope.alias.iter().map(|alias| format!(" {alias}")));
        sql += &scope.joins;
        let clauses = [
            ("WHERE", conditions, " AND "),
            ("GROUP BY", groups, ", "),
            ("HAVING", having, " AND "),
            ("ORDER BY", order, ", "),
        ];
        for (keyword, parts, joint) in clauses.into_iter().filter(|(_, parts, _)| !parts.is_empty())
        {
            sql += &format!(" {keyword} {}", parts.join(joint));
        }
        if plan.rows.top.measure.is_some() {
            sql += &format!(" LIMIT {}", plan.rows.top.count.unwrap_or(1));
        }
        sql
    }

    /// Records that the SQL depends on the stored format of `term`, if that is a plain column.
    fn record_usage(&mut self, term: &Term, usage: Usage) {
        if let Term::Field(field) = term {
            self.dependencies.columns.push((field.column, usage));
        }
    }

    fn output(&mut self, scope: &mut Scope, term: &Term, index: usize, purpose: Use) -> String {
        let sql = if matches!(purpose, Use::Subquery)
            && scope.plan.rows.top.measure.as_ref() == Some(term)
        {
            self.value(scope, term)
        } else {
            self.term(scope, term)
        };
        let name = match (purpose, term) {
            (Use::Derived, _) => format!("c{}", index + 1),
            (
                Use::Answer,
                Term::Count | Term::Aggregate(..) | Term::Period(..) | Term::Rollup(..),
            ) => heading(self.schema, scope.plan.rows.table, term),
            _ => return sql,
        };
        format!("{sql} AS {}", self.dialect.identifier(&name))
    }

    /// Totals tie often, so their order is settled by the key: every engine then gives one answer.
    fn order(&mut self, scope: &mut Scope, purpose: Use) -> Vec<String> {
        let plan = scope.plan;
        let mut order = plan.order.clone();
        // The guard refuses a masked column as a sort key, and it would break no tie.
        let is_unmasked = |term: &Term| {
            term.field().is_none_or(|field| self.schema[field.column].source.mask.is_none())
        };
        if let Some((measure, direction)) =
            plan.rows.top.measure.clone().zip(plan.rows.top.direction)
        {
            let identity = self.schema[plan.rows.table]
                .key
                .iter()
                .map(|column| Term::Field(Field::own(*column)));
            let keys = if matches!(measure, Term::Rollup(..)) {
                identity.collect()
            } else {
                plan.groups.iter().filter(|term| is_unmasked(term)).cloned().collect::<Vec<_>>()
            };
            order.extend([measure].into_iter().chain(keys).map(|term| (term, direction)));
        } else if order.is_empty() && matches!(purpose, Use::Answer) {
            // Periods come in their own order, and other groups largest first.
            let keys =
                plan.outputs.iter().filter(|term| plan.groups.contains(term) && is_unmasked(term));
            let is_timeless = |term: &Term| {
                !term.field().is_some_and(|field| self.schema[field.column].is_time())
            };
            let total = plan.outputs.iter().find(|term| term.is_aggregate());
            let total =
                total.filter(|_| !plan.groups.is_empty() && plan.groups.iter().all(is_timeless));
            order.extend(total.map(|term| (term.clone(), Direction::Descending)));
            order.extend(keys.map(|term| (term.clone(), Direction::Ascending)));
        }
        let key = |(term, direction): &(Term, Direction)| {
            let is_named = matches!(purpose, Use::Answer)
                && !matches!(term, Term::Field(_))
                && plan.outputs.contains(term);
            let name = is_named
                .then(|| self.dialect.identifier(&heading(self.schema, plan.rows.table, term)));
            name.unwrap_or_else(|| self.value(scope, term))
                + if *direction == Direction::Descending { " DESC" } else { "" }
        };
        order.iter().map(key).collect()
    }

    /// Whether it only says that something which cannot be NULL is not.
    fn is_idle(&self, filter: &Filter) -> bool {
        let Filter::Not(inner) = filter else { return false };
        let Filter::Test(term, Test::Missing) = &**inner else { return false };
        match (term, term.field()) {
            (Term::Rollup(_, _, inner), _) => counts_from_zero(inner),
            (_, Some(field)) => field.path.is_empty() && !self.schema[field.column].source.nullable,
            (_, None) => true,
        }
    }

    /// The table's initial, numbered if that is taken.
    fn alias(&mut self, table: TableId) -> String {
        let name = &self.schema.catalog[table].name.name;
        let initial =
            name.chars().find(char::is_ascii_alphabetic).unwrap_or('t').to_ascii_lowercase();
        let taken = self.aliases.iter().filter(|alias| alias.starts_with(initial)).count();
        let alias =
            if taken == 0 { initial.to_string() } else { format!("{initial}{}", taken + 1) };
        self.aliases.push(alias.clone());
        alias
    }
}

/// The plan with its ranking turned into a comparison with the best value, if it keeps ties.
fn with_ties(plan: &Plan) -> Option<Plan> {
    let measure = plan.rows.top.measure.clone().filter(|_| plan.rows.keeps_ties())?;
    let best = Plan::new(Set { is_plural: false, ..plan.rows.clone() }, vec![measure.clone()]);
    let mut plan = plan.clone();
    plan.rows.top = Top::default();
    plan.rows.filters.push(Filter::Test(measure, Test::Versus(Operator::Equal, Box::new(best))));
    Some(plan)
}

fn needs_aliases(plan: &Plan) -> bool {
    let is_far = |term: &Term| {
        matches!(term, Term::Rollup(..)) || term.field().is_some_and(|field| !field.path.is_empty())
    };
    let is_joined = |filter: &Filter| match filter {
        Filter::Test(term, _) => is_far(term),
        Filter::Not(inner) => inner.has(&|part| matches!(part, Filter::Related(..))),
        Filter::Related(..) | Filter::Any(_) => false,
    };
    let sorted = plan.order.iter().map(|(term, _)| term).chain(&plan.rows.top.measure);
    plan.outputs.iter().chain(&plan.groups).chain(sorted).any(is_far)
        || plan.rows.filters.iter().chain(&plan.having).any(|filter| filter.has(&is_joined))
}

/// Whether the total of no rows is zero rather than unknown.
fn counts_from_zero(term: &Term) -> bool {
    matches!(term, Term::Count | Term::Aggregate(Function::Sum, _))
}
