//! Lists every case of the registry role.

use anyhow::Result;

use super::scenario::Scenario;
use super::{
    access, connection, exchanges, federation, generated, golden, relevance, seeding, wrapper,
};
use crate::catalogue::{Req, Role};
use crate::rules::response;
use crate::runner::Case;

/// The cases that are written as data.
pub struct Data {
    pub scenarios: Vec<Scenario>,
    pub golden: Vec<golden::Vector>,
    pub federation: Vec<federation::vector::Vector>,
}

impl Data {
    pub fn cases(&self) -> Result<Vec<Case>> {
        let mut cases: Vec<Case> = self.scenarios.iter().map(Scenario::case).collect();
        cases.extend(self.golden.iter().map(golden::Vector::case));
        cases.extend(seeding::cases()?);
        cases.extend(self.federation.iter().map(federation::vector::Vector::case));
        cases.extend([
            relevance::case(),
            generated::merged_case(),
            connection::case(),
        ]);
        cases.extend(access::cases());
        cases.extend(generated::mistyped::cases());
        cases.extend(federation::own_cases());
        cases.extend(wrapper::cases());
        cases.extend(exchanges::cases());
        cases.extend(response_cases());
        Ok(cases)
    }
}

/// One case for each rule that holds for every response.
pub fn response_cases() -> Vec<Case> {
    let rules = response::REQUIREMENTS.iter();
    rules
        .map(|rule| Case::for_rule("response", *rule))
        .collect()
}

/// Why a requirement that binds registries has no case.
pub fn outside(requirement: Req) -> Option<&'static str> {
    let row = requirement.get();
    let reason = row.untested.as_deref();
    let reason = reason.unwrap_or("no case of this edition reaches it");
    row.roles.contains(&Role::Registry).then_some(reason)
}
