//! Waits for a registry to show an entry. Nothing is called absent before the deadline has passed.
//!
//! The sentinel is the last entry seeded. Once it shows, the others are taken to be loaded.

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::record::{Stop, quote};
use crate::role::registry::answer::Answer;
use crate::role::registry::call::Call;
use crate::role::registry::session::Session;
use crate::role::registry::traffic::Traffic;
use crate::transport::ReplayLog;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// A ranking that varies never gives one answer twice, so this many of one length are enough.
const CALM_ROUNDS: usize = 5;
/// How many answers in a row have to show an entry. One replica in five that lacks it goes unseen
/// in one run of 7,000.
const STEADY_ANSWERS: usize = 40;
/// How many of them are asked for at a time, so that each of our connections is tried.
const BURST: usize = 8;
/// How far List is followed in search of an entry.
pub const LIST_PAGES: usize = 60;
/// How far it is followed when nothing else has found the entry.
pub const MOST_LIST_PAGES: usize = 300;

/// When waiting ends. Each look at the clock goes into the replay log, since it decides which
/// request comes next.
#[derive(Clone, Copy)]
pub struct Deadline<'a> {
    pub at: Instant,
    /// Whether the entries are being loaded, which may take the registry off its port.
    pub is_loading: bool,
    pub replay_log: &'a ReplayLog,
}

impl Deadline<'_> {
    fn has_passed(self) -> bool {
        self.replay_log
            .see("seeding/late", || Instant::now() >= self.at)
    }

    /// Whether the last request failed as it may while the registry takes the entries in.
    fn tolerates_outage(self, session: &Session<'_>) -> bool {
        let last = session.exchanges.last().filter(|last| last.is_outage());
        let tolerated = last.is_some_and(|last| last.response.is_some() || self.is_loading);
        if tolerated {
            session.forgive();
        }
        tolerated
    }

    /// Pauses, and doubles the next pause.
    async fn back_off(self, pause: &mut Duration) {
        let left = self.at.saturating_duration_since(Instant::now());
        self.replay_log.pause(left.min(*pause)).await;
        *pause = LONGEST_PAUSE.min(*pause * 2);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Shown,
    /// No search found it, which is allowed (ruling A42), and List did not settle the matter.
    NotFound,
    /// No search found it, and List has more pages than we follow.
    OutOfReach,
    /// List was followed to its end without it.
    Absent,
}

/// Asks for the entry until it shows, or the deadline has passed.
pub async fn wait_for(
    entry: &Value,
    session: &mut Session<'_>,
    deadline: Deadline<'_>,
) -> Result<Presence, Stop> {
    let mut pause = FIRST_PAUSE;
    loop {
        let last = deadline.has_passed();
        let mut calls = Vec::from_iter(searches(entry).map(|call| (call, 1)));
        // Search need not find an entry at all (ruling A42), so only List can show that it is absent.
        // A search index often fills after the store behind List, so a load gets all its time first.
        if last || pause == FIRST_PAUSE && !deadline.is_loading {
            let pages = if last { MOST_LIST_PAGES } else { LIST_PAGES };
            calls.push((Call::whole_list(), pages));
        }
        let mut presence = Presence::NotFound;
        for (call, pages) in calls {
            let answer = session.walk(call, pages).await;
            if !last && deadline.tolerates_outage(session) {
                break;
            }
            let answer = answer?;
            if let Some(obstacle) = answer.first.obstacle().filter(|_| pages == 1) {
                return Err(obstacle);
            }
            if has(&answer, entry) {
                return Ok(Presence::Shown);
            }
            if pages > 1 && answer.ended() {
                presence = Presence::Absent;
            } else if is_too_long(&answer) {
                presence = Presence::OutOfReach;
            }
        }
        if last {
            return Ok(presence);
        }
        deadline.back_off(&mut pause).await;
    }
}

/// Replicas may lag, so waits until every answer has these entries, which have shown once.
///
/// A search that never finds its entry is no sign of lag (ruling A42), and is left out.
pub async fn until_steady(
    marks: &[&Value],
    traffic: &mut Traffic<'_>,
    deadline: Deadline<'_>,
) -> Result<(), Stop> {
    let own_search = |entry| Some((entry, searches(entry).next()?));
    let marks = Vec::from_iter(marks.iter().copied().filter_map(own_search));
    let mut has_shown = vec![false; marks.len()];
    let (mut calm, mut pause) = (0, FIRST_PAUSE);
    for round in 1.. {
        let burst = || marks.iter().enumerate().cycle().take(BURST);
        let calls = burst().map(|(_, (_, call))| call.clone()).collect();
        let answers = traffic
            .ask(&format!("seeding/steady/{round}"), calls, 1)
            .await;
        let mut missed = Vec::new();
        for ((number, (entry, _)), answer) in burst().zip(answers) {
            match answer.and_then(Answer::unobstructed) {
                Ok(answer) if has(&answer, entry) => has_shown[number] = true,
                Ok(_) => missed.push(number),
                // What keeps the registry from answering is the survey's business.
                Err(_) => {}
            }
        }
        let Some(&lagging) = missed.iter().find(|number| has_shown[**number]) else {
            calm += BURST;
            if calm >= STEADY_ANSWERS {
                break;
            }
            continue;
        };
        if deadline.has_passed() {
            return Err(Stop::Blocked(format!(
                "one search finds {} only some of the time; if a replica lags, raise --seed-timeout",
                quote(&marks[lagging].0["identifier"])
            )));
        }
        calm = 0;
        deadline.back_off(&mut pause).await;
    }
    Ok(())
}

/// An index need not fill in order, so wait until one text gives the same answer twice.
pub async fn settle(
    text: &str,
    session: &mut Session<'_>,
    deadline: Deadline<'_>,
) -> Result<(), Stop> {
    let mut before = when_up(text, session, deadline).await?;
    let mut calm = 0;
    while !deadline.has_passed() {
        deadline.replay_log.pause(FIRST_PAUSE * 3).await;
        let after = when_up(text, session, deadline).await?;
        calm = if after.count() == before.count() {
            calm + 1
        } else {
            0
        };
        if after.fingerprint() == before.fingerprint() || calm == CALM_ROUNDS {
            break;
        }
        before = after;
    }
    Ok(())
}

async fn when_up(
    text: &str,
    session: &mut Session<'_>,
    deadline: Deadline<'_>,
) -> Result<Answer, Stop> {
    let mut pause = FIRST_PAUSE;
    loop {
        let answer = session.walk(search(text), 2).await;
        if !deadline.tolerates_outage(session) || deadline.has_passed() {
            return answer;
        }
        deadline.back_off(&mut pause).await;
    }
}

fn searches(entry: &Value) -> impl Iterator<Item = Call> {
    let texts = [&entry["representativeQueries"][0], &entry["displayName"]];
    texts.into_iter().filter_map(Value::as_str).map(search)
}

fn has(answer: &Answer, entry: &Value) -> bool {
    let mut items = answer.items();
    items.any(|it| it.value["identifier"] == entry["identifier"])
}

pub fn search(text: &str) -> Call {
    Call::text(text, 100)
}

/// Whether a walk stopped at our limit, with pages to go.
pub fn is_too_long(answer: &Answer) -> bool {
    answer.pages().count() >= MOST_LIST_PAGES && answer.last().has_more()
}

/// The gap for an entry that may be on a page of List that we did not read.
pub fn out_of_reach(entry: &Value) -> Stop {
    Stop::Blocked(format!(
        "{} is in no search and not in the first {MOST_LIST_PAGES} pages of List; \
         index its representative queries, or leave its case out with --skip",
        quote(&entry["identifier"])
    ))
}
