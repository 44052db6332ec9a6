//! Identifiers: the parts join up again, and the verdict is that of the grammars, written plainly.

use arbitrary::{Result, Unstructured};

use crate::catalogue::Edition;
use crate::generate::{self, Kind};
use crate::properties::oracle::{accepts, agrees};
use crate::record::Judgement;
use crate::rules::urn;

/// The two grammars of ruling A01, for what follows the publisher and its colon.
fn is_nested(name: &str) -> bool {
    let fits = |byte| matches!(byte, b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-');
    name.split(':')
        .all(|it| !it.is_empty() && it.bytes().all(fits))
}

fn is_kind(name: &str) -> bool {
    let is_segment = |mut rest: &[u8]| {
        let is_empty = rest.is_empty();
        loop {
            rest = match rest {
                [b'%', a, b, rest @ ..] if a.is_ascii_hexdigit() && b.is_ascii_hexdigit() => rest,
                [
                    b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'&'..=b'/',
                    rest @ ..,
                ]
                | [b'_' | b'~' | b'!' | b'$' | b';' | b'=' | b'@', rest @ ..] => rest,
                _ => return rest.is_empty() && !is_empty,
            }
        }
    };
    let (name, kind) = name.split_once(':').unwrap_or((name, name));
    is_segment(name.as_bytes()) && is_segment(kind.as_bytes())
}

pub fn generated(u: &mut Unstructured<'_>) -> Result<()> {
    let edition = *u.choose(&Vec::from_iter(Edition::all()))?;
    let sample = generate::sample(u, Kind::Urn, edition)?;
    let j = judged(&String::from_utf8_lossy(&sample.bytes), edition);
    agrees(&j, sample.intent, &sample.bytes);
    raw(&sample.bytes);
    Ok(())
}

pub fn raw(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    let valid = |text: &str, edition| accepts(&judged(text, edition));
    let rest = text.strip_prefix("urn:air:").unwrap_or_default();
    let (publisher, name) = rest.split_once(':').unwrap_or_default();
    let in_domain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'-';
    let has_domain = !publisher.is_empty() && publisher.bytes().all(in_domain);
    let (nested, kind) = (is_nested(name), is_kind(name));
    let (old, either, new) = (
        valid(text, Edition::V09),
        valid(text, Edition::V091),
        valid(text, Edition::V091Kind),
    );
    assert!(has_domain && nested || !old, "0.9 accepts {text:?}");
    assert!(has_domain && kind || !new, "0.91-kind accepts {text:?}");
    assert!(either || !(old || new), "0.91 refuses {text:?}");

    // With a publisher that is certainly valid, the grammar alone decides.
    if rest.contains(':') {
        // Nobody can own this name, yet it draws no remark as an example.
        let moved = ["urn:air:ard.arpa:", name].concat();
        assert_eq!(valid(&moved, Edition::V09), nested, "{moved:?}");
        assert_eq!(valid(&moved, Edition::V091), nested || kind, "{moved:?}");
        assert_eq!(valid(&["urn:ai:", rest].concat(), Edition::Launch), old);
    }
}

fn judged(text: &str, edition: Edition) -> Judgement {
    let mut j = Judgement::new(edition);
    match urn::judge(text, "", &mut j) {
        Some(parts) => {
            let joined = [parts.publisher, &parts.segments.join(":")].join(":");
            assert_eq!(text.splitn(3, ':').nth(2), Some(joined.as_str()));
            assert_eq!(urn::publisher(text), Some(parts.publisher));
        }
        None => assert!(!accepts(&j), "{text:?} has no parts, yet passes"),
    }
    j
}
