//! The structure of a trust manifest, and whether its identity lines up with the publisher (A55).

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use fluent_uri::Iri;
use memchr::memmem::Finder;
use serde_json::Value;
use url::Host;

use crate::catalogue::{Condition, Edition, Req, req};
use crate::record::{Breach, Judgement, quote};
use crate::rules::json::{self, child};
use crate::rules::schema::Schema;
use crate::rules::urn;

const TERM: &str = "trustManifest";

/// How an identity's domain is related to a publisher's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alignment {
    Equal,
    Subdomain,
    /// A subdomain of a publisher under which anyone can register a name.
    UnderPublicSuffix,
    /// A parent or a sibling under one registrable domain.
    Related,
    Unrelated,
}

/// The domain of a `did:web`, `https` or `spiffe` identity, in lower-case ASCII.
pub fn domain(identity: &str) -> Option<String> {
    let iri = Iri::parse(identity).ok()?;
    let host = match iri.scheme().as_str().to_ascii_lowercase().as_str() {
        "https" | "spiffe" => iri.authority()?.host(),
        "did" => {
            let name = iri.path().as_str().strip_prefix("web:")?;
            let host = name.split([':', '/']).next()?;
            host.split("%3A").next()?.split("%3a").next()?
        }
        _ => return None,
    };
    match Host::parse(host).ok()? {
        Host::Domain(name) => Some(normal(&name)).filter(|name| !name.is_empty()),
        Host::Ipv4(_) | Host::Ipv6(_) => None,
    }
}

pub fn alignment(domain: &str, publisher: &str) -> Alignment {
    let (domain, publisher) = (normal(domain), normal(publisher));
    if domain == publisher {
        return Alignment::Equal;
    }
    let registrable = psl::domain_str(&publisher);
    match (urn::is_within(&domain, &publisher), registrable) {
        (true, Some(_)) => Alignment::Subdomain,
        (true, None) => Alignment::UnderPublicSuffix,
        (false, Some(owner)) if psl::domain_str(&domain) == Some(owner) => Alignment::Related,
        (false, _) => Alignment::Unrelated,
    }
}

/// Spares most JSON texts the search for signatures. A letter of a name may be written as an escape.
pub fn may_be_signed(text: &str) -> bool {
    static SIGNS: LazyLock<[Finder<'_>; 2]> =
        LazyLock::new(|| ["\"signature\"", r"\u00"].map(Finder::new));
    let ([name, escapes], text) = (&*SIGNS, text.as_bytes());
    let is_letter = |at: usize| matches!(text.get(at + escapes.needle().len()), Some(b'6' | b'7'));
    name.find(text).is_some() || escapes.find_iter(text).any(is_letter)
}

/// Judges an entry's or a host's trust manifest, beyond the type of it and of its `identity`.
pub fn judge(owner: &Value, publisher: Option<&str>, pointer: &str, j: &mut Judgement) {
    let mut manifest = None;
    let members = owner.as_object().into_iter().flatten();
    for (key, value) in members.filter(|it| it.0.eq_ignore_ascii_case(TERM)) {
        j.saw(req!("trust.key-spelling"));
        if key == TERM {
            manifest = Some(value);
        } else {
            let message = format!("consumers do not read {}", quote(key));
            let hint = "Spell it `trustManifest`. The capital in the 0.91 schema is a slip.";
            j.report(
                req!("trust.key-spelling"),
                child(pointer, key),
                message,
                hint,
            );
        }
    }
    let Some(manifest) = manifest else {
        return j.saw(req!("trust.optional"));
    };
    let pointer = &child(pointer, TERM);
    let traits = j.edition().traits();
    let schema = Schema::built_in(&traits.trust_schema);
    schema.judge(manifest, pointer, j);
    if traits.open_objects {
        for key in json::keys(manifest).filter(|key| !schema.defines(key)) {
            let message = format!("ARD gives {} no meaning in a trust manifest", quote(key));
            let (rule, at) = (req!("entry.extra-terms-allowed"), child(pointer, key));
            j.breach(Breach::new(rule, at, message).when(Condition::InTrustManifest));
        }
    }
    if let Some(identity) = manifest["identity"].as_str().filter(|it| !it.is_empty()) {
        judge_identity(identity, publisher, &child(pointer, "identity"), j);
    }
    if let Some(signature) = manifest["signature"].as_str() {
        judge_signature(signature, manifest, pointer, j);
    }
}

pub fn requirements() -> Vec<Req> {
    let own = vec![
        req!("entry.extra-terms-allowed"),
        req!("trust.optional"),
        req!("trust.key-spelling"),
        req!("trust.identity-form"),
        req!("trust.identity-aligned"),
        req!("trust.signature-detached-jws"),
        req!("trust.signature-framework"),
    ];
    let schemas = Edition::all().map(|it| Schema::built_in(&it.traits().trust_schema));
    own.into_iter()
        .chain(schemas.flat_map(Schema::requirements))
        .collect()
}

fn normal(name: &str) -> String {
    name.strip_suffix('.').unwrap_or(name).to_ascii_lowercase()
}

pub fn judge_identity(identity: &str, publisher: Option<&str>, pointer: &str, j: &mut Judgement) {
    j.saw(req!("trust.identity-form"));
    let Some(domain) = domain(identity) else {
        let message = format!("no domain can be read from {}", quote(identity));
        let hint =
            "Use a `did:web:`, `https://` or `spiffe://` identity on the publisher's domain.";
        return j.report(req!("trust.identity-form"), pointer, message, hint);
    };
    let Some(publisher) = publisher.filter(|name| urn::is_domain(name)) else {
        return;
    };
    let breach = |relation| {
        let message = format!(
            "the identity's domain {} is {relation} the publisher {}",
            quote(&domain),
            quote(publisher)
        );
        Breach::new(req!("trust.identity-aligned"), pointer, message)
            .hint("Use an identity on exactly the domain that `identifier` names as the publisher.")
    };
    match alignment(&domain, publisher) {
        Alignment::Equal => j.saw(req!("trust.identity-aligned")),
        Alignment::Subdomain => j.breach(breach("a subdomain of").when(Condition::Subdomain)),
        Alignment::UnderPublicSuffix => {
            j.breach(breach("one that anyone could register under").when(Condition::PublicSuffix))
        }
        Alignment::Related => j.breach(breach("a parent or sibling of").when(Condition::Related)),
        Alignment::Unrelated => j.breach(breach("unrelated to")),
    }
}

fn judge_signature(signature: &str, manifest: &Value, pointer: &str, j: &mut Judgement) {
    let jws = req!("trust.signature-detached-jws");
    let framework = req!("trust.signature-framework");
    j.saw(jws);
    j.saw(framework);
    if !is_detached_jws(signature) {
        let message = format!("{} is not a detached JWS", quote(signature));
        let hint =
            "Write it as `header..signature` in unpadded base64url, with the payload left out.";
        j.report(jws, child(pointer, "signature"), message, hint);
    }
    if manifest.get("trustSchema").is_none() {
        let message = "there is a `signature` but no `trustSchema`";
        let hint =
            "Name the framework in `trustSchema`, so that a registry knows how to verify it.";
        j.report(framework, child(pointer, "trustSchema"), message, hint);
    }
}

fn is_detached_jws(text: &str) -> bool {
    let decode = |part| URL_SAFE_NO_PAD.decode(part).ok();
    text.split_once("..").is_some_and(|(header, signature)| {
        let is_object =
            |bytes: Vec<u8>| json::well_formed(&bytes).is_ok_and(|it| it.starts_with('{'));
        decode(header).is_some_and(is_object) && decode(signature).is_some()
    })
}
