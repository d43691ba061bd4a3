//! What the servers' error numbers mean to a caller.

use askql_catalog::format_root_cause;
use mysql_async::{Error, IoError};
use mysql_common::proto::codec::error::PacketCodecError;

use crate::EngineError;
use crate::error::truncate_message;

pub(super) const UNKNOWN_TIME_ZONE: u16 = 1298;

/// Warnings: `GROUP_CONCAT` was truncated, and a function's result was over `max_allowed_packet`.
pub(super) const VALUE_TRUNCATED: &[u16] = &[1260, 1301];

/// MariaDB's, then MySQL's.
const TIMED_OUT: &[u16] = &[1969, 3024];

/// The server is shutting down, the connection was killed, or it lay idle too long.
const DISCONNECTED: &[u16] = &[1053, 1927, 4031];

/// A database, table, column, function or privilege is missing, or a view has lost its table.
const MISSING_OBJECT: &[u16] = &[1044, 1049, 1054, 1142, 1143, 1146, 1305, 1356];

/// The account lacks a privilege on a table.
const TABLE_ACCESS_DENIED: u16 = 1142;

/// The classes of SQLSTATE whose messages are about the query's text: cardinality, transaction
/// state, and syntax or access.
const ABOUT_THE_TEXT: &[&str] = &["21", "25", "42"];

pub(super) fn engine_error(error: &Error) -> EngineError {
    match error {
        Error::Server(server) if TIMED_OUT.contains(&server.code) => EngineError::Timeout,
        Error::Server(server) if !is_connection_lost(error) => EngineError::Failed {
            message: truncate_message(&without_from_clause(&server.message)),
            hint: None,
            is_stale_catalog: is_missing_object(error),
            may_quote_data: !ABOUT_THE_TEXT.iter().any(|class| server.state.starts_with(class)),
        },
        _ => {
            EngineError::Unavailable(format!("lost the connection: {}", format_client_error(error)))
        }
    }
}

/// Some messages quote the rewritten query, in which the policy follows a `FROM`.
fn without_from_clause(message: &str) -> String {
    let lower_case = message.to_ascii_lowercase();
    let start = ["from `", "from ("].iter().filter_map(|from| lower_case.find(from)).min();
    start.map_or_else(|| message.to_owned(), |start| format!("{}...", &message[..start]))
}

pub(super) fn is_connection_lost(error: &Error) -> bool {
    match error {
        Error::Server(server) => DISCONNECTED.contains(&server.code),
        _ => true,
    }
}

pub(super) fn is_missing_object(error: &Error) -> bool {
    matches!(error, Error::Server(server) if MISSING_OBJECT.contains(&server.code))
}

pub(super) fn is_access_denied(error: &Error) -> bool {
    matches!(error, Error::Server(server) if server.code == TABLE_ACCESS_DENIED)
}

pub(super) fn is_row_too_large(error: &Error) -> bool {
    let Error::Io(IoError::Io(error)) = error else { return false };
    let cause = error.get_ref().and_then(|cause| cause.downcast_ref());
    matches!(cause, Some(PacketCodecError::PacketTooLarge))
}

/// The server's message or the root cause, without the prefixes that `mysql_async` adds.
pub(super) fn format_client_error(error: &Error) -> String {
    match error {
        Error::Server(server) => truncate_message(&server.message),
        other => format_root_cause(other),
    }
}
