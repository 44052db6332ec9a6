//! `adapter`: our own validator and the reference's search, speaking the adapter protocol.

use std::io::{stdin, stdout};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};

use crate::reference::parser::{Faulty, ParserFault, Validator};
use crate::reference::registry::{WRAPPER_FAULTS, Wrapper};
use crate::target::adapter::{Adapter, serve};

#[derive(clap::Args)]
pub struct Args {
    /// Go wrong as a parser in this way
    #[arg(long, value_name = "NAME")]
    fault: Option<ParserFault>,
    /// Go wrong as a wrapper in this way
    #[arg(long, value_name = "NAME", value_parser = wrapper_faults())]
    wrapper_fault: Option<String>,
}

pub fn run(args: &Args) -> Result<u8> {
    let named = args.wrapper_fault.as_deref();
    let spoiled = WRAPPER_FAULTS
        .iter()
        .find(|fault| Some(fault.name) == named);
    let parser = Validator::default();
    let adapter: &mut dyn Adapter = match args.fault {
        Some(fault) => &mut Wrapper::new(Faulty(parser, fault), spoiled),
        None => &mut Wrapper::new(parser, spoiled),
    };
    serve(adapter, stdin().lock(), stdout())?;
    Ok(0)
}

fn wrapper_faults() -> PossibleValuesParser {
    PossibleValuesParser::new(WRAPPER_FAULTS.iter().map(|fault| {
        let help = format!("{} (breaks {})", fault.description, fault.breaks.id());
        PossibleValue::new(fault.name).help(help)
    }))
}
