//! Name resolution, types and evaluation in Trino.

use crate::TypeKind;
use crate::features::{
    AliasVisibility, BindingFeatures, CatalogFeatures, ColumnNaming, EvaluationFeatures,
    IntegerSum, TypeFeatures, UngroupedColumns, UsingColumnOrder,
};

pub(super) const BINDING: BindingFeatures = BindingFeatures {
    folds_unquoted_names: false,
    builtin_schema: None,
    column_naming: ColumnNaming::Position,
    max_generated_name_bytes: None,
    names_booleans_in_upper_case: false,
    values_column_prefix: "_col",
    first_values_column_number: 0,
    names_values_columns_by_first_row: false,
    aliases_in_select_list: AliasVisibility::Hidden,
    aliases_in_where: AliasVisibility::Hidden,
    aliases_in_group_by: AliasVisibility::Hidden,
    aliases_in_having: AliasVisibility::Hidden,
    aliases_in_order_by: AliasVisibility::BeforeColumns,
    resolves_ambiguous_group_keys_by_select_list: false,
    aliases_capture_merged_columns: false,
    using_column_order: UsingColumnOrder::FirstAsListed,
    qualifiers_bind_outward: false,
    has_implicit_cte_recursion: false,
    has_flat_from: false,
    has_dual: false,
    has_rowid: false,
    quoted_names_may_be_strings: false,
    has_whole_row_references: false,
    has_row_fields: true,
    allows_scalar_functions_in_from: false,
    merges_nested_clauses: false,
};

pub(super) const TYPES: TypeFeatures = TypeFeatures {
    enforces_column_types: true,
    has_temporal_types: true,
    has_decimal_type: true,
    has_user_defined_types: false,
    has_strict_enum_types: false,
    coerces_text_to_numbers: false,
    divides_integers: true,
    decimal_division_keeps_scale: true,
    integer_sum: IntegerSum::Integer,
    radix_literal_type: TypeKind::Integer,
    fraction_literal_type: TypeKind::Decimal,
    exponent_literal_type: TypeKind::Float,
    mask_cast_type: Some("varchar"),
    numeric_cast_type: "DECIMAL(38, 10)",
    abbreviations: &[],
};

pub(super) const EVALUATION: EvaluationFeatures = EvaluationFeatures {
    ungrouped_columns: UngroupedColumns::Rejected,
    has_variadic_min_max: false,
    sorts_nulls_first_descending: false,
    like_ignores_ascii_case: false,
    has_slow_query_startup: true,
};

pub(super) const CATALOG: CatalogFeatures =
    CatalogFeatures { declares_keys: false, has_table_inheritance: false, has_row_security: false };
