//! The rules for a draft that has totals: what it groups by, and whether that is sound.

use askql_catalog::JoinPath;

use super::draft::{Draft, Role};
use crate::offline::join_paths::is_to_one;
use crate::offline::link::Cost;
use crate::offline::plan::{Direction, Field, Filter, Function, Operator, Plan, Term, Test};
use crate::offline::schema::Schema;

impl Draft {
    /// It `is_measured` when a total ranks, sorts or narrows the groups.
    pub(super) fn finish_groups(
        &self,
        schema: &Schema,
        plan: &mut Plan,
        is_measured: bool,
    ) -> Option<Cost> {
        let keys: Vec<&Term> = self.outputs.iter().filter(|term| !term.is_aggregate()).collect();
        let are_keys_sound = match self.has_groups() {
            true => keys.iter().all(|key| self.is_determined(schema, key)),
            false => self.implies_groups(schema, plan, &keys, is_measured),
        };
        if self.role >= Role::Listed || !are_keys_sound {
            return None;
        }
        for (path, label) in &self.entities {
            if !keys.iter().any(|key| belongs(schema, key, path)) {
                plan.show(label);
            }
        }
        plan.show(self.groups.iter().filter(|term| !keys.contains(term)));
        plan.show(&self.outputs);

        let named =
            keys.iter().filter_map(|key| key.field()).filter(|field| schema.is_label(field.column));
        let paths =
            self.entities.iter().map(|(path, _)| path).chain(named.map(|field| &field.path));
        let identities: Vec<Term> = paths.flat_map(|path| identity(schema, path)).collect();
        for term in identities.iter().chain(&plan.outputs) {
            if !term.is_aggregate() && !plan.groups.contains(term) {
                plan.groups.push(term.clone());
            }
        }
        // Groups leave out a customer with no orders, so customers are better ranked as rows.
        let is_reference =
            |term: &Term| term.field().is_some_and(|field| schema.is_reference(field.column));
        let omits_rows = is_measured && plan.groups.iter().any(is_reference);
        let is_sound = self.fits_a_plan(plan) && self.counts_once(plan, !identities.is_empty());
        (is_sound && (!omits_rows || self.keeps_only_large_groups(plan)))
            .then_some(omits_rows.into())
    }

    /// Whether the term has one value in each of the groups that were asked for.
    fn is_determined(&self, schema: &Schema, term: &Term) -> bool {
        self.groups.contains(term)
            || self.entities.iter().any(|(path, _)| belongs(schema, term, path))
    }

    /// With no "per", what is shown beside a total is what it is grouped by, if that is clear.
    fn implies_groups(
        &self,
        schema: &Schema,
        plan: &Plan,
        keys: &[&Term],
        is_measured: bool,
    ) -> bool {
        let is_key = |field: &Field| {
            schema[field.column].source.mask.is_none()
                && !(field.path.is_empty() && schema.identifies(field.column))
        };
        // "The lowest price and its category" asks for one row, and "the average age of buyers
        // and sellers" is not one for each seller.
        let is_extreme =
            |term: &Term| matches!(term, Term::Aggregate(Function::Minimum | Function::Maximum, _));
        let is_unclear = self.outputs.first().is_some_and(Term::is_aggregate)
            || self.outputs.iter().any(is_extreme);
        // In "cities of staff with the highest average pay", it is the staff that are measured.
        let mut ranked =
            self.rows.top.measure.iter().chain(plan.order.iter().map(|(term, _)| term));
        let is_by_size = plan.having.is_empty() && ranked.any(|term| *term == Term::Count);
        let measures_rows =
            is_measured && matches!(self.role, Role::Identified | Role::Owner) && !is_by_size;
        keys.iter().all(|key| key.field().is_some_and(is_key))
            && (keys.is_empty() || self.is_distinct || !is_unclear)
            && !measures_rows
    }

    /// A ranking within each group, or a comparison with its own average, is beyond a plan.
    fn fits_a_plan(&self, plan: &Plan) -> bool {
        let top = self.rows.top.measure.as_ref();
        if plan.groups.is_empty() {
            return top.is_none() && plan.having.is_empty() && plan.order.is_empty();
        }
        let is_relative = |filter: &Filter| matches!(filter, Filter::Test(_, Test::Versus(..)));
        top.is_none_or(|measure| measure.is_aggregate() && !self.has_groups())
            && !self.rows.filters.iter().any(|filter| filter.has(&is_relative))
            && plan.order.iter().all(|(term, _)| term.is_aggregate() || plan.groups.contains(term))
    }

    /// A row that falls in several groups can be counted once in each, but not summed.
    fn counts_once(&self, plan: &Plan, has_entities: bool) -> bool {
        let mut far =
            plan.groups.iter().filter_map(Term::field).filter(|field| !is_to_one(&field.path));
        far.all(|field| {
            let is_on_route =
                |part: &Filter| matches!(part, Filter::Related(edge, _) if *edge == field.path[0]);
            has_entities
                && !plan.outputs.iter().any(Term::is_additive)
                && self.rows.top.measure.is_none()
                && plan.having.is_empty()
                && !self.rows.filters.iter().any(|filter| filter.has(&is_on_route))
        })
    }

    /// If so, groups with no rows would not have mattered.
    fn keeps_only_large_groups(&self, plan: &Plan) -> bool {
        let is_floor = |filter: &Filter| {
            matches!(filter, Filter::Test(_, Test::Compare(Operator::More | Operator::AtLeast, _)))
        };
        self.rows.top.direction != Some(Direction::Ascending) && plan.having.iter().all(is_floor)
    }
}

/// Whether the term is about the row at the end of the path.
fn belongs(schema: &Schema, term: &Term, path: &JoinPath) -> bool {
    let rest = term.field().and_then(|field| field.path.strip_prefix(&path[..]));
    rest.is_some_and(is_to_one) || identity(schema, path).contains(term)
}

/// The key of the table at the end of a path, which keeps apart two rows of the same name.
fn identity(schema: &Schema, path: &JoinPath) -> Vec<Term> {
    let columns = match path.last() {
        None => Vec::new(),
        Some(last) if last.is_to_parent => last.columns().map(|(_, key)| key).collect(),
        Some(last) => schema[last.to()].key.clone(),
    };
    columns.into_iter().map(|column| Term::Field(Field::new(path.clone(), column))).collect()
}
