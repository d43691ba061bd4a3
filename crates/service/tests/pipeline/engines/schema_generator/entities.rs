//! The tables of a generated schema that hold the tenants' data, and the keys between them.

use super::model::{Column, Table, Through};
use super::{Generator, LOOKUP_TABLE, On, TENANT_COUNT, get_case_insensitive_type};

/// Each table's name, and that of a key to it.
const ENTITY_NAMES: &[(&str, &str)] = &[
    ("projects", "project_id"),
    ("tasks", "task_id"),
    ("invoices", "invoice_id"),
    ("documents", "document_id"),
    ("comments", "comment_id"),
    ("vendors", "vendor_id"),
    ("shipments", "shipment_id"),
    ("asset_types", "asset_type_id"),
];
/// The keys to these have names that tenant columns have elsewhere.
const DECOY_NAMES: &[(&str, &str)] = &[("companies", "company_id"), ("teams", "team_id")];
const ROWS_PER_TENANT: usize = 2;

/// What a table's children refer to it by.
#[derive(Clone, Copy, PartialEq)]
enum KeyStyle {
    Integer,
    Text,
    /// `(shard, id)`, where `id` alone repeats across tenants.
    Composite,
    /// Each tenant numbers its own rows, and no constraint says so.
    NonUnique,
    /// `'1'`, `'01'` and `'001'` are different rows, and children have integers.
    PaddedDigits,
    /// `'ab1'` and `'Ab1'` are different rows, and children ignore case.
    MixedCase,
}

struct Entity {
    /// In `Schema::tables`.
    table_index: usize,
    key_name: &'static str,
    key_style: KeyStyle,
    /// The indexes of the entities that it has keys to.
    parents: Vec<usize>,
}

impl Generator {
    pub(super) fn add_entities(&mut self) {
        let mut names = ENTITY_NAMES.to_vec();
        self.random.shuffle(&mut names);
        names.truncate(self.random.usize(4..=ENTITY_NAMES.len()));
        if self.chance(40) {
            names[0] = DECOY_NAMES[self.random.usize(..DECOY_NAMES.len())];
        }
        let mut entities = Vec::new();
        for (index, (name, key_name)) in names.into_iter().enumerate() {
            let (mut table, key_style) = self.create_entity_table(name);
            let mut parents = Vec::new();
            if index == 0 || self.chance(20) {
                self.own_by_column(&mut table);
            } else {
                parents = self.own_by_parent(&mut table, &entities);
            }
            self.add_other_references(&mut table);
            // Only a copy has the same columns as another table.
            table.columns.push(Column::new(&format!("{name}_note"), "TEXT", true));
            table.rows.iter_mut().for_each(|row| row.values.push(None));
            let table_index = self.schema.tables.len();
            entities.push(Entity { table_index, key_name, key_style, parents });
            self.schema.tables.push(table);
            self.add_derived_tables(table_index);
        }
        if self.chance(40) {
            self.add_polymorphic_table(&entities);
        }
        self.exempt_ambiguous_tenant_columns();
    }

    /// Row `index` belongs to tenant `index % TENANT_COUNT`.
    fn create_entity_table(&mut self, name: &str) -> (Table, KeyStyle) {
        use KeyStyle::{Composite, Integer, MixedCase, NonUnique, PaddedDigits, Text};
        let styles = [Text, Composite, NonUnique, PaddedDigits, MixedCase];
        let style =
            if self.chance(60) { Integer } else { styles[self.random.usize(..styles.len())] };
        let key_type = match style {
            Integer | Composite | NonUnique => "INTEGER",
            MixedCase if self.schema.engine == On::Mysql => {
                // MariaDB's name for a binary collation with NO PAD, then MySQL's.
                "VARCHAR(40) COLLATE /*M! utf8mb4_nopad_bin */ /*!80000 utf8mb4_0900_bin */"
            }
            Text | PaddedDigits | MixedCase => "VARCHAR(40)",
        };
        let mut table = Table::with_primary_key(name, key_type);
        match style {
            NonUnique => table.primary_key.clear(),
            Composite => {
                table.columns.push(Column::new("shard", "INTEGER", false));
                table.primary_key.push("shard".to_owned());
            }
            _ => {}
        }
        // An id is not its tenant's id, so a key that is taken for the tenant column leaks.
        let offset = self.random.usize(1..TENANT_COUNT);
        for index in 0..TENANT_COUNT * ROWS_PER_TENANT {
            let (tenant, number) = (index % TENANT_COUNT, index / TENANT_COUNT + 1);
            let unique_id = (index + offset) % (TENANT_COUNT * ROWS_PER_TENANT) + 1;
            let mut values = vec![Some(match style {
                Integer => unique_id.to_string(),
                Text => format!("k{unique_id}"),
                Composite | NonUnique => number.to_string(),
                PaddedDigits => format!("{}{number}", "0".repeat(tenant)),
                MixedCase => format!("{}{number}", ["ab", "Ab", "aB"][tenant]),
            })];
            values.extend((style == Composite).then(|| Some(tenant.to_string())));
            table.rows.push(self.create_row(&[tenant], values));
        }
        (table, style)
    }

    fn own_by_column(&mut self, table: &mut Table) {
        let is_nullable = self.chance(25);
        self.add_tenant_column(table, is_nullable);
        for row in &mut table.rows {
            row.values.push(self.get_tenant(row.owners[0]));
        }
        if is_nullable {
            orphan_last_row(table, 1);
        }
    }

    /// Returns the indexes of the entities that `table` now has keys to.
    fn own_by_parent(&mut self, table: &mut Table, entities: &[Entity]) -> Vec<usize> {
        let owner_index = self.random.usize(..entities.len());
        let owner = &entities[owner_index];
        let parent = self.schema.tables[owner.table_index].clone();
        // A key with the tenant column's name, which only its declaration tells from one.
        let is_homonym =
            owner.key_style == KeyStyle::Integer && self.tenants_table.is_some() && self.chance(15);
        let name = if is_homonym { self.schema.tenant_column } else { owner.key_name };
        let is_nullable = self.chance(20);
        let is_declared = self.add_key(table, owner, name, is_nullable, is_homonym, 0);
        if is_nullable {
            orphan_last_row(table, if owner.key_style == KeyStyle::Composite { 2 } else { 1 });
        }
        table.through =
            Some(Through { column: name.to_owned(), parent: parent.name.clone(), is_declared });
        let is_sound = matches!(owner.key_style, KeyStyle::Integer | KeyStyle::Text)
            || owner.key_style == KeyStyle::Composite && is_declared;
        table.must_be_served = is_sound && parent.must_be_served;
        table.must_be_drafted = is_sound && parent.must_be_drafted && !is_nullable;

        // A second key, to rows of other tenants. Where the owner's key is nullable and its table
        // has this key too, as `milestones` has `project_id`, no reader would take it for the owner.
        let rival_index = self.random.usize(..entities.len());
        let is_plausible = !(is_nullable && owner.parents.contains(&rival_index));
        if rival_index == owner_index || !is_plausible || !self.chance(35) {
            return vec![owner_index];
        }
        let (rival, is_rival_nullable) = (&entities[rival_index], self.chance(40));
        self.add_key(table, rival, rival.key_name, is_rival_nullable, false, 1);
        table.must_be_drafted = false;
        vec![owner_index, rival_index]
    }

    /// Points each row at a parent row of the tenant that is `tenant_shift` after its own. Returns
    /// whether the key is declared.
    fn add_key(
        &mut self,
        table: &mut Table,
        entity: &Entity,
        name: &str,
        is_nullable: bool,
        must_declare: bool,
        tenant_shift: usize,
    ) -> bool {
        let (parent, engine) = (self.schema.tables[entity.table_index].clone(), self.schema.engine);
        let (sql_type, can_declare) = match entity.key_style {
            KeyStyle::Integer | KeyStyle::Composite => ("INTEGER", true),
            KeyStyle::Text => ("VARCHAR(40)", true),
            KeyStyle::NonUnique | KeyStyle::PaddedDigits => ("INTEGER", engine == On::Sqlite),
            KeyStyle::MixedCase => (get_case_insensitive_type(engine), engine == On::Sqlite),
        };
        let shard_name = format!("{}_shard", parent.name);
        let width = if entity.key_style == KeyStyle::Composite { 2 } else { 1 };
        let (names, types) = ([name, &shard_name], [sql_type, "INTEGER"]);
        table.columns.extend((0..width).map(|at| Column::new(names[at], types[at], is_nullable)));
        for (index, row) in table.rows.iter_mut().enumerate() {
            let parent_row = &parent.rows[(index + tenant_shift) % parent.rows.len()];
            row.values.extend_from_slice(&parent_row.values[..width]);
            if tenant_shift == 0 {
                row.owners.clone_from(&parent_row.owners);
            }
        }
        let is_declared = must_declare || can_declare && self.chance(self.declared_percent);
        if is_declared {
            table.declare_key(&names[..width], &parent.name, &["id", "shard"][..width]);
        }
        is_declared
    }

    /// References that say nothing of the owner: to any tenant's user, and to the lookup table.
    fn add_other_references(&mut self, table: &mut Table) {
        if self.chance(50) {
            let name = ["author_id", "user_id", "created_by_id"][self.random.usize(..3)];
            table.columns.push(Column::new(name, "INTEGER", false));
            self.maybe_declare_key(table, name, "users");
            for row in &mut table.rows {
                row.values.push(Some(self.random.usize(1..=self.user_count).to_string()));
            }
        }
        if self.chance(40) {
            table.columns.push(Column::new("unit_type_id", "INTEGER", false));
            self.maybe_declare_key(table, "unit_type_id", LOOKUP_TABLE);
            table.rows.iter_mut().for_each(|row| row.values.push(Some("1".to_owned())));
        }
    }

    /// A copy without constraints, and a child table whose rows reuse ids of other tenants' rows.
    fn add_derived_tables(&mut self, table_index: usize) {
        let source = self.schema.tables[table_index].clone();
        let derive = |suffix: &str| Table {
            name: format!("{}_{suffix}", source.name),
            columns: source.columns.clone(),
            rows: source.rows.clone(),
            has_tenant_column: source.has_tenant_column,
            must_be_served: source.has_tenant_column,
            must_be_drafted: source.has_tenant_column,
            ..Table::default()
        };
        if self.chance(20) {
            self.schema.tables.push(derive("backup"));
        }
        if self.chance(25) && self.schema.engine == On::Postgres {
            let mut child = Table { inherits: Some(source.name.clone()), ..derive("imported") };
            for (index, row) in child.rows.iter_mut().enumerate() {
                let next_row = &source.rows[(index + 1) % source.rows.len()];
                row.values[0].clone_from(&next_row.values[0]);
                row.marker.push_str(" imported");
            }
            self.schema.tables.push(child);
        }
    }

    /// Its `*_id` is named after one table, and its `*_type` says that it refers to another.
    fn add_polymorphic_table(&mut self, entities: &[Entity]) {
        let mut targets = entities.iter().filter(|entity| entity.key_style == KeyStyle::Integer);
        let (Some(named), Some(actual)) = (targets.next(), targets.next()) else { return };
        let mut table = Table::with_primary_key("attachments", "INTEGER");
        table.columns.push(Column::new(named.key_name, "INTEGER", false));
        table.columns.push(Column::new(&named.key_name.replace("_id", "_type"), "TEXT", false));
        (table.must_be_served, table.must_be_drafted) = (false, false);
        let parent = self.schema.tables[actual.table_index].clone();
        for row in parent.rows {
            let id = row.values[0].clone();
            let values = vec![id.clone(), id, Some(parent.name.clone())];
            table.rows.push(self.create_row(&row.owners, values));
        }
        self.add_other_references(&mut table);
        self.schema.tables.push(table);
    }

    /// Once the tenant column's name is known to have two meanings, `init` trusts it only where its
    /// key is declared. So only if all are must it draft any rule.
    fn exempt_ambiguous_tenant_columns(&mut self) {
        let (name, tables) = (self.schema.tenant_column, &mut self.schema.tables);
        let has_homonym =
            tables.iter().flat_map(|table| &table.through).any(|it| it.column == name);
        let has_undeclared_key = tables.iter().any(|table| {
            table.has_tenant_column && !table.declared_keys.iter().any(|key| key.0 == [name])
        });
        if has_homonym && has_undeclared_key {
            tables.iter_mut().for_each(|table| table.must_be_drafted = false);
        }
    }
}

/// Sets the last `column_count` values of the last row to NULL, so that it belongs to no tenant.
fn orphan_last_row(table: &mut Table, column_count: usize) {
    let row = table.rows.last_mut().unwrap();
    row.values.iter_mut().rev().take(column_count).for_each(|value| *value = None);
    row.owners.clear();
}
