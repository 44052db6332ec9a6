//! Has the client resolve the site of a discovery vector (ARD 0.91 §5.1).

use serde_json::json;

use super::outcome::Client;
use super::{HOST, unstaged};
use crate::record::{Breach, Judgement, Stop, quote};
use crate::run::Case;
use crate::spec::{Req, req};
use crate::stage::authority::Authority;
use crate::stage::sites::{self, Given, Vector};
use crate::target::adapter::Operation;

/// `None` for a vector that asks nothing of clients, or that needs our DNS server.
pub fn case(vector: &Vector) -> Option<Case> {
    let requirement = vector.client.as_ref()?.requirement;
    let name = vector.id.trim_start_matches("discovery/");
    let editions = vector.editions.iter().copied();
    (requirement != req!("consumer.dns")).then(|| Case {
        id: format!("client/resolve/{name}"),
        description: vector.description.clone(),
        requirements: vec![requirement],
        editions: Some(editions.filter(|one| requirement.holds_in(*one)).collect()),
    })
}

pub async fn play(
    vector: &Vector,
    client: &mut Client,
    authority: &Authority,
    j: &mut Judgement,
) -> Result<(), Stop> {
    let Some(due) = &vector.client else {
        return Ok(());
    };
    let site = sites::stage(&vector.site, HOST, authority).await;
    let site = site.map_err(unstaged)?;
    let url = match due.given {
        Given::Origin => site.origin.origin().ascii_serialization(),
        Given::Page => site.origin.to_string(),
    };
    let input = json!({"url": url, "given": due.given});
    let returned = client.ask(Operation::Resolve, &input, "entries")?;
    let requests = site.requests();
    returned.check_contact(requests.len())?;

    let unasked = due.requests.iter().find(|path| !requests.contains(path));
    let (message, hint) = match unasked {
        Some(path) if due.requirement == req!("consumer.legacy-equivalent") => {
            let reason = format!("the client did not request {path}, and need not");
            return Err(Stop::Skipped(reason));
        }
        // A rule about an entry's content is not broken by a client that never saw the entry.
        Some(path) if !due.requirement.id().starts_with("consumer.") => {
            let reason = format!("the client did not request {path}");
            return Err(Stop::Inconclusive(reason));
        }
        Some(path) => (
            Some(format!(
                "expected a request for {path}, but the client requested {}",
                quote(&requests)
            )),
            advice(due.requirement),
        ),
        None => (
            returned.shortfall(due.entries.iter().map(String::as_str)),
            "the right addresses were requested, so check how the answers are read",
        ),
    };
    j.saw(due.requirement);
    if let Some(message) = message {
        let hint = format!("{hint}; the site is {} in vectors/discovery/", vector.id);
        j.breach(Breach::new(due.requirement, "", message).hint(hint));
    }
    Ok(())
}

/// For a client that did not request what the site advertises.
fn advice(requirement: Req) -> &'static str {
    if requirement == req!("consumer.link-html-rules") {
        "use an HTML parser, read rel as tokens in any case, and resolve href against the base"
    } else if requirement == req!("consumer.honour-link") {
        "fetch the href of each <link rel=\"ard\"> in the page's head"
    } else {
        "look for entries in this place too"
    }
}
