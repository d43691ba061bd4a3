//! PostgreSQL's dialect.

mod examples;
mod optimizer;
mod semantics;
mod syntax;
mod types;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::exact_match::{is_canonical_integer, is_canonical_uuid};
use crate::features::DialectFeatures;
use crate::quoting::push_quoted;
use crate::{
    BytewiseComparison, DatePrecision, Dialect, FunctionList, MatchStrategy, MatchedColumn,
    MismatchTest, Operation, OptimizerBarrier, RowCapRules, SqlDialect, TableGrant, TextFormat,
    TypeKind,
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

pub(crate) struct Postgres;

impl SqlDialect for Postgres {
    fn name(&self) -> &'static str {
        "PostgreSQL"
    }

    fn features(&self) -> &'static DialectFeatures {
        &FEATURES
    }

    fn functions(&self) -> &'static FunctionList {
        &FUNCTIONS
    }

    fn same_name(&self, left: &str, right: &str) -> bool {
        left == right
    }

    fn push_identifier(&self, out: &mut String, name: &str) {
        push_quoted(out, name, '"');
    }

    fn push_string(&self, out: &mut String, text: &str) {
        // Sessions pin `standard_conforming_strings`, so a backslash is an ordinary character.
        push_quoted(out, text, '\'');
    }

    fn classify_type(&self, name: &str) -> Option<TypeKind> {
        types::classify_type(name)
    }

    fn get_canonical_type_name<'a>(&self, name: &'a str, has_time_zone: bool) -> &'a str {
        types::get_canonical_name(name, has_time_zone)
    }

    fn get_optimizer_barrier(&self) -> OptimizerBarrier {
        OptimizerBarrier { limit: None, offset: Some(0) }
    }

    fn get_row_cap_rules(&self) -> RowCapRules {
        RowCapRules { computes_limits: true, has_negative_limits: false, limits_values: true }
    }

    fn choose_match_strategy(&self, column: MatchedColumn, value: &str) -> MatchStrategy {
        match column.kind {
            _ if !column.admits(value) => MatchStrategy::Impossible,
            TypeKind::Integer | TypeKind::Decimal => {
                MatchStrategy::Number.require(is_canonical_integer::<i64>(value))
            }
            TypeKind::Uuid => MatchStrategy::String.require(is_canonical_uuid(value)),
            TypeKind::Enum if !column.enum_labels.is_empty() => MatchStrategy::String,
            TypeKind::Text if !column.compares_loosely => MatchStrategy::String,
            TypeKind::Text | TypeKind::Enum => MatchStrategy::StringAndBytes,
            _ => MatchStrategy::Bytes,
        }
    }

    fn get_bytewise_comparison(&self) -> BytewiseComparison {
        BytewiseComparison {
            cast_type: "text",
            collation: &["pg_catalog", "C"],
            character_set: None,
        }
    }

    fn format_date_as_text(&self, operand: &str, precision: DatePrecision) -> String {
        format!("to_char({operand}, '{}')", precision.to_iso_pattern())
    }

    fn get_mismatch_test(&self, format: TextFormat) -> MismatchTest {
        MismatchTest::Operator { symbol: "!~", pattern: format.to_regex() }
    }

    fn format_read_only_role(&self, database: &str, grants: &[TableGrant]) -> Option<String> {
        let quote = |name| Dialect::Postgres.identifier(name);
        let mut statements = vec![
            "CREATE ROLE askql_reader LOGIN PASSWORD 'choose a password';".to_owned(),
            "ALTER ROLE askql_reader SET default_transaction_read_only = on;".to_owned(),
            format!("GRANT CONNECT ON DATABASE {} TO askql_reader;", quote(database)),
        ];
        for schema in BTreeSet::from_iter(grants.iter().map(|grant| grant.schema)) {
            statements.push(format!("GRANT USAGE ON SCHEMA {} TO askql_reader;", quote(schema)));
        }
        for grant in grants {
            let column_list = grant.columns.as_ref().map_or_default(|columns| {
                format!(" ({})", Vec::from_iter(columns.iter().copied().map(quote)).join(", "))
            });
            let table = format!("{}.{}", quote(grant.schema), quote(grant.table));
            statements.push(format!("GRANT SELECT{column_list} ON {table} TO askql_reader;"));
        }
        Some(statements.join("\n"))
    }

    fn get_example(&self, operation: Operation) -> &'static str {
        examples::get_example(operation)
    }

    fn get_prompt_advice(&self) -> &'static str {
        "Keep the double quotes of quoted names. Integers divide to an integer, and round(x, n) needs a numeric."
    }
}
