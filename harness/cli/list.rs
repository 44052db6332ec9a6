//! `list [cases|requirements|rulings]`

use anyhow::Result;

use super::judging::Settings;
use super::output::print;
use super::suite::Suites;
use crate::spec::{Edition, Requirement, Role, Severity, catalogue};

#[derive(clap::Args)]
pub struct Args {
    /// What to list [default: all three]
    what: Option<What>,
    /// The edition of ARD
    #[arg(long, value_name = "EDITION", default_value_t)]
    spec: Edition,
    /// Only the requirements that bind this role: publisher, consumer, registry or verifier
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
}

/// Rows are separated by tabs, for `grep` and `cut`.
pub fn run(args: &Args) -> Result<u8> {
    let wanted = |what| args.what.is_none_or(|chosen| chosen == what);
    let suite = args.suites.load(&mut Settings::default())?;
    let mut cases = match args.role {
        Some(Role::Registry) => suite.registry()?.cases()?,
        _ => suite.cases()?,
    };
    cases.retain(|case| case.holds_in(args.spec));
    let mut rows = Vec::new();
    if wanted(What::Cases) {
        rows.extend(
            cases
                .iter()
                .map(|case| format!("{}\t{}", case.id, case.description)),
        );
    }
    for requirement in catalogue().all().filter(|_| wanted(What::Requirements)) {
        let row = requirement.get();
        if args.role.is_some_and(|role| !row.roles.contains(&role)) {
            continue;
        }
        let (severity, section) = match row.editions.get(&args.spec) {
            Some(standing) => (
                standing.severity.to_string(),
                standing.section.as_deref().unwrap_or("-"),
            ),
            None => (format!("not in {}", args.spec), "-"),
        };
        let count = cases
            .iter()
            .filter(|case| case.requirements.contains(&requirement))
            .count();
        let coverage = coverage(row, count, args.spec);
        let (id, level, basis, summary) = (&row.id, row.level, row.basis, &row.summary);
        rows.push(format!(
            "{id}\t{level}\t{basis}\t{section}\t{severity}\t{coverage}\t{summary}"
        ));
    }
    let rulings = catalogue().rulings.iter().filter(|_| wanted(What::Rulings));
    rows.extend(rulings.map(|ruling| format!("{}\t{}", ruling.id, ruling.question)));
    print(&(rows.join("\n") + "\n"))?;
    Ok(0)
}

/// How many cases a requirement has, or why it has none.
fn coverage(row: &Requirement, cases: usize, edition: Edition) -> String {
    let reason = match row.editions.get(&edition) {
        _ if cases > 0 => return format!("cases: {cases}"),
        None => "not in this edition",
        Some(_) if row.opt_in => "a proposal",
        Some(standing) if standing.severity == Severity::None => {
            "a freedom, which cannot be broken"
        }
        Some(_) => match &row.untested {
            Some(reason) => reason,
            None => return "no case".to_owned(),
        },
    };
    format!("no case: {reason}")
}

fn role(name: &str) -> serde_json::Result<Role> {
    serde_json::from_value(name.into())
}
