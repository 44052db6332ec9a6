//! Whether a refusal spoils its connection. A server that leaves the refused body unread takes it
//! for the start of the next request.
//!
//! The case runs late and alone, so that its two requests share a connection, and no other does.

use serde_json::json;

use super::call::Call;
use super::target::Target;
use crate::catalogue::{Req, req};
use crate::record::{Breach, Stop};
use crate::runner::{Case, Job};

const USABLE: Req = req!("error.connection-usable");

pub fn case() -> Case {
    let description = "A search is answered right after a POST to an unknown path.";
    Case::new("error/status/next-request", description, USABLE)
}

pub fn job(target: Target<'_>) -> Job<'_> {
    target.job(case(), async move |session, trial| {
        let model = target.model;
        model.reachable()?;
        let nothing = || Stop::Inconclusive("no search found anything".to_owned());
        let search = Call::text(model.main_text().ok_or_else(nothing)?.0, 1);
        let refused = Call {
            members: json!({"query": {}}),
            ..Call::get(&model.made_up)
        };
        session.walk(refused, 1).await?;
        // The web server answers a spoiled request, so the rules on error bodies are not for it.
        let responses = session.responses.clone();
        let next = session.walk(search.clone(), 1).await?.unobstructed()?.first;
        session.responses = responses;
        if next.status != 200 {
            if session.walk(search, 1).await?.first.status != 200 {
                let reason = "the search is not answered on any connection";
                return Err(Stop::Inconclusive(reason.to_owned()));
            }
            let message = format!(
                "this search got {}, and 200 when it was sent again",
                next.status
            );
            let hint = "read the body of a request that you refuse, or close its connection";
            trial.blame(&next.exchange, Breach::new(USABLE, "", message).hint(hint));
        }
        trial.judgement.saw(USABLE);
        Ok(())
    })
}
