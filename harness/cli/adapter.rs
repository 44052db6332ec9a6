//! `adapter`: our own validator, speaking the adapter protocol.

use std::io::{stdin, stdout};

use anyhow::Result;

use crate::reference::parser::{Faulty, ParserFault, Validator};
use crate::target::adapter::serve;

#[derive(clap::Args)]
pub struct Args {
    /// Go wrong in this way
    #[arg(long, value_name = "NAME")]
    fault: Option<ParserFault>,
}

pub fn run(args: &Args) -> Result<u8> {
    match args.fault {
        Some(fault) => serve(
            &mut Faulty(Validator::default(), fault),
            stdin().lock(),
            stdout(),
        )?,
        None => serve(&mut Validator::default(), stdin().lock(), stdout())?,
    }
    Ok(0)
}
