//! Reads a verification method's public key as a JWK, in whichever form it is written.

use std::borrow::Cow;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use x509_parser::num_bigint::BigUint;

use super::check::{BrokenLink, LinkResult};
use super::compact;

/// Decoding base 58 takes quadratic time, and no key that we can use is nearly so long.
const MAX_CHARS: usize = 200;

/// A curve y² = x³ − 3x + b over the field of `p`, both in hex (SP 800-186, 3.2.1).
struct Curve {
    name: &'static str,
    p: &'static str,
    b: &'static str,
}

const P256: Curve = Curve {
    name: "P-256",
    p: "ffffffff00000001000000000000000000000000ffffffffffffffffffffffff",
    b: "5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b",
};
const P384: Curve = Curve {
    name: "P-384",
    p: "fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffeffffffff0000000000000000ffffffff",
    b: "b3312fa7e23ee7e4988e056be3f82d19181d9c6efe8141120314088f5013875ac656398d8a2ed19d2a85c8edd3ec2aef",
};

/// `None` if the method has no public key at all. `id` is quoted.
pub fn jwk<'a>(method: &'a Value, id: &str) -> Option<LinkResult<Cow<'a, Value>>> {
    if let Some(jwk) = method.get("publicKeyJwk") {
        return Some(Ok(Cow::Borrowed(jwk)));
    }
    let mut names = method.as_object()?.keys();
    let form = names.find(|name| name.starts_with("publicKey"))?;
    let unread = || {
        BrokenLink::unsupported(format!(
            "The key {id} is written in a form that we cannot read; publish it as `publicKeyJwk`."
        ))
    };
    let text = method[form].as_str().unwrap_or_default();
    let bytes = match (form.as_str(), text.split_at_checked(1)) {
        _ if text.len() > MAX_CHARS => return Some(Err(unread())),
        ("publicKeyMultibase", Some(("z", digits))) => bs58::decode(digits).into_vec().ok(),
        ("publicKeyMultibase", Some(("u", digits))) => compact::decode(digits),
        ("publicKeyBase58", _) => bs58::decode(text).into_vec().ok(),
        _ => return Some(Err(unread())),
    };
    let kind = method["type"].as_str().unwrap_or_default();
    // The first two bytes are a multicodec, which the older Ed25519 types leave out.
    let jwk = match bytes.as_deref() {
        Some(x) if x.len() == 32 && kind.starts_with("Ed25519") => Some(octets("Ed25519", x)),
        Some([0xed, 0x01, x @ ..]) => Some(octets("Ed25519", x)),
        Some([0xec, 0x01, x @ ..]) => Some(octets("X25519", x)),
        Some([0x80, 0x24, point @ ..]) => P256.jwk(point),
        Some([0x81, 0x24, point @ ..]) => P384.jwk(point),
        Some(_) => return Some(Err(unread())),
        None => None,
    };
    Some(jwk.map(Cow::Owned).ok_or_else(|| {
        BrokenLink::invalid(format!(
            "The `{form}` of the key {id} is malformed; encode the key again."
        ))
    }))
}

fn octets(curve: &str, x: &[u8]) -> Value {
    json!({"kty": "OKP", "crv": curve, "x": URL_SAFE_NO_PAD.encode(x)})
}

impl Curve {
    /// Expands a compressed point (SEC 1, 2.3.4). Verifying tests that it lies on the curve.
    fn jwk(&self, point: &[u8]) -> Option<Value> {
        let number = |hex: &str| BigUint::parse_bytes(hex.as_bytes(), 16);
        let [sign @ (2 | 3), x_bytes @ ..] = point else {
            return None;
        };
        let (p, b) = (number(self.p)?, number(self.b)?);
        let x = BigUint::from_bytes_be(x_bytes);
        let square = x.pow(3) + (&p - 3u8) * &x + b;
        // This power is a square root because p leaves 3 when divided by 4.
        let root = square.modpow(&((&p + 1u8) >> 2), &p);
        let y = match root.bit(0) == (*sign == 3) {
            true => root,
            false => p - root,
        };
        let mut y = y.to_bytes_le();
        y.resize(self.p.len() / 2, 0);
        y.reverse();
        let [x, y] = [x_bytes, &y].map(|it| URL_SAFE_NO_PAD.encode(it));
        Some(json!({"kty": "EC", "crv": self.name, "x": x, "y": y}))
    }
}
