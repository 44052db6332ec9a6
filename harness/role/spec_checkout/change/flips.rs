//! The inputs that one checkout accepts and the other refuses, grouped by the keyword that refuses.
//!
//! No expected answer is consulted, so the vectors of every edition count.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::catalogue::{Req, req};
use crate::record::{Breach, Change, ChangeKind};
use crate::role::spec_checkout::check::vectors::Answers;
use crate::role::spec_checkout::faults::Faults;
use crate::role::spec_checkout::source::library::Node;
use crate::role::spec_checkout::source::schema_error::SchemaError;
use crate::role::spec_checkout::source::schemas::Schemas;

/// What the inputs that one keyword refuses have in common.
pub struct Cause {
    /// The first of them, and why it is refused.
    pub example: String,
    pub count: usize,
    pub requirements: BTreeSet<Req>,
}

#[derive(Default)]
pub struct Causes(BTreeMap<Node, Cause>);

impl Causes {
    pub fn add(&mut self, input: &str, refusal: &SchemaError) -> &mut Cause {
        let cause = self
            .0
            .entry(refusal.keyword.clone())
            .or_insert_with(|| Cause {
                example: format!("{input}: {refusal}"),
                count: 0,
                requirements: BTreeSet::new(),
            });
        cause.count += 1;
        cause
    }

    /// Makes a change and a breach of each cause. `schemas` are those that refuse.
    pub fn report(
        self,
        (kind, subject): (ChangeKind, &str),
        (requirement, hint): (Req, &'static str),
        schemas: &Schemas<'_>,
        faults: &mut Faults,
    ) {
        let mut causes = Vec::from_iter(self.0);
        causes.sort_by_key(|it| Reverse(it.1.count));
        for (keyword, cause) in causes {
            let ids = cause.requirements.iter().map(|it| it.id().to_owned());
            let change = Change {
                count: Some(cause.count),
                requirements: ids.collect(),
                ..Change::new(kind, subject, cause.example)
            };
            let breach = Breach::new(requirement, &keyword.1, change.sentence());
            faults.tell(change, Some(breach.hint(hint)), schemas.source(&keyword));
        }
    }
}

pub fn vectors(old: &Answers<'_>, new: &Answers<'_>, faults: &mut Faults) {
    let tighter = (
        req!("spec.no-tightening"),
        "make sure that this is meant: manifests that are valid today would break",
    );
    let looser = (
        req!("spec.no-loosening"),
        "make sure that this is meant: today's consumers may refuse what it lets in",
    );
    for (kind, rule, refusing, accepting) in [
        (ChangeKind::Tightening, tighter, new, old),
        (ChangeKind::Loosening, looser, old, new),
    ] {
        let mut causes = Causes::default();
        for (input, refusals) in &refusing.all {
            let Some(accepted) = accepting.accepts(&input.vector.id) else {
                continue;
            };
            faults.seen.saw(rule.0);
            if let Some(refusal) = refusals.first().filter(|_| accepted) {
                let cause = causes.add(&input.vector.id, refusal);
                cause.requirements.insert(input.vector.requirement);
            }
        }
        causes.report((kind, ""), rule, refusing.schemas, faults);
    }
}
