//! Entries that are seeded beside the fixtures, each to see whether it comes back unchanged.
//!
//! Most are the valid parser vectors. They all answer to one word, so that a search finds them.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::Mutex;

use anyhow::Result;
use serde_json::{Value, json};

use crate::catalogue::fixtures::{self, PROBE_WORD, spelled};
use crate::catalogue::{Domain, Edition, Req, Role, Severity, req};
use crate::record::Judgement;
use crate::role::parser::{self, Expect, Vector};
use crate::rules::{json, manifest, urn};
use crate::runner::Case;
use crate::transport::adapter::Operation;
use crate::transport::lock;

/// A vector that holds one of these is not seeded: a registry may follow or flatten a catalog or
/// a registry entry, and not every store can hold a NUL.
const UNFIT: [&str; 4] = [
    "application/ai-catalog",
    "application/ai-registry",
    "://[",
    "\\u0000",
];

#[derive(Clone)]
pub struct SeededProbe {
    pub case: Case,
    /// The requirement that a registry breaks by dropping one of the entries.
    pub kept: Req,
    pub entries: Vec<Value>,
}

/// The plainest entry. Where it is missing too, a dropped probe says nothing about its form.
pub fn control(edition: Edition, domain: &Domain) -> Value {
    domain.value(&named("plain", edition))
}

fn named(name: &str, edition: Edition) -> Value {
    let identifier = format!("urn:air:vectors.example:probe:{name}");
    entry(&spelled(&identifier, edition))
}

/// The fixtures with the seed's clusters and every probe among them.
pub fn with_fixtures(seed: u64, edition: Edition, domain: &Domain) -> Result<Vec<Value>> {
    let mut entries = domain.values(&fixtures::with_clusters(seed, edition));
    let probed = under(edition, domain)?
        .into_iter()
        .flat_map(|it| it.entries);
    let control = std::iter::once(control(edition, domain));
    fixtures::insert(&mut entries, control.chain(probed));
    Ok(entries)
}

/// The probes with their entries under this domain. One whose point is its publisher's length
/// does not fit there, and has no entries.
pub fn under(edition: Edition, domain: &Domain) -> Result<Vec<SeededProbe>> {
    let is_valid = |entry: &Value| {
        let mut judgement = Judgement::new(edition);
        let text = fixtures::manifest(std::slice::from_ref(entry));
        let judged = manifest::judge(text.as_bytes(), "", &mut judgement);
        judged.is_ok() && judgement.worst() < Severity::Warn
    };
    let mut probes = all(edition)?.to_vec();
    for probe in probes.iter_mut().filter(|_| !domain.is_default()) {
        let moved = domain.values(&probe.entries);
        let fits = moved.iter().all(is_valid) || !probe.entries.iter().all(is_valid);
        probe.entries = if fits { moved } else { Vec::new() };
    }
    Ok(probes)
}

/// The probes of an edition. They are made once, when they are first asked for.
pub fn all(edition: Edition) -> Result<&'static [SeededProbe]> {
    static MADE: Mutex<BTreeMap<Edition, &[SeededProbe]>> = Mutex::new(BTreeMap::new());
    let mut made = lock(&MADE);
    Ok(match made.entry(edition) {
        Entry::Occupied(made) => made.get(),
        Entry::Vacant(place) => place.insert(of(parser::load::VECTORS.built_in()?, edition).leak()),
    })
}

fn of(vectors: &[Vector], edition: Edition) -> Vec<SeededProbe> {
    let mut probes = own(edition);
    let mut seen = Vec::new();
    for vector in vectors.iter().filter(|vector| is_clean(vector, edition)) {
        let Some((entry, fingerprint)) = entry_of(vector, edition) else {
            continue;
        };
        if UNFIT.iter().any(|unfit| fingerprint.contains(unfit)) || seen.contains(&fingerprint) {
            continue;
        }
        seen.push(fingerprint);
        let kept = match vector.requirement.get().roles.contains(&Role::Registry) {
            true => vector.requirement,
            false => req!("ingest.faithful"),
        };
        let description = format!("{} Such an entry comes back unchanged.", vector.description);
        probes.push(probe(&vector.id, &description, kept, vec![entry]));
    }
    probes.retain(|probe| probe.kept.holds_in(edition));
    probes
}

fn own(edition: Edition) -> Vec<SeededProbe> {
    let named = |name| named(name, edition);
    let mut old = named("old-mcp-name");
    old["type"] = json!("application/mcp-server+json");
    let mut extra = named("unknown-member");
    extra["rockPool"] = json!({"depth": 2});
    vec![
        probe(
            "unknown-member",
            "An entry with a member that ARD does not define is kept.",
            req!("entry.extra-terms-accepted"),
            vec![extra],
        ),
        probe(
            "old-mcp-name",
            "An entry with the old MCP type is kept.",
            req!("entry.type-mcp-transition"),
            vec![old],
        ),
        probe(
            "case-twins",
            "Identifiers that differ only in letter case stay separate.",
            req!("urn.kind.exact-comparison"),
            vec![named("twin"), named("TWIN")],
        ),
    ]
}

fn probe(name: &str, description: &str, kept: Req, entries: Vec<Value>) -> SeededProbe {
    let mut case = Case::new(&format!("seeded/held/{name}"), description, kept);
    case.requirements = vec![kept, req!("ingest.faithful"), req!("urn.kind.preserved")];
    case.requirements.dedup();
    SeededProbe {
        case,
        kept,
        entries,
    }
}

fn is_clean(vector: &Vector, edition: Edition) -> bool {
    matches!(vector.expect, Expect::Valid { .. })
        && vector.editions.contains(&edition)
        && vector
            .findings
            .iter()
            .all(|finding| finding.severity < Severity::Warn)
}

/// The vector as an entry with an identifier of its own, and the text that sets it apart.
fn entry_of(vector: &Vector, edition: Edition) -> Option<(Value, String)> {
    // Another publisher, so that no count of the fixtures changes.
    let text = str::from_utf8(&vector.input)
        .ok()?
        .replace("harbour.example", "vectors.example");
    match vector.operation {
        Operation::Urn => urn::publisher(&text)?
            .ends_with(".example")
            .then(|| (entry(&text), text.clone())),
        Operation::Manifest => {
            let manifest = json::parse(text.as_bytes()).ok()?;
            let mut entry = manifest["entries"].get(0)?.clone();
            let old = entry["identifier"].as_str()?.to_owned();
            urn::publisher(&old).filter(|publisher| *publisher == "vectors.example")?;
            let fingerprint = entry.to_string();
            let name = vector.id.replace('/', ".");
            let identifier = spelled(&format!("urn:air:vectors.example:{name}"), edition);
            entry = serde_json::from_str(&fingerprint.replace(&old, &identifier)).ok()?;
            *entry.get_mut("representativeQueries")?.get_mut(0)? = json!(PROBE_WORD);
            Some((entry, fingerprint))
        }
        _ => None,
    }
}

pub fn entry(identifier: &str) -> Value {
    json!({
        "identifier": identifier,
        "displayName": "Limpet counter",
        "type": "application/a2a-agent-card+json",
        "url": "https://vectors.example/limpets.json",
        "representativeQueries": [PROBE_WORD, "count the limpets"],
    })
}
