//! How each operation is written in MySQL and MariaDB.

use crate::Operation;

pub(super) fn get_example(operation: Operation) -> &'static str {
    match operation {
        Operation::ConcatenateText => "concat(a, b)",
        Operation::CurrentTimestamp => "now()",
        Operation::CurrentDate => "curdate()",
        Operation::TextLength => "char_length(text)",
        Operation::TextPosition => "instr(text, part)",
        Operation::RandomNumber => "rand()",
        Operation::TextAggregation => "group_concat(x SEPARATOR ', ')",
        Operation::FormatDate => "date_format(t, '%Y-%m')",
        Operation::ParseDate => "str_to_date(text, '%Y-%m-%d')",
        Operation::ExtractDatePart => "extract(year FROM t)",
        Operation::TruncateDate => "date_format(t, '%Y-%m-01')",
        Operation::AddToDate => "t + INTERVAL 7 DAY",
        Operation::DateDifference => "timestampdiff(DAY, earlier, later)",
        Operation::ToUnixTime => "unix_timestamp(t)",
        Operation::FromUnixTime => "from_unixtime(seconds)",
        Operation::Median => "row_number() OVER (ORDER BY x) against count(*) OVER ()",
        Operation::StandardDeviation => "stddev(x)",
        Operation::ExtractJson => "json_unquote(json_extract(j, '$.key'))",
        Operation::SplitText => "substring_index(text, ',', 1)",
        Operation::MatchRegex => "text REGEXP pattern",
        Operation::GenerateSeries => {
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10)"
        }
        Operation::TruncateNumber => "truncate(x, 0)",
    }
}
