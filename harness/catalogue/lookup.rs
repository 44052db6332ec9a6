//! The requirements and rulings of `suites/`, and the one place that decides severity.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard};

use serde::{Deserialize, Deserializer, de};

use super::{Condition, Edition, Requirement, Severity, data};

/// A handle on a requirement. Write `req!("urn.prefix")`; data files give the id as a string.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Req(pub usize);

/// Our decision on a point where ARD is silent or contradicts itself.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ruling {
    pub id: String,
    pub question: String,
    /// The open point and our decision, in one sentence that stands alone.
    pub summary: String,
    pub sources: String,
    pub ruling: String,
}

pub struct Catalogue {
    requirements: Vec<Requirement>,
    by_id: HashMap<String, Req>,
    /// Those that users defined. Their handles go on from the built-in ones.
    own: RwLock<Vec<&'static Requirement>>,
    pub rulings: Vec<Ruling>,
    /// Conditions that cap the severity of every requirement.
    ceilings: BTreeMap<Condition, Severity>,
    /// Conditions that replace the severity of every requirement.
    overrides: BTreeMap<Condition, Severity>,
}

pub fn catalogue() -> &'static Catalogue {
    static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(Catalogue::load);
    &CATALOGUE
}

impl Catalogue {
    pub fn find(&self, id: &str) -> Option<Req> {
        self.by_id.get(id).copied().or_else(|| {
            let latest = self.own().iter().rposition(|row| row.id == id)?;
            Some(Req(self.requirements.len() + latest))
        })
    }

    /// Every built-in requirement, in the order of the spec.
    pub fn all(&self) -> impl Iterator<Item = Req> + use<> {
        (0..self.requirements.len()).map(Req)
    }

    /// The built-in requirements, and then those that users defined.
    pub fn with_own(&self) -> impl Iterator<Item = Req> + use<> {
        let first = self.requirements.len();
        let own = (first..first + self.own().len()).map(Req);
        let current = own.filter(|req| catalogue().find(req.id()) == Some(*req));
        self.all().chain(current)
    }

    pub(super) fn add(&self, row: Requirement) {
        let mut own = self.own.write().unwrap_or_else(PoisonError::into_inner);
        own.push(Box::leak(Box::new(row)));
    }

    fn own(&self) -> RwLockReadGuard<'_, Vec<&'static Requirement>> {
        self.own.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn ruling(&self, id: &str) -> Option<&Ruling> {
        self.rulings.iter().find(|ruling| ruling.id == id)
    }

    fn load() -> Self {
        #[derive(Deserialize)]
        struct Area {
            area: String,
            requirements: Vec<Requirement>,
        }
        #[derive(Deserialize)]
        struct Rulings {
            rulings: Vec<Ruling>,
        }
        #[derive(Deserialize)]
        struct Conditions {
            ceilings: BTreeMap<Condition, Severity>,
            overrides: BTreeMap<Condition, Severity>,
        }

        let mut requirements = Vec::new();
        for file in data::files("suites/requirements") {
            let area: Area = data::json(&file.path);
            for mut row in area.requirements {
                row.area.clone_from(&area.area);
                requirements.push(row);
            }
        }
        let Conditions {
            ceilings,
            overrides,
        } = data::json("suites/conditions.json");
        let ids = requirements.iter().map(|row| row.id.clone());
        Self {
            by_id: ids.zip((0..).map(Req)).collect(),
            requirements,
            own: RwLock::default(),
            rulings: data::json::<Rulings>("suites/rulings.json").rulings,
            ceilings,
            overrides,
        }
    }
}

impl Req {
    pub fn get(self) -> &'static Requirement {
        let built_in = &catalogue().requirements;
        let own = || catalogue().own()[self.0 - built_in.len()];
        built_in.get(self.0).unwrap_or_else(own)
    }

    pub fn id(self) -> &'static str {
        &self.get().id
    }

    pub fn holds_in(self, edition: Edition) -> bool {
        self.get().grade(edition).is_some()
    }

    /// Whether any conditions give a breach this severity.
    pub fn may_be(self, edition: Edition, severity: Severity) -> bool {
        let all = catalogue();
        let named = self.get().conditions.keys().chain(all.overrides.keys());
        named.copied().map(Some).chain([None]).any(|named| {
            let mut ceilings = all.ceilings.keys().copied().map(Some).chain([None]);
            ceilings.any(|ceiling| {
                let held = Vec::from_iter(named.into_iter().chain(ceiling));
                self.severity(edition, &held) == severity
            })
        })
    }

    /// How grave a breach is, given the conditions that held.
    ///
    /// A condition that the requirement names, or else an override, replaces the edition's severity,
    /// and the mildest of several wins. A ceiling then caps the result. Other conditions change nothing.
    pub fn severity(self, edition: Edition, conditions: &[Condition]) -> Severity {
        let row = self.get();
        let Some(grade) = row.grade(edition) else {
            return Severity::None;
        };
        let mildest = |table: &BTreeMap<Condition, Severity>| {
            let held = conditions.iter().filter_map(|name| table.get(name));
            held.copied().min()
        };
        let named = mildest(&row.conditions).or(mildest(&catalogue().overrides));
        let severity = named.unwrap_or(grade.severity);
        severity.min(mildest(&catalogue().ceilings).unwrap_or(Severity::Fail))
    }
}

impl fmt::Debug for Req {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}

impl<'de> Deserialize<'de> for Req {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = String::deserialize(deserializer)?;
        let unknown = || de::Error::custom(format!("`{id}` is not a requirement id"));
        catalogue().find(&id).ok_or_else(unknown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalogue::{REQUIREMENT_IDS, req};

    #[test]
    fn handles_and_ids_agree() {
        assert_eq!(catalogue().by_id.len(), REQUIREMENT_IDS.len());
        assert_eq!(req!("manifest.json").id(), "manifest.json");
        assert_eq!(req!("did.identifier").id(), "did.identifier");
    }

    #[test]
    fn every_cited_ruling_exists() {
        for id in catalogue().all().flat_map(|req| &req.get().rulings) {
            assert!(catalogue().ruling(id).is_some(), "{id}");
        }
    }

    #[test]
    fn every_requirement_has_a_heading_of_its_own_for_a_breach() {
        let mut seen = std::collections::HashSet::new();
        for req in catalogue().all() {
            let breach = req.get().breach.as_deref();
            let breach = breach.unwrap_or_else(|| panic!("{req:?} has no `breach`"));
            assert!(breach.len() <= 70 && !breach.ends_with('.'), "{breach}");
            assert!(breach.matches('`').count().is_multiple_of(2), "{breach}");
            assert!(seen.insert(breach), "{breach}");
        }
    }

    #[test]
    fn every_ruling_is_summed_up_in_a_short_sentence() {
        for Ruling { summary, .. } in &catalogue().rulings {
            assert!(summary.len() <= 130 && summary.ends_with('.'), "{summary}");
        }
    }

    #[test]
    fn severity_follows_edition_condition_and_ceiling() {
        let score = req!("search.score-present");
        assert_eq!(score.severity(Edition::V09, &[]), Severity::Fail);
        assert_eq!(score.severity(Edition::V091, &[]), Severity::Warn);
        let fqdn = req!("urn.publisher-fqdn");
        assert_eq!(
            fqdn.severity(Edition::V091, &[Condition::Live]),
            Severity::Fail
        );
        assert_eq!(
            fqdn.severity(Edition::V091, &[Condition::Relayed]),
            Severity::Warn
        );
        let prefix = req!("urn.prefix");
        assert_eq!(
            prefix.severity(Edition::V091, &[Condition::Nested]),
            Severity::Warn
        );
        let absent = req!("jsonld.id-string");
        assert_eq!(absent.severity(Edition::V09, &[]), Severity::None);
    }
}
