//! Joins the records of several roles into one.

use std::collections::HashMap;

use crate::catalogue::catalogue;
use crate::record::Record;

/// Adds `other` to `record`. Where both have a case, the graver result stays.
pub fn merge(mut record: Record, mut other: Record) -> Record {
    record.millis += other.millis;
    record.partial |= other.partial;
    other.gaps.retain(|gap| !record.gaps.contains(gap));
    record.gaps.extend(other.gaps);
    record.observations.extend(other.observations);
    record.features.extend(other.features);
    record.trust.extend(other.trust);
    record.sources.extend(other.sources);
    record.readers.extend(other.readers);
    record.exchanges.extend(other.exchanges);
    join(
        &mut record.results,
        other.results,
        |result| &result.id,
        |new, known| new.outcome < known.outcome,
    );
    join(
        &mut record.requirements,
        other.requirements,
        |info| &info.id,
        |new, known| new.untested.is_none() || (known.added && !new.added),
    );
    let requirements = &mut record.requirements;
    requirements.sort_by_cached_key(|info| catalogue().find(&info.id));
    record.verdict = record.due_verdict();
    record
}

/// Appends each item with a new id. One whose id is known takes that place if it `wins`.
fn join<T>(items: &mut Vec<T>, more: Vec<T>, id: fn(&T) -> &String, wins: fn(&T, &T) -> bool) {
    let places = items.iter().enumerate().rev();
    let mut places: HashMap<String, usize> =
        places.map(|(at, item)| (id(item).clone(), at)).collect();
    for item in more {
        let place = *places.entry(id(&item).clone()).or_insert(items.len());
        match items.get_mut(place) {
            Some(known) if wins(&item, known) => *known = item,
            Some(_) => {}
            None => items.push(item),
        }
    }
}
