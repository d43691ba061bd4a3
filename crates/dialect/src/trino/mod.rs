//! Trino's dialect.

mod examples;
mod optimizer;
mod semantics;
mod syntax;

use std::sync::LazyLock;

use crate::exact_match::{is_canonical_integer, is_canonical_uuid};
use crate::features::DialectFeatures;
use crate::quoting::{eq_ignore_case, push_quoted};
use crate::type_kind::classify_common_type;
use crate::{
    BytewiseComparison, DatePrecision, FunctionList, MatchStrategy, MatchedColumn, MismatchTest,
    Operation, OptimizerBarrier, RowCapRules, SqlDialect, TableGrant, TextFormat, TypeKind,
};

static FEATURES: DialectFeatures = DialectFeatures {
    lexical: syntax::LEXICAL,
    syntax: syntax::SYNTAX,
    precedence: syntax::PRECEDENCE,
    binding: semantics::BINDING,
    types: semantics::TYPES,
    evaluation: semantics::EVALUATION,
    catalog: semantics::CATALOG,
    rewrite: optimizer::REWRITE,
    leakproof: optimizer::LEAKPROOF,
};

static FUNCTIONS: LazyLock<FunctionList> =
    LazyLock::new(|| FunctionList::parse(include_str!("functions.txt")));

pub(crate) struct Trino;

impl SqlDialect for Trino {
    fn name(&self) -> &'static str {
        "Trino"
    }

    fn features(&self) -> &'static DialectFeatures {
        &FEATURES
    }

    fn functions(&self) -> &'static FunctionList {
        &FUNCTIONS
    }

    fn same_name(&self, left: &str, right: &str) -> bool {
        eq_ignore_case(left, right)
    }

    fn push_identifier(&self, out: &mut String, name: &str) {
        push_quoted(out, name, '"');
    }

    fn push_string(&self, out: &mut String, text: &str) {
        push_quoted(out, text, '\'');
    }

    fn classify_type(&self, name: &str) -> Option<TypeKind> {
        Some(classify_common_type(name))
    }

    fn get_canonical_type_name<'a>(&self, name: &'a str, _has_time_zone: bool) -> &'a str {
        name
    }

    fn get_optimizer_barrier(&self) -> OptimizerBarrier {
        OptimizerBarrier { limit: Some(i64::MAX.into()), offset: None }
    }

    fn get_row_cap_rules(&self) -> RowCapRules {
        RowCapRules { computes_limits: false, has_negative_limits: false, limits_values: true }
    }

    fn choose_match_strategy(&self, column: MatchedColumn, value: &str) -> MatchStrategy {
        match column.kind {
            _ if !column.admits(value) => MatchStrategy::Impossible,
            TypeKind::Integer | TypeKind::Decimal => {
                MatchStrategy::Number.require(is_canonical_integer::<i64>(value))
            }
            TypeKind::Uuid => MatchStrategy::TypedString("uuid").require(is_canonical_uuid(value)),
            TypeKind::Text if !column.compares_loosely => MatchStrategy::String,
            // `char(n)` pads, and the padding is not part of the value.
            TypeKind::Text => MatchStrategy::String.require(!value.ends_with(' ')),
            TypeKind::Enum => MatchStrategy::StringAndBytes,
            _ => MatchStrategy::Bytes,
        }
    }

    fn get_bytewise_comparison(&self) -> BytewiseComparison {
        BytewiseComparison { cast_type: "varchar", collation: &[], character_set: None }
    }

    fn format_date_as_text(&self, operand: &str, precision: DatePrecision) -> String {
        format!("date_format(CAST({operand} AS timestamp), '{}')", precision.to_strftime_pattern())
    }

    fn get_mismatch_test(&self, format: TextFormat) -> MismatchTest {
        MismatchTest::NegatedCall { function: "regexp_like", pattern: format.to_regex() }
    }

    fn format_read_only_role(&self, _database: &str, _grants: &[TableGrant]) -> Option<String> {
        None
    }

    fn get_example(&self, operation: Operation) -> &'static str {
        examples::get_example(operation)
    }

    fn get_prompt_advice(&self) -> &'static str {
        "Write dates as DATE '2024-01-31'; text is never cast by itself. Integers divide to an integer."
    }
}
