//! Worked examples on the database's own tables.
//!
//! A small model follows an example far better than a rule, and it copies the example's names, so
//! those must be real. These show the shapes that it most often gets wrong.

use askql_catalog::{TableId, TypeKind, VisibleCatalog, VisibleTable, looks_secret};
use askql_context::{one_line, words};

use crate::Turn;

/// A few questions about `tables`, with their queries. It reads no rows.
pub fn patterns(catalog: &VisibleCatalog, tables: &[TableId]) -> Vec<Turn> {
    let shown = || tables.iter().map(|id| &catalog[*id]);
    let measured = shown().find_map(|table| about_a_number(catalog, table));
    let linked = shown().find_map(|table| about_a_key(catalog, table, tables));
    let turn = |(question, sql): (String, String)| Turn {
        question: one_line(&question),
        sql: Some(one_line(&sql)),
        clarification: None,
    };
    measured.into_iter().flatten().chain(linked.into_iter().flatten()).map(turn).collect()
}

fn about_a_number(catalog: &VisibleCatalog, table: &VisibleTable) -> Option<[(String, String); 3]> {
    let label =
        Name::of_column(catalog, table, plain_column(table, |kind| kind == TypeKind::Text)?);
    let at = plain_column(table, TypeKind::is_numeric)?;
    let (number, from) = (Name::of_column(catalog, table, at), Name::of_table(catalog, table));
    let select = format!("SELECT {} FROM {}", label.sql, from.sql);
    let sorts_nulls_first = catalog.dialect().features().evaluation.sorts_nulls_first_descending;
    let nulls = if table.columns[at].nullable && sorts_nulls_first { " NULLS LAST" } else { "" };
    Some([
        (
            format!(
                "What is the {} of the {} with the highest {}?",
                label.words, from.words, number.words
            ),
            format!("{select} ORDER BY {} DESC{nulls} LIMIT 1", number.sql),
        ),
        (
            format!(
                "Which {} has both {} with {} above 9 and below 2?",
                label.words, from.words, number.words
            ),
            format!("{select} WHERE {0} > 9 INTERSECT {select} WHERE {0} < 2", number.sql),
        ),
        (
            format!("What is the average {} for each {}?", number.words, label.words),
            format!("SELECT {0}, avg({1}) FROM {2} GROUP BY {0}", label.sql, number.sql, from.sql),
        ),
    ])
}

fn about_a_key(
    catalog: &VisibleCatalog,
    child: &VisibleTable,
    shown: &[TableId],
) -> Option<[(String, String); 2]> {
    child.links.iter().filter(|link| link.parent != child.id && shown.contains(&link.parent)).find_map(|link| {
        let parent = &catalog[link.parent];
        let ([key], [id]) = (&link.columns[..], &link.parent_columns[..]) else { return None };
        let label = Name::of_column(catalog, parent, plain_column(parent, |kind| kind == TypeKind::Text)?);
        let (key, id) = (Name::of_column(catalog, child, *key).sql, Name::of_column(catalog, parent, *id).sql);
        let (one, many) = (Name::of_table(catalog, parent), Name::of_table(catalog, child));
        Some([
            (
                format!("What is the {} of the {} with the most {}?", label.words, one.words, many.words),
                format!(
                    "SELECT T1.{0} FROM {1} AS T1 JOIN {2} AS T2 ON T1.{id} = T2.{key} \
                     GROUP BY T1.{id}, T1.{0} ORDER BY count(*) DESC LIMIT 1",
                    label.sql, one.sql, many.sql
                ),
            ),
            (
                format!("How many {} do not have any {}?", one.words, many.words),
                format!(
                    "SELECT count(*) FROM {} WHERE {id} NOT IN (SELECT {key} FROM {} WHERE {key} IS NOT NULL)",
                    one.sql, many.sql
                ),
            ),
        ])
    })
}

/// A column of a wanted kind that is no key, mask or secret; a name if the table has one.
fn plain_column(table: &VisibleTable, is_wanted: fn(TypeKind) -> bool) -> Option<usize> {
    let ends_in = |at: usize, word: &str| {
        words::split(&table.columns[at].name).last().is_some_and(|last| last == word)
    };
    let is_key = |at: usize| {
        table.primary_key.contains(&at)
            || table.links.iter().any(|link| link.columns.contains(&at))
            || ends_in(at, "id")
    };
    let is_plain = |at: &usize| {
        let column = &table.columns[*at];
        is_wanted(column.kind)
            && column.mask.is_none()
            && !looks_secret(&column.name)
            && !is_key(*at)
    };
    (0..table.columns.len()).filter(is_plain).min_by_key(|at| !ends_in(*at, "name"))
}

/// A table or column, as a question and as a query would name it.
struct Name {
    words: String,
    sql: String,
}

impl Name {
    fn of_table(catalog: &VisibleCatalog, table: &VisibleTable) -> Self {
        Self { words: words::split(&table.name.name).join(" "), sql: catalog.sql_name(table.id) }
    }

    fn of_column(catalog: &VisibleCatalog, table: &VisibleTable, at: usize) -> Self {
        let name = &table.columns[at].name;
        Self { words: words::split(name).join(" "), sql: catalog.dialect().identifier(name) }
    }
}
