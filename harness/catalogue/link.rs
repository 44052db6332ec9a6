//! Where the text behind a requirement can be read.

use super::edition::Edition;
use super::grade::Basis;

const REPOSITORY: &str = "https://github.com/ards-project/ard-spec/";

impl Edition {
    /// The address for a rule that cites `sections`, such as "5.3.2, D.3".
    ///
    /// It is the first section, or the cited file if the rule rests on a schema or a decision
    /// record. `sections` only selects among the edition's links, so it may come from a record.
    pub(crate) fn link(self, sections: &str, basis: Basis) -> Option<String> {
        let traits = self.traits();
        let mut cited = sections.split(", ").filter_map(|it| traits.links.get(it));
        let target = match basis {
            Basis::Keyword | Basis::Prose => cited.next(),
            Basis::Schema | Basis::Adr => cited.min_by_key(|target| target.contains('#')),
            // A proposal has an address of its own. The edition's text would pass it off as ARD's.
            Basis::Outside => cited.find(|target| target.starts_with(REPOSITORY)),
        }?;
        Some(match target.starts_with(REPOSITORY) {
            true => target.clone(),
            false => format!("{REPOSITORY}blob/{}/{target}", traits.commit),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalogue::catalogue;

    #[test]
    fn every_rule_of_ard_links_to_its_kind_of_source_in_every_edition() {
        for edition in Edition::all() {
            let spec = format!("{REPOSITORY}blob/{}/spec/", edition.traits().commit);
            for req in catalogue().all().filter(|req| req.holds_in(edition)) {
                let (row, basis) = (req.get(), req.get().basis_in(edition));
                let sections = row.grade(edition).unwrap().section.as_deref();
                for section in sections.iter().flat_map(|it| it.split(", ")) {
                    let is_known = edition.traits().links.contains_key(section);
                    assert!(is_known, "{edition} has no link for {section}, of {req:?}");
                }
                let link = sections.and_then(|it| edition.link(it, basis));
                let within = link.as_deref().and_then(|it| it.strip_prefix(&spec));
                let fits = match basis {
                    Basis::Outside => link.is_some() == row.opt_in && within.is_none(),
                    _ if row.opt_in => false,
                    Basis::Keyword => within.is_some_and(|it| it.starts_with("ard.md#")),
                    Basis::Schema => within.is_some_and(|it| it.starts_with("schemas/")),
                    Basis::Prose => within.is_some(),
                    Basis::Adr => link.as_ref().is_some_and(|it| it.contains("/adr/")),
                };
                assert!(fits, "{req:?} in {edition}, by {basis}: {link:?}");
            }
        }
    }

    /// GitHub makes a heading's anchor from its words, without the dots of its number.
    #[test]
    fn every_anchor_begins_with_the_number_of_its_section() {
        for (section, target) in Edition::all().flat_map(|it| &it.traits().links) {
            let Some((_, anchor)) = target.split_once('#') else {
                continue;
            };
            let start = section.to_lowercase().replace('.', "").replace(' ', "-") + "-";
            let anchor = anchor.trim_start_matches("appendix-");
            assert!(anchor.starts_with(&start), "{section}: {target}");
        }
    }
}
