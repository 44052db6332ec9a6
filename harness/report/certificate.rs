//! A certificate in words, for its page, its badge and the terminal.

use super::text::visible;
use super::{features, gate};
use crate::record::{Certificate, FeatureState, Record, Reservation, RunSummary, Summary, Verdict};

/// A signed certificate, with what its file cannot say of itself.
pub struct Issued<'a> {
    pub certificate: &'a Certificate,
    /// Those that it holds, in their order.
    pub records: Vec<&'a Record>,
    /// Of the signer's key.
    pub fingerprint: String,
    /// Of the certificate's file.
    pub digest: String,
}

impl Issued<'_> {
    /// "ARD 0.91 at 03063a3", or the names of the editions if they differ.
    pub fn edition(&self) -> String {
        let names = self.certificate.summary.editions();
        match (names.as_slice(), self.records.first()) {
            ([_], Some(record)) => record.edition_title(),
            _ if self.certificate.summary.has(Reservation::OwnEdition) => {
                format!("the editions {}", names.join(" + "))
            }
            _ => format!("ARD {}", names.join(" + ")),
        }
    }

    /// How many failures the runs' baselines let through.
    pub fn waived(&self) -> usize {
        let of = |record: &&Record| {
            let baseline = record.baseline.as_ref();
            baseline.map_or(0, |it| gate::of_failures(record, &it.waived).len())
        };
        self.records.iter().map(of).sum()
    }
}

/// Whether all of it may be shown in green.
pub fn is_clean(summary: &Summary) -> bool {
    let mut reservations = summary.reservations.iter();
    summary.verdict == Verdict::Conformant && !reservations.any(|it| it.is_doubt())
}

/// The bare word "Conformant" is kept for whole, confirmed runs of one edition.
pub fn headline(summary: &Summary) -> &'static str {
    match summary.verdict {
        Verdict::Conformant if is_clean(summary) => "Conformant",
        Verdict::Conformant if summary.has(Reservation::Partial) => "Partly tested, no failure",
        Verdict::Conformant => "Conformant, with reservations",
        Verdict::NotConformant => "Not conformant",
        Verdict::Incomplete => "Incomplete",
    }
}

pub fn verdict(run: &RunSummary) -> &'static str {
    match run.verdict {
        Verdict::Conformant if run.reservations.contains(&Reservation::Partial) => "no failure",
        Verdict::Conformant => "conformant",
        Verdict::NotConformant => "not conformant",
        Verdict::Incomplete => "incomplete",
    }
}

pub fn label(reservation: Reservation) -> &'static str {
    match reservation {
        Reservation::Partial => "partial run",
        Reservation::Waivers => "with waivers",
        Reservation::AddedCases => "with added cases",
        Reservation::Unconfirmed => "evidence not confirmed",
        Reservation::MixedEditions => "mixed editions",
        Reservation::OwnEdition => "not an edition of ARD",
    }
}

/// What qualifies a run's verdict.
pub fn notes(run: &RunSummary) -> Vec<&'static str> {
    let labels = run.reservations.iter().copied().map(label);
    labels.chain(run.strict.then_some("strict")).collect()
}

pub fn assessment(certificate: &Certificate) -> &'static str {
    match certificate.independent {
        true => "independent",
        false => "self-reported",
    }
}

/// Each state that occurs, with the names of its features.
pub fn features(summary: &Summary) -> Vec<(String, String)> {
    let of = |state| {
        let members = summary.features.iter().filter(|it| it.state == state);
        (features::label(state), features::names(members))
    };
    let states = features::STATES.into_iter().map(of);
    states.filter(|(_, names)| !names.is_empty()).collect()
}

/// "9 of 15 features shown", if a registry is among the roles.
pub fn tally(summary: &Summary) -> Option<String> {
    let all = summary.features.iter();
    let shown = all.filter(|it| it.state == FeatureState::Shown).count();
    let all = summary.features.len();
    (all > 0).then(|| format!("{shown} of {all} features shown"))
}

/// "registry + site, self-reported, partial run, valid until 2027-03-31".
pub fn scope(certificate: &Certificate) -> String {
    let summary = &certificate.summary;
    let mut parts = vec![
        summary.distinct(|run| run.role).join(" + "),
        assessment(certificate).to_owned(),
    ];
    parts.extend(summary.reservations.iter().map(|it| label(*it).to_owned()));
    parts.push(format!("valid until {}", certificate.expires_at.day()));
    parts.join(", ")
}

pub fn terminal(issued: &Issued) -> String {
    let (certificate, summary) = (issued.certificate, &issued.certificate.summary);
    let mut lines = vec![format!(
        "Certificate of {} {}, by {}",
        certificate.product, certificate.product_version, certificate.vendor
    )];
    for run in &summary.runs {
        let about = [vec![run.profile.to_string().as_str()], notes(run)]
            .concat()
            .join(", ");
        let (role, verdict, target) = (run.role, verdict(run), &run.target);
        lines.push(format!("  {role:<8}  {verdict:<14}  {target} ({about})"));
    }
    let states = features(summary).into_iter();
    lines.extend(states.map(|(state, names)| format!("Features {state}: {names}")));
    let auditor = certificate.auditor.iter();
    lines.extend(auditor.map(|name| format!("Auditor: {name}")));
    lines.push(format!("Key fingerprint: {}", issued.fingerprint));
    lines.push(format!("File digest: {}", issued.digest));
    let (headline, scope) = (headline(summary).to_uppercase(), scope(certificate));
    lines.push(format!("{headline} ({}, {scope})", issued.edition()));
    lines.iter().map(|line| visible(line) + "\n").collect()
}
