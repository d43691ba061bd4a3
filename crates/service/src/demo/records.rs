//! Writing rows, and the calendar that they share.

use std::collections::btree_map::{BTreeMap, Entry};
use std::ops::Add;

use jiff::Span;
use jiff::civil::{Date, date};
use rusqlite::types::Assign;
use rusqlite::{Connection, Result, Statement, ToSql};

use super::Summary;
use super::dice::Dice;

/// Inserts rows and counts them.
pub(super) struct Records<'a> {
    connection: &'a Connection,
    inserts: BTreeMap<&'static str, Statement<'a>>,
    rows: usize,
}

impl<'a> Records<'a> {
    pub fn new(connection: &'a Connection) -> Self {
        Self { connection, inserts: BTreeMap::new(), rows: 0 }
    }

    /// Adds a row from the values of every column after `id`, and returns its `id`.
    pub fn add(&mut self, table: &'static str, values: &[&dyn ToSql]) -> Result<i64> {
        let insert = match self.inserts.entry(table) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let sql =
                    format!("INSERT INTO {table} VALUES (NULL{})", ", ?".repeat(values.len()));
                entry.insert(self.connection.prepare(&sql)?)
            }
        };
        self.rows += 1;
        insert.insert(values)
    }

    pub fn finish(self) -> Summary {
        Summary { tables: self.inserts.len(), rows: self.rows }
    }
}

/// A date, as days since the office's records begin.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Day(pub i64);

impl Day {
    const FIRST: Date = date(2023, 1, 1);

    /// 2026-12-31, the day on which the records end and every status was taken.
    pub const LAST: Self = Self(1460);

    /// Working days for `count` events, in order: more in summer, and more with each year.
    pub fn arrivals(dice: &mut Dice, count: usize) -> Vec<Self> {
        const BUSYNESS_BY_MONTH: [i64; 12] = [32, 36, 50, 64, 74, 78, 72, 68, 60, 52, 40, 30];
        let mut days = Vec::with_capacity(count);
        while days.len() < count {
            let day = Self(dice.between(0..=Self::LAST.0));
            let busyness = BUSYNESS_BY_MONTH[day.date().month() as usize - 1] + day.0 / 100;
            if day == day.working() && dice.percent(busyness) {
                days.push(day);
            }
        }
        days.sort_unstable();
        days
    }

    /// This day, or the Monday after it when the office is shut.
    pub fn working(self) -> Self {
        // The records begin on a Sunday.
        match self.0.rem_euclid(7) {
            0 => self + 1,
            6 => self + 2,
            _ => self,
        }
    }

    /// This day, unless it is still to come when the records end.
    pub fn if_past(self) -> Option<Self> {
        (self <= Self::LAST).then_some(self)
    }

    fn date(self) -> Date {
        Self::FIRST.saturating_add(Span::new().days(self.0))
    }
}

impl Add<i64> for Day {
    type Output = Self;

    fn add(self, days: i64) -> Self {
        Self(self.0 + days)
    }
}

impl ToSql for Day {
    fn to_sql(&self, parameter: Assign<'_>) -> Result<()> {
        parameter.assign_transient_text(self.date().to_string())
    }
}
