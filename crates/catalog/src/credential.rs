//! Recognizes the columns that hold credentials, which tenancy hides by default.
//!
//! A false positive removes a column from a running product, so this is narrower than
//! [`looks_secret`](crate::looks_secret): it goes by the head noun of the name. `reset_token` is a
//! credential and `token_type` is not.

use crate::secret::split_words;
use crate::{Column, Table, TypeKind};

/// Matched at the end of the name, so that `refreshtoken` and `refresh_token` both count.
const CREDENTIAL_SUFFIXES: &str = "password passwd passphrase passcode secret token credential \
    apikey accesskey secretkey privatekey signingkey encryptionkey sessionkey authkey \
    recoverycode backupcode resetcode verificationcode connectionstring databaseurl \
    authcode authorizationcode securityanswer";
/// Too short to be recognized inside a longer word.
const CREDENTIAL_WORDS: &str = "pwd pw otp totp jwt dsn cvv cvc";
/// `key` is a credential only together with one of these.
const KEY_QUALIFIERS: &str = "api access secret private priv signing encryption session auth \
    master app client consumer webhook hmac jwt otp totp mfa recovery reset activation license \
    ssh gpg pgp tls ssl rsa stripe aws openai hashed encrypted";
/// `pass` is a password only together with one of these.
const PASS_QUALIFIERS: &str = "smtp imap mail email ftp db database proxy ldap admin user login";
/// Trailing words that name an encoding or a version of the value: `password_hash`, `api_key_enc`.
const ENCODING_WORDS: &str = "hash hashed digest salt encrypted enc ciphertext cipher iv plain \
    plaintext raw value data json base hex sha md seed old new previous current";
/// The columns that hold the credential in a table such as `api_keys`.
const PAYLOAD_COLUMNS: &str = "value key hash digest data payload content code";

/// Whether `column` of `table` holds a password, a token or a key, to judge by their names.
pub fn is_credential(table: &Table, column: &Column) -> bool {
    let words = split_words(&column.name);
    let can_hold_credential = match column.kind {
        TypeKind::Text | TypeKind::Binary | TypeKind::Uuid | TypeKind::Json => true,
        TypeKind::Array | TypeKind::Other => true,
        TypeKind::Integer => words.last().is_some_and(|word| is_listed("otp totp cvv cvc", word)),
        _ => false,
    };
    if !can_hold_credential {
        return false;
    }
    let is_payload = || {
        words.iter().all(|word| is_listed(PAYLOAD_COLUMNS, word) || is_listed(ENCODING_WORDS, word))
            && !words.is_empty()
            && names_credential(&split_words(&table.name.name))
    };
    names_credential(&words) || is_payload()
}

/// Whether `column` is the text key of a table of sessions or tokens that no other table refers to.
/// Web frameworks make the cookie or the token itself that key.
pub(crate) fn is_login_key(all_tables: &[Table], table: &Table, column: &Column) -> bool {
    if column.kind != TypeKind::Text || table.primary_key != [&*column.name] {
        return false;
    }
    let table_words = split_words(&table.name.name);
    let Some(noun) = table_words.last().map(|word| word.trim_end_matches('s')) else {
        return false;
    };
    let refers_to_table = |other: &Table| {
        other.foreign_keys.iter().any(|key| key.parent == table.name)
            || other.name != table.name
                && other.columns.iter().any(|it| split_words(&it.name) == [noun, "id"])
    };
    is_listed("session token", noun) && !all_tables.iter().any(refers_to_table)
}

fn names_credential(words: &[String]) -> bool {
    let noun_count = words.iter().rposition(|word| !is_listed(ENCODING_WORDS, word));
    let (nouns, encodings) = words.split_at(noun_count.map_or(0, |index| index + 1));
    let Some((head, qualifiers)) = nouns.split_last() else { return false };
    let phrase = nouns.concat();
    let is_hashed = || encodings.iter().any(|word| is_listed("hash digest encrypted", word));
    let is_qualified = || qualifiers.iter().any(|word| is_listed(KEY_QUALIFIERS, word));
    let is_public = qualifiers.iter().any(|word| is_listed("public publishable page", word));
    let has_suffix = |suffix| phrase.strip_suffix('s').unwrap_or(&phrase).ends_with(suffix);
    !is_public
        && (CREDENTIAL_SUFFIXES.split(' ').any(has_suffix)
            || is_listed(CREDENTIAL_WORDS, head)
            || is_listed("key keys", head) && (is_qualified() || is_hashed())
            || is_listed("pass pin", head) && is_hashed()
            || head == "pass" && qualifiers.iter().any(|word| is_listed(PASS_QUALIFIERS, word)))
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TableName;

    fn is_text_credential(path: &str) -> bool {
        let (table_name, column_name) = path.split_once('.').unwrap_or(("users", path));
        let table = Table { name: TableName::new("public", table_name), ..Table::default() };
        is_credential(&table, &Column::new(column_name, "text", TypeKind::Text))
    }

    #[test]
    fn credentials_are_recognized_by_their_head_noun() {
        let credentials = "password encrypted_password password_digest passwordHash \
            reset_password_token refreshtoken token_hash API_KEY stripe_secret_key client_secret \
            otp_secret otp_backup_codes private_key api_key_sha256 key_hash smtp_pwd smtp_pass ssh_key security_answer credentials \
            api_keys.value api_keys.key access_tokens.hashed_value secrets.data";
        for path in credentials.split_whitespace() {
            assert!(is_text_credential(path), "{path}");
        }
        let ordinary_columns = "key custom_fields.key settings.value sort_key cache_key \
            idempotency_key public_key customer_key token_type api_key_id api_key_name secretary \
            password_changed_by content_hash pin_code boarding_pass passenger next_page_token api_keys.name \
            translation_keys.value confirmation_code";
        for path in ordinary_columns.split_whitespace() {
            assert!(!is_text_credential(path), "{path}");
        }
    }

    #[test]
    fn counts_and_flags_are_not_credentials() {
        for (name, kind) in [("input_tokens", TypeKind::Integer), ("is_secret", TypeKind::Boolean)]
        {
            assert!(!is_credential(&Table::default(), &Column::new(name, "", kind)), "{name}");
        }
    }
}
