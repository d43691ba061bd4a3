//! A whole question: a request, and then clauses in any order until the tokens run out.

use askql_catalog::TableId;

use super::draft::{Draft, Role};
use super::leads::Lead;
use super::{After, At, Parser, Parses, pick};
use crate::offline::english::Word::*;
use crate::offline::join_paths::is_to_one;
use crate::offline::link::Cost;
use crate::offline::plan::{Field, Filter, Function, Plan, Term, Test, Top as Ranking};
use crate::offline::schema::Kind;

impl Parser<'_> {
    /// The readings in which the rows in hand are those of `table`.
    pub(super) fn question(&self, table: TableId) -> Vec<(Plan, Cost)> {
        let (draft, at) = (Draft::new(table), self.skip(At::default(), &[Please, Comma]));
        let mut starts = vec![(draft.clone(), at)];
        for (lead, at) in self.leads(table, at) {
            starts.extend(
                self.groupings(&draft, &lead, at)
                    .into_iter()
                    .map(|(draft, at)| (draft, self.skip(at, &[Comma]))),
            );
        }
        let mut open: Parses<Draft> =
            starts.iter().flat_map(|(draft, at)| self.requests(draft, *at)).collect();
        let mut readings = Vec::new();
        while let Some((draft, at)) = open.pop().filter(|_| self.may_step()) {
            if self.skip(at, &[Stop]).position == self.tokens.len() {
                readings
                    .extend(draft.finish(self.schema).map(|(plan, cost)| (plan, at.cost + cost)));
            } else {
                open.extend(self.clauses(&draft, at));
            }
        }
        readings
    }

    /// "how many orders", "what is the average price", "list the customers"
    fn requests(&self, draft: &Draft, at: At) -> Parses<Draft> {
        let mut found = Vec::new();
        for (_, at) in pick!(self, at, Ask | Sort => ()).into_iter().chain([((), at)]) {
            for (_, at) in pick!(self, at, HowMany => ()) {
                found.extend(self.counted(draft, at));
            }
            found.extend(self.outputs(draft, at));
            let all = self.literally(at, "every").map(|at| at.plus(3));
            found.extend(self.subjects(draft, Role::Listed, all.unwrap_or(self.skip(at, &[All]))));
            found.extend(self.possessions(draft, at));
        }
        found.extend(self.word(at, &[HowMuch]).map(|at| self.sums(draft, at)).unwrap_or_default());
        if let Some(at) = self.literally(at, "what").and_then(|at| self.word(at, &[Do])) {
            for (sum, at) in self.aggregates(draft.rows.table, Function::Sum, at) {
                found.extend(self.word(at, &[AddUp]).map(|at| (draft.clone().showing([sum]), at)));
            }
        }
        found
    }

    /// "Ann's email", "the oldest customer's name"
    fn possessions(&self, draft: &Draft, at: At) -> Parses<Draft> {
        let named = self.adjectives(draft.rows.table, at).into_iter();
        let named = named.filter_map(|(filter, at)| {
            Some((Draft { rows: draft.rows.clone().and(filter)?, ..draft.clone() }, at))
        });
        let owners = named.chain(self.subjects(draft, Role::Owner, at));
        let owners = owners.filter_map(|(draft, at)| Some((draft, self.literally(at, "'s")?)));
        owners.flat_map(|(draft, at)| self.outputs(&draft, at)).collect()
    }

    /// After "how much": "has been paid", of a table named for the verb that has an amount.
    fn sums(&self, draft: &Draft, at: At) -> Parses<Draft> {
        let table = &self.schema[draft.rows.table];
        let numbers: Vec<_> =
            table.columns.iter().filter(|column| column.kind == Kind::Number).collect();
        let [amount] = numbers[..] else { return Vec::new() };
        let is_named = |lead: &Lead| {
            let is_plain = lead.has(&[Be]) && !lead.is_negated() && lead.preposition.is_none();
            is_plain
                && lead
                    .verb
                    .is_some_and(|verb| table.words.iter().all(|noun| noun.root == verb.root))
        };
        let leads = self
            .leads(table.id, at)
            .into_iter()
            .filter(|(lead, _)| is_named(lead) && amount.head.is_in("amount"));
        let sum = Term::Aggregate(Function::Sum, Field::own(amount.id));
        leads
            .map(|(_, at)| {
                (Draft { role: Role::Counted, ..draft.clone().showing([sum.clone()]) }, at)
            })
            .collect()
    }

    /// The noun phrase that names the rows in hand.
    pub(super) fn subjects(&self, draft: &Draft, role: Role, at: At) -> Parses<Draft> {
        let nouns = self.noun(draft.rows.table, at).into_iter();
        nouns.filter_map(|(set, at)| Some((draft.clone().naming(set, role)?, at))).collect()
    }

    fn clauses(&self, draft: &Draft, start: At) -> Parses<Draft> {
        let table = draft.rows.table;
        let mut found = self.more_outputs(draft, start);
        found.extend(self.orderings(draft, start));
        let asides =
            if draft.has_totals() { &[Please, Aside, InTotal][..] } else { &[Please, Aside] };
        found.extend(
            self.word(self.skip(start, &[Comma]), asides)
                .map(|at| (draft.clone(), At { after: start.after, ..at })),
        );
        // In "each type and the number of orders it has", the pronoun is a thing already shown.
        let has_pairs = draft.outputs.len() + draft.groups.len() + draft.entities.len() > 1;
        let pronoun = |at| self.literally(at, "it they them").filter(|_| has_pairs);
        let subject = pronoun(self.skip(start, &[Relative, Do]));
        found.extend(subject.map(|at| (Draft { awaits_verb: true, ..draft.clone() }, at)));
        let by = self.word(start, &[By]).filter(|_| !draft.has_totals());
        if let Some(at) = self.word(start, &[Of]).or(by).filter(|_| draft.role != Role::Listed) {
            found.extend(self.subjects(draft, Role::Owner, self.skip(at, &[All])));
        }
        for (lead, at) in self.leads(table, start) {
            let mut draft = draft.clone();
            draft.awaits_verb |= lead.has(&[Do]) && !lead.is_negated() && lead.is_only(&[Do]);
            let at = At { after: start.after, ..at };
            found.extend(self.groupings(&draft, &lead, at));
            found.extend(self.late_subjects(&draft, &lead, at));
            found.extend(self.closings(&draft, &lead, start, at));
            if lead.has(&[Relate, Have]) && lead.verb.is_none() && !lead.is_negated() {
                found.extend(pronoun(at).map(|at| (draft.clone(), at)));
            }
            let is_early = draft.role == Role::Unnamed;
            let is_open = !(draft.is_closed || lead.has(&[And]) && draft.rows.is_whole());
            for (rows, at) in
                self.restrictions(&draft.rows, &lead, start, at).into_iter().filter(|_| is_open)
            {
                let awaits_verb = draft.awaits_verb || is_early && lead.is_only(&[Be]);
                found.push((Draft { rows, awaits_verb, ..draft.clone() }, at));
            }
        }
        found
    }

    /// "which cities have customers", "which type is the most common"
    fn late_subjects(&self, draft: &Draft, lead: &Lead, at: At) -> Parses<Draft> {
        let mut found = Vec::new();
        if lead.is_negated() || lead.has(&[And, Comma]) || lead.verb.is_some() || lead.is_only(&[])
        {
            return found;
        }
        if draft.role == Role::Unnamed && (lead.preposition.is_none() || lead.has(&[Relate])) {
            let draft = Draft { awaits_verb: !lead.has(&[Have, With, Relate]), ..draft.clone() };
            found.extend(self.subjects(&draft, Role::Witness, self.skip(at, &[All]).plus(1)));
        }
        for (direction, at) in
            pick!(self, self.skip(at, &[Article]), Common(direction) => direction)
        {
            let rows = draft
                .rows
                .clone()
                .ranked(Ranking::by(Term::group_size(draft.rows.table), direction));
            found.extend(
                rows.filter(|_| lead.has(&[Be])).map(|rows| (Draft { rows, ..draft.clone() }, at)),
            );
        }
        found
    }

    /// The verb of "how many orders does Ann have", and the like, which adds nothing.
    fn closings(&self, draft: &Draft, lead: &Lead, start: At, at: At) -> Parses<Draft> {
        let is_explained = lead.verb.is_none_or(|verb| self.names_table(verb, draft.rows.table));
        let is_idle = draft.awaits_verb
            && is_explained
            && !lead.is_negated()
            && !lead.has(&[And, Comma, Relative, With]);
        let is_last =
            self.token(at).is_none() || self.word(at, &[Stop, And, Comma, InTotal]).is_some();
        let closes = is_idle
            && at.position > start.position
            && (is_last || lead.preposition.is_none() && lead.has(&[Have]));
        Vec::from_iter(closes.then(|| {
            (Draft { awaits_verb: false, ..draft.clone() }, At { after: After::Other, ..at })
        }))
    }

    /// "and their ages", ". Give the name."
    fn more_outputs(&self, draft: &Draft, start: At) -> Parses<Draft> {
        let mut found = Vec::new();
        let stop = self.word(start, &[Stop]);
        let Some(at) = self.separator(start).or(stop) else { return found };
        let mut draft = draft.clone();
        draft.is_closed |=
            draft.role != Role::Unnamed && draft.role != Role::Each && draft.has_totals();
        for (_, at) in pick!(self, at, HowMany => ()) {
            found.extend(self.counted(&draft, at));
        }
        for (_, at) in pick!(self, at, Ask => ()) {
            found.extend(self.outputs(&draft, at));
        }
        // In "with a phone and an email", the email is a condition.
        let is_plain = draft.rows.is_whole() || self.word(at, &[Their]).is_some();
        let more = self.outputs(&draft, at).into_iter().filter(|_| stop.is_none());
        found.extend(
            more.filter(|(more, _)| {
                is_plain || more.outputs.last().is_some_and(Term::is_aggregate)
            }),
        );
        found
    }

    /// "for each type", "per month", "by district and year"
    fn groupings(&self, draft: &Draft, lead: &Lead, start: At) -> Parses<Draft> {
        let is_by = lead.is_by() && lead.is_only(&[Preposition, Comma]);
        // "Customers who bought every product" are not a count for each product.
        let is_universal = self.literally(start, "every").is_some()
            && !lead.preposition.is_some_and(|word| word.is_in("for of"))
            && !lead.is_only(&[Do]);
        let each = self.word(start, &[Each, Per]).filter(|_| !is_universal);
        let is_dated = lead.is_by() && lead.verb.is_some();
        let Some(at) = each
            .or((is_by || is_dated).then_some(start))
            .filter(|_| !lead.is_negated() && !lead.has(&[And]))
        else {
            return Vec::new();
        };
        let draft = Draft { is_distinct: draft.is_distinct || draft.has_totals(), ..draft.clone() };
        let mut found = self.keys(&draft, lead, At { after: start.after, ..at });
        for (draft, at) in found.clone() {
            found.extend(
                self.separator(at)
                    .map(|at| self.keys(&draft, &Lead::default(), at))
                    .unwrap_or_default(),
            );
        }
        if each.is_some() && self.word(start, &[Each]).is_some() && lead.verb.is_none() {
            found.extend(self.subjects(
                &Draft { is_distinct: false, ..draft.clone() },
                Role::Each,
                at,
            ));
            // A bare "for each" refers back to what is shown.
            let has_key = draft.outputs.iter().any(|term| !term.is_aggregate());
            found.extend(has_key.then(|| (draft.clone(), at.plus(2))));
        }
        found
    }

    fn keys(&self, draft: &Draft, lead: &Lead, at: At) -> Parses<Draft> {
        let table = draft.rows.table;
        let mut found = Vec::new();
        for (term, at) in self.periods(table, lead, at) {
            let dated =
                term.field().map(|field| Filter::on(field.clone(), Test::Missing).negated());
            let rows = dated
                .filter(|_| lead.verb.is_some())
                .and_then(|filter| draft.rows.clone().and(filter));
            found.push((
                Draft { rows: rows.unwrap_or(draft.rows.clone()), ..draft.clone() }.grouped(term),
                at,
            ));
        }
        for (field, at) in self.fields(table, self.skip(at, &[Their])) {
            if self.explains(lead, &field.path, Some(field.column))
                && self.schema[field.column].source.mask.is_none()
            {
                found.push((draft.clone().grouped(Term::Field(field)), at));
            }
        }
        for ((path, other, mut draft), next) in self.others(draft, at) {
            if self.explains(lead, &path, None) && self.word(at, &[Article]).is_none() {
                let cost = Cost::from(!is_to_one(&path));
                draft.entities.push((path.clone(), self.label(&path, other)));
                found.push((draft, next.plus(cost)));
            }
        }
        found
    }
}
