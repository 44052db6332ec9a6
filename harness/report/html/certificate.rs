//! A certificate's page: one sheet, for somebody who buys the product.

use askama::Template;

use super::{STYLE, clean, policy, profile};
use crate::record::{Certificate, Reservation, RunSummary, Summary, Verdict, cut};
use crate::report::certificate::{self as words, Issued};

/// A target can be a long command, or many file names. Its record has all of it.
const TARGET_CHARS: usize = 100;

#[derive(Template)]
#[template(path = "certificate.html")]
struct Page<'a> {
    issued: &'a Issued<'a>,
    certificate: &'a Certificate,
    summary: &'a Summary,
    policy: String,
}

pub fn render(issued: &Issued) -> anyhow::Result<String> {
    let page = Page {
        issued,
        certificate: issued.certificate,
        summary: &issued.certificate.summary,
        policy: policy(),
    };
    Ok(clean(&page.render()?))
}

impl Page<'_> {
    fn tone(&self) -> &'static str {
        tone(self.summary.verdict, words::is_clean(self.summary))
    }

    fn meaning(&self) -> &'static str {
        match self.summary.verdict {
            Verdict::Conformant => "Nothing failed in the runs below.",
            Verdict::NotConformant => "Something failed in at least one of the runs below.",
            Verdict::Incomplete => "Nothing failed, but a run saw too little to give a verdict.",
        }
    }

    fn cautions(&self) -> Vec<&'static str> {
        let caution = |reservation: &Reservation| match reservation {
            Reservation::Partial => "Partial run: tests were left out, and they might have failed.",
            Reservation::Waivers => {
                "Waivers: the tester accepted known failures. They still count here."
            }
            Reservation::AddedCases => {
                "Added cases: the tester ran further tests, which are not ARD's."
            }
            Reservation::Unconfirmed => {
                "Evidence not confirmed: a result rests on the signer's word alone."
            }
            Reservation::OwnEdition => {
                "Own edition: the tester changed the rules, so this is no verdict on ARD."
            }
            Reservation::MixedEditions => {
                "Mixed editions: no one edition of ARD was tested in every run."
            }
        };
        self.summary.reservations.iter().map(caution).collect()
    }
}

fn tone(verdict: Verdict, is_clean: bool) -> &'static str {
    match verdict {
        Verdict::Conformant if is_clean => "pass",
        Verdict::NotConformant => "fail",
        _ => "inconclusive",
    }
}

fn run_tone(run: &RunSummary) -> &'static str {
    tone(
        run.verdict,
        !run.reservations.iter().any(|it| it.is_doubt()),
    )
}

fn target(run: &RunSummary) -> String {
    cut(&run.target, TARGET_CHARS)
}

fn method(run: &RunSummary) -> &'static str {
    profile::explain(run.profile).0
}
