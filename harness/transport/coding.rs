//! Undoes the content codings of a response (RFC 9110 §8.4), within a limit on size.

use std::io::{self, Read};

use brotli_decompressor::{BrotliDecoderParameter, Decompressor};
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use reqwest::header::{CONTENT_ENCODING, HeaderMap};
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use crate::record::quote;

/// `deflate` is read but not asked for, since some servers send it without its zlib wrapper.
pub const ACCEPTED: &str = "gzip, br, zstd";
/// Each coding may cost as much as a whole body.
const MAX_CODINGS: usize = 5;
/// The most that RFC 9659 lets a server use. A larger window is read if the limit covers it.
const ZSTD_WINDOW: usize = 8 << 20;

#[derive(Debug, PartialEq)]
pub enum Undecoded {
    TooLarge,
    Unreadable(String),
}

/// The codings that were applied, in that order and in lower case.
pub fn of(headers: &HeaderMap) -> Vec<String> {
    let mut codings = Vec::new();
    for line in headers.get_all(CONTENT_ENCODING) {
        let line = String::from_utf8_lossy(line.as_bytes()).to_ascii_lowercase();
        let named = line.split(',').map(str::trim);
        let applied = named.filter(|name| !matches!(*name, "" | "identity"));
        codings.extend(applied.map(str::to_owned));
    }
    codings
}

/// No step may give more than `limit` bytes.
pub fn decode(codings: &[String], mut body: Vec<u8>, limit: usize) -> Result<Vec<u8>, Undecoded> {
    if codings.len() > MAX_CODINGS {
        let message = format!("the body has over {MAX_CODINGS} content codings");
        return Err(Undecoded::Unreadable(message));
    }
    for coding in codings.iter().rev() {
        // Servers label even an empty body.
        if body.is_empty() {
            break;
        }
        let (coded, mut plain) = (body.as_slice(), Vec::new());
        let name = quote(coding);
        let read = match coding.as_str() {
            "gzip" | "x-gzip" => fill(MultiGzDecoder::new(coded), &mut plain, limit),
            "deflate" => fill(ZlibDecoder::new(coded), &mut plain, limit),
            "br" => brotli(coded, &mut plain, limit),
            "zstd" => zstd(coded, &mut plain, limit),
            _ => {
                return Err(Undecoded::Unreadable(format!(
                    "the Content-Encoding {name} is not one that we asked for ({ACCEPTED})"
                )));
            }
        };
        read.map_err(|error| {
            Undecoded::Unreadable(format!(
                "the body cannot be decoded as its Content-Encoding {name}: {error}"
            ))
        })?;
        if plain.len() > limit {
            return Err(Undecoded::TooLarge);
        }
        body = plain;
    }
    Ok(body)
}

/// Reads on until `plain` is one byte over the limit.
fn fill(decoder: impl Read, plain: &mut Vec<u8>, limit: usize) -> io::Result<()> {
    let room = limit.saturating_add(1).saturating_sub(plain.len());
    decoder.take(room as u64).read_to_end(plain).map(drop)
}

fn brotli(coded: &[u8], plain: &mut Vec<u8>, limit: usize) -> io::Result<()> {
    let mut decoder = Decompressor::new(coded, 1 << 16);
    // A large window is no part of RFC 7932, and may take a gibibyte.
    decoder.set_parameter(BrotliDecoderParameter::BROTLI_DECODER_PARAM_LARGE_WINDOW, 0);
    fill(decoder, plain, limit)
}

/// A stream is a row of frames, some of which hold no content (RFC 8878 §3.1).
fn zstd(mut coded: &[u8], plain: &mut Vec<u8>, limit: usize) -> io::Result<()> {
    let mut frames = FrameDecoder::new();
    frames.set_max_window_size(limit.max(ZSTD_WINDOW) as u64);
    while !coded.is_empty() {
        match StreamingDecoder::new_with_decoder(&mut coded, &mut frames) {
            Ok(frame) => fill(frame, plain, limit)?,
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                let rest = coded.get(length as usize..);
                coded = rest.ok_or(io::ErrorKind::UnexpectedEof)?;
                continue;
            }
            Err(error) => return Err(io::Error::other(error)),
        }
        if plain.len() > limit {
            break;
        }
        let stated = frames.get_checksum_from_data();
        if stated.is_some() && stated != frames.get_calculated_checksum() {
            return Err(io::Error::other("the checksum is wrong"));
        }
    }
    Ok(())
}
