//! One connection, which runs each read-only transaction in a single round trip.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use postgres_protocol::message::frontend;
use tokio::time::timeout;

use super::connect::{Link, connect};
use super::login::{StartupResponse, log_in};
use super::request::{write_parse_and_bind, write_settings, write_statement};
use super::wire::{Wire, protocol_error, tag};
use super::{Assertion, Failure, Fields};
use crate::EngineError;
use crate::postgres::target::Target;

/// How long the rest of a reply is skipped over, before a new connection is the cheaper way.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(100);

/// A cancel that overtakes its query has no effect, so it may need repeating.
const CANCEL_ATTEMPTS: usize = 4;

/// Statements to run between `BEGIN READ ONLY` and `ROLLBACK`.
pub(in crate::postgres) struct Transaction<'a> {
    pub statements: &'a [&'a str],
    /// Verified before the first statement reads a row.
    pub assertion: Option<&'a Assertion>,
    pub timeout: Duration,
    /// Set for this transaction only.
    pub settings: &'a [(&'a str, &'a str)],
}

/// Receives a transaction's rows as they arrive.
pub(in crate::postgres) trait Sink: Send {
    /// Takes the body of a RowDescription. `None` means that it is malformed.
    fn describe(&mut self, _description: &[u8]) -> Option<()> {
        Some(())
    }

    /// Whether to read a row whose message has `size` bytes. If not, no more are read.
    fn admits(&mut self, _size: usize) -> bool {
        true
    }

    /// Takes a row of the statement at that index, and says whether more are wanted.
    fn row(&mut self, statement: usize, fields: Fields<'_>) -> bool;
}

pub(in crate::postgres) struct Session {
    target: Arc<Target>,
    wire: Wire,
    startup: StartupResponse,
    pub link: Link,
    /// No pooler stands in between, so what is set for the session stays set.
    is_direct: bool,
    /// The `statement_timeout` of a direct session, where it is known.
    pinned_timeout: Option<Duration>,
    /// How many statements of the latest transaction the server has parsed.
    parsed: usize,
    /// The server is ready for a new transaction.
    is_idle: bool,
}

impl Session {
    pub async fn open(target: Arc<Target>) -> Result<Self, EngineError> {
        let password = target.password.get().await?;
        let open = async {
            let (stream, link) = connect(&target).await?;
            let mut wire = Wire::new(stream);
            let startup = log_in(&mut wire, &link, &target, password.as_ref()).await?;
            let is_direct = !target.is_pooled && pin_if_direct(&mut wire, startup, &target).await?;
            let target = Arc::clone(&target);
            Ok(Self {
                target,
                wire,
                startup,
                link,
                is_direct,
                pinned_timeout: None,
                parsed: 0,
                is_idle: true,
            })
        };
        let opened = timeout(target.connect_timeout, open).await;
        opened.unwrap_or_else(|_| Err(io::Error::other("no answer in time"))).map_err(|error| {
            let place = target.place();
            EngineError::Unavailable(format!("cannot connect to PostgreSQL at {place}: {error}"))
        })
    }

    pub fn is_idle(&self) -> bool {
        self.is_idle
    }

    /// Whether the server has acknowledged any statement of the latest transaction.
    pub fn has_response(&self) -> bool {
        self.parsed > 0
    }

    /// Unless the session is idle afterwards, it is fit only for [`Self::cancel`].
    pub async fn run(
        &mut self,
        transaction: &Transaction<'_>,
        sink: &mut impl Sink,
    ) -> Result<(), Failure> {
        let started = Instant::now();
        self.parsed = 0;
        let preamble = self.write(transaction).map_err(|error| {
            self.wire.outgoing.clear();
            Failure::Unsendable(error)
        })?;
        self.is_idle = false;
        self.pinned_timeout = None;
        self.wire.flush().await?;
        match self.read(transaction.assertion, preamble, sink).await {
            outcome @ (Ok(()) | Err(Failure::SchemaChanged)) => {
                self.pinned_timeout = Some(transaction.timeout);
                if !self.is_idle {
                    self.is_idle =
                        matches!(timeout(DRAIN_TIMEOUT, self.drain()).await, Ok(Ok(true)));
                }
                outcome
            }
            Err(Failure::Server(mut error)) if !error.is_fatal => {
                error.is_late = started.elapsed() >= transaction.timeout;
                self.is_idle = self.drain().await.unwrap_or(false);
                Err(Failure::Server(error))
            }
            Err(disconnect) => Err(disconnect),
        }
    }

    /// Queues the whole transaction, and returns how many statements precede the caller's.
    fn write(&mut self, transaction: &Transaction<'_>) -> io::Result<usize> {
        let out = &mut self.wire.outgoing;
        let (limit, mut settings, mut preamble) = (transaction.timeout, Vec::new(), 1);
        let in_text;
        if !self.is_direct {
            in_text = milliseconds(limit).to_string();
            settings.extend(fixed_settings(&self.target, self.startup));
            settings.push(("statement_timeout", &in_text));
        } else if self.pinned_timeout != Some(limit) {
            // In a transaction of its own, or the ROLLBACK below would undo it.
            let set = format!("SET statement_timeout = {}", milliseconds(limit));
            for sql in ["BEGIN", &set, "COMMIT"] {
                write_statement(out, sql, &[])?;
                preamble += 1;
            }
        }
        let begin = match transaction.statements {
            // The assertion needs a snapshot that is newer than the query's locks.
            [_] if transaction.assertion.is_some() => {
                "BEGIN READ ONLY, ISOLATION LEVEL READ COMMITTED"
            }
            [_] => "BEGIN READ ONLY",
            _ => "BEGIN READ ONLY, ISOLATION LEVEL REPEATABLE READ",
        };
        write_statement(out, begin, &[])?;
        settings.extend(transaction.settings);
        if !settings.is_empty() {
            write_settings(out, &settings, true, "")?;
            preamble += 1;
        }
        let mut assertion = transaction.assertion;
        for sql in transaction.statements {
            write_parse_and_bind(out, "", sql, &[])?;
            if let Some(assertion) = assertion.take() {
                assertion.write(out)?;
            }
            frontend::describe(b'P', "", out)?;
            frontend::execute("", 0, out)?;
        }
        // Not COMMIT: a read-only transaction may still change settings or create large objects.
        write_statement(out, "ROLLBACK", &[])?;
        frontend::sync(out);
        Ok(preamble)
    }

    /// Reads until the reply ends, the server reports an error, or the sink has had enough.
    async fn read(
        &mut self,
        assertion: Option<&Assertion>,
        preamble: usize,
        sink: &mut impl Sink,
    ) -> Result<(), Failure> {
        let mut completed = 0;
        if let Some(assertion) = assertion {
            assertion.verify(&mut self.wire, preamble, &mut self.parsed).await?;
            completed = preamble;
        }
        loop {
            match self.wire.next().await? {
                (tag::DATA_ROW, size) if completed >= preamble => {
                    let wants_more = sink.admits(size)
                        && sink.row(completed - preamble, Fields::new(self.wire.body(size).await?));
                    if !wants_more {
                        return Ok(());
                    }
                }
                (tag::ROW_DESCRIPTION, size) => {
                    sink.describe(self.wire.body(size).await?).ok_or_else(protocol_error)?;
                }
                (tag::PARSE_COMPLETE, _) => self.parsed += 1,
                (tag::COMMAND_COMPLETE, _) => completed += 1,
                (tag::ERROR, _) => {
                    let mut error = self.wire.error().await?;
                    error.is_from_parser = self.parsed == completed;
                    return Err(Failure::Server(error));
                }
                (tag::READY, _) => {
                    self.is_idle = self.wire.is_idle().await?;
                    return Ok(());
                }
                _ => {}
            }
        }
    }

    /// Skips the rest of a reply, and returns whether the session is idle then.
    async fn drain(&mut self) -> io::Result<bool> {
        if self.wire.skip_until_ready().await? {
            return Ok(true);
        }
        // After an error the server has skipped the ROLLBACK.
        frontend::query("ROLLBACK", &mut self.wire.outgoing)?;
        self.wire.flush().await?;
        self.wire.skip_until_ready().await
    }

    /// Stops the running query, then disconnects. A pooler discards a disconnected client's key.
    pub async fn cancel(mut self) -> io::Result<()> {
        for _ in 0..CANCEL_ATTEMPTS {
            let mut cancel_wire = Wire::new(connect(&self.target).await?.0);
            frontend::cancel_request(
                self.startup.key.process_id,
                self.startup.key.secret_key,
                &mut cancel_wire.outgoing,
            );
            cancel_wire.flush().await?;
            // The server sends no response, and closes the connection.
            cancel_wire.next().await.ok();
            if timeout(DRAIN_TIMEOUT, self.wire.skip_until_ready()).await.is_ok() {
                break;
            }
        }
        Ok(())
    }
}

/// The settings that are the same for every query.
fn fixed_settings(target: &Target, startup: StartupResponse) -> impl Iterator<Item = (&str, &str)> {
    // Asked for UTF-8, such a database would fail a query over one stray byte, even in a comment.
    target.settings().chain(startup.is_sql_ascii.then_some(("client_encoding", "SQL_ASCII")))
}

/// Makes the fixed settings last for the session, unless other clients may share it.
///
/// A pooler hands out keys of its own, so only a direct session's key names the server's process.
async fn pin_if_direct(
    wire: &mut Wire,
    startup: StartupResponse,
    target: &Target,
) -> io::Result<bool> {
    let mut settings: Vec<_> = fixed_settings(target, startup).collect();
    settings.push(("default_transaction_read_only", "on"));
    let if_direct = format!(" WHERE pg_catalog.pg_backend_pid() = {}", startup.key.process_id);
    write_settings(&mut wire.outgoing, &settings, false, &if_direct)?;
    frontend::sync(&mut wire.outgoing);
    wire.flush().await?;
    let mut is_direct = false;
    loop {
        match wire.next().await?.0 {
            tag::DATA_ROW => is_direct = true,
            tag::ERROR => return Err(io::Error::other(wire.error().await?.message)),
            tag::READY => return Ok(is_direct),
            _ => {}
        }
    }
}

/// To the server, 0 means no limit.
fn milliseconds(limit: Duration) -> i32 {
    i32::try_from(limit.as_micros().div_ceil(1000)).unwrap_or(i32::MAX).max(1)
}
