//! Judges a registry: survey it, play every scenario, then conclude the response rules.

mod answer;
mod call;
mod check;
mod evidence;
mod expect;
mod facts;
mod index;
pub mod load;
mod play;
mod queries;
mod scenario;
mod session;
mod survey;
mod terms;

use anyhow::Result;
use url::Url;

use self::play::{Setting, play};
pub use self::scenario::Scenario;
use self::session::{Registry, Session};
use self::survey::Surveyor;
use crate::record::{Profile, Record, Stop};
use crate::rules::response;
use crate::run::{Case, Run, Scope};
use crate::spec::{Req, Role};
use crate::target::Transport;

pub struct Options {
    pub base: Url,
    pub scenarios: Vec<Scenario>,
    /// Texts that the user knows to find something.
    pub queries: Vec<String>,
    pub concurrency: usize,
    pub has_credentials: bool,
}

pub fn cases(scenarios: &[Scenario]) -> Vec<Case> {
    scenarios
        .iter()
        .map(case_of)
        .chain(response_cases())
        .collect()
}

pub async fn run(mut run: Run, options: Options, transport: &dyn Transport) -> Result<Record> {
    run.plan.selection.check(cases(&options.scenarios).iter())?;
    let registry = Registry {
        base: &options.base,
        transport,
    };
    let mut surveyor = Surveyor {
        run: &run,
        registry,
        concurrency: options.concurrency,
        exchanges: Vec::new(),
        responses: run.judgement(),
    };
    let survey = surveyor.survey(&options.queries).await;
    let Surveyor {
        exchanges,
        mut responses,
        ..
    } = surveyor;
    run.keep(exchanges);
    survey
        .observations()
        .into_iter()
        .for_each(|line| run.observe(line));

    let chosen = choose(&mut run, &options.scenarios);
    let setting = Setting {
        survey: &survey,
        has_credentials: options.has_credentials,
        live: true,
    };
    let jobs = chosen.iter().map(|(scenario, case)| {
        play(
            scenario,
            setting,
            Session::new(registry, &case.id, run.judgement()),
        )
    });
    let played = run.schedule(jobs, options.concurrency).await;
    for ((_, case), ((trial, seen), time)) in chosen.iter().zip(played) {
        responses.merge(seen);
        run.conclude(case, trial, time);
    }
    let unseen = Stop::Skipped("no response fell under this rule".to_owned());
    run.conclude_rules(
        &response_cases(),
        &responses,
        survey.obstacle.as_ref().unwrap_or(&unseen),
    );

    let nothing_found = survey.obstacle.is_none() && survey.index.broadest().is_none();
    Ok(run.finish(Scope {
        target: options.base.to_string(),
        profile: Profile::BlackBox,
        missing_core: nothing_found.then(|| {
            "no search returned a result to judge; name something that the registry holds with --query".to_owned()
        }),
        outside: &outside,
    }))
}

/// The scenarios to play. A response rule that was asked for by name needs the traffic of all.
fn choose<'a>(run: &mut Run, scenarios: &'a [Scenario]) -> Vec<(&'a Scenario, Case)> {
    let selection = run.plan.selection.clone();
    let needs_traffic = response_cases()
        .iter()
        .any(|case| selection.includes(&case.id));
    let mut chosen = Vec::new();
    for scenario in scenarios {
        let case = case_of(scenario);
        if !case.holds_in(run.plan.edition) {
            continue;
        }
        if selection.includes(&case.id) || (needs_traffic && !selection.skips(&case.id)) {
            chosen.push((scenario, case));
        } else {
            run.narrow(&case);
        }
    }
    chosen
}

fn case_of(scenario: &Scenario) -> Case {
    Case {
        id: scenario.id.clone(),
        description: scenario.description.clone(),
        requirements: scenario.requirements(),
        editions: scenario.editions.clone(),
    }
}

fn response_cases() -> Vec<Case> {
    response::REQUIREMENTS
        .iter()
        .map(|rule| Case::for_rule("response", *rule))
        .collect()
}

fn outside(requirement: Req) -> Option<&'static str> {
    let binds = requirement.get().roles.contains(&Role::Registry);
    binds.then_some("cannot be seen from outside: it needs known content or a peer")
}
