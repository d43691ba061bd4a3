//! Stage 5: says a plan back in words, so that the asker can see how they were understood.

use askql_catalog::{JoinEdge, TableId};
use askql_context::words;

use super::plan::{
    Direction, Field, Filter, Function, Literal, Operator, Place, Plan, Set, Term, Test, Unit,
};
use super::schema::Schema;

/// "Count of permits where status is 'issued', by type"
pub fn say(schema: &Schema, plan: &Plan) -> String {
    let mut letters = Reader(schema).plan(plan).chars().collect::<Vec<_>>().into_iter();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The name of a computed column of the answer: `average_price`.
pub fn heading(schema: &Schema, table: TableId, term: &Term) -> String {
    let words = match term {
        Term::Count => rows_of(schema, table),
        Term::Rollup(_, set, inner) => return heading(schema, set.table, inner),
        Term::Period(_, unit) => unit_name(*unit).to_owned(),
        Term::Aggregate(function, field) => {
            format!("{} {}", function_name(*function), spaced(&schema[field.column].source.name))
        }
        Term::Everything | Term::Field(_) => Reader(schema).term(term),
    };
    words.replace("number of ", "").replace(' ', "_")
}

/// What a table's rows are called, in the plural.
pub fn rows_of(schema: &Schema, table: TableId) -> String {
    let noun = spaced(&schema.catalog[table].name.name);
    match noun.strip_suffix('y') {
        Some(rest) if !rest.ends_with(['a', 'e', 'o', 'u']) => format!("{rest}ies"),
        _ if noun.ends_with('s') || noun.ends_with("people") => noun,
        _ if noun.ends_with('x') || noun.ends_with("ch") || noun.ends_with("sh") => noun + "es",
        _ => noun + "s",
    }
}

pub fn spaced(name: &str) -> String {
    words::split(name).join(" ")
}

struct Reader<'a>(&'a Schema<'a>);

impl Reader<'_> {
    fn plan(&self, plan: &Plan) -> String {
        let (keys, mut shown): (Vec<&Term>, Vec<&Term>) =
            plan.outputs.iter().partition(|term| plan.groups.contains(term));
        let is_grouped = !shown.is_empty() && !keys.is_empty();
        if shown.is_empty() {
            shown.clone_from(&keys);
        }
        let distinct = if plan.is_distinct { "distinct " } else { "" };
        let mut text = format!("{distinct}{} of {}", self.terms(&shown), self.rows(&plan.rows));
        if is_grouped {
            text += &format!(", by {}", self.terms(&keys));
        }
        if !plan.having.is_empty() {
            text += &format!(", keeping the groups {}", self.filters(&plan.having));
        }
        for (term, direction) in &plan.order {
            let direction = if *direction == Direction::Descending { ", descending" } else { "" };
            text += &format!(", sorted by {}{direction}", self.term(term));
        }
        text + &self.top(&plan.rows)
    }

    fn rows(&self, set: &Set) -> String {
        format!("{} {}", self.table(set.table), self.filters(&set.filters)).trim_end().to_owned()
    }

    fn top(&self, set: &Set) -> String {
        let end =
            if set.top.direction == Some(Direction::Ascending) { "lowest" } else { "highest" };
        let Some(measure) = set.top.measure.as_ref().map(|term| self.term(term)) else {
            return String::new();
        };
        match set.top.count.unwrap_or(1) {
            _ if set.keeps_ties() => format!(", keeping those with the {end} {measure}"),
            1 => format!(", keeping one with the {end} {measure} (others may tie)"),
            count => format!(", keeping {count} with the {end} {measure}"),
        }
    }

    /// The name that tells it from any other table.
    fn table(&self, table: TableId) -> String {
        Vec::from_iter(self.0.catalog.name_parts(table).into_iter().map(spaced)).join(".")
    }

    fn terms(&self, terms: &[&Term]) -> String {
        listed(terms.iter().map(|term| self.term(term)).collect(), "and")
    }

    fn term(&self, term: &Term) -> String {
        match term {
            Term::Everything => "all columns".to_owned(),
            Term::Field(field) => self.field(field),
            Term::Period(field, unit) => format!("{} of {}", unit_name(*unit), self.field(field)),
            Term::Count => "count".to_owned(),
            Term::Aggregate(function, field) => {
                format!("{} {}", function_name(*function), self.field(field))
            }
            Term::Rollup(path, set, inner) => {
                format!("{} of {}{}", self.term(inner), self.rows(set), self.via(path))
            }
        }
    }

    fn field(&self, field: &Field) -> String {
        let name = spaced(&self.0[field.column].source.name);
        match field.path.is_empty() {
            true => name,
            false => {
                format!("{name} in {}{}", self.table(field.column.table), self.via(&field.path))
            }
        }
    }

    /// The tables along the way, and the key wherever there is a choice of keys.
    fn via(&self, path: &[JoinEdge]) -> String {
        let mut steps = Vec::new();
        for (index, edge) in path.iter().enumerate() {
            let rivals = self.0.graph.keys().iter().filter(|key| {
                (key.child, key.foreign_key.parent) == (edge.key.child, edge.key.foreign_key.parent)
            });
            if rivals.count() > 1 {
                steps.extend(
                    edge.key
                        .foreign_key
                        .columns
                        .iter()
                        .map(|own| spaced(&self.0[edge.key.child].columns[*own].source.name)),
                );
            }
            steps.extend((index + 1 < path.len()).then(|| self.table(edge.to())));
        }
        if steps.is_empty() { String::new() } else { format!(" (through {})", steps.join(", ")) }
    }

    fn filters(&self, filters: &[Filter]) -> String {
        Vec::from_iter(filters.iter().map(|filter| self.filter(filter, false))).join(" and ")
    }

    fn filter(&self, filter: &Filter, is_negated: bool) -> String {
        match filter {
            Filter::Test(term, test) => {
                format!("where {} {}", self.term(term), self.test(test, is_negated))
            }
            Filter::Not(inner) => self.filter(inner, !is_negated),
            Filter::Any(filters) => {
                let parts =
                    Vec::from_iter(filters.iter().map(|filter| self.filter(filter, is_negated)));
                format!("({})", parts.join(if is_negated { " and " } else { " or " }))
            }
            Filter::Related(edge, set) => {
                let relation = [["with", "with no"], ["of", "not of"]]
                    [usize::from(edge.is_to_parent)][usize::from(is_negated)];
                let rows = self.rows(set) + &self.top(set);
                let rows = if set.is_whole() { rows } else { format!("[{rows}]") };
                format!("{relation} {rows}{}", self.via(std::slice::from_ref(edge)))
            }
        }
    }

    fn test(&self, test: &Test, is_negated: bool) -> String {
        let said = match test {
            Test::OneOf(literals) => listed(literals.iter().map(literal).collect(), "or"),
            Test::Compare(operator, bound) => {
                format!("{} {}", operator_name(*operator), literal(bound))
            }
            Test::Between(low, high) => format!("from {} to {}", literal(low), literal(high)),
            Test::Versus(operator, plan) => {
                format!("{} the [{}]", operator_name(*operator), self.plan(plan))
            }
            Test::During(from, until) => match (from, until.and_then(|day| day.yesterday().ok())) {
                (Some(from), Some(last)) => format!("from {from} to {last}"),
                (Some(from), None) => format!("on or after {from}"),
                (None, last) => format!("on or before {}", last.unwrap_or_default()),
            },
            Test::Missing => "missing".to_owned(),
            Test::Matches(Place::Start, text) => format!("text that starts with '{text}'"),
            Test::Matches(Place::Anywhere, text) => format!("text that contains '{text}'"),
            Test::Matches(Place::End, text) => format!("text that ends with '{text}'"),
        };
        format!("is {}{said}", if is_negated { "not " } else { "" })
    }
}

/// "a, b and c"
pub fn listed(mut parts: Vec<String>, joint: &str) -> String {
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { format!("{} {joint} {last}", parts.join(", ")) }
}

fn literal(literal: &Literal) -> String {
    match literal {
        Literal::Number(digits) => digits.clone(),
        Literal::Text(text) => format!("'{text}'"),
        Literal::Truth(truth) => truth.to_string(),
    }
}

fn function_name(function: Function) -> &'static str {
    match function {
        Function::Sum => "sum of",
        Function::Average => "average",
        Function::Minimum => "minimum",
        Function::Maximum => "maximum",
        Function::CountDistinct => "number of distinct",
    }
}

fn operator_name(operator: Operator) -> &'static str {
    match operator {
        Operator::Equal => "exactly",
        Operator::Less => "less than",
        Operator::AtMost => "at most",
        Operator::More => "more than",
        Operator::AtLeast => "at least",
    }
}

fn unit_name(unit: Unit) -> &'static str {
    match unit {
        Unit::Day => "day",
        Unit::Week => "week",
        Unit::Month => "month",
        Unit::Quarter => "quarter",
        Unit::Year => "year",
    }
}
