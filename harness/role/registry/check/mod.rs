//! The closed set of checks that a scenario can name. Each is a pure function of answers.
//!
//! Most name one of the judge's rules. The others compare two steps, or look at a place in the answer.

mod counts;
mod filter;
mod header;
mod nodes;
mod order;

use serde_json::json;

use super::answer::Answer;
use super::assertion::Assertion;
use super::facts::Facts;
use super::judge::{self, Due, Evidence, Rule};
use super::scenario::CheckKind;
use crate::record::Stop;
use crate::rules::filter::{Filter, Fit};

/// What a check looks at.
#[derive(Clone, Copy)]
pub struct Looking<'a> {
    pub answer: &'a Answer,
    /// The answers that it compares with, in the order in which it names them.
    pub others: &'a [&'a Answer],
    pub facts: Facts<'a>,
    /// Whether the registry's content may change between two requests.
    pub live: bool,
}

pub fn judge(kind: &CheckKind, looking: Looking<'_>, out: &mut Assertion) -> Result<(), Stop> {
    let (answer, facts, live) = (looking.answer, looking.facts, looking.live);
    let index = &facts.model.index;
    let mut e = Evidence::of(answer, facts.model);
    match (kind, looking.others) {
        (CheckKind::FitsPage {}, _) => judge::apply(Rule::PageSize, &e, out),
        (CheckKind::FitsLimit {}, _) => judge::apply(Rule::Limit, &e, out),
        (CheckKind::FitsMinCount {}, _) => judge::apply(Rule::MinCount, &e, out),
        (CheckKind::Advances {}, _) => judge::apply(Rule::Advances, &e, out),
        (CheckKind::NoRepeats {}, _) => judge::apply(Rule::NoRepeats, &e, out),
        (CheckKind::Ends {}, _) => judge::apply(Rule::Ends, &e, out),
        (CheckKind::RankedAcrossPages {}, _) => judge::apply(Rule::Ranked, &e, out),
        (CheckKind::TotalIsRight {}, _) => judge::apply(Rule::Total, &e, out),
        (CheckKind::AtMost { at, max, .. }, others) => {
            nodes::at_most(answer, at, *max, others.first().copied(), out);
        }
        (CheckKind::Each { at, schema }, _) => nodes::each(answer, at, &facts.fill(schema)?, out)?,
        (CheckKind::Header { names, pattern }, _) => {
            header::has(&answer.first, names, pattern, out)?
        }
        (
            CheckKind::ObeysFilter {
                filter,
                exactly,
                later,
            },
            _,
        ) => {
            if let Some(filter) = filter {
                e.asked.filter = Filter::of(&json!({"filter": facts.fill(filter)?}));
            }
            let wrong = [Fit::Contradicts, Fit::Near];
            let wrong = if *exactly { &wrong[..] } else { &wrong[..1] };
            judge::obeyed(&e, wrong, usize::from(*later), out);
        }
        (CheckKind::FoundBy { identifier, .. }, others) => {
            filter::found_by(answer, others, &facts.fill(identifier)?, out);
        }
        (CheckKind::AmongFirst { identifier, k }, _) => {
            order::among_first(answer, &facts.fill(identifier)?, k.get(), out);
        }
        (CheckKind::Finds { some, .. }, others) => {
            let stated = others
                .first()
                .map(|it| facts.model.matches_in((*it).clone()));
            let e = Evidence {
                matches: stated.as_ref().or(e.matches),
                ..e
            };
            let due = Due::of(&e);
            if !*some || due.found.is_empty() {
                due.came_back(&e, out);
            }
        }
        (CheckKind::Same { .. }, [other]) => filter::same(&e, other, out),
        (CheckKind::Differs { .. }, [other, plain]) => filter::differs(&e, other, plain, out),
        (CheckKind::HasToken { .. }, others) => {
            match others.first().copied().or(e.matches.map(|it| &it.answer)) {
                Some(full) => order::has_token(answer, full, out),
                None => out.unproven("it is not known what the text finds"),
            }
        }
        (CheckKind::Steady { .. }, others) => order::steady(answer, others, index, live, out),
        (CheckKind::Reversed { .. }, [other]) => order::reversed(answer, other, out),
        (CheckKind::Covers { .. }, _) if !facts.model.steady && e.asked.text.is_some() => {
            out.unproven("what a text finds varies from one request to the next");
        }
        (CheckKind::Covers { exactly, .. }, [entries]) => {
            counts::covers(answer, entries, *exactly, index, out);
        }
        (CheckKind::OtherCount { .. }, [full]) => counts::other_count(answer, full, out),
        _ => {
            let reason = "a check lacks the step that it compares with";
            return Err(Stop::Error(reason.to_owned()));
        }
    }
    Ok(())
}
