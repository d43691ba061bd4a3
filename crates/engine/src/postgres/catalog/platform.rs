//! Schemas that belong to a host or an extension, and hold none of the user's own data.

use std::collections::HashSet;

use super::scan::{Oid, Scan, Schema};

/// Names that nobody else uses, by their start.
const PLATFORM_PREFIXES: &[&str] = &[
    "_heroku",
    "_timescaledb_",
    "aiven_extras",
    "google_vacuum_mgmt",
    "hdb_catalog",
    "heroku_ext",
    "neon_auth",
    "neon_migration",
    "pgbouncer",
    "pgsodium",
    "supabase_",
    "timescaledb_",
];

/// Names that anyone might use, so they count only in a database that is Supabase's.
const SUPABASE_SCHEMAS: &[&str] = &[
    "_analytics",
    "_realtime",
    "auth",
    "extensions",
    "graphql",
    "graphql_public",
    "net",
    "realtime",
    "storage",
    "vault",
];

pub(super) fn schemas(scan: &Scan) -> HashSet<Oid> {
    let is_supabase = is_supabase(scan);
    let is_platform = |schema: &Schema| {
        schema.is_of_extension
            || PLATFORM_PREFIXES.iter().any(|prefix| schema.name.starts_with(prefix))
            || is_supabase && SUPABASE_SCHEMAS.contains(&schema.name.as_str())
    };
    scan.schemas.iter().filter(|(_, schema)| is_platform(schema)).map(|(oid, _)| *oid).collect()
}

/// By its roles, or by its layout in a copy that was restored without them.
fn is_supabase(scan: &Scan) -> bool {
    let named = |name: &str| scan.schemas.iter().find(|(_, schema)| schema.name == name);
    let Some((&auth, _)) = named("auth") else { return false };
    let mut users = scan.relations.values().filter(|t| t.schema == auth && t.name == "users");
    scan.schemas.values().any(|schema| schema.owner.starts_with("supabase_"))
        || named("vault").is_some()
        || users.any(|users| users.attributes.iter().any(|a| a.name == "encrypted_password"))
}
