//! Noun phrases: "the 3 oldest open complaints that have no violation".

use askql_catalog::{JoinPath, TableId};

use super::leads::Lead;
use super::{After, At, Parser, Parses, pick};
use crate::offline::english::Word::*;
use crate::offline::join_paths::{is_same_entity, is_to_one};
use crate::offline::link::Meaning;
use crate::offline::plan::{Direction, Filter, Set, Term, Top as Ranking};

/// How many tokens may stand between a phrase's start and its noun.
const MAX_MODIFIERS: usize = 8;

impl Parser<'_> {
    /// A table's name with the words before it.
    pub(super) fn noun(&self, table: TableId, at: At) -> Parses<Set> {
        let at = self.skip(at, &[Article, Their]);
        let at = self.skip(at, &[Distinct]);
        let mut open = vec![(Set::all(table), at)];
        let bottom = self.word(at, &[Bottom]);
        if let Some((count, at)) = self.top_count(bottom.unwrap_or(at)) {
            let direction = bottom.map(|_| Direction::Ascending);
            let top = Ranking { count: Some(count), direction, ..Ranking::default() };
            open.push((Set { top, ..Set::all(table) }, at));
        }
        let mut nouns = Vec::new();
        while let Some((set, at)) = open.pop().filter(|_| self.may_step()) {
            let names = self.meanings(at).filter(|(meaning, _)| **meaning == Meaning::Table(table));
            let is_plural = |at: At| self.tokens[at.position - 1].form.is_plural();
            nouns
                .extend(names.map(|(_, at)| (Set { is_plural: is_plural(at), ..set.clone() }, at)));
            for (filter, at) in self.adjectives(table, at) {
                open.extend(set.clone().and(filter).map(|set| (set, at)));
            }
            for (top, at) in self.superlatives(table, at) {
                let (count, at) =
                    self.top_count(at).map_or((None, at), |(count, at)| (Some(count), at));
                open.extend(set.clone().ranked(Ranking { count, ..top }).map(|set| (set, at)));
            }
        }
        nouns
    }

    /// The 5 of "top 5" or of "5 oldest".
    pub(super) fn top_count(&self, at: At) -> Option<(u64, At)> {
        let (digits, at) = self.number(self.skip(at, &[Top]))?;
        Some((digits.parse().ok().filter(|count| (1..=1000).contains(count))?, at))
    }

    /// The tables whose names come soon enough to be the noun of a phrase that starts here.
    pub(super) fn tables_ahead(&self, at: At) -> Vec<TableId> {
        let ahead = self.mentions.iter().skip(at.position).take(MAX_MODIFIERS).flatten();
        let mut tables = Vec::new();
        for mention in ahead {
            if let Meaning::Table(table) = mention.meaning
                && !tables.contains(&table)
            {
                tables.push(table);
            }
        }
        tables
    }

    /// A whole noun phrase, of any table.
    pub(super) fn sets(&self, at: At) -> Parses<Set> {
        let known = self.sets.borrow().get(&at.position).cloned();
        let sets = known.unwrap_or_else(|| {
            let start = At { position: at.position, ..At::default() };
            let nouns =
                self.tables_ahead(start).into_iter().flat_map(|table| self.noun(table, start));
            let sets: Parses<Set> = nouns.flat_map(|(set, at)| self.restricted(set, at)).collect();
            self.sets.borrow_mut().insert(at.position, sets.clone());
            sets
        });
        sets.into_iter().map(|(set, end)| (set, end.plus(at.cost))).collect()
    }

    /// A noun phrase, with each path to it from `table`.
    pub(super) fn related_sets(&self, table: TableId, at: At) -> Parses<(JoinPath, Set)> {
        let routed = |(set, at): (Set, At)| {
            let paths = self.schema.paths(table, set.table).into_iter();
            paths.map(move |path| {
                let after = if is_to_one(&path) { After::Parent } else { After::Children };
                let after = if at.after == After::Participle { at.after } else { after };
                ((path, set.clone()), At { after, ..at })
            })
        };
        self.sets(at).into_iter().flat_map(routed).collect()
    }

    /// An inner set, with any number of the conditions that follow it.
    pub(super) fn restricted(&self, set: Set, at: At) -> Parses<Set> {
        let (mut open, mut sets) = (vec![(set, at, false)], Vec::new());
        while let Some((set, at, has_clause)) = open.pop() {
            for (lead, next) in self.leads(set.table, at) {
                if !lead.is_main_verb() && !lead.has(&[Comma]) && (has_clause || !lead.has(&[And]))
                {
                    let longer = self.restrictions(&set, &lead, at, next);
                    open.extend(longer.into_iter().map(|(set, at)| (set, at, true)));
                }
            }
            if set.is_complete() {
                sets.push((set, at));
            }
        }
        sets
    }

    /// The set with one more condition or ranking. Its lead runs from `start` to `at`.
    pub(super) fn restrictions(&self, set: &Set, lead: &Lead, start: At, at: At) -> Parses<Set> {
        // Words belong to the nearest noun that they fit, but "orders of customers in 2024" may
        // well be about the orders.
        let is_loose = lead.has(&[And]) || lead.is_main_verb();
        let at = match start.after {
            After::Children if !is_loose => at.plus(1),
            After::Parent if !is_loose && lead.has(&[Relative, With]) => at.plus(1),
            _ => At { after: start.after, ..at },
        };
        let filtered = self.alternatives(set.table, lead, at).into_iter();
        let filtered = filtered.filter_map(|(filter, at)| Some((set.clone().and(filter)?, at)));
        let ranked = self.rankings(set, lead, at).into_iter();
        let ranked = ranked.filter_map(|(top, at)| Some((set.clone().ranked(top)?, at)));
        filtered.chain(ranked).collect()
    }

    /// A condition, or several joined by "or".
    fn alternatives(&self, table: TableId, lead: &Lead, at: At) -> Parses<Filter> {
        let mut found = self.conditions(table, lead, self.skip(at, &[Either]));
        // "A and B or C" and "not A or B" each have two meanings.
        for (first, at) in
            found.clone().into_iter().filter(|_| !lead.is_negated() && !lead.has(&[And]))
        {
            let Some(at) = self.word(self.skip(at, &[Comma]), &[Or]) else { continue };
            for (next, at) in self.leads(table, at) {
                let next = if next.is_only(&[]) { lead } else { &next };
                let others = self.alternatives(table, next, at.plus(1)).into_iter();
                let others = others.filter(|(_, at)| self.word(*at, &[And]).is_none());
                found.extend(
                    others.map(|(other, at)| (Filter::Any(vec![first.clone(), other]), at)),
                );
            }
        }
        found
    }

    /// "with an open violation", "of the oldest customer", "that are not inspectors"
    pub(super) fn relations(&self, table: TableId, lead: &Lead, at: At) -> Parses<Filter> {
        if !lead.relates() && !lead.has(&[Be]) || self.word(at, &[Their]).is_some() {
            return Vec::new();
        }
        let start = self.skip(at, &[All]);
        let is_universal = start.position > at.position || self.literally(at, "all").is_some();
        let mut found = Vec::new();
        for ((path, set), at) in self.related_sets(table, start) {
            let back: JoinPath = path.iter().map(|edge| edge.reversed()).collect();
            // "Of the department" and "by customers" hardly narrow anything, so they mean more.
            let is_idle = lead.is_only(&[Preposition]) && set.is_whole() && !is_universal;
            let fits = (lead.relates() || is_same_entity(&path) || is_same_entity(&back))
                && (!is_universal || is_to_one(&path))
                && (set.top.measure.is_none() || !lead.is_negated())
                && !is_idle
                && self.explains(lead, &path, None);
            if fits && !path.is_empty() {
                found.push((set.reached_by(&path), at.plus(1)));
            }
        }
        found
    }

    /// "have never ordered", "were inspected in 2024": the verb alone names the related rows.
    pub(super) fn deeds(&self, table: TableId, lead: &Lead, at: At) -> Parses<Filter> {
        let mut found = Vec::new();
        let is_finite = lead.has(&[Be, Do, Have, Not])
            || lead.verb.is_some_and(|verb| verb.text.ends_with("ed"));
        let is_a_state =
            lead.verb.is_some() && self.is_own_value(table, At { position: at.position - 1, ..at });
        for (set, at) in
            self.sets_named_by(lead, at).into_iter().filter(|_| is_finite && !is_a_state)
        {
            // "How many products were ordered" may be asking for a quantity.
            let is_clear =
                |path: &JoinPath| !is_to_one(path) && (lead.is_negated() || path.len() == 1);
            for path in self.schema.paths(table, set.table).into_iter().filter(is_clear) {
                found.push((
                    set.clone().reached_by(&path),
                    At { after: After::Participle, ..at.plus(3) },
                ));
            }
        }
        found
    }

    /// The rows of the table that the lead's verb stands for, with the conditions that follow.
    pub(super) fn sets_named_by(&self, lead: &Lead, at: At) -> Parses<Set> {
        let Some(verb) = lead.verb.filter(|_| lead.preposition.is_none()) else {
            return Vec::new();
        };
        let named = self.schema.tables.iter().filter(|table| self.is_deed(verb, table.id));
        let sets = named.flat_map(|table| self.restricted(Set::all(table.id), at));
        // Whatever follows the verb is about the deed.
        let is_last =
            |at: At| self.token(at).is_none() || self.word(at, &[Stop, Comma, And]).is_some();
        sets.filter(|(set, at)| is_last(*at) && set.top.measure.is_none()).collect()
    }

    /// "oldest", "most expensive", "highest rated"; or "largest", to be followed by "by area".
    pub(super) fn superlatives(&self, table: TableId, at: At) -> Parses<Ranking> {
        let mut tops = Vec::new();
        for (scale, at) in pick!(self, at, Superlative(scale) => scale) {
            let fields = self.scale(table, scale).into_iter();
            tops.extend(
                fields.map(|(field, direction)| (Ranking::by(Term::Field(field), direction), at)),
            );
        }
        for (direction, at) in pick!(self, at, Extreme(direction) => direction) {
            tops.push((Ranking { direction: Some(direction), ..Ranking::default() }, at));
            let fields = self.fields(table, at).into_iter();
            let fields = fields.filter(|(field, _)| {
                is_same_entity(&field.path) && self.schema[field.column].is_ordered()
            });
            tops.extend(fields.map(|(field, at)| (Ranking::by(Term::Field(field), direction), at)));
        }
        tops
    }
}
