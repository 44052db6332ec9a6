//! Plays the other side: a publisher, a peer registry, a certificate authority.

pub mod authority;
pub mod dns;
pub mod peer;
pub mod registry;
pub mod site;
pub mod sites;
