//! `--config FILE`: turns a TOML file's keys into the flags that the command line left out.
//!
//! There is no list of keys: clap's own definitions say which exist and what they take. A file
//! can name shell commands, so none is ever read unasked.

mod file;
mod value;

use std::any::TypeId;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use toml::Table;

/// The id of `--config`.
const FLAG: &str = "config";
/// These take paths from their own table alone: a run's reports are not theirs to replace.
const OWN_PATHS: [&str; 4] = ["certify", "diff", "reference", "report"];

#[derive(clap::Args)]
pub struct Config {
    /// Take the flags that are not given here from this TOML file. Paths in it are relative to
    /// the current folder
    #[arg(id = FLAG, long = FLAG, value_name = "FILE", global = true)]
    _path: Option<PathBuf>,
}

/// Puts the file's flags into `line`, and returns the file's path. `None` when the line names no
/// file, or has a mistake that no file could mend.
pub fn merge(mut root: Command, line: &mut Vec<OsString>) -> Result<Option<PathBuf>> {
    let alone = root.clone().try_get_matches_from(&*line);
    if alone.is_err_and(|error| error.kind() != ErrorKind::MissingRequiredArgument) {
        return Ok(None);
    }
    let lenient = root.clone().ignore_errors(true);
    let given = lenient.try_get_matches_from(&*line)?;
    let Some(path) = given.get_one::<PathBuf>(FLAG).cloned() else {
        return Ok(None);
    };
    root.build();
    *line = extend(&root, &given, &path, line).with_context(|| path.display().to_string())?;
    Ok(Some(path))
}

fn extend(
    root: &Command,
    mut given: &ArgMatches,
    path: &Path,
    line: &[OsString],
) -> Result<Vec<OsString>> {
    let top = file::read(path, root)?;
    let (mut command, mut table) = (root, Some(&top));
    let mut tables = vec![&top];
    while let Some((name, inner)) = given.subcommand() {
        command = command.find_subcommand(name).context("no such command")?;
        table = table.and_then(|outer| outer.get(name)?.as_table());
        tables.extend(table);
        given = inner;
    }

    let is_given =
        |arg: &&Arg| given.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine);
    let (typed, open): (Vec<&Arg>, Vec<&Arg>) = file::arguments(command).partition(is_given);
    let excludes = |one: &Arg, other: &Arg| command.get_arg_conflicts_with(one).contains(&other);
    let (mut flags, mut targets) = (Vec::new(), Vec::new());
    let mut targets_end = false;
    for arg in open {
        let mut rivals = typed.iter();
        if rivals.any(|rival| excludes(arg, rival) || excludes(rival, arg)) {
            continue;
        }
        let is_path = arg.get_value_parser().type_id() == TypeId::of::<PathBuf>();
        if !arg.is_positional() && is_path && OWN_PATHS.contains(&command.get_name()) {
            flags.extend(words(arg, table.as_slice())?);
        } else if !arg.is_positional() {
            flags.extend(words(arg, &tables)?);
        } else if !targets_end {
            let found = words(arg, table.as_slice())?;
            // After a gap, a value would slide into the wrong place.
            targets_end = found.is_empty();
            targets.extend(found);
        }
    }

    let mut halves = line.splitn(2, |word| word == "--");
    let mut merged = halves.next().unwrap_or_default().to_vec();
    merged.extend(flags.into_iter().map(OsString::from));
    merged.push("--".into());
    merged.extend_from_slice(halves.next().unwrap_or_default());
    merged.extend(targets.into_iter().map(OsString::from));
    Ok(merged)
}

/// What the innermost table that has this argument's key says.
fn words(arg: &Arg, tables: &[&Table]) -> Result<Vec<String>> {
    let key = file::key(arg);
    let mut values = tables.iter().rev().filter_map(|table| table.get(&key));
    // `spec` is a flag and a subcommand. A table is always the subcommand's.
    match values.find(|value| !value.is_table()) {
        Some(value) => value::words(arg, value).with_context(|| format!("`{key}`")),
        None => Ok(Vec::new()),
    }
}
