//! Judges a consumer: starts a mock site or registry, asks the client through its adapter, and
//! checks both what it returned and what it requested against the requirement.

mod adapter;
mod browse;
mod resolve;
pub mod vector;

use std::io::{ErrorKind, Write as _};
use std::path::Path;

use anyhow::Result;
use tokio::sync::Mutex;

use self::adapter::ClientAdapter;
pub use self::adapter::HOST;
use crate::catalogue::{Req, Role};
use crate::mocks::authority::Authority;
use crate::record::{Judgement, Profile, Record, Stop};
use crate::runner::{Case, Job, Run, Scope, Trial};
use crate::transport::adapter::{Absent, Adapter, Operation};

enum ClientCase {
    Resolve(Box<vector::Vector>),
    Browse(&'static browse::BrowseScript),
}

pub fn cases() -> Result<Vec<Case>> {
    Ok(plays()?.into_iter().map(|(case, _)| case).collect())
}

fn plays() -> Result<Vec<(Case, ClientCase)>> {
    let sites = vector::DISCOVERY_VECTORS.built_in()?.iter().cloned();
    let sites = sites
        .filter_map(|vector| Some((resolve::case(&vector)?, ClientCase::Resolve(vector.into()))));
    let scripts = browse::SCRIPTS.iter();
    let scripts = scripts.map(|script| (script.case(), ClientCase::Browse(script)));
    Ok(sites.chain(scripts).collect())
}

/// `start` builds the adapter from the PEM file of the authority that the client has to trust.
/// `command` names the client until its handshake has.
pub async fn run(
    run: Run,
    start: impl FnOnce(&Path) -> Box<dyn Adapter>,
    command: &str,
) -> Result<Record> {
    let authority = Authority::new()?;
    let mut pem = tempfile::Builder::new().suffix(".pem").tempfile()?;
    pem.write_all(authority.pem().as_bytes())?;
    judge(run, start(pem.path()), Some(authority), command).await
}

/// Judges the answers in the run's replay log, with no client and no server.
pub async fn replay(run: Run, command: &str) -> Result<Record> {
    judge(run, Box::new(Absent), None, command).await
}

async fn judge(
    mut run: Run,
    adapter: Box<dyn Adapter>,
    authority: Option<Authority>,
    command: &str,
) -> Result<Record> {
    let edition = run.plan.edition;
    let mut plays = plays()?;
    plays.retain(|(case, _)| case.holds_in(edition));
    run.check_selection(|| Ok(plays.iter().map(|(case, _)| case.clone()).collect()))?;
    let client = match ClientAdapter::greet(adapter, authority, run.replay_log.clone(), edition) {
        Ok(client) => Ok(client),
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(error.into()),
        Err(error) => Err(Stop::Blocked(format!("the handshake failed: {error}"))),
    };
    let client = &Mutex::new(client);
    let jobs = plays.iter().map(|(case, play)| {
        Job::new(case.clone(), async move {
            let mut trial = Trial::new(Judgement::new(edition));
            let (id, j) = (&case.id, &mut trial.judgement);
            let ended = match (&mut *client.lock().await, play) {
                (Err(stop), _) => Err(stop.clone()),
                (Ok(client), ClientCase::Resolve(vector)) => {
                    resolve::play(id, vector, client, j).await
                }
                (Ok(client), ClientCase::Browse(script)) => script.play(id, client, j).await,
            };
            trial.stop = ended.err();
            trial
        })
    });
    run.execute(jobs, 1).await;

    let mut scope = Scope {
        target: command.to_owned(),
        profile: Profile::Client,
        missing_core: None,
        outside: &outside,
    };
    if let Ok(ClientAdapter { hello, .. }) = &*client.lock().await {
        scope.target = hello.title();
        if !hello.supports(Operation::Resolve) && !hello.supports(Operation::Browse) {
            let missing = "the adapter supports neither `resolve` nor `browse`";
            scope.missing_core = Some(missing.to_owned());
        }
    }
    Ok(run.finish(scope))
}

fn outside(requirement: Req) -> Option<&'static str> {
    let row = requirement.get();
    let untested = row.untested.as_deref();
    untested.filter(|_| row.roles.contains(&Role::Consumer))
}
