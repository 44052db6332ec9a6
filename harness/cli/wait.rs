//! `--wait SECONDS`

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;
use url::Url;

use crate::record::{Body, Request};
use crate::runner::Run;
use crate::transport::{HttpOptions, console, interrupt, startup};

#[derive(clap::Args)]
pub struct Wait {
    /// First wait up to this long for a server that refuses connections or answers 502, 503 or 504
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    wait: Option<Duration>,
}

impl Wait {
    /// The run follows whatever comes of this, and so records an absent server by its own evidence.
    pub async fn until_up(&self, run: &mut Run, http: &HttpOptions, probes: &[Request]) {
        let Some(limit) = self.wait.filter(|limit| !limit.is_zero()) else {
            return;
        };
        let seconds = limit.as_secs_f64().to_string();
        let waited = interrupt::unless_raised(startup::wait(http, probes, limit)).await;
        if let Some(Err(cause)) = waited {
            run.plan.progress.suspend(|| {
                console::warn(&format!(
                    "The server was not up after --wait {seconds}: {cause}"
                ));
            });
        }
        run.plan.settings.insert("wait".to_owned(), vec![seconds]);
    }
}

/// Search is the one endpoint that every registry has, and may come up after the others.
pub fn search(base: &Url) -> Request {
    let mut url = base.clone();
    url.set_path(&format!("{}/search", base.path().trim_end_matches('/')));
    let body = json!({"query": {"text": "search"}, "pageSize": 1, "federation": "none"});
    Request {
        method: "POST".to_owned(),
        url: url.into(),
        headers: vec![("content-type".to_owned(), "application/json".to_owned())],
        body: Some(Body(body.to_string().into_bytes())),
    }
}

pub fn seconds(text: &str) -> Result<Duration> {
    const DAY: f64 = 86_400.0;
    let seconds: f64 = text.parse()?;
    ensure!(
        (0.0..=DAY).contains(&seconds),
        "give a number of seconds from 0 to {DAY}"
    );
    Ok(Duration::from_secs_f64(seconds))
}
