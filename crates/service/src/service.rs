//! The entry points that the command line, MCP and HTTP share.

use std::sync::Arc;

use askql_catalog::Principal;
use askql_guard::{Code, Rejection};
use askql_translate::Model;
use tokio::sync::watch;
use tracing::Instrument;

use crate::answer::Answer;
use crate::ask::{self, AskInput, AskRequest};
use crate::config::{Config, ConfigError};
use crate::log::{PendingEntry, QueryLogSink};
use crate::private_fs::create_private_directory;
use crate::request::{RequestContext, RequestId};
use crate::source::Source;
use crate::{demo, pipeline};

/// Every configured source, behind the guard. Clones share connections, caches and the log.
#[derive(Clone)]
pub struct Service {
    shared: Arc<Shared>,
    pub(crate) model: Option<Arc<dyn Model>>,
}

struct Shared {
    config: Config,
    sources: Vec<Arc<Source>>,
    log: QueryLogSink,
    changes: watch::Sender<u64>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct QueryRequest<'a> {
    pub sql: &'a str,
    /// What the SQL is meant to answer. It is only logged.
    pub question: Option<&'a str>,
    pub source: Option<&'a str>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct CheckRequest<'a> {
    pub sql: &'a str,
    pub source: Option<&'a str>,
    /// Add the rewritten SQL. It shows the policy, so it is given to the local operator only.
    pub explain: bool,
}

impl Service {
    /// Checks the configuration and builds the demo if it is needed. No database server is contacted yet.
    pub fn new(config: Config) -> Result<Self, ConfigError> {
        if let Some(path) = config.demo.as_ref().filter(|path| !path.exists()) {
            create_private_directory(&config.home)?;
            demo::build(path)?;
        }
        let changes = watch::Sender::new(0);
        let open = |settings| Source::open(settings, changes.clone()).map(Arc::new);
        let sources = config.sources.iter().cloned().map(open).collect::<Result<_, _>>()?;
        let model = crate::config::load_model(&config.environment)?;
        let log = QueryLogSink::new(&config);
        Ok(Self { shared: Arc::new(Shared { config, sources, log, changes }), model })
    }

    /// Answers questions with `model`, whatever the environment says.
    pub fn with_model(self, model: Arc<dyn Model>) -> Self {
        Self { model: Some(model), ..self }
    }

    pub fn config(&self) -> &Config {
        &self.shared.config
    }

    /// The operator, acting as the tenant that `--tenant` names.
    pub fn local_principal(&self) -> Principal {
        Principal::local(self.config().tenant.clone())
    }

    /// Runs SQL through the guard, and logs the call before returning. Dropping the future stops the query.
    pub async fn query(&self, principal: &Principal, request: QueryRequest<'_>) -> Answer {
        let QueryRequest { sql, question, source } = request;
        let id = RequestId::generate();
        let call = async {
            let entry = self.begin_log_entry(principal, source, question, Some(sql));
            let answer = match self.open_context(id, principal, source).await {
                Ok(context) => pipeline::run_query(&context, sql).await,
                Err(rejection) => Answer::from(rejection).about(entry.source(), Some(sql)),
            };
            entry.finish(answer)
        };
        call.instrument(id.create_span()).await
    }

    /// Answers a question, and logs the call before returning. Dropping the future stops the work.
    pub async fn ask(&self, principal: &Principal, request: AskRequest<'_>) -> Answer {
        let AskRequest { question, source, .. } = request;
        let id = RequestId::generate();
        let call = async {
            let entry = self.begin_log_entry(principal, source, Some(question), None);
            let admit = |context| ask::admit_question(&context, request).map(|()| context);
            let answer = match self.open_context(id, principal, source).await.and_then(admit) {
                Ok(context) => {
                    let input = AskInput { request, ..AskInput::default() };
                    ask::answer_question(&context, self.model.as_deref(), input).await.answer
                }
                Err(rejection) => Answer::from(rejection).about(entry.source(), None),
            };
            entry.finish(answer)
        };
        call.instrument(id.create_span()).await
    }

    /// Judges SQL without running or logging it.
    pub async fn check(&self, principal: &Principal, request: CheckRequest<'_>) -> Answer {
        let CheckRequest { sql, source, explain } = request;
        match self.open_request(principal, source).await {
            Ok(context) => {
                let check = pipeline::check_query(&context, sql, explain && principal.is_local);
                check.instrument(context.span().clone()).await
            }
            Err(rejection) => Answer::from(rejection)
                .about(self.resolve_source_name(principal, source), Some(sql)),
        }
    }

    /// Opens a request of `principal` on a source, by default the first that is open to it. This
    /// counts as one call against its rate limit.
    pub async fn open_request(
        &self,
        principal: &Principal,
        source: Option<&str>,
    ) -> Result<RequestContext, Rejection> {
        let id = RequestId::generate();
        self.open_context(id, principal, source).instrument(id.create_span()).await
    }

    /// The sources that `principal` may use, the default one first.
    pub fn source_names(&self, principal: &Principal) -> Vec<&str> {
        let open = self.sources().iter().filter(|source| source.is_open_to(principal));
        open.map(|source| source.name.as_str()).collect()
    }

    /// The verified questions of a source that have an answer, if `principal` may use the source.
    pub fn examples(&self, principal: &Principal, source: &str) -> Vec<&str> {
        let verified =
            self.find_source(principal, Some(source)).map(|source| &source.settings.verified);
        let answerable = verified.into_iter().flatten().filter(|entry| entry.sql.is_some());
        answerable.map(|entry| entry.question.as_str()).collect()
    }

    /// The answer to a call about `source` that was refused before it had any SQL.
    pub fn refusal(&self, principal: &Principal, source: Option<&str>, why: Rejection) -> Answer {
        Answer::from(why).about(self.resolve_source_name(principal, source), None)
    }

    /// Starts connecting and loading catalogs. Failures and excess privileges are `tracing` events.
    pub fn warm_up(&self) {
        for source in self.sources() {
            tokio::spawn(source.clone().warm_up());
        }
    }

    /// Starts reading every catalog again.
    pub fn refresh(&self) {
        for source in self.sources() {
            let source = source.clone();
            tokio::spawn(async move { source.refresh_in_background().await });
        }
    }

    /// Changes whenever a schema that callers are shown does.
    pub fn schema_changes(&self) -> watch::Receiver<u64> {
        self.shared.changes.subscribe()
    }

    /// Waits until cancelled queries have been stopped in their engines.
    pub async fn close(&self) {
        futures_util::future::join_all(self.sources().iter().map(|source| source.engine.close()))
            .await;
    }

    async fn open_context(
        &self,
        id: RequestId,
        principal: &Principal,
        source_name: Option<&str>,
    ) -> Result<RequestContext, Rejection> {
        match self.find_source(principal, source_name) {
            Some(source) => RequestContext::open(id, source, principal).await,
            None => Err(self.reject_unknown_source(principal, source_name)),
        }
    }

    fn begin_log_entry<'a>(
        &'a self,
        principal: &'a Principal,
        source: Option<&'a str>,
        question: Option<&'a str>,
        sql: Option<&'a str>,
    ) -> PendingEntry<'a> {
        self.shared.log.begin(principal, self.resolve_source_name(principal, source), question, sql)
    }

    pub(crate) fn log(&self) -> &QueryLogSink {
        &self.shared.log
    }

    pub(crate) fn sources(&self) -> &[Arc<Source>] {
        &self.shared.sources
    }

    fn find_source(&self, principal: &Principal, name: Option<&str>) -> Option<&Arc<Source>> {
        let mut open = self.sources().iter().filter(|source| source.is_open_to(principal));
        open.find(|source| name.is_none_or(|name| name == source.name))
    }

    fn resolve_source_name(&self, principal: &Principal, name: Option<&str>) -> &str {
        self.find_source(principal, name).map_or("", |source| &source.name)
    }

    /// A source that is closed to the caller is refused as a missing one is.
    fn reject_unknown_source(&self, principal: &Principal, name: Option<&str>) -> Rejection {
        let names = self.source_names(principal);
        if names.is_empty() {
            let hint = "give the source a `tenancy` table; mode = \"shared\" lets every tenant read all of it";
            let reason =
                "a caller with a tenant can use only a source that has tenancy, and there is none";
            return Rejection::new(Code::SourceUnavailable, reason).with_hint(hint);
        }
        Rejection::new(
            Code::SourceUnavailable,
            format!("there is no source {:?}", name.unwrap_or_default()),
        )
        .with_hint(format!("the sources are {}", names.join(", ")))
    }
}
