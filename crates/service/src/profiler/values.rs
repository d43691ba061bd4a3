//! Finds which columns hold the values that a question mentions.

use std::collections::BTreeSet;
use std::sync::Arc;

use askql_catalog::{TableId, TableProfile};
use askql_context::{Mention, Question};
use askql_engine::Value;
use askql_guard::Rejection;
use askql_guard::ast::{ProbeExpr, ProbeQuery};

use super::Profiler;
use super::batch::{Priority, Probe};
use super::columns::{MAX_VALUE_CHARS, list_text_columns};

/// The most rows of a table that the engine searches.
const MAX_SEARCHED_ROWS: u64 = 200_000;
const MAX_SEARCHED_COLUMNS: usize = 24;
const MAX_PHRASES: usize = 48;
const MAX_MATCHES: usize = 1024;

impl Profiler<'_> {
    /// The stored values of `tables` that `question` mentions, sorted. A table that cannot be read
    /// adds none, so the list shows only that values are present.
    pub async fn find_mentions(&self, question: &str, tables: &[TableId]) -> Vec<Mention> {
        let question = Question::new(question);
        let profiles = self.read_available_profiles(tables).await;
        let (mut found, _) =
            self.search_columns(tables, &profiles, &question.names(), Priority::Optional).await;
        found.extend(
            tables
                .iter()
                .zip(&profiles)
                .flat_map(|(id, profile)| question.mentions_in(*id, profile)),
        );
        found.into_iter().collect()
    }

    /// The stored values of `tables` that equal one of `phrases` but for case, sorted. Fails if a
    /// table cannot be read.
    pub async fn look_up_values(
        &self,
        tables: &[TableId],
        phrases: &[String],
    ) -> Result<Vec<Mention>, Rejection> {
        let profiles = self.read_profiles(tables, Priority::Required).await;
        let profiles = profiles.into_iter().collect::<Result<Vec<_>, _>>()?;
        let (mut found, failure) =
            self.search_columns(tables, &profiles, phrases, Priority::Required).await;
        failure.map_or(Ok(()), Err)?;
        let lower_case_phrases: BTreeSet<String> =
            phrases.iter().map(|phrase| phrase.to_lowercase()).collect();
        for (&table, profile) in tables.iter().zip(&profiles) {
            for (column, known) in profile.values.iter().enumerate() {
                let values = known.iter().flat_map(|known| &known.values);
                let matches =
                    values.filter(|value| lower_case_phrases.contains(&value.to_lowercase()));
                found.extend(matches.map(|value| Mention { table, column, value: value.clone() }));
            }
        }
        Ok(found.into_iter().collect())
    }

    /// Asks the engine about the columns whose profiles do not hold every value: one probe a table.
    /// Returns the matches and the first failure.
    async fn search_columns(
        &self,
        tables: &[TableId],
        profiles: &[Arc<TableProfile>],
        phrases: &[String],
        priority: Priority,
    ) -> (BTreeSet<Mention>, Option<Rejection>) {
        let columns: Vec<Vec<usize>> = tables.iter().zip(profiles).map(|(id, profile)| {
            let is_partial = |index: &usize| matches!(profile.values.get(*index), Some(Some(known)) if !known.is_complete);
            list_text_columns(&self.context.catalog()[*id]).into_iter().filter(is_partial).take(MAX_SEARCHED_COLUMNS).collect()
        }).collect();
        let forms = list_lower_case_forms(phrases);
        let probes = tables
            .iter()
            .zip(&columns)
            .map(|(id, columns)| build_search_probe(*id, columns, &forms));
        let results = self.run_batch(probes.collect(), priority).await;
        let first_failure = results.iter().find_map(|result| result.as_ref().err()).cloned();

        let mut found = BTreeSet::new();
        for ((&table, columns), result) in tables.iter().zip(&columns).zip(results) {
            for row in result.into_iter().flatten().flat_map(|read| read.rows) {
                found.extend(columns.iter().zip(row).filter_map(|(&column, cell)| match cell {
                    Value::Text(value) => Some(Mention { table, column, value }),
                    _ => None,
                }));
            }
        }
        (found, first_failure)
    }
}

fn list_lower_case_forms(phrases: &[String]) -> BTreeSet<String> {
    let is_usable = |phrase: &&String| {
        phrase.chars().count() <= MAX_VALUE_CHARS && !phrase.contains(char::is_control)
    };
    let usable = phrases.iter().filter(is_usable).take(MAX_PHRASES);
    // SQLite's `lower` changes only ASCII letters.
    usable.flat_map(|phrase| [phrase.to_lowercase(), phrase.to_ascii_lowercase()]).collect()
}

/// Selects each cell of `columns` whose lower case is one of `forms`, and NULL for the others.
fn build_search_probe(
    table: TableId,
    columns: &[usize],
    forms: &BTreeSet<String>,
) -> Option<Probe> {
    if columns.is_empty() || forms.is_empty() {
        return None;
    }
    let values = columns.iter().copied().map(ProbeExpr::column);
    let rows = ProbeQuery::select(values).from(table).limit(MAX_SEARCHED_ROWS);
    let matches = (0..columns.len()).map(ProbeExpr::column).map(|value| {
        let lower_case = ProbeExpr::call("lower", [value.clone()]);
        ProbeExpr::when(lower_case.in_list(forms.iter().map(ProbeExpr::string)), value)
    });
    let query = ProbeQuery::select(matches).distinct().from(rows);
    Some(Probe { table, query, max_rows: MAX_MATCHES })
}
