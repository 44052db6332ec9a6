//! Judges the records of a certificate again, and holds its summary against them.

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use super::confirm::{Confirmation, confirm, is_this_release};
use super::signature;
use crate::catalogue::digest;
use crate::record::{Certificate, Record, Reservation, Role, RunSummary, Summary, Verdict, quote};

/// A record that may stand in a certificate.
pub struct Held {
    pub record: Record,
    pub run: RunSummary,
    /// Why its evidence does not confirm it, if it does not.
    pub unconfirmed: Option<String>,
    /// Whether another release put the same results in other words.
    pub reworded: bool,
}

/// The inner error lists why the record cannot join the `earlier` ones. The outer one says that
/// this release cannot read it, which is no sign of forgery.
pub async fn admit(file: &str, earlier: &[Held]) -> Result<Result<Held, Vec<String>>> {
    let refuse = |why: String| Ok(Err(vec![why]));
    if Certificate::is(file) {
        return refuse("it is a certificate itself; give the records that it holds".to_owned());
    }
    let (text, signer) = match signature::open(file) {
        Ok(opened) => opened,
        Err(why) => return refuse(format!("{why:#}")),
    };
    let record = Record::parse(&text)?;
    let role = match Role::of(record.profile) {
        Ok(role) => role,
        Err(why) => return refuse(why.to_owned()),
    };
    if earlier.iter().any(|it| it.record == record) {
        return refuse("the same run is given twice, and can count only once".to_owned());
    }
    let (unconfirmed, reworded) = match confirm(&record).await? {
        Confirmation::Confirmed { reworded } => (None, reworded),
        Confirmation::Unconfirmed { why, differences } => match differences.first() {
            Some(first) => (Some(format!("{why} ({first})")), false),
            None => (Some(why), false),
        },
        Confirmation::Contradicted(mut differences) => {
            if let Some(first) = differences.first_mut() {
                first.insert_str(0, "its evidence contradicts it: ");
            }
            return Ok(Err(differences));
        }
    };
    // A conformant run can waive only denied warnings, which are the user's own affair.
    let waives = record.verdict != Verdict::Conformant
        && record.baseline.iter().any(|it| !it.waived.is_empty());
    let reservations = [
        record.is_partial().then_some(Reservation::Partial),
        waives.then_some(Reservation::Waivers),
        record.has_added_cases().then_some(Reservation::AddedCases),
        record.edition.is_own().then_some(Reservation::OwnEdition),
        unconfirmed.is_some().then_some(Reservation::Unconfirmed),
    ];
    let run = RunSummary {
        role,
        profile: record.profile,
        target: record.target.clone(),
        edition: record.edition.to_string(),
        verdict: record.verdict,
        strict: record.strict,
        reservations: reservations.into_iter().flatten().collect(),
        started_at: record.start()?,
        digest: digest::sha256(file.as_bytes()),
        signed_by: signer.map(|key| key.fingerprint()),
    };
    Ok(Ok(Held {
        record,
        run,
        unconfirmed,
        reworded,
    }))
}

pub fn records(held: &[Held]) -> Vec<&Record> {
    held.iter().map(|it| &it.record).collect()
}

pub fn summary(held: &[Held]) -> Summary {
    let runs = held.iter().map(|it| it.run.clone());
    Summary::of(runs.collect(), &records(held))
}

/// The certificate's records, or what contradicts it. The errors are as for [`admit`].
pub async fn examine(certificate: &Certificate) -> Result<Result<Vec<Held>, Vec<String>>> {
    let (mut held, mut found) = (Vec::new(), Vec::new());
    if certificate.records.is_empty() {
        found.push("it holds no record".to_owned());
    }
    if certificate.independent && certificate.auditor.is_none() {
        found.push("it is called independent, but names no auditor".to_owned());
    }
    for (file, number) in certificate.records.iter().zip(1..) {
        let admitted = admit(file, &held).await;
        match admitted.with_context(|| format!("record {number}"))? {
            Ok(record) => held.push(record),
            Err(why) => found.extend(why.iter().map(|it| format!("record {number}: {it}"))),
        }
    }
    if found.is_empty() {
        found = misstatements(certificate, &held);
    }
    Ok(if found.is_empty() {
        Ok(held)
    } else {
        Err(found)
    })
}

fn misstatements(certificate: &Certificate, held: &[Held]) -> Vec<String> {
    let said = &certificate.summary;
    if said.runs.len() != held.len() {
        let (listed, held) = (said.runs.len(), held.len());
        return vec![format!(
            "number of records: the summary lists {listed}, but the certificate holds {held}"
        )];
    }
    let mut runs = Vec::from_iter(held.iter().map(|it| it.run.clone()));
    for (due, said) in runs.iter_mut().zip(&said.runs) {
        // What can be confirmed depends on the release that tries.
        if said.reservations.contains(&Reservation::Unconfirmed) {
            due.reservations.insert(Reservation::Unconfirmed);
        } else if !is_this_release(&certificate.tool) {
            due.reservations.remove(&Reservation::Unconfirmed);
        }
    }
    let due = Summary::of(runs, &records(held));
    let mut found = Vec::new();
    compare("summary", &json!(said), &json!(due), &mut found);
    found
}

fn compare(place: &str, said: &Value, due: &Value, found: &mut Vec<String>) {
    match (said, due) {
        _ if said == due => {}
        (Value::Object(one), Value::Object(other)) if one.keys().eq(other.keys()) => {
            for ((name, said), due) in one.iter().zip(other.values()) {
                compare(&format!("{place}/{name}"), said, due, found);
            }
        }
        (Value::Array(one), Value::Array(other)) if one.len() == other.len() => {
            for (at, (said, due)) in one.iter().zip(other).enumerate() {
                compare(&format!("{place}/{at}"), said, due, found);
            }
        }
        _ => found.push(format!(
            "{place}: the certificate says {}, but its records give {}",
            quote(said),
            quote(due)
        )),
    }
}
