//! Judges a checkout of the specification: its schemas, its examples, and what a change does.

mod change;
mod check;
mod faults;
mod source;

use std::collections::BTreeMap;

use anyhow::Result;

use self::change::{flips, interfaces, records, sections, statements, traffic};
pub use self::check::manifests::Manifest;
use self::check::vectors::{self, Answers};
use self::faults::Faults;
use self::source::Sources;
pub use self::source::checkout::Checkout;
use self::source::schemas::NO_SCHEMA;
use super::parser::{Vector, load};
use crate::catalogue::{Edition, Req, Role, req};
use crate::record::{Against, Change, ChangeKind, Exchange, Profile, Record, Stop};
use crate::runner::{Case, Run, Scope};
use crate::transport::interrupt;

const NO_OLD: &str = "it needs --against";
/// Each requirement, with why its case is skipped if nothing put it to the test.
const OF_ONE: [(Req, &str); 8] = [
    (
        req!("spec.schemas-compile"),
        "no JSON Schema or OpenAPI file was found",
    ),
    (
        req!("spec.examples-fit"),
        "no Markdown file has an example that a schema describes",
    ),
    (
        req!("spec.example-manifests-fit"),
        "there is no example manifest, or no schema for one",
    ),
    (req!("spec.cddl-parses"), "there is no CDDL file"),
    (
        req!("spec.cddl-fits-vectors"),
        "it needs a manifest in both the CDDL and a JSON Schema",
    ),
    (
        req!("spec.sources-agree"),
        "no CDDL, context or field table describes what a schema does",
    ),
    (req!("spec.user-manifests-fit"), "no --manifest was judged"),
    (
        req!("spec.records-fit"),
        "no manifest or answer from --records was judged",
    ),
];
const OF_TWO: [(Req, &str); 6] = [
    (req!("spec.no-tightening"), NO_SCHEMA),
    (req!("spec.no-loosening"), NO_SCHEMA),
    (req!("spec.interfaces-kept"), NO_SCHEMA),
    (
        req!("spec.traffic-fits"),
        "it needs an OpenAPI file with paths in both checkouts",
    ),
    (
        req!("spec.statements-kept"),
        "it needs prose with normative sentences",
    ),
    (
        req!("spec.sections-kept"),
        "it needs prose with numbered sections in both checkouts",
    ),
];

pub struct Options {
    pub checkout: Checkout,
    pub against: Option<Older>,
    pub manifests: Vec<Manifest>,
    /// Stored records with their files' names. Each is read when its turn comes.
    pub records: Box<dyn Iterator<Item = Result<(String, Record)>> + Send>,
    /// Otherwise the edition is the one whose vectors the schema fits best.
    pub edition_is_given: bool,
}

/// The checkout of `--against`, with what a comparison needs of the rest of the suite.
pub struct Older {
    pub checkout: Checkout,
    pub cases: Vec<Case>,
    /// The exchanges of a run against the reference registry of an edition.
    pub traffic: Box<dyn Fn(Edition) -> Result<Vec<Exchange>> + Send>,
}

pub fn cases(vectors: &[Vector]) -> Vec<Case> {
    let own = OF_ONE.iter().chain(&OF_TWO).map(|it| case(it.0));
    own.chain(vectors::cases(vectors)).collect()
}

/// The case of `spec.examples-fit` is `spec/examples-fit`.
fn case(requirement: Req) -> Case {
    let id = requirement.id().replace('.', "/");
    Case::new(&id, &requirement.get().summary, requirement)
}

/// Like [`run`], but a signal ends it at once, with nothing judged.
pub async fn run_until_interrupted(
    outer: Run,
    options: Options,
    vectors: Vec<Vector>,
) -> Result<Record> {
    let (inner, target) = (Run::new(outer.plan.clone()), options.checkout.name.clone());
    let work = move || run(inner, options, &vectors);
    let done = outer
        .replay_log
        .unless_interrupted("interrupted in the checkout", work);
    done.await?.unwrap_or_else(|| {
        Ok(outer.finish(Scope {
            target,
            profile: Profile::Spec,
            missing_core: None,
            outside: &Scope::unreached(Role::Editor, interrupt::MESSAGE),
        }))
    })
}

pub fn run(mut run: Run, options: Options, vectors: &[Vector]) -> Result<Record> {
    run.check_selection(|| Ok(cases(vectors)))?;
    let (inputs, mut faults) = (vectors::inputs(vectors), Faults::new(run.plan.edition));
    let new = Sources::read(&options.checkout, &mut faults);
    let answers = Answers::of(&new.schemas, &inputs);
    let mut observed = new.describe();
    if let Some(edition) = answers.nearest().filter(|_| !options.edition_is_given) {
        (run.plan.edition, faults) = (edition, faults.under(edition));
        observed.push(format!(
            "Edition: {edition}, whose vectors the schema fits best; --spec names another."
        ));
    }
    let mut old_faults = Faults::new(run.plan.edition);
    let older = options.against.as_ref();
    let old = older.map(|it| Sources::read(&it.checkout, &mut old_faults));
    let given = (&options.manifests[..], old.as_ref());
    observed.extend(check::all(&new, &answers, given, &mut faults));
    let mut against = None;
    if let Some((older, old)) = older.zip(old.as_ref()) {
        observed.extend(
            old.describe()
                .iter()
                .map(|it| format!("Old checkout. {it}")),
        );
        let before = Answers::of(&old.schemas, &inputs);
        check::all(old, &before, (given.0, Some(old)), &mut old_faults);
        let edition = before.nearest().unwrap_or(run.plan.edition);
        if let Some(now) = answers.nearest().filter(|it| *it != edition) {
            let moved = format!("{edition} → {now}");
            let moved = Change::new(
                ChangeKind::Interface,
                "the edition that the schema fits best",
                moved,
            );
            faults.changes.push(moved);
        }
        if edition != run.plan.edition && !options.edition_is_given {
            old_faults.excuse_vectors();
        }
        against = Some(Against {
            checkout: older.checkout.name.clone(),
            old_faults: faults.subtract(old_faults),
            changed_files: changed_files(&older.checkout, &options.checkout),
        });
        flips::vectors(&before, &answers, &mut faults);
        observed.extend(compare((older, old), &new, edition, &mut faults)?);
    }
    for stored in options.records {
        let (file, record) = stored?;
        observed.push(records::check(
            (&file, &record),
            &new,
            old.as_ref(),
            &mut faults,
        ));
    }
    observed.into_iter().for_each(|it| run.observe(it));
    new.gaps
        .iter()
        .chain(&faults.gaps)
        .for_each(|it| run.gap(it));

    let (seen, changes) = faults.finish();
    let of_two = OF_TWO.map(|(rule, unseen)| (rule, if old.is_some() { unseen } else { NO_OLD }));
    for (rule, unseen) in OF_ONE.into_iter().chain(of_two) {
        run.conclude_rule(
            &case(rule),
            seen.about(rule),
            Stop::Skipped(unseen.to_owned()),
        );
    }
    answers.conclude(&mut run, &seen, vectors, &load::added(vectors)?);
    let record = run.finish(Scope {
        target: options.checkout.name.clone(),
        profile: Profile::Spec,
        missing_core: new.schemas.entry.is_none().then(|| NO_SCHEMA.to_owned()),
        outside: &Scope::unreached(Role::Editor, NO_OLD),
    });
    Ok(Record {
        changes,
        against,
        ..record
    })
}

/// `edition` is the old checkout's. Says what could not be compared.
fn compare(
    (older, old): (&Older, &Sources<'_>),
    new: &Sources<'_>,
    edition: Edition,
    faults: &mut Faults,
) -> Result<Option<String>> {
    faults.gaps.extend(old.gaps.iter().cloned());
    let lacks = old.schemas.entry.is_none();
    (faults.gaps).extend(lacks.then(|| format!("in {}, {NO_SCHEMA}", old.checkout.name)));
    // A fault that was there before must not hide what else became of its file.
    let changed = changed_files(old.checkout, new.checkout);
    for file in old.unusable().into_iter().filter(|it| changed.contains(it)) {
        let why =
            "has changed, but cannot be compared, since a fault keeps the old one from being read";
        match new.unusable().contains(&file) {
            true => faults.gaps.push(format!("{file} {why}")),
            false => faults
                .changes
                .push(Change::new(ChangeKind::Interface, &file, why.to_owned())),
        }
    }
    interfaces::compare(old, new, faults);
    let has_paths = |it: &Sources<'_>| it.api.as_ref().is_some_and(|it| !it.operations.is_empty());
    if has_paths(old) && has_paths(new) {
        traffic::compare(old, new, &(older.traffic)(edition)?, faults);
    }
    statements::compare(&old.prose, &new.prose, edition, &older.cases, faults);
    let prose = old.prose.first().zip(new.prose.first());
    Ok(prose.and_then(|(old, new)| sections::compare(old, new, edition, faults)))
}

/// Those that were added, removed or edited, of the files that we read. Line ends do not count.
fn changed_files(old: &Checkout, new: &Checkout) -> Vec<String> {
    let mut texts = BTreeMap::<String, [Option<&str>; 2]>::new();
    for (side, checkout) in [old, new].into_iter().enumerate() {
        for file in &checkout.files {
            texts.entry(file.short_name()).or_default()[side] = Some(&file.text);
        }
    }
    texts.retain(|_, [old, new]| !old.zip(*new).is_some_and(|(a, b)| a.lines().eq(b.lines())));
    texts.into_keys().collect()
}
