//! When to ask again, and when to stop asking a target that will not answer.

use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use tokio::time::Instant;

use super::lock;
use crate::record::{Exchange, FailureKind, Response};

/// How often one request is sent again after a `Retry-After`.
const RETRIES: usize = 5;
/// How many requests in a row may come to nothing before we stop sending.
const DEAD_ENDS: usize = 4;
/// The same for broken connections and a gateway's errors. It is higher, since a registry that is
/// well may crash on a whole family of requests, and that is a finding.
const DROPS: usize = 40;
/// The pause after a 429 that does not say how long to wait.
const UNSTATED_WAIT: Duration = Duration::from_secs(1);
/// The pauses before a request is sent again after a 502, 503 or 504 that names none.
const GATEWAY_PAUSES: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(250)];

/// Shared by all requests, so that one `Retry-After` holds them all back.
pub struct Retries {
    max_wait: Duration,
    /// The least time between the starts of two requests.
    gap: Duration,
    state: Mutex<State>,
}

struct State {
    resume: Instant,
    dead_ends: usize,
    drops: usize,
    cause: String,
}

impl Retries {
    pub fn new(max_wait: Duration, gap: Duration) -> Self {
        let state = State {
            resume: Instant::now(),
            dead_ends: 0,
            drops: 0,
            cause: String::new(),
        };
        let state = Mutex::new(state);
        Self {
            max_wait,
            gap,
            state,
        }
    }

    /// Waits until we may send, or says why we no longer do.
    pub async fn turn(&self) -> Result<(), String> {
        let resume = {
            let mut state = lock(&self.state);
            let resume = state.resume.max(Instant::now());
            state.resume = resume + self.gap;
            resume
        };
        if resume > Instant::now() {
            tokio::time::sleep_until(resume).await;
        }
        let state = lock(&self.state);
        let cause = &state.cause;
        match state.gave_up_after() {
            Some(count) => Err(format!(
                "not sent, after {count} requests in a row ended with: {cause}"
            )),
            None => Ok(()),
        }
    }

    /// Takes note of an attempt, and says whether to make another.
    pub fn again(&self, exchange: &Exchange, retries: usize) -> bool {
        let mut state = lock(&self.state);
        let dead_end = match (&exchange.response, &exchange.failure) {
            (Some(response), _) if is_unavailable(response) && retry_after(response).is_none() => {
                let pause = GATEWAY_PAUSES.get(retries);
                match pause {
                    Some(pause) => state.resume = state.resume.max(Instant::now() + *pause),
                    None => state.note_drop(format!("status {}", response.status)),
                }
                return pause.is_some();
            }
            (Some(response), _) if response.status == 429 || is_unavailable(response) => {
                let stated = retry_after(response);
                let unstated = (retries < 2).then_some(UNSTATED_WAIT);
                let wait = stated.or(unstated).filter(|wait| *wait <= self.max_wait);
                if let Some(wait) = wait.filter(|_| retries < RETRIES) {
                    state.resume = state.resume.max(Instant::now() + wait);
                    return true;
                }
                format!("status {}", response.status)
            }
            (_, Some(failure)) if failure.kind == FailureKind::Dropped => {
                // A server may close an idle connection just as we reuse it. That is no fault.
                if retries > 0 {
                    state.note_drop(failure.message.clone());
                }
                return retries == 0;
            }
            (_, Some(failure)) if failure.kind == FailureKind::NotSent => return false,
            (_, Some(failure)) => failure.message.clone(),
            _ => {
                (state.dead_ends, state.drops) = (0, 0);
                return false;
            }
        };
        state.dead_ends += 1;
        state.cause = dead_end;
        false
    }

    pub fn forgive(&self) {
        let mut state = lock(&self.state);
        // Once we have given up, other requests were the cause.
        if state.gave_up_after().is_none() {
            (state.dead_ends, state.drops) = (0, 0);
        }
    }
}

impl State {
    fn note_drop(&mut self, cause: String) {
        if self.gave_up_after().is_none() {
            self.drops += 1;
            self.cause = cause;
        }
    }

    /// The number of requests in a row that made us stop, once one has.
    fn gave_up_after(&self) -> Option<usize> {
        let dead = (self.dead_ends >= DEAD_ENDS).then_some(DEAD_ENDS);
        dead.or((self.drops >= DROPS).then_some(DROPS))
    }
}

fn is_unavailable(response: &Response) -> bool {
    Response::UNAVAILABLE.contains(&response.status)
}

/// RFC 9110 §10.2.3: a number of seconds, or a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.header("retry-after")?;
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = httpdate::parse_http_date(value).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}
