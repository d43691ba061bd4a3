//! Writes the names of tables and columns as a policy reads them.

use askql_catalog::{TableId, VisibleCatalog, format_policy_name};
use foldhash::HashMap;

pub(super) struct PolicyNames<'a> {
    catalog: &'a VisibleCatalog,
    /// The bare names by their lower-cased form, those of a platform's own tables included.
    table_names: HashMap<String, Vec<&'a str>>,
}

impl<'a> PolicyNames<'a> {
    pub fn new(catalog: &'a VisibleCatalog) -> Self {
        let mut table_names = HashMap::<_, Vec<_>>::default();
        for table in &catalog.whole().tables {
            let name = table.name.name.as_str();
            table_names.entry(name.to_lowercase()).or_default().push(name);
        }
        Self { catalog, table_names }
    }

    /// A row filter on a bare name applies to its namesakes in every schema, so those are qualified.
    pub fn format_table(&self, table: TableId) -> String {
        let name = &self.catalog[table].name;
        let namesakes = &self.table_names[&name.name.to_lowercase()];
        let is_qualified = namesakes.len() > 1 || self.catalog.name_parts(table).len() > 1;
        let qualifiers = name.catalog.iter().chain([&name.schema]).filter(|_| is_qualified);
        let qualifiers = qualifiers.map(|qualifier| format_policy_name(&[qualifier]));
        let bare_name = format_exact_part(&name.name, namesakes.iter().copied());
        qualifiers.chain([bare_name]).collect::<Vec<_>>().join(".")
    }

    pub fn format_column(&self, table: TableId, column: usize) -> String {
        let columns = &self.catalog[table].columns;
        let siblings = columns.iter().map(|sibling| sibling.name.as_str());
        format!(
            "{}.{}",
            self.format_table(table),
            format_exact_part(&columns[column].name, siblings)
        )
    }
}

/// An unquoted part ignores case, so `name` is quoted if one of `siblings` differs only in case.
fn format_exact_part<'a>(name: &str, mut siblings: impl Iterator<Item = &'a str>) -> String {
    let part = format_policy_name(&[name]);
    let lower_case = name.to_lowercase();
    let is_ambiguous = siblings.any(|other| other != name && other.to_lowercase() == lower_case);
    if is_ambiguous && part == name { format!("\"{name}\"") } else { part }
}
