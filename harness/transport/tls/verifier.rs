//! Which server certificates we trust.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_parser::extensions::GeneralName;

use super::{Certificate, provider};

/// Trusts the system's roots and the user's certificates.
#[derive(Debug)]
pub struct Verifier {
    trusted: Vec<Certificate>,
    provider: Arc<CryptoProvider>,
    /// Made on first use, since reading the system's roots takes longer than most manifests do.
    chains: OnceLock<Option<Arc<dyn ServerCertVerifier>>>,
}

impl Verifier {
    pub fn new(trusted: Vec<Certificate>) -> Self {
        Self {
            trusted,
            provider: Arc::new(provider()),
            chains: OnceLock::new(),
        }
    }

    /// `None` when there is no root at all.
    fn load(&self) -> Option<Arc<dyn ServerCertVerifier>> {
        let (trusted, provider) = (self.trusted.clone(), self.provider.clone());
        if let Ok(all) = rustls_platform_verifier::Verifier::new_with_extra_roots(trusted, provider)
        {
            return Some(Arc::new(all));
        }
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(self.trusted.clone());
        let own = WebPkiServerVerifier::builder_with_provider(roots.into(), self.provider.clone());
        Some(own.build().ok()?)
    }
}

/// Checks the dates and the name of a certificate that the user gave us itself. webpki would refuse
/// what `openssl req -x509` writes, which is an authority and may have only a common name.
fn verify_trusted(der: &CertificateDer<'_>, name: &ServerName, now: UnixTime) -> Result<(), Error> {
    let parsed = x509_parser::parse_x509_certificate(der);
    let (_, certificate) = parsed.map_err(|_| CertificateError::BadEncoding)?;
    let (now, validity) = (now.as_secs() as i64, certificate.validity());
    if now < validity.not_before.timestamp() {
        return Err(CertificateError::NotValidYet.into());
    }
    if now > validity.not_after.timestamp() {
        return Err(CertificateError::Expired.into());
    }
    let others = certificate.subject_alternative_name();
    let others = others.map_err(|_| CertificateError::BadEncoding)?;
    let mut others = others.iter().flat_map(|it| &it.value.general_names);
    if others.any(|it| matches!(it, GeneralName::DNSName(_) | GeneralName::IPAddress(_))) {
        return verify_server_name(&ParsedCertificate::try_from(der)?, name);
    }
    let common = certificate.subject().iter_common_name().last();
    let common = common.and_then(|it| it.as_str().ok()).unwrap_or_default();
    let host = name.to_str();
    let matches = match (common.strip_prefix("*."), host.split_once('.'), name) {
        (Some(domain), Some((_, parent)), ServerName::DnsName(_)) => {
            domain.contains('.') && domain.eq_ignore_ascii_case(parent)
        }
        _ => common.eq_ignore_ascii_case(&host),
    };
    let wrong = || CertificateError::NotValidForNameContext {
        expected: name.to_owned(),
        presented: vec![common.to_owned()],
    };
    matches.then_some(()).ok_or_else(|| wrong().into())
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.trusted.iter().any(|it| **it == **end_entity) {
            return verify_trusted(end_entity, name, now).map(|()| ServerCertVerified::assertion());
        }
        let chains = self.chains.get_or_init(|| self.load()).as_ref();
        let chains = chains.ok_or(CertificateError::UnknownIssuer)?;
        chains.verify_server_cert(end_entity, intermediates, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        verify_tls12_signature(message, certificate, signed, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        verify_tls13_signature(message, certificate, signed, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        (self.provider.signature_verification_algorithms).supported_schemes()
    }
}
