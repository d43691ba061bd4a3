//! Checks SQL against a catalog, with no database, and prints what would run for one tenant.

use std::error::Error;
use std::sync::Arc;

use askql_catalog::{
    Catalog, Column, Dialect, Policy, Principal, Table, TableName, Tenancy, TenancyMode, TypeKind,
    VisibleCatalog,
};
use askql_guard::{Bounds, Guard};

fn main() -> Result<(), Box<dyn Error>> {
    let orders = Table {
        name: TableName::new("public", "orders"),
        columns: vec![
            Column::new("id", "integer", TypeKind::Integer),
            Column::new("tenant_id", "text", TypeKind::Text),
            Column::new("total", "numeric", TypeKind::Decimal),
            Column::new("card_number", "text", TypeKind::Text),
        ],
        primary_key: vec!["id".into()],
        ..Table::default()
    };
    let catalog = Catalog { tables: vec![orders], ..Catalog::new(Dialect::Postgres, "public") };
    let policy = Policy {
        hidden_columns: vec!["orders.card_number".into()],
        tenancy: Some(Tenancy {
            column: Some("tenant_id".into()),
            ..Tenancy::new(TenancyMode::Filter)
        }),
        ..Policy::default()
    };
    let guard = Guard::new(Arc::new(VisibleCatalog::new(catalog, &policy)?))?;

    let caller = Principal::authenticated("dashboard".into(), Some("acme".into()), None);
    let bounds = Bounds { max_rows: 100, large_tables: &[], large_table_rows: 500 };
    for sql in [
        "SELECT sum(total) FROM orders",
        "SELECT totl FROM orders",
        "SELECT card_number FROM orders",
        "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone",
    ] {
        match guard.bind(sql).and_then(|bound| bound.approve(&caller, &bounds)) {
            Ok(query) => println!("{sql}\n  runs as: {}", query.sql()),
            Err(rejection) => println!(
                "{sql}\n  {rejection}\n  hint: {}",
                rejection.hint.as_deref().unwrap_or("none")
            ),
        }
    }
    Ok(())
}
