//! Pairwise testing: few rows, in which every two levels of any two factors meet.

use std::collections::BTreeSet;

use fastrand::Rng;

/// How many random rows compete for each place.
const CANDIDATES: usize = 30;

/// `levels` has the number of levels of each factor. The rows that cover the most come first.
pub fn cover<const N: usize>(levels: [usize; N], rng: &mut Rng) -> Vec<[usize; N]> {
    let factors = || (0..N).flat_map(|a| (a + 1..N).map(move |b| (a, b)));
    let mut left = BTreeSet::new();
    for (a, b) in factors() {
        left.extend((0..levels[a]).flat_map(|x| (0..levels[b]).map(move |y| (a, x, b, y))));
    }
    let pairs_of = |row: [usize; N]| factors().map(move |(a, b)| (a, row[a], b, row[b]));
    let mut rows = Vec::new();
    while let Some(&(a, x, b, y)) = rng.choice(&left) {
        let candidates = (0..CANDIDATES).map(|_| {
            let mut row = levels.map(|count| rng.usize(..count.max(1)));
            (row[a], row[b]) = (x, y);
            row
        });
        let best =
            candidates.max_by_key(|row| pairs_of(*row).filter(|it| left.contains(it)).count());
        for pair in best.into_iter().flat_map(pairs_of) {
            left.remove(&pair);
        }
        rows.extend(best);
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_two_levels_meet_in_far_fewer_rows_than_the_product() {
        let levels = [5, 3, 6, 4, 2];
        for seed in 0..20 {
            let rows = cover(levels, &mut Rng::with_seed(seed));
            assert!(rows.len() < 50, "{}", rows.len());
            for (a, b) in (0..5).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let met = BTreeSet::from_iter(rows.iter().map(|row| (row[a], row[b])));
                assert_eq!(met.len(), levels[a] * levels[b]);
            }
        }
    }
}
