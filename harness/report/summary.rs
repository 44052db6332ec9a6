//! What every report says about the run as a whole, and how it cites a requirement.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use crate::catalogue::{Basis, Level, Severity, catalogue, req};
use crate::record::{
    CaseResult, Finding, Outcome, Profile, Record, RequirementInfo, Setting, TRUST_COUNTS, Verdict,
};

/// How many of the subjects that a baseline lacks are named, for each requirement.
const NEW_SUBJECTS: usize = 3;

pub const NO_REASON: &str = "no reason was recorded";

pub fn verdict(record: &Record) -> &'static str {
    match record.verdict {
        Verdict::Conformant if record.against.is_some() => "No new failure",
        Verdict::NotConformant if record.against.is_some() => "New failures",
        Verdict::Conformant => "Conformant",
        Verdict::NotConformant => "Not conformant",
        Verdict::Incomplete if record.passed_added_cases_only() => "No verdict",
        Verdict::Incomplete => "Incomplete",
    }
}

/// What the verdict is about: "ARD 0.91 at 03063a3, black-box profile".
pub fn scope(record: &Record) -> String {
    let mut scope = format!("{}, {} profile", record.edition_title(), record.profile);
    if record.against.is_some() {
        scope.push_str(", the change only");
    }
    if record.has(Setting::Root) {
        scope.push_str(", a build folder and not its server");
    }
    if record.strict {
        scope.push_str(", strict (warnings fail)");
    }
    if record.partial {
        scope.push_str(", partial run (--only or --skip left cases out)");
    }
    if record.has_added_cases() {
        scope.push_str(", with added cases");
    }
    scope
}

/// Why some entries' artifacts were not looked at, if that is so.
pub fn unseen_artifacts(record: &Record) -> Option<&str> {
    let id = req!("entry.url-is-artifact").id();
    let case = record.results.iter().find(|it| it.id.ends_with(id));
    let is_of_entries = matches!(record.profile, Profile::Manifest | Profile::Publisher);
    case.filter(|_| is_of_entries)?.reason.as_deref()
}

/// How many entries have each trust status: "2 verified, 1 unsigned."
pub fn trust_counts(record: &Record) -> &str {
    let mut observations = record.observations.iter().rev();
    let counts = observations.find_map(|seen| seen.strip_prefix(TRUST_COUNTS));
    counts.unwrap_or_default()
}

/// How the run compares with its baseline: one sentence, then each entry that needs attention.
pub fn baseline(record: &Record) -> Vec<String> {
    let Some(baseline) = &record.baseline else {
        return Vec::new();
    };
    let [waived, new, stale] = [&baseline.waived, &baseline.new, &baseline.stale].map(Vec::len);
    let mut counts = format!("{waived} known, {new} new, {stale} stale");
    // The line on the gate gives it otherwise.
    if !record.has_gate() {
        counts += &format!(", so the exit code is {}", record.exit_code());
    }
    let mut lines = vec![counts];
    for new in &baseline.new {
        let shown = new.subjects.iter().take(NEW_SUBJECTS).cloned();
        let more = new.count.map(|count| format!("{count} more than listed"));
        let details = more.into_iter().chain(shown).map(|it| format!("; {it}"));
        let details: String = details.collect();
        lines.push(format!("new: {} ({}){details}", new.case, new.requirement));
    }
    let stale = baseline.stale.iter();
    lines.extend(stale.map(|it| format!("stale, remove it: {} ({})", it.case, it.requirement)));
    lines
}

/// Why the baseline lets this case through, if it does.
pub fn waived(record: &Record, case: &CaseResult) -> Option<String> {
    let waivers = record.baseline.as_ref()?.covering(&case.id);
    let mut reasons = vec!["a known failure"];
    reasons.extend(waivers.iter().map(|it| it.reason.as_str()));
    reasons.retain(|reason| !reason.is_empty());
    (!waivers.is_empty()).then(|| reasons.join(": "))
}

/// Every finding, with its case.
pub fn findings(record: &Record) -> impl Iterator<Item = (&CaseResult, &Finding)> {
    let cases = record.results.iter();
    cases.flat_map(|case| case.findings.iter().map(move |finding| (case, finding)))
}

/// Whether the case broke, or failed or warned with no finding to say why.
pub fn lacks_finding(case: &CaseResult) -> bool {
    case.outcome == Outcome::Error || (case.outcome <= Outcome::Warn && case.findings.is_empty())
}

/// How many of the cases ended in each outcome that occurred, gravest first.
pub fn counts<'a>(cases: impl Iterator<Item = &'a CaseResult>) -> BTreeMap<Outcome, usize> {
    let mut counts = BTreeMap::new();
    for case in cases {
        *counts.entry(case.outcome).or_default() += 1;
    }
    counts
}

/// The same counts in words: "2 fail", "40 pass".
pub fn tally<'a>(cases: impl Iterator<Item = &'a CaseResult>) -> Vec<String> {
    let counts = counts(cases).into_iter();
    counts.map(|(of, n)| format!("{n} {of}")).collect()
}

/// How the cases from `--suite` and proposals ended, if there are any.
pub fn added(record: &Record) -> Option<String> {
    let tally = tally(record.added_cases()).join(", ");
    let note = "from --suite or a proposal; they count toward no requirement of ARD";
    (!tally.is_empty()).then(|| format!("{tally} ({note})"))
}

/// The level, section and basis: "MUST, ARD 0.91 §5.3.1, our reading of the spec".
pub fn citation(record: &Record, info: &RequirementInfo) -> String {
    // What is not ARD's gets no level: a capitalised keyword would read as ARD's.
    if info.own {
        let source = info.section.iter().map(|it| format!(", {it}"));
        return format!(
            "not an ARD rule: the tester's own{}",
            String::from_iter(source)
        );
    }
    if is_proposal(info) {
        let source = info.section.as_deref().unwrap_or("not in the spec");
        return format!("not an ARD rule: a proposal, {source}");
    }
    let basis = match info.basis {
        Basis::Outside => return "not an ARD rule: it comes from outside the spec".into(),
        Basis::Keyword => "stated in the spec",
        Basis::Schema => "from the spec's schemas",
        Basis::Prose => "our reading of the spec",
        Basis::Adr => "from a decision record",
    };
    let sections = info.section.iter().flat_map(|it| it.split(", "));
    let sections = sections.map(|section| match section {
        _ if section.starts_with(|c: char| c.is_ascii_digit()) => format!(" §{section}"),
        _ if section.starts_with("ADR-") => format!(" {section}"),
        _ => format!(" Appendix {section}"),
    });
    let sections = sections.collect::<Vec<_>>().join(" and");
    let (level, version) = (info.level, &record.edition.traits().version);
    format!("{level}, ARD {version}{sections}, {basis}")
}

/// The citation for a finding of this severity, which also says why a broken MUST does not fail.
pub fn citation_at(record: &Record, info: &RequirementInfo, severity: Severity) -> String {
    let cited = citation(record, info);
    let is_must = info.level == Level::Must && info.basis != Basis::Outside && !is_proposal(info);
    let only = match severity {
        Severity::Warn if is_must => "warning",
        Severity::Note if is_must => "note",
        _ => return cited,
    };
    let known = catalogue().find(&info.id);
    let is_usual = known.is_some_and(|req| req.severity(record.edition, &[]) == severity);
    let doubtful = if is_usual { "the spec" } else { "this case" };
    format!("{cited}; only a {only}, since {doubtful} leaves doubt")
}

fn is_proposal(info: &RequirementInfo) -> bool {
    let known = catalogue().find(&info.id);
    known.is_some_and(|req| req.get().opt_in)
}

/// The requirements that no built-in case exercised, by reason.
pub fn untested(record: &Record) -> Vec<(&str, Vec<&RequirementInfo>)> {
    let all = record.requirements.iter().filter(|info| !info.added);
    by_reason(all.filter_map(|info| Some((info.untested.as_deref()?, info))))
}

/// The cases with this outcome, by reason.
pub fn stopped(record: &Record, outcome: Outcome) -> Vec<(&str, Vec<&CaseResult>)> {
    let cases = record.results.iter().filter(|case| case.outcome == outcome);
    by_reason(cases.map(|case| (reason(case), case)))
}

pub fn reason(case: &CaseResult) -> &str {
    case.reason.as_deref().unwrap_or(NO_REASON)
}

/// Groups with the largest first.
pub fn by_reason<'a, T>(items: impl Iterator<Item = (&'a str, T)>) -> Vec<(&'a str, Vec<T>)> {
    let mut groups = grouped(items);
    groups.sort_by_key(|(_, members)| Reverse(members.len()));
    groups
}

/// Groups in the order in which their keys first appear.
pub fn grouped<'a, T>(items: impl Iterator<Item = (&'a str, T)>) -> Vec<(&'a str, Vec<T>)> {
    let mut positions = HashMap::new();
    let mut groups: Vec<(&str, Vec<T>)> = Vec::new();
    for (key, item) in items {
        let position = *positions.entry(key).or_insert_with(|| {
            groups.push((key, Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(item);
    }
    groups
}
