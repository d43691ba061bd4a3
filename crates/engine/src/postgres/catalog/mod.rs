//! Builds the catalog from flat scans of the system tables, which are joined here.

mod fingerprint;
mod platform;
mod queries;
mod row_security;
mod row_types;
mod scan;

use std::collections::{HashMap, HashSet};

use askql_catalog::{Catalog, Column, Dialect, ForeignKey, Table, TableKind, TableName};

pub(super) use self::queries::USER_RELATIONS;
use self::row_types::{RowTypes, read_row_types};
use self::scan::{Attribute, Oid, Relation, Scan};
use super::pool::Pool;
use super::types::{self, TypeId, Types};
use crate::EngineError;

/// The catalog, and the types of its columns.
pub(super) async fn read(pool: &Pool) -> Result<(Catalog, Types), EngineError> {
    let mut scan = pool.read(&scan::readings()).await?;
    let attributes = scan.relations.values().flat_map(|relation| &relation.attributes);
    let castable_ids = scan.castable_types.iter().map(|(_, oid)| TypeId::plain(*oid));
    let ids: HashSet<_> = attributes.map(|column| column.type_id).chain(castable_ids).collect();
    let types = types::describe(pool, &Vec::from_iter(ids)).await?;
    let composites = types.iter().filter(|(_, described)| described.is_composite);
    let row_types = read_row_types(pool, &Vec::from_iter(composites.map(|(id, _)| id.oid))).await?;
    let get_labels = |(name, oid): &((String, String), Oid)| {
        let labels = &types.get(&TypeId::plain(*oid))?.enum_labels;
        (!labels.is_empty()).then(|| (name.clone(), labels.clone()))
    };
    let type_labels = scan.castable_types.iter().filter_map(get_labels).collect();

    let security = row_security::of_each(&scan);
    let fingerprint = fingerprint::build_fingerprint(&scan, &security);
    let platform_schemas = platform::schemas(&scan);
    let sizes = row_estimates(&scan);
    let mut tables = Vec::with_capacity(scan.relations.len());
    for (oid, relation) in scan.relations.iter().filter(|(_, relation)| scan.is_readable(relation))
    {
        tables.push(Table {
            row_security: security.get(oid).copied().unwrap_or_default(),
            row_estimate: sizes.get(oid).copied(),
            is_platform: relation.is_of_extension || platform_schemas.contains(&relation.schema),
            ..table(&scan, &types, &row_types, relation)
        });
    }
    tables.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    if scan.search_path.is_empty() {
        scan.search_path.push("public".into());
    }
    let catalog = Catalog {
        dialect: Dialect::Postgres,
        default_catalog: None,
        search_path: scan.search_path,
        tables,
        functions: scan.functions,
        operators: scan.operators,
        extensions: scan.extensions,
        types: scan.castable_types.into_iter().map(|(name, _)| name).collect(),
        type_labels,
        bypasses_row_security: scan.bypasses_row_security,
        fingerprint,
    };
    Ok((catalog, types))
}

fn table(scan: &Scan, types: &Types, row_types: &RowTypes, relation: &Relation) -> Table {
    let parents = readable_ancestors(scan, relation);
    let is_folded = relation.is_partition && !parents.is_empty();
    let (readable, unreadable): (Vec<_>, Vec<_>) =
        relation.attributes.iter().partition(|column| relation.may_select || column.may_select);
    let build_column = |attribute: &Attribute| {
        let row_type_oids = row_types.get(&attribute.type_id.oid).into_iter().flatten();
        let row_type_relations = row_type_oids.filter_map(|oid| scan.relations.get(oid));
        Some(Column {
            generated_from: relation.names_of(&attribute.generated_from)?,
            row_types: row_type_relations.map(|relation| name_of(scan, relation)).collect(),
            ..column(scan, types, attribute)?
        })
    };
    Table {
        name: name_of(scan, relation),
        kind: if is_folded { TableKind::Partition } else { relation.kind },
        comment: relation.comment.clone(),
        columns: readable.into_iter().filter_map(build_column).collect(),
        unreadable_columns: unreadable.into_iter().map(|column| column.name.clone()).collect(),
        primary_key: relation.names_of(&relation.primary_key).unwrap_or_default(),
        unique_keys: relation.unique_keys.iter().filter_map(|key| relation.names_of(key)).collect(),
        foreign_keys: foreign_keys(scan, relation),
        parents,
        ..Table::default()
    }
}

fn name_of(scan: &Scan, relation: &Relation) -> TableName {
    let schema = scan.schemas.get(&relation.schema).map_or("", |schema| &schema.name);
    TableName::new(schema, &relation.name)
}

/// `None` if its type was dropped since the scan.
fn column(scan: &Scan, types: &Types, attribute: &Attribute) -> Option<Column> {
    let of_type = types.get(&attribute.type_id)?;
    let collation = scan.collations.get(&attribute.collation);
    Some(Column {
        name: attribute.name.clone(),
        type_name: of_type.name.clone(),
        kind: of_type.decoder.kind(),
        nullable: !attribute.is_not_null,
        comment: attribute.comment.clone(),
        enum_labels: of_type.enum_labels.clone(),
        collation: collation.map(|collation| collation.name.clone()),
        compares_loosely: of_type.compares_loosely
            || collation.is_some_and(|collation| !collation.is_deterministic),
        is_computed: attribute.is_virtual,
        is_row_security_key: attribute.is_row_security_key,
        ..Column::default()
    })
}

fn foreign_keys(scan: &Scan, relation: &Relation) -> Vec<ForeignKey> {
    let keys = relation.references.iter().filter_map(|reference| {
        let parent = scan.relations.get(&reference.parent)?;
        // A key to a partitioned table is repeated for each of its partitions.
        if reference.is_derived && parent.is_partition {
            return None;
        }
        Some(ForeignKey {
            columns: relation.names_of(&reference.columns)?,
            parent: name_of(scan, parent),
            parent_columns: parent.names_of(&reference.parent_columns)?,
        })
    });
    keys.collect()
}

/// Its parents. One that the role cannot read is passed over, so that a policy still comes down.
fn readable_ancestors(scan: &Scan, relation: &Relation) -> Vec<TableName> {
    let parents = relation.parents.iter().filter_map(|oid| scan.relations.get(oid));
    let names = parents.flat_map(|parent| match scan.is_readable(parent) {
        true => vec![name_of(scan, parent)],
        false => readable_ancestors(scan, parent),
    });
    names.collect()
}

/// A table is read with its partitions and children, so their rows count for it too.
fn row_estimates(scan: &Scan) -> HashMap<Oid, u64> {
    let mut sizes = HashMap::new();
    for (&oid, relation) in &scan.relations {
        let Some(rows) = relation.own_rows else { continue };
        for table in scan.ancestors(relation).into_iter().chain([oid]) {
            *sizes.entry(table).or_default() += rows;
        }
    }
    sizes
}
