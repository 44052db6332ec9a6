//! Requests that are drawn from the run's seed and from what the registry holds. They assert
//! nothing themselves: the judge holds each answer to its request.

mod explore;
mod list;
pub mod mistyped;
mod pairs;
mod query;
mod search;
mod twins;

use std::collections::VecDeque;

use self::query::{Builder, Usable};
use super::answer::Answer;
use super::call::Call;
use super::index::buckets;
use super::model::Model;
use super::target::Target;
use super::traffic::Traffic;
use crate::catalogue::req;
use crate::record::{Setting, Stop};
use crate::runner::{Case, Job, Run};
use crate::transport::LIBRARY_AGENTS;

const LIBRARY_TURN: usize = 7;
/// How many searches go out under `auto` where they may reach other people's servers.
const TO_STRANGERS: usize = 2;
/// The requests that are kept back for the cases that come later: without our peer, and with it.
/// Looking into what the judge suspects takes more.
const RESERVE: [usize; 2] = [6, 66];

/// A request with its number of pages, and then its twins.
type Group = Vec<(Call, usize)>;

#[derive(Clone, Copy)]
struct Budget {
    /// The requests of the whole run.
    requests: usize,
    /// Generated ones take what the others leave, within these bounds.
    generated: (usize, usize),
    pages: usize,
    twins: usize,
    /// Searches under `referrals` with a filter, and a third as many without.
    referring: usize,
}

/// A live registry is spared, and gives less to compare with.
const LIVE: Budget = Budget {
    requests: 400,
    generated: (40, 120),
    pages: 2,
    twins: 1,
    referring: 1,
};
const KNOWN: Budget = Budget {
    requests: 1500,
    generated: (400, 850),
    pages: 4,
    twins: 3,
    referring: 15,
};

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
pub async fn send(run: &mut Run, target: Target<'_>, has_peer: bool) {
    let (model, is_known) = (target.model, target.known.is_some());
    if model.index.broadest().is_none() {
        return;
    }
    let budget = if is_known { KNOWN } else { LIVE };
    let (start, (least, most)) = (run.sent(), budget.generated);
    let has_own_agent = has_own_agent(run);
    let mut builder = Builder::new(model, target.edition, run.plan.seed);
    let mut traffic = target.traffic(run);
    let fields = working_fields(&mut builder, &mut traffic).await;

    let mut twice = |draw: &dyn Fn(&mut Builder<'_>) -> Vec<Call>, budget| {
        let calls = [draw(&mut builder), draw(&mut builder)].concat();
        grouped(&calls, budget, has_own_agent)
    };
    let fewer_twins = Budget {
        twins: budget.twins.div_ceil(2),
        ..budget
    };
    let searches = twice(&|it| it.filtered_searches("none"), budget);
    let plain = twice(
        &|it| it.plain_searches("none"),
        Budget { twins: 1, ..budget },
    );
    let lists = twice(&|it| it.lists(), fewer_twins);
    let explores = [builder.explores(&fields), builder.explores(&fields)].concat();
    let explores = grouped(&explores, budget, has_own_agent);
    let mut values = Vec::from_iter(silent_keys(model).chain(builder.facets_of_other_types()));
    if is_known {
        values.extend(builder.every_shared_name());
        values.extend(builder.every_value(fields.iter().any(|it| it.name == "publisher")));
    }
    let values = Vec::from_iter(values.into_iter().map(|call| vec![(call, 1)]));
    let mut queue = in_turns([
        (values, 15),
        (searches, 4),
        (explores, 4),
        (lists, 3),
        (plain, 2),
    ]);

    // Each wave takes what surely fits. Most walks end early, which leaves room for the next.
    for wave in 1.. {
        let suspects = target.review.borrow().suspects.len().min(60);
        let reserve = RESERVE[usize::from(has_peer)] + suspects;
        let left = budget.requests.saturating_sub(start + reserve);
        let mut room = (start + left.clamp(least, most)).saturating_sub(traffic.run.sent());
        let mut fits = |group: &mut Group| {
            let rest = room.checked_sub(group.iter().map(|(_, pages)| pages).sum());
            rest.inspect(|rest| room = *rest).is_some()
        };
        let groups = Vec::from_iter(std::iter::from_fn(|| queue.pop_front_if(&mut fits)));
        if groups.is_empty() || !send_all(&mut traffic, wave, groups).await {
            break;
        }
    }
}

/// The searches that may reach a registry's peers are a case, so that `--skip federation` has them.
pub fn merged_job<'a>(run: &Run, target: Target<'a>) -> Job<'a> {
    let (model, seed, has_own_agent) = (target.model, run.plan.seed, has_own_agent(run));
    target.job(merged_case(), async move |session, trial| {
        model.reachable()?;
        let budget = Budget {
            twins: usize::from(target.known.is_some()),
            ..if target.known.is_some() { KNOWN } else { LIVE }
        };
        let mut builder = Builder::new(model, target.edition, !seed);
        let mut calls = builder.merged_searches();
        calls.truncate(match (model.index.at_peer.is_empty(), target.known) {
            (true, _) => TO_STRANGERS,
            (false, None) => 12,
            (false, Some(_)) => 36,
        });
        let filtered = builder.filtered_searches("referrals").into_iter();
        let plain = builder.plain_searches("referrals").into_iter();
        calls.extend(
            filtered
                .take(budget.referring)
                .chain(plain.take(budget.referring / 3)),
        );
        for (call, pages) in grouped(&calls, budget, has_own_agent).into_iter().flatten() {
            if session.walk(call, pages).await?.first.status == 200 {
                trial.judgement.saw(req!("federation.modes-accepted"));
            }
        }
        Ok(())
    })
}

async fn working_fields<'a>(
    builder: &mut Builder<'a>,
    traffic: &mut Traffic<'_>,
) -> Vec<Usable<'a>> {
    let probes = builder.field_probes().into_iter();
    let (fields, probes): (Vec<_>, Vec<_>) =
        probes.filter(|_| builder.model.explore.is_ok()).unzip();
    let answers = traffic.ask("generated/fields", probes, 1).await;
    let working = fields
        .into_iter()
        .zip(answers)
        .filter_map(|(field, answer)| {
            let facets = &answer.ok()?.first.body["facets"];
            (!buckets(&facets[&field.key.text]).is_empty()).then_some(field)
        });
    working.collect()
}

/// The user's own `User-Agent` would replace a library's.
fn has_own_agent(run: &Run) -> bool {
    let headers = run.plan.settings.get(&Setting::Header.to_string());
    headers.is_some_and(|names| names.iter().any(|name| name == "user-agent"))
}

/// Gives each call its number of pages and its twins, and some a library's name.
fn grouped(calls: &[Call], budget: Budget, has_own_agent: bool) -> Vec<Group> {
    let group = |(turn, call): (usize, &Call)| {
        let mut call = call.clone();
        let mut twins = twins::of(&call, calls[turn..].iter().chain(calls));
        let start = turn * budget.twins % twins.len().max(1);
        twins.rotate_left(start);
        if turn % LIBRARY_TURN == 1 && !has_own_agent {
            let library = LIBRARY_AGENTS[turn / LIBRARY_TURN % LIBRARY_AGENTS.len()];
            call.headers
                .push(("user-agent".to_owned(), library.to_owned()));
        }
        // Later pages have cache keys of their own.
        let is_paged = call.members["pageSize"] == 1 && turn % 2 == 0;
        let pages = if is_paged { budget.pages - 1 } else { 1 };
        let twins = twins
            .into_iter()
            .take(budget.twins)
            .map(|twin| (twin, pages));
        std::iter::once((call, budget.pages)).chain(twins).collect()
    };
    calls.iter().enumerate().map(group).collect()
}

/// Takes so many groups of each family in turn, so that a budget that runs out cuts them all alike.
fn in_turns<const N: usize>(families: [(Vec<Group>, usize); N]) -> VecDeque<Group> {
    let numbered = families.into_iter().flat_map(|(groups, share)| {
        let groups = groups.into_iter().enumerate();
        groups.map(move |(number, group)| (number / share, group))
    });
    let mut all = Vec::from_iter(numbered);
    all.sort_by_key(|(turn, _)| *turn);
    all.into_iter().map(|(_, group)| group).collect()
}

/// The survey's search for a real value of each key that it saw neither work nor be refused.
fn silent_keys(model: &Model) -> impl Iterator<Item = Call> {
    let silent = model.terms.values().filter(|it| !it.works && !it.refused);
    silent.filter_map(|it| it.probes(model.large).into_iter().next())
}

/// Says whether the registry answered them all.
async fn send_all(traffic: &mut Traffic<'_>, wave: usize, groups: Vec<Group>) -> bool {
    // A firewall may refuse an odd value or a library, which says nothing of the other requests.
    let obstacle = |answer: Result<Answer, Stop>| match answer {
        Ok(answer) if answer.first.status == 403 || answer.call.user_agent().is_some() => None,
        Ok(answer) => answer.first.obstacle(),
        Err(stop) => Some(stop),
    };
    let name = format!("generated/{wave}");
    let stops = traffic.ask_in_turn(&name, groups, obstacle).await;
    let stop = stops.into_iter().flatten().next();
    stop.inspect(|stop| traffic.run.gap(stop.reason()))
        .is_none()
}
