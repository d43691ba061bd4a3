//! Checks the tables whose tenant is in a column or behind a chain of keys, for all tenants at once.

use askql_engine::Value;

use super::Level;
use super::context::{AuditContext, CheckError, CheckResult, Report};
use super::ownership::{Ownership, Reference};
use super::probes::ProbeBuilder;
use super::tenants::quote_tenant;

pub(super) const UNOWNED_ROWS: &str = "rows that no tenant owns";
pub(super) const MULTI_TENANT_ROWS: &str = "rows that two tenants can see";

pub(super) async fn check_tables(context: &AuditContext<'_>, report: &mut Report) {
    for table in context.list_served_tables() {
        let Some(ownership) = context.find_ownership(table.id) else { continue };
        let name = context.catalog().sql_name(table.id);
        if !context.has_single_owner(&ownership) {
            report.record(&name, MULTI_TENANT_ROWS, check_single_owner(context, &ownership).await);
        }
        report.record(&name, UNOWNED_ROWS, check_unowned_rows(context, &ownership).await);

        let child = ownership.to_first_rule();
        for reference in context.list_references(table) {
            let defines_owner = child.parents.iter().any(|rule| {
                rule.columns == reference.columns && rule.parent.table == reference.parent
            });
            let parent = context.find_ownership(reference.parent).filter(|_| !defines_owner);
            let Some(parent) = parent else { continue };
            let result =
                check_reference(context, &reference, &child, &parent.to_first_rule()).await;
            report.record(&name, &describe_reference_check(context, &reference), result);
        }
    }
}

async fn check_single_owner(context: &AuditContext<'_>, ownership: &Ownership) -> CheckResult {
    let probe = ProbeBuilder(context.catalog()).find_multi_tenant_keys(ownership)?;
    let Some(row) = context.fetch_row(&probe).await? else { return Ok(None) };
    let (first, second, count) = parse_example(&row)?;
    let columns: Vec<_> = ownership.parents.iter().flat_map(|rule| rule.columns.clone()).collect();
    let message = format!(
        "{MULTI_TENANT_ROWS}: the `through` key {} leads to parents of several tenants, such as \
         {first} and {second} (key values: {count})",
        columns.join(", ")
    );
    Ok(Some((Level::Unsafe, message)))
}

async fn check_unowned_rows(context: &AuditContext<'_>, ownership: &Ownership) -> CheckResult {
    let probe = ProbeBuilder(context.catalog()).count_unowned_rows(ownership)?;
    let count = context.fetch_count(&probe).await?;
    let message = format!(
        "{UNOWNED_ROWS}: {count}. Their tenant is NULL or empty, or they have no parent of that \
         tenant, so no answer includes them"
    );
    Ok((count > 0).then_some((Level::Note, message)))
}

async fn check_reference(
    context: &AuditContext<'_>,
    reference: &Reference,
    child: &Ownership,
    parent: &Ownership,
) -> CheckResult {
    let probe =
        ProbeBuilder(context.catalog()).find_cross_tenant_references(reference, child, parent)?;
    let Some(row) = context.fetch_row(&probe).await? else { return Ok(None) };
    let (child_tenant, parent_tenant, count) = parse_example(&row)?;
    let message = describe_cross_tenant_key(context, reference, &child_tenant, &parent_tenant);
    Ok(Some((Level::Unsafe, format!("{message} (references: {count})"))))
}

pub(super) fn describe_reference_check(context: &AuditContext, reference: &Reference) -> String {
    format!("cross-tenant references in {}", context.format_reference(reference))
}

pub(super) fn describe_cross_tenant_key(
    context: &AuditContext,
    reference: &Reference,
    child_tenant: &str,
    parent_tenant: &str,
) -> String {
    format!(
        "the key {} leads from one tenant's row to another's, such as from {child_tenant} to {parent_tenant}",
        context.format_reference(reference)
    )
}

/// Two quoted tenants and a count.
fn parse_example(row: &[Value]) -> Result<(String, String, i64), CheckError> {
    match row {
        [first, second, Value::Integer(count)] => {
            Ok((quote_tenant(&first.to_string()), quote_tenant(&second.to_string()), *count))
        }
        _ => Err(CheckError::Incomplete("a count returned no integer".into())),
    }
}
