//! The fields of an X.509 certificate that rustls does not expose.

use x509_cert::certificate::{CertificateInner, Raw};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};

/// The `Raw` profile accepts serial numbers longer than RFC 5280 allows, as OpenSSL does.
pub(crate) fn parse(der: &[u8]) -> Option<CertificateInner<Raw>> {
    CertificateInner::from_der(der).ok()
}

/// The SubjectPublicKeyInfo as DER, for any certificate version.
pub(super) fn read_public_key(der: &[u8]) -> Option<Vec<u8>> {
    parse(der)?.tbs_certificate().subject_public_key_info().to_der().ok()
}

/// The bytes of the subject's first common name, whichever ASN.1 string type it has.
pub(super) fn read_common_name(der: &[u8]) -> Option<Vec<u8>> {
    let certificate = parse(der)?;
    let mut attributes = certificate.tbs_certificate().subject().iter();
    Some(attributes.find(|attribute| attribute.oid == COMMON_NAME)?.value.value().to_vec())
}
