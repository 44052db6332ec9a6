//! Content codings: what is decoded fits the limit, and a tighter limit refuses just what it must.
//!
//! The input is a `Content-Encoding`, a line break, and the body.

use std::io::Read as _;

use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use reqwest::header::{CONTENT_ENCODING, HeaderMap, HeaderValue};

use crate::transport::coding::{self, Undecoded};

const LIMIT: usize = 1 << 16;

pub fn seeds() -> Vec<Vec<u8>> {
    let plain = &br#"{"entries": [], "more": "entries entries"}"#[..];
    let (mut gzip, mut deflate) = (b"gzip\n".to_vec(), b"identity, Deflate\n".to_vec());
    GzEncoder::new(plain, Compression::best())
        .read_to_end(&mut gzip)
        .unwrap();
    ZlibEncoder::new(plain, Compression::best())
        .read_to_end(&mut deflate)
        .unwrap();
    // Each holds one stored block. The second zstd stream begins with a skippable frame.
    let stored: [&[u8]; 3] = [
        b"br\n\x0b\x02\x80tides\x03",
        b"zstd\n\x28\xb5\x2f\xfd\x20\x05\x29\x00\x00tides",
        b"zstd\n\x50\x2a\x4d\x18\x01\x00\x00\x00x\x28\xb5\x2f\xfd\x20\x05\x29\x00\x00tides",
    ];
    [vec![gzip, deflate], stored.map(Vec::from).to_vec()].concat()
}

pub fn raw(input: &[u8]) {
    let mut parts = input.splitn(2, |byte| *byte == b'\n');
    let (Some(Ok(label)), Some(body)) = (parts.next().map(HeaderValue::from_bytes), parts.next())
    else {
        return;
    };
    let codings = coding::of(&HeaderMap::from_iter([(CONTENT_ENCODING, label)]));
    let decode = |limit| coding::decode(&codings, body.to_vec(), limit);
    let Ok(plain) = decode(LIMIT) else { return };
    assert!(plain.len() <= LIMIT.max(body.len()));
    if codings.len() == 1 && !plain.is_empty() {
        assert_eq!(decode(plain.len() - 1), Err(Undecoded::TooLarge));
        assert_eq!(decode(plain.len()), Ok(plain));
    }
}
