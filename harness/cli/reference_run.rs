//! A registry run against the built-in reference, all in one process.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::Result;

use crate::catalogue::Domain;
use crate::catalogue::fixtures::Trust;
use crate::mocks::peer::Peer;
use crate::record::Record;
use crate::reference::parser::Validator;
use crate::reference::registry::{self as reference, Crawl, Needs, Wrapper, WrapperFault};
use crate::role::Suite;
use crate::role::registry::seeding::{FixturePublisher, Seeding, probes, trust};
use crate::role::registry::{self, Options};
use crate::runner::Run;
use crate::transport::adapter::Adapter;
use crate::transport::{Credentials, Http, HttpOptions};

/// Ample for a server in this process, and short enough to sit out where a fault never answers.
const TIMEOUT: Duration = Duration::from_secs(6);
const TOKEN: &str = "q7Zk2wXv9RtM4pLs";

/// Judges the reference as `served` describes it, bringing what `brings` lists.
pub async fn judge_reference(
    run: Run,
    mut served: reference::Options,
    brings: &[Needs],
    wrapper_fault: Option<&'static WrapperFault>,
) -> Result<Record> {
    let free_port = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
    let seeding = |holds, publisher: Option<FixturePublisher>| Seeding {
        holds,
        command: None,
        cleanup: None,
        domain: Some(Domain::default()),
        crawls: publisher.is_some(),
        untrusted: publisher.is_some(),
        publisher,
        timeout: TIMEOUT,
    };
    let seeding = if brings.contains(&Needs::Crawl) {
        let publisher = FixturePublisher::bind(free_port, None).await?;
        served.entries.clear();
        served.crawl = Some(Crawl {
            page: publisher.url.clone(),
            http: HttpOptions::default(),
        });
        Some(seeding(None, Some(publisher)))
    } else if brings.contains(&Needs::Seeding) {
        served.entries = probes::with_fixtures(run.plan.seed, served.edition, &Domain::default())?;
        trust::add_entries(&mut served.entries, &Trust::load(served.edition));
        Some(seeding(Some(served.entries.clone()), None))
    } else {
        None
    };
    let peer = match brings.contains(&Needs::Peer) {
        true => Some(Peer::bind(free_port).await?),
        false => None,
    };
    served.peers.extend(peer.as_ref().map(Peer::url));
    let wrapper =
        || -> Box<dyn Adapter> { Box::new(Wrapper::new(Validator::default(), wrapper_fault)) };
    let suite = match served.serves_proposals() {
        true => Suite::proposals()?,
        false => Suite::default(),
    };
    served.token = (brings.contains(&Needs::Credentials)).then(|| TOKEN.to_owned());
    let mut credentials = Credentials::default();
    if let Some(token) = &served.token {
        credentials.add_header(&format!("Authorization: Bearer {token}"))?;
    }
    let server = reference::start(free_port, served).await?;
    let mut base = server.url().parse()?;
    credentials.name_target(&mut base)?;
    let options = Options {
        verifies: true,
        has_credentials: credentials.may_authenticate(),
        seeding,
        peer,
        wrapper: brings.contains(&Needs::Wrapper).then(wrapper),
        ..Options::new(base, suite.registry()?)
    };
    let http = Http::new(HttpOptions {
        timeout: TIMEOUT,
        credentials,
        ..HttpOptions::default()
    });
    registry::run(run, options, &http).await
}
