//! Reads a file of records, as JSON Lines or as a spreadsheet saves them.

use std::collections::BTreeMap;

use serde_json::Value;

use super::DatasetError;

/// How far down a spreadsheet the header may stand, under titles and blank rows.
const HEADER_ROWS: usize = 20;

/// One object or row. Names are in lower case; values are trimmed, and empty ones are left out.
#[derive(Debug)]
pub(super) struct Record {
    pub line: u64,
    fields: BTreeMap<String, String>,
}

impl Record {
    fn new<'a>(
        line: u64,
        fields: impl Iterator<Item = (&'a str, String)>,
    ) -> Result<Self, DatasetError> {
        let mut record = Self { line, fields: BTreeMap::new() };
        for (name, value) in fields.filter(|(_, value)| !value.trim().is_empty()) {
            let name = name.trim().to_lowercase();
            let earlier = record.fields.insert(name.clone(), value.trim().to_owned());
            if earlier.is_some() && !name.is_empty() {
                return Err(DatasetError::DuplicateField { line, name });
            }
        }
        Ok(record)
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.fields.remove(name)
    }
}

/// The records of `text`, or `None` if it is neither JSON nor a table with a column `key`.
pub(super) fn read(text: &str, key: &str) -> Result<Option<Vec<Record>>, DatasetError> {
    if text.trim_start().starts_with(['{', '[']) {
        return read_json(text).map(Some);
    }
    let is_header =
        |row: &csv::StringRecord| row.iter().any(|c| c.trim().eq_ignore_ascii_case(key));
    let headers = b"|\t;,".iter().copied().flat_map(|delimiter| {
        let top = rows(text, delimiter).take(HEADER_ROWS).flatten().enumerate();
        top.filter(|(_, row)| is_header(row)).take(1).map(move |(at, row)| (delimiter, at, row))
    });
    let widest = headers.max_by_key(|(_, _, header)| header.len());
    widest.map(|(delimiter, at, header)| read_table(text, delimiter, at, &header)).transpose()
}

fn read_json(text: &str) -> Result<Vec<Record>, DatasetError> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let mut lines = Lines::new(text);
    let mut records = Vec::new();
    loop {
        let line = lines.next_after(values.byte_offset());
        let objects = match values.next() {
            None => return Ok(records),
            Some(Err(error)) => return Err(error.into()),
            Some(Ok(Value::Array(objects))) => objects,
            Some(Ok(object)) => vec![object],
        };
        for object in objects {
            let object = object.as_object().ok_or(DatasetError::NotAnObject { line })?;
            let fields = object.iter().map(|(name, value)| (name.as_str(), cell(value)));
            records.push(Record::new(line, fields)?);
        }
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn rows(text: &str, delimiter: u8) -> csv::StringRecordsIntoIter<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    builder.from_reader(text.as_bytes()).into_records()
}

fn read_table(
    text: &str,
    delimiter: u8,
    header_at: usize,
    header: &csv::StringRecord,
) -> Result<Vec<Record>, DatasetError> {
    let mut lines = Lines::new(text);
    let mut records = Vec::new();
    for row in rows(text, delimiter).skip(header_at + 1) {
        let row = row?;
        let line = lines.next_after(row.position().map_or(0, |at| at.byte() as usize));
        if row.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
            let delimiter = char::from(delimiter);
            return Err(DatasetError::TooManyCells { line, delimiter });
        }
        let record = Record::new(line, header.iter().zip(row.iter().map(str::to_owned)))?;
        if !record.fields.is_empty() && &row != header {
            records.push(record);
        }
    }
    // The parser lets a quote that is never closed swallow every row after it.
    if rows(&format!("{text}\nend"), delimiter)
        .last()
        .and_then(Result::ok)
        .is_none_or(|row| row != ["end"][..])
    {
        return Err(DatasetError::UnclosedQuote { line: lines.line });
    }
    Ok(records)
}

/// Turns rising byte offsets into line numbers.
struct Lines<'a> {
    text: &'a str,
    offset: usize,
    line: u64,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    /// The line of the first character from `offset` on that does not end a line.
    fn next_after(&mut self, offset: usize) -> u64 {
        let bytes = self.text.as_bytes();
        let breaks =
            bytes[offset..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        let start = (offset + breaks).max(self.offset);
        self.line += bytes[self.offset..start].iter().filter(|byte| **byte == b'\n').count() as u64;
        self.offset = start;
        self.line
    }
}
