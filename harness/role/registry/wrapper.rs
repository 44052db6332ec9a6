//! Searches through an MCP tool or an A2A skill, by way of an adapter (ARD 0.91 §5.3.5).
//!
//! ARD defines what a wrapper returns and not what it takes (ruling A59). So a refusal is no
//! breach, and nothing here asks whether the results fit the request.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::task::block_in_place;

use super::call::Call;
use super::model::Model;
use super::queries;
use super::session::Session;
use super::target::Target;
use crate::catalogue::{Req, req};
use crate::record::{Breach, Judgement, Stop, quote};
use crate::rules::response;
use crate::runner::{Case, Run, Trial};
use crate::transport::ReplayLog;
use crate::transport::adapter::{Adapter, Operation, Reply};

const ENTRY_MODEL: Req = req!("wrapper.entry-model");
const REST: Req = req!("wrapper.rest-still-there");
const NOTHING: &str = "the wrapper returned no entry to judge";

pub fn cases() -> [Case; 3] {
    let plain = "What a wrapper finds for a text follows the entry model.";
    let filtered = "What a wrapper finds under a filter follows the entry model.";
    let rest = "A registry that has a wrapper answers REST search too.";
    [
        Case::new("wrapper/plain-search", plain, ENTRY_MODEL),
        Case::new("wrapper/filtered-search", filtered, ENTRY_MODEL),
        Case::new("wrapper/rest-still-there", rest, REST),
    ]
}

/// `own_queries` are the texts that the user knows to find something.
pub async fn play(
    run: &mut Run,
    target: Target<'_>,
    adapter: Option<Box<dyn Adapter>>,
    own_queries: &[String],
) {
    let cases = cases();
    if !run.replay_log.see("wrapper", || adapter.is_some()) {
        let reason = "it needs an adapter for the wrapper: pass --wrapper";
        return cases.iter().for_each(|case| run.leave_out(case, reason));
    }
    // No response rule needs the wrapper's traffic, so it is started only for its own cases.
    if !run.selects_any(&cases) {
        return;
    }
    let model = target.model;
    let wrapper = RefCell::new(WrapperAdapter::greet(adapter, run));
    let with_results = OnceCell::new();
    let [plain, filtered, rest] = cases;
    let plain = target.job(plain, async |_, trial| {
        let calls = plain_calls(model, own_queries);
        let found = with_results.get_or_init(|| search(&mut wrapper.borrow_mut(), calls, trial));
        if let Err(Stop::Inconclusive(reason)) = found {
            trial.gap = Some(format!(
                "{reason}; name something that it finds with --query"
            ));
        }
        found.clone().map(drop)
    });
    let filtered = target.job(filtered, async |_, trial| {
        search(&mut wrapper.borrow_mut(), filtered_calls(model), trial).map(drop)
    });
    let rest = target.job(rest, async |session, trial| match with_results.get() {
        Some(call) => over_rest(&call.clone()?, model, session, trial).await,
        None => Err(Stop::Inconclusive(NOTHING.to_owned())),
    });
    run.execute([plain.prerequisite(), filtered, rest], 1).await;
}

fn plain_calls(model: &Model, own_queries: &[String]) -> Vec<Call> {
    let own = own_queries.iter().map(String::as_str);
    let broadest = model.index.broadest().map(|(text, _)| text);
    let mut seen = HashSet::new();
    let texts = own.chain(broadest).chain(queries::BROAD);
    let texts = texts.filter(|text| seen.insert(*text));
    texts.map(|text| Call::text(text, model.large)).collect()
}

/// For each filter key that works over REST, a search for a value that exists.
fn filtered_calls(model: &Model) -> Vec<Call> {
    let working = model.terms.values().filter(|term| term.works);
    working
        .filter_map(|term| term.probes(model.large).into_iter().next())
        .collect()
}

/// Judges what each call finds, and returns the first call that found something.
fn search(
    wrapper: &mut Result<WrapperAdapter, Stop>,
    calls: Vec<Call>,
    trial: &mut Trial,
) -> Result<Call, Stop> {
    let wrapper = wrapper.as_mut().map_err(|stop| stop.clone())?;
    let mut reason = match calls.as_slice() {
        [] => "no filter was seen to work over REST, so there is none to send".to_owned(),
        _ => NOTHING.to_owned(),
    };
    let mut with_results = None;
    for call in calls {
        match wrapper.ask(&call)? {
            Ok(results) if results.is_empty() => {}
            Ok(results) => {
                judge(&call, &results, &mut trial.judgement);
                with_results.get_or_insert(call);
            }
            Err(why) => reason = format!("{NOTHING}, and refused a search with {}", quote(&why)),
        }
    }
    with_results.ok_or(Stop::Inconclusive(reason))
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
    call: &Call,
    model: &Model,
    session: &mut Session<'_>,
    trial: &mut Trial,
) -> Result<(), Stop> {
    // Missing credentials or an outage do not show that the endpoint is missing.
    model.reachable()?;
    if model.search.is_err() {
        let page = session.walk(call.clone(), 1).await?.first;
        page.unobstructed()?;
        if page.status != 200 {
            let status = page.status;
            let message =
                format!("the wrapper finds entries, but POST /search got status {status}");
            let hint = "serve POST /search under the base URL; a wrapper does not replace it";
            trial.blame(&page.exchange, Breach::new(REST, "", message).hint(hint));
        }
    }
    trial.judgement.saw(REST);
    Ok(())
}

/// An adapter that has said that it can search. Its calls block, so the runtime is told of each.
struct WrapperAdapter {
    /// `None` in a replay.
    adapter: Option<Box<dyn Adapter>>,
    replay_log: ReplayLog,
}

impl WrapperAdapter {
    fn greet(adapter: Option<Box<dyn Adapter>>, run: &mut Run) -> Result<Self, Stop> {
        let replay_log = run.replay_log.clone();
        let mut wrapper = Self {
            adapter,
            replay_log,
        };
        let greeted = wrapper.call("wrapper/hello", |adapter| {
            let hello = adapter.hello(run.plan.edition);
            let hello = hello.map_err(|error| error.to_string())?;
            Ok((hello.title(), hello.supports(Operation::Search)))
        });
        let (name, searches) = greeted
            .map_err(|error| Stop::Blocked(format!("the --wrapper handshake failed: {error}")))?;
        let name = quote(&name);
        run.observe(format!("The wrapper's adapter is {name}."));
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
                return Ok(Err(answer.message.unwrap_or(answer.verdict.to_string())));
            }
            match answer.parsed.unwrap_or_default()["results"].as_array() {
                Some(results) => Ok(Ok(results.clone())),
                None => Err("the adapter's answer has no array `parsed.results`".to_owned()),
            }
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
