//! What a type's OID stands for. The common ones are fixed; the server describes the rest.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};

use askql_catalog::TypeKind::{self, *};

use super::client::Fields;
use super::decode::Decoder;
use super::pool::Pool;
use crate::EngineError;

const BPCHAR: u32 = 1042;

/// The OID, the OID of its array, the name and the kind.
const BUILT_IN: &[(u32, u32, &str, TypeKind)] = &[
    (23, 1007, "integer", Integer),
    (25, 1009, "text", Text),
    (20, 1016, "bigint", Integer),
    (1700, 1231, "numeric", Decimal),
    (1043, 1015, "varchar", Text),
    (1184, 1185, "timestamptz", TimestampTz),
    (1114, 1115, "timestamp", Timestamp),
    (1082, 1182, "date", Date),
    (16, 1000, "boolean", Boolean),
    (701, 1022, "double precision", Float),
    (700, 1021, "real", Float),
    (21, 1005, "smallint", Integer),
    (2950, 2951, "uuid", Uuid),
    (3802, 3807, "jsonb", Json),
    (114, 199, "json", Json),
    (1186, 1187, "interval", Interval),
    (1083, 1183, "time", Time),
    (1266, 1270, "timetz", Time),
    (17, 1001, "bytea", Binary),
    (BPCHAR, 1014, "char", Text),
    (19, 1003, "name", Text),
    (2249, 2287, "record", Other),
];

/// Follows each type through its domains and arrays to the type of the innermost values.
const DESCRIBE: &str = "
    WITH RECURSIVE walk (asked, modifier, id, depth) AS (
        SELECT asked::oid, modifier, asked::oid, 0 FROM (VALUES {ids}) AS ids (asked, modifier)
        UNION ALL
        SELECT asked, modifier,
               CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END,
               depth + (typtype <> 'd')::int
        FROM walk JOIN pg_catalog.pg_type ON oid = id
        WHERE typtype = 'd' OR typoutput::oid = 'pg_catalog.array_out'::regproc::oid
    )
    SELECT asked, modifier, pg_catalog.format_type(asked, NULLIF(modifier, -1)), id, depth,
           typdelim, typtype = 'e', typname = 'citext', typtype = 'c',
           ARRAY(SELECT enumlabel FROM pg_catalog.pg_enum WHERE enumtypid = id ORDER BY enumsortorder)
    FROM walk JOIN pg_catalog.pg_type ON oid = id
    WHERE typtype <> 'd' AND typoutput::oid <> 'pg_catalog.array_out'::regproc::oid";

/// A type with its modifier, which holds a length or a precision.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct TypeId {
    pub oid: u32,
    pub modifier: i32,
}

impl TypeId {
    pub fn plain(oid: u32) -> Self {
        Self { oid, modifier: -1 }
    }
}

#[derive(Debug)]
pub(super) struct Type {
    pub name: String,
    pub decoder: Decoder,
    pub enum_labels: Vec<String>,
    /// `=` ignores case or padding.
    pub compares_loosely: bool,
    /// Its innermost values are rows.
    pub is_composite: bool,
}

pub(super) type Types = HashMap<TypeId, Type>;

/// Asks the server about `ids`.
pub(super) async fn describe(pool: &Pool, ids: &[TypeId]) -> Result<Types, EngineError> {
    if ids.is_empty() {
        return Ok(Types::new());
    }
    let ids: Vec<String> = ids.iter().map(|id| format!("({}, {})", id.oid, id.modifier)).collect();
    pool.read(&[(&DESCRIBE.replace("{ids}", &ids.join(", ")), read_type)]).await
}

fn read_type(types: &mut Types, row: &mut Fields<'_>) -> Option<()> {
    let id = TypeId { oid: row.parse()?, modifier: row.parse()? };
    let name = short_name(&row.text()?);
    let (innermost, array_depth) = (row.parse::<u32>()?, row.parse()?);
    let delimiter = row.text()?.bytes().next()?;
    let (is_enum, is_citext, is_composite) = (row.flag(), row.flag(), row.flag());
    let element = match BUILT_IN.iter().find(|(oid, ..)| *oid == innermost) {
        Some((.., kind)) => *kind,
        None if is_enum => Enum,
        None if is_citext => Text,
        None => Other,
    };
    let described = Type {
        name,
        decoder: Decoder { element, array_depth, delimiter },
        enum_labels: row.strings()?,
        compares_loosely: is_citext || innermost == BPCHAR,
        is_composite,
    };
    types.insert(id, described);
    Some(())
}

/// The spelling that people type, which also takes a model fewer tokens.
fn short_name(name: &str) -> String {
    if let Some(rest) = name.strip_prefix("character varying") {
        format!("varchar{rest}")
    } else if let Some(rest) = name.strip_prefix("character(") {
        format!("char({rest}")
    } else if name.contains(" with time zone") {
        let name = name.replace(" with time zone", "");
        let (word, rest) = name.split_at(name.find(['(', '[']).unwrap_or(name.len()));
        format!("{word}tz{rest}")
    } else {
        name.replace(" without time zone", "")
    }
}

/// The types that results have been seen to hold. Each reading of the catalog renews it.
#[derive(Default)]
pub(super) struct TypeCache(RwLock<Types>);

impl TypeCache {
    /// A type's name, kind and decoder.
    pub fn get(&self, oid: u32) -> Option<(String, TypeKind, Decoder)> {
        let (name, decoder) = match BUILT_IN.iter().find(|known| known.0 == oid || known.1 == oid) {
            Some(&(own, _, name, kind)) if own == oid => (name.to_owned(), Decoder::of(kind, 0)),
            Some(&(_, _, name, kind)) => (format!("{name}[]"), Decoder::of(kind, 1)),
            None => {
                let types = self.0.read().unwrap_or_else(PoisonError::into_inner);
                types.get(&TypeId::plain(oid)).map(|known| (known.name.clone(), known.decoder))?
            }
        };
        Some((name, decoder.kind(), decoder))
    }

    pub fn extend(&self, types: Types) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).extend(types);
    }

    pub fn replace(&self, types: Types) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = types;
    }
}
