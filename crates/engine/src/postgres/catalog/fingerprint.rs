//! Records what the per-query assertion compares with the live schema.

use std::collections::HashMap;

use askql_catalog::{RowSecurity, SchemaFingerprint, TableKind};

use super::name_of;
use super::scan::{Oid, Relation, Scan};
use crate::postgres::assertion::{Fingerprint, RelationFingerprint, ViewFingerprint, hash_columns};
use crate::postgres::client::FieldDescription;

pub(super) fn build_fingerprint(
    scan: &Scan,
    row_security: &HashMap<Oid, RowSecurity>,
) -> SchemaFingerprint {
    let mut children: HashMap<Oid, Vec<Oid>> = HashMap::new();
    for (oid, relation) in &scan.relations {
        for parent in &relation.parents {
            children.entry(*parent).or_default().push(*oid);
        }
    }
    let relations = scan.relations.iter().map(|(&oid, relation)| {
        let mut children = children.remove(&oid).unwrap_or_default();
        children.sort_unstable();
        let collatable = relation.attributes.iter().filter(|attribute| attribute.collation != 0);
        let unique_indexes = relation.unique_indexes.iter().filter_map(|(index, numbers)| {
            Some((relation.names_of(numbers)?.into_iter().collect(), *index))
        });
        let fingerprint = RelationFingerprint {
            column_hash: hash_attributes(scan, oid, relation),
            collations: collatable
                .map(|attribute| (attribute.name.clone(), attribute.number, attribute.collation))
                .collect(),
            unique_indexes: unique_indexes.collect(),
            is_row_security_active: row_security.get(&oid) == Some(&RowSecurity::Applies),
            is_partitioned: relation.kind == TableKind::Partitioned,
            children,
            view: (relation.kind == TableKind::View).then(|| ViewFingerprint {
                inputs: relation.inputs.iter().flatten().copied().collect(),
                row_versions: relation.row_versions.clone(),
            }),
        };
        (oid, fingerprint)
    });
    SchemaFingerprint::new(Fingerprint {
        relations: relations.collect(),
        oids: scan
            .relations
            .iter()
            .map(|(oid, relation)| (name_of(scan, relation), *oid))
            .collect(),
    })
}

fn hash_attributes(scan: &Scan, table_oid: Oid, relation: &Relation) -> u64 {
    hash_columns(relation.attributes.iter().map(|attribute| {
        // A RowDescription gives a domain's base type.
        let mut type_oid = attribute.type_id.oid;
        while let Some(base_type) = scan.domain_base_types.get(&type_oid) {
            type_oid = *base_type;
        }
        let name = attribute.name.as_str().into();
        FieldDescription { name, table_oid, column_number: attribute.number, type_oid }
    }))
}
