//! The one judge of every exchange: a pure function of the request, the answer and the model.

mod asked;
mod blame;
mod cause;
mod complete;
mod evidence;
mod facets;
mod filter;
mod page;
mod rule;
mod walk;

pub use self::asked::{Asked, Mode, clauses};
pub use self::cause::{EVERY_CLIENT, EVERY_CLIENT_HINT};
pub use self::complete::{CUT_SHORT, Due};
pub use self::evidence::Evidence;
pub use self::facets::{Bounds, Facet};
pub use self::filter::obeyed;
pub use self::rule::{Kind, Rule};
pub use self::walk::{ONE_PAGE, TOO_FEW};
use super::answer::Answer;
use super::assertion::Assertion;
use super::model::Model;
use crate::rules::filter::Fit;

/// What each rule that the answer put to the test made of it.
pub fn judge(answer: &Answer, model: &Model) -> Vec<(Rule, Assertion)> {
    let e = Evidence::of(answer, model);
    if !e.asked.is_clear {
        return Vec::new();
    }
    let is_answered = answer.first.status == 200 && !answer.first.absent;
    let shared = Shared::of(&e);
    let applies = |rule: &Rule| is_answered || *rule == Rule::Accepted;
    let judged = Rule::ALL
        .iter()
        .copied()
        .filter(applies)
        .filter_map(|rule| {
            let mut out = blame::assertion(rule, &e)?;
            shared.apply(rule, &e, &mut out);
            (!out.is_unproven()).then_some((rule, out))
        });
    judged.collect()
}

/// Applies one rule, for a case that names the requirement itself.
pub fn apply(rule: Rule, e: &Evidence<'_>, out: &mut Assertion) {
    Shared::of(e).apply(rule, e, out);
}

/// What several rules need.
struct Shared<'a> {
    due: Due<'a>,
    facets: Vec<(Facet<'a>, Bounds)>,
}

impl<'a> Shared<'a> {
    fn of(e: &Evidence<'a>) -> Self {
        let facets = Facet::all(e).into_iter().map(|it| (it.bounds(e), it));
        Self {
            due: Due::of(e),
            facets: facets.map(|(bounds, facet)| (facet, bounds)).collect(),
        }
    }

    fn apply(&self, rule: Rule, e: &Evidence<'a>, out: &mut Assertion) {
        match rule {
            Rule::Accepted => page::accepted(e, out),
            Rule::PageSize => page::size(e, out),
            Rule::OncePerPage => page::once(e, out),
            Rule::Faithful => page::faithful(e, out),
            Rule::Local => page::local(e, out),
            Rule::Source => page::source(e, out),
            Rule::Referrals => page::referrals(e, out),
            Rule::Filter => obeyed(e, &[Fit::Contradicts], 0, out),
            Rule::ExactValues => obeyed(e, &[Fit::Near, Fit::Alike], 0, out),
            Rule::AbsentTerm => filter::absent_term(e, out),
            Rule::Advances => walk::advances(e, out),
            Rule::NoRepeats => walk::no_repeats(e, out),
            Rule::Ends => walk::ends(e, out),
            Rule::Ranked => walk::ranked(e, out),
            Rule::Order => walk::order(e, out),
            Rule::Total => walk::total(e, self.due.found.len() + self.due.missing.len(), out),
            Rule::FindsAll => self.due.came_back(e, out),
            Rule::HasToken => self.due.were_offered(e, out),
            Rule::OnlyNarrows => complete::only_narrows(e, &self.due, out),
            Rule::Limit => self.each_facet(Facet::keeps_limit, out),
            Rule::MinCount => self.each_facet(Facet::keeps_min_count, out),
            Rule::OtherCount => self.each_facet(Facet::other_count, out),
            // A registry that cannot filter on a term need not count it either.
            Rule::Counts => self.each_facet(
                |facet, bounds, out| {
                    (!facet.buckets.is_empty() || e.model.supports(&facet.key))
                        && facet.counts(bounds, out)
                },
                out,
            ),
        }
    }

    fn each_facet(
        &self,
        rule: impl Fn(&Facet<'a>, &Bounds, &mut Assertion) -> bool,
        out: &mut Assertion,
    ) {
        let tested = self.facets.iter().filter(|it| rule(&it.0, &it.1, out));
        let tested = tested.count() > 0;
        out.needs(tested, "no facet had buckets that put this to the test");
    }
}
