//! Drafts a commented `askql.toml` from a database's catalog.

use std::collections::{BTreeMap, BTreeSet};

use askql_catalog::{Policy, PolicyError, RowSecurity, TableId, VisibleCatalog, VisibleTable};

use super::names::PolicyNames;
use super::ownership::Ownership;
use super::secrets::{
    find_credential_tables, find_secret_columns, is_config_document, is_personal_data,
};

pub(super) struct Draft<'a> {
    catalog: &'a VisibleCatalog,
    names: PolicyNames<'a>,
    ownership: Ownership,
    /// The tables that are commented out of `tables`, each with the reason.
    omitted_tables: BTreeMap<TableId, String>,
    hidden_columns: BTreeSet<(TableId, usize)>,
}

impl<'a> Draft<'a> {
    /// `catalog` has no policy applied.
    pub fn new(catalog: &'a VisibleCatalog) -> Self {
        let names = PolicyNames::new(catalog);
        let credential_tables = find_credential_tables(catalog);
        let mut hidden_columns = find_secret_columns(catalog);
        // The configuration would replace `${NAME}` with a variable's value.
        let has_placeholder = |table: &VisibleTable| {
            table.name.to_string().contains("${")
                || table.columns.iter().any(|column| column.name.contains("${"))
        };
        let mut excluded_tables = credential_tables.clone();
        excluded_tables.extend(catalog.listed().filter(|it| has_placeholder(it)).map(|it| it.id));
        let ownership = Ownership::infer(catalog, &names, &excluded_tables);
        let tenant_column = ownership.policy.tenancy.as_ref().and_then(|it| it.column.as_deref());

        let hides_secrets = !hidden_columns.is_empty() || !credential_tables.is_empty();
        let virtual_tables = catalog.whole().tables.iter().filter(|table| table.is_virtual);
        let virtual_tables: BTreeSet<_> = virtual_tables.map(|table| &table.name).collect();
        let find_reason = |table: &VisibleTable| {
            let is_view = table.kind.is_view() || virtual_tables.contains(&table.name);
            let own_tenant_column = tenant_column
                .filter(|name| table.columns.iter().any(|it| it.name.eq_ignore_ascii_case(name)));
            match own_tenant_column {
                _ if credential_tables.contains(&table.id) => Some("holds credentials".to_owned()),
                _ if has_placeholder(table) => Some("a name in it reads as a variable".to_owned()),
                Some(name) if ownership.unsafe_tables.contains(&table.id) => {
                    Some(format!("its {name} may not be the tenant: do not list it under tenancy"))
                }
                Some(name) if is_view => {
                    Some(format!("a view: check that each row belongs to the tenant in its {name}"))
                }
                _ => (is_view && hides_secrets)
                    .then(|| "a view: check that it shows no hidden column".to_owned()),
            }
        };
        let omitted_tables: BTreeMap<_, _> =
            catalog.listed().filter_map(|table| Some((table.id, find_reason(table)?))).collect();
        hidden_columns.retain(|(table, _)| !omitted_tables.contains_key(table));
        Self { catalog, names, ownership, omitted_tables, hidden_columns }
    }

    pub fn served_tables(&self) -> impl Iterator<Item = &'a VisibleTable> {
        self.catalog.listed().filter(|table| !self.omitted_tables.contains_key(&table.id))
    }

    /// What the draft serves as written, and what it serves with its rules for rows uncommented.
    pub fn apply(&self) -> Result<[VisibleCatalog; 2], PolicyError> {
        let apply = |row_rules: Policy| {
            let tables = self.served_tables().map(|table| self.names.format_table(table.id));
            let policy = Policy {
                tables: Some(tables.collect()),
                hidden_columns: self.format_hidden_columns().collect(),
                ..row_rules
            };
            VisibleCatalog::new(self.catalog.whole().clone(), &policy)
        };
        Ok([apply(Policy::default())?, apply(self.ownership.policy.clone())?])
    }

    /// `with_row_rules` is the second result of [`Self::apply`].
    pub fn render(&self, source: &str, url: &str, with_row_rules: &VisibleCatalog) -> String {
        let format_table_line = |table: &VisibleTable| {
            let name = quote(&self.names.format_table(table.id));
            match self.omitted_tables.get(&table.id) {
                Some(reason) => format!("  # {name},  # {}\n", escape_comment(reason)),
                None => format!("  {name},\n"),
            }
        };
        let tables: String = self.catalog.listed().map(format_table_line).collect();
        let hidden = self.format_hidden_columns().map(|name| format!("  {},\n", quote(&name)));
        let documents = (self.find_visible_columns(is_config_document).into_iter())
            .map(|name| format!("  # {name},  # settings: check that they hold no credentials\n"));
        let hidden: String = hidden.chain(documents).collect();
        let masked: String = (self.find_visible_columns(is_personal_data).iter())
            .map(|name| format!("#   {name} = \"redact\",\n"))
            .collect();
        let masked = match masked.as_str() {
            "" => "# masked_columns = { \"customers.email\" = \"redact\" }".to_owned(),
            _ => format!(
                "# These look like personal data. Mask those that callers and models must not read.\n\
                 # masked_columns = {{\n{masked}# }}\n"
            ),
        };
        // Only the schema's owner knows whether an inferred rule is right.
        let row_rules = self.format_row_rules(source, with_row_rules);
        let row_rules: String = row_rules.iter().map(|line| format!("# {line}\n")).collect();
        let url = quote(url);
        format!(
            r#"# Run `askql doctor` after each change to this file.

[sources.{source}]
url = {url}

# Only these are served. A new table stays hidden until it is listed.
tables = [
{tables}]

# To callers these do not exist. Those listed here have names that look like secrets.
hidden_columns = [
{hidden}]

{masked}
# sample_rows = 0             # show a model no cell's value
# timezone = "Europe/Berlin"  # what "today" means; UTC by default

# What a model cannot guess from a name.
# [sources.{source}.notes]
# "orders.status" = "'paid' counts as revenue"

# Which rows each caller may see, as inferred from the keys. Check it before you uncomment it.
{row_rules}
# [limits]
# max_rows = 1000
# timeout = "5s"

# For `askql serve --http`. The tenant comes from the token.
# [auth.jwt]
# issuer = "https://id.example.com"
# audience = "askql"
# secret = "${{JWT_SECRET}}"  # or jwks_url = "https://..."
# tenant_claim = "tenant_id"
"#
        )
    }

    fn format_hidden_columns(&self) -> impl Iterator<Item = String> {
        self.hidden_columns.iter().map(|(table, column)| self.names.format_column(*table, *column))
    }

    /// The quoted names of the served columns for which `predicate` holds.
    fn find_visible_columns(&self, predicate: fn(&VisibleTable, usize) -> bool) -> Vec<String> {
        let mut names = Vec::new();
        for table in self.served_tables() {
            for column in 0..table.columns.len() {
                if predicate(table, column) && !self.hidden_columns.contains(&(table.id, column)) {
                    names.push(quote(&self.names.format_column(table.id, column)));
                }
            }
        }
        names
    }

    /// TOML lines. Prose is a comment among them, so it stays one when they are uncommented.
    fn format_row_rules(&self, source: &str, with_row_rules: &VisibleCatalog) -> Vec<String> {
        let policy = &self.ownership.policy;
        let format_section = |name: &str, entries: &BTreeMap<String, String>| {
            let entries =
                entries.iter().map(|(key, value)| format!("{} = {}", quote(key), quote(value)));
            [format!("[sources.{source}.{name}]")].into_iter().chain(entries).collect::<Vec<_>>()
        };
        let Some(tenancy) = &policy.tenancy else {
            let note = comment("No tenant column was found. One tenant needs no `tenancy` table.");
            return [vec![note], format_section("row_filters", &policy.row_filters)].concat();
        };
        let mut lines = vec![format!("[sources.{source}.tenancy]"), "mode = \"filter\"".to_owned()];
        if self.catalog.listed().any(|table| table.row_security != RowSecurity::Off) {
            lines.push(comment(
                "Tables have row security. To rely on it, write mode = \"rls\" and keep only `shared`.",
            ));
        }
        lines.extend(tenancy.column.iter().map(|column| format!("column = {}", quote(column))));
        if !self.ownership.alternative_columns.is_empty() {
            let columns = self.ownership.alternative_columns.join(", ");
            lines.push(comment(&format!("Other candidates for the tenant column: {columns}")));
        }
        lines.push("shared = []  # the tables that every tenant may read whole".to_owned());
        let covered: BTreeSet<_> = with_row_rules.listed().map(|table| &table.name).collect();
        let uncovered = self.served_tables().filter(|table| !covered.contains(&table.name));
        let uncovered: Vec<_> =
            uncovered.map(|it| quote(&self.names.format_table(it.id))).collect();
        if !uncovered.is_empty() {
            let tables = uncovered.join(", ");
            lines
                .push(comment(&format!("No rule covers these, so they would be hidden: {tables}")));
        }
        lines.extend(format_section("tenancy.through", &tenancy.through));
        if !self.ownership.notes.is_empty() {
            lines.push(comment(
                "To choose a path, add \"table.column\" = \"parent\" here, and an undeclared key to `foreign_keys`.",
            ));
        }
        for note in self.ownership.notes.values() {
            let indents = [""].into_iter().chain(std::iter::repeat("  "));
            lines.extend(
                indents.zip(note).map(|(indent, line)| comment(&format!("{indent}{line}"))),
            );
        }
        lines.extend(format_section("foreign_keys", &policy.foreign_keys));
        lines.extend(format_section("row_filters", &policy.row_filters));
        lines
    }
}

fn comment(text: &str) -> String {
    format!("# {}", escape_comment(text))
}

/// A line break in a name would end the comment, and TOML allows no other control character in one.
fn escape_comment(text: &str) -> String {
    let escape =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect()
}

/// A TOML string on one line, so that a name cannot leave a comment. JSON's escapes are TOML's too.
fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
