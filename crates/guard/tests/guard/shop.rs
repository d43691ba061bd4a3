//! The testbed's shop as a catalog, with no database behind it.

use std::sync::Arc;

use askql_catalog::{
    Catalog, Column, Dialect, ForeignKey, Policy, Principal, Table, TableId, TableName, TypeKind,
    VisibleCatalog,
};
use askql_guard::{ApprovedQuery, Bounds, Guard, Rejection};
use serde_json::{Value, json};

pub const DIALECTS: [Dialect; 5] =
    [Dialect::Sqlite, Dialect::Postgres, Dialect::Mysql, Dialect::MariaDb, Dialect::Trino];

/// A column is `name:type`, or `name>parent` for a foreign key.
const TABLES: [(&str, &str); 5] = [
    ("products", "id:integer name:text category:text price:decimal"),
    (
        "customers",
        "id:integer tenant_id:text name:text email:text tax_number:text status:text referred_by>customers",
    ),
    (
        "orders",
        "id:integer tenant_id:text customer_id>customers status:text note:text total:decimal placed_at:timestamp",
    ),
    ("order_items", "id:integer order_id>orders product_id>products quantity:integer label:text"),
    ("billing_secrets", "id:integer tenant_id:text api_key:text"),
];

pub fn catalog(dialect: Dialect) -> Catalog {
    let (catalog, schema) = match dialect {
        Dialect::Sqlite => (None, "main"),
        Dialect::Postgres => (None, "public"),
        Dialect::Mysql | Dialect::MariaDb => (None, "shop"),
        Dialect::Trino => (Some("memory".to_owned()), "default"),
    };
    let name_of =
        |name: &str| TableName { catalog: catalog.clone(), ..TableName::new(schema, name) };
    let table = |(name, columns): (&str, &str)| {
        let mut table =
            Table { name: name_of(name), primary_key: vec!["id".to_owned()], ..Table::default() };
        for column in columns.split(' ') {
            let (name, type_name) = column.split_once(':').unwrap_or_else(|| {
                let (name, parent) = column.split_once('>').unwrap();
                let (columns, parent_columns) = (vec![name.to_owned()], vec!["id".to_owned()]);
                table.foreign_keys.push(ForeignKey {
                    columns,
                    parent: name_of(parent),
                    parent_columns,
                });
                (name, "integer")
            });
            let kind: TypeKind = serde_json::from_value(json!(type_name)).unwrap();
            table.columns.push(Column::new(name, type_name, kind));
        }
        table
    };
    Catalog {
        default_catalog: catalog.clone(),
        tables: TABLES.map(table).into(),
        ..Catalog::new(dialect, schema)
    }
}

pub fn tenant_policy() -> Value {
    json!({
        "tables": ["products", "customers", "orders", "order_items"],
        "hidden_columns": ["customers.tax_number"],
        "masked_columns": {"customers.email": "redact"},
        "tenancy": {"mode": "filter", "column": "tenant_id", "shared": ["products"], "through": {"order_items": "orders"}},
    })
}

pub fn visible(catalog: Catalog, policy: Value) -> Arc<VisibleCatalog> {
    let policy: Policy = serde_json::from_value(policy).unwrap();
    Arc::new(VisibleCatalog::new(catalog, &policy).unwrap())
}

/// A guard and a caller.
pub struct Shop {
    pub guard: Guard,
    pub principal: Principal,
}

impl Shop {
    pub fn new(catalog: Catalog, policy: Value) -> Self {
        let guard = Guard::new(visible(catalog, policy)).unwrap();
        Self { guard, principal: Principal::local(Some("acme".to_owned())) }
    }

    /// With no policy.
    pub fn open(dialect: Dialect) -> Self {
        Self::new(catalog(dialect), json!({}))
    }

    pub fn of_acme(dialect: Dialect) -> Self {
        Self::new(catalog(dialect), tenant_policy())
    }

    /// The verdict when no table is large.
    pub fn approve(&self, sql: &str) -> Result<ApprovedQuery, Rejection> {
        self.approve_with_large(sql, &[])
    }

    pub fn approve_with_large(
        &self,
        sql: &str,
        large_tables: &[TableId],
    ) -> Result<ApprovedQuery, Rejection> {
        let bounds = Bounds { max_rows: 100, large_tables, large_table_rows: 500 };
        self.guard.bind(sql)?.approve(&self.principal, &bounds)
    }

    /// The text that would be sent, without the quotes around names.
    #[track_caller]
    pub fn printed(&self, sql: &str) -> String {
        self.approve(sql)
            .unwrap_or_else(|refusal| panic!("{sql}: {refusal}"))
            .sql()
            .replace(['"', '`'], "")
    }

    #[track_caller]
    pub fn refusal(&self, sql: &str) -> Rejection {
        self.approve(sql).map(|approved| approved.sql().to_owned()).expect_err(sql)
    }
}
