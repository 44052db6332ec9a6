//! The command line: a file for each subcommand, with its arguments, wiring and exit code.

mod adapter;
mod certify;
mod client;
mod completions;
mod config;
mod demo;
mod diff;
mod expect;
mod explain;
mod faults;
mod files;
mod fixtures;
mod fuzz;
mod gate;
mod init;
mod judging;
mod list;
mod manifest;
mod mutants;
mod network;
mod output;
mod parser;
mod pins;
mod progress;
mod publisher;
mod reference;
mod reference_run;
mod registry;
mod report;
mod seal;
mod seeding;
mod signing;
mod site;
mod spec;
mod spec_name;
mod suite;
mod trust;
mod vectors;
mod verify;
mod wait;
mod write;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::error::{ContextKind, ErrorKind};
use clap::{ArgMatches, CommandFactory as _, FromArgMatches as _, Parser, Subcommand};

use crate::transport::{console, secrets};

/// Wrong usage, an unreadable file, or our own fault.
const TROUBLE: u8 = 2;

#[derive(Parser)]
#[command(
    name = "ard-conformance",
    version,
    about = "Conformance suite for Agentic Resource Discovery (ARD)",
    after_help = "Exit codes: 0 conformant, 1 not conformant, 2 wrong usage, 3 incomplete."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    _config: config::Config,
}

#[derive(Subcommand)]
enum Command {
    /// Judge manifests from files, URLs or standard input
    Manifest(Box<manifest::Args>),
    /// Judge a site: resolve it as a consumer would, and judge all that it leads to
    Publisher(Box<publisher::Args>),
    /// Judge a running registry
    Registry(Box<registry::Args>),
    /// Judge a parser or validator by the vectors
    Parser(parser::Args),
    /// Judge a client against staged sites and registries
    Client(client::Args),
    /// Check a checkout of the specification, or a change to it
    Spec(spec::Args),
    /// Send generated input to a registry or a parser, and shrink what breaks it
    Fuzz(Box<fuzz::Args>),
    /// Run the suite against the built-in reference; needs no setup
    Demo(demo::Args),
    /// Write a config file and a CI job for a registry, a site or a parser
    Init(init::Args),
    /// Print the manifest of known entries for a registry to hold
    Fixtures(fixtures::Args),
    /// Export the vectors that rest on the spec's keywords and schemas alone
    Vectors(vectors::Args),
    /// Serve the reference registry, clean or with faults
    Reference(reference::Args),
    /// Serve the site of a discovery vector, with its DNS records
    Site(site::Args),
    /// Render a stored run record or a certificate, or compare several records
    Report(report::Args),
    /// Join the run records of one product into a signed certificate
    Certify(certify::Args),
    /// Check that a signed run record or a certificate is genuine, and what you expect
    Verify(verify::Args),
    /// Show what broke and what was fixed between two run records
    Diff(diff::Args),
    /// Plant each fault in the reference, and show which requirement catches it
    Faults(faults::Args),
    /// Plant generated faults in the reference, and count those that a run reports
    Mutants(mutants::Args),
    /// Speak the adapter protocol as the reference validator and client
    Adapter(adapter::Args),
    /// List the cases, requirements or rulings
    List(list::Args),
    /// Explain a case, a requirement or a ruling
    Explain(explain::Args),
    /// Print the completion script for a shell
    Completions(completions::Args),
}

/// Runs the `ard-conformance` command on this process's arguments.
pub fn main() -> ExitCode {
    let mut line: Vec<OsString> = std::env::args_os().collect();
    match run(&mut line) {
        Ok(code) => ExitCode::from(code),
        Err(error) => {
            let words = line.iter().map(|word| word.to_string_lossy().into_owned());
            secrets::known().add_mistyped(&Vec::from_iter(words));
            console::warn(&format!("error: {error:#}"));
            ExitCode::from(TROUBLE)
        }
    }
}

/// Leaves in `line` the command line with the config file's keys put in.
fn run(line: &mut Vec<OsString>) -> Result<u8> {
    let context = match config::merge(Cli::command(), line)? {
        Some(path) => format!(", with the keys of {}", path.display()),
        None => String::new(),
    };
    let given = Cli::command().try_get_matches_from(line.iter());
    let (cli, given) = match given.and_then(|given| Ok((Cli::from_arg_matches(&given)?, given))) {
        Ok(parsed) => parsed,
        Err(error)
            if !error.use_stderr()
                || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =>
        {
            error.exit()
        }
        Err(error) => bail!("{}{context}", usage_error(&error)),
    };
    let mut given = &given;
    while let Some((_, inner)) = given.subcommand() {
        given = inner;
    }
    note_commands(given);
    files::note_arguments(given)?;
    let serves = matches!(
        cli.command,
        Command::Reference(_) | Command::Site(_) | Command::Adapter(_)
    );
    let _progress = (!serves).then(progress::log);
    // Each thread that allocates reserves address space, and two keep up with any target.
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.worker_threads(2).enable_all().build()?;
    match runtime.block_on(dispatch(cli.command, given)) {
        Err(error) if error.is::<spec_name::NoSuchEdition>() => bail!("{error}{context}"),
        ended => ended,
    }
}

/// A program that we run may repeat its arguments, and any of them may be a secret.
fn note_commands(given: &ArgMatches) {
    let words = |id| given.try_get_many::<String>(id).ok().flatten();
    if let Some(command) = words("command") {
        secrets::known().add_command(command.map(String::as_str));
    }
    for line in ["header_command", "wrapper", "seed"]
        .into_iter()
        .filter_map(words)
        .flatten()
    {
        secrets::known().add_shell_line(line);
    }
}

async fn dispatch(command: Command, given: &ArgMatches) -> Result<u8> {
    match command {
        Command::Manifest(args) => manifest::run(*args).await,
        Command::Publisher(args) => publisher::run(*args).await,
        Command::Registry(args) => registry::run(*args).await,
        Command::Fuzz(args) => fuzz::run(*args).await,
        Command::Demo(args) => demo::run(args).await,
        Command::Reference(args) => reference::run(args).await,
        Command::Site(args) => site::run(args).await,
        Command::Report(args) => report::run(args).await,
        Command::Certify(args) => certify::run(args).await,
        Command::Verify(args) => verify::run(&args).await,
        Command::Diff(args) => diff::run(&args),
        Command::Parser(args) => parser::run(&args).await,
        Command::Client(args) => client::run(args).await,
        Command::Spec(args) => spec::run(&args, given).await,
        Command::Adapter(args) => adapter::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Fixtures(args) => fixtures::run(&args),
        Command::Vectors(args) => vectors::run(&args),
        Command::Faults(args) => faults::run(&args),
        Command::Mutants(args) => mutants::run(&args).await,
        Command::List(args) => list::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Completions(args) => completions::run(&args, Cli::command()),
    }
}

/// clap's message and tip, without the usage text that follows them.
fn usage_error(error: &clap::Error) -> String {
    let stray = error.get(ContextKind::InvalidArg).map(ToString::to_string);
    if error.kind() == ErrorKind::UnknownArgument && stray.is_some_and(|it| !it.starts_with('-')) {
        // It is often the rest of a header, so it is not repeated.
        return "unexpected argument; put quotes round a value that has spaces, and `--` before \
                a command (see --help)"
            .to_owned();
    }
    let text = error.to_string();
    let lines = text.trim_start_matches("error: ").lines();
    let lines = lines.take_while(|it| !it.starts_with("Usage:") && !it.starts_with("For more"));
    let lines = Vec::from_iter(lines.map(str::trim).filter(|line| !line.is_empty()));
    lines.join(" ").replace(" tip:", "; tip:") + " (see --help)"
}
