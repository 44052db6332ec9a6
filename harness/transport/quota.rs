//! What all the requests of a run may take together, in memory and in time.
//!
//! The limits on one request do not bound a run: the record keeps every answer, and a target can
//! stay just under each limit some hundreds of times.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::lock;

pub struct Quota {
    memory: usize,
    time: Duration,
    /// The spent amounts go back to zero after this many requests.
    renewal: Option<usize>,
    spent: Mutex<Spent>,
}

#[derive(Default)]
struct Spent {
    requests: usize,
    memory: usize,
    time: Duration,
    last_end: Option<Instant>,
}

/// The price of an answer that is still arriving. It is given back if the answer breaks off.
pub struct Bill<'a> {
    quota: &'a Quota,
    open: usize,
}

impl Quota {
    pub fn new(memory: usize, time: Duration) -> Self {
        Self {
            memory,
            time,
            renewal: None,
            spent: Mutex::default(),
        }
    }

    pub fn unlimited() -> Self {
        Self::new(usize::MAX, Duration::MAX)
    }

    /// The same amounts for every so many requests, for a campaign that keeps few of its answers.
    pub fn renewed(&self, requests: usize) -> Self {
        Self {
            renewal: Some(requests),
            ..Self::new(self.memory, self.time)
        }
    }

    /// Counts bytes before they are kept. It fails once the memory or the time is used up.
    pub fn take(&self, price: usize) -> Result<(), String> {
        let mut spent = lock(&self.spent);
        spent.memory = spent.memory.saturating_add(price);
        self.covers(&spent)
    }

    pub fn bill(&self) -> Bill<'_> {
        Bill {
            quota: self,
            open: 0,
        }
    }

    /// Counts the time of a request that has just ended. Where requests overlap, time counts once.
    pub fn waited_since(&self, start: Instant) {
        let mut spent = lock(&self.spent);
        let now = Instant::now();
        let start = start.max(spent.last_end.replace(now).unwrap_or(start));
        spent.time += now.duration_since(start);
        spent.requests += 1;
        if Some(spent.requests) == self.renewal && self.covers(&spent).is_ok() {
            *spent = Spent {
                last_end: Some(now),
                ..Spent::default()
            };
        }
    }

    fn covers(&self, spent: &Spent) -> Result<(), String> {
        let (mebibytes, time) = (self.memory >> 20, self.time);
        if spent.memory > self.memory {
            Err(format!(
                "the answers together need over {mebibytes} MiB of memory (see --max-memory)"
            ))
        } else if spent.time > time {
            Err(format!(
                "the answers together took over {time:?} (see --max-time)"
            ))
        } else {
            Ok(())
        }
    }
}

impl Bill<'_> {
    pub fn add(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.add_size(price(bytes))
    }

    pub fn add_size(&mut self, price: usize) -> Result<(), String> {
        self.open += price;
        self.quota.take(price)
    }

    pub fn settle(mut self) {
        self.open = 0;
    }
}

impl Drop for Bill<'_> {
    fn drop(&mut self) {
        let mut spent = lock(&self.quota.spent);
        // Once the quota is spent no further request is sent, since it would only overspend again.
        if self.quota.covers(&spent).is_ok() {
            spent.memory = spent.memory.saturating_sub(self.open);
        }
    }
}

/// About how much memory a piece of JSON or HTML needs: as it came, as a value and in the record's text.
///
/// Size alone says little, since `{"a":0}` becomes a tree node of over 600 bytes. A tag
/// and its text come to about as much.
fn price(mut bytes: &[u8]) -> usize {
    let mut sum = 0;
    // An iterator here would slow a debug build down enough to make large answers time out.
    while let [byte, rest @ ..] = bytes {
        sum += match *byte {
            b'{' | b'<' => 640,
            b'[' => 128,
            b',' => 64,
            b'\t' | b'\n' | b'\r' | b' '.. => 3,
            _ => 8,
        };
        bytes = rest;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_campaign_is_bounded_by_its_recent_requests_alone() {
        let whole = Quota::new(1000, Duration::MAX);
        let renewed = whole.renewed(2);
        let send = |quota: &Quota, size| {
            let taken = quota.take(size);
            quota.waited_since(Instant::now());
            taken.is_ok()
        };
        assert_eq!([400; 3].map(|size| send(&whole, size)), [true, true, false]);
        assert_eq!([400; 8].map(|size| send(&renewed, size)), [true; 8]);
        let overdrawn = [600, 600, 1].map(|size| send(&renewed, size));
        assert_eq!(overdrawn, [true, false, false]);
    }
}
