//! Timestamps from `DateStyle = ISO` to ISO 8601. Infinite and BC ones give `None`.

use jiff::SignedDuration;
use jiff::civil::DateTime;

/// The Gregorian calendar repeats after this many years.
const CYCLE_YEARS: i32 = 400;

/// `2024-01-01 01:00:00` with a `T`.
pub(super) fn local(text: &str) -> Option<String> {
    let (date, time) = split(text)?;
    Some([date, "T", time].concat())
}

/// `2024-01-01 01:00:00+05:30` as `2023-12-31T19:30:00Z`.
pub(super) fn in_utc(text: &str) -> Option<String> {
    let (date, time) = split(text)?;
    if let Some(time) = time.strip_suffix("+00") {
        return Some([date, "T", time, "Z"].concat());
    }
    let (time, offset) = time.split_at(time.find(['+', '-'])?);
    let (year, month_and_day) = date.split_once('-')?;
    // The server's years go far past jiff's 9999, so the sum is done in a like year near 2000.
    let year: i32 = year.parse().ok()?;
    let like_year = 2000 + year % CYCLE_YEARS;
    let moment: DateTime = format!("{like_year}-{month_and_day}T{time}").parse().ok()?;
    let utc = moment.checked_sub(parse_offset(offset)?).ok()?;
    let year = year + i32::from(utc.year()) - like_year;
    Some(format!("{year:04}-{:02}-{:02}T{}Z", utc.month(), utc.day(), utc.time()))
}

fn split(text: &str) -> Option<(&str, &str)> {
    text.split_once(' ').filter(|(_, time)| !time.ends_with("BC"))
}

/// `+05`, `+05:30` or `-04:56:02`.
fn parse_offset(offset: &str) -> Option<SignedDuration> {
    let (sign, parts) = offset.split_at_checked(1)?;
    let in_seconds = |(part, unit): (&str, i64)| Some(part.parse::<i64>().ok()? * unit);
    let seconds = parts.split(':').zip([3600, 60, 1]).map(in_seconds).sum::<Option<i64>>()?;
    Some(SignedDuration::from_secs(if sign == "-" { -seconds } else { seconds }))
}
