//! Identifiers (ARD 0.91 Appendix C).
//!
//! A valid one for 0.91 fits both grammars that were published under that number (A01).

use arbitrary::Result;

use super::generator::{self, DIGITS, Generator, LOWER, Mutation, mutations};
use super::hostile;
use crate::catalogue::{Grammar, Req};

const PLAIN: &str = "abcxyzABCXYZ0189._-";
/// What only the grammar of 0.91-kind allows in a name, beside escapes.
const WIDE: &str = "/@~!$&'()*+,;=";
/// What no grammar allows anywhere.
const BARRED: &str = " \t\n\r\0\u{7f}?#\"<>[]\\^`{|}";

pub struct Urn {
    prefix: String,
    pub publisher: String,
    segments: Vec<String>,
}

impl Urn {
    pub fn text(&self) -> String {
        let segments = self.segments.iter().map(|segment| format!(":{segment}"));
        let rest = String::from_iter(segments);
        format!("{}{}{rest}", self.prefix, self.publisher)
    }

    fn segment(&mut self, g: &mut Generator) -> &mut String {
        let at = g.between(0, self.segments.len() - 1);
        &mut self.segments[at]
    }
}

const MUTATIONS: &[Mutation<Urn>] = mutations! {
    "urn.prefix": |g, urn| {
        let other = match g.edition.traits().identifier_prefix.as_str() {
            "urn:ai:" => "urn:air:",
            _ => "urn:ai:",
        };
        let choices = [other, "", "urn:", "air:", "urn:ard:", "urn:air.", "urn::"];
        urn.prefix = g.pick(&choices).to_owned();
    };
    "urn.prefix": |g, urn| {
        let letters = g.pick(&[0..3, 4..6, 0..1, 5..6, 0..urn.prefix.len()]);
        urn.prefix[letters].make_ascii_uppercase();
    };
    "urn.prefix": |g, urn| urn.prefix.insert_str(0, &g.run(" \t\nx<:", 1, 1));
    "urn.name-required": |_, urn| urn.segments.clear();
    "urn.no-empty-segment": |g, urn| {
        // With a second name the gap would be a third segment, which 0.91-kind forbids as well.
        urn.segments.truncate(1);
        urn.segments.insert(g.between(0, 1), String::new());
    };
    "urn.no-empty-segment": |g, urn| urn.segment(g).clear();
    "urn.publisher-charset": |g, urn| {
        let stray = match g.between(0, 2) {
            0 => g.run("_/@~+*", 1, 1),
            1 => g.run(BARRED, 1, 1),
            _ => g.letter(false).to_string(),
        };
        urn.publisher = format!("{}{stray}{}", g.word(), domain(g));
    };
    "urn.publisher-dns-syntax": |g, urn| urn.publisher = format!("{}..{}", g.word(), domain(g));
    "urn.publisher-dns-syntax": |g, urn| {
        let label = "a".repeat(g.pick(&[64, 65, 128]));
        urn.publisher = format!("{label}.{}", domain(g));
    };
    "urn.publisher-dns-syntax": |g, urn| {
        let length = g.pick(&[254, 255, 256, 1000]);
        urn.publisher = padded(domain(g), length);
    };
    "urn.publisher-fqdn": |g, urn| {
        urn.publisher = g.pick(&["example", "test", "localhost"]).to_owned();
    };
    "urn.publisher-fqdn": |g, urn| urn.publisher = format!("127.0.0.{}", g.between(1, 254));
    "urn.segment-charset": |g, urn| {
        let stray = match g.between(0, 2) {
            0 if g.edition.traits().identifier_grammar == Grammar::Plain => g.run(WIDE, 1, 1),
            0 | 1 => g.run(BARRED, 1, 1),
            _ => g.letter(false).to_string(),
        };
        // A fresh word, so that the stray character cannot split an escape.
        let mut word = g.word().to_owned();
        g.splice(&mut word, &stray);
        *urn.segment(g) = word;
    };
    "urn.kind.max-segments": |g, urn| urn.segments = g.several(3, 6, plain);
    "urn.kind.percent-valid": |g, urn| {
        let escape = g.pick(&["%", "%2", "%G0", "%0G", "%%20", "%u0041", "%-1", "%+1"]);
        urn.segments[0].push_str(escape);
    };
};

pub fn rules() -> Vec<Req> {
    generator::rules(MUTATIONS)
}

/// An identifier that is valid, unless `broken` is one of [`rules`].
pub fn make(g: &mut Generator, broken: Option<Req>) -> Urn {
    let traits = g.edition.traits();
    let most = match traits.identifier_grammar {
        Grammar::Plain => 5,
        Grammar::Either | Grammar::NameAndKind => 2,
    };
    let mut urn = Urn {
        prefix: traits.identifier_prefix.clone(),
        publisher: publisher(g),
        segments: g.several(1, most, plain),
    };
    if traits.identifier_grammar == Grammar::NameAndKind {
        for piece in g.several(0, 2, wide) {
            urn.segments[0].push_str(&piece);
        }
    }
    g.mutate(MUTATIONS, broken, &mut urn);
    urn
}

pub fn hostile(g: &mut Generator) -> Result<String> {
    let mut urn = make(g, None);
    match g.between(0, 5) {
        0 => *urn.segment(g) = hostile::text(g.u)?,
        1 => urn.publisher = format!("{}.{}", hostile::text(g.u)?, domain(g)),
        2 => urn.segments = vec![g.run(PLAIN, 0, 2); g.between(3, 3000)],
        3 => {
            // A long run that nearly matches is what makes a pattern backtrack.
            let run = g.run("a.-%2:", 1, 3).repeat(g.between(20, 3000));
            *urn.segment(g) = run + &g.run(BARRED, 0, 1);
        }
        4 => {
            let escapes = g.several(1, 6, |g| format!("%{:02x}", g.between(0, 255)));
            urn.segment(g).extend(escapes);
        }
        _ => {
            let (mut text, piece) = (urn.text(), hostile::text(g.u)?);
            g.splice(&mut text, &piece);
            return Ok(text);
        }
    }
    Ok(urn.text())
}

/// A name of two labels under `.example` or `.test`.
pub fn domain(g: &mut Generator) -> String {
    format!("{}.{}", label(g), g.pick(&["example", "test"]))
}

fn publisher(g: &mut Generator) -> String {
    let domain = domain(g);
    match g.between(0, 15) {
        0..=9 => domain,
        10..=13 => format!("{}.{domain}", g.several(1, 3, label).join(".")),
        14 => format!("{}.{domain}", "a".repeat(63)),
        _ => padded(domain, 253),
    }
}

fn label(g: &mut Generator) -> String {
    match g.between(0, 7) {
        0..=3 => g.word().to_owned(),
        4 => format!("{}-{}", g.word(), g.word()),
        5 => g.run(DIGITS, 1, 3) + g.word(),
        6 => g.run(LOWER, 0, 6) + &g.run(DIGITS, 1, 1),
        _ => "xn--bcher-kva".to_owned(),
    }
}

/// `name` with labels of a valid size before it, `length` characters in all.
fn padded(mut name: String, length: usize) -> String {
    while name.len() < length {
        let room = length - name.len() - 1;
        name = format!("{}.{name}", "a".repeat(if room > 63 { 50 } else { room }));
    }
    name
}

fn plain(g: &mut Generator) -> String {
    match g.between(0, 3) {
        0 | 1 => g.word().to_owned(),
        2 => format!("{}-v{}.{}", g.word(), g.between(0, 9), g.between(0, 20)),
        _ => g.run(PLAIN, 1, 8),
    }
}

fn wide(g: &mut Generator) -> String {
    if g.one_in(3) {
        let bytes = g.letter(false).to_string().into_bytes();
        bytes.iter().map(|byte| format!("%{byte:02X}")).collect()
    } else {
        g.run(WIDE, 1, 1) + g.word()
    }
}
