//! The one sqlparser `Dialect` that stands for all the engines.

use std::any::TypeId;
use std::cell::{Cell, RefCell};

use askql_catalog::Dialect;
use askql_dialect::features::{DialectFeatures, ParserProfile};
use sqlparser::ast::{DataType, Expr};
use sqlparser::dialect::{MySqlDialect, PostgreSqlDialect, Precedence, SQLiteDialect};
use sqlparser::keywords::{Keyword, RESERVED_FOR_TABLE_ALIAS};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Location;

use super::{precedence, prefix, types};
use crate::ast::TypeModifiers;

/// Text that is read once takes about two steps a token.
const STEPS_PER_TOKEN: usize = 40;

#[derive(Debug)]
pub(super) struct Grammar {
    dialect: Dialect,
    pub features: &'static DialectFeatures,
    /// The parser backtracks, and crafted text could make it do so for hours.
    steps_left: Cell<usize>,
    /// By the location of the type's first token.
    pub type_modifiers: RefCell<foldhash::HashMap<Location, TypeModifiers>>,
}

impl Grammar {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            features: dialect.features(),
            steps_left: Cell::new(0),
            type_modifiers: RefCell::default(),
        }
    }

    pub(super) fn allow_work_for(&self, tokens: usize) {
        self.steps_left.set((tokens + 100) * STEPS_PER_TOKEN);
    }

    fn step(&self) -> Result<(), ParserError> {
        let left =
            self.steps_left.get().checked_sub(1).ok_or(ParserError::RecursionLimitExceeded)?;
        self.steps_left.set(left);
        Ok(())
    }
}

/// Defines each of sqlparser's flags as a field of [`DialectFeatures`], or as a constant.
macro_rules! flags {
    ($($flag:ident: $value:literal,)*) => {
        $(fn $flag(&self) -> bool { $value })*
    };
    ($($flag:ident: $group:ident.$feature:ident,)*) => {
        $(fn $flag(&self) -> bool { self.features.$group.$feature })*
    };
}

impl sqlparser::dialect::Dialect for Grammar {
    flags! {
        requires_single_line_comment_whitespace: lexical.requires_space_after_comment_dashes,
        supports_comma_join_constraint: syntax.allows_comma_join_constraints,
        supports_cross_join_constraint: syntax.allows_cross_join_constraints,
        supports_cte_materialization: syntax.has_cte_materialization,
        supports_double_ampersand_operator: syntax.has_c_style_logical_operators,
        supports_empty_projections: syntax.allows_empty_select_list,
        supports_geometric_types: lexical.has_geometric_operators,
        supports_group_by_expr: syntax.has_grouping_sets,
        supports_group_by_with_modifier: syntax.has_with_rollup,
        supports_hash_comment: lexical.has_hash_comments,
        supports_in_empty_list: syntax.allows_empty_in_list,
        supports_in_table_expression: syntax.allows_table_after_in,
        supports_indexed_by: syntax.has_indexed_by,
        supports_is_operator: syntax.has_binary_is_operator,
        supports_lambda_functions: syntax.has_lambdas,
        supports_left_associative_joins_without_parens: syntax.has_left_associative_joins,
        supports_match_against: syntax.has_match_against,
        supports_named_fn_args_with_assignment_operator: syntax.has_assignment_arguments,
        supports_named_fn_args_with_colon_operator: syntax.has_colon_arguments,
        supports_national_string_literal: lexical.has_national_strings,
        supports_nested_comments: lexical.has_nested_comments,
        supports_non_decimal_integer_literals: lexical.has_radix_integer_literals,
        supports_notnull_operator: syntax.has_postfix_null_tests,
        supports_numeric_literal_underscores: lexical.allows_underscores_in_numbers,
        supports_numeric_prefix: lexical.allows_leading_digits_in_identifiers,
        supports_parens_around_table_factor: syntax.allows_parenthesized_tables,
        supports_select_expr_star: syntax.has_expression_wildcards,
        supports_select_modifiers: syntax.has_select_modifiers,
        supports_string_escape_constant: lexical.has_escape_strings,
        supports_string_literal_concatenation: lexical.concatenates_adjacent_strings,
        supports_table_hints: syntax.has_index_hints,
        supports_table_inheritance_markers: syntax.has_inheritance_markers,
        supports_table_partitions: syntax.has_partition_selection,
        supports_tilde_like_match_operator: lexical.has_tilde_like_operators,
        supports_unicode_string_literal: lexical.has_unicode_strings,
        supports_unterminated_block_comments: lexical.allows_unterminated_comments,
    }

    flags! {
        supports_bitwise_shift_operators: true,
        supports_filter_during_aggregation: true,
        supports_lambda_keyword_syntax: false,
        supports_limit_comma: true,
        supports_literal_prefix_in_qualified_name: true,
        supports_named_fn_args_with_expr_name: true,
    }

    fn dialect(&self) -> TypeId {
        match self.features.syntax.parser_profile {
            ParserProfile::Generic => TypeId::of::<Self>(),
            ParserProfile::PostgreSql => TypeId::of::<PostgreSqlDialect>(),
            ParserProfile::Sqlite => TypeId::of::<SQLiteDialect>(),
            ParserProfile::MySql => TypeId::of::<MySqlDialect>(),
        }
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        !self.features.lexical.backslash_escapes.is_empty()
    }

    fn ignores_wildcard_escapes(&self) -> bool {
        self.features.lexical.backslash_escapes.contains(&('%', "\\%"))
    }

    fn is_delimited_identifier_start(&self, c: char) -> bool {
        self.features.lexical.identifier_quotes.contains(&c)
    }

    fn is_identifier_start(&self, c: char) -> bool {
        c.is_ascii_alphabetic()
            || c == '_'
            || !c.is_ascii()
            || c == '$' && self.features.lexical.allows_leading_dollar_in_identifiers
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_ascii_alphanumeric() || matches!(c, '_' | '$') || !c.is_ascii()
    }

    fn is_custom_operator_part(&self, c: char) -> bool {
        self.features.lexical.custom_operator_characters.contains(&c)
    }

    /// Otherwise an error inside `CASE` or `NOT` is dropped, and the word is tried as a name.
    fn is_reserved_for_identifier(&self, _keyword: Keyword) -> bool {
        true
    }

    fn supports_string_literal_column_alias(&self, _is_explicit: bool) -> bool {
        self.features.syntax.allows_string_column_aliases
    }

    fn supports_string_literal_table_alias(&self, _is_explicit: bool) -> bool {
        self.features.syntax.allows_string_table_aliases
    }

    fn is_table_alias(&self, keyword: &Keyword, _parser: &mut Parser) -> bool {
        match keyword {
            Keyword::USE | Keyword::IGNORE | Keyword::FORCE => {
                !self.features.syntax.has_index_hints
            }
            Keyword::STRAIGHT_JOIN | Keyword::INDEXED | Keyword::NOT => false,
            _ => !RESERVED_FOR_TABLE_ALIAS.contains(keyword),
        }
    }

    fn get_next_precedence(&self, parser: &Parser) -> Option<Result<u8, ParserError>> {
        Some(
            self.step()
                .map(|()| precedence::get_next_precedence(parser, &self.features.precedence)),
        )
    }

    fn prec_value(&self, level: Precedence) -> u8 {
        match level {
            Precedence::Or => precedence::OR,
            Precedence::And => precedence::AND,
            Precedence::UnaryNot => precedence::NOT,
            Precedence::Eq => precedence::EQUALITY,
            Precedence::Between | Precedence::Like => self.features.precedence.pattern,
            // The parser asks for the other levels only in forms that are parsed here instead.
            _ => precedence::OTHER,
        }
    }

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
        self.step().and_then(|()| prefix::parse(parser, self.dialect)).transpose()
    }

    fn parse_data_type(&self, parser: &mut Parser) -> Option<Result<DataType, ParserError>> {
        let location = parser.peek_token_ref().span.start;
        Some(types::parse(parser, self.dialect).map(|(data_type, modifiers)| {
            self.type_modifiers.borrow_mut().insert(location, modifiers);
            data_type
        }))
    }
}
