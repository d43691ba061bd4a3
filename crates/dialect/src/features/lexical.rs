//! How text is split into tokens.

/// The comments, quotes and literals that a dialect accepts.
#[derive(Debug)]
pub struct LexicalFeatures {
    /// The characters that open a quoted identifier.
    pub identifier_quotes: &'static [char],
    /// An unquoted identifier may start with `$`.
    pub allows_leading_dollar_in_identifiers: bool,
    /// An unquoted identifier may start with digits, as `1st` does.
    pub allows_leading_digits_in_identifiers: bool,
    /// The characters that continue an operator whose symbol the parser does not know.
    pub custom_operator_characters: &'static [char],
    /// Symbols such as `<->`, `##` and `@-@` are single tokens.
    pub has_geometric_operators: bool,
    /// `~~` and `~~*` are single tokens, for `LIKE` and `ILIKE`.
    pub has_tilde_like_operators: bool,
    /// `#` starts a line comment.
    pub has_hash_comments: bool,
    /// `--` starts a comment only if white space follows it.
    pub requires_space_after_comment_dashes: bool,
    /// Block comments nest.
    pub has_nested_comments: bool,
    /// The end of the text closes a block comment.
    pub allows_unterminated_comments: bool,
    /// The engine executes a block comment whose text starts with one of these.
    pub executable_comment_prefixes: &'static [&'static str],
    /// The value of each backslash sequence in a plain string. Any other sequence is its second
    /// character. Empty if a backslash is an ordinary character.
    pub backslash_escapes: &'static [(char, &'static str)],
    /// A string literal can hold a NUL character.
    pub allows_nul_in_strings: bool,
    /// `E'a\n'` is a string with backslash sequences.
    pub has_escape_strings: bool,
    /// `N'text'` is a string.
    pub has_national_strings: bool,
    /// `U&'\0041'` is a string.
    pub has_unicode_strings: bool,
    /// The accepted prefixes of `_utf8mb4'text'`. A character set is listed only if a quote or a
    /// backslash is never a byte of another character in it.
    pub character_set_introducers: &'static [&'static str],
    /// `'a' 'b'` is one string.
    pub concatenates_adjacent_strings: bool,
    /// Two strings with a line break between them are one string.
    pub continues_strings_across_lines: bool,
    /// `0x1F`, `0o17` and `0b11` are integer tokens.
    pub has_radix_integer_literals: bool,
    /// `1_000` is a number.
    pub allows_underscores_in_numbers: bool,
}
