//! Checks a policy against the rows that it governs. Findings quote no cell but tenant names.
//!
//! | module | job |
//! | --- | --- |
//! | `context` | the catalogs, the deadline and the findings of one source's audit |
//! | `settings` | credentials without tenancy, shared tables, asserted keys |
//! | `ownership` | which column or chain of keys gives each row its tenant |
//! | `joins` | tables with such an ownership, checked for all tenants at once |
//! | `tenants`, `visibility` | tables under a row filter or row security, read as each known tenant |
//! | `probes` | builds every query |

mod context;
mod joins;
mod ownership;
mod probes;
mod settings;
mod tenants;
mod visibility;

use std::sync::Arc;

use serde::Serialize;

use self::context::{AuditContext, Report};
use crate::Service;
pub use crate::setup::Level;
use crate::source::Source;

/// One result of an audit. Its text is escaped for a terminal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// `Failed` is a check that did not complete.
    pub level: Level,
    pub source: String,
    /// `None` for a finding about the whole source.
    pub table: Option<String>,
    pub message: String,
}

/// Audits every source. The findings name hidden objects and tenants: they are for the operator.
pub async fn run_audit(service: &Service) -> Vec<Finding> {
    let mut findings = Vec::new();
    for source in service.sources() {
        findings.extend(audit_source(service, source).await);
    }
    findings
}

async fn audit_source(service: &Service, source: &Arc<Source>) -> Vec<Finding> {
    let mut report = Report::new(&source.name);
    settings::check_credentials(&mut report, service.config(), &source.settings.policy);
    match AuditContext::open(source).await {
        Ok(context) => {
            settings::check_shared_tables(&context, &mut report).await;
            joins::check_tables(&context, &mut report).await;
            let tenants = tenants::find_tenants(&context, service.config(), &mut report).await;
            settings::check_asserted_keys(&context, &tenants, &mut report).await;
            visibility::check_tables(&context, &tenants, &mut report).await;
        }
        Err(cause) => report.add(Level::Failed, None, &format!("not audited: {cause}")),
    }
    report.finish()
}
