//! The one object that every interface returns.

use std::borrow::Cow;
use std::fmt::Write;
use std::time::Duration;

use askql_catalog::truncate_bytes;
use askql_engine::{ResultColumn, ResultLimit, Rows, Value};
use askql_guard::{Code, Rejection};
use askql_lint::Warning;
use askql_translate::Tokens;
use serde::Serialize;

/// SQL and questions longer than this are cut in answers and in the log.
const MAX_ECHOED_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Answer {
    /// The SQL as it was proposed, never the rewritten text.
    pub sql: Option<String>,
    pub columns: Vec<ResultColumn>,
    pub rows: Vec<Vec<Value>>,
    pub row_count: usize,
    pub truncated: bool,
    /// With `truncated`: the limit that was reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truncated_at: Option<ResultLimit>,
    pub warnings: Vec<Warning>,
    pub rejected: bool,
    pub rejection_reason: Option<String>,
    pub code: Option<Code>,
    pub hint: Option<String>,
    pub source: String,
    /// Where in `sql` the rejection points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<SourceLocation>,
    /// From `check --explain`: the text that the engine would be sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sent_sql: Option<String>,
    /// From `ask`: what wrote the SQL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backend: Option<String>,
    /// From `ask`: how the question was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assumptions: Option<String>,
    /// From `ask` with a model: how often it was called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempts: Option<u32>,
    /// From `ask` with a model: what those calls used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Tokens>,
    /// With `rate_limited`: how long to wait. It is serialized as the `Retry-After` header.
    #[serde(skip)]
    pub retry_after: Option<Duration>,
}

/// A line and a column, counted from 1, in characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct SourceLocation {
    pub line: u32,
    pub column: u32,
}

impl From<Rows> for Answer {
    fn from(Rows { columns, rows, truncated, truncated_at }: Rows) -> Self {
        Self { columns, row_count: rows.len(), rows, truncated, truncated_at, ..Self::default() }
    }
}

impl From<Rejection> for Answer {
    fn from(rejection: Rejection) -> Self {
        Self {
            rejected: true,
            code: Some(rejection.code),
            rejection_reason: Some(truncate_echo(&rejection.reason).into_owned()),
            hint: rejection.hint,
            place: rejection.place.map(|(line, column)| SourceLocation { line, column }),
            retry_after: rejection.retry_after,
            ..Self::default()
        }
    }
}

impl Answer {
    /// This answer, naming the source and the SQL that it is about.
    pub fn about(self, source: &str, sql: Option<&str>) -> Self {
        Self {
            source: source.to_owned(),
            sql: sql.map(|sql| truncate_echo(sql).into_owned()),
            ..self
        }
    }

    /// The whole answer as compact text for a model: any doubts first, then tab-separated rows.
    pub fn text(&self) -> String {
        let mut out = String::with_capacity(128 + 12 * self.rows.len() * self.columns.len());
        // Writing to a String cannot fail.
        let _ = self.write_text(&mut out);
        out
    }

    /// Names the limit that truncated the result, and its value.
    pub fn truncation_notice(&self) -> Option<String> {
        let limit = self.truncated_at?;
        let advice = match limit {
            ResultLimit::MaxRows(_) => "aggregate or filter",
            ResultLimit::MaxBytes(_) => "aggregate, filter, or select fewer or shorter columns",
            ResultLimit::MaxRowBytes(_) => "select fewer or shorter columns",
        };
        Some(format!("result truncated at {limit}; {advice}"))
    }

    pub fn rows_in_words(&self) -> String {
        format!("{} row{}", self.row_count, if self.row_count == 1 { "" } else { "s" })
    }

    fn write_text(&self, out: &mut String) -> std::fmt::Result {
        // The caller of `run_query` has just written the SQL, so only `ask` repeats it.
        let proposed = self.backend.as_ref().and(self.sql.as_ref());
        let reason = self.code.map(|code| (code.to_string(), self.rejection_reason.as_ref()));
        let notes = [
            ("hint", self.hint.as_ref()),
            ("reading", self.assumptions.as_ref()),
            ("sql", proposed),
        ];
        for (label, note) in
            reason.iter().map(|(code, reason)| (code.as_str(), *reason)).chain(notes)
        {
            note.iter().try_for_each(|note| writeln!(out, "{label}: {}", indented(note)))?;
        }
        for warning in &self.warnings {
            writeln!(out, "warning {}: {}", warning.code, indented(&warning.message))?;
        }
        if self.rejected {
            return write!(out, "source: {}", self.source);
        }
        self.truncation_notice().iter().try_for_each(|notice| writeln!(out, "{notice}"))?;
        write!(out, "{} from {}", self.rows_in_words(), self.source)?;
        for (at, column) in self.columns.iter().enumerate() {
            out.push(if at == 0 { '\n' } else { '\t' });
            push_text(out, &column.name);
        }
        for (at, value) in self.rows.iter().flat_map(|row| row.iter().enumerate()) {
            out.push(if at == 0 { '\n' } else { '\t' });
            match value {
                Value::Text(text) | Value::Decimal(text) => push_text(out, text),
                Value::Json(json) if json.get().contains(['\n', '\r', '\t']) => {
                    // Outside its strings, where they are escaped, these are only spacing.
                    out.push_str(&json.get().replace(['\n', '\r', '\t'], " "));
                }
                other => write!(out, "{other}")?,
            }
        }
        Ok(())
    }
}

/// An engine's message may quote a cell, which must not begin a line of its own.
fn indented(note: &str) -> String {
    let breaks = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
    note.replace("\r\n", "\n").replace(breaks, "\n  ")
}

/// A cell is bare unless it could be mistaken for NULL, or for the end of its cell or row.
fn push_text(out: &mut String, text: &str) {
    let breaks_a_line = || !text.is_ascii() && text.contains(['\u{85}', '\u{2028}', '\u{2029}']);
    if matches!(text, "" | "NULL")
        || text.starts_with('"')
        || text.bytes().any(|byte| byte < b' ')
        || breaks_a_line()
    {
        let quoted = serde_json::Value::from(text).to_string();
        out.push_str(
            &quoted
                .replace('\u{85}', "\\u0085")
                .replace('\u{2028}', "\\u2028")
                .replace('\u{2029}', "\\u2029"),
        );
    } else {
        out.push_str(text);
    }
}

/// A caller's `text` as an answer or the log repeats it: whole up to 64 KiB, otherwise its first
/// 2 KiB and the number of bytes omitted.
pub fn truncate_echo(text: &str) -> Cow<'_, str> {
    const PREFIX_BYTES: usize = 2 << 10;
    if text.len() <= MAX_ECHOED_BYTES {
        return text.into();
    }
    let omitted_bytes = text.len() - text.floor_char_boundary(PREFIX_BYTES);
    format!("{} ({omitted_bytes} more bytes)", truncate_bytes(text, PREFIX_BYTES)).into()
}

#[cfg(test)]
mod tests {
    use askql_catalog::TypeKind;
    use askql_lint::WarningCode;

    use super::*;

    #[test]
    fn warnings_come_first_and_no_cell_leaves_its_place() {
        let column = |name: &str| ResultColumn {
            name: name.into(),
            type_name: "text".into(),
            kind: TypeKind::Text,
        };
        let text = |text: &str| Value::Text(text.into());
        let rows = vec![
            vec![Value::Null, text("NULL")],
            vec![text(""), text("a\tb\nwarning: c")],
            vec![Value::Integer(7), text("it's")],
        ];
        let mut answer =
            Answer::from(Rows { columns: vec![column("a"), column("b")], rows, ..Rows::default() })
                .about("shop", None);
        answer.warnings.push(Warning { code: WarningCode::FanOut, message: "twice".into() });
        let expected = "warning fan_out: twice\n3 rows from shop\na\tb\nNULL\t\"NULL\"\n\"\"\t\"a\\tb\\nwarning: c\"\n7\tit's";
        assert_eq!(answer.text(), expected);
    }

    #[test]
    fn a_rejection_is_complete_in_the_text() {
        let rejection = Rejection::new(Code::UnknownTable, "no table \"permit\"")
            .at(1, 15)
            .with_hint("try permits");
        let text = Answer::from(rejection).about("demo", Some("SELECT 1")).text();
        assert_eq!(
            text,
            "unknown_table: no table \"permit\" (line 1, column 15)\nhint: try permits\nsource: demo"
        );
    }

    #[test]
    fn oversized_sql_is_cut_on_a_character() {
        assert!(truncate_echo(&"日".repeat(100_000)).ends_with("日… (297954 more bytes)"));
    }

    #[test]
    fn no_line_break_lets_a_reason_pass_for_a_hint() {
        let refusal = Rejection::new(Code::QueryFailed, "a\rhint: b\u{2028}c\r\nd");
        let text = Answer::from(refusal).text();
        assert_eq!(text, "query_failed: a\n  hint: b\n  c\n  d\nsource: ");
    }
}
