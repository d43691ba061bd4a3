//! What to write in one dialect for another dialect's function.

use crate::Dialect;

/// An operation that the dialects spell differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    ConcatenateText,
    CurrentTimestamp,
    CurrentDate,
    TextLength,
    TextPosition,
    RandomNumber,
    TextAggregation,
    FormatDate,
    ParseDate,
    ExtractDatePart,
    TruncateDate,
    AddToDate,
    DateDifference,
    ToUnixTime,
    FromUnixTime,
    Median,
    StandardDeviation,
    ExtractJson,
    SplitText,
    MatchRegex,
    GenerateSeries,
    TruncateNumber,
}

/// The function names that each operation has in some SQL product.
const OPERATION_NAMES: &[(Operation, &str)] = &[
    (Operation::CurrentTimestamp, "now getdate sysdate getutcdate sysdatetime utc_timestamp"),
    (Operation::CurrentDate, "curdate today"),
    (Operation::TextLength, "len char_length character_length"),
    (Operation::TextPosition, "instr strpos charindex locate position"),
    (Operation::RandomNumber, "rand random"),
    (Operation::TextAggregation, "group_concat string_agg listagg array_agg"),
    (Operation::FormatDate, "strftime to_char date_format format_date format_datetime"),
    (Operation::ParseDate, "to_date str_to_date date_parse parse_date to_timestamp"),
    (
        Operation::ExtractDatePart,
        "extract date_part datepart year month day hour minute quarter week dayofmonth dayofweek",
    ),
    (Operation::TruncateDate, "date_trunc datetrunc timestamp_trunc"),
    (
        Operation::AddToDate,
        "date_add date_sub dateadd adddate subdate timestampadd add_months datetime",
    ),
    (Operation::DateDifference, "datediff date_diff timestampdiff julianday age months_between"),
    (Operation::ToUnixTime, "unixepoch unix_timestamp to_unixtime"),
    (Operation::FromUnixTime, "from_unixtime"),
    (Operation::Median, "median percentile_cont percentile_disc approx_percentile"),
    (Operation::StandardDeviation, "stddev stdev stddev_pop stddev_samp std"),
    (
        Operation::ExtractJson,
        "json_extract json_extract_scalar json_value json_extract_path_text jsonb_extract_path_text",
    ),
    (Operation::SplitText, "split_part substring_index"),
    (Operation::MatchRegex, "regexp_like regexp_contains regexp_matches"),
    (Operation::GenerateSeries, "generate_series sequence"),
    (Operation::TruncateNumber, "trunc truncate"),
];

/// Function names, and one replacement that serves every dialect which lacks them.
const PORTABLE_EQUIVALENTS: &[(&str, &str)] = &[
    ("ifnull isnull nvl", "coalesce(a, b)"),
    ("if iif iff decode", "CASE WHEN condition THEN a ELSE b END"),
    ("left", "substr(text, 1, n)"),
    ("right", "substr(text, -n)"),
    ("greatest least", "max(a, b) or min(a, b)"),
    ("count_if countif", "count(CASE WHEN condition THEN 1 END)"),
    ("bool_or bool_and every", "max(condition) or min(condition)"),
    ("approx_distinct approx_count_distinct", "count(DISTINCT x)"),
    ("convert to_number safe_cast", "CAST(x AS type)"),
    ("safe_divide div0", "a / nullif(b, 0)"),
];

impl Dialect {
    /// An example of what to write for `function_name`, which this dialect's list lacks.
    pub fn find_equivalent(self, function_name: &str) -> Option<&'static str> {
        let is_listed = |names: &str| names.split(' ').any(|name| name == function_name);
        match OPERATION_NAMES.iter().find(|(_, names)| is_listed(names)) {
            Some((operation, _)) => Some(self.get_example(*operation)),
            None => PORTABLE_EQUIVALENTS.iter().find(|(names, _)| is_listed(names)).map(|it| it.1),
        }
    }
}
