//! Reads a config file, and holds every table against its subcommand, whichever one is to run.

use std::path::Path;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use clap::{Arg, Command};
use toml::{Table, Value};

use super::{FLAG, value};
use crate::catalogue::data;

const FORMAT: i64 = 1;
const MAX_BYTES: u64 = 1 << 20;
/// The least similarity, from 0 to 1, at which a known key is offered for an unknown one.
const ALIKE: f64 = 0.6;

pub fn read(path: &Path, root: &Command) -> Result<Table> {
    let bytes = data::read_within(path, MAX_BYTES).context("cannot read the config file")?;
    let bytes = bytes.context("it is over 1 MiB")?;
    let text = str::from_utf8(&bytes).context("save it as UTF-8")?;
    // The error's own rendering quotes the line, which may hold a secret.
    let mut top: Table = toml::from_str(text).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = before.filter(|byte| *byte == b'\n').count() + 1;
        let (message, cause) = (error.message(), data::pasted(text));
        anyhow!("line {line} is not valid TOML: {message}{cause}")
    })?;
    match top.remove("format") {
        None | Some(Value::Integer(FORMAT)) => {}
        Some(Value::Integer(newer)) if newer > FORMAT => bail!(
            "`format` is {newer}, and this version reads format {FORMAT}; upgrade ard-conformance"
        ),
        Some(_) => bail!("`format` has to be the number {FORMAT}, without quotes"),
    }
    check(&top, root, "", root)?;
    Ok(top)
}

/// The arguments that a file can set.
pub fn arguments(command: &Command) -> impl Iterator<Item = &Arg> {
    let all = command.get_arguments();
    all.filter(|arg| ![FLAG, "help", "version"].contains(&arg.get_id().as_str()))
}

pub fn key(arg: &Arg) -> String {
    let name = arg.get_long().unwrap_or(arg.get_id().as_str());
    name.replace('_', "-")
}

/// `prefix` is the table's dotted name with a final dot, or empty at the top.
fn check(table: &Table, command: &Command, prefix: &str, root: &Command) -> Result<()> {
    let known = settable(command);
    for (name, value) in table {
        let inner = subcommands(command).find(|inner| inner.get_name() == name);
        if let (Some(inner), Some(table)) = (inner, value.as_table()) {
            check(table, inner, &format!("{prefix}{name}."), root)?;
            continue;
        }
        let takers = known.iter().filter(|arg| key(arg) == *name);
        let tried: Vec<_> = takers.map(|arg| value::words(arg, value)).collect();
        if tried.iter().any(Result::is_ok) {
            continue;
        }
        if let Some(Err(error)) = tried.into_iter().next() {
            return Err(error.context(format!("`{prefix}{name}`")));
        }
        ensure!(
            inner.is_none(),
            "`{prefix}{name}` has to be a table: write [{prefix}{name}], with its keys below"
        );
        // A whole header may stand where a key belongs.
        let mut parts = name.split(|c: char| !(c.is_alphanumeric() || "-_".contains(c)));
        let shown = parts.next().unwrap_or_default();
        let cut = if shown == name { "" } else { "…" };
        let advice = advice(name, value, command, root);
        bail!("unknown key `{prefix}{shown}{cut}`; {advice}");
    }
    Ok(())
}

fn subcommands(command: &Command) -> impl Iterator<Item = &Command> {
    let all = command.get_subcommands();
    all.filter(|inner| inner.get_name() != "help")
}

/// A command's own arguments, and the flags of all commands below it.
fn settable(command: &Command) -> Vec<&Arg> {
    let below = subcommands(command).flat_map(settable);
    let shared = below.filter(|arg| !arg.is_positional());
    arguments(command).chain(shared).collect()
}

/// The tables of the commands that have this key.
fn homes(name: &str, command: &Command, prefix: &str) -> Vec<String> {
    let mut found = Vec::new();
    for inner in subcommands(command) {
        let table = format!("{prefix}{}", inner.get_name());
        if arguments(inner).any(|arg| key(arg) == name) {
            found.push(format!("[{table}]"));
        }
        found.extend(homes(name, inner, &format!("{table}.")));
    }
    found
}

fn advice(name: &str, value: &Value, command: &Command, root: &Command) -> String {
    match name {
        "format" => return "it belongs at the top, before any table".to_owned(),
        FLAG => return "one config file cannot name another".to_owned(),
        _ => {}
    }
    let homes = homes(name, root, "");
    if !homes.is_empty() {
        return format!("it belongs in {}", homes.join(" or "));
    }
    let mut known: Vec<String> = subcommands(command)
        .map(|inner| inner.get_name().to_owned())
        .collect();
    if known.is_empty() || !value.is_table() {
        known = settable(command).into_iter().map(key).collect();
        known.extend(std::ptr::eq(command, root).then(|| "format".to_owned()));
    }
    known.sort();
    known.dedup();
    // The comparison is quadratic, and no key is this long.
    let start: String = name.to_lowercase().chars().take(64).collect();
    let likeness = |known: &str| strsim::normalized_damerau_levenshtein(known, &start);
    let nearest = known
        .iter()
        .max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
    match nearest.filter(|nearest| likeness(nearest) >= ALIKE) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("the keys here are {}", known.join(", ")),
    }
}
