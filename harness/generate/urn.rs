//! Identifiers (ARD 0.91 Appendix C).
//!
//! A valid one for 0.91 fits both grammars that were published under that number (A01).

use arbitrary::Result;

use super::generator::{self, DIGITS, Fault, Generator, LOWER};
use super::hostile;
use crate::catalogue::{Grammar, Req, req};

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

    fn segment(&mut self, d: &mut Generator) -> &mut String {
        let at = d.between(0, self.segments.len() - 1);
        &mut self.segments[at]
    }
}

const FAULTS: &[Fault<Urn>] = &[
    (req!("urn.prefix"), |d, urn| {
        let other = match d.edition.traits().identifier_prefix.as_str() {
            "urn:ai:" => "urn:air:",
            _ => "urn:ai:",
        };
        let choices = [other, "", "urn:", "air:", "urn:ard:", "urn:air.", "urn::"];
        urn.prefix = d.pick(&choices).to_owned();
    }),
    (req!("urn.prefix"), |d, urn| {
        let letters = d.pick(&[0..3, 4..6, 0..1, 5..6, 0..urn.prefix.len()]);
        urn.prefix[letters].make_ascii_uppercase();
    }),
    (req!("urn.prefix"), |d, urn| {
        urn.prefix.insert_str(0, &d.run(" \t\nx<:", 1, 1));
    }),
    (req!("urn.name-required"), |_, urn| urn.segments.clear()),
    (req!("urn.no-empty-segment"), |d, urn| {
        // With a second name the gap would be a third segment, which 0.91-kind forbids as well.
        urn.segments.truncate(1);
        urn.segments.insert(d.between(0, 1), String::new());
    }),
    (req!("urn.no-empty-segment"), |d, urn| {
        urn.segment(d).clear();
    }),
    (req!("urn.publisher-charset"), |d, urn| {
        let stray = match d.between(0, 2) {
            0 => d.run("_/@~+*", 1, 1),
            1 => d.run(BARRED, 1, 1),
            _ => d.letter(false).to_string(),
        };
        urn.publisher = format!("{}{stray}{}", d.word(), domain(d));
    }),
    (req!("urn.publisher-dns-syntax"), |d, urn| {
        urn.publisher = format!("{}..{}", d.word(), domain(d));
    }),
    (req!("urn.publisher-dns-syntax"), |d, urn| {
        let label = "a".repeat(d.pick(&[64, 65, 128]));
        urn.publisher = format!("{label}.{}", domain(d));
    }),
    (req!("urn.publisher-dns-syntax"), |d, urn| {
        let length = d.pick(&[254, 255, 256, 1000]);
        urn.publisher = padded(domain(d), length);
    }),
    (req!("urn.publisher-fqdn"), |d, urn| {
        urn.publisher = d.pick(&["example", "test", "localhost"]).to_owned();
    }),
    (req!("urn.publisher-fqdn"), |d, urn| {
        urn.publisher = format!("127.0.0.{}", d.between(1, 254));
    }),
    (req!("urn.segment-charset"), |d, urn| {
        let stray = match d.between(0, 2) {
            0 if d.edition.traits().identifier_grammar == Grammar::Plain => d.run(WIDE, 1, 1),
            0 | 1 => d.run(BARRED, 1, 1),
            _ => d.letter(false).to_string(),
        };
        // A fresh word, so that the stray character cannot split an escape.
        let mut word = d.word().to_owned();
        d.splice(&mut word, &stray);
        *urn.segment(d) = word;
    }),
    (req!("urn.kind.max-segments"), |d, urn| {
        urn.segments = d.several(3, 6, plain);
    }),
    (req!("urn.kind.percent-valid"), |d, urn| {
        let escape = d.pick(&["%", "%2", "%G0", "%0G", "%%20", "%u0041", "%-1", "%+1"]);
        urn.segments[0].push_str(escape);
    }),
];

pub fn rules() -> Vec<Req> {
    generator::rules(FAULTS)
}

/// An identifier that is valid, unless `broken` is one of [`rules`].
pub fn make(d: &mut Generator, broken: Option<Req>) -> Urn {
    let traits = d.edition.traits();
    let most = match traits.identifier_grammar {
        Grammar::Plain => 5,
        Grammar::Either | Grammar::NameAndKind => 2,
    };
    let mut urn = Urn {
        prefix: traits.identifier_prefix.clone(),
        publisher: publisher(d),
        segments: d.several(1, most, plain),
    };
    if traits.identifier_grammar == Grammar::NameAndKind {
        for piece in d.several(0, 2, wide) {
            urn.segments[0].push_str(&piece);
        }
    }
    d.inflict(FAULTS, broken, &mut urn);
    urn
}

pub fn hostile(d: &mut Generator) -> Result<String> {
    let mut urn = make(d, None);
    match d.between(0, 5) {
        0 => *urn.segment(d) = hostile::text(d.u)?,
        1 => urn.publisher = format!("{}.{}", hostile::text(d.u)?, domain(d)),
        2 => urn.segments = vec![d.run(PLAIN, 0, 2); d.between(3, 3000)],
        3 => {
            // A long run that nearly matches is what makes a pattern backtrack.
            let run = d.run("a.-%2:", 1, 3).repeat(d.between(20, 3000));
            *urn.segment(d) = run + &d.run(BARRED, 0, 1);
        }
        4 => {
            let escapes = d.several(1, 6, |d| format!("%{:02x}", d.between(0, 255)));
            urn.segment(d).extend(escapes);
        }
        _ => {
            let (mut text, piece) = (urn.text(), hostile::text(d.u)?);
            d.splice(&mut text, &piece);
            return Ok(text);
        }
    }
    Ok(urn.text())
}

/// A name of two labels under `.example` or `.test`.
pub fn domain(d: &mut Generator) -> String {
    format!("{}.{}", label(d), d.pick(&["example", "test"]))
}

fn publisher(d: &mut Generator) -> String {
    let domain = domain(d);
    match d.between(0, 15) {
        0..=9 => domain,
        10..=13 => format!("{}.{domain}", d.several(1, 3, label).join(".")),
        14 => format!("{}.{domain}", "a".repeat(63)),
        _ => padded(domain, 253),
    }
}

fn label(d: &mut Generator) -> String {
    match d.between(0, 7) {
        0..=3 => d.word().to_owned(),
        4 => format!("{}-{}", d.word(), d.word()),
        5 => d.run(DIGITS, 1, 3) + d.word(),
        6 => d.run(LOWER, 0, 6) + &d.run(DIGITS, 1, 1),
        _ => "xn--bcher-kva".to_owned(),
    }
}

/// `name` with labels of a lawful size before it, `length` characters in all.
fn padded(mut name: String, length: usize) -> String {
    while name.len() < length {
        let room = length - name.len() - 1;
        name = format!("{}.{name}", "a".repeat(if room > 63 { 50 } else { room }));
    }
    name
}

fn plain(d: &mut Generator) -> String {
    match d.between(0, 3) {
        0 | 1 => d.word().to_owned(),
        2 => format!("{}-v{}.{}", d.word(), d.between(0, 9), d.between(0, 20)),
        _ => d.run(PLAIN, 1, 8),
    }
}

fn wide(d: &mut Generator) -> String {
    if d.one_in(3) {
        let bytes = d.letter(false).to_string().into_bytes();
        bytes.iter().map(|byte| format!("%{byte:02X}")).collect()
    } else {
        d.run(WIDE, 1, 1) + d.word()
    }
}
