//! Takes secrets out of a record, also where the target echoed them in part or encoded.
//!
//! This happens after judgement: rewriting an answer first could turn a good one into a bad one.
//! A message may therefore have cut a secret short, so pieces are searched for as well.

mod fold;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::fold::fold;
use super::{Body, Exchange, Finding, REDACTED, Record};
use crate::catalogue::data;

/// Any this many characters of a secret in a row are taken out. Fewer turn up by chance.
pub const PIECE: usize = 12;
/// The same beside the ellipsis that marks where a text was cut.
const CUT_PIECE: usize = 6;
/// A shorter secret is taken out only where it is a whole word.
const INSIDE_WORDS: usize = 8;
/// The shortest and the longest text that can be searched for.
const SHORTEST: usize = 3;
const LONGEST: usize = 16;

/// A folded text: its length, and its bytes as a number.
type Key = (usize, u128);

#[derive(Clone, Default)]
pub struct Redactor {
    needles: HashMap<Key, Needle>,
    /// For each [`bucket`], one bit for each length of the needles in it. It spares most lookups.
    lengths: Vec<u32>,
    /// The runs of ordinary words in secrets that have a random part too.
    phrases: HashSet<Vec<u8>>,
}

#[derive(Clone, Copy)]
struct Needle {
    /// How many of its last bytes are secret.
    hidden: usize,
    whole_word: bool,
    /// It also stands in public text, so it is taken out only as part of a longer piece.
    public: bool,
}

impl Redactor {
    /// Takes `secret` out wherever it stands, also in base64 and hex.
    pub fn hide(&mut self, secret: &str) {
        let plain = folded(secret);
        self.hide_pieces(&plain);
        for length in CUT_PIECE..plain.len().min(PIECE) {
            let (start, end) = (&plain[..length], &plain[plain.len() - length..]);
            for piece in [[start, "…".as_bytes()], ["…".as_bytes(), end]] {
                self.insert(&piece.concat(), LONGEST, false);
            }
        }
        let parts = Vec::from_iter(secret.split_inclusive(['-', '_', '.']));
        let is_word = |part: &&str| is_word(part.trim_end_matches(['-', '_', '.']));
        for words in parts
            .split(|it| !is_word(it))
            .filter(|it| it.len() < parts.len())
        {
            for phrase in (2..=words.len().min(PIECE)).flat_map(|count| words.windows(count)) {
                self.phrases.insert(trimmed(phrase.concat().as_bytes()));
            }
        }
        let encoded = encodings(secret.as_bytes());
        for text in encoded.iter().filter(|text| text.len() >= INSIDE_WORDS) {
            self.hide_pieces(&folded(text));
        }
    }

    /// Takes a short `value` out where it follows `before`, as in a URL's query.
    pub fn hide_after(&mut self, before: &str, value: &str) {
        let (before, value) = (folded(before), folded(value));
        if (1..PIECE).contains(&value.len()) {
            self.insert(&[before, value.clone()].concat(), value.len(), true);
        }
    }

    /// Says that `text` is public, so that finding a part of it gives nothing away.
    pub fn spare(&mut self, text: &[u8]) {
        let mut found = Vec::new();
        self.search(text, |key, _| found.push(key));
        for key in found {
            self.needles.entry(key).and_modify(|it| it.public = true);
        }
    }

    pub fn finds(&self, text: &str) -> bool {
        self.redacted(text.as_bytes()).is_some()
    }

    /// Says whether anything was taken out.
    pub fn text(&self, text: &mut String) -> bool {
        let redacted = self.redacted(text.as_bytes());
        redacted
            .map(|bytes| *text = String::from_utf8_lossy(&bytes).into_owned())
            .is_some()
    }

    /// Redacts every string and key. Says whether anything was taken out.
    pub fn value(&self, value: &mut Value) -> bool {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => (items.iter_mut()).fold(false, |any, it| self.value(it) | any),
            Value::Object(members) => {
                let mut changed = false;
                for (mut key, mut member) in std::mem::take(members) {
                    changed |= self.text(&mut key) | self.value(&mut member);
                    members.insert(key, member);
                }
                changed
            }
            _ => false,
        }
    }

    /// Redacts the record as it is stored, so that no member can be forgotten.
    pub fn record(&self, record: &mut Record) -> serde_json::Result<()> {
        if self.needles.is_empty() {
            return Ok(());
        }
        // The exchanges can fill most of the memory, so they are never copied all at once.
        let mut exchanges = std::mem::take(&mut record.exchanges);
        exchanges.iter_mut().try_for_each(|it| self.exchange(it))?;
        self.stored(record)?;
        record.exchanges = exchanges;
        let findings = record.results.iter_mut().flat_map(|it| &mut it.findings);
        let places = findings.flat_map(Finding::places_mut);
        for source in places.filter_map(|place| place.source.as_mut()) {
            if source.snippet.contains(REDACTED) {
                source.underline = (0, source.snippet.len());
            }
        }
        Ok(())
    }

    /// Bodies are searched as bytes, since one that is not UTF-8 is stored in base64.
    fn exchange(&self, exchange: &mut Exchange) -> serde_json::Result<()> {
        let taken = Vec::from_iter(bodies(exchange).map(std::mem::take));
        self.stored(exchange)?;
        for (place, Body(bytes)) in bodies(exchange).zip(taken) {
            *place = Body(self.redacted(&bytes).unwrap_or(bytes));
        }
        Ok(())
    }

    fn stored<T: Serialize + DeserializeOwned>(&self, item: &mut T) -> serde_json::Result<()> {
        let mut value = serde_json::to_value(&*item)?;
        if self.value(&mut value) {
            *item = serde_json::from_value(value)?;
        }
        Ok(())
    }

    /// `None` when there is nothing to take out.
    fn redacted(&self, text: &[u8]) -> Option<Vec<u8>> {
        // Matches that touch are joined, each with whether any part of it is not public.
        let mut runs: Vec<(Range<usize>, bool)> = Vec::new();
        self.search(text, |key, mut span| {
            let mut secret = !self.needles[&key].public;
            while let Some((last, was)) = runs.pop_if(|(last, _)| last.end >= span.start) {
                (span.start, secret) = (span.start.min(last.start), secret || was);
            }
            runs.push((span, secret));
        });
        runs.retain(|(span, secret)| {
            *secret && !self.phrases.contains(&trimmed(&text[span.clone()]))
        });
        let (mut kept, mut from) = (Vec::new(), 0);
        for (span, _) in &runs {
            kept.extend(text[from..span.start].iter().chain(REDACTED.as_bytes()));
            from = span.end;
        }
        (!runs.is_empty()).then(|| [&kept, &text[from..]].concat())
    }

    /// Reports each needle in `text` with the span to hide, in the order in which they end.
    fn search(&self, text: &[u8], mut found: impl FnMut(Key, Range<usize>)) {
        if self.needles.is_empty() {
            return;
        }
        // The latest bytes, and in a ring the place at which each begins.
        let (mut window, mut starts, mut count) = (0_u128, [0; LONGEST], 0);
        let mut bytes = fold(text).peekable();
        while let Some((byte, span)) = bytes.next() {
            window = window << 8 | u128::from(byte);
            starts[count % LONGEST] = span.start;
            count += 1;
            let lengths = self.lengths[bucket(window)];
            if lengths == 0 {
                continue;
            }
            for length in (SHORTEST..=LONGEST).filter(|length| lengths >> length & 1 == 1) {
                let key = (length, window & u128::MAX >> (8 * (LONGEST - length)));
                let Some(needle) = self.needles.get(&key) else {
                    continue;
                };
                let in_word = |byte: u8| byte.is_ascii_alphanumeric();
                if needle.whole_word
                    && (in_word((window >> (8 * needle.hidden)) as u8)
                        || bytes.peek().is_some_and(|(next, _)| in_word(*next)))
                {
                    continue;
                }
                found(key, starts[(count - needle.hidden) % LONGEST]..span.end);
            }
        }
    }

    fn hide_pieces(&mut self, text: &[u8]) {
        for piece in text.windows(text.len().clamp(SHORTEST, PIECE)) {
            self.insert(piece, LONGEST, piece.len() < INSIDE_WORDS);
        }
    }

    fn insert(&mut self, text: &[u8], hidden: usize, whole_word: bool) {
        let length = text.len().min(LONGEST);
        let number = (text.iter()).fold(0, |number, byte| number << 8 | u128::from(*byte));
        let needle = Needle {
            hidden: hidden.min(length),
            whole_word,
            public: false,
        };
        self.needles.insert((length, number), needle);
        self.lengths.resize(BUCKETS, 0);
        self.lengths[bucket(number)] |= 1 << length;
    }
}

const BUCKETS: usize = 65_521;

/// A hash of the last [`SHORTEST`] bytes, which every needle has.
fn bucket(window: u128) -> usize {
    (window as usize & 0xff_ffff) % BUCKETS
}

/// Whether a text could be an ordinary word, and not the random part of a secret.
pub fn is_word(text: &str) -> bool {
    (1..PIECE).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_lowercase())
}

/// The folded text without the punctuation at its ends.
fn trimmed(text: &[u8]) -> Vec<u8> {
    let start = text.iter().position(u8::is_ascii_alphanumeric).unwrap_or(0);
    let last = text.iter().rposition(u8::is_ascii_alphanumeric);
    folded(&text[start..last.map_or(0, |at| at + 1)])
}

fn folded(text: impl AsRef<[u8]>) -> Vec<u8> {
    fold(text.as_ref()).map(|(byte, _)| byte).collect()
}

/// The hex of a secret, and its base64 at each of the three places that it can have in a longer text.
fn encodings(secret: &[u8]) -> Vec<String> {
    let mut all = vec![data::hex(secret)];
    for (shift, engine) in (0..3).flat_map(|it| [(it, STANDARD_NO_PAD), (it, URL_SAFE_NO_PAD)]) {
        let text = engine.encode([&[0; 2][..shift], secret].concat());
        // A character at either end may hold bits of the neighbouring text.
        let own = (shift * 8).div_ceil(6)..(shift + secret.len()) * 8 / 6;
        all.extend(text.get(own).map(str::to_owned));
    }
    all
}

fn bodies(exchange: &mut Exchange) -> impl Iterator<Item = &mut Body> {
    let answer = exchange.response.as_mut().map(|it| &mut it.body);
    exchange.request.body.iter_mut().chain(answer)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(prepare: impl FnOnce(&mut Redactor), text: &str) -> String {
        let (mut redactor, mut text) = (Redactor::default(), text.to_owned());
        prepare(&mut redactor);
        redactor.text(&mut text);
        text
    }

    #[test]
    fn a_token_is_found_escaped_encoded_in_part_and_cut_short() {
        for echo in [
            "abc/def+ghi=jklMNOP",
            r"abc\/def\u002bghi=jklMNOP",
            "abc%2Fdef%2Bghi%3DjklMNOP",
            "def+ghi=jklm",
            "abc/de…",
            "…klMNOP",
            "YWJjL2RlZitnaGk9amtsTU5PU",
            "6162632f6465662b",
        ] {
            let hide = |it: &mut Redactor| it.hide("abc/def+ghi=jklMNOP");
            assert_eq!(redacted(hide, &format!("<{echo}>")), "<[redacted]>");
        }
    }

    #[test]
    fn the_ordinary_words_of_a_token_stay() {
        let text = "an internal registry, urn:air:a.example:internal-registry, internal-registry-2";
        assert_eq!(redacted(|it| it.hide("internal-registry-4f9a"), text), text);
    }

    #[test]
    fn a_short_secret_goes_only_as_a_whole_word() {
        let got = redacted(|it| it.hide("Pass9x"), "kim:pass9x@ bypass9x pass9xl");
        assert_eq!(got, "kim:[redacted]@ bypass9x pass9xl");
        let got = redacted(|it| it.hide_after("pin=", "12"), "12 ?pin=12&pin=123");
        assert_eq!(got, "12 ?pin=[redacted]&pin=123");
    }

    #[test]
    fn public_text_goes_only_with_the_rest_of_the_secret() {
        let prepare = |it: &mut Redactor| {
            it.hide("harbour7-prod-4f9a");
            it.spare(b"https://harbour7-prod.example/");
        };
        let got = redacted(prepare, "harbour7-prod.example harbour7-prod-4f9a");
        assert_eq!(got, "harbour7-prod.example [redacted]");
    }

    #[test]
    fn a_passphrase_has_no_ordinary_part() {
        let got = redacted(|it| it.hide("correct-horse-battery"), "a correct-horse");
        assert_eq!(got, "a [redacted]");
    }
}
