//! Whether a text finds its own entry near the top. Ranking is the registry's own affair (ruling
//! A42), so this warns only when most of a sample is missed.

use std::collections::HashMap;

use serde_json::Value;

use super::call::Call;
use super::queries::representative;
use super::session::Session;
use super::target::Target;
use crate::catalogue::fixtures::is_clustered;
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
        let mut own = own_queries(target);
        fastrand::Rng::with_seed(seed).shuffle(&mut own);
        // The words of a cluster's entry are its own, so only its query can lead to it.
        own.sort_by_key(|it| !(it.kind != Kind::Plain && is_clustered(it.identifier)));
        let of_kind =
            |kind, most| Vec::from_iter(own.iter().filter(|it| it.kind == kind).take(most));
        let plain = of_kind(Kind::Plain, if target.known.is_some() { 12 } else { 6 });
        if plain.len() < FEWEST {
            return text_matters(target, session, trial).await;
        }
        let hint = "rank by relevance to the text, best first, and index `representativeQueries`";
        let is_found = near_the_top(&plain, hint, session, trial).await?;
        for (kind, hint) in [
            (
                Kind::Late,
                "index all of an entry's `representativeQueries`",
            ),
            (Kind::OtherScript, "split a text into words in every script"),
        ] {
            let sample = of_kind(kind, FEWEST);
            if is_found && target.known.is_some() && sample.len() == FEWEST {
                near_the_top(&sample, hint, session, trial).await?;
            }
        }
        Ok(())
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    /// The fourth of its entry's queries, or a later one.
    Late,
    OtherScript,
}

/// A query or a name that one entry has and no other.
struct OwnQuery<'a> {
    identifier: &'a str,
    text: &'a str,
    kind: Kind,
}

/// For each entry, one of each kind that it has.
fn own_queries<'a>(target: Target<'a>) -> Vec<OwnQuery<'a>> {
    let index = &target.model.index;
    let texts = |entry: &'a Value| {
        let lacks_queries = entry["representativeQueries"].is_null() && target.known.is_none();
        let name = entry["displayName"].as_str().filter(|_| lacks_queries);
        representative(entry)
            .take(5)
            .chain(name)
            .filter(|it| (1..200).contains(&it.trim().len()))
    };
    let mut users: HashMap<&str, usize> = HashMap::new();
    for text in index.entries().flat_map(texts) {
        *users.entry(text).or_default() += 1;
    }
    let mut all = Vec::new();
    for entry in index.entries().filter(|it| index.is_vouched_for(it)) {
        let identifier = entry["identifier"].as_str().unwrap_or_default();
        let own = texts(entry)
            .enumerate()
            .filter(|(_, text)| users.get(text) == Some(&1));
        let mut own = Vec::from_iter(own.map(|(position, text)| {
            let kind = match position {
                _ if !text.contains(|it: char| it.is_ascii_alphanumeric()) => Kind::OtherScript,
                3.. => Kind::Late,
                _ => Kind::Plain,
            };
            OwnQuery {
                identifier,
                text,
                kind,
            }
        }));
        own.dedup_by_key(|it| it.kind);
        all.extend(own);
    }
    all
}

/// Says whether most were found.
async fn near_the_top(
    sample: &[&OwnQuery<'_>],
    hint: &'static str,
    session: &mut Session<'_>,
    trial: &mut Trial,
) -> Result<bool, Stop> {
    let mut missed = Vec::new();
    for OwnQuery {
        identifier, text, ..
    } in sample
    {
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
        trial.blame(
            exchange,
            Breach::new(OWN_QUERY, "/results", message).hint(hint),
        );
    }
    Ok(missed.len() * 2 < sample.len())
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
