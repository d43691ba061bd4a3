//! The interface that each engine's directory implements.

use crate::features::DialectFeatures;
use crate::{
    BytewiseComparison, DatePrecision, FunctionList, MatchStrategy, MatchedColumn, MismatchTest,
    Operation, OptimizerBarrier, RowCapRules, TableGrant, TextFormat, TypeKind,
};

/// The SQL language of one engine.
///
/// No method has a default: quoting or escaping that was inherited from another engine would
/// compile, and allow SQL injection. A parameter named `operand` is SQL that is already quoted.
pub trait SqlDialect: Sync {
    /// The engine's display name.
    fn name(&self) -> &'static str;

    fn features(&self) -> &'static DialectFeatures;

    /// The built-in functions that a query may call.
    fn functions(&self) -> &'static FunctionList;

    /// Whether two names, already unquoted and folded, name the same column.
    fn same_name(&self, left: &str, right: &str) -> bool;

    /// Appends `name` as a quoted identifier.
    fn push_identifier(&self, out: &mut String, name: &str);

    /// Appends `text` as a string literal. The backend must pin each session setting that changes
    /// how one is read.
    fn push_string(&self, out: &mut String, text: &str);

    /// The family of the built-in type `name`, which is in lower case and has no arguments. `None`
    /// if it must be looked up among the user-defined types.
    fn classify_type(&self, name: &str) -> Option<TypeKind>;

    /// The catalog's name for the type that the unquoted words of `name` spell, by which overloads
    /// are resolved and result columns are named.
    fn get_canonical_type_name<'a>(&self, name: &'a str, has_time_zone: bool) -> &'a str;

    /// What makes a subquery a security barrier. Without one, the optimizer may evaluate a caller's
    /// expression on another tenant's row, and its error would reveal that row.
    fn get_optimizer_barrier(&self) -> OptimizerBarrier;

    fn get_row_cap_rules(&self) -> RowCapRules;

    /// How to test that `column` is exactly `value`, with no conversion or collation that would let
    /// another tenant's value match.
    fn choose_match_strategy(&self, column: MatchedColumn, value: &str) -> MatchStrategy;

    fn get_bytewise_comparison(&self) -> BytewiseComparison;

    /// An expression for a date or timestamp as ISO 8601 text, truncated to `precision`.
    fn format_date_as_text(&self, operand: &str, precision: DatePrecision) -> String;

    /// How to test that a value is not in `format`.
    fn get_mismatch_test(&self, format: TextFormat) -> MismatchTest;

    /// A script that creates the role `askql_reader`, which has `grants` and cannot write. `None`
    /// if the engine has no roles to create in SQL.
    fn format_read_only_role(&self, database: &str, grants: &[TableGrant]) -> Option<String>;

    /// An example of `operation` in this dialect, for a hint.
    fn get_example(&self, operation: Operation) -> &'static str;

    /// A line of the prompt, on where the engine departs from what models usually write.
    fn get_prompt_advice(&self) -> &'static str;
}
