//! Name resolution, types and evaluation in SQLite.

use crate::TypeKind;
use crate::features::{
    AliasVisibility, BindingFeatures, CatalogFeatures, ColumnNaming, EvaluationFeatures,
    IntegerSum, TypeFeatures, UngroupedColumns, UsingColumnOrder,
};

pub(super) const BINDING: BindingFeatures = BindingFeatures {
    folds_unquoted_names: false,
    builtin_schema: None,
    column_naming: ColumnNaming::Text,
    max_generated_name_bytes: None,
    names_booleans_in_upper_case: false,
    values_column_prefix: "column",
    first_values_column_number: 1,
    names_values_columns_by_first_row: false,
    aliases_in_select_list: AliasVisibility::Hidden,
    aliases_in_where: AliasVisibility::AfterColumns,
    aliases_in_group_by: AliasVisibility::AfterColumns,
    aliases_in_having: AliasVisibility::AfterColumns,
    aliases_in_order_by: AliasVisibility::AfterColumns,
    resolves_ambiguous_group_keys_by_select_list: false,
    aliases_capture_merged_columns: false,
    using_column_order: UsingColumnOrder::InPlace,
    qualifiers_bind_outward: true,
    has_implicit_cte_recursion: true,
    has_flat_from: true,
    has_dual: false,
    has_rowid: true,
    quoted_names_may_be_strings: true,
    has_whole_row_references: false,
    has_row_fields: false,
    allows_scalar_functions_in_from: false,
    merges_nested_clauses: false,
};

pub(super) const TYPES: TypeFeatures = TypeFeatures {
    enforces_column_types: false,
    has_temporal_types: false,
    has_decimal_type: false,
    has_user_defined_types: false,
    has_strict_enum_types: false,
    coerces_text_to_numbers: true,
    divides_integers: true,
    decimal_division_keeps_scale: false,
    integer_sum: IntegerSum::Integer,
    radix_literal_type: TypeKind::Integer,
    fraction_literal_type: TypeKind::Float,
    exponent_literal_type: TypeKind::Float,
    mask_cast_type: None,
    numeric_cast_type: "NUMERIC",
    abbreviations: &[],
};

pub(super) const EVALUATION: EvaluationFeatures = EvaluationFeatures {
    ungrouped_columns: UngroupedColumns::FromExtremeRow,
    has_variadic_min_max: true,
    sorts_nulls_first_descending: false,
    like_ignores_ascii_case: true,
    has_slow_query_startup: false,
};

pub(super) const CATALOG: CatalogFeatures =
    CatalogFeatures { declares_keys: true, has_table_inheritance: false, has_row_security: false };
