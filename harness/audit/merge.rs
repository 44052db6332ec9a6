//! Joins the records of several roles into one.

use crate::record::{Record, Verdict};
use crate::spec::catalogue;

/// Adds `other` to `record`. Where both have a case, the graver result stays.
pub fn merge(record: &mut Record, other: Record) {
    record.verdict = match (record.verdict, other.verdict) {
        (Verdict::NotConformant, _) | (_, Verdict::Conformant) => record.verdict,
        (_, verdict) => verdict,
    };
    record.millis += other.millis;
    record.partial |= other.partial;
    record.gaps.extend(other.gaps);
    record.observations.extend(other.observations);
    record.trust.extend(other.trust);
    record.sources.extend(other.sources);
    record.exchanges.extend(other.exchanges);
    for result in other.results {
        match record
            .results
            .iter_mut()
            .find(|known| known.id == result.id)
        {
            Some(known) if result.outcome < known.outcome => *known = result,
            Some(_) => {}
            None => record.results.push(result),
        }
    }
    for info in other.requirements {
        match record
            .requirements
            .iter_mut()
            .find(|known| known.id == info.id)
        {
            Some(known) if info.untested.is_none() => *known = info,
            Some(_) => {}
            None => record.requirements.push(info),
        }
    }
    record
        .requirements
        .sort_by_key(|info| catalogue().find(&info.id));
}
