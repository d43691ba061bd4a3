//! Decides whether an answer's rows are the gold query's.

use askql_engine::{Rows, Value};
use foldhash::HashMap;

/// Sums of floats differ in their last digits with the order of the terms.
const SIGNIFICANT_DIGITS: usize = 12;
/// Rounding to fewer places than this changes the answer, not its format.
const FEWEST_PLACES: usize = 2;

/// The same columns, by name and position, with the same values in the same format.
pub(super) fn is_strictly_same(answer: &Rows, gold: &Rows, is_ordered: bool) -> bool {
    let names = |rows: &Rows| -> Vec<String> {
        let bare = |name: &str| name.split_whitespace().collect::<String>().to_lowercase();
        rows.columns.iter().map(|column| bare(&column.name)).collect()
    };
    let lines = |rows: &Rows| {
        let mut lines: Vec<_> =
            rows.rows.iter().map(|row| serde_json::to_string(row).ok()).collect();
        if !is_ordered {
            lines.sort_unstable();
        }
        lines
    };
    names(answer) == names(gold) && lines(answer) == lines(gold)
}

/// Whether some choice of the answer's columns gives the gold rows, each as many times.
pub(super) fn is_same(answer: &Rows, gold: &Rows, is_ordered: bool) -> bool {
    if answer.rows.len() != gold.rows.len() {
        return false;
    }
    let start: Vec<usize> =
        (0..gold.rows.len()).map(|row| if is_ordered { row } else { 0 }).collect();
    let groups = Groups { answer: start.clone(), gold: start };
    let answer = columns(answer);
    pair_columns(&answer.iter().collect::<Vec<_>>(), &columns(gold), &groups)
}

/// Gives each gold column a column of the answer, going back when the rows stop agreeing.
fn pair_columns(unused: &[&Column], gold: &[Column], groups: &Groups) -> bool {
    let Some((next, rest)) = gold.split_first() else { return true };
    unused.len() >= gold.len()
        && unused.iter().enumerate().any(|(at, candidate)| {
            // Trying each of several equal columns would take factorial time.
            !unused[..at].contains(candidate)
                && groups.split_by(candidate, next).is_some_and(|groups| {
                    pair_columns(&[&unused[..at], &unused[at + 1..]].concat(), rest, &groups)
                })
        })
}

/// A number for each row, which is equal for rows that agree on the columns paired so far.
struct Groups {
    answer: Vec<usize>,
    gold: Vec<usize>,
}

impl Groups {
    /// The groups with one more pair of columns, if each is still as large on both sides.
    fn split_by(&self, answer: &Column, gold: &Column) -> Option<Self> {
        let places = answer.places.min(gold.places);
        // A column of whole numbers beside fractions is integer division more often than rounding.
        let places = (places > 0).then(|| places.max(FEWEST_PLACES));
        let mut numbers = HashMap::default();
        let mut split = |groups: &[usize], column: &Column| -> Vec<usize> {
            let keys = groups.iter().zip(&column.cells).map(|(g, cell)| (*g, cell.key(places)));
            keys.map(|key| {
                let unused = numbers.len();
                *numbers.entry(key).or_insert(unused)
            })
            .collect()
        };
        let groups = Self { answer: split(&self.answer, answer), gold: split(&self.gold, gold) };
        let mut surplus = vec![0_isize; numbers.len()];
        groups.answer.iter().for_each(|group| surplus[*group] += 1);
        groups.gold.iter().for_each(|group| surplus[*group] -= 1);
        surplus.iter().all(|rows| *rows == 0).then_some(groups)
    }
}

#[derive(PartialEq)]
struct Column {
    cells: Vec<Cell>,
    /// The most decimal places that a cell has.
    places: usize,
}

fn columns(rows: &Rows) -> Vec<Column> {
    let column = |at: usize| {
        let cells: Vec<Cell> = rows.rows.iter().map(|row| Cell::new(&row[at])).collect();
        Column { places: cells.iter().map(Cell::places).max().unwrap_or(0), cells }
    };
    (0..rows.columns.len()).map(column).collect()
}

#[derive(PartialEq)]
enum Cell {
    Null,
    Whole(i128),
    Fraction(f64),
    Text(String),
}

impl Cell {
    fn new(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Whole(i128::from(*truth)),
            Value::Integer(number) => Self::Whole(i128::from(*number)),
            Value::Float(number) if number.is_finite() => Self::of_float(*number),
            other => {
                let text = other.to_string();
                Self::of_numeral(&text).unwrap_or(Self::Text(text))
            }
        }
    }

    fn of_float(number: f64) -> Self {
        let number = if number.fract() == 0.0 { number } else { without_noise(number) };
        let whole = number as i128;
        if whole as f64 == number { Self::Whole(whole) } else { Self::Fraction(number) }
    }

    /// `007` and `1e5` are codes, not numbers.
    fn of_numeral(text: &str) -> Option<Self> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
        let digits = whole.strip_prefix('-').unwrap_or(whole);
        let are_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        if !are_digits(digits) || !are_digits(fraction) || digits != "0" && digits.starts_with('0')
        {
            return None;
        }
        if fraction.bytes().all(|digit| digit == b'0') {
            return whole.parse().ok().map(Self::Whole);
        }
        text.parse().ok().map(Self::of_float)
    }

    fn places(&self) -> usize {
        match self {
            Self::Fraction(number) => {
                number.to_string().split_once('.').map_or(0, |(_, f)| f.len())
            }
            _ => 0,
        }
    }

    /// Text that is equal for cells that are equal when rounded to `places`.
    fn key(&self, places: Option<usize>) -> Option<String> {
        match self {
            Self::Null => None,
            Self::Whole(number) => Some(number.to_string()),
            Self::Fraction(number) => {
                Some(places.map_or(*number, |p| rounded(*number, p)).to_string())
            }
            Self::Text(text) => Some(format!("'{text}")),
        }
    }
}

fn without_noise(number: f64) -> f64 {
    format!("{number:.*e}", SIGNIFICANT_DIGITS - 1).parse().unwrap_or(number)
}

/// Rounds halves away from zero, as the engines do, unless that leaves a single digit.
fn rounded(number: f64, places: usize) -> f64 {
    let scale = 10_f64.powi(places.min(100) as i32);
    let digits = without_noise(number * scale).round();
    if digits.abs() < 10.0 { number } else { without_noise(digits / scale) }
}

#[cfg(test)]
mod tests {
    use askql_catalog::TypeKind;
    use askql_engine::ResultColumn;

    use super::*;

    /// `"a b: 1 x; 2 y"` has the columns a and b, and two rows. `'1` is text.
    fn rows(text: &str) -> Rows {
        let (names, body) = text.split_once(':').unwrap();
        let column = |name: &str| ResultColumn {
            name: name.into(),
            type_name: String::new(),
            kind: TypeKind::Text,
        };
        let value = |cell: &str| match (cell, cell.parse(), cell.parse()) {
            ("null", ..) => Value::Null,
            (_, Ok(integer), _) => Value::Integer(integer),
            (_, _, Ok(float)) => Value::Float(float),
            _ => Value::Text(cell.trim_start_matches('\'').into()),
        };
        let lines = body.split(';').filter(|line| !line.trim().is_empty());
        Rows {
            columns: names.split_whitespace().map(column).collect(),
            rows: lines.map(|line| line.split_whitespace().map(value).collect()).collect(),
            ..Rows::default()
        }
    }

    #[test]
    fn form_is_forgiven_by_the_tolerant_score_only() {
        for (answer, gold) in [
            ("b a: x 1; y 2", "a b: 1 x; 2 y"),
            ("n: 1", "count: 1"),
            ("id a b: 7 2 y; 8 1 x", "a b: 1 x; 2 y"),
            ("a: 5.0", "a: 5"),
            ("a: '1.10", "a: 1.1"),
            ("a: 0.30000000000000004", "a: 0.3"),
            ("a: 33.33; 2.68; 4", "a: 33.333333; 2.675; 3.999"),
            ("c b a: 1 2 1; 2 1 2", "a b: 1 2; 2 1"),
            ("x y z: 1 1 2; 2 2 3; 3 3 1", "a b: 2 1; 3 2; 1 3"),
        ] {
            assert!(is_same(&rows(answer), &rows(gold), false), "{answer}");
            assert!(!is_strictly_same(&rows(answer), &rows(gold), false), "{answer}");
        }
    }

    #[test]
    fn near_misses_fail_both_scores() {
        for (answer, gold) in [
            ("a b: 1 y; 2 x", "a b: 1 x; 2 y"),
            ("a b: 1 2; 4 3", "a b: 1 2; 3 4"),
            ("a: 1; 2", "a: 1; 1; 2"),
            ("a: 1; 2; 2", "a: 1; 1; 2"),
            ("a: 1", "a b: 1 1"),
            ("a:", "a b:"),
            ("a:", "a: null"),
            ("a: 0", "a: null"),
            ("a: NULL", "a: null"),
            ("a: Paid", "a: paid"),
            ("a: 7", "a: '007"),
            ("a: 33", "a: 33.333"),
            ("a: 33.3", "a: 33.333"),
            ("a: 0", "a: 0.004"),
            ("a: 0.01", "a: 0.0149"),
            ("a: 0.25", "a: 25"),
            ("a: 1.2346", "a: 1.2345"),
            ("a: 12345678.92", "a: 12345678.91"),
            ("a: 9007199254740992", "a: '9007199254740993"),
        ] {
            assert!(!is_same(&rows(answer), &rows(gold), false), "{answer}");
            assert!(!is_strictly_same(&rows(answer), &rows(gold), false), "{answer}");
        }
    }

    #[test]
    fn order_counts_only_where_the_gold_query_orders() {
        let (answer, gold) = (rows("A: 2; 1"), rows("a: 1; 2"));
        for compare in [is_same, is_strictly_same] {
            assert!(compare(&answer, &gold, false));
            assert!(!compare(&answer, &gold, true));
            assert!(compare(&gold, &gold, true));
        }
    }

    #[test]
    fn many_equal_columns_do_not_take_factorial_time() {
        let wide = |last| rows(&format!("{}: {} {last}", "c ".repeat(41), "null ".repeat(40)));
        assert!(!is_same(&wide(1), &wide(2), false));
    }
}
