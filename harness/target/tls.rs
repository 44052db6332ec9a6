//! The cryptography behind all of our TLS.

/// Makes ring the process's provider, unless one is installed already.
///
/// rustls deprecates ring for its lack of post-quantum key exchange. The other provider needs a
/// far longer C build, and we use ring for digests anyway.
#[allow(deprecated)]
pub fn install_provider() {
    let _ = rustls::crypto::ring::default_provider().install_default();
}
