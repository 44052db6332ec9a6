//! Reads a document from the sources or from a `data:` URL, and holds it against a digest.

use std::collections::HashMap;
use std::sync::OnceLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use ring::digest;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use time::OffsetDateTime;
use url::Url;

use crate::catalogue::data;
use crate::rules::{address, json, urn};

/// The members of a JWK, or of a DID's verification method, that hold a private key.
const PRIVATE_MEMBERS: [&str; 8] = ["d", "p", "q", "dp", "dq", "qi", "oth", "k"];
const PRIVATE_PREFIXES: [&str; 2] = ["privateKey", "secretKey"];

/// A document that verification would read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wanted {
    pub url: String,
    /// Whether keys are read from it. Any other document is only hashed.
    pub has_keys: bool,
}

impl Wanted {
    pub fn keys(url: &str) -> Self {
        Self {
            url: url.to_owned(),
            has_keys: true,
        }
    }

    pub fn hashed(url: &str) -> Self {
        Self {
            url: url.to_owned(),
            has_keys: false,
        }
    }

    pub fn is_remote(&self) -> bool {
        Url::parse(&self.url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
    }
}

pub fn is_inline(url: &str) -> bool {
    urn::begins_with(url, "data:")
}

/// Whether the URL is `https` and names no local host. Whoever fetches it still has to test what
/// its name resolves to.
pub fn is_safe(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| {
        let name = url.domain().unwrap_or_default().trim_end_matches('.');
        let local = urn::is_within(name, "localhost");
        url.scheme() == "https" && !local && !address::names_private_address(&url)
    })
}

const HASHES: [(&str, &digest::Algorithm); 3] = [
    ("sha256", &digest::SHA256),
    ("sha384", &digest::SHA384),
    ("sha512", &digest::SHA512),
];

/// A key document, an artifact or an attestation. Many entries may name one, so it is parsed and
/// hashed only once.
#[derive(Clone, Default)]
pub struct Document {
    bytes: Vec<u8>,
    pub(super) size: usize,
    parsed: OnceLock<Result<Value, String>>,
    hashes: [OnceLock<String>; HASHES.len()],
}

/// All that verification reads of a document. A record keeps this in place of the user's file,
/// which may be large or confidential.
#[derive(Serialize, Deserialize)]
pub struct Extract {
    size: usize,
    /// In the order of [`HASHES`].
    hashes: [String; HASHES.len()],
    /// A key document's JSON with its private keys blanked, or why it has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    keys: Option<Result<String, String>>,
}

impl From<Vec<u8>> for Document {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            size: bytes.len(),
            bytes,
            ..Self::default()
        }
    }
}

impl From<Extract> for Document {
    fn from(extract: Extract) -> Self {
        let keys = extract.keys.map(|keys| parse(keys?.as_bytes()));
        Self {
            bytes: Vec::new(),
            size: extract.size,
            parsed: keys.map(OnceLock::from).unwrap_or_default(),
            hashes: extract.hashes.map(OnceLock::from),
        }
    }
}

impl Document {
    /// How many bytes reading it for keys would parse. An extract has none left.
    pub fn unparsed_size(&self) -> usize {
        self.bytes.len()
    }

    pub fn extract(&self, has_keys: bool) -> Extract {
        let public = |mut keys: Value| {
            blank_private_keys(&mut keys);
            keys.to_string()
        };
        Extract {
            size: self.size,
            hashes: std::array::from_fn(|hash| self.hash(hash).to_owned()),
            keys: has_keys.then(|| parse(&self.bytes).map(public)),
        }
    }

    pub fn json(&self) -> Result<&Value, &String> {
        (self.parsed.get_or_init(|| parse(&self.bytes))).as_ref()
    }

    fn hash(&self, hash: usize) -> &str {
        let hex = || data::hex(digest::digest(HASHES[hash].1, &self.bytes).as_ref());
        self.hashes[hash].get_or_init(hex)
    }
}

fn parse(bytes: &[u8]) -> Result<Value, String> {
    json::parse(bytes).map_err(|error| error.to_string())
}

/// The members stay, since a key that has one is refused under `did-web-v1`.
fn blank_private_keys(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(blank_private_keys),
        Value::Object(members) => {
            for (name, member) in members {
                if PRIVATE_MEMBERS.contains(&name.as_str())
                    || PRIVATE_PREFIXES.iter().any(|it| name.starts_with(it))
                {
                    *member = "".into();
                }
                blank_private_keys(member);
            }
        }
        _ => {}
    }
}

pub struct Digest<'a> {
    /// A place in [`HASHES`].
    hash: usize,
    hex: &'a str,
}

impl<'a> Digest<'a> {
    pub fn read(stated: &'a Value) -> Option<Self> {
        let (name, hex) = stated.as_str()?.split_once(':')?;
        let hash = HASHES.iter().position(|(known, _)| *known == name)?;
        let is_hex = hex
            .bytes()
            .all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
        (is_hex && hex.len() == 2 * HASHES[hash].1.output_len()).then_some(Self { hash, hex })
    }

    pub fn matches(&self, document: &Document) -> bool {
        document.hash(self.hash) == self.hex
    }
}

/// All that verification may read besides the signed text.
pub struct Sources<'a> {
    pub now: OffsetDateTime,
    /// By URL, as `wanted` spells it.
    pub documents: &'a HashMap<String, Document>,
    /// A PEM chain, leaf first.
    pub svid: Option<&'a [u8]>,
    /// The PEM roots of the SVID's trust domain.
    pub bundle: Option<&'a [u8]>,
}

pub fn inline(url: &str) -> Option<Vec<u8>> {
    let (kind, body) = url.split('#').next()?.split_once(',')?;
    let bytes: Vec<u8> = percent_decode_str(body).collect();
    if kind.to_ascii_lowercase().ends_with(";base64") {
        STANDARD.decode(bytes).ok()
    } else {
        Some(bytes)
    }
}
