//! The dialects of MySQL and MariaDB, which differ only where the code matches on [`Server`].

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
    BytewiseComparison, DatePrecision, Dialect, FunctionList, MatchStrategy, MatchedColumn,
    MismatchTest, Operation, OptimizerBarrier, RowCapRules, SqlDialect, TableGrant, TextFormat,
    TypeKind,
};

static MYSQL_FEATURES: DialectFeatures = build_features(Server::Mysql);
static MARIADB_FEATURES: DialectFeatures = build_features(Server::MariaDb);

const fn build_features(server: Server) -> DialectFeatures {
    DialectFeatures {
        lexical: syntax::LEXICAL,
        syntax: syntax::build_syntax_features(server),
        precedence: syntax::PRECEDENCE,
        binding: semantics::build_binding_features(server),
        types: semantics::TYPES,
        evaluation: semantics::EVALUATION,
        catalog: semantics::CATALOG,
        rewrite: optimizer::build_rewrite_features(server),
        leakproof: optimizer::LEAKPROOF,
    }
}

static FUNCTIONS: LazyLock<FunctionList> =
    LazyLock::new(|| FunctionList::parse(include_str!("functions.txt")));

#[derive(Clone, Copy)]
pub(crate) enum Server {
    Mysql,
    MariaDb,
}

impl SqlDialect for Server {
    fn name(&self) -> &'static str {
        match self {
            Self::Mysql => "MySQL",
            Self::MariaDb => "MariaDB",
        }
    }

    fn features(&self) -> &'static DialectFeatures {
        match self {
            Self::Mysql => &MYSQL_FEATURES,
            Self::MariaDb => &MARIADB_FEATURES,
        }
    }

    fn functions(&self) -> &'static FunctionList {
        &FUNCTIONS
    }

    fn same_name(&self, left: &str, right: &str) -> bool {
        eq_ignore_case(left, right)
    }

    fn push_identifier(&self, out: &mut String, name: &str) {
        push_quoted(out, name, '`');
    }

    fn push_string(&self, out: &mut String, text: &str) {
        // Sessions pin a `sql_mode` without `NO_BACKSLASH_ESCAPES`.
        if text.contains(['\\', '\0']) {
            push_quoted(out, &text.replace('\\', "\\\\").replace('\0', "\\0"), '\'');
        } else {
            push_quoted(out, text, '\'');
        }
    }

    fn classify_type(&self, name: &str) -> Option<TypeKind> {
        Some(classify_common_type(name))
    }

    fn get_canonical_type_name<'a>(&self, name: &'a str, _has_time_zone: bool) -> &'a str {
        name
    }

    fn get_optimizer_barrier(&self) -> OptimizerBarrier {
        OptimizerBarrier { limit: Some(u64::MAX.into()), offset: None }
    }

    fn get_row_cap_rules(&self) -> RowCapRules {
        RowCapRules { computes_limits: false, has_negative_limits: false, limits_values: true }
    }

    fn choose_match_strategy(&self, column: MatchedColumn, value: &str) -> MatchStrategy {
        match column.kind {
            _ if !column.admits(value) => MatchStrategy::Impossible,
            TypeKind::Integer | TypeKind::Decimal => MatchStrategy::Number
                .require(is_canonical_integer::<i64>(value) || is_canonical_integer::<u64>(value)),
            TypeKind::Uuid if matches!(self, Self::MariaDb) => {
                MatchStrategy::String.require(is_canonical_uuid(value))
            }
            TypeKind::Text | TypeKind::Uuid | TypeKind::Enum => MatchStrategy::StringAndBytes,
            _ => MatchStrategy::Bytes,
        }
    }

    fn get_bytewise_comparison(&self) -> BytewiseComparison {
        BytewiseComparison { cast_type: "binary", collation: &[], character_set: Some("utf8mb4") }
    }

    fn format_date_as_text(&self, operand: &str, precision: DatePrecision) -> String {
        format!("date_format({operand}, '{}')", precision.to_strftime_pattern())
    }

    fn get_mismatch_test(&self, format: TextFormat) -> MismatchTest {
        MismatchTest::Operator { symbol: "NOT REGEXP", pattern: format.to_regex() }
    }

    fn format_read_only_role(&self, _database: &str, grants: &[TableGrant]) -> Option<String> {
        let quote = |name| Dialect::Mysql.identifier(name);
        let mut statements =
            vec!["CREATE USER 'askql_reader'@'%' IDENTIFIED BY 'choose a password';".to_owned()];
        // Each grant is on the whole table. MariaDB does not show a table's foreign keys to an
        // account that has only column privileges on it, and tenancy depends on those keys.
        for grant in grants {
            let table = format!("{}.{}", quote(grant.schema), quote(grant.table));
            statements.push(format!("GRANT SELECT ON {table} TO 'askql_reader'@'%';"));
        }
        Some(statements.join("\n"))
    }

    fn get_example(&self, operation: Operation) -> &'static str {
        examples::get_example(operation)
    }

    fn get_prompt_advice(&self) -> &'static str {
        "Quote names with backticks. Join text with CONCAT(). There is no FULL JOIN."
    }
}
