//! Tokens signed by an identity provider that publishes its keys.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use askql_testbed::Database;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::hmac;
use ring::rand::SystemRandom;
use ring::signature::{
    ECDSA_P256_SHA256_FIXED_SIGNING as P256, EcdsaKeyPair, Ed25519KeyPair, KeyPair,
};
use serde_json::{Value, json};

use super::COUNT;
use crate::harness::{Askql, Http, ISSUER, base64url, claims, signed};

#[derive(Default)]
struct Provider {
    /// `None` while it is down.
    keys: Option<Value>,
    fetches: usize,
}

struct SetUp {
    provider: Arc<Mutex<Provider>>,
    server: Http,
    _files: (Askql, Database),
}

impl SetUp {
    fn new(keys: Option<Value>) -> Self {
        let provider = Arc::new(Mutex::new(Provider { keys, fetches: 0 }));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let settings = format!(
            "[auth.jwt]\nissuer = '{ISSUER}'\naudience = 'askql'\ntenant_claim = 'tenant_id'\n\
             jwks_url = 'http://{}/keys'",
            listener.local_addr().unwrap()
        );
        let shared = provider.clone();
        std::thread::spawn(move || publish(&listener, &shared));
        let database = Database::sqlite();
        let askql = Askql::shop(&database, &settings);
        Self { provider, server: askql.http(&[]), _files: (askql, database) }
    }

    fn status(&self, token: &str) -> u16 {
        self.server.bearing(token).query(COUNT).status
    }

    fn set_keys(&self, keys: Option<Value>) {
        self.provider.lock().unwrap().keys = keys;
    }

    fn fetches(&self) -> usize {
        self.provider.lock().unwrap().fetches
    }
}

fn publish(listener: &TcpListener, provider: &Mutex<Provider>) {
    for mut stream in listener.incoming().flatten() {
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        let mut provider = provider.lock().unwrap();
        provider.fetches += 1;
        let status = if provider.keys.is_some() { 200 } else { 503 };
        let body = json!({"keys": provider.keys});
        write!(stream, "HTTP/1.1 {status} -\r\nconnection: close\r\n\r\n{body}").unwrap();
    }
}

/// A fresh public key, and a token that it verifies.
fn edwards(id: &str) -> (Value, String) {
    let document = Ed25519KeyPair::generate_pkcs8(&SystemRandom::new()).unwrap();
    let pair = Ed25519KeyPair::from_pkcs8(document.as_ref()).unwrap();
    let key = json!({"kty": "OKP", "crv": "Ed25519", "kid": id, "x": base64url(pair.public_key())});
    (key, signed(json!({"alg": "EdDSA", "kid": id}), claims(json!({})), |text| pair.sign(text)))
}

/// The same on P-256, with no key id in the token.
fn p256() -> (Value, String) {
    let random = SystemRandom::new();
    let document = EcdsaKeyPair::generate_pkcs8(&P256, &random).unwrap();
    let pair = EcdsaKeyPair::from_pkcs8(&P256, document.as_ref(), &random).unwrap();
    let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
    let key =
        json!({"kty": "EC", "crv": "P-256", "kid": "p", "x": base64url(x), "y": base64url(y)});
    let sign = |text: &[u8]| pair.sign(&random, text).unwrap();
    (key, signed(json!({"alg": "ES256"}), claims(json!({})), sign))
}

/// ring cannot make an RSA key, so this one is kept, with tokens and without its private half.
fn rsa() -> Value {
    serde_json::from_str(include_str!("rsa.json")).unwrap()
}

#[test]
fn each_kind_of_key_verifies_its_tokens_after_one_fetch() {
    let (rsa, (edwards_key, edwards_token), (p256_key, p256_token)) = (rsa(), edwards("e"), p256());
    let set_up = SetUp::new(Some(json!([{"kty": "new"}, rsa["key"], edwards_key, p256_key])));
    let rsa_tokens = rsa["tokens"].as_object().unwrap().values().filter_map(Value::as_str);
    for token in rsa_tokens.chain([&*edwards_token, &*p256_token]) {
        assert_eq!(set_up.status(token), 200, "{token}");
        let mut parts: Vec<String> = token.split('.').map(str::to_owned).collect();
        parts[1] = base64url(claims(json!({"tenant_id": "globex"})).to_string());
        assert_eq!(set_up.status(&parts.join(".")), 401, "{token}");
    }
    assert_eq!(set_up.fetches(), 1);
}

#[test]
fn rsa_modulus_needs_2048_bits_and_may_have_a_leading_zero() {
    let short_rsa: Value = serde_json::from_str(include_str!("rsa_1024.json")).unwrap();
    for (fixture, expected_status) in [(rsa(), 200), (short_rsa, 401)] {
        let modulus = URL_SAFE_NO_PAD.decode(fixture["key"]["n"].as_str().unwrap()).unwrap();
        for padding in [0, 1, 128] {
            let mut key = fixture["key"].clone();
            key["n"] = json!(base64url([&vec![0; padding], &modulus[..]].concat()));
            let status =
                SetUp::new(Some(json!([key]))).status(fixture["tokens"]["RS256"].as_str().unwrap());
            assert_eq!(status, expected_status, "{} bytes after {padding} zeros", modulus.len());
        }
    }
}

#[test]
fn truncated_ed25519_key_is_skipped() {
    let (mut key, token) = edwards("e");
    key["x"] = json!(base64url([7; 31]));
    assert_eq!(SetUp::new(Some(json!([key]))).status(&token), 401);
}

#[test]
fn a_key_serves_only_what_it_was_published_for() {
    let (mut rsa, (mut for_encryption, its_token)) = (rsa(), edwards("enc"));
    rsa["key"]["alg"] = json!("RS256");
    for_encryption["use"] = json!("enc");
    let public = [7; 32];
    let mislabelled =
        json!({"kty": "OKP", "crv": "Ed25519", "kid": "e", "alg": "HS256", "x": base64url(public)});
    let secret = json!({"kty": "oct", "kid": "s", "k": base64url(public)});
    let set_up = SetUp::new(Some(json!([rsa["key"], for_encryption, mislabelled, secret])));
    assert_eq!(set_up.status(rsa["tokens"]["RS256"].as_str().unwrap()), 200);
    assert_eq!(set_up.status(rsa["tokens"]["PS256"].as_str().unwrap()), 401);
    assert_eq!(set_up.status(&its_token), 401);
    let key = hmac::Key::new(hmac::HMAC_SHA256, &public);
    for id in ["e", "s"] {
        let header = json!({"alg": "HS256", "kid": id});
        let token = signed(header, claims(json!({})), |text| hmac::sign(&key, text));
        assert_eq!(set_up.status(&token), 401);
    }
}

#[test]
fn keys_rotate_and_outlast_an_outage() {
    let ((old_key, old), (new_key, new)) = (edwards("old"), edwards("new"));
    let set_up = SetUp::new(None);
    assert_eq!(set_up.status(&old), 503);
    set_up.set_keys(Some(json!([old_key])));
    assert_eq!(set_up.status(&old), 200);
    set_up.set_keys(Some(json!([new_key])));
    assert_eq!((set_up.status(&new), set_up.status(&old)), (200, 401));
    set_up.set_keys(None);
    assert_eq!((set_up.status(&old), set_up.status(&new)), (401, 200));
}

#[test]
fn unknown_key_ids_cause_few_fetches() {
    let (key, token) = edwards("known");
    let set_up = SetUp::new(Some(json!([key])));
    for n in 0..60 {
        assert_eq!(set_up.status(&edwards(&n.to_string()).1), 401);
    }
    assert!(set_up.fetches() < 30, "{}", set_up.fetches());
    assert_eq!(set_up.status(&token), 200);
}
