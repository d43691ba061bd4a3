//! The command line: a thin adapter over the service.

mod answers;
mod arguments;
mod audit;
mod error;
mod eval;
mod log;
mod output;
mod schema;
mod setup;

use std::io;
use std::process::ExitCode;

use askql_service::{Code, Config, Overrides, Service};
use clap::CommandFactory;
use tokio::runtime::Builder;

pub use self::arguments::Arguments;
use self::arguments::{Command, Flags};
use self::error::CommandError;
use self::output::note;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    CouldNotWork = 1,
    Usage = 2,
    Rejected = 3,
    Truncated = 4,
    Interrupted = 130,
}

type Outcome = Result<Status, CommandError>;

impl Status {
    fn of(code: Option<Code>) -> Self {
        match code {
            None => Self::Done,
            Some(Code::SourceUnavailable) => Self::CouldNotWork,
            Some(_) => Self::Rejected,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

pub fn main(Arguments { command, flags }: Arguments) -> Status {
    // One caller is served fastest with no hand-over between threads.
    let mut builder = match command {
        Command::Serve { http: Some(_) } => Builder::new_multi_thread(),
        _ => Builder::new_current_thread(),
    };
    let outcome = builder.enable_all().build().map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(run(command, &flags));
        // A blocking read of standard input cannot be cancelled, so it must not be waited for.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| {
        // The reader has closed the pipe, as with `| head`.
        if matches!(&error, CommandError::Io(error) if error.kind() == io::ErrorKind::BrokenPipe) {
            return Status::Done;
        }
        note(&format!("askql: {error}"));
        Status::CouldNotWork
    })
}

async fn run(command: Command, flags: &Flags) -> Outcome {
    let format = flags.format;
    match command {
        Command::Ask { question } => {
            with_service(flags, async |service| {
                answers::ask(service, &question.join(" "), flags).await
            })
            .await
        }
        Command::Query { sql } => {
            let sql = answers::read_sql(sql)?;
            with_service(flags, async |service| answers::query(service, &sql, flags).await).await
        }
        Command::Check(check) => {
            let input = answers::CheckInput::read(&check)?;
            with_service(flags, async |service| {
                answers::check(service, input, check.explain, format).await
            })
            .await
        }
        Command::Schema(schema) => {
            with_service(flags, async |service| schema::show(service, &schema, format).await).await
        }
        Command::Doctor => {
            with_service(flags, async |service| setup::doctor(service, format).await).await
        }
        Command::Audit => {
            with_service(flags, async |service| audit::run(service, format).await).await
        }
        Command::Serve { http } => {
            // A server's memory stays bounded whatever its callers select.
            let overrides = Overrides { disables_default_max_bytes: false, ..flags.overrides() };
            crate::serve::run(open(Config::load(&overrides)?, http.is_some())?, http).await?;
            Ok(Status::Done)
        }
        Command::Eval(arguments) => eval::run(arguments, flags).await,
        Command::Init => setup::init(flags).await,
        Command::InitDb { path } => setup::init_db(path, flags),
        Command::Log(arguments) => log::show(arguments, flags),
        Command::RejectionReport { files } => log::rejection_report(files, flags),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "askql", &mut script);
            io::Write::write_all(&mut io::stdout(), &script)?;
            Ok(Status::Done)
        }
    }
}

fn open(mut config: Config, is_stdout_free: bool) -> Result<Service, CommandError> {
    config.log.stdout &= is_stdout_free;
    if let Some(path) = &config.demo {
        if let Some(file) = &config.named_file {
            return Err(CommandError::NoSource { path: file.clone() });
        }
        let built = if path.exists() { "" } else { "building and " };
        note(&format!(
            "No database is named: {built}using the demo, {}. Name your own with --db.",
            path.display()
        ));
    }
    Ok(Service::new(config)?)
}

async fn with_service(flags: &Flags, command: impl AsyncFnOnce(&Service) -> Outcome) -> Outcome {
    with_config(Config::load(&flags.overrides())?, command).await
}

/// Runs `command` until it ends or Ctrl-C is pressed, which stops its query in the engine too.
async fn with_config(config: Config, command: impl AsyncFnOnce(&Service) -> Outcome) -> Outcome {
    let service = open(config, false)?;
    let outcome = tokio::select! {
        outcome = command(&service) => outcome,
        _ = tokio::signal::ctrl_c() => Ok(Status::Interrupted),
    };
    service.close().await;
    outcome
}
