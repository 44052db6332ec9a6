//! The trust chains, in the shape that the template shows.

use super::origin;
use super::status::Status;
use crate::record::{Chain, Link, LinkState, Record, TrustStatus};

pub struct ChainRow<'a> {
    pub chain: &'a Chain,
    /// The status whose colour and sign it borrows, and under which the filter finds it.
    pub tone: Status,
    pub area: &'a str,
    pub level: String,
    pub links: Vec<(Status, &'a Link)>,
}

pub fn rows<'a>(record: &'a Record) -> Vec<ChainRow<'a>> {
    let rule = record.requirement("trust.signature-verifies");
    let findings = record.results.iter().flat_map(|case| &case.findings);
    let findings = findings.filter(|it| rule.is_some_and(|rule| rule.id == it.requirement));
    // An invalid entry must not look graver than the run judged it.
    let invalid = findings.map(|it| Status::of_finding(record, it));
    let invalid = invalid.min().unwrap_or(Status::Warn);
    let row = |chain: &'a Chain| ChainRow {
        chain,
        tone: match chain.status {
            TrustStatus::Invalid => invalid,
            TrustStatus::KeyUnavailable | TrustStatus::Unsupported => Status::Inconclusive,
            TrustStatus::Verified => Status::Pass,
            TrustStatus::Unsigned => Status::Skipped,
        },
        area: rule.map_or("", |rule| &rule.area),
        level: rule.map(origin::level).unwrap_or_default(),
        links: chain.links.iter().map(|it| (tone(chain, it), it)).collect(),
    };
    record.trust.iter().map(row).collect()
}

fn tone(chain: &Chain, link: &Link) -> Status {
    match link.state {
        LinkState::Holds => Status::Pass,
        LinkState::Broken if chain.status == TrustStatus::Invalid => Status::Fail,
        LinkState::Broken => Status::Inconclusive,
        LinkState::Unchecked => Status::Untested,
    }
}

impl ChainRow<'_> {
    pub fn label(&self) -> String {
        self.chain.status.to_string().replace('-', " ")
    }
}
