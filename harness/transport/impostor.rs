//! Made-up credentials in the shape of the user's, so that they get as far as the check of a value.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

/// Any other first word could be a part of the secret.
const SCHEMES: [&str; 7] = [
    "apikey", "api-key", "basic", "bearer", "dpop", "key", "token",
];
const SEPARATORS: &[u8] = b" \",-.:;=_";

/// The value to send in place of `real`.
pub fn value(name: &str, real: &[u8]) -> Vec<u8> {
    let (scheme, secret) = real.split_at(scheme(real).len());
    let wrong = if scheme.eq_ignore_ascii_case(b"basic ") {
        let login = STANDARD.decode(secret.trim_ascii());
        let login = login.unwrap_or_else(|_| b"user:password".to_vec());
        STANDARD.encode(unlike(&login)).into_bytes()
    } else if name == "cookie" {
        let cookies = secret.split(|byte| *byte == b';').map(|cookie| {
            let equals = cookie.iter().position(|byte| *byte == b'=');
            let (name, value) = cookie.split_at(equals.map_or(0, |at| at + 1));
            [name, &unlike(value)].concat()
        });
        Vec::from_iter(cookies).join(&b';')
    } else {
        unlike(secret)
    };
    [scheme, &wrong].concat()
}

/// What a record shows of it. Its shape would tell of the secret's.
pub fn shown(real: &[u8]) -> String {
    format!("{}made-up", String::from_utf8_lossy(scheme(real)))
}

/// With the space after it. Empty if there is none.
fn scheme(value: &[u8]) -> &[u8] {
    let is_known = |word: &[u8]| {
        SCHEMES
            .iter()
            .any(|it| word.eq_ignore_ascii_case(it.as_bytes()))
    };
    let end = value.iter().position(|byte| *byte == b' ');
    let end = end.filter(|end| is_known(&value[..*end]));
    &value[..end.map_or(0, |end| end + 1)]
}

/// Keeps the length and the separators, and changes every other byte. Hex stays hex.
fn unlike(secret: &[u8]) -> Vec<u8> {
    let other = |byte: &u8| {
        let class = match byte {
            _ if SEPARATORS.contains(byte) => return *byte,
            b'0'..=b'9' => b'0'..=b'9',
            b'A'..=b'Z' => b'A'..=b'F',
            _ => b'a'..=b'f',
        };
        let others = Vec::from_iter(class.filter(|it| it != byte));
        fastrand::choice(others).unwrap_or(b'x')
    };
    let mut wrong = Vec::from_iter(secret.iter().map(other));
    if wrong == secret {
        wrong.push(b'a');
    }
    wrong
}
