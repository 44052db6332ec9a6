//! Whether a record's evidence bears out its results.
//!
//! A record is replayed even when it has an excuse for differing, such as another release. An excuse
//! never counts as confirmation, since whoever holds the key could have made it up.

use anyhow::Result;

use super::consistency::contradictions;
use super::differences::{differences, differences_in_substance};
use super::replay::{obstacle, replay};
use crate::catalogue::digest;
use crate::record::{REDACTED, Record, Response, Setting, Tool};

pub enum Confirmation {
    /// Every case was judged again, with the same result.
    Confirmed {
        /// Whether another release put the same results in other words.
        reworded: bool,
    },
    /// The record agrees with itself, and no more is known.
    Unconfirmed {
        why: String,
        differences: Vec<String>,
    },
    Contradicted(Vec<String>),
}

pub async fn confirm(record: &Record) -> Result<Confirmation> {
    let mut contradictions = contradictions(record)?;
    if let Some(why) = obstacle(record) {
        let differences = Vec::new();
        return Ok(match contradictions.is_empty() {
            true => Confirmation::Unconfirmed { why, differences },
            false => Confirmation::Contradicted(contradictions),
        });
    }
    let mut reworded = false;
    let differences = match replay(record).await {
        Ok((again, faults)) => {
            let mut found = differences(record, &again);
            if !found.is_empty() && !is_this_release(&record.tool) {
                (found, reworded) = (differences_in_substance(record, &again), true);
            }
            // One edit can strand every later exchange, which must not bury what it did to the results.
            let (first, rest) = faults.split_at(faults.len().min(2));
            [first, &found, rest].concat()
        }
        Err(error) => vec![format!("the record describes no run: {error:#}")],
    };
    if contradictions.is_empty() {
        if differences.is_empty() {
            return Ok(Confirmation::Confirmed { reworded });
        }
        if let Some(why) = excuse(record)? {
            return Ok(Confirmation::Unconfirmed { why, differences });
        }
    }
    contradictions.extend(differences);
    Ok(Confirmation::Contradicted(contradictions))
}

pub fn is_this_release(tool: &Tool) -> bool {
    tool.suite_digest == digest::of_suite() && tool.version == env!("CARGO_PKG_VERSION")
}

/// Why an honest record might come out differently here.
fn excuse(record: &Record) -> Result<Option<String>> {
    let (version, digest) = (&record.tool.version, &record.tool.suite_digest);
    if !is_this_release(&record.tool) {
        return Ok(Some(format!(
            "it names another release ({version}, suite {digest}), so verify it with that one"
        )));
    }
    // These are redacted before judgement, or play no part in it.
    let mut rest = record.clone();
    rest.settings.remove(&Setting::Seed.to_string());
    for exchange in &mut rest.exchanges {
        exchange.request.headers.clear();
        if let Some(response) = &mut exchange.response {
            response.headers.retain(|(name, _)| name != "set-cookie");
        }
        let is_denial = |response: &mut Response| Response::DENIALS.contains(&response.status);
        exchange.response.take_if(is_denial);
    }
    let why = "a secret was redacted from its evidence after the run had judged it";
    let redacted = serde_json::to_string(&rest)?.contains(REDACTED);
    Ok(redacted.then(|| why.to_owned()))
}
