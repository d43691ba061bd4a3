//! Read-only sessions, and what happens to one whose query is abandoned.

use std::sync::Arc;
use std::time::Duration;

use askql_catalog::Dialect;
use deadpool::managed::{Manager, Metrics, Object, RecycleResult};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Error};

use super::error::UNKNOWN_TIME_ZONE;
use super::server::Server;
use crate::cancels::Cancels;
use crate::{ConnectionSettings, EngineError, OpenError};

/// The server's own modes that a session keeps: they change results, but not how text is read.
/// Any other, such as `ANSI_QUOTES` or `NO_BACKSLASH_ESCAPES`, could undo the guard's quoting.
const KEPT_MODES: &[&str] = &[
    "ALLOW_INVALID_DATES",
    "NO_UNSIGNED_SUBTRACTION",
    "NO_ZERO_DATE",
    "NO_ZERO_IN_DATE",
    "ONLY_FULL_GROUP_BY",
];

/// Settings whose global values could change a result without a word.
const PINNED: &str = "autocommit = 1, sql_auto_is_null = 0, sql_safe_updates = 0, \
    sql_select_limit = 18446744073709551615, group_concat_max_len = 67108864, \
    collation_connection = IF(@@character_set_database = 'utf8mb4', @@collation_database, \
    @@collation_connection)";

/// Tells apart the servers that may stand behind one address.
const SERVER_NAME: &str = "concat(@@hostname, ':', @@port)";

pub(super) struct Session {
    pub connection: Conn,
    pub dialect: Dialect,
    pub is_encrypted: Option<bool>,
    /// The zone in which the server shows `TIMESTAMP` columns.
    pub zone: TimeZone,
    /// The configured zone, if the server does not know it and is given its offset instead.
    unknown_zone: Option<TimeZone>,
    server_name: String,
    /// The last `SET` that `set_limits` sent.
    limits: String,
}

impl Session {
    /// Gives the server the next query's time limit and offset, unless it has them already.
    pub async fn set_limits(&mut self, timeout: Duration) -> Result<(), Error> {
        let milliseconds = timeout.as_millis().clamp(1, u32::MAX.into());
        let mut limits = match self.dialect {
            Dialect::MariaDb => format!("SET max_statement_time = {milliseconds} / 1000"),
            _ => format!("SET max_execution_time = {milliseconds}"),
        };
        if let Some(zone) = &self.unknown_zone {
            let now = Timestamp::now().to_zoned_datetime(zone.clone());
            limits.push_str(&format!(", time_zone = '{}'", now.strftime("%:z")));
            self.zone = TimeZone::fixed(now.offset());
        }
        if limits != self.limits {
            self.connection.query_drop(&limits).await?;
            self.limits = limits;
        }
        Ok(())
    }
}

pub(super) struct Sessions {
    server: Arc<Server>,
    zone: TimeZone,
}

impl Sessions {
    pub fn new(server: Arc<Server>, settings: &ConnectionSettings) -> Result<Self, OpenError> {
        Ok(Self { server, zone: settings.zone()? })
    }

    async fn set_up(
        &self,
        mut connection: Conn,
        is_encrypted: Option<bool>,
    ) -> Result<Session, Error> {
        let about = format!("SELECT version(), @@sql_mode, {SERVER_NAME}");
        let (version, modes, server_name): (String, String, String) =
            connection.query_first(about).await?.unwrap_or_default();
        // Past its limit on recursion MySQL fails, and MariaDB returns the rows so far.
        let (dialect, recursion) = match version.contains("MariaDB") {
            true => (Dialect::MariaDb, "max_recursive_iterations"),
            false => (Dialect::Mysql, "cte_max_recursion_depth"),
        };
        let modes: Vec<_> = modes.split(',').filter(|mode| KEPT_MODES.contains(mode)).collect();
        // The session is read-only, not a transaction: inside one, MariaDB still runs DROP TABLE.
        let set_up = format!(
            "SET NAMES utf8mb4; SET SESSION TRANSACTION READ ONLY; SET sql_mode = '{}', \
             time_zone = '+00:00', {recursion} = 4294967295, {PINNED}",
            modes.join(",")
        );
        connection.query_drop(set_up).await?;
        let knows_zone = self.name_zone(&mut connection).await?;
        Ok(Session {
            connection,
            dialect,
            is_encrypted,
            zone: self.zone.clone(),
            unknown_zone: (!knows_zone).then(|| self.zone.clone()),
            server_name,
            limits: String::new(),
        })
    }

    /// False if the server does not know the zone, as it knows none until its tables are loaded.
    async fn name_zone(&self, connection: &mut Conn) -> Result<bool, Error> {
        let Some(name) = self.zone.iana_name().filter(|name| *name != "UTC") else {
            return Ok(self.zone == TimeZone::UTC);
        };
        let set = format!("SET time_zone = {}", Dialect::Mysql.string(name));
        match connection.query_drop(set).await {
            Err(Error::Server(error)) if error.code == UNKNOWN_TIME_ZONE => Ok(false),
            other => other.map(|()| true),
        }
    }
}

impl Manager for Sessions {
    type Type = Session;
    type Error = EngineError;

    async fn create(&self) -> Result<Session, EngineError> {
        let (connection, is_encrypted) = self.server.connect().await?;
        self.set_up(connection, is_encrypted).await.map_err(|error| self.server.unavailable(error))
    }

    /// A ping would cost every query a round trip. A dead session shows when it is used.
    async fn recycle(&self, _: &mut Session, _: &Metrics) -> RecycleResult<EngineError> {
        Ok(())
    }
}

/// What dropping a [`PooledConnection`] does with its session.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReleaseAction {
    Reuse,
    Close,
    /// The query may still be running: the server does not detect a closed connection.
    Kill,
}

/// A session checked out of the pool. Dropping it kills its query, unless `release_action` is set.
pub(super) struct PooledConnection<'a> {
    session: Option<Object<Sessions>>,
    pub release_action: ReleaseAction,
    server: &'a Arc<Server>,
    cancels: &'a Cancels,
}

impl<'a> PooledConnection<'a> {
    pub fn new(session: Object<Sessions>, server: &'a Arc<Server>, cancels: &'a Cancels) -> Self {
        Self { session: Some(session), release_action: ReleaseAction::Kill, server, cancels }
    }

    pub fn session(&mut self) -> Result<&mut Session, Error> {
        self.session.as_deref_mut().ok_or(mysql_async::DriverError::ConnectionClosed.into())
    }

    /// It was idle in the pool, where the server may have closed it.
    pub fn was_idle(&self) -> bool {
        self.session.as_ref().is_some_and(|session| Object::metrics(session).recycle_count > 0)
    }
}

impl Drop for PooledConnection<'_> {
    fn drop(&mut self) {
        let Some(session) =
            self.session.take().filter(|_| self.release_action != ReleaseAction::Reuse)
        else {
            return;
        };
        let Session { connection, server_name, .. } = Object::take(session);
        if self.release_action == ReleaseAction::Kill {
            self.cancels.send(kill_query(Arc::clone(self.server), server_name, connection.id()));
        }
        // Dropped as it is, the connection would read the rest of its result with no time limit.
        self.cancels.send(connection.disconnect());
    }
}

/// Nobody waits for the outcome, and the server's time limit is the backstop.
async fn kill_query(server: Arc<Server>, server_name: String, id: u32) -> Option<()> {
    let (mut connection, _) = server.connect().await.ok()?;
    // Behind a load balancer this may be another server, where the id is someone else's.
    let reached: String = connection.query_first(format!("SELECT {SERVER_NAME}")).await.ok()??;
    if reached == server_name {
        connection.query_drop(format!("KILL QUERY {id}")).await.ok()?;
    }
    connection.disconnect().await.ok()
}
