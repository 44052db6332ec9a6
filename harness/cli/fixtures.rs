//! `fixtures`

use anyhow::Result;

use super::judging::Settings;
use super::spec_name::SpecName;
use super::suite::Suites;
use crate::catalogue::Domain;
use crate::catalogue::fixtures::{self, Trust};
use crate::role::registry::seeding::{probes, trust};
use crate::transport::console::print;

#[derive(clap::Args)]
pub struct Args {
    /// The edition of ARD
    #[arg(long, value_name = "EDITION", default_value_t)]
    spec: SpecName,
    #[command(flatten)]
    suites: Suites,
    /// Add an entry for each vector that is valid in that edition, as --seed does
    #[arg(long)]
    vectors: bool,
    /// Add a signed, a tampered and a misaligned entry. The last makes the manifest invalid
    #[arg(long, requires = "vectors", conflicts_with = "domain")]
    untrusted: bool,
    /// Put every publisher under this domain, for a registry that takes only verified ones
    #[arg(long, value_name = "NAME")]
    domain: Option<Domain>,
}

pub fn run(args: &Args) -> Result<u8> {
    args.suites.define(&mut Settings::default())?;
    let edition = args.spec.edition()?;
    let domain = &args.domain.clone().unwrap_or_default();
    let mut entries = if args.vectors {
        probes::with_fixtures(fixtures::PRINTED_SEED, edition, domain)?
    } else {
        domain.values(&fixtures::with_clusters(fixtures::PRINTED_SEED, edition))
    };
    if args.untrusted {
        trust::add_entries(&mut entries, &Trust::load(edition));
    }
    print(&fixtures::manifest(&entries))?;
    Ok(0)
}
