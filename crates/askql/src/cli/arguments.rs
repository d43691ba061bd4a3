//! The commands and their flags.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use askql_service::config::parse_duration;
use askql_service::{Overrides, Secret};
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Parser, Subcommand, ValueEnum};

use super::error::ArgumentError;

const EXAMPLES: &str = "\
Examples:
  askql ask \"How many permits are there in total?\"     on the demo database
  askql query --db shop.db \"SELECT count(*) FROM orders\"
  askql init --db postgres://user:password@host/shop   write askql.toml
  askql serve                                          MCP on standard input and output

Exit status: 0 answered, 1 could not work, 2 usage, 3 rejected, 4 truncated csv or jsonl.";

/// Ask a database questions in plain language. A guard decides which SQL runs.
#[derive(Parser)]
#[command(name = "askql", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Flags {
    /// A SQLite file, or a postgres://, mysql:// or trino:// URL [env: ASKQL_DB] [default: the demo]
    #[arg(long, global = true, value_name = "URL_OR_PATH", value_parser = NonEmptyStringValueParser::new())]
    pub db: Option<String>,
    /// The configuration [env: ASKQL_CONFIG] [default: ./askql.toml]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Use only this one of the configured sources [default: the first]
    #[arg(long, global = true, value_name = "NAME")]
    pub source: Option<String>,
    /// Act as this tenant [env: ASKQL_TENANT]
    #[arg(long, global = true, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub tenant: Option<String>,
    /// Stop a query after this long, as in 500ms or 30s [default: 5s]
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
    /// Return at most this many rows [default: 1000]
    #[arg(long, global = true, value_name = "N")]
    pub max_rows: Option<NonZeroU32>,
    /// Return at most this many bytes of rows [default: 1048576, or no limit with --max-rows]
    #[arg(long, global = true, value_name = "N")]
    pub max_bytes: Option<NonZeroUsize>,
    /// How to print the result
    #[arg(long, global = true, value_enum, default_value_t = Format::Table)]
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Jsonl,
    Csv,
}

#[derive(Subcommand)]
pub enum Command {
    /// Answer a question in plain language
    Ask {
        /// The question; it needs no quotes unless the shell would change it
        #[arg(required = true)]
        question: Vec<String>,
    },
    /// Run SQL through the guard
    Query {
        /// One SELECT, or - to read it from standard input
        #[arg(allow_hyphen_values = true, value_parser = sql_argument)]
        sql: String,
    },
    /// Give the guard's verdict and warnings without running the query
    Check(Check),
    /// Show the tables that the caller may see
    Schema(Schema),
    /// Serve MCP on standard input and output, or MCP, the JSON API and the page over HTTP
    Serve {
        /// Listen on this address, as in 127.0.0.1:8080
        #[arg(long, value_name = "ADDR")]
        http: Option<String>,
    },
    /// Write a commented askql.toml for --db, and print the SQL for a read-only role and MCP snippets
    Init,
    /// Check the connection, the role, the policy and the model; exit 1 on an unsafe finding
    Doctor,
    /// Check the policy against the data; exit 1 on an unsafe finding or an incomplete check
    Audit,
    /// Score `ask` on a set of questions whose answers are known
    Eval(super::eval::Eval),
    /// Build the demo database
    InitDb {
        /// Where to put it [default: the demo's place in ASKQL_HOME]
        path: Option<PathBuf>,
    },
    /// Show the latest entries of the query log, or export its questions
    Log(Log),
    /// Count the query log's rejections by reason
    RejectionReport {
        /// Log files to read, as from several servers [default: this machine's log]
        files: Vec<PathBuf>,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Check {
    /// One SELECT, or - to read it from standard input
    #[arg(required_unless_present = "batch", conflicts_with = "batch", allow_hyphen_values = true, value_parser = sql_argument)]
    pub sql: Option<String>,
    /// Judge the `sql` of each line of a JSON Lines file (- for standard input), one answer a line
    #[arg(long, value_name = "FILE")]
    pub batch: Option<PathBuf>,
    /// Add the SQL that would be sent to the engine
    #[arg(long)]
    pub explain: bool,
}

#[derive(Args)]
pub struct Schema {
    /// Show only these, with sample rows
    #[arg(conflicts_with = "search")]
    pub tables: Vec<String>,
    /// Rank the tables for a question, best first
    #[arg(long, value_name = "TEXT")]
    pub search: Option<String>,
    /// How many tables to rank [default: 15]
    #[arg(long, value_name = "N", requires = "search")]
    pub limit: Option<usize>,
}

#[derive(Args)]
pub struct Log {
    /// Log files to read, as from several servers [default: this machine's log]
    pub files: Vec<PathBuf>,
    /// How many entries to show
    #[arg(long, value_name = "N", default_value_t = 20)]
    pub limit: usize,
    /// Show only calls that gave no result
    #[arg(long)]
    pub rejected: bool,
    /// Print every answered question with its SQL, as the start of a question set for `eval`
    #[arg(long, conflicts_with_all = ["rejected", "limit"])]
    pub export: bool,
}

impl Flags {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            db: self.db.as_ref().map(Secret::new),
            config: self.config.clone(),
            source: self.source.clone(),
            tenant: self.tenant.clone(),
            timeout: self.timeout,
            max_rows: self.max_rows,
            max_bytes: self.max_bytes,
            disables_default_max_bytes: self.max_rows.is_some(),
        }
    }
}

/// SQL may start with a `--` comment, but a lone word that does is a mistyped flag.
fn sql_argument(text: &str) -> Result<String, ArgumentError> {
    match text.starts_with("--") && !text.contains(char::is_whitespace) {
        true => Err(ArgumentError::UnknownOption),
        false => Ok(text.to_owned()),
    }
}
