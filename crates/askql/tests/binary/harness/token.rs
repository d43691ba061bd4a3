//! Makes JSON Web Tokens, without the library that checks them.

use std::time::SystemTime;

use base64::Engine;
use ring::hmac;
use serde_json::{Value, json};

pub const ISSUER: &str = "https://id.example.com";
const SECRET: &str = "a secret of more than thirty-two bytes";

/// The settings under which a server accepts [`token`].
pub const AUTH: &str = r#"
[auth.jwt]
issuer = "https://id.example.com"
audience = "askql"
secret = "a secret of more than thirty-two bytes"
tenant_claim = "tenant_id"
"#;

/// Valid claims for a user of the tenant acme, with `changes`. A null removes a claim.
pub fn claims(changes: Value) -> Value {
    let soon = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 3600;
    let mut claims =
        json!({"iss": ISSUER, "aud": "askql", "exp": soon, "sub": "user-1", "tenant_id": "acme"});
    let members = claims.as_object_mut().unwrap();
    members.extend(changes.as_object().unwrap().clone());
    members.retain(|_, value| !value.is_null());
    claims
}

/// A token with [`claims`], signed with the secret in [`AUTH`].
pub fn token(changes: Value) -> String {
    token_with_header(json!({"alg": "HS256"}), changes)
}

pub fn token_with_header(header: Value, changes: Value) -> String {
    let key = hmac::Key::new(hmac::HMAC_SHA256, SECRET.as_bytes());
    signed(header, claims(changes), |message| hmac::sign(&key, message))
}

pub fn signed<S: AsRef<[u8]>>(header: Value, claims: Value, sign: impl Fn(&[u8]) -> S) -> String {
    let message = [header, claims].map(|part| base64url(part.to_string())).join(".");
    format!("{message}.{}", base64url(sign(message.as_bytes())))
}

pub fn base64url(bytes: impl AsRef<[u8]>) -> String {
    base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(bytes)
}
