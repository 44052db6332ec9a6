//! Leads from a requirement to ARD's text and to our rulings.

use crate::catalogue::{Ruling, catalogue};
use crate::record::{Record, RequirementInfo};

/// The address of the requirement's section, at the commit of the record's edition.
///
/// A record of another commit has none, since its sections may not be the edition's. Nor has a
/// rule of the tester's own.
pub fn link(record: &Record, info: &RequirementInfo) -> Option<String> {
    if info.own || record.upstream_commit != record.edition.traits().commit {
        return None;
    }
    record.edition.link(info.section.as_deref()?, info.basis)
}

/// The rulings behind the requirement, the most telling first.
pub fn rulings(info: &RequirementInfo) -> Vec<&'static Ruling> {
    let rulings = info.rulings.iter();
    rulings.filter_map(|id| catalogue().ruling(id)).collect()
}

/// What is wrong with a target that breaks the requirement, as a heading.
pub fn breach(id: &str) -> Option<&'static str> {
    catalogue().find(id)?.get().breach.as_deref()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalogue::Severity;
    use crate::report::summary::{citation, citation_at};

    fn sample() -> (Record, RequirementInfo) {
        let stored = include_str!("../tests/data/record-1.json");
        let mut record: Record = serde_json::from_str(stored).unwrap();
        record.upstream_commit = record.edition.traits().commit.clone();
        let info = record.requirement("filter.and-with-text").unwrap().clone();
        (record, info)
    }

    #[test]
    fn no_text_of_a_record_gets_into_a_link() {
        let (mut record, mut info) = sample();
        let (commit, found) = (&record.upstream_commit, link(&record, &info).unwrap());
        assert!(found.ends_with(&format!("/{commit}/spec/ard.md#531-the-query-model")));
        for other in ["0".repeat(40), "../../other".to_owned()] {
            record.upstream_commit = other;
            assert_eq!(link(&record, &info), None);
        }
        info.section = Some("https://example.test/#5.3.1".to_owned());
        assert_eq!(link(&sample().0, &info), None);
    }

    #[test]
    fn a_citation_says_why_a_must_only_warns() {
        let (record, mut info) = sample();
        let cited = "MUST, ARD 0.91 §5.3.1, our reading of the spec";
        assert_eq!(citation_at(&record, &info, Severity::Fail), cited);
        let warning = citation_at(&record, &info, Severity::Warn);
        assert!(warning.ends_with("; only a warning, since this case leaves doubt"));
        info.id = "search.score-present".to_owned();
        info.section = Some("5.3.2, D.3".to_owned());
        let warning = citation_at(&record, &info, Severity::Warn);
        assert!(warning.contains("§5.3.2 and Appendix D.3,"), "{warning}");
        assert!(warning.ends_with("; only a warning, since the spec leaves doubt"));
    }

    /// Earlier releases recorded a proposal with the basis that its own text gives it.
    #[test]
    fn a_proposal_is_never_cited_as_a_rule_of_ard() {
        let (record, mut info) = sample();
        (info.id, info.section) = ("retrieve.local".to_owned(), Some("PR #74".to_owned()));
        let cited = "not an ARD rule: a proposal, PR #74";
        assert_eq!(citation(&record, &info), cited);
        assert_eq!(citation_at(&record, &info, Severity::Warn), cited);
        assert!(link(&record, &info).unwrap().ends_with("/ard-spec/pull/74"));
    }
}
