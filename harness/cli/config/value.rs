//! One key's value as words of a command line. No error repeats a text, which may be a secret.

use std::any::TypeId;
use std::error::Error as _;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Arg, ArgAction, Command};
use toml::Value;

use crate::record::REDACTED;

/// A shorter text may be part of any word of a message.
const SHORTEST_SECRET: usize = 4;

pub fn words(arg: &Arg, value: &Value) -> Result<Vec<String>> {
    let flag = arg.get_long().map(|long| format!("--{long}"));
    if !arg.get_action().takes_values() {
        let Value::Boolean(on) = value else {
            bail!("write true or false, without quotes");
        };
        return Ok(Vec::from_iter(flag.filter(|_| *on)));
    }
    let values = if let Value::Array(values) = value {
        let repeats = matches!(arg.get_action(), ArgAction::Append);
        ensure!(repeats, "give one value, not a list");
        values.as_slice()
    } else {
        ensure!(
            !arg.is_last_set(),
            r#"give a list of words, such as ["python3", "adapter.py"]"#
        );
        std::slice::from_ref(value)
    };
    let word = |value| {
        let text = text(arg, value)?;
        Ok(match &flag {
            Some(flag) => format!("{flag}={text}"),
            None => text,
        })
    };
    values.iter().map(word).collect()
}

fn text(arg: &Arg, value: &Value) -> Result<String> {
    let parser = arg.get_value_parser();
    let wants_text = [TypeId::of::<String>(), TypeId::of::<PathBuf>()]
        .iter()
        .any(|text| parser.type_id() == *text);
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Integer(number) if !wants_text => number.to_string(),
        Value::Float(number) if !wants_text => number.to_string(),
        Value::Datetime(time) if !wants_text => time.to_string(),
        _ => {
            let wanted = if wants_text { "" } else { "a number or " };
            let shape = arg.get_value_names().and_then(<[_]>::first);
            let shape = shape.map(|name| format!(" ({name})")).unwrap_or_default();
            let found = value.type_str();
            bail!("give {wanted}a string in quotes{shape} in place of the {found}");
        }
    };
    // Alone, so that the key can be named and clap's message, which quotes the value, dropped.
    let alone = Command::new("").arg(Arg::new("value").value_parser(parser.clone()));
    let Err(error) = alone.try_get_matches_from(["", "--", &text]) else {
        return Ok(text);
    };
    let choices = arg.get_possible_values();
    let choices: Vec<&str> = choices.iter().map(|choice| choice.get_name()).collect();
    ensure!(choices.is_empty(), "give one of {}", choices.join(", "));
    let Some(mut reason) = error.source().map(ToString::to_string) else {
        bail!("give a value that is not empty");
    };
    if value.is_str() && text.len() >= SHORTEST_SECRET {
        reason = reason.replace(&text, REDACTED);
    }
    bail!("the value is not valid: {reason}")
}
