//! Servers for the implementation under test to talk to: sites, registries, DNS and their certificates.

pub mod authority;
pub mod dns;
pub mod peer;
pub mod registry;
pub mod site;
pub mod sites;
mod task;
