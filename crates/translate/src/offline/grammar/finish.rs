//! The rules by which a draft becomes a plan, or turns out to be a misreading.

use super::draft::{Draft, Role};
use crate::offline::join_paths::{is_same_entity, is_to_one};
use crate::offline::link::Cost;
use crate::offline::plan::{Field, Filter, Plan, Set, Term, Test};
use crate::offline::schema::{Kind, Schema};

/// The cost of rows that the question never names.
const UNNAMED: Cost = 2;

impl Draft {
    pub fn finish(mut self, schema: &Schema) -> Option<(Plan, Cost)> {
        let mut plan = Plan::new(Set::all(self.rows.table), Vec::new());
        let is_measured = self.lift_group_terms(&mut plan)?;
        if self.is_amount && self.has_totals() != self.means_a_sum(schema) {
            return None;
        }
        let mut cost = match is_measured || self.has_totals() {
            true => self.finish_groups(schema, &mut plan, is_measured)?,
            false => self.finish_rows(schema, &mut plan)?,
        };
        if self.role == Role::Unnamed && !is_measured {
            cost += self.unnamed_cost(schema)?;
        }
        if let Some(measure) = self.rows.top.measure.clone().filter(|_| self.rows.top.is_shown) {
            let is_own = matches!(&measure, Term::Field(field) if field.path.is_empty());
            let is_shown = is_own && plan.outputs.contains(&Term::Everything);
            plan.show((!is_shown).then_some(&measure));
        }
        let is_reordered = self.rows.top.measure.is_some() && !plan.order.is_empty();
        plan.rows = self.rows;
        (plan.rows.is_complete() && !is_reordered).then_some((plan, cost))
    }

    /// Whether an amount is that of many rows together, since none is named or picked out.
    fn means_a_sum(&self, schema: &Schema) -> bool {
        let picks_a_row = |filter: &Filter| matches!(filter, Filter::Test(Term::Field(field), Test::OneOf(_)) if schema.identifies(field.column));
        self.has_groups()
            || self.role == Role::Unnamed
                && self.outputs.len() == 1
                && !self.rows.filters.iter().any(picks_a_row)
    }

    /// Moves totals of the rows in hand to where they belong, and says whether there were any.
    fn lift_group_terms(&mut self, plan: &mut Plan) -> Option<bool> {
        let tested = self.rows.filters.iter_mut().filter_map(|filter| match filter {
            Filter::Test(term, _) => Some(term),
            _ => None,
        });
        let sorted = self.order.iter_mut().map(|(term, _)| term);
        let mut sets = Vec::new();
        for term in tested.chain(&mut self.rows.top.measure).chain(sorted) {
            if let Term::Rollup(path, set, inner) = term.clone()
                && path.is_empty()
            {
                sets.push(*set);
                *term = *inner;
            }
        }
        let is_on_groups =
            |filter: &mut Filter| matches!(filter, Filter::Test(term, _) if term.is_aggregate());
        plan.having = self.rows.filters.extract_if(.., is_on_groups).collect();
        plan.order = std::mem::take(&mut self.order);
        // Conditions on the rows of one total would narrow every other total too.
        let totals = sets.len() + self.outputs.iter().filter(|term| term.is_aggregate()).count();
        if totals > 1 && sets.iter().any(|set| !set.is_whole()) {
            return None;
        }
        let is_measured = !sets.is_empty();
        self.rows = sets.into_iter().try_fold(self.rows.clone(), Set::merged)?;
        Some(is_measured)
    }

    /// Rows that are never named may only be looked up. "Which region has a population over a
    /// million" is not about the region's countries one by one.
    fn unnamed_cost(&self, schema: &Schema) -> Option<Cost> {
        // "The names of customers" are not those of something else that customers have.
        if self.is_contested && self.is_related() {
            return None;
        }
        let only_totals = self.outputs.iter().all(Term::is_aggregate) && self.groups.is_empty();
        let is_lookup = |filter: &Filter| match filter {
            Filter::Test(_, Test::OneOf(_) | Test::During(..)) => true,
            Filter::Related(edge, _) => edge.is_to_parent,
            _ => {
                only_totals
                    && !filter
                        .has(&|part| matches!(part, Filter::Related(edge, _) if !edge.is_to_parent))
            }
        };
        let is_ranked =
            self.rows.top.measure.as_ref().is_some_and(|term| self.outputs != [term.clone()]);
        let is_plain = !is_ranked && self.rows.filters.iter().all(is_lookup);
        let mut own = self.fields().filter(|field| field.path.is_empty());
        let is_sound = own.any(|field| is_plain || schema.is_label(field.column));
        is_sound.then_some(UNNAMED - Cost::from(self.is_hinted) + Cost::from(self.is_related()))
    }

    /// A list, with one line for each row.
    fn finish_rows(&self, schema: &Schema, plan: &mut Plan) -> Option<Cost> {
        let is_period = |term: &Term| matches!(term, Term::Period(..));
        if self.has_groups()
            || self.outputs.iter().any(is_period)
            || self.fields().any(|field| !is_to_one(&field.path))
        {
            return None;
        }
        plan.outputs = self.row_names(schema);
        plan.show(&self.outputs);
        // "The names of customers with orders" are those of customers, not one for each order.
        let is_anothers =
            |term: &Term| term.field().is_some_and(|field| !is_same_entity(&field.path));
        let shows_only_others = plan.outputs.iter().all(is_anothers);
        if shows_only_others
            && self.role <= Role::Owner
            && self.fields().any(|field| schema.identifies(field.column))
        {
            return None;
        }
        let may_be_distinct = self.rows.top.measure.is_none()
            && plan.order.iter().all(|(term, _)| plan.outputs.contains(term))
            && self.fields().all(|field| schema[field.column].source.mask.is_none());
        plan.is_distinct =
            may_be_distinct && (self.is_distinct || self.asks_for_categories(schema));
        (plan.is_distinct || !self.is_distinct).then_some(shows_only_others.into())
    }

    /// What stands for each row, when the rows themselves are asked for.
    fn row_names(&self, schema: &Schema) -> Vec<Term> {
        let own: Vec<&Field> = self.fields().filter(|field| field.path.is_empty()).collect();
        let is_wanted = match self.role {
            Role::Listed => !own.iter().any(|field| schema.identifies(field.column)),
            Role::Each => self.outputs.iter().all(|term| matches!(term, Term::Rollup(..))),
            _ => false,
        };
        match &schema[self.rows.table].label[..] {
            _ if !is_wanted => Vec::new(),
            [] if own.is_empty() => vec![Term::Everything],
            label => label.iter().map(|column| Term::Field(Field::own(*column))).collect(),
        }
    }

    /// "Which cities have customers" wants each city once.
    fn asks_for_categories(&self, schema: &Schema) -> bool {
        let is_category = |field: &Field| {
            schema[field.column].kind == Kind::Text && !schema.identifies(field.column)
        };
        (self.role == Role::Witness || self.role == Role::Unnamed && self.rows.is_whole())
            && self.outputs.iter().all(|term| term.field().is_some_and(is_category))
    }
}
