//! Whether a text finds its own entry near the top. Ranking is the registry's own affair (ruling
//! A42), so this warns only when most of a sample is missed.

use std::collections::HashMap;

use super::call::Call;
use super::queries::representative;
use super::session::Session;
use super::target::Target;
use crate::catalogue::{Req, req};
use crate::record::{Breach, Stop, quote};
use crate::runner::{Case, Job, Trial};

const OWN_QUERY: Req = req!("search.finds-own-query");
const TOP: u64 = 10;
/// Fewer entries than this are no sample.
const FEWEST: usize = 4;

pub fn case() -> Case {
    let description =
        "Most entries of a sample are among the first ten results of a query of their own.";
    Case::new("search/relevance/near-the-top", description, OWN_QUERY)
}

pub fn job(target: Target<'_>, seed: u64) -> Job<'_> {
    target.job(case(), async move |session, trial| {
        target.model.reachable()?;
        target.model.search.clone()?;
        let mut sample = own_queries(target);
        fastrand::Rng::with_seed(seed).shuffle(&mut sample);
        sample.truncate(if target.known.is_some() { 16 } else { 6 });
        match sample.len() {
            FEWEST.. => near_the_top(&sample, session, trial).await,
            _ => text_matters(target, session, trial).await,
        }
    })
}

/// For each entry that has one: its identifier, and a query or a name that no other entry has.
fn own_queries<'a>(target: Target<'a>) -> Vec<(&'a str, &'a str)> {
    let index = &target.model.index;
    let texts = |entry: &'a serde_json::Value| {
        let name = entry["displayName"]
            .as_str()
            .filter(|_| entry["representativeQueries"].is_null() && target.known.is_none());
        representative(entry)
            .chain(name)
            .filter(|it| (1..200).contains(&it.trim().len()))
    };
    let mut users: HashMap<&str, usize> = HashMap::new();
    for text in index.entries().flat_map(texts) {
        *users.entry(text).or_default() += 1;
    }
    let held = index.entries().filter(|it| index.is_vouched_for(it));
    let own = |entry| texts(entry).find(|text| users.get(text) == Some(&1));
    held.filter_map(|it| Some((it["identifier"].as_str()?, own(it)?)))
        .collect()
}

async fn near_the_top(
    sample: &[(&str, &str)],
    session: &mut Session<'_>,
    trial: &mut Trial,
) -> Result<(), Stop> {
    let mut missed = Vec::new();
    for (identifier, text) in sample {
        let answer = session
            .walk(Call::text(text, TOP), 1)
            .await?
            .unobstructed()?;
        if !answer.identifiers().contains(identifier) {
            missed.push((identifier, answer.first.exchange));
        }
    }
    trial.judgement.saw(OWN_QUERY);
    if let Some((identifier, exchange)) =
        missed.first().filter(|_| missed.len() * 2 >= sample.len())
    {
        let (name, count, size) = (quote(identifier), missed.len(), sample.len());
        let message = format!(
            "{name} is not among the first {TOP} results of its own query, like {count} of {size} entries"
        );
        let hint = "rank by relevance to the text, best first, and index `representativeQueries`";
        trial.blame(
            exchange,
            Breach::new(OWN_QUERY, "/results", message).hint(hint),
        );
    }
    Ok(())
}

/// Without a sample, the least that can be asked is that nonsense is answered otherwise.
async fn text_matters(
    target: Target<'_>,
    session: &mut Session<'_>,
    trial: &mut Trial,
) -> Result<(), Stop> {
    let model = target.model;
    let nonsense = session
        .walk(Call::text(&model.made_up, model.large), 1)
        .await?;
    let page = nonsense.unobstructed()?.first;
    let mut others = model
        .index
        .searches()
        .map(|(_, it)| &it.first.body["results"]);
    if page.body["results"][1].is_null() || others.any(|it| *it != page.body["results"]) {
        let reason = "the registry showed too few entries with a query of their own";
        return Err(Stop::Inconclusive(reason.to_owned()));
    }
    let message = "every text, even a made-up word, gets the same results with the same scores";
    let breach = Breach::new(OWN_QUERY, "/results", message);
    trial.blame(&page.exchange, breach.hint("rank by relevance to the text"));
    Ok(())
}
