//! Whether a caller's credentials are passed on to a peer.

use serde_json::json;

use crate::catalogue::{Req, req};
use crate::mocks::peer::{self, Behaviour, Peer};
use crate::record::{Breach, Stop};
use crate::role::registry::call::Call;
use crate::role::registry::target::Target;
use crate::runner::{Case, Job, Run};

const KEPT: Req = req!("federation.credentials-kept");

pub fn case() -> Case {
    let description = "The caller's credentials do not reach the peer.";
    Case::new("federation/peer/auto/credentials", description, KEPT)
}

/// Without credentials of the user's, it sends made-up ones, which an open registry ignores.
pub fn job<'a>(run: &Run, target: Target<'a>, peer: Option<&'a Peer>) -> Job<'a> {
    let (seed, replay_log) = (run.plan.seed, run.replay_log.clone());
    target.job(case(), async move |session, trial| {
        target.model.reachable()?;
        let canary = peer::canary(seed, &case().id);
        let mut call = Call::search(json!({"query": {"text": canary}, "federation": "auto"}));
        if !target.has_credentials {
            call.headers = vec![
                (
                    "authorization".to_owned(),
                    format!("Bearer {}", peer::MADE_UP_TOKEN),
                ),
                (
                    "cookie".to_owned(),
                    format!("session={}", peer::MADE_UP_TOKEN),
                ),
            ];
        }
        let part = peer.map(|peer| peer.add_case(&canary, Behaviour::Empty, Vec::new()));
        let answer = session.walk(call, 1).await?;
        let listen = || part.as_ref().map(|it| it.0.heard()).unwrap_or_default();
        let heard = replay_log.see(&format!("heard/{}", case().id), listen);
        if heard.is_empty() {
            let reason = "the registry did not ask our peer for a caller with credentials";
            return Err(Stop::Inconclusive(reason.to_owned()));
        }
        trial.judgement.saw(KEPT);
        if let Some(name) = heard.iter().flat_map(|it| &it.credentials).next() {
            let message = format!("our peer got the caller's credentials in the header {name}");
            let hint = "build the request to a peer afresh, with none of the caller's headers";
            trial.blame(
                &answer.first.exchange,
                Breach::new(KEPT, "", message).hint(hint),
            );
        }
        Ok(())
    })
}
