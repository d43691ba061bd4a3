//! Which forms the grammar has.

/// The operators, expressions and clauses that a dialect accepts.
#[derive(Debug)]
pub struct SyntaxFeatures {
    /// Which of sqlparser's built-in dialects to pose as.
    pub parser_profile: ParserProfile,
    /// The binary operators other than arithmetic and comparison.
    pub infix_operators: &'static [&'static str],
    /// The unary operators that precede their operand, other than `NOT`.
    pub prefix_operators: &'static [&'static str],
    /// The binary operators that are written as words: an optional first word, and the last word.
    pub word_operators: &'static [(&'static str, &'static str)],
    /// Which of `XOR`, `DIV`, `MEMBER`, `STRAIGHT_JOIN` and `JSON_TABLE` are keywords. The others
    /// are identifiers.
    pub optional_keywords: &'static [&'static str],
    /// Functions that are part of the grammar, so that no catalog lists them.
    pub keyword_functions: &'static [&'static str],
    /// Functions outside the standard that may be called without parentheses.
    pub niladic_functions: &'static [&'static str],
    /// `USER`, `CURRENT_USER`, `SESSION_USER` and `CURRENT_CATALOG` are calls, not column names.
    pub has_session_keywords: bool,
    /// `@name`, `@@name` and `:=` read or assign a variable.
    pub has_user_variables: bool,
    /// `&&` is `AND`, and `||` is `OR`.
    pub has_c_style_logical_operators: bool,
    /// `IS` and `IS NOT` take any expression on the right.
    pub has_binary_is_operator: bool,
    /// `x ISNULL` and `x NOTNULL`.
    pub has_postfix_null_tests: bool,
    /// `x ILIKE pattern`.
    pub has_ilike: bool,
    /// `x BETWEEN SYMMETRIC a AND b`.
    pub has_between_symmetric: bool,
    /// `MATCH (columns) AGAINST (text)`.
    pub has_match_against: bool,
    /// `x IN ()`.
    pub allows_empty_in_list: bool,
    /// `x IN table_name`.
    pub allows_table_after_in: bool,
    /// `x -> x + 1` as an argument.
    pub has_lambdas: bool,
    /// `f(VARIADIC array)`.
    pub has_variadic_arguments: bool,
    /// `f(name := value)`.
    pub has_assignment_arguments: bool,
    /// `json_object('key': value)`.
    pub has_colon_arguments: bool,
    /// `count(*) FILTER (WHERE condition)`.
    pub has_filter_clause: bool,
    /// A window frame's offset may be a plain string, as in `RANGE '1 day' PRECEDING`.
    pub has_string_frame_offsets: bool,
    /// Any type name may precede a string, as in `uuid '...'`. Otherwise only `DATE`, `TIME` and
    /// `TIMESTAMP` may.
    pub has_generic_typed_literals: bool,
    /// What follows `INTERVAL`.
    pub interval_value: IntervalValue,
    /// The words that may follow an interval's value.
    pub interval_units: &'static [&'static str],
    /// A value and a unit for the error message, if an interval with no unit is a syntax error.
    pub required_interval_unit_example: Option<&'static str>,
    /// Any sequence of words after `AS` in a cast is a type name.
    pub has_multi_word_type_names: bool,
    /// A type's arguments may be types and field names, as in `row(a array(bigint))`.
    pub has_nested_type_arguments: bool,
    /// `integer[]` and `integer ARRAY`.
    pub has_array_type_suffixes: bool,
    /// `CHARACTER SET name` after a type, and `USING name` in `CONVERT` and `CHAR`.
    pub has_character_set_clauses: bool,
    /// `SELECT FROM t`.
    pub allows_empty_select_list: bool,
    /// `SELECT STRAIGHT_JOIN`, `SELECT SQL_NO_CACHE` and the like.
    pub has_select_modifiers: bool,
    /// `SELECT DISTINCT ON (keys)`.
    pub has_distinct_on: bool,
    /// `(expression).*` in the select list.
    pub has_expression_wildcards: bool,
    /// `x AS 'name'`.
    pub allows_string_column_aliases: bool,
    /// `t AS 'name'`.
    pub allows_string_table_aliases: bool,
    /// `TABLE t` is `SELECT * FROM t`.
    pub has_table_statement: bool,
    /// `VALUES 1, 2` has two rows.
    pub allows_unparenthesized_values_rows: bool,
    /// Each row of `VALUES` is written `ROW(...)`.
    pub requires_row_keyword_in_values: bool,
    /// `WITH c AS MATERIALIZED (...)`.
    pub has_cte_materialization: bool,
    /// `USE INDEX`, `IGNORE INDEX` and `FORCE INDEX` after a table.
    pub has_index_hints: bool,
    /// `INDEXED BY name` and `NOT INDEXED` after a table.
    pub has_indexed_by: bool,
    /// `PARTITION (names)` after a table.
    pub has_partition_selection: bool,
    /// `ONLY t` and `t *` in `FROM`.
    pub has_inheritance_markers: bool,
    /// `FROM (t)`.
    pub allows_parenthesized_tables: bool,
    /// `FULL JOIN`.
    pub has_full_join: bool,
    /// `a JOIN (b, c)`.
    pub allows_table_lists_in_joins: bool,
    /// `a, b ON condition`.
    pub allows_comma_join_constraints: bool,
    /// `a CROSS JOIN b ON condition`.
    pub allows_cross_join_constraints: bool,
    /// In `a JOIN b JOIN c ON x`, `a` joins `b` first. Otherwise `b JOIN c ON x` is nested.
    pub has_left_associative_joins: bool,
    /// `ROLLUP (...)`, `CUBE (...)` and `GROUPING SETS (...)` in `GROUP BY`.
    pub has_grouping_sets: bool,
    /// `GROUP BY keys WITH ROLLUP`.
    pub has_with_rollup: bool,
    /// `NULLS FIRST` and `NULLS LAST`.
    pub has_null_ordering: bool,
    /// The `LIMIT` that keeps every row, if `OFFSET` is a syntax error without one.
    pub unbounded_limit: Option<&'static str>,
    /// `OFFSET` is written before `LIMIT`.
    pub offset_precedes_limit: bool,
    /// The subquery of `IN` may have a `LIMIT` with no derived table around it.
    pub allows_limit_in_in_subqueries: bool,
}

/// sqlparser selects some behaviour by the type of its dialect, with no flag to override it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParserProfile {
    /// None of the built-in dialects.
    Generic,
    PostgreSql,
    Sqlite,
    MySql,
}

/// What may follow `INTERVAL`. Before anything else, the word is an identifier.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IntervalValue {
    String,
    /// A string with an optional `+` or `-` before it.
    SignedString,
    Expression,
}
