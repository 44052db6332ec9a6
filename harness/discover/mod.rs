//! Resolves a site to its entries (ARD 0.91 §5.1).

mod dns;
mod html;
pub mod link_header;
pub mod page;
mod reach;
pub mod robots;
mod source;
mod svcb;
mod walk;

use serde_json::Value;
use url::Url;

pub use self::reach::{Follow, Reach};
pub use self::source::{Outcome, Resolution, Source, is_blocked};
pub use self::walk::{Options, resolve};
use crate::catalogue::Edition;
pub use crate::record::Mechanism;
use crate::record::{Request, Response};
use crate::rules::json;
use crate::transport::{Caller, Transport};

/// A site's entries, by the mechanism that led to them.
#[derive(Clone, Default, PartialEq)]
pub struct Found {
    pub well_known: Vec<Value>,
    pub in_page: Vec<Value>,
}

/// Reads the well-known file of the page's origin, and the entries embedded in the page.
pub async fn crawl(page: &Url, edition: Edition, transport: &dyn Transport) -> Found {
    let mut found = Found::default();
    if let Ok(url) = page.join(&edition.traits().well_known_path)
        && let Some(response) = fetch(&url, transport).await
        && let Ok(manifest) = json::parse(&response.body.0)
    {
        found.well_known = manifest["entries"].as_array().cloned().unwrap_or_default();
    }
    if edition.traits().json_ld
        && let Some(response) = fetch(page, transport).await
        && let Ok(page) = page::read(&html::decode(&response))
    {
        found.in_page = page.embedded.iter().map(page::Embedded::entry).collect();
    }
    found
}

async fn fetch(url: &Url, transport: &dyn Transport) -> Option<Response> {
    let attempts = transport
        .send("crawl".to_owned(), Request::get(url.as_str()), Caller::User)
        .await;
    let was_read = Outcome::of(&attempts.last) == Outcome::Read;
    attempts.last.response.filter(|_| was_read)
}
