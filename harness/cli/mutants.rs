//! `mutants`: runs the suite against generated faults of the reference, and counts those reported.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::ProgressBar;
use time::OffsetDateTime;
use tokio::runtime::Handle;
use wildmatch::WildMatch;

use super::reference_run::judge_reference;
use crate::catalogue::{Edition, Severity};
use crate::reference::registry::{self, Mutant, Needs};
use crate::runner::{Plan, Run, Selection};
use crate::transport::console::print;
use crate::transport::lock;

/// More than the cores, since a whole run waits for slow peers.
const THREADS: usize = 4;
/// The share of mutants that has to be reported, in percent.
const GOAL: usize = 95;
/// These cases wait for slow peers and come last, so they run only if the others find nothing.
const SLOW: &str = "federation/peer";

#[derive(clap::Args)]
pub struct Args {
    /// Take only the mutants whose name matches
    #[arg(default_value = "*", value_name = "GLOB")]
    name: String,
    /// Draw on every pairing of an edit and a trigger, and not only the standard set
    #[arg(long)]
    all: bool,
    /// Take this many of them, at random
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// The seed of the sample and of each run
    #[arg(long, value_name = "N", default_value_t = 0)]
    rng_seed: u64,
    /// Print each mutant with a request that shows it, tab-separated, and exit
    #[arg(long)]
    list: bool,
}

/// Prints a row for each mutant as its run ends. Exits 1 if too few were reported.
pub async fn run(args: &Args) -> Result<u8> {
    let mutants = choose(args).await?;
    if args.list {
        let row = |(mutant, witness): &(Mutant, String)| format!("{}\t{witness}\n", mutant.name);
        print(&String::from_iter(mutants.iter().map(row)))?;
        return Ok(0);
    }

    let (total, reported) = (mutants.len(), count_reported(&mutants, args.rng_seed)?);
    // Rounded down, so that a share below the goal never reads as the goal.
    let share = (reported * 1000 / total) as f64 / 10.0;
    print(&format!(
        "{reported} of {total} mutants were reported ({share:.1}%)\n"
    ))?;
    Ok(u8::from(reported * 100 < total * GOAL))
}

async fn choose(args: &Args) -> Result<Vec<(Mutant, String)>> {
    let wanted = WildMatch::new(&args.name);
    let named = registry::mutants().filter(|mutant| wanted.matches(&mutant.name));
    let named = named.filter(|mutant| args.all || mutant.name == args.name || mutant.is_standard());
    let mut mutants = registry::witnessed(named.collect())
        .await
        .context("cannot serve a peer on loopback")?;
    ensure!(
        !mutants.is_empty(),
        "no mutant that changes an answer has such a name; `mutants --list --all` shows them"
    );
    if let Some(size) = args.sample {
        fastrand::Rng::with_seed(args.rng_seed).shuffle(&mut mutants);
        mutants.truncate(size.get());
    }
    Ok(mutants)
}

fn count_reported(mutants: &[(Mutant, String)], seed: u64) -> Result<usize> {
    let pending = Mutex::new(mutants.iter());
    let take = || lock(&pending).next();
    let runtime = Handle::current();
    let work = || {
        let mut reported = 0;
        while let Some((mutant, witness)) = take() {
            let name = &mutant.name;
            let found = runtime.block_on(findings(Some(mutant), seed));
            let found = found.with_context(|| format!("cannot judge {name}"))?;
            reported += usize::from(!found.is_empty());
            print(&match found.is_empty() {
                true => format!("{name}\tSURVIVED\t{witness}\n"),
                false => format!("{name}\treported\t{found}\n"),
            })?;
        }
        Ok(reported)
    };
    // A finding on the clean reference would count every mutant as reported.
    let control = || {
        let found = runtime.block_on(findings(None, seed))?;
        ensure!(
            found.is_empty(),
            "the clean reference has findings too, so the rows mean nothing: {found}"
        );
        Ok(0)
    };
    let stop = |_: &anyhow::Error| *lock(&pending) = [].iter();
    std::thread::scope(|scope| {
        let mut threads = vec![scope.spawn(|| control().inspect_err(stop))];
        threads.extend((0..THREADS).map(|_| scope.spawn(|| work().inspect_err(stop))));
        let ends = threads.into_iter().map(|thread| thread.join());
        ends.map(|end| end.map_err(|_| anyhow!("a run panicked"))?)
            .sum()
    })
}

/// The requirements that warn or fail in a seeded and federated run, with spaces between them.
async fn findings(mutant: Option<&Mutant>, seed: u64) -> Result<String> {
    let edition = Edition::default();
    let mut found = BTreeSet::new();
    let quick = Selection {
        only: Vec::new(),
        skip: vec![SLOW.to_owned()],
    };
    for selection in [quick, Selection::default()] {
        let run = Run::new(Plan {
            definitions: Default::default(),
            edition,
            selection,
            strict: false,
            seed,
            started_at: OffsetDateTime::now_utc(),
            settings: BTreeMap::new(),
            progress: ProgressBar::hidden(),
        });
        let mut served = registry::Options::new(edition);
        served.mutant = mutant.cloned();
        let record = judge_reference(run, served, &[Needs::Seeding, Needs::Peer], None).await?;
        let findings = record.results.into_iter().flat_map(|case| case.findings);
        let grave = findings.filter(|finding| finding.severity >= Severity::Warn);
        found.extend(grave.map(|finding| finding.requirement));
        if !found.is_empty() {
            break;
        }
    }
    Ok(Vec::from_iter(found).join(" "))
}
