//! The closed set of checks that a scenario can name. Each is a pure function of answers.

mod counts;
mod filter;
mod header;
mod nodes;
mod paging;

pub use self::paging::{ONE_PAGE, TOO_FEW, advances};
use super::answer::Answer;
use super::assertion::Assertion;
use super::facts::Facts;
use super::scenario::CheckKind;
use crate::record::Stop;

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
    let index = &facts.survey.index;
    match (kind, looking.others) {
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
            let filter = filter.as_ref().map(|it| facts.fill(it)).transpose()?;
            filter::obeys(looking, filter, *exactly, *later, out);
        }
        (CheckKind::FoundBy { identifier, .. }, others) => {
            filter::found_by(answer, others, &facts.fill(identifier)?, out);
        }
        (CheckKind::Finds { some, .. }, [plain]) => filter::finds(answer, plain, *some, index, out),
        (CheckKind::Same { .. }, [other]) => filter::same(answer, other, index, out),
        (CheckKind::Differs { .. }, [other, plain]) => filter::differs(answer, other, plain, out),
        (CheckKind::HasToken { .. }, [full]) => paging::has_token(answer, full, out),
        (CheckKind::Advances {}, _) => paging::advances(answer, index, out),
        (CheckKind::NoRepeats {}, _) => paging::no_repeats(answer, index, out),
        (CheckKind::Ends {}, _) => paging::ends(answer, out),
        (CheckKind::RankedAcrossPages {}, _) => paging::ranked(answer, out),
        (CheckKind::Steady { .. }, others) => paging::steady(answer, others, live, out),
        (CheckKind::Reversed { .. }, [other]) => paging::reversed(answer, other, out),
        (CheckKind::TotalIsRight {}, _) => counts::total_is_right(answer, out),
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
