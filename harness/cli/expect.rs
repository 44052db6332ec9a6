//! What the reader of a record or a certificate expects of it.

use anyhow::Result;
use time::{Duration, OffsetDateTime};
use url::Url;

use super::gate::Required;
use crate::record::{Record, Verdict, quote};
use crate::report::features;
use crate::report::text::counted;

#[derive(clap::Args)]
#[command(next_help_heading = "What you expect")]
pub struct Expected {
    /// Exit 1 unless this is the target, or that of one of a certificate's records
    #[arg(long, value_name = "URL")]
    expect_target: Vec<String>,
    /// Exit 1 unless the verdict is this: conformant, not-conformant or incomplete. A partial run
    /// does not pass for conformant
    #[arg(long, value_name = "NAME", value_parser = verdict)]
    expect_verdict: Option<Verdict>,
    /// Exit 1 if a run started more than this many days ago, or is dated in the future
    #[arg(long, value_name = "DAYS")]
    max_age: Option<u32>,
    #[command(flatten)]
    required: Required,
}

impl Expected {
    /// A line for each expectation that the records, whose joint verdict is given, do not meet.
    pub fn unmet(&self, records: &[&Record], verdict: Verdict, now: OffsetDateTime) -> Vec<String> {
        let mut unmet = self.targets(records);
        unmet.extend(self.verdict(records, verdict));
        unmet.extend(self.age(records, now));
        unmet.extend(self.features(records));
        unmet
    }

    fn targets(&self, records: &[&Record]) -> Vec<String> {
        let tested = Vec::from_iter(records.iter().map(|it| quote(&it.target))).join(", ");
        let is_absent = |url: &&String| !records.iter().any(|it| same_target(&it.target, url));
        let absent = self.expect_target.iter().filter(is_absent);
        let line = |url| {
            format!(
                "--expect-target {}: what was tested is {tested}",
                quote(url)
            )
        };
        absent.map(line).collect()
    }

    fn verdict(&self, records: &[&Record], found: Verdict) -> Option<String> {
        let expected = self.expect_verdict?;
        let why = if found != expected {
            format!("the verdict is {found}")
        } else if found == Verdict::Conformant && records.iter().any(|it| it.partial) {
            "nothing failed, but --only or --skip left cases out".to_owned()
        } else if found == Verdict::Conformant && records.iter().any(|it| it.edition.is_own()) {
            "nothing failed, but the edition is the tester's own, and not ARD's".to_owned()
        } else {
            return None;
        };
        Some(format!("--expect-verdict {expected}: {why}"))
    }

    fn age(&self, records: &[&Record], now: OffsetDateTime) -> Option<String> {
        let days = self.max_age?;
        let starts: Result<Vec<_>> = records.iter().map(|it| it.start()).collect();
        let Ok(starts) = starts else {
            return Some(format!("--max-age {days}: a run's start is not a time"));
        };
        let (oldest, newest) = (starts.iter().min()?, starts.iter().max()?);
        let age = now - oldest.0;
        let why = if newest.is_ahead_of(now) {
            format!("a run is dated in the future, {}", newest.day())
        } else if age > Duration::days(days.into()) {
            let age = counted(age.whole_days().try_into().unwrap_or(0), "day");
            format!("a run started on {}, over {age} ago", oldest.day())
        } else {
            return None;
        };
        Some(format!("--max-age {days}: {why}"))
    }

    /// Every run of a registry has to show a feature, as in a certificate's summary.
    fn features(&self, records: &[&Record]) -> Vec<String> {
        let registries = Vec::from_iter(records.iter().filter(|it| it.is_of_registry()));
        let line = |name| {
            let why = match registries.iter().find_map(|it| it.unmet([name]).pop()) {
                Some((_, state)) => format!("the feature is marked {}", features::label(state)),
                None if registries.is_empty() => "only a `registry` run shows features".to_owned(),
                None => return None,
            };
            Some(format!("--require {name}: {why}"))
        };
        self.required
            .features()
            .into_iter()
            .filter_map(line)
            .collect()
    }
}

fn same_target(one: &str, other: &str) -> bool {
    // Parsing takes care of the letter case of the host, and of a default port.
    let url = |text: &str| {
        let mut url = Url::parse(text).ok()?;
        let path = url.path().to_owned();
        url.set_path(path.strip_suffix('/').unwrap_or(&path));
        // A manifest run joins its sources with spaces, and such a list is no URL.
        let is_one = !text.contains(char::is_whitespace);
        (is_one && matches!(url.scheme(), "http" | "https")).then_some(url)
    };
    one == other || url(one).is_some_and(|one| Some(one) == url(other))
}

fn verdict(text: &str) -> Result<Verdict, &'static str> {
    let name = text.to_lowercase().replace(' ', "-");
    serde_json::from_value(name.into())
        .map_err(|_| "the verdicts are conformant, not-conformant and incomplete")
}
