//! `list [cases|requirements|rulings]`

use anyhow::Result;

use super::judging::Settings;
use super::output::print;
use super::suite::Suites;
use crate::spec::{Edition, catalogue};

#[derive(clap::Args)]
pub struct Args {
    /// What to list [default: all three]
    what: Option<What>,
    /// The edition of ARD
    #[arg(long, value_name = "EDITION", default_value_t)]
    spec: Edition,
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
    let mut cases = args.suites.load(&mut Settings::default())?.cases()?;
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
        let (id, level, basis, summary) = (&row.id, row.level, row.basis, &row.summary);
        rows.push(format!(
            "{id}\t{level}\t{basis}\t{section}\t{severity}\tcases: {count}\t{summary}"
        ));
    }
    let rulings = catalogue().rulings.iter().filter(|_| wanted(What::Rulings));
    rows.extend(rulings.map(|ruling| format!("{}\t{}", ruling.id, ruling.question)));
    print(&(rows.join("\n") + "\n"))?;
    Ok(0)
}
