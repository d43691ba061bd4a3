//! SQLite's dialect.

mod examples;
mod optimizer;
mod semantics;
mod syntax;

use std::sync::LazyLock;

use crate::exact_match::is_canonical_integer;
use crate::features::DialectFeatures;
use crate::quoting::push_quoted;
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

pub(crate) struct Sqlite;

impl SqlDialect for Sqlite {
    fn name(&self) -> &'static str {
        "SQLite"
    }

    fn features(&self) -> &'static DialectFeatures {
        &FEATURES
    }

    fn functions(&self) -> &'static FunctionList {
        &FUNCTIONS
    }

    fn same_name(&self, left: &str, right: &str) -> bool {
        left.eq_ignore_ascii_case(right)
    }

    fn push_identifier(&self, out: &mut String, name: &str) {
        push_quoted(out, name, '"');
    }

    fn push_string(&self, out: &mut String, text: &str) {
        push_quoted(out, text, '\'');
    }

    fn classify_type(&self, name: &str) -> Option<TypeKind> {
        // Any name is a type, whose affinity is decided by the first of these substrings in it.
        let contains_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        Some(match () {
            () if contains_any(&["int"]) => TypeKind::Integer,
            () if contains_any(&["char", "clob", "text"]) => TypeKind::Text,
            () if contains_any(&["blob"]) => TypeKind::Binary,
            () if contains_any(&["real", "floa", "doub"]) => TypeKind::Float,
            () => TypeKind::Other,
        })
    }

    fn get_canonical_type_name<'a>(&self, name: &'a str, _has_time_zone: bool) -> &'a str {
        name
    }

    fn get_optimizer_barrier(&self) -> OptimizerBarrier {
        OptimizerBarrier { limit: Some(-1), offset: Some(0) }
    }

    fn get_row_cap_rules(&self) -> RowCapRules {
        RowCapRules { computes_limits: false, has_negative_limits: true, limits_values: false }
    }

    fn choose_match_strategy(&self, column: MatchedColumn, value: &str) -> MatchStrategy {
        match column.kind {
            TypeKind::Integer => MatchStrategy::Number.require(is_canonical_integer::<i64>(value)),
            TypeKind::Text | TypeKind::Uuid | TypeKind::Enum => MatchStrategy::StringAndBytes,
            _ => MatchStrategy::Bytes,
        }
    }

    fn get_bytewise_comparison(&self) -> BytewiseComparison {
        BytewiseComparison { cast_type: "text", collation: &["BINARY"], character_set: None }
    }

    fn format_date_as_text(&self, operand: &str, precision: DatePrecision) -> String {
        format!("strftime('{}', {operand})", precision.to_strftime_pattern())
    }

    fn get_mismatch_test(&self, format: TextFormat) -> MismatchTest {
        match format {
            // The comparison applies numeric affinity, which converts only well-formed numbers.
            TextFormat::Number => MismatchTest::LossyCast { type_name: "numeric" },
            TextFormat::IsoDate => MismatchTest::Operator {
                symbol: "NOT GLOB",
                pattern: "[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]*",
            },
        }
    }

    fn format_read_only_role(&self, _database: &str, _grants: &[TableGrant]) -> Option<String> {
        None
    }

    fn get_example(&self, operation: Operation) -> &'static str {
        examples::get_example(operation)
    }

    fn get_prompt_advice(&self) -> &'static str {
        "Dates are text: use date() and strftime(). Integers divide to an integer."
    }
}
