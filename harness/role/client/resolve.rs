//! Has the client resolve the site of a discovery vector (ARD 0.91 §5.1).

use serde_json::{Value, json};

use super::adapter::{ClientAdapter, ClientInput, HOST, Returned};
use super::vector::{Given, Vector};
use crate::catalogue::{Req, Severity, req};
use crate::mocks::sites::{self, Staged};
use crate::record::{Judgement, Stop, quote};
use crate::runner::Case;
use crate::transport::adapter::Operation;

const ACCEPTED: Req = req!("entry.extra-terms-accepted");
const PRESERVED: Req = req!("entry.extra-terms-preserved");

/// `None` for a vector that asks nothing of clients, or that needs our DNS server.
pub fn case(vector: &Vector) -> Option<Case> {
    let requirement = vector.client.as_ref()?.requirement;
    let name = vector.id.trim_start_matches("discovery/");
    let editions = vector.editions.iter().copied();
    (requirement != req!("consumer.dns")).then(|| Case {
        id: format!("client/resolve/{name}"),
        description: vector.description.clone(),
        requirements: [requirement]
            .into_iter()
            .chain((requirement == ACCEPTED).then_some(PRESERVED))
            .collect(),
        editions: Some(editions.filter(|one| requirement.holds_in(*one)).collect()),
    })
}

pub async fn play(
    case: &str,
    vector: &Vector,
    client: &mut ClientAdapter,
    j: &mut Judgement,
) -> Result<(), Stop> {
    let Some(due) = &vector.client else {
        return Ok(());
    };
    let site = client.stage(async |authority| sites::stage(&vector.site, HOST, authority).await);
    let site = site.await?;
    let url = site.as_ref().map(|site| match due.given {
        Given::Origin => site.origin.origin().ascii_serialization(),
        Given::Page => site.origin.to_string(),
    });
    let can_fail = due.requirement.severity(j.edition(), &[]) == Severity::Fail;
    let asked = ClientInput {
        case,
        operation: Operation::Resolve,
        input: json!({"url": url, "given": due.given}),
        is_optional: due.given == Given::Page && !can_fail,
    };
    let listen = || site.iter().flat_map(Staged::requests).collect();
    let (returned, requests) = client.ask(&asked, listen)?;
    returned.check_contact(requests.len())?;

    let unasked = due.requests.iter().find(|path| !requests.contains(path));
    let unused = due.control.iter().any(|path| !requests.contains(path));
    let well_known = &j.edition().traits().well_known_path;
    let (message, hint) = match unasked {
        // That is a fault under a requirement of its own.
        Some(path) if unused && path == well_known => {
            return Err(Stop::Inconclusive(format!(
                "the client did not request {path}"
            )));
        }
        Some(path) if unused || due.requirement == req!("consumer.legacy-equivalent") => {
            let reason = format!("the client did not request {path}, and need not");
            return Err(Stop::Skipped(reason));
        }
        // A rule about an entry's content is not broken by a client that never saw the entry.
        Some(path) if !due.requirement.id().starts_with("consumer.") => {
            let reason = format!("the client did not request {path}");
            return Err(Stop::Inconclusive(reason));
        }
        Some(path) => {
            let requests = quote(&requests);
            let message =
                format!("expected a request for {path}, but the client requested {requests}");
            (Some(message), advice(due.requirement))
        }
        None => (
            returned.shortfall(due.entries.iter().map(String::as_str)),
            if due.requirement == req!("urn.kind.consumer-comparison") {
                "accept both identifiers, and compare them as whole strings, just as they are written"
            } else if due.requirement == req!("consumer.keeps-good-entries") {
                "read each entry and each nested catalog by itself, and skip only the one that is bad"
            } else {
                "the right addresses were requested, so check how the answers are read"
            },
        ),
    };
    j.saw(due.requirement);
    if let Some(message) = message {
        let hint = format!("{hint}; the site is {} in vectors/discovery/", vector.id);
        j.report(due.requirement, "", message, hint);
    }
    if due.requirement == ACCEPTED {
        preserved(vector, &returned, j);
    }
    Ok(())
}

/// Binds only a client that hands on whole entries, which shows in the members that ARD requires.
fn preserved(vector: &Vector, returned: &Returned, j: &mut Judgement) {
    let pages = vector.site.pages.values();
    let served = pages.filter_map(|page| page.body["entries"].as_array());
    for entry in served.flatten() {
        let required = ["identifier", "displayName", "type", "url"];
        let whole = |item: &&Value| required.iter().all(|name| item[name] == entry[name]);
        let (Some(item), Some(members)) = (returned.items().iter().find(whole), entry.as_object())
        else {
            continue;
        };
        j.saw(PRESERVED);
        // A JSON-LD keyword is no term, and a processor may consume it.
        let terms = members.keys().filter(|name| !name.starts_with('@'));
        for lost in terms.filter(|name| item.get(name).is_none()) {
            let message = format!("the client returned the entry without {}", quote(lost));
            let hint = "keep the members that you do not know when you hand on an entry";
            j.report(PRESERVED, "", message, hint);
        }
    }
}

/// For a client that did not request what the site advertises.
fn advice(requirement: Req) -> &'static str {
    if requirement == req!("consumer.link-html-rules") {
        "use an HTML parser, read rel as tokens in any case, and resolve href against the base"
    } else if requirement == req!("consumer.honour-link") {
        "fetch the href of each <link rel=\"ard\"> in the page's head"
    } else if requirement == req!("consumer.follows-redirect") {
        "follow the statuses 301, 302, 303, 307 and 308, and resolve Location against the address"
    } else {
        "look for entries in this place too"
    }
}
