//! Text that must not be shown, and columns that probably hold some.

use std::fmt;

use serde::Deserialize;

/// A password, key or URL that prints as `***`.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("***")
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// Whether a column's name suggests that it holds a password, token, key or identity number.
pub fn looks_secret(column: &str) -> bool {
    const ANYWHERE: &[&str] = &[
        "password",
        "passwd",
        "passphrase",
        "passcode",
        "secret",
        "credential",
        "apikey",
        "accesskey",
        "privatekey",
        "signingkey",
        "encryptionkey",
        "sessionid",
        "cardnumber",
        "creditcard",
        "recoverycode",
        "backupcode",
        "socialsecurity",
        "authorization",
        "connectionstring",
    ];
    const WORDS: &[&str] = &[
        "pwd", "pw", "pass", "key", "token", "salt", "hash", "digest", "otp", "totp", "pin", "cvv",
        "cvc", "ssn", "jwt", "bearer", "cookie", "dsn",
    ];
    let words = split_words(column);
    let joined = words.concat();
    ANYWHERE.iter().any(|part| joined.contains(part))
        || joined.ends_with("token")
        || words.iter().any(|word| WORDS.contains(&word.as_str()))
}

pub(crate) fn split_words(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut after_lower = false;
    for c in name.chars() {
        if c.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.push(if c.is_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_told_from_words_that_contain_their_letters() {
        for name in
            ["password_hash", "apiKey", "API_KEY", "refreshtoken", "stripe_key", "user_pwd", "ssn"]
        {
            assert!(looks_secret(name), "{name}");
        }
        for name in
            ["passenger", "keyword", "monkey", "shipping", "hashtag", "status", "tokens_used"]
        {
            assert!(!looks_secret(name), "{name}");
        }
    }

    #[test]
    fn a_secret_prints_as_stars() {
        assert_eq!(format!("{0} {0:?}", Secret::new("hunter2")), "*** ***");
    }
}
