//! The cryptography behind all of our TLS.

use rustls::crypto::CryptoProvider;

/// rustls deprecates ring for its lack of post-quantum key exchange. The other provider needs a
/// far longer C build, and we use ring for digests anyway.
#[allow(deprecated)]
pub fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}
