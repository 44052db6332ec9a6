//! The signature of a record or a certificate: Ed25519 over the RFC 8785 form of all its other members.
//!
//! It is checked on the raw JSON. `Record` would drop an added member, and hide a repeated one.

use anyhow::{Context as _, Result, ensure};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::key::{PrivateKey, PublicKey};
use crate::record::quote;
use crate::rules::json;

const MEMBER: &str = "signature";
const ALGORITHM: &str = "Ed25519";

/// Nothing signs these members, so each is checked and no other may join them.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Signature {
    algorithm: String,
    key: String,
    value: String,
}

#[derive(Serialize)]
struct Signed<'a, T> {
    #[serde(flatten)]
    record: &'a T,
    signature: Signature,
}

/// `record` is a `Record`, a `Certificate`, or what `unsigned` gives.
pub fn sign<'a, T: Serialize>(record: &'a T, key: &PrivateKey) -> Result<impl Serialize + 'a> {
    let canonical = serde_json_canonicalizer::to_vec(record)?;
    let signature = Signature {
        algorithm: ALGORITHM.to_owned(),
        key: key.public_line(),
        value: STANDARD.encode(key.sign(&canonical)),
    };
    Ok(Signed { record, signature })
}

/// A stored record's members, known to us or not, without any earlier signature.
pub fn unsigned(bytes: &[u8]) -> Result<Map<String, Value>> {
    split(bytes).map(|(members, _)| members)
}

/// The very text that `key` signed, so that nothing else can be believed. An error says why these
/// bytes hold none.
pub fn verify(bytes: &[u8], key: &PublicKey) -> Result<String> {
    check(split(bytes)?, Some(key)).map(|(text, _)| text)
}

/// Like `verify`, by the key that the signature names. That shows an edit, but not who signed.
pub fn verify_by_own_key(bytes: &[u8]) -> Result<(String, PublicKey)> {
    check(split(bytes)?, None)
}

/// Like `verify_by_own_key`, for a file that need not be signed.
pub fn open(file: &str) -> Result<(String, Option<PublicKey>)> {
    match split(file.as_bytes())? {
        (_, None) => Ok((file.to_owned(), None)),
        parts => {
            let (text, key) = check(parts, None).context("its signature is broken")?;
            Ok((text, Some(key)))
        }
    }
}

/// The signed members, and the signature.
type Parts = (Map<String, Value>, Option<Value>);

fn check((members, signature): Parts, given: Option<&PublicKey>) -> Result<(String, PublicKey)> {
    let signature = signature.context("it is not signed")?;
    let signature = Signature::deserialize(signature).context("its signature is malformed")?;
    ensure!(
        signature.algorithm == ALGORITHM,
        "its signature's algorithm is {}, not {ALGORITHM}",
        quote(&signature.algorithm)
    );
    if let Some(key) = given {
        ensure!(
            signature.key == key.line(),
            "its signature names another key, {}; the given key is {}",
            quote(&signature.key),
            quote(&key.line())
        );
    }
    let key = PublicKey::from_line(&signature.key).context("its signature is malformed")?;
    let value = STANDARD.decode(&signature.value);
    let value = value.context("its signature is malformed")?;
    let canonical = serde_json_canonicalizer::to_string(&members)?;
    ensure!(
        key.verifies(canonical.as_bytes(), &value),
        "it was changed after it was signed"
    );
    Ok((canonical, key))
}

fn split(bytes: &[u8]) -> Result<Parts> {
    let Value::Object(mut members) = json::parse_unambiguous(bytes)? else {
        anyhow::bail!("it is not a run record, such as --json writes");
    };
    let signature = members.remove(MEMBER);
    Ok((members, signature))
}
