//! Checks a set-up, and gives the fix for each finding.

use std::sync::Arc;

use askql_catalog::{HiddenColumn, Principal, RowSecurity, TenancyMode};
use askql_engine::Inspection;
use askql_guard::Code;
use serde::Serialize;

use super::role::read_only_role;
use super::secret_columns;
use super::trial::read_restricted_tables;
use crate::source::{Snapshot, Source, describe_excess_privileges};
use crate::{RequestContext, RequestId, Service};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    /// Safe, but probably not what was meant.
    Note,
    Unsafe,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub level: Level,
    /// A source's name, `model` or `log`.
    pub subject: String,
    pub message: String,
    pub fix: Option<String>,
}

pub(super) struct Findings<'a> {
    subject: &'a str,
    all: Vec<Finding>,
}

impl Findings<'_> {
    pub fn ok(&mut self, message: impl Into<String>) {
        self.all.push(Finding {
            level: Level::Ok,
            subject: self.subject.to_owned(),
            message: message.into(),
            fix: None,
        });
    }

    pub fn add(&mut self, level: Level, message: impl Into<String>, fix: impl Into<String>) {
        self.all.push(Finding {
            level,
            subject: self.subject.to_owned(),
            message: message.into(),
            fix: Some(fix.into()),
        });
    }
}

/// Examines every source, the model and the query log. The findings name hidden objects.
pub async fn run_doctor(service: &Service) -> Vec<Finding> {
    let examined = service.sources().iter().map(|source| examine_source(service, source));
    let mut findings =
        Findings { subject: "model", all: futures_util::future::join_all(examined).await.concat() };
    match &service.model {
        Some(model) => findings.ok(format!("`ask` uses the {} backend", model.backend())),
        None => findings.ok("none is set up, so `ask` answers offline; set ANTHROPIC_API_KEY, OPENAI_API_KEY or OPENAI_BASE_URL to use one"),
    }
    findings.subject = "log";
    match service.log().prepare() {
        Ok(place) => findings.ok(format!("queries are logged to {place}")),
        Err(error) => findings.add(
            Level::Failed,
            format!("the query log cannot be written: {error}"),
            "set ASKQL_HOME to a directory that this account can write",
        ),
    }
    findings.all
}

async fn examine_source(service: &Service, source: &Arc<Source>) -> Vec<Finding> {
    let mut findings = Findings { subject: &source.name, all: Vec::new() };
    let inspection = match source.engine.inspect().await {
        Ok(inspection) => inspection,
        Err(error) => {
            let fix = "check the URL, the password and that the server is running";
            findings.add(Level::Failed, format!("cannot connect: {error}"), fix);
            return findings.all;
        }
    };
    let snapshot = source.get_or_load_snapshot().await;
    let catalog = snapshot.as_ref().ok().map(|snapshot| &snapshot.catalog);
    connection(&mut findings, &inspection);
    role(
        &mut findings,
        &inspection,
        catalog.and_then(|catalog| read_only_role(catalog, source.engine.label())),
    );
    match snapshot {
        Ok(snapshot) => {
            policy(&mut findings, &snapshot, service.config().auth.is_some());
            verified_questions(&mut findings, source, &snapshot);
            try_policy(&mut findings, source, service.config().tenant.clone()).await;
        }
        Err(error) => findings.add(
            Level::Failed,
            error.to_string(),
            "correct the configuration, or the role's privileges",
        ),
    }
    findings.all
}

fn connection(findings: &mut Findings, inspection: &Inspection) {
    let role = inspection.role.as_ref().map(|role| format!(" as {role}")).unwrap_or_default();
    findings.ok(format!("connected to {}{role}", inspection.version));
    let tls_fix =
        "add sslmode=verify-full to the URL, with sslrootcert=FILE for a private authority";
    match inspection.is_encrypted {
        None => {}
        Some(true) if inspection.is_verified => {
            findings.ok("TLS is on, and the server's certificate is verified")
        }
        Some(_) if inspection.is_loopback => findings.ok("the connection stays on this machine"),
        Some(true) => findings.add(
            Level::Note,
            "TLS is on, but the server's certificate is not verified",
            tls_fix,
        ),
        Some(false) => {
            findings.add(Level::Unsafe, "the connection crosses the network unencrypted", tls_fix)
        }
    }
}

fn role(findings: &mut Findings, inspection: &Inspection, role_sql: Option<String>) {
    let how = role_sql.map(|sql| format!(":\n{sql}"));
    let fix = format!("connect as a role that can only read{}", how.unwrap_or_default());
    match describe_excess_privileges(inspection) {
        Some(powers) => findings.add(Level::Unsafe, powers, fix),
        None => findings.ok("the connection can neither write nor reach files"),
    }
}

fn policy(findings: &mut Findings, snapshot: &Snapshot, has_auth: bool) {
    let catalog = &snapshot.catalog;
    match catalog.listed().count() {
        0 => findings.add(
            Level::Note,
            "no table is served",
            "grant the role SELECT, and check `tables`",
        ),
        count => findings.ok(format!("{count} tables and views are served")),
    }
    for finding in catalog.findings() {
        findings.add(Level::Failed, finding.to_string(), "correct that rule, or remove it");
    }
    for hidden in catalog.hidden_columns() {
        let HiddenColumn { table, column, reason } = hidden;
        let fix =
            "list it in `hidden_columns` to confirm that, or in `visible_columns` to serve it";
        findings.add(Level::Note, format!("{table}.{column} is concealed: {reason}"), fix);
    }
    for hidden in catalog.hidden_tables() {
        findings.add(
            Level::Note,
            format!("{} is hidden: {}", hidden.name, hidden.reason),
            &hidden.fix,
        );
    }
    if catalog.tenancy() != Some(TenancyMode::Rls) {
        for table in catalog.listed().filter(|table| table.row_security == RowSecurity::Applies) {
            let message = format!("row security applies to {}, so it may look empty", table.name);
            findings.add(
                Level::Note,
                message,
                "add a policy that lets the role read it, or use tenancy with mode = \"rls\"",
            );
        }
    }
    if has_auth && catalog.tenancy().is_none() {
        let fix = "add a `tenancy` table; mode = \"shared\" lets every tenant read all of it";
        findings.add(Level::Note, "it has no tenancy, so no caller with a tenant can use it", fix);
    }
    let secrets = secret_columns(catalog);
    if !secrets.is_empty() {
        findings.add(
            Level::Note,
            format!("these columns look like secrets: {}", secrets.join(", ")),
            "list them in `hidden_columns`",
        );
    }
}

fn verified_questions(findings: &mut Findings, source: &Source, snapshot: &Snapshot) {
    for verified in &source.settings.verified {
        if let Some(Err(rejection)) = verified.sql.as_deref().map(|sql| snapshot.guard.bind(sql)) {
            let message =
                format!("the verified question {:?} is refused: {rejection}", verified.question);
            findings.add(
                Level::Failed,
                message,
                rejection.hint.unwrap_or_else(|| "correct its SQL".to_owned()),
            );
        }
    }
}

async fn try_policy(findings: &mut Findings<'_>, source: &Arc<Source>, tenant: Option<String>) {
    let principal = Principal { user: tenant.clone(), ..Principal::local(tenant) };
    match RequestContext::open(RequestId::generate(), source, &principal).await {
        Ok(context) => read_restricted_tables(findings, &context).await,
        Err(rejection) if rejection.code == Code::TenantRequired => findings.add(
            Level::Note,
            "the policy was not tried on the database, since no tenant is named",
            "run `askql doctor --tenant ID` with a tenant that has rows",
        ),
        Err(_) => {}
    }
}
