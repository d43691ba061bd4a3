//! What can go wrong in a transaction, and what each case means to a caller.

use std::io;

use crate::EngineError;
use crate::error::truncate_message;

/// The SQLSTATE codes that are told apart.
mod code {
    pub const CARDINALITY_VIOLATION: &str = "21000";
    pub const DEADLOCK: &str = "40P01";
    pub const DIVISION_BY_ZERO: &str = "22012";
    pub const INSUFFICIENT_PRIVILEGE: &str = "42501";
    pub const QUERY_CANCELED: &str = "57014";
    pub const READ_ONLY_TRANSACTION: &str = "25006";
    pub const SERIALIZATION_FAILURE: &str = "40001";
    pub const UNDEFINED_COLUMN: &str = "42703";
    pub const UNDEFINED_OBJECT: &str = "42704";
    pub const UNDEFINED_SCHEMA: &str = "3F000";
    pub const UNDEFINED_TABLE: &str = "42P01";
}

/// An error message from the server.
#[derive(Debug, Default)]
pub(in crate::postgres) struct ServerError {
    pub message: String,
    code: String,
    hint: Option<String>,
    /// The server function that raised it.
    routine: String,
    /// The server closes the connection after it.
    pub is_fatal: bool,
    /// The statement failed before it could read a row.
    pub is_from_parser: bool,
    /// It came from a statement of an `Assertion`, so its text may name hidden objects.
    pub is_from_assertion: bool,
    /// The time limit had passed when it came.
    pub is_late: bool,
}

impl ServerError {
    /// `body` may be cut short.
    pub fn parse(body: &[u8]) -> Self {
        let mut error = Self::default();
        for (kind, text) in body.split(|&byte| byte == 0).filter_map(<[u8]>::split_first) {
            let text = truncate_message(&String::from_utf8_lossy(text));
            match kind {
                // Servers translate `S`, and poolers leave out `V`.
                b'S' | b'V' => error.is_fatal |= text == "FATAL" || text == "PANIC",
                b'C' => error.code = text,
                b'M' => error.message = text,
                b'R' => error.routine = text,
                b'H' => error.hint = Some(text),
                _ => {}
            }
        }
        error
    }

    /// Whether it comes from resolving a name such as `COLLATE s.x` or `'s.x'::regconfig`. Which of
    /// these errors is raised tells whether the schema `s` exists, and that may be a tenant's name.
    fn is_from_schema_lookup(&self) -> bool {
        let lookups = ["collation_oid", "ts_config_oid", "ts_dict_oid", "regconfigin"];
        match self.code.as_str() {
            code::UNDEFINED_SCHEMA => true,
            code::UNDEFINED_OBJECT => lookups.iter().any(|name| self.routine.ends_with(name)),
            code::INSUFFICIENT_PRIVILEGE => self.message.contains("schema"),
            _ => false,
        }
    }
}

#[derive(Debug)]
pub(in crate::postgres) enum Failure {
    Server(ServerError),
    Link(io::Error),
    /// The text cannot be put into a message.
    Unsendable(io::Error),
    /// A RowDescription differs from what an `Assertion` expects.
    SchemaChanged,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Link(error)
    }
}

impl Failure {
    pub fn is_disconnect(&self) -> bool {
        matches!(self, Self::Link(_) | Self::Server(ServerError { is_fatal: true, .. }))
    }

    /// A standby reports a conflict with recovery under either code.
    pub fn is_conflict(&self) -> bool {
        let codes = [code::SERIALIZATION_FAILURE, code::DEADLOCK];
        matches!(self, Self::Server(error) if codes.contains(&error.code.as_str()))
    }
}

impl From<Failure> for EngineError {
    fn from(failure: Failure) -> Self {
        let error = match failure {
            Failure::Link(error) => {
                return Self::Unavailable(format!("lost the connection to PostgreSQL: {error}"));
            }
            Failure::Unsendable(error) => return Self::failed(error),
            Failure::SchemaChanged => return Self::SchemaChanged,
            Failure::Server(error) if error.is_fatal => return Self::Unavailable(error.message),
            Failure::Server(error) => error,
        };
        let code = error.code.as_str();
        // Before the limit, a cancel is an administrator's.
        if code == code::QUERY_CANCELED && error.is_late {
            return Self::Timeout;
        }
        if error.is_from_assertion && code != code::QUERY_CANCELED {
            return Self::SchemaChanged;
        }
        let is_stale_catalog = matches!(
            code,
            code::UNDEFINED_COLUMN
                | code::UNDEFINED_TABLE
                | code::UNDEFINED_SCHEMA
                | code::INSUFFICIENT_PRIVILEGE
        );
        if error.is_from_schema_lookup() {
            let message = "the query names a collation, a text search configuration or a schema that \
                           does not exist, or that the role may not use";
            let message = message.to_owned();
            return Self::Failed { message, hint: None, is_stale_catalog, may_quote_data: false };
        }
        let has_fixed_text = matches!(
            code,
            code::CARDINALITY_VIOLATION | code::DIVISION_BY_ZERO | code::READ_ONLY_TRANSACTION
        );
        Self::Failed {
            may_quote_data: !(error.is_from_parser || has_fixed_text),
            // For a missing column the server suggests a near one, which may be hidden.
            hint: error.hint.filter(|_| !is_stale_catalog),
            message: error.message,
            is_stale_catalog,
        }
    }
}
