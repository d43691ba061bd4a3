//! Finds the tables whose rows a composite type holds.

use std::collections::HashMap;

use super::scan::Oid;
use crate::EngineError;
use crate::postgres::client::Fields;
use crate::postgres::pool::Pool;

/// Follows each type through its base type, its elements and its fields.
const NESTED_RELATIONS: &str = "
    WITH RECURSIVE nested (asked, id) AS (
        SELECT id::oid, id::oid FROM (VALUES {ids}) AS ids (id)
        UNION
        SELECT asked, part FROM nested JOIN pg_catalog.pg_type ON oid = id, LATERAL (
            SELECT typbasetype UNION ALL SELECT typelem UNION ALL
            SELECT atttypid FROM pg_catalog.pg_attribute WHERE attrelid = typrelid AND attnum > 0
        ) AS parts (part)
    )
    SELECT asked, typrelid FROM nested JOIN pg_catalog.pg_type ON oid = id
    WHERE typrelid <> 0::oid ORDER BY 1, 2";

/// From a type's OID to the OIDs of the relations whose row type it is or contains.
pub(super) type RowTypes = HashMap<Oid, Vec<Oid>>;

pub(super) async fn read_row_types(
    pool: &Pool,
    type_oids: &[Oid],
) -> Result<RowTypes, EngineError> {
    if type_oids.is_empty() {
        return Ok(RowTypes::new());
    }
    let ids: Vec<_> = type_oids.iter().map(|oid| format!("({oid})")).collect();
    pool.read(&[(&NESTED_RELATIONS.replace("{ids}", &ids.join(", ")), read_row)]).await
}

fn read_row(row_types: &mut RowTypes, row: &mut Fields<'_>) -> Option<()> {
    row_types.entry(row.parse()?).or_default().push(row.parse()?);
    Some(())
}
