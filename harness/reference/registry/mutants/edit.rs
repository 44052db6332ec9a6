//! What a mutant does wrong.

use serde_json::Value;

use crate::reference::registry::change::Scope;
use crate::reference::registry::message::Request;

/// Each one breaks ARD or a ruling, though a trigger may confine it to where it does not.
pub struct Edit {
    pub name: &'static str,
    /// It makes separate mutants for each of these routes.
    pub scope: Scope,
    pub how: How,
}

pub enum How {
    /// Answers the request as this rewrites it.
    Ask(fn(&mut Request)),
    /// Answers from a cache whose key is the request as this rewrites it.
    Forget(fn(&mut Request)),
    /// Rewrites the body of the answer.
    Body(fn(&Request, &mut Value)),
    /// Rewrites the results of Search or the items of List.
    Page(fn(&Request, &mut Vec<Value>)),
    /// Rewrites the last result or item.
    Entry(fn(&mut Value)),
    /// Rewrites the last facet.
    Facet(fn(&mut Value)),
    /// Rewrites the last bucket of each facet.
    Bucket(fn(&mut Value)),
    /// Rewrites the last referral.
    Referral(fn(&mut Value)),
}

/// A row reads `"name" in SCOPE: how;`. Names are permanent.
macro_rules! edits {
    ($($name:literal in $scope:ident: $how:expr;)+) => {
        pub static EDITS: &[Edit] = &[$(Edit { name: $name, scope: $scope, how: $how }),+];
    };
}
pub(super) use edits;
