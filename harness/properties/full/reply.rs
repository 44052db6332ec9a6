//! Adapter replies: a line is taken only for what it says, and values cross the protocol unchanged.

use std::io;

use arbitrary::{Result, Unstructured};
use serde_json::{Value, json};

use crate::catalogue::Edition;
use crate::generate::hostile;
use crate::generate::tree::Tree;
use crate::properties::seeds;
use crate::reference::parser::Validator;
use crate::rules::json;
use crate::transport::adapter::protocol::{hello_request, read_answer, read_hello, request};
use crate::transport::adapter::{Adapter, Operation, serve};

const SEQ: u64 = 1;

pub fn seeds() -> Vec<Vec<u8>> {
    let mut replies = vec![
        served(&hello_request(Edition::V091)),
        seeds::bytes(&json!({"seq": SEQ, "error": "out of memory"})),
    ];
    for (operation, folder) in [
        (Operation::Urn, "vectors/urn"),
        (Operation::Term, "vectors/json-ld"),
        (Operation::Manifest, "vectors/manifest"),
    ] {
        let inputs = seeds::inputs(folder).into_iter().step_by(8);
        replies.extend(inputs.map(|input| served(&request(SEQ, operation, &input))));
    }
    replies
}

fn served(request: &Value) -> Vec<u8> {
    let (line, mut reply) = (seeds::bytes(request), Vec::new());
    serve(&mut Validator::default(), line.as_slice(), &mut reply).unwrap();
    reply
}

pub fn generated(u: &mut Unstructured<'_>) -> Result<()> {
    let input = hostile::text(u)?.into_bytes();
    let input = [b"urn:air:harbour.example:", input.as_slice()].concat();
    let line = served(&request(SEQ, Operation::Urn, &input));
    assert_eq!(line.iter().filter(|byte| **byte == b'\n').count(), 1);
    let direct = Validator::default().answer(Operation::Urn, &input).unwrap();
    let crossed = read_answer(&line, SEQ).unwrap().unwrap();
    assert_eq!(json!(crossed), json!(direct));

    let mut reply = Tree::from(json::parse(&line).unwrap());
    hostile::spoil(u, &mut reply)?;
    raw(&reply.bytes());
    Ok(())
}

pub fn raw(line: &[u8]) {
    let said = json::parse(line).unwrap_or_default();
    match read_answer(line, SEQ) {
        Ok(answer) => {
            assert_eq!(said["seq"], SEQ);
            assert!(read_answer(line, SEQ + 1).is_err());
            match answer {
                Ok(answer) => {
                    let mut written = json!(answer);
                    same(&written, &said, &["verdict", "parsed", "message"]);
                    written["seq"] = SEQ.into();
                    let again = read_answer(&seeds::bytes(&written), SEQ).unwrap();
                    assert_eq!(json!(again.unwrap()), json!(answer));
                }
                Err(error) => assert_eq!(said["error"], error),
            }
        }
        Err(error) => shows_the_line(&error),
    }
    match read_hello(line) {
        Ok(hello) => {
            assert_eq!(said["protocol"], 1);
            same(
                &json!(hello),
                &said,
                &["name", "version", "role", "operations"],
            );
        }
        Err(error) => shows_the_line(&error),
    }
}

fn same(read: &Value, said: &Value, members: &[&str]) {
    for member in members {
        assert_eq!(read[member], said[member], "{member}");
    }
}

/// However long the line is, the complaint stays short.
fn shows_the_line(error: &io::Error) {
    let message = error.to_string();
    assert!(message.starts_with("the adapter wrote \""), "{message}");
    assert!(message.chars().count() < 500, "{message}");
}
