//! `explain ID`

use anyhow::{Result, bail};

use super::judging::Settings;
use super::suite::Suites;
use crate::catalogue::{Basis, Edition, Req, Ruling, catalogue};
use crate::runner::Case;
use crate::transport::console::print;

/// How many of a requirement's cases are named.
const SHOWN_CASES: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// The id of a case, a requirement or a ruling
    id: String,
    #[command(flatten)]
    suites: Suites,
}

pub fn run(args: &Args) -> Result<u8> {
    let cases = args.suites.load(&mut Settings::default())?.cases()?;
    let id = args.id.trim().to_lowercase();
    let lines = if let Some(found) = catalogue().find(&id) {
        requirement(found, &cases)
    } else if let Some(found) = catalogue().ruling(&id.to_uppercase()) {
        let bears = |req: &Req| req.get().rulings.contains(&found.id);
        let bearing = Vec::from_iter(catalogue().all().filter(bears).map(Req::id));
        [ruling(found), vec![field("bears on", &bearing.join(", "))]].concat()
    } else if let Some(case) = cases.iter().find(|case| case.id == id) {
        let mut lines = vec![case.id.clone(), format!("  {}", case.description)];
        for found in &case.requirements {
            lines.push(String::new());
            lines.extend(requirement(*found, &[]));
        }
        lines
    } else {
        let mut known = Vec::from_iter(catalogue().all().map(Req::id));
        known.extend(cases.iter().map(|case| case.id.as_str()));
        let nearest = known
            .into_iter()
            .min_by_key(|it| strsim::levenshtein(it, &id));
        let (id, nearest) = (&args.id, nearest.unwrap_or_default());
        bail!("nothing has the id {id:?}; the nearest is {nearest}");
    };
    print(&(lines.join("\n") + "\n"))?;
    Ok(0)
}

fn requirement(requirement: Req, cases: &[Case]) -> Vec<String> {
    let row = requirement.get();
    let roles: Vec<String> = row.roles.iter().map(ToString::to_string).collect();
    let basis = match row.basis {
        Basis::Keyword => "keyword: the spec uses this word",
        Basis::Schema => "schema: a schema of the spec demands it",
        Basis::Prose => "prose: the spec states it, and the level is our reading",
        Basis::Adr => "adr: an upstream decision record",
        Basis::Outside => "outside: our advice, and not a rule of ARD",
    };
    let mut lines = vec![
        row.id.clone(),
        format!("  {}", row.summary),
        field("role", &roles.join(", ")),
        field("level", &row.level.to_string()),
        field("basis", basis),
    ];
    lines.extend(row.untested.iter().map(|reason| field("no case", reason)));
    if row.opt_in {
        let status = "a proposal, and never part of a default verdict";
        lines.push(field("status", status));
    }
    for edition in Edition::all() {
        let grade = row.grade(edition).map(|grade| match &grade.section {
            Some(section) => format!("{}, section {section}", grade.severity),
            None => grade.severity.to_string(),
        });
        let grade = grade.as_deref().unwrap_or("no such rule");
        lines.push(field(edition.name(), grade));
    }
    for (condition, severity) in &row.conditions {
        lines.push(field("when", &format!("{condition}: {severity}")));
    }
    let mut own = cases
        .iter()
        .filter(|case| case.requirements.contains(&requirement));
    for case in own.by_ref().take(SHOWN_CASES) {
        lines.push(field("case", &case.id));
    }
    if let more @ 1.. = own.count() {
        lines.push(field("", &format!("and {more} more")));
    }
    for found in row.rulings.iter().filter_map(|id| catalogue().ruling(id)) {
        lines.push(String::new());
        lines.extend(ruling(found));
    }
    lines
}

fn ruling(ruling: &Ruling) -> Vec<String> {
    vec![
        format!("{}: {}", ruling.id, ruling.question),
        field("sources", &ruling.sources),
        field("ruling", &ruling.ruling),
    ]
}

fn field(name: &str, value: &str) -> String {
    format!("  {name:<12}{value}")
}
