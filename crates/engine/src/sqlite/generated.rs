//! Finds the columns that a generated column reads. SQLite reports them nowhere but in the text of
//! `CREATE TABLE`.

use askql_catalog::Table;

/// Sets `generated_from` for the columns of `table` at `generated_indexes`.
pub(super) fn add_generation_sources(
    table: &mut Table,
    create_table_sql: &str,
    generated_indexes: &[usize],
) {
    let definitions = list_definition_identifiers(create_table_sql);
    for index in generated_indexes {
        let name = &table.columns[*index].name;
        let mentions = |other_name: &&String| {
            definitions.get(*index).is_none_or(|identifiers| {
                identifiers.iter().any(|identifier| identifier.eq_ignore_ascii_case(other_name))
            })
        };
        let other_names = table.columns.iter().map(|column| &column.name).filter(|it| *it != name);
        table.columns[*index].generated_from = other_names.filter(mentions).cloned().collect();
    }
}

/// For each column definition in order, the identifiers that it has inside parentheses.
fn list_definition_identifiers(sql: &str) -> Vec<Vec<String>> {
    let is_word_character =
        |c: char| c.is_ascii_alphanumeric() || "_$".contains(c) || !c.is_ascii();
    let (mut definitions, mut identifiers) = (Vec::new(), Vec::new());
    let (mut rest, mut depth) = (sql, 0);
    while let Some(first) = rest.chars().next() {
        let mut take_until = |skipped_bytes: usize, terminator: &str| {
            let body = &rest[skipped_bytes..];
            let (token, after_token) = body.split_once(terminator).unwrap_or((body, ""));
            rest = after_token;
            token
        };
        let identifier = match first {
            '-' | '/' => {
                match rest.get(..2) {
                    Some("--") => rest = rest.split_once('\n').map_or("", |(_, after)| after),
                    Some("/*") => rest = rest[2..].split_once("*/").map_or("", |(_, after)| after),
                    _ => rest = &rest[1..],
                }
                continue;
            }
            '[' => take_until(1, "]").to_owned(),
            '"' | '`' | '\'' => {
                let quote = first.to_string();
                let mut text = take_until(1, &quote).to_owned();
                while let Some((more, after)) =
                    rest.strip_prefix(first).and_then(|it| it.split_once(first))
                {
                    text.extend([&quote, more]);
                    rest = after;
                }
                if first == '\'' {
                    continue;
                }
                text
            }
            _ if is_word_character(first) => {
                let word;
                (word, rest) =
                    rest.split_at(rest.find(|c| !is_word_character(c)).unwrap_or(rest.len()));
                word.to_owned()
            }
            _ => {
                if depth == 1 && matches!(first, ',' | ')') {
                    definitions.push(std::mem::take(&mut identifiers));
                }
                depth += i32::from(first == '(') - i32::from(first == ')');
                rest = &rest[1..];
                continue;
            }
        };
        if depth > 1 {
            identifiers.push(identifier);
        }
    }
    definitions
}

#[cfg(test)]
mod tests {
    use super::list_definition_identifiers;

    #[test]
    fn quotes_and_comments_do_not_end_a_definition() {
        let sql = r#"CREATE TABLE "t(" (a text, -- x, (y)
            b AS (trim("q""x", ',) ''a') /* , */ || [c d] - é), c DEFAULT ')')"#;
        let expected: [&[&str]; 3] = [&[], &["trim", "q\"x", "c d", "é"], &[]];
        assert_eq!(list_definition_identifiers(sql), expected);
    }
}
