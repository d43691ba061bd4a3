//! Stage 6: what a plan assumes about values that the profiles do not cover.
//!
//! A profile is a sample, so a format that it suggests is a hypothesis. Each one that the plan
//! depends on becomes an [`Assumption`], which the caller verifies against the whole column.

use askql_catalog::{TableId, TypeKind};
use askql_context::words::is_filler;
use askql_dialect::TextFormat;

use super::plan::{ColumnId, Literal};
use super::schema::{Column, Kind, Schema};
use super::tokens::{Shape, Token};

/// A claim about every value of one column. The proposed SQL is right only if it holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assumption {
    pub table: TableId,
    /// The column's index in its table.
    pub column: usize,
    pub claim: Claim,
    /// Why the question is declined if a row refutes the claim. It quotes no cell.
    pub decline_reason: String,
}

/// What an [`Assumption`] claims of every value that is not NULL.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Claim {
    OneOf(Vec<String>),
    ZeroOrOne,
    /// It is the empty string.
    Empty,
    Format(TextFormat),
    /// In lower case, it is none of these.
    NoneOfLowercase(Vec<String>),
}

/// How a plan depends on a column's stored format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// Tested for equality with a literal.
    Equality,
    /// Compared with a range of dates, or truncated to a period.
    Calendar,
    /// Sorted at the question's request.
    Sort,
    /// Cast, compared, aggregated or tested for NULL.
    Value,
}

/// The tables that a plan reads, and the columns whose format it depends on.
#[derive(Default)]
pub struct Dependencies {
    pub tables: Vec<TableId>,
    pub columns: Vec<(ColumnId, Usage)>,
}

/// The plan's assumptions, or a decline reason if the known values already rule the plan out.
pub fn list_assumptions(
    schema: &Schema,
    tokens: &[Token],
    dependencies: &Dependencies,
) -> Result<Vec<Assumption>, String> {
    let mut assumptions = Vec::new();
    for &(id, usage) in &dependencies.columns {
        if usage == Usage::Sort && is_missorted_as_text(&schema[id]) {
            return Err(format!(
                "{} holds numbers or dates as text in a format that does not sort by value",
                format_column_name(schema, id)
            ));
        }
        assumptions.extend(assume_format(schema, id, usage));
    }
    for &table in &dependencies.tables {
        assumptions.extend(assume_verbs_are_not_values(schema, tokens, table, dependencies));
    }
    let mut unique = Vec::new();
    for assumption in assumptions {
        if !unique.contains(&assumption) {
            unique.push(assumption);
        }
    }
    Ok(unique)
}

/// Why a column cannot be compared, if its known values are in an unsupported format.
pub fn explain_unreadable_format(schema: &Schema, column: &Column) -> Option<String> {
    let expected = match column.source.kind {
        TypeKind::Text
            if column.kind == Kind::Text
                && column.values.iter().any(|value| is_date_like(value)) =>
        {
            "an ISO 8601 date (YYYY-MM-DD)"
        }
        _ if column.kind != Kind::Opaque || column.values.is_empty() => return None,
        TypeKind::Boolean => "one consistent spelling of true or false",
        declared if declared.is_numeric() => "a number",
        _ if column.is_declared_date() => "an ISO 8601 date (YYYY-MM-DD)",
        _ => return None,
    };
    Some(describe_mismatch(schema, column.id, expected))
}

fn assume_format(schema: &Schema, id: ColumnId, usage: Usage) -> Option<Assumption> {
    let (column, dialect) = (&schema[id], schema.catalog.dialect());
    let is_text = column.source.kind == TypeKind::Text;
    let is_unenforced = is_text || !dialect.features().types.enforces_column_types;
    let (claim, expected) = match (&column.kind, usage) {
        _ if column.has_all_values => return None,
        (Kind::Flag(Literal::Text(_)), _) => {
            (Claim::OneOf(column.values.to_vec()), "one consistent spelling of true or false")
        }
        (Kind::Flag(_), _) if is_unenforced || column.source.kind.is_numeric() => {
            (Claim::ZeroOrOne, "0 or 1")
        }
        // With no sample, any value is evidence of whether the column holds numbers or dates.
        (Kind::Text, Usage::Sort | Usage::Equality) if is_text && column.values.is_empty() => {
            (Claim::Empty, "in a known format")
        }
        (_, Usage::Equality) => return None,
        (Kind::Number | Kind::Year, _) if is_unenforced => {
            (Claim::Format(TextFormat::Number), "a number")
        }
        (Kind::Date, _) if is_unenforced => {
            (Claim::Format(TextFormat::IsoDate), "an ISO 8601 date (YYYY-MM-DD)")
        }
        _ => return None,
    };
    let decline_reason = describe_mismatch(schema, id, expected);
    Some(Assumption { table: id.table, column: id.position, claim, decline_reason })
}

/// "Are open" is read as a verb of `opened_on` only if no status column holds 'open'.
fn assume_verbs_are_not_values(
    schema: &Schema,
    tokens: &[Token],
    table_id: TableId,
    dependencies: &Dependencies,
) -> Vec<Assumption> {
    let (table, dialect) = (&schema[table_id], schema.catalog.dialect());
    // In "opened last week" the date confirms the verb.
    let dates = table.columns.iter().filter(|column| {
        column.kind == Kind::Date && !dependencies.columns.contains(&(column.id, Usage::Calendar))
    });
    let nouns: Vec<_> = dates.flat_map(|column| &column.words).chain(&table.words).collect();
    let words = tokens.iter().filter(|token| token.shape == Shape::Word).map(|token| &token.form);
    let verbs: Vec<&str> = words
        .filter(|word| !is_filler(&word.text) && !word.is_in("date time day"))
        .filter(|word| table.words.iter().all(|noun| noun.singular != word.singular))
        .filter(|word| nouns.iter().any(|noun| word.is_verb_of(noun)))
        .map(|word| word.text.as_str())
        .collect();

    let parent_keys = schema.graph.keys().iter().filter(|key| key.child == table_id);
    let parent_labels = parent_keys.flat_map(|key| &schema[key.foreign_key.parent].label);
    let candidates = table.columns.iter().chain(parent_labels.map(|id| &schema[*id]));
    let assume_absent = |column: &Column| {
        let is_known = |verb: &str| column.values.iter().any(|value| value.to_lowercase() == verb);
        let unknown_verbs = verbs.iter().filter(|verb| !is_known(verb));
        let literals =
            Vec::from_iter(unknown_verbs.clone().map(|verb| dialect.string(verb))).join(", ");
        (!literals.is_empty()).then(|| Assumption {
            table: column.id.table,
            column: column.id.position,
            claim: Claim::NoneOfLowercase(unknown_verbs.map(|verb| (*verb).to_owned()).collect()),
            decline_reason: format!(
                "{literals} may be a verb or a value of {}",
                format_column_name(schema, column.id)
            ),
        })
    };
    candidates
        .filter(|column| column.kind == Kind::Text && column.source.kind == TypeKind::Text)
        .filter(|column| !column.has_all_values)
        .filter_map(assume_absent)
        .collect()
}

/// Whether a text column mostly holds numbers or dates whose text order is not their value order.
fn is_missorted_as_text(column: &Column) -> bool {
    if column.kind != Kind::Text || column.source.kind != TypeKind::Text {
        return false;
    }
    let values = column.values.iter().map(|value| value.trim()).filter(|value| !value.is_empty());
    // Each value's pattern has a 0 for every digit, as in 00/00/0000.
    let patterns: Vec<String> =
        values.map(|value| value.replace(|c: char| c.is_ascii_digit(), "0")).collect();
    let is_date_column = column.head.is_in("date");
    let numeric: Vec<&String> = patterns
        .iter()
        .filter(|pattern| pattern.contains('0'))
        .filter(|pattern| is_date_column || !pattern.contains(char::is_alphabetic))
        .collect();
    let Some(first) = numeric.first() else { return false };
    let is_date_without_leading_year =
        !first.starts_with("0000") && (is_date_column || is_date_like(first));
    let has_fixed_width = numeric.iter().all(|pattern| pattern == first);
    2 * numeric.len() >= patterns.len()
        && (!has_fixed_width || is_date_without_leading_year || first.starts_with('-'))
}

/// Whether `text` starts with three numbers that `-`, `/` or `.` separate, as a date in any order does.
pub fn is_date_like(text: &str) -> bool {
    let parts: Vec<&str> =
        text.split([' ', 'T']).next().unwrap_or_default().split(['-', '/', '.']).collect();
    let is_numeric = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
    let widths: Vec<usize> = parts.iter().map(|part| part.len()).collect();
    parts.iter().all(is_numeric) && matches!(widths[..], [4, 1 | 2, 1 | 2] | [1 | 2, 1 | 2, 2 | 4])
}

fn describe_mismatch(schema: &Schema, id: ColumnId, expected: &str) -> String {
    format!("{} holds a value that is not {expected}", format_column_name(schema, id))
}

fn format_column_name(schema: &Schema, id: ColumnId) -> String {
    let column = schema.catalog.dialect().identifier(&schema[id].source.name);
    format!("{}.{column}", schema.catalog.sql_name(id.table))
}
