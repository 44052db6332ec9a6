//! The closed set of checks that a scenario can name. Each is a pure function of answers.

mod counts;
mod filter;
mod header;
mod nodes;
mod paging;

pub use self::paging::advances;
use super::answer::Answer;
use super::evidence::Checked;
use super::facts::Facts;
use super::index::Index;
use super::scenario::CheckKind;
use crate::record::Stop;

/// What a check looks at.
#[derive(Clone, Copy)]
pub struct Looking<'a, 'b> {
    pub answer: &'a Answer,
    /// The answers that it compares with, in the order in which it names them.
    pub others: &'b [&'b Answer],
    pub facts: Facts<'b>,
    pub live: bool,
}

pub fn judge<'a>(kind: &CheckKind, looking: Looking<'a, '_>) -> Result<Checked<'a>, Stop> {
    let Looking {
        answer,
        others,
        facts,
        live,
    } = looking;
    let index: &Index = &facts.survey.index;
    Ok(match (kind, others) {
        (CheckKind::AtMost { at, max, .. }, _) => {
            nodes::at_most(answer, at, *max, others.first().copied())
        }
        (CheckKind::Each { at, schema }, _) => nodes::each(answer, at, &facts.fill(schema)?)?,
        (CheckKind::Header { names, pattern }, _) => header::has(&answer.first, names, pattern)?,
        (
            CheckKind::ObeysFilter {
                filter,
                exactly,
                later,
            },
            _,
        ) => {
            let filter = filter
                .as_ref()
                .map(|filter| facts.fill(filter))
                .transpose()?;
            filter::obeys(
                answer,
                filter,
                filter::Rigour {
                    exactly: *exactly,
                    later: *later,
                    live,
                },
                index,
            )
        }
        (CheckKind::FoundBy { identifier, .. }, _) => {
            filter::found_by(answer, others, &facts.fill(identifier)?)
        }
        (CheckKind::Finds { some, .. }, [plain]) => filter::finds(answer, plain, *some, index),
        (CheckKind::Same { .. }, [other]) => filter::same(answer, other, index),
        (CheckKind::Differs { .. }, [other, plain]) => filter::differs(answer, other, plain),
        (CheckKind::HasToken { .. }, [full]) => paging::has_token(answer, full),
        (CheckKind::Advances {}, _) => paging::advances(answer, index),
        (CheckKind::NoRepeats {}, _) => paging::no_repeats(answer, index),
        (CheckKind::Ends {}, _) => paging::ends(answer),
        (CheckKind::RankedAcrossPages {}, _) => paging::ranked(answer),
        (CheckKind::Steady { .. }, _) => paging::steady(answer, others, live),
        (CheckKind::Reversed { .. }, [other]) => paging::reversed(answer, other),
        (CheckKind::TotalIsRight {}, _) => counts::total_is_right(answer),
        (CheckKind::Covers { exactly, .. }, [entries]) => {
            counts::covers(answer, entries, *exactly, index)
        }
        (CheckKind::OtherCount { .. }, [full]) => counts::other_count(answer, full),
        _ => {
            return Err(Stop::Error(
                "a check lacks the step that it compares with".to_owned(),
            ));
        }
    })
}
