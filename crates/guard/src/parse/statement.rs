//! Tells one query from everything else, before any parsing.

use askql_catalog::Dialect;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::{bare_word, begins_with, keyword, not_select, placed, unsupported};
use crate::{Code, Rejection};

/// The first words of the statements that are not queries, on any of the engines.
const OTHER_STATEMENTS: &str = "ABORT ALTER ANALYSE ANALYZE ATTACH BACKUP BEGIN BINLOG CACHE CALL \
    CHANGE CHECK CHECKPOINT CHECKSUM CLONE CLOSE CLUSTER COMMENT COMMIT COPY CREATE DEALLOCATE \
    DECLARE DELETE DENY DETACH DISCARD DO DROP END EXEC EXECUTE FETCH FLUSH GET GRANT HANDLER \
    HELP IMPORT INSERT INSTALL KILL LISTEN LOAD LOCK MERGE MOVE NOTIFY OPTIMIZE PRAGMA PREPARE \
    PURGE REASSIGN REFRESH REINDEX RELEASE RENAME REPAIR REPLACE RESET RESIGNAL RESTART REVOKE \
    ROLLBACK SAVEPOINT SECURITY SET SHUTDOWN SIGNAL START STOP TRUNCATE UNINSTALL UNLISTEN UNLOCK \
    UPDATE UPSERT USE VACUUM XA";

/// The words of `EXPLAIN`'s options that neither run the query nor show the server's settings.
const EXPLAIN_WORDS: &str = "QUERY PLAN VERBOSE EXTENDED COSTS SUMMARY FORMAT TEXT JSON XML YAML \
    TREE TRADITIONAL GRAPHVIZ TYPE LOGICAL DISTRIBUTED VALIDATE IO TRUE FALSE ON OFF";

const LOCKS: [&str; 5] =
    ["FOR UPDATE", "FOR SHARE", "FOR NO KEY UPDATE", "FOR KEY SHARE", "LOCK IN SHARE MODE"];

/// Leaves only the query's tokens, and returns any `EXPLAIN` that stood before them.
pub(super) fn isolate_query(
    tokens: &mut Vec<TokenWithSpan>,
    dialect: Dialect,
) -> Result<Option<Vec<&'static str>>, Rejection> {
    let is_semicolon = |token: &TokenWithSpan| token.token == Token::SemiColon;
    while tokens.pop_if(|last| is_semicolon(last)).is_some() {}
    tokens.drain(..tokens.iter().take_while(|token| is_semicolon(token)).count());
    if let Some(separator) = tokens.iter().find(|token| is_semicolon(token)) {
        let refusal = Rejection::new(Code::MultipleStatements, "there is more than one statement")
            .with_hint("send one SELECT query at a time");
        return Err(placed(refusal, separator.span.start));
    }
    let explain = if begins_with(tokens, "EXPLAIN") { Some(take_explain(tokens)?) } else { None };
    check_first_word(tokens, dialect)?;
    check_for_writes(tokens)?;
    Ok(explain)
}

fn listed(list: &'static str, token: &TokenWithSpan) -> Option<&'static str> {
    let word = bare_word(token)?;
    list.split_ascii_whitespace().find(|listed| listed.eq_ignore_ascii_case(word))
}

fn begins_query(token: &TokenWithSpan) -> bool {
    matches!(keyword(token), Keyword::SELECT | Keyword::WITH | Keyword::VALUES)
}

fn check_first_word(tokens: &[TokenWithSpan], dialect: Dialect) -> Result<(), Rejection> {
    let Some(first) = tokens.first() else {
        return Err(Rejection::new(Code::SyntaxError, "there is no query")
            .with_hint("send one SELECT query"));
    };
    if begins_query(first) || first.token == Token::LParen {
        return Ok(());
    }
    let refusal = if let Some(word) = listed("SHOW DESCRIBE DESC", first) {
        not_select(format!("{word} is not a query"))
            .with_hint("use the list_tables and describe_schema tools, or `askql schema`")
    } else if let Some(word) = listed(OTHER_STATEMENTS, first) {
        not_select(format!("{word} is not a query, and only queries run"))
    } else {
        Rejection::new(Code::SyntaxError, "a query begins with SELECT, WITH or VALUES")
            .with_hint(format!("send one {} SELECT query, with nothing around it", dialect.name()))
    };
    Err(placed(refusal, first.span.start))
}

fn take_explain(tokens: &mut Vec<TokenWithSpan>) -> Result<Vec<&'static str>, Rejection> {
    let mut words = vec!["EXPLAIN"];
    let (mut taken, mut is_in_list) = (1, false);
    while let Some(token) = tokens.get(taken) {
        let opens_list = tokens
            .get(taken + 1)
            .is_some_and(|next| bare_word(next).is_some() && !begins_query(next));
        let word = match (&token.token, listed(EXPLAIN_WORDS, token)) {
            (_, Some(word)) => word,
            (Token::LParen, _) if opens_list && !is_in_list => "(",
            (Token::RParen, _) if is_in_list => ")",
            (Token::Comma, _) if is_in_list => ",",
            (Token::Eq, _) => "=",
            _ if listed("ANALYZE ANALYSE", token).is_some() => {
                let refusal = not_select("EXPLAIN ANALYZE runs the query without its limits");
                return Err(placed(refusal.with_hint("leave out ANALYZE"), token.span.start));
            }
            _ if is_in_list => {
                let refusal = unsupported("this option of EXPLAIN", "leave it out");
                return Err(placed(refusal, token.span.start));
            }
            _ => break,
        };
        is_in_list = word == "(" || is_in_list && word != ")";
        words.push(word);
        taken += 1;
    }
    tokens.drain(..taken);
    Ok(words)
}

/// Refuses what writes or locks from inside a query, whether or not sqlparser could parse it.
fn check_for_writes(tokens: &[TokenWithSpan]) -> Result<(), Rejection> {
    for (at, pair) in tokens.windows(2).enumerate() {
        let (previous, token, rest) = (&pair[0], &pair[1], &tokens[at + 1..]);
        let follows_parenthesis = matches!(previous.token, Token::LParen | Token::RParen);
        let reason = match keyword(token) {
            _ if keyword(previous) == Keyword::AS => continue,
            Keyword::INSERT | Keyword::DELETE | Keyword::MERGE | Keyword::REPLACE
                if follows_parenthesis
                    && rest.get(1).is_some_and(|next| {
                        matches!(keyword(next), Keyword::INTO | Keyword::FROM | Keyword::OR)
                    }) =>
            {
                "the statement changes data"
            }
            Keyword::UPDATE
                if follows_parenthesis
                    && rest.iter().take(8).any(|later| keyword(later) == Keyword::SET) =>
            {
                "the statement changes data"
            }
            Keyword::INTO => "SELECT INTO writes its result",
            Keyword::FOR | Keyword::LOCK if LOCKS.iter().any(|lock| begins_with(rest, lock)) => {
                "the query locks rows"
            }
            _ => continue,
        };
        return Err(placed(not_select(reason), token.span.start));
    }
    Ok(())
}
