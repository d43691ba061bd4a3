//! The identity provider's public keys: fetched when needed, kept, and fetched again to rotate.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use askql_service::format_root_cause;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, DecodingKeyKind, Header};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::{Mutex, OwnedMutexGuard, watch};
use url::Url;

use super::Denial;

/// A key that the provider withdraws stops working within this time.
const FRESH_FOR: Duration = Duration::from_secs(5 * 60);
/// Known keys outlast an outage of the provider by this much.
const USABLE_FOR: Duration = Duration::from_secs(12 * 60 * 60);
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_DOCUMENT_BYTES: usize = 1 << 20;
/// The minimum of RFC 7518, section 3.3. `jsonwebtoken` enforces none.
const MIN_RSA_MODULUS_BITS: usize = 2048;
/// `jsonwebtoken` panics on a shorter key.
const ED25519_KEY_BYTES: usize = 32;
/// Anyone can send an unknown key id, so the fetches that it causes are rationed.
const FETCHES: Quota = Quota::per_minute(NonZeroU32::new(6).unwrap());

pub struct Jwks {
    url: Url,
    keys: watch::Sender<Option<Arc<KeySet>>>,
    /// Held for the length of a fetch.
    ration: Arc<Mutex<DefaultDirectRateLimiter>>,
}

impl Jwks {
    pub fn new(url: Url) -> Self {
        let ration = Arc::new(Mutex::new(RateLimiter::direct(FETCHES)));
        Self { url, keys: watch::Sender::new(None), ration }
    }

    /// The key that a token with this header claims to be signed by.
    pub async fn key_for(&self, header: &Header) -> Result<Arc<DecodingKey>, Denial> {
        if let Some(key) = self.cached(header, FRESH_FOR) {
            return Ok(key);
        }
        match self.ration.clone().try_lock_owned() {
            Ok(turn) if turn.check().is_ok() => self.refresh(turn).await,
            // Another caller is fetching. Only those who have no old key to go on with wait for it.
            Err(_) if self.cached(header, USABLE_FOR).is_none() => drop(self.ration.lock().await),
            _ => {}
        }
        self.cached(header, USABLE_FOR).ok_or_else(|| match self.younger_than(USABLE_FOR) {
            Some(_) => Denial::invalid("the token is not signed by a key of the identity provider"),
            None => Denial::KeysUnavailable,
        })
    }

    fn younger_than(&self, age: Duration) -> Option<Arc<KeySet>> {
        self.keys.borrow().clone().filter(|set| set.fetched.elapsed() < age)
    }

    fn cached(&self, header: &Header, age: Duration) -> Option<Arc<DecodingKey>> {
        self.younger_than(age)?.find(header)
    }

    /// The fetch has a task of its own, so that a caller who hangs up cannot waste it.
    async fn refresh(&self, turn: OwnedMutexGuard<DefaultDirectRateLimiter>) {
        let (url, keys) = (self.url.clone(), self.keys.clone());
        let task = tokio::spawn(async move {
            match fetch(url).await.and_then(|document| KeySet::read(&document)) {
                Ok(set) => drop(keys.send_replace(Some(Arc::new(set)))),
                Err(error) => tracing::warn!("cannot fetch the keys at auth.jwt.jwks_url: {error}"),
            }
            drop(turn);
        });
        let _ = task.await;
    }
}

async fn fetch(url: Url) -> Result<Vec<u8>, FetchError> {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::Client::builder()
        .timeout(FETCH_TIMEOUT)
        .user_agent(concat!("askql/", env!("CARGO_PKG_VERSION")))
        .https_only(url.scheme() == "https")
        .build()?;
    let response = client.get(url).send().await.and_then(reqwest::Response::error_for_status);
    let mut response = response?;
    let mut document = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        document.extend_from_slice(&chunk);
        if document.len() > MAX_DOCUMENT_BYTES {
            return Err(FetchError::TooLarge);
        }
    }
    Ok(document)
}

#[derive(Debug, thiserror::Error)]
enum FetchError {
    #[error("{}", format_root_cause(.0))]
    Request(#[source] reqwest::Error),
    #[error("the document is larger than 1 MiB")]
    TooLarge,
    #[error("it is not a JSON Web Key Set: {0}")]
    Malformed(#[from] serde_json::Error),
}

impl From<reqwest::Error> for FetchError {
    /// Omits the URL, whose query may hold a secret.
    fn from(error: reqwest::Error) -> Self {
        Self::Request(error.without_url())
    }
}

struct KeySet {
    keys: Vec<SigningKey>,
    fetched: Instant,
}

struct SigningKey {
    id: Option<String>,
    algorithms: Vec<Algorithm>,
    key: Arc<DecodingKey>,
}

impl KeySet {
    fn read(document: &[u8]) -> Result<Self, FetchError> {
        #[derive(Deserialize)]
        struct Document<'a> {
            #[serde(borrow)]
            keys: Vec<&'a RawValue>,
        }
        let document: Document = serde_json::from_slice(document)?;
        let keys = document.keys.into_iter().filter_map(SigningKey::read).collect();
        Ok(Self { keys, fetched: Instant::now() })
    }

    /// A token may leave out the key id when only one key could have signed it.
    fn find(&self, header: &Header) -> Option<Arc<DecodingKey>> {
        let mut fitting = self.keys.iter().filter(|key| key.algorithms.contains(&header.alg));
        let found = match &header.kid {
            Some(_) => fitting.find(|key| key.id == header.kid),
            None => fitting.next().filter(|_| fitting.next().is_none()),
        };
        found.map(|found| found.key.clone())
    }
}

impl SigningKey {
    /// Skips keys of unknown types, encryption keys, symmetric keys and keys of a wrong length.
    fn read(raw: &RawValue) -> Option<Self> {
        let jwk: Jwk = serde_json::from_str(raw.get()).ok()?;
        let key = DecodingKey::from_jwk(&jwk).ok().filter(has_valid_length)?;
        let signs = matches!(jwk.common.public_key_use, None | Some(PublicKeyUse::Signature));
        let algorithms = match jwk.common.key_algorithm {
            Some(named) => vec![named.to_string().parse().ok()?],
            None => key.family().algorithms().to_vec(),
        };
        (signs && key.family() != AlgorithmFamily::Hmac).then(|| Self {
            id: jwk.common.key_id,
            algorithms,
            key: Arc::new(key),
        })
    }
}

fn has_valid_length(key: &DecodingKey) -> bool {
    match key.kind() {
        DecodingKeyKind::RsaModulusExponent { n: modulus, .. } => {
            // Some providers publish it with a leading zero byte (RFC 7518, section 6.3.1.1).
            modulus.iter().skip_while(|byte| **byte == 0).count() * 8 >= MIN_RSA_MODULUS_BITS
        }
        DecodingKeyKind::SecretOrDer(bytes) => {
            key.family() != AlgorithmFamily::Ed || bytes.len() == ED25519_KEY_BYTES
        }
    }
}
