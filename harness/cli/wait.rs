//! What `--wait` asks a registry, and how a number of seconds is read.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;
use url::Url;

use crate::record::{Body, Request};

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
