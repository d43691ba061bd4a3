//! What is said of one table.

use askql_catalog::{
    ColumnValues, ResolvedForeignKey, TableId, TableKind, TableProfile, VisibleCatalog,
    VisibleColumn, VisibleTable, truncate_chars,
};
use serde::Serialize;

use crate::{SchemaIndex, words};

/// A column with more values than this, or longer ones, is not a column of categories.
const MAX_LISTED_VALUES: usize = 32;
const MAX_LISTED_BYTES: usize = 320;
/// Columns named so are no categories, even in a table so small that their values are few.
const CONTACT_WORDS: [&str; 8] =
    ["address", "email", "fax", "phone", "postal", "postcode", "street", "zip"];
const MAX_UNREPEATED_BYTES: usize = 100;
const MAX_LABELS: usize = 60;
const MAX_EXAMPLE_BYTES: usize = 32;
const MAX_COMMENT_CHARS: usize = 500;
const MAX_LISTED_COMMENT_CHARS: usize = 120;
const MAX_TYPE_CHARS: usize = 120;

/// How much is said of a table.
#[derive(Clone, Copy)]
pub enum Detail<'a> {
    /// Its name, comment and size.
    Summary,
    /// Its name, and the names and types of its columns.
    Columns,
    /// Everything, with the keys that the index infers.
    Full(&'a SchemaIndex),
}

#[derive(Debug, Clone, Serialize)]
pub struct TableInfo {
    #[serde(skip)]
    pub id: TableId,
    /// The shortest name that finds it, unquoted.
    pub name: String,
    /// The name as SQL needs it, where that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sql_name: Option<String>,
    pub kind: TableKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    #[serde(flatten)]
    pub rows: Option<RowCount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<Vec<ColumnInfo>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub primary_key: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unique_keys: Vec<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub foreign_keys: Vec<KeyInfo>,
    /// Each has a cell for every column.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sample_rows: Vec<Vec<serde_json::Value>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum RowCount {
    #[serde(rename = "rows")]
    Exactly(u64),
    #[serde(rename = "estimated_rows")]
    About(u64),
    #[serde(rename = "more_rows_than")]
    MoreThan(u64),
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct ColumnInfo {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    #[serde(skip_serializing_if = "is_false")]
    pub nullable: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub masked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    /// The column may hold values that are not listed.
    #[serde(skip_serializing_if = "is_false")]
    pub values_are_partial: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct KeyInfo {
    pub columns: Vec<String>,
    /// The parent table, as SQL needs it.
    pub references: String,
    pub referenced_columns: Vec<String>,
    /// The database does not declare it; the names suggest it.
    #[serde(skip_serializing_if = "is_false")]
    pub inferred: bool,
}

fn is_false(flag: &bool) -> bool {
    !flag
}

impl TableInfo {
    /// What the catalog alone says of a table.
    pub(super) fn new(catalog: &VisibleCatalog, id: TableId, detail: Detail) -> Self {
        let table = &catalog[id];
        let name = catalog.name_parts(id).join(".");
        let bare = Self {
            id,
            sql_name: Some(catalog.sql_name(id)).filter(|quoted| *quoted != name),
            name,
            kind: table.kind,
            comment: None,
            rows: None,
            columns: None,
            primary_key: Vec::new(),
            unique_keys: Vec::new(),
            foreign_keys: Vec::new(),
            sample_rows: Vec::new(),
        };
        let rows = table.row_estimate.map(RowCount::About);
        let columns = |describe: fn(&_) -> _| Some(table.columns.iter().map(describe).collect());
        match detail {
            Detail::Summary => Self {
                comment: truncate_comment(&table.comment, MAX_LISTED_COMMENT_CHARS),
                rows,
                ..bare
            },
            Detail::Columns => Self { columns: columns(ColumnInfo::brief), ..bare },
            Detail::Full(index) => {
                let declared =
                    table.links.iter().map(|link| KeyInfo::new(catalog, id, link, false));
                let inferred =
                    index.inferred_links(id).map(|link| KeyInfo::new(catalog, id, link, true));
                Self {
                    comment: truncate_comment(&table.comment, MAX_COMMENT_CHARS),
                    rows,
                    columns: columns(ColumnInfo::full),
                    primary_key: names(table, &table.primary_key),
                    unique_keys: table.unique_keys.iter().map(|key| names(table, key)).collect(),
                    foreign_keys: declared.chain(inferred).collect(),
                    ..bare
                }
            }
        }
    }

    /// Adds the table's size, and the values of the columns that have few.
    pub fn add_profile(&mut self, profile: &TableProfile) {
        self.rows = match (profile.rows, self.rows) {
            (Some(read), _) if !profile.has_more_rows => Some(RowCount::Exactly(read)),
            (Some(read), Some(RowCount::About(estimate))) if estimate > read => self.rows,
            (Some(read), _) => Some(RowCount::MoreThan(read)),
            (None, estimate) => estimate,
        };
        for (column, known) in self.columns.iter_mut().flatten().zip(&profile.values) {
            if let Some(known) = known.as_ref().filter(|known| are_few(known))
                && !holds_contacts(&column.name)
            {
                column.values.clone_from(&known.values);
                column.values_are_partial = !known.is_complete && !known.values.is_empty();
            }
        }
    }

    /// Shows the commonest value of each column that has too many to list, as a hint of their form.
    ///
    /// So too for a column such as a small table's addresses, which are few only as the rows are.
    pub fn add_examples(&mut self, profile: &TableProfile) {
        for (column, known) in self.columns.iter_mut().flatten().zip(&profile.values) {
            let hardly_repeat =
                profile.rows.is_some_and(|rows| column.values.len() as u64 * 4 > rows * 3);
            let bytes: usize = column.values.iter().map(String::len).sum();
            if known.is_some() && hardly_repeat && bytes > MAX_UNREPEATED_BYTES {
                (column.values, column.values_are_partial) = (Vec::new(), false);
            }
            let commonest = known.as_ref().and_then(|known| known.values.first());
            if let Some(example) = commonest.filter(|value| value.len() <= MAX_EXAMPLE_BYTES)
                && column.values.is_empty()
            {
                column.values.push(example.clone());
                column.values_are_partial = true;
            }
        }
    }

    pub(super) fn without_column_comments(mut self) -> Self {
        for column in self.columns.iter_mut().flatten() {
            *column = ColumnInfo {
                comment: None,
                values: Vec::new(),
                values_are_partial: false,
                ..std::mem::take(column)
            };
        }
        self
    }
}

/// True of `billing_address` and `phone_number`, but not of `email_status`.
fn holds_contacts(column: &str) -> bool {
    let words = words::split(column);
    let head = words.iter().rfind(|word| !matches!(word.as_str(), "code" | "number"));
    head.is_some_and(|word| CONTACT_WORDS.contains(&word.as_str()))
}

fn are_few(known: &ColumnValues) -> bool {
    known.values.len() <= MAX_LISTED_VALUES
        && known.values.iter().map(String::len).sum::<usize>() <= MAX_LISTED_BYTES
}

impl ColumnInfo {
    fn brief(column: &VisibleColumn) -> Self {
        // MySQL spells an enum's labels out in its type, and they are listed as its values.
        let type_name = match column.type_name.split_once('(') {
            Some((family, _)) if !column.enum_labels.is_empty() => family,
            _ => &column.type_name,
        };
        let type_name = truncate_chars(type_name, MAX_TYPE_CHARS).into_owned();
        Self { name: column.name.clone(), type_name, ..Self::default() }
    }

    fn full(column: &VisibleColumn) -> Self {
        Self {
            nullable: column.nullable,
            masked: column.mask.is_some(),
            comment: truncate_comment(&column.comment, MAX_COMMENT_CHARS),
            values: column.enum_labels.iter().take(MAX_LABELS).cloned().collect(),
            values_are_partial: column.enum_labels.len() > MAX_LABELS,
            ..Self::brief(column)
        }
    }
}

impl KeyInfo {
    fn new(
        catalog: &VisibleCatalog,
        child: TableId,
        link: &ResolvedForeignKey,
        inferred: bool,
    ) -> Self {
        Self {
            columns: names(&catalog[child], &link.columns),
            references: catalog.sql_name(link.parent),
            referenced_columns: names(&catalog[link.parent], &link.parent_columns),
            inferred,
        }
    }
}

fn names(table: &VisibleTable, positions: &[usize]) -> Vec<String> {
    positions.iter().map(|position| table.columns[*position].name.clone()).collect()
}

fn truncate_comment(comment: &Option<String>, max_chars: usize) -> Option<String> {
    comment.as_ref().map(|comment| truncate_chars(comment, max_chars).into_owned())
}
