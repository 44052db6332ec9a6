//! Discovery vectors, as `vectors/discovery.md` describes them.

use std::sync::Mutex;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::catalogue::{Editions, Req};
use crate::mocks::sites::SiteSpec;
use crate::role::loader::{Loader, Syntax};
use crate::rules::json;

pub static DISCOVERY_VECTORS: Loader<Vector> = Loader {
    folders: &["vectors/discovery"],
    schema: "vectors/discovery.schema.json",
    syntax: Syntax::Json,
    read,
    cache: Mutex::new(None),
};

#[derive(Deserialize)]
struct File {
    vectors: Vec<Vector>,
}

/// What `publisher` has to say of the site is left out: only its test reads that.
#[derive(Clone, Deserialize)]
pub struct Vector {
    pub id: String,
    pub description: String,
    pub editions: Editions,
    pub site: SiteSpec,
    pub client: Option<Client>,
}

/// What a consumer has to do at the site. A miss breaks `requirement`.
#[derive(Clone, Deserialize)]
pub struct Client {
    pub requirement: Req,
    pub given: Given,
    pub entries: Vec<String>,
    pub requests: Vec<String>,
    /// A client that does not request this either has no use for the mechanism.
    pub control: Option<String>,
}

/// Where a consumer starts: at the site as a whole, or at its page `/`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Given {
    Origin,
    Page,
}

fn read(bytes: &[u8]) -> Result<Vec<Vector>> {
    Ok(File::deserialize(json::parse(bytes)?)?.vectors)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_vector_fits_the_schema_and_has_its_own_id() {
        let mut ids = HashSet::new();
        for vector in DISCOVERY_VECTORS.checked() {
            assert!(ids.insert(vector.id.clone()), "{}", vector.id);
            for path in vector.client.iter().flat_map(|client| &client.requests) {
                assert!(vector.site.pages.contains_key(path), "{}", vector.id);
            }
        }
        assert_eq!(ids.len(), DISCOVERY_VECTORS.built_in().unwrap().len());
    }
}
