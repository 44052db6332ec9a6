//! Judges a checkout of the specification: its schemas, its examples, and what a change does.

mod block;
mod cause;
mod checkout;
mod describe;
mod examples;
mod flips;
mod library;
mod schema_error;
mod schemas;
mod sections;
mod vectors;

use anyhow::Result;

pub use self::checkout::Checkout;
use self::describe::listed;
pub use self::flips::Manifest;
use self::schemas::{NO_SCHEMA, Schemas};
use super::parser::{Vector, load};
use crate::catalogue::{Req, Role, req};
use crate::record::{Judgement, Profile, Record, Stop};
use crate::runner::{Case, Run, Scope};
use crate::transport::interrupt;

const NO_OLD: &str = "it needs --against";

pub struct Options {
    pub checkout: Checkout,
    pub against: Option<Checkout>,
    pub manifests: Vec<Manifest>,
    /// Otherwise the edition is the one whose vectors the schema fits best.
    pub edition_is_given: bool,
}

pub fn cases(vectors: &[Vector]) -> Vec<Case> {
    let own = [
        req!("spec.schemas-compile"),
        req!("spec.examples-fit"),
        req!("spec.example-manifests-fit"),
        req!("spec.no-tightening"),
        req!("spec.no-loosening"),
        req!("spec.user-manifests-fit"),
        req!("spec.sections-kept"),
    ];
    let own = own.into_iter().map(case);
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
    let work = move || run(inner, &options, &vectors);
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

pub fn run(mut run: Run, options: &Options, vectors: &[Vector]) -> Result<Record> {
    run.check_selection(|| Ok(cases(vectors)))?;
    let (checkout, inputs) = (&options.checkout, vectors::inputs(vectors));
    let mut compiled = run.judgement();
    let schemas = Schemas::load(checkout, &mut compiled);
    let answers = vectors::Answers::of(&schemas, &inputs);
    note_files(&mut run, "", checkout, &schemas);
    if let Some(edition) = answers.nearest().filter(|_| !options.edition_is_given) {
        run.plan.edition = edition;
        run.observe(format!(
            "Edition: {edition}, whose vectors the schema fits best; --spec names another."
        ));
    }
    let unseen = "no JSON Schema or OpenAPI file was found";
    conclude(&mut run, req!("spec.schemas-compile"), &compiled, unseen);

    let mut seen = run.judgement();
    for sentence in examples::prose(checkout, &schemas, &mut seen) {
        run.observe(sentence);
    }
    run.observe(examples::manifests(checkout, &schemas, &mut seen));
    let unseen = "no Markdown file has an example that a schema describes";
    conclude(&mut run, req!("spec.examples-fit"), &seen, unseen);
    let unseen = "there is no example manifest, or no schema for one";
    conclude(&mut run, req!("spec.example-manifests-fit"), &seen, unseen);
    answers.conclude(&mut run, vectors, &load::added(vectors)?);

    let (mut changes, mut no_vectors, mut no_prose) = (Vec::new(), NO_OLD, NO_OLD);
    let old = options.against.as_ref();
    let old = old.map(|old| (old, Schemas::load(old, &mut run.judgement())));
    if let Some((old, old_schemas)) = &old {
        note_files(&mut run, "Old checkout. ", old, old_schemas);
        if old_schemas.entry.is_none() {
            run.gap(&format!("in {}, {NO_SCHEMA}", old.name));
        }
        let before = vectors::Answers::of(old_schemas, &inputs);
        changes.extend(flips::vectors(&before, &answers, &mut seen));
        let edition = before.nearest().unwrap_or(run.plan.edition);
        changes.extend(sections::compare(
            old, checkout, edition, &mut run, &mut seen,
        ));
        no_vectors = NO_SCHEMA;
        no_prose = "it needs prose with numbered sections in both checkouts";
    }
    let old_schemas = old.as_ref().map(|(_, schemas)| schemas);
    for manifest in &options.manifests {
        match flips::manifest(manifest, old_schemas, &schemas, &mut seen) {
            Ok(flip) => drop(changes.splice(..0, flip)),
            Err(why) => {
                let gap = format!("{} was not judged: {why}", manifest.name);
                // A judgement keeps only the first reason.
                run.gap(&gap);
                seen.cut_short(req!("spec.user-manifests-fit"), gap);
            }
        }
    }
    conclude(&mut run, req!("spec.no-tightening"), &seen, no_vectors);
    conclude(&mut run, req!("spec.no-loosening"), &seen, no_vectors);
    let unseen = "no --manifest was judged";
    conclude(&mut run, req!("spec.user-manifests-fit"), &seen, unseen);
    conclude(&mut run, req!("spec.sections-kept"), &seen, no_prose);
    changes.sort_by_key(|change| change.kind);

    let record = run.finish(Scope {
        target: checkout.name.clone(),
        profile: Profile::Spec,
        missing_core: schemas.entry.is_none().then(|| NO_SCHEMA.to_owned()),
        outside: &Scope::unreached(Role::Editor, NO_OLD),
    });
    Ok(Record { changes, ..record })
}

/// Says which files were used for what, and which were not.
fn note_files(run: &mut Run, prefix: &str, checkout: &Checkout, schemas: &Schemas<'_>) {
    for gap in checkout.unread.iter().chain(&schemas.excess) {
        run.gap(gap);
    }
    let roles = [("Entry", &schemas.entry), ("Manifest", &schemas.manifest)];
    for (role, shape) in roles {
        let cited = shape.as_ref().map(|shape| schemas.cite(&shape.node));
        let cited = listed(cited.as_slice());
        run.observe(format!("{prefix}{role} schema: {cited}."));
    }
    let api = schemas.api.and_then(|api| schemas.files.get(api));
    let api = api.map(|file| file.short_name());
    run.observe(format!("{prefix}OpenAPI: {}.", listed(api.as_slice())));
    let in_use = schemas.in_use();
    let files = schemas.files.iter().enumerate();
    let unused = files.filter(|(number, _)| !in_use.contains(number));
    let unused = unused.map(|(_, file)| file.short_name());
    let unused: Vec<String> = unused.chain(checkout.ignored.iter().cloned()).collect();
    if !unused.is_empty() {
        run.observe(format!("{prefix}Not used: {}.", listed(&unused)));
    }
}

/// `unseen` is why the case is skipped if nothing put its rule to the test.
fn conclude(run: &mut Run, requirement: Req, seen: &Judgement, unseen: &str) {
    let unseen = Stop::Skipped(unseen.to_owned());
    run.conclude_rule(&case(requirement), seen.about(requirement), unseen);
}
