//! `--header-command`: runs it, and decides when to run it again.

use std::collections::HashSet;
use std::io::{ErrorKind, Read as _};
use std::process::Stdio;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::platform::shell;
use super::process::{Process, receive};
use super::{lock, secrets};

const MAX_OUTPUT: u64 = 64 << 10;
/// Headers that are younger than this have hardly expired.
const FRESH: Duration = Duration::from_secs(1);
/// After so many runs in a row whose headers were all refused, the command rests between runs.
const USELESS_RUNS: usize = 5;
const REST: Duration = Duration::from_secs(60);
/// How often in a row one request is sent with new headers. The first may be about to expire.
const RENEWALS: usize = 2;

pub struct HeaderCommand {
    line: String,
    timeout: Duration,
    /// Held during a run, so that one serves all the requests that wait for it.
    running: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    latest: Option<Arc<Printed>>,
    useless_runs: usize,
    /// The refusals that new headers did not cure, such as a firewall's, by status and path.
    incurable: HashSet<(u16, String)>,
}

/// What came of one run.
pub(super) struct Printed {
    pub headers: Result<HeaderMap, String>,
    at: Instant,
}

impl HeaderCommand {
    pub fn new(line: String, timeout: Duration) -> Self {
        Self {
            line,
            timeout,
            running: tokio::sync::Mutex::default(),
            state: Mutex::default(),
        }
    }

    /// The headers of the last run.
    pub(super) fn headers(&self) -> HeaderMap {
        let latest = lock(&self.state).latest.clone();
        (latest.and_then(|it| it.headers.clone().ok())).unwrap_or_default()
    }

    /// Has headers ready. A request that `was_refused` may have waited out a rate limit since, and
    /// old headers would waste its turn each time.
    pub(super) async fn prepare(&self, was_refused: bool) -> Arc<Printed> {
        self.run_unless(|latest, _| {
            latest.at.elapsed() < FRESH || latest.headers.is_ok() && !was_refused
        })
        .await
    }

    /// Notes an answer other than a refusal.
    pub(super) fn worked(&self) {
        lock(&self.state).useless_runs = 0;
    }

    /// Whether there are other headers to try, after `used` drew this refusal.
    pub(super) async fn renew(
        &self,
        used: &Arc<Printed>,
        refusal: (u16, String),
        renewals: usize,
    ) -> bool {
        let keeps = |latest: &Arc<Printed>, state: &State| {
            let age = latest.at.elapsed();
            !Arc::ptr_eq(latest, used)
                || age < FRESH && state.incurable.contains(&refusal)
                || age < REST && state.useless_runs >= USELESS_RUNS
        };
        let differ = renewals < RENEWALS && self.run_unless(keeps).await.headers != used.headers;
        if !differ {
            lock(&self.state).incurable.insert(refusal);
        }
        differ
    }

    async fn run_unless(&self, keeps: impl Fn(&Arc<Printed>, &State) -> bool) -> Arc<Printed> {
        let _running = self.running.lock().await;
        let kept = {
            let state = lock(&self.state);
            state.latest.clone().filter(|latest| keeps(latest, &state))
        };
        if let Some(kept) = kept {
            return kept;
        }
        let (line, timeout) = (self.line.clone(), self.timeout);
        let ran = tokio::task::spawn_blocking(move || run(&line, timeout)).await;
        let headers = ran.unwrap_or_else(|error| Err(error.to_string()));
        let printed = Arc::new(Printed {
            headers: headers.map_err(|why| format!("--header-command {why}")),
            at: Instant::now(),
        });
        let mut state = lock(&self.state);
        state.useless_runs += 1;
        state.latest.insert(printed).clone()
    }
}

/// An error holds nothing of what the command printed.
fn run(line: &str, timeout: Duration) -> Result<HeaderMap, String> {
    let started = Process::start(&mut shell(line), Stdio::piped());
    let mut process = started.map_err(|error| format!("did not run: {error}"))?;
    let (read, output) = mpsc::channel();
    if let Some(pipe) = process.take_stdout() {
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            let _ = pipe.take(MAX_OUTPUT + 1).read_to_end(&mut bytes);
            read.send(bytes)
        });
    }
    let ended = process.wait(timeout);
    let stderr = process.last_words();
    secrets::known().add_output(&String::from_utf8_lossy(&stderr));
    let bytes = receive(&output, timeout).ok().flatten().unwrap_or_default();
    if bytes.len() as u64 > MAX_OUTPUT {
        return Err(format!("printed over {} KiB", MAX_OUTPUT >> 10));
    }
    let text = String::from_utf8_lossy(&bytes);
    let headers = parse(&text);
    if headers.is_err() {
        secrets::known().add_output(&text);
    }
    match ended {
        Ok(status) if status.success() => headers,
        Ok(status) => Err(format!(
            "failed with {status}. What it prints is secret, so run it yourself to see why"
        )),
        Err(error) if error.kind() == ErrorKind::TimedOut => {
            Err(format!("did not end within {timeout:?} (see --timeout)"))
        }
        Err(error) => Err(format!("did not end: {error}")),
    }
}

fn parse(text: &str) -> Result<HeaderMap, String> {
    let mut headers = HeaderMap::new();
    for (line, number) in header_lines(text) {
        let mut add = || {
            let (name, value) = line.split_once(':')?;
            let (name, value) = (HeaderName::try_from(name.trim()).ok()?, value.trim());
            secrets::known().add_printed_header(name.as_str(), value);
            (headers.try_append(name, HeaderValue::try_from(value).ok()?)).ok()
        };
        add().ok_or_else(|| format!("has to print `Name: value`, and its line {number} is not"))?;
    }
    match headers.is_empty() {
        true => Err("printed no header".to_owned()),
        false => Ok(headers),
    }
}

/// The lines of a list of headers with their numbers, without blank lines and comments.
pub fn header_lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let lines = text.trim_start_matches('\u{feff}').lines();
    let lines = lines.flat_map(|line| line.split('\r')).map(str::trim);
    (lines.zip(1..)).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
}
