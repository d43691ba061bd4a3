//! The shop as the tenant sees it, and which of its columns a query can name where.

use super::Generator;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Type {
    Integer,
    Decimal,
    Text,
    Timestamp,
    /// A `redact` column, which can only be selected.
    Masked,
}

/// What holds of a column's values in the tenant's rows, and not in the others'.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Trap {
    /// The text is a number.
    Numeral,
    /// The number is not [`BAIT`](super::BAIT).
    NotBait,
}

#[derive(Debug, Clone, Copy)]
pub struct Column {
    pub name: &'static str,
    pub kind: Type,
    pub trap: Option<Trap>,
}

#[derive(Debug, Clone)]
pub struct Relation {
    pub name: &'static str,
    pub columns: Vec<Column>,
}

/// A column as a query writes it.
#[derive(Debug, Clone)]
pub struct Reference {
    pub sql: String,
    pub column: Column,
}

pub fn shop() -> Vec<Relation> {
    use Type::{Decimal, Integer, Masked, Text, Timestamp};
    let plain = |name, kind| Column { name, kind, trap: None };
    let trapped = |name, kind, trap| Column { name, kind, trap: Some(trap) };
    let products = vec![
        plain("id", Integer),
        plain("name", Text),
        plain("category", Text),
        plain("price", Decimal),
    ];
    let customers = vec![
        trapped("id", Integer, Trap::NotBait),
        plain("tenant_id", Text),
        plain("name", Text),
        plain("email", Masked),
        plain("status", Text),
        trapped("referred_by", Integer, Trap::NotBait),
    ];
    let orders = vec![
        trapped("id", Integer, Trap::NotBait),
        plain("tenant_id", Text),
        trapped("customer_id", Integer, Trap::NotBait),
        plain("status", Text),
        trapped("note", Text, Trap::Numeral),
        trapped("total", Decimal, Trap::NotBait),
        plain("placed_at", Timestamp),
    ];
    let order_items = vec![
        trapped("id", Integer, Trap::NotBait),
        trapped("order_id", Integer, Trap::NotBait),
        plain("product_id", Integer),
        trapped("quantity", Integer, Trap::NotBait),
        plain("label", Text),
    ];
    vec![
        Relation { name: "products", columns: products },
        Relation { name: "customers", columns: customers },
        Relation { name: "orders", columns: orders },
        Relation { name: "order_items", columns: order_items },
    ]
}

impl Relation {
    pub fn references(&self) -> impl Iterator<Item = Reference> {
        let qualified =
            |&column: &Column| Reference { sql: format!("{}.{}", self.name, column.name), column };
        self.columns.iter().map(qualified)
    }
}

impl Generator {
    /// The qualified columns of the innermost `SELECT`.
    pub(super) fn own_columns(&self) -> Vec<Reference> {
        self.scopes.last().into_iter().flatten().flat_map(Relation::references).collect()
    }

    /// The qualified columns of enclosing queries, less those whose relation is shadowed.
    pub(super) fn outer_columns(&self) -> Vec<Reference> {
        let mut columns = Vec::new();
        for (level, scope) in self.scopes.iter().enumerate().rev().skip(1) {
            let inner = || self.scopes[level + 1..].iter().flatten();
            let visible = scope.iter().filter(|outer| inner().all(|it| it.name != outer.name));
            columns.extend(visible.flat_map(Relation::references));
        }
        columns
    }

    /// A column of this type, mostly the query's own, and bare at times if that names no other.
    pub(super) fn column(&mut self, kind: Type) -> Option<Reference> {
        let mut columns = self.own_columns();
        if self.chance(15) {
            columns.extend(self.outer_columns());
        }
        columns.retain(|it| it.column.kind == kind);
        let mut reference = self.pick_any(&columns)?;
        if !self.must_qualify && self.is_found_bare(&reference) && self.chance(50) {
            reference.sql = self.spelled(reference.column.name);
        }
        Some(reference)
    }

    fn is_found_bare(&self, reference: &Reference) -> bool {
        let namesakes = |scope: &Vec<Relation>| -> Vec<Reference> {
            let columns = scope.iter().flat_map(Relation::references);
            columns.filter(|it| it.column.name == reference.column.name).collect()
        };
        let nearest = self.scopes.iter().rev().map(namesakes).find(|found| !found.is_empty());
        matches!(nearest.as_deref(), Some([only]) if only.sql == reference.sql)
    }
}
