//! The channel binding data of SCRAM-SHA-256-PLUS.

use ring::digest::{SHA256, SHA384, SHA512, digest};
use x509_cert::der::oid::db::rfc5912::{
    ECDSA_WITH_SHA_256, ECDSA_WITH_SHA_384, ECDSA_WITH_SHA_512, MD_5_WITH_RSA_ENCRYPTION,
    SHA_1_WITH_RSA_ENCRYPTION, SHA_256_WITH_RSA_ENCRYPTION, SHA_384_WITH_RSA_ENCRYPTION,
    SHA_512_WITH_RSA_ENCRYPTION,
};

use crate::connection::certificate;

/// RFC 5929's `tls-server-end-point`: the certificate's hash, by its signature's hash function.
pub(super) fn hash_server_certificate(der: &[u8]) -> Option<Vec<u8>> {
    let algorithm = match certificate::parse(der)?.signature_algorithm().oid {
        // The RFC replaces MD5 and SHA-1 with SHA-256.
        MD_5_WITH_RSA_ENCRYPTION | SHA_1_WITH_RSA_ENCRYPTION => &SHA256,
        SHA_256_WITH_RSA_ENCRYPTION | ECDSA_WITH_SHA_256 => &SHA256,
        SHA_384_WITH_RSA_ENCRYPTION | ECDSA_WITH_SHA_384 => &SHA384,
        SHA_512_WITH_RSA_ENCRYPTION | ECDSA_WITH_SHA_512 => &SHA512,
        _ => return None,
    };
    Some(digest(algorithm, der).as_ref().to_vec())
}
