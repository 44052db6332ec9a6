//! Slips that leave an entry valid, and of no use to a client. They are advice, not rules of ARD.

use std::net::IpAddr;

use fluent_uri::IriRef;

use super::faulty::faulty;
use super::media_type::{A2A_CARD, LISTED, MCP_CARD, SKILL_FILE, is_other_name, is_type};
use crate::catalogue::{Req, req};
use crate::record::Judgement;

const PUBLIC: Req = req!("entry.url-public");
const BASE: Req = req!("entry.registry-url-base");
const NEAR_MISS: Req = req!("entry.type-near-miss");
pub const REQUIREMENTS: [Req; 3] = [PUBLIC, BASE, NEAR_MISS];
/// How many letters a typing mistake may change.
const TYPO: usize = 2;
/// Words that a home-made name for a listed type has beside the one that tells its kind.
const FILLERS: [&str; 10] = [
    "vnd", "x", "ai", "agent", "agents", "server", "card", "manifest", "json", "v1",
];

pub fn judge(
    media_type: Option<&str>,
    url: Option<IriRef<&str>>,
    pointer: &str,
    j: &mut Judgement,
) {
    let host = url.and_then(|it| it.authority()).map_or("", |it| it.host());
    let path = url.map_or("", |it| it.path().as_str().trim_end_matches('/'));
    let url = url.map(|it| it.as_str());
    if let Some(url) = url.filter(|_| !host.is_empty()) {
        j.saw(PUBLIC);
        if is_private(host) {
            let breach = faulty(PUBLIC, pointer, "url", url, "is a local or private address");
            j.breach(breach.hint("Give the address at which everybody can reach the artifact."));
        }
    }
    let Some(media_type) = media_type else {
        return;
    };
    if let Some(url) = url.filter(|_| is_registry(media_type)) {
        j.saw(BASE);
        if path.ends_with("/search") {
            let breach = faulty(BASE, pointer, "url", url, "ends in /search");
            j.breach(breach.hint("Give the base URL: a client adds `/search` itself."));
        }
    }
    j.saw(NEAR_MISS);
    if let Some(meant) = meant(media_type, path) {
        let fault = format!("looks like a slip for `{meant}`");
        let hint = format!("Write `{meant}`: that is the type by which clients filter.");
        j.breach(faulty(NEAR_MISS, pointer, "type", media_type, &fault).hint(hint));
    }
}

pub fn is_registry(media_type: &str) -> bool {
    let types = ["application/ai-registry+json", "application/ai-registry"];
    types.iter().any(|it| is_type(media_type, it))
}

fn is_private(host: &str) -> bool {
    let name = host.strip_suffix('.').unwrap_or(host).as_bytes();
    let last = name.rsplit(|it| *it == b'.').next().unwrap_or_default();
    let is_last = |name: &str| name.as_bytes().eq_ignore_ascii_case(last);
    match last.last() {
        Some(b'0'..=b'9' | b']') => host.trim_matches(['[', ']']).parse().is_ok_and(is_local),
        _ => ["localhost", "local", "internal"].into_iter().any(is_last),
    }
}

/// Narrower than `!address::is_public`: an address that is kept for documentation draws no finding.
fn is_local(address: IpAddr) -> bool {
    let address = address.to_canonical();
    let is_inside = match address {
        IpAddr::V4(it) => it.is_private() || it.is_link_local(),
        IpAddr::V6(it) => it.is_unique_local() || it.is_unicast_link_local(),
    };
    is_inside || address.is_loopback() || address.is_unspecified()
}

/// The listed type that was probably meant, by the type's own words or by the end of the `url`.
fn meant(media_type: &str, path: &str) -> Option<&'static str> {
    let ends = |endings: &[&str]| endings.iter().any(|it| path.ends_with(it));
    let is = |wanted| is_type(media_type, wanted);
    if media_type != "text/markdown" && LISTED.contains(&media_type) {
        return None;
    } else if is("application/json") {
        let is_mcp = ends(&["/mcp", "/server-card", "/server-card.json"]);
        return (is_mcp.then_some(MCP_CARD)).or(ends(&["/agent-card.json"]).then_some(A2A_CARD));
    } else if is("text/markdown") || is("text/plain") {
        return (ends(&["/SKILL.md"]) && !media_type.contains("agent-skills"))
            .then_some(SKILL_FILE);
    } else if LISTED.iter().any(|it| is(it)) || is_other_name(media_type) {
        return None;
    }
    let essence = media_type.split(';').next()?.trim().to_ascii_lowercase();
    let is_close = |it: &&str| it.len().abs_diff(essence.len()) <= TYPO;
    let distances = LISTED
        .into_iter()
        .filter(is_close)
        .map(|it| (strsim::osa_distance(it, &essence), it));
    if let Some((..=TYPO, listed)) = distances.min() {
        return Some(listed);
    }
    let words = essence
        .strip_prefix("application/")?
        .split(['.', '+', '-', '_']);
    let words = Vec::from_iter(words.filter(|it| !FILLERS.contains(it)));
    let is_skill = |word: &str| word.trim_start_matches("agent").trim_end_matches('s') == "skill";
    match words[..] {
        ["mcp"] => Some(MCP_CARD),
        ["a2a"] => Some(A2A_CARD),
        [word, "zip"] if is_skill(word) => Some("application/agent-skills+zip"),
        [word, "gzip"] if is_skill(word) => Some("application/agent-skills+gzip"),
        [word] if is_skill(word) && essence.ends_with("json") => {
            Some("application/agent-skills+json")
        }
        [word] | [word, "md" | "markdown"] if is_skill(word) => Some(SKILL_FILE),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_host_is_private_by_its_address_or_its_last_label() {
        let private =
            "10.0.0.1 0.0.0.0 [::ffff:127.0.0.1] [::1] [fd00::a] LocalHost. printer.local";
        let public = "11.0.0.1 192.0.2.1 [2001:db8::a] local.example a.example1 notlocal";
        assert_eq!(private.split(' ').find(|it| !super::is_private(it)), None);
        assert_eq!(public.split(' ').find(|it| super::is_private(it)), None);
    }
}
