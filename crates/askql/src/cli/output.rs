//! Prints in the four formats. Text from the database stays text in a terminal and a spreadsheet.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::sync::LazyLock;

use askql_service::Value;
use comfy_table::{Cell, CellAlignment, ContentArrangement, Table, presets};
use serde::{Serialize, Serializer};

use super::arguments::Format;
use crate::diagnostics::{is_terminal_control, write_to_stderr};

pub fn stdout() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

/// A remark on standard error.
pub fn note(text: &str) {
    write_to_stderr(&printable(text));
}

pub fn lines<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> io::Result<()> {
    let mut out = stdout();
    lines.into_iter().try_for_each(|line| writeln!(out, "{}", printable(line.as_ref())))?;
    out.flush()
}

pub fn json(value: &impl Serialize) -> io::Result<()> {
    let mut out = stdout();
    write_json(&mut out, value)?;
    out.flush()
}

pub fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
    if *IS_TERMINAL {
        return writeln!(out, "{}", printable_json(&serde_json::to_string(value)?));
    }
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

/// Rows under their column names. `json` prints an array of the objects that `jsonl` does.
pub fn rows(format: Format, names: &[&str], rows: &[Vec<Value>]) -> io::Result<()> {
    let keys = distinct(names);
    let objects = rows.iter().map(|row| Object(&keys, row));
    let mut out = stdout();
    match format {
        Format::Table => table(names, rows).lines().try_for_each(|line| writeln!(out, "{line}"))?,
        Format::Json => write_json(&mut out, &objects.collect::<Vec<_>>())?,
        Format::Jsonl => {
            objects.into_iter().try_for_each(|object| write_json(&mut out, &object))?
        }
        Format::Csv => write_csv(&mut out, names, rows, io::stdout().is_terminal())?,
    }
    out.flush()
}

/// A text cell, or NULL.
pub fn cell(text: Option<impl Into<String>>) -> Value {
    text.map_or(Value::Null, |text| Value::Text(text.into()))
}

struct Object<'a>(&'a [String], &'a [Value]);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1))
    }
}

/// A repeated `id` becomes `id_2`, or the next such name that no other column has.
fn distinct(names: &[&str]) -> Vec<String> {
    let (original, mut taken) = (HashSet::<&str>::from_iter(names.iter().copied()), HashSet::new());
    let unused = |name: &&str| {
        let numbered = (2..)
            .map(|number| format!("{name}_{number}"))
            .filter(|key| !original.contains(key.as_str()));
        [name.to_string()]
            .into_iter()
            .chain(numbered)
            .find(|key| taken.insert(key.clone()))
            .unwrap_or_default()
    };
    names.iter().map(unused).collect()
}

fn table(names: &[&str], rows: &[Vec<Value>]) -> Table {
    let cell = |value: &Value| {
        let is_number = matches!(value, Value::Integer(_) | Value::Float(_) | Value::Decimal(_));
        let cell = Cell::new(printable(&value.to_string()).replace('\t', "\\t"));
        if is_number { cell.set_alignment(CellAlignment::Right) } else { cell }
    };
    let mut table = Table::new();
    table
        .load_style(presets::UTF8_FULL_CONDENSED)
        .set_content_arrangement(ContentArrangement::Dynamic);
    table.set_header(names.iter().map(|name| printable(name)));
    table.add_rows(rows.iter().map(|row| row.iter().map(cell)));
    table
}

fn write_csv(
    out: impl Write,
    names: &[&str],
    rows: &[Vec<Value>],
    is_terminal: bool,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let field = |value: &Value| match value {
        Value::Null => String::new(),
        Value::Text(text) if is_terminal => printable(&never_a_formula(text)).into_owned(),
        Value::Text(text) => never_a_formula(text).into_owned(),
        other if is_terminal => printable(&other.to_string()).into_owned(),
        other => other.to_string(),
    };
    let header: Vec<_> = names.iter().map(|name| cell(Some(*name))).collect();
    for row in [&header].into_iter().chain(rows) {
        writer.write_record(row.iter().map(field)).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })?;
    }
    writer.flush()
}

/// A spreadsheet evaluates a cell that starts like a formula, unless an apostrophe comes first.
fn never_a_formula(text: &str) -> Cow<'_, str> {
    let starts_one =
        text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '\n']);
    if starts_one && text.parse::<f64>().is_err() { format!("'{text}").into() } else { text.into() }
}

/// `text` with what could steer a terminal, or reorder its line, spelt out.
fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return text.into();
    }
    let spelt = |c: char| if steers(c) { c.escape_default().to_string() } else { c.to_string() };
    text.replace("\r\n", "\n").chars().map(spelt).collect::<String>().into()
}

/// The same for JSON, whose value stays as it was.
fn printable_json(json: &str) -> String {
    let spelt = |c: char| match c {
        // Inside a string it is escaped already, so this one is only spacing.
        '\r' => " ".to_owned(),
        _ if steers(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    json.chars().map(spelt).collect()
}

fn steers(c: char) -> bool {
    is_terminal_control(c) && !matches!(c, '\n' | '\t')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_name_never_takes_another_columns() {
        assert_eq!(distinct(&["id", "id", "id_2", "id"]), ["id", "id_3", "id_2", "id_4"]);
    }

    #[test]
    fn no_cell_becomes_a_formula_and_numbers_stay_numbers() {
        let row = vec![
            cell(Some("=1+1")),
            cell(Some("-5")),
            Value::Decimal("-1.50".into()),
            Value::Null,
            cell(Some("a,\"b\"")),
        ];
        let mut out = Vec::new();
        write_csv(&mut out, &["@a", "b", "c", "d", "e"], &[row], false).unwrap();
        assert_eq!(
            String::from_utf8(out).unwrap(),
            "'@a,b,c,d,e\n'=1+1,-5,-1.50,,\"a,\"\"b\"\"\"\n"
        );
    }

    #[test]
    fn no_cell_steers_the_terminal() {
        let shown = table(&["\u{1b}[2J"], &[vec![cell(Some("a\u{1b}]0;b\u{7}\u{9b}\r\u{202e}"))]])
            .to_string();
        assert!(
            shown.contains(r"a\u{1b}]0;b\u{7}\u{9b}\r\u{202e}") && !shown.contains('\u{1b}'),
            "{shown}"
        );
    }

    #[test]
    fn nor_does_one_in_json_or_csv() {
        assert_eq!(printable_json("[\r\"é\u{9b}\u{202e}\"]"), r#"[ "é\u009b\u202e"]"#);
        let (row, mut out) = (vec![Value::Array(vec![cell(Some("\u{9b}"))])], Vec::new());
        write_csv(&mut out, &["a"], &[row], true).unwrap();
        assert!(String::from_utf8(out).unwrap().contains(r"\u{9b}"));
    }
}
