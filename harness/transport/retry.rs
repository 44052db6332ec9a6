//! When to ask again, and when to stop asking a target that will not answer.

use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use tokio::sync::MutexGuard;
use tokio::time::Instant;

use super::lock;
use super::pace::{Pace, until};
use crate::record::{Exchange, FailureKind, Response};

/// How many requests in a row may come to nothing before we stop sending.
const DEAD_ENDS: usize = 4;
/// The same for broken connections and a gateway's errors. It is higher, since a registry that is
/// well may crash on a whole family of requests, and that is a finding.
const DROPS: usize = 40;
/// The milliseconds before each retry after an outage. If one attempt in ten fails by chance, one
/// request in a hundred million fails them all.
const PAUSES: [u64; 7] = [20, 80, 100, 200, 300, 500, 800];
/// The retries that are left once so many requests have used theirs in vain.
const FEW_RETRIES: usize = 2;
const IN_VAIN: usize = 2;
/// The retries for a server that we have never reached.
const COLD_RETRIES: usize = 3;
/// How often a `Retry-After` is obeyed, even when the waits together pass `--max-wait`.
const STATED_WAITS: usize = 5;
/// The pause under a rate limit doubles from the one to the other.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);
/// All that `Retry-After: 0` is worth, since it may have been rounded down.
const ROUNDING: Duration = Duration::from_millis(1500);

/// Shared by all requests to one target.
pub struct Retries {
    max_wait: Duration,
    /// Every attempt passes through here. A request in trouble stays until it is done, so that no
    /// other takes its place under a rate limit, or breaks a connection that the two share.
    gate: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// When the last `Retry-After` ends.
    resume: Option<Instant>,
    last_start: Option<Instant>,
    pace: Pace,
    dead_ends: usize,
    drops: usize,
    cause: String,
    has_answered: bool,
    /// How many requests' retries have got past an outage, and how many have not.
    rescued: usize,
    in_vain: usize,
    /// A request has waited in vain, and none was answered since.
    is_shut_out: bool,
}

/// One request's attempts so far.
#[derive(Default)]
pub struct Tries<'a> {
    outages: usize,
    throttles: usize,
    waited: Duration,
    not_before: Option<Instant>,
    /// Whether a rate limit seems to be what held it up.
    was_limited: bool,
    gate: Option<MutexGuard<'a, ()>>,
}

impl Retries {
    pub fn new(max_wait: Duration) -> Self {
        Self {
            max_wait,
            gate: tokio::sync::Mutex::default(),
            state: Mutex::default(),
        }
    }

    /// Waits until we may send, or says why we no longer do.
    pub async fn turn<'a>(&'a self, tries: &mut Tries<'a>) -> Result<(), String> {
        let gate = match tries.gate.take() {
            Some(gate) => gate,
            None => self.gate.lock().await,
        };
        // Answers that are still under way may put it off further.
        loop {
            let due = lock(&self.state).due()?.max(tries.not_before);
            match due.filter(|due| *due > Instant::now()) {
                Some(due) => until(due).await,
                None => break,
            }
        }
        lock(&self.state).last_start = Some(Instant::now());
        tries.gate = (tries.throttles > 0 || tries.outages > 1).then_some(gate);
        Ok(())
    }

    /// Takes note of an attempt, and says whether to make another. `may_pass` says that a failure
    /// to connect need not last.
    pub fn again(&self, exchange: &Exchange, may_pass: bool, tries: &mut Tries<'_>) -> bool {
        let mut state = lock(&self.state);
        let (cause, is_drop) = match exchange.answer() {
            Ok(response) => {
                let (status, stated) = (response.status, retry_after(response));
                let is_outage = Response::UNAVAILABLE.contains(&status);
                if is_outage && stated.is_none() {
                    // Unless told otherwise, nginx's rate limit answers 503.
                    tries.was_limited |= status == 503 && tries.gate.is_some();
                    if tries.after_outage(state.retries()) {
                        return true;
                    }
                    (format!("status {status}"), true)
                } else if is_outage || status == 429 {
                    if self.sit_out(stated, &mut state, tries) {
                        return true;
                    }
                    state.is_shut_out = true;
                    (
                        format!("status {status}{}", Response::advice(status, false)),
                        false,
                    )
                } else {
                    state.note_answer(tries);
                    return false;
                }
            }
            Err(failure) if failure.kind == FailureKind::NotSent => return false,
            Err(failure) => {
                let is_drop = failure.kind == FailureKind::Dropped;
                let retries = match is_drop || state.has_answered {
                    true => state.retries(),
                    false => COLD_RETRIES,
                };
                if (is_drop || may_pass) && tries.after_outage(retries) {
                    return true;
                }
                (failure.message, is_drop)
            }
        };
        state.in_vain += usize::from(tries.outages > 0);
        if state.gave_up_after().is_none() {
            state.drops += usize::from(is_drop);
            state.dead_ends += usize::from(!is_drop);
            state.cause = cause;
        }
        false
    }

    /// Plans the wait after a rate limit's refusal, unless the request has waited enough.
    fn sit_out(&self, stated: Option<Duration>, state: &mut State, tries: &mut Tries<'_>) -> bool {
        let patience = match stated {
            Some(stated) if stated > self.max_wait => return false,
            _ if state.is_shut_out => Duration::ZERO,
            Some(Duration::ZERO) => self.max_wait.min(ROUNDING),
            _ => self.max_wait,
        };
        let left = patience.saturating_sub(tries.waited);
        if left.is_zero() && (stated.is_none() || tries.throttles >= STATED_WAITS) {
            return false;
        }
        let pause = (FIRST_PAUSE + tries.waited).min(LONGEST_PAUSE).min(left);
        let (pause, now) = (pause.max(stated.unwrap_or_default()), Instant::now());
        state.resume = state.resume.max(stated.map(|stated| now + stated));
        // One that was only caught up in another's refusal says nothing of the limit.
        tries.was_limited |= tries.gate.is_some() || stated.is_some() || !state.pace.gap.is_zero();
        tries.throttles += 1;
        tries.waited += pause;
        tries.not_before = Some(now + pause);
        true
    }

    pub fn forgive(&self) {
        let mut state = lock(&self.state);
        // Once we have given up, other requests were the cause.
        if state.gave_up_after().is_none() {
            (state.dead_ends, state.drops) = (0, 0);
        }
    }
}

impl Tries<'_> {
    /// Plans the pause before a retry, if one of so many is left.
    fn after_outage(&mut self, retries: usize) -> bool {
        let Some(pause) = PAUSES.get(self.outages).filter(|_| self.outages < retries) else {
            return false;
        };
        self.outages += 1;
        self.not_before = Some(Instant::now() + Duration::from_millis(*pause));
        true
    }
}

impl State {
    /// The earliest start of the next attempt, or why there is to be none.
    fn due(&self) -> Result<Option<Instant>, String> {
        if let Some(count) = self.gave_up_after() {
            let cause = &self.cause;
            return Err(format!(
                "not sent, after {count} requests in a row ended with: {cause}"
            ));
        }
        let paced = self.last_start.map(|start| start + self.pace.gap);
        Ok(self.resume.max(paced))
    }

    /// Retries are wasted on a server that is down, or that mostly fails for a reason.
    fn retries(&self) -> usize {
        let is_down = self.drops + self.dead_ends >= IN_VAIN;
        match is_down || self.in_vain >= IN_VAIN + self.rescued {
            true => FEW_RETRIES,
            false => PAUSES.len(),
        }
    }

    fn note_answer(&mut self, tries: &Tries<'_>) {
        (self.dead_ends, self.drops) = (0, 0);
        (self.has_answered, self.is_shut_out) = (true, false);
        self.rescued += usize::from(tries.outages > 0);
        self.pace.answered();
        if let Some(start) = self.last_start.filter(|_| tries.was_limited) {
            self.pace.recovered(start);
        }
    }

    /// The number of requests in a row that made us stop, once one has.
    fn gave_up_after(&self) -> Option<usize> {
        let dead = (self.dead_ends >= DEAD_ENDS).then_some(DEAD_ENDS);
        dead.or((self.drops >= DROPS).then_some(DROPS))
    }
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
