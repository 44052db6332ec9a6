//! One row of the catalogue.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::edition::Edition;
use super::generated::Condition;
use super::grade::{Basis, Grade, Level, Severity};
use super::named;

/// Something that ARD, or a standard beside it, asks of an implementation.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Requirement {
    pub id: String,
    #[serde(skip)]
    pub area: String,
    /// What a test observes.
    pub summary: String,
    /// What is wrong with a target that breaks it, as the heading of a finding.
    pub breach: Option<String>,
    pub roles: Vec<Role>,
    /// The level and basis in each edition whose grade gives no other.
    pub level: Level,
    pub basis: Basis,
    #[serde(default)]
    pub rulings: Vec<String>,
    /// A proposal, which is never part of a default verdict.
    #[serde(default)]
    pub opt_in: bool,
    /// Whether a user defined it.
    #[serde(skip)]
    pub is_own: bool,
    /// Why no case can observe it.
    pub untested: Option<String>,
    /// The edition that brings the rule in, and each that changes its grade. Others inherit.
    editions: BTreeMap<Edition, Grade>,
    /// The last edition that has the rule.
    until: Option<Edition>,
    /// The severity that replaces the edition's own when a named condition holds.
    #[serde(default)]
    pub conditions: BTreeMap<Condition, Severity>,
}

impl Requirement {
    /// `None` when the edition has no such rule.
    pub fn grade(&self, edition: Edition) -> Option<&Grade> {
        for ancestor in edition.lineage() {
            if ancestor != edition && self.until == Some(ancestor) {
                return None;
            }
            if let Some(changed) = ancestor.traits().requirements.get(&self.id) {
                return changed.as_ref();
            }
            if let Some(grade) = self.editions.get(&ancestor) {
                return Some(grade);
            }
        }
        None
    }

    /// Whether it has its grade from a user: as their requirement, or through their edition.
    pub fn is_own_in(&self, edition: Edition) -> bool {
        let mut own = edition.lineage().filter(|it| it.is_own());
        self.is_own || own.any(|it| it.traits().requirements.contains_key(&self.id))
    }

    /// Whatever its file says, a user's requirement does not come from ARD and binds nobody.
    pub(super) fn make_own(&mut self, area: &str) {
        area.clone_into(&mut self.area);
        (self.is_own, self.opt_in, self.basis) = (true, true, Basis::Outside);
    }

    pub fn level_in(&self, edition: Edition) -> Level {
        let own = self.grade(edition).and_then(|grade| grade.level);
        own.unwrap_or(self.level)
    }

    pub fn basis_in(&self, edition: Edition) -> Basis {
        if self.is_own_in(edition) {
            return Basis::Outside;
        }
        let own = self.grade(edition).and_then(|grade| grade.basis);
        own.unwrap_or(self.basis)
    }
}

named! {
    /// Who a requirement binds.
    Role { Publisher = "publisher", Consumer = "consumer", Registry = "registry", Verifier = "verifier", Editor = "editor" }
}
