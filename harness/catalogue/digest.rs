//! SHA-256 digests, as records and ids give them.

use std::sync::LazyLock;

use ring::digest::{Context, Digest, SHA256};

use super::data::{all, hex};

/// A SHA-256 over the path and content of every built-in data file.
pub fn of_suite() -> String {
    static DIGEST: LazyLock<String> = LazyLock::new(|| {
        let mut context = Context::new(&SHA256);
        for file in all().iter().filter(|file| !file.path.ends_with(".md")) {
            context.update(format!("{}\0{}\0", file.path, file.bytes.len()).as_bytes());
            context.update(file.bytes);
        }
        label(context.finish())
    });
    DIGEST.clone()
}

/// The SHA-256 of some bytes, as `sha256:<hex>`.
pub fn sha256(bytes: &[u8]) -> String {
    label(ring::digest::digest(&SHA256, bytes))
}

/// A SHA-256 digest as `sha256:<hex>`.
pub fn label(digest: Digest) -> String {
    format!("sha256:{}", hex(digest.as_ref()))
}

/// The first hex digits of a text's SHA-256, for an id.
pub fn short_hash(text: &str, digits: usize) -> String {
    let mut hash = hex(ring::digest::digest(&SHA256, text.as_bytes()).as_ref());
    hash.truncate(digits);
    hash
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first example of FIPS 180-2. Baselines name finds by these digits.
    #[test]
    fn a_short_hash_is_the_start_of_the_digest() {
        assert_eq!(short_hash("abc", 8), "ba7816bf");
        assert!(sha256(b"abc").starts_with("sha256:ba7816bf8f01cfea"));
    }
}
