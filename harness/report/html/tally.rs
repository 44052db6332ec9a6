//! How one target did on a group of cases: a cell of the matrix's roll-ups.

use super::status::Status;
use crate::record::Outcome;
use crate::report::comparison::Row;

/// A case that was skipped, inconclusive or not run is in no count.
#[derive(Clone, Default)]
pub struct Tally {
    /// With those in error.
    pub failed: usize,
    pub warned: usize,
    pub passed: usize,
}

impl Tally {
    /// One for each target.
    pub fn columns(rows: &[&Row]) -> Vec<Self> {
        let width = rows.first().map_or(0, |row| row.cells.len());
        let mut tallies = vec![Self::default(); width];
        for row in rows {
            for (tally, cell) in tallies.iter_mut().zip(&row.cells) {
                match cell.map(|case| case.outcome) {
                    Some(Outcome::Fail | Outcome::Error) => tally.failed += 1,
                    Some(Outcome::Warn) => tally.warned += 1,
                    Some(Outcome::Pass) => tally.passed += 1,
                    Some(Outcome::Inconclusive | Outcome::Skipped) | None => {}
                }
            }
        }
        tallies
    }

    pub fn judged(&self) -> usize {
        self.failed + self.warned + self.passed
    }

    pub fn status(&self) -> Status {
        match (self.failed, self.warned, self.passed) {
            (1.., _, _) => Status::Fail,
            (_, 1.., _) => Status::Warn,
            (_, _, 1..) => Status::Pass,
            _ => Status::Untested,
        }
    }

    /// The gravest outcome and its share: "3 of 40 fail".
    pub fn words(&self) -> String {
        match self.status() {
            Status::Fail => format!("{} of {} fail", self.failed, self.judged()),
            Status::Warn => format!("{} of {} warn", self.warned, self.judged()),
            Status::Pass => format!("{} pass", self.passed),
            _ => "not tested".into(),
        }
    }
}
