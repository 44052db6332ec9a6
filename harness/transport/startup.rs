//! Waits for a server that is still starting.
//!
//! The probes have a client of their own, so they neither enter a record nor count towards the
//! failures after which a run stops sending.

use std::sync::Arc;
use std::time::Duration;

use super::{Caller, Http, HttpOptions, Quota};
use crate::record::{Exchange, Request};

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// Room for any error page. A larger body is the real thing, and need not be read.
const MAX_BODY: usize = 1 << 20;

/// Returns once every probe has had an answer, or with the last cause when the time is up.
pub async fn wait(
    options: &HttpOptions,
    probes: &[Request],
    limit: Duration,
) -> Result<(), String> {
    let options = HttpOptions {
        max_body: MAX_BODY,
        quota: Arc::new(Quota::unlimited()),
        ..options.clone()
    };
    let http = Http::confined(options);
    let mut cause = "no answer".to_owned();
    let polling = async {
        for probe in probes {
            let mut pause = FIRST_PAUSE;
            while let Some(sign) = still_starting(http.once("", probe, Caller::User).await) {
                cause = sign;
                tokio::time::sleep(pause).await;
                pause = LONGEST_PAUSE.min(pause * 2);
            }
        }
    };
    let ended = tokio::time::timeout(limit, polling).await;
    ended.map_err(|_| cause)
}

/// Any other answer, a 500 included, is the server's own and for the run to judge.
fn still_starting(exchange: Exchange) -> Option<String> {
    exchange.document().err().filter(|_| exchange.is_outage())
}
