//! Runs the manifest and identifier vectors through the CDDL.

use std::collections::HashMap;

use super::agreement::rule_for;
use super::vectors::Answers;
use crate::catalogue::{Condition, req};
use crate::record::Breach;
use crate::role::parser::Expect;
use crate::role::spec_checkout::faults::{Fault, Faults};
use crate::role::spec_checkout::source::Sources;
use crate::role::spec_checkout::source::compiled::CompiledSchema;
use crate::role::spec_checkout::source::outline::Origin;

/// An invalid vector counts only where the JSON Schema shows that a schema can refuse it.
pub fn check(sources: &Sources<'_>, answers: &Answers<'_>, faults: &mut Faults) -> Option<()> {
    let (grammar, requirement) = (sources.grammar.as_ref()?, req!("spec.cddl-fits-vectors"));
    let (_, node, _) = rule_for(grammar, sources.manifest.as_ref()?)?;
    let rule = CompiledSchema::new(&grammar.library, node)?;
    let held = Vec::from_iter(answers.under(faults.seen.edition()));
    let refusals = held.iter().map(|(input, _)| {
        // Of a map with choices, a member's own fault says more than that no choice fits.
        let found = rule.faults(&input.manifest).into_iter();
        (
            &input.vector.id,
            found.min_by_key(|it| it.keyword.1.ends_with("/anyOf")),
        )
    });
    let refusals: HashMap<_, _> = refusals.collect();
    for (input, by_schema) in held {
        let id = &input.vector.id;
        if !matches!(input.vector.expect, Expect::Either { .. }) {
            faults.seen.saw(requirement);
        }
        let fault = match (&input.vector.expect, &refusals[id]) {
            (Expect::Valid { .. }, Some(refusal)) => {
                let why = &refusal.message;
                let message = format!("The CDDL refuses the valid {id}: {why}");
                let breach = Breach::new(requirement, "", message).hint("loosen this rule");
                let origin = Origin::of(&grammar.library, grammar.file, &refusal.keyword);
                Fault::new(breach, Some(origin.source()))
            }
            (Expect::Invalid { twin, .. }, None) => {
                let is_shown = answers.agrees(input.vector, by_schema.is_empty()) == Some(true)
                    && refusals.get(twin).is_some_and(Option::is_none);
                let Some(refusal) = by_schema.first().filter(|_| is_shown) else {
                    faults.add(Fault::hidden(requirement, id));
                    continue;
                };
                let message =
                    format!("The CDDL accepts the invalid {id}, which this keyword refuses");
                let breach = Breach::new(requirement, "", message).when(Condition::Looser);
                let source = sources.schemas.source(&refusal.keyword);
                Fault::new(breach.hint("state this in the CDDL too"), source)
            }
            _ => continue,
        };
        faults.add(fault.of_vector(id));
    }
    Some(())
}
