//! Refuses queries that would return, or multiply, large tables whole.

mod cartesian;
mod scan;

use askql_catalog::{TableId, VisibleCatalog};

use crate::ast::BoundStatement;
use crate::{Bounds, Code, Rejection};

/// Where a query's fate depends on the size of a table.
#[derive(Debug, Default)]
pub(crate) struct CardinalityChecks {
    /// Tables that are returned whole.
    scanned: Vec<TableId>,
    /// For each `FROM` that falls apart, the tables of each of its parts.
    products: Vec<Vec<Vec<TableId>>>,
}

impl CardinalityChecks {
    pub(crate) fn of(tree: &BoundStatement) -> Self {
        let mut scans = scan::Scans::new(tree);
        Self {
            scanned: scans.of_query(&tree.query),
            products: cartesian::products(tree, &mut scans),
        }
    }

    pub(crate) fn tables(&self) -> Vec<TableId> {
        distinct(self.scanned.iter().chain(self.products.iter().flatten().flatten()).copied())
    }

    pub(crate) fn check(&self, catalog: &VisibleCatalog, bounds: &Bounds) -> Result<(), Rejection> {
        let first_large = |tables: &Vec<TableId>| {
            tables
                .iter()
                .find(|id| bounds.large_tables.contains(id))
                .map(|id| catalog.sql_name(*id))
        };
        let rows = bounds.large_table_rows;
        for parts in &self.products {
            let mut large = parts.iter().filter_map(first_large);
            if let (Some(one), Some(other)) = (large.next(), large.next()) {
                let reason = format!(
                    "{one} and {other} each have more than {rows} rows, and no condition joins them"
                );
                let hint = "join them on a key, as in JOIN b ON b.a_id = a.id, or aggregate each in a subquery first";
                return Err(Rejection::new(Code::CartesianJoin, reason).with_hint(hint));
            }
        }
        first_large(&self.scanned).map_or(Ok(()), |table| {
            let reason =
                format!("the query would return all of {table}, which has more than {rows} rows");
            Err(Rejection::new(Code::UnboundedScan, reason)
                .with_hint("add a WHERE, a LIMIT or a GROUP BY, or use an aggregate"))
        })
    }
}

/// Each table once, in order of first mention.
pub(crate) fn distinct(tables: impl IntoIterator<Item = TableId>) -> Vec<TableId> {
    let mut seen = Vec::new();
    for table in tables {
        if !seen.contains(&table) {
            seen.push(table);
        }
    }
    seen
}
