//! What the offline translator knows of one caller's rows, for one question.

use std::sync::Arc;

use askql_catalog::{ColumnValues, TableId, TableProfile, TypeKind};
use askql_guard::ast::{ProbeExpr, ProbeQuery};
use askql_guard::{Code, Rejection};
use askql_translate::offline::{Assumption, Claim, Translator};
use serde_json::Value as Json;

use crate::executor::Executor;
use crate::profiler::{Priority, Profiler, describe_probe_failure, read_cell};
use crate::request::RequestContext;

pub(super) struct Evidence<'a> {
    context: &'a RequestContext,
    profiles: Vec<(TableId, Arc<TableProfile>)>,
}

impl<'a> Evidence<'a> {
    /// No value of `tables` is known yet.
    pub fn new(context: &'a RequestContext, tables: &[TableId]) -> Self {
        Self { context, profiles: tables.iter().map(|id| (*id, Arc::default())).collect() }
    }

    pub fn build_translator(&self) -> Translator<'_> {
        let tables: Vec<_> = self.profiles.iter().map(|(id, profile)| (*id, &**profile)).collect();
        Translator::new(self.context.catalog(), self.context.index(), &tables, self.context.today())
    }

    /// Fails if a table that `question` may refer to cannot be read. Other tables may stay unknown.
    pub async fn load_for_question(&mut self, question: &str) -> Result<(), Rejection> {
        let required = self.build_translator().list_related_tables(question);
        let all_tables = self.profiles.iter().map(|(id, _)| *id);
        let optional: Vec<TableId> = all_tables.filter(|id| !required.contains(id)).collect();
        if let Some(failure) = self.load_profiles(&required, Priority::Required).await {
            return Err(failure);
        }
        self.load_profiles(&optional, Priority::Optional).await;

        let phrases = self.build_translator().value_phrases(question);
        if !phrases.is_empty() {
            for mention in Profiler::new(self.context).look_up_values(&required, &phrases).await? {
                self.add_value(mention.table, mention.column, &mention.value);
            }
        }
        Ok(())
    }

    /// Loads what can be read of `tables`, and returns the first failure.
    pub async fn load_profiles(
        &mut self,
        tables: &[TableId],
        priority: Priority,
    ) -> Option<Rejection> {
        let (context, mut first_failure) = (self.context, None);
        let mut readable = Vec::new();
        for (id, result) in
            tables.iter().zip(Profiler::new(context).read_profiles(tables, priority).await)
        {
            match result {
                Ok(profile) => {
                    let entries = self.profiles.iter_mut().filter(|(table, _)| table == id);
                    entries.for_each(|entry| entry.1 = profile.clone());
                    readable.push(*id);
                }
                Err(failure) => first_failure = first_failure.or(Some(failure)),
            }
        }
        // Where no type is enforced, a few rows must suggest how dates and flags are stored.
        if !context.catalog().dialect().features().types.enforces_column_types {
            for (id, result) in
                readable.iter().zip(Profiler::new(context).read_samples(&readable, priority).await)
            {
                match result {
                    Ok(rows) => rows.iter().for_each(|row| self.add_sample_row(*id, row)),
                    Err(failure) => first_failure = first_failure.or(Some(failure)),
                }
            }
        }
        first_failure
    }

    /// Adds the cells that a profile lacks: those of columns that are not declared as text.
    fn add_sample_row(&mut self, table: TableId, row: &[Json]) {
        let columns = &self.context.catalog()[table].columns;
        for (index, (cell, column)) in row.iter().zip(columns).enumerate() {
            match cell {
                _ if column.kind == TypeKind::Text => continue,
                Json::Null => continue,
                Json::String(text) => self.add_value(table, index, text),
                number => self.add_value(table, index, &number.to_string()),
            };
        }
    }

    /// Returns whether `value` was unknown.
    pub fn add_value(&mut self, table: TableId, column: usize, value: &str) -> bool {
        let Some((_, profile)) = self.profiles.iter_mut().find(|(id, _)| *id == table) else {
            return false;
        };
        if profile.values_of(column).iter().any(|known| known == value) {
            return false;
        }
        let values = &mut Arc::make_mut(profile).values;
        values.resize(values.len().max(column + 1), None);
        values[column].get_or_insert_with(ColumnValues::default).values.push(value.to_owned());
        true
    }

    /// An assumption that some row refutes, with that row's value. It scans each table once.
    pub async fn find_counterexample<'b>(
        &self,
        assumptions: &'b [Assumption],
    ) -> Result<Option<(&'b Assumption, String)>, Rejection> {
        let catalog = self.context.catalog();
        for (table, _) in &self.profiles {
            let on_table: Vec<_> = assumptions.iter().filter(|one| one.table == *table).collect();
            if on_table.is_empty() {
                continue;
            }
            let cells = on_table.iter().map(|assumption| {
                let cell = read_cell(&catalog[*table], assumption.column);
                ProbeExpr::when(build_violation(assumption), cell)
            });
            let is_violated = ProbeExpr::any(on_table.iter().copied().map(build_violation));
            let probe = ProbeQuery::select(cells).from(*table).filter(is_violated).limit(1);
            let timeout = self.context.limits().timeout;
            let result = Executor::new(self.context).run_probe(&probe, 1, timeout).await;
            let mut found =
                result.map_err(|failure| describe_probe_failure(catalog, *table, failure))?;
            if found.truncated && found.rows.is_empty() {
                let failure = Rejection::new(Code::QueryFailed, "row exceeds MAX_PROBE_BYTES");
                return Err(describe_probe_failure(catalog, *table, failure));
            }
            let row = found.rows.pop().unwrap_or_default();
            if let Some((refuted, cell)) =
                on_table.iter().zip(row).find(|(_, cell)| !cell.is_null())
            {
                return Ok(Some((refuted, cell.to_string())));
            }
        }
        Ok(None)
    }
}

/// A condition that is true of each row that refutes `assumption`.
fn build_violation(assumption: &Assumption) -> ProbeExpr {
    let value = ProbeExpr::column(assumption.column);
    match &assumption.claim {
        Claim::OneOf(values) => value.not_in_list(values.iter().map(ProbeExpr::string)),
        Claim::ZeroOrOne => value.not_in_list([0, 1].map(ProbeExpr::integer)),
        Claim::Empty => value.not_equals(ProbeExpr::string("")),
        Claim::Format(format) => value.mismatches_format(*format),
        Claim::NoneOfLowercase(values) => {
            ProbeExpr::call("lower", [value]).in_list(values.iter().map(ProbeExpr::string))
        }
    }
}
