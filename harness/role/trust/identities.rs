//! Resolves each `did:web` that a manifest names, whether or not it signs anything.

use std::collections::HashSet;

use serde_json::Value;

use super::store::Store;
use crate::catalogue::{Req, req};
use crate::record::{Judgement, quote};
use crate::rules::json;
use crate::rules::trust::signature::key_address;

pub const RESOLVES: Req = req!("trust.identity-resolves");
/// Where a host or an entry names an identity.
const MEMBERS: [&str; 2] = ["/identifier", "/trustManifest/identity"];

#[derive(Default)]
pub struct Identities {
    /// Each DID that is still to be resolved, with the first pointer to it.
    pending: Vec<(String, String)>,
    known: HashSet<String>,
}

impl Identities {
    /// Adds those of a host or an entry, and of the entries inside it.
    pub fn add(&mut self, holder: &Value, pointer: &str) {
        for member in MEMBERS {
            let named = holder.pointer(member).and_then(Value::as_str);
            let did = named.filter(|it| it.starts_with("did:web:"));
            let did = did.and_then(|it| it.split(['#', '?']).next());
            if let Some(did) = did.filter(|it| self.known.insert((*it).to_owned())) {
                self.pending
                    .push((did.to_owned(), format!("{pointer}{member}")));
            }
        }
        for (index, inner) in json::items(&holder["data"]["entries"]).enumerate() {
            self.add(inner, &format!("{pointer}/data/entries/{index}"));
        }
    }

    pub async fn judge(&mut self, store: &mut Store, j: &mut Judgement) {
        for (did, pointer) in self.pending.drain(..) {
            let url = key_address(&did);
            let fault = match &url {
                Some(url) => match store.key_document(url).await {
                    Ok(Ok(document)) if document["id"] == *did => None,
                    Ok(Ok(document)) => {
                        Some(format!("{url} has the `id` {}", quote(&document["id"])))
                    }
                    Ok(Err(why)) => Some(format!("{url}: {why}")),
                    Err(why) => {
                        j.cut_short(RESOLVES, format!("{} was not resolved: {why}", quote(&did)));
                        continue;
                    }
                },
                None => Some("it names no host and path".to_owned()),
            };
            j.saw(RESOLVES);
            if let Some(fault) = fault {
                j.set_subject(&did);
                let hint = "Serve a DID document with this `id` there, or remove the identity.";
                j.report(
                    RESOLVES,
                    pointer,
                    format!("{} does not resolve: {fault}", quote(&did)),
                    hint,
                );
            }
        }
    }
}
