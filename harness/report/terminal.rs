//! The report for a terminal: an item for each cause, and the verdict last, so that it stays on the screen.
//!
//! The text always holds ANSI styles. Whoever prints it strips them for pipes and `NO_COLOR`.

mod causes;
mod changes;
mod several;

use anstyle::{AnsiColor, Style};

pub use self::several::{compare, diff};
use super::account::{self, Line};
use super::text::{BOLD, DIM, counted, cut, duration, visible};
use super::{features, gate, summary, traffic};
use crate::catalogue::Severity;
use crate::record::{
    CaseResult, Outcome, Profile, Reader, Record, TRUST_COUNTS, TrustStatus, Verdict,
};

/// How many reasons a summary lists unless it is verbose.
const REASONS: usize = 5;
/// How many signed entries are listed unless it is verbose.
const SIGNED: usize = 20;

/// With `verbose`, every case is listed, notes and known failures are told in full, and no summary
/// is cut short.
pub fn render(record: &Record, verbose: bool) -> String {
    let mut page = Screen {
        record,
        verbose,
        lines: Vec::new(),
    };
    let mut all = match verbose {
        true => super::causes::of(record),
        false => super::causes::unwaived(record),
    };
    all.retain(|it| verbose || !super::changes::is_listed(record, it));
    let (due, notes) = all.split_at(all.partition_point(|it| it.severity > Severity::Note));
    for (cause, number) in (if verbose { &all } else { due }).iter().zip(1..) {
        page.section(causes::item(record, cause, number, verbose));
    }
    page.errors();
    // The demo's are about our own fixtures.
    if verbose || record.profile != Profile::Demo {
        page.section(causes::notes(if verbose { &[] } else { notes }));
        page.lines.extend(changes::lines(record, verbose));
        page.sources();
        page.readers();
        page.campaign();
        page.signatures();
    }
    page.cases();
    page.section(causes::ranked(due, verbose));
    page.end_block();
    page.line(verdict(record));
    page.lines.join("\n") + "\n"
}

/// The item of the run's first cause.
pub fn first_item(record: &Record) -> String {
    let all = super::causes::of(record);
    let item = all.first().map(|it| causes::item(record, it, 1, false));
    item.unwrap_or_default().join("\n")
}

struct Screen<'a> {
    record: &'a Record,
    verbose: bool,
    lines: Vec<String>,
}

impl Screen<'_> {
    /// A known failure is left out unless asked for, so that a new one stands out.
    fn is_known(&self, case: &CaseResult) -> bool {
        !self.verbose && summary::waived(self.record, case).is_some()
    }

    fn line(&mut self, line: String) {
        self.lines.push(line);
    }

    fn end_block(&mut self) {
        if self.lines.last().is_some_and(|line| !line.is_empty()) {
            self.line(String::new());
        }
    }

    fn section(&mut self, lines: Vec<String>) {
        self.end_block();
        self.lines.extend(lines);
        self.end_block();
    }

    /// A case's id under its tag, with labelled lines below.
    fn block(&mut self, tag: &str, case: &CaseResult, lines: &[Line]) {
        self.line(format!("{tag} {BOLD}{}{BOLD:#}", visible(&case.id)));
        self.lines.extend(lines.iter().map(labelled));
        self.end_block();
    }

    fn observations(&mut self) {
        self.end_block();
        let observations = self.record.observations.iter();
        self.lines.extend(observations.map(|seen| visible(seen)));
        self.end_block();
    }

    fn errors(&mut self) {
        for case in &self.record.results {
            if summary::lacks_finding(case) && !self.is_known(case) {
                self.block(&tag(case.outcome), case, &[account::reason(case)]);
            }
        }
    }

    fn sources(&mut self) {
        if self.record.sources.is_empty() {
            return;
        }
        self.end_block();
        self.line(format!("{BOLD}Sources{BOLD:#}"));
        for lead in &self.record.sources {
            let hops = std::iter::once(&lead.url).chain(&lead.redirects);
            let hops: Vec<_> = hops.map(|url| visible(&cut(url, 200))).collect();
            let (hops, outcome) = (hops.join(" -> "), visible(&lead.outcome));
            let has_entries = !lead.identifiers.is_empty();
            let (mechanism, style) = (&lead.mechanism, if has_entries { BOLD } else { DIM });
            self.line(format!(
                "  {mechanism:<17} {hops} {style}{outcome}{style:#}"
            ));
            if self.verbose {
                for id in &lead.identifiers {
                    self.line(format!("{:22}{}", "", visible(&cut(id, 200))));
                }
            }
        }
        // The verdicts on a site's registries are among these. A verbose report tells them later.
        let observations = self.record.observations.iter();
        let due = observations.filter(|it| !self.verbose && !it.starts_with(TRUST_COUNTS));
        self.lines.extend(due.map(|it| visible(it)));
        self.end_block();
    }

    fn readers(&mut self) {
        let line = |it: &Reader| {
            format!(
                "  {:<21} {:<6}{}",
                visible(&it.name),
                it.finds,
                visible(&it.why)
            )
        };
        let rows = self.record.readers.iter().map(line);
        if !self.record.readers.is_empty() {
            let title = format!("{BOLD}Who can read this site{BOLD:#}");
            self.section([title].into_iter().chain(rows).collect());
        }
    }

    /// How much a fuzzer sent, or which files of a checkout were used. A verbose report tells it later.
    fn campaign(&mut self) {
        let is_whole_spec = self.record.profile == Profile::Spec && self.record.against.is_none();
        if !self.verbose && (self.record.is_fuzzing() || is_whole_spec) {
            self.observations();
        }
    }

    fn signatures(&mut self) {
        if self.record.trust.is_empty() {
            return;
        }
        let counts = visible(summary::trust_counts(self.record));
        self.line(format!("{BOLD}Signatures{BOLD:#}: {counts}"));
        let chains = self.record.trust.iter();
        let mut signed = chains.filter(|chain| chain.status != TrustStatus::Unsigned);
        let limit = if self.verbose { usize::MAX } else { SIGNED };
        for chain in signed.by_ref().take(limit) {
            let style = style(match chain.status {
                TrustStatus::Verified => Outcome::Pass,
                TrustStatus::Invalid => Outcome::Fail,
                _ => Outcome::Inconclusive,
            });
            let facts = chain.scheme.iter().chain(&chain.key);
            let mut facts: Vec<_> = facts.map(|fact| visible(&cut(fact, 120))).collect();
            facts.extend(chain.is_of_host().then(|| "covers no entry".to_owned()));
            self.line(format!(
                "  {style}{:<15}{style:#} {} {DIM}{}{DIM:#}",
                chain.status,
                visible(&cut(&chain.identifier, 120)),
                facts.join(", ")
            ));
        }
        if signed.next().is_some() {
            self.line(format!("  {DIM}and more, which --verbose lists{DIM:#}"));
        }
        self.end_block();
    }

    fn cases(&mut self) {
        if self.verbose {
            for case in &self.record.results {
                let reason = case.reason.as_deref().map(visible);
                let reason = reason.map(|reason| format!(" {DIM}({reason}){DIM:#}"));
                let (tag, id) = (tag(case.outcome), visible(&case.id));
                self.line(format!("{tag} {id}{}", reason.unwrap_or_default()));
            }
            self.observations();
            self.reasons("Not tested", "requirement", &summary::untested(self.record));
            self.unseen_features();
        } else if self.record.verdict == Verdict::Incomplete {
            let stopped = |outcome| summary::stopped(self.record, outcome);
            self.reasons("Inconclusive", "case", &stopped(Outcome::Inconclusive));
            self.reasons("Skipped", "case", &stopped(Outcome::Skipped));
        }
    }

    fn unseen_features(&mut self) {
        for (reason, members) in features::not_shown(self.record) {
            let (names, reason) = (features::names(members), visible(reason));
            self.line(format!("{BOLD}Not shown{BOLD:#}: {names}: {reason}"));
        }
    }

    fn reasons<T>(&mut self, title: &str, noun: &str, groups: &[(&str, Vec<T>)]) {
        let size = |groups: &[(&str, Vec<T>)]| groups.iter().map(|group| group.1.len()).sum();
        if groups.is_empty() {
            return;
        }
        let total = counted(size(groups), noun);
        self.line(format!("{BOLD}{title}{BOLD:#}: {total}"));
        let all = self.verbose || groups.len() <= REASONS + 1;
        let (shown, rest) = groups.split_at(if all { groups.len() } else { REASONS });
        for (reason, members) in shown {
            self.line(format!("{:>5}  {}", members.len(), visible(reason)));
        }
        if !rest.is_empty() {
            let (count, reasons) = (size(rest), rest.len());
            self.line(format!(
                "{count:>5}  {DIM}for {reasons} other reasons, which --verbose lists{DIM:#}"
            ));
        }
    }
}

/// The verdict, with the gaps, the features, the counts, the baseline and the gate below it.
fn verdict(record: &Record) -> String {
    let style = style(match record.verdict {
        Verdict::Conformant => Outcome::Pass,
        Verdict::NotConformant => Outcome::Fail,
        Verdict::Incomplete => Outcome::Warn,
    });
    let verdict = summary::verdict(record).to_uppercase();
    let (target, scope) = (visible(&record.target), summary::scope(record));
    let mut lines = vec![format!("{style}{verdict}{style:#} {target} ({scope})")];
    let mut add = |label, text: &str| lines.push(labelled(&(label, visible(text))));
    for gap in &record.gaps {
        add("gap", gap);
    }
    for (label, text) in [
        ("files", super::changes::files(record)),
        ("change", super::changes::summary(record)),
        ("urls", summary::unseen_artifacts(record).map(str::to_owned)),
    ] {
        text.iter().for_each(|text| add(label, text));
    }
    for (state, names) in features::by_state(record) {
        add("feature", &format!("{state}: {names}"));
    }
    let (total, time) = (record.built_in_cases().count(), duration(record.millis));
    let mut counts = summary::tally(record.built_in_cases());
    counts.push(format!("{total} in all, in {time}"));
    add("cases", &counts.join(", "));
    let untested: usize = summary::untested(record).iter().map(|it| it.1.len()).sum();
    if untested > 0 && record.against.is_none() {
        let count = counted(untested, "requirement");
        add(
            "",
            &format!("{count} not tested; --verbose says what each needs"),
        );
    }
    if let Some(added) = summary::added(record) {
        add("added", &added);
    }
    for (label, block) in [
        ("latency", traffic::latency(record)),
        ("retries", Vec::from_iter(traffic::repeated(record))),
        ("baseline", summary::baseline(record)),
        ("gate", gate::lines(record)),
    ] {
        for (index, line) in block.iter().enumerate() {
            add(if index == 0 { label } else { "" }, line);
        }
    }
    lines.join("\n")
}

fn labelled((label, text): &Line) -> String {
    format!("  {DIM}{label:<7}{DIM:#} {text}")
}

fn style(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Fail => AnsiColor::Red.on_default().bold(),
        Outcome::Error => AnsiColor::Magenta.on_default().bold(),
        Outcome::Warn => AnsiColor::Yellow.on_default().bold(),
        Outcome::Pass => AnsiColor::Green.on_default().bold(),
        Outcome::Inconclusive | Outcome::Skipped => DIM,
    }
}

fn tag(outcome: Outcome) -> String {
    let style = style(outcome);
    format!("{style}{}{style:#}", outcome.to_string().to_uppercase())
}
