//! Entries (ARD 0.91 §4.2).

use arbitrary::Result;

use super::generator::{self, DIGITS, Generator, Mutation, Type, mutations};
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

const MUTATIONS: &[Mutation<Tree>] = mutations! {
    "entry.identifier-required": |g, entry| g.break_required(entry, "identifier", Type::Text);
    "entry.display-name-required": |g, entry| g.break_required(entry, "displayName", Type::Text);
    "entry.type-required": |g, entry| g.break_required(entry, "type", Type::Text);
    "entry.url-xor-data": |_, entry| {
        entry.remove("url");
        entry.remove("data");
    };
    "entry.url-xor-data": |g, entry| {
        entry.set("url", g.address("harbour.example"));
        entry.set("data", g.of(Type::Object, 1));
    };
    "entry.url-xor-data": |g, entry| {
        g.miscase(entry, "url");
        g.miscase(entry, "data");
    };
    "entry.url-xor-data": |_, entry| {
        // A key counts even when its value is null (A14).
        let spare = entry.get("url").map_or("url", |_| "data");
        entry.set(spare, Tree::Null);
    };
    "entry.url-string": |g, entry| {
        entry.remove("data");
        g.mistype(entry, "url", Type::Text);
    };
    "entry.url-string": |g, entry| {
        let stray = g.pick(&[" ", "\n", "<", "\"", "\\", "{", "%zz"]);
        let url = format!("https://harbour.example/{}{stray}{}", g.word(), g.word());
        entry.remove("data");
        entry.set("url", if g.one_in(3) { "" } else { &url });
    };
    "entry.data-object": |g, entry| {
        entry.remove("url");
        g.mistype(entry, "data", Type::Object);
    };
    "entry.queries-strings": |g, entry| entry.set("representativeQueries", not_strings(g));
    "entry.capabilities-strings": |g, entry| entry.set("capabilities", not_strings(g));
    "entry.tags-strings": |g, entry| entry.set("tags", not_strings(g));
    "entry.description-string": |g, entry| g.mistype(entry, "description", Type::Text);
    "entry.version-string": |g, entry| g.mistype(entry, "version", Type::Text);
    "entry.updated-at-string": |g, entry| g.mistype(entry, "updatedAt", Type::Text);
    "entry.metadata-object": |g, entry| g.mistype(entry, "metadata", Type::Object);
    "entry.metadata-scalars": |g, entry| {
        let (mut metadata, kind) = (metadata(g), g.pick(&[Type::Array, Type::Object]));
        metadata.set(g.word(), g.of(kind, 1));
        entry.set("metadata", metadata);
    };
    "jsonld.id-string": |g, entry| g.mistype(entry, "@id", Type::Text);
    "jsonld.id-same-resource": |g, entry| {
        if let Some(Tree::Text(identifier)) = entry.get("identifier") {
            let other = match g.one_in(2) {
                true => format!("{identifier}-{}", g.word()),
                false => format!("urn:air:elsewhere.test:{}", g.word()),
            };
            entry.set("@id", other);
        }
    };
};

/// Its own requirements, and those of its parts.
pub fn rules() -> Vec<Req> {
    let own = generator::rules(MUTATIONS);
    [own, urn::rules(), context::rules(), trust::rules()].concat()
}

/// An entry that is valid, unless `broken` is one of [`rules`].
pub fn make(g: &mut Generator, broken: Option<Req>) -> Tree {
    let within = |rules: Vec<Req>| broken.is_some_and(|rule| rules.contains(&rule));
    let urn = urn::make(g, broken);
    let name = g.text();
    let mut entry = Tree::object([("identifier", urn.text().into()), ("displayName", name)]);
    entry.set("type", g.pick(&MEDIA_TYPES));
    if g.one_in(3) {
        entry.set("data", data(g));
    } else {
        entry.set("url", trust::address(g));
    }
    describe(g, &mut entry);

    // These two repeat the identifier, and would repeat its defect.
    let named = !within(urn::rules()) && broken != Some(req!("entry.identifier-required"));
    if within(trust::rules()) || named && g.one_in(3) {
        entry.set("trustManifest", trust::make(g, &urn.publisher, broken));
    }
    if g.edition.traits().json_ld && named {
        g.maybe(&mut entry, "@id", |_| urn.text().into());
    }
    if within(context::rules()) || g.edition.traits().json_ld && g.one_in(3) {
        let (context, prefixes) = context::make(g, broken);
        entry.set("@context", context);
        for prefix in prefixes {
            let key = format!("{prefix}:{}", g.word());
            g.maybe(&mut entry, &key, |g| g.value(1));
        }
    }
    g.extend(&mut entry);
    g.mutate(MUTATIONS, broken, &mut entry);
    g.reorder(&mut entry);
    entry
}

fn describe(g: &mut Generator, entry: &mut Tree) {
    // From 0.91 on, an entry without them draws a warning.
    if req!("entry.queries-present").severity(g.edition, &[]) >= Severity::Warn || g.one_in(2) {
        entry.set("representativeQueries", g.texts(2, 5));
    }
    g.maybe(entry, "description", Generator::text);
    g.maybe(entry, "tags", |g| g.texts(0, 3));
    g.maybe(entry, "capabilities", |g| g.texts(0, 3));
    g.maybe(entry, "version", |g| match g.one_in(3) {
        true => g.text(),
        false => g.several(1, 4, |g| g.run(DIGITS, 1, 2)).join(".").into(),
    });
    g.maybe(entry, "updatedAt", time);
    g.maybe(entry, "metadata", metadata);
}

/// What lies in `data` is opaque, even where it looks like a faulty entry.
fn data(g: &mut Generator) -> Tree {
    let mut data = g.of(Type::Object, 2);
    let key = g.pick(&["url", "identifier", "entries", "@context", "@id", "a:b", ""]);
    g.maybe(&mut data, key, |g| g.value(1));
    data
}

fn metadata(g: &mut Generator) -> Tree {
    let mut metadata = Tree::Object(Vec::new());
    for _ in 0..g.between(0, 3) {
        metadata.set(&g.prose(), g.scalar());
    }
    metadata
}

fn time(g: &mut Generator) -> Tree {
    let (year, month, day) = (g.between(1970, 2100), g.between(1, 12), g.between(1, 28));
    let date = format!("{year}-{month:02}-{day:02}");
    let date = g.pick(&[&date, &date, "2024-02-29", "1999-12-31"]);
    let (hour, minute, second) = (g.between(0, 23), g.between(0, 59), g.between(0, 59));
    let fraction = g.pick(&["", "", ".5", ".250", ".123456789"]);
    let offset = g.pick(&["Z", "Z", "+00:00", "-08:00", "+05:45", "+14:00"]);
    format!("{date}T{hour:02}:{minute:02}:{second:02}{fraction}{offset}").into()
}

fn not_strings(g: &mut Generator) -> Tree {
    if g.one_in(2) {
        return g.not(&[Type::Array]);
    }
    let (odd, others) = (g.not(&[Type::Text]), g.several(1, 4, Generator::text));
    g.among(odd, others)
}

pub fn hostile(g: &mut Generator) -> Result<Tree> {
    let mut entry = make(g, None);
    match g.between(0, 7) {
        0 => entry.set("identifier", urn::hostile(g)?),
        1 => entry.set("@context", context::hostile(g)?),
        2 => {
            let urn = urn::make(g, None);
            entry.remove("@id");
            entry.set("identifier", urn.text());
            entry.set("trustManifest", trust::hostile(g, &urn.publisher)?);
        }
        3 => {
            // Each field is at or past its range, in text that still looks like a time.
            let [a, b, c, e, f] = [(); 5].map(|()| g.pick(&["01", "00", "24", "31", "60", "99"]));
            let year = g.pick(&["2026", "0000", "9999", "+275761", "-0001"]);
            let end = g.pick(&["Z", "", "z", "+24:00", "-23:59", ".Z", ".0000000000001Z"]);
            entry.set("updatedAt", format!("{year}-{a}-{b}T{c}:{e}:{f}{end}"));
        }
        4 => {
            let start = g.pick(&["https://", "http://a:b@", "//", "x+y://", "HTTPS://"]);
            let end = g.pick(&["/", ":/", ":99999/", "./", "/%", "/../", "?", "#"]);
            let url = format!("{start}{}{end}{}", urn::domain(g), hostile::text(g.u)?);
            entry.remove("data");
            entry.set("url", url);
        }
        5 => entry.set(g.pick(&STRUCTURED), hostile::string(g.u)?),
        _ => {
            for _ in 0..g.between(1, 3) {
                hostile::spoil(g.u, &mut entry)?;
            }
        }
    }
    Ok(entry)
}
