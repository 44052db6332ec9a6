//! A certificate: the records of one product, and what they come to together.
//!
//! Users store it, so a member is only ever added, and with a default.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context as _, Result, ensure};
use serde::{Deserialize, Serialize};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::{Feature, FeatureState, Profile, Record, Tool, Verdict};
use crate::catalogue::{Edition, named};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Certificate {
    pub r#type: String,
    pub format: u32,
    pub vendor: String,
    pub product: String,
    pub product_version: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auditor: Option<String>,
    /// Whether the auditor made the runs. Otherwise they are self-reported.
    pub independent: bool,
    pub issued_at: Timestamp,
    pub expires_at: Timestamp,
    pub tool: Tool,
    pub summary: Summary,
    /// The text of each record's file, so that its digest and its own signature still hold.
    pub records: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub verdict: Verdict,
    pub reservations: BTreeSet<Reservation>,
    pub features: Vec<Feature>,
    /// One for each record, in their order.
    pub runs: Vec<RunSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    pub role: Role,
    pub profile: Profile,
    pub target: String,
    /// As the record writes it. A tester's own edition is known only once that record is open.
    pub edition: String,
    pub verdict: Verdict,
    pub strict: bool,
    pub reservations: BTreeSet<Reservation>,
    pub started_at: Timestamp,
    /// Of the record's file.
    pub digest: String,
    /// The fingerprint of the key that signed the record itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signed_by: Option<String>,
}

named! {
    Role { Registry = "registry", Site = "site", Manifest = "manifest", Parser = "parser", Client = "client" }
}

named! {
    /// What a reader has to know beside a verdict.
    Reservation { Partial = "partial", Waivers = "waivers", AddedCases = "added-cases", Unconfirmed = "unconfirmed", MixedEditions = "mixed-editions", OwnEdition = "own-edition" }
}

/// An instant, stored as RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Timestamp(pub OffsetDateTime);

#[derive(Deserialize)]
struct Stamp {
    r#type: String,
    format: u32,
}

impl Certificate {
    pub const TYPE: &str = "ard-conformance-certificate";
    pub const FORMAT: u32 = 1;

    /// Whether the text says that it is one, in any format.
    pub fn is(text: &str) -> bool {
        let stamp = serde_json::from_str::<Stamp>(text.trim_start_matches('\u{feff}'));
        stamp.is_ok_and(|it| it.r#type == Self::TYPE)
    }

    pub fn parse(text: &str) -> Result<Self> {
        const MALFORMED: &str = "it is not a certificate, such as `certify` writes";
        let Stamp { format, .. } = serde_json::from_str(text).context(MALFORMED)?;
        ensure!(
            format <= Self::FORMAT,
            "its format is {format}, and this version reads up to {}: update ard-conformance",
            Self::FORMAT
        );
        serde_json::from_str(text).context(MALFORMED)
    }

    pub fn has_expired(&self, now: OffsetDateTime) -> bool {
        now > self.expires_at.0
    }
}

impl Summary {
    /// The worst of the runs in every respect. `records` are those behind `runs`.
    pub fn of(runs: Vec<RunSummary>, records: &[&Record]) -> Self {
        let has = |verdict| runs.iter().any(|it| it.verdict == verdict);
        let verdict = if has(Verdict::NotConformant) {
            Verdict::NotConformant
        } else if has(Verdict::Incomplete) || runs.is_empty() {
            Verdict::Incomplete
        } else {
            Verdict::Conformant
        };
        let mut summary = Self {
            verdict,
            reservations: runs.iter().flat_map(|it| it.reservations.clone()).collect(),
            features: features(records),
            runs,
        };
        let own = records.iter().filter(|it| it.edition.is_own());
        let mut drafts = Vec::from_iter(own.map(|it| &it.definitions.editions));
        drafts.dedup();
        if summary.editions().len() > 1 || drafts.len() > 1 {
            summary.reservations.insert(Reservation::MixedEditions);
        }
        summary
    }

    pub fn has(&self, reservation: Reservation) -> bool {
        self.reservations.contains(&reservation)
    }

    /// The editions of the runs: ARD's from the oldest, then the tester's own.
    pub fn editions(&self) -> Vec<String> {
        let mut names = self.distinct(|run| run.edition.clone());
        let age = |name: &String| {
            Edition::built_in()
                .take_while(|it| it.name() != name)
                .count()
        };
        names.sort_by_key(age);
        names
    }

    /// The values that the runs have, in order and as text.
    pub fn distinct<T: Ord + ToString>(&self, of: impl Fn(&RunSummary) -> T) -> Vec<String> {
        let values = BTreeSet::from_iter(self.runs.iter().map(of));
        values.iter().map(T::to_string).collect()
    }
}

/// A feature is shown only if every run of a registry showed it.
fn features(records: &[&Record]) -> Vec<Feature> {
    let registries = Vec::from_iter(records.iter().filter(|it| it.is_of_registry()));
    let named = registries.iter().flat_map(|it| &it.features);
    let mut states = BTreeMap::from_iter(named.map(|it| (it.name, FeatureState::Shown)));
    let gravity = |state: &FeatureState| match state {
        FeatureState::Shown => 0,
        FeatureState::NotShown => 1,
        FeatureState::Declined => 2,
        FeatureState::Failed => 3,
    };
    for record in registries {
        for (name, state) in record.unmet(states.keys().copied()) {
            let worst = states.entry(name).or_insert(state);
            *worst = std::cmp::max_by_key(*worst, state, gravity);
        }
    }
    let feature = |(name, state)| Feature {
        name,
        state,
        reason: None,
    };
    states.into_iter().map(feature).collect()
}

impl Reservation {
    /// Whether it keeps a conformant verdict from being shown in green.
    pub fn is_doubt(self) -> bool {
        self != Self::AddedCases
    }
}

impl Role {
    /// An error says why such a run has no place in a certificate.
    pub fn of(profile: Profile) -> Result<Self, &'static str> {
        match profile {
            Profile::BlackBox | Profile::Seeded | Profile::Federated => Ok(Self::Registry),
            Profile::Publisher => Ok(Self::Site),
            Profile::Manifest => Ok(Self::Manifest),
            Profile::Parser => Ok(Self::Parser),
            Profile::Client => Ok(Self::Client),
            Profile::Demo => Err("a demo run tests our own reference, and no product"),
            Profile::Spec => Err("a spec run tests the specification, and no product"),
            Profile::FuzzRegistry | Profile::FuzzParser => Err(
                "a fuzz run covers no role whole and cannot be judged again; sign it with `report --sign`, and hand it over beside the certificate",
            ),
        }
    }
}

impl Record {
    pub fn is_of_registry(&self) -> bool {
        Role::of(self.profile) == Ok(Role::Registry)
    }

    pub fn start(&self) -> Result<Timestamp> {
        Timestamp::try_from(self.started_at.clone()).context("its startedAt is not a time")
    }
}

impl Timestamp {
    /// How far the clocks of two honest machines may differ.
    const SKEW: time::Duration = time::Duration::minutes(5);

    pub fn is_ahead_of(self, now: OffsetDateTime) -> bool {
        self.0 - now > Self::SKEW
    }

    /// "2027-03-31".
    pub fn day(self) -> String {
        self.0.date().to_string()
    }
}

impl TryFrom<String> for Timestamp {
    type Error = time::error::Parse;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        OffsetDateTime::parse(&text, &Rfc3339).map(Self)
    }
}

impl Serialize for Timestamp {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = self.0.format(&Rfc3339);
        serializer.serialize_str(&text.map_err(serde::ser::Error::custom)?)
    }
}
