//! Finds the tables and columns whose names suggest credentials or personal data.

use std::collections::BTreeSet;

use askql_catalog::{TableId, TypeKind, VisibleCatalog, VisibleTable, is_credential, looks_secret};
use askql_context::words;
use foldhash::HashMap;

use super::keys::{ends_with_word, has_word, is_reference_name};
use super::membership::is_person_table;
use super::names::PolicyNames;

/// A table whose name ends with one of these holds credentials, whatever its columns are called.
const CREDENTIAL_WORDS: &[&str] = &["credential", "passkey", "password", "secret"];
/// Before "key" or "token", these mean a credential.
const CREDENTIAL_QUALIFIERS: &[&str] = &[
    "access",
    "api",
    "auth",
    "deploy",
    "encryption",
    "private",
    "refresh",
    "reset",
    "secret",
    "signing",
    "ssh",
    "verification",
];
/// A table with one of these words holds credentials if one of its columns looks secret.
const LOGIN_WORDS: &[&str] = &["mfa", "oauth", "otp", "password", "totp", "webauthn"];
const PERSONAL_WORDS: &[&str] = &[
    "address",
    "birth",
    "birthdate",
    "birthday",
    "dob",
    "email",
    "gender",
    "iban",
    "ip",
    "mobile",
    "passport",
    "phone",
    "salary",
    "surname",
];
/// Less case and underscores.
const PERSONAL_NAMES: &[&str] = &["firstname", "fullname", "lastname", "taxid", "taxnumber"];
const CONFIG_WORDS: &[&str] =
    &["config", "configuration", "env", "headers", "options", "parameters", "params", "settings"];

/// The visible columns that look like secrets, as a policy names them.
pub(super) fn secret_columns(catalog: &VisibleCatalog) -> Vec<String> {
    let names = PolicyNames::new(catalog);
    let columns = find_secret_columns(catalog).into_iter();
    columns.map(|(table, column)| names.format_column(table, column)).collect()
}

pub(super) fn find_secret_columns(catalog: &VisibleCatalog) -> BTreeSet<(TableId, usize)> {
    let parents = find_parents(catalog);
    let stored: HashMap<_, _> = catalog.whole().tables.iter().map(|it| (&it.name, it)).collect();
    let mut found = BTreeSet::new();
    for table in catalog.listed() {
        let has_secret_key = holds_logins(table) && !parents.contains(&table.id);
        let columns = (0..table.columns.len()).filter(|index| {
            let column = &table.columns[*index];
            is_secret(table, *index, has_secret_key)
                || column.mask.is_none()
                    && !table.primary_key.contains(index)
                    && is_credential(stored[&table.name], column)
        });
        found.extend(columns.map(|column| (table.id, column)));
    }
    found
}

/// The tables whose purpose is to store credentials.
pub(super) fn find_credential_tables(catalog: &VisibleCatalog) -> BTreeSet<TableId> {
    let parents = find_parents(catalog);
    let with_secrets: BTreeSet<_> =
        find_secret_columns(catalog).into_iter().map(|(table, _)| table).collect();
    let stores_credentials = |table: &&VisibleTable| {
        let name = &table.name.name;
        let is_login_table =
            has_word(name, LOGIN_WORDS) || holds_logins(table) && !parents.contains(&table.id);
        ends_with_word(name, CREDENTIAL_WORDS)
            || ends_with_word(name, &["key", "token"]) && has_word(name, CREDENTIAL_QUALIFIERS)
            || is_login_table && with_secrets.contains(&table.id)
    };
    catalog.listed().filter(stores_credentials).map(|table| table.id).collect()
}

pub(super) fn is_personal_data(table: &VisibleTable, column: usize) -> bool {
    let column = &table.columns[column];
    let name = words::split(&column.name).concat();
    let is_flag_or_time = column.kind == TypeKind::Boolean || column.kind.is_timestamp();
    PERSONAL_NAMES.contains(&name.as_str())
        || name == "name" && is_person_table(table)
        || has_word(&column.name, PERSONAL_WORDS)
            && !is_flag_or_time
            && !is_reference_name(&column.name)
}

/// Whether the column holds a document of settings, whose keys no name-based rule can see.
pub(super) fn is_config_document(table: &VisibleTable, column: usize) -> bool {
    let column = &table.columns[column];
    // SQLite and MariaDB store JSON as text.
    matches!(column.kind, TypeKind::Json | TypeKind::Text)
        && has_word(&column.name, CONFIG_WORDS)
        && (ends_with_word(&column.name, CONFIG_WORDS) || column.kind == TypeKind::Json)
}

fn find_parents(catalog: &VisibleCatalog) -> BTreeSet<TableId> {
    catalog.listed().flat_map(|table| &table.links).map(|link| link.parent).collect()
}

/// Web frameworks make the session's cookie or the token itself the key of such a table.
fn holds_logins(table: &VisibleTable) -> bool {
    ends_with_word(&table.name.name, &["session", "token"])
}

fn is_secret(table: &VisibleTable, index: usize, has_secret_key: bool) -> bool {
    let column = &table.columns[index];
    let is_foreign_key = table.links.iter().any(|link| link.columns.contains(&index));
    let is_numeric_key = column.kind.is_numeric() && column.name.to_lowercase().ends_with("key");
    let is_flag_or_time =
        matches!(column.kind, TypeKind::Boolean | TypeKind::Date) || column.kind.is_timestamp();
    if column.mask.is_some() || is_foreign_key || is_numeric_key || is_flag_or_time {
        return false;
    }
    // Elsewhere a key such as `customer_key` is only an identifier.
    if table.primary_key.contains(&index) {
        return has_secret_key && column.kind == TypeKind::Text;
    }
    looks_secret(&column.name)
}
