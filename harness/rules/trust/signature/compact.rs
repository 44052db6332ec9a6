//! The parts of a JWS in compact form.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::Value;

use super::algorithm::Algorithm;
use crate::rules::json;

/// In base64url. As a value, a header can take some 70 times as much.
pub const MAX_HEADER: usize = 1 << 20;

pub struct Jws {
    pub algorithm: &'static Algorithm,
    pub kid: Option<String>,
    /// The header as received, a dot, and the rebuilt payload.
    pub input: Vec<u8>,
    pub signature: Vec<u8>,
}

pub fn decode(text: &str) -> Option<Vec<u8>> {
    URL_SAFE_NO_PAD.decode(text).ok()
}

/// The protected header of a JWS in compact form.
pub fn header(jws: &str) -> Option<Value> {
    let bytes = decode(jws.split('.').next().filter(|it| it.len() <= MAX_HEADER)?)?;
    let header = json::exact(str::from_utf8(&bytes).ok()?, &mut Vec::new()).ok();
    header.filter(Value::is_object)
}
