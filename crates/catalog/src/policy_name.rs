//! The dotted names that a policy is written with, such as `sales."user.ssn"` or `*.password_hash`.

use wildmatch::WildMatch;

use crate::Dialect;

/// A parsed name: one [`NamePart`] for each dot-separated identifier.
#[derive(Debug, Clone)]
pub(crate) struct PolicyName(pub Vec<NamePart>);

#[derive(Debug, Clone)]
pub(crate) struct NamePart {
    /// Without its quotes.
    pub text: String,
    /// `None` for a quoted part, in which `*` and `?` are ordinary characters.
    glob: Option<WildMatch>,
}

impl PolicyName {
    /// The error says what is wrong with the syntax.
    pub fn parse(name: &str) -> Result<Self, &'static str> {
        let (mut parts, mut rest) = (Vec::new(), name);
        loop {
            let (part, after_part) = match rest.chars().next() {
                Some(quote @ ('"' | '`')) => parse_quoted_part(&rest[1..], quote)?,
                _ => parse_unquoted_part(rest)?,
            };
            parts.push(part);
            rest = match after_part.strip_prefix('.') {
                Some(next_part) => next_part,
                None if after_part.is_empty() => return Ok(Self(parts)),
                None => return Err("a closing quote must be followed by a dot"),
            };
        }
    }
}

fn parse_quoted_part(mut rest: &str, quote: char) -> Result<(NamePart, &str), &'static str> {
    let mut text = String::new();
    loop {
        let (segment, after_quote) = rest.split_once(quote).ok_or("a quote is not closed")?;
        text.push_str(segment);
        match after_quote.strip_prefix(quote) {
            Some(after_escape) => rest = after_escape,
            None => return Ok((NamePart { text, glob: None }, after_quote)),
        }
        text.push(quote);
    }
}

fn parse_unquoted_part(rest: &str) -> Result<(NamePart, &str), &'static str> {
    let (text, after_part) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
    if text.is_empty() {
        return Err("it has an empty part");
    }
    if text.contains(['"', '`']) {
        return Err("a part that contains a quote must be quoted, with the quote doubled");
    }
    let glob = WildMatch::new(&text.to_lowercase());
    Ok((NamePart { text: text.to_owned(), glob: Some(glob) }, after_part))
}

impl NamePart {
    pub fn has_wildcard(&self) -> bool {
        self.glob.is_some() && self.text.contains(['*', '?'])
    }

    /// An unquoted part ignores case. A quoted part matches as a quoted identifier does in `dialect`.
    pub fn matches(&self, identifier: &str, dialect: Dialect) -> bool {
        match &self.glob {
            Some(glob) => glob.matches(&identifier.to_lowercase()),
            None => dialect.same_name(&self.text, identifier),
        }
    }
}

/// The policy name that matches the object with these identifiers, quoted only where it must be.
pub fn format_policy_name(identifiers: &[&str]) -> String {
    let format_part = |identifier: &&str| {
        if identifier.is_empty() || identifier.contains(['.', '"', '`', '*', '?']) {
            quote_policy_name_part(identifier)
        } else {
            (*identifier).to_owned()
        }
    };
    identifiers.iter().map(format_part).collect::<Vec<_>>().join(".")
}

/// One part of a policy name, in quotes, so that it matches with the case rules of the dialect.
pub fn quote_policy_name_part(identifier: &str) -> String {
    format!("\"{}\"", identifier.replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatted_name_parses_to_the_same_identifiers() {
        let identifiers = ["plain", "user.ssn", "q\"x", "a`b", "100*", "", "Größe"];
        let parts = PolicyName::parse(&format_policy_name(&identifiers)).unwrap().0;
        assert_eq!(parts.iter().map(|part| &part.text).collect::<Vec<_>>(), identifiers);
        assert!(!parts.iter().any(NamePart::has_wildcard));
    }

    #[test]
    fn only_unquoted_parts_ignore_case_and_take_wildcards() {
        let matches = |name: &str, identifier, dialect| {
            PolicyName::parse(name).unwrap().0[0].matches(identifier, dialect)
        };
        assert!(matches("ÄR?e*", "ärger", Dialect::Postgres));
        assert!(!matches("\"a*\"", "ab", Dialect::Sqlite));
        assert!(!matches("\"Tax\"", "tax", Dialect::Postgres));
        assert!(matches("`Tax`", "tax", Dialect::MariaDb));
    }

    #[test]
    fn malformed_name_is_an_error() {
        for name in ["", "a.", ".a", "a..b", "\"a", "\"a\"b", "a\"b"] {
            assert!(PolicyName::parse(name).is_err(), "{name}");
        }
    }
}
