//! Whole queries: `WITH`, set operations, select lists, grouping and ordering.

use askql_catalog::Dialect;

use super::scope::{Column, Relation, Type};
use super::{COLUMN_NAMES, Generator, RELATION_NAMES};

pub struct Query {
    pub sql: String,
    pub columns: Vec<Column>,
}

/// One entry of a select list, before it is named.
struct Item {
    sql: String,
    column: Column,
    is_column: bool,
}

impl Item {
    fn computed(sql: String, kind: Type) -> Self {
        Self { sql, column: Column { name: "", kind, trap: None }, is_column: false }
    }
}

impl Generator {
    pub(super) fn statement(&mut self) -> String {
        if self.chance(10) {
            // Stars may repeat a name, which only the outermost query can return.
            let sources = self.sources();
            let relation = self.pick(&self.scopes[0].clone()).name;
            let star = self.pick(&["*".to_owned(), format!("{relation}.*")]);
            return format!("SELECT {star} FROM {sources}{}", self.filter());
        }
        self.query(None).sql
    }

    /// A query, with columns of these types if they are given.
    pub(super) fn query(&mut self, types: Option<&[Type]>) -> Query {
        let outer_ctes = self.ctes.len();
        let with = if self.can_nest() && self.chance(25) { self.with() } else { String::new() };
        let mut query = self.select(types);
        let is_comparable = query.columns.iter().all(|column| column.kind != Type::Masked);
        if is_comparable && self.chance(12) {
            query = self.set_operation(query);
        }
        self.ctes.truncate(outer_ctes);
        // MySQL has no LIMIT in an IN subquery.
        let order = if is_comparable && types.is_none() && self.chance(20) {
            self.order(&query)
        } else {
            String::new()
        };
        Query { sql: format!("{with}{}{order}", query.sql), ..query }
    }

    fn with(&mut self) -> String {
        if self.chance(10) {
            return self.recursive_with();
        }
        // In MariaDB, a name under an inner WITH does not always find an outer one's CTE.
        if self.dialect == Dialect::MariaDb {
            let outer = self.ctes.iter().map(|cte| Relation { columns: Vec::new(), ..*cte });
            self.ctes.extend(outer.collect::<Vec<_>>());
        }
        let first = self.fresh(RELATION_NAMES, |_| false);
        let mut names = vec![first];
        if self.chance(35) {
            names.push(self.fresh(RELATION_NAMES, |name| name == first));
        }
        let start = self.ctes.len();
        // In SQLite a CTE's name hides a table in the whole clause. Elsewhere its body still reads the table.
        // MariaDB can loop for ever while it prepares an inner CTE that reads a table of its own name.
        let hides_early =
            self.dialect == Dialect::Sqlite || self.dialect == Dialect::MariaDb && self.nesting > 0;
        if hides_early {
            self.ctes.extend(names.iter().map(|&name| Relation { name, columns: Vec::new() }));
        }
        let mut definitions = Vec::new();
        for (position, name) in names.into_iter().enumerate() {
            let (sql, cte) = self.cte(name);
            definitions.push(sql);
            if hides_early { self.ctes[start + position] = cte } else { self.ctes.push(cte) }
        }
        format!("WITH {} ", definitions.join(", "))
    }

    fn cte(&mut self, name: &'static str) -> (String, Relation) {
        let Query { sql, mut columns } = self.nested(false, |it| it.query(None));
        let mut list = String::new();
        if self.chance(20) {
            let mut names = Vec::new();
            for column in &mut columns {
                column.name = self.fresh(COLUMN_NAMES, |name| names.contains(&name));
                names.push(column.name);
            }
            list = format!("({})", names.join(", "));
        }
        (format!("{name}{list} AS ({sql})"), Relation { name, columns })
    }

    /// Follows referrals, which end because a customer is referred by an older one.
    fn recursive_with(&mut self) -> String {
        if self.ctes.iter().any(|cte| cte.name == "customers") {
            return String::new();
        }
        let name = self.fresh(RELATION_NAMES, |name| name == "customers");
        let column = |name| Column { name, kind: Type::Integer, trap: None };
        self.ctes.push(Relation { name, columns: vec![column("id"), column("n")] });
        format!(
            "WITH RECURSIVE {name}(id, n) AS (SELECT id, 1 FROM customers WHERE referred_by IS NULL \
             UNION ALL SELECT k.id, r.n + 1 FROM customers k JOIN {name} r ON k.referred_by = r.id \
             WHERE r.n < 3) "
        )
    }

    fn set_operation(&mut self, left: Query) -> Query {
        let types: Vec<_> = left.columns.iter().map(|column| column.kind).collect();
        let operator = self.pick(&["UNION", "UNION ALL", "UNION ALL", "INTERSECT", "EXCEPT"]);
        let sql = format!("{} {operator} {}", left.sql, self.select(Some(&types)).sql);
        let columns = left.columns.into_iter().map(|it| Column { trap: None, ..it }).collect();
        Query { sql, columns }
    }

    /// Sorts by every column, so that ties are equal rows.
    fn order(&mut self, query: &Query) -> String {
        // The name that the engine gives a column might be another's alias.
        let are_all_named = query.columns.iter().all(|column| !column.name.is_empty());
        let mut keys = Vec::new();
        for (index, column) in query.columns.iter().enumerate() {
            let by_name = are_all_named && self.chance(50);
            let key = if by_name { column.name.to_owned() } else { (index + 1).to_string() };
            keys.push(format!("{key}{}", self.pick(&["", "", " DESC"])));
        }
        self.random.shuffle(&mut keys);
        let count = self.random.u8(1..5);
        let limit = match self.random.u8(..4) {
            0 => String::new(),
            1 if self.dialect == Dialect::Trino => format!(" OFFSET 1 LIMIT {count}"),
            1 => format!(" LIMIT {count} OFFSET 1"),
            _ => format!(" LIMIT {count}"),
        };
        format!(" ORDER BY {}{limit}", keys.join(", "))
    }

    /// A query of exactly one row and column.
    pub(super) fn scalar_query(&mut self, kind: Type) -> String {
        let sources = self.sources();
        let sql = format!("SELECT {} FROM {sources}{}", self.aggregate(kind), self.filter());
        self.scopes.pop();
        sql
    }

    fn select(&mut self, types: Option<&[Type]>) -> Query {
        let can_add_column = types.is_none();
        let types = match types {
            Some(types) => types.to_vec(),
            None => (0..self.random.u8(1..5)).map(|_| self.any_type()).collect(),
        };
        let sources = self.sources();
        let filter = self.filter();
        let is_grouped = self.chance(25);
        let (mut items, grouping) = match is_grouped {
            true => self.grouped_items(&types),
            false => (types.iter().map(|&kind| self.item(kind)).collect(), String::new()),
        };
        let distinct = if self.chance(10) { "DISTINCT " } else { "" };
        if can_add_column && !is_grouped && distinct.is_empty() && self.chance(30) {
            let masked = self.column(Type::Masked);
            items.extend(masked.map(|it| Item { sql: it.sql, column: it.column, is_column: true }));
        }
        self.scopes.pop();
        let list = self.name_items(items);
        let sql = format!("SELECT {distinct}{} FROM {sources}{filter}{grouping}", list.sql);
        Query { sql, ..list }
    }

    fn filter(&mut self) -> String {
        let correlation = if self.chance(70) { self.correlation() } else { None };
        match (correlation, self.chance(55)) {
            (Some(key), true) => format!(" WHERE {key} AND ({})", self.condition()),
            (Some(key), false) => format!(" WHERE {key}"),
            (None, true) => format!(" WHERE {}", self.condition()),
            (None, false) => String::new(),
        }
    }

    fn item(&mut self, kind: Type) -> Item {
        match (self.random.u8(..10), self.column(kind)) {
            (0, _) => Item::computed(self.window(kind), kind),
            (1..=5, Some(it)) => Item { sql: it.sql, column: it.column, is_column: true },
            _ => Item::computed(self.value(kind), kind),
        }
    }

    fn grouped_items(&mut self, types: &[Type]) -> (Vec<Item>, String) {
        let (mut items, mut keys) = (Vec::new(), Vec::new());
        for &kind in types {
            let mut columns = self.own_columns();
            columns.retain(|it| it.column.kind == kind);
            match self.pick_any(&columns) {
                Some(key) if self.chance(45) => {
                    keys.push(self.pick(&[key.sql.clone(), (items.len() + 1).to_string()]));
                    items.push(Item { sql: key.sql, column: key.column, is_column: true });
                }
                _ => items.push(Item::computed(self.aggregate(kind), kind)),
            }
        }
        if keys.is_empty() {
            return (items, String::new());
        }
        let mut grouping = format!(" GROUP BY {}", keys.join(", "));
        if self.chance(30) {
            let (aggregate, least) = (self.aggregate(Type::Integer), self.random.u8(..3));
            grouping = format!("{grouping} HAVING {aggregate} > {least}");
        }
        (items, grouping)
    }

    /// The select list. Its names are distinct, though the outermost query may leave some to the engine.
    fn name_items(&mut self, items: Vec<Item>) -> Query {
        let (mut written, mut columns) = (Vec::new(), Vec::<Column>::new());
        for Item { sql, mut column, is_column } in items {
            let is_taken = |name: &str| columns.iter().any(|it| it.name == name);
            let keeps_name = match is_column {
                true => !is_taken(column.name) && self.chance(70),
                false => self.nesting == 0 && !sql.contains("SELECT") && self.chance(40),
            };
            if keeps_name {
                written.push(sql);
            } else {
                column.name = self.fresh(COLUMN_NAMES, is_taken);
                written.push(format!("{sql} AS {}", self.spelled(column.name)));
            }
            columns.push(column);
        }
        Query { sql: written.join(", "), columns }
    }
}
