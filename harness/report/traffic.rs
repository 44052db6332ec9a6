//! A run's latency and repeated requests, in words. They hold no text of the target's.

use std::cmp::Reverse;

use super::text::{counted, duration};
use crate::record::{Latency, Record, Setback};

/// A line for each endpoint.
pub fn latency(record: &Record) -> Vec<String> {
    let all = record.traffic.iter().flat_map(|it| &it.latency);
    all.map(|(route, it)| format!("{route}: {}", times(it)))
        .collect()
}

fn times(it: &Latency) -> String {
    let [median, p95, worst] = [it.median_millis, it.p95_millis, it.worst_millis].map(duration);
    let count = counted(it.count, "request");
    format!("median {median}, 95th percentile {p95}, worst {worst}, in {count}")
}

/// "12 of 1480 requests were sent again: 9 after a 502, 3 after a dropped connection".
pub fn repeated(record: &Record) -> Option<String> {
    let traffic = record.traffic.as_ref()?;
    let total = traffic.repeated.values().copied();
    let total = total.reduce(usize::saturating_add)?;
    let mut causes = Vec::from_iter(&traffic.repeated);
    causes.sort_by_key(|(_, count)| Reverse(**count));
    let causes = causes.into_iter().map(|(cause, count)| match cause {
        Setback::Dropped => format!("{count} after a dropped connection"),
        Setback::Credentials => format!("{count} after the credentials expired"),
        Setback::Other => format!("{count} for another reason"),
        status => format!("{count} after a {status}"),
    });
    let causes = Vec::from_iter(causes).join(", ");
    let all = counted(traffic.requests, "request");
    let verb = if total == 1 { "was" } else { "were" };
    Some(format!("{total} of {all} {verb} sent again: {causes}"))
}

/// The same figures as names and values.
pub fn properties(record: &Record) -> Vec<(String, String)> {
    let Some(traffic) = &record.traffic else {
        return Vec::new();
    };
    let mut all = vec![("requests".to_owned(), traffic.requests.to_string())];
    for (cause, count) in &traffic.repeated {
        all.push((format!("repeated.{cause}"), count.to_string()));
    }
    for (route, it) in &traffic.latency {
        let figures = [
            ("count", it.count as u64),
            ("median-ms", it.median_millis),
            ("p95-ms", it.p95_millis),
            ("worst-ms", it.worst_millis),
        ];
        all.extend(figures.map(|(of, it)| (format!("latency.{route}.{of}"), it.to_string())));
    }
    all
}
