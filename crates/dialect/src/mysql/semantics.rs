//! Name resolution, types and evaluation in MySQL and MariaDB.

use super::Server;
use crate::TypeKind;
use crate::features::{
    AliasVisibility, BindingFeatures, CatalogFeatures, ColumnNaming, EvaluationFeatures,
    IntegerSum, TypeFeatures, UngroupedColumns, UsingColumnOrder,
};

pub(super) const fn build_binding_features(server: Server) -> BindingFeatures {
    BindingFeatures {
        folds_unquoted_names: false,
        builtin_schema: None,
        column_naming: ColumnNaming::TextOrValue,
        max_generated_name_bytes: Some(255),
        names_booleans_in_upper_case: matches!(server, Server::MariaDb),
        values_column_prefix: "column_",
        first_values_column_number: 0,
        names_values_columns_by_first_row: matches!(server, Server::MariaDb),
        aliases_in_select_list: AliasVisibility::AfterColumns,
        aliases_in_where: AliasVisibility::Hidden,
        aliases_in_group_by: AliasVisibility::AfterColumns,
        aliases_in_having: AliasVisibility::BeforeColumns,
        aliases_in_order_by: AliasVisibility::AfterColumns,
        resolves_ambiguous_group_keys_by_select_list: true,
        aliases_capture_merged_columns: matches!(server, Server::Mysql),
        using_column_order: UsingColumnOrder::FirstAsStored,
        qualifiers_bind_outward: true,
        has_implicit_cte_recursion: false,
        has_flat_from: false,
        has_dual: true,
        has_rowid: false,
        quoted_names_may_be_strings: false,
        has_whole_row_references: false,
        has_row_fields: false,
        allows_scalar_functions_in_from: false,
        merges_nested_clauses: false,
    }
}

pub(super) const TYPES: TypeFeatures = TypeFeatures {
    enforces_column_types: true,
    has_temporal_types: true,
    has_decimal_type: true,
    has_user_defined_types: false,
    has_strict_enum_types: false,
    coerces_text_to_numbers: true,
    divides_integers: false,
    decimal_division_keeps_scale: false,
    integer_sum: IntegerSum::Decimal,
    radix_literal_type: TypeKind::Other,
    fraction_literal_type: TypeKind::Decimal,
    exponent_literal_type: TypeKind::Float,
    mask_cast_type: None,
    numeric_cast_type: "DECIMAL(38, 10)",
    abbreviations: &[],
};

pub(super) const EVALUATION: EvaluationFeatures = EvaluationFeatures {
    ungrouped_columns: UngroupedColumns::FromAnyRow,
    has_variadic_min_max: false,
    sorts_nulls_first_descending: false,
    like_ignores_ascii_case: false,
    has_slow_query_startup: false,
};

pub(super) const CATALOG: CatalogFeatures =
    CatalogFeatures { declares_keys: true, has_table_inheritance: false, has_row_security: false };
