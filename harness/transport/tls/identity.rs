//! The user's client certificate and its key.

use anyhow::{Context as _, Result, anyhow, ensure};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject as _;
use rustls::sign::CertifiedKey;

use super::{certificates, provider};

/// Takes the PEM text of a chain, and of its key unless that stands beside the chain.
pub fn identity(chain_pem: &[u8], key_pem: Option<&[u8]>) -> Result<CertifiedKey> {
    let (key_text, flag) = match key_pem {
        Some(text) => (text, "--client-key"),
        None => (chain_pem, "--client-cert"),
    };
    let text = String::from_utf8_lossy(key_text);
    ensure!(
        !text.contains("BEGIN ENCRYPTED PRIVATE KEY") && !text.contains("Proc-Type: 4,ENCRYPTED"),
        "the key in {flag} is encrypted; decrypt it with `openssl pkey`"
    );
    let mut chain = certificates(chain_pem);
    ensure!(
        !chain.is_empty(),
        "--client-cert holds no PEM certificate; convert DER with `openssl x509`, and PKCS #12 \
         with `openssl pkcs12 -nodes`"
    );
    let key = PrivateKeyDer::from_pem_slice(key_text).ok();
    let key = key.with_context(|| match key_pem {
        Some(_) => "--client-key holds no PEM private key",
        None => "--client-cert holds no private key; name its file with --client-key",
    })?;
    let key = provider().key_provider.load_private_key(key).map_err(|_| {
        anyhow!("the key in {flag} is not RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519")
    })?;
    // rustls's own comparison refuses version 1, which `openssl x509 -req` writes and servers take.
    let own = chain.iter().position(|certificate| {
        x509_parser::parse_x509_certificate(certificate).is_ok_and(|(_, parsed)| {
            (key.public_key()).is_none_or(|public| *public == *parsed.public_key().raw)
        })
    });
    let own = own.with_context(|| {
        format!("the key in {flag} does not match the certificate in --client-cert")
    })?;
    chain[..=own].rotate_right(1);
    Ok(CertifiedKey::new(chain, key))
}
