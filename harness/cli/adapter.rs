//! `adapter`: our own validator and client, and the reference's search, speaking the adapter protocol.

use std::io::{stdin, stdout};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};

use super::judging::Settings;
use super::suite::Suites;
use crate::catalogue::Req;
use crate::reference::client::{CLIENT_FAULTS, Client};
use crate::reference::parser::{Faulty, ParserFault, Validator};
use crate::reference::registry::{WRAPPER_FAULTS, Wrapper};
use crate::transport::adapter::{Adapter, serve};

#[derive(clap::Args)]
pub struct Args {
    /// Go wrong as a parser in this way
    #[arg(long, value_name = "NAME")]
    fault: Option<ParserFault>,
    /// Go wrong as a wrapper in this way
    #[arg(long, value_name = "NAME", value_parser = wrapper_faults())]
    wrapper_fault: Option<String>,
    /// Go wrong as a client in this way
    #[arg(long, value_name = "NAME", value_parser = client_faults())]
    client_fault: Option<String>,
    #[command(flatten)]
    suites: Suites,
}

pub fn run(args: &Args) -> Result<u8> {
    args.suites.define(&mut Settings::default())?;
    let named = args.wrapper_fault.as_deref();
    let spoiled = WRAPPER_FAULTS.iter().find(|it| Some(it.name) == named);
    let parser = Validator::default();
    let adapter: &mut dyn Adapter = match args.fault {
        Some(fault) => &mut Wrapper::new(Faulty(parser, fault), spoiled),
        None => &mut Wrapper::new(parser, spoiled),
    };
    let named = args.client_fault.as_deref();
    let fault = CLIENT_FAULTS.iter().find(|fault| Some(fault.name) == named);
    let client = Client::new(std::env::var_os("SSL_CERT_FILE").map(Into::into), fault);
    serve(&mut client.beside(adapter), stdin().lock(), stdout())?;
    Ok(0)
}

fn wrapper_faults() -> PossibleValuesParser {
    let faults = WRAPPER_FAULTS.iter();
    PossibleValuesParser::new(faults.map(|it| choice(it.name, it.description, it.breaks)))
}

fn client_faults() -> PossibleValuesParser {
    let faults = CLIENT_FAULTS.iter();
    PossibleValuesParser::new(faults.map(|it| choice(it.name, it.description, it.breaks)))
}

fn choice(name: &'static str, description: &str, breaks: Req) -> PossibleValue {
    PossibleValue::new(name).help(format!("{description} (breaks {})", breaks.id()))
}
