//! The cryptography behind all of our TLS, and how our clients are set up for it.

mod identity;
mod verifier;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use reqwest::{Client, ClientBuilder, redirect};
use rustls::client::ResolvesClientCert;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject as _;
use rustls::sign::CertifiedKey;
use rustls::{ClientConfig, SignatureScheme};

pub use self::identity::identity;
pub(super) use self::verifier::Verifier;

pub type Certificate = CertificateDer<'static>;

/// rustls deprecates ring for its lack of post-quantum key exchange. The other provider needs a
/// far longer C build, and we use ring for digests anyway.
#[allow(deprecated)]
pub fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// The certificates in a PEM file. A damaged file has none.
pub fn certificates(pem: &[u8]) -> Vec<Certificate> {
    let all: Result<_, _> = CertificateDer::pem_slice_iter(pem).collect();
    all.unwrap_or_default()
}

/// A client that follows no redirect, uses no proxy, and trusts the system's roots.
pub fn client() -> anyhow::Result<Client> {
    let verifier = Arc::new(Verifier::new(Vec::new()));
    Ok(builder(verifier, Offer::default(), false)?.build()?)
}

pub(super) fn builder(
    verifier: Arc<Verifier>,
    offer: Offer,
    only_http1: bool,
) -> Result<ClientBuilder, rustls::Error> {
    let mut config = ClientConfig::builder_with_provider(Arc::new(provider()))
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(verifier)
        .with_client_cert_resolver(Arc::new(offer));
    let protocols = ["h2", "http/1.1"].into_iter().skip(only_http1.into());
    config.alpn_protocols = protocols.map(Vec::from).collect();
    let builder = Client::builder().tls_backend_preconfigured(config);
    Ok(builder.redirect(redirect::Policy::none()).no_proxy())
}

/// Our reply to a server that asks for a client certificate.
#[derive(Debug, Default)]
pub(super) struct Offer {
    pub identity: Option<Arc<CertifiedKey>>,
    /// Many servers refuse by closing the connection, and then only this tells why.
    pub asked: Arc<AtomicBool>,
}

impl ResolvesClientCert for Offer {
    fn resolve(&self, _: &[&[u8]], _: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        self.asked.store(true, Ordering::Relaxed);
        self.identity.clone()
    }

    fn has_certs(&self) -> bool {
        self.identity.is_some()
    }
}
