//! JSON Web Tokens, signed with a shared secret or by an identity provider.

use askql_service::Principal;
use askql_service::config::JwtConfig;
use jsonwebtoken::errors::{Error, ErrorKind};
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde_json::Value;
use url::{Host, Url};

use super::Denial;
use super::jwks::Jwks;
use crate::http::error::JwtConfigError;

/// RFC 7518 wants an HS256 secret to be as long as its digest.
const MIN_SECRET_BYTES: usize = 32;
const CLOCK_SKEW_SECONDS: u64 = 30;

pub struct Jwt {
    signer: Signer,
    validation: Validation,
    tenant_claim: Option<String>,
}

enum Signer {
    Secret(DecodingKey),
    Provider(Jwks),
}

impl Jwt {
    pub fn new(config: &JwtConfig, has_tenants: bool) -> Result<Self, JwtConfigError> {
        if config.issuer.is_empty() || config.audience.is_empty() {
            return Err(JwtConfigError::EmptyIssuerOrAudience);
        }
        if has_tenants && config.tenant_claim.is_none() {
            return Err(JwtConfigError::MissingTenantClaim);
        }
        let mut validation = Validation::new(Algorithm::HS256);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.set_issuer(&[&config.issuer]);
        validation.set_audience(&[&config.audience]);
        validation.validate_nbf = true;
        validation.leeway = CLOCK_SKEW_SECONDS;
        let tenant_claim = config.tenant_claim.clone();
        Ok(Self { signer: Signer::new(config)?, validation, tenant_claim })
    }

    pub(super) async fn verify(&self, token: &str) -> Result<Principal, Denial> {
        let decoded = match &self.signer {
            Signer::Secret(key) => jsonwebtoken::decode(token, key, &self.validation),
            Signer::Provider(jwks) => {
                let header = jsonwebtoken::decode_header(token).map_err(denial)?;
                // The set has a key only for an algorithm that the provider published it for.
                let key = jwks.key_for(&header).await?;
                let mut validation = self.validation.clone();
                validation.algorithms = vec![header.alg];
                jsonwebtoken::decode(token, &key, &validation)
            }
        };
        self.principal(&decoded.map_err(denial)?.claims)
    }

    fn principal(&self, claims: &Value) -> Result<Principal, Denial> {
        let user = identifier(claims, "sub")?;
        // A caller with no tenant may use the sources that have no tenancy, so a token that
        // should name one and does not is refused outright.
        let tenant = match &self.tenant_claim {
            Some(claim) => {
                Some(identifier(claims, claim)?.ok_or_else(|| Denial::NoTenant(claim.clone()))?)
            }
            None => None,
        };
        let caller = user.clone().unwrap_or_else(|| "token".to_owned());
        Ok(Principal::authenticated(caller, tenant, user))
    }
}

impl Signer {
    fn new(config: &JwtConfig) -> Result<Self, JwtConfigError> {
        match (config.secret.as_ref().map(|secret| secret.expose()), &config.jwks_url) {
            (Some(secret), None) if secret.len() < MIN_SECRET_BYTES => {
                Err(JwtConfigError::ShortSecret { min_bytes: MIN_SECRET_BYTES })
            }
            (Some(secret), None) => DecodingKey::from_secret(secret.as_bytes())
                .map(Self::Secret)
                .map_err(JwtConfigError::InvalidSecret),
            (None, Some(url)) => match Url::parse(url) {
                Ok(url) if is_safe_from_tampering(&url) => Ok(Self::Provider(Jwks::new(url))),
                _ => Err(JwtConfigError::InsecureJwksUrl),
            },
            _ => Err(JwtConfigError::AmbiguousSigner),
        }
    }
}

fn is_safe_from_tampering(url: &Url) -> bool {
    match (url.scheme(), url.host()) {
        ("https", _) | ("http", Some(Host::Domain("localhost"))) => true,
        ("http", Some(Host::Ipv4(address))) => address.is_loopback(),
        ("http", Some(Host::Ipv6(address))) => address.is_loopback(),
        _ => false,
    }
}

/// The one string or integer in a claim. A name that the token lacks is tried as a dotted path.
fn identifier(claims: &Value, name: &str) -> Result<Option<String>, Denial> {
    let nested = || name.split('.').try_fold(claims, |value, member| value.get(member));
    match claims.get(name).or_else(nested) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) if !text.contains(char::is_control) => {
            Ok((!text.is_empty()).then(|| text.clone()))
        }
        Some(Value::Number(number)) if !number.is_f64() => Ok(Some(number.to_string())),
        Some(_) => Err(Denial::invalid(format!("the {name:?} claim is not one string or integer"))),
    }
}

fn denial(error: Error) -> Denial {
    Denial::invalid(match error.into_kind() {
        ErrorKind::ExpiredSignature => "the token has expired",
        ErrorKind::ImmatureSignature => "the token is not valid yet",
        ErrorKind::InvalidIssuer => "the token is from another issuer",
        ErrorKind::InvalidAudience => "the token is for another audience",
        ErrorKind::InvalidSignature => "the token's signature is wrong",
        ErrorKind::InvalidAlgorithm => "the token's algorithm is not accepted",
        ErrorKind::MissingRequiredClaim(claim) => {
            return Denial::invalid(format!("the token has no valid {claim:?} claim"));
        }
        _ => return Denial::unknown(),
    })
}
