//! PostgreSQL's built-in types. `regclass` and the other OID aliases are omitted, because a cast to
//! one searches the catalog.

use crate::TypeKind;

/// The name in `pg_type`, the other spellings, and the family.
const COMMON_TYPES: &[(&str, &[&str], TypeKind)] = &[
    ("int4", &["int", "integer"], TypeKind::Integer),
    ("int8", &["bigint"], TypeKind::Integer),
    ("int2", &["smallint"], TypeKind::Integer),
    ("numeric", &["decimal", "dec"], TypeKind::Decimal),
    ("float8", &["double precision", "float"], TypeKind::Float),
    ("float4", &["real"], TypeKind::Float),
    ("text", &[], TypeKind::Text),
    ("varchar", &["character varying", "char varying"], TypeKind::Text),
    ("bpchar", &["char", "character", "nchar"], TypeKind::Text),
    ("bool", &["boolean"], TypeKind::Boolean),
    ("date", &[], TypeKind::Date),
    ("time", &[], TypeKind::Time),
    ("timestamp", &[], TypeKind::Timestamp),
    ("timestamptz", &[], TypeKind::TimestampTz),
    ("interval", &[], TypeKind::Interval),
    ("bytea", &[], TypeKind::Binary),
    ("uuid", &[], TypeKind::Uuid),
    ("json", &[], TypeKind::Json),
    ("jsonb", &[], TypeKind::Json),
    ("varbit", &["bit varying"], TypeKind::Other),
];

/// `regconfig` names only a text search configuration, which functions also accept as text.
const OTHER_TYPES: &str = "timetz money bit name oid xml jsonpath tsvector tsquery \
    regconfig inet cidr macaddr macaddr8 point line lseg box path polygon circle int4range \
    int8range numrange daterange tsrange tstzrange int4multirange int8multirange nummultirange \
    datemultirange tsmultirange tstzmultirange";

fn find_common_type(name: &str) -> Option<(&'static str, TypeKind)> {
    let mut types = COMMON_TYPES.iter();
    let found = types.find(|(canonical, aliases, _)| *canonical == name || aliases.contains(&name));
    found.map(|(canonical, _, kind)| (*canonical, *kind))
}

pub(super) fn classify_type(name: &str) -> Option<TypeKind> {
    let is_other = || OTHER_TYPES.split(' ').any(|other| other == name);
    find_common_type(name).map(|(_, kind)| kind).or_else(|| is_other().then_some(TypeKind::Other))
}

pub(super) fn get_canonical_name(name: &str, has_time_zone: bool) -> &str {
    let first_word = name.split(' ').next().unwrap_or_default();
    match (first_word, has_time_zone) {
        ("timestamp", true) => "timestamptz",
        ("time", true) => "timetz",
        _ => find_common_type(name).map_or(first_word, |(canonical, _)| canonical),
    }
}
