//! What an adapter may not decline in view of its other answers.
//!
//! [`super::judge::may_decline`] sees one vector, so by it alone a verifier could answer once.

use std::collections::{BTreeSet, HashMap};

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::Value;

use super::examiner::ACCEPTED;
use super::vector::{Expect, Vector};
use crate::record::Stop;
use crate::rules::json;
use crate::runner::{Run, Trial};
use crate::transport::adapter::Operation;

const NO_FORGERY: &str = "the adapter lists the operation `verify`, but was not seen to refuse a forgery; answer a valid entry and its invalid twins, or take it out of `operations`";

/// `asked` holds the run's vectors of the operations that the adapter lists.
pub fn review(run: &mut Run, mut asked: Vec<(&Vector, &mut Trial)>) {
    block_supported(&mut asked);
    // An added vector does not stand in for the built-in ones of its operation.
    let groups = asked
        .iter()
        .map(|it| (it.0.operation, run.is_added(&it.0.id)));
    let groups: BTreeSet<_> = groups.collect();
    for &(operation, added) in &groups {
        if added && groups.contains(&(operation, false)) {
            continue;
        }
        let own = asked.iter();
        let own = own.filter(|(it, _)| it.operation == operation && run.is_added(&it.id) == added);
        let own = Vec::from_iter(own);
        let mut invalid = own.iter().filter(|(vector, _)| vector.twin().is_some());
        if own.iter().all(|(_, trial)| is_declined(trial)) {
            run.gap(&format!(
                "the adapter lists the operation `{operation}`, but declined every vector of it; take it out of `operations`"
            ));
        } else if operation == Operation::Verify
            && invalid.clone().any(|(_, trial)| is_declined(trial))
            && invalid.all(|(_, trial)| trial.stop.is_some())
        {
            run.gap(NO_FORGERY);
        }
    }
}

fn is_declined(trial: &Trial) -> bool {
    trial.answer.is_none() && matches!(trial.stop, Some(Stop::Skipped(_)))
}

/// A verifier that has verified an entry cannot lack what that entry needs.
fn block_supported(asked: &mut [(&Vector, &mut Trial)]) {
    let mut verified = HashMap::new();
    for (vector, trial) in asked.iter() {
        if let Some(needs) = Needs::of(vector).filter(|_| trial.answer == Some(ACCEPTED)) {
            verified.entry(needs).or_insert(vector.id.clone());
        }
    }
    for (vector, trial) in asked.iter_mut().filter(|(_, trial)| is_declined(trial)) {
        if let Some(id) = Needs::of(vector).and_then(|needs| verified.get(&needs)) {
            trial.stop = Some(Stop::Blocked(format!(
                "the adapter verified {id}, but declined entries of the same scheme and algorithm; answer `valid` or `invalid`, or leave those cases out with --skip"
            )));
        }
    }
}

/// What a verifier has to implement to verify an entry.
#[derive(PartialEq, Eq, Hash)]
struct Needs {
    scheme: String,
    /// `None` where the scheme allows only one.
    algorithm: Option<String>,
    /// `did`, `https` or `spiffe`.
    identity: Option<String>,
    /// For each of [`Self::EXTRAS`], whether the entry has it.
    extras: [bool; 4],
}

impl Needs {
    const EXTRAS: [&str; 4] = ["\"attestations\"", "\"provenance\"", "sha384:", "sha512:"];

    /// `None` for any vector but a valid one of `verify`.
    fn of(vector: &Vector) -> Option<Self> {
        let (Operation::Verify, Expect::Valid { .. }) = (vector.operation, &vector.expect) else {
            return None;
        };
        let input: Value = serde_json::from_slice(&vector.input).ok()?;
        let text = input["entry"].as_str()?;
        let entry = json::parse_file(text.as_bytes()).ok()?;
        let start = |name, end| entry["trustManifest"][name].as_str()?.split(end).next();
        let algorithm = start("signature", '.').and_then(|header| {
            let header = json::parse_file(&URL_SAFE_NO_PAD.decode(header).ok()?).ok()?;
            Some(header["alg"].to_string())
        });
        Some(Self {
            scheme: input["scheme"].to_string(),
            algorithm,
            identity: start("identity", ':').map(str::to_owned),
            extras: Self::EXTRAS.map(|extra| text.contains(extra)),
        })
    }
}
