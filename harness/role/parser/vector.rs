//! A vector as it is written in `vectors/`. `vectors/README.md` describes the format.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::catalogue::{Editions, Req};
use crate::runner::Case;
use crate::transport::adapter::{Operation, Remark};

#[derive(Clone, Debug)]
pub struct Vector {
    pub id: String,
    pub description: String,
    pub operation: Operation,
    pub requirement: Req,
    pub editions: Editions,
    pub input: Vec<u8>,
    pub expect: Expect,
    pub findings: Vec<Remark>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "verdict", rename_all = "lowercase")]
pub enum Expect {
    Valid {
        #[serde(skip_serializing_if = "Option::is_none")]
        parsed: Option<Map<String, Value>>,
    },
    Invalid {
        at: String,
        twin: String,
    },
    Either {
        ruling: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        parsed: Option<Map<String, Value>>,
    },
}

impl Vector {
    pub fn case(&self) -> Case {
        Case {
            id: self.id.clone(),
            description: self.description.clone(),
            requirements: vec![self.requirement],
            editions: Some(self.editions.to_vec()),
        }
    }

    pub fn twin(&self) -> Option<&str> {
        match &self.expect {
            Expect::Invalid { twin, .. } => Some(twin),
            _ => None,
        }
    }
}
