//! Questions to suggest, made from the names in a schema.

use super::reading::{rows_of, spaced};
use super::schema::{Column, Kind, Schema, Table};

/// A column with more values than this makes a poor example of grouping.
const MAX_CATEGORIES: usize = 12;

/// Questions of varied kinds and tables, the likeliest to be of use first. None is yet checked.
pub fn candidates(schema: &Schema) -> Vec<String> {
    let mut tables: Vec<&Table> = schema.tables.iter().collect();
    let keys = |table: &Table| {
        schema
            .graph
            .keys()
            .iter()
            .filter(|key| key.child == table.id || key.foreign_key.parent == table.id)
            .count()
    };
    tables.sort_by_key(|table| std::cmp::Reverse(keys(table)));
    let questions: Vec<_> = tables.iter().map(|table| about(schema, table)).collect();
    let kinds = questions.first().map_or(0, |kinds| kinds.len());
    let turns =
        (0..questions.len()).flat_map(|round| (0..kinds).map(move |kind| (round + kind, kind)));
    turns.filter_map(|(table, kind)| questions[table % questions.len()][kind].clone()).collect()
}

fn about(schema: &Schema, table: &Table) -> [Option<String>; 5] {
    let plural = |id| rows_of(schema, id);
    let rows = plural(table.id);
    let named = |is_fit: fn(&&Column) -> bool| {
        table.columns.iter().find(is_fit).map(|column| spaced(&column.source.name))
    };
    let category = named(|column| {
        column.kind == Kind::Text
            && column.has_all_values
            && (2..=MAX_CATEGORIES).contains(&column.values.len())
            && !column.head.is_in("name title id")
    });
    let number = named(|column| column.kind == Kind::Number);
    let children = schema
        .graph
        .keys()
        .iter()
        .find(|key| key.foreign_key.parent == table.id && key.child != table.id);
    let children = children.map(|key| plural(key.child));
    [
        category.map(|category| format!("How many {rows} are there for each {category}?")),
        number.map(|number| format!("What is the average {number} of {rows}?")),
        children
            .as_ref()
            .map(|children| format!("What are the top 5 {rows} by number of {children}?")),
        Some(format!("How many {rows} are there?")),
        children.map(|children| format!("How many {rows} have no {children}?")),
    ]
}
