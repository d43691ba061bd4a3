//! Finds tables by the names that a caller gives, which need not be valid SQL.

use askql_catalog::{TableId, VisibleCatalog, VisibleTable, nearest, truncate_chars};
use askql_context::one_line;
use askql_guard::{Code, Rejection};

use crate::request::RequestContext;

const MAX_NAMES: usize = 200;
const MAX_SUGGESTIONS: usize = 5;
const MAX_ECHOED_CHARS: usize = 200;

/// The tables with these names, in a refreshed context if `context` lacks one of them.
pub(super) async fn resolve_with_refresh(
    context: &RequestContext,
    names: &[String],
) -> Result<(RequestContext, Vec<TableId>), Rejection> {
    let result = resolve(context.catalog(), names);
    if result.as_ref().is_err_and(|rejection| rejection.code == Code::UnknownTable)
        && let Some(refreshed) = context.refresh_if_stale().await
    {
        return resolve(refreshed.catalog(), names).map(|ids| (refreshed, ids));
    }
    Ok((context.clone(), result?))
}

/// A table's schema, after its catalog where that is not the default one.
pub(super) fn schema_of(catalog: &VisibleCatalog, table: &VisibleTable) -> String {
    match &table.name.catalog {
        Some(own) if catalog.name_parts(table.id).len() > 2 => {
            format!("{own}.{}", table.name.schema)
        }
        _ => table.name.schema.clone(),
    }
}

fn resolve(catalog: &VisibleCatalog, names: &[String]) -> Result<Vec<TableId>, Rejection> {
    if names.len() > MAX_NAMES {
        let reason = format!("{} tables are named, and the most is {MAX_NAMES}", names.len());
        return Err(Rejection::new(Code::TooComplex, reason).with_hint("ask for fewer at a time"));
    }
    let mut ids = Vec::new();
    for name in names {
        let id = find(catalog, name.trim())?;
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Ok(ids)
}

/// Tries the name as it is written, then whatever its case and in any schema.
fn find(catalog: &VisibleCatalog, name: &str) -> Result<TableId, Rejection> {
    let unquoted = name.replace(['"', '`'], "");
    let parts: Vec<&str> = unquoted.split('.').collect();
    if let Some(table) = catalog.find(&[name]).or_else(|| catalog.find(&parts)) {
        return Ok(table.id);
    }
    let ending = format!(".{}", unquoted.to_lowercase());
    let is_alike = |table: &&VisibleTable| {
        format!(".{}", table.name).replace(['"', '`'], "").to_lowercase().ends_with(&ending)
    };
    let alike: Vec<TableId> =
        catalog.tables().iter().filter(is_alike).map(|table| table.id).collect();
    match alike[..] {
        [id] => Ok(id),
        [] => Err(unknown(catalog, name, &similar(catalog, parts.last().unwrap_or(&name)))),
        _ => Err(unknown(catalog, name, &alike)),
    }
}

fn similar(catalog: &VisibleCatalog, name: &str) -> Vec<TableId> {
    let near =
        nearest(name, catalog.listed().map(|table| table.name.name.as_str()), MAX_SUGGESTIONS);
    let named = near
        .into_iter()
        .flat_map(|near| catalog.listed().filter(move |table| table.name.name == near));
    named.map(|table| table.id).collect()
}

fn unknown(catalog: &VisibleCatalog, name: &str, suggestions: &[TableId]) -> Rejection {
    let names: Vec<String> =
        suggestions.iter().take(MAX_SUGGESTIONS).map(|id| catalog.sql_name(*id)).collect();
    let hint = match names[..] {
        [] => "list the tables, or search them by topic".to_owned(),
        _ => format!("did you mean {}?", one_line(&names.join(" or "))),
    };
    let reason = format!("there is no table {:?}", truncate_chars(name, MAX_ECHOED_CHARS));
    Rejection::new(Code::UnknownTable, reason).with_hint(hint)
}
