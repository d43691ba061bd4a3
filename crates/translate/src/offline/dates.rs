//! Reads a stretch of the calendar: "2024", "March 2024", "last month", "the past 30 days".

use jiff::Span;
use jiff::civil::Date;

use super::english::{self, Word};
use super::plan::Unit;
use super::tokens::{Shape, Token};

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WORDS: &str = "today yesterday this last past previous next";

/// From the first day, up to but not including the second.
pub type Days = (Date, Date);

pub fn is_calendar_word(token: &Token) -> bool {
    month(token).is_some() || quarter(token).is_some() || token.form.is_in(WORDS)
}

/// The period with which `tokens` begin, and how many of them it takes.
pub fn period(tokens: &[Token], today: Date) -> Option<(Days, usize)> {
    let text = |at: usize| tokens.get(at).map_or("", |token| token.form.text.as_str());
    if matches!(text(0), "the" | "year" | "years") {
        let (days, length) = absolute(&tokens[1..]).or_else(|| period(&tokens[1..], today))?;
        // "The last month" may be the calendar's or the past thirty days.
        let is_unclear = text(1) == "last" && length == 2;
        return (!is_unclear).then_some((days, length + 1));
    }
    let unit = |at: usize| {
        english::phrases(tokens.get(at..)?).find_map(|(word, _)| match word {
            Word::Period(unit) => Some(unit),
            _ => None,
        })
    };
    let whole = |unit, offset| stretch(shift(start_of(today, unit)?, unit, offset)?, unit);
    let latest = |unit, count: i64| {
        let tomorrow = today.tomorrow().ok()?;
        Some((shift(tomorrow, unit, -count)?, tomorrow))
    };
    match (text(0), integer(tokens.get(1), 1..=9999)) {
        ("today", _) => Some((whole(Unit::Day, 0)?, 1)),
        ("yesterday", _) => Some((whole(Unit::Day, -1)?, 1)),
        ("last" | "past", Some(count)) => Some((latest(unit(2)?, count.into())?, 3)),
        _ if text(1).ends_with('s') => absolute(tokens),
        ("this", _) => Some((whole(unit(1)?, 0)?, 2)),
        ("last" | "previous", _) => Some((whole(unit(1)?, -1)?, 2)),
        ("next", _) => Some((whole(unit(1)?, 1)?, 2)),
        ("past", _) => Some((latest(unit(1)?, 1)?, 2)),
        _ => absolute(tokens),
    }
}

fn absolute(tokens: &[Token]) -> Option<(Days, usize)> {
    let year = |at: usize| integer(tokens.get(at), 1000..=2999);
    let day = |at: usize| integer(tokens.get(at), 1..=31).and_then(|day| i8::try_from(day).ok());
    let month = |at: usize| month(tokens.get(at)?);
    let is_gap = |at: usize| tokens.get(at).is_some_and(|token| token.form.is_in(", of"));
    let start = tokens.first()?;
    let (unit, month, day, year_at) = match (&start.shape, quarter(start), month(0), month(1)) {
        (Shape::Date(date), ..) => return Some((stretch(*date, Unit::Day)?, 1)),
        (_, Some(first_month), ..) => (Unit::Quarter, first_month, 1, 1),
        (_, _, Some(month), _) => match day(1) {
            Some(day) => (Unit::Day, month, day, 2),
            None => (Unit::Month, month, 1, 1),
        },
        (.., Some(month)) if day(0).is_some() => (Unit::Day, month, day(0)?, 2),
        _ => return Some((stretch(Date::new(year(0)?, 1, 1).ok()?, Unit::Year)?, 1)),
    };
    let year_at = year_at + usize::from(is_gap(year_at));
    let first = Date::new(year(year_at)?, month, day).ok()?;
    Some((stretch(first, unit)?, year_at + 1))
}

fn integer(token: Option<&Token>, range: std::ops::RangeInclusive<i16>) -> Option<i16> {
    let Shape::Number(digits) = &token?.shape else { return None };
    digits.parse().ok().filter(|number| {
        range.contains(number) && !token.is_some_and(|t| t.form.text.contains(','))
    })
}

fn month(token: &Token) -> Option<i8> {
    let text = &token.form.text;
    let is_named = |name: &str| name == text || text.len() == 3 && name.starts_with(text);
    (1..).zip(MONTHS.split(' ')).find(|(_, name)| is_named(name)).map(|(number, _)| number)
}

/// The first month of "Q2", in a calendar year.
fn quarter(token: &Token) -> Option<i8> {
    let quarters = [("q1", 1), ("q2", 4), ("q3", 7), ("q4", 10)];
    quarters.into_iter().find(|(name, _)| *name == token.form.text).map(|(_, month)| month)
}

/// Weeks start on Monday.
fn start_of(date: Date, unit: Unit) -> Option<Date> {
    match unit {
        Unit::Day => Some(date),
        Unit::Week => shift(date, Unit::Day, -i64::from(date.weekday().to_monday_zero_offset())),
        Unit::Month => Some(date.first_of_month()),
        Unit::Quarter => Date::new(date.year(), (date.month() - 1) / 3 * 3 + 1, 1).ok(),
        Unit::Year => Some(date.first_of_year()),
    }
}

fn stretch(first: Date, unit: Unit) -> Option<Days> {
    Some((first, shift(first, unit, 1)?))
}

fn shift(date: Date, unit: Unit, count: i64) -> Option<Date> {
    let span = match unit {
        Unit::Day => Span::new().try_days(count),
        Unit::Week => Span::new().try_weeks(count),
        Unit::Month => Span::new().try_months(count),
        Unit::Quarter => Span::new().try_months(count * 3),
        Unit::Year => Span::new().try_years(count),
    };
    date.checked_add(span.ok()?).ok().filter(|date| date.year() > 0)
}
