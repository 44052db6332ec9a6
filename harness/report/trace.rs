//! Leads from a requirement to ARD's text and to our rulings.

use crate::catalogue::{Ruling, catalogue};
use crate::record::{Record, RequirementInfo};

/// The address of the requirement's section, at the commit of the record's edition.
pub fn link(_record: &Record, _info: &RequirementInfo) -> Option<String> {
    None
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
