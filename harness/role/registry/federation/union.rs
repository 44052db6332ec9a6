//! Gives our peer entries for one of the registry's own words, and learns what `auto` makes of both.

use serde_json::json;

use crate::catalogue::fixtures;
use crate::mocks::peer::Peer;
use crate::role::registry::call::Call;
use crate::role::registry::matches::Scope;
use crate::role::registry::model::Model;
use crate::role::registry::topics::TextKind;
use crate::role::registry::traffic::Traffic;

/// `peer` is `None` in a replay.
pub async fn study(traffic: &mut Traffic<'_>, model: &mut Model, peer: Option<&Peer>) {
    let topics = model.topics.iter().filter(|it| it.kind == TextKind::Word);
    let mut found = topics.filter(|it| {
        model
            .matches_of(&it.text)
            .is_some_and(|it| !it.sure.is_empty())
    });
    let word = found.next().map_or(&model.made_up, |it| &it.word).clone();
    let theirs = fixtures::of_peer(&word, traffic.seed(), traffic.run.plan.edition);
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
