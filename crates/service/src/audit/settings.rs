//! Checks what the configuration asserts: that credentials are scoped, that shared tables hold no
//! tenant's rows, and that keys are unique.

use askql_catalog::{Policy, TableId, VisibleTable};

use super::Level;
use super::context::{AuditContext, CheckError, CheckResult, Report, parse_count};
use super::probes::ProbeBuilder;
use super::tenants::quote_tenant;
use crate::Config;

pub(super) fn check_credentials(report: &mut Report, config: &Config, policy: &Policy) {
    let Some(auth) = config.auth.as_ref().filter(|_| policy.tenancy.is_none()) else { return };
    // A credential that carries a tenant is refused by a source with no tenancy.
    let tokens = auth.jwt.iter().filter(|jwt| jwt.tenant_claim.is_none());
    let keys = auth.keys.iter().filter(|key| key.tenant.is_none());
    let accepted: Vec<String> = (tokens.map(|jwt| format!("every token of {}", jwt.issuer)))
        .chain(keys.map(|key| format!("the key {:?}", key.name)))
        .collect();
    let fix =
        "Add a `tenancy` table; mode = \"shared\" states that every caller may read all of it";
    if accepted.is_empty() || policy.needs_tenant() {
        let message =
            format!("the source has no tenancy, so no credential with a tenant can use it. {fix}");
        return report.add(Level::Note, None, &message);
    }
    let message = format!("the source has no tenancy, and accepts {}. {fix}", accepted.join(", "));
    report.add(Level::Unsafe, None, &message);
}

pub(super) async fn check_shared_tables(context: &AuditContext<'_>, report: &mut Report) {
    if context.served.tenancy().is_none() {
        return;
    }
    for table in context.list_served_tables().filter(|table| !context.is_tenant_scoped(table.id)) {
        let name = context.catalog().sql_name(table.id);
        if let Some(column) = context.find_tenant_column(table) {
            let result = check_tenant_column(context, table, column).await;
            report.record(&name, "tenants in a shared table", result);
        }
        for reference in context.list_references(table) {
            if context.is_tenant_scoped(reference.parent) {
                let key = context.format_reference(&reference);
                let message = format!(
                    "it is shared, but its key {key} leads to tenants' rows; consider `through`"
                );
                report.add(Level::Note, Some(&name), &message);
            }
        }
    }
}

async fn check_tenant_column(
    context: &AuditContext<'_>,
    table: &VisibleTable,
    column: &str,
) -> CheckResult {
    let probe = ProbeBuilder(context.catalog()).select_tenants(table.id, column)?;
    let first_tenant = context.fetch_row(&probe).await?.and_then(|mut row| row.pop());
    let prefix = format!("it is shared with every tenant, but has the tenant column {column}");
    // A name such as account_id marks a tenant only if tenants' own tables use it too.
    let is_confirmed = context.policy().tenancy.iter().any(|tenancy| tenancy.column.is_some())
        || column.to_lowercase().starts_with("tenant")
        || context.list_served_tables().any(|other| {
            context.is_tenant_scoped(other.id) && context.find_tenant_column(other) == Some(column)
        });
    Ok(Some(match first_tenant {
        _ if !is_confirmed => (
            Level::Note,
            format!("it is shared with every tenant, but {column} may be a tenant column"),
        ),
        Some(tenant) => {
            let tenant = quote_tenant(&tenant.to_string());
            (Level::Unsafe, format!("{prefix}, with rows of tenants such as {tenant}"))
        }
        None => (Level::Note, format!("{prefix}, which is empty so far")),
    }))
}

pub(super) async fn check_asserted_keys(
    context: &AuditContext<'_>,
    tenants: &[String],
    report: &mut Report,
) {
    for (name, columns) in context.served.asserted_keys() {
        let key = columns.join(", ");
        let (table_name, count) = match context.find_table(name) {
            Some(table) => (
                context.catalog().sql_name(table.id),
                count_duplicate_keys(context, table.id, columns, tenants).await,
            ),
            None => {
                (name.to_string(), Err(CheckError::Incomplete("the table cannot be read".into())))
            }
        };
        let result = count.map(|count| {
            let message = format!("the policy asserts that ({key}) is unique, but it is not (repeated values: {count})");
            (count > 0).then_some((Level::Unsafe, message))
        });
        report.record(&table_name, &format!("duplicates of the key ({key})"), result);
    }
}

async fn count_duplicate_keys(
    context: &AuditContext<'_>,
    table: TableId,
    columns: &[String],
    tenants: &[String],
) -> Result<i64, CheckError> {
    let probe = ProbeBuilder(context.catalog()).count_duplicate_keys(table, columns)?;
    if !context.has_row_security(table) {
        return context.fetch_count(&probe).await;
    }
    // Row security shows one tenant's rows at a time.
    if tenants.is_empty() {
        return Err(CheckError::Incomplete("no tenant is known; pass --tenant".into()));
    }
    let mut count = 0;
    for tenant in tenants {
        count += parse_count(&context.run_as(tenant, &probe, 1).await?)?;
    }
    Ok(count)
}
