//! The cryptography behind all of our TLS, and the roots that our clients trust.

use reqwest::{Certificate, Client, ClientBuilder, redirect};
use rustls::crypto::CryptoProvider;

/// rustls deprecates ring for its lack of post-quantum key exchange. The other provider needs a
/// far longer C build, and we use ring for digests anyway.
#[allow(deprecated)]
pub fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// A client that follows no redirect, uses no proxy, and trusts the system's roots and `authorities`.
pub fn client(
    authorities: &[Certificate],
    configure: impl Fn(ClientBuilder) -> ClientBuilder,
) -> reqwest::Result<Client> {
    // An error only means that a provider is installed already.
    let _ = provider().install_default();
    let builder = || configure(Client::builder().redirect(redirect::Policy::none())).no_proxy();
    let with_system = builder().tls_certs_merge(authorities.to_vec()).build();
    // That fails on a system without roots, which plain HTTP does not need.
    with_system.or_else(|_| builder().tls_certs_only(authorities.to_vec()).build())
}
