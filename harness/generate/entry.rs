//! Entries (ARD 0.91 §4.2).

use arbitrary::Result;

use super::generator::{self, DIGITS, Fault, Generator, Type};
use super::tree::Tree;
use super::{context, hostile, trust, urn};
use crate::catalogue::{Req, Severity, req};

const MEDIA_TYPES: [&str; 7] = [
    "application/mcp-server-card+json",
    "application/a2a-agent-card+json",
    "application/agent-skills+md",
    "application/ai-registry+json",
    "text/markdown; charset=utf-8",
    "text/markdown;profile=\"urn:example:skill\"",
    "application/vnd.example.tides.v2+json",
];
/// The terms whose text a parser is likely to take apart.
const STRUCTURED: [&str; 4] = ["type", "updatedAt", "version", "@id"];

const FAULTS: &[Fault<Tree>] = &[
    (req!("entry.identifier-required"), |d, entry| {
        d.withhold(entry, "identifier", Type::Text);
    }),
    (req!("entry.display-name-required"), |d, entry| {
        d.withhold(entry, "displayName", Type::Text);
    }),
    (req!("entry.type-required"), |d, entry| {
        d.withhold(entry, "type", Type::Text);
    }),
    (req!("entry.url-xor-data"), |_, entry| {
        entry.remove("url");
        entry.remove("data");
    }),
    (req!("entry.url-xor-data"), |d, entry| {
        entry.set("url", d.address("harbour.example"));
        entry.set("data", d.of(Type::Object, 1));
    }),
    (req!("entry.url-xor-data"), |d, entry| {
        d.miscase(entry, "url");
        d.miscase(entry, "data");
    }),
    (req!("entry.url-xor-data"), |_, entry| {
        // A key counts even when its value is null (A14).
        let spare = entry.get("url").map_or("url", |_| "data");
        entry.set(spare, Tree::Null);
    }),
    (req!("entry.url-string"), |d, entry| {
        entry.remove("data");
        d.mistype(entry, "url", Type::Text);
    }),
    (req!("entry.url-string"), |d, entry| {
        let stray = d.pick(&[" ", "\n", "<", "\"", "\\", "{", "%zz"]);
        let url = format!("https://harbour.example/{}{stray}{}", d.word(), d.word());
        entry.remove("data");
        entry.set("url", if d.one_in(3) { "" } else { &url });
    }),
    (req!("entry.data-object"), |d, entry| {
        entry.remove("url");
        d.mistype(entry, "data", Type::Object);
    }),
    (req!("entry.queries-strings"), |d, entry| {
        entry.set("representativeQueries", not_strings(d));
    }),
    (req!("entry.capabilities-strings"), |d, entry| {
        entry.set("capabilities", not_strings(d));
    }),
    (req!("entry.tags-strings"), |d, entry| {
        entry.set("tags", not_strings(d));
    }),
    (req!("entry.description-string"), |d, entry| {
        d.mistype(entry, "description", Type::Text);
    }),
    (req!("entry.version-string"), |d, entry| {
        d.mistype(entry, "version", Type::Text);
    }),
    (req!("entry.updated-at-string"), |d, entry| {
        d.mistype(entry, "updatedAt", Type::Text);
    }),
    (req!("entry.metadata-object"), |d, entry| {
        d.mistype(entry, "metadata", Type::Object);
    }),
    (req!("entry.metadata-scalars"), |d, entry| {
        let (mut metadata, kind) = (metadata(d), d.pick(&[Type::Array, Type::Object]));
        metadata.set(d.word(), d.of(kind, 1));
        entry.set("metadata", metadata);
    }),
    (req!("jsonld.id-string"), |d, entry| {
        d.mistype(entry, "@id", Type::Text);
    }),
    (req!("jsonld.id-same-resource"), |d, entry| {
        if let Some(Tree::Text(identifier)) = entry.get("identifier") {
            let other = match d.one_in(2) {
                true => format!("{identifier}-{}", d.word()),
                false => format!("urn:air:elsewhere.test:{}", d.word()),
            };
            entry.set("@id", other);
        }
    }),
];

/// Its own requirements, and those of its parts.
pub fn rules() -> Vec<Req> {
    let own = generator::rules(FAULTS);
    [own, urn::rules(), context::rules(), trust::rules()].concat()
}

/// An entry that is valid, unless `broken` is one of [`rules`].
pub fn make(d: &mut Generator, broken: Option<Req>) -> Tree {
    let within = |rules: Vec<Req>| broken.is_some_and(|rule| rules.contains(&rule));
    let urn = urn::make(d, broken);
    let name = d.text();
    let mut entry = Tree::object([("identifier", urn.text().into()), ("displayName", name)]);
    entry.set("type", d.pick(&MEDIA_TYPES));
    if d.one_in(3) {
        entry.set("data", data(d));
    } else {
        let host = urn::domain(d);
        entry.set("url", d.address(&host));
    }
    describe(d, &mut entry);

    // These two repeat the identifier, and would repeat its fault.
    let named = !within(urn::rules()) && broken != Some(req!("entry.identifier-required"));
    if within(trust::rules()) || named && d.one_in(3) {
        entry.set("trustManifest", trust::make(d, &urn.publisher, broken));
    }
    if d.edition.traits().json_ld && named {
        d.maybe(&mut entry, "@id", |_| urn.text().into());
    }
    if within(context::rules()) || d.edition.traits().json_ld && d.one_in(3) {
        let (context, prefixes) = context::make(d, broken);
        entry.set("@context", context);
        for prefix in prefixes {
            let key = format!("{prefix}:{}", d.word());
            d.maybe(&mut entry, &key, |d| d.value(1));
        }
    }
    d.extend(&mut entry);
    d.inflict(FAULTS, broken, &mut entry);
    d.reorder(&mut entry);
    entry
}

fn describe(d: &mut Generator, entry: &mut Tree) {
    // From 0.91 on, an entry without them draws a warning.
    if req!("entry.queries-present").severity(d.edition, &[]) >= Severity::Warn || d.one_in(2) {
        entry.set("representativeQueries", d.texts(2, 5));
    }
    d.maybe(entry, "description", Generator::text);
    d.maybe(entry, "tags", |d| d.texts(0, 3));
    d.maybe(entry, "capabilities", |d| d.texts(0, 3));
    d.maybe(entry, "version", |d| match d.one_in(3) {
        true => d.text(),
        false => d.several(1, 4, |d| d.run(DIGITS, 1, 2)).join(".").into(),
    });
    d.maybe(entry, "updatedAt", time);
    d.maybe(entry, "metadata", metadata);
}

/// What lies in `data` is opaque, even where it looks like a faulty entry.
fn data(d: &mut Generator) -> Tree {
    let mut data = d.of(Type::Object, 2);
    let key = d.pick(&["url", "identifier", "entries", "@context", "@id", "a:b", ""]);
    d.maybe(&mut data, key, |d| d.value(1));
    data
}

fn metadata(d: &mut Generator) -> Tree {
    let mut metadata = Tree::Object(Vec::new());
    for _ in 0..d.between(0, 3) {
        metadata.set(&d.prose(), d.scalar());
    }
    metadata
}

fn time(d: &mut Generator) -> Tree {
    let (year, month, day) = (d.between(1970, 2100), d.between(1, 12), d.between(1, 28));
    let date = format!("{year}-{month:02}-{day:02}");
    let date = d.pick(&[&date, &date, "2024-02-29", "1999-12-31"]);
    let (hour, minute, second) = (d.between(0, 23), d.between(0, 59), d.between(0, 59));
    let fraction = d.pick(&["", "", ".5", ".250", ".123456789"]);
    let offset = d.pick(&["Z", "Z", "+00:00", "-08:00", "+05:45", "+14:00"]);
    format!("{date}T{hour:02}:{minute:02}:{second:02}{fraction}{offset}").into()
}

fn not_strings(d: &mut Generator) -> Tree {
    if d.one_in(2) {
        return d.not(&[Type::Array]);
    }
    let (odd, others) = (d.not(&[Type::Text]), d.several(1, 4, Generator::text));
    d.among(odd, others)
}

pub fn hostile(d: &mut Generator) -> Result<Tree> {
    let mut entry = make(d, None);
    match d.between(0, 7) {
        0 => entry.set("identifier", urn::hostile(d)?),
        1 => entry.set("@context", context::hostile(d)?),
        2 => {
            let urn = urn::make(d, None);
            entry.remove("@id");
            entry.set("identifier", urn.text());
            entry.set("trustManifest", trust::hostile(d, &urn.publisher)?);
        }
        3 => {
            // Each field is at or past its range, in text that still looks like a time.
            let [a, b, c, e, f] = [(); 5].map(|()| d.pick(&["01", "00", "24", "31", "60", "99"]));
            let year = d.pick(&["2026", "0000", "9999", "+275761", "-0001"]);
            let end = d.pick(&["Z", "", "z", "+24:00", "-23:59", ".Z", ".0000000000001Z"]);
            entry.set("updatedAt", format!("{year}-{a}-{b}T{c}:{e}:{f}{end}"));
        }
        4 => {
            let start = d.pick(&["https://", "http://a:b@", "//", "x+y://", "HTTPS://"]);
            let end = d.pick(&["/", ":/", ":99999/", "./", "/%", "/../", "?", "#"]);
            let url = format!("{start}{}{end}{}", urn::domain(d), hostile::text(d.u)?);
            entry.remove("data");
            entry.set("url", url);
        }
        5 => entry.set(d.pick(&STRUCTURED), hostile::string(d.u)?),
        _ => {
            for _ in 0..d.between(1, 3) {
                hostile::spoil(d.u, &mut entry)?;
            }
        }
    }
    Ok(entry)
}
