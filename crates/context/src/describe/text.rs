//! The compact text of a schema: one line a table.

use askql_catalog::{Dialect, TableKind};
use serde_json::Value;

use super::escape::{comment, one_line, shown_literal, type_name};
use super::{ColumnInfo, KeyInfo, RowCount, SchemaReply, TableInfo};

impl SchemaReply {
    /// The whole reply as text, with names quoted as the dialect needs them.
    pub fn text(&self) -> String {
        let mut lines = vec![self.heading()];
        lines.extend(self.tables.iter().map(|table| table.text(self.dialect)));
        if !self.more_tables.is_empty() {
            lines.push(format!("Also: {}", one_line(&self.more_tables.join(", "))));
        }
        lines.extend(self.notice.clone());
        lines.join("\n")
    }

    /// Names the dialect, and explains the marks that this reply uses.
    fn heading(&self) -> String {
        let columns = || self.tables.iter().flat_map(|table| table.columns.iter().flatten());
        let keys = || self.tables.iter().flat_map(|table| &table.foreign_keys);
        let notes = [
            (self.tables.is_empty(), "No tables."),
            (columns().any(|column| column.nullable), "? nullable"),
            (keys().any(|key| !key.inferred), "-> foreign key"),
            (keys().any(|key| key.inferred), "~> probable key"),
            (columns().any(|column| !column.values.is_empty()), "[] values"),
            (columns().any(|column| column.values_are_partial), "... may hold others"),
        ];
        let used = notes.iter().filter(|(is_used, _)| *is_used).map(|(_, note)| *note);
        std::iter::once(self.dialect.name()).chain(used).collect::<Vec<_>>().join("; ")
    }
}

impl TableInfo {
    pub(super) fn size(&self, dialect: Dialect) -> usize {
        self.text(dialect).len() + 1
    }

    fn text(&self, dialect: Dialect) -> String {
        let mut line = one_line(self.sql_name.as_ref().unwrap_or(&self.name));
        let facts: Vec<String> =
            kind(self.kind).map(str::to_owned).into_iter().chain(self.rows.map(rows)).collect();
        if !facts.is_empty() {
            line += &format!(" ({})", facts.join(", "));
        }
        if let Some(text) = &self.comment {
            line += &format!(" {}", comment(text));
        }
        if let Some(columns) = &self.columns {
            let columns = columns.iter().map(|column| self.column_text(dialect, column));
            line += &format!(": {}", joined(columns.chain(self.composite_keys(dialect)), ", "));
        }
        for row in &self.sample_rows {
            line += &format!(
                "\n  e.g. ({})",
                joined(row.iter().map(|value| cell(dialect, value)), ",")
            );
        }
        line
    }

    fn column_text(&self, dialect: Dialect, column: &ColumnInfo) -> String {
        let is_whole = |key: &Vec<String>| *key == [column.name.as_str()];
        let nullable = if column.nullable { "?" } else { "" };
        let mut parts =
            vec![name(dialect, &column.name), type_name(dialect, &column.type_name) + nullable];
        let marks = [
            (is_whole(&self.primary_key), "PK"),
            (self.unique_keys.iter().any(is_whole), "UNIQUE"),
            (column.masked, "masked"),
        ];
        parts.extend(
            marks.iter().filter(|(applies, _)| *applies).map(|(_, mark)| (*mark).to_owned()),
        );
        for key in self.foreign_keys.iter().filter(|key| is_whole(&key.columns)) {
            parts.push(format!("{}.{}", arrow(key), names(dialect, &key.referenced_columns)));
        }
        if !column.values.is_empty() {
            let values = column.values.iter().map(|value| shown_literal(dialect, value));
            let others = column.values_are_partial.then(|| "...".to_owned());
            parts.push(format!("[{}]", joined(values.chain(others), ",")));
        }
        parts.extend(column.comment.as_deref().map(comment));
        parts.retain(|part| !part.is_empty());
        parts.join(" ")
    }

    fn composite_keys(&self, dialect: Dialect) -> impl Iterator<Item = String> {
        let unique = self.unique_keys.iter().map(|key| ("UNIQUE", key));
        let own = std::iter::once(("PK", &self.primary_key))
            .chain(unique)
            .filter(|(_, key)| key.len() > 1);
        let foreign =
            self.foreign_keys.iter().filter(|key| key.columns.len() > 1).map(move |key| {
                let (from, to) =
                    (names(dialect, &key.columns), names(dialect, &key.referenced_columns));
                format!("({from}){}({to})", arrow(key))
            });
        own.map(move |(mark, key)| format!("{mark}({})", names(dialect, key))).chain(foreign)
    }
}

fn kind(kind: TableKind) -> Option<&'static str> {
    match kind {
        TableKind::Table => None,
        TableKind::View => Some("view"),
        TableKind::MaterializedView => Some("materialized view"),
        TableKind::Partitioned => Some("partitioned"),
        TableKind::Partition => Some("partition"),
        TableKind::Foreign => Some("foreign table"),
    }
}

fn rows(count: RowCount) -> String {
    match count {
        RowCount::Exactly(1) => "1 row".to_owned(),
        RowCount::Exactly(rows) => format!("{rows} rows"),
        RowCount::About(rows) => format!("~{rows} rows"),
        RowCount::MoreThan(rows) => format!(">{rows} rows"),
    }
}

fn arrow(key: &KeyInfo) -> String {
    format!("{}{}", if key.inferred { "~>" } else { "->" }, one_line(&key.references))
}

fn cell(dialect: Dialect, value: &Value) -> String {
    match value {
        Value::Null => "NULL".to_owned(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::String(text) => shown_literal(dialect, text),
        Value::Array(_) | Value::Object(_) => shown_literal(dialect, &value.to_string()),
    }
}

fn name(dialect: Dialect, name: &str) -> String {
    one_line(&dialect.identifier(name))
}

fn names(dialect: Dialect, columns: &[String]) -> String {
    joined(columns.iter().map(|column| name(dialect, column)), ",")
}

fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}
