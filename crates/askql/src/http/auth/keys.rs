//! Static keys.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use askql_service::Principal;
use askql_service::config::KeyConfig;
use ring::digest::{Digest, SHA256, digest};
use subtle::ConstantTimeEq;

use crate::http::error::KeyConfigError;

const ADVISED_LENGTH: usize = 16;

pub struct Keys {
    holders: HashMap<Fingerprint, Arc<Principal>>,
}

impl Keys {
    pub fn new(keys: &[KeyConfig]) -> Result<Self, KeyConfigError> {
        let mut holders = HashMap::with_capacity(keys.len());
        for KeyConfig { name, key, tenant } in keys {
            let key = key.expose();
            if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
                return Err(KeyConfigError::InvalidKey { name: name.clone() });
            }
            if tenant.as_deref() == Some("") {
                return Err(KeyConfigError::EmptyTenant { name: name.clone() });
            }
            if key.len() < ADVISED_LENGTH {
                tracing::warn!("the key of {name:?} is short enough to guess");
            }
            let holder = Arc::new(Principal::authenticated(name.clone(), tenant.clone(), None));
            if let Some(other) = holders.insert(Fingerprint::of(key), holder) {
                return Err(KeyConfigError::DuplicateKey {
                    first_name: other.caller.clone(),
                    second_name: name.clone(),
                });
            }
        }
        Ok(Self { holders })
    }

    pub fn holder_of(&self, token: &str) -> Option<Arc<Principal>> {
        self.holders.get(&Fingerprint::of(token)).cloned()
    }
}

/// Keys are looked up and compared by digest, in constant time, so that how long it takes says
/// nothing of how close a guess came or of how long any key is.
struct Fingerprint(Digest);

impl Fingerprint {
    fn of(key: &str) -> Self {
        Self(digest(&SHA256, key.as_bytes()))
    }
}

impl PartialEq for Fingerprint {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().ct_eq(other.0.as_ref()).into()
    }
}

impl Eq for Fingerprint {}

impl Hash for Fingerprint {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ref().hash(state);
    }
}
