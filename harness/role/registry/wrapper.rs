//! Searches through an MCP tool or an A2A skill, by way of an adapter (ARD 0.91 §5.3.5).
//!
//! ARD defines what a wrapper returns and not what it takes (ruling A59). So a refusal is no
//! breach, and nothing here asks whether the results fit the request.

use std::time::Instant;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::task::block_in_place;

use super::bench::{Attempt, Bench};
use super::call::Call;
use super::queries;
use super::survey::Survey;
use crate::catalogue::{Req, req};
use crate::record::{Breach, Judgement, Stop, quote};
use crate::rules::response;
use crate::runner::Case;
use crate::transport::ReplayLog;
use crate::transport::adapter::{Adapter, Operation, Reply};

const ENTRY_MODEL: Req = req!("wrapper.entry-model");
const REST: Req = req!("wrapper.rest-still-there");
const NOTHING: &str = "the wrapper returned no entry to judge";

pub fn cases() -> [Case; 3] {
    let case = |name: &str, requirement, description: &str| Case {
        id: format!("wrapper/{name}"),
        description: description.to_owned(),
        requirements: vec![requirement],
        editions: None,
    };
    [
        case(
            "plain-search",
            ENTRY_MODEL,
            "What a wrapper finds for a text follows the entry model.",
        ),
        case(
            "filtered-search",
            ENTRY_MODEL,
            "What a wrapper finds under a filter follows the entry model.",
        ),
        case(
            "rest-still-there",
            REST,
            "A registry that has a wrapper answers REST search too.",
        ),
    ]
}

/// `own_queries` are the texts that the user knows to find something.
pub async fn play(
    bench: &mut Bench<'_>,
    adapter: Option<Box<dyn Adapter>>,
    own_queries: &[String],
) {
    let cases = cases();
    if !bench.run.replay_log.see("wrapper", || adapter.is_some()) {
        for case in &cases {
            bench
                .run
                .leave_out(case, "it needs an adapter for the wrapper: pass --wrapper");
        }
        return;
    }
    let taken = cases.each_ref().map(|case| bench.takes(case));
    // No response rule needs this traffic, so a case that is not selected is not played for them.
    if !cases
        .iter()
        .any(|case| bench.run.plan.selection.includes(&case.id))
    {
        return cases.iter().for_each(|case| bench.run.narrow(case));
    }
    let [plain, filtered, rest] = &cases;
    let mut wrapper = Wrapper::greet(adapter, bench);

    // The last case needs these results, so they are fetched whichever cases are selected.
    let (started, mut attempt) = (Instant::now(), bench.attempt(plain));
    let calls = plain_calls(bench.survey, own_queries);
    let fruitful = search(&mut wrapper, calls, &mut attempt);
    if let Err(Stop::Inconclusive(reason)) = &fruitful {
        bench.run.gap(&format!(
            "{reason}; name something that it finds with --query"
        ));
    }
    bench.conclude(
        plain,
        attempt,
        fruitful.clone().map(drop),
        started.elapsed(),
    );

    if let [_, true, _] = taken {
        let (started, mut attempt) = (Instant::now(), bench.attempt(filtered));
        let ended = search(&mut wrapper, filtered_calls(bench.survey), &mut attempt);
        bench.conclude(filtered, attempt, ended.map(drop), started.elapsed());
    }
    if let [_, _, true] = taken {
        let (started, mut attempt) = (Instant::now(), bench.attempt(rest));
        let ended = over_rest(fruitful, bench.survey, &mut attempt).await;
        bench.conclude(rest, attempt, ended, started.elapsed());
    }
}

fn plain_calls(survey: &Survey, own_queries: &[String]) -> Vec<Call> {
    let own = own_queries.iter().map(String::as_str);
    let broadest = survey.index.broadest().map(|(text, _)| text);
    let mut texts = Vec::new();
    for text in own.chain(broadest).chain(queries::BROAD) {
        if !texts.contains(&text) {
            texts.push(text);
        }
    }
    let call = |text| Call::search(json!({"query": {"text": text}, "pageSize": survey.large}));
    texts.into_iter().map(call).collect()
}

/// For each filter key that works over REST, a search for a value that exists.
fn filtered_calls(survey: &Survey) -> Vec<Call> {
    let working = survey.terms.values().filter(|term| term.works);
    working
        .filter_map(|term| term.probes(survey.large).into_iter().next())
        .collect()
}

/// Judges what each call finds, and returns the first call that found something.
fn search(
    wrapper: &mut Result<Wrapper, Stop>,
    calls: Vec<Call>,
    attempt: &mut Attempt<'_>,
) -> Result<Call, Stop> {
    let wrapper = wrapper.as_mut().map_err(|stop| stop.clone())?;
    let mut doubt = match calls.as_slice() {
        [] => "no filter was seen to work over REST, so there is none to send".to_owned(),
        _ => NOTHING.to_owned(),
    };
    let mut fruitful = None;
    for call in calls {
        match wrapper.ask(&call)? {
            Ok(results) if results.is_empty() => {}
            Ok(results) => {
                judge(&call, &results, &mut attempt.evidence.judgement);
                fruitful.get_or_insert(call);
            }
            Err(why) => doubt = format!("{NOTHING}, and refused a search with {}", quote(&why)),
        }
    }
    fruitful.ok_or(Stop::Inconclusive(doubt))
}

/// There is no exchange to point at, so each message says what was asked.
fn judge(call: &Call, results: &[Value], j: &mut Judgement) {
    let mut found = j.fork();
    for (index, item) in results.iter().enumerate() {
        response::wrapped_result(item, &format!("/results/{index}"), &mut found);
    }
    let query = quote(&call.members["query"]);
    for place in found.places_mut() {
        place.message = format!("{}, in the wrapper's answer to {query}", place.message);
    }
    j.merge(found);
}

async fn over_rest(
    fruitful: Result<Call, Stop>,
    survey: &Survey,
    attempt: &mut Attempt<'_>,
) -> Result<(), Stop> {
    let call = fruitful?;
    // A lock or an outage does not show that the endpoint is missing.
    if let Some(obstacle) = &survey.obstacle {
        return Err(obstacle.clone());
    }
    if survey.search.is_err() {
        let page = attempt.session.send(&call).await?;
        if let Some(obstacle) = page.obstacle() {
            return Err(obstacle);
        }
        if page.status != 200 {
            let message = format!(
                "the wrapper finds entries, but POST /search got status {}",
                page.status
            );
            let hint = "serve POST /search under the base URL; a wrapper does not replace it";
            attempt
                .evidence
                .blame(&page, Breach::new(REST, "", message).hint(hint));
        }
    }
    attempt.evidence.judgement.saw(REST);
    Ok(())
}

/// An adapter that has said that it can search. Its calls block, so the runtime is told of each.
struct Wrapper {
    /// `None` in a replay.
    adapter: Option<Box<dyn Adapter>>,
    replay_log: ReplayLog,
}

impl Wrapper {
    fn greet(adapter: Option<Box<dyn Adapter>>, bench: &mut Bench<'_>) -> Result<Self, Stop> {
        let replay_log = bench.run.replay_log.clone();
        let mut wrapper = Self {
            adapter,
            replay_log,
        };
        let greeted = wrapper.call("wrapper/hello", |adapter| {
            let hello = adapter.hello(bench.run.plan.edition);
            let hello = hello.map_err(|error| error.to_string())?;
            Ok((hello.title(), hello.supports(Operation::Search)))
        });
        let (name, searches) = greeted
            .map_err(|error| Stop::Blocked(format!("the --wrapper handshake failed: {error}")))?;
        let name = quote(&name);
        bench
            .run
            .observe(format!("The wrapper's adapter is {name}."));
        if !searches {
            return Err(Stop::Blocked(format!(
                "the adapter {name} does not list the operation `search`"
            )));
        }
        Ok(wrapper)
    }

    /// The results, or why the wrapper would not search.
    fn ask(&mut self, call: &Call) -> Result<Result<Vec<Value>, String>, Stop> {
        let input = call.members.to_string();
        let asked = self.call("wrapper/answer", |adapter| {
            let answer = adapter.answer(Operation::Search, input.as_bytes());
            let answer = answer.map_err(|error| error.to_string())?;
            if answer.verdict != Reply::Valid {
                return Ok(Err(answer
                    .message
                    .unwrap_or_else(|| answer.verdict.to_string())));
            }
            let results = answer
                .parsed
                .as_ref()
                .and_then(|parsed| parsed["results"].as_array());
            let missing = || "the adapter's answer has no array `parsed.results`".to_owned();
            results.cloned().map(Ok).ok_or_else(missing)
        });
        asked.map_err(Stop::Error)
    }

    fn call<T: Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
        ask: impl FnOnce(&mut dyn Adapter) -> Result<T, String>,
    ) -> Result<T, String> {
        self.replay_log.see(name, || match &mut self.adapter {
            Some(adapter) => block_in_place(|| ask(adapter.as_mut())),
            None => Err("the record holds no answer".to_owned()),
        })
    }
}
