//! A generated schema, and its SQL and policy.

use askql_catalog::Dialect;
use serde_json::json;

use super::{On, TENANT_COUNT};

pub struct Schema {
    pub engine: On,
    pub tenant_column: &'static str,
    pub tenants: [String; TENANT_COUNT],
    pub shared_wildcard: &'static str,
    /// Parents come before their children.
    pub tables: Vec<Table>,
}

#[derive(Clone, Default)]
pub struct Table {
    pub name: String,
    /// Every table also has the column `marker`.
    pub columns: Vec<Column>,
    pub primary_key: Vec<String>,
    /// The columns, the parent and the parent's columns.
    pub declared_keys: Vec<(Vec<String>, String, Vec<String>)>,
    pub inherits: Option<String>,
    pub rows: Vec<Row>,
    pub has_tenant_column: bool,
    pub through: Option<Through>,
    pub row_filter: Option<String>,
    /// The written policy has all that it takes to serve the table safely.
    pub must_be_served: bool,
    /// Its names and keys let `init` identify its owner unambiguously.
    pub must_be_drafted: bool,
}

#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub sql_type: &'static str,
    pub is_nullable: bool,
}

#[derive(Clone)]
pub struct Row {
    /// Identifies the row in a result.
    pub marker: String,
    /// The indexes of the tenants that may see it.
    pub owners: Vec<usize>,
    pub values: Vec<Option<String>>,
}

#[derive(Clone)]
pub struct Through {
    pub column: String,
    pub parent: String,
    pub is_declared: bool,
}

impl Column {
    pub fn new(name: &str, sql_type: &'static str, is_nullable: bool) -> Self {
        Self { name: name.to_owned(), sql_type, is_nullable }
    }
}

impl Table {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            must_be_served: true,
            must_be_drafted: true,
            ..Self::default()
        }
    }

    pub fn with_primary_key(name: &str, sql_type: &'static str) -> Self {
        let columns = vec![Column::new("id", sql_type, false)];
        Self { columns, primary_key: vec!["id".to_owned()], ..Self::new(name) }
    }

    pub fn declare_key(&mut self, columns: &[&str], parent: &str, parent_columns: &[&str]) {
        let to_owned = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect();
        self.declared_keys.push((to_owned(columns), parent.to_owned(), to_owned(parent_columns)));
    }
}

impl Schema {
    pub fn quote(&self, name: &str) -> String {
        if self.engine == On::Mysql { Dialect::MariaDb } else { Dialect::Postgres }.quoted(name)
    }

    /// The sorted markers of the rows of `table` and of its child tables that `tenant` may see.
    pub fn get_owned_markers(&self, table: &Table, tenant: usize) -> Vec<String> {
        let is_read =
            |it: &&Table| it.name == table.name || it.inherits.as_ref() == Some(&table.name);
        let rows = self.tables.iter().filter(is_read).flat_map(|table| &table.rows);
        let owned = rows.filter(|row| row.owners.contains(&tenant));
        let mut markers: Vec<_> = owned.map(|row| row.marker.clone()).collect();
        markers.sort();
        markers
    }

    pub fn to_sql(&self) -> String {
        let preamble = match self.engine {
            On::Postgres => {
                "CREATE COLLATION case_insensitive \
                 (provider = icu, locale = 'und-u-ks-level2', deterministic = false);\n"
            }
            // A key to a parent that is not unique can be declared, but not enforced.
            On::Sqlite => "PRAGMA foreign_keys = OFF;\n",
            _ => "",
        };
        let tables: String = self.tables.iter().map(|table| self.format_table(table)).collect();
        format!("{preamble}BEGIN;\n{tables}COMMIT;")
    }

    fn format_table(&self, table: &Table) -> String {
        let list = |names: &[String]| {
            names.iter().map(|name| self.quote(name)).collect::<Vec<_>>().join(", ")
        };
        let mut items = vec!["marker VARCHAR(20)".to_owned()];
        items.extend(table.columns.iter().map(|column| {
            let constraint = if column.is_nullable { "" } else { " NOT NULL" };
            format!("{} {}{constraint}", self.quote(&column.name), column.sql_type)
        }));
        if !table.primary_key.is_empty() {
            items.push(format!("PRIMARY KEY ({})", list(&table.primary_key)));
        }
        items.extend(table.declared_keys.iter().map(|(columns, parent, parent_columns)| {
            format!(
                "FOREIGN KEY ({}) REFERENCES {parent} ({})",
                list(columns),
                list(parent_columns)
            )
        }));
        let definition = match &table.inherits {
            Some(parent) => format!("() INHERITS ({parent})"),
            None => format!("({})", items.join(", ")),
        };
        let rows = table.rows.iter().map(|row| {
            let values = row.values.iter().map(|value| match value {
                Some(text) => format!(", '{text}'"),
                None => ", NULL".to_owned(),
            });
            format!("('{}'{})", row.marker, values.collect::<String>())
        });
        let (name, rows) = (&table.name, rows.collect::<Vec<_>>().join(", "));
        format!("CREATE TABLE {name} {definition};\nINSERT INTO {name} VALUES {rows};\n")
    }

    /// The settings that an operator would write who knows each table's owner, and overlooks that
    /// some keys cannot identify it.
    pub fn to_policy(&self) -> String {
        let (mut through, mut foreign_keys, mut row_filters) = Default::default();
        for table in &self.tables {
            let add = |section: &mut String, key: &str, value: &str| {
                section.push_str(&format!("{} = {}\n", json!(key), json!(value)));
            };
            if let Some(Through { column, parent, is_declared }) = &table.through {
                let child = format!("{}.{column}", table.name);
                add(&mut through, &child, parent);
                if !is_declared {
                    add(&mut foreign_keys, &child, &format!("{parent}.id"));
                }
            }
            if let Some(filter) = &table.row_filter {
                add(&mut row_filters, &table.name, filter);
            }
        }
        format!(
            "[sources.shop.tenancy]\nmode = 'filter'\ncolumn = '{}'\nshared = ['{}']\n\
             [sources.shop.tenancy.through]\n{through}\
             [sources.shop.foreign_keys]\n{foreign_keys}\
             [sources.shop.row_filters]\n{row_filters}",
            self.tenant_column, self.shared_wildcard
        )
    }
}
