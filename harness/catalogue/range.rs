//! The editions in which a case holds, as a data file gives them.

use std::ops::Deref;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::edition::Edition;
use super::lookup::Req;

/// Written as a range, `{"from": "0.9", "until": "0.91"}`, or as a list of names.
///
/// A range includes both ends, and either may be left out.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Editions {
    all: Vec<Edition>,
    is_list: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    from: Option<Edition>,
    until: Option<Edition>,
}

impl Editions {
    /// Ends a range where the requirement does. A list that goes further is a mistake.
    pub fn limit_to(&mut self, requirement: Req) -> Result<()> {
        for (index, edition) in self.all.iter().enumerate() {
            ensure!(
                requirement.holds_in(*edition) || (!self.is_list && index > 0),
                "the edition {edition} has no requirement {}",
                requirement.id()
            );
        }
        self.all.retain(|edition| requirement.holds_in(*edition));
        Ok(())
    }

    /// Takes out each user's edition that a range reaches only by inheritance, unless the case
    /// `still_holds` in it.
    pub fn withdraw_from_own(&mut self, still_holds: impl Fn(Edition) -> bool) {
        let all = self.all.clone();
        let is_inherited = |it: Edition| !self.is_list && it.is_own() && all.contains(&it.base());
        self.all.retain(|it| !is_inherited(*it) || still_holds(*it));
    }

    /// Adds to a list the later texts of each version in it, since its author may not have known of
    /// them. `is_alike` is given a listed edition and the later one.
    pub fn carry_forward(&mut self, is_alike: impl Fn(Edition, Edition) -> bool) {
        for later in Edition::all().filter(|_| self.is_list) {
            let leads_on = |listed: &Edition| later.revises(*listed) && is_alike(*listed, later);
            if !self.all.contains(&later) && self.all.iter().any(leads_on) {
                self.all.push(later);
            }
        }
    }
}

impl TryFrom<Value> for Editions {
    type Error = serde_json::Error;

    fn try_from(written: Value) -> serde_json::Result<Self> {
        if written.is_array() {
            return Vec::deserialize(written).map(Self::from);
        }
        let Range { from, until } = Range::deserialize(written)?;
        let is_within = |edition: &Edition| {
            from.is_none_or(|from| edition.lineage().any(|it| it == from))
                && edition.lineage().skip(1).all(|it| Some(it) != until)
        };
        Ok(Self {
            all: Edition::all().filter(is_within).collect(),
            is_list: false,
        })
    }
}

impl From<Vec<Edition>> for Editions {
    fn from(all: Vec<Edition>) -> Self {
        Self { all, is_list: true }
    }
}

impl Deref for Editions {
    type Target = [Edition];

    fn deref(&self) -> &[Edition] {
        &self.all
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_range_includes_both_ends_and_a_list_is_taken_as_it_is() {
        for (written, names) in [
            (json!({"from": "0.9", "until": "0.91"}), "0.9 0.91"),
            (json!({"until": "0.9"}), "0.9-launch 0.9"),
            (json!(["0.9-launch", "0.91"]), "0.9-launch 0.91"),
        ] {
            let editions = Editions::try_from(written).unwrap();
            assert_eq!(
                Vec::from_iter(editions.iter().map(|it| it.name())).join(" "),
                names
            );
        }
        let open = Editions::try_from(json!({"from": "0.91"})).unwrap();
        assert!(open.contains(&Edition::default()) && !open.contains(&Edition::V09));
    }
}
