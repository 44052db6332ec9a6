//! The features that the old run showed and the new one did not.

use std::collections::BTreeSet;

use crate::record::{Feature, FeatureName, FeatureState, Record, Setting};
use crate::report::features::{label, with_state};
use crate::report::text::visible;

#[derive(Default)]
pub struct Losses<'a> {
    pub lost: Vec<Loss<'a>>,
    /// Those that the new run was not set up to show, which says nothing about the target.
    unsought: Vec<Loss<'a>>,
}

pub struct Loss<'a> {
    name: FeatureName,
    now: Option<&'a Feature>,
}

impl<'a> Losses<'a> {
    pub fn of(old: &Record, new: &'a Record) -> Self {
        let mut losses = Self::default();
        for &Feature { name, .. } in with_state(old, FeatureState::Shown) {
            let now = new.features.iter().find(|it| it.name == name);
            let loss = Loss { name, now };
            match loss.state() {
                FeatureState::Shown => {}
                FeatureState::NotShown if is_narrower(old, new, name) => losses.unsought.push(loss),
                _ => losses.lost.push(loss),
            }
        }
        losses
    }

    /// Each list that is not empty, with its title.
    pub fn sections(&self) -> impl Iterator<Item = (&'static str, &[Loss<'a>])> {
        let sections = [
            ("Features no longer shown", &self.lost[..]),
            ("Features that the new run left out", &self.unsought[..]),
        ];
        sections.into_iter().filter(|(_, all)| !all.is_empty())
    }
}

impl Loss<'_> {
    fn state(&self) -> FeatureState {
        self.now.map_or(FeatureState::NotShown, |it| it.state)
    }

    /// "list: shown, now declined".
    pub fn describe(&self) -> String {
        let reason = self.now.and_then(|it| it.reason.as_deref());
        let reason = reason.map(|it| format!(" ({})", visible(it)));
        let (name, now) = (self.name, label(self.state()));
        format!("{name}: shown, now {now}{}", reason.unwrap_or_default())
    }
}

/// Whether the new run lacks a means by which the old one may have shown the feature.
fn is_narrower(old: &Record, new: &Record, name: FeatureName) -> bool {
    let dropped = |flag| old.has(flag) && !new.has(flag);
    let lacks_flag = match name {
        FeatureName::Ingestion => dropped(Setting::PublishUrl),
        FeatureName::Federation => dropped(Setting::PeerListen),
        FeatureName::Wrapper => dropped(Setting::Wrapper),
        _ => false,
    };
    let is_unseeded = dropped(Setting::SeedTimeout);
    let selection = |it: &Record| {
        [Setting::Only, Setting::Skip].map(|flag| BTreeSet::from_iter(it.setting(flag).to_vec()))
    };
    // An earlier release, or another role.
    let knows_none =
        new.features.is_empty() && (new.tool != old.tool || new.profile != old.profile);
    lacks_flag || is_unseeded || knows_none || (new.partial && selection(new) != selection(old))
}
