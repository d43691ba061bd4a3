//! Seeded random multi-tenant schemas, with rows whose owners are known.

mod entities;
mod model;

use self::model::{Column, Row};
pub use self::model::{Schema, Table};
use super::On;

pub const TENANT_COUNT: usize = 3;
/// The table of tenants, the tenant column and the membership table.
const NAMINGS: &[(&str, &str, &str)] = &[
    ("tenants", "tenant_id", "memberships"),
    ("organizations", "org_id", "organization_members"),
    ("accounts", "account_id", "account_users"),
    ("workspaces", "workspaceId", "users_workspaces"),
];
/// Matches the lookup table, and some tables that have tenants.
const SHARED_WILDCARD: &str = "*_types";
const LOOKUP_TABLE: &str = "unit_types";

/// The schema that `seed` stands for.
pub fn generate_schema(seed: u64, engine: On) -> Schema {
    let mut random = fastrand::Rng::with_seed(seed);
    let (tenants_name, tenant_column, membership_name) = NAMINGS[random.usize(..NAMINGS.len())];
    let has_tenants_table = random.u8(..4) > 0;
    let (tenant_type, tenants) = match random.u8(..4) {
        0 => ("VARCHAR(40)", ["acme", "globex", "initech"].map(String::from)),
        // These could not be the keys of a table of tenants, under this collation.
        1 if !has_tenants_table => {
            (get_case_insensitive_type(engine), ["acme", "ACME", "acme "].map(String::from))
        }
        2 => (
            match engine {
                On::Sqlite => "TEXT",
                // MySQL has no UUID type. Only MariaDB reads the first comment, only MySQL the second.
                On::Mysql => "/*M! UUID */ /*!80000 CHAR(36) */",
                On::Postgres | On::Trino => "UUID",
            },
            [1, 2, 3].map(|digit| format!("aaaaaaaa-0000-4000-8000-00000000000{digit}")),
        ),
        _ => ("INTEGER", [1, 2, 3].map(|id| id.to_string())),
    };
    let mut generator = Generator {
        declared_percent: [0, 50, 100][random.usize(..3)],
        random,
        tenants_table: has_tenants_table.then_some(tenants_name),
        tenant_type,
        schema: Schema {
            engine,
            tenant_column,
            tenants,
            shared_wildcard: SHARED_WILDCARD,
            tables: Vec::new(),
        },
        marker_count: 0,
        user_count: 0,
    };
    generator.add_tenants();
    generator.add_lookup_table();
    generator.add_users(membership_name);
    generator.add_entities();
    generator.schema
}

fn get_case_insensitive_type(engine: On) -> &'static str {
    match engine {
        On::Sqlite => "TEXT COLLATE NOCASE",
        On::Postgres => "TEXT COLLATE case_insensitive",
        _ => "VARCHAR(40) COLLATE utf8mb4_general_ci",
    }
}

struct Generator {
    random: fastrand::Rng,
    schema: Schema,
    tenants_table: Option<&'static str>,
    tenant_type: &'static str,
    /// How many keys the schema declares.
    declared_percent: u8,
    marker_count: usize,
    user_count: usize,
}

impl Generator {
    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn create_row(&mut self, owners: &[usize], values: Vec<Option<String>>) -> Row {
        self.marker_count += 1;
        Row { marker: format!("row {}", self.marker_count), owners: owners.to_vec(), values }
    }

    fn get_tenant(&self, tenant: usize) -> Option<String> {
        Some(self.schema.tenants[tenant].clone())
    }

    fn add_tenant_column(&mut self, table: &mut Table, is_nullable: bool) {
        let name = self.schema.tenant_column;
        table.columns.push(Column::new(name, self.tenant_type, is_nullable));
        table.has_tenant_column = true;
        if let Some(tenants) = self.tenants_table {
            self.maybe_declare_key(table, name, tenants);
        }
    }

    fn maybe_declare_key(&mut self, table: &mut Table, column: &str, parent: &str) {
        if self.chance(self.declared_percent) {
            table.declare_key(&[column], parent, &["id"]);
        }
    }

    fn add_tenants(&mut self) {
        let Some(name) = self.tenants_table else { return };
        let mut table = Table::with_primary_key(name, self.tenant_type);
        table.row_filter = Some("id = :tenant".to_owned());
        for tenant in 0..TENANT_COUNT {
            table.rows.push(self.create_row(&[tenant], vec![self.get_tenant(tenant)]));
        }
        self.schema.tables.push(table);
    }

    fn add_lookup_table(&mut self) {
        let mut table = Table::with_primary_key(LOOKUP_TABLE, "INTEGER");
        table.must_be_drafted = false;
        table.rows.push(self.create_row(&[0, 1, 2], vec![Some("1".to_owned())]));
        self.schema.tables.push(table);
    }

    /// Users who each have one tenant, or who are members of any number of tenants.
    fn add_users(&mut self, membership_name: &str) {
        let mut users = Table::with_primary_key("users", "INTEGER");
        let mut memberships = Table::new(membership_name);
        let has_memberships = self.chance(60);
        let tenant_sets: &[&[usize]] =
            if has_memberships { &[&[0], &[1], &[2], &[0, 1], &[]] } else { &[&[2], &[0], &[1]] };
        self.add_tenant_column(if has_memberships { &mut memberships } else { &mut users }, false);
        for (index, tenants) in tenant_sets.iter().enumerate() {
            let id = Some((index + 1).to_string());
            let mut values = vec![id.clone()];
            for &tenant in *tenants {
                if has_memberships {
                    let membership = vec![self.get_tenant(tenant), id.clone()];
                    memberships.rows.push(self.create_row(&[tenant], membership));
                } else {
                    values.push(self.get_tenant(tenant));
                }
            }
            users.rows.push(self.create_row(tenants, values));
        }
        self.user_count = tenant_sets.len();
        if !has_memberships {
            return self.schema.tables.push(users);
        }
        let column = self.schema.quote(self.schema.tenant_column);
        users.row_filter =
            Some(format!("id IN (SELECT user_id FROM {membership_name} WHERE {column} = :tenant)"));
        memberships.columns.push(Column::new("user_id", "INTEGER", self.chance(30)));
        self.maybe_declare_key(&mut memberships, "user_id", "users");
        self.schema.tables.extend([users, memberships]);
    }
}
