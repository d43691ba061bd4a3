//! Statements as the messages of the extended protocol.

use std::fmt::Write;
use std::io;

use bytes::BytesMut;
use postgres_protocol::IsNull;
use postgres_protocol::message::frontend::{self, BindError};

/// Names and values go as parameters, so nothing depends on how the session reads a literal.
pub(super) fn write_settings(
    out: &mut BytesMut,
    settings: &[(&str, &str)],
    is_local: bool,
    condition: &str,
) -> io::Result<()> {
    let mut sql = String::from("SELECT");
    for at in 0..settings.len() {
        let (comma, name, value) = (if at == 0 { "" } else { "," }, 2 * at + 1, 2 * at + 2);
        write!(sql, "{comma} pg_catalog.set_config(${name}, ${value}, {is_local})").ok();
    }
    sql.push_str(condition);
    let parameters: Vec<&str> = settings.iter().flat_map(|(name, value)| [*name, *value]).collect();
    write_statement(out, &sql, &parameters)
}

/// Runs an unnamed statement, with no RowDescription.
pub(super) fn write_statement(
    out: &mut BytesMut,
    sql: &str,
    parameters: &[&str],
) -> io::Result<()> {
    write_parse_and_bind(out, "", sql, parameters)?;
    frontend::execute("", 0, out)
}

/// An unnamed statement with text results. The server refuses text that holds two statements.
pub(super) fn write_parse_and_bind(
    out: &mut BytesMut,
    portal: &str,
    sql: &str,
    parameters: &[&str],
) -> io::Result<()> {
    let as_text = |parameter: &&str, out: &mut BytesMut| {
        out.extend_from_slice(parameter.as_bytes());
        Ok(IsNull::No)
    };
    frontend::parse("", sql, [], out)?;
    frontend::bind(portal, "", [], parameters, as_text, [], out).map_err(|error| match error {
        BindError::Conversion(error) => io::Error::other(error),
        BindError::Serialization(error) => error,
    })
}
