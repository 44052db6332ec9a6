//! Turns a finished run into its record.

use std::collections::HashSet;

use time::format_description::well_known::Rfc3339;

use super::Run;
use crate::catalogue::{Req, Role, Severity, catalogue, digest};
use crate::record::{CaseResult, FORMAT, Outcome, Profile, Record, RequirementInfo, Tool, Verdict};
use crate::transport::interrupt;

/// What a run was about.
pub struct Scope<'a> {
    pub target: String,
    pub profile: Profile,
    /// Why the cases that this profile's verdict depends on were not exercised, if they were not.
    pub missing_core: Option<String>,
    /// For a requirement that binds this kind of target: why this run has no case for it.
    pub outside: &'a dyn Fn(Req) -> Option<&'static str>,
}

impl Scope<'_> {
    /// An `outside` that gives one reason for every requirement of a role.
    pub fn unreached(role: Role, reason: &'static str) -> impl Fn(Req) -> Option<&'static str> {
        move |requirement| requirement.get().roles.contains(&role).then_some(reason)
    }
}

impl Run {
    pub fn finish(mut self, scope: Scope<'_>) -> Record {
        self.plan.progress.finish_and_clear();
        if self.replay_log.is_interrupted("interrupted") {
            self.gap(interrupt::MESSAGE);
        }
        let any = |run: &Self, outcome| run.results.iter().any(|case| case.outcome == outcome);
        // Under --only or --skip, a missing core matters only if it left a selected case inconclusive.
        let core_counts = !self.partial || any(&self, Outcome::Inconclusive);
        if let Some(missing) = scope.missing_core.as_ref().filter(|_| core_counts) {
            self.gap(missing);
        }
        // Another gap, such as failed seeding, may be the real cause.
        if self.gaps.is_empty() {
            self.gaps = self.unmet_globs();
        }
        if self.gaps.is_empty() {
            self.gaps.extend(self.nothing_judged().map(str::to_owned));
        }
        let started_at = self.plan.started_at.truncate_to_second();
        let mut record = Record {
            format: FORMAT,
            verdict: Verdict::Incomplete,
            requirements: self.requirements(&scope),
            target: scope.target,
            profile: scope.profile,
            edition: self.plan.edition,
            upstream_commit: self.plan.edition.traits().commit.to_owned(),
            definitions: self.plan.definitions,
            tool: Tool {
                name: env!("CARGO_PKG_NAME").to_owned(),
                version: env!("CARGO_PKG_VERSION").to_owned(),
                suite_digest: digest::of_suite(),
            },
            started_at: started_at.format(&Rfc3339).unwrap_or_default(),
            millis: self.started.elapsed().as_millis() as u64,
            seed: self.plan.seed.to_string(),
            strict: self.plan.strict,
            partial: self.partial,
            settings: self.plan.settings,
            gaps: self.gaps,
            observations: self.observations,
            features: Vec::new(),
            baseline: None,
            traffic: None,
            trust: Vec::new(),
            sources: Vec::new(),
            readers: Vec::new(),
            against: None,
            changes: Vec::new(),
            results: self.results,
            exchanges: self.exchanges,
            logged: self.replay_log.take(),
        };
        record.count_crashes();
        record.verdict = record.due_verdict();
        record.drop_needless_subjects();
        record
    }

    /// Added cases do not make up for built-in ones that ran and saw nothing.
    fn nothing_judged(&self) -> Option<&'static str> {
        let (added, built_in): (Vec<_>, Vec<_>) = self.results.iter().partition(|it| it.added);
        let judged = |cases: &[&CaseResult]| cases.iter().any(|it| it.outcome.is_judged());
        match (judged(&built_in), judged(&added)) {
            (false, false) => Some("no case that ran had anything to judge"),
            (false, true) if !built_in.is_empty() => Some(
                "no built-in case that ran had anything to judge; to run the added cases alone, name them with --only",
            ),
            _ => None,
        }
    }

    /// A gap for each `--only` whose cases all lie outside the run's profile.
    fn unmet_globs(&self) -> Vec<String> {
        let ran = self.results.iter();
        let met: HashSet<&String> = ran
            .flat_map(|case| self.plan.selection.asking_for(&case.id))
            .collect();
        let unmet = self.unmet.iter().filter(|(glob, _)| !met.contains(glob));
        unmet
            .map(|(glob, reason)| format!("--only {glob:?} ran no case ({reason})"))
            .collect()
    }

    fn requirements(&self, scope: &Scope<'_>) -> Vec<RequirementInfo> {
        let (added, built_in): (Vec<_>, Vec<_>) = self.results.iter().partition(|it| it.added);
        let exercised = built_in.iter().flat_map(|case| &case.requirements);
        let exercised: HashSet<&str> = exercised.map(String::as_str).collect();
        let named = added.iter();
        let named = named.flat_map(|case| case.requirements.iter().chain(&case.unexercised));
        let named: HashSet<&str> = named.map(String::as_str).collect();
        let describe = |req: Req| {
            let row = req.get();
            let grade = row.grade(self.plan.edition)?;
            let binds = !row.opt_in && grade.severity != Severity::None;
            let (untested, added) = if exercised.contains(req.id()) {
                (None, false)
            } else if let Some(reason) = self.untested.get(&req) {
                (Some(reason.as_str()), false)
            } else if let Some(reason) = (scope.outside)(req).filter(|_| binds) {
                (Some(reason), false)
            } else if named.contains(req.id()) {
                (Some("only added cases name it"), true)
            } else {
                return None;
            };
            let own = row.is_own_in(self.plan.edition);
            // Our rulings explain our own grade, which an edition of the user's has replaced.
            let rulings = row.rulings.iter().filter(|_| row.is_own || !own);
            Some(RequirementInfo {
                id: row.id.clone(),
                area: row.area.clone(),
                summary: row.summary.clone(),
                level: row.level_in(self.plan.edition),
                basis: row.basis_in(self.plan.edition),
                section: grade.section.clone(),
                rulings: rulings.cloned().collect(),
                untested: untested.map(str::to_owned),
                added,
                own,
                breach: row.breach.clone().filter(|_| row.is_own),
            })
        };
        catalogue().with_own().filter_map(describe).collect()
    }
}
