//! `list [cases|requirements|rulings|coverage]`

use anyhow::Result;

use super::judging::Settings;
use super::spec_name::SpecName;
use super::suite::Suites;
use crate::catalogue::{Edition, Req, Role, Severity, catalogue};
use crate::report::text::visible;
use crate::role::Suite;
use crate::runner::Case;
use crate::transport::console::print;

#[derive(clap::Args)]
pub struct Args {
    /// What to list [default: cases, requirements and rulings]
    what: Option<What>,
    /// The edition of ARD
    #[arg(long, value_name = "EDITION", default_value_t)]
    spec: SpecName,
    /// Only the requirements that bind this role: publisher, consumer, registry, verifier or editor
    #[arg(long, value_parser = role)]
    role: Option<Role>,
    #[command(flatten)]
    suites: Suites,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum What {
    Cases,
    Requirements,
    Rulings,
    /// A row for each requirement and each of its cases, or the reason that it has none
    Coverage,
}

/// Rows are separated by tabs, for `grep` and `cut`.
pub fn run(args: &Args) -> Result<u8> {
    let wanted = |what| args.what.is_none_or(|chosen| chosen == what);
    let suite = args.suites.load(&mut Settings::default())?;
    let edition = args.spec.edition()?;
    // Before the proposals are loaded, since they bring requirements too.
    let requirements = Vec::from_iter(catalogue().with_own());
    let load = |suite: &Suite| match args.role {
        Some(Role::Registry) => suite.registry()?.cases(),
        _ => suite.cases(),
    };
    let (cases, elsewhere): (Vec<Case>, Vec<Case>) = load(&suite)?
        .into_iter()
        .partition(|case| case.holds_in(edition));
    let proposed = Suite::proposals()?.registry()?.cases()?;
    let by_case = args.what == Some(What::Coverage);
    let mut rows = Vec::new();
    for case in cases.iter().filter(|_| wanted(What::Cases)) {
        rows.push(format!("{}\t{}", case.id, visible(&case.description)));
    }
    let by_requirement = by_case || wanted(What::Requirements);
    for requirement in requirements.into_iter().filter(|_| by_requirement) {
        let row = requirement.get();
        if args.role.is_some_and(|role| !row.roles.contains(&role)) {
            continue;
        }
        let names = |case: &&Case| case.requirements.contains(&requirement);
        let own = Vec::from_iter(cases.iter().filter(names).map(|case| &case.id));
        let coverage = match own.len() {
            0 => match reason(requirement, edition, &elsewhere, &proposed) {
                Some(reason) => format!("no case: {}", visible(reason)),
                None => "no case".to_owned(),
            },
            count => format!("cases: {count}"),
        };
        if by_case {
            let cells = if own.is_empty() { vec![&coverage] } else { own };
            rows.extend(cells.iter().map(|cell| format!("{}\t{cell}", row.id)));
            continue;
        }
        let grade = row.grade(edition);
        let severity = grade.map(|it| it.severity.to_string());
        let severity = severity.unwrap_or_else(|| format!("not in {}", edition));
        let section = grade.and_then(|it| it.section.as_deref()).unwrap_or("-");
        let (level, section) = (row.level_in(edition), visible(section));
        let basis = match row.is_own_in(edition) {
            true => "own".to_owned(),
            false => row.basis_in(edition).to_string(),
        };
        let (id, summary) = (&row.id, visible(&row.summary));
        rows.push(format!(
            "{id}\t{level}\t{basis}\t{section}\t{severity}\t{coverage}\t{summary}"
        ));
    }
    let rulings = catalogue().rulings.iter().filter(|_| wanted(What::Rulings));
    rows.extend(rulings.map(|it| format!("{}\t{}\t{}", it.id, it.question, it.summary)));
    print(&(rows.join("\n") + "\n"))?;
    Ok(0)
}

/// Why a requirement has no case. `elsewhere` are the cases of other editions.
fn reason(
    requirement: Req,
    edition: Edition,
    elsewhere: &[Case],
    proposed: &[Case],
) -> Option<&'static str> {
    let row = requirement.get();
    let names = |case: &Case| case.requirements.contains(&requirement);
    let reason = match (row.grade(edition), &row.untested) {
        (None, _) => "not in this edition",
        (_, Some(reason)) => reason,
        _ if row.is_own => return None,
        _ if row.opt_in && proposed.iter().any(names) => {
            "a proposal, whose cases come with --suite suites/proposals"
        }
        _ if row.opt_in => "a proposal, for which there is no suite",
        (Some(grade), _) if grade.severity == Severity::None => "a freedom, which cannot be broken",
        _ if edition.traits().identifier_prefix != "urn:air:" && elsewhere.iter().any(names) => {
            "its vectors have urn:air: identifiers, which this edition refuses"
        }
        _ => return None,
    };
    Some(reason)
}

fn role(name: &str) -> serde_json::Result<Role> {
    serde_json::from_value(name.into())
}
