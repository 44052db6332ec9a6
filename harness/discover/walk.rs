//! Tries every mechanism in turn, and then the catalogs that those lead to.

mod nested;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;

use url::Url;

use super::page::{self, Link};
use super::source::MAX_SOURCES;
use super::{Follow, Mechanism, Outcome, Reach, Resolution, Source};
use super::{dns, html, link_header, robots};
use crate::catalogue::Edition;
use crate::record::Response;
use crate::rules::{entry, json};
use crate::transport::{ReplayLog, Transport, interrupt};

/// By default we stay on the site and ask no DNS server.
#[derive(Default)]
pub struct Options {
    pub replay_log: ReplayLog,
    pub follow: Option<Follow>,
    pub dns: bool,
    /// In place of the system's.
    pub dns_server: Option<SocketAddr>,
}

struct Walk<'a> {
    edition: Edition,
    reach: Reach<'a>,
    found: Resolution,
    /// The exchange for each address, so that none is fetched twice.
    fetched: HashMap<Url, usize>,
    advertised: usize,
}

/// `start` is an origin, or the page to read in place of its home page.
pub async fn resolve(
    start: &Url,
    edition: Edition,
    options: &Options,
    transport: &dyn Transport,
) -> Resolution {
    let mut walk = Walk {
        edition,
        reach: Reach::new(transport, options.follow.as_ref(), vec![start.clone()]),
        found: Resolution::default(),
        fetched: HashMap::new(),
        advertised: 0,
    };
    let mut files = vec![(Mechanism::WellKnown, edition)];
    files.extend(edition.legacy().map(|it| (Mechanism::LegacyWellKnown, it)));
    for (mechanism, of) in files {
        if let Ok(url) = start.join(&of.traits().well_known_path) {
            let source = walk.manifest(mechanism, &url).await;
            walk.found.sources.push(source);
        }
    }
    walk.page(start, &options.replay_log).await;
    walk.robots(start).await;
    if options.dns {
        walk.dns(start, options).await;
    }
    walk.nested().await;
    walk.found.homes = walk.reach.homes;
    walk.found
}

impl Walk<'_> {
    async fn fetch(&mut self, mechanism: Mechanism, url: &Url, accept: &str) -> Source {
        let mut source = Source::new(mechanism, url.as_str(), Outcome::Read);
        let exchanges = &mut self.found.exchanges;
        if !self.fetched.contains_key(url) {
            let id = format!("discovery#{}", self.fetched.len() + 1);
            match self.reach.send(id, url, accept).await {
                Ok(attempts) => exchanges.extend(attempts),
                Err(why) => return Source::new(mechanism, url.as_str(), Outcome::Unfollowed(why)),
            }
            self.fetched.insert(url.clone(), exchanges.len() - 1);
        }
        source.exchange = self.fetched.get(url).copied();
        if let Some(exchange) = self.found.exchange(&source) {
            source.outcome = Outcome::of(exchange);
        }
        source
    }

    /// The answer of a source that was read, and the address that it came from.
    fn answer(&self, source: &Source) -> Option<(&Response, Url)> {
        let response = self.found.response(source)?;
        let address = Url::parse(self.found.address(source)).ok()?;
        (source.outcome == Outcome::Read).then_some((response, address))
    }

    async fn manifest(&mut self, mechanism: Mechanism, url: &Url) -> Source {
        let mut source = self.fetch(mechanism, url, "application/json").await;
        if let (Some((response, _)), Some(at)) = (self.answer(&source), source.exchange)
            && !self.found.manifests.contains_key(&at)
        {
            match json::parse(&response.body.0) {
                Ok(root) => drop(self.found.manifests.insert(at, root)),
                Err(_) if is_html(response) && !opens_as_json(response) => {
                    source.outcome = Outcome::Absent("an HTML page answers".to_owned());
                }
                Err(_) => {}
            }
        }
        source
    }

    /// Goes where the site points, unless `stop` gives a reason not to.
    async fn advertised(
        &mut self,
        mechanism: Mechanism,
        base: &Url,
        written: &str,
        stop: Option<Outcome>,
    ) {
        self.advertised += 1;
        let url = locate(base, written);
        let shown = url.as_ref().map_or(written, Url::as_str);
        let ended = |outcome| Source::new(mechanism, shown, outcome);
        let mut source = match (&url, stop) {
            _ if self.advertised > MAX_SOURCES + 1 => return,
            _ if self.advertised > MAX_SOURCES => ended(Outcome::TooMany),
            (_, Some(outcome)) => ended(outcome),
            (Some(url), None) => self.manifest(mechanism, url).await,
            (None, None) => ended(Outcome::Absent("it is not an HTTP address".to_owned())),
        };
        source.written = Some(written.to_owned());
        self.found.sources.push(source);
    }

    async fn page(&mut self, start: &Url, replay_log: &ReplayLog) {
        let mut source = self.fetch(Mechanism::InPage, start, "text/html").await;
        let Some((response, address)) = self.answer(&source) else {
            return self.found.sources.push(source);
        };
        let text = is_html(response).then(|| html::decode(response).into_owned());
        let read = move || page::read(&text.unwrap_or_default());
        let read = match replay_log
            .unless_interrupted("interrupted in the page", read)
            .await
        {
            Ok(read) => read.unwrap_or_else(|| Err(interrupt::MESSAGE.to_owned())),
            Err(error) => Err(error.to_string()),
        };
        let page = read.unwrap_or_else(|why| {
            source.outcome = Outcome::Blocked(why);
            page::WebPage::default()
        });
        let headers = response.headers.iter().filter(|(name, _)| name == "link");
        let headers: Vec<Link> = headers
            .flat_map(|(_, it)| link_header::header_links(it))
            .filter(|link| is_from(link, &address))
            .collect();
        self.reach.homes.push(address.clone());

        let base = page.base.as_ref().and_then(|base| address.join(base).ok());
        // HTML takes no base from these two schemes.
        let base = base.filter(|base| !matches!(base.scheme(), "data" | "javascript"));
        let base = base.as_ref().unwrap_or(&address);
        let editions = [self.edition, self.edition.legacy().unwrap_or(self.edition)];
        let [own, old] = editions.map(|it| &it.traits().link_relation);
        for link in page.links.iter().filter(|it| it.has(own) || it.has(old)) {
            let mechanism = if link.has(own) {
                Mechanism::Link
            } else {
                Mechanism::LegacyLink
            };
            self.advertised(mechanism, base, &link.href, None).await;
        }
        for link in headers.iter().filter(|it| it.has(own) || it.has(old)) {
            self.advertised(Mechanism::LinkHeader, &address, &link.href, None)
                .await;
        }
        let was_read = source.outcome == Outcome::Read;
        if was_read && page.embedded.is_empty() {
            source.outcome = match &page.unread {
                Some(why) => Outcome::Blocked(why.clone()),
                None => Outcome::Absent("the page embeds no entry".to_owned()),
            };
        }
        if self.edition.traits().json_ld || !was_read {
            self.found.sources.push(source);
        }
        self.found.page = Some(Arc::new(page));
    }

    async fn robots(&mut self, start: &Url) {
        let Ok(url) = start.join("/robots.txt") else {
            return;
        };
        let mut source = self.fetch(Mechanism::Agentmap, &url, "text/plain").await;
        let Some((response, address)) = self.answer(&source) else {
            return self.found.sources.push(source);
        };
        let text = String::from_utf8_lossy(&response.body.0).into_owned();
        let targets = robots::agentmaps(&text);
        if targets.is_empty() || json::looks_like_html(text.as_bytes()) {
            source.outcome = Outcome::Absent("there is no Agentmap line".to_owned());
            return self.found.sources.push(source);
        }
        for target in targets {
            self.advertised(Mechanism::Agentmap, &address, target, None)
                .await;
        }
    }

    async fn dns(&mut self, start: &Url, options: &Options) {
        let answers = match options.replay_log.is_replay() {
            true => Vec::new(),
            false => dns::ask(start, self.edition, options.dns_server).await,
        };
        for answer in options.replay_log.see("dns", || answers) {
            let urls = answer.urls.clone().unwrap_or_default();
            if urls.is_empty() {
                let outcome = match answer.urls {
                    Ok(_) => Outcome::Absent("no SVCB or TXT record gives an address".to_owned()),
                    Err(failure) => Outcome::Unclear(format!("the query failed ({failure})")),
                };
                let name = format!("dns:{}", answer.name);
                let source = Source::new(Mechanism::Dns, &name, outcome);
                self.found.sources.push(source);
            }
            for url in urls {
                let stop = answer
                    .registry
                    .then(|| Outcome::Registry(answer.name.clone()));
                self.advertised(Mechanism::Dns, start, &url, stop).await;
            }
        }
    }
}

fn locate(base: &Url, written: &str) -> Option<Url> {
    let mut url = base.join(written).ok()?;
    url.set_fragment(None);
    matches!(url.scheme(), "http" | "https").then_some(url)
}

/// An `anchor` makes it a link from some other resource, or from a part of this one (RFC 8288 §3.2).
fn is_from(link: &Link, page: &Url) -> bool {
    let anchor = link.anchor.as_deref();
    anchor.is_none_or(|anchor| page.join(anchor).ok() == locate(page, ""))
}

fn is_html(response: &Response) -> bool {
    let label = response.header("content-type").unwrap_or_default();
    let is_labelled = |kind: &&str| entry::is_type(label, kind);
    ["text/html", "application/xhtml+xml"]
        .iter()
        .any(is_labelled)
        || json::looks_like_html(html::decode(response).as_bytes())
}

/// A broken manifest under the wrong content type is still a manifest.
fn opens_as_json(response: &Response) -> bool {
    let body = json::without_bom(&response.body.0).trim_ascii_start();
    body.starts_with(b"{")
}
