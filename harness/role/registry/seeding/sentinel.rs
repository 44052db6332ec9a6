//! Waits for a registry to show an entry. Nothing is called absent before the deadline has passed.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::record::Stop;
use crate::role::registry::answer::Answer;
use crate::role::registry::call::Call;
use crate::role::registry::session::Session;
use crate::target::Witness;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// How far List is followed in search of an entry.
pub const LIST_PAGES: usize = 60;

/// When waiting ends. Whether it has passed is witnessed, since that decides what is asked next.
#[derive(Clone, Copy)]
pub struct Deadline<'a> {
    pub at: Instant,
    pub witness: &'a Witness,
}

impl Deadline<'_> {
    fn has_passed(self) -> bool {
        self.witness
            .see("seeding/late", || Instant::now() >= self.at)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sighting {
    Shown,
    /// No search found it, which is allowed (ruling A42), and List did not settle the matter.
    NotFound,
    /// List was followed to its end without it.
    Absent,
}

/// Asks for the entry until it shows, or the deadline has passed.
pub async fn wait_for(
    entry: &Value,
    session: &mut Session<'_>,
    deadline: Deadline<'_>,
) -> Result<Sighting, Stop> {
    let mut pause = FIRST_PAUSE;
    loop {
        let last = deadline.has_passed();
        let texts = [&entry["representativeQueries"][0], &entry["displayName"]];
        let texts = texts.into_iter().filter(|text| text.is_string());
        let mut calls: Vec<(Call, usize)> = texts.map(|text| (search(text), 1)).collect();
        // Search need not find an entry at all (ruling A42), so List has the last word.
        if last || pause == FIRST_PAUSE {
            calls.push((Call::list(json!({"pageSize": 100})), LIST_PAGES));
        }
        let mut sighting = Sighting::NotFound;
        for (call, pages) in calls {
            let answer = session.walk(call, pages).await?;
            // A registry may be down while it takes the entries in.
            if !last && matches!(answer.first.status, 502..=504) {
                session.forgive();
                break;
            }
            if let Some(obstacle) = answer.first.obstacle().filter(|_| pages == 1) {
                return Err(obstacle);
            }
            if shows(&answer, entry) {
                return Ok(Sighting::Shown);
            }
            if pages == LIST_PAGES && answer.ended() {
                sighting = Sighting::Absent;
            }
        }
        if last {
            return Ok(sighting);
        }
        let left = deadline.at.saturating_duration_since(Instant::now());
        deadline.witness.pause(pause.min(left)).await;
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

/// An index need not fill in order, so wait until one text gives the same answer twice.
pub async fn settle(
    text: &str,
    session: &mut Session<'_>,
    deadline: Deadline<'_>,
) -> Result<(), Stop> {
    let mut before = session.walk(search(&json!(text)), 2).await?;
    while !deadline.has_passed() {
        deadline.witness.pause(FIRST_PAUSE * 3).await;
        let after = session.walk(search(&json!(text)), 2).await?;
        if after.fingerprint() == before.fingerprint() {
            break;
        }
        before = after;
    }
    Ok(())
}

pub fn search(text: &Value) -> Call {
    Call::search(json!({"query": {"text": text}, "pageSize": 100}))
}

fn shows(answer: &Answer, entry: &Value) -> bool {
    answer
        .items()
        .any(|item| item.value["identifier"] == entry["identifier"])
}
