//! Name resolution, types and evaluation in PostgreSQL.

use crate::TypeKind;
use crate::features::{
    AliasVisibility, BindingFeatures, CatalogFeatures, ColumnNaming, ConstructNames,
    EvaluationFeatures, IntegerSum, TypeFeatures, UngroupedColumns, UsingColumnOrder,
};

pub(super) const BINDING: BindingFeatures = BindingFeatures {
    folds_unquoted_names: true,
    builtin_schema: Some("pg_catalog"),
    column_naming: ColumnNaming::Construct(&ConstructNames {
        fallback: "?column?",
        exists: "exists",
        array: "array",
        row: "row",
        case: "case",
        interval: "interval",
        national_string: "bpchar",
        at_time_zone: "timezone",
        overlaps: "overlaps",
        trim_leading: "ltrim",
        trim_trailing: "rtrim",
        trim_both: "btrim",
    }),
    max_generated_name_bytes: None,
    names_booleans_in_upper_case: false,
    values_column_prefix: "column",
    first_values_column_number: 1,
    names_values_columns_by_first_row: false,
    aliases_in_select_list: AliasVisibility::Hidden,
    aliases_in_where: AliasVisibility::Hidden,
    aliases_in_group_by: AliasVisibility::Hidden,
    aliases_in_having: AliasVisibility::Hidden,
    aliases_in_order_by: AliasVisibility::Hidden,
    resolves_ambiguous_group_keys_by_select_list: false,
    aliases_capture_merged_columns: false,
    using_column_order: UsingColumnOrder::FirstAsListed,
    qualifiers_bind_outward: false,
    has_implicit_cte_recursion: false,
    has_flat_from: false,
    has_dual: false,
    has_rowid: false,
    quoted_names_may_be_strings: false,
    has_whole_row_references: true,
    has_row_fields: false,
    allows_scalar_functions_in_from: true,
    merges_nested_clauses: true,
};

pub(super) const TYPES: TypeFeatures = TypeFeatures {
    enforces_column_types: true,
    has_temporal_types: true,
    has_decimal_type: true,
    has_user_defined_types: true,
    has_strict_enum_types: true,
    coerces_text_to_numbers: false,
    divides_integers: true,
    decimal_division_keeps_scale: false,
    integer_sum: IntegerSum::IntegerOnlyFor(&["integer", "smallint"]),
    radix_literal_type: TypeKind::Integer,
    fraction_literal_type: TypeKind::Decimal,
    exponent_literal_type: TypeKind::Decimal,
    mask_cast_type: Some("text"),
    numeric_cast_type: "DECIMAL(38, 10)",
    abbreviations: &[("timestamp with time zone", "timestamptz")],
};

pub(super) const EVALUATION: EvaluationFeatures = EvaluationFeatures {
    ungrouped_columns: UngroupedColumns::Rejected,
    has_variadic_min_max: false,
    sorts_nulls_first_descending: true,
    like_ignores_ascii_case: false,
    has_slow_query_startup: false,
};

pub(super) const CATALOG: CatalogFeatures =
    CatalogFeatures { declares_keys: true, has_table_inheritance: true, has_row_security: true };
