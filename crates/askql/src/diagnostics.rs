//! Prints askql's `tracing` events on standard error, one line each.

use std::fmt::Debug;
use std::io::{self, Write};

use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Metadata, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::layer::{Context, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;

pub fn install_subscriber() {
    tracing_subscriber::registry().with(StderrLayer).init();
}

/// Writes `line` and a newline. `eprintln!` would panic once a host has closed standard error.
#[expect(clippy::disallowed_methods, reason = "this is the only writer of standard error")]
pub fn write_to_stderr(line: &str) {
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Whether a terminal would interpret `character`: a control or a bidirectional override.
pub fn is_terminal_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

struct StderrLayer;

impl<S: Subscriber> Layer<S> for StderrLayer {
    /// No span is printed, so none is enabled, and a call allocates nothing for one.
    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, S>) -> bool {
        !metadata.is_span()
            && *metadata.level() <= Level::INFO
            && metadata.target().starts_with("askql")
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(LevelFilter::INFO)
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut fields = EventFields::default();
        event.record(&mut fields);
        write_to_stderr(&fields.format_line());
    }
}

#[derive(Default)]
struct EventFields {
    source: Option<String>,
    message: String,
}

impl EventFields {
    /// A message may quote the database or a remote server, so control characters are escaped.
    fn format_line(&self) -> String {
        let source = self.source.iter().flat_map(|source| source.chars().chain(": ".chars()));
        let mut line = "askql: ".to_owned();
        for character in source.chain(self.message.chars()) {
            match is_terminal_control(character) {
                true => line.extend(character.escape_default()),
                false => line.push(character),
            }
        }
        line
    }
}

impl Visit for EventFields {
    fn record_str(&mut self, field: &Field, value: &str) {
        match field.name() {
            "source" => self.source = Some(value.to_owned()),
            "message" => self.message = value.to_owned(),
            _ => {}
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_is_one_line_with_control_characters_escaped() {
        let fields = EventFields {
            source: Some("sh\rop".to_owned()),
            message: "a\naskql: b\u{1b}[2J\u{202e}é".to_owned(),
        };
        assert_eq!(fields.format_line(), r"askql: sh\rop: a\naskql: b\u{1b}[2J\u{202e}é");
    }
}
