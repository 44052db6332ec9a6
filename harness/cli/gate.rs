//! Reads the values of `--require` and `--deny`.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, ensure};
use wildmatch::WildMatch;

use crate::catalogue::catalogue;
use crate::record::FeatureName;

#[derive(clap::Args)]
pub struct Required {
    /// Exit 1 unless this feature is shown, such as explore or filter-tags. The verdict stays
    #[arg(long, value_name = "FEATURE", value_parser = features, help_heading = "What to judge by")]
    require: Vec<BTreeSet<FeatureName>>,
}

impl Required {
    pub fn features(&self) -> BTreeSet<FeatureName> {
        self.require.iter().flatten().copied().collect()
    }
}

/// One name, or a list as the reports print it: `search, filters (type, tags), list`.
fn features(text: &str) -> Result<BTreeSet<FeatureName>> {
    let text = text.to_lowercase();
    let (mut rest, mut names) = (text.as_str(), Vec::new());
    let words = |list: &str| Vec::from_iter(list.split(',').map(|it| it.trim().to_owned()));
    while let Some((before, after)) = rest.split_once('(')
        && let Some(before) = before.trim_end().strip_suffix("filters")
        && let Some((keys, after)) = after.split_once(')')
    {
        names.extend(words(before));
        names.extend(words(keys).iter().map(|key| format!("filter-{key}")));
        rest = after;
    }
    names.extend(words(rest));
    names.retain(|name| !name.is_empty());
    let all = FeatureName::ALL.iter().copied();
    let known = |name: &String| all.clone().find(|it| it.to_string() == *name);
    let found: Option<BTreeSet<_>> = names.iter().map(known).collect();
    found.filter(|it| !it.is_empty()).with_context(|| {
        let all = Vec::from_iter(all.clone().map(|it| it.to_string()));
        format!("the features are {}", all.join(", "))
    })
}

/// A mistyped glob would let through, without a word, what it was meant to stop.
pub fn check_denied(glob: &str) -> Result<()> {
    let pattern = WildMatch::new(glob);
    ensure!(
        catalogue().with_own().any(|it| pattern.matches(it.id())),
        "--deny {glob:?} matches no requirement; `list requirements` shows the ids"
    );
    Ok(())
}
