//! Whose rule a requirement is. Only ARD's keywords and schemas are ARD's own word.

use crate::catalogue::{Basis, Level};
use crate::record::{Record, RequirementInfo};
use crate::report::summary;

/// The area of the rules that no edition has yet.
const PROPOSALS: &str = "Proposals";

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    KeywordMust,
    KeywordOther,
    Schema,
    Reading,
    Advice,
    Proposal,
    Own,
}

impl Origin {
    pub const ALL: [Self; 7] = [
        Self::KeywordMust,
        Self::KeywordOther,
        Self::Schema,
        Self::Reading,
        Self::Advice,
        Self::Proposal,
        Self::Own,
    ];

    pub fn of(info: &RequirementInfo) -> Self {
        match info.basis {
            _ if info.own => Self::Own,
            _ if info.area == PROPOSALS => Self::Proposal,
            Basis::Keyword if info.level == Level::Must => Self::KeywordMust,
            Basis::Keyword => Self::KeywordOther,
            Basis::Schema => Self::Schema,
            Basis::Prose | Basis::Adr => Self::Reading,
            Basis::Outside => Self::Advice,
        }
    }

    pub fn is_outside(self) -> bool {
        matches!(self, Self::Advice | Self::Proposal | Self::Own)
    }

    /// The heading of its row in the statement.
    pub fn title(self) -> &'static str {
        match self {
            Self::KeywordMust => "ARD says MUST",
            Self::KeywordOther => "ARD says SHOULD or MAY",
            Self::Schema => "ARD's schemas",
            Self::Reading => "Our readings of its prose",
            Self::Advice => "Our advice, not ARD's",
            Self::Proposal => "Proposals, not ARD's",
            Self::Own => "The tester's own, not ARD's",
        }
    }

    /// The label of one rule.
    pub fn word(self) -> &'static str {
        match self {
            Self::KeywordMust | Self::KeywordOther => "ARD's keyword",
            Self::Schema => "ARD's schema",
            Self::Reading => "Our reading",
            Self::Advice => "Our advice",
            Self::Proposal => "A proposal",
            Self::Own => "The tester's own",
        }
    }
}

/// The level to filter by. A rule from outside ARD has none of ARD's.
pub fn level(info: &RequirementInfo) -> String {
    match Origin::of(info).is_outside() {
        true => "outside".into(),
        false => info.level.to_string(),
    }
}

pub fn citation(record: &Record, info: &RequirementInfo) -> String {
    match (Origin::of(info), &info.section) {
        (Origin::Proposal, Some(thread)) => format!("not an ARD rule: a proposal, {thread}"),
        (Origin::Proposal, None) => "not an ARD rule: a proposal".into(),
        _ => summary::citation(record, info),
    }
}

#[cfg(test)]
mod tests {
    use super::PROPOSALS;
    use crate::catalogue::catalogue;

    #[test]
    fn the_area_holds_the_proposals_and_nothing_else() {
        for rule in catalogue().all().map(|it| it.get()) {
            assert_eq!(rule.opt_in, rule.area == PROPOSALS, "{}", rule.id);
        }
    }
}
