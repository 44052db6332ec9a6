//! The JSON lines of the adapter protocol, from both ends. `docs/adapters.md` describes it.

use std::io::{self, BufRead, Write};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Adapter, Answer, Hello, Operation};
use crate::catalogue::Edition;
use crate::record::{cut, quote};
use crate::rules::json;

const VERSION: u64 = 1;
const REASON_CHARS: usize = 200;
/// How much of an `error` is kept: room for a stack trace.
const ERROR_CHARS: usize = 2000;

pub fn hello_request(edition: Edition) -> Value {
    json!({"op": "hello", "protocol": VERSION, "edition": edition})
}

pub fn request(seq: u64, operation: Operation, input: &[u8]) -> Value {
    json!({"op": operation, "seq": seq, "input": STANDARD.encode(input)})
}

pub fn read_hello(line: &[u8]) -> io::Result<Hello> {
    read(line, "protocol", VERSION)
}

/// The inner error is one that the adapter itself reports, after which it can go on.
pub fn read_answer(line: &[u8], seq: u64) -> io::Result<Result<Answer, String>> {
    let reply: Value = read(line, "seq", seq)?;
    match reply["error"].as_str() {
        Some(error) => Ok(Err(cut(error, ERROR_CHARS))),
        None => read(line, "seq", seq).map(Ok),
    }
}

fn read<T: DeserializeOwned>(line: &[u8], member: &str, due: u64) -> io::Result<T> {
    let garbage = |why: String| {
        let line = quote(String::from_utf8_lossy(line).trim());
        // serde repeats the offending value in full.
        let why = cut(&why, REASON_CHARS);
        io::Error::other(format!("the adapter wrote {line}: {why}"))
    };
    let reply = json::parse(line);
    let reply =
        reply.map_err(|_| garbage("that is not JSON; send logs to standard error".to_owned()))?;
    if reply[member] != due {
        return Err(garbage(format!("`{member}` has to be {due}")));
    }
    // serde would read `{"valid": null}` as "valid".
    for name in ["verdict", "role"] {
        if reply[name].is_object() {
            return Err(garbage(format!("`{name}` has to be a string")));
        }
    }
    serde_json::from_value(reply).map_err(|error| garbage(error.to_string()))
}

/// Answers the protocol on behalf of `adapter`, until the input ends.
pub fn serve(
    adapter: &mut dyn Adapter,
    input: impl BufRead,
    mut output: impl Write,
) -> io::Result<()> {
    for line in input.lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let reply = handle(adapter, &request);
        let mut reply = reply.unwrap_or_else(|error| json!({"error": error.to_string()}));
        match request.get("seq") {
            Some(seq) => reply["seq"] = seq.clone(),
            None => reply["protocol"] = VERSION.into(),
        }
        output.write_all(format!("{reply}\n").as_bytes())?;
        output.flush()?;
    }
    Ok(())
}

fn handle(adapter: &mut dyn Adapter, request: &Value) -> io::Result<Value> {
    if request["op"] == "hello" {
        let edition = Edition::deserialize(&request["edition"])?;
        return Ok(json!(adapter.hello(edition)?));
    }
    let input = STANDARD.decode(request["input"].as_str().unwrap_or_default());
    let operation = Operation::deserialize(&request["op"])?;
    let input = input.map_err(io::Error::other)?;
    Ok(json!(adapter.answer(operation, &input)?))
}
