//! Gives our peer entries for one of the registry's own words, and learns what `auto` makes of both.

use serde_json::{Value, json};

use crate::catalogue::{fixtures, req};
use crate::mocks::peer::{self, Behaviour, Peer};
use crate::record::{Stop, quote};
use crate::role::registry::answer::Answer;
use crate::role::registry::assertion::Assertion;
use crate::role::registry::call::Call;
use crate::role::registry::matches::Scope;
use crate::role::registry::model::Model;
use crate::role::registry::target::Target;
use crate::role::registry::topics::{NARROW, TextKind};
use crate::role::registry::traffic::Traffic;
use crate::runner::{Case, Job, Run};

/// A registry may cut off the results that our peer scores lower than this.
const RELEVANT: u64 = 80;
const NOT_MERGED: &str = "none of our peer's results came through";

/// `peer` is `None` in a replay.
pub async fn study(traffic: &mut Traffic<'_>, model: &mut Model, peer: Option<&Peer>) {
    let topics = model.topics.iter().filter(|it| it.kind == TextKind::Word);
    let mut found = topics.filter(|it| {
        model
            .matches_of(&it.text)
            .is_some_and(|it| !it.sure.is_empty())
    });
    let word = found.next().map_or(&model.made_up, |it| &it.word).clone();
    let mut theirs = fixtures::of_peer(&word, traffic.seed(), traffic.run.plan.edition);
    let own = model
        .matches_of(&word)
        .and_then(|it| it.answer.items().next());
    let sibling = own.and_then(|it| of_another_kind(it.identifier()?));
    if let (Some(entry), Some(sibling)) = (theirs.get_mut(1), sibling) {
        entry["identifier"] = sibling.into();
    }
    if let Some(peer) = peer {
        peer.hold(&word, theirs.clone());
    }
    let identifiers = theirs.iter().filter_map(|it| it["identifier"].as_str());
    model.index.at_peer = identifiers.map(str::to_owned).collect();
    model.index.vouch_for(theirs);

    let search = |mode| {
        Call::search(json!({"query": {"text": word}, "pageSize": model.large, "federation": mode}))
    };
    let calls = vec![search("auto"), search("referrals")];
    let mut answers = traffic.ask("survey/peer", calls, 4).await.into_iter();
    if let (Some(Ok(merged)), Some(referred)) = (answers.next(), answers.next()) {
        // What the registry finds alone is still due, and only the model so far can say so.
        traffic.review.borrow_mut().add(&merged, model);
        model.refers = referred.is_ok_and(|it| it.first.body["referrals"][0].is_object());
        if merged
            .identifiers()
            .iter()
            .any(|it| model.index.at_peer.contains(*it))
        {
            let matches = model.matches_in(merged);
            model.matches.insert(Scope::Merged(word), matches);
        }
    }
}

/// The identifier of another entry with the same name, which a merge must not take for a duplicate.
fn of_another_kind(identifier: &str) -> Option<String> {
    let name = Vec::from_iter(identifier.split(':').take(4)).join(":");
    fixtures::is_clustered(identifier).then(|| format!("{name}:skill"))
}

pub fn whole_case() -> Case {
    let description =
        "A search under `auto` has every relevant entry of the peer beside the registry's own.";
    Case::new(
        "federation/peer/auto/union",
        description,
        req!("federation.auto-merges"),
    )
}

pub fn whole_job(target: Target<'_>) -> Job<'_> {
    target.job(whole_case(), async move |_, trial| {
        let (model, mut all) = (target.model, target.model.matches.iter());
        let merged = all.find(|(scope, _)| matches!(scope, Scope::Merged(_)));
        let (_, merged) = merged.ok_or(Stop::Inconclusive(NOT_MERGED.to_owned()))?;
        let hint = "keep every result of a peer, unless its whole identifier is a duplicate";
        let mut out = Assertion::new(req!("federation.auto-merges"), Some(hint));
        has_all(&merged.answer, model.index.of_peer(), &mut out);
        out.record(trial);
        Ok(())
    })
}

pub fn paged_case() -> Case {
    let description = "A peer that gives one result a page has its later pages merged too.";
    Case::new(
        "federation/peer/auto/short-pages",
        description,
        req!("federation.auto-follows-tokens"),
    )
}

pub fn paged_job<'a>(run: &Run, target: Target<'a>, peer: Option<&'a Peer>) -> Job<'a> {
    let seed = run.plan.seed;
    target.job(paged_case(), async move |session, trial| {
        target.model.reachable()?;
        let canary = peer::canary(seed, &paged_case().id);
        let mut theirs = fixtures::of_peer(&canary, !seed, target.edition);
        theirs.truncate(2);
        let _part = peer.map(|peer| peer.add_case(&canary, Behaviour::ShortPages, theirs.clone()));
        let body = json!({"query": {"text": canary}, "pageSize": target.model.large, "federation": "auto"});
        let answer = session.walk(Call::search(body), 3).await?.unobstructed()?;
        let hint = "follow a peer's `pageToken`, since it may serve short pages";
        let mut out = Assertion::new(req!("federation.auto-follows-tokens"), Some(hint));
        has_all(&answer, theirs.iter(), &mut out);
        out.record(trial);
        Ok(())
    })
}

fn has_all<'a>(answer: &Answer, theirs: impl Iterator<Item = &'a Value>, out: &mut Assertion) {
    let found = answer.identifiers();
    let due = theirs.filter(|it| it["score"].as_u64() >= Some(RELEVANT));
    let due = due.filter_map(|it| it["identifier"].as_str());
    let (merged, missing): (Vec<_>, Vec<_>) = due.partition(|it| found.contains(it));
    // A longer answer may have met a cap.
    let has_room = answer.ended() && answer.count() <= NARROW;
    match missing.first() {
        _ if merged.is_empty() => out.unproven(NOT_MERGED),
        Some(_) if !has_room => out.unproven("other results filled the pages that we read"),
        Some(name) => {
            let message = format!(
                "our peer holds {}, which is not in the results",
                quote(name)
            );
            out.breach(answer.last(), "/results", message);
        }
        None => {}
    }
}
