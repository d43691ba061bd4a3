//! From text to sqlparser's tree, for exactly one query.
//!
//! Where sqlparser misreads an engine's language or lacks a part of it, the token stream is
//! adjusted first ([`tokens`], [`lifted`]) or a hook of its `Dialect` takes over ([`grammar`]).

mod failure;
mod grammar;
mod keyword_call;
mod lifted;
mod lists;
mod precedence;
mod prefix;
mod source;
mod statement;
mod tokens;
mod types;

use askql_catalog::Dialect;
use sqlparser::ast;
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Location, Token, TokenWithSpan};

use self::grammar::Grammar;
pub(crate) use self::keyword_call::list_argument_keywords;
pub(crate) use self::lifted::{Lifted, Traversal};
pub(crate) use self::source::Source;
use crate::ast::TypeModifiers;
use crate::limits::{MAX_DEPTH, MAX_SQL_BYTES, too_many};
use crate::{Code, Rejection};

/// sqlparser grows the stack as it parses, but too late for the frames of a debug build, and not at
/// all while it drops a long chain of operators. So room for the worst case is made beforehand.
const STACK_BYTES_PER_TOKEN: usize = if cfg!(debug_assertions) { 96 << 10 } else { 4 << 10 };
const MAX_STACK_BYTES: usize = if cfg!(debug_assertions) { 64 << 20 } else { 16 << 20 };

/// One parsed query.
pub(crate) struct Statement<'a> {
    pub query: Box<ast::Query>,
    /// The words to print before the query, if the caller asked for its plan.
    pub explain: Option<Vec<&'static str>>,
    pub annotations: Annotations<'a>,
}

/// What the binder needs of the text, beyond sqlparser's tree.
#[derive(Default)]
pub(crate) struct Annotations<'a> {
    pub source: Source<'a>,
    pub lifted: Lifted,
    /// By the location of the type's first token.
    pub type_modifiers: foldhash::HashMap<Location, TypeModifiers>,
}

/// Parses `sql` and hands it to `consume`, on a stack with room to drop it.
pub(crate) fn with_statement<T>(
    sql: &str,
    dialect: Dialect,
    consume: impl FnOnce(&Statement<'_>) -> Result<T, Rejection>,
) -> Result<T, Rejection> {
    if sql.len() > MAX_SQL_BYTES {
        return Err(too_many(MAX_SQL_BYTES, "bytes"));
    }
    let grammar = Grammar::new(dialect);
    let mut source = Source::new(sql);
    let mut tokens = tokens::read(&source, &grammar)?;
    let explain = statement::isolate_query(&mut tokens, dialect)?;
    let lifted = lifted::lift(&mut tokens);
    let tokens = lists::regularise(tokens, &dialect.features().syntax);
    let stack_bytes = MAX_STACK_BYTES.min((tokens.len() + 32) * STACK_BYTES_PER_TOKEN);
    stacker::maybe_grow(stack_bytes, stack_bytes, || {
        grammar.allow_work_for(tokens.len());
        let mut parser = Parser::new(&grammar)
            .with_recursion_limit(MAX_DEPTH)
            .with_tokens_with_locations(tokens);
        let query = parser.parse_query().and_then(|query| match parser.peek_token_ref() {
            TokenWithSpan { token: Token::EOF, .. } => Ok(query),
            found => parser.expected_ref("the end of the query", found),
        });
        source.tokens = parser.into_tokens();
        let query = query.map_err(|error| failure::explain(error, &source.tokens, dialect))?;
        let type_modifiers = grammar.type_modifiers.take();
        let annotations = Annotations { source, lifted, type_modifiers };
        consume(&Statement { query, explain, annotations })
    })
}

/// `rejection` with a place, if `location` is one.
pub(crate) fn placed(rejection: Rejection, location: Location) -> Rejection {
    match (u32::try_from(location.line), u32::try_from(location.column)) {
        (Ok(line @ 1..), Ok(column)) => rejection.at(line, column),
        _ => rejection,
    }
}

/// The caller's text, short enough to repeat in a message.
pub(crate) fn excerpt(text: &str) -> String {
    askql_catalog::truncate_chars(text, 160).to_string()
}

/// The refusal for a form that the guard does not accept.
pub(crate) fn unsupported(what: &str, hint: &str) -> Rejection {
    Rejection::new(Code::UnsupportedSyntax, format!("{what} is not supported")).with_hint(hint)
}

/// The refusal for a form that writes or locks.
pub(crate) fn not_select(reason: impl Into<String>) -> Rejection {
    Rejection::new(Code::NotSelect, reason).with_hint("send one SELECT query; askql only reads")
}

fn keyword(token: &TokenWithSpan) -> Keyword {
    match &token.token {
        Token::Word(word) => word.keyword,
        _ => Keyword::NoKeyword,
    }
}

/// The token's text, if it is an unquoted word.
fn bare_word(token: &TokenWithSpan) -> Option<&str> {
    match &token.token {
        Token::Word(word) if word.quote_style.is_none() => Some(&word.value),
        _ => None,
    }
}

/// Whether `tokens` begins with the unquoted words of `phrase`.
fn begins_with(tokens: &[TokenWithSpan], phrase: &str) -> bool {
    phrase.split(' ').enumerate().all(|(at, wanted)| {
        tokens.get(at).and_then(bare_word).is_some_and(|word| word.eq_ignore_ascii_case(wanted))
    })
}
