//! The reference's search as a wrapper would offer it: an adapter over the fixtures, with faults.
//!
//! It needs no server, so it goes on finding entries when a fault takes REST search away.

use std::cmp::Reverse;
use std::io;

use serde_json::{Value, json};

use super::filter::Query;
use super::index::Index;
use super::state::Policy;
use super::value::{OrRefusal, map, positive, set, take, text};
use crate::catalogue::{Edition, Req, fixtures, req};
use crate::rules::json;
use crate::transport::adapter::{Adapter, Answer, Hello, Operation};

pub struct WrapperFault {
    pub name: &'static str,
    pub breaks: Req,
    pub description: &'static str,
    /// Rewrites one result, given the request.
    spoil: fn(&Value, &mut Value),
}

macro_rules! faults {
    ($($name:literal, $description:literal: $spoil:expr;)+) => {
        &[$(WrapperFault {
            name: $name,
            breaks: req!("wrapper.entry-model"),
            description: $description,
            spoil: $spoil,
        }),+]
    };
}

/// Names are permanent.
pub static WRAPPER_FAULTS: &[WrapperFault] = faults! {
    "wrapper-no-identifier", "Results have no identifier":
        |_, result| take(result, &["identifier"]);
    "wrapper-bad-identifier", "Identifiers lack `urn:`":
        |_, result| map(result, "identifier", |urn| text(urn).replacen("urn:", "", 1).into());
    "wrapper-mistyped-terms", "tags is a string":
        |_, result| set(result, "tags", "a, b");
    "wrapper-score-text", "score is a string":
        |_, result| map(result, "score", |score| score.to_string().into());
    "wrapper-filtered-names", "Under a filter, results are bare names":
        |request, result| if request["query"]["filter"].is_object() {
            *result = result["displayName"].clone();
        };
};

/// Adds `search` to the operations of a parser.
pub struct Wrapper<A> {
    parser: A,
    fault: Option<&'static WrapperFault>,
    edition: Edition,
    /// Built by the first search, which a run of vectors never sends.
    index: Option<Index>,
}

impl<A> Wrapper<A> {
    pub fn new(parser: A, fault: Option<&'static WrapperFault>) -> Self {
        Self {
            parser,
            fault,
            edition: Edition::default(),
            index: None,
        }
    }

    fn search(&mut self, input: &[u8]) -> OrRefusal<Value> {
        let request = json::parse(input).map_err(|error| error.to_string())?;
        let query = Query::of_search(&request)?;
        let edition = self.edition;
        let index = self
            .index
            .get_or_insert_with(|| Index::new(fixtures::entries(edition), edition));
        let mut matches = query.matches(index, &Policy::default())?;
        matches.sort_by_key(|(_, score)| Reverse(*score));
        matches.truncate(positive(&request, "pageSize", 10)?);
        let results = matches.iter().map(|(held, score)| {
            let mut result = held.entry.clone();
            set(&mut result, "score", *score);
            if let Some(fault) = self.fault {
                (fault.spoil)(&request, &mut result);
            }
            result
        });
        Ok(json!({"results": results.collect::<Value>()}))
    }
}

impl<A: Adapter> Adapter for Wrapper<A> {
    fn hello(&mut self, edition: Edition) -> io::Result<Hello> {
        (self.edition, self.index) = (edition, None);
        let mut hello = self.parser.hello(edition)?;
        hello.operations.push(Operation::Search.to_string());
        Ok(hello)
    }

    fn answer(&mut self, operation: Operation, input: &[u8]) -> io::Result<Answer> {
        match operation {
            Operation::Search => Ok(self
                .search(input)
                .map_or_else(Answer::invalid, Answer::parsed)),
            _ => self.parser.answer(operation, input),
        }
    }
}
