//! `faults`: plants each fault in the reference, and shows which requirements catch it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use time::OffsetDateTime;
use tokio::runtime::Handle;
use wildmatch::WildMatch;

use super::reference_run::judge_reference;
use crate::catalogue::{Edition, Severity};
use crate::record::EXCHANGE_CASES;
use crate::reference::registry::{self, Fault, Needs, WRAPPER_FAULTS, WrapperFault};
use crate::report::causes::{self, Cause};
use crate::role::Suite;
use crate::runner::{Case, Plan, Run, Selection};
use crate::transport::console::print;
use crate::transport::lock;

/// More than the cores, since some faults show only after a wait.
const THREADS: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// Plant only the faults whose name matches
    #[arg(default_value = "*", value_name = "GLOB")]
    name: String,
    /// Run every case for each fault, which is slow, and also show what the report makes of it
    #[arg(long)]
    whole: bool,
}

struct Planted {
    name: &'static str,
    breaks: &'static str,
    edition: Edition,
    needs: Needs,
    fault: Option<&'static Fault>,
    wrapper_fault: Option<&'static WrapperFault>,
}

struct Caught {
    /// The gravest finding that the fault added to a run, for each requirement.
    gravest: BTreeMap<String, Severity>,
    /// The requirements that the report's first item names, with the one of its heading first.
    first_item: Vec<String>,
    /// How many failures and warnings the report lists.
    items: usize,
}

/// Prints a row for each fault, with tabs between its columns. Exits 1 if one was missed.
pub fn run(args: &Args) -> Result<u8> {
    let built_in = Suite::default().registry()?.cases()?;
    let with_proposals = Suite::proposals()?.registry()?.cases()?;
    let wanted = WildMatch::new(&args.name);
    let planted: Vec<Planted> = all()
        .filter(|planted| wanted.matches(planted.name))
        .collect();
    ensure!(
        !planted.is_empty(),
        "no fault matches {:?}; `reference --list` shows them, and those for fuzzed runs are left to `fuzz registry`",
        args.name
    );

    let pending = Mutex::new(planted.iter().enumerate());
    let done = Mutex::new(BTreeMap::new());
    let take = || lock(&pending).next();
    let runtime = Handle::current();
    std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                while let Some((order, planted)) = take() {
                    let cases = match planted.fault.is_some_and(Fault::is_proposed) {
                        true => &with_proposals,
                        false => &built_in,
                    };
                    let caught = match args.whole {
                        true => runtime.block_on(planted.findings(Selection::default())),
                        false => runtime.block_on(planted.catch(cases)),
                    };
                    lock(&done).insert(order, caught);
                }
            });
        }
    });

    let more = if args.whole {
        "\titems\tfirst item"
    } else {
        ""
    };
    let mut rows = vec![format!(
        "fault\tprofile\tbreaks\tcaught as\talso shows under{more}"
    )];
    let mut missed = 0;
    let done = std::mem::take(&mut *lock(&done));
    for (planted, caught) in planted.iter().zip(done.into_values()) {
        let (name, needs, breaks) = (planted.name, planted.needs, planted.breaks);
        let mut caught = caught?;
        let own = caught.gravest.remove(breaks);
        missed += usize::from(own.is_none());
        let severity = own.map_or("MISSED".to_owned(), |severity| severity.to_string());
        let others = Vec::from_iter(caught.gravest.into_keys()).join(" ");
        let mut row = format!("{name}\t{needs}\t{breaks}\t{severity}\t{others}");
        if args.whole {
            row += &format!("\t{}\t{}", caught.items, caught.first_item.join(" "));
        }
        rows.push(row);
    }
    let (total, caught) = (planted.len(), planted.len() - missed);
    print(&format!(
        "{}\n{caught} of {total} faults were caught by the requirement that they break\n",
        rows.join("\n")
    ))?;
    Ok(u8::from(missed > 0))
}

/// The faults that fixed cases are meant to catch.
fn all() -> impl Iterator<Item = Planted> {
    let fixed = registry::faults().filter(|fault| fault.needs != Needs::Fuzzing);
    let of_registry = fixed.map(|fault| Planted {
        name: fault.name,
        breaks: fault.breaks,
        edition: fault.edition.unwrap_or_default(),
        needs: fault.needs,
        fault: Some(fault),
        wrapper_fault: None,
    });
    of_registry.chain(WRAPPER_FAULTS.iter().map(|fault| Planted {
        name: fault.name,
        breaks: fault.breaks.id(),
        edition: Edition::default(),
        needs: Needs::Wrapper,
        fault: None,
        wrapper_fault: Some(fault),
    }))
}

impl Planted {
    /// The requirement's own cases are much quicker than a whole run, and mostly enough.
    async fn catch(&self, cases: &[Case]) -> Result<Caught> {
        let family = |case: &Case| case.id.split('/').next().unwrap_or_default().to_owned();
        let mut own = Vec::from_iter(cases);
        own.retain(|case| case.holds_in(self.edition));
        own.retain(|case| case.requirements.iter().any(|it| it.id() == self.breaks));
        let (judges, fixed): (Vec<_>, Vec<_>) = own
            .into_iter()
            .partition(|it| it.id.starts_with(EXCHANGE_CASES));
        for own in [fixed, judges].into_iter().filter(|it| !it.is_empty()) {
            let mut skip: BTreeSet<String> = cases.iter().map(family).collect();
            skip.retain(|name| own.iter().all(|case| family(case) != *name));
            skip.retain(|name| self.needs != Needs::Peer || name != "federation");
            let only = own.iter().map(|case| case.id.clone()).collect();
            let skip = Vec::from_iter(skip);
            let caught = self.findings(Selection { only, skip }).await?;
            if caught.gravest.contains_key(self.breaks) {
                return Ok(caught);
            }
        }
        self.findings(Selection::default()).await
    }

    /// The clean reference breaks none of the faults' requirements, so a finding is the fault's doing.
    async fn findings(&self, selection: Selection) -> Result<Caught> {
        let run = Run::new(Plan {
            definitions: Default::default(),
            edition: self.edition,
            selection,
            strict: false,
            seed: 0,
            started_at: OffsetDateTime::now_utc(),
            settings: BTreeMap::new(),
            progress: ProgressBar::hidden(),
        });
        let mut served = registry::Options::new(self.edition);
        served.faults.extend(self.fault);
        let record = judge_reference(run, served, &[self.needs], self.wrapper_fault).await?;
        let mut gravest = BTreeMap::new();
        for finding in record.results.iter().flat_map(|case| &case.findings) {
            let known = gravest.entry(finding.requirement.clone());
            let known = known.or_insert(Severity::None);
            *known = finding.severity.max(*known);
        }
        let causes = causes::of(&record);
        let named = |it: &Cause<'_>| {
            let own = std::iter::once(&*it.example.finding.requirement);
            own.chain(it.also_breaks()).map(str::to_owned).collect()
        };
        Ok(Caught {
            gravest,
            first_item: causes.first().map(named).unwrap_or_default(),
            items: causes
                .iter()
                .filter(|it| it.severity > Severity::Note)
                .count(),
        })
    }
}
