//! What the connected role could do beyond reading.

use super::catalog::USER_RELATIONS;
use super::pool::Pool;
use super::target::Target;
use crate::inspection::write_power;
use crate::{EngineError, Inspection};

const IDENTITY: &str = "SELECT pg_catalog.current_setting('server_version'), current_user";

/// A superuser is a member of every role.
const POWERS: &str = "
    SELECT power FROM pg_catalog.pg_roles, LATERAL (VALUES
        (rolsuper, 'is a superuser'),
        (rolbypassrls AND NOT rolsuper, 'bypasses row security'),
        (rolcreaterole AND NOT rolsuper, 'can create roles'),
        (rolcreatedb AND NOT rolsuper, 'can create databases'),
        (pg_catalog.pg_has_role('pg_read_server_files', 'USAGE')
            OR pg_catalog.has_function_privilege('pg_catalog.pg_read_file(text)', 'EXECUTE'),
         'can read server files'),
        (pg_catalog.pg_has_role('pg_write_server_files', 'USAGE'), 'can write server files'),
        (pg_catalog.pg_has_role('pg_execute_server_program', 'USAGE'), 'can run server programs')
    ) AS powers (holds, power)
    WHERE rolname = current_user AND holds";

const WRITABLE: &str = "
    SELECT oid::regclass FROM ({relations}) AS relations
    WHERE relkind <> 'm' AND pg_catalog.has_schema_privilege(relnamespace, 'USAGE') AND (
        pg_catalog.has_table_privilege(alike, 'INSERT, UPDATE, DELETE, TRUNCATE')
        OR oid IN (
            SELECT attrelid FROM pg_catalog.pg_attribute
            WHERE attacl IS NOT NULL
              AND pg_catalog.has_column_privilege(attrelid, attnum, 'INSERT, UPDATE')))
    ORDER BY relname, oid";

pub(super) async fn read(pool: &Pool, target: &Target) -> Result<Inspection, EngineError> {
    let (mut inspection, writable): (Inspection, Vec<String>) = pool
        .read(&[
            (IDENTITY, |(inspection, _): &mut (Inspection, Vec<String>), row| {
                inspection.version = format!("PostgreSQL {}", row.text()?.split(' ').next()?);
                inspection.role = row.string();
                Some(())
            }),
            (POWERS, |(inspection, _), row| {
                row.string().map(|power| inspection.powers.push(power))
            }),
            (&WRITABLE.replace("{relations}", USER_RELATIONS), |(_, writable), row| {
                row.string().map(|table| writable.push(table))
            }),
        ])
        .await?;
    inspection.powers.extend(write_power(&writable));
    let link = pool.link().await?;
    Ok(Inspection {
        is_encrypted: link.is_encrypted,
        is_verified: link.is_encrypted == Some(true) && target.tls.verifies(),
        is_loopback: link.is_loopback,
        ..inspection
    })
}
