//! Requests that are drawn from the run's seed and from what the registry holds. They assert
//! nothing themselves: the judge holds each answer to its request.

pub mod mistyped;
mod pairs;
mod query;
mod requests;
mod twins;

use self::query::Builder;
use super::answer::Answer;
use super::call::Call;
use super::index::buckets;
use super::judge::Asked;
use super::model::Model;
use super::target::Target;
use super::traffic::Traffic;
use crate::catalogue::req;
use crate::record::{Setting, Stop};
use crate::runner::{Case, Job, Run};

/// Every so many requests, one goes out under the next of these.
const LIBRARIES: [&str; 3] = ["python-requests/2.32.3", "Go-http-client/1.1", "node"];
const LIBRARY_TURN: usize = 7;

/// How much a run generates. The numbers are of first pages; each call is followed for `pages`.
struct Budget {
    /// How many times the filtered searches and the Explores are covered in pairs.
    rounds: usize,
    plain_searches: usize,
    explores: usize,
    lists: usize,
    single_values: usize,
    /// Searches under `referrals` with a filter, and a third as many without.
    referring: usize,
    pages: usize,
    /// Every so many calls, one is followed by its twin.
    twin_turn: usize,
}

/// A live registry is spared, and gives less to compare with.
const LIVE: Budget = Budget {
    rounds: 1,
    plain_searches: 3,
    explores: 15,
    lists: 8,
    single_values: 0,
    referring: 1,
    pages: 2,
    twin_turn: 9,
};
const KNOWN: Budget = Budget {
    rounds: 2,
    plain_searches: 30,
    explores: 100,
    lists: 50,
    single_values: 170,
    referring: 18,
    pages: 5,
    twin_turn: 4,
};
/// How many searches go out under `auto` where they may reach other people's servers.
const TO_STRANGERS: usize = 2;

pub fn merged_case() -> Case {
    let description =
        "Generated searches under `auto` and `referrals`, and with no mode, are answered.";
    Case::new(
        "federation/auto/generated",
        description,
        req!("federation.modes-accepted"),
    )
}

/// Sends all that stays within the registry.
pub async fn send(run: &mut Run, target: Target<'_>) {
    let (model, budget) = (target.model, budget(target.known.is_some()));
    if model.index.broadest().is_none() {
        return;
    }
    let has_own_agent = has_own_agent(run);
    let mut builder = Builder::new(model, target.edition, run.plan.seed);
    let mut traffic = target.traffic(run);
    let probes = builder
        .field_probes()
        .into_iter()
        .filter(|_| model.explore.is_ok());
    let (fields, probes): (Vec<_>, Vec<_>) = probes.unzip();
    let answers = traffic.ask("generated/fields", probes, 1).await;
    let fields = fields
        .into_iter()
        .zip(answers)
        .filter_map(|(field, answer)| {
            let facets = &answer.ok()?.first.body["facets"];
            (!buckets(&facets[&field.key.text]).is_empty()).then_some(field)
        });
    let fields = Vec::from_iter(fields);

    let rounds = || 0..budget.rounds;
    let mut searches = Vec::from_iter(rounds().flat_map(|_| builder.filtered_searches("none")));
    searches.extend(
        builder
            .plain_searches("none")
            .into_iter()
            .take(budget.plain_searches),
    );
    let explores = rounds().flat_map(|_| builder.explores(&fields));
    let explores = Vec::from_iter(explores.take(budget.explores));
    let lists = Vec::from_iter(builder.lists().into_iter().take(budget.lists));
    for (name, calls) in [("search", searches), ("explore", explores), ("list", lists)] {
        let groups = grouped(&calls, &budget, has_own_agent);
        send_all(&mut traffic, name, groups).await;
    }
    let mut values = builder.every_value(fields.iter().any(|it| it.name == "publisher"));
    values.truncate(budget.single_values);
    values.extend(silent_keys(model));
    let groups = values.into_iter().map(|call| vec![(call, 2)]);
    send_all(&mut traffic, "values", groups.collect()).await;
}

/// The searches that may reach a registry's peers are a case, so that `--skip federation` has them.
pub fn merged_job<'a>(run: &Run, target: Target<'a>) -> Job<'a> {
    let (model, seed, has_own_agent) = (target.model, run.plan.seed, has_own_agent(run));
    target.job(merged_case(), async move |session, trial| {
        model.reachable()?;
        let budget = budget(target.known.is_some() || !model.index.at_peer.is_empty());
        let mut builder = Builder::new(model, target.edition, !seed);
        let mut calls = builder.merged_searches();
        if model.index.at_peer.is_empty() {
            calls.truncate(TO_STRANGERS);
        }
        calls.extend(
            builder
                .filtered_searches("referrals")
                .into_iter()
                .take(budget.referring),
        );
        calls.extend(
            builder
                .plain_searches("referrals")
                .into_iter()
                .take(budget.referring / 3),
        );
        for (call, pages) in grouped(&calls, &budget, has_own_agent)
            .into_iter()
            .flatten()
        {
            if session.walk(call, pages).await?.first.status == 200 {
                trial.judgement.saw(req!("federation.modes-accepted"));
            }
        }
        Ok(())
    })
}

fn budget(is_known: bool) -> Budget {
    if is_known { KNOWN } else { LIVE }
}

/// The user's own `User-Agent` would replace a library's.
fn has_own_agent(run: &Run) -> bool {
    let headers = run.plan.settings.get(&Setting::Header.to_string());
    headers.is_some_and(|names| names.iter().any(|name| name == "user-agent"))
}

/// Gives each call its number of pages, some a library's name, and some a twin.
fn grouped(calls: &[Call], budget: &Budget, has_own_agent: bool) -> Vec<Vec<(Call, usize)>> {
    let group = |(turn, call): (usize, &Call)| {
        let mut call = call.clone();
        if turn % LIBRARY_TURN == 1 && !has_own_agent {
            let library = LIBRARIES[turn / LIBRARY_TURN % LIBRARIES.len()];
            call.headers
                .push(("user-agent".to_owned(), library.to_owned()));
        }
        let is_bound = Asked::of(&call)
            .keys()
            .iter()
            .any(|it| it.key.text.contains(':'));
        let twin = match turn % budget.twin_turn {
            0 => twins::of(&call, calls, turn / budget.twin_turn),
            2 if is_bound => twins::of(&call, calls, 2),
            _ => None,
        };
        let twin = twin.map(|twin| (twin, 1));
        std::iter::once((call, budget.pages)).chain(twin).collect()
    };
    calls.iter().enumerate().map(group).collect()
}

/// The survey's search for a real value of each key that it saw neither work nor be refused.
fn silent_keys(model: &Model) -> impl Iterator<Item = Call> {
    let silent = model.terms.values().filter(|it| !it.works && !it.refused);
    silent.filter_map(|it| it.probes(model.large).into_iter().next())
}

async fn send_all(traffic: &mut Traffic<'_>, name: &str, groups: Vec<Vec<(Call, usize)>>) {
    // A firewall may refuse an odd value or a library, which says nothing of the other requests.
    let obstacle = |answer: Result<Answer, Stop>| match answer {
        Ok(answer) => answer
            .first
            .obstacle()
            .filter(|_| answer.first.status != 403 && answer.call.user_agent().is_none()),
        Err(stop) => Some(stop),
    };
    let name = format!("generated/{name}");
    for stop in traffic
        .ask_in_turn(&name, groups, obstacle)
        .await
        .into_iter()
        .flatten()
    {
        traffic.run.gap(stop.reason());
    }
}
