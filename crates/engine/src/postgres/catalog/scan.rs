//! What the queries on the system tables find, keyed by OID.

use std::collections::HashMap;
use std::sync::LazyLock;

use askql_catalog::{Extensions, Overload, TableKind, UserFunction};

use super::queries;
pub(super) use crate::postgres::assertion::Oid;
use crate::postgres::assertion::RowVersion;
use crate::postgres::client::Fields;
use crate::postgres::pool::Reading;
use crate::postgres::types::TypeId;

#[derive(Default)]
pub(super) struct Scan {
    pub bypasses_row_security: bool,
    pub search_path: Vec<String>,
    pub schemas: HashMap<Oid, Schema>,
    /// Those that the role cannot read too, since views and partitions depend on them.
    pub relations: HashMap<Oid, Relation>,
    pub collations: HashMap<Oid, Collation>,
    pub domain_base_types: HashMap<Oid, Oid>,
    pub functions: Vec<UserFunction>,
    pub operators: Vec<String>,
    pub extensions: Extensions,
    pub castable_types: Vec<((String, String), Oid)>,
}

pub(super) struct Schema {
    pub name: String,
    pub owner: String,
    pub may_use: bool,
    pub is_of_extension: bool,
}

#[derive(Default)]
pub(super) struct Relation {
    pub schema: Oid,
    pub name: String,
    pub kind: TableKind,
    pub is_partition: bool,
    /// The estimate of its rows, less those of its children.
    pub own_rows: Option<u64>,
    /// The role may read every column.
    pub may_select: bool,
    pub has_row_security: bool,
    /// The role owns it, and row security is not forced.
    pub exempts_the_role: bool,
    pub is_security_invoker: bool,
    pub is_of_extension: bool,
    pub comment: Option<String>,
    /// In the order of their numbers.
    pub attributes: Vec<Attribute>,
    pub primary_key: Vec<i16>,
    pub unique_keys: Vec<Vec<i16>>,
    /// The OID and key columns of each unique index, including that of the primary key.
    pub unique_indexes: Vec<(Oid, Vec<i16>)>,
    pub references: Vec<Reference>,
    pub parents: Vec<Oid>,
    /// See [`queries::VIEW_INPUTS`].
    pub inputs: Vec<Option<Oid>>,
    /// See [`queries::VIEW_ROW_VERSIONS`].
    pub row_versions: Vec<RowVersion>,
}

pub(super) struct Attribute {
    pub number: i16,
    pub name: String,
    pub type_id: TypeId,
    pub collation: Oid,
    pub is_not_null: bool,
    pub is_virtual: bool,
    /// The role has a grant on this column itself.
    pub may_select: bool,
    pub comment: Option<String>,
    pub generated_from: Vec<i16>,
    pub is_row_security_key: bool,
}

pub(super) struct Collation {
    pub name: String,
    pub is_deterministic: bool,
}

pub(super) struct Reference {
    pub parent: Oid,
    pub columns: Vec<i16>,
    pub parent_columns: Vec<i16>,
    /// The server made it from a key of a partitioned table.
    pub is_derived: bool,
}

impl Scan {
    pub fn is_readable(&self, relation: &Relation) -> bool {
        self.schemas.get(&relation.schema).is_some_and(|schema| schema.may_use)
            && (relation.may_select || relation.attributes.iter().any(|column| column.may_select))
    }

    /// Its parents, their parents and so on, each once.
    pub fn ancestors(&self, relation: &Relation) -> Vec<Oid> {
        let mut found = relation.parents.clone();
        let mut next = 0;
        while let Some(oid) = found.get(next) {
            let above = self.relations.get(oid).map_or(&[][..], |parent| &parent.parents);
            found.extend(above.iter().filter(|oid| !found.contains(oid)).collect::<Vec<_>>());
            next += 1;
        }
        found
    }

    /// The relation whose OID is the row's next cell.
    fn relation(&mut self, row: &mut Fields<'_>) -> Option<&mut Relation> {
        self.relations.get_mut(&row.parse()?)
    }

    /// The attribute whose relation OID and number are the row's next cells.
    fn find_attribute(&mut self, row: &mut Fields<'_>) -> Option<&mut Attribute> {
        let relation = self.relation(row)?;
        let index = relation.find(row.parse()?).ok()?;
        relation.attributes.get_mut(index)
    }
}

impl Relation {
    /// `None` if one is not a column: an index gives an expression the number 0.
    pub fn names_of(&self, numbers: &[i16]) -> Option<Vec<String>> {
        numbers.iter().map(|n| Some(self.attributes[self.find(*n).ok()?].name.clone())).collect()
    }

    fn find(&self, number: i16) -> Result<usize, usize> {
        self.attributes.binary_search_by_key(&number, |attribute| attribute.number)
    }
}

/// In an order in which each reader finds what it adds to.
pub(super) fn readings() -> [Reading<'static, Scan>; 21] {
    static ALL_RELATIONS: LazyLock<String> =
        LazyLock::new(|| queries::RELATIONS.replace("{relations}", queries::USER_RELATIONS));
    [
        (queries::ROLE, |scan, row| {
            scan.bypasses_row_security = row.flag();
            row.strings().map(|path| scan.search_path = path)
        }),
        (queries::SCHEMAS, read_schema),
        (&ALL_RELATIONS, read_relation),
        (queries::ATTRIBUTES, read_attribute),
        (queries::GENERATION_SOURCES, |scan, row| {
            scan.find_attribute(row).map(|column| column.generated_from.extend(row.parse::<i16>()))
        }),
        (queries::POLICY_COLUMNS, |scan, row| {
            scan.find_attribute(row).map(|column| column.is_row_security_key = true)
        }),
        (queries::COLLATIONS, |scan, row| {
            let oid = row.parse()?;
            scan.collations
                .insert(oid, Collation { name: row.string()?, is_deterministic: row.flag() });
            Some(())
        }),
        (queries::COMMENTS, read_comment),
        (queries::UNIQUE_INDEXES, read_unique_index),
        (queries::REFERENCES, |scan, row| {
            scan.relation(row)?.references.push(Reference {
                parent: row.parse()?,
                columns: row.numbers()?,
                parent_columns: row.numbers()?,
                is_derived: row.flag(),
            });
            Some(())
        }),
        (queries::PARENTS, |scan, row| {
            scan.relation(row).map(|child| child.parents.extend(row.parse::<Oid>()))
        }),
        (queries::VIEW_INPUTS, |scan, row| {
            scan.relation(row).map(|view| view.inputs.push(row.parse()))
        }),
        (queries::VIEW_ROW_VERSIONS, |scan, row| {
            scan.relation(row)?.row_versions.push(RowVersion {
                system_table: row.string()?,
                oid: row.parse()?,
                xmin: row.parse()?,
            });
            Some(())
        }),
        (queries::DOMAIN_BASE_TYPES, |scan, row| {
            scan.domain_base_types.insert(row.parse()?, row.parse()?);
            Some(())
        }),
        (queries::EXTENSION_MEMBERS, |scan, row| match row.flag() {
            true => scan.relation(row).map(|relation| relation.is_of_extension = true),
            false => {
                scan.schemas.get_mut(&row.parse()?).map(|schema| schema.is_of_extension = true)
            }
        }),
        (queries::FUNCTIONS, |scan, row| {
            let (schema, name) = (row.string()?, row.string()?);
            scan.functions.push(UserFunction { schema, name, is_of_extension: row.flag() });
            Some(())
        }),
        (queries::OVERLOADS, read_overload),
        (queries::DOMAINS, |scan, row| {
            scan.extensions.domains.push((row.string()?, row.string()?));
            Some(())
        }),
        (queries::IMPLICIT_CASTS, |scan, row| {
            scan.extensions.implicit_casts.push((row.string()?, row.string()?));
            Some(())
        }),
        (queries::OPERATORS, |scan, row| row.string().map(|symbol| scan.operators.push(symbol))),
        (queries::CASTABLE_TYPES, |scan, row| {
            scan.castable_types.push(((row.string()?, row.string()?), row.parse()?));
            Some(())
        }),
    ]
}

fn read_schema(scan: &mut Scan, row: &mut Fields<'_>) -> Option<()> {
    let (oid, name, owner) = (row.parse()?, row.string()?, row.string()?);
    scan.schemas.insert(oid, Schema { name, owner, may_use: row.flag(), is_of_extension: false });
    Some(())
}

fn read_relation(scan: &mut Scan, row: &mut Fields<'_>) -> Option<()> {
    let (oid, schema, name) = (row.parse()?, row.parse()?, row.string()?);
    let kind = match &*row.text()? {
        "p" => TableKind::Partitioned,
        "v" => TableKind::View,
        "m" => TableKind::MaterializedView,
        "f" => TableKind::Foreign,
        _ => TableKind::Table,
    };
    let relation = Relation {
        schema,
        name,
        kind,
        is_partition: row.flag(),
        own_rows: row.parse().filter(|_| kind != TableKind::Partitioned),
        may_select: row.flag(),
        has_row_security: row.flag(),
        exempts_the_role: row.flag(),
        is_security_invoker: row.flag(),
        ..Relation::default()
    };
    scan.relations.insert(oid, relation);
    Some(())
}

fn read_attribute(scan: &mut Scan, row: &mut Fields<'_>) -> Option<()> {
    let relation = scan.relation(row)?;
    let attribute = Attribute {
        number: row.parse()?,
        name: row.string()?,
        type_id: TypeId { oid: row.parse()?, modifier: row.parse()? },
        collation: row.parse()?,
        is_not_null: row.flag(),
        is_virtual: row.flag(),
        may_select: row.flag(),
        comment: None,
        generated_from: Vec::new(),
        is_row_security_key: false,
    };
    relation.attributes.insert(relation.find(attribute.number).err()?, attribute);
    Some(())
}

fn read_overload(scan: &mut Scan, row: &mut Fields<'_>) -> Option<()> {
    let (schema, name, default_count) = (row.string()?, row.string()?, row.parse()?);
    let parameters: Vec<_> = row.strings()?.into_iter().zip(row.strings()?).collect();
    let required_count = parameters.len().checked_sub(default_count)?;
    scan.extensions.overloads.push(Overload { schema, name, parameters, required_count });
    Some(())
}

fn read_comment(scan: &mut Scan, row: &mut Fields<'_>) -> Option<()> {
    let relation = scan.relation(row)?;
    match row.parse()? {
        0 => relation.comment = row.string(),
        number => {
            let at = relation.find(number).ok()?;
            relation.attributes[at].comment = row.string();
        }
    }
    Some(())
}

fn read_unique_index(scan: &mut Scan, row: &mut Fields<'_>) -> Option<()> {
    let (relation, is_primary, width) = (scan.relation(row)?, row.flag(), row.parse()?);
    let mut key = row.numbers()?;
    // The rest are INCLUDE columns.
    key.truncate(width);
    relation.unique_indexes.push((row.parse()?, key.clone()));
    if is_primary {
        relation.primary_key = key;
    } else {
        relation.unique_keys.push(key);
    }
    Some(())
}
