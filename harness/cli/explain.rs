//! `explain ID`

use anyhow::{Result, bail};

use super::judging::Settings;
use super::suite::Suites;
use crate::catalogue::{Basis, Edition, Req, Requirement, Ruling, catalogue};
use crate::report::text::visible;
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
        let mut known = Vec::from_iter(catalogue().with_own().map(Req::id));
        known.extend(cases.iter().map(|case| case.id.as_str()));
        let nearest = known
            .into_iter()
            .min_by_key(|it| strsim::levenshtein(it, &id));
        let (id, nearest) = (&args.id, nearest.unwrap_or_default());
        bail!("nothing has the id {id:?}; the nearest is {nearest}");
    };
    print(&String::from_iter(
        lines.iter().map(|it| visible(it) + "\n"),
    ))?;
    Ok(0)
}

fn requirement(requirement: Req, cases: &[Case]) -> Vec<String> {
    let row = requirement.get();
    let roles: Vec<String> = row.roles.iter().map(ToString::to_string).collect();
    let basis = match row.basis {
        _ if row.is_own => "own: from --suite, and not a rule of ARD",
        _ if row.opt_in => "outside: a proposal, and not a rule of ARD",
        Basis::Keyword => "keyword: the spec uses this word",
        Basis::Schema => "schema: a schema of the spec demands it",
        Basis::Prose => "prose: the spec states or implies it, and the level is our reading",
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
    lines.extend(row.breach.iter().map(|breach| field("if broken", breach)));
    lines.extend(row.untested.iter().map(|reason| field("no case", reason)));
    if row.opt_in && !row.is_own {
        let status = "a proposal, and never part of a default verdict";
        lines.push(field("status", status));
    }
    lines.extend(Edition::all().flat_map(|edition| in_edition(row, edition)));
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

/// The severity and section, any level or basis of the edition's own, and the link.
fn in_edition(row: &Requirement, edition: Edition) -> Vec<String> {
    let Some(grade) = row.grade(edition) else {
        return vec![field(&edition.to_string(), "no such rule")];
    };
    let (level, basis) = (row.level_in(edition), row.basis_in(edition));
    let mut said = grade.severity.to_string();
    said.extend(grade.section.iter().map(|it| format!(", section {it}")));
    if level != row.level {
        said += &format!("; level {level}");
    }
    let is_own = row.is_own_in(edition);
    if is_own && !row.is_own {
        said += "; your own grade, and not ARD's";
    } else if basis != row.basis {
        said += &format!("; basis {basis}");
    }
    let mut lines = vec![field(&edition.to_string(), &said)];
    let link = grade
        .section
        .as_ref()
        .filter(|_| !is_own)
        .and_then(|it| edition.link(it, basis));
    lines.extend(link.map(|link| field("", &link)));
    lines
}

fn ruling(ruling: &Ruling) -> Vec<String> {
    vec![
        format!("{}: {}", ruling.id, ruling.question),
        format!("  {}", ruling.summary),
        field("sources", &ruling.sources),
        field("ruling", &ruling.ruling),
    ]
}

fn field(name: &str, value: &str) -> String {
    format!("  {name:<11} {value}")
}
