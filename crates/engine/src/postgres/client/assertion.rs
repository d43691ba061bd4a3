//! Checks that run between a query's Bind and its Execute.
//!
//! By then the query holds its locks and its plan is final, but it has read no row. Checking any
//! earlier would miss a change that takes no lock, such as `ALTER ROLE` or `ALTER SCHEMA`.

use std::io;

use bytes::BytesMut;
use postgres_protocol::message::frontend;

use super::Failure;
use super::request::write_parse_and_bind;
use super::wire::{Wire, protocol_error, tag};

/// The query occupies the unnamed portal. A portal ends with its transaction, so poolers allow it.
const PORTAL: &str = "askql_assertion";

pub(in crate::postgres) struct Assertion {
    /// Statements to describe but not run, each with the expected hash of its RowDescription.
    pub descriptions: Vec<(String, u64)>,
    pub hash_description: fn(&[u8]) -> Option<u64>,
    /// A statement that fails if the query must not run.
    pub statement: Option<String>,
}

impl Assertion {
    pub(super) fn write(&self, out: &mut BytesMut) -> io::Result<()> {
        for (sql, _) in &self.descriptions {
            frontend::parse("", sql, [], out)?;
            frontend::describe(b'S', "", out)?;
        }
        if let Some(sql) = &self.statement {
            write_parse_and_bind(out, PORTAL, sql, &[])?;
            frontend::execute(PORTAL, 0, out)?;
        }
        Ok(())
    }

    /// Reads the reply up to the query's own RowDescription, or up to the first failed check.
    ///
    /// `preamble` is the number of statements before the query. `parsed` counts ParseComplete.
    pub(super) async fn verify(
        &self,
        wire: &mut Wire,
        preamble: usize,
        parsed: &mut usize,
    ) -> Result<(), Failure> {
        let mut descriptions = self.descriptions.iter();
        let statement_count = preamble + usize::from(self.statement.is_some());
        let (mut bound, mut completed) = (0, 0);
        while descriptions.len() > 0 || completed < statement_count {
            match wire.next().await? {
                (tag::ROW_DESCRIPTION, size) => {
                    let (_, expected) = descriptions.next().ok_or_else(protocol_error)?;
                    if (self.hash_description)(wire.body(size).await?) != Some(*expected) {
                        return Err(Failure::SchemaChanged);
                    }
                }
                (tag::PARSE_COMPLETE, _) => *parsed += 1,
                (tag::BIND_COMPLETE, _) => bound += 1,
                (tag::COMMAND_COMPLETE, _) => completed += 1,
                (tag::ERROR, _) => {
                    let mut error = wire.error().await?;
                    error.is_from_parser = *parsed == completed;
                    error.is_from_assertion = bound > preamble;
                    return Err(Failure::Server(error));
                }
                (tag::READY, _) => return Err(protocol_error().into()),
                _ => {}
            }
        }
        Ok(())
    }
}
