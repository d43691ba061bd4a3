//! Checks the tables under a row filter or row security. Their rules are arbitrary SQL, so each is
//! read as every known tenant, and the results are compared by hash.

use std::hash::{DefaultHasher, Hash, Hasher};

use askql_catalog::{Catalog, Policy, RowSecurity, TableId, VisibleCatalog, VisibleTable};
use foldhash::HashMap;

use super::Level;
use super::context::{AuditContext, CheckError, CheckResult, Report, parse_count};
use super::joins::{
    MULTI_TENANT_ROWS, UNOWNED_ROWS, describe_cross_tenant_key, describe_reference_check,
};
use super::ownership::Reference;
use super::probes::{AuditProbe, ProbeBuilder};
use super::tenants::{
    list_compared_columns, list_filters, list_mentioned_tables, quote_tenant, split_words,
};

/// The most rows that one check reads, over all tenants.
const MAX_ROWS: usize = 2_000_000;
/// Tenants that do not exist. Every integer and text type accepts the first, and `uuid` the second.
const ABSENT_TENANTS: [&str; 2] = ["-32767", "00000000-0000-4000-8000-0000000a5c91"];

/// For the hash of each row, the index of the tenant that read it, once for each occurrence.
type Readers = HashMap<u64, Vec<usize>>;

pub(super) async fn check_tables(
    context: &AuditContext<'_>,
    tenants: &[String],
    report: &mut Report,
) {
    let shared = list_shared_despite_row_security(context);
    let is_checked = |table: TableId| context.is_tenant_scoped(table) && !shared.contains(&table);
    let is_opaque = |table: TableId| context.find_ownership(table).is_none();
    let tables: Vec<_> =
        context.list_served_tables().filter(|table| is_checked(table.id)).collect();
    for table in &tables {
        let name = context.catalog().sql_name(table.id);
        if is_opaque(table.id) {
            check_rows(context, table, tenants, report).await;
        }
        for reference in context.list_references(table) {
            let is_unchecked = is_opaque(table.id) || is_opaque(reference.parent);
            if is_unchecked && is_checked(reference.parent) && tenants.len() > 1 {
                let result = check_reference(context, &reference, tenants).await;
                report.record(&name, &describe_reference_check(context, &reference), result);
            }
        }
    }
    if tables.iter().any(|table| context.has_row_security(table.id)) {
        let message = format!(
            "row security hides other tenants and unowned rows from this role, so only known tenants \
             were compared ({}), from --tenant, auth.keys and tables without row security",
            tenants.len()
        );
        report.add(Level::Note, None, &message);
    } else if tenants.len() < 2 && tables.iter().any(|table| is_opaque(table.id)) {
        report.add(
            Level::Note,
            None,
            "fewer than two tenants are known, so row filters were not compared between tenants",
        );
    }
}

async fn check_rows(
    context: &AuditContext<'_>,
    table: &VisibleTable,
    tenants: &[String],
    report: &mut Report,
) {
    let name = context.catalog().sql_name(table.id);
    if list_filters(context, table.id).iter().any(|sql| Policy::filter_uses(sql, "user")) {
        let message = "its row filter also uses :user, so rows that only particular users see are not checked";
        report.add(Level::Note, Some(&name), message);
    }
    let public_rows = check_absent_tenant(context, table.id).await;
    report.record(&name, "rows that every tenant can see", public_rows);
    if tenants.is_empty() {
        return;
    }
    let readers = match read_row_identities(context, table, tenants).await {
        Ok(readers) => readers,
        Err(error) => return report.record(&name, MULTI_TENANT_ROWS, Err(error)),
    };
    if tenants.len() > 1 {
        report.record(
            &name,
            MULTI_TENANT_ROWS,
            Ok(find_shared_rows(context, table, tenants, &readers)),
        );
    }
    if !context.has_row_security(table.id) {
        report.record(&name, UNOWNED_ROWS, check_unowned_rows(context, table.id, &readers).await);
    }
}

/// A row that a nonexistent tenant sees does not depend on the tenant.
async fn check_absent_tenant(context: &AuditContext<'_>, table: TableId) -> CheckResult {
    let probe = ProbeBuilder(context.catalog()).count_rows(table);
    let [integer, uuid] = ABSENT_TENANTS;
    let result = match context.run_as(integer, &probe, 1).await {
        Err(CheckError::Query(_)) => context.run_as(uuid, &probe, 1).await,
        result => result,
    };
    let count = parse_count(&result?)?;
    let message = format!("rows that every tenant can see, even one that does not exist: {count}");
    Ok((count > 0).then_some((Level::Unsafe, message)))
}

fn find_shared_rows(
    context: &AuditContext,
    table: &VisibleTable,
    tenants: &[String],
    readers: &Readers,
) -> Option<(Level, String)> {
    let pairs = readers.values().filter_map(|indexes| {
        Some((*indexes.first()?, *indexes.last()?)).filter(|(first, last)| first != last)
    });
    let (first, second) = pairs.clone().min()?;
    let (first, second) = (quote_tenant(&tenants[first]), quote_tenant(&tenants[second]));
    let message = format!("{MULTI_TENANT_ROWS}, such as {first} and {second}: {}", pairs.count());
    Some(match find_membership_table(context, table) {
        Some(membership) => {
            let membership = context.catalog().sql_name(membership);
            (Level::Note, format!("{message}. They are shared by membership in {membership}"))
        }
        None => (Level::Unsafe, message),
    })
}

async fn check_unowned_rows(
    context: &AuditContext<'_>,
    table: TableId,
    readers: &Readers,
) -> CheckResult {
    let total = context.fetch_count(&ProbeBuilder(context.catalog()).count_rows(table)).await?;
    // Identical rows share a hash, and one tenant's occurrences of it give their number.
    let count_copies =
        |indexes: &Vec<usize>| indexes.iter().filter(|index| **index == indexes[0]).count();
    let owned: usize = readers.values().map(count_copies).sum();
    let count = total.unsigned_abs().saturating_sub(owned as u64);
    let message = format!("{UNOWNED_ROWS}: {count}. None of the tenants that were tried sees them");
    Ok((count > 0).then_some((Level::Note, message)))
}

async fn check_reference(
    context: &AuditContext<'_>,
    reference: &Reference,
    tenants: &[String],
) -> CheckResult {
    let (catalog, builder) = (context.catalog(), ProbeBuilder(context.catalog()));
    let child_probe = builder.select_key_values(reference.child, &reference.columns)?;
    let parent_probe = builder.select_key_values(reference.parent, &reference.parent_columns)?;
    let children = read_as_each_tenant(context, &child_probe, tenants).await?;
    let parents = read_as_each_tenant(context, &parent_probe, tenants).await?;
    let pairs = children.iter().filter_map(|(hash, child_readers)| {
        let parent_readers = parents.get(hash)?;
        let outsider =
            child_readers.iter().find(|index| parent_readers.binary_search(index).is_err())?;
        Some((*outsider, *parent_readers.first()?))
    });
    let Some((child, parent)) = pairs.clone().min() else { return Ok(None) };
    let (child, parent) = (quote_tenant(&tenants[child]), quote_tenant(&tenants[parent]));
    let message = describe_cross_tenant_key(context, reference, &child, &parent);
    let message = format!("{message} (key values: {})", pairs.count());
    // A member who leaves a tenant stays the author of its rows.
    let has_members = [reference.child, reference.parent]
        .into_iter()
        .any(|table| find_membership_table(context, &catalog[table]).is_some());
    Ok(Some(match has_members {
        true => (Level::Note, format!("{message}. One side is shared by membership")),
        false => (Level::Unsafe, message),
    }))
}

/// Identifies each row by a key that the database declares, or else by all its columns.
async fn read_row_identities(
    context: &AuditContext<'_>,
    table: &VisibleTable,
    tenants: &[String],
) -> Result<Readers, CheckError> {
    let scoped = context.find_tenant_scoped(table.id);
    let scoped = scoped.ok_or_else(|| CheckError::Incomplete("the table cannot be read".into()))?;
    let is_asserted = context.served.asserted_keys().iter().any(|(name, _)| *name == table.name);
    let is_required = |key: &&[usize]| key.iter().all(|index| !scoped.columns[*index].nullable);
    let columns = match scoped.keys().find(is_required).filter(|_| !is_asserted) {
        Some(key) => key.to_vec(),
        None => (0..scoped.columns.len()).collect(),
    };
    let probe = ProbeBuilder(context.tenant_scoped_catalog()).select_columns(scoped.id, &columns);
    read_as_each_tenant(context, &probe, tenants).await
}

async fn read_as_each_tenant(
    context: &AuditContext<'_>,
    probe: &AuditProbe<'_>,
    tenants: &[String],
) -> Result<Readers, CheckError> {
    let (mut readers, mut remaining_rows) = (Readers::default(), MAX_ROWS);
    for (index, tenant) in tenants.iter().enumerate() {
        let result = context.run_as(tenant, probe, remaining_rows).await?;
        if result.truncated {
            let cause =
                format!("it exceeds {MAX_ROWS} rows in all, or the byte limit for one tenant");
            return Err(CheckError::Incomplete(cause));
        }
        remaining_rows -= result.rows.len();
        for row in result.rows {
            let mut hasher = DefaultHasher::new();
            // By text, since a key and its parent may differ in type.
            row.iter().for_each(|cell| (cell.is_null(), cell.to_string()).hash(&mut hasher));
            readers.entry(hasher.finish()).or_default().push(index);
        }
    }
    Ok(readers)
}

/// The table that grants tenants access to `table`'s rows, with a row for each tenant and member.
fn find_membership_table(context: &AuditContext, table: &VisibleTable) -> Option<TableId> {
    if context.has_row_security(table.id) {
        // The database's policy cannot be read, so the keys must suggest it.
        let refers_to_table = |other: &&VisibleTable| {
            context.find_tenant_column(other).is_some_and(|tenant_column| {
                let mut references = context.list_references(other).into_iter();
                references.any(|key| key.parent == table.id && key.columns != [tenant_column])
            })
        };
        let has_no_tenant = context.find_tenant_column(table).is_none();
        return context
            .catalog()
            .listed()
            .filter(|_| has_no_tenant)
            .find(refers_to_table)
            .map(|other| other.id);
    }
    list_filters(context, table.id).into_iter().find_map(|filter| {
        let words = split_words(filter);
        let tenant_columns = list_compared_columns(&words);
        // A parent is matched by its own key, and a membership table by a reference to the member.
        let is_matched_by_reference = |other: &&VisibleTable| {
            other.columns.iter().enumerate().any(|(index, column)| {
                let name = column.name.to_lowercase();
                let is_own_key = other.keys().any(|key| key == [index])
                    || name
                        == format!("{}_id", other.name.name.to_lowercase().trim_end_matches('s'));
                let is_reference =
                    name.ends_with("_id") || other.links.iter().any(|link| link.columns == [index]);
                is_reference
                    && !is_own_key
                    && words.contains(&name)
                    && !tenant_columns.contains(&name.as_str())
            })
        };
        let mentioned = list_mentioned_tables(context, &words, table.id);
        mentioned.into_iter().find(is_matched_by_reference).map(|other| other.id)
    })
}

/// Under `rls`, the tables in `shared` that have row security and no tenant column. They are those
/// that would still be served without row security.
fn list_shared_despite_row_security(context: &AuditContext) -> Vec<TableId> {
    let candidates = context.list_served_tables().filter(|table| {
        context.has_row_security(table.id) && context.find_tenant_column(table).is_none()
    });
    let candidates: Vec<_> = candidates.collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let mut catalog = Catalog::clone(context.served.whole());
    catalog.tables.iter_mut().for_each(|table| table.row_security = RowSecurity::Off);
    let still_served = VisibleCatalog::new(catalog, context.policy());
    let is_shared = |table: &&VisibleTable| {
        still_served.iter().flat_map(VisibleCatalog::tables).any(|served| served.name == table.name)
    };
    candidates.into_iter().filter(is_shared).map(|table| table.id).collect()
}
