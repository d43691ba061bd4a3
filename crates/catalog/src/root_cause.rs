//! The informative end of an error chain.

use std::error::Error;

/// The message of the last error in the `source` chain of `error`. It says "connection refused"
/// where a client library's wrapper says "error sending request".
pub fn format_root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), format_root_cause)
}
