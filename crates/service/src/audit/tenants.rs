//! Finds the tenants as which row filters and row security are tried.

use std::collections::BTreeSet;

use askql_catalog::{Restriction, TableId, VisibleTable, truncate_chars};

use super::Level;
use super::context::{AuditContext, Report};
use super::probes::ProbeBuilder;
use crate::Config;

const MAX_TENANTS: usize = 1_000;
const MAX_QUOTED_CHARS: usize = 80;

pub(super) fn quote_tenant(tenant: &str) -> String {
    format!("{:?}", truncate_chars(tenant, MAX_QUOTED_CHARS))
}

/// The tenants that the configuration names, then those in the data. It is empty if no table needs them.
pub(super) async fn find_tenants(
    context: &AuditContext<'_>,
    config: &Config,
    report: &mut Report,
) -> Vec<String> {
    let is_opaque = |table: &VisibleTable| {
        context.is_tenant_scoped(table.id) && context.find_ownership(table.id).is_none()
    };
    if !context.list_served_tables().any(is_opaque) {
        return Vec::new();
    }
    let key_tenants = config.auth.iter().flat_map(|auth| &auth.keys).flat_map(|key| &key.tenant);
    let configured: BTreeSet<String> = config.tenant.iter().chain(key_tenants).cloned().collect();

    let mut stored = BTreeSet::new();
    for (table, column) in list_tenant_columns(context) {
        let result = match ProbeBuilder(context.catalog()).select_tenants(table, &column) {
            Ok(probe) => context.run(&probe, MAX_TENANTS + 1).await,
            Err(error) => Err(error),
        };
        match result {
            Ok(result) => stored.extend(result.rows.iter().flatten().map(ToString::to_string)),
            Err(error) => {
                let name = context.catalog().sql_name(table);
                report.record(&name, &format!("tenants in {column}"), Err(error));
            }
        }
    }
    let mut tenants: Vec<String> =
        configured.iter().chain(stored.difference(&configured)).cloned().collect();
    if tenants.len() > MAX_TENANTS {
        tenants.truncate(MAX_TENANTS);
        let message = format!(
            "row filters and row security are tried as only {MAX_TENANTS} of the tenants; the others are not checked"
        );
        report.add(Level::Note, None, &message);
    }
    tenants
}

/// The columns that hold tenants and that can be read across tenants.
fn list_tenant_columns(context: &AuditContext) -> BTreeSet<(TableId, String)> {
    let catalog = context.catalog();
    let mut columns = BTreeSet::new();
    for table in catalog.listed().filter(|table| !table.kind.is_view()) {
        let Some(column) = context.find_tenant_column(table) else { continue };
        columns.insert((table.id, column.to_owned()));
        // `tenant_id` points to a table of all tenants, whether or not a key declares it.
        let references = context.list_references(table).into_iter();
        let declared = references.filter(|reference| reference.columns == [column]);
        columns.extend(
            declared.map(|reference| (reference.parent, reference.parent_columns.concat())),
        );
        let plural = format!("{}s", column.to_lowercase().trim_end_matches("_id"));
        let named = catalog
            .find(&[&plural])
            .filter(|table| table.column(catalog.dialect(), "id").is_some());
        columns.extend(named.map(|table| (table.id, "id".to_owned())));
    }
    for table in context.list_served_tables() {
        for filter in list_filters(context, table.id) {
            let words = split_words(filter);
            let others = list_mentioned_tables(context, &words, table.id);
            for name in list_compared_columns(&words) {
                let holders = others.iter().copied().chain([table]);
                let holder = holders.into_iter().find_map(|holder| {
                    let column = holder
                        .columns
                        .iter()
                        .find(|column| column.name.eq_ignore_ascii_case(name))?;
                    Some((holder.id, column.name.clone()))
                });
                columns.extend(holder);
            }
        }
    }
    columns.retain(|(table, _)| !context.has_row_security(*table));
    columns
}

/// The table's own row filters that use `:tenant`.
pub(super) fn list_filters<'a>(context: &'a AuditContext, table: TableId) -> Vec<&'a str> {
    let restrictions =
        context.find_served(table).into_iter().flat_map(|served| &served.restrictions);
    let filters = restrictions.filter(|restriction| restriction.names_the_tenant());
    filters
        .filter_map(|restriction| match restriction {
            Restriction::Filter { sql, .. } => Some(sql.as_str()),
            _ => None,
        })
        .collect()
}

/// A filter's names, parameters and `=` signs, in lower case.
pub(super) fn split_words(filter: &str) -> Vec<String> {
    let spaced = filter.to_lowercase().replace('=', " = ");
    let words = spaced.split(|c: char| !c.is_alphanumeric() && !"_:=".contains(c));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The tables other than `filtered` whose names are among `words`.
pub(super) fn list_mentioned_tables<'a>(
    context: &'a AuditContext,
    words: &[String],
    filtered: TableId,
) -> Vec<&'a VisibleTable> {
    let others = context.catalog().listed().filter(|table| table.id != filtered);
    others.filter(|table| words.contains(&table.name.name.to_lowercase())).collect()
}

/// The names on the other side of `= :tenant` and `:tenant =`.
pub(super) fn list_compared_columns(words: &[String]) -> Vec<&str> {
    let operands = words.array_windows().filter_map(|[left, operator, right]| {
        match (left.as_str(), operator.as_str(), right.as_str()) {
            (name, "=", ":tenant") | (":tenant", "=", name) => name.split("::").next(),
            _ => None,
        }
    });
    operands.collect()
}
