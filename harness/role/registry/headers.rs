//! The request headers of a scenario's step.

use anyhow::{Result, ensure};
use reqwest::header::HeaderName;
use serde_json::Value;

use super::call::as_text;
use super::facts::Facts;
use super::scenario::Step;
use crate::record::{Exchange, Header, Stop};

/// These say where a request goes and where it ends.
const OF_THE_CONNECTION: [&str; 6] = [
    "connection",
    "content-length",
    "host",
    "te",
    "transfer-encoding",
    "upgrade",
];
const CREDENTIALS: [&str; 3] = ["authorization", "cookie", "proxy-authorization"];

/// Refuses a header that could not be sent as it is written, or that should not be.
pub fn check(step: &Step) -> Result<()> {
    for (name, value) in &step.headers {
        let is_name = HeaderName::try_from(name).is_ok();
        ensure!(
            is_name,
            "a header's name may hold only letters, digits and hyphens"
        );
        let name = name.to_ascii_lowercase();
        ensure!(
            is_sendable(value),
            "the header {name} may hold only printable ASCII, on one line"
        );
        ensure!(
            !OF_THE_CONNECTION.contains(&&*name),
            "a scenario cannot set the header {name}"
        );
        ensure!(
            name != "content-type",
            "write `content-type` beside `headers`, not in it"
        );
        ensure!(
            step.anonymous || !CREDENTIALS.contains(&&*name),
            "a scenario is stored in the record, so give {name} with --header; \
             to send a made-up one, add `anonymous: true` to the step"
        );
    }
    Ok(())
}

/// The step's headers, with their facts filled in.
pub fn of(step: &Step, facts: Facts<'_>) -> Result<Vec<Header>, Stop> {
    let fill = |(name, template): (&String, &String)| {
        let value = as_text(&facts.fill(&Value::from(template.as_str()))?);
        match is_sendable(&value) {
            true => Ok((name.to_ascii_lowercase(), value)),
            false => Err(Stop::Inconclusive(format!(
                "a fact of this registry does not fit into the header {name}"
            ))),
        }
    };
    step.headers.iter().map(fill).collect()
}

/// The user's own header replaces one of the same name, and the step then shows nothing.
pub fn confirm_sent(headers: &[Header], exchange: &Exchange) -> Result<(), Stop> {
    match headers
        .iter()
        .find(|it| !exchange.request.headers.contains(it))
    {
        Some((name, _)) => Err(Stop::Inconclusive(format!(
            "your own header {name} was sent in place of the scenario's"
        ))),
        None => Ok(()),
    }
}

fn is_sendable(value: &str) -> bool {
    value.bytes().all(|byte| (b' '..=b'~').contains(&byte))
}
