//! A folder with a fresh pair of keys, in the form that OpenSSL writes, to run commands in.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use ring::rand::{SystemRandom, generate};
use ring::signature::{Ed25519KeyPair, KeyPair as _};
use serde_json::{Value, json};

use crate::folder::Folder;

/// Holds `key.pem`, `public.pem`, and the manifests `good.json` and `bad.json`.
pub struct Auditor(pub Folder);

impl std::ops::Deref for Auditor {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.0
    }
}

impl Auditor {
    pub fn new() -> Self {
        let auditor = Self(Folder::new());
        let seed: [u8; 32] = generate(&SystemRandom::new()).unwrap().expose();
        let pair = Ed25519KeyPair::from_seed_unchecked(&seed).unwrap();
        // The DER before each key is that of the examples in RFC 8410, section 10.
        let pem = |label: &str, prefix: &str, key: &[u8]| {
            let der = STANDARD.encode([&STANDARD.decode(prefix).unwrap(), key].concat());
            format!("-----BEGIN {label}-----\n{der}\n-----END {label}-----\n")
        };
        let private = pem("PRIVATE KEY", "MC4CAQAwBQYDK2VwBCIEIA==", &seed);
        let public = pem("PUBLIC KEY", "MCowBQYDK2VwAyEA", pair.public_key().as_ref());
        auditor.write("key.pem", private);
        auditor.write("public.pem", public);
        auditor.write(
            "good.json",
            include_str!("../../../vectors/fixtures/ard.json"),
        );
        auditor.write("bad.json", r#"{"entries":[{"displayName":"Marée"}]}"#);
        auditor
    }

    /// Signs whatever it is given with `key.pem`, as a forger who holds the key would.
    pub fn sign(&self, name: &str, mut record: Value) {
        record.as_object_mut().unwrap().remove("signature");
        let der = STANDARD.decode(self.read("key.pem").lines().nth(1).unwrap());
        let key = Ed25519KeyPair::from_pkcs8_maybe_unchecked(&der.unwrap()).unwrap();
        let value = key.sign(&serde_json_canonicalizer::to_vec(&record).unwrap());
        record["signature"] = json!({
            "algorithm": "Ed25519",
            "key": self.read("public.pem").lines().nth(1),
            "value": STANDARD.encode(value),
        });
        self.write(name, record.to_string());
    }
}
