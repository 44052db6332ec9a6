//! `completions SHELL`

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;

use crate::transport::console::print;

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: &Args, mut root: Command) -> Result<u8> {
    let name = root.get_name().to_owned();
    // Not straight to standard output: the generator panics if the reader has gone away.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut root, name, &mut script);
    // For bash, clap_complete 4.6 spells a name with a hyphen in two ways, so that nothing after
    // a subcommand would be completed.
    let script = String::from_utf8(script)?.replace("ard__subcmd__conformance", "ard__conformance");
    print(&script)?;
    Ok(0)
}
