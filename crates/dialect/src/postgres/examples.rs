//! How each operation is written in PostgreSQL.

use crate::Operation;

pub(super) fn get_example(operation: Operation) -> &'static str {
    match operation {
        Operation::ConcatenateText => "a || b",
        Operation::CurrentTimestamp => "now()",
        Operation::CurrentDate => "current_date",
        Operation::TextLength => "length(text)",
        Operation::TextPosition => "strpos(text, part)",
        Operation::RandomNumber => "random()",
        Operation::TextAggregation => "string_agg(x, ', ')",
        Operation::FormatDate => "to_char(t, 'YYYY-MM')",
        Operation::ParseDate => "to_date(text, 'YYYY-MM-DD')",
        Operation::ExtractDatePart => "extract(year FROM t)",
        Operation::TruncateDate => "date_trunc('month', t)",
        Operation::AddToDate => "t + interval '7 days'",
        Operation::DateDifference => "later::date - earlier::date, in days",
        Operation::ToUnixTime => "extract(epoch FROM t)",
        Operation::FromUnixTime => "to_timestamp(seconds)",
        Operation::Median => "percentile_cont(0.5) WITHIN GROUP (ORDER BY x)",
        Operation::StandardDeviation => "stddev(x)",
        Operation::ExtractJson => "j ->> 'key'",
        Operation::SplitText => "split_part(text, ',', 1)",
        Operation::MatchRegex => "text ~ pattern",
        Operation::GenerateSeries => "generate_series(1, 10)",
        Operation::TruncateNumber => "trunc(x)",
    }
}
