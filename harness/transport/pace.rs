//! How far apart requests start: as the user asks, and as a rate limit turns out to allow.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use super::lock;

/// A pace is measured over at least this many answers.
const SAMPLE: u32 = 5;
/// The nth answer in a row takes n times this share off the gap. So we probe gently near the
/// limit, and a limit that has gone costs some twenty gaps in all.
const EASING: f64 = 0.004;

/// `--rate`. The default is no limit.
#[derive(Default)]
pub struct Rate {
    gap: Duration,
    next: Mutex<Option<Instant>>,
}

impl Rate {
    pub fn per_second(requests: f64) -> Self {
        Self {
            gap: Duration::try_from_secs_f64(requests.recip()).unwrap_or_default(),
            next: Mutex::default(),
        }
    }

    pub(super) async fn turn(&self) {
        let start = {
            let (mut next, now) = (lock(&self.next), Instant::now());
            let start = next.map_or(now, |next| next.max(now));
            *next = Some(start + self.gap);
            start
        };
        until(start).await;
    }
}

/// A timer that is already due would still cost a tick.
pub(super) async fn until(moment: Instant) {
    if moment > Instant::now() {
        tokio::time::sleep_until(moment).await;
    }
}

/// Learns a server's limit from what it answers between one refusal and a later one. So a single
/// refusal slows nothing.
#[derive(Default)]
pub(super) struct Pace {
    pub gap: Duration,
    /// The server has borne this gap, so its limit is no tighter. Refusals that come by chance
    /// would otherwise slow us further each time.
    shortest: Option<Duration>,
    /// When the limit last let us through again, and the answers since.
    sample: Option<(Instant, u32)>,
    streak: u32,
}

impl Pace {
    pub fn answered(&mut self) {
        if let Some((_, answers)) = &mut self.sample {
            *answers = answers.saturating_add(1);
        }
        self.streak = self.streak.saturating_add(1);
        let kept = 1.0 - EASING * f64::from(self.streak);
        self.gap = self.gap.mul_f64(kept.max(0.0));
    }

    /// Notes that a request which the limit had refused got through.
    pub fn recovered(&mut self, now: Instant) {
        match self.sample {
            Some((_, ..SAMPLE)) => {}
            Some((since, answers)) => {
                let gap = (now - since) / answers;
                self.shortest = Some(self.shortest.map_or(gap, |it| it.min(gap)));
                self.sample = Some((now, 0));
            }
            None => self.sample = Some((now, 0)),
        }
        (self.gap, self.streak) = (self.shortest.unwrap_or_default(), 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pace_is_learnt_from_the_second_refusal_and_given_up_again() {
        let (mut pace, start) = (Pace::default(), Instant::now());
        let mut after = |answers, second| {
            (0..answers).for_each(|_| pace.answered());
            let eased = pace.gap.as_millis();
            pace.recovered(start + Duration::from_secs(second));
            (eased, pace.gap.as_millis())
        };
        assert_eq!(after(60, 60), (0, 0));
        assert_eq!(after(60, 120), (0, 1000));
        assert_eq!(after(1, 121), (996, 1000));
        assert_eq!(after(99, 900), (0, 1000), "an idle spell is no limit");
    }
}
