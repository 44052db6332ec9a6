//! `site`: serves the site of one discovery vector, to try a consumer on it by hand.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::write::write_file;
use crate::mocks::authority::Authority;
use crate::mocks::sites;
use crate::role::client::vector::DISCOVERY_VECTORS;
use crate::transport::console::print;

#[derive(clap::Args)]
pub struct Args {
    /// The vector's id, such as discovery/link/relative-href
    id: String,
    /// Take the vector from this file instead of the built-in ones
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    /// The host name that the site goes by; it always listens on loopback
    #[arg(long, value_name = "NAME", default_value = "site.test")]
    host: String,
    /// Write the certificate of the site's throw-away authority to this file
    #[arg(long, value_name = "FILE")]
    export_ca: Option<PathBuf>,
}

/// Prints the origin, the site's address and the DNS server's address on one line.
pub async fn run(args: Args) -> Result<u8> {
    let vectors = match &args.vectors {
        Some(path) => {
            let bytes =
                fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            &DISCOVERY_VECTORS.parse(path.display(), &bytes)?
        }
        None => DISCOVERY_VECTORS.built_in()?,
    };
    let vector = vectors.iter().find(|vector| vector.id == args.id);
    let vector = vector.with_context(|| format!("no discovery vector has the id {:?}", args.id))?;
    let authority = Authority::new()?;
    if let Some(path) = &args.export_ca {
        write_file(path, authority.pem().as_bytes())?;
    }
    let staged = sites::stage(&vector.site, &args.host, &authority).await?;
    let (origin, address, dns) = (&staged.origin, staged.address, staged.dns);
    print(&format!("{origin} {address} {dns}\n"))?;
    std::future::pending().await
}
