//! How each operation is written in SQLite.

use crate::Operation;

pub(super) fn get_example(operation: Operation) -> &'static str {
    match operation {
        Operation::ConcatenateText => "a || b",
        Operation::CurrentTimestamp => "datetime('now')",
        Operation::CurrentDate => "date('now')",
        Operation::TextLength => "length(text)",
        Operation::TextPosition => "instr(text, part)",
        Operation::RandomNumber => "random()",
        Operation::TextAggregation => "group_concat(x, ', ')",
        Operation::FormatDate => "strftime('%Y-%m', t)",
        Operation::ParseDate => "date(text), for ISO 8601 text",
        Operation::ExtractDatePart => {
            "CAST(strftime('%Y', t) AS INTEGER), with %m, %d, %H or %w for other parts"
        }
        Operation::TruncateDate => "date(t, 'start of month')",
        Operation::AddToDate => "date(t, '+7 days')",
        Operation::DateDifference => "julianday(later) - julianday(earlier), in days",
        Operation::ToUnixTime => "unixepoch(t)",
        Operation::FromUnixTime => "datetime(seconds, 'unixepoch')",
        Operation::Median => "ORDER BY x LIMIT 1 OFFSET (SELECT count(*) / 2 ...)",
        Operation::StandardDeviation => "sqrt(avg(x * x) - avg(x) * avg(x))",
        Operation::ExtractJson => "json_extract(j, '$.key')",
        Operation::SplitText => "substr(text, 1, instr(text, ',') - 1)",
        Operation::MatchRegex => "text GLOB pattern, or LIKE",
        Operation::GenerateSeries => {
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10)"
        }
        Operation::TruncateNumber => "trunc(x)",
    }
}
