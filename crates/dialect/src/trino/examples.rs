//! How each operation is written in Trino.

use crate::Operation;

pub(super) fn get_example(operation: Operation) -> &'static str {
    match operation {
        Operation::ConcatenateText => "a || b",
        Operation::CurrentTimestamp => "now()",
        Operation::CurrentDate => "current_date",
        Operation::TextLength => "length(text)",
        Operation::TextPosition => "strpos(text, part)",
        Operation::RandomNumber => "random()",
        Operation::TextAggregation => "array_join(array_agg(x), ', ')",
        Operation::FormatDate => "date_format(t, '%Y-%m')",
        Operation::ParseDate => "date_parse(text, '%Y-%m-%d')",
        Operation::ExtractDatePart => "extract(year FROM t)",
        Operation::TruncateDate => "date_trunc('month', t)",
        Operation::AddToDate => "t + INTERVAL '7' DAY",
        Operation::DateDifference => "date_diff('day', earlier, later)",
        Operation::ToUnixTime => "to_unixtime(t)",
        Operation::FromUnixTime => "from_unixtime(seconds)",
        Operation::Median => "approx_percentile(x, 0.5)",
        Operation::StandardDeviation => "stddev(x)",
        Operation::ExtractJson => "json_extract_scalar(j, '$.key')",
        Operation::SplitText => "split_part(text, ',', 1)",
        Operation::MatchRegex => "regexp_like(text, pattern)",
        Operation::GenerateSeries => "UNNEST(sequence(1, 10)) AS n(i)",
        Operation::TruncateNumber => "truncate(x)",
    }
}
