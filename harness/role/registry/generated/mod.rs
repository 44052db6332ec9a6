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

/// How much a run generates.
struct Budget {
    /// How many times the filtered searches, the Explores and the Lists are each covered in pairs.
    rounds: [usize; 3],
    /// The most of the plain searches, Explores, Lists, merged searches and single values.
    most: [usize; 5],
    pages: usize,
    /// Every so many requests, one is followed by its twin.
    twin_turn: usize,
}

/// A live registry is spared, and gives less to compare with.
const LIVE: Budget = Budget {
    rounds: [1, 1, 1],
    most: [4, 16, 8, 2, 0],
    pages: 2,
    twin_turn: 9,
};
const KNOWN: Budget = Budget {
    rounds: [2, 2, 1],
    most: [40, 120, 60, 45, 170],
    pages: 5,
    twin_turn: 4,
};

pub fn merged_case() -> Case {
    let description = "Generated searches under `auto`, and with no mode, are answered.";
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

    let ([searches, explores, lists], most) = (budget.rounds, budget.most);
    let mut searches = Vec::from_iter((0..searches).flat_map(|_| builder.filtered_searches()));
    searches.extend(builder.plain_searches().into_iter().take(most[0]));
    let explores = (0..explores).flat_map(|_| builder.explores(&fields));
    let explores = Vec::from_iter(explores.take(most[1]));
    let lists = Vec::from_iter((0..lists).flat_map(|_| builder.lists()).take(most[2]));
    for (name, calls) in [("search", searches), ("explore", explores), ("list", lists)] {
        let groups = grouped(&calls, &budget, has_own_agent);
        send_all(&mut traffic, name, groups).await;
    }
    let mut values = builder.every_value(fields.iter().any(|it| it.name == "publisher"));
    values.truncate(most[4]);
    values.extend(silent_keys(model));
    let groups = values.into_iter().map(|call| vec![(call, 2)]);
    send_all(&mut traffic, "values", groups.collect()).await;
}

/// The searches that may reach a registry's peers are a case, so that `--skip federation` has them.
pub fn merged_job<'a>(run: &Run, target: Target<'a>) -> Job<'a> {
    let (model, seed, has_own_agent) = (target.model, run.plan.seed, has_own_agent(run));
    target.job(merged_case(), async move |session, trial| {
        model.reachable()?;
        let budget = budget(!model.at_peer.is_empty());
        let mut calls = Builder::new(model, target.edition, seed).merged_searches();
        calls.truncate(budget.most[3]);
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
