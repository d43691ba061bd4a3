//! How names are resolved, and how result columns are named.

/// A dialect's scoping and naming rules.
#[derive(Debug)]
pub struct BindingFeatures {
    /// Unquoted names fold to lower case, quoted ones do not, and both are truncated to 63 bytes.
    pub folds_unquoted_names: bool,
    /// The schema that holds the built-in functions, operators and types.
    pub builtin_schema: Option<&'static str>,
    /// How a result column with no alias is named.
    pub column_naming: ColumnNaming,
    /// The length to which a name that is taken from the query's text is truncated.
    pub max_generated_name_bytes: Option<usize>,
    /// The result column of `SELECT true` is named `TRUE`.
    pub names_booleans_in_upper_case: bool,
    /// The columns of `VALUES` are named with this prefix and a number.
    pub values_column_prefix: &'static str,
    /// The number of the first column of `VALUES`.
    pub first_values_column_number: usize,
    /// The columns of `VALUES` are named after the first row's literals, and no alias inside it can
    /// rename them.
    pub names_values_columns_by_first_row: bool,
    /// Select-list aliases in the subqueries and windows of later items of the list.
    pub aliases_in_select_list: AliasVisibility,
    /// Select-list aliases in `WHERE`.
    pub aliases_in_where: AliasVisibility,
    /// Select-list aliases inside an expression of `GROUP BY`.
    pub aliases_in_group_by: AliasVisibility,
    /// Select-list aliases in `HAVING`.
    pub aliases_in_having: AliasVisibility,
    /// Select-list aliases inside an expression of `ORDER BY`.
    pub aliases_in_order_by: AliasVisibility,
    /// A name in `GROUP BY` that several tables have means the select-list item of that name.
    pub resolves_ambiguous_group_keys_by_select_list: bool,
    /// After it merges a subquery `o`, the engine can resolve `o.id` in a sort or group key to the
    /// select-list item `o.status AS id`.
    pub aliases_capture_merged_columns: bool,
    /// Where `*` puts the columns that `USING` merges.
    pub using_column_order: UsingColumnOrder,
    /// `t.x` resolves to an outer `t` when the inner one has no `x`.
    pub qualifiers_bind_outward: bool,
    /// A CTE can refer to itself and to its later siblings without `RECURSIVE`.
    pub has_implicit_cte_recursion: bool,
    /// A comma has the precedence of `JOIN`, and every `ON` can refer to the whole `FROM`.
    pub has_flat_from: bool,
    /// `FROM dual` is the same as no `FROM`.
    pub has_dual: bool,
    /// A table has an implicit `rowid` column.
    pub has_rowid: bool,
    /// A double-quoted name that matches no column is a string.
    pub quoted_names_may_be_strings: bool,
    /// A relation's name is an expression, whose value is its row.
    pub has_whole_row_references: bool,
    /// `value.name` selects a field of any value, and never calls a function.
    pub has_row_fields: bool,
    /// Any function may appear in `FROM`.
    pub allows_scalar_functions_in_from: bool,
    /// `(SELECT ... LIMIT 1) ORDER BY x` is one query, which sorts first.
    pub merges_nested_clauses: bool,
}

/// How a result column with no alias is named.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColumnNaming {
    /// After its column, its function, the type of its cast, or its syntactic construct.
    Construct(&'static ConstructNames),
    /// By its text, and a column as the table spells it.
    Text,
    /// By its text, and a string by its value.
    TextOrValue,
    /// `_col0`, `_col1` and so on.
    Position,
}

/// The result column's name for each construct, under [`ColumnNaming::Construct`].
#[derive(Debug, PartialEq, Eq)]
pub struct ConstructNames {
    /// For a construct that is not listed here.
    pub fallback: &'static str,
    pub exists: &'static str,
    pub array: &'static str,
    pub row: &'static str,
    pub case: &'static str,
    pub interval: &'static str,
    pub national_string: &'static str,
    pub at_time_zone: &'static str,
    pub overlaps: &'static str,
    pub trim_leading: &'static str,
    pub trim_trailing: &'static str,
    pub trim_both: &'static str,
}

/// Whether a name inside an expression can resolve to an alias of the select list.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum AliasVisibility {
    #[default]
    Hidden,
    /// Only if no column has the name.
    AfterColumns,
    /// In preference to a column, except in the arguments of an aggregate.
    BeforeColumns,
}

/// Where `*` puts the columns that `USING` merges.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UsingColumnOrder {
    /// First, in the order of the `USING` list.
    FirstAsListed,
    /// First, in the order of the left table, and with the sides of a right join swapped.
    FirstAsStored,
    /// At their positions in the left table.
    InPlace,
}
