//! The `[limits]` table.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use serde::{Deserialize, Deserializer, de};

use super::ParseDurationError;

/// The bounds on one source's work.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    pub max_rows: usize,
    pub max_bytes: usize,
    pub timeout: Duration,
    /// A table with more rows than this may not be returned whole.
    pub large_table_rows: u64,
    /// The highest cost that the engine's planner may estimate.
    pub max_cost: Option<f64>,
    pub schema_ttl: Duration,
    /// The deadline of one `ask`, repairs and retries included.
    pub ask_timeout: Duration,
    pub connections: usize,
    pub calls_per_minute: u32,
    pub asks_per_minute: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_rows: 1000,
            max_bytes: 1 << 20,
            timeout: Duration::from_secs(5),
            large_table_rows: 500,
            max_cost: None,
            schema_ttl: Duration::from_secs(60),
            ask_timeout: Duration::from_secs(120),
            connections: 10,
            calls_per_minute: 6000,
            asks_per_minute: 60,
        }
    }
}

/// The limits that one table of the file, or the command line, sets.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct StatedLimits {
    pub max_rows: Option<NonZeroU32>,
    pub max_bytes: Option<NonZeroUsize>,
    #[serde(deserialize_with = "duration")]
    pub timeout: Option<Duration>,
    pub large_table_rows: Option<u64>,
    pub max_cost: Option<f64>,
    #[serde(deserialize_with = "duration")]
    pub schema_ttl: Option<Duration>,
    #[serde(deserialize_with = "duration")]
    pub ask_timeout: Option<Duration>,
    pub connections: Option<NonZeroU32>,
    pub calls_per_minute: Option<NonZeroU32>,
    pub asks_per_minute: Option<NonZeroU32>,
}

impl StatedLimits {
    pub fn over(self, base: Limits) -> Limits {
        let count = |stated: Option<NonZeroU32>, base| stated.map_or(base, |n| n.get() as usize);
        Limits {
            max_rows: count(self.max_rows, base.max_rows),
            max_bytes: self.max_bytes.map_or(base.max_bytes, NonZeroUsize::get),
            timeout: self.timeout.unwrap_or(base.timeout),
            large_table_rows: self.large_table_rows.unwrap_or(base.large_table_rows),
            max_cost: self.max_cost.or(base.max_cost),
            schema_ttl: self.schema_ttl.unwrap_or(base.schema_ttl),
            ask_timeout: self.ask_timeout.unwrap_or(base.ask_timeout),
            connections: count(self.connections, base.connections),
            calls_per_minute: self.calls_per_minute.map_or(base.calls_per_minute, NonZeroU32::get),
            asks_per_minute: self.asks_per_minute.map_or(base.asks_per_minute, NonZeroU32::get),
        }
    }
}

/// Reads a length of time such as `500ms`, `5s` or `90d`. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration, ParseDurationError> {
    // An engine reads a limit of 0 ms as no limit, and clocks overflow on absurd ones.
    let sensible = Duration::from_millis(1)..Duration::from_secs(100 * 365 * 86_400);
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let parsed = seconds
        .or_else(|| humantime::parse_duration(text).ok())
        .filter(|time| sensible.contains(time));
    parsed.ok_or(ParseDurationError)
}

pub(super) fn duration<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Duration>, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    parse_duration(&text).map(Some).map_err(de::Error::custom)
}
