//! What a schema can declare.

/// What an engine's catalog can hold.
#[derive(Debug)]
pub struct CatalogFeatures {
    /// Tables can have primary, unique and foreign keys.
    pub declares_keys: bool,
    /// Reading a table also reads the tables that inherit from it, unless `ONLY` is given.
    pub has_table_inheritance: bool,
    /// The engine can filter rows by policies of its own.
    pub has_row_security: bool,
}
