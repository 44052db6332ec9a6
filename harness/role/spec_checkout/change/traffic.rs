//! Runs the requests and answers of our own registry suite through both OpenAPI files.

use super::flips::Causes;
use crate::catalogue::{Req, req};
use crate::record::{ChangeKind, Exchange};
use crate::role::spec_checkout::faults::Faults;
use crate::role::spec_checkout::source::Sources;
use crate::role::spec_checkout::source::api::Api;
use crate::role::spec_checkout::source::schema_error::SchemaError;

const RULE: (Req, &str) = (
    req!("spec.traffic-fits"),
    "make sure that this is meant: registries or clients that follow the old file would differ",
);

/// The faults of an exchange's request or of its answer, by an API and by the one to compare with.
type Judge = fn(&Api<'_>, &Api<'_>, &Exchange) -> Option<Vec<SchemaError>>;

pub fn compare(old: &Sources<'_>, new: &Sources<'_>, exchanges: &[Exchange], faults: &mut Faults) {
    let parts: [(&str, Judge); 2] = [("requests", request), ("answers", answer)];
    for (part, judge) in parts {
        for (now, refusing, accepting) in [("refused", new, old), ("accepted", old, new)] {
            let Some((strict, lenient)) = refusing.api.as_ref().zip(accepting.api.as_ref()) else {
                return;
            };
            let mut causes = Causes::default();
            for exchange in exchanges {
                let Some(refusals) = judge(strict, lenient, exchange) else {
                    continue;
                };
                faults.seen.saw(RULE.0);
                let is_accepted =
                    || judge(lenient, strict, exchange).is_some_and(|it| it.is_empty());
                if let Some(refusal) = refusals.first().filter(|_| is_accepted()) {
                    causes.add(&exchange.id, refusal);
                }
            }
            let subject = format!("{part} now {now}");
            causes.report(
                (ChangeKind::Traffic, &subject),
                RULE,
                &refusing.schemas,
                faults,
            );
        }
    }
}

/// A request for an operation that only the other API has is refused.
fn request(api: &Api<'_>, other: &Api<'_>, exchange: &Exchange) -> Option<Vec<SchemaError>> {
    match api.operation(&exchange.request) {
        Some((_, operation)) => operation.request_faults(&exchange.request),
        None => Some(vec![api.lacks(other.operation(&exchange.request)?.0)]),
    }
}

fn answer(api: &Api<'_>, _: &Api<'_>, exchange: &Exchange) -> Option<Vec<SchemaError>> {
    api.operation(&exchange.request)?.1.answer_faults(exchange)
}
