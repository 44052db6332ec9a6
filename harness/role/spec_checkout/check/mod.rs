//! Finds the faults that one checkout has by itself.

mod agreement;
mod cause;
mod examples;
mod fields;
mod grammar;
pub mod manifests;
pub mod vectors;

use self::manifests::Manifest;
use self::vectors::Answers;
use super::faults::Faults;
use super::source::Sources;

/// Says in sentences how much there was to check. `old` are the sources of `--against`.
pub fn all(
    sources: &Sources<'_>,
    answers: &Answers<'_>,
    (manifests, old): (&[Manifest], Option<&Sources<'_>>),
    faults: &mut Faults,
) -> Vec<String> {
    let (checkout, schemas) = (sources.checkout, &sources.schemas);
    let mut observed = examples::prose(checkout, schemas, faults);
    observed.push(examples::manifests(checkout, schemas, faults));
    observed.extend(agreement::check(sources, faults));
    observed.extend(fields::check(sources, faults));
    observed.push(answers.examine(faults));
    grammar::check(sources, answers, faults);
    for manifest in manifests {
        manifest.check(schemas, old.map(|it| &it.schemas), faults);
    }
    observed
}
