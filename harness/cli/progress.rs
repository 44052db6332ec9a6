//! Shows on standard error that a run is alive: a bar on a terminal, and lines in a log.

use std::io::IsTerminal as _;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle, WeakProgressBar};

use crate::transport::activity::{self, Activity};
use crate::transport::{console, lock};

const PERIOD: Duration = Duration::from_secs(30);

/// The bar of the run that is under way. It counts even where it is not drawn.
static BAR: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

/// Drawn only on a terminal.
pub fn bar() -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} {pos}/{len} {elapsed}")?;
    let bar = ProgressBar::new(0).with_style(style);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    *lock(&BAR) = Some(bar.downgrade());
    Ok(bar)
}

/// Off a terminal, prints a line every half minute until the result is dropped.
pub fn log() -> Option<Sender<()>> {
    if std::io::stderr().is_terminal() {
        return None;
    }
    let (alive, ended) = mpsc::channel();
    // A thread, so that the lines come even while the runtime is busy.
    std::thread::spawn(move || report(PERIOD, &ended, console::warn));
    Some(alive)
}

fn report(period: Duration, ended: &Receiver<()>, mut print: impl FnMut(&str)) {
    let started = Instant::now();
    while ended.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
        let bar = lock(&BAR).as_ref().and_then(WeakProgressBar::upgrade);
        let steps = bar.and_then(|bar| Some((bar.position(), bar.length()?)));
        print(&line(started.elapsed(), steps, activity::so_far()));
    }
}

fn line(elapsed: Duration, steps: Option<(u64, u64)>, activity: Activity) -> String {
    let (minutes, seconds) = (elapsed.as_secs() / 60, elapsed.as_secs() % 60);
    let mut line = format!("progress: running for {minutes}:{seconds:02}");
    if let Some((done, known @ 1..)) = steps {
        line += &format!(", steps done: {done} of {known} so far");
    }
    if activity.sent > 0 {
        line += &format!(", requests: {}", activity.sent);
    }
    if activity.throttled > 0 {
        line += &format!(", held up by a rate limit: {}", activity.throttled);
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_comes_each_period_until_the_run_ends() {
        let (alive, ended) = mpsc::channel();
        let (mut alive, mut lines) = (Some(alive), Vec::new());
        report(Duration::from_millis(1), &ended, |line| {
            lines.push(line.to_owned());
            alive.take_if(|_| lines.len() == 3);
        });
        assert_eq!(lines.len(), 3);
        assert!(lines.iter().all(|line| line.starts_with("progress: ")));
    }

    #[test]
    fn a_line_gives_what_is_known() {
        let (time, sent, throttled) = (Duration::from_secs(65), 80, 7);
        let idle = line(time, Some((0, 0)), Activity::default());
        assert_eq!(idle, "progress: running for 1:05");
        assert_eq!(
            line(time, Some((3, 9)), Activity { sent, throttled }),
            format!("{idle}, steps done: 3 of 9 so far, requests: 80, held up by a rate limit: 7")
        );
    }
}
