//! An auditor's Ed25519 keys, in the PEM that OpenSSL writes (RFC 8410).

use std::path::Path;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair as _, UnparsedPublicKey};
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{PrivatePkcs8KeyDer, SubjectPublicKeyInfoDer};

use crate::catalogue::data;
use crate::rules::json::without_bom;

/// The DER that comes before the 32 bytes of every Ed25519 public key.
const PUBLIC_PREFIX: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";
const MAX_BYTES: u64 = 1 << 20;
const MAKE_PRIVATE: &str = "make one with `openssl genpkey -algorithm ed25519`";
const MAKE_PUBLIC: &str = "the signer makes one with `openssl pkey -in KEY.pem -pubout`";

pub struct PrivateKey(Ed25519KeyPair);

pub struct PublicKey([u8; 32]);

impl PrivateKey {
    pub fn load(path: &Path) -> Result<Self> {
        let key = read(path).and_then(|pem| Self::parse(&pem));
        key.with_context(|| format!("cannot sign with {}", path.display()))
    }

    fn parse(pem: &str) -> Result<Self> {
        let Some(der) = section::<PrivatePkcs8KeyDer>(pem)? else {
            match label(pem) {
                Some("ENCRYPTED PRIVATE KEY") => bail!(
                    "it is encrypted; decrypt it on the way, as in --sign <(openssl pkey -in KEY.pem)"
                ),
                Some("PUBLIC KEY") => {
                    bail!("it is a public key, and signing takes the private one")
                }
                other => bail!("{}; {MAKE_PRIVATE}", instead(other, "PRIVATE KEY")),
            }
        };
        // OpenSSL leaves out the public half, which ring's plain reader insists on.
        let pair = Ed25519KeyPair::from_pkcs8_maybe_unchecked(der.secret_pkcs8_der());
        pair.map(Self)
            .map_err(|_| anyhow!("it is not an Ed25519 key, or is damaged; {MAKE_PRIVATE}"))
    }

    pub fn sign(&self, message: &[u8]) -> Vec<u8> {
        self.0.sign(message).as_ref().to_vec()
    }

    pub fn public_line(&self) -> String {
        line(self.0.public_key().as_ref())
    }
}

impl PublicKey {
    pub fn load(path: &Path) -> Result<Self> {
        let key = read(path).and_then(|pem| Self::parse(&pem));
        key.with_context(|| format!("cannot verify with {}", path.display()))
    }

    fn parse(pem: &str) -> Result<Self> {
        let Some(der) = section::<SubjectPublicKeyInfoDer>(pem)? else {
            bail!("{}; {MAKE_PUBLIC}", instead(label(pem), "PUBLIC KEY"));
        };
        Self::from_der(&der)
    }

    /// The reverse of [`Self::line`].
    pub fn from_line(line: &str) -> Result<Self> {
        Self::from_der(&STANDARD.decode(line)?)
    }

    fn from_der(der: &[u8]) -> Result<Self> {
        let point = der.strip_prefix(PUBLIC_PREFIX);
        let point = point.and_then(|point| point.try_into().ok());
        point
            .map(Self)
            .context("it is not an Ed25519 key, or is damaged")
    }

    pub fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        let key = UnparsedPublicKey::new(&ED25519, self.0);
        key.verify(message, signature).is_ok()
    }

    pub fn line(&self) -> String {
        line(&self.0)
    }

    /// `SHA256:` and the unpadded base64 of the SHA-256 of the key's SPKI DER.
    pub fn fingerprint(&self) -> String {
        let hash = ring::digest::digest(&ring::digest::SHA256, &[PUBLIC_PREFIX, &self.0].concat());
        format!("SHA256:{}", STANDARD.encode(hash).trim_end_matches('='))
    }
}

/// The middle line of a public key's PEM, so that a reader can compare the two by eye.
fn line(point: &[u8]) -> String {
    STANDARD.encode([PUBLIC_PREFIX, point].concat())
}

/// Without the indentation that a key picks up in a YAML file or a letter.
fn read(path: &Path) -> Result<String> {
    let bytes = data::read_within(path, MAX_BYTES)?.context("it is over 1 MiB, so it is no key")?;
    let text = str::from_utf8(without_bom(&bytes)).context("it is not PEM text in UTF-8")?;
    Ok(Vec::from_iter(text.lines().map(str::trim)).join("\n"))
}

/// The library's errors quote the file, which may be secret, so we give our own.
fn section<T: PemObject>(pem: &str) -> Result<Option<T>> {
    let found: Result<Vec<T>, _> = T::pem_slice_iter(pem.as_bytes()).collect();
    let mut found = found.map_err(|error| match error {
        pem::Error::MissingSectionEnd { .. } | pem::Error::IllegalSectionStart { .. } => {
            anyhow!("its PEM is cut short, or has lost its line breaks")
        }
        _ => anyhow!("its PEM is encrypted, or is not sound base64"),
    })?;
    ensure!(found.len() < 2, "it holds {} keys; keep one", found.len());
    Ok(found.pop())
}

fn label(pem: &str) -> Option<&str> {
    let mut lines = pem.lines();
    lines.find_map(|line| line.strip_prefix("-----BEGIN ")?.strip_suffix("-----"))
}

fn instead(label: Option<&str>, wanted: &str) -> String {
    let found = label.map_or("no PEM".to_owned(), |label| format!("a PEM {label:.40}"));
    format!("it holds {found}, where an Ed25519 {wanted} belongs")
}
