//! Renders a run record. A report reads no clock and no network, and takes only wording from the
//! catalogue: every result comes from the record.

mod account;
pub mod badge;
pub mod causes;
pub mod certificate;
mod changes;
pub mod comparison;
pub mod curl;
pub mod diff;
pub mod features;
mod gate;
pub mod html;
mod item;
pub mod junit;
pub mod markdown;
pub mod sarif;
mod snippet;
mod summary;
pub mod terminal;
#[cfg(test)]
mod tests;
pub mod text;
pub mod trace;
mod traffic;

use crate::record::Record;

/// A report that is drawn from one record. A row of [`FORMATS`] is all that its flag needs.
pub struct Format {
    pub flag: &'static str,
    pub help: &'static str,
    pub render: fn(&Record) -> anyhow::Result<String>,
    /// Whether a file that starts so is such a report, which may be replaced even among the inputs.
    pub is_ours: fn(&str) -> bool,
}

pub const FORMATS: [Format; 5] = [JUNIT, HTML, MARKDOWN, SARIF, BADGE];

pub const JUNIT: Format = Format {
    flag: "junit",
    help: "Write a JUnit report",
    render: junit::render,
    is_ours: |start| start.starts_with("<?xml ") && start.contains("<testsuites"),
};
pub const HTML: Format = Format {
    flag: "html",
    help: "Write an HTML report",
    render: html::render,
    is_ours: |start| start.contains(" · ARD conformance</title>"),
};
const MARKDOWN: Format = Format {
    flag: "markdown",
    help: "Write a Markdown summary, for a CI job page",
    render: |record| Ok(markdown::render(record)),
    is_ours: |start| start.starts_with("## ARD conformance: "),
};
const SARIF: Format = Format {
    flag: "sarif",
    help: "Write the findings as SARIF, for code scanning",
    render: |record| Ok(format!("{:#}\n", sarif::render(record))),
    is_ours: |start| start.starts_with('{') && start.contains(sarif::SCHEMA),
};
pub const BADGE: Format = Format {
    flag: "badge",
    help: "Write an SVG badge",
    render: |record| Ok(badge::render(record)),
    is_ours: |start| {
        let labels = ["ARD 0.", crate::record::OWN_EDITION, "the editions "];
        start.starts_with("<svg ")
            && labels
                .iter()
                .any(|it| start.contains(&format!("<title>{it}")))
    },
};
