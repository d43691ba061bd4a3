//! Tries a policy on the engine, which alone can tell whether its types and its tenant fit.

use std::time::Duration;

use askql_catalog::{Restriction, RowSecurity, TenancyMode, VisibleTable};
use askql_guard::Code;
use askql_guard::ast::ProbeQuery;

use super::Level;
use super::doctor::Findings;
use crate::{Executor, RequestContext};

const TIME_FOR_A_TABLE: Duration = Duration::from_secs(1);

const SPELLING_FIX: &str = "write the tenant exactly as its column holds it: the id and not the name, a UUID in lower case";
const SETTING_FIX: &str = "askql sets app.current_tenant; if the database's policies read another \
    setting, name it as `setting` in the tenancy table";

/// Reads a row of each restricted table, as the caller of `context`.
pub(super) async fn read_restricted_tables(findings: &mut Findings<'_>, context: &RequestContext) {
    let catalog = context.catalog();
    let is_rls = catalog.tenancy() == Some(TenancyMode::Rls);
    let time = context.limits().timeout.min(TIME_FOR_A_TABLE);
    // Of the tables that belong to tenants: whether this one has a row there.
    let mut has_rows = Vec::new();
    for table in catalog.listed() {
        let is_secured = is_rls && table.row_security == RowSecurity::Applies;
        if table.restrictions.is_empty() && !is_secured {
            continue;
        }
        let probe = ProbeQuery::select_one().from(table.id).limit(1);
        match Executor::new(context).run_probe(&probe, 1, time).await {
            Ok(read) if is_secured || has_an_owner(table) => has_rows.push(!read.rows.is_empty()),
            Err(rejection) if rejection.code == Code::QueryFailed => findings.add(
                Level::Note,
                format!("{} could not be read: {}", table.name, rejection.reason),
                if is_secured { SETTING_FIX } else { "check its row filter" },
            ),
            Err(rejection) if rejection.code == Code::TenantRequired => {
                return findings.add(Level::Note, rejection.reason, SPELLING_FIX);
            }
            Ok(_) | Err(_) => {}
        }
    }
    let Some(tenant) = context.principal().tenant.as_ref().filter(|_| !has_rows.is_empty()) else {
        return;
    };
    match has_rows.iter().filter(|has_rows| **has_rows).count() {
        0 => findings.add(
            Level::Note,
            format!("the tenant {tenant:?} has no rows"),
            if is_rls {
                format!("{SPELLING_FIX}. Also, {SETTING_FIX}")
            } else {
                SPELLING_FIX.into()
            },
        ),
        count => findings.ok(format!(
            "the tenant {tenant:?} has rows in {count} of {} tables that belong to tenants",
            has_rows.len()
        )),
    }
}

fn has_an_owner(table: &VisibleTable) -> bool {
    table.restrictions.iter().any(Restriction::names_the_tenant)
}
